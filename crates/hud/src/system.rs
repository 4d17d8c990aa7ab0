//! Registers the HUD in the schedule, and provides its methods on a world.

use std::hash::Hasher;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use glam::{UVec2, Vec2};
use orogen_core::{Error, GameObject, Problem, Result, World, profile, suggest};

use crate::area::HudArea;
use crate::follow::Followers;
use crate::font::Font;
use crate::interaction::{HudEvent, InputContext, Interaction};
use crate::layout::Layout;
use crate::node::Parts;
use crate::translation::{Dictionary, Language};
use crate::tree::Tree;
use crate::view::View;

/// Registers the `hud_` components and `fonts` for scene files, and adds the HUD's systems to the world. A `Game` calls
/// this.
pub fn register(world: &mut World) {
    Parts::register(world);
    world.register_section::<Font>("fonts");
    world.add_system(orogen_core::Stage::Sync, "HUD", sync);
    if world.add_system(orogen_core::Stage::FrameStart, "HUD", take_input) {
        world.also_hash(hash);
    }
}

/// HUD methods of a [`World`]. The HUD handles input as a frame begins, before any behaviour runs. Like a key press,
/// each event is seen once by `update` and once by `fixed_update`.
///
/// An element may be given as an `Option`, so `world.clicked(world.find("play"))` works.
pub trait Hud {
    /// What the player did to the HUD since the last step.
    fn hud_events(&self) -> &[HudEvent];

    /// Whether a button or a toggle was clicked, or chosen with `menu_accept`.
    fn clicked(&self, control: impl Into<Option<GameObject>>) -> bool {
        control.into().is_some_and(|control| self.hud_events().contains(&HudEvent::Clicked(control)))
    }

    /// Whether the player gave a toggle, a slider, a dropdown or a text input a new value.
    fn changed(&self, control: impl Into<Option<GameObject>>) -> bool {
        control.into().is_some_and(|control| self.hud_events().contains(&HudEvent::Changed(control)))
    }

    /// Whether `menu_back` was pressed with this menu in front.
    fn backed_out(&self, menu: impl Into<Option<GameObject>>) -> bool {
        menu.into().is_some_and(|menu| self.hud_events().contains(&HudEvent::Back(menu)))
    }

    /// Whether Enter was pressed in a text input.
    fn submitted(&self, input: impl Into<Option<GameObject>>) -> bool {
        input.into().is_some_and(|input| self.hud_events().contains(&HudEvent::Submitted(input)))
    }

    /// The element that was dropped on this one.
    fn dropped_on(&self, element: impl Into<Option<GameObject>>) -> Option<GameObject> {
        let element = element.into()?;
        self.hud_events().iter().find_map(|event| match *event {
            HudEvent::Dropped { target, dragged } if target == element => Some(dragged),
            _ => None,
        })
    }

    /// The element that the player is dragging.
    fn hud_dragged(&self) -> Option<GameObject>;

    /// The text input that has the keyboard.
    fn hud_typing(&self) -> Option<GameObject>;

    /// The element whose tooltip shows.
    fn hud_tooltip(&self) -> Option<GameObject>;

    /// The languages of the active [`HudTranslations`](crate::prelude::HudTranslations), sorted.
    fn languages(&mut self) -> &[String];

    /// The language that was chosen, or else the translations' `fallback`.
    fn language(&mut self) -> &str;

    /// Chooses one of the [`languages`](Self::languages). The choice outlasts the scene.
    fn set_language(&mut self, language: &str) -> Result;

    /// Returns a key's text in the current language, with each `{name}` replaced by the value of that name. If a value
    /// is named `count`, a key with that suffix is tried first, such as `key.1`. A key that no translation has is
    /// returned unchanged.
    fn translate(&mut self, key: &str, values: &[(&str, &str)]) -> String;

    /// Whether a mouse button went down on the HUD in this frame. The HUD consumes such a press, so the input does not
    /// report it.
    fn hud_took_click(&self) -> bool;

    /// The control, panel or modal menu that takes a click at this pixel of the input's screen.
    fn hud_at(&self, pixel: Vec2) -> Option<GameObject>;

    /// Where an active element is, in pixels of the input's screen. One that follows an object has no area while
    /// it is hidden.
    fn hud_area(&self, element: GameObject) -> Option<HudArea>;

    /// The active menu that is in front.
    fn open_menu(&self) -> Option<GameObject>;

    /// The control of the [open menu](Self::open_menu) that the keys act on.
    fn hud_focus(&self) -> Option<GameObject>;

    /// Gives the focus to an enabled control of the open menu.
    fn set_hud_focus(&mut self, control: GameObject) -> Result;

