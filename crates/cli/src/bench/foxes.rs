//! The `foxes` benchmark: a crowd of one skinned model, each at its own point in a run.

use std::f32::consts::TAU;
use std::path::Path;

use orogen::glam::Affine3A;
use orogen::prelude::*;
use orogen::{Channel, Clip, ClipRef, Influences, Interpolation, ModelNode, Primitive, Property, Skin, files, tell};

use super::scenes::{Kit, camera, golden, grid, side_of, sun};

/// `file` is in centimetres, as Khronos's Fox is.
pub(super) fn build(world: &mut World, kit: &Kit, count: u32, file: Option<&Path>) -> Result {
    let model: Handle<Model> = match file {
        Some(file) => world.assets.load_file(&files::locate(file)?)?,
        None => {
            tell("No `--model` was given, so a generated worm with the Fox's 24 joints and 576 triangles stands in.");
            worm().into()
        }
    };
    let (side, clip) =
        (side_of(count), if model.get().clip("Run").is_ok() { ClipRef::from("Run") } else { ClipRef::from(0) });
    for index in 0..count {
        let fox = world.spawn("fox").at(grid(index, side, 2.0)).scaled([0.01; 3]);
        fox.with(ModelInstance::new(&model)).with(Animator::new(clip.clone()).starting_at(golden(index)));
    }
    let side = side as f32;
    kit.floor(world, 3.0 * side);
    sun(world, Some(4.0 * side));
    camera(world, move |_| (vec3(0.0, side, 2.0 * side), vec3(0.0, -1.0, -1.8)));
    Ok(())
}

/// A tube along Z on a chain of joints, down which a wave runs.
fn worm() -> Model {
    const JOINTS: usize = 24;
    const SIDES: usize = 12;
    const LINK: Vec3 = vec3(0.0, 0.0, 6.0);
    const HEAD: Vec3 = vec3(0.0, 25.0, -72.0);

    let ring = |ring: usize| {
        let radius = 25.0 * (TAU / 2.0 * ring as f32 / JOINTS as f32).sin().max(0.0).sqrt();
        (0..SIDES).map(move |side| {
            HEAD + LINK * ring as f32 + (Vec2::from_angle(TAU * side as f32 / SIDES as f32) * radius).extend(0.0)
        })
    };
    let quad = |first: usize| {
        let next = first - first % SIDES + (first + 1) % SIDES;
        [first, next, first + SIDES, next, next + SIDES, first + SIDES].map(|corner| corner as u32)
    };
    let mut mesh = Mesh::new((0..=JOINTS).flat_map(ring)).with_indices((0..JOINTS * SIDES).flat_map(quad));
    mesh.smooth_normals();
    let pulls = |vertex: usize| {
        [(vertex / SIDES).saturating_sub(1), (vertex / SIDES).min(JOINTS - 1)].map(|joint| (joint as u16, 0.5))
    };
    let influences = Influences::new((0..mesh.positions.len()).map(pulls));

    let joint = |index: usize| ModelNode {
        parent: index.checked_sub(1),
        transform: Transform { position: if index == 0 { HEAD } else { LINK }, ..Transform::IDENTITY },
        ..ModelNode::default()
    };
    let keys = || (0..=24).map(|key| key as f32 / 24.0);
    let wave = |node: usize| Channel {
        node,
        property: Property::Rotation,
        interpolation: Interpolation::Linear,
        times: keys().collect(),
        values: keys()
            .flat_map(|time| Quat::from_rotation_y(0.25 * (TAU * time - 0.5 * node as f32).sin()).to_array())
            .collect(),
    };
    let inverse_binds = (0..JOINTS).map(|index| Affine3A::from_translation(-HEAD - LINK * index as f32)).collect();
    Model {
        nodes: (0..JOINTS)
            .map(joint)
            .chain([ModelNode { mesh: Some(0), skin: Some(0), ..ModelNode::default() }])
            .collect(),
        meshes: vec![vec![Primitive { mesh: mesh.into(), material: Some(0), influences, targets: Vec::new() }]],
        materials: vec![("skin".into(), Material::new(Color::hex(0xd9733b)).into())],
        skins: vec![Skin { joints: (0..JOINTS).collect(), inverse_binds }],
        clips: vec![Clip { name: "Run".into(), channels: (0..JOINTS).map(wave).collect() }],
        ..Model::default()
    }
}
