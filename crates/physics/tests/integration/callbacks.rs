//! What behaviours are told.

use glam::vec3;
use orogen_core::{Collision, CollisionKind::*};

use super::*;

#[test]
fn both_sides_hear_of_a_landing_and_the_survivor_of_the_end() {
    let mut world = floored();
    let floor = world.find("block").unwrap();
    let rock = world.spawn("rock").at([3.0, 2.5, 0.0]).with(RigidBody::default()).id();
    let shell = world.spawn("shell").child_of(rock).with(Collider::sphere(0.5)).id();
    listen(&mut world, &[floor, rock, shell]);
    run(&mut world, 200);
    for (object, other, up) in [(rock, floor, 1.0), (shell, floor, 1.0), (floor, rock, -1.0)] {
        assert_eq!(heard(&world, object), [(Enter, other)]);
        assert_eq!(world.touching(object), [other]);
        let (_, collision) = world.get::<Log>(object).unwrap().0[0];
        at(collision.point, [3.0, 0.0, 0.0], 0.12);
        at(collision.normal, [0.0, up, 0.0], 1e-4);
        near(collision.speed, (2.0 * G * 2.0).sqrt(), 0.2);
    }
    assert_eq!(world.get::<Log>(floor).unwrap().0[0].1.other_collider, shell);
    world.destroy(rock);
    run(&mut world, 1);
    assert_eq!(heard(&world, floor), [(Enter, rock), (Exit, rock)]);
}

#[test]
fn a_trigger_sees_bodies_bullets_characters_and_kinematic_bodies_pass() {
    let mut world = floored();
    let gate = world.spawn("gate").at([0.0, 2.1, 0.0]).with(Collider::cuboid([0.1, 4.0, 40.0]).as_trigger()).id();
    listen(&mut world, &[gate]);
    let bullet = ball(&mut world, [-20.5, 2.0, 0.0], 0.02);
    body(&mut world, bullet).velocity.x = 500.0;
    let rolling = ball(&mut world, [-2.0, 0.5, 3.0], 0.5);
    body(&mut world, rolling).velocity.x = 9.0;
    let walker = character(&mut world, [-4.0, 0.0, 6.0]);
    controller(&mut world, walker).walk([4.0, 0.0, 0.0]);
    let cart = RigidBody::kinematic().with_velocity([4.0, 0.0, 0.0]);
    let cart = world.spawn("").at([-7.0, 1.0, 9.0]).with(Collider::default()).with(cart).id();
    run(&mut world, 150);
    assert_eq!(
        heard(&world, gate),
        [bullet, rolling, walker, cart].map(|other| [(TriggerEnter, other), (TriggerExit, other)]).concat()
    );
}

#[test]
fn one_touch_lasts_over_tiles_and_changes_of_size() {
    let mut world = world();
    let ground = land(&mut world, 129, 1.0, |_, _| 0.0);
    let ball = ball(&mut world, [-50.0, 0.5, 0.3], 0.5);
    body(&mut world, ball).velocity = vec3(14.0, 0.0, 3.0);
    let growing = in_phase(0, |me| me.set_local_scale(me.local().scale * 1.001));
    let zone = world.spawn("zone").with(Collider::sphere(150.0).as_trigger()).with(growing).id();
    listen(&mut world, &[ball]);
    run(&mut world, 400);
    assert_eq!(heard(&world, ball), [(Enter, ground), (TriggerEnter, zone)]);
    at(body(&mut world, ball).velocity, [10.0, 0.0, 3.0 * 5.0 / 7.0], 0.5);
}

#[test]
fn a_character_hears_of_walls_and_of_leaving_the_ground() {
    let mut world = floored();
    let (floor, wall) = (world.find("block").unwrap(), block(&mut world, [2.5, 1.0, 0.0], [1.0, 9.0, 9.0]));
    let hero = character(&mut world, Vec3::ZERO);
    listen(&mut world, &[hero, wall]);
    controller(&mut world, hero).walk([3.0, 0.0, 0.0]);
    run(&mut world, 60);
    assert_eq!((world.touching(hero), world.touching(wall)), (vec![floor, wall], vec![hero]));
    assert!(controller(&mut world, hero).jump(3.0));
    run(&mut world, 60);
    assert_eq!(heard(&world, hero), [(Enter, floor), (Enter, wall), (Exit, floor), (Enter, floor)]);
    assert_eq!(heard(&world, wall), [(Enter, hero)]);
}

#[test]
fn a_callback_can_query_push_and_destroy() {
    #[derive(Clone)]
    struct Mine;
    impl Behaviour for Mine {
        fn on_trigger_enter(&mut self, me: &mut Object, _: &Collision) {
            for victim in me.world.overlap(Volume::Sphere(3.0), me.position(), ALL) {
                me.world.add_impulse(victim, Vec3::Y * 20.0);
            }
            me.destroy();
        }
    }
    let mut world = floored();
    let mine = world.spawn("mine").at([0.0, 0.6, 0.0]).with(Collider::default().as_trigger()).with(Mine).id();
    let victims = [-0.6, 0.6].map(|x| cube(&mut world, [x, 0.5, 0.0]));
    run(&mut world, 1);
    assert!(!world.exists(mine));
    victims.into_iter().for_each(|victim| near(body(&mut world, victim).velocity.y, 20.0, 0.2));
}
