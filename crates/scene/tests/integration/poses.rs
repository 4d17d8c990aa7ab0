//! Clips, skins and morph targets, against the glTF specification's formulas and plain geometry.

use glam::{Affine3A, Mat4, Quat, Vec3, vec3};
use orogen_core::{Asset, Transform, euler_degrees};
use orogen_scene::{
    Channel, Clip, Influences, Interpolation, Mesh, Model, ModelNode, MorphTarget, Pose, Primitive, Property, Skin,
};
use proptest::prelude::*;

fn sample(property: Property, interpolation: Interpolation, times: &[f32], values: &[f32], time: f32) -> Pose {
    let channels = vec![Channel { node: 0, property, interpolation, times: times.into(), values: values.into() }];
    let nodes = vec![ModelNode { weights: vec![0.25, 0.75], ..ModelNode::default() }];
    let model = Model { nodes, clips: vec![Clip { name: String::new(), channels }], ..Model::default() };
    assert_eq!(model.check(), Ok(()));
    let mut pose = model.rest_pose();
    model.clips[0].sample(time, &mut pose);
    pose
}

#[test]
fn keys_hold_before_and_after_and_step_or_blend_between() {
    let weights = |interpolation, time| {
        sample(Property::Weights, interpolation, &[1.0, 2.0, 4.0], &[0.0, 8.0, 2.0, 6.0, 10.0, 2.0], time)
            .weights
            .remove(0)
    };
    for (time, step, linear) in [
        (-5.0, [0.0, 8.0], [0.0, 8.0]),
        (1.5, [0.0, 8.0], [1.0, 7.0]),
        (2.0, [2.0, 6.0], [2.0, 6.0]),
        (3.5, [2.0, 6.0], [8.0, 3.0]),
        (9.0, [10.0, 2.0], [10.0, 2.0]),
    ] {
        assert_eq!([weights(Interpolation::Step, time), weights(Interpolation::Linear, time)], [step, linear]);
    }
    let one = sample(Property::Weight(1), Interpolation::Linear, &[0.0], &[0.5], 3.0);
    assert_eq!((&one.weights[0][..], one.transforms[0]), (&[0.25, 0.5][..], Transform::IDENTITY));
}

#[test]
fn a_rotation_turns_evenly_and_the_shorter_way() {
    let keys = [Quat::IDENTITY, -Quat::from_rotation_y(2.0)].map(|key| key.to_array()).concat();
    let found = sample(Property::Rotation, Interpolation::Linear, &[0.0, 4.0], &keys, 1.0).transforms[0].rotation;
    assert!((found * Vec3::X).abs_diff_eq(Quat::from_rotation_y(0.5) * Vec3::X, 1e-5));
}

fn vector(limit: f32) -> impl Strategy<Value = Vec3> {
    proptest::array::uniform3(-limit..limit).prop_map(Vec3::from)
}

fn transform() -> impl Strategy<Value = Transform> {
    (vector(3.0), vector(180.0), vector(0.4)).prop_map(|(position, degrees, scale)| Transform {
        position,
        rotation: euler_degrees(degrees),
        scale: scale + 1.0,
    })
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    /// A Hermite spline through a cubic's values and slopes is that cubic.
    #[test]
    fn a_spline_follows_the_cubic_that_it_was_taken_from(c in proptest::array::uniform4(vector(2.0)), time in 0.5_f32..3.0) {
        let value = |t: f32| c[0] + t * (c[1] + t * (c[2] + t * c[3]));
        let slope = |t: f32| c[1] + t * (2.0 * c[2] + 3.0 * t * c[3]);
        let times = [0.5, 1.0, 3.0];
        let mut keys: Vec<f32> = times.iter().flat_map(|&t| [slope(t), value(t), slope(t)]).flat_map(|v| v.to_array()).collect();
        // The first key's tangent in, and the last one's tangent out, are never used.
        (keys[0], keys[26]) = (1e6, 1e6);
        let found = sample(Property::Position, Interpolation::Cubic, &times, &keys, time).transforms[0].position;
        prop_assert!(found.abs_diff_eq(value(time), 1e-4));
    }

    #[test]
    fn a_vertex_is_morphed_and_then_goes_where_its_joints_take_it_wherever_its_node_is(
        poses in proptest::array::uniform3(transform()), binds in proptest::array::uniform2(transform()),
        point in vector(2.0), offset in vector(1.0), share in 0.0_f32..1.0,
    ) {
        let primitive = Primitive {
            mesh: Mesh::new([point]).into(),
            material: None,
            influences: Influences::new([[(0, 0.9 * share), (1, 0.9 * (1.0 - share))]].into_iter()),
            targets: vec![MorphTarget { positions: vec![offset], ..MorphTarget::default() }],
        };
        let node = |index: usize, parent| ModelNode { transform: poses[index], parent, ..ModelNode::default() };
        let model = Model {
            nodes: vec![node(0, None), node(1, Some(0)), ModelNode { mesh: Some(0), skin: Some(0), weights: vec![0.5], ..node(2, None) }],
            meshes: vec![vec![primitive]],
            skins: vec![Skin { joints: vec![0, 1], inverse_binds: binds.map(|bind| bind.matrix()).into() }],
            ..Model::default()
        };
        let matrix = |t: Transform| Mat4::from_translation(t.position) * Mat4::from_quat(t.rotation) * Mat4::from_scale(t.scale);
        let skin = matrix(poses[0]) * matrix(binds[0]) * share + matrix(poses[0]) * matrix(poses[1]) * matrix(binds[1]) * (1.0 - share);
        let expected = (skin * (point + 0.5 * offset).extend(1.0)).truncate();
        prop_assert!(Vec3::from(model.bounds().min).abs_diff_eq(expected, 1e-4));
    }

    #[test]
    fn normals_and_tangents_stay_true_to_a_skinned_triangle(joint in transform()) {
        let corners = [Vec3::ZERO, vec3(1.0, 1.0, 0.0), Vec3::Z];
        let mut mesh = Mesh::new(corners).flat_shaded();
        mesh.tangents = vec![corners[1].normalize().extend(-1.0); 3];
        let influences = Influences::new([[(0, 1.0)]; 3].into_iter());
        let moved = Primitive { mesh: mesh.into(), material: None, influences, targets: Vec::new() }.deformed(&[], &[joint.matrix()]);
        prop_assert!(moved.normals[0].abs_diff_eq(moved.flat_shaded().normals[0], 1e-4));
        prop_assert!(moved.tangents[0].abs_diff_eq((moved.positions[1] - moved.positions[0]).normalize().extend(-1.0), 1e-4));
    }
}

#[test]
fn weights_are_sorted_and_sum_to_one_and_a_vertex_with_none_stays() {
    let many: Vec<_> = (0..20).map(|joint| (joint, if joint < 4 { 0.001 } else { 1.0 })).collect();
    let influences = Influences::new([vec![(7, 0.0), (1, 0.125), (2, 0.375)], vec![(9, f32::NAN)], many].into_iter());
    assert_eq!(influences.of(0).take(3).collect::<Vec<_>>(), [(2, 0.75), (1, 0.25), (0, 0.0)]);
    assert!(influences.of(2).eq((4..20).map(|joint| (joint, 0.0625))));
    let primitive = Primitive { mesh: Mesh::new([Vec3::X; 3]).into(), material: None, influences, targets: Vec::new() };
    let moved = primitive.deformed(&[], &[Affine3A::from_translation(Vec3::Y); 20]);
    assert_eq!(moved.positions, [vec3(1.0, 1.0, 0.0), Vec3::X, vec3(1.0, 1.0, 0.0)]);
}
