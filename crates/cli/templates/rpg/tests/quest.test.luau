--!strict
-- `orogen test .` plays the game with the keys, as a player would.

local FLAT = vector.create(1, 0, 1)

local function find(id: string): Object
	return world.find_id(id) :: Object
end

local function distance_to(point: vector): number
	return vector.magnitude((point - find("hero").world_position) * FLAT)
end

-- Holds W, with the camera turned to each corner of the way. With no way on foot it goes straight there.
local function walk_to(point: vector, near: number)
	test.hold("KeyW")
	while distance_to(point) > near do
		local from = find("hero").world_position
		local corners: { vector } = navigation.path(from, point) or {}
		local next = point
		for place = #corners, 2, -1 do
			next = if distance_to(corners[place]) > 0.4 then corners[place] else next
		end
		find("camera").third_person_camera.yaw = math.deg(math.atan2(from.x - next.x, from.z - next.z))
		wait(0.05)
	end
	test.release("KeyW")
end

local function use(thing: Object, near: number?)
	walk_to(thing.world_position, near or 1.5)
	test.press("interact")
	wait(0.1)
end

-- Gets on, steers to a point with A and D, and gets off.
local function ride(id: string, point: vector)
	local mount = find(id):prefab_node(id) :: Object
	use(mount, 2.9)
	assert(find("hero").parent, `the hero is not on the {id}`)
	test.hold("KeyW")
	while distance_to(point) > 4 do
		local key = if mount:to_local(point).x > 0 then "KeyD" else "KeyA"
		test.hold(key)
		wait(0.03)
		test.release(key)
	end
	test.release("KeyW")
	wait(2)
	test.press("interact")
	wait(0.5)
end

local function defeat_all_bandits()
	while world.find_tagged("enemy")[1] do
		local foes = world.find_tagged("enemy")
		table.sort(foes, function(a: Object, b: Object): boolean
			return distance_to(a.world_position) < distance_to(b.world_position)
		end)
		local foe: vector = foes[1].world_position
		walk_to(foe, math.max(1.5, distance_to(foe) - 2))
		find("hero"):look_at(vector.create(foe.x, find("hero").position.y, foe.z))
		test.press("attack")
		wait(0.05)
	end
	wait(0.1)
	for _, item in world.find_all("item") do
		if item.exists and item:has_tag("usable") then
			use(item, 0.6)
		end
	end
end

return {
	the_quest_can_be_played_to_its_end = function()
		test.time_limit(400)
		use(find("elder"))
		while find("dialogue").active do
			test.click(find("next"))
			wait(0.1)
		end
		ride("cart", vector.create(32, 2, 8))
		defeat_all_bandits()
		assert(find("items"):find("Key"), "no bandit dropped the key")

		walk_to(find("jetty").position + vector.create(0, 0, 6), 0.6)
		ride("boat", vector.create(0, 0, -48))
		use(find("shrine"))
		test.wait_until(function()
			return find("loading").active and find("progress").hud_bar.value > 0.5
		end, 2, "the loading bar did not move")
		test.wait_until(function()
			return world.find_id("entrance")
		end, 2, "the second level did not load")

		defeat_all_bandits()
		assert(find("items"):find("Crown"), "no guard dropped the crown")
	end,

	the_hero_swims_across_the_lake = function()
		walk_to(vector.create(-8, 0, -38), 1)
		assert(find("hero").character_controller.swimming and find("hero").animator.state == "swim")
		use(find("shrine"))
		assert(find("notice").hud_text.text == "The shrine is locked")
	end,

	the_bag_scrolls_and_an_apple_heals = function()
		find("hero"):send("hurt", 50)
		test.press("bag")
		wait_real(0.1)
		test.click(find("items"):find("Apple") :: Object)
		test.scroll(-5)
		wait_real(0.5)
		assert(find("hero"):get_script("fighter").health == 130 and find("shelf").hud_scroll.position.y > 0)
	end,

	a_game_is_saved_anywhere_and_the_dead_go_back_to_the_checkpoint = function()
		local cart = find("cart"):prefab_node("cart") :: Object
		use(cart, 2.9)
		test.hold("KeyW")
		wait(1.5)
		test.press("save")
		local saved_at = find("hero").world_position
		wait(1.5)
		test.release("KeyW")
		assert(distance_to(saved_at) > 8)
		test.press("load")
		assert(distance_to(saved_at) < 1 and find("hero").parent and #world.find_tagged("enemy") == 3)

		find("hero"):send("hurt", 1000)
		wait(3)
		assert(distance_to(vector.create(0, 2, 9)) < 0.5 and #world.find_tagged("enemy") == 3)
	end,
}
