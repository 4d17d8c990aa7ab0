//! The Hierarchy panel. Its rows are rebuilt only when the tree changes, and only the visible rows are drawn.

use egui::{Rect, Sense, Ui, pos2, vec2};
use orogen::{Change, Changed, GameObject, ObjectRef, World};
use orogen_scene::editing::{is_faulty, looks_made, saved_owner};
use rustc_hash::FxHashSet;

use crate::commands::edit::Renames;
use crate::commands::place::{place, place_on};
use crate::console::report;
use crate::desk::Desk;
use crate::extensions::{Extensions, Panel, Place};
use crate::form::{DraggedFile, DraggedObjects, dropped_on};
use crate::icons::Icon;
use crate::staging::Staging;
use crate::theme::{self, ROW};
use crate::widgets::focus_and_select;

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_panel("Hierarchy", Place::Left, HierarchyPanel);
}

struct HierarchyPanel;

impl Panel for HierarchyPanel {
    fn update(&mut self, desk: &mut Desk) {
        let renamed = desk.selected().filter(|_| std::mem::take(desk.state::<Renames>()).0);
        let stage = desk.scenes.stage_mut();
        let hierarchy = stage.states.get::<Hierarchy>();
        hierarchy.notice(&stage.changes);
        renamed.and_then(|id| stage.document.world().object(id)).inspect(|object| hierarchy.rename(*object));
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        desk.with_scene_state(|hierarchy: &mut Hierarchy, desk| hierarchy.show(ui, desk));
    }
}

/// The panel's state for one scene.
#[derive(Default)]
struct Hierarchy {
    /// Each row's object and depth. `None` while the rows are out of date.
    rows: Option<Vec<(GameObject, u32)>>,
    unfolded: FxHashSet<GameObject>,
    search: String,
    /// The primary selection that was last scrolled into view.
    revealed: Option<GameObject>,
    /// The object whose name is being typed, with the text so far, and whether its field has had the focus.
    renaming: Option<(GameObject, String, bool)>,
}

impl Hierarchy {
    const INDENT: f32 = 14.0;

    fn notice(&mut self, changes: &[Change]) {
        let kinds = Changed::SPAWNED | Changed::DESTROYED | Changed::PARENT;
        let kinds = if self.search.is_empty() { kinds } else { kinds | Changed::NAME };
        self.rows.take_if(|_| changes.iter().any(|change| change.what.any(kinds)));
        self.revealed
            .take_if(|object| changes.iter().any(|it| it.object == Some(*object) && it.what.any(Changed::PARENT)));
    }

    fn rename(&mut self, object: ObjectRef) {
        (self.renaming, self.revealed) = (Some((object.id(), object.name().to_owned(), false)), None);
    }

    fn list(&self, world: &World) -> Vec<(GameObject, u32)> {
        if !self.search.is_empty() {
            let wanted = self.search.to_lowercase();
            return world
                .objects()
                .filter(|it| it.name().to_lowercase().contains(&wanted) && saved_owner(*it) == Some(it.id()))
                .map(|it| (it.id(), 0))
                .collect();
        }
        let (mut rows, mut left) = (
            Vec::new(),
            Vec::from_iter(
                world.roots().filter(|root| world.get::<orogen::Unsaved>(*root).is_none()).map(|root| (root, 0)),
            ),
        );
        left.reverse();
        while let Some((object, depth)) = left.pop() {
            rows.push((object, depth));
            if let Some(object) = world.object(object).filter(|_| self.unfolded.contains(&object)) {
                let start = left.len();
                left.extend(saved_children(&object).map(|child| (child, depth + 1)));
                left[start..].reverse();
            }
        }
        rows
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.horizontal(|ui| {
            ui.menu_button("Add", |ui| Extensions::show_menu(ui, desk, "Create"));
            let search =
                egui::TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(ui.available_width());
            let changed = ui.add(search).accessible_name("Search objects").changed();
            self.rows.take_if(|_| changed);
        });
        let (world, primary) = (desk.world(), desk.selected());
        let to_reveal = primary.filter(|_| std::mem::replace(&mut self.revealed, primary) != primary);
        for above in std::iter::successors(to_reveal, |&below| world.object(below)?.parent()).skip(1) {
            if self.unfolded.insert(above) {
                self.rows = None;
            }
        }
        let rows = self.rows.take().unwrap_or_else(|| self.list(world));

        let background = ui.interact(ui.available_rect_before_wrap(), ui.scope_id().with("background"), Sense::CLICK);
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut is_stale = false;
        egui::ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(ui, ROW, rows.len(), |ui, range| {
            if let Some(place) = to_reveal.and_then(|object| rows.iter().position(|row| row.0 == object)) {
                let top = ui.cursor().top() + ROW * (place as f32 - range.start as f32);
                ui.scroll_to_rect(Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + ROW), None);
            }
            range.for_each(|place| is_stale |= self.row(ui, desk, &rows, place));
        });
        self.rows = (!is_stale).then_some(rows);

