//! Two-bone IK, which puts a hand or a foot on a target.

use glam::Vec3;
use orogen_core::{Component, GameObject, Reflect, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{IkContext, Solver, check_point, check_share};
use crate::fault::{Checked, Fault, FaultPath};
use crate::posing::lineage;

/// Bends a limb of the `model` on or above its object, so that its end reaches a target. For several limbs, put each on
/// a child.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct TwoBoneIk {
    /// The node at the limb's end, or a humanoid's `left_hand`, `right_hand`, `left_foot` or `right_foot`.
    /// Default: `right_hand`.
    #[schemars(extend("x-names" = "node"))]
    pub bone: String,
    /// The object to reach for. Default: none.
    pub target: GameObject,
    /// The point to reach for, in the space of `target` or else in the world. Default: the origin of `target`, or
    /// nowhere.
    #[schemars(with = "Option<[f32; 3]>")]
    pub point: Option<Vec3>,
    /// What the elbow or the knee points to. Default: it points as the clips have it.
    pub pole: GameObject,
    /// The strength of the effect, 0 to 1. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub weight: f32,
    /// Whether the limb's end also takes the rotation of `target`. Default: false.
    pub match_rotation: bool,
}

impl Default for TwoBoneIk {
    fn default() -> Self {
        let (target, pole) = (GameObject::NONE, GameObject::NONE);
        Self { bone: "right_hand".into(), target, point: None, pole, weight: 1.0, match_rotation: false }
    }
}

impl Component for TwoBoneIk {
    fn check(&self) -> Result<(), String> {
        check_share(self.weight, "weight").and(check_point(self.point)).map_err(|fault| fault.to_string())
    }
}

impl Solver for TwoBoneIk {
    const NAME: &'static str = "two_bone_ik";

    fn solve(&mut self, world: &mut World, context: &mut IkContext) -> Checked {
        let (skeleton, end) = (context.skeleton, context.skeleton.bone(&self.bone).at("bone")?);
        let of_humanoid = skeleton.humanoid().and_then(|humanoid| {
            let limb = humanoid.arms.into_iter().chain(humanoid.legs).find(|limb| limb[2] == end)?;
            Some((limb, humanoid.bend(&context.pose, limb[0])))
        });
        let mut above = lineage(&skeleton.parents, end).skip(1);
        let (limb, bend) = of_humanoid
            .or(above.next().zip(above.next()).map(|(lower, upper)| ([upper, lower, end], Vec3::NEG_Z)))
            .ok_or_else(|| Fault::new("it needs two nodes above it; name the hand or the foot"))
            .at("bone")?;
        let Some(target) = context.locate(world, self.target, self.point).filter(|_| self.weight > 0.0) else {
            return Ok(());
        };
        let pole = context.locate(world, self.pole, None);
        let ends = world.object(context.root).zip(world.object(self.target)).filter(|_| self.match_rotation);
        context.pose.partly(self.weight, limb, |pose| {
            pose.reach(limb, target, pole, bend);
            ends.inspect(|(root, target)| pose.set_rotation(end, root.rotation().inverse() * target.rotation()));
        });
        Ok(())
    }
}
