--!strict
-- Opens and closes the menu below this object with Esc, P or a gamepad's Start. The menu itself stops time and frees
-- the cursor.

local Pause = { start = require("./options").restore }

function Pause.update(self: Script)
	local menu = self.object:find("pause_menu") :: Object?
	local is_covered = hud.open_menu ~= nil and hud.open_menu ~= menu
	if menu and not is_covered and (input.pressed("pause") or hud.backed_out(menu)) then
		menu.active = not menu.active
	end
end

function Pause.on_click(self: Script, button: Object)
	local menu = self.object:find("pause_menu") :: Object?
	local options = self.object:find("options_menu") :: Object?
	if button.name == "quit" then
		world.quit()
	elseif button.name == "resume" and menu then
		menu.active = false
	elseif button.name == "options" and options then
		options.active = true
	end
end

return Pause
