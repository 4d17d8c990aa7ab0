//! Joints against the pendulum and the lever.

use glam::vec3;

use super::*;

fn joint(world: &mut World, object: GameObject) -> &mut Joint {
    world.get_mut(object).unwrap()
}

#[test]
fn a_pendulum_has_the_period_of_the_formula() {
    for pivot in [Joint::ball([0.0, 2.0, 0.0]), Joint::hinge([0.0, 2.0, 0.0], Vec3::Z)] {
        let mut world = world();
        let bob = world
            .spawn("")
            .with(Collider::sphere(0.05))
            .with(RigidBody::default().with_velocity([0.5, 0.0, 0.0]))
            .with(pivot)
            .id();
        let mut crossings = Vec::new();
        for frame in 0..400 {
            let before = position(&world, bob).x;
            run(&mut world, 1);
            crossings.extend((before < 0.0 && position(&world, bob).x >= 0.0).then_some(frame as f32 / 60.0));
            near(position(&world, bob).distance(vec3(0.0, 2.0, 0.0)), 2.0, 0.005);
        }
        near(crossings[1] - crossings[0], std::f32::consts::TAU * (2.0 / G).sqrt(), 0.03);
    }
}

#[test]
fn a_motor_turns_a_hinge_to_its_limit_which_a_copy_keeps() {
    let mut world = world();
    let hinge =
        Joint { limits: Some([-10.0, 80.0]), motor_speed: Some(45.0), ..Joint::hinge([-0.5, 0.0, 0.0], Vec3::Y) };
    let door = world.spawn("").with(Collider::cuboid([1.0, 2.0, 0.1])).with(RigidBody::new(20.0)).with(hinge).id();
    run(&mut world, 60);
    near(joint(&mut world, door).angle, 45.0, 1.0);
    at(position(&world, door), vec3(-0.5, 0.0, 0.0) + vec3(0.5, 0.0, -0.5) * 0.5f32.sqrt(), 0.02);

    let mut copy = world.clone_object(door).unwrap();
    copy.translate([9.0, 0.0, 0.0]);
    let copy = copy.id();
    run(&mut world, 120);
    near(joint(&mut world, door).angle, 80.0, 1.0);
    at(position(&world, copy), position(&world, door) + Vec3::X * 9.0, 0.02);
    joint(&mut world, door).motor_speed = Some(-90.0);
    run(&mut world, 120);
    near(joint(&mut world, door).angle, -10.0, 1.0);
}

#[test]
fn a_fixed_joint_holds_until_the_other_goes() {
    let mut world = world();
    let crane = world.spawn("").with(RigidBody::kinematic().with_velocity([1.0, 0.0, 0.0])).id();
    let load = cube(&mut world, [2.0, 0.0, 0.0]);
    world.spawn("weld").child_of(load).with(Joint::fixed().to(crane));
    run(&mut world, 60);
    at(position(&world, load), [3.0, 0.0, 0.0], 0.02);
    body(&mut world, crane).velocity = Vec3::ZERO;
    run(&mut world, 90);
    world.destroy(crane);
    run(&mut world, 60);
    near(position(&world, load).y, -0.5 * G, 0.1);
    assert!(world.find_with::<Joint>().is_none());
}

#[test]
fn a_joint_breaks_under_more_than_its_force() {
    for (strength, holds) in [(1.3, true), (0.8, false)] {
        let mut world = world();
        let rope = Joint { break_force: Some(strength * 10.0 * G), ..Joint::ball(Vec3::Y) };
        let load = world.spawn("").with(Collider::default()).with(RigidBody::new(10.0)).with(rope).id();
        run(&mut world, 60);
        assert_eq!((world.get::<Joint>(load).is_some(), position(&world, load).y > -0.1), (holds, holds));
    }
}