    /// Applies pending changes to the HUD. This happens automatically as a frame begins, and a `Game` also does it
    /// after every frame and before drawing.
    fn update_hud(&mut self);

    /// How many times a change to the HUD or the screen has made its layout out of date.
    fn hud_layouts(&self) -> u64;

    /// How many times an element has been placed along an axis, which is a measure of what layout has cost.
    fn hud_placements(&self) -> u64;
}

impl Hud for World {
    fn hud_events(&self) -> &[HudEvent] {
        match self.global::<Slot>() {
            Some(slot) if !self.time.is_in_fixed_step() => &slot.events,
            Some(slot) if slot.fixed_step == self.time.fixed_step_count() => &slot.fixed_events,
            _ => &[],
        }
    }

    fn hud_dragged(&self) -> Option<GameObject> {
        State::of(self)?.interaction.dragged()
    }

    fn hud_typing(&self) -> Option<GameObject> {
        State::of(self)?.interaction.typing_in()
    }

    fn hud_tooltip(&self) -> Option<GameObject> {
        let state @ State { tree, interaction, .. } = State::of(self)?;
        let under = interaction.pointer().map(|pointer| state.with_view(|view| interaction.under(view, pointer)));
        interaction
            .highlights(tree, &self.input, under.unwrap_or_default())
            .tooltip
            .map(|place| tree.nodes[place].object)
    }

    fn languages(&mut self) -> &[String] {
        dictionary(self).map_or(&[], |dictionary| &dictionary.languages)
    }

    fn language(&mut self) -> &str {
        self.update_hud();
        let fallback = State::of(self).and_then(|state| state.tree.dictionary.fallback.as_deref());
        self.global::<Language>().and_then(|language| language.0.as_deref()).or(fallback).unwrap_or("en")
    }

    fn set_language(&mut self, language: &str) -> Result {
        let known = self.languages();
        if !known.iter().any(|known| known == language) {
            let hint = suggest(language, known.iter().map(String::as_str));
            return Err(Error::new(format!("no active `hud_translations` has the language `{language:.40}`{hint}")));
        }
        self.global_mut::<Language>().0 = Some(language.into());
        Ok(())
    }

    fn translate(&mut self, key: &str, values: &[(&str, &str)]) -> String {
        dictionary(self).map_or_else(|| Dictionary::default().translate(key, values), |it| it.translate(key, values))
    }

    fn hud_took_click(&self) -> bool {
        State::of(self).is_some_and(|state| state.interaction.took_click)
    }

    fn hud_at(&self, pixel: Vec2) -> Option<GameObject> {
        let state = State::of(self)?;
        state.with_view(|view| view.element_at(pixel)).map(|place| state.tree.nodes[place].object)
    }

    fn hud_area(&self, element: GameObject) -> Option<HudArea> {
        let state = State::of(self)?;
        let place = state.tree.place_of(element)?;
        state.with_view(|view| (!view.is_hidden(place)).then(|| view.placed[place].pixels()))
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
        let choose = |State { tree, interaction, .. }: &mut State| {
            let is_chosen = tree.place_of(control).is_some_and(|place| interaction.focus.choose(tree, place));
            interaction.reveals_focus |= is_chosen;
            is_chosen
        };
        if state.is_some_and(choose) {
            return Ok(());
        }
        let what = self.object(control).map_or_else(|| "a destroyed object".into(), |object| object.describe());
        Err(Error::new(format!("{what} cannot have the focus: it is not an enabled control of the menu in front")))
    }

    fn update_hud(&mut self) {
        update(self, false);
    }

    fn hud_layouts(&self) -> u64 {
        self.global::<Slot>().map_or(0, |slot| slot.layouts)
    }

    fn hud_placements(&self) -> u64 {
        State::of(self).map_or(0, |state| state.layout.lock().unwrap_or_else(PoisonError::into_inner).work)
    }
}

/// Updates the HUD, and moves every element that follows an object. This runs at the end of a frame, when objects are
/// where they are drawn, so a click acts on what the player saw.
pub(crate) fn sync(world: &mut World) {
    update(world, true);
}

fn update(world: &mut World, moves_followers: bool) {
    // Run pending `on_destroy` callbacks now, while they can still query the HUD.
    world.flush();
    let mut state = match world.global_mut::<Slot>().state.take() {
        Some(state) => state,
        None if Parts::owners(world).next().is_some() => Box::new(State::new(world)),
        None => return,
    };
    let has_changed = state.catch_up(world, moves_followers);
    state.hold(world);
    let slot = world.global_mut::<Slot>();
    slot.layouts += u64::from(has_changed);
    slot.state = Some(state);
}

