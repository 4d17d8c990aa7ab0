//! Mouse, keyboard and gamepad input to the HUD.
//!
//! [`Interaction::follow`] runs at the start of a frame. It hit-tests against the layout, writes new values to the
//! components, queues [`HudEvent`]s, and consumes the input that it used, so that the game does not see it.

mod dragging;
mod highlights;
mod list;
mod scrolling;
mod typing;

use glam::Vec2;
use orogen_core::{GameObject, MouseButton, World};

pub(crate) use highlights::{Highlights, HoverTargets};
pub(crate) use list::List;
pub(crate) use typing::{Caret, one_line};

use crate::area::Placed;
use crate::controls::{HudSlider, HudToggle};
use crate::focus::Focus;
use crate::layout::Layout;
use crate::node::Node;
use crate::tree::Tree;
use crate::view::View;
use dragging::Drag;
use scrolling::ScrollBarDrag;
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
    grip: Option<ScrollBarDrag>,
    drag: Option<Drag>,
    list: Option<List>,
    editing: Option<Editing>,
}

/// What input handling reads and changes in one frame.
pub(crate) struct InputContext<'a> {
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

    pub fn follow(&mut self, context: &mut InputContext) {
        self.rest += context.world.time.unscaled_delta();
        self.follow_typing(context);
        self.follow_mouse(context);
        self.follow_keys(context);
        self.keep_caret_in_view(context);
        if let Some(place) = self.focus.control.filter(|_| self.reveals_focus) {
            context.reveal(place);
        }
        self.reveals_focus = false;
    }

    fn follow_mouse(&mut self, context: &mut InputContext) {
        let input = &context.world.input;
        let has_moved = std::mem::replace(&mut self.cursor, input.cursor()) != self.cursor;
        (self.is_free, self.took_click) = (!input.cursor_locked(), false);
        let is_pressed = self.is_free && BUTTONS.into_iter().any(|button| input.pressed(button));
        if self.is_free && (has_moved || is_pressed || input.wheel() != Vec2::ZERO) {
            (self.rest, self.points_with_keys) = (0.0, false);
        }
        if self.list.is_some() {
            return self.point_in_list(context, has_moved, is_pressed);
        }
        if self.is_free {
            context.follow_wheel(self.cursor);
        }
        // A mouse that is not moving leaves the focus to the keys.
        let is_busy = self.held.is_some() || self.grip.is_some() || self.drag.is_some() || self.editing.is_some();
        let moves_focus = self.is_free && has_moved && !is_busy && self.focus.menu.is_some();
        if let Some(place) = moves_focus.then(|| context.view().element_at(self.cursor)).flatten() {
            self.focus.choose(context.tree, place);
        }
        if is_pressed {
            self.press(context);
        }
        self.follow_grip(context);
        self.follow_drag(context);
        self.follow_held(context);
    }

    fn press(&mut self, context: &mut InputContext) {
        let pixel = context.world.input.cursor_at_click(true);
        let hit = context.view().element_at(pixel);
        if self.typing_in() != hit.map(|place| context.tree.nodes[place].object) {
            self.stop_editing(context);
        }
        let Some(place) = hit else { return };
        if context.world.input.pressed(MouseButton::Left) {
            let (node, placed) = (&context.tree.nodes[place], context.placed(place));
            let is_on_label = node.parts.slider.is_some() && pixel.x / placed.scale < placed.handle(node).corner.x;
            self.grip = ScrollBarDrag::at(node, &placed, pixel);
            self.held = (!is_on_label).then_some(node.object);
            if node.parts.text_input.is_some() && node.is_interactive() {
                self.start_editing(context, place);
                self.point_at_letter(context, pixel, false);
            } else if self.grip.is_none() && node.parts.slider.is_none() {
                self.drag = Drag::at(context.view(), pixel);
            }
        }
        self.take_click(context);
        self.focus.choose(context.tree, place);
    }

    fn take_click(&mut self, context: &mut InputContext) {
        BUTTONS.into_iter().for_each(|button| context.world.input.consume(button));
        self.took_click = true;
    }

    fn follow_held(&mut self, context: &mut InputContext) {
        let tree = context.tree;
        let held = self.held.and_then(|object| tree.place_of(object)).filter(|&it| tree.nodes[it].is_interactive());
        let (is_down, cursor) = context.left_button();
        self.held = self.held.filter(|_| held.is_some() && is_down);
        let Some((held, cursor)) = held.zip(cursor) else { return };
        let node = &tree.nodes[held];
        if let Some(slider) = &node.parts.slider {
            let placed = context.placed(held);
            let travel = placed.travel(node).scaled(placed.scale);
            context.slide(held, slider.value_at((cursor.x - travel.corner.x) / travel.size.x.max(1.0)));
        } else if node.parts.text_input.is_some() {
            self.point_at_letter(context, cursor, true);
        } else if !is_down && self.is_free && context.view().element_at(cursor) == Some(held) {
            self.activate(context, held);
        }
    }

    fn follow_keys(&mut self, context: &mut InputContext) {
        if self.editing.is_some() {
            return self.follow_pad_while_typing(context);
        } else if self.list.is_some() {
            return self.step_in_list(context);
        }
        let Some(menu) = self.focus.menu else { return };
        if context.world.input.pressed("menu_back") {
            context.events.push(HudEvent::Back(context.tree.nodes[menu].object));
        }
        for direction in self.take_directions(context) {
            let sideways =
                self.focus.control.filter(|_| direction.x != 0.0).map(|it| (it, &context.tree.nodes[it].parts));
            match sideways.map(|(place, parts)| (place, &parts.slider, &parts.dropdown)) {
                Some((place, Some(slider), _)) => context.slide(place, slider.nudged(direction.x)),
                Some((place, _, Some(_))) => context.step_option(place, direction.x as isize),
                _ if context.scroll_without_controls(menu, direction) => {}
                _ => {
                    self.focus.step(context.view(), direction);
                    self.reveals_focus = true;
                }
            }
        }
        if let Some(place) = self.focus.control.filter(|_| context.take("menu_accept")) {
            self.activate(context, place);
        }
    }

    /// The directions that were pressed in this frame, or repeat in it.
    fn take_directions(&mut self, context: &mut InputContext) -> Vec<Vec2> {
        let is_still_held = |&(way, _): &(usize, f32)| context.world.input.is_consumed(DIRECTIONS[way].0);
        let (delta, mut taken) = (context.world.time.unscaled_delta(), Vec::new());
        self.repeat = self.repeat.filter(is_still_held).map(|(way, wait)| (way, wait - delta));
        for (way, (action, direction)) in DIRECTIONS.into_iter().enumerate() {
            let wait = match self.repeat {
                _ if context.take(action) => REPEAT.0,
                Some((held, wait)) if held == way && wait <= 0.0 => REPEAT.1,
                _ => continue,
            };
            (self.repeat, self.rest, self.points_with_keys) = (Some((way, wait)), 0.0, true);
            taken.push(direction);
        }
        taken
    }

    fn activate(&mut self, context: &mut InputContext, place: usize) {
        let Node { object, parts, .. } = &context.tree.nodes[place];
        if parts.dropdown.is_some() {
            self.list = List::open(context.tree, &self.focus, place);
        } else if parts.text_input.is_some() {
            self.start_editing(context, place);
        } else if parts.slider.is_none() {
            context.events.push(HudEvent::Clicked(*object));
            if let Some(toggle) = context.world.get_mut::<HudToggle>(*object) {
                toggle.on = !toggle.on;
                context.events.push(HudEvent::Changed(*object));
            }
        }
    }
}

impl InputContext<'_> {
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
