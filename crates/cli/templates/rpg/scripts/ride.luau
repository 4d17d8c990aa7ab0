--!strict
-- Lets the hero get on and off. `engine` names the component that then takes the player's input.

local Ride = { verb = "Ride", engine = "vehicle", seat = field.object() }

function Ride.use(self: Script & { engine: ComponentName, seat: Object }, hero: Object)
	local gets_on = hero.parent ~= self.seat
	self.object:get(self.engine).player_input = gets_on
	hero.character_controller.enabled = not gets_on
	hero.animator:set("sitting", gets_on)
	hero:attach_to(if gets_on then self.seat else nil)
	hero.position = if gets_on then vector.zero else self.object:to_world(vector.create(1.7, 0.8, 0))
	hero.rotation = vector.create(0, if gets_on then 0 else self.object.world_rotation.y, 0)
end

return Ride
