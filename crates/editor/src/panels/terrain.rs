//! Making a terrain, and choosing a brush for it.

use egui::{Slider, Ui};
use orogen::{BrushFalloff, Look, Mask, Prop, Scatter, Terrain, files};
use serde_json::json;

use crate::console::report;
use crate::desk::Desk;
use crate::dialogs::browser::{Purpose, choose_file};
use crate::document::{FileUse, collider_of};
use crate::extensions::{Extensions, Place};
use crate::form::{DraggedFile, dropped_on};
use crate::project::file_name;
use crate::theme;
use crate::tools::brush::{Brushes, Mode, paint_as_objects, paint_as_scatter};
use crate::widgets::{choice_row, hint, row, slider_row};

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_panel("Terrain", Place::Right, show);
}

const MODES: [(&str, Mode, &str); 12] = [
    ("Raise", Mode::Raise, "Drag to raise the ground. With Shift it sinks."),
    ("Smooth", Mode::Smooth, "Drag to even out bumps."),
    ("Flatten", Mode::Flatten, "Drag to level the ground at the height where the stroke begins."),
    (
        "Set height",
        Mode::SetHeight,
        "Drag to bring the ground to a height. Click with Shift to take that from the ground.",
    ),
    ("Ramp", Mode::Ramp, "Drag from one end of a ramp to the other."),
    ("Noise", Mode::Noise, "Drag to add bumps. With Shift they go again."),
    ("Erode", Mode::Erode, "Drag to cut gullies, and to let steep ground slide."),
    ("Paint", Mode::Paint, "Drag to paint a layer. With Shift, the layers' own rules show again."),
    ("Holes", Mode::Holes, "Drag to cut holes. With Shift they are filled."),
    ("Scatter", Mode::Scatter, "Drag to plant. With Shift it clears."),
    ("Clear", Mode::Clear, "Drag to clear away trees, bushes and rocks of every kind."),
    ("Objects", Mode::Objects, "Drag to put objects on the ground. With Shift they are deleted."),
];

/// Each prop with its density, in instances per square metre.
const PROPS: [(Prop, f32); 12] = [
    (Prop::Pine, 0.02),
    (Prop::Larch, 0.02),
    (Prop::Birch, 0.02),
    (Prop::Oak, 0.005),
    (Prop::DeadTree, 0.005),
    (Prop::Bush, 0.03),
    (Prop::Rock, 0.03),
    (Prop::Grass, 6.0),
    (Prop::Flowers, 1.5),
    (Prop::Fern, 0.3),
    (Prop::Slab, 0.005),
    (Prop::Crag, 0.005),
];

fn show(ui: &mut Ui, desk: &mut Desk) {
    if desk.document().has_backdrop() {
        return hint(ui, "The ground belongs to the scene. Go back there to change it.");
    }
    let whole = ui.interact(ui.clip_rect(), ui.scope_id().with("drop"), egui::Sense::hover());
    ui.columns_const(|[left, right]| {
        for (ui, label, command) in
            [(left, "Import…", "Terrain from a file…"), (right, "Generate…", "Generated terrain…")]
        {
            ui.vertical_centered_justified(|ui| ui.button(label).clicked().then(|| Extensions::request(desk, command)));
        }
    });
    if desk.document().terrain().is_none() {
        return hint(ui, "There is no terrain yet. Import a heightmap or elevation data, or generate a valley.");
    }
    desk.with_state(|brushes: &mut Brushes, desk| {
        title(ui, "Brush", "");
        modes(ui, desk, brushes);
        shape(ui, desk, brushes);
        match brushes.mode {
            _ if desk.view.tool != "Brush" => {}
            Mode::SetHeight => {
                _ = row(ui, "Height", "", |ui| {
                    ui.add(egui::DragValue::new(&mut brushes.height).suffix(" m")).accessible_name("Height")
                })
            }
            Mode::Paint => layers(ui, desk, brushes),
            Mode::Scatter => scatter(ui, desk, brushes),
            Mode::Objects => objects(ui, desk, brushes),
            _ => {}
        }
    });
    if let Some(file) = dropped_on::<DraggedFile>(&whole) {
        let as_objects =
            desk.state::<Brushes>().mode == Mode::Objects || FileUse::by_name(&file.0, true) == Some(FileUse::Prefab);
        desk.later(move |desk| match FileUse::by_name(&file.0, true) {
            Some(FileUse::Texture) => use_stamp(desk, file.0.clone()),
            _ if as_objects => paint_as_objects(desk, file.0.clone()),
            _ => paint_as_scatter(desk, file.0.clone()),
        });
    }
}

