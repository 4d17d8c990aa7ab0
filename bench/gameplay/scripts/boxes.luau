--!strict
-- Drops `count` boxes of 1 m onto the ground, from heights of 2 to 6 m.

local Boxes = { count = 1 }

type Boxes = Script & { count: number }

function Boxes.start(self: Boxes)
	local side = math.ceil(math.sqrt(self.count))
	for i = 0, self.count - 1 do
		local point = vector.create(i % side + 0.5, 0, i // side + 0.5) * (200 / side) - vector.create(100, 0, 100)
		local height: number = ground.height_at(point) or 0
		local box = world.spawn("box", { position = point + vector.create(0, height + 2 + i % 5, 0) })
		box:add("collider", { shape = "box" })
		box:add("rigid_body")
	end
end

function Boxes.checksums(self: Boxes): (number, number)
	local clearance, resting = 0, 0
	for _, box in world.find_all("box") do
		local height: number = ground.height_at(box.position) or 0
		clearance += box.position.y - height
		resting += if vector.magnitude(box.rigid_body.velocity) < 0.1 then 1 else 0
	end
	return clearance / self.count, resting / self.count
end

return Boxes
