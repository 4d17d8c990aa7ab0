//! What the mouse, the keys and the gamepads do to the HUD, at the start of a frame.

use glam::Vec2;
use orogen_core::{GameObject, MouseButton, World};

use crate::area::Placed;
use crate::controls::{HudSlider, HudToggle};
use crate::focus::Focus;
use crate::layout::Layout;
use crate::tree::Tree;

/// Something that the player did to the HUD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HudEvent {
    /// A button or a toggle was clicked, or chosen with `menu_accept`.
    Clicked(GameObject),
    /// A toggle or a slider has a new value.
    Changed(GameObject),
    /// `menu_back` was pressed with this menu in front.
    Back(GameObject),
}

const BUTTONS: [MouseButton; 3] = [MouseButton::Left, MouseButton::Right, MouseButton::Middle];
const DIRECTIONS: [(&str, Vec2); 4] =
    [("menu_up", Vec2::NEG_Y), ("menu_down", Vec2::Y), ("menu_left", Vec2::NEG_X), ("menu_right", Vec2::X)];
/// Seconds before a held direction repeats, and between its repeats.
const REPEAT: (f32, f32) = (0.4, 0.1);

#[derive(Default)]
pub(crate) struct Interaction {
    pub focus: Focus,
    /// Whether the cursor is free, so that it can hover over an element.
    is_free: bool,
    /// The control that the left button went down on, while it is down.
    pub held: Option<GameObject>,
    pub took_click: bool,
    cursor: Vec2,
    /// The direction that is held, and the seconds until it acts again.
    repeat: Option<(usize, f32)>,
}

/// What the player acts on in one frame.
pub(crate) struct Stage<'a> {
    pub world: &'a mut World,
    pub tree: &'a Tree,
    /// It is brought up to date only if the player does something that needs a rectangle.
    pub layout: &'a mut Layout,
    pub events: &'a mut Vec<HudEvent>,
}

/// The frontmost element that takes a click at a pixel.
pub(crate) fn element_at(tree: &Tree, placed: &[Placed], pixel: Vec2) -> Option<usize> {
    let takes = |place: &usize| {
        let node = &tree.nodes[*place];
        let blocks = node.parts.control().is_some() || node.parts.panel.is_some_and(|panel| panel.blocks_clicks);
        let is_hit = blocks && node.look.opacity > 0.0 && placed[*place].pixels().contains(pixel);
        is_hit || node.parts.menu.is_some_and(|menu| menu.modal)
    };
    let hit = tree.descendants(None).filter(takes).last()?;
    // A panel that is a part of a button does not hide the button.
    let whole = tree
        .upwards(hit)
        .find(|&place| tree.nodes[place].parts.control().is_some() || tree.nodes[place].parts.menu.is_some());
    Some(whole.filter(|&place| tree.nodes[place].parts.control().is_some()).unwrap_or(hit))
}

impl Interaction {
    pub fn follow_mouse(&mut self, stage: &mut Stage) {
        let (input, tree) = (&mut stage.world.input, stage.tree);
        let is_free = !input.cursor_locked();
        let has_moved = std::mem::replace(&mut self.cursor, input.cursor()) != self.cursor;
        // A mouse at rest leaves the choice to the keys.
        let moves_focus = is_free && has_moved && self.held.is_none() && self.focus.menu.is_some();
        let is_pressed = is_free && BUTTONS.into_iter().any(|button| input.pressed(button));
        (self.is_free, self.took_click) = (is_free, false);
        if !moves_focus && !is_pressed && self.held.is_none() {
            return;
        }

        let placed = stage.layout.update(tree, input.screen().as_vec2());
        let at = |pixel: Vec2| is_free.then(|| element_at(tree, placed, pixel)).flatten();
        if let Some(place) = moves_focus.then(|| at(self.cursor)).flatten() {
            self.focus.choose(tree, place);
        }

        let pressed_at = input.cursor_at_click(true);
        let hit = is_pressed.then(|| at(pressed_at)).flatten();
        self.took_click = hit.is_some();
        if let Some(place) = hit {
            let (node, placed) = (&tree.nodes[place], &placed[place]);
            let is_on_label = node.parts.slider.is_some() && pressed_at.x / placed.scale < placed.handle(node).corner.x;
            if input.pressed(MouseButton::Left) {
                self.held = (!is_on_label).then_some(node.object);
            }
            BUTTONS.into_iter().for_each(|button| input.consume(button));
            self.focus.choose(tree, place);
        }

        let held = self.held.and_then(|object| tree.place_of(object)).filter(|&it| tree.nodes[it].can_be_worked());
        let is_down = input.is_consumed(MouseButton::Left);
        self.held = self.held.filter(|_| held.is_some() && is_down);
        // Losing the window's focus releases the button, which is no click.
        let Some(held) = held.filter(|_| input.focused()) else { return };
        let (node, cursor) = (&tree.nodes[held], if is_down { self.cursor } else { input.cursor_at_click(false) });
        if let Some(slider) = &node.parts.slider {
            let travel = placed[held].travel(node).scaled(placed[held].scale);
            stage.slide(held, slider.value_at((cursor.x - travel.corner.x) / travel.size.x.max(1.0)));
        } else if !is_down && at(cursor) == Some(held) {
            stage.activate(held);
        }
    }

