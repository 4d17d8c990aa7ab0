--!strict
-- Makes `count` objects, each moved by a script of its own.

local Movers = { count = 1 }

type Movers = Script & { count: number }

function Movers.start(self: Movers)
	for i = 0, self.count - 1 do
		world.spawn("mover"):add_script("mover.luau", { velocity = vector.create(math.cos(i), 1, math.sin(i)) })
	end
end

function Movers.checksums(self: Movers): number
	local distance = 0
	for _, mover in world.find_all("mover") do
		distance += vector.magnitude(mover.position)
	end
	return distance / self.count
end

return Movers
