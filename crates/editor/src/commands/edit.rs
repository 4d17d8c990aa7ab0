//! Undo, redo, and the commands that work on the selected objects.

use egui::{Key, Modifiers};
use orogen::{CopiedObjects, Result, files, tell};
use orogen_scene::editing::saved_owner;

use crate::desk::Desk;
use crate::dialogs::browser::{Purpose, choose_file};
use crate::document::{Document, bounds_of, to_millimetres};
use crate::extensions::{Command, Extensions};
use crate::sections;
use crate::staging::Staging;

const CONTROL: Modifiers = Modifiers::COMMAND;
const PLAIN: Modifiers = Modifiers::NONE;
const BOTH: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

#[derive(Default)]
struct Clipboard(Option<CopiedObjects>);

/// A request to rename the selected object. The hierarchy clears it when renaming begins.
#[derive(Default)]
pub(crate) struct Renames(pub bool);

pub(super) fn register(extensions: &mut Extensions) {
    let on_selection = |label, run: fn(&mut Desk) -> Result| Command::new("Edit", label, run).for_selection();
    extensions.add_commands([
        Command::new("Edit", "Undo", |desk| travel(desk, Document::undo))
            .key(CONTROL, Key::Z)
            .detailed(|desk| desk.document().step_labels()[0].map(|step| format!(": {step}"))),
        Command::new("Edit", "Redo", |desk| travel(desk, Document::redo))
            .key(CONTROL, Key::Y)
            .key(BOTH, Key::Z)
            .detailed(|desk| desk.document().step_labels()[1].map(|step| format!(": {step}"))),
    ]);
    extensions.add_commands([
        on_selection("Cut", |desk| copy(desk).and_then(|()| desk.document_mut().delete())).key(CONTROL, Key::X),
        on_selection("Copy", copy).key(CONTROL, Key::C),
        Command::new("Edit", "Paste", paste).key(CONTROL, Key::V),
        on_selection("Duplicate", |desk| desk.document_mut().duplicate()).key(CONTROL, Key::D),
        // A Mac's delete key is Backspace.
        on_selection("Delete", |desk| desk.document_mut().delete())
            .key(PLAIN, Key::Delete)
            .key(PLAIN, Key::Backspace)
            .key(CONTROL, Key::Backspace),
        on_selection("Rename", rename).key(PLAIN, Key::F2),
    ]);
    extensions.add_commands([
        Command::new("Edit", "Select all", |desk| select_roots(desk, true)).key(CONTROL, Key::A),
        on_selection("Select none", |desk| select_roots(desk, false)),
        Command::new("Edit", "Frame", frame).key(PLAIN, Key::F),
        on_selection("Hide or show", |desk| toggle(desk, |staging| &mut staging.hidden)).key(PLAIN, Key::H),
        on_selection("Lock or unlock", |desk| toggle(desk, |staging| &mut staging.locked)).key(PLAIN, Key::L),
    ]);
    extensions.add_commands([
        on_selection("Drop to the ground", |desk| desk.document_mut().drop_to_ground()).key(PLAIN, Key::End),
        on_selection("Align to the slope", |desk| desk.document_mut().align_to_slope()).key(Modifiers::SHIFT, Key::End),
        on_selection("Align with the view", align_with_view).key(BOTH, Key::F),
    ]);
    extensions.add_commands([
        on_selection("New script…", new_script),
        on_selection("Make a prefab…", make_prefab),
        on_selection("Open the prefab", open_prefab).detailed(|desk| {
            desk.document().instance_of(desk.selected()?).filter(|_| desk.scenes.play.is_none()).map(|_| String::new())
        }),
        on_selection("Unpack", |desk| desk.document_mut().unpack()),
    ]);
}

fn travel(desk: &mut Desk, go: fn(&mut Document) -> bool) -> Result {
    go(desk.document_mut());
    sections::drop_drafts(desk, |_| false);
    Ok(())
}

fn copy(desk: &mut Desk) -> Result {
    // The system reports the paste shortcut only if there is text on the clipboard.
    desk.context.copy_text(format!("Orogen: {} objects", desk.document().selection.objects().len()));
    *desk.state() = Clipboard(Some(desk.document().copy()));
    Ok(())
}

