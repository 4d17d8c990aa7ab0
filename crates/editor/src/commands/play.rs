//! Playing, pausing and stepping the scene.

use egui::{Key, Modifiers};
use orogen::prelude::{Navigation, Physics};
use orogen::{Error, Result, tell};

use crate::console::report;
use crate::desk::Desk;
use crate::extensions::{Command, Extensions};
use crate::scenes::Play;

pub(super) fn register(extensions: &mut Extensions) {
    let play_or_stop = |desk: &mut Desk| if desk.scenes.play.take().is_some() { Ok(()) } else { start(desk, false) };
    extensions.add_commands([
        Command::new("", "Play", play_or_stop).key(Modifiers::COMMAND, Key::P).global(),
        Command::new("", "Pause", |desk| pause(desk, false))
            .key(Modifiers::COMMAND | Modifiers::SHIFT, Key::P)
            .global(),
        Command::new("", "Step", |desk| pause(desk, true)).key(Modifiers::NONE, Key::F10).global(),
    ]);
}

fn start(desk: &mut Desk, is_paused: bool) -> Result {
    // For a prefab that was opened in place, play the scene it was opened from, with the prefab as last saved.
    if let Some(place) = desk.scenes.current().opened_from.as_ref().and_then(|from| desk.scenes.find(from)) {
        desk.scenes.switch_to(place);
    }
    let (setup, open) = (desk.scenes.options.setup, desk.scenes.current_mut());
    open.stage.document.hold(false);
    // Autosave first, because a game that hangs or crashes takes the editor with it.
    report(open.autosave_now());
    let scene = &mut open.stage.document;
    let mut play = match open.recovery.copy_to_play(scene, setup) {
        Err(_) if scene.problems().iter().any(|problem| problem.is_error) => {
            desk.show_panel("Problems");
            return Err(Error::new("the scene cannot be played until its problems are mended"));
        }
        copy => Play::new(copy?, scene),
    };
    (play.is_paused, play.has_input) = (is_paused, !is_paused);
    report(play.advance(None, desk.view.screen));
    desk.scenes.play = Some(play);
    desk.show_panel("Viewport");
    Ok(())
}

fn pause(desk: &mut Desk, steps: bool) -> Result {
    let Some(play) = &mut desk.scenes.play else { return start(desk, true) };
    let was_paused = play.is_paused;
    play.is_paused = steps || !was_paused;
    play.set_input(!play.is_paused && !play.is_outside);
    if steps && was_paused { play.advance(None, desk.view.screen) } else { Ok(()) }
}

/// Runs a frame of the game, if one is being played.
pub(crate) fn run_game(desk: &mut Desk) {
    let (is_blocked, context, view) = (desk.is_blocked(), &desk.context, &desk.view);
    let Some(play) = &mut desk.scenes.play else { return };
    let is_locked = play.stage.document.world().input.cursor_locked();
    let is_outside = |at| !view.rect.contains(at);
    let clicks_outside =
        context.input(|it| it.pointer.any_pressed() && it.pointer.interact_pos().is_some_and(is_outside));
    if is_blocked || (clicks_outside && !is_locked) {
        play.set_input(false);
    }
    if play.has_input {
        context.input(|input| play.hear(input, view.rect.min));
    }
    let world = &mut play.stage.document.game.world;
    // Apply the overlays only when a toggle changes, so that the game can set them too.
    let shows = (view.shows.colliders, view.shows.navigation);
    if std::mem::replace(play.stage.states.get::<(bool, bool)>(), shows) != shows {
        world.show_colliders(shows.0);
        world.show_navigation(shows.1);
    }
    if !play.is_paused && !is_blocked {
        report(play.advance(Some(context.input(|input| input.unstable_dt)), view.screen));
        context.request_repaint();
    }
    // Escape frees the pointer after the game has seen the key. If the game opened a menu, the pointer is free already.
    let world = play.stage.document.world();
    if world.input.cursor_locked() && is_locked && context.input(|input| input.key_pressed(Key::Escape)) {
        play.set_input(false);
    }
    if play.stage.document.world().is_quitting() {
        tell("The game quit.");
        desk.scenes.play = None;
    }
}
