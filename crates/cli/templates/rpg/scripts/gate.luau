--!strict
return {
	verb = "Enter",
	use = function()
		if (world.find_id("items") :: Object):find("Key") then
			scenes.load("ruins")
		else
			world.emit("notice", "The shrine is locked")
		end
	end,
}
