--!strict
-- Looks for the only light `count` times in each frame, by component or by id.

local Finder = { count = 1, call = "find_with" }

type Finder = Script & { count: number, call: string }

function Finder.update(self: Finder)
	for _ = 1, self.count do
		local lamp = if self.call == "find_id" then world.find_id("lamp") else world.find_with("light")[1]
		assert(lamp, "the lamp was not found")
	end
end

return Finder
