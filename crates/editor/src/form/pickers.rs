//! Pickers for the asset, object or layers that a field refers to.

use std::path::PathBuf;

use egui::{ComboBox, PopupCloseBehavior, TextEdit, Ui};
use orogen::{AudioClip, GameObject, Heightmap, Image, MODEL_EXTENSIONS, files};
use orogen_scene::editing::definitions;
use serde_json::Value;

use super::Filler;
use crate::document::{name_of_object, object_named};
use crate::theme;

/// The drag payload for a file from the Assets panel.
pub(crate) struct DraggedFile(pub PathBuf);

/// The drag payload for an object from the hierarchy. If the object is selected, the whole selection is dragged.
pub(crate) struct DraggedObjects(pub GameObject);

/// Returns the payload of type `T` dropped on a widget. egui's own method would swallow a payload of any other type.
pub(crate) fn dropped_on<T: Send + Sync + 'static>(response: &egui::Response) -> Option<std::sync::Arc<T>> {
    response.dnd_hover_payload::<T>().and_then(|_| response.dnd_release_payload())
}

/// The maximum number of choices listed. The user searches to find the rest.
const MOST_CHOICES: usize = 60;

/// Returns the file extensions for a kind of asset, or `None` for a game's own kind, which may have any extension.
fn extensions_of(kind: &str) -> Option<&'static [&'static str]> {
    Some(match kind {
        "model" => &MODEL_EXTENSIONS,
        "heightmap" => &Heightmap::EXTENSIONS,
        "image" | "texture" | "mask" => &Image::EXTENSIONS,
        "sound" => &AudioClip::EXTENSIONS,
        "font" | "font file" => &["ttf", "otf", "ttc"],
        "material" | "prefab" | "table of actions" => &["json"],
        "script" => &["luau"],
        "shader" => &["wgsl"],
        "mesh" | "raster state" | "depth state" | "blend state" | "layer" | "object" => &[],
        _ => return None,
    })
}

