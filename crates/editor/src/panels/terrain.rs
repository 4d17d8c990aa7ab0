//! Making a terrain, and choosing a brush for it.

use egui::{Slider, Ui};
use orogen::{GameObject, Look, Mask, Prop, Result, Scatter, Terrain, TerrainLayer, World};

use super::Desk;
use crate::commands::Command;
use crate::form::row;
use crate::viewport::{Tool, Tools};
use crate::{BrushAction, Document, report, theme};

/// The selected terrain, or else any.
fn subject(document: &Document) -> Option<GameObject> {
    let selected = document.selection.primary().filter(|&object| document.world().get::<Terrain>(object).is_some());
    selected.or_else(|| document.world().find_with::<Terrain>())
}

pub(crate) fn show(ui: &mut Ui, desk: &mut Desk, tools: &mut Tools) {
    ui.columns_const(|[left, right]| {
        desk.commands.extend(
            left.vertical_centered_justified(|ui| ui.button("Import…"))
                .inner
                .clicked()
                .then_some(Command::ImportTerrain),
        );
        desk.commands.extend(
            right
                .vertical_centered_justified(|ui| ui.button("Generate…"))
                .inner
                .clicked()
                .then_some(Command::GenerateTerrain),
        );
    });
    let Some((id, terrain)) =
        subject(desk.document).and_then(|id| Some((id, desk.document.world().get::<Terrain>(id)?)))
    else {
        return super::hint(ui, "There is no terrain yet. Import a heightmap or elevation data, or generate a valley.");
    };
    let layers: Vec<_> = terrain.layers_in_use().iter().map(|layer| layer.name.clone()).collect();
    let kinds: Vec<_> = terrain.scatter_in_use().iter().enumerate().map(name_of).collect();

    title(ui, "Brush", "");
    let actions = [
        ("Raise", BrushAction::Raise, "Drag to raise the ground. With Shift it sinks."),
        ("Smooth", BrushAction::Smooth, "Drag to even out bumps."),
        ("Flatten", BrushAction::Flatten(0.0), "Drag to level the ground at the height where the stroke begins."),
        (
            "Paint",
            BrushAction::Paint(layers.first().cloned().unwrap_or_default()),
            "Drag to paint a layer. With Shift, the layers' own rules show again.",
        ),
        ("Holes", BrushAction::Holes, "Drag to cut holes. With Shift they are filled."),
        ("Scatter", BrushAction::Scatter(0), "Drag to plant. With Shift it clears."),
    ];
    let is_same = |a: &BrushAction, b: &BrushAction| std::mem::discriminant(a) == std::mem::discriminant(b);
    let mut help = "Choose a brush, and drag on the terrain.";
    for three in actions.chunks(3) {
        ui.columns(3, |columns| {
            for (ui, (label, action, text)) in columns.iter_mut().zip(three) {
                let is_on = tools.tool == Tool::Brush && is_same(action, &tools.brush.action);
                help = if is_on { text } else { help };
                if ui.add_sized([ui.available_width(), 26.0], egui::Button::new(*label).selected(is_on)).clicked() {
                    (tools.tool, tools.brush.action) = (if is_on { Tool::Move } else { Tool::Brush }, action.clone());
                }
            }
        });
    }
    ui.weak(help);
    let mut slider = |label, doc, slider: Slider| {
        row(ui, label, doc, |ui| {
            ui.spacing_mut().slider_width = (ui.available_width() - 66.0).max(10.0);
            ui.add(slider)
        })
    };
    slider(
        "Radius",
        "The [ and ] keys change it too.",
        Slider::new(&mut tools.brush.radius, Tools::RADII).logarithmic(true).suffix(" m").max_decimals(1),
    );
    slider("Strength", "", Slider::new(&mut tools.brush.strength, 0.01..=1.0));

    match (tools.tool, &mut tools.brush.action) {
        (Tool::Brush, BrushAction::Paint(chosen)) => {
            title(ui, "Layers", "Their textures and rules are in the terrain's inspector.");
            choose(ui, &layers, layers.iter().position(|name| name == chosen))
                .inspect(|&place| chosen.clone_from(&layers[place]));
            let looks = [Look::Grass, Look::Rock, Look::Sand, Look::Snow, Look::Soil, Look::Gravel, Look::Forest];
            if let Some(look) = offer(ui, "Add a layer", looks) {
                report(desk.document.edit("Add a layer", |world| add_layer(world, id, look)))
                    .inspect(|name| chosen.clone_from(name));
            }
        }
        (Tool::Brush, BrushAction::Scatter(chosen)) => {
            title(ui, "Scatter", "Their models, sizes and rules are in the terrain's inspector.");
            *chosen = choose(ui, &kinds, Some(*chosen)).unwrap_or(*chosen);
            let props = [
                Prop::Pine,
                Prop::Larch,
                Prop::Birch,
                Prop::Oak,
                Prop::DeadTree,
                Prop::Bush,
                Prop::Rock,
                Prop::Grass,
                Prop::Flowers,
                Prop::Fern,
                Prop::Slab,
                Prop::Crag,
            ];
            for (label, is_painted) in [("Add a kind to paint", true), ("Add a kind everywhere", false)] {
                if let Some(prop) = offer(ui, label, props) {
                    report(desk.document.edit("Add scatter", |world| add_scatter(world, id, prop, is_painted)))
                        .inspect(|()| *chosen = kinds.len());
                }
            }
        }
        _ => {}
    }
}

