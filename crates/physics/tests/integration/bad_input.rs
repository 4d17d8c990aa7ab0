//! Nonsense is reported, and harms nothing else.

use glam::Quat;
use orogen_scene::{Mesh, Scenes};

use super::*;

#[test]
fn a_scene_file_is_refused_with_the_place_and_the_fix() {
    let cases = [
        (r#""collider": {"shape": "cube"}"#, "capsule"),
        (r#""collider": {"radius": 0}"#, "radius"),
        (r#""collider": {"size": [1, -1, 1]}"#, "`size` must be from 0"),
        (r#""collider": {"size": [1, 1]}"#, "size"),
        (r#""collider": {"mesh": "cube"}"#, "`shape` must be `convex` or `mesh`"),
        (r#""rigid_body": {"mass": 0}"#, "mass"),
        (r#""rigid_body": {"velocty": [0, 0, 0]}"#, "did you mean `velocity`"),
        (r#""joint": {"kind": "hinge", "limits": [10, -10]}"#, "the least and then the most"),
        (r#""joint": {"to": "nobody"}"#, "nobody"),
        (r#""physics": {"ignore": [["default", "ghosts"]]}"#, "ghosts"),
        (r#""character_controller": {"max_slope": 120}"#, "max_slope"),
        (r#""third_person_camera": {"distance": -1}"#, "distance"),
    ];
    for (component, expected) in cases {
        let scene = format!(r#"{{"version": 1, "objects": [{{"components": {{{component}}}}}]}}"#);
        let error = world().add_scene_text(&scene).unwrap_err().to_string();
        assert!(error.contains("objects[0].components.") && error.contains(expected), "{error}");
    }
}

#[test]
fn what_only_the_whole_scene_shows_is_found_with_no_step() {
    let mut world = world();
    let scene = r#"{"version": 1, "objects": [
        {"id": "door", "components": {"joint": {"kind": "hinge"}}},
        {"id": "rock", "components": {"collider": {"shape": "convex"}}}
    ]}"#;
    world.add_scene_text(scene).unwrap();
    world.update_physics();
    let error = world.take_failures().unwrap_err().to_string();
    assert!(error.contains("`door`: joint: it needs a `rigid_body`") && error.contains("`rock`: collider"), "{error}");
}

#[test]
fn nonsense_from_code_is_reported_and_the_rest_carries_on() {
    type Spoil = fn(&mut Object);
    let cases: [(Spoil, &str); 12] = [
        (|me| me.get_mut::<RigidBody>().unwrap().velocity.x = f32::NAN, "`velocity`"),
        (|me| me.add(RigidBody::new(-1.0)), "`mass`"),
        (|me| me.add(Collider::sphere(f32::INFINITY)), "`radius`"),
        (|me| me.add(Collider::convex()), "needs a mesh"),
        (|me| me.add(Collider { mesh: Some(Mesh::new([Vec3::X; 3]).into()), ..Collider::mesh() }), "no triangles"),
        (
            |me| me.add(Collider { mesh: Some(Mesh::cube().with_indices([0, 1, 99]).into()), ..Collider::convex() }),
            "99",
        ),
        (|me| me.set_position([1e30, 0.0, 0.0]), "position and scale"),
        (|me| me.set_local_scale([1e20; 3]), "position and scale"),
        (|me| me.world.add_force(me.id(), Vec3::NAN), "not finite"),
        (|me| me.add(Joint::hinge(Vec3::ZERO, Vec3::ZERO)), "`axis`"),
        (|me| me.add(Joint::fixed().to(me.id())), "same body"),
        (|me| me.add(CharacterController::default()), "remove its `rigid_body`"),
    ];
    for (spoil, expected) in cases {
        let mut world = floored();
        let (spoilt, sound) = (cube(&mut world, [0.0, 2.0, 0.0]), ball(&mut world, [5.0, 2.0, 0.0], 0.5));
        run(&mut world, 2);
        spoil(&mut world.object_mut(spoilt).unwrap());
        (0..90).for_each(|_| world.step(Time::FRAME));
        let error = world.take_failures().unwrap_err().to_string();
        assert!(error.contains("object `cube`") && error.contains(expected), "{error}");
        near(position(&world, sound).y, 0.5, 0.01);
    }
}

#[test]
fn extremes_that_are_allowed_stay_finite() {
    let mut world = floored();
    land(&mut world, 65, 1.0, |_, _| -5.0);
    let flat = Collider {
        mesh: Some(Mesh::quad().transformed(&glam::Affine3A::from_rotation_x(1.0)).into()),
        ..Collider::convex()
    };
    let objects = [
        world.spawn("").at([0.0, 1.0, 0.0]).scaled([0.0; 3]).with(Collider::default()).with(RigidBody::default()).id(),
        world.spawn("").at([3.0, 1.0, 0.0]).with(flat).with(RigidBody::default()).id(),
        world.spawn("").at([6.0, 1.0, 0.0]).with(Collider::capsule(1.0, 0.0)).with(RigidBody::new(1e9)).id(),
        world.spawn("").at([6.0, 3.0, 0.0]).with(Collider::sphere(1e-9)).with(RigidBody::new(1e-6)).id(),
        world.spawn("").at([9.0, 1.0, 0.0]).scaled([0.0; 3]).with(CharacterController::default()).id(),
        character(&mut world, [12.0, 0.0, 0.0]),
    ];
    controller(&mut world, objects[5]).velocity = Vec3::splat(1e6);
    world.add_impulse_at(objects[3], Vec3::splat(1e15), Vec3::splat(1e6));
    run(&mut world, 60);
    assert!(objects.iter().all(|object| position(&world, *object).is_finite()));
    assert!(objects[..3].iter().all(|object| position(&world, *object).y > -0.1));

    for (from, direction, distance) in
        [(Vec3::NAN, Vec3::NEG_Y, 9.0), (Vec3::Y, Vec3::ZERO, 9.0), (Vec3::Y, Vec3::NEG_Y, f32::NAN)]
    {
        assert_eq!(world.raycast(from, direction, distance, ALL), None);
        assert_eq!(world.shape_cast(Volume::Sphere(1.0), from, direction, distance, ALL), None);
    }
    for volume in [Volume::Sphere(-1.0), Volume::Sphere(f32::NAN), Volume::Box(Vec3::ONE, Quat::from_array([0.0; 4]))] {
        assert_eq!(world.overlap(volume, Vec3::ZERO, ALL), []);
    }
}
