--!strict
-- `orogen test .` runs each of these in a fresh game, with no window. A test passes by returning.

return {
	the_hero_jumps_and_lands = function()
		local body = (world.find_id("hero") :: Object).character_controller
		local function is_grounded()
			return body.grounded
		end

		test.wait_until(is_grounded, 3, "the hero never reached the ground")
		test.press("jump")
		wait(0.2)
		assert(not is_grounded(), "the hero did not jump")
		test.wait_until(is_grounded, 3, "the hero did not land")
	end,
}
