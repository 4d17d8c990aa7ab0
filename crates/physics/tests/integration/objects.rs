//! Bodies through all that can happen to an object, and what they cost.

use orogen_core::Handle;
use orogen_scene::{Mesh, Scenes};

use super::*;

#[test]
fn sleepers_cost_nothing_and_wake_when_their_support_goes() {
    let ways: [fn(&mut Object); 5] = [
        |shelf| shelf.destroy(),
        |shelf| shelf.set_active(false),
        |shelf| drop(shelf.remove::<Collider>()),
        |shelf| shelf.translate([30.0, 0.0, 0.0]),
        |shelf| shelf.set_local_scale([0.0; 3]),
    ];
    for (way, take_away) in ways.into_iter().enumerate() {
        let mut world = floored();
        let shelf = block(&mut world, [1.0, 4.5, 0.0], [4.0, 1.0, 4.0]);
        let stack = [5.5, 6.5].map(|y| cube(&mut world, [0.0, y, 0.0]));
        run(&mut world, 90);
        let before = (world.physics_stats(), world.transforms_updated());
        run(&mut world, 200);
        assert_eq!((world.physics_stats(), world.transforms_updated()), before);
        assert_eq!(before.0.awake, 0);

        take_away(&mut world.object_mut(shelf).unwrap());
        run(&mut world, 90);
        let ends = stack.map(|cube| position(&world, cube));
        assert!(ends.iter().all(|end| end.y < 3.0), "way {way}: {ends:?}");
    }
}

#[test]
fn a_world_with_nothing_physical_has_no_simulation() {
    let mut world = world();
    land(&mut world, 33, 1.0, hills);
    run(&mut world, 5);
    assert!(world.raycast(Vec3::Y * 50.0, Vec3::NEG_Y, 100.0, ALL).is_some());
    assert_eq!(world.physics_stats(), PhysicsStats::default());

    let ball = ball(&mut world, [0.0, 2.0, 0.0], 0.5);
    run(&mut world, 30);
    world.destroy(ball);
    run(&mut world, 800);
    assert_eq!(world.physics_stats(), PhysicsStats::default());
}

#[test]
fn a_body_survives_cloning_switching_off_and_changes_of_kind() {
    let mut world = world();
    let first = ball(&mut world, Vec3::ZERO, 0.5);
    run(&mut world, 60);
    let second = world.clone_object(first).unwrap().at([5.0, 0.0, 0.0]).id();
    world.object_mut(first).unwrap().set_active(false);
    run(&mut world, 60);
    at(position(&world, second), [5.0, -1.5 * G, 0.0], 0.01);
    world.object_mut(first).unwrap().set_active(true);
    *body(&mut world, second) = RigidBody::kinematic();
    run(&mut world, 60);
    at(position(&world, first), [0.0, -2.0 * G, 0.0], 0.01);
    at(position(&world, second), [5.0, -1.5 * G, 0.0], 0.01);

    world.object_mut(first).unwrap().remove::<RigidBody>();
    let hit = world.raycast(Vec3::ZERO, Vec3::NEG_Y, 100.0, ALL).unwrap();
    near(hit.distance, 2.0 * G - 0.5, 0.01);
    assert_eq!((world.physics_stats().bodies, world.physics_stats().colliders), (1, 2));
}

#[test]
fn an_edited_mesh_reshapes_its_colliders_and_an_unused_one_is_freed() {
    let mut world = world();
    let mesh = Handle::new(Mesh::cube());
    let rock = world.spawn("").with(Collider { mesh: Some(mesh.clone()), ..Collider::convex() }).id();
    let top = |world: &mut World| world.raycast(Vec3::Y * 9.0, Vec3::NEG_Y, 20.0, ALL).unwrap().point.y;
    near(top(&mut world), 0.5, 1e-3);
    mesh.edit(|mesh| mesh.positions.iter_mut().for_each(|corner| corner.y *= 4.0));
    near(top(&mut world), 2.0, 1e-3);

    let weak = mesh.downgrade();
    drop(mesh);
    world.destroy(rock);
    run(&mut world, 1);
    assert!(weak.upgrade().is_none());
}