    pub fn follow_keys(&mut self, stage: &mut Stage) {
        let Some(menu) = self.focus.menu else { return };
        if stage.world.input.pressed("menu_back") {
            stage.events.push(HudEvent::Back(stage.tree.nodes[menu].object));
        }
        let is_still_held = |&(way, _): &(usize, f32)| stage.world.input.is_consumed(DIRECTIONS[way].0);
        let delta = stage.world.time.unscaled_delta();
        self.repeat = self.repeat.filter(is_still_held).map(|(way, wait)| (way, wait - delta));
        for (way, (action, direction)) in DIRECTIONS.into_iter().enumerate() {
            let wait = match self.repeat {
                _ if stage.world.input.pressed(action) => REPEAT.0,
                Some((held, wait)) if held == way && wait <= 0.0 => REPEAT.1,
                _ => continue,
            };
            self.repeat = Some((way, wait));
            stage.world.input.consume(action);
            let slider =
                self.focus.control.and_then(|place| Some((place, stage.tree.nodes[place].parts.slider.as_ref()?)));
            match slider.filter(|_| direction.x != 0.0) {
                Some((place, slider)) => stage.slide(place, slider.nudged(direction.x)),
                None => {
                    let placed = stage.layout.update(stage.tree, stage.world.input.screen().as_vec2());
                    self.focus.step(stage.tree, placed, direction);
                }
            }
        }
        if let Some(place) = self.focus.control.filter(|_| stage.world.input.pressed("menu_accept")) {
            stage.world.input.consume("menu_accept");
            stage.activate(place);
        }
    }

    /// Where the cursor is, unless it is locked.
    pub fn pointer(&self) -> Option<Vec2> {
        self.is_free.then_some(self.cursor)
    }

    /// The controls that are drawn as focused, hovered and pressed. In a menu the mouse moves the
    /// focus, so only outside of one does it light a control by itself.
    pub fn highlights(&self, tree: &Tree, under_pointer: Option<usize>) -> [Option<usize>; 3] {
        let in_menu = |place: &usize| self.focus.menu.is_some_and(|menu| tree.is_within(*place, menu));
        let hovered = under_pointer.filter(|&place| tree.nodes[place].can_be_worked());
        let pressed = hovered.filter(|&place| self.held == Some(tree.nodes[place].object));
        [self.focus.control, hovered.filter(|place| !in_menu(place)), pressed]
    }
}

impl Stage<'_> {
    fn activate(&mut self, place: usize) {
        let node = &self.tree.nodes[place];
        if node.parts.slider.is_some() {
            return;
        }
        self.events.push(HudEvent::Clicked(node.object));
        if let Some(toggle) = self.world.get_mut::<HudToggle>(node.object) {
            toggle.on = !toggle.on;
            self.events.push(HudEvent::Changed(node.object));
        }
    }

    fn slide(&mut self, place: usize, value: f32) {
        let object = self.tree.nodes[place].object;
        if let Some(slider) = self.world.get_mut::<HudSlider>(object).filter(|slider| slider.value != value) {
            slider.value = value;
            self.events.push(HudEvent::Changed(object));
        }
    }
}
