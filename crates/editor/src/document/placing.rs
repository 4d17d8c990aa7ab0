//! Placing files in the scene, and placing objects on the ground.

use std::path::Path;

use glam::{DVec3, Quat, Vec3};
use orogen::{Aabb, AnyHandle, AssetType, Assets, AudioClip, Camera, Error, GameObject, Ground, Heightmap};
use orogen::{Asset, Handle};
use orogen::{
    MODEL_EXTENSIONS, Material, MeshRenderer, Model, Prefab, Result, ScriptFile, Terrain, Texture, World, files,
};
use orogen_scene::editing::position_from_decimals;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::fields::existing;
use super::{Document, Target};
use crate::naming::numbered;

/// How a file is used when it is dropped into a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FileUse {
    Model,
    Prefab,
    Heightmap,
    Texture,
    Material,
    Script,
    Sound,
}

impl FileUse {
    /// Guesses the use from the file name, so any `.json` counts as a prefab. An image is a texture if it is dropped
    /// `on_mesh`, and otherwise a heightmap if its format allows.
    pub fn by_name(file: &Path, on_mesh: bool) -> Option<Self> {
        Some(match files::extension(file).as_str() {
            _ if Heightmap::is_folder_of_tiles(file) => Self::Heightmap,
            "json" if !file.ends_with(orogen::Project::FILE) => Self::Prefab,
            "luau" => Self::Script,
            other if MODEL_EXTENSIONS.contains(&other) => Self::Model,
            other if AudioClip::EXTENSIONS.contains(&other) => Self::Sound,
            other
                if Heightmap::EXTENSIONS.contains(&other)
                    && !(on_mesh && orogen::Image::EXTENSIONS.contains(&other)) =>
            {
                Self::Heightmap
            }
            other if orogen::Image::EXTENSIONS.contains(&other) => Self::Texture,
            _ => return None,
        })
    }

    pub fn of(file: &Path, on_mesh: bool) -> Result<Self> {
        match Self::by_name(file, on_mesh) {
            Some(Self::Prefab) if !orogen::Project::is_scene(file) => Ok(Self::Material),
            Some(known) => Ok(known),
            None => Err(Error::in_file(
                file,
                "not a model, a prefab, a heightmap, an image, a material, a script or a sound",
            )),
        }
    }

    /// Loads the file, on any thread. While the handle is kept, placing the file needs no further loading.
    pub fn load(self, assets: &Assets, file: &Path) -> Result<AnyHandle> {
        let asset_type = match self {
            Self::Model => AssetType::of::<Model>(),
            Self::Prefab => AssetType::of::<Prefab>(),
            Self::Heightmap => return Heightmap::load_with(assets, file, Default::default()).map(Into::into),
            Self::Texture => AssetType::of::<Texture>(),
            Self::Material => AssetType::of::<Material>(),
            Self::Script => AssetType::of::<ScriptFile>(),
            Self::Sound => AssetType::of::<AudioClip>(),
        };
        asset_type.load_file(assets, file, "")
    }
}

/// Rounds a position, so that it is short in the file and loads again unchanged.
pub(crate) fn to_millimetres(position: DVec3) -> DVec3 {
    position_from_decimals((position * 1e3).round() / 1e3)
}

/// Returns the bounds of the meshes and terrains of these objects and their descendants, relative to `origin`.
pub(crate) fn bounds_of(world: &World, origin: DVec3, roots: &[GameObject]) -> Aabb {
    let (mut of_mesh, mut bounds) = (FxHashMap::default(), Aabb::EMPTY);
    for root in roots.iter().filter_map(|&root| world.object(root)) {
        for object in [root.id()].into_iter().chain(root.descendants()).filter_map(|id| world.object(id)) {
            let mesh = object
                .get()
                .map(|MeshRenderer { mesh, .. }| *of_mesh.entry(mesh.id()).or_insert_with(|| mesh.get().bounds()));
            let own = mesh.into_iter().chain(object.get::<Terrain>().map(|terrain| terrain.surface().data_bounds()));
            bounds = bounds.union(own.collect::<Aabb>().transformed(&object.matrix_from(origin)));
        }
    }
    if bounds.half_size().is_finite() { bounds } else { Aabb::EMPTY }
}

