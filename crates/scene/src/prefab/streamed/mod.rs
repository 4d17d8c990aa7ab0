//! Scene streaming: scenes that load and unload with their distance from the camera.
//!
//! The file is read in the background as a camera approaches. Everything else depends only on distances and frame
//! counts, so a game replays exactly however fast its disk is. The work is split into steps, and a frame takes a few
//! hundred.
//!
//! On unloading, each root object and its descendants are compared with the file. An unchanged root is destroyed. A
//! changed one is only made inactive, which preserves all of its state, including that of its scripts.

mod saving;

use std::any::TypeId;
use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;
use orogen_core::links::Reference;
use orogen_core::reflect::Value;
use orogen_core::{Component, Error, GameObject, Loading, Reflect, Result, Stage, World};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use saving::Changed;

use super::build::place_part;
use super::plan::Components;
use super::{Instance, Prefab, PrefabPart};
use crate::edit_mode::is_editing;
use crate::{Camera, Unsaved};

/// Multiples of a scene's `distance`: where reading starts, where the scene unloads, and where all remaining steps are
/// taken at once.
const READS: f64 = 1.6;
const UNLOADS: f64 = 1.15;
const HURRIES: f64 = 0.5;
/// The most objects that are spawned, filled, activated or compared in one frame, over all scenes.
const STEPS_PER_FRAME: usize = 400;

/// Loads a scene file below its object while a camera is near. Changes that the game makes to the scene's objects are
/// kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct StreamedScene {
    /// A path from the project's folder, or a bare name, as in scripts.
    pub file: String,
    /// Metres from its object to the nearest camera within which it is loaded. Default: 500.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub distance: f32,
}

impl Default for StreamedScene {
    fn default() -> Self {
        Self { file: String::new(), distance: 500.0 }
    }
}

impl StreamedScene {
    /// Streams `file` in when a camera is within `distance` metres.
    pub fn new(file: &str, distance: f32) -> Self {
        Self { file: file.to_owned(), distance }
    }

    /// Finds its file.
    pub fn locate(&self, world: &World) -> Result<PathBuf> {
        locate(world, &self.file)
    }

    /// Whether all the objects of the streamed scene on `object` are there and switched on.
    pub fn is_loaded(world: &World, object: GameObject) -> bool {
        let stream = world.global::<Streams>().and_then(|streams| streams.all.get(&object));
        stream.is_some_and(|stream| stream.is_wanted && stream.steps.is_empty() && stream.instance.is_some())
    }
}

impl Component for StreamedScene {
    fn check(&self) -> Result<(), String> {
        crate::require(self.distance > 0.0, "`distance` must be above 0")
    }
}

/// Marks the root objects of a streamed scene, so that they can be recognised below a clone.
#[derive(Clone)]
struct Streamed;

impl Component for Streamed {
    const SAVED: bool = false;
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Absent,
    Present,
    /// Switched off until the scene comes back.
    Parked {
        was_active: bool,
    },
    /// The game has destroyed it, or taken it out of the scene.
    Gone,
}

/// A root object of the scene and its descendants.
struct Group {
    /// The key of the root's piece.
    key: String,
    pieces: Vec<usize>,
    state: State,
    /// Whether the group refers to another group or is referred to by one. Its objects are then never recreated.
    is_linked: bool,
}

#[derive(Clone, Copy)]
enum Step {
    Place(usize),
    Fill(usize),
    Show(usize),
    Hide(usize),
}

#[derive(Default)]
struct Stream {
    file: String,
    loading: Option<Loading<Prefab>>,
    /// Present while the scene is loaded, loading or unloading.
    instance: Option<Instance>,
    groups: Vec<Group>,
    /// The object for each piece while the scene is unloaded, and a hash of the pieces' keys.
    kept: (Vec<GameObject>, u64),
    /// The types of component that each piece was given.
    given: Vec<Vec<TypeId>>,
    is_wanted: bool,
    has_failed: bool,
    steps: VecDeque<Step>,
}

#[derive(Default)]
struct Streams {
    all: BTreeMap<GameObject, Stream>,
    /// Changes from a saved world, for scenes that have not been loaded since it was restored.
    restored: Vec<Changed>,
    /// The last frame whose steps have been taken.
    frame: u64,
}

