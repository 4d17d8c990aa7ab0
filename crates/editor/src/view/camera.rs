//! The editor's own camera: flying, orbiting, panning and focusing.

use egui::{Key, PointerButton, Pos2, Rect, Response, Ui, vec2};
use orogen::prelude::*;
use orogen::{Aabb, ObjectRef, Viewpoint};

use super::pick;
use crate::document::bounds_of;

const FOV: f32 = 50.0;

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Eye {
    pub position: DVec3,
    /// The yaw and the pitch are in degrees.
    pub yaw: f32,
    pub pitch: f32,
    /// The distance to the orbit pivot, in metres. It also sets the camera's speed.
    distance: f32,
    /// Multiplies the speed of flight.
    haste: f32,
}

impl Default for Eye {
    fn default() -> Self {
        Self { position: DVec3::ZERO, yaw: 30.0, pitch: -25.0, distance: 20.0, haste: 1.0 }.around(DVec3::ZERO)
    }
}

impl Eye {
    pub fn rotation(&self) -> Quat {
        euler_degrees([self.pitch, self.yaw, 0.0])
    }

    pub fn pivot(&self) -> DVec3 {
        self.position - (self.rotation() * Vec3::Z * self.distance).as_dvec3()
    }

    fn around(self, pivot: DVec3) -> Self {
        Self { position: pivot + (self.rotation() * Vec3::Z * self.distance).as_dvec3(), ..self }
    }

    /// Looks at the same point from another side.
    pub fn turn_to(&mut self, yaw: f32, pitch: f32) {
        *self = Self { yaw, pitch: pitch.clamp(-90.0, 90.0), ..*self }.around(self.pivot());
    }

    /// Moves the camera so that `bounds`, which are relative to `origin`, fill the view.
    pub fn frame(&mut self, origin: DVec3, bounds: Aabb) {
        let radius = Some(bounds.half_size().length()).filter(|radius| radius.is_normal()).unwrap_or(2.5);
        self.distance = radius.min(1e8) / (FOV / 2.0).to_radians().sin() * if radius > 50.0 { 0.7 } else { 1.5 };
        *self = self.around(origin + bounds.center().as_dvec3());
    }

    /// Returns a view of the character that the scene's camera follows, or else an overview of the scene.
    pub fn overlooking(world: &World) -> Self {
        let has_content = world.find_with::<MeshRenderer>().or(world.find_with::<Terrain>()).is_some();
        let follows = |it: &ObjectRef| it.has::<ThirdPersonCamera>() || it.has::<FirstPersonCamera>();
        let camera = world.find_with::<Camera>().and_then(|camera| world.object(camera));
        let character = world.find_with::<Player>().or(world.find_with::<CharacterController>());
        let (mut eye, player) =
            (Self::default(), camera.filter(follows).and(character).and_then(|it| world.object(it)));
        let built = || Vec::from_iter(world.each::<MeshRenderer>().map(|(object, _)| object));
        match player.map(|player| player.precise_position()) {
            _ if !has_content => {}
            Some(at) => eye.visit(at.with_y(world.precise_height_at(at.x, at.z).unwrap_or(at.y).max(at.y)), 5.0),
            None => {
                eye.survey(world, &[]);
                // On a large landscape, frame the meshes instead of the whole terrain.
                if eye.distance > 2000.0 && world.find_with::<MeshRenderer>().is_some() {
                    eye.survey(world, &built());
                }
            }
        }
        eye
    }

    /// Frames the area within `radius` metres of a point.
    pub fn visit(&mut self, point: DVec3, radius: f32) {
        self.frame(point, Aabb::new([-radius, 0.0, 0.0], [radius, 0.0, 0.0]));
    }

    /// Lifts the camera if it has passed through the ground since `before`. It can still fly down through a hole.
    pub fn keep_above_ground(&mut self, before: DVec3, world: &World) {
        let ground = |at: DVec3| world.precise_height_at(at.x, at.z);
        if self.position != before && ground(before).is_some_and(|height| before.y > height) {
            let clearance = f64::from(self.distance / 10.0).min(0.5);
            self.position.y = ground(self.position).map_or(self.position.y, |it| self.position.y.max(it + clearance));
        }
    }

