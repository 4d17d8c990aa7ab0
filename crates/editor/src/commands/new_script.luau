--!strict

-- Plain values here are fields, which the inspector shows.
local Behaviour = {
	turn_speed = 90,
}

type Behaviour = Script & { turn_speed: number }

function Behaviour.start(self: Behaviour)
	print(`{self.object.name} has started`)
end

function Behaviour.update(self: Behaviour, dt: number)
	self.object:rotate(vector.create(0, self.turn_speed * dt, 0))
end

return Behaviour
