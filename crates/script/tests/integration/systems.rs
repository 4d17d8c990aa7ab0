//! Terrain, animation, particles and input.

use orogen_core::Key;
use orogen_scene::{Channel, Clip, Interpolation, Model, ModelNode, Property};
use orogen_terrain::Ground;

use crate::*;

/// One node, `hips`, which goes to x = 1 in `walk` (1 s) and to x = 4 in `run` (0.5 s).
pub fn figure() -> Model {
    let clip = |name: &str, seconds: f32, x: f32| {
        let (times, values) = ([0.0, seconds][..].into(), [0.0, 0.0, 0.0, x, 0.0, 0.0][..].into());
        let channel =
            Channel { node: 0, property: Property::Position, interpolation: Interpolation::Linear, times, values };
        Clip { name: name.into(), channels: vec![channel] }
    };
    let nodes = vec![ModelNode { name: "hips".into(), ..ModelNode::default() }];
    Model { nodes, clips: vec![clip("walk", 1.0, 1.0), clip("run", 0.5, 4.0)], ..Model::default() }
}

#[test]
fn a_script_steers_its_animator_and_hears_its_events() {
    let mut stage = Stage::new();
    stage.world.assets.insert("figure", figure());
    stage.write(
        "fox.luau",
        "return { on_animation_event = function(self, name)
            local animator = self.object.animator
            self.heard = { name, animator.state, self.object:bone('hips').x }
            animator:trigger('bolt')
            animator.speed = 0.5
        end }",
    );
    let animator = json!({
        "play": "walk", "parameters": {"bolt": "trigger"}, "transitions": [{"to": "run", "when": ["bolt"], "fade": 0}],
        "events": [{"clip": "walk", "time": 0.49, "name": "step"}]
    });
    let components = json!({"model": {"file": "figure"}, "animator": animator, "script": {"file": "fox.luau"}});
    stage.play(
        json!([{"id": "fox", "components": components}]),
        "local animator = world.find('fox').animator
        fails('did you mean `bolt`?', function() animator:trigger('blt') end)
        wait(0.75)
        assert(animator.state == 'run', 'setting a field kept the trigger')
        animator:play('walk', 0.5)
        wait()
        assert(animator.state == 'walk' and animator.fading)
        self.done = true",
    );
    stage.run(47).unwrap();
    let FieldValue::List(heard) = stage.field("fox", "heard") else { panic!() };
    assert_eq!(heard[..2], ["step".into(), "walk".into()]);
    assert!((heard[2].as_number().unwrap() - 0.5).abs() < 1e-3 && stage.field("main", "done") == true.into());
}

#[test]
fn a_script_asks_about_the_ground_and_sculpts_it() {
    let mut stage = Stage::new();
    stage.play(
        json!([{"components": {"terrain": {"generate": {"side": 33}, "cell_size": [1, 1]}}}]),
        "local spot = vector.create(2, 900, -3)
        self.before = ground.height_at(spot)
        assert(math.abs(ground.raycast(spot, vector.create(0, -1, 0)).point.y - self.before) < 1e-3)
        assert(ground.normal_at(spot).y > 0 and ground.layer_at(spot) and not ground.height_at(spot * 100))
        ground.raise(spot, 4, 5)
        ground.paint(spot, 4, 'snow', 1)
        assert(ground.layer_at(spot) == 'snow')
        ground.cut_hole(-spot, 2)
        me:add('particles'):emit(10)",
    );
    let raised =
        f64::from(stage.world.height_at(2.0, -3.0).unwrap()) - stage.field("main", "before").as_number().unwrap();
    assert!((raised - 5.0).abs() < 1e-2, "{raised}");
    assert_eq!(stage.world.height_at(-2.0, 3.0), None);
}

#[test]
fn actions_are_read_and_rebound() {
    let mut stage = Stage::new();
    stage.play(
        json!([]),
        "input.rebind('jump', 1, 'KeyJ')
        assert(input.controls('jump')[1] == 'KeyJ')
        input.cursor_locked = true
        wait()
        assert(input.pressed('jump') and input.held('KeyW') and not input.released('jump') and input.axis('KeyW', 'KeyS') == -1)
        me.position = input.vector('move')",
    );
    [Key::KeyJ, Key::KeyW].into_iter().for_each(|key| stage.world.input.press(key));
    stage.run(1).unwrap();
    assert!(stage.position("main") == Vec3::Y && stage.world.input.cursor_locked());
}

#[test]
fn animation_events_reach_the_nearest_script_above_that_listens() {
    let mut stage = Stage::new();
    stage.world.assets.insert("figure", figure());
    stage.write("deaf.luau", "return {}");
    stage.write(
        "ear.luau",
        "return { on_animation_event = function(self, name, from) self.heard = name .. from.name end }",
    );
    let script = |file: &str| json!({"script": {"file": file}});
    let animator = json!({"play": "walk", "events": [{"clip": "walk", "time": 0.1, "name": "step of "}]});
    stage.play(
        json!([
            {"id": "camp", "components": script("ear.luau")},
            {"id": "hero", "parent": "camp", "components": script("ear.luau")},
            {"id": "pivot", "parent": "hero", "components": script("deaf.luau")},
            {"id": "body", "parent": "pivot", "components": {"model": {"file": "figure"}, "animator": animator}},
            {"id": "crate", "parent": "pivot", "position": [0, 1, 0], "scale": [2, 2, 2],
             "components": {"mesh_renderer": {"mesh": "cube"}}}
        ]),
        "local animator = world.find('body').animator
        assert(animator:clip_length('run') == 0.5 and table.concat(animator:clip_names(), ' ') == 'walk run')
        fails('did you mean `walk`?', function() animator:clip_length('wlak') end)
        local low, high = world.find('hero'):bounds()
        assert(low == vector.create(-1, 0, -1) and high == vector.create(1, 2, 1))
        wait(0.2)
        assert(world.find('hero').script.heard == 'step of body')
        assert(world.find('camp').script.heard == nil)",
    );
    stage.run(20).unwrap();
}
