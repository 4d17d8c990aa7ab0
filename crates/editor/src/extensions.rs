//! The panels, tools and commands that an editor is made of.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use egui::{Button, InputState, Key, KeyboardShortcut, Modifiers, Painter, Ui};
use orogen::{GameObject, Result};

use crate::desk::Desk;
use crate::icons::Icon;
use crate::view::Pointer;

/// Where a panel is docked in the default layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// With the viewport.
    Middle,
    /// With the hierarchy.
    Left,
    /// With the Inspector. These panels scroll.
    Right,
    /// With the assets.
    Bottom,
}

/// A docked panel.
pub trait Panel {
    /// Draws the panel. Changes made through [`Desk::document_mut`] during one drag are one undo step.
    fn show(&mut self, ui: &mut Ui, desk: &mut Desk);

    /// Called in each frame before any panel is shown, even if this one is behind another.
    fn update(&mut self, _desk: &mut Desk) {}
}

impl<F: FnMut(&mut Ui, &mut Desk)> Panel for F {
    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        self(ui, desk);
    }
}

/// A viewport tool, which handles the left mouse button. All changes from a press to the release are one undo step, if
/// they have the same label.
pub trait Tool {
    /// Returns whether the tool handles this press. If not, the press selects objects.
    fn press(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result<bool>;

    /// Called in each frame from a handled press to the release. Esc ends the drag and reverts its changes.
    fn drag(&mut self, _desk: &mut Desk, _pointer: &Pointer) -> Result {
        Ok(())
    }

    /// Called when the button is released after a handled press.
    fn release(&mut self, _desk: &mut Desk, _pointer: &Pointer) -> Result {
        Ok(())
    }

    /// Draws over the viewport.
    fn paint(&mut self, _desk: &mut Desk, _pointer: &Pointer, _painter: &Painter) {}

    /// Shows the tool's options in a row at the top of the viewport.
    fn options(&mut self, _ui: &mut Ui, _desk: &mut Desk) {}

    /// May consume keys before the commands get them.
    fn read_keys(&mut self, _desk: &mut Desk, _input: &mut InputState) {}
}

/// An entry of a menu.
#[derive(Clone)]
pub struct Command {
    menu: &'static str,
    pub(crate) label: &'static str,
    keys: Vec<KeyboardShortcut>,
    /// Whether the shortcuts work even while text is being typed or a game has the keyboard.
    is_global: bool,
    /// Returns the text to append to the label, or `None` to disable the command.
    detail: fn(&Desk) -> Option<String>,
    run: Rc<dyn Fn(&mut Desk) -> Result>,
    group: usize,
}

impl Command {
    /// Creates a command. `menu` is a menu's name, such as `Edit`, or a submenu's path, such as `Create/Shape`. With
    /// `""`, the command is in no menu and has only its shortcuts.
    pub fn new(menu: &'static str, label: &'static str, run: impl Fn(&mut Desk) -> Result + 'static) -> Self {
        let detail = |_: &Desk| Some(String::new());
        Self { menu, label, keys: Vec::new(), is_global: false, detail, run: Rc::new(run), group: 0 }
    }

    /// Adds a keyboard shortcut. A command can have several.
    pub fn key(mut self, modifiers: Modifiers, key: Key) -> Self {
        self.keys.push(KeyboardShortcut::new(modifiers, key));
        self
    }

    /// Disables the command while no object is selected.
    pub fn for_selection(self) -> Self {
        self.detailed(|desk| desk.selected().map(|_| String::new()))
    }

    pub(crate) fn detailed(self, detail: fn(&Desk) -> Option<String>) -> Self {
        Self { detail, ..self }
    }

    pub(crate) fn global(self) -> Self {
        Self { is_global: true, ..self }
    }

    pub(crate) fn shortcut(&self, ui: &Ui) -> String {
        self.keys.first().map(|keys| ui.ctx().format_shortcut(keys)).unwrap_or_default()
    }

    pub(crate) fn request(&self, desk: &mut Desk) {
        let (run, detail) = (self.run.clone(), self.detail);
        desk.later(move |desk| detail(desk).map_or(Ok(()), |_| run(desk)));
    }

