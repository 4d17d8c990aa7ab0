//! Planting a humanoid's feet on the ground.

use glam::{Quat, Vec3, vec3};
use orogen_core::{Component, GameObject, Reflect, SolidRay, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{IkContext, Solver, check_share};
use crate::fault::{Checked, Fault, FaultPath, require};
use crate::humanoid::NOT_HUMANOID;
use crate::posing::arc;

/// Plants the feet of the humanoid `model` on its object on slopes and stairs, and lowers its hips so that both reach.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct FootIk {
    /// The strength of the effect, 0 to 1. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub weight: f32,
    /// The most that the ground may be above or below the model's origin, as a share of a leg's length. Default: 0.6.
    #[schemars(range(min = 0, max = 1))]
    pub reach: f32,
    /// Written in each frame: the ground plane under each foot, as its slope along X, its height at the origin and its
    /// slope along Z.
    #[schemars(with = "Vec<[f32; 3]>")]
    pub ground: Vec<Vec3>,
}

impl Default for FootIk {
    fn default() -> Self {
        Self { weight: 1.0, reach: 0.6, ground: Vec::new() }
    }
}

impl Component for FootIk {
    fn check(&self) -> Result<(), String> {
        let is_sound = self.ground.iter().all(|plane| plane.abs().cmple(Vec3::splat(1e9)).all());
        let ground = require(is_sound, "its numbers must be finite").at("ground");
        check_share(self.weight, "weight")
            .and(check_share(self.reach, "reach"))
            .and(ground)
            .map_err(|it| it.to_string())
    }
}

/// The most that a plane's coefficients change in a second. Easing the plane lets a foot follow a slope with no lag,
/// without jumping at a stair.
const EASING: f32 = 4.0;
/// The normal's Y on the steepest ground that a foot lies flat on, which is 50°.
const STEEPEST: f32 = 0.64;

fn height(plane: Vec3, at: Vec3) -> f32 {
    plane.dot(at.with_y(1.0))
}

impl IkContext<'_> {
    /// Raycasts for the ground plane over or under a point, within `reach` of the origin's height.
    fn ground(&self, world: &mut World, at: Vec3, reach: f32) -> Option<Vec3> {
        let from = self.to_world.transform_point3(at.with_y(reach).as_dvec3());
        let by = (self.to_world.matrix3.y_axis * f64::from(-2.0 * reach)).as_vec3();
        let ray = Some(SolidRay { from, by, ignore: [self.root, GameObject::NONE] });
        let ray = ray.filter(|_| from.is_finite() && by.length().is_normal())?;
        // A ray that starts inside a wall has found no ground.
        let (distance, normal) = world.cast_at_solids(ray).filter(|(distance, _)| *distance > 0.0)?;
        let normal = (self.to_world.matrix3.transpose() * normal.as_dvec3()).normalize_or_zero().as_vec3();
        let rise = if normal.y >= STEEPEST { -normal.with_y(0.0) / normal.y } else { Vec3::ZERO };
        Some(rise.with_y(reach - 2.0 * reach * distance / by.length() - rise.dot(at)))
    }
}

impl Solver for FootIk {
    const NAME: &'static str = "foot_ik";

    fn solve(&mut self, world: &mut World, context: &mut IkContext) -> Checked {
        let humanoid = context.skeleton.humanoid().ok_or_else(|| Fault::new(NOT_HUMANOID))?;
        if self.weight == 0.0 {
            self.ground.clear();
            return Ok(());
        }
        let (leg_length, feet) = (humanoid.leg_length(), humanoid.legs.map(|leg| leg[2]));
        let ankles = feet.map(|foot| context.pose.position(foot));
        let known = <[Vec3; 2]>::try_from(&self.ground[..]).ok();
        let mut look = || {
            let found = [0, 1].map(|side| {
                let toes = humanoid.frame(&context.pose, feet[side]) * Vec3::Z * 0.9 * humanoid.foot(side).min.z;
                let points = [ankles[side], ankles[side] + toes];
                // If the toes are over a higher stair, the whole foot stands on that stair.
                let [heel, toe] = points.map(|point| context.ground(world, point, self.reach * leg_length));
                let is_higher = |toe: &Vec3| {
                    heel.is_none_or(|heel| {
                        points.iter().all(|at| height(*toe, *at) > height(heel, *at) + 0.02 * leg_length)
                    })
                };
                toe.filter(is_higher).or(heel)
            });
            // If the ground is well below both feet, the character is in the air.
            let is_near =
                |side: usize| found[side].is_some_and(|it| height(it, ankles[side]).max(it.y) > -0.25 * leg_length);
            found.map(|plane| plane.filter(|_| is_near(0) || is_near(1)).unwrap_or_default())
        };
        let planes = match (known, context.delta) {
            (None, _) => look(),
            (Some(known), None) => known,
            (Some(known), Some(delta)) => {
                let found = look();
                [0, 1].map(|side| known[side].move_towards(found[side], EASING * delta))
            }
        };
        self.ground.clear();
        self.ground.extend(planes);

        let steps = [0, 1].map(|side| {
            let (plane, ankle, at_rest) = (planes[side], ankles[side], humanoid.rest[feet[side]].y);
            let normal = vec3(-plane.x, 1.0, -plane.z).normalize();
            // Keep the ankle as far from a slope as it was from level ground.
            let rise = (height(plane, ankle) + at_rest * (1.0 / normal.y - 1.0)).clamp(-leg_length, leg_length);
            let planted = (1.5 - (ankle.y - at_rest) / (0.25 * leg_length)).clamp(0.0, 1.0);
            (rise * self.weight, Quat::IDENTITY.slerp(arc(Vec3::Y, normal), planted * self.weight))
        });
        if steps.iter().all(|(rise, tilt)| rise.abs() < 1e-4 * leg_length && tilt.xyz().length() < 1e-4) {
            return Ok(());
        }
        let pose = &mut context.pose;
        pose.set_position(humanoid.hips, pose.position(humanoid.hips) + Vec3::Y * steps[0].0.min(steps[1].0).min(0.0));
        for ((leg, ankle), (rise, tilt)) in humanoid.legs.into_iter().zip(ankles).zip(steps) {
            let foot = pose.rotation(leg[2]);
            pose.reach(leg, ankle + Vec3::Y * rise, None, humanoid.bend(pose, leg[0]));
            pose.set_rotation(leg[2], tilt * foot);
        }
        Ok(())
    }
}