        if background.clicked() {
            desk.document_mut().selection.set([]);
        }
        background.context_menu(|ui| Extensions::show_menu(ui, desk, "Create"));
        if let Some(dragged) = dropped_on::<DraggedObjects>(&background) {
            hang(desk, dragged.0, None, None);
        }
        if let Some(file) = dropped_on::<DraggedFile>(&background) {
            desk.later(move |desk| place(desk, file.0.clone(), None));
        }
    }

    /// Shows one row, and returns whether it was folded or unfolded.
    fn row(&mut self, ui: &mut Ui, desk: &mut Desk, rows: &[(GameObject, u32)], place: usize) -> bool {
        let ((id, depth), (_, rect)) = (rows[place], ui.allocate_space(vec2(ui.available_width(), ROW)));
        let Some(object) = desk.world().object(id) else { return false };
        let name = if object.name().is_empty() { "(no name)" } else { object.name() };
        let is_selected = desk.document().selection.contains(id);
        let response = ui.interact(rect, ui.scope_id().with(id), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::selected(egui::Role::TreeItem, true, is_selected, name));
        if is_selected || response.hovered() {
            ui.painter().rect_filled(rect, 3, if is_selected { theme::SELECTED } else { theme::HEADER });
        }

        let left = rect.left() + (Self::INDENT * depth as f32).min(rect.width() - 90.0);
        let color = if looks_made(object) { theme::MADE } else { theme::TEXT };
        let color = if is_faulty(object) { theme::MISSING } else { color };
        let color = if object.is_active() { color } else { color.gamma_multiply(0.45) };
        Icon::of(object).paint(ui.painter(), pos2(left + 23.0, rect.center().y), 14.0, color);
        let (is_open, arrow) =
            (self.unfolded.contains(&id), Rect::from_min_size(pos2(left, rect.top()), vec2(15.0, ROW)));
        let is_toggled = self.search.is_empty() && saved_children(&object).next().is_some() && {
            let icon = if is_open { Icon::OPEN } else { Icon::CLOSED };
            icon.small_button(ui, arrow, response.id.with("fold"), &format!("Fold {name}")).clicked()
        };
        if is_toggled && !self.unfolded.remove(&id) {
            self.unfolded.insert(id);
        }
        let text = Rect::from_min_max(pos2(left + 35.0, rect.top()), rect.max);
        if self.renaming.as_ref().is_some_and(|(renamed, ..)| *renamed == id) {
            self.name_field(ui, desk, text);
        } else {
            ui.painter().text(
                text.left_center(),
                egui::Align2::LEFT_CENTER,
                name,
                egui::TextStyle::Body.resolve(ui.style()),
                color,
            );
        }

        switches(ui, desk, &response, id);
        if response.clicked() || (response.secondary_clicked() && !is_selected) {
            select(ui, desk, rows, place);
            self.revealed = desk.selected();
        }
        response.double_clicked().then(|| Extensions::request(desk, "Frame"));
        response.context_menu(|ui| Extensions::show_menu(ui, desk, "Edit"));
        response.dnd_set_drag_payload(DraggedObjects(id));
        take_drop(ui, desk, &response, id, left + 15.0);
        is_toggled
    }

    fn name_field(&mut self, ui: &mut Ui, desk: &mut Desk, rect: Rect) {
        let Some((object, text, had_focus)) = &mut self.renaming else { return };
        let id = ui.scope_id().with("name");
        if !std::mem::replace(had_focus, true) {
            focus_and_select(ui, id, text.chars().count());
        }
        let response = ui.place(rect, egui::TextEdit::singleline(text).id(id)).accessible_name("New name");
        if response.has_focus() {
            return;
        }
        if !ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            report(
                desk.document_mut()
                    .edit("Rename", |world| Ok(world.object_mut(*object).map(|mut it| it.set_name(text)))),
            );
        }
        self.renaming = None;
    }
}

