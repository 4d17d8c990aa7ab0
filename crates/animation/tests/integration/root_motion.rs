//! Root motion, against the paths that the clips describe.

use std::f32::consts::FRAC_PI_2;

use glam::vec3;
use orogen_core::euler_degrees;

use crate::*;

fn moving(clip: &str, motion: RootMotion) -> Animator {
    let mut animator = Animator::new(clip);
    animator.root_motion = Some(motion);
    animator
}

#[test]
fn the_object_travels_by_its_own_axes_and_scale_through_any_number_of_laps() {
    for speed in [1.0, -1.0, 57.0] {
        let mut stage = Stage::new(moving("walk", RootMotion::of("hips")).with_speed(speed));
        stage.object("actor").rotated([0.0, 90.0, 0.0]).scaled([0.1; 3]);
        stage.run(2.5).assert_shows(&figure().rest_pose());
        assert_near(stage.object("actor").position(), [0.0, 0.0, -0.25 * speed]);
    }
}

#[test]
fn height_stays_in_the_pose_unless_it_is_asked_for_and_in_place_only_reports() {
    for (vertical, in_place, object, hips) in
        [(false, false, 0.0, 0.5), (true, false, 1.5, 1.5), (true, true, 0.0, 0.0)]
    {
        let mut stage = Stage::new(moving("wave", RootMotion { vertical, in_place, ..RootMotion::of("hips") }));
        assert_near(stage.run(1.5).bone("hips"), hips * Vec3::Y);
        assert_near(stage.object("actor").position(), object * Vec3::Y);
        assert_near(stage.playing().motion().0, 0.05 * f32::from(vertical) * Vec3::Y);
    }
}

#[test]
fn a_cross_fade_blends_the_speeds() {
    let mut stage = Stage::new(moving("walk", RootMotion::of("hips")));
    stage.animator().cross_fade("run", 1.0);
    assert_near(stage.run(0.25).playing().motion().0 / 0.05, [0.75 * 1.0 + 0.25 * 8.0, 0.0, 0.0]);
}

/// As Blender exports it: the hips hang below a node that is scaled, with Z up.
#[test]
fn four_quarter_turns_walk_a_square_and_every_bone_is_where_the_clip_has_it() {
    let mut model = figure();
    let armature = Transform { position: Vec3::X, rotation: euler_degrees([-90.0, 0.0, 0.0]), scale: Vec3::splat(0.5) };
    (model.nodes[0].transform, model.nodes[2].transform.position) = (armature, Vec3::ONE);
    let corner = [slide(1, 1.0, [0.0, 0.0, 2.0], [4.0, 0.0, 2.0]), turn(1, 1.0, Quat::from_rotation_z(FRAC_PI_2))];
    model.clips = vec![clip("corner", corner)];
    let mut plain = Stage::of(model.clone(), Animator::new("corner"));
    let mut stage = Stage::of(model, moving("corner", RootMotion { turn: true, ..RootMotion::of("spine") }));
    assert_near(stage.run(0.75).bone("hand"), plain.run(0.75).bone("hand"));
    stage.assert_at("corner", 0.0);
    assert!((stage.playing().motion().1 - 4.5).abs() < 1e-3);
    assert_near(stage.run(0.25).bone("spine"), [3.0, 1.0, 0.0]);
    for corner in [vec3(3.0, 1.0, -2.0), vec3(1.0, 1.0, -2.0), vec3(1.0, 1.0, 0.0)] {
        assert_near(stage.run(1.0).bone("spine"), corner);
    }
}
