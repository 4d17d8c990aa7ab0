--!strict
-- Walks where the camera faces. The engine's `player` component does much the same.

local Hero = {
	speed = 6,
	jump_speed = 5.5,
	camera = field.object(),
}

type Hero = Script & { speed: number, jump_speed: number, camera: Object }

function Hero.fixed_update(self: Hero, dt: number)
	local body, move = self.object.character_controller, input.vector("move")
	local heading = rotation.degrees(0, self.camera.world_rotation.y, 0)
	local direction: vector = heading * vector.create(move.x, 0, -move.y)
	body:walk(direction * self.speed)
	if input.pressed("jump") then
		body:jump(self.jump_speed)
	end
	if move ~= vector.zero then
		self.object.orientation = self.object.orientation:slerp(rotation.looking(direction), 12 * dt)
	end
end

return Hero
