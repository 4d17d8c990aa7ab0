//! Turning a head towards something.

use std::f32::consts::{PI, TAU};

use glam::{EulerRot, Quat, Vec2, Vec3, vec2};
use orogen_core::{Component, GameObject, Reflect, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{IkContext, Solver, check_point, check_share};
use crate::fault::{Checked, Fault, FaultPath, require};

/// Turns the head of the `model` on its object towards an object or a point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct LookAtIk {
    /// The object to look at. Default: none.
    pub target: GameObject,
    /// The point to look at, in the space of `target` or else in the world. Default: the origin of `target`, or ahead.
    #[schemars(with = "Option<[f32; 3]>")]
    pub point: Option<Vec3>,
    /// The fraction of the turn to make, 0 to 1. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub weight: f32,
    /// The one node to turn, which looks along the model's −Z at rest. Default: a humanoid's head, neck and chest.
    #[schemars(extend("x-names" = "node"))]
    pub bone: Option<String>,
    /// The share of the turn that a humanoid's chest makes. Default: 0.25.
    #[schemars(range(min = 0, max = 1))]
    pub body: f32,
    /// The largest turn, in degrees. A target that is more than 45° beyond it is ignored. Default: 80.
    #[schemars(range(min = 0, max = 180))]
    pub max_angle: f32,
    /// The turning speed, in degrees a second. Default: 360.
    #[schemars(range(min = 0))]
    pub speed: f32,
    /// Written in each frame: the degrees that the head has turned to the left, and up.
    pub turn: Option<[f32; 2]>,
}

impl Default for LookAtIk {
    fn default() -> Self {
        let target = GameObject::NONE;
        Self { target, point: None, weight: 1.0, bone: None, body: 0.25, max_angle: 80.0, speed: 360.0, turn: None }
    }
}

impl Component for LookAtIk {
    fn check(&self) -> Result<(), String> {
        check_share(self.weight, "weight")
            .and(check_share(self.body, "body"))
            .and(check_point(self.point))
            .and(require((0.0..=180.0).contains(&self.max_angle), "it must be from 0 to 180").at("max_angle"))
            .and(require((0.0..=1e9).contains(&self.speed), "it must be from 0 to 1,000,000,000").at("speed"))
            .and(require(self.turn.iter().flatten().all(|it| it.abs() <= 360.0), "it must be within ±360").at("turn"))
            .map_err(|fault| fault.to_string())
    }
}

/// Returns a direction's yaw to the left of −Z and its pitch upwards, in radians.
fn bearing(way: Vec3) -> Vec2 {
    vec2((-way.x).atan2(-way.z), way.y.atan2(way.with_y(0.0).length()))
}

fn looking(bearing: Vec2) -> Quat {
    Quat::from_euler(EulerRot::YXZ, bearing.x, bearing.y, 0.0)
}

impl Solver for LookAtIk {
    const NAME: &'static str = "look_at_ik";

    fn solve(&mut self, world: &mut World, context: &mut IkContext) -> Checked {
        let (skeleton, target) = (context.skeleton, context.locate(world, self.target, self.point));
        let (pose, humanoid) = (&mut context.pose, skeleton.humanoid());
        let head = match (&self.bone, humanoid) {
            (Some(bone), _) => skeleton.bone(bone).at("bone")?,
            (None, Some(humanoid)) => humanoid.head,
            (None, None) => return Err(Fault::new("the model is not a humanoid, so name the node to turn")).at("bone"),
        };
        let facing = humanoid.map_or(Quat::IDENTITY, |humanoid| humanoid.facing);
        let (before, eye) = (pose.rotation(head), pose.position(head));
        let now = bearing(before * skeleton.rest_rotation(head).inverse() * facing * Vec3::NEG_Z);
        let wanted = target.map_or(Vec2::ZERO, |target| {
            let turn = bearing(target - eye) - now;
            turn.with_x((turn.x + PI).rem_euclid(TAU) - PI).map(f32::to_degrees)
        });
        let wanted = if wanted.length() <= self.max_angle + 45.0 { wanted } else { Vec2::ZERO };
        let wanted = wanted.clamp_length_max(self.max_angle) * self.weight;
        let step = self.speed * context.delta.unwrap_or(0.0);
        let turn = self.turn.map_or(wanted, |turn| Vec2::from(turn).move_towards(wanted, step));
        self.turn = Some(turn.into());
        if turn == Vec2::ZERO {
            return Ok(());
        }
        let part = |share: f32| looking(now + turn.map(f32::to_radians) * share) * looking(now).inverse();
        if let Some(humanoid) = humanoid.filter(|_| self.bone.is_none()) {
            let neck = humanoid.neck.first().map(|neck| (*neck, pose.rotation(*neck)));
            pose.turn(humanoid.chest(), part(self.body));
            neck.inspect(|(neck, before)| pose.set_rotation(*neck, part(self.body.midpoint(1.0)) * *before));
        }
        pose.set_rotation(head, part(1.0) * before);
        Ok(())
    }
}
