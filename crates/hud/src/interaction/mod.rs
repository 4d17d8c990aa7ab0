//! Mouse, keyboard and gamepad input to the HUD.
//!
//! [`Interaction::follow`] runs at the start of a frame. It hit-tests against the layout, writes new values to the
//! components, queues [`HudEvent`]s, and consumes the input that it used, so that the game does not see it.

mod dragging;
mod list;
mod marks;
mod scrolling;
mod typing;

use glam::Vec2;
use orogen_core::{GameObject, MouseButton, World};

pub(crate) use list::List;
pub(crate) use marks::{Marks, Under};
pub(crate) use typing::{Caret, one_line};

use crate::area::Placed;
use crate::controls::{HudSlider, HudToggle};
use crate::focus::Focus;
use crate::layout::Layout;
use crate::node::Node;
use crate::tree::Tree;
use crate::view::View;
use dragging::Drag;
use scrolling::Grip;
use typing::Editing;

/// Something that the player did to the HUD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HudEvent {
    /// A button or a toggle was clicked, or chosen with `menu_accept`.
    Clicked(GameObject),
    /// A toggle, a slider, a dropdown or a text input has a new value.
    Changed(GameObject),
    /// `menu_back` was pressed with this menu in front.
    Back(GameObject),
    /// Enter was pressed in a text input.
    Submitted(GameObject),
    /// A `draggable` element was released over a `drop_target`.
    Dropped {
        /// The element that it was dropped on.
        target: GameObject,
        /// The element that was dragged.
        dragged: GameObject,
    },
}

const BUTTONS: [MouseButton; 3] = [MouseButton::Left, MouseButton::Right, MouseButton::Middle];
const DIRECTIONS: [(&str, Vec2); 4] =
    [("menu_up", Vec2::NEG_Y), ("menu_down", Vec2::Y), ("menu_left", Vec2::NEG_X), ("menu_right", Vec2::X)];
/// Seconds before a held direction repeats, and between its repeats.
const REPEAT: (f32, f32) = (0.4, 0.1);

#[derive(Default)]
pub(crate) struct Interaction {
    pub focus: Focus,
    /// Whether the focus is to be scrolled into view.
    pub reveals_focus: bool,
    /// Whether the cursor is free, so that it can hover over an element.
    is_free: bool,
    /// The control that the left button went down on, while it is down.
    pub held: Option<GameObject>,
    pub took_click: bool,
    cursor: Vec2,
    /// The direction that is held, and the seconds until it acts again.
    repeat: Option<(usize, f32)>,
    /// The seconds since the pointer or the focus last moved. `points_with_keys` says whether the keys moved it.
    rest: f32,
    points_with_keys: bool,
    grip: Option<Grip>,
    drag: Option<Drag>,
    list: Option<List>,
    editing: Option<Editing>,
}

/// What input handling reads and changes in one frame.
pub(crate) struct Stage<'a> {
    pub world: &'a mut World,
    pub tree: &'a Tree,
    /// The layout, which is updated only if the player does something that needs a rectangle.
    pub layout: &'a mut Layout,
    pub events: &'a mut Vec<HudEvent>,
}

impl Interaction {
    /// Updates the interaction state after a change to the tree.
    pub fn settle(&mut self, world: &mut World, tree: &Tree) {
        self.focus.settle(tree);
        self.list = self.list.and_then(|list| list.settled(tree, &self.focus));
        self.settle_editing(world, tree);
    }

    pub fn follow(&mut self, stage: &mut Stage) {
        self.rest += stage.world.time.unscaled_delta();
        self.follow_typing(stage);
        self.follow_mouse(stage);
        self.follow_keys(stage);
        self.keep_caret_in_view(stage);
        if let Some(place) = self.focus.control.filter(|_| self.reveals_focus) {
            stage.reveal(place);
        }
        self.reveals_focus = false;
    }

    fn follow_mouse(&mut self, stage: &mut Stage) {
        let input = &stage.world.input;
        let has_moved = std::mem::replace(&mut self.cursor, input.cursor()) != self.cursor;
        (self.is_free, self.took_click) = (!input.cursor_locked(), false);
        let is_pressed = self.is_free && BUTTONS.into_iter().any(|button| input.pressed(button));
        if self.is_free && (has_moved || is_pressed || input.wheel() != Vec2::ZERO) {
            (self.rest, self.points_with_keys) = (0.0, false);
        }
        if self.list.is_some() {
            return self.point_in_list(stage, has_moved, is_pressed);
        }
        if self.is_free {
            stage.follow_wheel(self.cursor);
        }
        // A mouse that is not moving leaves the focus to the keys.
        let is_busy = self.held.is_some() || self.grip.is_some() || self.drag.is_some() || self.editing.is_some();
        let moves_focus = self.is_free && has_moved && !is_busy && self.focus.menu.is_some();
        if let Some(place) = moves_focus.then(|| stage.view().element_at(self.cursor)).flatten() {
            self.focus.choose(stage.tree, place);
        }
        if is_pressed {
            self.press(stage);
        }
        self.follow_grip(stage);
        self.follow_drag(stage);
        self.follow_held(stage);
    }

