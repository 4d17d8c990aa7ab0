//! A floor made of flush pieces behaves as one collider does.

use super::*;

/// Where something that slides or rolls along X is after two seconds, and the highest that it got.
fn slide(build: impl Fn(&mut World), shape: &Collider, rest: f32, speed: f32) -> (Vec3, f32) {
    let mut world = world();
    build(&mut world);
    let slider = world.spawn("").at([0.5, rest, 0.2]).with(shape.clone()).with(RigidBody::default()).id();
    run(&mut world, 20);
    body(&mut world, slider).velocity = Vec3::X * speed;
    let mut highest = 0.0f32;
    for _ in 0..120 {
        run(&mut world, 1);
        highest = highest.max(position(&world, slider).y);
    }
    (position(&world, slider), highest)
}

#[test]
fn boxes_balls_and_hulls_cross_the_seams_of_tiles_as_if_there_were_none() {
    // Each floor is built of a number of tiles, and is compared with the same made of one.
    let row = |tile: Collider, parent: Option<RigidBody>| {
        move |world: &mut World, count: u8| {
            let mut root = world.spawn("");
            parent.inspect(|&body| root.add(body));
            let (root, width) = (root.id(), 80.0 / f32::from(count));
            for index in 0..count {
                let middle = (f32::from(index) + 0.5) * width - 1.0;
                world.spawn("").child_of(root).at([middle, -0.5, 0.0]).scaled([width, 1.0, 8.0]).with(tile.clone());
            }
        }
    };
    let raft = RigidBody { lock_position: [true; 3], lock_rotation: [true; 3], ..RigidBody::new(1e4) };
    let quads = Collider { center: Vec3::Y * 0.5, ..of_mesh(Mesh::plane()) };
    let floors = [
        ("boxes", row(Collider::default(), None)),
        ("hulls", row(hull_of(Mesh::cube()), None)),
        ("meshes", row(of_mesh(Mesh::cube()), None)),
        ("quads", row(quads, None)),
        ("kinematic", row(Collider::default(), Some(RigidBody::kinematic()))),
        ("dynamic", row(Collider::default(), Some(raft))),
    ];
    let sliders = [
        (Collider::default(), 0.5),
        (Collider::sphere(0.5), 0.5),
        (hull_of(Mesh::cube()), 0.5),
        (Collider::cuboid([0.2, 0.06, 0.2]), 0.03),
    ];
    for ((shape, rest), speed) in sliders.iter().flat_map(|slider| [3.0, 8.0, 30.0].map(|speed| (slider, speed))) {
        for (name, floor) in &floors {
            let [(expected, top), (found, highest)] =
                [1, 40].map(|count| slide(|world| floor(world, count), shape, *rest, speed));
            let about =
                format!("{:?} {rest} at {speed} m/s on {name}: {found} for {expected}, up to {highest}", shape.shape);
            assert!(
                (found.x - expected.x).abs() < 0.02 * expected.x + 0.02 && highest < top + 0.002 + 0.0012 * speed,
                "{about}"
            );
        }
    }
}

#[test]
fn a_real_step_still_stops_a_box_and_a_ball_rolls_off_an_edge() {
    let mut world = floored();
    block(&mut world, [4.0, -0.48, 0.0], [4.0, 1.0, 4.0]);
    block(&mut world, [0.0, 0.5, 9.0], [2.0, 1.0, 2.0]);
    let (cargo, ball) = (cube(&mut world, [1.0, 0.5, 0.0]), ball(&mut world, [0.8, 1.5, 9.0], 0.5));
    body(&mut world, cargo).velocity.x = 2.6;
    body(&mut world, ball).velocity.x = 0.3;
    run(&mut world, 200);
    near(position(&world, cargo).x, 1.5, 0.02);
    near(position(&world, ball).y, 0.5, 0.01);
}
