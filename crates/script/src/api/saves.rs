//! Saving and restoring the whole world.

use mlua::BorrowedStr;
use orogen_core::World;
use orogen_scene::SavedWorlds;

use super::world::{SCENE_STEPS, load_scene};
use super::{Api, Owner};
use crate::component::Script;

fn is_any_starting(world: &World) -> bool {
    let active = world.each::<Script>().filter(|(object, _)| world.object(*object).is_some_and(|it| it.is_active()));
    active.flat_map(|(_, script)| script.entries()).any(|entry| entry.live.get().is_none_or(|live| !live.has_started()))
}

pub(super) fn bind(api: &mut Api) {
    api.of(Owner::Library("saves"));
    let about = "Replaces what a slot holds with the whole running world.";
    api.reentrant("save_world(slot: string)", about, |vm, slot: BorrowedStr| {
        vm.budget.charge(SCENE_STEPS);
        let mut world = vm.world()?;
        world.save_world(&slot)?;
        // Restoring undoes the effects of `start`, so save again once the pending `start` callbacks have run.
        if !world.is_restoring() && (vm.is_starting() || is_any_starting(&world)) {
            let slot = slot.to_owned();
            world.defer_by(3, move |world| world.save_world(&slot));
        }
        Ok(())
    });
    let about = "Replaces the running world with a saved one. After an error it goes on as it was.";
    api.reentrant("restore_world(slot: string)", about, |vm, slot: BorrowedStr| {
        // A test runs outside any behaviour.
        load_scene(vm, |world| world.as_behaviour(|world| world.restore_world(&slot))).map(drop)
    });
    api.value("restoring: boolean", "Whether scripts are starting again in a restored world.", World::is_restoring);
}
