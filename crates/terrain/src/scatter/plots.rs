//! Plots: the pieces in which scatter is uploaded to the GPU, each thinned out according to its distance.
//!
//! Where instances are only a few pixels apart, three in four are dropped for each doubling of the distance, and the
//! rest are drawn wider (Cook and others, "Stochastic Simplification of Aggregate Detail", 2007). So a view's cost
//! depends on its pixels, however far the forest extends.

use glam::{DVec2, UVec2, Vec3Swizzles};
use orogen_scene::Aabb;

use super::{Instance, Placer};
use crate::Region;
use crate::noise::hash;
use crate::rect::CORNERS;

/// A square of the quadtree over a scatter's sites.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Plot {
    /// The plot holds one site from each square of 2^`level` × 2^`level` sites, picked from those that its children
    /// hold.
    pub level: u32,
    /// Its column and row among the plots of its level.
    pub at: [u32; 2],
    /// The [level of the terrain's pyramid](Placer::ground_level) that its instances stand on.
    pub ground_level: u32,
}

impl Plot {
    const SIDE: u32 = 32;
    /// The most instances in one plot.
    pub const CAPACITY: u32 = Self::SIDE * Self::SIDE;

    /// The sites at its north-west and south-east corners.
    fn corners(self) -> [DVec2; 2] {
        let side = f64::from(Self::SIDE) * f64::from(1u32 << self.level);
        [0.0, 1.0].map(|end| (UVec2::from(self.at).as_dvec2() + end) * side)
    }
}

/// Caches the bounding boxes that [`Placer::select`] computes, for later views and frames. It is valid until the ground
/// changes.
pub struct PlotTree {
    nodes: Vec<Node>,
    /// Whether to block on pages, as for [`Placer::bounds_of`].
    pub waits: bool,
}

#[derive(Clone, Copy, Default)]
struct Node {
    bounds: Option<Aabb>,
    /// The index of the first of the four children, or 0 until the node has been split.
    first_quarter: usize,
}

impl PlotTree {
    /// Returns an empty tree.
    pub fn new(waits: bool) -> Self {
        Self { nodes: Vec::new(), waits }
    }
}

impl Placer {
    /// The samples that a plot lies over.
    fn samples_of(&self, plot: Plot) -> Region {
        let [first, last] = plot.corners().map(|site| self.sample_of(site));
        Region { first: first.as_uvec2(), last: last.ceil().as_uvec2() }
    }

    /// Returns a bounding box of a plot's ground. If `waits` is false, this never blocks on a page, and the box may be
    /// looser.
    pub fn bounds_of(&self, plot: Plot, waits: bool) -> Aabb {
        let patches = self.surface.patches_around(self.samples_of(plot));
        self.cut_to(plot, patches.map(|patch| self.surface.drawn_bounds(patch, waits)).collect())
    }

    /// The part of a box that lies over a plot.
    fn cut_to(&self, plot: Plot, mut bounds: Aabb) -> Aabb {
        // A plot may be much smaller than a cell.
        let place = |site: DVec2| (self.surface.origin.xz() + self.sample_of(site) * self.surface.step.xz()).as_vec2();
        let [low, high] = plot.corners().map(place);
        (bounds.min.x, bounds.min.z) = (low.x, low.y);
        (bounds.max.x, bounds.max.z) = (bounds.max.x.min(high.x), bounds.max.z.min(high.y));
        bounds
    }

    /// Whether its terrain [is paged](crate::TerrainSurface::is_paged).
    pub fn is_paged(&self) -> bool {
        self.surface.is_paged()
    }

    /// Whether a plot depends on a region of samples. Slopes read samples past the plot's edges.
    pub fn depends_on(&self, plot: Plot, changed: Region) -> bool {
        self.samples_of(plot).overlaps(changed.grown(self.reach().max(1 << plot.ground_level)))
    }

    fn root(&self) -> Plot {
        let sites = self.site_of((self.surface.size() - 1).as_dvec2()).max_element();
        Plot { level: (sites / f64::from(Plot::SIDE)).log2().ceil().min(26.0) as u32, at: [0; 2], ground_level: 0 }
    }

    /// Calls `each` with every selected plot, its bounding box and its distance. The plots don't overlap. `distance_to`
    /// gives the distance to a box, or `None` to cull it. Level 0 is used up to twice `thins_from`, and each further
    /// level twice as far as the one before.
    pub fn select(
        &self,
        tree: &mut PlotTree,
        thins_from: f32,
        distance_to: &impl Fn(&Aabb) -> Option<f32>,
        each: &mut impl FnMut(Plot, &Aabb, f32),
    ) {
        let (nodes, cells) = (&mut tree.nodes, self.surface.size() - 1);
        nodes.resize(nodes.len().max(1), Node::default());
        let mut plots = vec![(self.root(), 0, self.surface.bounds())];
        while let Some((plot, node, around)) = plots.pop() {
            // Test with the parent's height range first. That culls most plots, and is much cheaper than finding their
            // heights.
            let may_show =
                || self.samples_of(plot).first.cmplt(cells).all() && distance_to(&self.cut_to(plot, around)).is_some();
            if nodes[node].bounds.is_none() && may_show() {
                nodes[node].bounds = Some(self.bounds_of(plot, tree.waits));
            }
            let Some(bounds) = nodes[node].bounds else { continue };
            match distance_to(&bounds) {
                Some(distance) if plot.level > 0 && distance < thins_from * (1u32 << plot.level) as f32 => {
                    if nodes[node].first_quarter == 0 {
                        nodes[node].first_quarter = nodes.len();
                        nodes.extend([Node::default(); 4]);
                    }
                    let quarter = |(corner, node): (UVec2, usize)| {
                        let at = (UVec2::from(plot.at) * 2 + corner).into();
                        (Plot { level: plot.level - 1, at, ..plot }, node, bounds)
                    };
                    plots.extend(CORNERS.into_iter().zip(nodes[node].first_quarter..).map(quarter));
                }
                Some(distance) => each(plot, &bounds, distance),
                None => {}
            }
        }
    }

    /// Picks the quarter whose instance represents a square of sites, at a level above 0.
    fn pick(&self, square: UVec2, level: u32) -> UVec2 {
        square * 2 + CORNERS[(hash(square.as_ivec2(), self.seed() ^ level << 24) >> 30) as usize]
    }

    /// Returns a plot's instances.
    pub fn instances(&self, plot: Plot) -> Vec<Instance> {
        let (first, top) = (UVec2::from(plot.at) * Plot::SIDE, self.root().level);
        let in_square = |square: UVec2| {
            let site = (1..=plot.level).rev().fold(square, |square, level| self.pick(square, level));
            let stands_for = |level: &u32| self.pick(site >> *level, *level) == site >> (level - 1);
            let instance = self.instance_on(site, plot.ground_level)?;
            Some(Instance {
                rank: (plot.level + 1..=top.max(8)).take_while(stands_for).last().unwrap_or(plot.level),
                ..instance
            })
        };
        Region { first, last: first + Plot::SIDE - 1 }.samples().filter_map(in_square).collect()
    }
}
