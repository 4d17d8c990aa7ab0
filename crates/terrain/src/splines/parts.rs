//! The objects that splines make below their own: paving, water, and the copies of a repeat.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use orogen_core::{Component, Error, GameObject, Handle, Object, PreciseTransform, World};
use orogen_scene::{Material, Mesh, MeshRenderer, Unsaved};

use super::plan::{Inputs, Line, Path, Plan};
use super::{Repeat, ribbon};
use crate::ground::active_terrains;
use crate::{Ground, Revision};

/// The metres that paving lies above the ground. Each of a few roads gets a little more, so that they don't flicker at a junction.
const LIFT: [f64; 2] = [0.04, 0.004];

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Ribbon,
    Copy,
}

impl Component for Part {
    const SAVED: bool = false;
}

/// What an object's parts were made from.
struct Made {
    path: Arc<Path>,
    repeat: Option<Repeat>,
    copies: Vec<GameObject>,
}

#[derive(Default)]
pub(super) struct Parts {
    made: BTreeMap<GameObject, Made>,
    /// The ground that the copies stand on.
    ground: Vec<Revision>,
    /// How many parts there were. Undo may take some away, or bring old ones back.
    count: usize,
}

impl Parts {
    /// `is_new` says that the plan has changed.
    pub fn update(&mut self, world: &mut World, inputs: &Inputs, plan: &Plan, is_new: bool) {
        let follows_ground = inputs.lines.iter().any(|line| line.repeat.as_ref().is_some_and(|it| it.on_ground));
        let ground: Vec<_> =
            active_terrains(world).filter(|_| follows_ground).map(|(_, it, _)| it.surface().revision()).collect();
        let has_ground_moved = std::mem::replace(&mut self.ground, ground) != self.ground;
        if !(is_new || has_ground_moved) {
            return;
        }
        // An object that is only inactive keeps its parts.
        let parents: Vec<_> = world.each::<Part>().filter_map(|(part, _)| world.object(part)?.parent()).collect();
        if parents.len() != self.count {
            self.made.clear();
        }
        let is_idle = |id: &GameObject| world.object(*id).is_some_and(|it| !it.is_active());
        self.made.retain(|id, _| plan.paths.contains_key(id) || is_idle(id));
        let orphaned: std::collections::BTreeSet<_> =
            parents.into_iter().filter(|id| !self.made.contains_key(id) && !is_idle(id)).collect();
        orphaned
            .into_iter()
            .for_each(|id| [Part::Ribbon, Part::Copy].into_iter().for_each(|kind| remove(world, id, kind)));

        for (number, line) in inputs.lines.iter().enumerate() {
            let Some(path) = plan.paths.get(&line.id) else { continue };
            let before = self.made.remove(&line.id);
            let is_changed = before.as_ref().is_none_or(|made| !Arc::ptr_eq(&made.path, path));
            if is_changed {
                remove(world, line.id, Part::Ribbon);
                add_ribbons(world, line, path, plan, LIFT[0] + LIFT[1] * (number % 5) as f64);
            }
            let mut copies = before.filter(|made| made.repeat == line.repeat).map(|made| made.copies);
            if copies.is_none() {
                remove(world, line.id, Part::Copy);
            }
            let copies = copies.get_or_insert_default();
            if let Some(repeat) =
                line.repeat.as_ref().filter(|repeat| is_changed || (has_ground_moved && repeat.on_ground))
            {
                place_copies(world, line, repeat, path, copies);
            }
            self.made.insert(
                line.id,
                Made { path: path.clone(), repeat: line.repeat.clone(), copies: std::mem::take(copies) },
            );
        }
        self.count = world.each::<Part>().count();
    }
}

fn remove(world: &mut World, parent: GameObject, kind: Part) {
    let children: Vec<_> = world.object(parent).iter().flat_map(|parent| parent.children()).collect();
    for child in children {
        if world.get::<Part>(child) == Some(&kind) {
            discard(world, child);
        }
    }
}

/// It stops being a part at once, even where destroying it has to wait.
fn discard(world: &mut World, part: GameObject) {
    world.object_mut(part).into_iter().for_each(|mut part| _ = part.remove::<Part>());
    world.destroy(part);
}

fn spawn<'w>(world: &'w mut World, parent: GameObject, name: &str, kind: Part) -> Object<'w> {
    let mut part = world.spawn(name).with(kind).with(Unsaved);
    // It has no children yet, so this cannot make a cycle.
    part.set_parent_keep_local(Some(parent)).ok();
    part
}

fn add_ribbons(world: &mut World, line: &Line, path: &Path, plan: &Plan, lift: f64) {
    let mut add = |name: &str, meshes: Vec<(DVec3, Mesh)>, material: Handle<Material>| {
        let to_local = line.matrix.inverse();
        for (origin, mesh) in meshes {
            let mesh = mesh.transformed(&DAffine3::from_mat3(to_local.matrix3).as_affine3a());
            let mut part = spawn(world, line.id, name, Part::Ribbon);
            part.set_precise_local(PreciseTransform {
                position: to_local.transform_point3(origin),
                ..part.precise_true_local()
            });
            part.add(MeshRenderer { cast_shadows: false, ..MeshRenderer::new(mesh, material.clone()) });
        }
    };
    if let Some((road, material)) = line.road.as_ref().and_then(|road| Some((road, road.material.clone()?))) {
        let height_at = |point: DVec3| plan.road_height(point).unwrap_or(point.y) + lift;
        add("paving", ribbon::paving(&path.curve, road.width.into(), height_at), material);
    }
    if let Some((course, river)) = path.course.as_ref().zip(line.river.as_ref()) {
        add("water", ribbon::water(course, river, plan.shoulder + 0.4), ribbon::water_material(river).into());
    }
}

/// Moves the copies that there are, and adds or removes as many as it takes.
fn place_copies(world: &mut World, line: &Line, repeat: &Repeat, path: &Path, copies: &mut Vec<GameObject>) {
    let poses = repeat.poses(&path.curve, |point| world.precise_height_at(point.x, point.z)).unwrap_or_else(|error| {
        let object = world.object(line.id).map(|object| object.describe()).unwrap_or_default();
        world.fail(Error::new(format!("the repeat of {object}: {error}")));
        Vec::new()
    });
    copies.drain(poses.len().min(copies.len())..).for_each(|copy| discard(world, copy));
    let (to_local, (scale, turn, _)) = (line.matrix.inverse(), line.matrix.to_scale_rotation_translation());
    for (index, pose) in poses.into_iter().enumerate() {
        let local = PreciseTransform {
            position: to_local.transform_point3(pose.position),
            rotation: turn.as_quat().inverse() * pose.rotation,
            scale: pose.scale / scale.abs().max_element() as f32,
        };
        match copies.get(index) {
            // One that the game has destroyed stays gone.
            Some(copy) => world
                .object_mut(*copy)
                .into_iter()
                .filter(|it| it.precise_true_local() != local)
                .for_each(|mut it| it.set_precise_local(local)),
            None => {
                let mut copy = spawn(world, line.id, "copy", Part::Copy);
                copy.set_precise_local(local);
                repeat.fill(&mut copy);
                copies.push(copy.id());
            }
        }
    }
}
