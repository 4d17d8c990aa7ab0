--!strict
-- Puts `count` characters on the ground, each steered by a script of its own.

local Crowd = { count = 1, speed = 3 }

type Crowd = Script & { count: number, speed: number }

local starts: { [Object]: vector } = {}

function Crowd.start(self: Crowd)
	local side = math.ceil(math.sqrt(self.count))
	for i = 0, self.count - 1 do
		local point = vector.create(i % side + 0.5, 0, i // side + 0.5) * (200 / side) - vector.create(100, 0, 100)
		local height: number = ground.height_at(point) or 0
		local walker = world.spawn("walker", { position = point + vector.create(0, height + 0.05, 0) })
		walker:add("character_controller", { radius = 0.35, height = 1.8 })
		walker:add_script("walker.luau", { speed = self.speed })
		starts[walker] = point
	end
end

function Crowd.checksums(self: Crowd): (number, number, number)
	local distance, clearance, grounded = 0, 0, 0
	for walker, start in starts do
		local point: vector = walker.position
		local height: number = ground.height_at(point) or 0
		distance += vector.magnitude(vector.create(point.x, 0, point.z) - start)
		clearance += point.y - height
		grounded += if walker.character_controller.grounded then 1 else 0
	end
	return distance / self.count, clearance / self.count, grounded / self.count
end

return Crowd