/// Returns how far above the ground an object's origin should be. Geometry that reaches only a little below the origin
/// is taken to be roots or footings, and stays underground.
fn clearance(world: &World, object: GameObject) -> f32 {
    let origin = world.object(object).map_or(DVec3::ZERO, |it| it.precise_position());
    let bounds = bounds_of(world, origin, &[object]);
    let below = -bounds.min.y;
    if bounds.is_empty() || (0.0..0.1 * (bounds.max.y - bounds.min.y)).contains(&below) { 0.0 } else { below }
}

/// Tilts `rotation` so that its up axis matches the ground normal at a point.
pub(crate) fn aligned(world: &World, at: DVec3, rotation: Quat) -> Quat {
    let normal = world.precise_ground_at(at.x, at.z).map_or(Vec3::Y, |ground| ground.normal);
    Quat::from_rotation_arc(rotation * Vec3::Y, normal) * rotation
}

impl Document {
    /// Places a file in the scene, as if dropped at `point` on the object `onto`, and selects the result. A model, a
    /// prefab or a sound is placed at `point`, and a heightmap becomes a terrain. A script, a material or an image is
    /// applied to `onto`.
    pub fn place(&mut self, file: &Path, point: impl Into<DVec3>, onto: Option<GameObject>) -> Result<GameObject> {
        let point = point.into();
        let mesh = onto.filter(|&onto| self.world().get::<MeshRenderer>(onto).is_some());
        let file = files::canonical(&files::locate(&self.folder().join(file))?)?;
        let (used_as, path) = (FileUse::of(&file, mesh.is_some())?, files::relative(&file, self.folder()));
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let asset = used_as.load(&self.world().assets, &file)?;
        if asset.downcast::<Prefab>().is_some_and(|it| file == self.path || it.get().sources().contains(&self.path)) {
            return Err(Error::in_file(&file, "a scene cannot hold itself as a prefab"));
        }
        self.step(&format!("Add {name}"), |document| {
            let object = match used_as {
                FileUse::Model => {
                    document.stand(&document.free_root_name(&name), point, &json!({"model": {"file": path}}))?
                }
                FileUse::Prefab => {
                    document.stand(&document.free_root_name(&name), point, &json!({"prefab": {"file": path}}))?
                }
                FileUse::Sound => document.spawn(&name, point, &json!({"audio_source": {"clip": path}}))?,
                FileUse::Heightmap => {
                    let is_survey = |map: Handle<Heightmap>| map.get().scale().is_elevation();
                    let refine = asset.downcast().is_some_and(is_survey).then(|| json!({}));
                    document.add_terrain(&name, point, &json!({"heightmap": path, "refine": refine}))?
                }
                FileUse::Script => {
                    let object = onto.map_or_else(|| document.spawn(&name, point, &Value::Null), Ok)?;
                    document.attach_script(object, &path).map(|()| object)?
                }
                FileUse::Material | FileUse::Texture => {
                    let mesh = mesh.ok_or_else(|| Error::in_file(&file, "drop it on an object that has a mesh"))?;
                    let is_image = used_as == FileUse::Texture;
                    let material =
                        if is_image { document.define("materials", &name, &json!({"color_map": path}))? } else { path };
                    document.change_each(&[mesh], "mesh_renderer", |fields| fields["material"] = json!(material))?;
                    mesh
                }
            };
            document.selection.set([object]);
            Ok(object)
        })
    }

    /// Returns `wish`, with a number after it if a root object has that name.
    fn free_root_name(&self, wish: &str) -> String {
        let world = self.world();
        let is_root = |object| world.object(object).is_some_and(|it| it.parent().is_none());
        numbered(wish, " ", |name| !world.find_all(name).any(is_root))
    }

    pub(super) fn stand(&mut self, name: &str, point: DVec3, components: &Value) -> Result<GameObject> {
        let object = self.spawn(name, point, components)?;
        let lift = DVec3::Y * f64::from(clearance(self.world(), object));
        existing(&mut self.game.world, object)?.set_precise_position(to_millimetres(point + lift));
        Ok(object)
    }

