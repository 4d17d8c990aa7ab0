//! Registers scripts in the schedule, and provides the methods by which Rust calls them.

use std::any::TypeId;
use std::hash::Hasher;
use std::mem::take;
use std::sync::Arc;

use orogen_core::reflect::Value;
use orogen_core::{Error, GameObject, Object, Phase, Result, Stage, World, profile};
use orogen_scene::{SavedState, SavedWorlds};
use serde::Deserialize;

use crate::component::Script;
use crate::field::FieldValue;
use crate::vm::{Instance, InstanceHandle, SavedScripts, ScriptLimits, Vm, receivers};

/// Registers the `script` component for scene files, and adds its systems to the world. A `Game` calls this.
pub fn register(world: &mut World) {
    world.register::<Script>("script");
    world.global_mut::<Scripting>();
    world.also_save(SavedState { name: "scripts", save, restore, covers: Some(TypeId::of::<Script>()) });
    world.add_system(Stage::FixedUpdate, "scripts", |world| run_phase(world, Phase::FixedUpdate));
    world.add_system(Stage::Update, "scripts", |world| run_phase(world, Phase::Update));
    world.add_system(Stage::LateUpdate, "scripts", |world| run_phase(world, Phase::LateUpdate));
    if world.add_system(Stage::Destruction, "scripts", deliver_events) {
        world.also_hash(hash);
    }
}

/// Delivers queued events before objects are destroyed, so that a script can still inspect an object that hit it and
/// then destroyed itself.
fn deliver_events(world: &mut World) {
    if world.global::<Scripting>().is_some_and(|scripting| !scripting.events.is_empty() && !scripting.is_entered) {
        catch_up(world).unwrap_or_else(|error| world.fail(error));
    }
}

/// Methods of a [`World`] for calling its scripts. The scripts on a prefab's top objects count as scripts of the
/// instance.
pub trait Scripts {
    /// Calls the method `name` of the first script on `object` that has one, and returns its result. An error in the
    /// method is returned too, and does not stop the script.
    fn call_script(&mut self, object: GameObject, name: &str, arguments: &[FieldValue]) -> Result<FieldValue>;

    /// Queues a call of the method `name` on every script of `object` that has one. The call happens after the current
    /// phase, if the object is then active. Use this to send your own events to scripts.
    fn send_to_scripts(&mut self, object: GameObject, name: &'static str, arguments: Vec<FieldValue>);

    /// Calls all scripts that listen to this signal of `source`, or of the world if that is [`GameObject::NONE`].
    fn emit_signal(&mut self, source: GameObject, signal: &str, arguments: &[FieldValue]) -> Result;

    /// The limits past which a script is stopped.
    fn script_limits(&mut self) -> &mut ScriptLimits;
}

impl Scripts for World {
    fn call_script(&mut self, object: GameObject, name: &str, arguments: &[FieldValue]) -> Result<FieldValue> {
        enter(self, |vm| vm.call_method(object, name, arguments))?
    }

    fn send_to_scripts(&mut self, object: GameObject, name: &'static str, arguments: Vec<FieldValue>) {
        receivers(self, object).into_iter().for_each(|object| send_later(self, object, name, arguments.clone()));
    }

    fn emit_signal(&mut self, source: GameObject, signal: &str, arguments: &[FieldValue]) -> Result {
        enter(self, |vm| {
            let arguments = vm.outermost(|| vm.arguments(arguments))?;
            vm.emit(source, signal, &arguments);
            Ok(())
        })?
    }

