--!strict

local Mover = { velocity = vector.zero }

type Mover = Script & { velocity: vector }

function Mover.update(self: Mover, dt: number)
	local object = self.object
	object.position = object.position + self.velocity * dt
end

return Mover
