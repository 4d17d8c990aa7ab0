//! Each crossing of a trigger is reported once.

use orogen_core::CollisionKind::{TriggerEnter, TriggerExit};

use super::*;

/// What the object heard of triggers.
fn crossings(world: &World, object: GameObject) -> Vec<(CollisionKind, GameObject)> {
    heard(world, object).into_iter().filter(|(kind, _)| matches!(kind, TriggerEnter | TriggerExit)).collect()
}

#[test]
fn a_crossing_is_reported_whichever_side_moves_and_whatever_kind_it_is() {
    let plane = Mesh::plane().transformed(&glam::Affine3A::from_rotation_z(90f32.to_radians()));
    let gates = [
        Collider::cuboid([0.05, 4.0, 4.0]),
        Collider::sphere(0.2),
        hull_of(Mesh::cube()),
        of_mesh(Mesh::cube()),
        of_mesh(plane),
    ];
    // Each gives the object a motion, and says whether it has a body then.
    let movers: [fn(&mut Object, Vec3) -> bool; 3] = [
        |me, velocity| (me.add(weightless(velocity)), true).1,
        |me, velocity| (me.add(RigidBody::kinematic().with_velocity(velocity)), true).1,
        |me, velocity| (me.add(in_phase(1, move |me| me.translate(velocity * me.time().delta()))), false).1,
    ];
    for (gate, mover) in gates.iter().flat_map(|gate| movers.map(|mover| (gate, mover))) {
        for (speed, gate_moves, shot_is_trigger) in
            [(3.0, false, false), (60.0, false, false), (60.0, true, false), (95.0, false, true)]
        {
            let mut world = world();
            let zone = world.spawn("").at([5.3, 0.0, 0.0]).with(gate.clone().as_trigger()).id();
            let shot = world
                .spawn("")
                .at([0.0, 0.02, 0.03])
                .with(Collider { trigger: shot_is_trigger, ..Collider::sphere(0.05) })
                .id();
            let (moving, still, way) = if gate_moves { (zone, shot, Vec3::NEG_X) } else { (shot, zone, Vec3::X) };
            if !mover(&mut world.object_mut(moving).unwrap(), way * speed) {
                world.object_mut(still).unwrap().add(RigidBody::kinematic());
            }
            listen(&mut world, &[zone, shot]);
            run(&mut world, 150);
            let about = format!("{:?} at {speed} m/s", gate.shape);
            assert_eq!(heard(&world, zone), [(TriggerEnter, shot), (TriggerExit, shot)], "{about}");
            assert_eq!(heard(&world, shot), [(TriggerEnter, zone), (TriggerExit, zone)], "{about}");
        }
    }
}

