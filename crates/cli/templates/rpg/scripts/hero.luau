--!strict
-- Strikes, saves, and uses the nearest thing that has the tag `usable`. The `player` component does the walking.

local Hero = { prompt = field.object() }

function Hero.start(self: Script)
	for _, id in { "hero", "camera", "hud" } do
		(world.find_id(id) :: Object).keep_across_scenes = true
	end
	saves.save_world("checkpoint")
	wait_for("died", self.object)
	self.object.character_controller.enabled = false
	wait(2.5)
	saves.restore_world("checkpoint")
end

function Hero.update(self: Script & { prompt: Object })
	local nearest: Object?, least = nil, 3.2
	for _, thing in world.find_tagged("usable") do
		local distance = vector.magnitude(self.object:offset_to(thing))
		if distance < least then
			nearest, least = thing, distance
		end
	end
	self.prompt.active = nearest ~= nil and self.object.parent == nil and not hud.open_menu
	if nearest then
		self.prompt.hud_rect.follow, self.prompt.hud_text.text = nearest, `E  {nearest.script.verb}`
	end
	if nearest and input.pressed("interact") then
		nearest:send("use", self.object)
	elseif input.pressed("attack") and self.object.animator.state == "move" then
		self.object.animator:trigger("attack")
	elseif input.pressed("save") and self.object:get_script("fighter").health > 0 then
		saves.save_world("quick")
		world.emit("notice", "Saved")
	elseif input.pressed("load") and not pcall(saves.restore_world, "quick") then
		world.emit("notice", "There is no saved game to load")
	end
end

return Hero
