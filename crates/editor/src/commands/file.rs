//! Opening, saving and closing scenes, and the prompts that protect unsaved work.

use std::path::Path;

use egui::{Key, Modifiers};
use orogen::{Result, tell, tell_error, tell_warning};

use crate::console::report;
use crate::desk::Desk;
use crate::dialogs::browser::{Purpose, choose_file};
use crate::document::Document;
use crate::extensions::{Command, Extensions};
use crate::project::{ProjectFiles, file_name, free_name};
use crate::scenes::OpenScene;
use crate::{sections, widgets};

const CONTROL: Modifiers = Modifiers::COMMAND;

/// A callback to run once a scene's changes are saved or discarded.
type Sequel = fn(&mut Desk) -> Result;

pub(super) fn register(extensions: &mut Extensions) {
    let choose = |desk: &mut Desk| choose_file(desk, Purpose::OPEN, "", Desk::open_scene);
    extensions.add_commands([
        Command::new("File", "New scene", new).key(CONTROL, Key::N),
        Command::new("File", "Open…", choose).key(CONTROL, Key::O),
        Command::new("File", "Close the scene", |desk| leave(desk, close))
            .key(CONTROL, Key::W)
            .detailed(|desk| (desk.scenes.all.len() > 1).then(String::new)),
    ]);
    extensions.add_commands([
        Command::new("File", "Save", |desk| save(desk, |_| Ok(()))).key(CONTROL, Key::S).global(),
        Command::new("File", "Save as…", |desk| save_as(desk, |_| Ok(())))
            .key(CONTROL | Modifiers::SHIFT, Key::S)
            .global(),
    ]);
}

pub(super) fn register_quit(extensions: &mut Extensions) {
    extensions.add_commands([Command::new("File", "Quit", quit).key(CONTROL, Key::Q).global()]);
}

fn scene(desk: &mut Desk) -> &mut Document {
    &mut desk.scenes.current_mut().stage.document
}

fn new(desk: &mut Desk) -> Result {
    let names = (1..).map(|number| free_name(desk.root(), &format!("untitled {number}.json").replace(" 1.", ".")));
    let path = names.into_iter().find(|path| desk.scenes.find(path).is_none()).unwrap_or_default();
    desk.open_scene(path).map(|()| desk.scenes.current_mut().is_named = false)
}

/// Makes the asset panels show the current scene's project.
fn follow_project(desk: &mut Desk) {
    if !desk.scenes.current().path().starts_with(desk.root()) {
        desk.project = ProjectFiles::new(&scene(desk).root());
    }
}

fn close(desk: &mut Desk) -> Result {
    desk.scenes.close();
    Ok(())
}

/// Calls `then` once the current scene's changes are saved or discarded.
fn leave(desk: &mut Desk, then: Sequel) -> Result {
    if !scene(desk).is_modified() {
        return then(desk);
    }
    let text = format!("{} has changes that are not saved.", file_name(scene(desk).path()));
    desk.ask("Save your changes?", text, &["Save", "Don't save", "Cancel"], move |desk, answer| match answer {
        "Save" => save(desk, then),
        _ => then(desk),
    });
    Ok(())
}

/// Asks about each scene that has changes, and closes the editor.
pub(crate) fn quit(desk: &mut Desk) -> Result {
    let Some(place) = desk.scenes.all.iter().position(is_unsaved) else { return end(desk) };
    desk.scenes.switch_to(place);
    leave(desk, |desk| {
        let is_last =
            desk.scenes.all.iter().enumerate().all(|(place, it)| place == desk.scenes.place() || !is_unsaved(it));
        if is_last { end(desk) } else { close(desk).and_then(|()| quit(desk)) }
    })
}

fn is_unsaved(scene: &OpenScene) -> bool {
    scene.stage.document.is_modified() && !scene.awaits_recovery
}

fn end(desk: &mut Desk) -> Result {
    desk.scenes.all.iter_mut().for_each(OpenScene::close);
    desk.is_closed = true;
    Ok(())
}

/// Saves every scene that has changes, and then calls `then`. It stops early if a scene needs an answer from the user.
pub(super) fn save_all(desk: &mut Desk, then: impl FnOnce(&mut Desk) -> Result) -> Result {
    let (first, is_due) =
        (desk.scenes.place(), |it: &OpenScene| it.stage.document.is_modified() || !it.path().exists());
    for place in Vec::from_iter((0..desk.scenes.all.len()).filter(|&place| is_due(&desk.scenes.all[place]))) {
        desk.scenes.switch_to(place);
        save(desk, |_| Ok(()))?;
        if is_due(desk.scenes.current()) {
            return Ok(());
        }
    }
    desk.scenes.switch_to(first);
    then(desk)
}

