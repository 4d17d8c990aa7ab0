//! Importing FBX takes as clips. ufbx bakes layers, pivots, Euler angles and curves to linear keyframes.

use orogen_core::Result;
use orogen_scene::{Channel, Clip, Interpolation, Property};
use rustc_hash::FxHashMap;
use ufbx::{BakeOpts, BakedVec3, Scene};

use super::meshes::blend_channels;
use super::{allocator, place, vector};
use crate::Source;

pub(super) fn read(source: &Source, scene: &Scene) -> Result<Vec<Clip>> {
    // For each blend channel, the node and morph target index of each of its uses.
    let mut morphs = FxHashMap::<u32, Vec<(usize, usize)>>::default();
    for (node, mesh) in scene.nodes.iter().filter_map(|node| Some((place(node)?, node.mesh.as_ref()?))) {
        for (target, channel) in blend_channels(mesh).enumerate() {
            morphs.entry(channel.element.element_id).or_default().push((node, target));
        }
    }
    let mut clips = Vec::new();
    for stack in &scene.anim_stacks {
        let name = stack.element.name.to_string();
        let options = BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            trim_start_time: true,
            key_reduction_enabled: true,
            ..BakeOpts::default()
        };
        let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| {
            source.error(format!("clip `{name}`"), format!("it is damaged ({})", error.description))
        })?;
        let mut channels = Vec::new();
        for keys in &baked.nodes {
            let Some(node) = place(&scene.nodes[keys.typed_id as usize]) else { continue };
            let vectors =
                |keys: &[BakedVec3]| keys.iter().map(|key| (key.time, vector(key.value).to_array())).collect();
            let rotations = keys.rotation_keys.iter().map(|key| {
                let ufbx::Quat { x, y, z, w } = key.value;
                (key.time, [x, y, z, w].map(|part| part as f32))
            });
            channels.push(channel(node, Property::Position, vectors(&keys.translation_keys)));
            channels.push(channel(node, Property::Rotation, rotations.collect()));
            channels.push(channel(node, Property::Scale, vectors(&keys.scale_keys)));
        }
        for element in &baked.elements {
            let Some(percent) = element.props.iter().find(|prop| prop.name == "DeformPercent") else { continue };
            for &(node, target) in morphs.get(&element.element_id).into_iter().flatten() {
                let keys = percent.keys.iter().map(|key| (key.time, [key.value.x as f32 / 100.0]));
                channels.push(channel(node, Property::Weight(target), keys.collect()));
            }
        }
        channels.retain(|channel| !channel.times.is_empty());
        // Many programs write a take whether or not anything moves.
        if !channels.is_empty() {
            clips.push(Clip { name, channels });
        }
    }
    Ok(clips)
}

fn channel<const N: usize>(node: usize, property: Property, keys: Vec<(f64, [f32; N])>) -> Channel {
    let times = keys.iter().map(|(time, _)| *time as f32).collect();
    let values = keys.into_iter().flat_map(|(_, value)| value).collect();
    Channel { node, property, interpolation: Interpolation::Linear, times, values }
}
