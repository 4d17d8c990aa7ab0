use glam::{DMat4, Mat3, Quat, Vec3};
use orogen_core::{GameObject, Transform, World, euler_degrees, look_rotation, to_euler_degrees};
use proptest::prelude::*;

use crate::seeded;

fn vector(low: f32, high: f32) -> impl Strategy<Value = Vec3> {
    [low..high, low..high, low..high].prop_map(Vec3::from)
}

#[test]
fn a_grandchild_has_moved_as_soon_as_its_grandparent_has() {
    let mut world = World::new();
    let parent = world.spawn("").id();
    let child = world.spawn("").child_of(parent).at([1.0, 0.0, 0.0]).id();
    let grandchild = world.spawn("").child_of(child).at([0.0, 0.0, -2.0]).id();
    world.flush();

    world.object_mut(parent).unwrap().at([0.0, 5.0, 0.0]).rotated([0.0, 90.0, 0.0]).scaled([3.0; 3]);
    let object = world.object(grandchild).unwrap();
    assert!(object.position().abs_diff_eq(Vec3::new(-6.0, 5.0, -3.0), 1e-5));
    assert!(object.scale().abs_diff_eq(Vec3::splat(3.0), 1e-5));
    for (found, expected) in [(object.forward(), -Vec3::X), (object.right(), -Vec3::Z), (object.up(), Vec3::Y)] {
        assert!(found.abs_diff_eq(expected, 1e-6));
    }
}

#[test]
fn cycles_are_refused() {
    let mut world = World::new();
    let top = world.spawn("top").id();
    let middle = world.spawn("middle").child_of(top).id();
    let bottom = world.spawn("bottom").child_of(middle).id();
    for parent in [top, middle, bottom] {
        assert!(world.object_mut(top).unwrap().set_parent(parent).unwrap_err().to_string().contains("cycle"));
    }
    assert_eq!(world.roots().collect::<Vec<_>>(), [top]);
}

#[test]
fn a_pose_that_is_not_finite_is_refused_and_reported() {
    let mut world = World::new();
    let object = world.spawn("ball").at([1.0, 0.0, 0.0]).at([f32::NAN, 0.0, 0.0]);
    assert_eq!(object.position(), Vec3::X);
    assert!(world.take_failures().unwrap_err().to_string().contains("object `ball`"));
}

#[test]
fn a_very_deep_chain_neither_overflows_the_stack_nor_takes_forever() {
    let mut world = World::new();
    let root = world.spawn("").id();
    let tip = (0..200_000)
        .fold(root, |parent, _| world.spawn("").child_of(parent).at(Vec3::X).looking_at([0.0, 0.0, -1e30]).id());
    world.object_mut(root).unwrap().translate(Vec3::Y);
    assert!(world.object(tip).unwrap().position().abs_diff_eq(Vec3::new(200_000.0, 1.0, 0.0), 1e-6));
    world.clone_object(root).unwrap();
    world.clear();
    assert_eq!(world.object_count(), 0);
}

#[test]
fn looking_straight_down_the_top_is_north() {
    let rotation = look_rotation(Vec3::NEG_Y).unwrap();
    assert!(
        (rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_Y, 1e-6) && (rotation * Vec3::Y).abs_diff_eq(Vec3::NEG_Z, 1e-6)
    );
    assert_eq!(look_rotation(Vec3::ZERO), None);
}

#[derive(Clone, Debug)]
enum Edit {
    Place(usize, Vec3, Vec3, Vec3),
    Reparent(usize, Option<usize>),
    Replace(usize),
    Flush,
}

const COUNT: usize = 12;

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        4 => (0..COUNT, vector(-3.0, 3.0), vector(-180.0, 180.0), vector(-1.3, 1.3)).prop_map(|(i, p, r, s)| Edit::Place(i, p, r, s)),
        4 => (0..COUNT, proptest::option::weighted(0.9, 0..COUNT)).prop_map(|(i, parent)| Edit::Reparent(i, parent)),
        1 => (0..COUNT).prop_map(Edit::Replace),
        1 => Just(Edit::Flush),
    ]
}

