use orogen_core::{Behaviour, Collision, Key, Object};

use crate::*;

fn floor() -> Value {
    json!({"id": "floor", "position": [0, -0.5, 0], "components": {"collider": {"size": [100, 1, 100]}}})
}

#[test]
fn an_impulse_and_a_force_move_a_body_as_newton_says() {
    let mut stage = Stage::new();
    stage.write(
        "rocket.luau",
        "return { fixed_update = function(self) self.object.rigid_body:add_force(vector.create(0, 0, 6)) end }",
    );
    let components = json!({"collider": {}, "rigid_body": {"mass": 2}, "script": {"file": "rocket.luau"}});
    stage.play(
        json!([{"id": "rocket", "components": components}]),
        "physics.gravity = vector.zero
        local body = world.find('rocket').rigid_body
        body:add_impulse(vector.create(8, 0, 0))
        fails('too large', function() body:add_impulse(vector.one * 1e20) end)
        wait(1)
        assert(vector.magnitude(body.velocity - vector.create(4, 0, 3)) < 0.05 and not body.sleeping)",
    );
    stage.run(60).unwrap();
    assert!(stage.position("rocket").distance(Vec3::new(4.0, 0.0, 1.5)) < 0.05, "{}", stage.position("rocket"));
}

#[test]
fn rays_shapes_and_picking_find_what_is_there() {
    let ball =
        json!({"id": "ball", "layer": "props", "position": [0, 3, 0], "components": {"collider": {"shape": "sphere"}}});
    let camera = json!({"position": [0, 3, 10], "components": {"camera": {}}});
    Stage::new().play(
        json!({"version": 1, "layers": ["props"], "objects": [floor(), ball, camera]}),
        "local from, down, ball, floor = vector.create(0, 10, 0), vector.create(0, -1, 0), world.find('ball'), world.find('floor')
        local hit = physics.raycast(from, down)
        assert(hit.object == ball and math.abs(hit.distance - 6.5) < 1e-3 and hit.normal.y > 0.999)
        assert(physics.raycast(from, down, { ignore = ball }).object == floor and not physics.raycast(from, down, { distance = 6 }))
        assert(physics.raycast(from, down, { layers = { 'default' } }).object == floor and #physics.raycast_all(from, down) == 2)
        assert(math.abs(physics.shape_cast({ radius = 1 }, from, down).distance - 5.5) < 1e-2)
        assert(physics.overlap({ size = vector.one }, vector.create(0.9, 3, 0))[1] == ball)
        assert(physics.pick(input.screen / 2).object == ball and select(2, physics.screen_ray(input.screen / 2)).z < -0.999)
        fails('did you mean `props`?', function() physics.raycast(from, down, { layers = { 'prop' } }) end)
        fails('a shape has', function() physics.overlap({}, from) end)",
    );
}

#[derive(Clone)]
struct Bursts;

impl Behaviour for Bursts {
    fn on_collision_enter(&mut self, me: &mut Object, _: &Collision) {
        me.destroy();
    }
}

#[test]
fn collisions_and_triggers_reach_scripts() {
    let mut stage = Stage::new();
    stage.write(
        "ear.luau",
        "local Ear = { log = '' }
        function Ear:on_trigger_enter(other) assert(self.object.script == self) self.log ..= `+{other.name}` end
        function Ear:on_trigger_exit(other) self.log ..= `-{other.name}` end
        function Ear:on_collision_enter(other, collision) self.log ..= other.name self.speed = collision.speed end
        return Ear",
    );
    let ear = json!({"file": "ear.luau"});
    let mut floor = floor();
    floor["components"]["script"] = ear.clone();
    let gate =
        json!({"id": "gate", "position": [0, 3, 0], "components": {"collider": {"trigger": true}, "script": ear}});
    let ball = json!({"id": "ball", "position": [0, 5.5, 0], "components": {"collider": {"shape": "sphere"}, "rigid_body": {}}});
    stage.load(json!([floor, gate, ball])).unwrap();
    let ball = stage.id("ball");
    stage.world.object_mut(ball).unwrap().add(Bursts);
    stage.run(90).unwrap();
    assert_eq!((stage.field("gate", "log"), stage.field("floor", "log")), ("+ball-ball".into(), "ball".into()));
    let speed = stage.field("floor", "speed").as_number().unwrap();
    assert!((speed / (2.0 * 9.81 * 5.0_f64).sqrt() - 1.0).abs() < 0.03, "{speed}");
}

const WALKER: &str = "return { fixed_update = function(self)
    local character, move = self.object.character_controller, input.vector('move')
    character:walk(vector.create(move.x, 0, -move.y) * 3)
    if input.pressed('jump') and character:jump(5) then self.from = character.footing.object.name end
end }";

