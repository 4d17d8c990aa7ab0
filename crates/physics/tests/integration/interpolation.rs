//! What is seen between fixed steps.

use glam::vec3;
use orogen_scene::Scenes;

use super::*;

fn flying(world: &mut World) -> GameObject {
    let flight = RigidBody { gravity_scale: 0.0, angular_velocity: vec3(0.0, 60.0, 0.0), ..RigidBody::default() };
    world.spawn("bird").with(Collider::sphere(0.5)).with(flight.with_velocity([6.0, 0.0, 0.0])).id()
}

#[test]
fn frames_see_one_step_ago_and_the_simulation_sees_the_truth() {
    let mut world = world();
    let bird = flying(&mut world);
    let on_grid = in_phase(1, |me| near((me.position().x * 10.0 + 0.5).fract(), 0.5, 1e-3));
    world.object_mut(bird).unwrap().add(on_grid);
    let moved = in_phase(0, |me| me.translate([0.1, 0.0, 0.0]));
    let cart = world.spawn("").at([0.0, 0.0, 0.0]).with(RigidBody::kinematic()).with(moved).id();
    let smooth = in_phase(1, |me| me.translate([6.0 * me.time().delta(), 0.0, 0.0]));
    let tram = world.spawn("").with(RigidBody::kinematic()).with(smooth).id();
    world.update_physics();
    for frame in 1..200 {
        world.step(1.0 / 144.0);
        let seconds = frame as f32 / 144.0;
        near(position(&world, tram).x, 6.0 * seconds, 1e-3);
        let seen = (seconds - 1.0 / 60.0).max(0.0);
        [bird, cart].into_iter().for_each(|object| near(position(&world, object).x, 6.0 * seen, 1e-3));
        near(orogen_core::to_euler_degrees(world.object(bird).unwrap().rotation()).y, 60.0 * seen, 0.02);
    }
}

#[test]
fn the_state_and_the_saved_scene_do_not_depend_on_the_frame_rate() {
    let folder = tempfile::tempdir().unwrap();
    let outcomes = [(60.0, 120), (45.0, 90), (144.0, 289), (1000.0, 2010)].map(|(rate, frames)| {
        let (mut world, mut random) = (floored(), Random(4));
        let group = world.spawn("group").rotated([0.0, 20.0, 0.0]).id();
        for _ in 0..12 {
            let cube = cube(&mut world, random.point(1.5) + Vec3::Y * 9.0);
            world.object_mut(cube).unwrap().child_of(group).rotated(random.point(90.0));
            world.spawn("knob").child_of(cube).at([0.5, 0.0, 0.0]).with(Collider::sphere(0.2));
        }
        let hero = character(&mut world, [-4.0, 0.0, 0.0]);
        controller(&mut world, hero).walk([3.0, 0.0, 0.0]);
        let eye = world
            .spawn("eye")
            .with(in_phase(2, |me| _ = me.world.raycast(Vec3::Y * 20.0, Vec3::NEG_Y, 30.0, ALL)))
            .id();
        (0..frames).for_each(|_| world.step(1.0 / rate));
        world.destroy(eye);
        let path = folder.path().join("scene.json");
        world.save_scene(&path).unwrap();
        (world.state_hash().unwrap(), std::fs::read_to_string(path).unwrap())
    });
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}

#[test]
fn a_teleport_is_not_smeared_whenever_it_is_made() {
    for (phase, is_kinematic) in (0..4).flat_map(|phase| [(phase, false), (phase, true)]) {
        let mut world = world();
        let bird = flying(&mut world);
        body(&mut world, bird).kinematic = is_kinematic;
        let teleport = |me: &mut Object| {
            if me.position().z == 0.0 && me.time().frame_count() >= 20 {
                me.set_position([0.0, 0.0, 50.0]);
            }
        };
        world.object_mut(bird).unwrap().add(in_phase(phase, teleport));
        for _ in 0..40 {
            world.step(1.0 / 144.0);
            (phase == 3).then(|| teleport(&mut world.object_mut(bird).unwrap()));
            assert!(
                [0.0, 50.0].contains(&position(&world, bird).z.round()),
                "in phase {phase}: {}",
                position(&world, bird)
            );
        }
        at(position(&world, bird), [0.75, 0.0, 50.0], 0.16);
    }
}
