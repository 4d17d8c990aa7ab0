//! Updating the tree when the language or the translations change.

use orogen_core::World;

use super::Tree;
use crate::node::Parts;
use crate::translation::{Dictionary, Language};

impl Tree {
    /// Copies every element again if the language or a translation has changed.
    pub(super) fn follow_language(&mut self, world: &mut World) {
        let chosen = world.global::<Language>().and_then(|language| language.0.as_ref());
        let is_edited = !self.translators.is_empty() && !self.dictionary.watcher.take().is_empty();
        if !std::mem::take(&mut self.is_dictionary_stale) && !is_edited && chosen == self.dictionary.chosen.as_ref() {
            return;
        }
        let chosen = chosen.cloned();
        let mut sources: Vec<_> = self.translators.iter().map(|&place| &self.nodes[place]).collect();
        sources.sort_by(|a, b| world.hierarchy_order(a.object, b.object));
        let sources: Vec<_> = sources.iter().filter_map(|node| node.parts.translations.as_ref()).collect();
        self.dictionary = Dictionary::new(&sources, chosen);
        for place in 0..self.nodes.len() {
            // Any problems were reported when the element was first copied.
            let new = world.object(self.nodes[place].object).map(|it| Parts::of(it, &self.dictionary, &mut Vec::new()));
            if let Some(new) = new.filter(|new| *new != self.nodes[place].parts) {
                self.set_parts(place, new);
                self.restyle(place);
            }
        }
    }
}