fn paste(desk: &mut Desk) -> Result {
    desk.with_state(|Clipboard(copied), desk| copied.iter().try_for_each(|copied| desk.document_mut().paste(copied)))
}

fn rename(desk: &mut Desk) -> Result {
    *desk.state() = Renames(true);
    desk.show_panel("Hierarchy");
    Ok(())
}

fn select_roots(desk: &mut Desk, all: bool) -> Result {
    let world = desk.world();
    let roots = Vec::from_iter(world.roots().filter(|_| all).filter_map(|root| saved_owner(world.object(root)?)));
    desk.document_mut().selection.set(roots);
    Ok(())
}

fn frame(desk: &mut Desk) -> Result {
    let mut eye = *desk.eye();
    eye.focus(desk.world(), desk.document().selection.objects());
    *desk.eye() = eye;
    Ok(())
}

fn toggle(desk: &mut Desk, set: fn(&mut Staging) -> &mut rustc_hash::FxHashSet<orogen::GameObject>) -> Result {
    let objects = desk.document().selection.objects().to_vec();
    let staging = desk.scene_state::<Staging>();
    staging.version += 1;
    if objects.iter().all(|object| set(staging).contains(object)) {
        objects.iter().for_each(|object| _ = set(staging).remove(object));
    } else {
        set(staging).extend(objects);
    }
    Ok(())
}

fn align_with_view(desk: &mut Desk) -> Result {
    let (eye, selected) = (*desk.eye(), desk.selected());
    desk.document_mut().edit("Align with the view", |world| {
        let Some(mut object) = selected.and_then(|id| world.object_mut(id)) else { return Ok(()) };
        object.set_precise_position(to_millimetres(eye.position));
        object.set_rotation(eye.rotation());
        Ok(())
    })
}

fn new_script(desk: &mut Desk) -> Result {
    choose_file(desk, Purpose::SCRIPT, "scripts/new_script.luau", |desk, file| {
        files::make_room_for(&file)?;
        files::write_atomic(&file, include_bytes!("new_script.luau"))?;
        tell(format_args!("Made {}. Edit it in any text editor; it is reloaded when you save it.", file.display()));
        let onto = desk.selected();
        desk.project.refresh();
        desk.document_mut().place(&file, glam::DVec3::ZERO, onto).map(drop)
    })
}

fn make_prefab(desk: &mut Desk) -> Result {
    let Some(object) = desk.selected().and_then(|id| desk.world().object(id)) else { return Ok(()) };
    let (id, name) =
        (object.id(), if object.name().is_empty() { "prefab" } else { object.name() }.replace(['/', '\\'], " "));
    choose_file(desk, Purpose::PREFAB, &format!("prefabs/{name}.json"), move |desk, file| {
        desk.project.refresh();
        desk.document_mut().make_prefab(id, &file).map(drop)
    })
}

/// Opens the selected instance's prefab in place. The camera moves only if the instance is away from the view's centre.
fn open_prefab(desk: &mut Desk) -> Result {
    let (mut eye, middle, document) = (*desk.eye(), desk.middle(), desk.document());
    let Some(instance) = desk.selected().and_then(|it| document.world().object(document.instance_of(it)?)) else {
        return Ok(());
    };
    // New objects appear in the middle of the view, so the view must be centred on the prefab.
    let bounds = bounds_of(document.world(), middle, &[instance.id()]);
    if bounds.is_empty() || bounds.center().length() > bounds.half_size().length() {
        eye.focus(document.world(), &[instance.id()]);
    }
    let (eye, from) = (eye.relative_to(instance.precise_position(), instance.rotation()), document.path().to_owned());
    match document.prefab_file(instance.id()).and_then(|file| desk.scenes.find(&file)) {
        Some(place) => desk.scenes.switch_to(place),
        None => desk.scenes.add(document.open_in_place(instance.id())?)?.eye = eye,
    }
    desk.scenes.current_mut().opened_from = Some(from);
    desk.use_tool("Move");
    Ok(())
}
