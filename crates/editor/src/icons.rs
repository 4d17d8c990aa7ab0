//! Vector icons, drawn on a 16 × 16 grid.

use egui::{Color32, Painter, Rect, Response, Shape, Stroke, Ui, vec2};
use orogen::{
    AudioSource, Camera, CharacterController, Decal, DryVolume, HudRect, HudText, Light, LightKind, MeshRenderer,
};
use orogen::{ModelInstance, ObjectRef, ParticleSystem, Player, PrefabInstance, Script, Terrain, Water};
use orogen_scene::editing::is_faulty;

use crate::document::FileUse;
use crate::theme;

enum Mark {
    /// A polyline through these X, Y pairs.
    Line(&'static [u8]),
    /// A convex shape with these corners.
    Fill(&'static [u8]),
    /// A circle's X, Y and radius.
    Ring(u8, u8, u8),
}
use Mark::{Fill, Line, Ring};

#[derive(Clone, Copy)]
pub(crate) struct Icon(&'static [Mark]);

#[rustfmt::skip]
impl Icon {
    pub const EMPTY: Self = Self(&[Line(&[8, 5, 8, 11]), Line(&[5, 8, 11, 8])]);
    pub const MESH: Self = Self(&[Line(&[8, 8, 2, 5, 8, 2, 14, 5, 8, 8, 8, 15]), Line(&[2, 5, 2, 12, 8, 15, 14, 12, 14, 5])]);
    pub const PREFAB: Self = Self(&[Fill(&[2, 5, 8, 2, 14, 5, 8, 8]), Line(&[2, 5, 2, 12, 8, 15, 14, 12, 14, 5]), Line(&[8, 8, 8, 15])]);
    pub const SUN: Self = Self(&[
        Ring(8, 8, 3), Line(&[8, 1, 8, 3]), Line(&[8, 13, 8, 15]), Line(&[1, 8, 3, 8]), Line(&[13, 8, 15, 8]),
        Line(&[3, 3, 4, 4]), Line(&[12, 12, 13, 13]), Line(&[3, 13, 4, 12]), Line(&[12, 4, 13, 3]),
    ]);
    pub const LAMP: Self = Self(&[Ring(8, 6, 4), Line(&[6, 10, 6, 13, 10, 13, 10, 10]), Line(&[7, 15, 9, 15])]);
    pub const CAMERA: Self = Self(&[Line(&[10, 7, 15, 4, 15, 12, 10, 9]), Line(&[1, 4, 10, 4, 10, 12, 1, 12, 1, 4])]);
    pub const TERRAIN: Self = Self(&[Line(&[1, 13, 6, 3, 9, 9, 11, 6, 15, 13, 1, 13])]);
    pub const WATER: Self = Self(&[Line(&[1, 7, 4, 5, 8, 7, 12, 5, 15, 7]), Line(&[1, 12, 4, 10, 8, 12, 12, 10, 15, 12])]);
    pub const SOUND: Self = Self(&[Line(&[2, 6, 5, 6, 9, 3, 9, 13, 5, 10, 2, 10, 2, 6]), Line(&[12, 5, 14, 8, 12, 11])]);
    pub const PARTICLES: Self = Self(&[Ring(5, 11, 2), Ring(12, 9, 1), Ring(8, 4, 1), Ring(13, 3, 1)]);
    pub const DECAL: Self = Self(&[Line(&[1, 12, 5, 8, 15, 8, 11, 12, 1, 12]), Line(&[8, 1, 8, 6]), Line(&[6, 4, 8, 6, 10, 4])]);
    pub const PERSON: Self = Self(&[Ring(8, 4, 2), Line(&[3, 9, 13, 9]), Line(&[5, 15, 8, 11, 11, 15]), Line(&[8, 7, 8, 11])]);
    pub const TEXT: Self = Self(&[Line(&[3, 5, 3, 3, 13, 3, 13, 5]), Line(&[8, 3, 8, 14]), Line(&[6, 14, 10, 14])]);
    pub const SCRIPT: Self = Self(&[Line(&[5, 4, 1, 8, 5, 12]), Line(&[11, 4, 15, 8, 11, 12]), Line(&[9, 3, 7, 13])]);
    pub const FOLDER: Self = Self(&[Line(&[1, 3, 6, 3, 8, 5, 15, 5, 15, 13, 1, 13, 1, 3])]);
    pub const FILE: Self = Self(&[Line(&[9, 1, 3, 1, 3, 15, 13, 15, 13, 5, 9, 1, 9, 5, 13, 5])]);
    pub const IMAGE: Self = Self(&[Line(&[1, 2, 15, 2, 15, 14, 1, 14, 1, 2]), Line(&[1, 12, 6, 7, 12, 14]), Ring(11, 6, 1)]);
    pub const MATERIAL: Self = Self(&[Ring(8, 8, 6), Line(&[5, 8, 6, 6, 8, 5])]);
    pub const MOVE: Self = Self(&[
        Line(&[8, 1, 8, 15]), Line(&[1, 8, 15, 8]), Line(&[6, 3, 8, 1, 10, 3]), Line(&[6, 13, 8, 15, 10, 13]),
        Line(&[3, 6, 1, 8, 3, 10]), Line(&[13, 6, 15, 8, 13, 10]),
    ]);
    pub const ROTATE: Self = Self(&[Line(&[13, 11, 11, 13, 8, 14, 4, 12, 2, 8, 4, 4, 8, 2, 12, 4, 14, 6]), Line(&[14, 2, 14, 6, 10, 6])]);
    pub const SCALE: Self = Self(&[Line(&[2, 9, 7, 9, 7, 14, 2, 14, 2, 9]), Line(&[7, 9, 14, 2]), Line(&[9, 2, 14, 2, 14, 7])]);
    pub const PLAY: Self = Self(&[Fill(&[4, 2, 14, 8, 4, 14])]);
    pub const STOP: Self = Self(&[Fill(&[3, 3, 13, 3, 13, 13, 3, 13])]);
    pub const PAUSE: Self = Self(&[Fill(&[3, 3, 7, 3, 7, 13, 3, 13]), Fill(&[9, 3, 13, 3, 13, 13, 9, 13])]);
    pub const STEP: Self = Self(&[Fill(&[2, 3, 10, 8, 2, 13]), Fill(&[11, 3, 14, 3, 14, 13, 11, 13])]);
    pub const CLOSED: Self = Self(&[Fill(&[6, 4, 11, 8, 6, 12])]);
    pub const OPEN: Self = Self(&[Fill(&[4, 6, 12, 6, 8, 11])]);
    pub const REMOVE: Self = Self(&[Line(&[4, 4, 12, 12]), Line(&[12, 4, 4, 12])]);
    pub const PROBLEM: Self = Self(&[Line(&[8, 1, 15, 14, 1, 14, 8, 1]), Line(&[8, 6, 8, 10]), Line(&[8, 11, 8, 13])]);
    pub const SPLINE: Self = Self(&[Line(&[3, 12, 4, 8, 6, 7, 10, 9, 12, 8, 13, 4]), Ring(3, 13, 2), Ring(13, 3, 2)]);
    pub const TREE: Self = Self(&[Line(&[8, 1, 4, 7, 6, 7, 2, 12, 14, 12, 10, 7, 12, 7, 8, 1]), Line(&[8, 12, 8, 15])]);
    pub const HUD: Self = Self(&[Line(&[1, 3, 15, 3, 15, 13, 1, 13, 1, 3]), Fill(&[3, 5, 9, 5, 9, 7, 3, 7])]);
    pub const SHOWN: Self = Self(&[Line(&[1, 8, 5, 4, 11, 4, 15, 8, 11, 12, 5, 12, 1, 8]), Ring(8, 8, 2)]);
    pub const HIDDEN: Self = Self(&[Line(&[1, 7, 5, 10, 11, 10, 15, 7]), Line(&[4, 9, 2, 12]), Line(&[8, 10, 8, 13]), Line(&[12, 9, 14, 12])]);
    pub const LOCKED: Self = Self(&[Fill(&[3, 7, 13, 7, 13, 14, 3, 14]), Line(&[5, 7, 5, 4, 7, 2, 9, 2, 11, 4, 11, 7])]);
    pub const UNLOCKED: Self = Self(&[Line(&[3, 7, 13, 7, 13, 14, 3, 14, 3, 7]), Line(&[5, 7, 5, 3, 7, 1, 9, 1, 11, 3])]);
    pub const UP: Self = Self(&[Line(&[4, 10, 8, 6, 12, 10])]);
}

impl Icon {
    /// Returns the viewport icon for an object that has no visible shape, or that did not load completely.
    pub fn of_unseen(object: ObjectRef) -> Option<Self> {
        if is_faulty(object) {
            return Some(Self::PROBLEM);
        }
        let light =
            object.get::<Light>().map(|it| if it.kind == LightKind::Directional { Self::SUN } else { Self::LAMP });
        let others = [
            (object.has::<Camera>(), Self::CAMERA),
            (object.has::<AudioSource>(), Self::SOUND),
            (object.has::<ParticleSystem>(), Self::PARTICLES),
            (object.has::<Decal>(), Self::DECAL),
            (object.has::<DryVolume>(), Self::WATER),
        ];
        light.or(others.into_iter().find_map(|(has, icon)| has.then_some(icon)))
    }

    pub fn of(object: ObjectRef) -> Self {
        let all = [
            (is_faulty(object), Self::PROBLEM),
            (object.has::<Player>() || object.has::<CharacterController>(), Self::PERSON),
            (object.has::<PrefabInstance>() || object.has::<ModelInstance>(), Self::PREFAB),
            (object.has::<Terrain>(), Self::TERRAIN),
            (object.has::<Water>() || object.has::<orogen::River>(), Self::WATER),
            (object.has::<orogen::Spline>(), Self::SPLINE),
            (object.has::<orogen::PropInstance>(), Self::TREE),
            (object.has::<MeshRenderer>(), Self::MESH),
            (object.has::<HudRect>() || object.has::<HudText>(), Self::TEXT),
        ];
        let first = all.into_iter().find_map(|(has, icon)| has.then_some(icon)).or(Self::of_unseen(object));
        first.unwrap_or(if object.has::<Script>() { Self::SCRIPT } else { Self::EMPTY })
    }

    pub fn of_file(path: &std::path::Path, is_folder: bool) -> Self {
        match FileUse::by_name(path, true) {
            _ if is_folder => Self::FOLDER,
            Some(FileUse::Model) => Self::MESH,
            Some(FileUse::Prefab) => Self::PREFAB,
            Some(FileUse::Heightmap) => Self::TERRAIN,
            Some(FileUse::Texture) => Self::IMAGE,
            Some(FileUse::Material) => Self::MATERIAL,
            Some(FileUse::Script) => Self::SCRIPT,
            Some(FileUse::Sound) => Self::SOUND,
            None => Self::FILE,
        }
    }

    pub fn paint(self, painter: &Painter, center: egui::Pos2, side: f32, color: Color32) {
        let (unit, stroke) = (side / 16.0, Stroke::new((side / 16.0).sqrt() * 1.25, color));
        let at = |x: u8, y: u8| center + vec2(f32::from(x) - 8.0, f32::from(y) - 8.0) * unit;
        let points = |numbers: &[u8]| numbers.chunks(2).map(|pair| at(pair[0], pair[1])).collect();
        painter.extend(self.0.iter().map(|mark| match *mark {
            Line(numbers) => Shape::line(points(numbers), stroke),
            Fill(numbers) => Shape::convex_polygon(points(numbers), color, Stroke::NONE),
            Ring(x, y, radius) => Shape::circle_stroke(at(x, y), f32::from(radius) * unit, stroke),
        }));
    }

    /// Shows the icon as a button. `name` is its accessible name, for screen readers.
    pub fn button(self, ui: &mut Ui, name: &str, is_on: bool) -> Response {
        let response = ui.add(egui::Button::selectable(is_on, "").min_size(vec2(28.0, 22.0))).accessible_name(name);
        self.paint(ui.painter(), response.rect.center(), 15.0, if is_on { Color32::WHITE } else { theme::TEXT });
        response
    }

    /// Shows the icon as a faint button in `rect`. It takes no room in the layout.
    pub fn small_button(self, ui: &Ui, rect: Rect, id: egui::Id, name: &str) -> Response {
        let response = ui.interact(rect, id, egui::Sense::click());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
        self.paint(ui.painter(), rect.center(), 14.0, if response.hovered() { Color32::WHITE } else { theme::FAINT });
        response
    }
}
