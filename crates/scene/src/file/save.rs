//! Writing a world as a scene file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::{DVec3, Quat, Vec3};
use orogen_core::json::{write_list, write_object, write_value};
use orogen_core::links::{self, Links};
use orogen_core::{
    ComponentType, Error, GameObject, ObjectRef, Problem, Result, World, euler_degrees, files, look_rotation, reflect,
    to_euler_degrees,
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use super::names::{Namer, Names, ObjectId};
use super::nodes::Made;
use super::position::{position_from_decimals, position_to_decimals};
use super::{AsWritten, ENVIRONMENT_SHAPE, FORMAT_VERSION, OBJECT_SHAPE, WrittenObject};
use super::{input, nodes, restore};
use crate::edit_mode::is_editing;
use crate::loaded::{LoadedScene, environment_of, scene_actions};
use crate::model::ModelPart;
use crate::prefab::{Difference, PrefabPart};
use crate::salvage::{Part, UnreadParts};
use crate::{FileId, Material, Unsaved};

/// Writes the world to `path`. Side files are written first, so the scene on disk is complete at every moment.
/// `more_ids` are for objects that have no id. Returns the objects and the text that were written.
pub(crate) fn save(
    world: &World,
    scenes: &[LoadedScene],
    path: &Path,
    more_ids: &FxHashMap<GameObject, String>,
) -> Result<(Vec<GameObject>, String)> {
    let folder = files::canonical(files::folder_of(path))
        .map_err(|_| Error::in_file(path, "cannot be written: its folder does not exist"))?;
    let file = files::canonical(path).unwrap_or_else(|_| path.to_owned());
    let side_folder = format!("{}.assets", path.file_stem().unwrap_or_default().to_string_lossy());
    let (objects, namer) = name_all(world, scenes, (folder.clone(), side_folder), more_ids);
    let text = links::scope(namer.clone(), || whole_file(world, scenes, &objects, (&file, &namer)))
        .map_err(|error| Error::in_file(path, format!("not saved: {error}")))?;

    // A side file is named by its contents.
    let is_there = |(file, bytes): &&(String, Vec<u8>)| files::read(&folder.join(file)).is_ok_and(|old| old == *bytes);
    for (side_file, bytes) in namer.names.borrow().side_files.iter().filter(|file| !is_there(file)) {
        let side_folder = folder.join(&namer.side_folder);
        std::fs::create_dir_all(&side_folder).map_err(|error| Error::in_file(&side_folder, error))?;
        files::write_atomic(&folder.join(side_file), bytes)?;
    }
    files::write_atomic(path, &text)?;
    let text = String::from_utf8(text).expect("JSON is UTF-8");
    Ok((objects.iter().map(ObjectRef::id).collect(), text))
}

/// A world as the text of a scene file in the assets' root, which is not written anywhere.
pub(crate) struct InMemory {
    pub text: String,
    pub side_files: Vec<(String, Vec<u8>)>,
    /// The extra value that was saved with the world. It refers to objects by their ids in `text`.
    pub beside: Value,
}

pub(crate) fn save_in_memory(world: &World, scenes: &[LoadedScene], beside: &reflect::Value) -> Result<InMemory> {
    let folder = world.assets.source().canonical(&world.assets.root().join("."))?;
    let file = folder.join("saved world");
    let (objects, namer) = name_all(world, scenes, (folder, "saved".into()), &FxHashMap::default());
    let (beside, text) = links::scope(namer.clone(), || {
        Ok::<_, Error>((beside.to_json()?, whole_file(world, scenes, &objects, (&file, &namer))?))
    })?;
    let side_files = std::mem::take(&mut namer.names.borrow_mut().side_files);
    Ok(InMemory { text: String::from_utf8(text).expect("JSON is UTF-8"), side_files, beside })
}

fn name_all<'w>(
    world: &'w World,
    scenes: &[LoadedScene],
    (folder, side_folder): (PathBuf, String),
    more_ids: &FxHashMap<GameObject, String>,
) -> (Vec<ObjectRef<'w>>, Rc<Namer>) {
    let objects = objects_to_save(world);
    let namer = Namer {
        folder,
        side_folder,
        source: world.assets.source(),
        layers: world.layers.clone(),
        sections: world.registry().sections().map(|section| section.asset_type()).collect(),
        spellings: scenes.iter().flat_map(|scene| scene.spellings.clone()).collect(),
        names: first_names(&objects, scenes, more_ids).into(),
    };
    (objects, Rc::new(namer))
}