    fn show(&self, ui: &mut Ui, desk: &mut Desk) {
        let detail = (self.detail)(desk);
        let label = format!("{}{}", self.label, detail.as_deref().unwrap_or_default());
        let button = Button::new(&label).shortcut_text(self.shortcut(ui));
        if ui.add_enabled(detail.is_some(), button).accessible_name(label).clicked() {
            self.request(desk);
        }
    }
}

type InspectorPart = fn(&mut Ui, &mut Desk, GameObject);
/// A panel or a tool. It needs a `RefCell` because it mutates itself while the list that holds it is borrowed.
type Shared<T> = RefCell<Box<T>>;

/// The panels, tools and commands of an editor. Each has a unique name.
#[derive(Default)]
pub struct Extensions {
    pub(crate) panels: Vec<(&'static str, Place, Shared<dyn Panel>)>,
    pub(crate) tools: Vec<(&'static str, Option<Icon>, Shared<dyn Tool>)>,
    commands: Vec<Command>,
    inspector_parts: Vec<(&'static str, InspectorPart)>,
}

impl Extensions {
    /// Adds a panel, with this name on its tab.
    pub fn add_panel(&mut self, name: &'static str, place: Place, panel: impl Panel + 'static) {
        self.panels.push((name, place, RefCell::new(Box::new(panel))));
    }

    /// Adds a tool, with a toolbar button and an optional key that activates it.
    pub fn add_tool(&mut self, name: &'static str, key: Option<Key>, tool: impl Tool + 'static) {
        self.tools.push((name, None, RefCell::new(Box::new(tool))));
        let choose = Command::new("", name, move |desk| {
            desk.use_tool(name);
            Ok(())
        });
        self.add_commands([key.into_iter().fold(choose, |choose, key| choose.key(Modifiers::NONE, key))]);
    }

    pub(crate) fn add_tool_with_icon(&mut self, name: &'static str, icon: Icon, key: Key, tool: impl Tool + 'static) {
        self.add_tool(name, Some(key), tool);
        self.tools.last_mut().into_iter().for_each(|added| added.1 = Some(icon));
    }

    /// Adds a group of commands. A separator divides them from the other entries of their menu.
    pub fn add_commands(&mut self, commands: impl IntoIterator<Item = Command>) {
        let group = self.commands.len();
        self.commands.extend(commands.into_iter().map(|command| Command { group, ..command }));
    }

    /// Adds custom UI to the Inspector, above the fields of each component of this name.
    pub fn add_to_inspector(&mut self, component: &'static str, show: fn(&mut Ui, &mut Desk, GameObject)) {
        self.inspector_parts.push((component, show));
    }

    pub(crate) fn of(desk: &mut Desk) -> Rc<Self> {
        desk.state::<Rc<Self>>().clone()
    }

    pub(crate) fn tool(&self, name: &str) -> Option<RefMut<'_, Box<dyn Tool>>> {
        self.tools.iter().find(|tool| tool.0 == name).map(|tool| tool.2.borrow_mut())
    }

    pub(crate) fn command(&self, label: &str) -> Option<&Command> {
        self.commands.iter().find(|command| command.label == label)
    }

    /// Runs the command with this label once the panels have been shown.
    pub(crate) fn request(desk: &mut Desk, label: &str) {
        Self::of(desk).command(label).into_iter().for_each(|command| command.request(desk));
    }

    pub(crate) fn show_inspector_parts(ui: &mut Ui, desk: &mut Desk, component: &str, object: GameObject) {
        for (_, show) in Self::of(desk).inspector_parts.iter().filter(|part| part.0 == component) {
            show(ui, desk, object);
        }
    }

    /// Returns the names of the top-level menus.
    pub(crate) fn menus(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for name in self.commands.iter().filter_map(|it| it.menu.split('/').next()).filter(|name| !name.is_empty()) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names
    }

    /// Shows the entries of a menu.
    pub(crate) fn show_menu(ui: &mut Ui, desk: &mut Desk, menu: &str) {
        let (all, mut group, mut inner_menus) = (Self::of(desk), None, Vec::new());
        for command in &all.commands {
            let inner = command.menu.strip_prefix(menu).and_then(|rest| rest.strip_prefix('/'));
            if command.menu != menu && (inner.is_none() || inner_menus.contains(&inner)) {
                continue;
            }
            if group.replace(command.group).is_some_and(|last| last != command.group) {
                ui.separator();
            }
            inner_menus.push(inner);
            match inner {
                Some(name) => {
                    _ = ui
                        .menu_button(name, |ui| Self::show_menu(ui, desk, command.menu))
                        .response
                        .accessible_name(name)
                }
                None => command.show(ui, desk),
            }
        }
    }

    /// Requests the commands whose shortcuts were pressed. Unless the keyboard `is_free`, only global commands respond.
    pub(crate) fn read_keys(desk: &mut Desk, input: &mut InputState, is_free: bool) {
        let all = Self::of(desk);
        all.tool(desk.view.tool).filter(|_| is_free).into_iter().for_each(|mut tool| tool.read_keys(desk, input));
        let usable = all.commands.iter().filter(|command| is_free || command.is_global);
        let mut shortcuts = Vec::from_iter(usable.flat_map(|command| command.keys.iter().map(move |it| (it, command))));
        // egui matches a shortcut even if Shift or Alt is also held, so shortcuts with those modifiers are tried first.
        shortcuts.sort_by_key(|(keys, _)| !(keys.modifiers.shift || keys.modifiers.alt));
        for (_, command) in shortcuts.into_iter().filter(|(keys, _)| input.consume_shortcut(keys)) {
            command.request(desk);
        }
    }
}