    fn script_limits(&mut self) -> &mut ScriptLimits {
        &mut self.global_mut::<Scripting>().limits
    }
}

#[derive(Default)]
struct Scripting {
    /// `None` until a script starts, so that a world with none pays nothing.
    vm: Option<Vm>,
    limits: ScriptLimits,
    /// Whether Luau is running somewhere up the stack.
    is_entered: bool,
    /// Whether a deferred call to process `starts` and `events` is pending.
    is_deferred: bool,
    starts: Vec<GameObject>,
    events: Vec<(GameObject, &'static str, Vec<FieldValue>)>,
    stops: Vec<Arc<Instance>>,
}

/// Lends the world to the Luau state while `work` runs.
pub(crate) fn enter<R>(world: &mut World, work: impl FnOnce(&Vm) -> R) -> Result<R> {
    let assets = world.assets.clone();
    let scripting = world.global_mut::<Scripting>();
    if scripting.is_entered {
        return Err(Error::new("a script is running, and cannot be called until it returns; use `send_to_scripts`"));
    }
    let vm = scripting.vm.take().map_or_else(|| Vm::new(&assets), Ok)?;
    (scripting.vm, scripting.is_entered) = (Some(vm.clone()), true);
    vm.set_limits(scripting.limits);
    let result = vm.lend(world, || {
        vm.reload_changed();
        let result = work(&vm);
        // Stop the scripts that other scripts removed in the meantime. They could not be stopped while Luau was
        // running.
        let next = || Some(take(&mut vm.lent().global_mut::<Scripting>().stops)).filter(|stops| !stops.is_empty());
        std::iter::from_fn(next).flatten().for_each(|instance| vm.stop(&instance));
        result
    });
    world.global_mut::<Scripting>().is_entered = false;
    Ok(result)
}

fn later(world: &mut World) -> &mut Scripting {
    if !std::mem::replace(&mut world.global_mut::<Scripting>().is_deferred, true) {
        world.defer(|world| {
            world.global_mut::<Scripting>().is_deferred = false;
            catch_up(world)
        });
    }
    world.global_mut()
}

fn catch_up(world: &mut World) -> Result {
    let scripting = world.global_mut::<Scripting>();
    let (starts, events) = (take(&mut scripting.starts), take(&mut scripting.events));
    enter(world, |vm| {
        vm.start(&starts);
        events.iter().for_each(|(object, name, arguments)| vm.send_data(*object, name, arguments));
    })
}

/// Queues an event for the scripts on this object, without those of a prefab's top objects.
pub(crate) fn send_later(world: &mut World, object: GameObject, name: &'static str, arguments: Vec<FieldValue>) {
    if world.object(object).is_some_and(|object| object.has::<Script>()) {
        later(world).events.push((object, name, arguments));
    }
}

pub(crate) fn start_later(me: &mut Object) {
    let object = me.id();
    later(me.world).starts.push(object);
}

pub(crate) fn stop<'a>(world: &mut World, scripts: impl Iterator<Item = &'a InstanceHandle>) {
    let scripting = world.global_mut::<Scripting>();
    scripting.stops.extend(scripts.map(InstanceHandle::leave));
    if !scripting.is_entered && !scripting.stops.is_empty() {
        enter(world, |_| ()).unwrap_or_else(|error| world.fail(error));
    }
}

fn run_phase(world: &mut World, phase: Phase) {
    if world.global::<Scripting>().is_some_and(|scripting| scripting.vm.is_some()) {
        let _span = profile::span("scripts");
        crate::object_ids::prune(world);
        enter(world, |vm| vm.run_phase(phase)).unwrap_or_else(|error| world.fail(error));
    }
}

fn save(world: &World) -> Result<Value> {
    Value::of(&world.global::<Scripting>().and_then(|it| it.vm.as_ref()).map(|vm| vm.save(world)))
}

fn restore(world: &mut World, saved: &Value) -> Result {
    let saved = SavedScripts::deserialize(saved)?;
    enter(world, |vm| vm.restore(&saved).map(|()| vm.leave_scene()))??;
    saved.objects().for_each(|object| send_later(world, object, "on_restore", Vec::new()));
    Ok(())
}

/// Scripts share tables, so all of them are hashed at once, with the first object.
fn hash(world: &World, object: GameObject, hash: &mut dyn Hasher) {
    if let Some(vm) = world.global::<Scripting>().and_then(|scripting| scripting.vm.as_ref())
        && world.roots().next() == Some(object)
    {
        vm.hash(world, hash);
    }
}