#[test]
fn a_saved_scene_goes_on_as_the_game_would_have() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.json");
    let mut played = floored();
    let ball = ball(&mut played, [0.0, 40.0, 0.0], 0.5);
    played.object_mut(ball).unwrap().add(Collider { bounce: 0.5, ..Collider::sphere(0.5) });
    played.spawn("hero").at([5.0, 30.0, 0.0]).with(Player::default());
    played.spawn("camera").with(ThirdPersonCamera::default());
    played.physics_settings_mut().gravity.x = 1.0;
    run(&mut played, 40);
    played.save_scene(&path).unwrap();

    let mut loaded = floored();
    run(&mut loaded, 3);
    loaded.switch_scene(&path).unwrap();
    [&mut played, &mut loaded].into_iter().for_each(|world| run(world, 60));
    for name in ["ball", "hero", "camera"] {
        let [a, b] = [&played, &loaded].map(|world| position(world, world.find(name).unwrap()));
        at(a, b, 1e-3);
    }
    assert_eq!(played.physics_stats().colliders, loaded.physics_stats().colliders);
}

/// Does something at random to the world in each of many frames, and gives the hash.
fn churn(seed: u64, asks: bool) -> u64 {
    let (mut world, mut random, mut objects) = (world(), Random(seed), Vec::new());
    land(&mut world, 65, 1.0, hills);
    for _ in 0..300 {
        let [one, other] = [(); 2].map(|()| objects.get(random.within(0.0, objects.len() as f32) as usize).copied());
        let (place, choice) = (random.point(4.0) + Vec3::Y * 6.0, random.within(0.0, 14.0) as u32);
        match (choice, one.and_then(|one| world.object_mut(one))) {
            (0, Some(mut one)) => one.destroy(),
            (1, Some(mut one)) => one.set_active(!one.is_active_self()),
            (2, Some(mut one)) => drop(one.set_parent(other)),
            (3, Some(mut one)) => one.set_position(place),
            (4, Some(mut one)) => one.set_local_scale(Vec3::splat(random.within(0.5, 1.5))),
            (5, Some(mut one)) => drop(one.remove::<RigidBody>()),
            (6, Some(mut one)) if !one.has::<CharacterController>() => one.add(RigidBody::kinematic()),
            (7, Some(mut one)) => one.add(Joint::ball(Vec3::Y).to(other.unwrap_or_default())),
            (8, Some(mut one)) => one.add(Collider::sphere(1.0).as_trigger()),
            (9, _) => objects.push(character(&mut world, place)),
            (10, _) => objects.push(ball(&mut world, place, 0.4)),
            _ => objects.push(cube(&mut world, place)),
        }
        if asks {
            world.overlap(Volume::Sphere(3.0), place, ALL);
        }
        world.step(Time::FRAME);
        let faults = world.take_failures().err().map(|error| error.problems().to_vec()).unwrap_or_default();
        assert!(faults.iter().all(|fault| fault.message.contains(": joint: ")), "{faults:?}");

        let active = || world.objects().filter(|object| object.is_active());
        let bodies = active().filter(|object| object.has::<RigidBody>() || object.has::<CharacterController>()).count();
        let stats = world.physics_stats();
        assert_eq!(
            (stats.bodies, stats.colliders),
            (bodies, active().filter(|object| object.has::<Collider>()).count())
        );
    }
    world.state_hash().unwrap()
}

#[test]
fn random_edits_keep_physics_in_step_and_repeat_exactly() {
    for seed in 0..4 {
        let hash = churn(seed, false);
        assert_eq!(hash, churn(seed, true), "a query changed the course of game {seed}");
    }
}

#[test]
fn a_pending_force_is_in_the_hash() {
    let mut world = world();
    let ball = ball(&mut world, Vec3::ZERO, 0.5);
    run(&mut world, 1);
    let before = world.state_hash().unwrap();
    world.add_torque(ball, Vec3::X);
    assert_ne!(world.state_hash().unwrap(), before);
}

#[test]
fn colliders_are_outlined_on_request() {
    let mut world = world();
    block(&mut world, [5.0, 0.0, 0.0], [2.0; 3]);
    world.show_colliders(true);
    run(&mut world, 1);
    let lines = world.debug_lines().lines().to_vec();
    assert_eq!(lines.len(), 12);
    lines.iter().flat_map(|line| line.ends).for_each(|end| at((end - Vec3::X * 5.0).abs(), Vec3::ONE, 1e-5));
    world.debug_lines().clear();
    world.show_colliders(false);
    run(&mut world, 1);
    assert!(world.debug_lines().lines().is_empty());
}
