//! `send`, misspelt methods, call stacks and refused values: scripts are told what went wrong, and where.

use crate::*;

fn warnings(stage: &mut Stage) -> Vec<String> {
    stage.world.take_warnings().iter().map(|it| format!("{}: {}", it.position.unwrap().0, it.message)).collect()
}

#[test]
fn an_instance_passes_messages_to_its_top_objects() {
    let mut stage = Stage::new();
    stage.write("orc.luau", "return { hp = 9, hit = function(self, by) self.hp -= by return self.hp end }");
    let below = json!({"id": "sword", "parent": "orc", "components": {"script": {"file": "orc.luau"}}});
    stage.write("orc.json", json!({"version": 1, "objects": [scripted("orc", "orc.luau"), below]}).to_string());
    let variant = json!([{"id": "base", "components": {"prefab": {"file": "orc.json"}}}, scripted("pet", "orc.luau")]);
    stage.write("chief.json", json!({"version": 1, "objects": variant}).to_string());
    stage.play(
        json!([]),
        "local orc, chief = world.spawn_prefab('orc'), world.spawn_prefab('chief')
        orc:send('hit', 1) chief:send('hit', 2) chief:prefab_node('base'):send('hit', 3)
        assert(orc.script.hp == 8 and orc:get_script('orc') == orc:prefab_node('orc').script)
        assert(orc:prefab_node('sword').script.hp == 9 and orc:get_script('other') == nil)
        assert(chief:prefab_node('base/orc').script.hp == 4 and chief:prefab_node('pet').script.hp == 7)",
    );
    let chief = stage.world.find("chief").unwrap();
    stage.world.send_to_scripts(chief, "hit", vec![1.into()]);
    stage.run(1).unwrap();
    assert_eq!(stage.world.call_script(chief, "hit", &[1.into()]), Ok(2.into()));
    assert_says(stage.world.call_script(chief, "hti", &[]).map(drop), "did you mean `hit`?");
}

#[test]
fn a_misspelt_message_is_warned_of_once() {
    let mut stage = Stage::of(
        "return { damage = function() end, take_hit = function() end, lock = function() end, update = function(self)
            for _, name in { 'damge', 'TakeHit', 'damage', 'unlock', 'heal' } do self.object:send(name) end
        end }",
    );
    stage.run(3).unwrap();
    let warning =
        |sent, meant| format!("2: `send(\"{sent}\")` reached no method; did you mean `{meant}` of main.luau?");
    assert_eq!(warnings(&mut stage), [warning("damge", "damage"), warning("TakeHit", "take_hit")]);
}

#[test]
fn a_misspelt_callback_is_warned_of() {
    let script = |names: &[&str]| format!("return {{ {} = function() end }}", names.join(" = function() end, "));
    for (name, meant) in [
        ("on_trigger_entered", "on_trigger_enter"),
        ("OnTriggerEnter", "on_trigger_enter"),
        ("on_colision_exit", "on_collision_exit"),
        ("on_collision", "on_collision_enter"),
        ("udpate", "update"),
        ("on_start", "start"),
        ("_physics_process", "fixed_update"),
    ] {
        let expected = format!("1: the engine never calls `{name}`; did you mean `{meant}`?");
        assert_eq!(warnings(&mut Stage::of(&script(&[name]))), [expected]);
    }
    let own = ["restart", "reload", "destroy", "_update", "update_hud", "on_block", "on_change", "on_charge"];
    assert_eq!(warnings(&mut Stage::of(&script(&own))), [""; 0]);
}

#[test]
fn an_error_has_the_call_stack_and_the_path_of_its_object() {
    let mut stage = Stage::new();
    stage.write("lib/util.luau", "return { dist = function(a, b) return vector.magnitude(a - b) end }");
    stage.write(
        "sword.luau",
        "local util = require('./lib/util')
        local function down(n) if n > 0 then down(n - 1) end util.dist(nil, vector.zero) end
        return { hit = function() down(3) end }",
    );
    stage.write("main.luau", starting("world.find_id('sword'):send('hit')"));
    let orc = |id| json!({"id": id, "name": "orc", "parent": "camp"});
    let mut sword = scripted("sword", "sword.luau");
    sword["parent"] = "b".into();
    stage.load(json!([{"id": "camp"}, orc("a"), orc("b"), sword, scripted("main", "main.luau")])).unwrap();
    let error = stage.run(0).unwrap_err().to_string();
    let lines: Vec<_> = error.lines().map(str::trim).collect();
    assert!(lines[0].contains("util.luau:1: object `camp/orc[2]/sword`: attempt to perform arithmetic"), "{error}");
    let stack = [
        "in `dist`, util.luau:1",
        "in `down`, sword.luau:2 (4 times)",
        "in `hit`, sword.luau:3",
        "in `start`, main.luau:3",
    ];
    assert_eq!(lines[1..], stack);
}

#[test]
fn timers_limits_and_errors_of_the_engine_have_call_stacks_too() {
    for body in ["self.object:after(0, outer)", "wait() outer()"] {
        for fault in ["error('no')", "world.spawn(nil, { layer = 'gone' })", "while true do end"] {
            let functions = format!("local function inner() {fault} end\nlocal function outer() inner() end {body}");
            let mut stage = Stage::of(&starting(&functions));
            stage.world.script_limits().steps = 10_000;
            assert_says(stage.run(3), "\n    in `inner`, main.luau:3\n    in `outer`, main.luau:4");
        }
    }
}

#[test]
fn files_of_one_name_are_told_apart() {
    let mut stage = Stage::new();
    stage.write("a/init.luau", "return function() require('../b/init')() end");
    stage.write("b/init.luau", "\nreturn function() error('deep') end");
    stage.write("main.luau", starting("require('./a/init')()"));
    stage.load(json!([scripted("main", "main.luau")])).unwrap();
    assert_fails_at(stage.run(0), "b/init.luau", 2, "deep");
}

#[test]
fn a_value_out_of_range_is_an_error_that_names_it() {
    Stage::new().play(
        json!([]),
        "for text, step in { NaN = 0 / 0, ['0.0'] = 0, ['-5.0'] = -5, inf = math.huge, ['1e-30'] = 1e-30 } do
            fails(`from 0.0001 to 10 seconds, not {text}`, function() time.fixed_step = step end)
        end
        fails('from 0 to 100, not -5', function() time.scale = -5 end)
        fails('not NaN', function() time.scale = 0 / 0 end)
        assert(time.fixed_step == 1 / 60 and time.scale == 1)
        fails('not -2', function() draw.sphere(vector.zero, -2) end)
        fails('not [1, -2, 1]', function() draw.box(vector.zero, vector.create(1, -2, 1)) end)
        fails('not -3', function() ground.scattered_near(vector.zero, -3) end)
        fails('not -1', function() me:add('animator'):play('walk', -1) end)
        me:remove('animator')
        fails('not 1001', function() me.name = string.rep('x', 1001) end)
        fails('[0, NaN, 0]', function() me.position = vector.create(0, 0 / 0, 0) end)
        fails('inf', function() me:add('light').range = math.huge end)",
    );
}
