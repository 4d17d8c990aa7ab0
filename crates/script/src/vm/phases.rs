//! The callbacks, and when each is called.

use std::mem::take;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use mlua::IntoLuaMulti;
use orogen_animation::prelude::Animation;
use orogen_core::{GameObject, Phase, World};
use orogen_hud::prelude::{Hud, HudEvent};

use super::instances::Stage;
use super::roster::CALLED_EVERY_FRAME;
use super::{Instance, Vm};
use crate::lock::lock;
use crate::near_miss::{near_miss, plain};
use crate::values::Id;

/// Every method that the engine calls. The first three have a roster each.
const CALLBACKS: &[&str] = &[
    "fixed_update",
    "update",
    "late_update",
    "on_animation_event",
    "start",
    "on_destroy",
    "on_reload",
    "on_restore",
    "on_collision_enter",
    "on_collision_exit",
    "on_trigger_enter",
    "on_trigger_exit",
    "on_click",
    "on_change",
    "on_back",
    "on_submit",
    "on_drop",
];

/// Returns the callback that a script's method was probably meant to be. `has` tests whether the script has a method.
pub(super) fn meant_callback(name: &str, has: impl Fn(&str) -> bool) -> Option<&'static str> {
    const GODOT: [(&str, &str); 3] =
        [("_ready", "start"), ("_process", "update"), ("_physics_process", "fixed_update")];

    let callbacks = || CALLBACKS.iter().copied();
    if let Some((_, meant)) = GODOT.into_iter().find(|(godot, meant)| *godot == name && !has(meant)) {
        return Some(meant);
    }
    if name.starts_with('_') || callbacks().any(|callback| callback == name) {
        return None;
    }
    let own = plain(name);
    // Such as `on_start` for `start`, and `on_trigger` for `on_trigger_enter`.
    let is_variant =
        |callback: &&str| own.strip_prefix("on") == Some(&plain(callback)) || plain(callback) == format!("{own}enter");
    let meant = near_miss(name, callbacks()).or_else(|| callbacks().find(is_variant))?;
    // If the script also has the real callback, a name that is merely similar is one of its own methods.
    (plain(meant) == own || !has(meant)).then_some(meant)
}

#[inline]
pub(super) fn is_running(world: &World, object: GameObject) -> bool {
    world.exists(object) && world.object(object).is_some_and(|object| object.is_active())
}

impl Vm {
    /// Starts the scripts on some objects. All get their fields before any starts, so a `start` may call the others.
    pub fn start(&self, objects: &[GameObject]) {
        let instances: Vec<_> = objects.iter().flat_map(|&object| self.instances_of(object)).collect();
        self.start_round(|| instances.iter().for_each(|instance| self.start_one(instance)));
    }

    fn start_one(&self, instance: &Arc<Instance>) {
        if !instance.is(Stage::Unstarted) || instance.is_stopped() {
            return;
        } else if !is_running(&self.lent(), instance.object) {
            return lock(&self.instances).waiting.push(instance.object);
        }
        instance.reach(Stage::Started);
        self.deliver(instance, "start", ());
        if instance.is_stopped() {
            // Run `start` again once the script is fixed and reloaded.
            instance.reach(Stage::Unstarted);
        } else {
            self.enlist(instance);
        }
    }

    fn enlist(&self, instance: &Arc<Instance>) {
        self.run_as(instance, || {
            let mut rosters =
                (0..CALLED_EVERY_FRAME).filter(|&roster| Self::method(instance, CALLBACKS[roster]).is_some());
            rosters.try_for_each(|roster| lock(&self.instances).rosters[roster].push(self, instance.clone()))
        });
    }

    /// Restarts failed scripts and rebuilds the rosters after a reload, which may have fixed any script, and may have
    /// changed the callbacks of `reloaded`.
    pub(super) fn resume_all(&self, reloaded: &[Arc<Instance>]) {
        let mut instances = lock(&self.instances);
        instances.rosters = Default::default();
        instances.reported.clear();
        let all = instances.all();
        instances.waiting.extend(all.iter().filter(|it| it.is(Stage::Unstarted)).map(|it| it.object));
        drop(instances);
        all.iter().for_each(|instance| instance.has_failed.store(false, Relaxed));
        reloaded.iter().filter(|it| it.is(Stage::Started)).for_each(|it| _ = self.deliver(it, "on_reload", ()));
        all.iter().filter(|it| it.is(Stage::Started)).for_each(|instance| self.enlist(instance));
    }