impl Filler<'_> {
    pub(super) fn reference(
        &mut self,
        ui: &mut Ui,
        label: &str,
        target: (&str, &[String]),
        may_be_none: bool,
        value: &mut Value,
    ) {
        let kind = target.0;
        if kind == "layers" {
            return self.layers(ui, value);
        }
        let shown = value.as_str().filter(|name| !name.is_empty()).map_or("none".into(), |name| self.shown(kind, name));
        let picker = ComboBox::from_id_salt("reference").width(ui.available_width()).selected_text(shown).truncate();
        let picker = picker.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| {
            let id = ui.scope_id().with("search");
            let mut search: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
            let is_file = extensions_of(kind).is_none_or(|extensions| !extensions.is_empty());
            let hint = if is_file { "Search, or a path and Enter" } else { "Search" };
            let field =
                ui.add(TextEdit::singleline(&mut search).hint_text(hint)).accessible_name(format!("Search {label}"));
            let is_entered = is_file && field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
            field.request_focus();
            let mut picked = (is_entered && !search.is_empty()).then(|| search.as_str().into());

            let wanted = search.to_lowercase();
            let choices = self.choices(target, |label| label.to_lowercase().contains(&wanted));
            let none = may_be_none.then(|| (Value::Null, "none".to_owned()));
            for (choice, label) in none.into_iter().chain(choices.into_iter().map(|(name, label)| (name.into(), label)))
            {
                if ui.selectable_label(*value == choice, label).clicked() {
                    picked = Some(choice);
                }
            }
            if let Some(picked) = picked {
                (*value, search) = (picked, String::new());
                ui.close();
            }
            ui.data_mut(|data| data.insert_temp(id, search));
        });
        self.take_drop(ui, &picker.response, kind, value);
    }

    /// Shows a drop-down list of the names of kind `of`. Returns false, and shows nothing, if there are none.
    pub(super) fn name(&self, ui: &mut Ui, of: &str, may_be_none: bool, value: &mut Value) -> bool {
        let names = self.document.names(of, self.object);
        let shown = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| if value.is_null() { "none".into() } else { value.to_string() }, str::to_owned)
        };
        if !names.is_empty() {
            let none = may_be_none.then_some(Value::Null).or((of == "terrain layer").then(|| "".into()));
            ComboBox::from_id_salt("name").width(ui.available_width()).selected_text(shown(value)).truncate().show_ui(
                ui,
                |ui| {
                    for choice in none.into_iter().chain(names.iter().map(|name| name.as_str().into())) {
                        let label = Some(shown(&choice)).filter(|label| !label.is_empty()).unwrap_or("none".into());
                        ui.selectable_value(value, choice, label);
                    }
                },
            );
        }
        !names.is_empty()
    }

    fn shown(&self, kind: &str, name: &str) -> String {
        let object = object_named(name).filter(|_| kind == "object").map(|object| self.document.world().object(object));
        match object {
            Some(Some(object)) => if object.name().is_empty() { "(no name)" } else { object.name() }.into(),
            Some(None) => "(deleted)".into(),
            None => name.into(),
        }
    }

    /// Returns the value and the label of each choice.
    fn choices(
        &mut self,
        (kind, built_in): (&str, &[String]),
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<(String, String)> {
        if kind == "object" {
            let objects = self.document.world().objects().filter(|object| is_wanted(object.name())).take(MOST_CHOICES);
            return objects
                .map(|object| name_of_object(object.id()))
                .map(|name| (name.clone(), self.shown(kind, &name)))
                .collect();
        }
        let layers = self.document.world().layers.iter().filter(|_| kind == "layer").map(|(_, name)| name.to_owned());
        let defined = definitions(self.document.world()).iter().filter(|(_, asset)| asset.asset_type().kind == kind);
        let all = self.project.files();
        let files =
            all.iter().filter(|file| is_file_of(kind, file)).map(|file| files::relative(file, self.document.folder()));
        let names = layers.chain(defined.map(|(name, _)| name.clone())).chain(built_in.iter().cloned()).chain(files);
        names.filter(|name| is_wanted(name)).take(MOST_CHOICES).map(|name| (name.clone(), name)).collect()
    }

    fn take_drop(&self, ui: &Ui, response: &egui::Response, kind: &str, value: &mut Value) {
        let file = response.dnd_hover_payload::<DraggedFile>().filter(|file| is_file_of(kind, &file.0));
        let object = response.dnd_hover_payload::<DraggedObjects>().filter(|_| kind == "object");
        if let Some(name) =
            file.map(|it| files::relative(&it.0, self.document.folder())).or(object.map(|it| name_of_object(it.0)))
        {
            ui.painter().rect_stroke(response.rect, 3, (1.5, theme::ACCENT), egui::StrokeKind::Inside);
            if ui.input(|input| input.pointer.any_released()) {
                egui::DragAndDrop::clear_payload(ui.ctx());
                *value = name.into();
            }
        }
    }

    fn layers(&self, ui: &mut Ui, value: &mut Value) {
        let all: Vec<_> = self.document.world().layers.iter().map(|(_, name)| name).collect();
        let has = |name: &&str| value.as_array().is_none_or(|names| names.iter().any(|known| known == name));
        let mut chosen: Vec<_> = all.iter().copied().filter(has).collect();
        let shown = if *value == "all" { "all".into() } else { chosen.join(", ") };
        let picker = ComboBox::from_id_salt("layers").width(ui.available_width()).selected_text(shown).truncate();
        picker.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| {
            let mut is_all = *value == "all";
            if ui.checkbox(&mut is_all, "all").changed() {
                *value = if is_all { "all".into() } else { Value::Array(Vec::new()) };
            }
            for name in all {
                let mut is_chosen = chosen.contains(&name);
                if ui.checkbox(&mut is_chosen, name).changed() {
                    chosen.retain(|other| *other != name);
                    chosen.extend(is_chosen.then_some(name));
                    *value = chosen.clone().into();
                }
            }
        });
    }
}

fn is_file_of(kind: &str, file: &std::path::Path) -> bool {
    extensions_of(kind).is_none_or(|extensions| extensions.contains(&files::extension(file).as_str()))
}