pub(super) fn register(world: &mut World) {
    world.register::<StreamedScene>("streamed_scene");
    world.add_system(Stage::Sync, "streamed scenes", update);
}

fn update(world: &mut World) {
    if world.find_with::<StreamedScene>().is_none() && world.global::<Streams>().is_none_or(|it| it.all.is_empty()) {
        return;
    }
    let mut streams = std::mem::take(world.global_mut::<Streams>());
    let position = |id| world.object(id).filter(|object| object.is_active()).map(|object| object.precise_position());
    let eyes: Vec<_> =
        world.each::<Camera>().filter(|(_, it)| it.target.is_none()).filter_map(|(id, _)| position(id)).collect();
    let distance_to = |point: DVec3| eyes.iter().map(|eye| eye.distance(point)).fold(f64::INFINITY, f64::min);
    let mut scenes: Vec<_> = world
        .each::<StreamedScene>()
        .filter_map(|(id, it)| Some((distance_to(position(id)?), id, it.distance)))
        .collect();
    scenes.sort_by(|a, b| a.0.total_cmp(&b.0));

    let is_outdated =
        |id: &GameObject, it: &mut Stream| world.get::<StreamedScene>(*id).is_none_or(|now| now.file != it.file);
    let outdated: Vec<_> = streams.all.extract_if(.., is_outdated).map(|(id, _)| id).collect();
    outdated.into_iter().for_each(|id| clear(world, id));

    let frame = world.time.frame_count();
    let mut budget = if std::mem::replace(&mut streams.frame, frame) == frame { 0 } else { STEPS_PER_FRAME };
    for (metres, id, reach) in scenes {
        let is_new = !streams.all.contains_key(&id);
        let stream = streams.all.entry(id).or_insert_with(|| {
            clear(world, id);
            Stream {
                file: world.get::<StreamedScene>(id).map(|it| it.file.clone()).unwrap_or_default(),
                ..Stream::default()
            }
        });
        // The editor shows all of them.
        let nearness = if is_editing(world) { 0.0 } else { metres / f64::from(reach) };
        let mut endless = usize::MAX;
        let budget = if is_new || nearness < HURRIES { &mut endless } else { &mut budget };
        if let Err(error) = stream.follow(world, (id, &mut streams.restored), nearness, budget) {
            stream.has_failed = true;
            let object = world.object(id).map(|object| object.describe()).unwrap_or_default();
            world.fail(Error::new(format!("the streamed_scene of {object}: {error}")));
        }
        stream.follow_strays(world, |point| distance_to(point) / f64::from(reach));
    }
    *world.global_mut() = streams;
}

/// Finds a scene's file. The name is always resolved through the asset source, so that an export can trace it.
fn locate(world: &World, file: &str) -> Result<PathBuf> {
    match orogen_core::files::extension(file.as_ref()).as_str() {
        "json" => world.assets.source().resolve(&world.assets.root(), file),
        _ => crate::loaded::locate(world, file.as_ref()),
    }
}

/// Destroys what a streamed scene has put below an object.
fn clear(world: &mut World, holder: GameObject) {
    let children = world.object(holder).into_iter().flat_map(|holder| holder.children().collect::<Vec<_>>());
    let streamed: Vec<_> = children.filter(|child| world.get::<Streamed>(*child).is_some()).collect();
    streamed.into_iter().for_each(|child| world.destroy(child));
}

impl Stream {
    /// Loads or unloads the scene as needed. `nearness` is the distance to the nearest camera divided by the scene's
    /// `distance`.
    fn follow(
        &mut self,
        world: &mut World,
        (holder, restored): (GameObject, &mut Vec<Changed>),
        nearness: f64,
        budget: &mut usize,
    ) -> Result {
        if self.has_failed || self.file.is_empty() {
            return Ok(());
        }
        if nearness < READS && self.loading.is_none() {
            self.loading = Some(super::load_in_background(world, &locate(world, &self.file)?)?);
        }
        loop {
            while let Some(step) = self.steps.pop_front_if(|_| *budget > 0) {
                *budget = budget.saturating_sub(self.take(world, holder, step)?);
            }
            // A load finishes before an unload can start, and the reverse.
            if !self.steps.is_empty() {
                return Ok(());
            }
            if !self.is_wanted
                && let Some(instance) = self.instance.take()
            {
                self.kept.0 = instance.parts;
            }
            match &self.loading {
                Some(loading) if !self.is_wanted && nearness <= 1.0 => {
                    self.begin_loading(world, (holder, restored), &loading.wait()?.get())?
                }
                _ if self.is_wanted && nearness > UNLOADS => {
                    self.is_wanted = false;
                    self.steps.extend((0..self.groups.len()).map(Step::Hide));
                }
                _ => {
                    self.loading.take_if(|_| !self.is_wanted && nearness > 1.1 * READS);
                    return Ok(());
                }
            }
        }
    }