#[test]
fn a_dashing_character_and_a_swung_sword_are_seen_and_a_teleport_is_not() {
    let mut world = floored();
    let gate = world.spawn("").at([5.4, 1.0, 0.0]).with(Collider::cuboid([0.02, 2.0, 9.0]).as_trigger()).id();
    let [dasher, leaper, knight] =
        [[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [0.0, 0.0, 20.0]].map(|at| character(&mut world, at));
    controller(&mut world, dasher).walk([120.0, 0.0, 0.0]);
    let blade = Collider { center: Vec3::X, ..Collider::cuboid([1.2, 0.05, 0.01]).as_trigger() };
    let sword = world.spawn("").child_of(knight).at(Vec3::Y).with(blade).id();
    let apple = world.spawn("").at([1.2, 1.0, 19.6]).with(Collider::sphere(0.04)).id();
    listen(&mut world, &[gate, sword]);
    run(&mut world, 10);
    put(&mut world, leaper, [6.2, 0.0, 2.0]);
    world.object_mut(sword).unwrap().set_rotation(glam::Quat::from_rotation_y(0.7));
    run(&mut world, 2);
    assert_eq!(heard(&world, gate), [(TriggerEnter, dasher), (TriggerExit, dasher)]);
    assert_eq!(heard(&world, sword), [(TriggerEnter, apple), (TriggerExit, apple)]);
}

#[test]
fn a_body_of_several_colliders_enters_once_and_leaves_once() {
    let mut world = floored();
    let coin = world.spawn("").at([3.0, 1.0, 0.0]).with(Collider::default().as_trigger()).id();
    let hero = character(&mut world, Vec3::ZERO);
    let pack = world.spawn("").child_of(hero).at([0.0, 1.2, 0.3]).scaled([0.3; 3]).with(Collider::default()).id();
    controller(&mut world, hero).walk([2.0, 0.0, 0.0]);
    listen(&mut world, &[coin, hero, pack]);
    run(&mut world, 90);
    assert_eq!((world.touching(coin), world.touching(pack)), (vec![hero], vec![coin]));
    // Crouching makes its capsule anew.
    controller(&mut world, hero).height = 1.4;
    run(&mut world, 90);
    assert_eq!(heard(&world, coin), [(TriggerEnter, hero), (TriggerExit, hero)]);
    for object in [hero, pack] {
        assert_eq!(crossings(&world, object), [(TriggerEnter, coin), (TriggerExit, coin)]);
    }
    assert_eq!(world.touching(coin), []);
}

#[test]
fn a_body_hears_of_each_of_its_own_triggers() {
    let mut world = floored();
    let guard = world.spawn("").at([9.0, 4.0, 0.0]).with(RigidBody::kinematic()).id();
    let zones =
        [3.9, 3.0].map(|radius| world.spawn("").child_of(guard).with(Collider::sphere(radius).as_trigger()).id());
    let hero = character(&mut world, Vec3::ZERO);
    controller(&mut world, hero).walk([4.0, 0.0, 0.0]);
    listen(&mut world, &[guard]);
    run(&mut world, 135);
    let entered: Vec<_> = world.get::<Log>(guard).unwrap().0.iter().map(|(_, it)| (it.collider, it.other)).collect();
    assert_eq!(entered, zones.map(|zone| (zone, hero)));
}

#[test]
fn a_closed_mesh_is_a_volume_and_an_open_one_a_surface() {
    for (mesh, scale) in [(Mesh::cube(), 8.0), (Mesh::sphere(), 8.0), (Mesh::cube(), -8.0)] {
        let mut world = floored();
        let zone = world.spawn("").at([0.0, 1.0, 0.0]).scaled([scale; 3]).with(of_mesh(mesh).as_trigger()).id();
        world.spawn("lid").at([0.0, 3.0, 0.0]).scaled([30.0; 3]).with(of_mesh(Mesh::plane()).as_trigger());
        let (hero, inside) = (character(&mut world, [-6.0, 0.0, 0.0]), ball(&mut world, [0.0, 0.2, 2.0], 0.2));
        controller(&mut world, hero).walk([3.0, 0.0, 0.0]);
        listen(&mut world, &[hero, inside]);
        run(&mut world, 240);
        assert_eq!(crossings(&world, hero), [(TriggerEnter, zone), (TriggerExit, zone)]);
        assert_eq!(crossings(&world, inside), [(TriggerEnter, zone)]);
        assert_eq!(world.overlap(Volume::Sphere(0.1), Vec3::Y, ALL.with_triggers()), [zone]);
    }
}

#[test]
fn a_fast_trigger_reports_a_ridge_that_it_passes_through() {
    let mut world = world();
    let ground = land(&mut world, 65, 1.0, |x, _| if x == 3.0 { 2.0 } else { 0.0 });
    let flying = RigidBody::kinematic().with_velocity([300.0, 0.0, 0.0]);
    let shot = world.spawn("").at([-20.0, 1.0, 0.2]).with(Collider::sphere(0.05).as_trigger()).with(flying).id();
    listen(&mut world, &[shot]);
    run(&mut world, 9);
    assert_eq!(heard(&world, shot), [(TriggerEnter, ground), (TriggerExit, ground)]);
}
