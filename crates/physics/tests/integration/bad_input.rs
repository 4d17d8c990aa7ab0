//! Nonsense is reported, and harms nothing else.

use glam::Quat;
use orogen_scene::Scenes;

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
}

#[test]
fn a_query_with_a_number_out_of_range_names_it() {
    let mut world = floored();
    assert_eq!(world.raycast(Vec3::Y, Vec3::ZERO, 9.0, ALL), None);
    world.take_failures().unwrap();
    let rays = [
        (Vec3::NAN, Vec3::NEG_Y, 9.0, "position must be within ±10,000,000 metres, not [NaN"),
        (Vec3::Y, Vec3::INFINITY, 9.0, "direction must be finite, not [inf"),
        (Vec3::Y, Vec3::NEG_Y, -2.0, "`distance` must be 0 or more, not -2"),
        (Vec3::Y, Vec3::NEG_Y, f32::NAN, "not NaN"),
    ];
    for (from, direction, distance, expected) in rays {
        assert_eq!(world.raycast(from, direction, distance, ALL), None);
        assert!(world.take_failures().unwrap_err().to_string().contains(expected), "{expected}");
        assert_eq!(world.shape_cast(Volume::Sphere(1.0), from, direction, distance, ALL), None);
        assert!(world.take_failures().unwrap_err().to_string().contains(expected), "{expected}");
    }
    let volumes = [
        (Volume::Sphere(-1.0), "`radius` must be from 0 to 10,000,000 metres, not -1"),
        (Volume::Sphere(1e9), "not 1000000000"),
        (Volume::Box(glam::vec3(2.0, -2.0, 2.0), Quat::IDENTITY), "`size` must be from 0 to 10,000,000 metres, not -2"),
        (Volume::Capsule { radius: 1.0, height: f32::NAN, rotation: Quat::IDENTITY }, "`height`"),
        (Volume::Box(Vec3::ONE, Quat::from_array([0.0; 4])), "is not a rotation"),
    ];
    for (volume, expected) in volumes {
        assert_eq!(world.overlap(volume, Vec3::ZERO, ALL), []);
        assert!(world.take_failures().unwrap_err().to_string().contains(expected), "{expected}");
    }
    let ground = land(&mut world, 65, 1.0, hills);
    for size in [1e3, 1e6, 1e7] {
        for volume in [Volume::Sphere(size), Volume::Box(Vec3::splat(size), Quat::IDENTITY)] {
            assert_eq!(world.overlap(volume, Vec3::ZERO, ALL), [world.find("block").unwrap(), ground], "{volume:?}");
        }
    }
}

#[test]
fn what_goes_out_of_range_under_a_joint_is_an_error() {
    for (name, scale) in [("terrain", 1e30), ("terrain", 9e6), ("door", 1e30), ("character", 1e30)] {
        let mut world = world();
        land(&mut world, 65, 1.0, |_, _| 2.0);
        world
            .spawn("door")
            .at([0.0, 4.0, 0.0])
            .with(Collider::default())
            .with(RigidBody::default())
            .with(Joint::hinge(Vec3::ZERO, Vec3::Y));
        character(&mut world, [4.0, 2.0, 0.0]);
        run(&mut world, 3);
        let object = world.find(name).unwrap();
        world.object_mut(object).unwrap().set_local_scale([scale; 3]);
        (0..3).for_each(|_| world.step(Time::FRAME));
        let error = world.take_failures().unwrap_err().to_string();
        assert!(error.contains("position and scale must be within ±10,000,000"), "{name}: {error}");
    }
}

#[test]
fn what_the_first_step_refuses_is_refused_with_no_step() {
    type Build = fn(&mut World) -> GameObject;
    let cases: [(Build, &str); 3] = [
        (
            |world| {
                world.spawn("").scaled([1100.0, 1.0, 1100.0]).with(Collider::default()).with(RigidBody::default()).id()
            },
            "over a million cells",
        ),
        (|world| world.spawn("").with(Player::default()).with(RigidBody::default()).id(), "remove its `rigid_body`"),
        (
            |world| world.spawn("").scaled([1e8; 3]).with(Terrain::from_fn(3, 3, 1.0, hills).unwrap()).id(),
            "position and scale",
        ),
    ];
    for (build, expected) in cases {
        for work in [Physics::update_physics, |world: &mut World| world.step(Time::FRAME)] {
            let mut world = world();
            land(&mut world, 1201, 1.0, |_, _| 0.0);
            cube(&mut world, Vec3::Y * 9.0);
            build(&mut world);
            work(&mut world);
            let error = world.take_failures().unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
