//! Rectangles on the screen.

use glam::Vec2;

use crate::node::Node;
use crate::typesetter::Block;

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
