//! Ragdolls, and feet on real ground.

use glam::{Quat, vec3};
use orogen_animation::prelude::*;
use orogen_animation::segment_poses;
use orogen_scene::{ModelInstance, Scenes};

use super::*;

fn person(world: &mut World, clip: &str) -> GameObject {
    orogen_animation::register(world);
    let model = world.assets.load("mannequin").unwrap();
    world.spawn("person").with(ModelInstance::new(model)).with(Animator::new(clip)).with(Ragdoll::default()).id()
}

fn frames(world: &mut World, count: u32) {
    (0..count).for_each(|_| world.step(1.0 / 60.0));
    world.take_failures().unwrap();
}

fn bone(world: &World, person: GameObject, name: &str) -> Vec3 {
    world.bone(person, name).unwrap().translation.into()
}

fn ragdoll(world: &mut World, person: GameObject) -> &mut Ragdoll {
    world.get_mut(person).unwrap()
}

#[test]
fn feet_stand_on_two_stairs_and_on_sloping_terrain() {
    let mut world = floored();
    block(&mut world, [1.0, 0.1, 0.0], [2.0, 0.2, 2.0]);
    let it = person(&mut world, "idle");
    world.object_mut(it).unwrap().at([0.0, 0.2, 0.0]).add(FootIk::default());
    frames(&mut world, 30);
    let [left, right] = ["LeftFoot", "RightFoot"].map(|foot| bone(&world, it, foot).y);
    assert!((left - 0.09).abs() < 0.003 && (right - 0.29).abs() < 0.003, "{left} {right}");
    assert!((bone(&world, it, "Hips").y - 0.97).abs() < 0.01, "the hips are as high as over the lower stair");

    let mut world = super::world();
    let rise = 30f32.to_radians().tan();
    land(&mut world, 41, 1.0, |x, _| rise * x);
    let (it, hero) = (person(&mut world, "idle"), character(&mut world, [0.0, 15.0, 0.0]));
    world.object_mut(it).unwrap().child_of(hero).rotated([0.0, 40.0, 0.0]).add(FootIk::default());
    frames(&mut world, 180);
    for foot in ["LeftFoot", "RightFoot"] {
        let ankle = bone(&world, it, foot);
        let above =
            world.raycast(ankle, vec3(0.5, -0.866, 0.0), 1.0, QueryFilter::SOLID.ignoring_all(&[hero])).unwrap();
        assert!((above.distance - 0.09).abs() < 0.005, "{}", above.distance);
    }
}

/// The mean of the limbs' velocities, by their masses.
fn velocity_of_limbs(world: &World) -> Vec3 {
    let bodies = || world.each::<RigidBody>().map(|(_, body)| body);
    bodies().map(|it| it.velocity * it.mass).sum::<Vec3>() / bodies().map(|it| it.mass).sum::<f32>()
}

#[test]
fn a_ragdoll_in_the_air_keeps_its_momentum_and_falls_as_gravity_says() {
    let mut world = world();
    let it = person(&mut world, "idle");
    *ragdoll(&mut world, it) = Ragdoll { enabled: true, impulse: Vec3::X * 140.0, ..Ragdoll::default() };
    frames(&mut world, 60);
    assert!(velocity_of_limbs(&world).abs_diff_eq(vec3(2.0, -G, 0.0), 0.1), "{}", velocity_of_limbs(&world));
}

