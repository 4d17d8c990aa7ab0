//! Calling scripts' methods by name: `send`, and calls from Rust.

use std::sync::Arc;

use mlua::MultiValue;
use orogen_core::{Error, GameObject, Problem, Result, World, suggest};
use orogen_scene::prefab::Prefabs;

use super::class::members;
use super::phases::is_running;
use super::{Instance, Vm};
use crate::call_stack::caller;
use crate::fault::{Outcome, at};
use crate::field::FieldValue;
use crate::lock::lock;
use crate::near_miss::near_miss;

/// Returns the objects whose scripts a message to `object` reaches: itself and, for a prefab instance, its top objects.
pub(crate) fn receivers(world: &World, object: GameObject) -> Vec<GameObject> {
    [object].into_iter().chain(world.prefab_roots(object)).collect()
}

fn methods_of(instance: &Instance) -> Vec<String> {
    members(&instance.table).into_iter().filter(|(_, value)| value.is_function()).map(|(name, _)| name).collect()
}

impl Vm {
    fn listeners(&self, object: GameObject) -> Vec<Arc<Instance>> {
        let objects = receivers(&self.lent(), object);
        objects.into_iter().flat_map(|object| self.instances_of(object)).collect()
    }

    /// Implements `object:send`. A method that no script has is not an error, but a likely typo causes a warning.
    pub fn send(&self, object: GameObject, name: &str, arguments: &MultiValue) {
        let (listeners, mut is_heard) = (self.listeners(object), false);
        for instance in &listeners {
            is_heard |= self.deliver(instance, name, arguments);
        }
        if !is_heard {
            listeners.iter().for_each(|instance| self.warn_if_misspelt(instance, name));
        }
    }

    /// Warns if `name` is close to one of the script's methods. Each script file and name is checked only once.
    fn warn_if_misspelt(&self, instance: &Instance, name: &str) {
        const MOST_NAMES: usize = 1000;

        let mut missed = lock(&instance.class.missed);
        if missed.contains(name) || missed.len() >= MOST_NAMES || name.len() > 200 {
            return;
        }
        missed.insert(name.to_owned());
        drop(missed);
        if let Some(meant) = near_miss(name, methods_of(instance).iter().map(String::as_str)) {
            let script = self.chunks.name(&instance.class.file);
            let message = format!("`send(\"{name}\")` reached no method; did you mean `{meant}` of {script}?");
            self.lent().warn(at(Problem::new(message), caller(&self.lua)));
        }
    }

    /// Delivers an event to the scripts on this object, without those of a prefab's top objects.
    pub fn send_data(&self, object: GameObject, name: &str, arguments: &[FieldValue]) {
        // An earlier event may have destroyed the object.
        if !is_running(&self.lent(), object) {
            return;
        }
        match self.outermost(|| self.arguments(arguments)) {
            Ok(arguments) => self.instances_of(object).iter().for_each(|it| _ = self.deliver(it, name, &arguments)),
            Err(problem) => self.report(problem, object),
        }
    }

    pub fn arguments(&self, values: &[FieldValue]) -> Outcome<MultiValue> {
        Ok(values.iter().map(|value| value.to_luau(&self.lua)).collect::<mlua::Result<_>>()?)
    }

    pub fn call_method(&self, object: GameObject, name: &str, arguments: &[FieldValue]) -> Result<FieldValue> {
        let listeners = self.listeners(object);
        for instance in &listeners {
            let called = self.call_as(instance.id, || match Self::method(instance, name) {
                Some(method) => self.protected(&method, (&instance.table, self.arguments(arguments)?)).map(Some),
                None => Ok(None),
            });
            if let Some(result) = called.map_err(|(problem, _)| problem)? {
                let unfit = |found| Error::new(format!("method `{name}` returned {found}, which is not plain data"));
                return FieldValue::read(&result).map_err(unfit);
            }
        }
        let described = self.lent().object(object).map_or("a destroyed object".into(), |object| object.describe());
        let methods: Vec<_> = listeners.iter().flat_map(|instance| methods_of(instance)).collect();
        let hint = suggest(name, methods.iter().map(String::as_str));
        Err(Error::new(format!("{described} has no script with a method `{name}`{hint}")))
    }
}
