--!strict
-- Walks where the camera faces, and jumps. Save this file while the game runs to see a change at once.

-- Plain values here are fields, which the editor shows.
local Hero = {
	speed = 6,
	jump_speed = 5.5,
}

type Hero = Script & { speed: number, jump_speed: number }

function Hero.fixed_update(self: Hero, dt: number)
	local body, stick, camera = self.object.character_controller, input.vector("move"), world.find("camera")
	local heading = rotation.degrees(0, if camera then camera.world_rotation.y else 0, 0)
	local direction: vector = heading * vector.create(stick.x, 0, -stick.y)
	body:walk(direction * self.speed)
	if input.pressed("jump") then
		body:jump(self.jump_speed)
	end
	if stick ~= vector.zero then
		self.object.orientation = self.object.orientation:slerp(rotation.looking(direction), 12 * dt)
	end
end

return Hero
