--!strict
-- Spins until the hero touches it.

local Gem = {}

type Gem = Script & { taken: boolean? }

function Gem.update(self: Gem, dt: number)
	self.object:rotate(vector.create(0, 120 * dt, 0))
	self.object.position = vector.create(0, 0.15 * math.sin(3 * time.elapsed), 0)
end

function Gem.on_trigger_enter(self: Gem, other: Object)
	local game = world.find("game")
	if self.taken or other.name ~= "hero" or not game then
		return
	end
	self.taken = true
	game:send("collect")
	self.object:remove("mesh_renderer")
	self.object.particles:emit(60)
	wait(1)
	local prefab = self.object.parent or self.object
	prefab:destroy()
end

return Gem