    /// Frames these objects, or the whole scene if there are none.
    pub fn focus(&mut self, world: &World, objects: &[GameObject]) {
        let objects = if objects.is_empty() { world.roots().collect() } else { objects.to_vec() };
        let positions = || objects.iter().filter_map(|&id| Some(world.object(id)?.precise_position()));
        let Some(first) = positions().next() else { return };
        let curves = objects.iter().filter_map(|&id| world.curve(id)).flat_map(|curve| curve.points().iter().copied());
        let origins = Aabb::around(positions().chain(curves).map(|position| (position - first).as_vec3()));
        let bounds = Some(bounds_of(world, first, &objects)).filter(|bounds| !bounds.is_empty()).unwrap_or(origins);
        if !bounds.is_empty() {
            self.frame(first, bounds);
        }
    }

    /// Frames like `focus`, but shows only the middle of a landscape so large that it would be lost in haze.
    pub fn survey(&mut self, world: &World, objects: &[GameObject]) {
        const FARTHEST: f32 = 15_000.0;

        self.focus(world, objects);
        let pivot = self.pivot();
        if let Some(height) = world.precise_height_at(pivot.x, pivot.z).filter(|_| self.distance > FARTHEST) {
            self.visit(pivot.with_y(height), 3500.0);
        }
    }

    /// Returns the world position and the object under a viewport point. If the ray hits nothing, the position is on
    /// the ground plane, or else in the air.
    pub fn spot(&self, world: &World, viewport: Rect, at: Pos2) -> (DVec3, Option<GameObject>) {
        let hit = pick::anything(world, self.position, self.lens(viewport).ray(at), |_| true);
        hit.map_or_else(|| (self.open_spot(viewport, at), None), |(object, point)| (point, Some(object)))
    }

    pub fn open_spot(&self, viewport: Rect, at: Pos2) -> DVec3 {
        let (lens, distance) = (self.lens(viewport), f64::from(self.distance));
        let level = lens.on_plane(at, DVec3::ZERO, Vec3::Y).filter(|it| it.distance(lens.position) < 8.0 * distance);
        level.unwrap_or(lens.position + lens.ray(at).as_dvec3() * distance)
    }

    /// Returns the same view in the local space of this position and rotation.
    pub fn relative_to(self, position: DVec3, rotation: Quat) -> Self {
        let ahead = rotation.inverse() * self.rotation() * Vec3::NEG_Z;
        let (yaw, pitch) = ((-ahead.x).atan2(-ahead.z).to_degrees(), ahead.y.clamp(-1.0, 1.0).asin().to_degrees());
        Self { position: rotation.inverse().as_dquat() * (self.position - position), yaw, pitch, ..self }
    }

    /// Returns the viewpoint to render from. It uses the exposure of the scene's own camera.
    pub fn viewpoint(&self, world: &World, shows_hud: bool, layers: LayerMask) -> Viewpoint {
        let own =
            world.find_with::<Camera>().and_then(|object| world.get::<Camera>(object)).cloned().unwrap_or_default();
        let Camera { exposure, auto_exposure, tone_mapping, grading, bloom, .. } = own;
        let camera = Camera {
            exposure,
            auto_exposure,
            tone_mapping,
            grading,
            bloom,
            layers,
            near: (self.distance / 50.0).min(0.1),
            ..Camera::perspective(FOV)
        };
        Viewpoint { position: self.position, rotation: self.rotation(), camera, shows_hud }
    }

    pub fn lens(&self, rect: Rect) -> Lens {
        Lens {
            rect,
            position: self.position,
            rotation: self.rotation(),
            focal: rect.height() / 2.0 / (FOV / 2.0).to_radians().tan(),
        }
    }

