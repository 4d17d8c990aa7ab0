//! Signals: named events of an object or of the world, which any script can listen to.

use std::collections::BTreeMap;

use mlua::{Function, MultiValue};
use orogen_core::GameObject;

use super::{Task, Vm};
use crate::fault::Outcome;
use crate::lock::lock;

const MOST_LISTENERS: usize = 200_000;

#[derive(Default)]
pub(super) struct Listeners {
    /// The listeners by source and signal, in the order of connection. The world's source is [`GameObject::NONE`].
    all: BTreeMap<(GameObject, String), Vec<(Task, Function)>>,
    /// The listeners that were alive at the last sweep, plus those added since.
    count: usize,
    sweep_at: usize,
}

impl Vm {
    /// Connects a listener. It belongs to the running script, and ends with that script.
    pub fn listen(&self, source: GameObject, signal: &str, call: Function) -> Outcome<Task> {
        if signal.len() > 200 {
            return Err("a signal's name has at most 200 bytes".into());
        }
        let task = self.running_task()?.sibling();
        let mut listeners = std::mem::take(&mut lock(&self.tasks).listeners);
        if listeners.count >= listeners.sweep_at {
            listeners.all.retain(|(source, _), list| {
                list.retain(|(task, _)| self.is_alive(task));
                !list.is_empty() && (*source == GameObject::NONE || self.lent().exists(*source))
            });
            listeners.count = listeners.all.values().map(Vec::len).sum();
            listeners.sweep_at = listeners.count * 5 / 4 + 64;
        }
        let has_room = listeners.count < MOST_LISTENERS;
        if has_room {
            listeners.count += 1;
            listeners.all.entry((source, signal.to_owned())).or_default().push((task.clone(), call));
        }
        lock(&self.tasks).listeners = listeners;
        has_room
            .then_some(task)
            .ok_or_else(|| self.budget.exceed(&self.lua, format!("there are over {MOST_LISTENERS} listeners")))
    }

    /// Calls a signal's listeners. Each runs as a coroutine of its own script, so an error stops that script and not
    /// the emitter.
    pub fn emit(&self, source: GameObject, signal: &str, arguments: &MultiValue) {
        let listeners = lock(&self.tasks).listeners.all.get(&(source, signal.to_owned())).cloned().unwrap_or_default();
        self.budget.charge(listeners.len());
        for (task, call) in listeners.iter().filter(|(task, _)| self.is_alive(task)) {
            self.run_for(task, || self.begin(&task.sibling(), call, arguments));
        }
    }
}
