//! Positions a thousand kilometres from the origin, where an `f32` has steps of 6 cm.

use glam::{DVec3, Quat, Vec3, dvec3};
use orogen_core::{Behaviour, Checkpoint, Component, Object, Transform, World};

const FAR: DVec3 = dvec3(1_000_000.012, 3.001, -1_000_000.034);

#[track_caller]
fn assert_near(found: DVec3, expected: DVec3) {
    assert!(found.distance(expected) < 1e-6, "{found} is not {expected}");
}

#[test]
fn small_steps_add_up_also_under_a_turned_and_scaled_parent() {
    let mut world = World::new();
    let parent = world.spawn("").at_precise(FAR).rotated([10.0, 70.0, 0.0]).scaled([2.0; 3]).id();
    for parent in [None, Some(parent)] {
        let mut object = world.spawn("").at_precise(FAR + 5.0);
        object.set_parent(parent).unwrap();
        (0..1000).for_each(|_| object.translate([0.001, 0.0, 0.0]));
        assert_near(object.precise_position(), FAR + 5.0 + DVec3::X);
        object.set_parent(None).unwrap();
        assert_near(object.precise_position(), FAR + 5.0 + DVec3::X);
    }
}

#[test]
fn a_coordinate_that_is_written_back_unchanged_keeps_its_precision() {
    #[derive(Clone)]
    struct Crowd;
    impl Component for Crowd {}

    let mut world = World::new();
    let mut object = world.spawn("").at_precise(FAR).with(Crowd);
    object.rotate(Quat::from_rotation_y(1.0));
    object.set_local(Transform { scale: Vec3::splat(2.0), ..object.local() });
    object.set_position(object.position().with_y(7.0));
    assert_eq!(object.precise_position(), FAR.with_y(7.0));

    let id = object.id();
    world.par_each(|_: &mut Crowd, transform| transform.position.y += 1.0);
    world.par_each_precise(|_: &mut Crowd, transform| transform.position.x += 0.001);
    assert_near(world.object(id).unwrap().precise_position(), FAR.with_y(8.0) + DVec3::X * 0.001);
}

#[test]
fn a_target_a_centimetre_away_can_be_aimed_at_and_a_position_past_f32_is_refused() {
    let mut world = World::new();
    let mut object = world.spawn("").at_precise(FAR);
    object.look_at_precise(FAR + DVec3::X * 0.01);
    assert!(object.forward().distance(Vec3::X) < 1e-5);
    object.set_precise_position([1e300, 0.0, 0.0]);
    assert_eq!(object.precise_position(), FAR);
    assert!(world.take_failures().is_err());
}

#[test]
fn copies_undo_and_the_hash_have_every_digit() {
    let mut world = World::new();
    let id = world.spawn("").at_precise(FAR).id();
    let (hash, mut checkpoint) = (world.state_hash().unwrap(), Checkpoint::of(&mut world));
    world.object_mut(id).unwrap().translate([1e-4, 0.0, 0.0]);
    assert_ne!(world.state_hash().unwrap(), hash);
    checkpoint.revert(&mut world);
    assert_eq!(world.state_hash().unwrap(), hash);

    assert_eq!(world.clone_object(id).unwrap().precise_position(), FAR);
    let pasted = world.paste_objects(&world.copy_objects(&[id])).unwrap();
    assert_eq!(world.object(pasted[0]).unwrap().precise_position(), FAR);
}

#[test]
fn interpolation_is_as_smooth_as_at_the_origin() {
    #[derive(Clone)]
    struct Creep;
    impl Behaviour for Creep {
        fn fixed_update(&mut self, me: &mut Object) {
            let from = me.local();
            me.translate([0.01, 0.0, 0.0]);
            me.interpolate_from(from);
        }
    }

    let mut world = World::new();
    let ids = [DVec3::ZERO, FAR].map(|start| world.spawn("").at_precise(start).with(Creep).id());
    // The first step has only the rounded start to go by.
    world.step(0.04);
    for _ in 0..50 {
        world.step(0.007);
        let [near, far] = ids.map(|id| world.object(id).unwrap());
        assert!(near.precise_position().x < near.precise_true_local().position.x);
        assert_near(far.precise_position() - FAR, near.precise_position());
    }
}
