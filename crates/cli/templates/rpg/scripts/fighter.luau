--!strict
-- Health, blows and animation, for the hero and the bandits alike. Its object emits `died`.

local Fighter = { health = 40, max_health = 40, damage = 10, foes = "", bar = field.object() }

type Fighter = Script & { health: number, max_health: number, damage: number, foes: string, bar: Object }

function Fighter.update(self: Fighter)
	local body, animator = self.object.character_controller, self.object.animator
	animator:set("speed", vector.magnitude(body.actual_velocity * vector.create(1, 0, 1)))
	animator:set("swimming", body.swimming)
end

function Fighter.on_animation_event(self: Fighter, name: string)
	for _, foe in world.find_tagged(self.foes) do
		local way = self.object:offset_to(foe)
		if name == "hit" and vector.magnitude(way) < 2 and vector.dot(way, self.object.forward) > 0 then
			foe:send("hurt", self.damage)
		end
	end
end

function Fighter.hurt(self: Fighter, damage: number)
	if self.health > 0 then
		self.health = math.clamp(self.health - damage, 0, self.max_health)
		self.bar.hud_bar.value = self.health / self.max_health
		if self.health == 0 then
			self.object.animator:set("dead", true)
			self.object:emit("died")
		end
	end
end

return Fighter