pub(crate) fn objects_to_save(world: &World) -> Vec<ObjectRef<'_>> {
    let mut left_out = FxHashSet::default();
    let mut is_saved = |object: &ObjectRef| {
        let unsaved = object.has::<Unsaved>() || object.parent().is_some_and(|parent| left_out.contains(&parent));
        !(unsaved && left_out.insert(object.id()))
    };
    world.objects().filter(|object| is_saved(object)).collect()
}

/// Names the objects and definitions that came from files. They keep their names unless two clash.
fn first_names(objects: &[ObjectRef], scenes: &[LoadedScene], more_ids: &FxHashMap<GameObject, String>) -> Names {
    let mut names = Names::default();
    let mut clashing = Vec::new();
    for object in objects {
        let id = match object.get::<FileId>().and_then(FileId::id) {
            Some(id) if names.ids.claim(id) => ObjectId::Given(id.to_owned()),
            Some(id) => {
                clashing.push((object.id(), id));
                continue;
            }
            None if let Some(id) = more_ids.get(&object.id()) => {
                clashing.push((object.id(), id));
                continue;
            }
            None => ObjectId::Wish(object.name().to_owned()),
        };
        names.objects.insert(object.id(), id);
    }
    for (object, id) in clashing {
        names.objects.insert(object, ObjectId::Given(names.ids.claim_like(id)));
    }
    for (name, asset) in scenes.iter().flat_map(|scene| &scene.definitions) {
        names.define(name, asset.clone());
    }
    names
}

/// Returns a function that prefixes an error with its subject.
pub(super) fn about(what: impl FnOnce() -> String) -> impl FnOnce(Error) -> Error {
    move |error| Problem { place: what(), ..Problem::new(error.to_string()) }.into()
}

fn whole_file(
    world: &World,
    scenes: &[LoadedScene],
    objects: &[ObjectRef],
    (path, namer): (&Path, &Namer),
) -> Result<Vec<u8>> {
    let environment = ENVIRONMENT_SHAPE.write(environment_of(world)).map_err(about(|| "environment".into()))?;
    let environment = restore::scene_part(world, &Part::Environment, environment, &ENVIRONMENT_SHAPE, &namer.folder);
    let actions = scene_actions(world).map(input::write).transpose().map_err(about(|| "input".into()))?;
    let made = nodes::made(world, objects, path)?;
    // Components and definitions are written first, because they decide which objects need an id.
    let components = component_texts(world, objects, &made, namer)?;
    let sections = definitions(world, namer)?;
    let entries = entries(objects, &made, &components, namer)?;
    drop(components);

    let mut seen = FxHashSet::default();
    let used_layers = &namer.names.borrow().used_layers;
    let layers = scenes.iter().flat_map(|scene| &scene.layers).chain(used_layers).filter(|name| seen.insert(*name));

    let mut file = Map::new();
    file.extend(scenes.first().and_then(|scene| scene.schema.clone()).map(|schema| ("$schema".into(), schema.into())));
    file.insert("version".into(), FORMAT_VERSION.into());
    file.insert("environment".into(), environment);
    file.insert("layers".into(), layers.cloned().collect());
    file.extend(sections);
    file.retain(|_, value| value.as_object().is_none_or(|map| !map.is_empty()) && *value != Value::Array(Vec::new()));
    file.extend(actions.map(|actions| ("input".into(), actions)));
    // One `null` is a placeholder for all the entries. Items that did not load come after it.
    file.insert("objects".into(), Value::Array(vec![Value::Null; entries.ends.len().min(1)]));
    restore::top_level(world, &mut file, &namer.folder);

    let mut text = Vec::with_capacity(entries.text.len() + 6 * entries.ends.len() + 4096);
    write_object(&mut text, &file, 0, |text, key, field| match field.as_array() {
        Some(all) if key == "objects" && !entries.ends.is_empty() => {
            let written = (0..entries.ends.len()).rev().map(|index| Ok(entries.get(index)));
            write_list(text, written.chain(all[1..].iter().map(Err)), 1, |text, entry| match entry {
                Ok(written) => text.extend(written),
                Err(unread) => write_value(text, unread, 2),
            });
        }
        _ => write_value(text, field, 1),
    });
    text.push(b'\n');
    Ok(text)
}

/// Many texts in one buffer. A large scene's JSON would take twenty times the memory as a tree.
#[derive(Default)]
struct Texts {
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Texts {
    fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.text);
        self.ends.push(self.text.len());
    }

    fn get(&self, index: usize) -> &[u8] {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }
}

