--!strict
-- Fills the world with `objects` objects, then looks for the only light `count` times, by component or by id.

local Finder = { objects = 1, count = 1, call = "find_with" }

type Finder = Script & { objects: number, count: number, call: string }

function Finder.start(self: Finder)
	for _ = 1, self.objects do
		world.spawn("filler", { parent = self.object })
	end
end

function Finder.update(self: Finder)
	for _ = 1, self.count do
		local lamp = if self.call == "find_id" then world.find_id("lamp") else world.find_with("light")[1]
		assert(lamp, "the lamp was not found")
	end
end

return Finder
