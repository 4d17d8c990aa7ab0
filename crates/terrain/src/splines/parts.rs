//! The child objects that splines generate: paving, water, and a repeater's copies.
//!
//! Each part records what it was made from, and is rebuilt only when that changes. So the parts that an undo or a clone
//! brings along are kept as they are.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use orogen_core::{AssetId, Component, Error, GameObject, Handle, Object, PreciseTransform, World};
use orogen_scene::{Material, Mesh, MeshRenderer, Unsaved};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::plan::{Line, Path, Plan};
use super::{Repeater, ribbon};
use crate::component::active_terrains;
use crate::{Ground, Revision};

/// The height of paving above the ground in metres, and a step that is added for different roads so that they don't
/// z-fight at a junction.
const LIFT: [f64; 2] = [0.04, 0.004];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    /// A mesh of paving or water, with a hash of its geometry, position and material.
    Ribbon(u64),
    /// A repeater's copy: its index along the curve, and its prefab, model, mesh and material.
    Copy(usize, [Option<AssetId>; 4]),
}

impl Component for Part {
    const SAVED: bool = false;
}

#[derive(Default)]
pub(super) struct Parts {
    /// What each object's parts were last fitted to.
    paths: BTreeMap<GameObject, Arc<Path>>,
    /// The revisions of the terrains that the copies stand on.
    ground: Vec<Revision>,
}

impl Parts {
    /// `is_new` says that the plan has changed.
    pub fn update(&mut self, world: &mut World, plan: &Plan, is_new: bool) {
        let stands = |path: &Path| path.line.repeat.as_ref().is_some_and(|repeat| repeat.on_ground);
        let terrains = active_terrains(world).filter(|_| plan.paths.values().any(|path| stands(path)));
        let ground: Vec<_> = terrains.map(|(_, terrain, _)| terrain.surface().revision()).collect();
        let has_ground_moved = std::mem::replace(&mut self.ground, ground) != self.ground;
        if !(is_new || has_ground_moved) {
            return;
        }
        let before = std::mem::replace(&mut self.paths, plan.paths.clone());
        let differs = |one: &BTreeMap<_, Arc<Path>>, other: &BTreeMap<_, Arc<Path>>| {
            let changed = one.iter().filter(|(id, path)| other.get(*id).is_none_or(|known| !Arc::ptr_eq(known, path)));
            Vec::from_iter(changed.map(|(_, path)| path.clone()))
        };
        let (gone, changed) = (differs(&before, &plan.paths), differs(&plan.paths, &before));

        // An object that is only inactive keeps its parts.
        for id in gone.iter().map(|path| path.line.id).filter(|id| !plan.paths.contains_key(id)) {
            if world.object(id).is_some_and(|object| object.is_active()) {
                discard(world, parts_below(world, id));
            }
        }
        for (number, path) in plan.paths.values().enumerate() {
            let (line, is_changed) = (&path.line, changed.iter().any(|it| Arc::ptr_eq(it, path)));
            // Roads blend at a junction, so paving follows its neighbours too.
            let is_paved = line.road.as_ref().is_some_and(|road| road.material.is_some());
            if is_changed || (is_paved && gone.iter().chain(&changed).any(|other| other.is_near(path))) {
                let mut old = parts_below(world, line.id);
                add_ribbons(world, path, plan, LIFT[0] + LIFT[1] * (number % 5) as f64, &mut old);
                line.repeat.iter().for_each(|repeat| place_copies(world, path, repeat, &mut old, is_changed));
                discard(world, old);
            } else if let Some(repeat) = line.repeat.as_ref().filter(|_| has_ground_moved && stands(path)) {
                place_copies(world, path, repeat, &mut parts_below(world, line.id), false);
            }
        }
    }
}

fn parts_below(world: &World, parent: GameObject) -> FxHashMap<Part, GameObject> {
    let children = world.object(parent).into_iter().flat_map(|parent| parent.children().collect::<Vec<_>>());
    children.filter_map(|child| Some((*world.get::<Part>(child)?, child))).collect()
}

/// Destroys parts. Their `Part` is removed at once, since the destruction may be deferred.
fn discard(world: &mut World, parts: FxHashMap<Part, GameObject>) {
    // Sorted, so that replays are deterministic.
    for part in BTreeSet::from_iter(parts.into_values()) {
        world.object_mut(part).into_iter().for_each(|mut part| _ = part.remove::<Part>());
        world.destroy(part);
    }
}

