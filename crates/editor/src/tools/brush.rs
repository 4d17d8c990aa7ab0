//! The terrain's brush: its settings, its preview, and the dabs of a stroke.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use egui::{Color32, Key, Modifiers, Painter, Ui};
use glam::{DVec3, Vec3Swizzles};
use orogen::{Model, Result, Stroke, Terrain, files};
use serde_json::json;

use crate::console::report;
use crate::desk::Desk;
use crate::dialogs::job;
use crate::document::{Brush, BrushAction, FileUse, PaintedObjects};
use crate::extensions::{Command, Extensions, Tool};
use crate::icons::Icon;
use crate::project::file_name;
use crate::view::{Pointer, pick};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Raise,
    Smooth,
    Flatten,
    SetHeight,
    Ramp,
    Noise,
    Erode,
    Paint,
    Holes,
    Scatter,
    Clear,
    Objects,
}

/// The brush settings of the Terrain panel. Each mode keeps its own settings while another mode is in use.
pub(crate) struct Brushes {
    pub mode: Mode,
    /// The brush's action is set when a stroke begins.
    pub brush: Brush,
    pub stamp_name: String,
    pub height: f32,
    pub layer: String,
    pub kind: usize,
    pub objects: PaintedObjects,
}

impl Brushes {
    pub const RADII: RangeInclusive<f32> = 0.5..=2000.0;

    /// Returns the action for a stroke that begins at `from`.
    fn action(&self, from: DVec3) -> BrushAction {
        match self.mode {
            Mode::Raise => BrushAction::Raise,
            Mode::Smooth => BrushAction::Smooth,
            Mode::Flatten => BrushAction::Flatten(from.y as f32),
            Mode::SetHeight => BrushAction::Flatten(self.height),
            Mode::Ramp => BrushAction::Ramp([from.as_vec3(); 2]),
            Mode::Noise => BrushAction::Noise,
            Mode::Erode => BrushAction::Erode,
            Mode::Paint => BrushAction::Paint(self.layer.clone()),
            Mode::Holes => BrushAction::Holes,
            Mode::Scatter => BrushAction::Scatter(self.kind),
            Mode::Clear => BrushAction::Clear,
            Mode::Objects => BrushAction::Objects(self.objects.clone()),
        }
    }
}

impl Default for Brushes {
    fn default() -> Self {
        let components = json!({"prop": {"kind": "bush"}});
        let objects = PaintedObjects { name: "bush".into(), components, spacing: 4.0, follows_slope: false };
        let (brush, stamp_name, height, layer, kind) = Default::default();
        Self { mode: Mode::Raise, brush, stamp_name, height, layer, kind, objects }
    }
}

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_tool_with_icon("Brush", Icon::TERRAIN, Key::T, BrushTool::default());
    let sizes = [("Smaller brush", Key::OpenBracket, 0.8), ("Larger brush", Key::CloseBracket, 1.25)];
    extensions.add_commands(sizes.map(|(label, key, factor): (_, _, f32)| {
        let resize = Command::new("", label, move |desk| {
            let radius = &mut desk.state::<Brushes>().brush.radius;
            *radius = (*radius * factor).clamp(*Brushes::RADII.start(), *Brushes::RADII.end());
            Ok(())
        });
        resize.key(Modifiers::NONE, key)
    }));
}

fn take_up(desk: &mut Desk, mode: Mode) {
    desk.state::<Brushes>().mode = mode;
    desk.use_tool("Brush");
    desk.show_panel("Terrain");
}

/// Adds a model as a scatter kind, and sets the brush to paint it.
pub(crate) fn paint_as_scatter(desk: &mut Desk, file: PathBuf) -> Result {
    let (assets, path) = (desk.world().assets.clone(), file.clone());
    job::start(
        desk,
        format!("Reading {}", file_name(&file)),
        move || assets.load_file::<Model>(&path),
        move |desk, _kept| {
            desk.state::<Brushes>().kind = desk.document_mut().scatter_model(&file)?;
            take_up(desk, Mode::Scatter);
            Ok(())
        },
    );
    Ok(())
}

/// Sets the brush to place instances of a model or a prefab on the ground.
pub(crate) fn paint_as_objects(desk: &mut Desk, file: PathBuf) -> Result {
    let component = match FileUse::of(&file, true)? {
        FileUse::Model => "model",
        FileUse::Prefab if file != desk.document().path() => "prefab",
        _ => return Err(orogen::Error::in_file(&file, "only a model or another scene can be painted as objects")),
    };
    let objects = &mut desk.state::<Brushes>().objects;
    objects.name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    // An absolute path works in every scene, and is saved relative to the scene's folder.
    objects.components = json!({component: {"file": files::canonical(&file)?}});
    take_up(desk, Mode::Objects);
    Ok(())
}

#[derive(Default)]
struct BrushTool {
    /// Where the stroke last was on the ground, and whether it has had a dab.
    last: DVec3,
    has_begun: bool,
    /// The last frame in which the tool was active. It is used to show the Terrain panel when the tool is activated.
    shown_in: u64,
}

