//! Incremental layout: computing each element's rectangle on a screen.
//!
//! Widths are settled before heights, because wrapping text has no height until it has a width. Each axis has two
//! passes. The measure pass computes preferred sizes from the leaves up, and the arrange pass hands out room from the
//! screen down. Both start at the elements that changed, and stop where a result stays the same. Nothing recurses.

mod flex;
mod grid;
mod sizes;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec2;

use crate::area::{HudArea, Placed};
use crate::placement::Length;
use crate::tree::Tree;
use crate::typesetter::Typesetter;
use sizes::Measured;

/// The layout of one tree for one screen.
pub(crate) struct Layout {
    /// The results, by node index.
    placed: Vec<Placed>,
    measured: Vec<Measured>,
    /// The pixel of each element that follows an object, unless it is hidden.
    pins: Vec<Option<Vec2>>,
    /// The elements that changed since the last update. `is_dirty` has the same set as a flag for each node.
    dirty: Vec<usize>,
    is_dirty: Vec<bool>,
    /// The screen's size in pixels.
    screen: Vec2,
    pub typesetter: Typesetter,
    /// How many rectangles have been computed along an axis.
    pub work: u64,
}

impl Default for Layout {
    fn default() -> Self {
        let (placed, measured, pins, dirty, is_dirty, screen, work) = Default::default();
        Self { placed, measured, pins, dirty, is_dirty, screen, typesetter: Typesetter::for_measuring(), work }
    }
}

impl Layout {
    /// Notes that these elements changed.
    pub fn invalidate(&mut self, tree: &Tree, places: impl IntoIterator<Item = usize>) {
        self.is_dirty.resize(self.is_dirty.len().max(tree.nodes.len()), false);
        self.dirty.extend(places.into_iter().filter(|&place| !std::mem::replace(&mut self.is_dirty[place], true)));
    }

    /// Pins an element that follows an object to a pixel, or hides it. Returns whether anything changed.
    pub fn pin(&mut self, tree: &Tree, place: usize, pixel: Option<Vec2>) -> bool {
        self.pins.resize(tree.nodes.len(), None);
        let has_moved = std::mem::replace(&mut self.pins[place], pixel) != pixel;
        self.invalidate(tree, has_moved.then_some(place));
        has_moved
    }

    /// Updates the layout for a screen of this size in pixels, and returns it by node index.
    pub fn update(&mut self, tree: &Tree, screen: Vec2) -> &[Placed] {
        if std::mem::replace(&mut self.screen, screen) != screen {
            self.invalidate(tree, 0..tree.nodes.len());
        }
        if self.dirty.is_empty() {
            return &self.placed;
        }
        self.typesetter.begin(&tree.resources.families);
        self.placed.resize(tree.nodes.len(), Placed::default());
        self.measured.resize(tree.nodes.len(), Measured::default());
        self.pins.resize(tree.nodes.len(), None);
        for &place in &self.dirty {
            self.placed[place].is_hidden = tree.nodes[place].follows() && self.pins[place].is_none();
            self.placed[place].scale = screen.y / tree.nodes[place].look.reference_height;
        }
        for axis in 0..2 {
            let mut pass = Pass { tree, layout: self, axis, jobs: BinaryHeap::new() };
            pass.measure_changed();
            pass.place_changed();
        }
        self.dirty.drain(..).for_each(|place| self.is_dirty[place] = false);
        &self.placed
    }
}

/// A request to position elements. The order of the fields sorts parents before children, and keeps siblings together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Job {
    depth: usize,
    parent: Option<usize>,
    /// `None` means all of the parent's children.
    child: Option<usize>,
}

/// The work along one axis: 0 for X, 1 for Y.
struct Pass<'a> {
    tree: &'a Tree,
    layout: &'a mut Layout,
    axis: usize,
    jobs: BinaryHeap<Reverse<Job>>,
}

