//! The HUD's place in the frame, and what a world can tell of it.

use std::hash::Hasher;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{UVec2, Vec2};
use orogen_core::{Error, GameObject, Problem, Result, World, profile};

use crate::font::Font;
use crate::interaction::{HudEvent, Interaction, Stage, element_at};
use crate::layout::{HudArea, Placed, lay_out};
use crate::node::Parts;
use crate::tree::Tree;
use crate::typesetter::Typesetter;

/// Lets scene files hold the `hud_` components and `fonts`, and has the world's frames work them. A `Game` does this.
pub fn register(world: &mut World) {
    Parts::register(world);
    world.register_section::<Font>("fonts");
    world.add_system(orogen_core::Stage::Sync, "HUD", Hud::update_hud);
    if world.add_system(orogen_core::Stage::FrameStart, "HUD", take_input) {
        world.also_hash(hash);
    }
}

/// What a [`World`] can tell of its HUD. The player acts on it as a frame begins, before any behaviour runs, and
/// like a key press each event is seen once by `update` and once by `fixed_update`.
///
/// An element may be given as an `Option`, so `world.clicked(world.find("play"))` works.
pub trait Hud {
    /// What the player did to the HUD since the last step.
    fn hud_events(&self) -> &[HudEvent];

    /// Whether a button or a toggle was clicked, or chosen with `menu_accept`.
    fn clicked(&self, control: impl Into<Option<GameObject>>) -> bool {
        control.into().is_some_and(|control| self.hud_events().contains(&HudEvent::Clicked(control)))
    }

    /// Whether the player gave a toggle or a slider a new value.
    fn changed(&self, control: impl Into<Option<GameObject>>) -> bool {
        control.into().is_some_and(|control| self.hud_events().contains(&HudEvent::Changed(control)))
    }

    /// Whether `menu_back` was pressed with this menu in front.
    fn backed_out(&self, menu: impl Into<Option<GameObject>>) -> bool {
        menu.into().is_some_and(|menu| self.hud_events().contains(&HudEvent::Back(menu)))
    }

    /// Whether a mouse button went down on the HUD in this frame. The input then does not show that press.
    fn hud_took_click(&self) -> bool;

    /// The control, panel or modal menu that takes a click at this pixel of the input's screen.
    fn hud_at(&self, pixel: Vec2) -> Option<GameObject>;

    /// Where an active element is, in pixels of the input's screen.
    fn hud_area(&self, element: GameObject) -> Option<HudArea>;

    /// The active menu that is in front.
    fn open_menu(&self) -> Option<GameObject>;

    /// The control of the [open menu](Self::open_menu) that the keys act on.
    fn hud_focus(&self) -> Option<GameObject>;

    /// Gives the focus to an enabled control of the open menu.
    fn set_hud_focus(&mut self, control: GameObject) -> Result;

    /// Brings the layout up to date with what has been changed. That happens by itself as a frame begins, and a
    /// `Game` also does it after every frame and before drawing.
    fn update_hud(&mut self);

    /// How many times the HUD has been laid out.
    fn hud_layouts(&self) -> u64;
}

impl Hud for World {
    fn hud_events(&self) -> &[HudEvent] {
        match self.global::<Slot>() {
            Some(slot) if !self.time.is_in_fixed_step() => &slot.events,
            Some(slot) if slot.fixed_step == self.time.fixed_step_count() => &slot.fixed_events,
            _ => &[],
        }
    }

    fn hud_took_click(&self) -> bool {
        State::of(self).is_some_and(|state| state.interaction.took_click)
    }

    fn hud_at(&self, pixel: Vec2) -> Option<GameObject> {
        let State { tree, placed, .. } = State::of(self)?;
        element_at(tree, placed, pixel).map(|place| tree.nodes[place].object)
    }

    fn hud_area(&self, element: GameObject) -> Option<HudArea> {
        let State { tree, placed, .. } = State::of(self)?;
        tree.place_of(element).map(|place| placed[place].pixels())
    }

    fn open_menu(&self) -> Option<GameObject> {
        let State { tree, interaction, .. } = State::of(self)?;
        interaction.focus.menu.map(|place| tree.nodes[place].object)
    }

    fn hud_focus(&self) -> Option<GameObject> {
        let State { tree, interaction, .. } = State::of(self)?;
        interaction.focus.control.map(|place| tree.nodes[place].object)
    }

    fn set_hud_focus(&mut self, control: GameObject) -> Result {
        self.update_hud();
        let state = self.global_mut::<Slot>().state.as_deref_mut();
        let choose =
            |it: &mut State| it.tree.place_of(control).is_some_and(|at| it.interaction.focus.choose(&it.tree, at));
        if state.is_some_and(choose) {
            return Ok(());
        }
        let what = self.object(control).map_or_else(|| "a destroyed object".into(), |object| object.describe());
        Err(Error::new(format!("{what} cannot have the focus: it is not an enabled control of the menu in front")))
    }

    fn update_hud(&mut self) {
        // Any `on_destroy` runs now, while it can still ask about the HUD.
        self.flush();
        let mut state = match self.global_mut::<Slot>().state.take() {
            Some(state) => state,
            None if Parts::owners(self).next().is_some() => Box::new(State::new(self)),
            None => return,
        };
        let was_laid_out = state.catch_up(self);
        state.hold(self);
        let slot = self.global_mut::<Slot>();
        slot.layouts += u64::from(was_laid_out);
        slot.state = Some(state);
    }