#[test]
fn a_script_walks_a_character_and_makes_it_jump() {
    let mut stage = Stage::new();
    stage.write("walker.luau", WALKER);
    let components = json!({"character_controller": {}, "script": {"file": "walker.luau"}});
    stage.load(json!([floor(), {"id": "hero", "position": [0, 1, 0], "components": components}])).unwrap();
    stage.run(60).unwrap();
    let start = stage.position("hero");
    [Key::KeyW, Key::Space].into_iter().for_each(|key| stage.world.input.press(key));
    stage.run(30).unwrap();
    let moved = stage.position("hero") - start;
    assert!(moved.distance(Vec3::new(0.0, 5.0 * 0.5 - 9.81 * 0.125, -1.5)) < 0.06, "{moved}");
    assert_eq!(stage.field("hero", "from"), "floor".into());
}

/// Bodies that are spawned, kicked and destroyed at random on a terrain, and enough animators for several threads.
fn busy_game(threads: usize) -> (u64, f64) {
    let mut stage = Stage::new();
    stage.world.assets.insert("figure", crate::systems::figure());
    stage.write(
        "ball.luau",
        "local Ball = {}
        function Ball:start() wait(2 + 3 * math.random()) self.object:destroy() end
        function Ball:on_collision_enter(other, collision) shared.bumps += collision.speed end
        return Ball",
    );
    stage.write(
        "fox.luau",
        "return { on_animation_event = function(self)
            self.object.animator:play(if math.random() < 0.5 then 'walk' else 'run', 0.2)
            self.object.position += vector.create(math.random() - 0.5, 0, 0) * self.object:bone('hips').x / 100
        end }",
    );
    let events = json!([{"clip": "walk", "time": 0.5, "name": "step"}, {"clip": "run", "time": 0.3, "name": "step"}]);
    let fox = json!({"components": {"model": {"file": "figure"}, "animator": {"play": "walk", "events": events}, "script": {"file": "fox.luau"}}});
    let mut objects = vec![fox; 70];
    objects.push(json!({"components": {"terrain": {"generate": {"side": 65}, "cell_size": [1, 1]}}}));
    stage.play(
        objects.into(),
        "shared.bumps = 0
        local balls = {}
        me:every(0.5, function()
            local at = vector.create(math.random(-2, 2), 0, math.random(-2, 2))
            balls[world.spawn('ball', { position = at + vector.create(0, ground.height_at(at) + 2, 0), components = {
                collider = { shape = 'sphere' }, rigid_body = {}, script = { file = 'ball.luau' },
            } })] = true
            for ball in balls do
                if ball.exists then ball.rigid_body:add_impulse(vector.create(math.random() - 0.5, 1, 0)) else balls[ball] = nil end
            end
            self.bumps = shared.bumps
        end)",
    );
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| stage.run(10_000)).unwrap();
    (stage.world.state_hash().unwrap(), stage.field("main", "bumps").as_number().unwrap())
}

#[test]
fn ten_thousand_frames_of_physics_scripts_and_animation_repeat_on_one_thread_and_on_two() {
    let (one, two) = (busy_game(1), busy_game(2));
    assert_eq!(one, two);
    assert!(one.1 > 1000.0, "the balls collided: {}", one.1);
}
