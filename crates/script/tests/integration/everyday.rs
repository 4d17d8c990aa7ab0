//! Tags, signals, tweens, waits and loading in the background.

use orogen_scene::SceneLoading;

use crate::*;

/// Runs `body` as a `start`, which may wait, and asserts that it gets to its end within so many frames.
#[track_caller]
fn play_through(stage: &mut Stage, objects: Value, frames: usize, body: &str) {
    stage.play(objects, &format!("{body}\nself.has_ended = true"));
    stage.run(frames).unwrap();
    assert_eq!(stage.field("main", "has_ended"), true.into());
}

#[test]
fn tags_come_from_files_and_scripts() {
    let orc = |id: &str| json!({"id": id, "components": {"tags": {"names": ["enemy", "green"]}}});
    let body = "local a, b = world.find_id('a'), world.find_id('b')
        assert(a:has_tag('enemy') and not me:has_tag('enemy'))
        me:add_tag('enemy'); me:add_tag('enemy'); a:remove_tag('enemy')
        local found = world.find_tagged('enemy')
        assert(#found == 2 and found[1] == b and found[2] == me and #me.tags.names == 1 and a:has_tag('green'))
        fails('1 to 100 bytes', function() me:add_tag('') end)";
    play_through(&mut Stage::new(), json!([orc("a"), orc("b")]), 0, body);
}

#[test]
fn signals_reach_listeners_in_order_until_those_are_gone() {
    let mut stage = Stage::new();
    stage.write("ear.luau", starting("world.on('alarm', function(level) shared.heard ..= `ear{level} ` end)"));
    let body = "shared.heard = ''
        local own = world.on('alarm', function(level) shared.heard ..= `main{level} ` end)
        world.emit('alarm', 1)
        world.find_id('ear'):destroy()
        world.emit('alarm', 2)
        own:cancel()
        world.emit('alarm', 3)
        assert(shared.heard == 'ear1 main1 main2 ', shared.heard)

        local door = world.spawn('door')
        door:after(0.1, function() me:emit('opened', 0); door:emit('opened', 'wide', 2) end)
        local how, count = wait_for('opened', door)
        assert(how == 'wide' and count == 2)
        door:after(0.1, function() door:destroy() end)
        assert(wait_for('opened', door) == nil)
        self.level = wait_for('from rust')";
    stage.play(json!([scripted("ear", "ear.luau")]), body);
    stage.run(30).unwrap();
    stage.world.emit_signal(GameObject::NONE, "from rust", &[7.into()]).unwrap();
    stage.run(1).unwrap();
    assert_eq!(stage.field("main", "level"), 7.into());
}

#[test]
fn a_listeners_error_stops_the_listener_and_not_the_emitter() {
    let mut stage = Stage::new();
    stage.write("ear.luau", starting("world.on('alarm', function() error('deaf') end)"));
    stage.play(json!([scripted("ear", "ear.luau")]), "wait(); world.emit('alarm'); wait(); self.has_ended = true");
    assert_fails_at(stage.run(3), "ear.luau", 3, "deaf");
    assert_eq!(stage.field("main", "has_ended"), true.into());
}

#[test]
fn tweens_follow_their_curves_and_end_exactly() {
    let body = "local lamp, data = me:add('light', { intensity = 0 }), { x = 10 }
        local move = tween(me, { position = vector.create(8, 0, 0), orientation = rotation.degrees(0, 90, 0) }, 1, { ease = 'linear' })
        tween(lamp, { intensity = 4, color = color.rgb(0, 0, 0) }, 1, { ease = 'in' })
        tween(data, { x = 20 }, 1)
        wait(0.5); wait()
        local share = 31 / 60
        assert(math.abs(me.position.x - 8 * share) < 0.14 and math.abs(me.rotation.y - 90 * share) < 1.6 and not move.done)
        assert(math.abs(lamp.intensity - 4 * share ^ 2) < 0.08 and math.abs(data.x - 15.25) < 0.3)
        wait(move); wait()
        assert(me.position.x == 8 and lamp.intensity == 4 and lamp.color.r == 0 and data.x == 20)

        for _, ease in { 'out', 'back', 'bounce' } do
            data.x = 0
            local task, last = tween(data, { x = 1 }, 1, { ease = ease }), 0
            repeat wait(); assert(math.abs(data.x - last) < 0.1, ease); last = data.x until task.done
        end
        local short_lived = world.spawn('spark')
        local task = tween(short_lived, { scale = vector.zero }, 1)
        short_lived:destroy()
        wait(task)
        fails('there is no ease', function() tween(me, { position = vector.one }, 1, { ease = 'fast' }) end)
        fails('a tween moves numbers', function() tween(me, { name = 'x' }, 1) end)";
    play_through(&mut Stage::new(), json!([]), 260, body);
}

#[test]
fn real_time_goes_on_while_the_game_is_paused() {
    let body = "time.scale = 0
        local data, frame = { x = 0 }, time.frame
        tween(data, { x = 1 }, 0.25, { real_time = true })
        wait_real(0.5)
        assert(time.frame - frame == 29 and data.x == 1 and time.elapsed == 0, time.frame)";
    play_through(&mut Stage::new(), json!([]), 40, body);
}

#[test]
fn a_prefab_is_spawned_with_fields_and_a_number_does_for_text() {
    let mut stage = Stage::new();
    stage.write("orc.luau", "return { hp = 1, foe = field.object(), start = function(self) self.first = self.hp end }");
    stage.write("orc.json", json!({"version": 1, "objects": [scripted("orc", "orc.luau")]}).to_string());
    let body = "local orc = world.spawn_prefab('orc', { fields = { hp = 9, foe = me } })
        wait()
        assert(orc.script.first == 9 and orc.script.foe == me)
        local count = world.object_count
        fails('did you mean `hp`', function() world.spawn_prefab('orc', { fields = { hpp = 9 } }) end)
        local label = me:add('hud_text', { text = 12 })
        assert(label.text == '12')
        label.text = 0.5
        wait()
        assert(label.text == '0.5' and world.object_count == count)";
    play_through(&mut stage, json!([]), 3, body);
}

#[test]
fn a_scene_loads_in_the_background_with_progress_that_can_be_held_back() {
    let mut stage = Stage::new();
    stage.write("cave.json", json!({"version": 1, "objects": [{"id": "bat"}]}).to_string());
    stage.write("broken.json", "{");
    let body = "assert(scenes.progress == nil)
        fails('nowhere', function() scenes.load('nowhere') end)
        scenes.load('broken')
        repeat wait() until scenes.progress == nil
        scenes.load('cave')
        while true do
            local before = scenes.progress
            wait()
            assert(scenes.progress >= before and scenes.progress <= 1)
        end";
    stage.play(json!([]), body);
    assert_says(stage.run(24), "broken.json");
    stage.run(10).unwrap();
    let progress = stage.world.scene_progress();
    stage.world.hold_scene_loading();
    stage.run(1).unwrap();
    assert_eq!(stage.world.scene_progress(), progress);
    stage.run(13).unwrap();
    assert_eq!((stage.world.scene_progress(), stage.world.find_id("bat")), (Some(1.0), None));
    stage.run(1).unwrap();
    assert!(stage.world.find_id("bat").is_some() && stage.world.find_id("main").is_none());
}

#[cfg(feature = "physics")]
#[test]
fn agents_and_queries_with_a_list_to_ignore() {
    let block = |id: &str, at: [f32; 3], size: [f32; 3]| json!({"id": id, "position": at, "components": {"collider": {"size": size}}});
    let objects = json!([
        block("floor", [0.0, -0.5, 0.0], [30.0, 1.0, 30.0]),
        block("a", [3.0, 1.0, 0.0], [1.0, 2.0, 4.0]),
        block("b", [5.0, 1.0, 0.0], [1.0, 2.0, 4.0])
    ]);
    let body = "local a, b, goal = world.find_id('a'), world.find_id('b'), vector.create(8, 0, 0)
        local from, way = vector.create(0, 1, 0), vector.create(1, 0, 0)
        assert(physics.raycast(from, way, { ignore = { a } }).object == b and not physics.raycast(from, way, { ignore = { a, b } }))
        assert(#navigation.path(vector.zero, goal) >= 4 and navigation.nearest(goal * 9) == nil)
        local agent = me:add('nav_agent', { speed = 6 })
        agent:go_to(goal)
        repeat wait() until agent.arrived
        assert(vector.magnitude(me.position - goal) < 0.3)
        agent:go_to(a)
        assert(not agent.arrived)
        repeat wait() until agent.arrived
        assert(vector.magnitude(me:offset_to(a)) < 2)
        fails('a point or an object', function() agent:go_to('home') end)";
    play_through(&mut Stage::new(), objects, 400, body);
}
