--!strict
-- Lays a trail of gems, keeps the score, and saves the best time.

local Game = {
	gems = 8,
	spacing = 7,
	hero = field.object(),
	score = field.object(),
	clock = field.object(),
	menu = field.object(),
}

type Game = Script & {
	gems: number,
	spacing: number,
	hero: Object,
	score: Object,
	clock: Object,
	menu: Object,
	found: number,
	began: number,
}

local function above_ground(point: vector, metres: number): vector
	return vector.create(point.x, (ground.height_at(point) or 0) + metres, point.z)
end

local function show_score(self: Game)
	self.score.hud_text.text = `Gems {self.found} / {self.gems}`
end

function Game.start(self: Game)
	self.found, self.began = 0, time.elapsed
	show_score(self)
	local start = self.hero.position
	self.hero.position = above_ground(start, 0)
	for place = 1, self.gems do
		local along = vector.create(4 * math.sin(0.9 * place), 0, -self.spacing * place)
		world.spawn_prefab("gem", { position = above_ground(start + along, 1.1) })
	end
end

function Game.update(self: Game)
	if self.found < self.gems then
		self.clock.hud_text.text = string.format("%.1f s", time.elapsed - self.began)
	end
end

function Game.collect(self: Game)
	self.found += 1
	show_score(self)
	audio.play("chime.wav", { pitch = 2 ^ (self.found / 12) })
	if self.found < self.gems then
		return
	end
	local seconds = time.elapsed - self.began
	local best = math.min(seconds, saves.load("best") or math.huge)
	saves.save("best", best)
	wait(0.8)
	self.menu:children()[1].hud_text.text = string.format("All found in %.1f s\nBest: %.1f s", seconds, best)
	self.menu.active = true
end

function Game.on_click(_self: Game, button: Object)
	if button.name == "again" then
		scenes.switch("main")
	else
		world.quit()
	end
end

return Game