/// Writes the `components` of each object. The text is empty for an object that has none.
fn component_texts(
    world: &World,
    objects: &[ObjectRef],
    made: &FxHashMap<GameObject, Made>,
    namer: &Namer,
) -> Result<Texts> {
    let mut texts = Texts::default();
    let kinds: Vec<_> = world.registry().components().filter(|kind| kind.is_in(world)).collect();
    for object in objects {
        let made = made.get(&object.id());
        object.parent().filter(|_| made.is_none()).map(|parent| namer.name_object(parent)).transpose()?;
        let own = components_of(*object, made, &kinds).map_err(about(|| object.describe()))?;
        let all = restore::components(*object, own, &namer.folder);
        texts.push(|text| {
            if !all.is_empty() {
                write_object(text, &all, 3, |text, _, component| write_value(text, component, 4));
            }
        });
    }
    Ok(texts)
}

/// Writes the entries of `objects` from last to first, because writing a node's entry gives its owner an id.
fn entries(
    objects: &[ObjectRef],
    made: &FxHashMap<GameObject, Made>,
    components: &Texts,
    namer: &Namer,
) -> Result<Texts> {
    let mut texts = Texts::default();
    for (index, &object) in objects.iter().enumerate().rev() {
        let (whole, made, components) = (written(object, namer), made.get(&object.id()), components.get(index));
        let overrides = made.map(|made| overrides_of(object, made, &namer.folder)).unwrap_or_default();
        let has_components = !overrides.is_empty() || !components.is_empty() || UnreadParts::of(object).count() > 0;
        let entry = match made {
            Some(made) => nodes::entry(object, (made, whole), has_components, || namer.name_object(made.owner))?,
            None => Some(OBJECT_SHAPE.write(&whole)?),
        };
        let Some(mut entry) = entry else { continue };
        if !overrides.is_empty() {
            entry["overrides"] = overrides.into_iter().collect();
        }
        if !components.is_empty() {
            entry["components"] = Value::Null;
        }
        let entry = restore::entry(object, entry);
        texts.push(|text| {
            write_object(text, entry.as_object().into_iter().flatten(), 2, |text, key, field| match key {
                "components" if !components.is_empty() => text.extend(components),
                _ => write_value(text, field, 3),
            });
        });
    }
    Ok(texts)
}

/// The sections in the registry's order, each sorted by name.
fn definitions(world: &World, namer: &Namer) -> Result<Vec<(String, Value)>> {
    let mut sections: Vec<_> = world.registry().sections().map(|section| (section, BTreeMap::new())).collect();
    // Writing one definition can add more to `to_define`.
    loop {
        let batch = std::mem::take(&mut namer.names.borrow_mut().to_define);
        if batch.is_empty() {
            break;
        }
        for (name, asset) in batch {
            let asset_type = asset.asset_type();
            let Some((section, entries)) =
                sections.iter_mut().find(|(section, _)| section.asset_type() == asset_type.id)
            else {
                continue;
            };
            let passes = asset.downcast().map(|material| Material::passes(&material)).transpose().map_err(Error::new);
            // The placeholder for a definition that did not load is never written.
            let is_unread = restore::of_scene(world, &Part::Definition(asset.id())).is_some_and(|it| it.is_whole());
            let value = passes
                .and_then(|_| if is_unread { Ok(Value::Null) } else { section.write(&asset) })
                .map_err(about(|| format!("{} `{name}`", asset_type.kind)))?;
            let part = Part::Definition(asset.id());
            entries.insert(name, restore::scene_part(world, &part, value, section.shape(), &namer.folder));
        }
    }
    Ok(sections
        .into_iter()
        .map(|(section, entries)| (section.name().to_owned(), entries.into_iter().collect()))
        .collect())
}

/// Returns the object's components of unregistered types. `inherited` adds those from its prefab, with their overrides
/// applied, for an object that has left the prefab.
pub(crate) fn unknown_components(object: ObjectRef, inherited: bool) -> BTreeMap<String, Value> {
    let part = object.get::<PrefabPart>().filter(|_| inherited);
    let mut components = part.map(|part| part.unknown_components().clone()).unwrap_or_default();
    let Some(written) = object.get::<AsWritten>() else { return components };
    components.extend(written.unknown.clone());
    for (name, fields) in written.unknown_overrides.iter().filter(|_| inherited) {
        match (components.get_mut(name).and_then(Value::as_object_mut), fields.as_object()) {
            (Some(component), Some(fields)) => component.extend(fields.clone()),
            _ if fields.is_null() => drop(components.remove(name)),
            _ => drop(components.insert(name.clone(), fields.clone())),
        }
    }
    components
}

