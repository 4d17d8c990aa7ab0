--!strict
-- Opens and closes the menu below this object with Esc, P or a gamepad's Start. The menu itself stops time and frees
-- the cursor.

local Pause = {}

function Pause.update(self: Script)
	local menu = self.object:find("pause_menu") :: Object?
	if menu and (input.pressed("pause") or hud.backed_out(menu)) then
		menu.active = not menu.active
	end
end

function Pause.on_click(self: Script, button: Object)
	local menu = self.object:find("pause_menu") :: Object?
	if button.name == "quit" then
		world.quit()
	elseif button.name == "resume" and menu then
		menu.active = false
	end
end

return Pause
