//! FBX and OBJ. ufbx reads both as one kind of scene, and unlike the plain OBJ parsers it
//! triangulates concave faces and follows smoothing groups.

mod clips;
mod materials;
mod meshes;
mod obj;
mod textures;

use std::path::PathBuf;

use glam::{Affine3A, DAffine3, DQuat, DVec3, Vec3};
use orogen_core::{Result, Transform};
use orogen_scene::{Camera, Model, ModelNode, Skin};
use rustc_hash::FxHashMap;
use ufbx::{CoordinateAxes, CoordinateAxis, ErrorType, LoadOpts, Scene, SceneRoot, SpaceConversion};

pub(crate) use obj::read_obj;

use crate::Source;
use crate::finish::finish_meshes;

fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: (4_u64 << 30).try_into().unwrap_or(usize::MAX), ..Default::default() }
}

fn options<'a>(file_format: ufbx::FileFormat) -> LoadOpts<'a> {
    LoadOpts {
        file_format,
        temp_allocator: allocator(),
        result_allocator: allocator(),
        generate_missing_normals: true,
        ..LoadOpts::default()
    }
}

pub(crate) fn read_fbx(source: &Source, bytes: &[u8]) -> Result<Model> {
    let failed = |error: ufbx::Error| {
        let message = match error.type_ {
            ErrorType::UnrecognizedFileFormat | ErrorType::EmptyFile => "it is truncated, or not an FBX file".into(),
            ErrorType::MemoryLimit => "it is damaged, or unpacks to more than the limit of 4 GiB".into(),
            _ => format!("it is truncated or damaged ({}); copy or export it again", error.description),
        };
        source.error("", message)
    };
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    // Blender keeps geometry in metres and scales the nodes, and other programs do neither. Undoing the exporter's
    // conversion leaves nodes at a scale of 1, so that objects attached to them keep their size.
    let header = ufbx::load_memory(bytes, LoadOpts { ignore_all_content: true, ..options(ufbx::FileFormat::Fbx) });
    let header = header.map_err(failed)?;
    if header.metadata.ascii && !is_whole(&String::from_utf8_lossy(bytes)) {
        return Err(source.error("", "it is truncated; copy or export it again"));
    }
    let is_blenders = header.metadata.exporter == ufbx::Exporter::BlenderBinary;
    let options = LoadOpts {
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        target_camera_axes: CoordinateAxes {
            right: CoordinateAxis::PositiveX,
            up: CoordinateAxis::PositiveY,
            front: CoordinateAxis::PositiveZ,
        },
        handedness_conversion_axis: ufbx::MirrorAxis::Z,
        space_conversion: if is_blenders { SpaceConversion::AdjustTransforms } else { SpaceConversion::ModifyGeometry },
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        use_blender_pbr_material: true,
        ..options(ufbx::FileFormat::Fbx)
    };
    convert(source, ufbx::load_memory(bytes, options).map_err(failed)?, Vec::new())
}

/// Whether a text FBX reaches its connections and closes its last section. ufbx would accept a truncated file.
fn is_whole(text: &str) -> bool {
    let last = text.lines().rev().map(str::trim_end).find(|line| !line.is_empty() && !line.starts_with(';'));
    text.contains("Connections:") && last.is_some_and(|line| line.ends_with('}') && !line.starts_with([' ', '\t']))
}

/// `folders` are where to look for textures besides the file's own.
fn convert(source: &Source, root: SceneRoot, folders: Vec<PathBuf>) -> Result<Model> {
    let scene: &Scene = &root;
    if !scene.lights.is_empty() {
        source.warn("its lights are left out, because FBX gives them no units");
    }
    if !scene.nurbs_surfaces.is_empty() || !scene.nurbs_curves.is_empty() || !scene.line_curves.is_empty() {
        source.warn("its curves and NURBS surfaces are not drawn; convert them to polygons");
    }
    let materials = materials::read(source, scene, folders);
    let (mut nodes, mut meshes, mut skins) = (Vec::new(), Vec::new(), Vec::new());
    // Nodes that share a mesh may each give it other materials.
    let mut known = FxHashMap::default();
    for node in scene.nodes.iter().filter(|node| !node.is_root) {
        let mut made = ModelNode {
            name: node.element.name.to_string(),
            parent: node.parent.as_deref().and_then(place),
            transform: transform(&node.local_transform),
            hidden: !node.visible && node.mesh.is_some() && node.children.is_empty(),
            camera: node.camera.as_deref().map(camera),
            ..ModelNode::default()
        };
        if let Some(mesh) = &node.mesh {
            let ids: Vec<_> = node.materials.iter().map(|material| material.element.typed_id as usize).collect();
            let key = (mesh.element.typed_id, ids);
            if !known.contains_key(&key) {
                let name = format!("mesh `{}`", made.name);
                meshes.push(
                    meshes::read(source, &name, mesh, &key.1, &materials).map_err(|why| source.error(name, why))?,
                );
                let skin = mesh.skin_deformers.first().map(|deformer| {
                    skins.push(skin(deformer));
                    skins.len() - 1
                });
                known.insert(key.clone(), (Some(meshes.len() - 1), skin));
            }
            (made.mesh, made.skin) = known[&key];
            made.weights = meshes::blend_channels(mesh).map(|channel| channel.weight as f32).collect();
        }
        nodes.push(made);
    }
    let clips = clips::read(source, scene)?;
    // Finishing takes the most memory, so ufbx's copy is freed first.
    drop(root);
    let meshes = finish_meshes(source, meshes, &materials)?;
    Ok(Model { nodes, meshes, materials, skins, clips, ..Model::default() })
}

/// Returns a node's index in the model. ufbx lists parents first, beginning with a root that the model leaves out.
fn place(node: &ufbx::Node) -> Option<usize> {
    (node.element.typed_id as usize).checked_sub(1)
}

fn skin(deformer: &ufbx::SkinDeformer) -> Skin {
    let joints = deformer.clusters.iter().map(|cluster| cluster.bone_node.as_deref().and_then(place).unwrap_or(0));
    Skin {
        joints: joints.collect(),
        inverse_binds: deformer.clusters.iter().map(|cluster| matrix(&cluster.geometry_to_bone)).collect(),
    }
}

fn camera(camera: &ufbx::Camera) -> Camera {
    match camera.projection_mode {
        ufbx::ProjectionMode::Perspective => Camera::perspective(camera.field_of_view_deg.y as f32),
        ufbx::ProjectionMode::Orthographic => Camera::orthographic(camera.orthographic_size.y as f32),
    }
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> Vec3 {
    DVec3::new(x, y, z).as_vec3()
}

fn transform(transform: &ufbx::Transform) -> Transform {
    let ufbx::Quat { x, y, z, w } = transform.rotation;
    let rotation = DQuat::from_xyzw(x, y, z, w).normalize().as_quat();
    Transform { position: vector(transform.translation), rotation, scale: vector(transform.scale) }
}

fn matrix(m: &ufbx::Matrix) -> Affine3A {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
        .as_affine3a()
}