    fn begin_loading(
        &mut self,
        world: &mut World,
        (holder, restored): (GameObject, &mut Vec<Changed>),
        Prefab(plan): &Prefab,
    ) -> Result {
        use std::hash::BuildHasher;

        let is_around = |above: GameObject| world.get::<StreamedScene>(above).is_some_and(|it| it.file == self.file);
        if std::iter::successors(Some(holder), |&it| world.object(it)?.parent()).skip(1).any(is_around) {
            return Err(Error::in_file(&plan.file, "a scene cannot stream itself"));
        }
        plan.layers.iter().try_for_each(|(_, layer)| world.layers.define_for_scene(layer).map(drop))?;
        let keys =
            rustc_hash::FxBuildHasher.hash_one(Vec::from_iter(plan.pieces.iter().map(|it| (&it.key, it.parent))));
        if self.kept.1 != keys || self.kept.0.len() != plan.pieces.len() {
            // Its file has been edited since, or this is the first time.
            clear(world, holder);
            (self.groups, self.kept) = (groups_of(plan), (vec![GameObject::NONE; plan.pieces.len()], keys));
            self.given = vec![Vec::new(); plan.pieces.len()];
            self.adopt(world, holder, restored);
        }
        self.instance = Some(Instance { plan: Arc::clone(plan), parts: std::mem::take(&mut self.kept.0) });
        self.is_wanted = true;
        let absent =
            || self.groups.iter().filter(|group| group.state == State::Absent).flat_map(|group| &group.pieces).copied();
        let shown = (0..self.groups.len()).map(Step::Show);
        self.steps = absent().map(Step::Place).chain(absent().map(Step::Fill)).chain(shown).collect();
        Ok(())
    }

    /// Takes one step, and returns how many objects it handled.
    fn take(&mut self, world: &mut World, holder: GameObject, step: Step) -> Result<usize> {
        let Some(instance) = &mut self.instance else { return Ok(1) };
        let plan = instance.plan.clone();
        match step {
            Step::Place(index) => {
                let piece = &plan.pieces[index];
                instance.parts[index] =
                    place_part(world, piece.parent.map_or(holder, |it| instance.parts[it]), piece, None);
                if let Some(top) = world.object_mut(instance.parts[index]).filter(|_| piece.parent.is_none()) {
                    top.with(Streamed).with(Unsaved).set_active(false);
                }
            }
            Step::Fill(index) => {
                let components = instance.components(world, &plan.pieces[index]);
                let Some(mut object) = world.object_mut(instance.parts[index]) else { return Ok(1) };
                let filled = plan.refresh(&mut object, &Components::new(), &components);
                filled.map_err(|error| Error::in_file(&plan.file, format!("`{}`: {error}", plan.pieces[index].key)))?;
                self.given[index] = world.component_types(instance.parts[index]).collect();
            }
            Step::Show(group) => {
                let Group { pieces, state, .. } = &mut self.groups[group];
                let is_active = match *state {
                    State::Absent => plan.pieces[pieces[0]].active,
                    State::Parked { was_active } => was_active,
                    State::Present | State::Gone => return Ok(1),
                };
                world.object_mut(instance.parts[pieces[0]]).into_iter().for_each(|mut top| top.set_active(is_active));
                *state = State::Present;
                return Ok(pieces.len());
            }
            Step::Hide(group) => {
                let is_same = self.groups[group].is_unchanged(world, instance, &self.given);
                let Group { pieces, state, .. } = &mut self.groups[group];
                let top = instance.parts[pieces[0]];
                let Some(object) = world.object(top).filter(|it| it.parent() == Some(holder) && *state != State::Gone)
                else {
                    world.object_mut(top).into_iter().for_each(|mut taken| _ = taken.remove::<Streamed>());
                    *state = State::Gone;
                    return Ok(1);
                };
                if is_same {
                    *state = State::Absent;
                    world.destroy(top);
                } else {
                    *state = State::Parked { was_active: object.is_active_self() };
                    world.object_mut(top).into_iter().for_each(|mut top| top.set_active(false));
                }
                return Ok(pieces.len());
            }
        }
        Ok(1)
    }