impl Tool for BrushTool {
    fn press(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result<bool> {
        let Some(point) = pointer.ground(desk.world()) else { return Ok(false) };
        let first_layer = desk.document().names("terrain layer", Default::default()).into_iter().next();
        let brushes = desk.state::<Brushes>();
        if brushes.mode == Mode::SetHeight && pointer.modifiers.shift {
            brushes.height = (point.y as f32 * 100.0).round() / 100.0;
        } else if brushes.layer.is_empty() {
            brushes.layer = first_layer.unwrap_or_default();
        }
        brushes.brush.action = brushes.action(point);
        (self.last, self.has_begun) = (point, false);
        Ok(true)
    }

    fn drag(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result {
        desk.context.request_repaint();
        // While the pointer is still, the brush keeps its X and Z, even as the ground rises towards the camera.
        let moved = pointer.has_moved.then(|| pointer.ground(desk.world())).flatten();
        let point = moved.or_else(|| pick::ground_under(desk.world(), self.last)).unwrap_or(self.last);
        let ends = [std::mem::replace(&mut self.last, point), point].map(|end| end.as_vec3());
        let seconds = if std::mem::replace(&mut self.has_begun, true) { pointer.seconds } else { 0.05 };
        desk.with_state(|Brushes { brush, mode, .. }, desk| {
            brush.is_inverted = pointer.modifiers.shift;
            if *mode == Mode::Ramp || (*mode == Mode::SetHeight && brush.is_inverted) {
                return Ok(());
            }
            // A frame's time is spread over dabs along the path, so that a quick stroke leaves no gaps. Scatter and
            // object dabs have a minimum duration, so that one pass is enough.
            let dabs = Stroke::dabs(ends, brush.radius.max(ends[0].distance(ends[1]) / 16.0));
            let least =
                if matches!(mode, Mode::Scatter | Mode::Clear | Mode::Objects) && moved.is_some() { 0.05 } else { 0.0 };
            let each =
                (seconds / dabs.len() as f32).max(least * (4.0 * ends[0].distance(ends[1]) / brush.radius).min(1.0));
            dabs.into_iter().try_for_each(|center| desk.document_mut().apply_brush(brush, center, each))
        })
    }

    fn release(&mut self, desk: &mut Desk, _: &Pointer) -> Result {
        desk.with_state(|Brushes { brush, .. }, desk| {
            let BrushAction::Ramp([_, end]) = &mut brush.action else { return Ok(()) };
            *end = self.last.as_vec3();
            desk.document_mut().apply_brush(brush, self.last.as_vec3().xz(), 1.0)
        })
    }

    fn paint(&mut self, desk: &mut Desk, pointer: &Pointer, painter: &Painter) {
        let frame = desk.context.cumulative_frame_nr();
        if std::mem::replace(&mut self.shown_in, frame) + 1 < frame {
            desk.show_panel("Terrain");
        }
        let hovered = || pointer.is_hovering.then(|| pointer.ground(desk.world())).flatten();
        let Some(center) = pointer.is_dragging.then_some(self.last).or_else(hovered) else { return };
        let brush = desk.state::<Brushes>().brush.clone();
        let color = if pointer.modifiers.shift {
            Color32::from_rgb(0xff, 0x8a, 0x7a)
        } else {
            Color32::from_rgb(0x8f, 0xd8, 0xff)
        };
        // Draw the rim, and the radius at which the brush has half its strength.
        let half =
            (0..100).map(|step| f64::from(step) / 100.0).find(|share| brush.falloff.at(*share) <= 0.5).unwrap_or(1.0);
        pointer.paint_ring(painter, desk.world(), center, brush.radius, color);
        pointer.paint_ring(painter, desk.world(), center, brush.radius * half as f32, color.gamma_multiply(0.5));
        pointer.on_screen(center).map(|middle| painter.circle_filled(middle, 2.5, color));
        if let (BrushAction::Ramp([from, _]), true) = (brush.action, pointer.is_dragging) {
            pointer.paint_ring(painter, desk.world(), from.into(), brush.radius, color);
            pointer.paint_line(painter, [from.into(), center], color);
        }
    }

    /// Warns if the brush is small enough to fall between the terrain's samples.
    fn options(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let Brushes { mode, brush: Brush { radius, .. }, .. } = *desk.state();
        let Some(object) = desk.document().terrain().and_then(|id| desk.world().object(id)) else { return };
        let Some((id, terrain)) = object.get::<Terrain>().map(|terrain| (object.id(), terrain)) else { return };
        let (cell, can_refine) =
            (terrain.surface().step.xz().max_element() as f32 * object.scale().x.abs(), terrain.refine.is_none());
        // On a terrain that is not paged, the paint maps are at least 1,024 pixels wide.
        let is_on_map = matches!(mode, Mode::Paint | Mode::Scatter | Mode::Clear) && !terrain.surface().is_paged();
        let cell =
            if is_on_map { cell * (terrain.surface().size().max_element() as f32 / 1024.0).min(1.0) } else { cell };
        if radius < 0.75 * cell && mode != Mode::Objects {
            ui.colored_label(
                ui.visuals().warn_fg_color,
                format!("The brush is too small for this terrain's {cell:.0} m cells."),
            );
            if ui.button("Enlarge it").clicked() {
                desk.state::<Brushes>().brush.radius = (3.0 * cell).round();
            }
            if can_refine && ui.button("Refine the terrain").clicked() {
                report(desk.document_mut().change_each(&[id], "terrain", |fields| fields["refine"] = json!({})));
            }
        }
    }
}
