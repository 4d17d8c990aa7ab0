use orogen_core::Key;

use crate::*;

const HOP: &str = "local Hop = {}

function Hop:fixed_update(dt)   -- also start, update, late_update
    if input.pressed(\"Space\") then   -- also held, released; a key or an action's name
        self.object.position += vector.create(0, 1, 0)
    end
end

return Hop
";

#[test]
fn a_press_hops_once_however_the_file_was_saved() {
    let utf16 = [0xfeff].into_iter().chain(HOP.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [HOP.into(), format!("\u{feff}{}", HOP.replace('\n', "\r\n")).into_bytes(), utf16] {
        let mut stage = Stage::new();
        stage.write("Scripts/깡충 hop.luau", bytes);
        stage.load(json!([scripted("main", "scripts\\깡충 Hop.luau")])).unwrap();
        stage.run(3).unwrap();
        stage.world.input.press(Key::Space);
        stage.run(5).unwrap();
        assert_eq!(stage.position("main"), Vec3::Y);
    }
}

#[test]
fn callbacks_come_in_the_order_of_the_frame_and_only_while_active() {
    let mut stage = Stage::of(
        "local Main = { log = '' }
        for _, name in { 'start', 'fixed_update', 'update', 'late_update', 'on_destroy' } do
            Main[name] = function(self, dt)
                assert(dt == nil or dt == time.delta)
                self.log ..= name:sub(1, 1)
                self.object.parent.name = self.log
            end
        end
        return Main",
    );
    let (main, holder) = (stage.id("main"), stage.world.spawn("").id());
    stage.world.object_mut(main).unwrap().set_parent(holder).unwrap();
    stage.world.step(2.0 * Time::FRAME);
    stage.world.object_mut(holder).unwrap().set_active(false);
    stage.run(2).unwrap();
    stage.world.object_mut(holder).unwrap().set_active(true);
    stage.run(1).unwrap();
    stage.world.destroy(main);
    stage.run(1).unwrap();
    assert_eq!(stage.world.object(holder).unwrap().name(), "sffulfulo");
}

#[test]
fn poses_and_families_are_those_of_the_world() {
    let scene = json!([
        {"id": "cart", "position": [10, 0, 0], "rotation": [0, 90, 0], "scale": [2, 2, 2]},
        {"id": "wheel", "parent": "cart", "position": [1, 0, 0]}
    ]);
    let mut stage = Stage::new();
    stage.play(
        scene,
        "local function near(a, x, y, z) assert(vector.magnitude(a - vector.create(x, y, z)) < 1e-4, tostring(a)) end
        local cart, wheel = world.find('cart'), world.find_id('wheel')
        near(wheel.position, 1, 0, 0) near(wheel.world_position, 10, 0, -2) near(wheel.world_scale, 2, 2, 2)
        near(cart.rotation, 0, 90, 0) near(wheel.forward, -1, 0, 0) near(cart:to_local(cart:to_world(vector.one)), 1, 1, 1)
        assert(wheel.parent == cart and cart:children()[1] == wheel and cart:find('wheel') == wheel and not cart.parent)
        wheel.parent = nil
        near(wheel.position, 10, 0, -2)
        wheel:attach_to(me)
        me:look_at(vector.create(0, 0, 5))
        near(wheel.world_position, -10, 0, 2)
        near(rotation.degrees(0, 0, 0):slerp(rotation.about(vector.create(0, 3, 0), 90), 0.5).degrees, 0, 45, 0)
        near(cart.orientation * cart.orientation * vector.create(1, 0, 0), -1, 0, 0)
        fails('cycle', function() me.parent = wheel end)
        fails('not finite', function() me.position = vector.one / 0 end)
        fails('expected a vector, found a number; use `vector.create', function() me.position = 3 end)
        fails('did you mean `position`?', function() return me.positon end)
        fails('`forward` cannot be set', function() me.forward = vector.one end)
        fails('a method takes `:`', function() me.look_at(vector.one) end)
        fails('did you mean `pressed`?', function() input.presed('Space') end)
        fails('`Space`', function() input.pressed('space') end)
        fails('`delta` cannot be set', function() time.delta = 1 end)",
    );
    assert!(stage.position("wheel").distance(Vec3::new(-10.0, 0.0, 2.0)) < 1e-4);
}

#[test]
fn an_object_is_a_key_and_once_destroyed_is_never_another() {
    let mut stage = Stage::new();
    stage.play(
        json!([]),
        "local first = world.spawn('first')
        local seen = { [first] = true }
        assert(seen[world.find('first')] and typeof(first) == 'Object' and tostring(first) == 'object `first`')
        first:destroy()
        assert(not first.exists and first.name == 'first' and not world.find('first'))
        wait()
        local second = world.spawn('second')
        assert(second ~= first and not seen[second] and not first.exists)
        first:destroy()
        first.position = vector.one",
    );
    assert_fails_at(stage.run(1), "main.luau", 12, "the object was destroyed");
    assert_eq!(stage.world.object(stage.world.find("second").unwrap()).unwrap().position(), Vec3::ZERO);
}

#[test]
fn scripts_on_one_object_and_on_others_call_each_other() {
    let mut stage = Stage::new();
    stage.write("lib/rules.luau", "return { armour = function(damage) return damage / 2 end }");
    stage.write(
        "scripts/health.luau",
        "local rules = require('../lib/rules')
        local Health = { points = 10 }
        function Health:hit(damage) self.points -= rules.armour(damage) return self.points end
        function Health:on_destroy() shared.last = self.points end
        return Health",
    );
    stage.write("voice.luau", "return { cries = 0, hit = function(self) self.cries += 1 end }");
    let script = json!({"file": "voice.luau", "also": [{"file": "scripts/health.luau", "fields": {"points": 20}}]});
    stage.play(
        json!([{"id": "orc", "active": false, "components": {"script": script}}]),
        "local orc = world.find('orc')
        assert(orc:get_script('health'):hit(4) == 18 and orc:get_script('wings') == nil and orc.script.cries == 0)
        orc:send('hit', 2)
        assert(orc.script.cries == 1 and orc:get_script('health').points == 17)
        assert(me:add_script('scripts/health.luau', { points = 3 }):hit(2) == 2)
        fails('did you mean `points`?', function() me:add_script('scripts/health.luau', { point = 3 }) end)
        wait()
        me:remove_script('health')
        wait()
        assert(shared.last == 2 and not me:get_script('health'))
        me.name = 'done'",
    );
    stage.run(2).unwrap();
    assert!(stage.world.find("done").is_some());
    let orc = stage.id("orc");
    stage.world.object_mut(orc).unwrap().set_active(true);
    stage.world.send_to_scripts(orc, "hit", vec![4.into()]);
    stage.run(0).unwrap();
    assert_eq!((stage.field("orc", "points"), stage.field("orc", "cries")), (15.into(), 2.into()));
    assert_eq!(stage.world.call_script(orc, "hit", &[]).unwrap(), FieldValue::Nil);
    assert_says(stage.world.call_script(orc, "fly", &[]).map(drop), "no script with a method `fly`");
}

#[test]
fn scripts_spawn_clone_and_switch_scenes() {
    let mut stage = Stage::new();
    stage.write("count.luau", "return { start = function() shared.starts = (shared.starts or 0) + 1 end }");
    stage.write("tent.json", json!({"version": 1, "objects": [scripted("pole", "count.luau")]}).to_string());
    stage.write("cave.json", json!({"version": 1, "objects": [{"id": "bat"}]}).to_string());
    stage.play(
        json!([{"id": "tree"}]),
        "local tent = world.spawn_prefab('tent', { position = vector.create(1, 2, 3) })
        assert(tent:clone():find('pole').world_position == vector.create(1, 2, 3) and tent:prefab_node('pole'))
        local lamp = world.spawn('lamp', { parent = tent, components = { light = { kind = 'point', range = 4 } } })
        assert(lamp.light.range == 4 and world.find_with('light')[1] == lamp)
        fails('did you mean `range`?', function() world.spawn('bad', { components = { light = { rang = 4 } } }) end)
        fails('did you mean `position`?', function() world.spawn('bad', { positon = vector.one }) end)
        assert(not world.find('bad'))
        local cave = scenes.add('cave')
        assert(world.find('bat'))
        scenes.unload(cave)
        wait()
        assert(shared.starts == 2 and not world.find('bat'))
        me.keep_across_scenes = true
        scenes.switch('cave')
        wait()
        assert(world.find('bat') and not world.find('tree') and world.object_count == 2)
        world.quit()",
    );
    stage.run(2).unwrap();
    assert!(stage.world.is_quitting());
}

#[test]
fn an_error_names_its_line_once_and_stops_only_its_own_script() {
    assert_fails_at(Stage::of(&starting("self.object.position.y = 1")).run(0), "main.luau", 3, "make another");
    let mut stage = Stage::new();
    stage.write("helper.luau", "return function(of)\n  return of.missing.field\nend");
    stage.write(
        "walk.luau",
        "local helper = require('helper')
        return { trips = false, update = function(self)
            self.object.position += vector.one
            if self.trips then helper({}) end
        end }",
    );
    let walker = |id: &str, trips| json!({"id": id, "components": {"script": {"file": "walk.luau", "fields": {"trips": trips}}}});
    stage.load(json!([walker("a", true), walker("b", false), walker("c", true)])).unwrap();
    assert_fails_at(stage.run(1), "helper.luau", 2, "attempt to index nil");
    stage.run(4).unwrap();
    assert_eq!(["a", "b", "c"].map(|id| stage.position(id).x), [1.0, 5.0, 1.0]);
}

#[test]
fn a_file_that_is_no_script_fails_the_scene_with_its_line() {
    for (text, expected) in [
        ("local a = {}\r\nfunction a:start(\r\nend", "bad.luau:3:"),
        ("local a = {}\nlocal b = a.b.c", "bad.luau:2:"),
        ("local a = {}", "returns nil"),
        ("", "returns nil"),
        ("\n\nworld.find('x')", "bad.luau:3: the top level"),
        ("\nrequire('./nothing')", "no such file"),
        ("\nrequire('./bad')", "bad.luau -> bad.luau"),
        ("error({})", "raised a table"),
    ] {
        let mut stage = Stage::new();
        stage.write("bad.luau", text);
        assert_says(stage.load(json!([scripted("main", "bad.luau")])), expected);
    }
    let mut stage = Stage::of("local Main = {}\nfunction Main:FixedUpdate() end\nreturn Main");
    assert!(
        stage.world.take_warnings()[0]
            .to_string()
            .ends_with("main.luau:2: the engine never calls `FixedUpdate`; did you mean `fixed_update`?")
    );
}

#[test]
fn each_script_is_updated_once_a_frame_while_others_come_and_go() {
    let mut stage = Stage::new();
    stage.write(
        "fly.luau",
        "return { update = function(self)
            assert(self.last == nil or self.last == time.frame - 1)
            self.last = time.frame
            shared.updates += 1
            if math.random() < 0.1 then self.object:destroy() end
        end }",
    );
    stage.play(
        json!([]),
        "for _ = 1, 100 do
            for _ = 1, 5 do world.spawn('fly'):add_script('fly.luau') end
            local flies = #world.find_all('fly')
            shared.updates = 0
            wait()
            assert(time.frame < 2 or shared.updates == flies - 5, `{shared.updates} of {flies}`)
        end",
    );
    stage.run(100).unwrap();
}

#[test]
fn positions_stay_exact_far_from_the_origin() {
    let script = "local Far = {}
function Far:start()
    local me = self.object
    me:set_precise_position(1000000.01, 2, -1000000.02)
    local mark = me:clone()
    mark:destroy()
    for _ = 1, 1000 do
        me:translate(vector.create(0.001, 0, 0))
    end
    me.position += vector.create(0, 1, 0)
    local x, y, z = me:precise_position()
    assert(math.abs(x - 1000001.01) < 1e-6 and y == 3 and z == -1000000.02)
    assert(vector.magnitude(mark:offset_to(me) - vector.create(1, 1, 0)) < 1e-6)
    me.name = 'checked'
end
return Far
";
    let mut stage = Stage::new();
    stage.write("far.luau", script);
    stage.load(json!([scripted("main", "far.luau")])).unwrap();
    stage.run(1).unwrap();
    assert!(stage.world.find("checked").is_some());
}