fn spawn<'w>(world: &'w mut World, line: &Line, name: &str, part: Part, local: PreciseTransform) -> Object<'w> {
    let mut part = world.spawn(name).with(part).with(Unsaved).child_of(line.id);
    part.set_precise_local(local);
    part
}

/// Creates a path's paving and water. Existing parts that are still valid are kept, and removed from `old`.
fn add_ribbons(world: &mut World, path: &Path, plan: &Plan, lift: f64, old: &mut FxHashMap<Part, GameObject>) {
    let (line, to_local) = (&path.line, path.line.matrix.inverse());
    let mut add = |name: &str, meshes: Vec<(DVec3, Mesh)>, material: Handle<Material>, look: u64| {
        for (origin, mesh) in meshes {
            let mesh = mesh.transformed(&DAffine3::from_mat3(to_local.matrix3).as_affine3a());
            let position = to_local.transform_point3(origin);
            let numbers =
                mesh.positions.iter().flat_map(|it| it.to_array()).chain(mesh.uvs.iter().flat_map(|it| it.to_array()));
            let shape = (Vec::from_iter(numbers.map(f32::to_bits)), position.to_array().map(f64::to_bits));
            let part = Part::Ribbon(FxBuildHasher.hash_one((look, shape)));
            if old.remove(&part).is_none() {
                let local = PreciseTransform { position, ..PreciseTransform::default() };
                spawn(world, line, name, part, local)
                    .add(MeshRenderer { cast_shadows: false, ..MeshRenderer::new(mesh, material.clone()) });
            }
        }
    };
    if let Some((road, material)) = line.road.as_ref().and_then(|road| Some((road, road.material.clone()?))) {
        let (height_at, look) =
            (|point: DVec3| plan.road_height(point).unwrap_or(point.y) + lift, FxBuildHasher.hash_one(material.id()));
        add("paving", ribbon::paving(&path.curve, road.width.into(), height_at), material, look);
    }
    if let Some((course, river)) = path.course.as_ref().zip(line.river.as_ref()) {
        let look = FxBuildHasher.hash_one(format!("{river:?}"));
        add("water", ribbon::water(course, river, plan.shoulder + 0.4), ribbon::water_material(river).into(), look);
    }
}

/// Moves the existing copies, and removes them from `old`. Missing copies, such as those that the game has destroyed,
/// are created only if `adds` is set.
fn place_copies(world: &mut World, path: &Path, repeat: &Repeater, old: &mut FxHashMap<Part, GameObject>, adds: bool) {
    let line = &path.line;
    let poses = repeat.poses(&path.curve, |point| world.precise_height_at(point.x, point.z)).unwrap_or_else(|error| {
        let object = world.object(line.id).map(|object| object.describe()).unwrap_or_default();
        world.fail(Error::new(format!("the repeater of {object}: {error}")));
        Vec::new()
    });
    let Repeater { prefab, model, mesh, material, .. } = repeat;
    let assets = [
        prefab.as_ref().map(Handle::id),
        model.as_ref().map(Handle::id),
        mesh.as_ref().map(Handle::id),
        material.as_ref().map(Handle::id),
    ];
    let (to_local, (scale, turn, _)) = (line.matrix.inverse(), line.matrix.to_scale_rotation_translation());
    for (index, pose) in poses.into_iter().enumerate() {
        let local = PreciseTransform {
            position: to_local.transform_point3(pose.position),
            rotation: turn.as_quat().inverse() * pose.rotation,
            scale: pose.scale / scale.abs().max_element() as f32,
        };
        let is_placed = |copy: &Object| {
            let now = copy.precise_true_local();
            (now.position, now.scale) == (local.position, local.scale) && now.rotation.abs_diff_eq(local.rotation, 1e-6)
        };
        match old.remove(&Part::Copy(index, assets)) {
            Some(copy) => world
                .object_mut(copy)
                .into_iter()
                .filter(|copy| !is_placed(copy))
                .for_each(|mut it| it.set_precise_local(local)),
            None if adds => repeat.fill(&mut spawn(world, line, "copy", Part::Copy(index, assets), local)),
            None => {}
        }
    }
}
