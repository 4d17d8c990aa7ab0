//! The element tree: a copy of the active elements, kept in sync through the world's journal. An update costs only what
//! changed.

mod language;
mod links;
mod styles;

use std::collections::BTreeSet;

use orogen_core::{Change, Changed, Cursor, GameObject, ObjectRef, Problem, World};
use rustc_hash::FxHashMap;

use crate::node::{Node, Parts};
use crate::translation::Dictionary;
use links::Relinking;
use styles::Resources;

pub(crate) struct Tree {
    /// An element keeps its index, or place, for as long as it is active. Vacant entries hold default nodes.
    pub nodes: Vec<Node>,
    vacant: Vec<usize>,
    /// The node index of the element in each object slot.
    places: FxHashMap<usize, usize>,
    /// The elements with no parent element, from back to front.
    roots: Vec<usize>,
    /// The elements with a `hud_menu`.
    pub menus: BTreeSet<usize>,
    /// This set and the next three hold the elements that follow an object, that scroll, that have a tooltip, and the
    /// text inputs that ask for keyboard focus.
    pub followers: BTreeSet<usize>,
    pub scrolls: BTreeSet<usize>,
    pub tooltips: BTreeSet<usize>,
    pub editing: BTreeSet<usize>,
    /// The elements with a `hud_translations`. `is_dictionary_stale` says whether any changed since `dictionary` was
    /// built.
    translators: BTreeSet<usize>,
    is_dictionary_stale: bool,
    pub dictionary: Dictionary,
    pub resources: Resources,
    /// The elements that the last [`catch_up`](Self::catch_up) changed in any way. Some may be listed twice.
    pub changed: Vec<usize>,
    /// The elements whose styles have yet to be resolved.
    unresolved: Vec<usize>,
    cursor: Cursor,
    changes: Vec<Change>,
}

impl Tree {
    pub fn new(world: &mut World) -> Self {
        let (nodes, vacant, places, roots, menus, resources, changed, unresolved, changes) = Default::default();
        let (followers, scrolls, tooltips, editing, translators, is_dictionary_stale, dictionary) = Default::default();
        let cursor = world.watch(Some(Parts::TYPES));
        world.ignore_moves(&cursor);
        Self {
            nodes,
            vacant,
            places,
            roots,
            menus,
            followers,
            scrolls,
            tooltips,
            editing,
            translators,
            is_dictionary_stale,
            dictionary,
            resources,
            changed,
            unresolved,
            cursor,
            changes,
        }
    }

    pub fn place_of(&self, object: GameObject) -> Option<usize> {
        self.places.get(&object.slot()).copied().filter(|&place| self.nodes[place].object == object)
    }

    /// The elements directly below one, or the roots for `None`, from back to front.
    pub fn children(&self, parent: Option<usize>) -> &[usize] {
        parent.map_or(&self.roots, |parent| &self.nodes[parent].children)
    }

    /// Returns the children that take part in an element's layout: all but those that follow an object.
    pub fn in_flow(&self, parent: usize) -> impl Iterator<Item = usize> + Clone {
        self.nodes[parent].children.iter().copied().filter(|&child| !self.nodes[child].follows())
    }

    /// The descendants of an element, or all elements for `None`, in drawing order.
    pub fn descendants(&self, parent: Option<usize>) -> impl Iterator<Item = usize> + Clone {
        let mut levels = vec![self.children(parent).iter()];
        std::iter::from_fn(move || {
            loop {
                if let Some(&place) = levels.last_mut()?.next() {
                    levels.push(self.nodes[place].children.iter());
                    return Some(place);
                }
                levels.pop();
            }
        })
    }

