//! Focus: which control of a menu the keys act on, and directional navigation between controls.

use glam::Vec2;
use orogen_core::GameObject;

use crate::area::HudArea;
use crate::tree::Tree;
use crate::view::View;

/// The focused control of each open menu. A menu gets its focus back when one in front of it closes.
#[derive(Default)]
pub(crate) struct Focus {
    chosen: Vec<(GameObject, GameObject)>,
    /// The node indices of the front menu and of its focused control.
    pub menu: Option<usize>,
    pub control: Option<usize>,
}

impl Focus {
    /// Updates the focus after a change to the tree.
    pub fn settle(&mut self, tree: &Tree) {
        self.chosen.retain(|&(menu, _)| tree.place_of(menu).is_some());
        self.menu = tree.front_menu();
        let kept = self.menu.and_then(|menu| self.chosen.iter().find(|(known, _)| *known == tree.nodes[menu].object));
        let kept = kept.and_then(|&(_, control)| tree.place_of(control));
        self.control = None;
        for place in kept.into_iter().chain(self.candidates(tree)) {
            if self.choose(tree, place) {
                break;
            }
        }
    }

    fn candidates<'a>(&self, tree: &'a Tree) -> impl Iterator<Item = usize> + Clone + use<'a> {
        let within = |menu| [menu].into_iter().chain(tree.descendants(Some(menu)));
        self.menu.into_iter().flat_map(within).filter(|&place| tree.nodes[place].is_interactive())
    }

    /// Whether a control is interactive, and is not blocked by a modal menu.
    pub fn can_reach(&self, tree: &Tree, place: usize) -> bool {
        let modal = self.menu.filter(|&menu| tree.nodes[menu].parts.menu.is_some_and(|menu| menu.modal));
        tree.nodes[place].is_interactive() && modal.is_none_or(|menu| tree.is_within(place, menu))
    }

    /// Focuses a node if it is an interactive control of the front menu. Returns whether it is.
    pub fn choose(&mut self, tree: &Tree, place: usize) -> bool {
        let is_in = |menu: &usize| tree.is_within(place, *menu) && tree.nodes[place].is_interactive();
        let Some(menu) = self.menu.filter(is_in).map(|menu| tree.nodes[menu].object) else { return false };
        self.chosen.retain(|(known, _)| *known != menu);
        self.chosen.push((menu, tree.nodes[place].object));
        self.control = Some(place);
        true
    }

    /// Moves the focus to the nearest control in a direction, and wraps around after the last. The focus leaves a
    /// scroll view only at its end, and enters one only at a visible control.
    pub fn step(&mut self, view @ View { tree, placed }: View, direction: Vec2) {
        /// A tolerance in points, so that neighbours with no gap still count as beyond each other.
        const OVERLAP: f32 = 0.5;

        let Some(current) = self.control else { return };
        let span = |area: HudArea, along: Vec2| {
            let [a, b] = [area.corner, area.end()].map(|corner| corner.dot(along));
            (a.min(b), a.max(b))
        };
        let from = placed[current].area;
        let others = self.candidates(tree).filter(|&place| place != current && !view.is_hidden(place)).map(|place| {
            let to = placed[place].area;
            let ((low, high), (other_low, other_high)) = (span(from, direction.perp()), span(to, direction.perp()));
            let aside = (other_low - high).max(low - other_high).max(0.0);
            let ahead = span(to, direction).0 - span(from, direction).1;
            let is_behind = span(to, direction).1 <= span(from, direction).0 + OVERLAP;
            (place, ahead, aside, is_behind)
        });
        let nearest = |is_wanted: &dyn Fn(usize, f32, f32, bool) -> bool| {
            let costs = others.clone().filter(|&(place, ahead, aside, behind)| is_wanted(place, ahead, aside, behind));
            costs.map(|(place, ahead, aside, _)| (place, ahead + 4.0 * aside)).min_by(|a, b| a.1.total_cmp(&b.1))
        };
        let mut scrolls = tree.upwards(current).skip(1).filter(|above| tree.scrolls.contains(above));
        let next = scrolls
            .find_map(|scroll| nearest(&|place, ahead, _, _| ahead >= -OVERLAP && tree.is_within(place, scroll)))
            .or_else(|| nearest(&|place, ahead, _, _| ahead >= -OVERLAP && !view.is_cut_off(place)))
            .or_else(|| nearest(&|_, _, aside, is_behind| is_behind && aside == 0.0));
        if let Some((place, _)) = next {
            self.choose(tree, place);
        }
    }
}