/// Shows the hide and lock toggles at the end of a row. Each is visible while it is set or the row is hovered.
fn switches(ui: &Ui, desk: &mut Desk, row: &egui::Response, id: GameObject) {
    let Staging { hidden, locked, version, .. } = desk.scene_state();
    let both =
        [(locked, [Icon::UNLOCKED, Icon::LOCKED], "Lock", 10.0), (hidden, [Icon::SHOWN, Icon::HIDDEN], "Hide", 29.0)];
    for (set, icons, verb, inset) in
        both.into_iter().filter(|it| it.0.contains(&id) || ui.rect_contains_pointer(row.rect))
    {
        let rect = Rect::from_center_size(row.rect.right_center() - vec2(inset + 6.0, 0.0), vec2(18.0, ROW));
        let button = icons[usize::from(set.contains(&id))].small_button(ui, rect, row.id.with(verb), verb);
        if button.on_hover_text(format!("{verb} it in the editor. The game is not affected")).clicked() {
            *version += 1;
            _ = set.remove(&id) || set.insert(id);
        }
    }
}

fn select(ui: &Ui, desk: &mut Desk, rows: &[(GameObject, u32)], place: usize) {
    let (selection, modifiers) = (&mut desk.document_mut().selection, ui.input(|input| input.modifiers));
    let anchor = selection
        .primary()
        .filter(|_| modifiers.shift)
        .and_then(|primary| rows.iter().position(|row| row.0 == primary));
    match anchor {
        Some(anchor) => selection.extend(rows[anchor.min(place)..=anchor.max(place)].iter().map(|row| row.0)),
        None if modifiers.command => selection.toggle(rows[place].0),
        None => selection.set([rows[place].0]),
    }
}

/// Handles a drop on a row. Objects go before, into or after the row, depending on where they are released.
fn take_drop(ui: &Ui, desk: &mut Desk, response: &egui::Response, id: GameObject, left: f32) {
    let (rect, stroke) = (response.rect, egui::Stroke::new(1.5, theme::ACCENT));
    let outline = || ui.painter().rect_stroke(rect, 3, stroke, egui::StrokeKind::Inside);
    let world = desk.world();
    let Some((object, pointer)) = world.object(id).zip(ui.ctx().pointer_interact_pos()) else { return };
    if response.dnd_hover_payload::<DraggedFile>().is_some() {
        outline();
        let dropped = dropped_on::<DraggedFile>(response);
        return dropped.into_iter().for_each(|file| desk.later(move |desk| place_on(desk, file.0.clone(), id)));
    }
    let Some(dragged) = response.dnd_hover_payload::<DraggedObjects>() else { return };
    if dragged.0 == id {
        return drop(dropped_on::<DraggedObjects>(response));
    }
    let share = (pointer.y - rect.top()) / rect.height();
    let is_into = (0.25..0.75).contains(&share);
    if is_into {
        outline()
    } else {
        ui.painter().hline(left..=rect.right(), rect.top() + share.round() * rect.height(), stroke)
    };
    let Some(dragged) = dropped_on::<DraggedObjects>(response) else { return };
    let parent = object.parent();
    let siblings: Vec<_> =
        parent.and_then(|it| world.object(it)).map_or_else(|| world.roots().collect(), |it| it.children().collect());
    let before = siblings.into_iter().skip_while(|sibling| *sibling != id).nth(share.round() as usize);
    if is_into { hang(desk, dragged.0, Some(id), None) } else { hang(desk, dragged.0, parent, before) }
}

fn hang(desk: &mut Desk, dragged: GameObject, parent: Option<GameObject>, before: Option<GameObject>) {
    if !desk.document().selection.contains(dragged) {
        desk.document_mut().selection.set([dragged]);
    }
    report(desk.document_mut().reparent(parent, before));
}

/// Returns the children to list. Objects made by splines and streamed scenes are left out, as changes to them could not
/// be saved.
fn saved_children(object: &ObjectRef<'_>) -> impl Iterator<Item = GameObject> {
    let world = object.world;
    object.children().filter(move |child| world.get::<orogen::Unsaved>(*child).is_none())
}
