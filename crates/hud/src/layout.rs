//! Giving each element its place on a screen.
//!
//! Widths are settled before heights, since wrapping text has no height until it has a width. On each axis,
//! sizes are gathered from the leaves up, and then room is handed out from the screen down. Nothing recurses.

use glam::Vec2;

use crate::node::Node;
use crate::placement::{Align, HudStack, Length};
use crate::tree::Tree;
use crate::typesetter::{Block, Typesetter};

/// A rectangle of the screen, measured from its top left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HudArea {
    /// Its top left corner.
    pub corner: Vec2,
    /// Its width and height.
    pub size: Vec2,
}

impl HudArea {
    /// Its middle.
    pub fn center(&self) -> Vec2 {
        self.corner + self.size / 2.0
    }

    /// Its bottom right corner.
    pub fn end(&self) -> Vec2 {
        self.corner + self.size
    }

    /// Whether a point is in it.
    pub fn contains(&self, point: Vec2) -> bool {
        point.cmpge(self.corner).all() && point.cmplt(self.end()).all()
    }

    pub(crate) fn scaled(self, by: f32) -> Self {
        Self { corner: self.corner * by, size: self.size * by }
    }

    /// About its middle, and never to less than nothing.
    pub(crate) fn shrunk(self, by: Vec2) -> Self {
        self.fit((self.size - 2.0 * by).max(Vec2::ZERO), Vec2::splat(0.5))
    }

    /// An area of this size, at a share of the way from the left and the top.
    pub(crate) fn fit(self, size: Vec2, share: Vec2) -> Self {
        Self { corner: self.corner + (self.size - size) * share, size }
    }
}

/// One element's place, in points.
#[derive(Clone, Copy, Default)]
pub(crate) struct Placed {
    pub area: HudArea,
    pub text: Block,
    /// Pixels for each point.
    pub scale: f32,
    /// The size that it would like.
    wanted: Vec2,
    /// Whether it holds text that can wrap.
    can_narrow: bool,
}

impl Placed {
    pub fn pixels(&self) -> HudArea {
        self.area.scaled(self.scale)
    }

    /// The room for its text and children.
    pub fn content(&self, node: &Node) -> HudArea {
        let inner = self.area.shrunk(node.padding());
        HudArea { size: (inner.size - node.handle().with_y(0.0)).max(Vec2::ZERO), ..inner }
    }

    /// Its switch or track. A track with no label takes all of the width.
    pub fn handle(&self, node: &Node) -> HudArea {
        let inner = self.area.shrunk(node.padding());
        let size = match node.parts.slider {
            Some(_) if node.parts.text.is_none() => Node::TRACK.with_x(inner.size.x),
            Some(_) => Node::TRACK.with_x(Node::TRACK.x.min(inner.size.x)),
            None => Node::SWITCH,
        };
        inner.fit(size, Vec2::new(1.0, 0.5))
    }

    /// The line that the middle of a slider's knob moves along.
    pub fn travel(&self, node: &Node) -> HudArea {
        self.handle(node).shrunk(Vec2::splat(Node::TRACK.y / 2.0))
    }
}

const SCREEN_MARGIN: f32 = 24.0;
const BAR: Vec2 = Vec2::new(220.0, 16.0);
/// In a menu, so that one of short words is not a sliver.
const NARROWEST_BUTTON: f32 = 220.0;

/// Fills `placed` with an entry for each node, for a screen of this many pixels.
pub(crate) fn lay_out(tree: &Tree, screen: Vec2, typesetter: &mut Typesetter, placed: &mut Vec<Placed>) {
    typesetter.begin(&tree.families);
    placed.clear();
    placed
        .extend(tree.nodes.iter().map(|it| Placed { scale: screen.y / it.look.reference_height, ..Placed::default() }));
    for axis in 0..2 {
        let mut pass = Pass { tree, placed, axis };
        (0..tree.nodes.len()).rev().for_each(|place| pass.measure(place, typesetter));
        for root in tree.children(None) {
            let size = screen / pass.placed[root].scale;
            pass.anchor(root, HudArea { corner: Vec2::ZERO, size }, true);
        }
        for (place, node) in tree.nodes.iter().enumerate() {
            let room = pass.placed[place].content(node);
            match node.parts.stack {
                Some(stack) if stack.runs_along(axis) => pass.line_up(place, stack, room),
                Some(stack) => tree.children(Some(place)).for_each(|child| pass.put_across(child, stack, room)),
                None => tree.children(Some(place)).for_each(|child| pass.anchor(child, room, node.look.is_screen)),
            }
        }
    }
}

/// The work along one axis: 0 for X, 1 for Y.
struct Pass<'a> {
    tree: &'a Tree,
    placed: &'a mut [Placed],
    axis: usize,
}

