--!strict
-- The options menu of prefabs/options.json. Make the prefab's instance active to open it; it closes itself.
-- A window keeps the display settings between runs, and this script keeps the volumes and the controls.

local Options = {}

-- The saved game that holds them.
local SLOT = "options"
-- Each is the name of a slider.
local BUSES = { "master", "music", "effects" }
local DIRECTIONS = { "Forward", "Back", "Left", "Right" }

-- A button that rebinds one place among an action's controls.
type Binding = { action: string, place: number }

-- `listener` is the button that is waiting for a press.
type Self = Script & { bindings: { [Object]: Binding }, listener: Object?, is_unsaved: boolean }

-- Gives the game the player's volumes and controls. An inactive script does not start, so call this from one that does.
function Options.restore()
	local is_read, problem = pcall(function()
		local kept = saves.load(SLOT)
		if kept then
			audio.settings, input.bindings = kept.audio, kept.bindings
		end
	end)
	if not is_read then
		print(`The options are not used: {problem}`)
	end
end

local function save(self: Self)
	if self.is_unsaved then
		self.is_unsaved = false
		saves.save(SLOT, { audio = audio.settings, bindings = input.bindings })
	end
end

local function part(self: Self, name: string): any
	return self.object:find(name)
end

-- "use_item" is "Use item", and "ShiftLeft" is "Shift Left".
local function title(name: string): string
	local words = name:gsub("^Key", ""):gsub("^Digit", ""):gsub("_", " "):gsub("(%l)(%u)", "%1 %2")
	return (words:gsub("^%l", string.upper))
end

local function add_row(self: Self, label: string, action: string, places: { number })
	local row = world.spawn(label, { parent = part(self, "controls"), components = { hud_stack = { direction = "row" } } })
	local caption = { hud_text = { text = label, align = "start" }, hud_rect = { width = "fill", offset = { 18, 0 } } }
	world.spawn("label", { parent = row, components = caption })
	for column, place in places do
		local components = { hud_button = {}, hud_rect = { width = 200 } }
		local button = world.spawn(`{label} {column}`, { parent = row, components = components })
		self.bindings[button] = { action = action, place = place }
	end
end

-- Each action gets a row with its first control and its last, which is usually the gamepad's.
function Options.start(self: Self)
	Options.restore()
	self.bindings, self.is_unsaved = {}, false
	-- A saved world brings back the rows of an earlier start.
	for _, row in part(self, "controls"):children() do
		row:destroy()
	end
	for _, action in input.actions() do
		local count = #input.controls(action)
		if action == "move" and count >= 4 then
			for place, label in DIRECTIONS do
				add_row(self, label, action, if count >= 8 then { place, place + 4 } else { place })
			end
		elseif action ~= "look" and not action:match("^menu_") then
			add_row(self, title(action), action, if count > 0 then { 1, math.max(count, 2) } else { 1 })
		end
	end
end

-- The menu shows the settings as they are, so it also follows F11.
function Options.update(self: Self)
	part(self, "fullscreen").hud_toggle.on = graphics.fullscreen
	part(self, "vsync").hud_toggle.on = graphics.vsync
	part(self, "window_size").hud_dropdown.value = `{graphics.window_size.x} × {graphics.window_size.y}`
	part(self, "quality").hud_dropdown.value = title(graphics.quality or "automatic")
	part(self, "render_scale").hud_slider.value = graphics.render_scale
	for _, bus in BUSES do
		part(self, bus).hud_slider.value = (audio.volume(bus))
	end

	if self.listener and not input.listening then
		self.listener, self.is_unsaved = nil, true
		save(self)
	end
	for button, binding in self.bindings do
		local control: string? = input.controls(binding.action)[binding.place]
		local face = button.hud_button :: any
		face.label = if button == self.listener then "Press a key…" elseif control then title(control) else "–"
	end
end

function Options.on_change(self: Self, control: any)
	if control.name == "fullscreen" then
		graphics.fullscreen = control.hud_toggle.on
	elseif control.name == "vsync" then
		graphics.vsync = control.hud_toggle.on
	elseif control.name == "window_size" then
		local width, height = control.hud_dropdown.value:match("(%d+) × (%d+)")
		graphics.window_size = vector.create(tonumber(width) or 1280, tonumber(height) or 720, 0)
	elseif control.name == "quality" then
		graphics.quality = if control.hud_dropdown.value == "Automatic" then nil else control.hud_dropdown.value:lower()
	elseif control.name == "render_scale" then
		graphics.render_scale = control.hud_slider.value
	elseif table.find(BUSES, control.name) then
		audio.set_volume(control.name, control.hud_slider.value)
		self.is_unsaved = true
	end
end

function Options.on_click(self: Self, button: Object)
	local binding: Binding? = self.bindings[button]
	if binding then
		input.rebind(binding.action, binding.place)
		self.listener = button
	elseif button.name == "reset_controls" then
		input.bindings = {}
		self.is_unsaved = true
	elseif button.name == "close_options" then
		Options.on_back(self)
	end
end

function Options.on_back(self: Self)
	-- Esc is also `pause`, which must not close the menu behind this one.
	input.consume("menu_back")
	save(self)
	local instance = self.object.parent or self.object
	instance.active = false
end

Options.on_destroy = save

return Options
