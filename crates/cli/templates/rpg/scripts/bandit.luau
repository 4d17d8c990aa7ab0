--!strict
-- Walks from point to point, chases a hero who comes near, and drops its loot when it dies.

local Bandit = { patrol = { vector.zero }, next_point = 1, loot = "Coin", sight = 11 }

type Bandit = Script & { patrol: { vector }, next_point: number, loot: string, sight: number, think: (Bandit) -> () }

function Bandit.start(self: Bandit)
	self.object:every(0.4, function()
		self:think()
	end)
	wait_for("died", self.object)
	for _, component in { "nav_agent", "tags", "character_controller" } :: { ComponentName } do
		self.object:remove(component)
	end
	self.object:remove_script("fighter")
	world.spawn_prefab("prefabs/item.json", { position = self.object.world_position, fields = { title = self.loot } });
	(self.object:find("bar") :: Object).active = false
	self.object:remove_script("bandit")
end

function Bandit.think(self: Bandit)
	local agent, hero = self.object.nav_agent, world.find_id("hero") :: Object
	local sight = if agent.target then 2 * self.sight else self.sight
	if vector.magnitude(self.object:offset_to(hero)) < sight and not agent.blocked then
		agent.speed = 3.8
		agent:go_to(hero)
		if agent.arrived then
			self.object.world_orientation = rotation.looking(self.object:offset_to(hero) * vector.create(1, 0, 1))
			self.object.animator:set("attack", math.random() < 0.4)
		end
	elseif agent.arrived or agent.blocked or not agent.destination then
		self.next_point = self.next_point % #self.patrol + 1
		agent.speed = 1.5
		agent:go_to(self.patrol[self.next_point])
	end
end

return Bandit