    fn press(&mut self, stage: &mut Stage) {
        let pixel = stage.world.input.cursor_at_click(true);
        let hit = stage.view().element_at(pixel);
        if self.typing_in() != hit.map(|place| stage.tree.nodes[place].object) {
            self.stop_editing(stage);
        }
        let Some(place) = hit else { return };
        if stage.world.input.pressed(MouseButton::Left) {
            let (node, placed) = (&stage.tree.nodes[place], stage.placed(place));
            let is_on_label = node.parts.slider.is_some() && pixel.x / placed.scale < placed.handle(node).corner.x;
            self.grip = Grip::at(node, &placed, pixel);
            self.held = (!is_on_label).then_some(node.object);
            if node.parts.text_input.is_some() && node.can_be_worked() {
                self.start_editing(stage, place);
                self.point_at_letter(stage, pixel, false);
            } else if self.grip.is_none() && node.parts.slider.is_none() {
                self.drag = Drag::at(stage.view(), pixel);
            }
        }
        self.take_click(stage);
        self.focus.choose(stage.tree, place);
    }

    fn take_click(&mut self, stage: &mut Stage) {
        BUTTONS.into_iter().for_each(|button| stage.world.input.consume(button));
        self.took_click = true;
    }

    fn follow_held(&mut self, stage: &mut Stage) {
        let tree = stage.tree;
        let held = self.held.and_then(|object| tree.place_of(object)).filter(|&it| tree.nodes[it].can_be_worked());
        let (is_down, cursor) = stage.left_button();
        self.held = self.held.filter(|_| held.is_some() && is_down);
        let Some((held, cursor)) = held.zip(cursor) else { return };
        let node = &tree.nodes[held];
        if let Some(slider) = &node.parts.slider {
            let placed = stage.placed(held);
            let travel = placed.travel(node).scaled(placed.scale);
            stage.slide(held, slider.value_at((cursor.x - travel.corner.x) / travel.size.x.max(1.0)));
        } else if node.parts.text_input.is_some() {
            self.point_at_letter(stage, cursor, true);
        } else if !is_down && self.is_free && stage.view().element_at(cursor) == Some(held) {
            self.activate(stage, held);
        }
    }

    fn follow_keys(&mut self, stage: &mut Stage) {
        if self.editing.is_some() {
            return self.follow_pad_while_typing(stage);
        } else if self.list.is_some() {
            return self.step_in_list(stage);
        }
        let Some(menu) = self.focus.menu else { return };
        if stage.world.input.pressed("menu_back") {
            stage.events.push(HudEvent::Back(stage.tree.nodes[menu].object));
        }
        for direction in self.take_directions(stage) {
            let sideways =
                self.focus.control.filter(|_| direction.x != 0.0).map(|it| (it, &stage.tree.nodes[it].parts));
            match sideways.map(|(place, parts)| (place, &parts.slider, &parts.dropdown)) {
                Some((place, Some(slider), _)) => stage.slide(place, slider.nudged(direction.x)),
                Some((place, _, Some(_))) => stage.step_option(place, direction.x as isize),
                _ if stage.scroll_reading_matter(menu, direction) => {}
                _ => {
                    self.focus.step(stage.view(), direction);
                    self.reveals_focus = true;
                }
            }
        }
        if let Some(place) = self.focus.control.filter(|_| stage.take("menu_accept")) {
            self.activate(stage, place);
        }
    }

    /// The directions that were pressed in this frame, or repeat in it.
    fn take_directions(&mut self, stage: &mut Stage) -> Vec<Vec2> {
        let is_still_held = |&(way, _): &(usize, f32)| stage.world.input.is_consumed(DIRECTIONS[way].0);
        let (delta, mut taken) = (stage.world.time.unscaled_delta(), Vec::new());
        self.repeat = self.repeat.filter(is_still_held).map(|(way, wait)| (way, wait - delta));
        for (way, (action, direction)) in DIRECTIONS.into_iter().enumerate() {
            let wait = match self.repeat {
                _ if stage.take(action) => REPEAT.0,
                Some((held, wait)) if held == way && wait <= 0.0 => REPEAT.1,
                _ => continue,
            };
            (self.repeat, self.rest, self.points_with_keys) = (Some((way, wait)), 0.0, true);
            taken.push(direction);
        }
        taken
    }

    fn activate(&mut self, stage: &mut Stage, place: usize) {
        let Node { object, parts, .. } = &stage.tree.nodes[place];
        if parts.dropdown.is_some() {
            self.list = List::open(stage.tree, &self.focus, place);
        } else if parts.text_input.is_some() {
            self.start_editing(stage, place);
        } else if parts.slider.is_none() {
            stage.events.push(HudEvent::Clicked(*object));
            if let Some(toggle) = stage.world.get_mut::<HudToggle>(*object) {
                toggle.on = !toggle.on;
                stage.events.push(HudEvent::Changed(*object));
            }
        }
    }
}

impl Stage<'_> {
    fn view(&mut self) -> View<'_> {
        View { tree: self.tree, placed: self.layout.update(self.tree, self.world.input.screen().as_vec2()) }
    }

    fn placed(&mut self, place: usize) -> Placed {
        self.view().placed[place]
    }

    /// Returns whether an action was pressed, and consumes the press so that the game does not see it.
    fn take(&mut self, action: &str) -> bool {
        self.world.input.pressed(action).then(|| self.world.input.consume(action)).is_some()
    }

    /// Returns whether a press that the HUD consumed is still down, and the position of the cursor or of the release.
    /// Losing the window's focus also releases the button, but with no position.
    fn left_button(&self) -> (bool, Option<Vec2>) {
        let input = &self.world.input;
        let is_down = input.is_consumed(MouseButton::Left);
        (is_down, input.focused().then(|| if is_down { input.cursor() } else { input.cursor_at_click(false) }))
    }

    fn slide(&mut self, place: usize, value: f32) {
        let object = self.tree.nodes[place].object;
        if let Some(slider) = self.world.get_mut::<HudSlider>(object).filter(|slider| slider.value != value) {
            slider.value = value;
            self.events.push(HudEvent::Changed(object));
        }
    }
}
