//! The active elements in drawing order, kept equal to the world.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{UVec2, Vec2};
use orogen_core::{
    Asset, AssetWatcher, Change, Changed, Cursor, GameObject, Handle, ObjectRef, Problem, Result, World,
};
use orogen_scene::Texture;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::font::Font;
use crate::node::{Look, Node, Parts};
use crate::typesetter::Families;

pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    pub families: Arc<Families>,
    places: FxHashMap<GameObject, usize>,
    /// The elements with none above them, in the order of the hierarchy.
    roots: Vec<GameObject>,
    /// The slots of the elements and of all their ancestors.
    involved: FxHashSet<usize>,
    cursor: Cursor,
    changes: Vec<Change>,
    watcher: AssetWatcher,
}

impl Tree {
    pub fn new(world: &mut World) -> Self {
        let (nodes, families, places, roots, involved, changes, watcher) = Default::default();
        let cursor = world.watch(Some(Parts::TYPES));
        world.ignore_moves(&cursor);
        Self { nodes, families, places, roots, involved, cursor, changes, watcher }
    }

    pub fn place_of(&self, object: GameObject) -> Option<usize> {
        self.places.get(&object).copied()
    }

    /// The elements right below one, or for `None` those right on the screen.
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> + Clone {
        let range = parent.map_or(0..self.nodes.len(), |parent| parent + 1..self.nodes[parent].end);
        let inside = move |place: usize| range.contains(&place).then_some(place);
        std::iter::successors(inside(parent.map_or(0, |parent| parent + 1)), move |&place| {
            inside(self.nodes[place].end)
        })
    }

    /// Takes in what changed, and says whether the HUD differs for it.
    pub fn catch_up(&mut self, world: &mut World, problems: &mut Vec<Problem>) -> bool {
        world.read_changes(&self.cursor, &mut self.changes);
        let (mut differs, mut is_reshaped, mut is_reordered) = (!self.watcher.take().is_empty(), false, false);
        let arrived = Changed::SPAWNED | Changed::STATE | Changed::COMPONENT;
        for change in self.changes.iter().filter(|it| it.what.any(arrived | Changed::DESTROYED | Changed::PARENT)) {
            if self.involved.contains(&change.slot) {
                is_reordered |= change.what.any(Changed::PARENT);
                is_reshaped |= change.what.any(Changed::DESTROYED | Changed::PARENT);
            }
            let Some(object) = change.object.and_then(|object| world.object(object)) else { continue };
            match (self.places.get(&object.id()), is_element(object)) {
                (Some(&place), true) => {
                    let (new, old) = (Parts::of(object, problems), &mut self.nodes[place].parts);
                    is_reshaped |= order_of(&new) != order_of(old);
                    differs |= new != *old;
                    *old = new;
                }
                (None, false) => {}
                _ => is_reshaped = true,
            }
        }
        // The first reading of a large world would otherwise leave this at its largest for good.
        self.changes.shrink_to(4 * self.changes.len() + 1024);
        if is_reshaped {
            self.rebuild(world, is_reordered, problems);
        }
        if is_reshaped || differs {
            self.resolve(problems);
        }
        is_reshaped || differs
    }

    fn rebuild(&mut self, world: &World, is_reordered: bool, problems: &mut Vec<Problem>) {
        let above = |object: GameObject| {
            std::iter::successors(world.object(object), |object| world.object(object.parent()?)).skip(1)
        };
        let active = Parts::owners(world).filter(|&object| world.object(object).is_some_and(|it| it.is_active()));
        let roots: FxHashSet<_> = active.filter(|&object| !above(object).any(is_element)).collect();
        self.roots.retain(|root| roots.contains(root));
        // Only a walk of the whole world tells the order of two, so it is kept for when there is a new one.
        if roots.len() == 1 {
            self.roots = roots.into_iter().collect();
        } else if is_reordered || self.roots.len() < roots.len() {
            let in_order = world.objects().map(|object| object.id()).filter(|object| roots.contains(object));
            self.roots = in_order.take(roots.len()).collect();
        }

        let mut left: Vec<_> = self.roots.iter().map(|&root| (root, None)).collect();
        left.sort_by_key(|&(root, _)| world.get::<crate::prelude::HudRect>(root).map_or(0, |rect| rect.order));
        left.reverse();
        self.involved = self.roots.iter().flat_map(|&root| above(root)).map(|object| object.id().slot()).collect();
        let mut old: FxHashMap<_, _> = self.nodes.drain(..).map(|node| (node.object, node.parts)).collect();
        self.places.clear();
        while let Some((id, mut parent)) = left.pop() {
            let Some(object) = world.object(id).filter(ObjectRef::is_active) else { continue };
            self.involved.insert(id.slot());
            if Parts::are_on(object) {
                let (place, parts) = (self.nodes.len(), old.remove(&id).unwrap_or_else(|| Parts::of(object, problems)));
                let (look, texture_size) = Default::default();
                self.nodes.push(Node { object: id, parent, end: place + 1, parts, look, texture_size });
                self.places.insert(id, place);
                parent = Some(place);
            }
            let first = left.len();
            left.extend(object.children().map(|child| (child, parent)));
            left[first..].reverse();
        }
        for place in (0..self.nodes.len()).rev() {
            if let Node { parent: Some(parent), end, .. } = self.nodes[place] {
                self.nodes[parent].end = self.nodes[parent].end.max(end);
            }
        }
    }

    /// Passes styles down, and reads the fonts and the sizes of the images.
    fn resolve(&mut self, problems: &mut Vec<Problem>) {
        let mut fonts = BTreeMap::from([(None, None)]);
        for place in 0..self.nodes.len() {
            let Node { parts, parent, .. } = &self.nodes[place];
            let named = [parts.style.as_ref().map(|it| &it.font), parts.text.as_ref().map(|it| &it.font)];
            fonts.extend(named.into_iter().flatten().flatten().map(|font| (Some(font.id()), Some(font.clone()))));
            let size = parts.image.as_ref().and_then(|image| image.texture.as_ref()).map(|it| self.size_of(it));
            let size = size.transpose().map_err(|error| problems.extend_from_slice(error.problems())).ok().flatten();
            let look = Look::of(parts, parent.map(|parent| &self.nodes[parent]));
            (self.nodes[place].look, self.nodes[place].texture_size) = (look, size.unwrap_or_default());
        }
        let chains = fonts.into_iter().map(|(id, font)| {
            let chain = Font::chain(font.as_ref(), &self.watcher).or_else(|error| {
                problems.extend_from_slice(error.problems());
                Font::chain(None, &self.watcher)
            });
            (id, chain.unwrap_or_default())
        });
        let families = Families(chains.collect());
        if families != *self.families {
            self.families = Arc::new(families);
        }
    }

    fn size_of(&self, handle: &Handle<Texture>) -> Result<Vec2> {
        let texture = handle.get();
        self.watcher.watch(handle);
        texture.check().map_err(|message| handle.error(message))?;
        let Some(handle) = &texture.image else { return Ok(UVec2::from(texture.size.unwrap_or_default()).as_vec2()) };
        let image = handle.get();
        self.watcher.watch(handle);
        image.check().map_err(|message| handle.error(message))?;
        Ok(UVec2::new(image.width, image.height).as_vec2())
    }
}

fn is_element(object: ObjectRef) -> bool {
    object.is_active() && Parts::are_on(object)
}

fn order_of(parts: &Parts) -> i32 {
    parts.rect.map_or(0, |rect| rect.order)
}