fn overrides_of(object: ObjectRef, made: &Made, folder: &Path) -> BTreeMap<String, Value> {
    let known = made.by_prefab.iter().flatten().filter_map(|(name, difference)| match difference {
        Difference::Fields(fields) if !restore::has_own_component(object, name) => Some((name.clone(), fields.clone())),
        _ => None,
    });
    let written = object.get::<AsWritten>().filter(|_| made.by_prefab.is_some() || made.is_orphan);
    let unknown = written.into_iter().flat_map(|written| written.unknown_overrides.clone());
    restore::overrides(object, unknown.chain(known).collect(), folder)
}

fn components_of(object: ObjectRef, made: Option<&Made>, kinds: &[&ComponentType]) -> Result<BTreeMap<String, Value>> {
    if let Some(name) = object.world.unregistered_components(object.id()).next() {
        return Err(Error::new(format!(
            "its `{name}` would be lost; register the type with `World::register`, or set `const SAVED: bool = false` on it"
        )));
    }
    let from_prefab = made.and_then(|made| made.by_prefab.as_ref());
    let mut components = unknown_components(object, from_prefab.is_none());
    let part = object.get::<ModelPart>().filter(|_| made.is_some_and(|made| made.by_model));
    let from_model = part.and_then(|part| part.unchanged_components(object).ok()).unwrap_or_default();
    let is_whole = |name: &str| match from_prefab.and_then(|overrides| overrides.get(name)) {
        _ if restore::has_own_component(object, name) => true,
        Some(difference) => matches!(difference, Difference::Whole),
        None => !from_model.contains(&name),
    };
    for kind in kinds.iter().filter(|kind| kind.is_on(object) && is_whole(kind.name())) {
        // A file that a component uses can change so that the component no longer passes its check. An editor saves it
        // all the same, as it can open the result.
        let unchecked = |error| match kind.value(object.world, object.id()) {
            Ok(Some(value)) if is_editing(object.world) => value.to_json().map(Some).map_err(|_| error),
            _ => Err(error),
        };
        let value = kind.write(object).or_else(unchecked).map_err(about(|| kind.name().to_owned()))?;
        components.extend(value.map(|value| (kind.name().to_owned(), value)));
    }
    Ok(components)
}

fn written(object: ObjectRef, namer: &Namer) -> WrittenObject {
    let id_of = |object| match namer.names.borrow().objects.get(&object) {
        Some(ObjectId::Given(id)) => Some(id.clone()),
        _ => None,
    };
    let id = id_of(object.id());
    let local = object.precise_true_local();
    let (rotation, look_at) = orientation(object);
    WrittenObject {
        name: (object.name() != id.as_deref().unwrap_or("")).then(|| object.name().to_owned()),
        id,
        parent: object.parent().and_then(id_of),
        active: object.is_active_self(),
        layer: object.own_layer(),
        position: position_to_decimals(local.position),
        rotation: rotation.filter(|degrees| *degrees != Vec3::ZERO),
        look_at,
        scale: local.scale,
        ..WrittenObject::default()
    }
}

/// Returns the `rotation` and `look_at` to write. The file's original value is kept if it still matches the object.
fn orientation(object: ObjectRef) -> (Option<Vec3>, Option<DVec3>) {
    let same = |a: Quat, b: Quat| a.abs_diff_eq(b, 5e-7) || a.abs_diff_eq(-b, 5e-7);
    let local = object.precise_true_local().rotation;
    if let Some(written) = object.get::<AsWritten>() {
        if written.rotation.is_some_and(|degrees| same(euler_degrees(degrees), local)) {
            return (written.rotation, None);
        }
        let still_aims =
            |target| match look_rotation((position_from_decimals(target) - object.precise_position()).as_vec3()) {
                Some(rotation) => same(rotation, object.rotation()),
                None => local == Quat::IDENTITY,
            };
        if written.look_at.is_some_and(still_aims) {
            return (None, written.look_at);
        }
    }
    // A ten-thousandth of a degree is about where a quaternion of `f32` stops being exact.
    (Some(((to_euler_degrees(local).as_dvec3() * 1e4).round() / 1e4).as_vec3()), None)
}
