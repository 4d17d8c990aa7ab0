//! The terrain import dialog. It shows a map on which the user crops the data and picks the world origin.

use std::path::{Path, PathBuf};

use egui::{Color32, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, vec2};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use orogen::{Biome, Encoding, Ground, ReadOptions, Region, Result, Terrain, TerrainSurface, files};
use serde_json::{Value, json};

use super::job;
use crate::desk::Desk;
use crate::picture::{Picture, relief_map};
use crate::project::{copy_into, file_name, free_name};
use crate::theme;
use crate::widgets::{buttons, choice_row, is_confirmed, modal};

pub(super) const REPLACE: &str = "Replace the terrain";
const MAP_SIDE: f32 = 420.0;

/// Returns the button labels for a dialog that creates a terrain.
pub(super) fn choices(desk: &Desk, verb: &'static str) -> Vec<&'static str> {
    if desk.document().terrain().is_some() { vec![REPLACE, "Add another", "Cancel"] } else { vec![verb, "Cancel"] }
}

/// Points the camera at `place` on the selected terrain, or else frames the whole terrain.
pub(super) fn present_terrain(desk: &mut Desk, place: Option<DVec3>) {
    let (mut eye, world) = (*desk.eye(), desk.world());
    match place.and_then(|at| Some(at.with_y(world.precise_height_at(at.x, at.z)?))) {
        Some(point) => {
            // A shallow pitch shows the surrounding hills.
            eye.turn_to(eye.yaw, -13.0);
            eye.visit(point, 70.0);
        }
        None => eye.survey(world, desk.document().selection.objects()),
    }
    *desk.eye() = eye;
    desk.show_panel("Terrain");
}

struct Import {
    file: PathBuf,
    encoding: Option<Encoding>,
    /// The loaded data, or the error from reading the file.
    data: Result<Data>,
    /// The cell size to refine to, in metres.
    refine: Option<f32>,
    biome: Option<Biome>,
}

struct Data {
    terrain: Terrain,
    surface: TerrainSurface,
    /// The samples to import, which the map shows.
    crop: Region,
    /// The column and row that become the world origin. Default: the middle.
    origin: Option<DVec2>,
    map: Option<Picture>,
    /// The lowest and the highest point on the map.
    heights: [f32; 2],
}

pub(crate) fn begin(desk: &mut Desk, file: PathBuf) -> Result {
    read(desk, files::canonical(&file)?, None);
    Ok(())
}

fn read(desk: &mut Desk, file: PathBuf, encoding: Option<Encoding>) {
    let (assets, path) = (desk.world().assets.clone(), file.clone());
    let load = move || Ok(Terrain::load(&assets, &path, ReadOptions { encoding, samples: None }));
    job::start(desk, format!("Reading {}", file_name(&file)), load, move |desk, terrain: Result<Terrain>| {
        let is_survey = terrain.as_ref().is_ok_and(|it| it.heightmap.get().scale().is_elevation());
        let data = terrain.map(|terrain| {
            let surface = terrain.whole_surface();
            Data { crop: whole(&surface), terrain, surface, origin: None, map: None, heights: [0.0; 2] }
        });
        let (mut import, labels) =
            (Import { file, encoding, data, refine: is_survey.then_some(1.0), biome: None }, choices(desk, "Import"));
        desk.open_dialog(move |context, desk| {
            let answer = modal(context, &format!("Import {}", file_name(&import.file)), |ui| {
                import.form(ui);
                let labels = if import.data.is_ok() { &labels[..] } else { &["Cancel"] };
                buttons(ui, labels).or(is_confirmed(context).then_some(labels[0]))
            });
            match answer {
                None if import.encoding != encoding => read(desk, import.file.clone(), import.encoding),
                None => return Ok(true),
                Some("Cancel") => {}
                Some(answer) => import.finish(desk, answer == REPLACE)?,
            }
            Ok(false)
        });
        Ok(())
    });
}

fn whole(surface: &TerrainSurface) -> Region {
    Region { first: UVec2::ZERO, last: surface.size() - 1 }
}

impl Import {
    fn form(&mut self, ui: &mut Ui) {
        ui.set_width(MAP_SIDE + 330.0);
        ui.horizontal_top(|ui| {
            let (_, rect) = ui.allocate_space(vec2(MAP_SIDE, MAP_SIDE));
            ui.painter().rect_filled(rect, 3, theme::BAR);
            self.data.iter_mut().for_each(|data| data.map(ui, rect));
            ui.add_space(8.0);
            ui.vertical(|ui| self.settings(ui));
        });
    }

    fn settings(&mut self, ui: &mut Ui) {
        match &mut self.data {
            Ok(data) => data.describe(ui),
            Err(error) => _ = ui.colored_label(ui.visuals().error_fg_color, error.to_string().replace('`', "")),
        }
        ui.separator();
        let cells = [("off", None), ("0.5 m", Some(0.5)), ("1 m", Some(1.0)), ("2 m", Some(2.0)), ("4 m", Some(4.0))];
        choice_row(
            ui,
            "Refine to",
            "Invents ground between the samples, so that it holds up on foot.",
            &mut self.refine,
            &cells,
        );
        let biomes = [
            ("alpine", Biome::Alpine),
            ("temperate", Biome::Temperate),
            ("desert", Biome::Desert),
            ("bare", Biome::None),
        ];
        let biomes = Vec::from_iter(
            [("to suit its heights", None)].into_iter().chain(biomes.map(|(name, it)| (name, Some(it)))),
        );
        choice_row(ui, "Landscape", "What covers the ground, and what grows on it.", &mut self.biome, &biomes);
        if self.data.is_err()
            || self.encoding.is_some()
            || ["raw", "r16", "r32"].contains(&&*files::extension(&self.file))
        {
            use Encoding::*;
            let all = [
                ("terrarium", Terrarium),
                ("terrain-rgb", TerrainRgb),
                ("u8", U8),
                ("u16le", U16le),
                ("u16be", U16be),
                ("f32le", F32le),
            ];
            let all = Vec::from_iter([("detected", None)].into_iter().chain(all.map(|(name, it)| (name, Some(it)))));
            choice_row(
                ui,
                "Encoding",
                "How a colour image or a headerless file holds its heights.",
                &mut self.encoding,
                &all,
            );
        }
    }

    fn finish(&self, desk: &mut Desk, replaces: bool) -> Result {
        let Ok(Data { terrain, surface, crop, origin, .. }) = &self.data else { return Ok(()) };
        let name = self.file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (home, is_cropped) = (desk.root().join("terrain"), *crop != whole(surface));
        let refine = self.refine.map(|cell| json!({"cell_size": cell}));
        let mut fields =
            json!({"refine": refine, "biome": self.biome, "encoding": self.encoding.filter(|_| !is_cropped)});
        let middle = (crop.first + crop.last).as_dvec2() / 2.0;
        let mut position = origin.map_or(DVec2::ZERO, |origin| (middle - origin) * surface.step.xz());
        if self.file.is_dir() {
            let place = origin.and_then(|origin| lat_lon(terrain, origin));
            (fields["origin"], position) =
                (json!(place.map(|it| it.map(|degrees| (degrees * 1e6).round() / 1e6))), DVec2::ZERO);
        }
        let (file, is_inside) = (self.file.clone(), self.file.starts_with(desk.root()));
        let (part, stem, assets) =
            (is_cropped.then(|| (terrain.clone(), *crop)), name.clone(), desk.world().assets.clone());
        let options = ReadOptions { encoding: self.encoding.filter(|_| !is_cropped), samples: None };
        let copy = move || {
            let copy = match part {
                Some((terrain, crop)) => write_crop(&free_name(&home, &format!("{stem}-part.flt")), &terrain, crop)?,
                None if is_inside => file,
                None => copy_into(&home, &file)?,
            };
            Terrain::load(&assets, &copy, options).map(|kept| (copy, kept))
        };
        let visited = origin.map(|_| DVec3::ZERO);
        job::start(desk, "Copying into the project".into(), copy, move |desk, (copy, _kept)| {
            desk.project.refresh();
            let (document, position) = (desk.document_mut(), position.extend(0.0).xzy());
            fields["heightmap"] = files::relative(&copy, document.folder()).into();
            match replaces {
                true => document.replace_terrain(Some(position), |old: &mut Value| old.clone_from(&fields))?,
                false => drop(document.add_terrain_at(&name, position, &fields)?),
            }
            present_terrain(desk, visited);
            Ok(())
        });
        Ok(())
    }
}

fn write_crop(file: &Path, terrain: &Terrain, crop: Region) -> Result<PathBuf> {
    files::make_room_for(file)?;
    let mut all = terrain.cropped_files(crop).into_iter().rev();
    all.try_for_each(|(extension, bytes)| files::write_atomic(&file.with_extension(extension), &bytes))
        .map(|()| file.into())
}

fn lat_lon(terrain: &Terrain, sample: DVec2) -> Option<[f64; 2]> {
    let whole = terrain.whole_surface();
    terrain.surface().lat_lon_at(whole.origin.xz() + sample * whole.step.xz()).map(|it| [it.latitude, it.longitude])
}

impl Data {
    fn is_folder(&self) -> bool {
        self.terrain.heightmap.get().tile_count().is_some()
    }

    fn map(&mut self, ui: &Ui, frame: Rect) {
        /// The fewest cells along a side of a crop.
        const SMALLEST: u32 = 8;

        let (Region { first, last }, is_folder) = (self.crop, self.is_folder());
        let side = (MAP_SIDE * ui.pixels_per_point()) as u32;
        let draw = || {
            let (image, heights) = relief_map(&self.surface, self.crop, side);
            self.heights = heights;
            Picture::new(image)
        };
        let rect = self.map.get_or_insert_with(draw).paint(ui.painter(), frame);
        let response = ui.interact(rect, ui.scope_id().with("map"), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Map"));
        let sample = |at: Pos2| {
            let share = (rect.clamp(at) - rect.min) / rect.size();
            first.as_dvec2() + DVec2::new(share.x.into(), share.y.into()) * (last - first).as_dvec2()
        };
        if let Some(origin) = self.origin {
            let share = ((origin - first.as_dvec2()) / (last - first).as_dvec2()).as_vec2();
            ui.painter().circle(
                rect.lerp_inside(vec2(share.x, share.y)),
                5.0,
                theme::ACCENT,
                Stroke::new(2.0, Color32::BLACK),
            );
        }
        let id = response.id.with("corner");
        let corner = ui.input(|input| input.pointer.press_origin()).or_else(|| ui.data(|data| data.get_temp(id)));
        corner.inspect(|corner| ui.data_mut(|data| _ = data.insert_temp(id, *corner)));
        let Some((corner, at)) = corner.zip(response.interact_pointer_pos()) else { return };
        if response.clicked() || (response.drag_stopped() && corner.distance(at) < 6.0) {
            self.origin = Some(sample(at));
        } else if response.dragged() && !is_folder {
            ui.painter().rect_stroke(
                Rect::from_two_pos(corner, rect.clamp(at)),
                0,
                Stroke::new(2.0, theme::ACCENT),
                StrokeKind::Middle,
            );
        } else if response.drag_stopped() && !is_folder {
            let (a, b) = (sample(corner), sample(at));
            let crop = Region { first: a.min(b).floor().as_uvec2(), last: a.max(b).ceil().as_uvec2().min(last) };
            if (crop.last - crop.first).min_element() >= SMALLEST {
                (self.crop, self.map) = (crop, None);
                self.origin.take_if(|it| *it != it.clamp(crop.first.as_dvec2(), crop.last.as_dvec2()));
            }
        }
    }

    fn describe(&mut self, ui: &mut Ui) {
        let Region { first, last } = self.crop;
        let (metres, [low, high]) = ((last - first).as_dvec2() * self.surface.step.xz(), self.heights);
        let (scale, unit) = if metres.max_element() >= 2000.0 { (1000.0, "km") } else { (1.0, "m") };
        ui.label(format!(
            "{:.1} × {:.1} {unit}, from {low:.0} to {high:.0} m high",
            metres.x / scale,
            metres.y / scale
        ));
        match self.terrain.heightmap.get().tile_count() {
            Some(count) => ui.weak(format!("{count} tiles, which are all imported")),
            None => ui.weak(format!(
                "{} × {} samples, {:.1} m apart",
                last.x - first.x + 1,
                last.y - first.y + 1,
                self.surface.step.z
            )),
        };
        ui.separator();
        if !self.is_folder() {
            ui.label("Drag a box on the map to crop it.");
            if ui.add_enabled(self.crop != whole(&self.surface), egui::Button::new("Whole map")).clicked() {
                (self.crop, self.map) = (whole(&self.surface), None);
            }
        }
        ui.label("Click where you will build. That becomes the origin of the world.");
        let origin = self.origin.unwrap_or((first + last).as_dvec2() / 2.0);
        let height =
            self.surface.height_below(self.surface.origin.xz() + origin * self.surface.step.xz()).unwrap_or_default();
        let place = lat_lon(&self.terrain, origin).map(|[north, east]| format!("{north:.4}°, {east:.4}°, "));
        ui.weak(format!("Origin: {}{height:.0} m high", place.unwrap_or_default()));
    }
}