fn title(ui: &mut Ui, title: &str, note: &str) {
    ui.separator();
    ui.strong(title);
    (!note.is_empty()).then(|| ui.weak(note));
}

fn name_of((place, scatter): (usize, &Scatter)) -> String {
    let prop = scatter.prop.filter(|_| scatter.name.is_empty()).map(|prop| format!("{prop:?}"));
    format!("{}  {}", place + 1, prop.as_ref().unwrap_or(&scatter.name))
}

fn choose(ui: &mut Ui, names: &[String], chosen: Option<usize>) -> Option<usize> {
    let list = |ui: &mut Ui| {
        let clicks = names
            .iter()
            .enumerate()
            .filter(|(place, name)| ui.selectable_label(chosen == Some(*place), theme::words(name)).clicked());
        clicks.last().map(|(place, _)| place)
    };
    ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), list).inner
}

fn offer<T: std::fmt::Debug>(ui: &mut Ui, label: &str, all: impl IntoIterator<Item = T>) -> Option<T> {
    ui.menu_button(label, |ui| all.into_iter().filter(|one| ui.button(format!("{one:?}")).clicked()).last())
        .inner
        .flatten()
}

fn change(world: &mut World, id: GameObject, change: impl FnOnce(&mut Terrain)) -> Result {
    let Some(terrain) = world.get_mut::<Terrain>(id) else { return Ok(()) };
    change(terrain);
    orogen::Component::check(terrain).map_err(orogen::Error::new)
}

/// Returns its name.
fn add_layer(world: &mut World, id: GameObject, look: Look) -> Result<String> {
    let mut name = String::new();
    change(world, id, |terrain| {
        let mut taken = orogen_scene::UniqueNames::default();
        terrain.adopt_appearance();
        terrain.layers.iter().for_each(|layer| _ = taken.claim(&layer.name));
        name = taken.claim_like(&format!("{look:?}").to_lowercase());
        terrain.layers.push(TerrainLayer::generated(&name, look));
    })?;
    Ok(name)
}

fn add_scatter(world: &mut World, id: GameObject, prop: Prop, is_painted: bool) -> Result {
    let (density, max_slope) = match prop {
        Prop::Pine | Prop::Larch | Prop::Birch => (0.02, 38.0),
        Prop::Oak | Prop::DeadTree | Prop::Slab | Prop::Crag => (0.005, 35.0),
        Prop::Fern => (0.3, 40.0),
        Prop::Bush | Prop::Rock => (0.03, 40.0),
        Prop::Grass => (6.0, 35.0),
        Prop::Flowers => (1.5, 30.0),
    };
    let mask = is_painted.then(|| Mask::from_fn(1, 1, |_, _| 0.0)).transpose()?.map(Into::into);
    let (patches, max_slope) = if is_painted { (1.0, None) } else { (0.6, Some(max_slope)) };
    change(world, id, |terrain| {
        terrain.scatter = terrain.scatter_in_use().into_owned();
        // With a seed of its own, it stays where it is when one before it is removed.
        let seeds = terrain.scatter.iter().zip(0..).map(|(scatter, place)| scatter.seed.unwrap_or(place));
        let seed = Some(seeds.max().map_or(0, |most| most.wrapping_add(1)));
        terrain.scatter.push(Scatter { mask, seed, patches, max_slope, ..Scatter::of_prop(prop, density) });
    })
}
