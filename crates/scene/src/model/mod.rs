//! Models: what a glTF, OBJ or FBX file holds, as plain data.

mod clip;
mod deform;
mod deformed;
mod forward;
mod instance;
mod mannequin;
mod missing;
mod pose;

use std::path::PathBuf;

use orogen_core::{AnyHandle, Asset, Error, Handle, Problem, Reader, Result, Transform, suggest};

pub use clip::{Channel, Clip, Interpolation, Property};
pub use deform::{Influences, MorphTarget, Primitive, Skin};
pub use deformed::Deformed;
pub use forward::Forward;
pub(crate) use instance::{Edits, ModelPart, check_whole, make_orphan, parts_of};
pub use instance::{ModelInstance, ModelObjects, Models, PoseFields};
pub use mannequin::mannequin;
pub use missing::missing_textures_drawn;
pub use pose::Pose;

use crate::{Camera, Light, Material, require};

/// A tree of nodes with meshes, materials, lights, cameras, skins and clips, in metres with +Y up. Its parts refer to
/// each other by index. A [`ModelInstance`] shows one.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The nodes, each after its parent.
    pub nodes: Vec<ModelNode>,
    /// The meshes. Each is a list of primitives, one for each of its materials.
    pub meshes: Vec<Vec<Primitive>>,
    /// The materials with their names, which are unique in an imported model.
    pub materials: Vec<(String, Handle<Material>)>,
    /// The skeletons that meshes follow.
    pub skins: Vec<Skin>,
    /// Its animations.
    pub clips: Vec<Clip>,
    /// Other files that went into it, such as buffers, by their absolute paths.
    pub sources: Vec<PathBuf>,
    /// The images that its materials name, but that are missing or could not be decoded.
    pub missing_textures: Vec<MissingTexture>,
}

/// A node of a [`Model`]: a transform, and what is attached to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelNode {
    /// The node's name, which may be empty and need not be unique.
    pub name: String,
    /// The parent's index, which is lower than this node's.
    pub parent: Option<usize>,
    /// The rest transform, relative to the parent.
    pub transform: Transform,
    /// Whether the node and its descendants start out inactive.
    pub hidden: bool,
    /// An index into [`Model::meshes`].
    pub mesh: Option<usize>,
    /// An index into [`Model::skins`]. The mesh then follows the skin instead of this node.
    pub skin: Option<usize>,
    /// The rest weight of each of the mesh's morph targets.
    pub weights: Vec<f32>,
    /// Transforms relative to the node. If there are any, the mesh is drawn once at each.
    pub instances: Vec<Transform>,
    /// Shines along the node's −Z.
    pub light: Option<Light>,
    /// Looks along the node's −Z.
    pub camera: Option<Camera>,
}

impl Model {
    /// The most objects that one instance of a model may be made of.
    pub const MAX_OBJECTS: usize = 1_000_000;
    /// The most vertices, counting a mesh again for each node that skins or morphs it, and a
    /// morph target as a copy of its mesh.
    pub const MAX_VERTICES: usize = 100_000_000;

    /// The first node with this name.
    pub fn node(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.name == name)
    }

    /// The material with this name. Editing it changes every instance of the model.
    pub fn material(&self, name: &str) -> Result<&Handle<Material>> {
        find("material", name, self.materials.iter().map(|(name, material)| (name.as_str(), material)))
    }

    /// The first clip with this name.
    pub fn clip(&self, name: &str) -> Result<&Clip> {
        find("clip", name, self.clips.iter().map(|clip| (clip.name.as_str(), clip)))
    }

    /// What a node draws.
    pub fn primitives(&self, node: &ModelNode) -> &[Primitive] {
        node.mesh.map_or(&[], |mesh| &self.meshes[mesh])
    }

    /// Whether a skin or a morph target can move this primitive of a node.
    pub fn bends(node: &ModelNode, primitive: &Primitive) -> bool {
        (node.skin.is_some() && !primitive.influences.is_empty()) || !primitive.targets.is_empty()
    }

    fn check_node(&self, index: usize, node: &ModelNode) -> Result<(), String> {
        let within = |item: Option<usize>, count| item.is_none_or(|item| item < count);
        require(within(node.parent, index), "its parent must come before it")?;
        require(within(node.mesh, self.meshes.len()), "its mesh does not exist")?;
        require(within(node.skin, self.skins.len()), "its skin does not exist")?;
        let is_sound = |pose: &Transform| pose.matrix().is_finite() && pose.rotation.length_squared().is_normal();
        require(node.instances.iter().chain([&node.transform]).all(is_sound), "its pose is not a finite number")?;
        require(node.weights.iter().all(|weight| weight.is_finite()), "a morph weight is not a finite number")
    }
}