fn dictionary(world: &mut World) -> Option<&Dictionary> {
    world.update_hud();
    State::of(world).map(|state| &state.tree.dictionary)
}

#[derive(Default)]
struct Slot {
    /// Empty until the world has a HUD, so that one with none pays nothing.
    state: Option<Box<State>>,
    events: Vec<HudEvent>,
    /// The events for the fixed step whose number is `fixed_step`.
    fixed_events: Vec<HudEvent>,
    fixed_step: u64,
    layouts: u64,
}

pub(crate) struct State {
    pub tree: Tree,
    pub interaction: Interaction,
    pub followers: Followers,
    /// Changes with each change to the tree, and is never the same in two worlds.
    pub revision: u64,
    pub screen: UVec2,
    /// The layout is computed on demand, possibly through a shared reference to the world, hence the mutex.
    layout: Mutex<Layout>,
    has_warned: bool,
    /// Whether any open menu pauses, and whether any is modal.
    demands: (bool, bool),
    /// The time scale and the cursor lock from before those menus opened, to restore when they close.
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
            followers: Followers::default(),
            revision: 0,
            screen: world.input.screen(),
            layout: Mutex::default(),
            has_warned: false,
            demands: (false, false),
            time_scale: None,
            cursor_was_locked: false,
        }
    }

    /// Calls `read` with the tree as it is laid out for the screen.
    pub fn with_view<T>(&self, read: impl FnOnce(View) -> T) -> T {
        let mut layout = self.layout.lock().unwrap_or_else(PoisonError::into_inner);
        read(View { tree: &self.tree, placed: layout.update(&self.tree, self.screen.as_vec2()) })
    }

    fn catch_up(&mut self, world: &mut World, moves_followers: bool) -> bool {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);

        let mut problems = Vec::new();
        let differs = self.tree.catch_up(world, &mut problems);
        Error::unless_empty(problems).unwrap_or_else(|error| world.fail(error));
        let is_resized = std::mem::replace(&mut self.screen, world.input.screen()) != self.screen;
        let (tree, layout) = (&self.tree, exclusive(&mut self.layout));
        let has_moved = if moves_followers || is_resized {
            self.followers.follow(world, tree, layout, tree.followers.iter().copied())
        } else {
            self.followers.follow(world, tree, layout, tree.changed.iter().copied())
        };
        if differs || has_moved {
            self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        }
        if differs {
            exclusive(&mut self.layout).invalidate(&self.tree, self.tree.changed.iter().copied());
            self.interaction.settle(world, &self.tree);
            let mut menus = self.tree.menus.iter().filter_map(|&place| self.tree.nodes[place].parts.menu);
            self.demands = (menus.clone().any(|menu| menu.pause), menus.any(|menu| menu.modal));
            self.has_warned = self.has_warned || self.warn_of_missing_letter(world).is_some();
        }
        differs || is_resized || has_moved
    }

    fn warn_of_missing_letter(&mut self, world: &mut World) -> Option<()> {
        let typesetter = &mut exclusive(&mut self.layout).typesetter;
        typesetter.use_families(&self.tree.resources.families);
        let (object, letter) = self.tree.changed.iter().map(|&place| &self.tree.nodes[place]).find_map(|node| {
            let own = node.parts.text.iter().map(|text| (&text.text, node.type_of(text).0));
            let all = own.chain(node.parts.captions().map(|text| (text, node.look.font)));
            let mut foreign = all.filter(|(text, _)| !text.is_ascii());
            Some((node.object, foreign.find_map(|(text, font)| typesetter.missing_letter(text, font))?))
        })?;
        let object = world.object(object)?.describe();
        world.warn(Problem::new(format!(
            "the text of {object} has `{letter}`, which its font lacks; give a `hud_style` a `font` that has it"
        )));
        Some(())
    }

    /// Pauses time and frees the cursor while a menu asks for it, and restores them afterwards.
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

fn exclusive(layout: &mut Mutex<Layout>) -> &mut Layout {
    layout.get_mut().unwrap_or_else(PoisonError::into_inner)
}

fn take_input(world: &mut World) {
    let _span = profile::span("HUD");
    world.update_hud();
    let mut slot = std::mem::take(world.global_mut::<Slot>());
    slot.events.clear();
    if let Some(State { tree, interaction, layout, .. }) = slot.state.as_deref_mut() {
        let context = &mut InputContext { world, tree, layout: exclusive(layout), events: &mut slot.events };
        interaction.follow(context);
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
