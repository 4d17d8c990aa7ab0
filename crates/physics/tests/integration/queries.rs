//! Queries against geometry worked out here.

use glam::{Quat, Vec2, vec2, vec3};
use orogen_core::{LayerMask, euler_degrees};
use orogen_scene::{Camera, Mesh, Model, ModelInstance, ModelNode, Primitive, Rect};

use super::*;

/// Where a ray first comes within `radius` of a point, from outside.
fn to_sphere(from: Vec3, direction: Vec3, center: Vec3, radius: f32) -> Option<f32> {
    let (offset, direction) = ((center - from).as_dvec3(), direction.as_dvec3());
    let along = offset.dot(direction);
    let distance = along - (f64::from(radius).powi(2) - offset.length_squared() + along * along).sqrt();
    (distance > 0.0).then_some(distance as f32)
}

#[test]
fn casts_and_overlaps_agree_with_brute_force_as_things_move() {
    let (mut world, mut random) = (world(), Random(7));
    let mut spawn = |index: usize| {
        let mut sphere = world.spawn("").at(random.point(20.0)).with(Collider::sphere(1.0));
        [RigidBody::kinematic(), RigidBody::default()].get(index % 3).inspect(|body| sphere.add(**body));
        sphere.id()
    };
    let spheres: Vec<_> = (0..150).map(&mut spawn).collect();
    let mut hits = 0;
    for round in 0..400 {
        world.object_mut(spheres[round % 150]).unwrap().translate(random.point(1.0));
        run(&mut world, u32::from(round % 40 == 39));
        let (from, direction) = (random.point(20.0), random.point(1.0).normalize());
        let centers: Vec<_> = spheres.iter().map(|&sphere| (sphere, position(&world, sphere))).collect();
        let nearest = |radius| {
            let all = centers
                .iter()
                .filter_map(|&(sphere, center)| Some((to_sphere(from, direction, center, radius)?, sphere)));
            all.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let within = |radius| {
            centers.iter().filter(move |(_, center)| center.distance(from) < radius).map(|(sphere, _)| *sphere)
        };
        assert_eq!(world.overlap(Volume::Sphere(4.0), from, ALL), within(5.0).collect::<Vec<_>>());

        let ray = world.raycast(from, direction * 3.0, f32::INFINITY, ALL);
        assert_eq!(world.raycast_all(from, direction * 3.0, f32::INFINITY, ALL).first(), ray.as_ref());
        let ball = world.shape_cast(Volume::Sphere(0.7), from, direction, 500.0, ALL);
        for (found, radius) in [(ray, 1.0), (ball, 1.7)].into_iter().filter(|_| within(1.7).count() == 0) {
            assert_eq!(found.map(|hit| hit.object), nearest(radius).map(|(_, sphere)| sphere));
            let Some((hit, (distance, sphere))) = found.zip(nearest(radius)) else { continue };
            near(hit.distance, distance, 3e-3);
            at(hit.point, position(&world, sphere) + hit.normal, 1e-3);
            hits += 1;
        }
    }
    assert!(hits > 100);
}

#[test]
fn each_volume_stops_where_it_touches() {
    let mut world = floored();
    let tilted = euler_degrees([0.0, 0.0, 45.0]);
    let volumes = [
        (Volume::Sphere(0.0), 0.0),
        (Volume::Box(Vec3::ONE, Quat::IDENTITY), 0.5),
        (Volume::Box(Vec3::ONE, tilted), 0.5f32.sqrt()),
        (Volume::Capsule { radius: 0.5, height: 3.0, rotation: tilted }, 0.5 + 0.5f32.sqrt()),
    ];
    for is_terrain in [false, true] {
        for (volume, reach) in volumes {
            let hit = world.shape_cast(volume, vec3(1.3, 10.0, 0.4), vec3(1.0, -1.0, 0.0), 100.0, ALL).unwrap();
            near(hit.distance, (10.0 - reach) * 2f32.sqrt(), 2e-3);
            at(hit.normal, Vec3::Y, 0.01);
            near(hit.point.y, 0.0, 2e-3);
            assert!(world.shape_cast(volume, Vec3::Y * 10.0, Vec3::NEG_Y, 9.99 - reach, ALL).is_none());
            assert_eq!(
                [-0.01, 0.01].map(|gap| world.overlap(volume, Vec3::Y * (reach + gap), ALL).len()),
                [usize::from(reach > 0.0 || !is_terrain), 0]
            );
        }
        world.clear();
        land(&mut world, 65, 1.0, |_, _| 0.0);
    }
}

#[test]
fn filters_choose_and_a_ray_leaves_its_own_collider() {
    let mut world = floored();
    let (floor, glass) = (world.find("block").unwrap(), world.layers.define("glass").unwrap());
    let pane = world.spawn("").at([0.0, 2.0, 0.0]).on_layer(glass).with(Collider::default()).id();
    let zone = world.spawn("").at([0.0, 4.0, 0.0]).with(Collider::default().as_trigger()).id();
    let me = cube(&mut world, [0.0, 6.0, 0.0]);
    let down = |world: &mut World, y: f32, filter: QueryFilter| {
        world.raycast(Vec3::Y * y, Vec3::NEG_Y, 50.0, filter).unwrap().object
    };
    assert_eq!(down(&mut world, 9.0, ALL), me);
    assert_eq!(down(&mut world, 9.0, me.into()), pane);
    assert_eq!(down(&mut world, 6.0, ALL.with_triggers()), zone);
    assert_eq!(down(&mut world, 6.0, LayerMask::ALL.without(glass).into()), floor);
    let all = world.raycast_all(Vec3::Y * 9.0, Vec3::NEG_Y, 50.0, ALL);
    assert_eq!(all.iter().map(|hit| hit.object).collect::<Vec<_>>(), [me, pane, floor]);
    world.destroy(pane);
    assert_eq!(down(&mut world, 6.0, ALL), floor);
}

#[test]
fn a_mesh_collider_takes_a_models_triangles_and_mirrors_with_its_parent() {
    let mut world = world();
    let node = |x| ModelNode {
        mesh: Some(0),
        transform: orogen_core::Transform { position: Vec3::X * x, ..Default::default() },
        ..Default::default()
    };
    let meshes = vec![vec![Primitive {
        mesh: Mesh::cube().into(),
        material: None,
        influences: Default::default(),
        targets: Vec::new(),
    }]];
    let model = Model { nodes: vec![node(2.0), node(5.0)], meshes, ..Model::default() };
    let mirror = world.spawn("").scaled([-2.0, 2.0, 2.0]).id();
    let arch = world.spawn("").child_of(mirror).with(ModelInstance::new(model)).with(Collider::mesh()).id();
    let tops = |world: &mut World| {
        [-4.0, -7.0, -10.0, 4.0]
            .map(|x| world.raycast(vec3(x, 9.0, 0.0), Vec3::NEG_Y, 20.0, ALL).map(|hit| hit.point.y.round()))
    };
    assert_eq!(tops(&mut world), [Some(1.0), None, Some(1.0), None]);
    world.get_mut::<ModelInstance>(arch).unwrap().forward = orogen_scene::Forward::PositiveZ;
    assert_eq!(tops(&mut world), [None, None, None, Some(1.0)]);
    world.get_mut::<ModelInstance>(arch).unwrap().forward = orogen_scene::Forward::NegativeZ;
    world.object_mut(arch).unwrap().add(Collider::convex());
    assert_eq!(tops(&mut world), [Some(1.0), Some(1.0), Some(1.0), None]);

    world.object_mut(arch).unwrap().rotated([0.0, 0.0, 45.0]);
    let along = vec3(-1.0, 1.0, 0.0).normalize();
    near(world.raycast(Vec3::ZERO, along, 20.0, ALL).unwrap().distance, 3.0, 1e-3);
}

#[test]
fn picking_finds_what_is_projected_there() {
    let size = vec2(800.0, 450.0);
    for camera in [Camera::perspective(50.0), Camera::orthographic(20.0)] {
        let mut world = world();
        let target = world.spawn("").at([2.0, 1.0, -3.0]).with(Collider::sphere(0.05)).id();
        let camera = Camera { viewport: Rect([0.5, 0.0, 0.5, 1.0]), ..camera };
        let view = world.spawn("").at([4.0, 5.0, 9.0]).looking_at(Vec3::ZERO).with(camera.clone()).matrix().inverse();
        let seen = view.transform_point3(position(&world, target));
        let half_height = camera.orthographic.map_or(-seen.z * 25f32.to_radians().tan(), |height| height / 2.0);
        let pixel = vec2(600.0, 225.0) + vec2(seen.x, -seen.y) / half_height * 225.0;
        assert_eq!(world.pick(pixel, size, ALL).map(|hit| hit.object), Some(target));
        world.input.send(orogen_core::InputEvent::Cursor(pixel * 1.6));
        assert_eq!(world.pick_at_cursor(ALL).map(|hit| hit.object), Some(target));
        assert_eq!(world.pick(pixel + 4.0, size, ALL), None);
        assert_eq!(world.screen_ray(vec2(100.0, 100.0), size), None);
        assert_eq!(world.screen_ray(Vec2::ZERO, Vec2::ZERO), None);
    }
}
