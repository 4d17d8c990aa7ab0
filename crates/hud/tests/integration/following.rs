//! Elements that follow an object of the world.

use glam::{Vec2, Vec3};
use orogen_core::{GameObject, SolidRay, World};
use orogen_hud::prelude::*;
use orogen_scene::Camera;

use crate::{area, assert_area, click_at, painted, sized, step, world};

/// A camera at the origin that sees 45° up and down, and an object in front of it.
fn scene(position: [f32; 3]) -> (World, GameObject) {
    let mut world = world();
    world.spawn("").add(Camera { fov: 90.0, ..Camera::default() });
    let target = world.spawn("").id();
    put(&mut world, target, position);
    (world, target)
}

fn put(world: &mut World, object: GameObject, position: [f32; 3]) {
    world.object_mut(object).unwrap().set_position(Vec3::from(position));
    step(world);
}

fn follower(world: &mut World, rect: HudRect) -> GameObject {
    world.spawn("").child_of(rect.follow).with(rect.sized(40.0, 20.0)).with(HudButton::default()).id()
}

#[test]
fn it_is_centred_where_perspective_puts_its_object_and_is_clicked_there() {
    let (mut world, target) = scene([5.0, 0.0, -10.0]);
    let bar = follower(&mut world, HudRect::following(target, [0.0, 2.0, 0.0]));
    assert_area(&mut world, bar, [640.0 + 180.0 - 20.0, 360.0 - 72.0 - 10.0, 40.0, 20.0]);
    put(&mut world, target, [-5.0, -2.0, -20.0]);
    click_at(&mut world, [640.0 - 90.0, 360.0]);
    assert!(world.clicked(bar));

    // In a square picture it is a quarter of the way from the middle to the left edge.
    let corners = painted(&mut world, 720, 720).vertices;
    let middle = corners.iter().map(|corner| corner.position).sum::<Vec2>() / corners.len() as f32;
    assert!(middle.abs_diff_eq(Vec2::new(-0.25, 0.0), 0.005), "{middle}");
}

#[test]
fn it_hides_with_its_children_when_its_object_is_behind_far_inactive_or_gone() {
    let (mut world, target) = scene([0.0, 0.0, -10.0]);
    let plate =
        world.spawn("").with(HudRect { max_distance: Some(30.0), ..HudRect::following(target, Vec3::ZERO) }).id();
    let button = world.spawn("").child_of(plate).with(HudButton::new("Talk")).id();
    let shows = |world: &mut World| {
        step(world);
        let shows = world.hud_area(button).is_some();
        assert_eq!(world.hud_at(Vec2::new(640.0, 360.0)).is_some(), shows);
        assert_eq!(painted(world, 1280, 720).vertices.is_empty(), !shows);
        shows
    };
    for (z, expected) in [(10.0, false), (-29.0, true), (-31.0, false), (-5.0, true)] {
        put(&mut world, target, [0.0, 0.0, z]);
        assert_eq!(shows(&mut world), expected, "at {z}");
    }
    for is_active in [false, true] {
        world.object_mut(target).unwrap().set_active(is_active);
        assert_eq!(shows(&mut world), is_active);
    }
    world.destroy(target);
    assert!(!shows(&mut world));
}

#[test]
fn a_wall_hides_only_those_that_ask_at_one_ray_a_frame() {
    #[derive(Default)]
    struct Rays(u32);

    let (mut world, target) = scene([0.0, 0.0, -10.0]);
    world.set_ray_caster(|world, SolidRay { by, .. }| {
        world.global_mut::<Rays>().0 += 1;
        (by.z < -8.0).then_some((8.0, Vec3::Z))
    });
    let rect = HudRect::following(target, Vec3::ZERO);
    let [shy, bold] = [true, false].map(|hide_behind| follower(&mut world, HudRect { hide_behind, ..rect.clone() }));
    step(&mut world);
    assert!(world.hud_area(shy).is_none() && world.hud_area(bold).is_some());
    world.global_mut::<Rays>().0 = 0;
    put(&mut world, target, [0.0, 0.0, -7.0]);
    painted(&mut world, 320, 180);
    assert!(world.hud_area(shy).is_some());
    assert_eq!(world.global_mut::<Rays>().0, 1);
}

#[test]
fn it_takes_no_room_in_a_stack_and_goes_behind_the_rest() {
    let (mut world, target) = scene([0.0, 0.0, -10.0]);
    let column = world.spawn("").with(HudStack::column()).id();
    let button = world.spawn("").child_of(column).with(sized(100.0, 50.0)).with(HudButton::default()).id();
    world.spawn("").child_of(column).with(HudRect::following(target, Vec3::X * 5.0)).add(HudBar::default());
    world.spawn("").with(HudRect::following(target, Vec3::ZERO)).add(HudButton::new("Late"));
    assert_eq!(area(&mut world, column).size, Vec2::new(100.0, 50.0));
    assert_eq!(world.hud_at(Vec2::new(640.0, 360.0)), Some(button));
}

#[test]
fn of_a_thousand_only_those_that_move_are_placed_again() {
    let (mut world, target) = scene([0.0, 0.0, -10.0]);
    let moving = follower(&mut world, HudRect::following(target, Vec3::ZERO));
    for number in 0..1000 {
        let still = world.spawn("").id();
        follower(&mut world, HudRect::following(still, [number as f32 / 100.0, 0.0, -20.0]));
    }
    area(&mut world, moving);
    let before = world.hud_placements();
    put(&mut world, target, [1.0, 0.0, -10.0]);
    assert_eq!(area(&mut world, moving).center(), Vec2::new(676.0, 360.0));
    assert_eq!(world.hud_placements() - before, 2);
}