fn modes(ui: &mut Ui, desk: &mut Desk, brushes: &mut Brushes) {
    let mut help = "Choose a brush, and drag on the terrain.";
    for four in MODES.chunks(4) {
        ui.columns(4, |columns| {
            for (ui, &(label, mode, text)) in columns.iter_mut().zip(four) {
                let is_on = desk.view.tool == "Brush" && mode == brushes.mode;
                help = if is_on { text } else { help };
                if ui
                    .add_sized([ui.available_width(), 26.0], egui::Button::new(label).selected(is_on).truncate())
                    .clicked()
                {
                    brushes.mode = mode;
                    desk.use_tool(if is_on { "Move" } else { "Brush" });
                }
            }
        });
    }
    ui.weak(help);
}

fn use_stamp(desk: &mut Desk, file: std::path::PathBuf) -> orogen::Result {
    let stamp = desk.world().assets.load_file::<Mask>(&file)?;
    let brushes = desk.state::<Brushes>();
    (brushes.brush.stamp, brushes.brush.falloff, brushes.stamp_name) =
        (Some(stamp), BrushFalloff::Flat, file_name(&file));
    Ok(())
}

fn shape(ui: &mut Ui, desk: &mut Desk, Brushes { brush, stamp_name, .. }: &mut Brushes) {
    use BrushFalloff::*;

    let radius = Slider::new(&mut brush.radius, Brushes::RADII).logarithmic(true).suffix(" m").max_decimals(1);
    slider_row(ui, "Radius", "The [ and ] keys change it too.", radius);
    slider_row(ui, "Strength", "", Slider::new(&mut brush.strength, 0.01..=1.0).max_decimals(2));
    let falloffs = [("smooth", Smooth), ("linear", Linear), ("round", Round), ("sharp", Sharp), ("flat", Flat)];
    choice_row(ui, "Falloff", "How it fades from its middle to its rim.", &mut brush.falloff, &falloffs);
    row(ui, "Stamp", "A grey image that multiplies its strength. You can drop one on this panel.", |ui| {
        if ui.button(if brush.stamp.is_some() { stamp_name.as_str() } else { "Choose an image…" }).clicked() {
            desk.later(|desk| choose_file(desk, Purpose::STAMP, "", use_stamp));
        }
        brush.stamp.take_if(|_| ui.button("None").clicked());
    });
    if brush.stamp.is_some() {
        slider_row(ui, "Angle", "", Slider::new(&mut brush.angle, 0.0..=360.0).suffix("°").max_decimals(0));
    }
}

fn terrain(desk: &Desk) -> Option<&Terrain> {
    desk.world().get(desk.document().terrain()?)
}

fn layers(ui: &mut Ui, desk: &mut Desk, brushes: &mut Brushes) {
    let names =
        Vec::from_iter(terrain(desk).iter().flat_map(|it| it.layers_in_use().into_owned()).map(|layer| layer.name));
    title(ui, "Layers", "Their textures and rules are in the terrain's inspector.");
    let chosen = names.iter().position(|name| *name == brushes.layer).unwrap_or(0);
    brushes.layer = names.get(choose(ui, &names, chosen)).cloned().unwrap_or_default();
    let looks = [Look::Grass, Look::Rock, Look::Sand, Look::Snow, Look::Soil, Look::Gravel, Look::Forest];
    if let Some(look) = offer(ui, "Add a layer", looks.map(|look| (format!("{look:?}"), look)))
        && let Some(name) = report(desk.document_mut().add_layer(look))
    {
        brushes.layer = name;
    }
}

fn named_props() -> [(String, (Prop, f32)); 12] {
    PROPS.map(|it| (format!("{:?}", it.0).replace("Tree", " tree"), it))
}

