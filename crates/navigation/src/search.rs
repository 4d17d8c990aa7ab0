//! The shortest paths to one goal.
//!
//! This is reverse resumable A* (Silver, "Cooperative Pathfinding", 2005). It starts at the goal and runs towards the
//! agent that asks. Settled nodes stay valid, so the next agent often finds its answer already there. The nodes are
//! points along the portals. Polygons differ too much in size for their centres to give useful distances.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mesh::{Mesh, Portal, Spot};

/// A node id: the portal's index times [`Portal::MOST_POINTS`], plus the index of a point on it.
type Node = u32;

const GOAL: Node = Node::MAX;

#[derive(Clone, Copy)]
struct Label {
    /// The cost of the path from this node to the goal.
    cost: f32,
    /// The next node on that path. `via` is the polygon between the two.
    next: Node,
    via: u32,
    is_settled: bool,
}

const UNREACHED: Label = Label { cost: f32::INFINITY, next: GOAL, via: 0, is_settled: false };

pub(crate) enum Progress {
    /// The first node of the path.
    Found(Node),
    /// The search needs these tiles, the most urgent first. An empty list means that the step's budget is spent.
    Needs(Vec<IVec2>),
    NoWay,
}

/// A path's crossing of a portal, from one polygon into another.
#[derive(Clone, Copy)]
pub(crate) struct Gate {
    /// The portal's left and right ends.
    pub ends: [DVec3; 2],
    /// The point on the portal that the search chose.
    pub point: DVec3,
    pub into: usize,
}

pub(crate) struct Search {
    pub goal: Spot,
    labels: FxHashMap<usize, [Label; Portal::MOST_POINTS]>,
    /// The open list, ordered by the bits of each node's cost plus heuristic, which sort as the numbers do.
    open: BinaryHeap<Reverse<(u32, Node)>>,
    is_started: bool,
    /// The heuristic: the point that it measures to, and its cost per metre.
    towards: (DVec3, f32),
    /// The tiles that the search has touched. It is out of date when one of them changes.
    pub tiles: FxHashSet<IVec2>,
}

fn split(node: Node) -> (usize, usize) {
    (node as usize / Portal::MOST_POINTS, node as usize % Portal::MOST_POINTS)
}

fn point_of(mesh: &Mesh, node: Node) -> DVec3 {
    mesh.portals[split(node).0].point(split(node).1)
}

impl Search {
    pub fn new(mesh: &Mesh, goal: Spot) -> Self {
        let (labels, open, is_started) = Default::default();
        let tiles = FxHashSet::from_iter([mesh.polygons[goal.polygon].tile]);
        Self { goal, labels, open, is_started, towards: (goal.point, 1.0), tiles }
    }

    fn label(&self, node: Node) -> Label {
        self.labels.get(&split(node).0).map_or(UNREACHED, |labels| labels[split(node).1])
    }

    fn priority((towards, weight): (DVec3, f32), cost: f32, point: DVec3) -> u32 {
        (cost + weight * point.xz().distance(towards.xz()) as f32).to_bits()
    }

    /// Returns the cost and the first node of the cheapest path found so far from a spot.
    fn best_from(&self, mesh: &Mesh, from: Spot) -> Option<(f32, Node)> {
        let polygon = &mesh.polygons[from.polygon];
        let mut best = (from.polygon == self.goal.polygon)
            .then(|| (polygon.cost * from.point.distance(self.goal.point) as f32, GOAL));
        for (id, labels) in polygon.portals.iter().filter_map(|id| Some((*id, self.labels.get(id)?))) {
            let portal = &mesh.portals[id];
            for (index, label) in labels[..portal.points].iter().enumerate() {
                let cost = label.cost + polygon.cost * from.point.distance(portal.point(index)) as f32;
                if cost < best.map_or(f32::INFINITY, |best| best.0) {
                    best = Some((cost, (id * Portal::MOST_POINTS + index) as Node));
                }
            }
        }
        best
    }

    /// Returns the first node of a good path from a spot, if the search has already been there.
    pub fn known_from(&self, mesh: &Mesh, from: Spot) -> Option<Node> {
        let (_, node) = self.best_from(mesh, from)?;
        (node == GOAL || self.label(node).is_settled).then_some(node)
    }