/// The product of every local matrix up to the root, in double precision.
fn brute_force(world: &World, id: GameObject) -> DMat4 {
    let object = world.object(id).unwrap();
    let Transform { position, rotation, scale } = object.local();
    let local = DMat4::from_translation(position.as_dvec3())
        * DMat4::from_quat(rotation.as_dquat())
        * DMat4::from_scale(scale.as_dvec3());
    object.parent().map_or(local, |parent| brute_force(world, parent) * local)
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn world_matrices_are_right_after_every_edit(edits in proptest::collection::vec(edit(), 1..60)) {
        let mut world = World::new();
        let mut ids = [(); COUNT].map(|()| world.spawn("").id());
        for edit in edits {
            match edit {
                Edit::Place(i, position, degrees, scale) => _ = world.object_mut(ids[i]).unwrap().at(position).rotated(degrees).scaled(scale),
                Edit::Reparent(i, parent) => {
                    let mut above = std::iter::successors(parent.map(|p| ids[p]), |&id| world.object(id).unwrap().parent());
                    let is_cycle = above.any(|id| id == ids[i]);
                    prop_assert_eq!(world.object_mut(ids[i]).unwrap().set_parent_keep_local(parent.map(|p| ids[p])).is_err(), is_cycle);
                }
                Edit::Replace(i) => {
                    world.destroy(ids[i]);
                    world.flush();
                    ids = ids.map(|id| if world.exists(id) { id } else { world.spawn("").id() });
                }
                Edit::Flush => world.flush(),
            }
            prop_assert_eq!(world.objects().count(), COUNT);
            for id in ids {
                prop_assert!(glam::Mat4::from(world.object(id).unwrap().matrix()).as_dmat4().abs_diff_eq(brute_force(&world, id), 1e-3));
            }
        }
    }

    #[test]
    fn reparenting_keeps_the_world_pose(at in [vector(-9.0, 9.0), vector(-9.0, 9.0)], turns in [vector(-180.0, 180.0), vector(-180.0, 180.0)], scale in vector(-2.0, 2.0), size in 0.2f32..5.0) {
        let mut world = World::new();
        let parent = world.spawn("").at(at[0]).rotated(turns[0]).scaled([size; 3]).id();
        let mut child = world.spawn("").at(at[1]).rotated(turns[1]).scaled(scale);
        let before = child.matrix();
        child.set_parent(parent).unwrap();
        prop_assert!(child.matrix().abs_diff_eq(before, 1e-4));

        child.set_position(at[0] + at[1]);
        child.set_scale([1.0, 2.0, 3.0]);
        child.look_at([0.0, 50.0, 30.0]);
        prop_assert!(child.position().abs_diff_eq(at[0] + at[1], 1e-4) && child.scale().abs_diff_eq(Vec3::new(1.0, 2.0, 3.0), 1e-4));
        prop_assert!(child.forward().abs_diff_eq((Vec3::new(0.0, 50.0, 30.0) - child.position()).normalize(), 1e-5));
        prop_assert!(child.right().y.abs() < 1e-5 && child.up().y > 0.0);
    }

    #[test]
    fn degrees_compose_as_y_x_z_and_come_back(mut degrees in vector(-180.0, 180.0), pitch in proptest::option::weighted(0.2, prop_oneof![Just(90.0f32), Just(-90.0)])) {
        degrees.x = pitch.unwrap_or(degrees.x);
        let radians = degrees.map(f32::to_radians);
        let expected = Mat3::from_rotation_y(radians.y) * Mat3::from_rotation_x(radians.x) * Mat3::from_rotation_z(radians.z);
        let is_expected = |rotation: Quat| Mat3::from_quat(rotation).abs_diff_eq(expected, 1e-4);
        prop_assert!(is_expected(euler_degrees(degrees)) && is_expected(euler_degrees(to_euler_degrees(euler_degrees(degrees)))));
    }
}