/// Shows a menu of the project's files of these kinds, and returns the chosen file.
fn offer_files(ui: &mut Ui, desk: &mut Desk, label: &str, kinds: &[FileUse]) -> Option<std::path::PathBuf> {
    const MOST: usize = 40;

    let menu = ui.menu_button(label, |ui| {
        let all = desk.project.files();
        let is_wanted = |file: &&std::path::PathBuf| {
            FileUse::by_name(file, true).is_some_and(|it| kinds.contains(&it)) && *file != desk.document().path()
        };
        let chosen = all
            .iter()
            .filter(is_wanted)
            .take(MOST)
            .filter(|it| ui.button(files::relative(it, desk.root())).clicked())
            .last();
        ui.weak("Or drag one here from Assets");
        chosen.cloned()
    });
    menu.inner.flatten()
}

fn scatter(ui: &mut Ui, desk: &mut Desk, brushes: &mut Brushes) {
    let name = |(place, kind): (usize, &Scatter)| {
        format!(
            "{}  {}",
            place + 1,
            kind.prop.filter(|_| kind.name.is_empty()).map_or(kind.name.clone(), |prop| format!("{prop:?}"))
        )
    };
    let names =
        terrain(desk).map(|it| Vec::from_iter(it.scatter_in_use().iter().enumerate().map(name))).unwrap_or_default();
    title(ui, "Scatter", "Their sizes and rules are in the terrain's inspector.");
    ui.horizontal_wrapped(|ui| {
        if let Some(file) = offer_files(ui, desk, "Paint a model", &[FileUse::Model]) {
            desk.later(|desk| paint_as_scatter(desk, file));
        }
        for (label, is_painted) in [("Add a kind to paint", true), ("Add a kind everywhere", false)] {
            if let Some((prop, density)) = offer(ui, label, named_props())
                && let Some(kind) = report(desk.document_mut().add_scatter(Scatter::of_prop(prop, density), is_painted))
            {
                brushes.kind = kind;
            }
        }
    });
    brushes.kind = choose(ui, &names, brushes.kind);
}

fn objects(ui: &mut Ui, desk: &mut Desk, Brushes { objects, .. }: &mut Brushes) {
    title(ui, &format!("Objects: {}", objects.name), "Each can be selected, moved and given a script.");
    ui.horizontal_wrapped(|ui| {
        let file = offer_files(ui, desk, "A model or a prefab", &[FileUse::Model, FileUse::Prefab]);
        if let Some(file) = file {
            desk.later(|desk| paint_as_objects(desk, file));
        }
        if let Some((prop, density)) = offer(ui, "A tree or a rock", named_props()) {
            (objects.name, objects.components) = (format!("{prop:?}").to_lowercase(), json!({"prop": {"kind": prop}}));
            if let Some(it) = Scatter::of_prop(prop, density).expanded().collider {
                objects.components["collider"] = collider_of(it);
            }
            objects.spacing = (0.7 / density.sqrt()).ceil();
        }
    });
    let spacing = Slider::new(&mut objects.spacing, 0.2..=50.0).logarithmic(true).suffix(" m").max_decimals(1);
    slider_row(ui, "Spacing", "The least distance between two.", spacing);
    row(ui, "Align to slope", "", |ui| ui.checkbox(&mut objects.follows_slope, ""));
}

fn title(ui: &mut Ui, title: &str, note: &str) {
    ui.separator();
    ui.strong(title);
    (!note.is_empty()).then(|| ui.weak(note));
}

/// Shows a list of names, and returns the index of the selected one.
fn choose(ui: &mut Ui, names: &[String], chosen: usize) -> usize {
    let list = |ui: &mut Ui| {
        (0..names.len()).filter(|&it| ui.selectable_label(it == chosen, theme::words(&names[it])).clicked()).last()
    };
    ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), list).inner.unwrap_or(chosen)
}

fn offer<T>(ui: &mut Ui, label: &str, all: impl IntoIterator<Item = (String, T)>) -> Option<T> {
    ui.menu_button(label, |ui| all.into_iter().filter(|(name, _)| ui.button(name).clicked()).last())
        .inner
        .flatten()
        .map(|it| it.1)
}
