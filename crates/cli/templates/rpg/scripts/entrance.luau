--!strict
return {
	start = function(self: Script)
		(world.find_id("hero") :: Object).position = self.object:to_world(vector.create(0, 0, -7))
		saves.save_world("checkpoint")
	end,
}