/// Saves the current scene. If it has no name yet, or its file has changed on disk, the user is asked first.
fn save(desk: &mut Desk, then: Sequel) -> Result {
    let path = scene(desk).path().to_owned();
    if !desk.scenes.current().is_named {
        save_as(desk, then)
    } else if scene(desk).is_changed_on_disk() && path.exists() {
        ask_about_disk(desk);
        Ok(())
    } else {
        save_to(desk, &path, then)
    }
}

fn save_as(desk: &mut Desk, then: Sequel) -> Result {
    let name = scene(desk).path().display().to_string();
    choose_file(desk, Purpose::SAVE, &name, move |desk, path| save_to(desk, &path, then))
}

fn save_to(desk: &mut Desk, path: &Path, then: Sequel) -> Result {
    sections::catch_up(desk);
    let is_open = desk.scenes.find(path).is_some_and(|place| place != desk.scenes.place());
    let refusal = is_open.then(|| orogen::Error::in_file(path, "it is open; close that scene first"));
    if let Err(error) = refusal.map_or_else(|| scene(desk).save_as(path), Err) {
        tell_error(&error);
        let text = format!("{error}\n\nThe old file is as it was, and your work is still open.");
        desk.ask("The scene was not saved", text, &["Save as…", "Close"], |desk, _| save_as(desk, |_| Ok(())));
        return Ok(());
    }
    if scene(desk).problems().iter().any(|problem| problem.is_error) {
        tell_warning(format_args!("saved {}, with problems that stop a game", file_name(path)));
        desk.show_any_problems();
    } else {
        tell(format_args!("Saved {}", file_name(path)));
    }
    let options = desk.scenes.options.clone();
    let open = desk.scenes.current_mut();
    open.is_named = true;
    open.recovery.discard();
    report(open.follow_path(&options));
    desk.scenes.share_file_changes();
    then(desk)
}

fn ask_about_disk(desk: &mut Desk) {
    let loss = if scene(desk).is_modified() { " Loading it gives up your unsaved changes." } else { "" };
    let name = file_name(scene(desk).path());
    let text = format!("Something else has written {name}.{loss} If you keep yours, saving will replace it.");
    desk.ask("The file changed on disk", text, &["Load it", "Keep mine"], |desk, answer| {
        scene(desk).keep_over_disk();
        if answer == "Load it" {
            let (path, setup) = (scene(desk).path().to_owned(), desk.scenes.options.setup);
            (*scene(desk), desk.scenes.play) = (Document::open(path, setup)?, None);
            desk.scenes.current_mut().recovery.discard();
            desk.show_any_problems();
        }
        Ok(())
    });
}

/// Reloads the assets that have changed, and asks what to do if the scene's own file has changed.
pub(crate) fn notice_changes_on_disk(desk: &mut Desk) {
    follow_project(desk);
    desk.scenes.reload_assets();
    if desk.scenes.play.is_none() && !desk.context.text_edit_focused() {
        scene(desk).retry_if_files_changed();
    }
    match scene(desk).is_changed_on_disk() {
        true if scene(desk).path().exists() => ask_about_disk(desk),
        true => {
            tell_warning(format_args!(
                "{} is gone from the disk; save to write it again",
                scene(desk).path().display()
            ));
            scene(desk).keep_over_disk();
        }
        false => {}
    }
}

/// Offers to recover the current scene's autosave, if a crash left one.
pub(crate) fn offer_recovery(desk: &mut Desk) {
    let open = desk.scenes.current();
    if !open.awaits_recovery || desk.is_closed {
        return;
    }
    let when = match open.recovery.age().unwrap_or_default().as_secs() / 60 {
        0..2 => "a moment".into(),
        minutes @ 2..120 => format!("{minutes} minutes"),
        minutes => format!("{} hours", minutes / 60),
    };
    let name = file_name(open.path());
    let text = format!(
        "The editor ended before {name} was saved. There is an autosave from {when} ago. The file stays as it is until you save."
    );
    desk.open_dialog(move |context, desk| {
        let answer = widgets::ask(context, "Recover unsaved work?", &text, &["Recover", "Discard it"]);
        let Some(answer) = answer.or(widgets::is_confirmed(context).then_some("Recover")) else { return Ok(true) };
        let (setup, open) = (desk.scenes.options.setup, desk.scenes.current_mut());
        open.awaits_recovery = false;
        if answer != "Recover" {
            open.recovery.discard();
            return Ok(false);
        }
        open.stage.document = open.recovery.recover(setup).inspect_err(|_| open.recovery.set_aside())?;
        open.eye = crate::view::Eye::overlooking(open.stage.document.world());
        open.recovery.is_older_than_scene().then(|| ask_about_disk(desk));
        desk.show_any_problems();
        Ok(false)
    });
}
