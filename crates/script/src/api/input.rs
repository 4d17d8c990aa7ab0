//! Keys, the mouse, gamepads and actions.

use mlua::BorrowedStr;
use orogen_core::{Input, World};

use super::{Api, Owner};
use crate::fault::Outcome;
use crate::field::FieldValue;
use crate::values::V3;

/// Wraps a query about an action or a control. An unknown name is an error at the script's line.
fn asking<R>(ask: fn(&Input, &str) -> R) -> impl Fn(&mut World, BorrowedStr) -> Outcome<R> {
    move |world, name| Ok(world.input.check_name(&name).map(|()| ask(&world.input, &name))?)
}

fn place(from_one: usize) -> Outcome<usize> {
    Ok(from_one.checked_sub(1).ok_or("places count from 1")?)
}

pub(super) fn bind(api: &mut Api) {
    api.of(Owner::Library("input"));
    let about = "Whether an action, or a key such as `\"Space\"`, went down since the last step.";
    api.function("pressed(name: string): boolean", about, asking(|input, name| input.pressed(name)));
    api.function("held(name: string): boolean", "Whether it is down.", asking(|input, name| input.held(name)));
    let about = "Whether it came up since the last step.";
    api.function("released(name: string): boolean", about, asking(|input, name| input.released(name)));
    api.function("value(name: string): number", "An action as one number.", asking(|input, name| input.value(name)));
    let about = "An action such as `\"move\"` as X to the right and Y forward.";
    api.function("vector(name: string): vector", about, asking(|input, name| V3::flat(input.vector(name))));
    let about = "-1 while the first is held, 1 while the second is, and 0 for both or neither.";
    api.function(
        "axis(negative: string, positive: string): number",
        about,
        |world, names: (BorrowedStr, BorrowedStr)| {
            world.input.check_name(&names.0).and(world.input.check_name(&names.1))?;
            Ok(world.input.axis(&*names.0, &*names.1))
        },
    );
    let about = "Hides a press from all that asks later, until it is released.";
    api.function("consume(name: string)", about, |world, name: BorrowedStr| {
        world.input.check_name(&name)?;
        Ok(world.input.consume(&*name))
    });
    api.value("screen: vector", "The window's size in pixels.", |world| V3::flat(world.input.screen().as_vec2()));
    api.value("cursor: vector", "Pixels from the window's top left.", |world| V3::flat(world.input.cursor()));
    api.value("motion: vector", "How far the mouse moved since the last step.", |world| V3::flat(world.input.motion()));
    api.value("wheel: vector", "The lines that the wheel turned, Y away from the player.", |world| {
        V3::flat(world.input.wheel())
    });
    api.value("focused: boolean", "Whether the window has the keyboard.", |world| world.input.focused());
    api.value("used_pad_last: boolean", "Whether the last press was on a gamepad.", |world| {
        world.input.used_pad_last()
    });
    api.value("cursor_locked: boolean", "Whether the cursor is hidden and held, for mouse look.", |world| {
        world.input.cursor_locked()
    })
    .set_value(|world, locked| Ok(world.input.set_cursor_locked(locked)));

    api.function("actions(): { string }", "The names of the actions.", |world, ()| {
        Ok(world.input.actions().map(str::to_owned).collect::<Vec<_>>())
    });
    api.function(
        "controls(action: string): { string }",
        "The keys and buttons of an action.",
        |world, action: BorrowedStr| {
            Ok(world.input.controls(&action)?.iter().map(ToString::to_string).collect::<Vec<_>>())
        },
    );
    let about = "Puts a control at a place among an action's `controls`; with none, the next that the player presses.";
    api.function(
        "rebind(action: string, place: number, control: string?)",
        about,
        |world, (action, at, control): (BorrowedStr, _, Option<BorrowedStr>)| {
            Ok(match control {
                Some(control) => world.input.rebind(&action, place(at)?, control.parse::<orogen_core::Control>()?),
                None => world.input.rebind_to_next_press(&action, place(at)?),
            }?)
        },
    );
    let about = "All that the player has bound anew, to keep in a saved game.";
    api.value("bindings: any", about, |world| FieldValue::of_setting(world.input.player_bindings()))
        .set_value(|world, bindings: FieldValue| Ok(world.input.set_player_bindings(bindings.to_setting()?)?));
    api.value("listening: boolean", "Whether `rebind` is waiting for a press.", |world| world.input.is_listening());
    api.function(
        "reset_bindings(action: string)",
        "Gives an action the game's own bindings again.",
        |world, action: BorrowedStr| Ok(world.input.reset_bindings(&action)?),
    );
}