    fn hud_layouts(&self) -> u64 {
        self.global::<Slot>().map_or(0, |slot| slot.layouts)
    }
}

#[derive(Default)]
struct Slot {
    /// Empty until the world has a HUD, so that one with none pays nothing.
    state: Option<Box<State>>,
    events: Vec<HudEvent>,
    /// What the fixed step of this number is shown.
    fixed_events: Vec<HudEvent>,
    fixed_step: u64,
    layouts: u64,
}

pub(crate) struct State {
    pub tree: Tree,
    pub interaction: Interaction,
    /// New with each change of the tree, and never the same in two worlds.
    pub revision: u64,
    pub screen: UVec2,
    pub placed: Vec<Placed>,
    typesetter: Typesetter,
    /// Whether it was laid out since the mouse was last followed.
    has_changed: bool,
    has_warned: bool,
    /// Whether any open menu pauses, and whether any is modal.
    demands: (bool, bool),
    /// What those took from the game, to give back.
    time_scale: Option<f32>,
    cursor_was_locked: bool,
}

impl State {
    pub fn of(world: &World) -> Option<&Self> {
        world.global::<Slot>()?.state.as_deref()
    }

    fn new(world: &mut World) -> Self {
        Self {
            tree: Tree::new(world),
            interaction: Interaction::default(),
            revision: 0,
            screen: world.input.screen(),
            placed: Vec::new(),
            typesetter: Typesetter::for_measuring(),
            has_changed: false,
            has_warned: false,
            demands: (false, false),
            time_scale: None,
            cursor_was_locked: false,
        }
    }

    fn catch_up(&mut self, world: &mut World) -> bool {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);

        let mut problems = Vec::new();
        let differs = self.tree.catch_up(world, &mut problems);
        Error::unless_empty(problems).unwrap_or_else(|error| world.fail(error));
        let is_resized = std::mem::replace(&mut self.screen, world.input.screen()) != self.screen;
        if differs || is_resized {
            lay_out(&self.tree, self.screen.as_vec2(), &mut self.typesetter, &mut self.placed);
            self.has_changed = true;
        }
        if differs {
            self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
            self.interaction.focus.settle(&self.tree);
            let mut menus = self.tree.nodes.iter().filter_map(|node| node.parts.menu);
            self.demands = (menus.clone().any(|menu| menu.pause), menus.any(|menu| menu.modal));
            self.has_warned = self.has_warned || self.warn_of_missing_letter(world).is_some();
        }
        differs || is_resized
    }

    fn warn_of_missing_letter(&mut self, world: &mut World) -> Option<()> {
        let (object, letter) = self.tree.nodes.iter().find_map(|node| {
            let text = node.parts.text.as_ref()?;
            Some((node.object, self.typesetter.missing_letter(&text.text, node.type_of(text).0)?))
        })?;
        let object = world.object(object)?.describe();
        world.warn(Problem::new(format!(
            "the text of {object} has `{letter}`, which its font lacks; give a `hud_style` a `font` that has it"
        )));
        Some(())
    }

    /// Stops time and frees the cursor for as long as a menu asks.
    fn hold(&mut self, world: &mut World) {
        let (pauses, is_modal) = self.demands;
        if pauses {
            self.time_scale = Some(world.time.scale()).filter(|&scale| scale > 0.0).or(self.time_scale);
            world.time.set_scale(0.0);
        } else if let Some(scale) = self.time_scale.take().filter(|_| world.time.scale() == 0.0) {
            world.time.set_scale(scale);
        }
        if is_modal {
            self.cursor_was_locked |= world.input.cursor_locked();
            world.input.set_cursor_locked(false);
        } else if std::mem::take(&mut self.cursor_was_locked) {
            world.input.set_cursor_locked(true);
        }
    }
}

fn take_input(world: &mut World) {
    let _span = profile::span("HUD");
    world.update_hud();
    let mut slot = std::mem::take(world.global_mut::<Slot>());
    slot.events.clear();
    if let Some(State { tree, interaction, placed, has_changed, .. }) = slot.state.as_deref_mut() {
        let stage = &mut Stage { world, tree, placed, events: &mut slot.events };
        interaction.follow_mouse(stage, std::mem::take(has_changed));
        interaction.follow_keys(stage);
    }
    // As with keys, what is done during a pause does not reach `fixed_update` afterwards.
    let next_step = world.time.fixed_step_count();
    if std::mem::replace(&mut slot.fixed_step, next_step) != next_step {
        slot.fixed_events.clear();
    }
    if world.time.scale() > 0.0 {
        slot.fixed_events.extend_from_slice(&slot.events);
    }
    *world.global_mut() = slot;
}

fn hash(world: &World, object: GameObject, hash: &mut dyn Hasher) {
    let held = State::of(world).and_then(|state| state.interaction.held);
    for (mark, marked) in (1..).zip([world.hud_focus(), held]) {
        if marked == Some(object) {
            hash.write_u8(mark);
        }
    }
}