#[test]
fn a_runner_falls_forward_within_its_limits_comes_to_rest_and_gets_up_there() {
    for run_for in [30, 37, 44, 51, 58] {
        let mut world = floored();
        let (it, hero) = (person(&mut world, "run"), character(&mut world, Vec3::ZERO));
        world.object_mut(it).unwrap().child_of(hero);
        controller(&mut world, hero).walk([0.0, 0.0, -4.5]);
        frames(&mut world, run_for);
        let (objects, before) = (world.object_count(), ["Hips", "LeftHand"].map(|name| bone(&world, it, name)));
        ragdoll(&mut world, it).enabled = true;
        frames(&mut world, 1);
        assert!(bone(&world, it, "LeftHand").distance(before[1]) < 0.2 && !controller(&mut world, hero).enabled);
        assert!((velocity_of_limbs(&world).z + 4.5).abs() < 0.7, "{}", velocity_of_limbs(&world));
        for frame in 0..420 {
            frames(&mut world, 1);
            let poses = segment_poses(&world, it, None).unwrap();
            for (upper, sign) in [(3, 1.0), (5, 1.0), (7, -1.0), (10, -1.0)] {
                let bend = |upper: Quat, lower: Quat| {
                    let way = upper.inverse() * lower * Vec3::NEG_Y;
                    sign * (-way.z).atan2(-way.y).to_degrees()
                };
                assert!((-2.1..138.1).contains(&bend(poses[upper].1, poses[upper + 1].1)));
                let limbs = &world.get::<Ragdoll>(it).unwrap().limbs;
                let bend =
                    bend(Quat::from_scaled_axis(limbs[upper].turn), Quat::from_scaled_axis(limbs[upper + 1].turn));
                assert!(frame < 120 || (-5.0..141.0).contains(&bend), "{upper} is bent {bend}");
            }
        }
        let hips = bone(&world, it, "Hips");
        assert!(hips.z < before[0].z - 1.0 && (0.05..0.5).contains(&hips.y), "{hips}");
        assert!(["Head", "LeftHand", "RightFoot"].iter().all(|name| (0.0..0.5).contains(&bone(&world, it, name).y)));
        assert!(world.is_sleeping(world.find("trunk").unwrap()), "{}", velocity_of_limbs(&world));

        ragdoll(&mut world, it).enabled = false;
        world.get_mut::<Animator>(it).unwrap().play("idle");
        let mut last = hips;
        for _ in 0..40 {
            frames(&mut world, 1);
            assert!(std::mem::replace(&mut last, bone(&world, it, "Hips")).distance(last) < 0.06);
        }
        assert!(last.abs_diff_eq(hips.with_y(0.97), 0.04), "{last} {hips}");
        assert!(controller(&mut world, hero).grounded && world.object_count() == objects);
        assert_eq!(*ragdoll(&mut world, it), Ragdoll::default());
    }
}

#[test]
fn one_who_stands_quite_straight_collapses_too() {
    let mut world = floored();
    let it = person(&mut world, "idle");
    world.object_mut(it).unwrap().add(Animator::default());
    ragdoll(&mut world, it).enabled = true;
    frames(&mut world, 180);
    assert!(bone(&world, it, "Hips").y < 0.5);
}

#[test]
fn a_saved_ragdoll_is_loaded_in_its_pose_and_goes_on_falling() {
    let (mut first, mut second, folder) = (floored(), world(), tempfile::tempdir().unwrap());
    let it = person(&mut first, "idle");
    *ragdoll(&mut first, it) = Ragdoll { enabled: true, impulse: Vec3::Z * 100.0, ..Ragdoll::default() };
    frames(&mut first, 20);
    first.restore_true_poses();
    first.sync();
    first.save_scene(folder.path().join("saved.json")).unwrap();
    orogen_animation::register(&mut second);
    second.switch_scene(folder.path().join("saved.json")).unwrap();
    second.update_poses();
    second.sync();
    let again = second.find("person").unwrap();
    assert_eq!(ragdoll(&mut first, it), ragdoll(&mut second, again));
    assert!(bone(&first, it, "LeftHand").distance(bone(&second, again, "LeftHand")) < 0.02);
    frames(&mut first, 10);
    frames(&mut second, 10);
    assert!(bone(&first, it, "Head").distance(bone(&second, again, "Head")) < 0.05);
}

#[test]
fn the_limbs_go_with_their_ragdoll_and_a_wrong_one_is_reported_once() {
    let mut world = floored();
    let (it, hero) = (person(&mut world, "idle"), character(&mut world, Vec3::ZERO));
    world.object_mut(it).unwrap().child_of(hero);
    for end in [|it: &mut Object| drop(it.remove::<Ragdoll>()), |it: &mut Object| it.destroy()] {
        world.object_mut(it).unwrap().add(Ragdoll { enabled: true, ..Ragdoll::default() });
        frames(&mut world, 5);
        assert_eq!(world.each::<RigidBody>().count(), 13);
        end(&mut world.object_mut(it).unwrap());
        frames(&mut world, 2);
        assert!(world.each::<RigidBody>().count() == 0 && controller(&mut world, hero).enabled);
    }
    world.spawn("crate").with(Ragdoll { enabled: true, ..Ragdoll::default() });
    world.step(1.0 / 60.0);
    assert!(world.take_failures().unwrap_err().to_string().contains("ragdoll: it needs a `model`"));
    frames(&mut world, 2);
}
