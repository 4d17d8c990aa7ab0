--!strict
return {
	verb = "Talk",
	lines = { "Hello." },
	use = function(self: Script & { lines: { string } })
		world.emit("say", self.lines)
	end,
}
