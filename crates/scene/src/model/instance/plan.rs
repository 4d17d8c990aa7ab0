//! The list of objects that an instance of a model needs, computed once for all instances.

use std::sync::Arc;

use glam::Affine3A;
use orogen_core::{Handle, Transform};

use crate::{Aabb, Forward, Mesh, Model, UniqueNames};

pub(crate) struct Plan {
    /// The model as it was loaded.
    pub source: Arc<Model>,
    /// The model rotated to face −Z.
    pub model: Arc<Model>,
    /// The model's nodes in their order, then a piece for each primitive and instance of the nodes
    /// that draw more than one.
    pub pieces: Vec<Piece>,
    /// Whether any piece is skinned or morphed.
    pub bends: bool,
}

pub(crate) struct Piece {
    /// The piece's name, made unique. Scene files and later versions of the model identify the piece by it.
    pub key: String,
    pub parent: Option<usize>,
    pub transform: Transform,
    /// The mesh in the rest pose, and its material's index.
    pub draws: Option<(Handle<Mesh>, Option<usize>)>,
    /// The node and primitive indices of the mesh, if it is skinned or morphed.
    pub bends: Option<(usize, usize)>,
}

impl Plan {
    pub fn facing(source: Arc<Model>, forward: Forward) -> Self {
        let model = if forward == Forward::NegativeZ { source.clone() } else { source.turned(forward.turn()).into() };
        Self { source, ..Self::new(model) }
    }

    pub fn new(model: Arc<Model>) -> Self {
        let pose = model.rest_pose();
        let matrices = model.matrices(&pose);
        let (keys, mut taken) = Self::keys(&model);
        let (mut pieces, mut extra) = (Vec::new(), Vec::new());
        for ((index, node), key) in model.nodes.iter().enumerate().zip(keys) {
            let primitives = model.primitives(node);
            let meshes: Vec<_> = if node.skin.is_some() || node.weights.iter().any(|weight| *weight != 0.0) {
                model.posed_meshes(index, &pose, &matrices).into_iter().map(Handle::new).collect()
            } else {
                primitives.iter().map(|primitive| primitive.mesh.clone()).collect()
            };
            let mut draws = meshes.into_iter().zip(primitives).enumerate().map(|(place, (mesh, primitive))| {
                ((mesh, primitive.material), Model::bends(node, primitive).then_some((index, place)))
            });
            let own = if primitives.len() == 1 && node.instances.is_empty() { draws.next() } else { None };
            let places = if node.instances.is_empty() { &[Transform::IDENTITY] } else { &node.instances[..] };
            let others = draws.flat_map(|draws| places.iter().map(move |place| (*place, draws.clone())));
            extra.extend(others.enumerate().map(|(number, (transform, (draws, bends)))| Piece {
                key: taken.claim_like(&format!("{key}/{number}")),
                parent: Some(index),
                transform,
                draws: Some(draws),
                bends,
            }));
            let (draws, bends) = own.unzip();
            pieces.push(Piece { key, parent: node.parent, transform: node.transform, draws, bends: bends.flatten() });
        }
        pieces.append(&mut extra);
        Self { source: model.clone(), model, bends: pieces.iter().any(|piece| piece.bends.is_some()), pieces }
    }

    /// Returns the key of each node, and the set of names that the keys have taken.
    pub fn keys(model: &Model) -> (Vec<String>, UniqueNames) {
        let mut taken = UniqueNames::default();
        // Claim the real names first, so that no generated key takes one.
        let is_first: Vec<_> =
            model.nodes.iter().map(|node| !node.name.is_empty() && taken.claim(&node.name)).collect();
        let keys = model.nodes.iter().zip(is_first).map(|(node, is_first)| match node.name.as_str() {
            name if is_first => name.to_owned(),
            "" => taken.claim_like("node"),
            name => taken.claim_like(name),
        });
        (keys.collect(), taken)
    }

    pub fn bounds(&self) -> Aabb {
        let matrices = self.model.matrices(&self.model.rest_pose());
        let boxes = self.pieces.iter().filter_map(|piece| {
            let matrix = piece.parent.map_or(Affine3A::IDENTITY, |parent| matrices[parent]) * piece.transform.matrix();
            let mesh = piece.draws.as_ref()?.0.get();
            Some(Aabb::around(mesh.positions.iter().map(|position| matrix.transform_point3(*position))))
        });
        boxes.collect()
    }
}

impl Model {
    /// A box around all that is drawn while no clip plays.
    pub fn bounds(&self) -> Aabb {
        Plan::new(self.clone().into()).bounds()
    }
}
