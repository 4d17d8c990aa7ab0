//! Cameras that follow a character and stay out of walls and the ground.

use glam::{DVec3, Quat, Vec3};
use orogen_core::{Behaviour, GameObject, LayerMask, Object, Reflect, World, euler_degrees, to_euler_degrees};
use orogen_scene::Camera;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::prelude::*;
use crate::{are_amounts, require};

/// A camera rig that puts its object at a character's eyes, and turns with the `look` action.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct FirstPersonCamera {
    /// The object to follow.
    /// Default: the character above it in the hierarchy, or else the `player`, or else any character.
    pub target: GameObject,
    /// Metres above the target's origin. Default: 0.15 below the top of its `character_controller`, or 1.65.
    #[schemars(range(min = 0))]
    pub height: Option<f32>,
    /// The heading in degrees about Y, updated as the camera turns.
    /// Default: as its object or else its target starts out.
    pub yaw: Option<f32>,
    /// The angle in degrees above the horizon, updated as the camera turns. Default: 0.
    #[schemars(range(min = -89, max = 89))]
    pub pitch: f32,
    /// Multiplies `look`. Default: 1.
    pub sensitivity: f32,
    /// Whether the camera locks the cursor. If so, it turns only while the cursor stays locked. Default: true.
    pub lock_cursor: bool,
}

impl Default for FirstPersonCamera {
    fn default() -> Self {
        Self { target: GameObject::NONE, height: None, yaw: None, pitch: 0.0, sensitivity: 1.0, lock_cursor: true }
    }
}

/// A camera rig that stays behind a character, and orbits it with the `look` action. When something is in the way, the
/// camera moves closer at once and then eases back out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct ThirdPersonCamera {
    /// The object to follow.
    /// Default: the character above it in the hierarchy, or else the `player`, or else any character.
    pub target: GameObject,
    /// The distance in metres behind the pivot, which is the point that the camera orbits. Default: 4.5.
    #[schemars(range(min = 0))]
    pub distance: f32,
    /// The pivot's height in metres above the target's origin.
    /// Default: 0.3 below the top of its `character_controller`, or 1.5.
    #[schemars(range(min = 0))]
    pub height: Option<f32>,
    /// Metres to the right, for a view over the shoulder. Default: 0.
    pub side: f32,
    /// The heading in degrees about Y, updated as the camera turns.
    /// Default: as its object or else its target starts out.
    pub yaw: Option<f32>,
    /// The angle in degrees above the horizon, updated as the camera turns. Default: −15.
    #[schemars(range(min = -89, max = 89))]
    pub pitch: f32,
    /// Multiplies `look`. Default: 1.
    pub sensitivity: f32,
    /// Whether the camera locks the cursor. If so, it turns only while the cursor stays locked. Default: true.
    pub lock_cursor: bool,
    /// The layers that the camera collides with. Default: all.
    pub obstacles: LayerMask,
    /// The fraction of `distance` by which obstacles have pushed the camera in.
    #[serde(skip)]
    #[doc(hidden)]
    pub pushed_in: f32,
}

impl Default for ThirdPersonCamera {
    fn default() -> Self {
        Self {
            target: GameObject::NONE,
            distance: 4.5,
            height: None,
            side: 0.0,
            yaw: None,
            pitch: -15.0,
            sensitivity: 1.0,
            lock_cursor: true,
            obstacles: LayerMask::ALL,
            pushed_in: 0.0,
        }
    }
}

/// Returns the object that a camera with this `target` follows.
pub(super) fn followed(world: &World, camera: GameObject, target: GameObject) -> Option<GameObject> {
    if target != GameObject::NONE {
        return world.exists(target).then_some(target);
    }
    let above = crate::frame::lineage(world, camera).skip(1).find(|object| object.has::<CharacterController>());
    above
        .map(|object| object.id())
        .or_else(|| world.find_with::<Player>())
        .or_else(|| world.find_with::<CharacterController>())
}

/// The settings that the first-person and third-person cameras share.
struct Head<'a> {
    target: GameObject,
    height: Option<f32>,
    /// How far the default height is below the top of the capsule, in metres.
    below_crown: f32,
    yaw: &'a mut Option<f32>,
    pitch: &'a mut f32,
    sensitivity: f32,
    lock_cursor: bool,
    obstacles: LayerMask,
}

impl Head<'_> {
    /// Applies the player's input if `looks` is set. Returns the pivot above the target, the rotation, and the filter
    /// for obstacles.
    fn aim(self, me: &mut Object, looks: bool) -> Option<(DVec3, Quat, QueryFilter)> {
        let (own, target) = (me.id(), followed(me.world, me.id(), self.target)?);
        if crate::frame::lineage(me.world, target).any(|above| above.id() == own) {
            crate::fail(me.world, own, "camera", "it would follow itself; put it on an object of its own");
            return None;
        }
        let target = me.world.object(target)?;
        let start = if me.local().rotation == Quat::IDENTITY { target.rotation() } else { me.rotation() };
        let yaw = self.yaw.get_or_insert_with(|| to_euler_degrees(start).y);
        if looks && me.time().scale() > 0.0 && (me.input().cursor_locked() || !self.lock_cursor) {
            let turn = me.input().vector("look") * self.sensitivity;
            (*yaw, *self.pitch) = ((*yaw - turn.x) % 360.0, (*self.pitch + turn.y).clamp(-89.0, 89.0));
        }
        let crown = target.get::<CharacterController>().map_or(1.8, |body| body.height.max(2.0 * body.radius));
        let height = self.height.unwrap_or((crown - self.below_crown).max(0.5 * crown)) * target.scale().y.abs();
        // Under a low ceiling the capsule is shorter than its settings say.
        let state = crate::sim::simulation(me.world).and_then(|all| all.characters.get(&target.id()));
        let height = height * state.map_or(1.0, |state| state.size.height / state.wanted.height);
        let (up, filter) = (Vec3::Y * 0.5 * height, QueryFilter::from(self.obstacles).ignoring(target.id()));
        let middle = target.precise_position() + up.as_dvec3();
        Some((
            middle + (up * free_share(me, middle, up, filter)).as_dvec3(),
            euler_degrees([*self.pitch, *yaw, 0.0]),
            filter,
        ))
    }
}