impl Pass<'_> {
    fn measure(&mut self, place: usize, typesetter: &mut Typesetter) {
        let (node, axis, mut own) = (&self.tree.nodes[place], self.axis, self.placed[place]);
        let children = self.tree.children(Some(place)).map(|child| &self.placed[child]);
        let sizes = children.clone().map(|child| child.wanted[axis]);
        let mut content = match node.parts.stack.filter(|stack| stack.runs_along(axis)) {
            Some(stack) => sizes.map(|size| size + stack.gap).sum::<f32>() - stack.gap,
            None => sizes.fold(0.0, f32::max),
        };
        if let Some(text) = &node.parts.text {
            let room = if axis == 0 { f32::INFINITY } else { own.content(node).size.x };
            own.text = typesetter.measure(text, node.type_of(text), room);
            content = content.max(own.text.size[axis]);
        }
        let handle = node.handle();
        let content = if axis == 0 { content.max(0.0) + handle.x } else { content.max(handle.y) };
        own.wanted[axis] = match node.rect().length(axis) {
            Length::Points(points) => points,
            _ => (content + 2.0 * node.padding()[axis]).max(self.least(node, &own)),
        };
        let wraps = node.parts.text.as_ref().is_some_and(|text| text.wrap);
        own.can_narrow = node.rect().width == Length::Auto && (wraps || children.clone().any(|it| it.can_narrow));
        self.placed[place] = own;
    }

    /// The size that its bar, image or button asks for.
    fn least(&self, node: &Node, own: &Placed) -> f32 {
        let (parts, axis, rect) = (&node.parts, self.axis, node.rect());
        let bar = parts.bar.map_or(0.0, |bar| BAR[axis ^ bar.axis()]);
        let image =
            parts.image.as_ref().zip(node.region()).map_or(0.0, |(image, (_, size))| match (axis, rect.height) {
                _ if image.slice > 0 => 2.0 * image.slice as f32,
                (0, Length::Points(height)) => height * size.x / size.y,
                (1, _) if rect.width != Length::Auto => own.area.size.x * size.y / size.x,
                _ => size[axis],
            });
        let parent = node.parent.map(|parent| &self.tree.nodes[parent].parts);
        let is_listed = parent.is_some_and(|it| it.menu.is_some() && it.stack.is_some_and(|it| it.runs_along(1)));
        let is_widened = axis == 0 && is_listed && parts.button.is_some() && parts.text.is_some();
        bar.max(image).max(NARROWEST_BUTTON * f32::from(is_widened))
    }

    /// Its size in a room of this size, if it need not share that.
    fn size_in(&self, place: usize, room: f32) -> f32 {
        let own = &self.placed[place];
        match self.tree.nodes[place].rect().length(self.axis) {
            Length::Fill => room,
            Length::Percent(percent) => (room * percent / 100.0).min(crate::FAR),
            Length::Auto if self.axis == 0 && own.can_narrow => own.wanted.x.min(room),
            Length::Auto | Length::Points(_) => own.wanted[self.axis],
        }
    }

    fn put(&mut self, place: usize, start: f32, size: f32) {
        let offset = self.tree.nodes[place].rect().offset.unwrap_or_default();
        let area = &mut self.placed[place].area;
        (area.corner[self.axis], area.size[self.axis]) = (start + offset[self.axis], size);
    }

    fn anchor(&mut self, place: usize, room: HudArea, is_screen: bool) {
        let (node, axis) = (&self.tree.nodes[place], self.axis);
        let (rect, start, room) = (node.rect(), room.corner[axis], room.size[axis]);
        if node.parts.is_group() {
            return self.put(place, start, room);
        }
        let (length, share) = (rect.length(axis), rect.anchor.share()[axis]);
        let margin = SCREEN_MARGIN * f32::from(is_screen && rect.offset.is_none() && length != Length::Fill);
        // Text that is moved inwards wraps at the far edge all the same.
        let moved = rect.offset.map_or(0.0, |offset| (offset[axis] * (1.0 - 2.0 * share)).max(0.0));
        let size =
            self.size_in(place, if length == Length::Auto { (room - 2.0 * margin - moved).max(0.0) } else { room });
        let margin = margin.min((room - size).max(0.0) / 2.0);
        self.put(place, start + margin + (room - 2.0 * margin - size) * share, size);
    }

    fn put_across(&mut self, place: usize, stack: HudStack, room: HudArea) {
        let (node, start, room) = (&self.tree.nodes[place], room.corner[self.axis], room.size[self.axis]);
        let is_stretched = self.axis == 0 && stack.align.is_none();
        let size = if is_stretched && node.rect().width == Length::Auto { room } else { self.size_in(place, room) };
        let side = node.parent.filter(|_| is_stretched).map_or(0.5, |parent| self.tree.nodes[parent].look.side);
        self.put(place, start + (room - size) * stack.align.map_or(side, Align::share), size);
    }

    fn line_up(&mut self, parent: usize, stack: HudStack, room: HudArea) {
        let (tree, axis) = (self.tree, self.axis);
        let children = tree.children(Some(parent));
        let free = (room.size[axis] - stack.gap * (children.clone().count() as f32 - 1.0)).max(0.0);
        let fills = |place: usize| tree.nodes[place].rect().length(axis) == Length::Fill;
        let narrows = |pass: &Self, place: usize| axis == 0 && pass.placed[place].can_narrow;
        let (mut fixed, mut narrowing, mut fillers) = (0.0, 0.0, 0.0);
        for place in children.clone() {
            match () {
                () if fills(place) => fillers += 1.0,
                () if narrows(self, place) => narrowing += self.placed[place].wanted.x,
                () => fixed += self.size_in(place, free),
            }
        }
        let squeeze = if narrowing > 0.0 { ((free - fixed) / narrowing).clamp(0.0, 1.0) } else { 1.0 };
        let spare = free - fixed - narrowing * squeeze;
        let mut start = room.corner[axis] + if fillers > 0.0 { 0.0 } else { spare * stack.justify.share() };
        for place in children {
            let size = match () {
                () if fills(place) => spare.max(0.0) / fillers,
                () if narrows(self, place) => self.placed[place].wanted.x * squeeze,
                () => self.size_in(place, free),
            };
            self.put(place, start, size);
            start += size + stack.gap;
        }
    }
}
