//! Rotating a model that does not face the engine's forward axis, −Z.

use glam::{Quat, Vec3};
use orogen_core::Reflect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Channel, Model, Property};

/// The axis that a model faces along in its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, Reflect)]
pub enum Forward {
    /// The engine's own forward axis.
    #[default]
    #[serde(rename = "-z")]
    NegativeZ,
    /// The axis that the glTF specification asks for, and that most characters use.
    #[serde(rename = "+z")]
    PositiveZ,
    /// To an object's left.
    #[serde(rename = "-x")]
    NegativeX,
    /// To an object's right.
    #[serde(rename = "+x")]
    PositiveX,
}

impl Forward {
    /// The rotation about +Y that takes this axis to −Z.
    pub fn turn(self) -> Quat {
        let half = std::f32::consts::FRAC_1_SQRT_2;
        match self {
            Self::NegativeZ => Quat::IDENTITY,
            Self::PositiveZ => Quat::from_xyzw(0.0, 1.0, 0.0, 0.0),
            Self::NegativeX => Quat::from_xyzw(0.0, -half, 0.0, half),
            Self::PositiveX => Quat::from_xyzw(0.0, half, 0.0, half),
        }
    }
}

impl Model {
    /// A copy that is turned about its origin, at rest and in its clips. It shares the meshes and materials.
    pub fn turned(&self, turn: Quat) -> Self {
        let mut model = self.clone();
        for node in model.nodes.iter_mut().filter(|node| node.parent.is_none()) {
            node.transform.position = turn * node.transform.position;
            node.transform.rotation = turn * node.transform.rotation;
        }
        let channels = model.clips.iter_mut().flat_map(|clip| &mut clip.channels);
        channels.filter(|channel| self.nodes[channel.node].parent.is_none()).for_each(|channel| channel.turn(turn));
        model
    }

    /// Scales the model about its origin, at rest and in its clips.
    pub fn scaled(mut self, factor: f32) -> Self {
        for node in self.nodes.iter_mut().filter(|node| node.parent.is_none()) {
            node.transform.position *= factor;
            node.transform.scale *= factor;
        }
        let channels = self.clips.iter_mut().flat_map(|clip| &mut clip.channels);
        for channel in channels.filter(|channel| self.nodes[channel.node].parent.is_none()) {
            if matches!(channel.property, Property::Position | Property::Scale) {
                channel.values = channel.values.iter().map(|value| value * factor).collect();
            }
        }
        self
    }
}

impl Channel {
    /// Turns its positions or rotations in the space of its node's parent.
    pub fn turn(&mut self, turn: Quat) {
        let values = &self.values;
        self.values = match self.property {
            Property::Position => {
                values.chunks_exact(3).flat_map(|it| (turn * Vec3::from_slice(it)).to_array()).collect()
            }
            Property::Rotation => {
                values.chunks_exact(4).flat_map(|it| (turn * Quat::from_slice(it)).to_array()).collect()
            }
            Property::Scale | Property::Weights | Property::Weight(_) => return,
        };
    }
}
