//! glTF's skins and animations.

use glam::{Affine3A, Mat4};
use orogen_core::Result;
use orogen_scene::{Channel, Clip, Interpolation, ModelNode, Property, Skin};

use super::accessor::Accessors;
use super::each;
use super::nodes::Tree;
use super::schema::entry;

pub(super) fn skins(accessors: &Accessors, tree: &Tree) -> Result<Vec<Skin>> {
    each(accessors.buffers.source, ("skins", &accessors.buffers.root.skins), |_, skin| {
        let joints: Vec<_> = skin.joints.iter().filter_map(|&joint| tree.place(joint).ok()?).collect();
        let inverse_binds = match skin.inverse_bind_matrices {
            Some(index) => {
                let matrices = accessors.numbers(index, &[16])?.values;
                let matrices = matrices.as_chunks().0.iter().take(joints.len());
                matrices.map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(matrix))).collect()
            }
            None => vec![Affine3A::IDENTITY; joints.len()],
        };
        Ok(Skin { joints, inverse_binds })
    })
}

pub(super) fn clips(accessors: &Accessors, tree: &Tree, nodes: &[ModelNode]) -> Result<Vec<Clip>> {
    each(accessors.buffers.source, ("animations", &accessors.buffers.root.animations), |_, animation| {
        let mut channels = Vec::new();
        for channel in &animation.channels {
            // A channel with no node, or with an unknown path, belongs to an extension.
            let Some(node) = channel.target.node.map(|node| tree.place(node)).transpose()?.flatten() else { continue };
            let (property, width) = match channel.target.path.as_str() {
                "translation" => (Property::Position, 3),
                "rotation" => (Property::Rotation, 4),
                "scale" => (Property::Scale, 3),
                "weights" if !nodes[node].weights.is_empty() => (Property::Weights, 1),
                _ => continue,
            };
            let keys = entry(&animation.samplers, "samplers", channel.sampler)?;
            let interpolation = match keys.interpolation.as_str() {
                "STEP" => Interpolation::Step,
                "LINEAR" => Interpolation::Linear,
                "CUBICSPLINE" => Interpolation::Cubic,
                other => return Err(format!("`{other:.20}` is not an `interpolation` of glTF")),
            };
            let (times, values) = (accessors.numbers(keys.input, &[1])?, accessors.numbers(keys.output, &[width])?);
            // Channels can share keys, but each channel is checked and played separately, so each counts towards the
            // limit.
            accessors.buffers.source.reserve(times.count() + values.values.len(), 1)?;
            channels.push(Channel { node, property, interpolation, times: times.values, values: values.values });
        }
        Ok(Clip { name: animation.name.clone(), channels })
    })
}