fn find<'a, T>(kind: &str, name: &str, all: impl Iterator<Item = (&'a str, T)> + Clone) -> Result<T> {
    all.clone().find(|(known, _)| *known == name).map(|(_, item)| item).ok_or_else(|| {
        Error::new(format!("the model has no {kind} `{name}`{}", suggest(name, all.map(|(known, _)| known))))
    })
}

impl Asset for Model {
    const KIND: &'static str = "model";
    const BUILT_IN: &'static [(&'static str, fn() -> Self)] = &[("mannequin", mannequin)];
    /// A `Game` sets the importer as its world's reader, in place of this.
    const READ: Option<Reader<Self>> =
        Some(|file, _, _| Err(Error::in_file(file, "this world cannot import models; use the world of a `Game`")));

    fn parts(&self) -> Vec<AnyHandle> {
        let meshes = self.meshes.iter().flatten().map(|primitive| primitive.mesh.clone().into());
        meshes.chain(self.materials.iter().map(|(_, material)| material.clone().into())).collect()
    }

    fn memory_size(&self) -> Option<usize> {
        let channels = self.clips.iter().flat_map(|clip| &clip.channels);
        let keys: usize = channels.map(|channel| size_of::<f32>() * (channel.times.len() + channel.values.len())).sum();
        let instances: usize = self.nodes.iter().map(|node| size_of_val(&node.instances[..])).sum();
        let deformation: usize = self.meshes.iter().flatten().map(Primitive::memory_size).sum();
        Some(size_of_val(&self.nodes[..]) + instances + keys + deformation)
    }

    fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    fn check(&self) -> Result<(), String> {
        // For each mesh, the number of joints that it needs and the number of its vertices.
        let mut needs = Vec::new();
        let (mut objects, mut vertices) = (self.nodes.len(), 0);
        for (index, primitives) in self.meshes.iter().enumerate() {
            let (mut joints, mut size) = (0, 0);
            for primitive in primitives {
                primitive.check(self.materials.len()).map_err(|message| format!("mesh {index}: {message}"))?;
                let count = primitive.mesh.get().positions.len();
                joints = joints.max(primitive.influences.joints_needed());
                size += count;
                vertices += count * (1 + primitive.targets.len());
            }
            needs.push((joints, size));
        }
        for (index, skin) in self.skins.iter().enumerate() {
            skin.check(self.nodes.len()).map_err(|message| format!("skin {index}: {message}"))?;
        }
        for (index, node) in self.nodes.iter().enumerate() {
            let about = |message| format!("node `{:.80}`: {message}", node.name);
            self.check_node(index, node).map_err(about)?;
            let Some((joints, size)) = node.mesh.map(|mesh| needs[mesh]) else { continue };
            if let Some(has) = node.skin.map(|skin| self.skins[skin].joints.len()).filter(|has| *has < joints) {
                return Err(about(format!("its mesh uses joint {}, and its skin has {has} joints", joints - 1)));
            }
            objects += self.primitives(node).len() * node.instances.len().max(1);
            vertices += if node.skin.is_some() || !node.weights.is_empty() { size } else { 0 };
            vertices += node.skin.map_or(0, |skin| self.skins[skin].joints.len());
        }
        if objects > Self::MAX_OBJECTS || vertices > Self::MAX_VERTICES {
            let (most, most_vertices) = (Self::MAX_OBJECTS, Self::MAX_VERTICES);
            return Err(format!(
                "it has {objects} objects and {vertices} vertices, and the limits are {most} and {most_vertices}; split it"
            ));
        }
        self.clips.iter().try_for_each(|clip| {
            let outcome = clip.channels.iter().try_for_each(|channel| channel.check(&self.nodes));
            outcome.map_err(|message| format!("clip `{:.80}`: {message}", clip.name))
        })
    }
}

/// An image that is missing or cannot be decoded. The model is loaded without it.
#[derive(Clone, Debug, PartialEq)]
pub struct MissingTexture {
    /// The index in [`Model::materials`] of the material that names it.
    pub material: usize,
    /// The model's file, the material, the image and the cause.
    pub problem: Problem,
}