    /// Resumes the search until it has the best path from a spot. `weight` is the heuristic's cost per metre, and paths
    /// that cost over `limit` are not explored. Each settled node takes one from `budget`.
    pub fn run(&mut self, mesh: &Mesh, from: Spot, [weight, limit]: [f32; 2], budget: &mut usize) -> Progress {
        if *budget == 0 {
            return Progress::Needs(Vec::new());
        }
        if self.towards.1 != weight || self.towards.0.distance(from.point) > mesh.profile.radius.into() {
            self.aim(mesh, (from.point, weight));
            *budget = budget.saturating_sub(self.open.len() / 8).max(1);
        }
        if !self.is_started {
            let missing =
                Vec::from_iter(mesh.polygons[self.goal.polygon].neighbouring_tiles().filter(|it| !mesh.has(*it)));
            if !missing.is_empty() {
                return Progress::Needs(missing);
            }
            self.is_started = true;
            self.spread(mesh, self.goal.polygon, GOAL, self.goal.point, 0.0);
        }
        let mut best = self.best_from(mesh, from);
        while let Some(&Reverse((priority, node))) = self.open.peek() {
            if f32::from_bits(priority) >= best.map_or(limit, |(cost, _)| cost) {
                break;
            }
            let (label, portal) = (self.label(node), &mesh.portals[split(node).0]);
            if !label.is_settled && (*budget == 0 || Self::missing_at(mesh, node).next().is_some()) {
                return Progress::Needs(if *budget == 0 { Vec::new() } else { self.next_tiles(mesh, priority) });
            }
            self.open.pop();
            if label.is_settled {
                continue;
            }
            *budget -= 1;
            self.labels.entry(split(node).0).and_modify(|labels| labels[split(node).1].is_settled = true);
            for polygon in portal.polygons.into_iter().filter(|polygon| *polygon as u32 != label.via) {
                self.spread(mesh, polygon, node, point_of(mesh, node), label.cost);
            }
            if portal.polygons.contains(&from.polygon) {
                best = self.best_from(mesh, from);
            }
        }
        best.map_or(Progress::NoWay, |(_, node)| Progress::Found(node))
    }

    fn aim(&mut self, mesh: &Mesh, towards: (DVec3, f32)) {
        self.towards = towards;
        let entries = std::mem::take(&mut self.open).into_iter().map(|Reverse((_, node))| (node, self.label(node)));
        let open = entries.filter(|(_, label)| !label.is_settled);
        self.open =
            open.map(|(node, it)| Reverse((Self::priority(towards, it.cost, point_of(mesh, node)), node))).collect();
    }

    fn missing_at(mesh: &Mesh, node: Node) -> impl Iterator<Item = IVec2> {
        let polygons = mesh.portals[split(node).0].polygons.into_iter().map(|polygon| &mesh.polygons[polygon]);
        polygons.flat_map(|polygon| polygon.neighbouring_tiles()).filter(|tile| !mesh.has(*tile))
    }

    /// Returns the missing tiles of the nodes near the front of the open list.
    fn next_tiles(&self, mesh: &Mesh, priority: u32) -> Vec<IVec2> {
        let last = (f32::from_bits(priority) + 0.3 * mesh.profile.tile_side() as f32).to_bits();
        let mut next = Vec::from_iter(self.open.iter().map(|entry| entry.0).filter(|(priority, _)| *priority <= last));
        next.sort_unstable();
        next.into_iter().flat_map(|(_, node)| Self::missing_at(mesh, node)).collect()
    }

    /// Relaxes the nodes around the polygon `via`, with the path through it to `next`, which is at `point`.
    fn spread(&mut self, mesh: &Mesh, via: usize, next: Node, point: DVec3, cost: f32) {
        let polygon = &mesh.polygons[via];
        self.tiles.extend(polygon.neighbouring_tiles().chain([polygon.tile]));
        let is_one_way = polygon.link.is_some_and(|link| link.settings.one_way);
        for &id in &polygon.portals[..if is_one_way { 1 } else { polygon.portals.len() }] {
            let (portal, labels) = (&mesh.portals[id], self.labels.entry(id).or_insert([UNREACHED; _]));
            for (index, label) in
                labels[..portal.points].iter_mut().enumerate().filter(|(_, it)| it.cost > cost && !it.is_settled)
            {
                let at = portal.point(index);
                let cost = cost + polygon.cost * at.distance(point) as f32;
                if cost < label.cost {
                    *label = Label { cost, next, via: via as u32, is_settled: false };
                    let node = (id * Portal::MOST_POINTS + index) as Node;
                    self.open.push(Reverse((Self::priority(self.towards, cost, at), node)));
                }
            }
            if polygon.link.is_some() {
                self.tiles.extend(portal.polygons.map(|polygon| mesh.polygons[polygon].tile));
            }
        }
    }

    /// Returns the gates of the path that leaves a polygon by the node `first`.
    pub fn gates<'a>(&'a self, mesh: &'a Mesh, mut polygon: usize, first: Node) -> impl Iterator<Item = Gate> + 'a {
        let nodes = std::iter::successors(Some(first), |node| Some(self.label(*node).next));
        nodes.take_while(|node| *node != GOAL).filter_map(move |node| {
            let (portal, into) = (&mesh.portals[split(node).0], self.label(node).via as usize);
            let ends = if into == portal.polygons[1] { portal.ends } else { [portal.ends[1], portal.ends[0]] };
            // A path may touch a portal without crossing it.
            (std::mem::replace(&mut polygon, into) != into).then(|| Gate { ends, point: point_of(mesh, node), into })
        })
    }
}