    pub fn stop(&self, instance: &Instance) {
        if instance.is(Stage::Started) {
            // A script that failed still gets `on_destroy`, as it may need to save the game.
            instance.has_failed.store(false, Relaxed);
            self.deliver(instance, "on_destroy", ());
        }
        instance.reach(Stage::Removed);
    }

    /// Calls a method as a coroutine of its object. Returns false if the script is running and has no such method.
    pub(super) fn deliver(&self, instance: &Instance, name: &str, arguments: impl IntoLuaMulti) -> bool {
        let call = || match Self::method(instance, name) {
            Some(method) => self.run_coroutine(instance.object, &method, (&instance.table, arguments)).map(|_| true),
            None => Ok(false),
        };
        instance.is_stopped() || instance.is(Stage::Removed) || self.run_as(instance, call) != Some(false)
    }

    pub fn run_phase(&self, phase: Phase) {
        if self.is_collection_due.swap(false, Relaxed) {
            self.collect_garbage(&self.lua);
        }
        match phase {
            Phase::FixedUpdate => {}
            Phase::Update => {
                let mut waiting = take(&mut lock(&self.instances).waiting);
                waiting.retain(|&object| self.lent().exists(object));
                waiting.dedup();
                self.start(&waiting);
                self.run_tasks();
                let events = self.lent().hud_events().to_vec();
                events.into_iter().for_each(|event| self.tell_of_hud(event));
            }
            Phase::LateUpdate => {
                let animators = self.lent().animators_with_events().to_vec();
                animators.into_iter().for_each(|animator| self.tell_of_animation(animator));
            }
        }
        self.call_each(phase);
        self.pace_collector(&self.lua);
    }

    /// Sends an animator's events to the nearest object, from the animator up the hierarchy, whose script handles them.
    fn tell_of_animation(&self, animator: GameObject) {
        const NAME: &str = "on_animation_event";

        let hears = |instance: &Arc<Instance>| {
            instance.is(Stage::Started)
                && self.run_as(instance, || Ok(Self::method(instance, NAME))).flatten().is_some()
        };
        let upwards = std::iter::successors(Some(animator), |&object| self.lent().object(object)?.parent());
        let Some(hearers) = upwards.map(|object| self.instances_of(object)).find(|it| it.iter().any(hears)) else {
            return;
        };
        let names = |world: &World| Some(world.playing(animator)?.events().map(str::to_owned).collect());
        let names: Vec<String> = names(&self.lent()).unwrap_or_default();
        for instance in hearers.iter().filter(|it| it.is(Stage::Started) && is_running(&self.lent(), it.object)) {
            names.iter().for_each(|name| _ = self.deliver(instance, NAME, (name.as_str(), Id(animator))));
        }
    }

    /// Sends a HUD event to the nearest object, from the element up the hierarchy, whose script handles it.
    fn tell_of_hud(&self, event: HudEvent) {
        let (name, element, other) = match event {
            HudEvent::Clicked(element) => ("on_click", element, None),
            HudEvent::Changed(element) => ("on_change", element, None),
            HudEvent::Back(element) => ("on_back", element, None),
            HudEvent::Submitted(element) => ("on_submit", element, None),
            HudEvent::Dropped { target, dragged } => ("on_drop", target, Some(dragged)),
        };
        let hears =
            |instance: &Arc<Instance>| self.run_as(instance, || Ok(Self::method(instance, name))).flatten().is_some();
        let mut upwards = std::iter::successors(Some(element), |&object| self.lent().object(object)?.parent());
        if let Some(hearer) = upwards.find(|&object| self.instances_of(object).iter().any(hears)) {
            self.send_data(hearer, name, &[element].into_iter().chain(other).map(Into::into).collect::<Vec<_>>());
        }
    }
}