    /// While the scene is unloaded, activates and deactivates each kept root by its own distance from the camera. The
    /// game may have moved it far from the scene.
    fn follow_strays(&mut self, world: &mut World, nearness: impl Fn(DVec3) -> f64) {
        let parts = self.instance.as_ref().map_or(&self.kept.0, |instance| &instance.parts);
        for Group { pieces, state, .. } in self.groups.iter_mut().filter(|_| !self.is_wanted) {
            let is_kept = matches!(state, State::Parked { .. }) || (*state == State::Present && self.steps.is_empty());
            let Some(mut top) = is_kept.then(|| world.object_mut(parts[pieces[0]])).flatten() else { continue };
            match (*state, nearness(top.precise_position())) {
                (State::Parked { was_active }, nearness) if nearness < HURRIES => {
                    top.set_active(was_active);
                    *state = State::Present;
                }
                (State::Present, nearness) if nearness > 1.0 => {
                    *state = State::Parked { was_active: top.is_active_self() };
                    top.set_active(false);
                }
                _ => {}
            }
        }
    }
}

impl Group {
    /// Whether recreating the group's objects would lose nothing. `given` is [`Stream::given`].
    fn is_unchanged(&self, world: &World, instance: &Instance, given: &[Vec<TypeId>]) -> bool {
        let count = |top: orogen_core::ObjectRef| top.descendants().filter(|below| *below != top.id()).count() + 1;
        !self.is_linked
            && world.object(instance.parts[self.pieces[0]]).map(count) == Some(self.pieces.len())
            && self.pieces.iter().all(|&index| is_unchanged(world, instance, index, &given[index]))
    }
}

fn groups_of(plan: &super::Plan) -> Vec<Group> {
    let (mut groups, mut group_of) = (Vec::<Group>::new(), Vec::<usize>::new());
    for (index, piece) in plan.pieces.iter().enumerate() {
        group_of.push(piece.parent.map_or(groups.len(), |parent| group_of[parent]));
        groups.extend(piece.parent.is_none().then(|| Group {
            key: piece.key.to_string(),
            pieces: Vec::new(),
            state: State::Absent,
            is_linked: false,
        }));
        groups[group_of[index]].pieces.push(index);
    }
    for (piece, &own) in plan.pieces.iter().zip(&group_of) {
        let references = piece.components.values().flat_map(Value::references);
        let targets = references
            .filter_map(|it| if let Reference::Object(object) = it { plan.numbers.get(object) } else { None });
        for other in targets.map(|&target| group_of[target]).filter(|other| *other != own) {
            (groups[own].is_linked, groups[other].is_linked) = (true, true);
        }
    }
    groups
}

/// Whether making a piece's object again would lose nothing. `given` are the types of component that it started with.
fn is_unchanged(world: &World, instance: &Instance, index: usize, given: &[TypeId]) -> bool {
    let (piece, part) = (&instance.plan.pieces[index], PrefabPart(instance.plan.clone(), index));
    let Some(object) = world.object(instance.parts[index]) else { return false };
    let has_same_parent =
        piece.node.is_some() || piece.parent.is_none_or(|parent| object.parent() == Some(instance.parts[parent]));
    let is_same = |(name, base): (&String, &Value)| {
        let now = world.registry().component(name).and_then(|kind| kind.value(world, object.id()).ok()?);
        // The state of a script, or of a nested streamed scene, is not visible here, so both count as changed.
        !["script", "streamed_scene"].contains(&name.as_str())
            && now.is_some_and(|now| instance.plan.is_unchanged(base, &now))
    };
    has_same_parent
        && part.edits(object) == Default::default()
        && !part.has_own_layer(object)
        && FxHashSet::from_iter(world.component_types(object.id())) == given.iter().copied().collect()
        && instance.components(world, piece).iter().all(is_same)
}
