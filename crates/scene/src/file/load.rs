//! Reading a scene file into a world: all of it, or nothing.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use orogen_core::json::{Document, Kind, Node, Shape};
use orogen_core::{Actions, AnyHandle, AssetSource, Handle, Layers, Registry, Result, World, files, links, suggest};

use super::objects::NewObjects;
use super::reader::{Lenient, SceneReader};
use super::resolver::Resolver;
use super::{ENVIRONMENT_SHAPE, FORMAT_VERSION, TOP_LEVEL, input};
use crate::loaded::LoadedScene;
use crate::salvage::{Part, fill_with_placeholder};
use crate::{Environment, Material, SceneId};

/// Options for a lenient load, or for one with side files in memory. See [`SceneReader`] and [`Resolver`].
#[derive(Default)]
pub(super) struct LoadOptions {
    pub lenient: Option<Rc<Lenient>>,
    pub side_files: Option<Arc<dyn AssetSource>>,
}

/// The top-level fields of a scene file.
struct Parts<'a> {
    document: &'a Document,
    fields: Vec<Node<'a>>,
    registry: Registry,
}

impl<'a> Parts<'a> {
    fn new(document: &'a Document, root: &'a Node<'a>, registry: Registry) -> Result<Self> {
        let parts = Self { document, fields: root.fields(), registry };
        // A newer format may allow anything, so a version problem is the only one reported.
        match parts.get("version").map(|version| (version, version.text().parse::<f64>())) {
            Some((_, Ok(version))) if version == FORMAT_VERSION as f64 => {}
            Some((node, Ok(version))) if version > FORMAT_VERSION as f64 => node.report(format!(
                "format version {:.20} is newer than this program's {FORMAT_VERSION}; update Orogen to open it",
                node.text()
            )),
            Some((node, _)) => node.report(format!("the format version must be the number {FORMAT_VERSION}")),
            None => root.report(format!("missing field `version`; a scene starts with \"version\": {FORMAT_VERSION}")),
        }
        if parts.get("version").is_some() || root.kind() != Kind::Object {
            document.finish()?;
        }
        let known = || TOP_LEVEL.into_iter().chain(parts.registry.sections().map(|section| section.name()));
        for field in parts.fields.iter().filter(|field| known().all(|name| name != field.key())).take(100) {
            field.report(format!("unknown field `{:.80}`{}", field.key(), suggest(field.key(), known())));
        }
        if parts.get("objects").is_none() {
            root.report("missing field `objects`; an empty scene has \"objects\": []");
        }
        Ok(parts)
    }

    fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.fields.iter().find(|field| field.key() == key)
    }

    fn objects_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        ["layers", "objects"].map(|key| self.get(key).map(Node::text)).hash(&mut hasher);
        hasher.finish()
    }

    fn define_layers(&self, layers: &mut Layers) -> Vec<String> {
        let mut names = Vec::new();
        for node in self.get("layers").into_iter().flat_map(Node::items) {
            let Some(name) = node.read::<String>(&Shape::default()) else { continue };
            if names.contains(&name) {
                node.report(format!("layer `{name}` is listed twice"));
            } else if layers.define_for_scene(&name).map_err(|error| node.report(error)).is_ok() {
                names.push(name);
            }
        }
        names
    }

    /// Gives each definition an asset, so that it can be referred to before it is read. Assets in `reuse` are reused,
    /// and the others are created.
    fn declare(
        &self,
        world: &World,
        layers: Layers,
        reuse: &[(String, AnyHandle)],
        LoadOptions { lenient, side_files }: LoadOptions,
    ) -> (SceneReader, Vec<(String, AnyHandle)>) {
        let folder = self.document.file().map_or_else(|| world.assets.root(), |file| files::folder_of(file).to_owned());
        let mut resolver = Resolver { assets: world.assets.clone(), folder, layers, side_files, ..Resolver::default() };
        for (name, asset) in reuse {
            resolver.definitions.entry(asset.asset_type().id).or_default().insert(name.clone(), asset.clone());
        }
        let mut definitions = Vec::new();
        for section in self.registry.sections() {
            let assets = resolver.definitions.entry(section.asset_type()).or_default();
            for entry in self.get(section.name()).map(Node::fields).unwrap_or_default() {
                let asset = assets.entry(entry.key().to_owned()).or_insert_with(|| section.declare(entry.key()));
                definitions.push((entry.key().to_owned(), asset.clone()));
            }
        }
        (SceneReader { resolver: Rc::new(resolver), lenient }, definitions)
    }

    /// Reads the definitions into their assets, and returns the environment and the actions.
    fn read_definitions(&self, reader: &SceneReader) -> (Environment, Option<Handle<Actions>>) {
        for section in self.registry.sections() {
            let entries = self.get(section.name()).map(Node::fields).unwrap_or_default();
            let asset = |entry: &Node| &reader.resolver.definitions[&section.asset_type()][entry.key()];
            let passes = |asset: &AnyHandle| asset.downcast().and_then(|material| Material::passes(&material).err());
            let read = |entry: &Node, checks_passes: bool| {
                let asset = asset(entry);
                let is_read = reader.read_scene_part(Part::Definition(asset.id()), entry, |node| {
                    section.read(node, asset);
                    if let Some(message) = checks_passes.then(|| passes(asset)).flatten() {
                        node.report_at("next_pass", message);
                    }
                });
                if !is_read {
                    fill_with_placeholder(asset);
                }
            };
            entries.iter().take_while(|_| !self.document.is_full()).for_each(|entry| read(entry, false));
            // A `next_pass` chain can be checked only after all materials have been read.
            entries.iter().filter(|entry| passes(asset(entry)).is_some()).for_each(|entry| read(entry, true));
        }
        let (mut environment, mut actions) = (None, None);
        if let Some(node) = self.get("environment") {
            reader.read_scene_part(Part::Environment, node, |node| environment = node.read(&ENVIRONMENT_SHAPE));
        }
        if let Some(node) = self.get("input") {
            reader.read_scene_part(Part::Input, node, |node| actions = input::read(node));
        }
        (environment.unwrap_or_default(), actions)
    }

    /// Empties definitions that won't be used. Materials in a cycle would keep each other alive.
    fn discard(&self, definitions: &[(String, AnyHandle)]) {
        for section in self.registry.sections() {
            let own = definitions.iter().filter(|(_, asset)| asset.asset_type().id == section.asset_type());
            own.for_each(|(_, asset)| section.reset(asset));
        }
    }
}

