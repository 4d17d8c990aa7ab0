--!strict
-- Spawns `count` objects with a mesh in each frame.

local Spawner = { count = 1 }

type Spawner = Script & { count: number, objects_at_start: number }

function Spawner.start(self: Spawner)
	self.objects_at_start = world.object_count
end

function Spawner.update(self: Spawner)
	for i = 0, self.count - 1 do
		world.spawn("cube", { position = vector.create(i, 0, 0), components = { mesh_renderer = { mesh = "cube" } } })
	end
end

function Spawner.checksums(self: Spawner): number
	return world.object_count - self.objects_at_start
end

return Spawner