impl Pass<'_> {
    /// Measures the dirty elements, deepest first, and then each ancestor whose content changed size.
    fn measure_changed(&mut self) {
        let nodes = &self.tree.nodes;
        let dirty = self.layout.dirty.iter().filter(|&&place| !nodes[place].is_vacant());
        let (mut queue, mut last) = (dirty.map(|&place| (nodes[place].depth, place)).collect::<BinaryHeap<_>>(), None);
        while let Some((depth, place)) = queue.pop() {
            if last.replace(place) == Some(place) {
                continue;
            }
            let (node, is_dirty) = (&nodes[place], self.layout.is_dirty[place]);
            let is_resized = self.measure(place);
            if is_resized || (is_dirty && (node.follows() || !self.lines_up(node.parent))) {
                self.jobs.push(Reverse(Job { depth, parent: node.parent, child: Some(place) }));
            } else if is_dirty {
                self.update_room(place);
            }
            if is_dirty && self.lines_up(Some(place)) {
                // The container may have lost a child.
                self.queue_children(place);
            }
            queue.extend(node.parent.filter(|_| is_resized).map(|parent| (depth - 1, parent)));
        }
    }

    /// Whether an element is a grid, or a stack along this axis. Only then does one child's size move the others.
    fn lines_up(&self, place: Option<usize>) -> bool {
        let parts = place.map(|place| &self.tree.nodes[place].parts);
        parts.is_some_and(|parts| parts.grid.is_some() || parts.stack.is_some_and(|stack| stack.runs_along(self.axis)))
    }

    fn queue_children(&mut self, place: usize) {
        let node = &self.tree.nodes[place];
        if !node.children.is_empty() {
            self.jobs.push(Reverse(Job { depth: node.depth + 1, parent: Some(place), child: None }));
        }
    }

    /// Places the elements whose preferred size or room changed, from the screen down.
    fn place_changed(&mut self) {
        let (tree, mut chosen, mut arranged) = (self.tree, Vec::new(), Vec::new());
        while let Some(Reverse(Job { parent, child, .. })) = self.jobs.pop() {
            chosen.clear();
            chosen.extend(child);
            while let Some(&Reverse(next)) = self.jobs.peek().filter(|next| next.0.parent == parent) {
                chosen.extend(next.child);
                self.jobs.pop();
            }
            let children = if child.is_none() || self.lines_up(parent) { tree.children(parent) } else { &chosen };
            arranged.clear();
            for &child in children {
                if tree.nodes[child].follows() { self.pin(child) } else { arranged.push(child) }
            }
            match parent.map(|parent| (parent, tree.nodes[parent].parts.stack, tree.nodes[parent].parts.grid)) {
                _ if arranged.is_empty() => {}
                Some((parent, _, Some(grid))) => self.arrange_grid(parent, grid, &arranged),
                Some((parent, Some(stack), _)) => self.arrange_stack(parent, stack, &arranged),
                _ => arranged.iter().for_each(|&child| self.anchor(child)),
            }
        }
    }

    /// Places an element that follows an object. Its room is the screen, whatever its parent.
    fn pin(&mut self, place: usize) {
        let (axis, scale) = (self.axis, self.layout.placed[place].scale);
        let size = self.size_in(place, self.layout.screen[axis] / scale);
        let at = self.layout.pins[place].unwrap_or_default()[axis] / scale;
        self.put(place, at - size * self.tree.nodes[place].rect().anchor.share()[axis], size);
    }

    /// Places an element that is in neither a stack nor a grid.
    fn anchor(&mut self, place: usize) {
        const SCREEN_MARGIN: f32 = 24.0;

        let (node, axis, layout) = (&self.tree.nodes[place], self.axis, &*self.layout);
        let screen = || (HudArea { corner: Vec2::ZERO, size: layout.screen / layout.placed[place].scale }, true);
        let inside = |parent: usize| (layout.measured[parent].room, self.tree.nodes[parent].look.is_screen);
        let (room, is_screen) = node.parent.map_or_else(screen, inside);
        let (rect, start, room) = (node.rect(), room.corner[axis], room.size[axis]);
        if node.parts.is_group() {
            return self.put(place, start, room);
        }
        let (length, share) = (rect.length(axis), rect.anchor.share()[axis]);
        let margin = SCREEN_MARGIN * f32::from(is_screen && rect.offset.is_none() && length != Length::Fill);
        // Text that is offset inwards must still wrap at the far edge.
        let moved = rect.offset.map_or(0.0, |offset| (offset[axis] * (1.0 - 2.0 * share)).max(0.0));
        let size =
            self.size_in(place, if length == Length::Auto { (room - 2.0 * margin - moved).max(0.0) } else { room });
        let margin = margin.min((room - size).max(0.0) / 2.0);
        self.put(place, start + margin + (room - 2.0 * margin - size) * share, size);
    }

    /// Stores an element's start and size, and queues the work that depends on them.
    fn put(&mut self, place: usize, start: f32, size: f32) {
        let (node, axis, layout) = (&self.tree.nodes[place], self.axis, &mut *self.layout);
        layout.work += 1;
        if axis == 0 && layout.placed[place].area.size.x != size {
            // Its height may depend on its width.
            layout.invalidate(self.tree, [place]);
        }
        let area = &mut layout.placed[place].area;
        (area.corner[axis], area.size[axis]) = (start + node.rect().offset.unwrap_or_default()[axis], size);
        self.update_room(place);
    }

    /// Queues an element's children if the room for them changed.
    fn update_room(&mut self, place: usize) {
        /// Overflow of less than this many points is rounding error.
        const LEAST_REACH: f32 = 0.01;

        let (node, axis, placed) = (&self.tree.nodes[place], self.axis, &mut self.layout.placed[place]);
        (placed.reach[axis], placed.scrolled[axis]) = (0.0, 0.0);
        if let Some(scroll) = node.parts.scroll {
            let reach = self.layout.measured[place].extent[axis] - placed.content(node).size[axis];
            placed.reach[axis] = if reach < LEAST_REACH { 0.0 } else { reach };
            placed.scrolled[axis] = scroll.position[axis].min(placed.reach[axis]);
        }
        let content = placed.room(node);
        let room = &mut self.layout.measured[place].room;
        if (room.corner[axis], room.size[axis]) != (content.corner[axis], content.size[axis]) {
            (room.corner[axis], room.size[axis]) = (content.corner[axis], content.size[axis]);
            self.queue_children(place);
        }
    }
}
