--!strict
-- Casts `count` rays at the ground in each frame. Every other ray is vertical, and the rest are slanted.

local Rays = { count = 1, hits = 0, total_height = 0 }

type Rays = Script & { count: number, hits: number, total_height: number }

local OPTIONS: QueryOptions = { distance = 100 }
local origins: { vector } = {}
local directions: { vector } = {}

function Rays.start(self: Rays)
	local side = math.ceil(math.sqrt(self.count))
	for i = 0, self.count - 1 do
		local cell = vector.create(i % side + 0.5, 0, i // side + 0.5)
		local slant = 0.5 * (i % 2)
		table.insert(origins, cell * (200 / side) + vector.create(-99.75, 20, -99.875))
		table.insert(directions, vector.normalize(vector.create(slant * math.cos(i), -1, slant * math.sin(i))))
	end
end

function Rays.fixed_update(self: Rays)
	for i = 1, self.count do
		local hit = physics.raycast(origins[i], directions[i], OPTIONS)
		if hit then
			self.hits += 1
			self.total_height += math.abs(hit.point.y)
		end
	end
end

function Rays.checksums(self: Rays): (number, number)
	return self.hits, self.total_height / self.hits
end

return Rays
