//! Style inheritance, and tracking the fonts and images that elements use.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{UVec2, Vec2};
use orogen_core::{Asset, AssetId, AssetWatcher, Handle, Problem, Result};
use orogen_scene::Texture;

use super::Tree;
use crate::font::Font;
use crate::node::{Parts, ResolvedStyle};
use crate::typesetter::Families;

/// The assets that elements use.
#[derive(Default)]
pub(crate) struct Resources {
    pub families: Arc<Families>,
    /// Each font, and how many components name it.
    fonts: BTreeMap<AssetId, (Handle<Font>, usize)>,
    /// Whether `families` has exactly those fonts.
    has_families: bool,
    /// The elements with a `hud_image`.
    pub images: BTreeSet<usize>,
    font_watcher: AssetWatcher,
    image_watcher: AssetWatcher,
}

impl Resources {
    /// Notes that an element's components changed from `old` to `new`.
    pub(super) fn replace(&mut self, place: usize, old: &Parts, new: &Parts) {
        for font in new.fonts() {
            let (_, users) = self.fonts.entry(font.id()).or_insert_with(|| (font.clone(), 0));
            self.has_families &= *users > 0;
            *users += 1;
        }
        for font in old.fonts() {
            match self.fonts.entry(font.id()) {
                Entry::Occupied(entry) if entry.get().1 == 1 => {
                    entry.remove();
                    self.has_families = false;
                }
                entry => drop(entry.and_modify(|(_, users)| *users -= 1)),
            }
        }
        match (&old.image, &new.image) {
            (None, Some(_)) => drop(self.images.insert(place)),
            (Some(_), None) => drop(self.images.remove(&place)),
            _ => {}
        }
    }

    /// Reloads the fonts if needed. Returns whether the faces of a font that was already in use have changed.
    fn update_families(&mut self, problems: &mut Vec<Problem>) -> bool {
        if std::mem::replace(&mut self.has_families, true) & self.font_watcher.take().is_empty() {
            return false;
        }
        let fonts = [None].into_iter().chain(self.fonts.values().map(|(font, _)| Some(font)));
        let chains = fonts.map(|font| {
            let chain = Font::chain(font, &self.font_watcher).or_else(|error| {
                problems.extend_from_slice(error.problems());
                Font::chain(None, &self.font_watcher)
            });
            (font.map(Handle::id), chain.unwrap_or_default())
        });
        let families = Families(chains.collect());
        let is_edited = families.0.iter().any(|(id, faces)| self.families.0.get(id).is_some_and(|old| old != faces));
        if families != *self.families {
            self.families = Arc::new(families);
        }
        is_edited
    }

    fn size_of(&self, handle: &Handle<Texture>) -> Result<Vec2> {
        let texture = handle.get();
        self.image_watcher.watch(handle);
        texture.check().map_err(|message| handle.error(message))?;
        let Some(handle) = &texture.image else { return Ok(UVec2::from(texture.size.unwrap_or_default()).as_vec2()) };
        let image = handle.get();
        self.image_watcher.watch(handle);
        image.check().map_err(|message| handle.error(message))?;
        Ok(UVec2::new(image.width, image.height).as_vec2())
    }
}

impl Tree {
    /// Queues an element for [`resolve`](Self::resolve).
    pub(super) fn restyle(&mut self, place: usize) {
        if !std::mem::replace(&mut self.nodes[place].is_unresolved, true) {
            self.unresolved.push(place);
        }
    }

    pub(super) fn restyle_children(&mut self, place: usize) {
        (0..self.nodes[place].children.len()).rev().for_each(|index| self.restyle(self.nodes[place].children[index]));
    }

    pub(super) fn remeasure_text(&mut self, place: usize) {
        // Revisions are unique across worlds, because one painter may be handed several.
        static NEXT: AtomicU64 = AtomicU64::new(1);
        self.nodes[place].text_revision = NEXT.fetch_add(1, Ordering::Relaxed);
    }

    /// Resolves the queued elements' inherited styles, and continues to their children wherever a style changed.
    pub(super) fn resolve(&mut self, problems: &mut Vec<Problem>) {
        if self.resources.update_families(problems) {
            for place in self.descendants(None).collect::<Vec<_>>() {
                self.remeasure_text(place);
                self.restyle(place);
            }
        }
        if !self.resources.image_watcher.take().is_empty() {
            self.resources.images.clone().into_iter().for_each(|place| self.restyle(place));
        }
        while let Some(place) = self.unresolved.pop() {
            // Ancestors go first, so that a long chain is resolved once and not once for each of its links.
            let queued = self.upwards(place).take_while(|&above| self.nodes[above].is_unresolved);
            let Some(top) = queued.last() else { continue };
            if top != place {
                let between = std::iter::successors(Some(place), |&place| self.nodes[place].parent);
                self.unresolved.extend(between.take_while(|&above| above != top));
            }
            self.resolve_one(top, problems);
        }
    }

    fn resolve_one(&mut self, place: usize, problems: &mut Vec<Problem>) {
        let node = &self.nodes[place];
        let parent = node.parent.map(|parent| &self.nodes[parent]);
        let (look, depth) = (ResolvedStyle::of(&node.parts, parent), parent.map_or(0, |parent| parent.depth + 1));
        let texture = node.parts.image.as_ref().and_then(|image| image.texture.as_ref());
        let size = texture.map(|texture| self.resources.size_of(texture)).transpose();
        let size = size.map_err(|error| problems.extend_from_slice(error.problems())).ok().flatten();

        let (old_look, old_depth) = (node.look, node.depth);
        let node = &mut self.nodes[place];
        (node.look, node.depth, node.texture_size, node.is_unresolved) = (look, depth, size.unwrap_or_default(), false);
        if (look.font, look.text_size) != (old_look.font, old_look.text_size) {
            self.remeasure_text(place);
        }
        if (look, depth) != (old_look, old_depth) {
            self.restyle_children(place);
        }
        self.changed.push(place);
    }
}
