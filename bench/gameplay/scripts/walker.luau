--!strict
-- Walks along a wide circle.

local Walker = { speed = 3, heading = 0 }

type Walker = Script & { speed: number, heading: number }

local RADIANS_PER_SECOND = 0.5

function Walker.fixed_update(self: Walker, dt: number)
	self.heading += RADIANS_PER_SECOND * dt
	local direction = vector.create(math.cos(self.heading), 0, math.sin(self.heading))
	self.object.character_controller:walk(direction * self.speed)
end

return Walker
