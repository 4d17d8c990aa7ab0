//! Rectangles on the screen.

use glam::Vec2;

use crate::node::Node;
use crate::typesetter::TextSize;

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

    pub(crate) fn intersection(self, other: Self) -> Self {
        let corner = self.corner.max(other.corner);
        Self { corner, size: (self.end().min(other.end()) - corner).max(Vec2::ZERO) }
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.intersection(other).size.min_element() > 0.0
    }

    /// Places an area of `size` below this one, or above it if there is no room, and keeps it on the screen.
    pub(crate) fn beside(self, size: Vec2, gap: f32, screen: Vec2) -> Self {
        let below = self.end().y + gap;
        let top = if below + size.y <= screen.y { below } else { self.corner.y - gap - size.y };
        Self { corner: Vec2::new(self.center().x - size.x / 2.0, top).min(screen - size).max(Vec2::ZERO), size }
    }

    pub(crate) fn scaled(self, by: f32) -> Self {
        Self { corner: self.corner * by, size: self.size * by }
    }

    /// Insets each side by `by`. The size never becomes negative.
    pub(crate) fn shrunk(self, by: Vec2) -> Self {
        self.fit((self.size - 2.0 * by).max(Vec2::ZERO), Vec2::splat(0.5))
    }

    /// Aligns an area of `size` within this one. `share` runs from 0 at the top left to 1 at the bottom right.
    pub(crate) fn fit(self, size: Vec2, share: Vec2) -> Self {
        Self { corner: self.corner + (self.size - size) * share, size }
    }
}

/// One element's computed layout, in points.
#[derive(Clone, Copy, Default)]
pub(crate) struct Placed {
    pub area: HudArea,
    pub text: TextSize,
    /// The width of its text on one line.
    pub label_width: f32,
    /// Pixels per point.
    pub scale: f32,
    /// Whether the element follows an object that is not visible. Its descendants are then hidden too.
    pub is_hidden: bool,
    /// The largest scroll offset. `scrolled` is the current one.
    pub reach: Vec2,
    pub scrolled: Vec2,
}

impl Placed {
    /// The padding between the side of a field's box and its text, in points.
    pub const FIELD_PADDING: f32 = 10.0;

    pub fn pixels(&self) -> HudArea {
        self.area.scaled(self.scale)
    }

    /// Returns the width that a field's box gives up so that its label need not wrap. It is at most half of the box.
    fn squeeze(&self, node: &Node) -> f32 {
        let is_labelled_box = node.has_field() && node.parts.text.is_some() && node.children.is_empty();
        let lack = self.label_width + node.handle().x + 2.0 * node.padding().x - self.area.size.x;
        node.handle_size().filter(|_| is_labelled_box).map_or(0.0, |size| lack.clamp(0.0, size.x / 2.0))
    }

    /// Returns the visible area for its text and children.
    pub fn content(&self, node: &Node) -> HudArea {
        let inner = self.area.shrunk(node.padding());
        HudArea {
            size: (inner.size - Vec2::X * (node.handle().x - self.squeeze(node)) - node.gutter()).max(Vec2::ZERO),
            ..inner
        }
    }

    /// Returns the area in which its text and children are laid out. If it scrolls, this is larger than `content`.
    pub fn room(&self, node: &Node) -> HudArea {
        let content = self.content(node);
        HudArea { corner: content.corner - self.scrolled, size: content.size + self.reach }
    }

    /// The track and the thumb of its scroll bar, if it can scroll along this axis.
    pub fn scroll_bar(&self, node: &Node, axis: usize) -> Option<[HudArea; 2]> {
        const SHORTEST: f32 = 24.0;

        let reach = Some(self.reach[axis]).filter(|&reach| reach > 0.0)?;
        let mut track = self.content(node);
        track.corner[1 - axis] = track.end()[1 - axis];
        track.size[1 - axis] = Node::GUTTER;
        let (mut size, length) = (track.size, track.size[axis]);
        size[axis] = (length * length / (length + reach)).max(SHORTEST).min(length);
        Some([track, track.fit(size, Vec2::splat(self.scrolled[axis] / reach))])
    }

    /// Returns the area of its switch, slider track or box. A track or a box with no label takes the full width.
    pub fn handle(&self, node: &Node) -> HudArea {
        let (inner, size) = (self.area.shrunk(node.padding()), node.handle_size().unwrap_or_default());
        let size = match node.parts.text {
            _ if node.parts.toggle.is_some() => size,
            None => size.with_x(inner.size.x),
            Some(_) => size.with_x((size.x - self.squeeze(node)).min(inner.size.x)),
        };
        inner.fit(size, Vec2::new(1.0, 0.5))
    }

    /// Returns the area for the text in its box.
    pub fn field(&self, node: &Node) -> HudArea {
        self.handle(node).shrunk(Vec2::X * Self::FIELD_PADDING)
    }

    /// The line that the middle of a slider's knob moves along.
    pub fn travel(&self, node: &Node) -> HudArea {
        self.handle(node).shrunk(Vec2::splat(Node::TRACK.y / 2.0))
    }
}
