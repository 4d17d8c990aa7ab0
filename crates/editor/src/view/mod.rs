//! Viewing the scene: the editor's camera, the pointer, and the toolbar's view settings.

mod camera;
pub mod guides;
mod nearest;
pub mod pick;

use egui::{Color32, Modifiers, Painter, Pos2, Rect, Shape, vec2};
use glam::{DVec3, UVec2, Vec2, Vec3};
use orogen::{GameObject, Quality, ViewMode, World};

pub(crate) use camera::{Eye, Lens};
pub(crate) use nearest::Nearest;

/// The texture that the scene is rendered to. It is the first one that the display registers.
pub(crate) const PICTURE: egui::TextureId = egui::TextureId::User(0);

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Overlays {
    pub colliders: bool,
    pub navigation: bool,
    pub icons: bool,
    pub grid: bool,
    pub hud: bool,
}

pub(crate) struct View {
    /// Where the viewport last was.
    pub rect: Rect,
    /// The viewport's size in pixels, if it was shown in this frame. `screen` is its size when it was last shown.
    pub size: Option<UVec2>,
    pub screen: UVec2,
    pub tool: &'static str,
    pub mode: ViewMode,
    /// The quality preset. `None` picks one that suits the GPU.
    pub quality: Option<Quality>,
    pub shows: Overlays,
    pub resets_layout: bool,
}

impl Default for View {
    fn default() -> Self {
        Self {
            rect: Rect::from_min_size(Pos2::ZERO, vec2(1280.0, 720.0)),
            size: None,
            screen: UVec2::new(1280, 720),
            tool: "Move",
            mode: ViewMode::Lit,
            quality: None,
            shows: Overlays { colliders: false, navigation: false, icons: true, grid: true, hud: false },
            resets_layout: false,
        }
    }
}

/// The mouse in the viewport, as a [`Tool`](crate::Tool) sees it.
#[derive(Clone, Copy)]
pub struct Pointer {
    /// The pointer's position, in egui points.
    pub at: Pos2,
    /// The modifier keys that are held.
    pub modifiers: Modifiers,
    /// Whether the pointer is over the viewport with no gesture in progress. A tool should then preview what a press
    /// would do.
    pub is_hovering: bool,
    /// Whether the tool has handled a press that has not been released yet.
    pub is_dragging: bool,
    /// Whether the pointer has moved since the last frame.
    pub has_moved: bool,
    /// The time since the last frame, in seconds.
    pub seconds: f32,
    pub(crate) lens: Lens,
}

impl Pointer {
    /// Returns the terrain point under the pointer. A hole counts as ground.
    pub fn ground(&self, world: &World) -> Option<DVec3> {
        pick::ground(world, self.lens.position, self.lens.ray(self.at), true).map(|(_, point)| point)
    }

    /// Returns the mesh or terrain under the pointer, and the hit point.
    pub fn object(&self, world: &World) -> Option<(GameObject, DVec3)> {
        pick::anything(world, self.lens.position, self.lens.ray(self.at), |_| true)
    }

    /// Projects a world position to the screen. Returns `None` if it is behind the camera.
    pub fn on_screen(&self, point: DVec3) -> Option<Pos2> {
        self.lens.project(point)
    }

    /// Draws a line through points of the world, with a dark edge.
    pub fn paint_line(&self, painter: &Painter, points: impl IntoIterator<Item = DVec3>, color: Color32) {
        let points = Vec::from_iter(points.into_iter().map(|point| self.on_screen(point)));
        for run in points.split(Option::is_none) {
            let run = Vec::from_iter(run.iter().flatten().copied());
            painter.extend([(3.5, Color32::from_black_alpha(70)), (1.8, color)].map(|it| Shape::line(run.clone(), it)));
        }
    }

    /// Draws a circle that lies on the ground.
    pub fn paint_ring(&self, painter: &Painter, world: &World, center: DVec3, radius: f32, color: Color32) {
        let point = |step: u8| {
            let offset = Vec2::from_angle(std::f32::consts::TAU * f32::from(step) / 64.0) * radius;
            let level = center + Vec3::new(offset.x, 0.0, offset.y).as_dvec3();
            pick::ground_under(world, level).unwrap_or(level)
        };
        self.paint_line(painter, (0..=64).map(point), color);
    }
}
