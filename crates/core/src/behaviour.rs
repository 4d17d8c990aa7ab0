//! Components that run code, and how they are called.

use std::any::Any;

use crate::{Collision, CollisionKind, Component, GameObject, Object, World};

/// A component with code that runs as the game does.
///
/// Each method gets `me`, the behaviour's own object, through which `me.world` reaches every other. That is possible
/// because the behaviour is taken out of the world for the call. So while it runs, `me.get::<Self>()` finds nothing,
/// and a clone of `me` comes without it. [`World::defer`] runs code once the behaviour is back.
///
/// Only behaviours of active objects run. Within a phase they run type by type, in the order in which the types were
/// registered or first used.
///
/// ```
/// use orogen_core::{Behaviour, Object};
///
/// #[derive(Clone)]
/// struct Chase { speed: f32 }
///
/// impl Behaviour for Chase {
///     fn update(&mut self, me: &mut Object) {
///         let Some(prey) = me.world.find("player").and_then(|id| me.world.object(id)) else { return };
///         me.look_at(prey.position());
///         me.translate(me.forward() * self.speed * me.time().delta());
///     }
/// }
/// ```
pub trait Behaviour: Clone + Send + Sync + 'static {
    /// See [`Component::SAVED`].
    const SAVED: bool = true;

    /// Runs once, before this behaviour's first update, when its object is first active.
    fn start(&mut self, _me: &mut Object) {}

    /// Runs once for each fixed step: never, once or several times in a frame.
    fn fixed_update(&mut self, me: &mut Object) {
        skip_from_now_on::<Self>(me.world, Phase::FixedUpdate);
    }

    /// Runs once a frame.
    fn update(&mut self, me: &mut Object) {
        skip_from_now_on::<Self>(me.world, Phase::Update);
    }

    /// Runs once a frame, after every `update`: the place for a camera to follow its target.
    fn late_update(&mut self, me: &mut Object) {
        skip_from_now_on::<Self>(me.world, Phase::LateUpdate);
    }

    /// Runs after the fixed step in which a collider of this object, or of its body, began to touch something solid.
    fn on_collision_enter(&mut self, _me: &mut Object, _collision: &Collision) {}

    /// Runs when a contact has ended, or the other object was destroyed or deactivated.
    fn on_collision_exit(&mut self, _me: &mut Object, _collision: &Collision) {}

    /// Like [`on_collision_enter`](Self::on_collision_enter), where either collider is a trigger.
    fn on_trigger_enter(&mut self, _me: &mut Object, _collision: &Collision) {}

    /// Like [`on_collision_exit`](Self::on_collision_exit), where either collider is a trigger.
    fn on_trigger_exit(&mut self, _me: &mut Object, _collision: &Collision) {}

    /// Runs once for a behaviour that has started, when it is removed or replaced, its object is
    /// destroyed, or the game ends. The object and its hierarchy are still there.
    fn on_destroy(&mut self, _me: &mut Object) {}

    /// See [`Component::check`].
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    /// See [`Component::keep_unsaved`].
    fn keep_unsaved(&mut self, _old: &mut Self) {}
}

impl<B: Behaviour> Component for B {
    const SAVED: bool = <B as Behaviour>::SAVED;
    const RUNNER: Option<Runner> =
        Some(Runner { start: start::<B>, run: run::<B>, collide: collide::<B>, stop: stop::<B>, retire: retire::<B> });

    fn check(&self) -> Result<(), String> {
        Behaviour::check(self)
    }

    fn keep_unsaved(&mut self, old: &mut Self) {
        Behaviour::keep_unsaved(self, old);
    }
}

/// A part of the frame in which every behaviour is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Calls [`Behaviour::fixed_update`].
    FixedUpdate,
    /// Calls [`Behaviour::update`].
    Update,
    /// Calls [`Behaviour::late_update`].
    LateUpdate,
}

/// The function table through which the world calls one type of behaviour.
#[derive(Clone, Copy)]
pub struct Runner {
    pub(crate) start: fn(&mut World, usize, GameObject),
    pub(crate) run: fn(&mut World, usize, Phase),
    pub(crate) collide: fn(&mut World, usize, GameObject, CollisionKind, &Collision),
    /// Calls `on_destroy` of a behaviour that is still attached.
    pub(crate) stop: fn(&mut World, usize, GameObject),
    /// Calls `on_destroy` of a behaviour that was removed from its object.
    pub(crate) retire: fn(&mut dyn Any, &mut Object),
}

/// Skips type `B` in this phase from here on. The default methods call it, as reaching one shows that `B` does not
/// implement the phase.
fn skip_from_now_on<B: Behaviour>(world: &mut World, phase: Phase) {
    if let Some(column) = world.columns.get_mut::<B>()
        && !column.unused_phases.contains(&phase)
    {
        column.unused_phases.push(phase);
    }
}

/// Calls `method` on a behaviour if its `started` flag equals `before`, and sets the flag to `after`. The behaviour is
/// taken out of its column for the call.
#[inline]
fn call<B: Behaviour>(
    world: &mut World,
    column: usize,
    object: GameObject,
    (before, after): (bool, bool),
    method: impl FnOnce(&mut B, &mut Object),
) {
    let (rows, values) = world.columns.all[column].split::<B>();
    let Some(row) = rows.of(object).filter(|&row| rows.started[row] == before) else { return };
    let Some(mut behaviour) = values[row].take() else { return };
    rows.started[row] = after;

    method(&mut behaviour, &mut Object::new(world, object));

    let (rows, values) = world.columns.all[column].split::<B>();
    match rows.of(object) {
        Some(row) if values[row].is_none() => values[row] = Some(behaviour),
        // The behaviour removed or replaced itself.
        _ if after => behaviour.on_destroy(&mut Object::new(world, object)),
        _ => {}
    }
}

fn start<B: Behaviour>(world: &mut World, column: usize, object: GameObject) {
    call(world, column, object, (false, true), B::start);
}

fn collide<B: Behaviour>(world: &mut World, column: usize, object: GameObject, kind: CollisionKind, what: &Collision) {
    call(world, column, object, (true, true), |behaviour: &mut B, me| match kind {
        CollisionKind::Enter => behaviour.on_collision_enter(me, what),
        CollisionKind::Exit => behaviour.on_collision_exit(me, what),
        CollisionKind::TriggerEnter => behaviour.on_trigger_enter(me, what),
        CollisionKind::TriggerExit => behaviour.on_trigger_exit(me, what),
    });
}

fn stop<B: Behaviour>(world: &mut World, column: usize, object: GameObject) {
    call(world, column, object, (true, false), B::on_destroy);
}

fn retire<B: Behaviour>(behaviour: &mut dyn Any, object: &mut Object) {
    if let Some(behaviour) = behaviour.downcast_mut::<B>() {
        behaviour.on_destroy(object);
    }
}

fn run<B: Behaviour>(world: &mut World, column: usize, phase: Phase) {
    // The calls may add and remove rows, so the walk is over a copy.
    let mut owners = std::mem::take(&mut world.scratch.objects);
    owners.clone_from(&world.columns.all[column].rows.owners);
    for &object in &owners {
        if world.is_running(object) {
            call(world, column, object, (true, true), |behaviour: &mut B, me| match phase {
                Phase::FixedUpdate => behaviour.fixed_update(me),
                Phase::Update => behaviour.update(me),
                Phase::LateUpdate => behaviour.late_update(me),
            });
        }
    }
    world.scratch.objects = owners;
}