/// Returns the fraction of a move that the camera can make before its near plane would cut into something.
fn free_share(me: &mut Object, from: DVec3, by: Vec3, filter: QueryFilter) -> f32 {
    /// The aspect ratio of the widest common screens.
    const ASPECT: f32 = 2.4;

    let (near, fov) = me.get::<Camera>().map_or((0.1, 60.0), |camera| (camera.near, camera.fov));
    let corner = near * ((0.5 * f32::to_radians(fov)).tan() * ASPECT.hypot(1.0)).hypot(1.0);
    let hit = me.world.precise_shape_cast(Volume::Sphere(corner.clamp(0.01, 1.0)), from, by, by.length(), filter);
    hit.map_or(1.0, |hit| hit.distance / by.length())
}

fn lock_cursor(me: &mut Object, wanted: bool, locked: bool) {
    if wanted {
        me.world.input.set_cursor_locked(locked);
    }
}

fn check_view(height: Option<f32>, yaw: Option<f32>, pitch: f32, sensitivity: f32) -> Result<(), String> {
    require([
        (are_amounts([height.unwrap_or(0.0)]), "`height` must be finite and not negative"),
        (yaw.is_none_or(f32::is_finite) && pitch.abs() <= 89.0, "`yaw` must be finite, and `pitch` within ±89 degrees"),
        (sensitivity.abs() <= 1000.0, "`sensitivity` must be within ±1,000"),
    ])
}

impl FirstPersonCamera {
    fn follow(&mut self, me: &mut Object, looks: bool) {
        let Self { target, height, sensitivity, lock_cursor, .. } = *self;
        let (yaw, pitch, obstacles) = (&mut self.yaw, &mut self.pitch, LayerMask::ALL);
        let head = Head { target, height, below_crown: 0.15, yaw, pitch, sensitivity, lock_cursor, obstacles };
        if let Some((eyes, rotation, _)) = head.aim(me, looks) {
            me.set_precise_position(eyes);
            me.set_rotation(rotation);
        }
    }
}

impl Behaviour for FirstPersonCamera {
    fn start(&mut self, me: &mut Object) {
        lock_cursor(me, self.lock_cursor, true);
        self.follow(me, false);
    }

    fn late_update(&mut self, me: &mut Object) {
        self.follow(me, true);
    }

    fn on_destroy(&mut self, me: &mut Object) {
        lock_cursor(me, self.lock_cursor, false);
    }

    fn check(&self) -> Result<(), String> {
        check_view(self.height, self.yaw, self.pitch, self.sensitivity)
    }
}

impl ThirdPersonCamera {
    /// The time constant of easing back out: the camera recovers 63% of the distance in this many seconds.
    const EASING: f32 = 0.3;

    fn follow(&mut self, me: &mut Object, looks: bool) {
        let Self { target, height, sensitivity, lock_cursor, obstacles, .. } = *self;
        let (yaw, pitch) = (&mut self.yaw, &mut self.pitch);
        let head = Head { target, height, below_crown: 0.3, yaw, pitch, sensitivity, lock_cursor, obstacles };
        let Some((pivot, rotation, filter)) = head.aim(me, looks) else { return };
        let arm = rotation * Vec3::new(self.side, 0.0, self.distance);
        let eased = self.pushed_in * (-me.time().unscaled_delta() / Self::EASING).exp();
        self.pushed_in = eased.max(1.0 - free_share(me, pivot, arm, filter));
        me.set_precise_position(pivot + (arm * (1.0 - self.pushed_in)).as_dvec3());
        me.set_rotation(rotation);
    }
}

impl Behaviour for ThirdPersonCamera {
    fn start(&mut self, me: &mut Object) {
        lock_cursor(me, self.lock_cursor, true);
        self.follow(me, false);
    }

    fn late_update(&mut self, me: &mut Object) {
        self.follow(me, true);
    }

    fn on_destroy(&mut self, me: &mut Object) {
        lock_cursor(me, self.lock_cursor, false);
    }

    fn keep_unsaved(&mut self, old: &mut Self) {
        self.pushed_in = old.pushed_in;
    }

    fn check(&self) -> Result<(), String> {
        require([(
            are_amounts([self.distance, self.side.abs()]),
            "`distance` and `side` must be finite, and `distance` not negative",
        )])?;
        check_view(self.height, self.yaw, self.pitch, self.sensitivity)
    }
}