    /// Handles flying, orbiting, panning and zooming. Returns whether the camera is using the pointer.
    pub fn navigate(&mut self, ui: &Ui, response: &Response, world: &World) -> bool {
        const DEGREES_PER_POINT: f32 = 0.22;

        let holds =
            |button| response.is_pointer_button_down_on() && ui.input(|input| input.pointer.button_down(button));
        let (modifiers, wheel, seconds) =
            ui.input(|it| (it.modifiers, it.smooth_scroll_delta().y, it.stable_dt.min(0.25)));
        let (is_flying, is_panning) = (holds(PointerButton::Secondary), holds(PointerButton::Middle));
        let is_orbiting = holds(PointerButton::Primary) && modifiers.alt;
        let (drag, lens, rotation) = (response.drag_delta(), self.lens(response.rect), self.rotation());
        let ground = |way: Vec3| {
            world.precise_raycast_ground(lens.position, way).map(|hit| lens.offset(hit.point).length().max(0.5))
        };

        if is_flying {
            (self.yaw, self.pitch) =
                (self.yaw - drag.x * DEGREES_PER_POINT, (self.pitch - drag.y * DEGREES_PER_POINT).clamp(-90.0, 90.0));
            self.haste = (self.haste * (wheel * 0.005).exp()).clamp(0.01, 100.0);
            let axis = |less, more| ui.input(|input| f32::from(input.key_down(more)) - f32::from(input.key_down(less)));
            let way =
                rotation * Vec3::new(axis(Key::A, Key::D), 0.0, axis(Key::W, Key::S)) + Vec3::Y * axis(Key::Q, Key::E);
            let pace = ground(Vec3::NEG_Y).map_or(0.6 * self.distance, |height| 8.0 + height);
            self.position += (way * pace * self.haste * seconds * if modifiers.shift { 4.0 } else { 1.0 }).as_dvec3();
            self.distance = ground(rotation * Vec3::NEG_Z).unwrap_or(self.distance);
            ui.ctx().request_repaint();
        } else if is_orbiting {
            self.turn_to(self.yaw - drag.x * 2.0 * DEGREES_PER_POINT, self.pitch - drag.y * 2.0 * DEGREES_PER_POINT);
        } else if is_panning {
            self.position += (rotation * Vec3::new(-drag.x, drag.y, 0.0) * self.distance / lens.focal).as_dvec3();
        } else if let Some(pointer) = response.hover_pos().filter(|_| wheel != 0.0) {
            // Zoom towards the ground under the pointer, by a fraction of the distance.
            let (way, kept) = (lens.ray(pointer), (-wheel * 0.004).exp());
            self.position += (way * ground(way).unwrap_or(self.distance) * (1.0 - kept)).as_dvec3();
            self.distance = (ground(rotation * Vec3::NEG_Z).unwrap_or(self.distance) * kept).clamp(0.01, 1e8);
        }
        is_flying || is_orbiting || is_panning
    }
}

/// The projection between world space and the viewport's egui points.
#[derive(Clone, Copy)]
pub(crate) struct Lens {
    pub rect: Rect,
    pub position: DVec3,
    pub rotation: Quat,
    /// The focal length: egui points per metre, at a distance of one metre.
    focal: f32,
}

impl Lens {
    /// Returns the vector from the camera to a point.
    pub fn offset(&self, point: DVec3) -> Vec3 {
        (point - self.position).as_vec3()
    }

    /// Projects a world position to the viewport. Returns `None` if it is behind the camera.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let seen = self.rotation.inverse() * self.offset(point);
        (seen.z < -1e-3).then(|| self.rect.center() + vec2(seen.x, -seen.y) * self.focal / -seen.z)
    }

    pub fn ray(&self, at: Pos2) -> Vec3 {
        let from_middle = at - self.rect.center();
        self.rotation * Vec3::new(from_middle.x, -from_middle.y, -self.focal).normalize()
    }

    pub fn metres_per_point(&self, at: DVec3) -> f32 {
        self.offset(at).dot(self.rotation * Vec3::NEG_Z) / self.focal
    }

    /// Returns where the ray through `at` hits a plane in front of the camera.
    pub fn on_plane(&self, at: Pos2, point: DVec3, normal: Vec3) -> Option<DVec3> {
        let way = self.ray(at);
        let distance = self.offset(point).dot(normal) / way.dot(normal);
        (distance > 0.0 && way.dot(normal).abs() > 0.01).then(|| self.position + (way * distance).as_dvec3())
    }
}
