//! IK, retargeting and ragdolls on public characters, and as the manual shows them.

use orogen::prelude::*;
use orogen::{BorrowedClip, FootIk, Forward};

fn public(game: &Game, file: &str) -> Handle<Model> {
    let path = std::path::Path::new(&std::env::var_os("OROGEN_TEST_DATA").unwrap()).join(file);
    game.world.assets.load(path.to_str().unwrap()).unwrap()
}

fn frames(game: &mut Game, count: u32) {
    (0..count).for_each(|_| game.world.step(1.0 / 60.0));
    game.world.take_failures().unwrap();
}

fn bone(game: &Game, object: GameObject, name: &str) -> Vec3 {
    game.world.bone(object, name).unwrap().translation.into()
}

const KNIGHT: &str = "props/Knight.glb";
const FEET: [&str; 2] = ["left_foot", "right_foot"];

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn the_knights_feet_are_within_a_centimetre_of_a_slope() {
    let normal = euler_degrees([0.0, 0.0, 30.0]) * Vec3::Y;
    for (clip, heading) in
        ["Idle", "Walking_A"].into_iter().flat_map(|clip| [0.0, 50.0, 90.0, 270.0].map(|it| (clip, it)))
    {
        let mut game = Game::new();
        let model = ModelInstance::new(public(&game, KNIGHT)).facing(Forward::PositiveZ);
        game.world.spawn("slope").at(-0.5 * normal).rotated([0.0, 0.0, 30.0]).with(Collider::cuboid([20.0, 1.0, 20.0]));
        let level = game.world.spawn("level").with(model.clone()).with(Animator::new(clip)).id();
        let sloped = game.world.spawn("sloped").rotated([0.0, heading, 0.0]).with(model).with(Animator::new(clip));
        let (sloped, mut planted) = (sloped.with(FootIk::default()).id(), 0);
        for _ in 0..70 {
            frames(&mut game, 1);
            for foot in FEET.into_iter().filter(|foot| bone(&game, level, foot).y < 0.17) {
                let error = bone(&game, sloped, foot).dot(normal) - bone(&game, level, foot).y;
                assert!(error.abs() < 0.01, "{clip} at {heading}: {foot} is off by {error}");
                planted += 1;
            }
        }
        assert!(planted > 30);
    }
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn walks_pass_between_the_mannequin_the_knight_and_a_figure_whose_names_tell_nothing() {
    let mut game = Game::new();
    let figure = public(&game, "gltf/RiggedFigure/glTF-Binary/RiggedFigure.glb");
    let (knight, mannequin) = (public(&game, KNIGHT), game.world.assets.load::<Model>("mannequin").unwrap());
    for (own, file, clip) in
        [(&knight, &mannequin, "walk"), (&mannequin, &knight, "Walking_A"), (&figure, &mannequin, "walk")]
    {
        let mut animator = Animator::new("lent");
        animator.clips.insert("lent".into(), BorrowedClip { file: file.clone(), clip: clip.into() });
        let at_rest = game.world.spawn("at rest").with(ModelInstance::new(own)).id();
        let walker = game.world.spawn("walker").with(ModelInstance::new(own)).with(animator).id();
        let path = Vec::from_iter((0..70).map(|_| {
            frames(&mut game, 1);
            bone(&game, walker, FEET[0]) - bone(&game, at_rest, FEET[0])
        }));
        let path = orogen::Aabb::around(path);
        assert!(path.min.y.abs() < 0.04 && path.max.y > 0.03 && path.half_size().z > 0.12, "{clip}: {path:?}");
    }
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn the_mannequin_sits_and_lies_on_the_floor_where_the_knight_does() {
    let mut game = Game::new();
    let mannequin = game.world.assets.load::<Model>("mannequin").unwrap();
    for clip in ["Sit_Floor_Idle", "Lie_Idle"] {
        let mut animator = Animator::new("lent");
        animator.clips.insert("lent".into(), BorrowedClip { file: public(&game, KNIGHT), clip: clip.into() });
        let it = game.world.spawn(clip).with(ModelInstance::new(&mannequin)).with(animator).id();
        frames(&mut game, 1);
        let heights = ["Hips", "LeftFoot", "RightFoot"].map(|name| bone(&game, it, name).y);
        assert!(heights.iter().all(|height| (0.05..0.5).contains(height)), "{clip}: {heights:?}");
    }
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn the_knight_falls_and_lies_still() {
    let mut game = Game::new();
    game.world.spawn("floor").at([0.0, -0.5, 0.0]).with(Collider::cuboid([40.0, 1.0, 40.0]));
    let model = ModelInstance::new(public(&game, KNIGHT)).facing(Forward::PositiveZ);
    let ragdoll = Ragdoll { enabled: true, impulse: Vec3::Z * 150.0, ..Ragdoll::default() };
    let knight = game.world.spawn("knight").with(model).with(Animator::new("Idle")).with(ragdoll).id();
    frames(&mut game, 420);
    let head = bone(&game, knight, "head");
    assert!((0.1..0.7).contains(&head.y) && (0.5..4.0).contains(&head.z), "{head}");
    assert!(game.world.is_sleeping(game.world.find("trunk").unwrap()));
}

#[test]
fn the_manuals_hero_stands_and_holds_the_handle() {
    let blocks = include_str!("../../../../docs/humanoids.md").split("```json\n").skip(1).take(2);
    let objects = Vec::from_iter(blocks.filter_map(|rest| rest.split("```").next())).join(",");
    let mut game = Game::new();
    game.world.add_scene_text(&format!(r#"{{"version": 1, "objects": [{objects}]}}"#)).unwrap();
    game.world.spawn("floor").at([0.0, -0.5, 0.0]).with(Collider::cuboid([40.0, 1.0, 40.0]));
    frames(&mut game, 30);
    let hand = bone(&game, game.world.find_id("body").unwrap(), "right_hand");
    assert!(hand.distance(vec3(0.3, 1.1, -0.4)) < 0.01, "{hand}");
}
