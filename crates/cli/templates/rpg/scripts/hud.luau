--!strict
-- Notices, dialogue, the bag and the loading bar.

local Hud = { lines = {} }

type Hud = Script & { lines: { string }, fade: Task? }

local function element(id: string): Object
	return world.find_id(id) :: Object
end

function Hud.start(self: Hud)
	world.on("say", function(lines: { string })
		self.lines = table.clone(lines)
	end)
	world.on("notice", function(text: string)
		local notice = element("notice")
		local fade: Task? = self.fade
		if fade then
			fade:cancel()
		end
		notice.hud_text.text, notice.hud_rect.opacity = text, 1
		self.fade = tween(notice.hud_rect, { opacity = 0 }, 4, { ease = "in", real_time = true })
	end)
end

function Hud.update(self: Hud)
	local bag = element("bag")
	if hud.backed_out(bag) or (input.pressed("bag") and (bag.active or not hud.open_menu)) then
		bag.active = not bag.active
	end
	element("dialogue").active, element("line").hud_text.text = #self.lines > 0, self.lines[1] or ""
	element("loading").active, element("progress").hud_bar.value = scenes.progress ~= nil, scenes.progress or 0
end

function Hud.on_click(self: Hud, button: Object)
	if button.name == "next" then
		table.remove(self.lines, 1)
	elseif button.name == "Apple" then
		element("hero"):send("hurt", -30)
		button:destroy()
	end
end

return Hud
