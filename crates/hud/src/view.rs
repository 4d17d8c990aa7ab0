//! Visibility, clipping and hit testing of a laid-out tree.

use glam::Vec2;

use crate::area::{HudArea, Placed};
use crate::node::Node;
use crate::tree::Tree;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub tree: &'a Tree,
    pub placed: &'a [Placed],
}

/// An element's clip rectangle in pixels, if it has one.
pub(crate) type Clip = Option<HudArea>;

impl<'a> View<'a> {
    /// Returns the clip rectangle of an element's content, given the element's own.
    pub fn clip_within(self, place: usize, own: Clip) -> Clip {
        let (node, placed) = (&self.tree.nodes[place], &self.placed[place]);
        let window = match node.parts.scroll {
            Some(_) => placed.content(node).scaled(placed.scale),
            None if node.rect().clip => placed.pixels(),
            None => return own,
        };
        Some(own.map_or(window, |own| own.intersection(window)))
    }

    pub fn is_hidden(self, place: usize) -> bool {
        !self.tree.followers.is_empty() && self.tree.upwards(place).any(|above| self.placed[above].is_hidden)
    }

    /// Whether an element is entirely clipped by an ancestor.
    pub fn is_cut_off(self, place: usize) -> bool {
        let clip = self.tree.upwards(place).skip(1).fold(None, |clip, above| self.clip_within(above, clip));
        clip.is_some_and(|clip| !clip.overlaps(self.placed[place].pixels()))
    }

    /// Returns these elements and their descendants in drawing order, each with its clip. Hidden ones are skipped.
    pub fn shown(self, tops: &'a [usize]) -> impl Iterator<Item = (usize, Clip)> {
        let mut levels = vec![(tops.iter(), None)];
        std::iter::from_fn(move || {
            loop {
                let (siblings, clip) = levels.last_mut()?;
                let Some((&place, clip)) = siblings.next().zip(Some(*clip)) else {
                    levels.pop();
                    continue;
                };
                let node = &self.tree.nodes[place];
                if !self.placed[place].is_hidden && node.look.opacity > 0.0 {
                    levels.push((node.children.iter(), self.clip_within(place, clip)));
                    return Some((place, clip));
                }
            }
        })
    }

    /// Returns the frontmost element at a pixel that blocks clicks or passes `is_wanted`.
    fn front(self, pixel: Vec2, is_wanted: impl Fn(&Node) -> bool) -> Option<usize> {
        let takes = |&(place, clip): &(usize, Clip)| {
            let node = &self.tree.nodes[place];
            let is_in = self.placed[place].pixels().contains(pixel) && clip.is_none_or(|clip| clip.contains(pixel));
            (is_in && (node.blocks_clicks() || is_wanted(node))) || node.parts.menu.is_some_and(|menu| menu.modal)
        };
        self.shown(self.tree.children(None)).filter(takes).last().map(|(place, _)| place)
    }

    /// Returns the innermost element at a pixel that passes `is_wanted`, unless an unrelated element blocks it.
    pub fn find(self, pixel: Vec2, is_wanted: impl Fn(&Node) -> bool) -> Option<usize> {
        let is_found =
            |&place: &usize| is_wanted(&self.tree.nodes[place]) && self.placed[place].pixels().contains(pixel);
        self.tree.upwards(self.front(pixel, &is_wanted)?).find(is_found)
    }

    /// The frontmost element that takes a click at a pixel.
    pub fn element_at(self, pixel: Vec2) -> Option<usize> {
        let (hit, nodes) = (self.front(pixel, |_| false)?, &self.tree.nodes);
        // A panel that is a part of a button does not hide the button.
        let is_control = |&place: &usize| nodes[place].parts.control().is_some();
        let whole = self.tree.upwards(hit).find(|place| is_control(place) || nodes[*place].parts.menu.is_some());
        Some(whole.filter(is_control).unwrap_or(hit))
    }
}