    /// An element and then its ancestors.
    pub fn upwards(&self, place: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(place), |&place| self.nodes[place].parent)
    }

    /// Whether `place` is `top` or one of its descendants.
    pub fn is_within(&self, place: usize, top: usize) -> bool {
        self.upwards(place).any(|above| above == top)
    }

    /// The menu that is drawn last.
    pub fn front_menu(&self) -> Option<usize> {
        let path = |&menu: &usize| {
            let index = |place: usize| self.children(self.nodes[place].parent).iter().rposition(|&it| it == place);
            let mut path: Vec<_> = self.upwards(menu).map(index).collect();
            path.reverse();
            path
        };
        if self.menus.len() > 1 { self.menus.iter().copied().max_by_key(path) } else { self.menus.first().copied() }
    }

    /// Applies the world's changes, and returns whether the HUD differs as a result.
    pub fn catch_up(&mut self, world: &mut World, problems: &mut Vec<Problem>) -> bool {
        let (mut changes, mut relinking) = (std::mem::take(&mut self.changes), Relinking::default());
        world.read_changes(&self.cursor, &mut changes);
        self.changed.clear();
        let relevant = Changed::SPAWNED | Changed::DESTROYED | Changed::STATE | Changed::PARENT | Changed::COMPONENT;
        for change in changes.iter().filter(|change| change.what.any(relevant)) {
            self.apply(world, change, &mut relinking, problems);
        }
        // The first read of a large world would otherwise leave this buffer at its largest for good.
        changes.shrink_to(4 * changes.len() + 1024);
        self.changes = changes;
        let is_reshaped = self.relink(world, relinking);
        self.follow_language(world);
        self.resolve(problems);
        is_reshaped || !self.changed.is_empty()
    }

    fn apply(&mut self, world: &World, change: &Change, relinking: &mut Relinking, problems: &mut Vec<Problem>) {
        let object = change.object.and_then(|object| world.object(object)).filter(ObjectRef::is_active);
        let element = object.filter(|&object| Parts::are_on(object));
        let mut place = self.places.get(&change.slot).copied();
        if let Some(gone) = place.take_if(|place| element.is_none_or(|it| it.id() != self.nodes[*place].object)) {
            self.places.remove(&change.slot);
            self.set_parts(gone, Parts::default());
            relinking.removed.push(gone);
        }
        let (is_moved, is_new) = (change.what.any(Changed::PARENT), change.what.any(Changed::SPAWNED));
        match (element, place) {
            (Some(element), Some(place)) => {
                let (new, old) = (Parts::of(element, &self.dictionary, problems), &self.nodes[place].parts);
                if is_moved || new.order() != old.order() {
                    relinking.loose.push(place);
                }
                if new != *old {
                    self.set_parts(place, new);
                    self.restyle(place);
                }
            }
            (Some(element), None) => {
                let place = self.vacant.pop().unwrap_or(self.nodes.len());
                self.nodes.resize_with(self.nodes.len().max(place + 1), Node::default);
                self.nodes[place].object = element.id();
                self.places.insert(change.slot, place);
                self.set_parts(place, Parts::of(element, &self.dictionary, problems));
                relinking.loose.push(place);
                // The descendants of a new object have their own entries in the journal.
                relinking.above_loose.extend((!is_new).then_some(element.id()));
            }
            (None, _) => relinking.above_loose.extend(object.filter(|_| is_moved && !is_new).map(|it| it.id())),
        }
    }

    fn set_parts(&mut self, place: usize, new: Parts) {
        let old = std::mem::replace(&mut self.nodes[place].parts, new);
        let new = &self.nodes[place].parts;
        self.resources.replace(place, &old, new);
        type Belongs = fn(&Parts) -> bool;
        let sets: [(_, Belongs); 6] = [
            (&mut self.menus, |it| it.menu.is_some()),
            (&mut self.followers, Parts::follows),
            (&mut self.scrolls, |it| it.scroll.is_some()),
            (&mut self.tooltips, |it| !it.rect().tooltip.is_empty()),
            (&mut self.editing, |it| it.text_input.as_ref().is_some_and(|input| input.editing)),
            (&mut self.translators, |it| it.translations.is_some()),
        ];
        for (set, belongs) in sets {
            match (belongs(&old), belongs(new)) {
                (false, true) => drop(set.insert(place)),
                (true, false) => drop(set.remove(&place)),
                _ => {}
            }
        }
        self.is_dictionary_stale |= old.translations != new.translations;
        let arranges_alike = (old.stack, old.grid, old.menu.is_some()) == (new.stack, new.grid, new.menu.is_some());
        if old.text.as_ref().map(|it| it.metrics()) != new.text.as_ref().map(|it| it.metrics()) {
            self.remeasure_text(place);
        }
        if !arranges_alike {
            self.restyle_children(place);
        }
    }
}