    fn attach_script(&mut self, object: GameObject, path: &str) -> Result {
        let (target, entry) = (Target::Component(object, "script".into()), json!({"file": path}));
        let Ok(mut fields) = self.fields(&target) else { return self.set_fields(&target, &entry) };
        if self.unread(&target).is_some_and(|unread| unread.is_whole()) {
            // The new script replaces the missing one.
            fields["file"] = path.into();
        } else {
            fields["also"].as_array_mut().into_iter().for_each(|others| others.push(entry.clone()));
        }
        self.set_fields(&target, &fields)
    }

    /// Adds a terrain with these fields, and selects it. The first terrain goes at the origin, and later ones at
    /// `point`. A camera that would be buried is lifted above the ground.
    pub fn add_terrain(&mut self, name: &str, point: impl Into<DVec3>, fields: &Value) -> Result<GameObject> {
        let is_first = self.world().find_with::<Terrain>().is_none();
        self.add_terrain_at(name, if is_first { DVec3::ZERO } else { point.into().with_y(0.0) }, fields)
    }

    pub(crate) fn add_terrain_at(&mut self, name: &str, position: DVec3, fields: &Value) -> Result<GameObject> {
        self.step(&format!("Add {name}"), |document| {
            let terrain = document.spawn(name, position, &json!({"terrain": fields}))?;
            let world = &mut document.game.world;
            for camera in world.each::<Camera>().map(|(object, _)| object).collect::<Vec<_>>() {
                let eye = existing(world, camera)?.precise_position();
                if let Some(ground) = world.precise_height_at(eye.x, eye.z).filter(|&ground| ground > eye.y - 1.0) {
                    existing(world, camera)?.set_precise_position(eye.with_y(ground.ceil() + 3.0));
                }
            }
            document.selection.set([terrain]);
            Ok(terrain)
        })
    }

    /// Changes the fields of the selected terrain, or else of the first one, and optionally its position. Objects on
    /// the terrain keep their height above the ground.
    pub(crate) fn replace_terrain(&mut self, position: Option<DVec3>, change: impl Fn(&mut Value)) -> Result {
        let (world, Some(terrain)) = (self.world(), self.terrain()) else { return Ok(()) };
        let stands = |it: &orogen::ObjectRef| {
            !it.has::<Terrain>() && !it.has::<orogen::Water>() && it.precise_position() != DVec3::ZERO
        };
        let standing = world.roots().filter_map(|root| world.object(root)).filter(stands);
        let standing = standing.filter_map(|it| {
            Some((
                it.id(),
                it.precise_position(),
                world.precise_height_at(it.precise_position().x, it.precise_position().z)?,
            ))
        });
        let standing: Vec<_> = standing.collect();
        self.step("Replace the terrain", |document| {
            document.change_each(&[terrain], "terrain", change)?;
            let world = &mut document.game.world;
            if let Some((position, mut it)) = position.zip(world.object_mut(terrain)) {
                it.set_precise_position(to_millimetres(position));
            }
            world.sync();
            for (object, at, before) in standing {
                let rise = world.precise_height_at(at.x, at.z).unwrap_or(before) - before;
                existing(world, object)?.set_precise_position(at.with_y(to_millimetres(at.with_y(at.y + rise)).y));
            }
            document.selection.set([terrain]);
            Ok(())
        })
    }

    /// Tilts each selected object to match the ground normal under it. The object keeps its heading.
    pub fn align_to_slope(&mut self) -> Result {
        let objects = self.selection.tops(self.world());
        self.edit("Align to the slope", |world| {
            for object in objects {
                let mut object = existing(world, object)?;
                object.set_rotation(aligned(object.world, object.precise_position(), object.rotation()));
            }
            Ok(())
        })
    }

    /// Places each selected object on the terrain below or above it, or else at a height of 0.
    pub fn drop_to_ground(&mut self) -> Result {
        let objects = self.selection.tops(self.world());
        self.edit("Drop to the ground", |world| {
            for object in objects {
                let position = existing(world, object)?.precise_position();
                let height = world.precise_height_at(position.x, position.z).unwrap_or(0.0)
                    + f64::from(clearance(world, object));
                if world.get::<Terrain>(object).is_none() {
                    existing(world, object)?
                        .set_precise_position(position.with_y(to_millimetres(position.with_y(height)).y));
                }
            }
            Ok(())
        })
    }
}
