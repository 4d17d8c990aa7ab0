--!strict
return {
	verb = "Take",
	title = "Coin",
	use = function(self: Script & { title: string })
		local components = { hud_button = { label = self.title }, hud_rect = { tooltip = "Taken from a bandit." } }
		world.spawn(self.title, { parent = world.find_id("items"), components = components })
		world.emit("notice", if self.title == "Crown" then "The crown is yours. You have won!" else `Took: {self.title}`)
		self.object:destroy()
	end,
}