/// Adds a file's objects to the world, with `layers` as the world's layers. On an error the world
/// is left as it was.
pub(crate) fn load(
    world: &mut World,
    document: &Document,
    id: SceneId,
    layers: Layers,
) -> Result<(LoadedScene, Environment)> {
    let (scene, environment) = read(world, document, Some(id), layers)?;
    publish(world, &scene);
    Ok((scene, environment))
}

/// Like [`load`], for a text whose side files are in a separate asset source.
pub(crate) fn load_from_memory(
    world: &mut World,
    (document, side_files): (&Document, impl AssetSource),
    id: SceneId,
    layers: Layers,
) -> Result<(LoadedScene, Environment)> {
    let reading = LoadOptions { lenient: None, side_files: Some(Arc::new(side_files)) };
    read_with(world, document, Some(id), layers, reading).inspect(|(scene, _)| publish(world, scene))
}

/// Lets code find the scene's definitions by name.
pub(super) fn publish(world: &World, scene: &LoadedScene) {
    scene.definitions.iter().for_each(|(name, asset)| world.assets.publish(name, asset));
}

/// Like [`load`], but does not publish the file's definitions. Without an `id`, the file is read as a prefab.
pub(crate) fn read(
    world: &mut World,
    document: &Document,
    id: Option<SceneId>,
    layers: Layers,
) -> Result<(LoadedScene, Environment)> {
    read_with(world, document, id, layers, LoadOptions::default())
}

pub(super) fn read_with(
    world: &mut World,
    document: &Document,
    id: Option<SceneId>,
    mut layers: Layers,
    reading: LoadOptions,
) -> Result<(LoadedScene, Environment)> {
    let root = document.root()?;
    let parts = Parts::new(document, &root, world.registry().clone())?;
    let layer_names = parts.define_layers(&mut layers);
    let schema = parts.get("$schema").and_then(|node| node.read(&Shape::default()));
    let (reader, definitions) = parts.declare(world, layers, &[], reading);

    // The scene's prefabs may add more layers.
    let layers_before = std::mem::replace(&mut world.layers, reader.resolver.layers.clone());
    let mut objects = NewObjects::new(id);
    let (environment, input) = links::scope(reader.resolver.clone(), || {
        let list = parts.get("objects");
        list.inspect(|list| objects.spawn(world, list, &reader));
        let settings = parts.read_definitions(&reader);
        list.inspect(|list| objects.complete(world, list, &reader, &parts.registry));
        settings
    });
    if let Err(error) = document.finish() {
        objects.destroy(world);
        world.layers = layers_before;
        parts.discard(&definitions);
        return Err(error);
    }

    objects.warn(world);
    let file = document.file().map(|file| world.assets.source().canonical(file)).transpose()?;
    let (id, spellings, objects_hash) =
        (id.unwrap_or(SceneId::NONE), reader.resolver.spellings(), parts.objects_hash());
    Ok((
        LoadedScene { id, file, schema, layers: layer_names, input, definitions, spellings, objects_hash },
        environment,
    ))
}

/// Reloads a scene in place if `document` differs from it only in its definitions and environment. The definitions are
/// read into the assets that are already in use, and the environment is returned. Otherwise nothing changes.
pub(crate) fn refresh_definitions(
    world: &World,
    document: &Document,
    scene: &mut LoadedScene,
) -> Result<Option<Environment>> {
    let root = document.root()?;
    let parts = Parts::new(document, &root, world.registry().clone())?;
    let (trial, tried) = parts.declare(world, world.layers.clone(), &[], LoadOptions::default());
    let is_still_defined = |(name, asset): &(String, AnyHandle)| {
        trial.resolver.definitions.get(&asset.asset_type().id).is_some_and(|assets| assets.contains_key(name))
    };
    let hides_something = |(name, _): &(String, AnyHandle)| scene.spellings.values().any(|used| used == name);
    if parts.objects_hash() != scene.objects_hash
        || tried.iter().any(hides_something)
        || !scene.definitions.iter().all(is_still_defined)
    {
        return Ok(None);
    }
    // Read into spare assets first, so that a broken edit changes nothing.
    links::scope(trial.resolver.clone(), || parts.read_definitions(&trial));
    parts.discard(&tried);
    document.finish()?;

    let (reader, definitions) = parts.declare(world, world.layers.clone(), &scene.definitions, LoadOptions::default());
    let (environment, input) = links::scope(reader.resolver.clone(), || parts.read_definitions(&reader));
    (scene.definitions, scene.input) = (definitions, input);
    publish(world, scene);
    scene.spellings.extend(reader.resolver.spellings());
    Ok(Some(environment))
}
