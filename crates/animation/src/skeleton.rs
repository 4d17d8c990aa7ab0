//! What all animators of one model share.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::Quat;
use orogen_core::{Transform, suggest};
use orogen_scene::{Forward, Model, ModelObjects};
use rustc_hash::FxHashMap;

use crate::bounds::Geometry;
use crate::clip::BoundClip;
use crate::fault::{Checked, Fault};
use crate::humanoid::{Humanoid, NOT_HUMANOID};
use crate::names::without_prefix;
use crate::pose::FlatPose;
use crate::posing::lineage;

pub(crate) struct Skeleton {
    pub model: Arc<Model>,
    /// The forward axis of the model's file, from which `model` has been rotated.
    pub forward: Forward,
    pub rest: FlatPose,
    /// Each node's parent, packed more tightly than in the model.
    pub parents: Vec<Option<u32>>,
    /// Each node's range in a pose's morph weights.
    pub weights: Vec<Range<usize>>,
    /// The model's clips.
    pub clips: Vec<Arc<BoundClip>>,
    /// The mesh bounds, which are computed when a renderer first needs them.
    pub geometry: OnceLock<Geometry>,
    humanoid: OnceLock<Option<Humanoid>>,
    nodes: FxHashMap<String, usize>,
    /// The indices in a pose's weights for each name that a morph target can be given by.
    targets: FxHashMap<String, Vec<usize>>,
}

impl Skeleton {
    pub fn new(objects: &ModelObjects) -> Self {
        let model = objects.model().clone();
        let (mut rest, mut weights) = (FlatPose::default(), Vec::new());
        let mut targets = FxHashMap::<String, Vec<usize>>::default();
        for (node, key) in model.nodes.iter().zip(objects.keys()) {
            let (first, primitives) = (rest.weights.len(), model.primitives(node));
            let count = primitives.iter().map(|primitive| primitive.targets.len()).fold(node.weights.len(), usize::max);
            // An object makes its rotation a unit one, and a pose must match its objects.
            let rotation = Some(node.transform.rotation).filter(|it| (it.length_squared() - 1.0).abs() <= 1e-6);
            let rotation = rotation.unwrap_or_else(|| node.transform.rotation.normalize());
            rest.transforms.push(Transform { rotation, ..node.transform });
            rest.weights.extend(&node.weights);
            rest.weights.resize(first + count, 0.0);
            weights.push(first..first + count);
            for index in 0..count {
                let mut names = primitives.iter().filter_map(|primitive| Some(&primitive.targets.get(index)?.name));
                for name in names.find(|name| !name.is_empty()).cloned().into_iter().chain([index.to_string()]) {
                    targets.entry(format!("{key}/{name}")).or_default().push(first + index);
                    targets.entry(name).or_default().push(first + index);
                }
            }
        }
        let bind = |clip| Arc::new(BoundClip::new(clip, &model, &weights, |channel| Some(channel.node)));
        Self {
            parents: model.nodes.iter().map(|node| node.parent.map(|parent| parent as u32)).collect(),
            clips: model.clips.iter().map(bind).collect(),
            nodes: objects.keys().map(str::to_owned).zip(0..).collect(),
            geometry: OnceLock::new(),
            forward: objects.forward(),
            humanoid: OnceLock::new(),
            model,
            rest,
            weights,
            targets,
        }
    }

    pub fn geometry(&self) -> &Geometry {
        self.geometry.get_or_init(|| Geometry::new(&self.model))
    }

    /// The node with this key, or else the only one whose name differs from it just by a namespace.
    pub fn node(&self, key: &str) -> Checked<usize> {
        look_up("node", key, &self.nodes).copied().or_else(|fault| {
            let mut alike = self.nodes.iter().filter(|(known, _)| without_prefix(known) == without_prefix(key));
            alike.next().filter(|_| alike.next().is_none()).map(|(_, node)| *node).ok_or(fault)
        })
    }

    /// Like [`node`](Self::node), but also accepts the standard names of a humanoid's hands and feet.
    pub fn bone(&self, key: &str) -> Checked<usize> {
        let standard = ["left_hand", "right_hand", "left_foot", "right_foot"].iter().position(|name| *name == key);
        let Some(limb) = standard.filter(|_| !self.nodes.contains_key(key)) else { return self.node(key) };
        let humanoid = self.humanoid().ok_or_else(|| Fault::new(NOT_HUMANOID))?;
        Ok([humanoid.arms, humanoid.legs][limb / 2][limb % 2][2])
    }

    pub fn humanoid(&self) -> Option<&Humanoid> {
        self.humanoid.get_or_init(|| Humanoid::of(&self.model)).as_ref()
    }

    /// Returns a node's rotation in the model's space, in the rest pose.
    pub fn rest_rotation(&self, node: usize) -> Quat {
        lineage(&self.parents, node).fold(Quat::IDENTITY, |below, node| self.rest.transforms[node].rotation * below)
    }

    pub fn targets(&self, key: &str) -> Checked<&Vec<usize>> {
        look_up("morph target", key, &self.targets)
    }
}

fn look_up<'a, T>(kind: &str, key: &str, all: &'a FxHashMap<String, T>) -> Checked<&'a T> {
    all.get(key).ok_or_else(|| {
        Fault::new(format!("the model has no {kind} `{key:.80}`{}", suggest(key, all.keys().map(String::as_str))))
    })
}
