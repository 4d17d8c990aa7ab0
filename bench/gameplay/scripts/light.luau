--!strict
-- Reads and writes a light's intensity `count` times in each frame.

local Dimmer = { count = 1 }

type Dimmer = Script & { count: number }

function Dimmer.start(self: Dimmer)
	self.object:add("light", { kind = "point" })
end

function Dimmer.update(self: Dimmer)
	local light = self.object.light
	for _ = 1, self.count do
		light.intensity += 1
	end
end

function Dimmer.checksums(self: Dimmer): number
	return self.object.light.intensity
end

return Dimmer
