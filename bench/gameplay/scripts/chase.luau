--!strict
-- Has `count` agents chase this object through a wood, as it goes round in a circle.

local Chase = { count = 1 }

type Chase = Script & { count: number }

local TREES = 600
local hunters: { Object } = {}

local function on_ground(x: number, z: number): vector
	return vector.create(x, ground.height_at(vector.create(x, 0, z)) or 0, z)
end

function Chase.start(self: Chase)
	for i = 1, TREES do
		-- The R2 sequence spreads points evenly, with no rows.
		local foot = on_ground(i * 0.7548776662 % 1 * 110 - 55, i * 0.5698402910 % 1 * 110 - 55)
		world.spawn("tree", { position = foot }):add("collider", { shape = "capsule", radius = 0.3, height = 10 })
	end
	local side = math.ceil(math.sqrt(self.count))
	for i = 0, self.count - 1 do
		local foot = on_ground((i % side + 0.5) * 100 / side - 50, (i // side + 0.5) * 100 / side - 50)
		local hunter = world.spawn("hunter", { position = foot + vector.create(0, 0.05, 0) })
		hunter:add("character_controller", { radius = 0.35, height = 1.8 })
		hunter:add("nav_agent", { speed = 3.5 }):go_to(self.object)
		table.insert(hunters, hunter)
	end
end

function Chase.fixed_update(self: Chase)
	local angle = 0.1 * time.elapsed
	self.object.position = on_ground(25 * math.cos(angle), 25 * math.sin(angle))
end

function Chase.checksums(self: Chase): (number, number)
	local distance, grounded = 0, 0
	for _, hunter in hunters do
		distance += vector.magnitude(hunter:offset_to(self.object))
		grounded += if hunter.character_controller.grounded then 1 else 0
	end
	return distance / self.count, grounded / self.count
end

return Chase
