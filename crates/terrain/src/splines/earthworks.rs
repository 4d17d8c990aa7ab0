//! Earthworks: the cut and fill that roads, rivers and foundations apply to one terrain, in its local space.
//!
//! Each short piece gives every sample near it a lowest and a highest allowed height, from banks that slope up and down
//! from its edge. The ground is clamped between those. The order of the pieces doesn't matter, so junctions and
//! hairpins need no special handling.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::pools::Pool;
use crate::paged::Painted;
use crate::rect::{extent_of, overlap};
use crate::sampling::Request;

/// The farthest, in metres, that a bank extends from an edge. It steepens to meet the ground within that distance.
const BANK_REACH: f64 = 40.0;
/// The least height of a river's banks above its water, in metres.
pub(super) const FREEBOARD: f64 = 0.35;
/// The cell size of the spatial hash in which pieces are looked up, in metres.
const SQUARE: f64 = 32.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Road,
    /// `fall` is the steepest slope just upstream, in metres per metre.
    River {
        depth: f64,
        fall: f64,
        has_banks: bool,
    },
    /// A rectangle, as long as its piece.
    Foundation,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Piece {
    pub shape: Shape,
    /// The ends of the centre line. A river flows from the first to the second.
    pub ends: [DVec3; 2],
    pub half_width: f64,
    /// The slope of the banks, in metres per metre.
    pub bank: f64,
    pub clearance: f64,
}

/// A point, measured from a piece.
struct Offset {
    /// The distance from the centre line.
    distance: f64,
    /// The signed distance from the edge, which is negative inside.
    outside: f64,
    /// The height of the nearest point on the centre line.
    height: f64,
    /// How far the point lies before the piece's start, in metres.
    before: f64,
}

impl Piece {
    #[inline]
    fn measure(&self, point: DVec2) -> Offset {
        let (from, way) = (point - self.ends[0].xz(), (self.ends[1] - self.ends[0]).xz());
        let length = way.length().max(1e-9);
        let (along, across) = (from.dot(way) / length, from.perp_dot(way) / length);
        let nearest = along.clamp(0.0, length);
        let distance = DVec2::new(along - nearest, across).length();
        let outside = match self.shape {
            Shape::Foundation => {
                let beyond = DVec2::new((-along).max(along - length), across.abs() - self.half_width);
                beyond.max(DVec2::ZERO).length() + beyond.max_element().min(0.0)
            }
            _ => distance - self.half_width,
        };
        let height = self.ends[0].y + (self.ends[1].y - self.ends[0].y) * nearest / length;
        Offset { distance, outside, height, before: (-along).max(0.0) }
    }

    /// Returns a bank's height at a distance from its foot. It starts gently, and becomes infinite at [`BANK_REACH`].
    #[inline]
    fn rise(&self, metres: f64) -> f64 {
        let metres = metres.max(0.0);
        let room = 1.0 - (metres / BANK_REACH).powi(4);
        if room > 0.0 { self.bank * metres * metres / (metres + 0.5) / room } else { f64::INFINITY }
    }

    fn extent(&self, margin: f64) -> [DVec2; 2] {
        let [low, high] = extent_of(self.ends.map(|end| end.xz()));
        [low - self.half_width - margin, high + self.half_width + margin]
    }

    /// Returns the piece's weight in the height of a road's surface. Averaging along the road keeps the surface level
    /// from side to side, even in bends, and blends the roads at a junction.
    #[inline]
    fn weight(&self, distance: f64, shoulder: f64) -> f64 {
        let near = (1.0 - (distance / (self.half_width + 2.0 * shoulder)).powi(2)).max(0.0);
        near * near * self.ends[0].xz().distance(self.ends[1].xz())
    }
}

/// A run of consecutive pieces. Moving one point of a spline changes only the stretches beside it.
pub(super) struct Stretch {
    pieces: Vec<Piece>,
    layer: String,
    extent: [DVec2; 2],
    /// The lowest and highest height that the stretch can give the ground, in metres.
    range: [f32; 2],
    hash: u64,
}

impl Stretch {
    /// `shoulder` is as for [`Earthworks::new`].
    pub fn new(pieces: Vec<Piece>, layer: &str, shoulder: f64) -> Self {
        let (mut hasher, mut range) = (FxHasher::default(), [f32::MAX, f32::MIN]);
        layer.hash(&mut hasher);
        for Piece { shape, ends, half_width, bank, clearance } in &pieces {
            let (kind, depth, fall) = match *shape {
                Shape::Road => (0.0, 0.0, 0.0),
                Shape::River { depth, fall, has_banks } => (1.0 + f64::from(has_banks), depth, fall),
                Shape::Foundation => (3.0, 0.0, 0.0),
            };
            let numbers =
                ends.iter().flat_map(DVec3::to_array).chain([kind, depth, fall, *half_width, *bank, *clearance]);
            numbers.for_each(|number| number.to_bits().hash(&mut hasher));
            let [low, high] = [ends[0].y.min(ends[1].y) - depth, ends[0].y.max(ends[1].y) + FREEBOARD];
            range = [range[0].min((low as f32).next_down()), range[1].max((high as f32).next_up())];
        }
        let extent = extent_of(pieces.iter().flat_map(|piece| {
            piece.extent(BANK_REACH + 2.0 * shoulder).into_iter().chain(piece.extent(piece.clearance))
        }));
        Self { pieces, layer: layer.to_owned(), extent, range, hash: hasher.finish() }
    }
}

#[derive(Default)]
pub(crate) struct Earthworks {
    stretches: Vec<Stretch>,
    pools: Vec<Pool>,
    shoulder: f64,
    layers: Vec<String>,
    /// A spatial hash of the stretches that overlap each square.
    squares: OnceLock<FxHashMap<IVec2, Vec<u32>>>,
}

/// The constraints that nearby pieces put on one sample's height.
#[derive(Clone, Copy)]
struct HeightConstraints {
    /// The lowest and highest that the banks of roads and foundations allow.
    banks: [f64; 2],
    /// The weighted sum of the heights of roads, and the sum of those weights.
    road: DVec2,
    /// The metres outside the nearest road.
    off_road: f64,
    /// The metres outside the nearest foundation, and that foundation's height.
    foundation: (f64, f64),
    /// The lowest that a river's banks allow, and the highest that its bed does.
    river: [f64; 2],
}

impl HeightConstraints {
    const FREE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
    const NONE: Self = Self {
        banks: Self::FREE,
        road: DVec2::ZERO,
        off_road: f64::MAX,
        foundation: (f64::MAX, 0.0),
        river: Self::FREE,
    };

    #[inline]
    fn add(&mut self, piece: &Piece, &Offset { distance, outside, height, before }: &Offset, shoulder: f64) {
        match piece.shape {
            Shape::River { depth, fall, has_banks } => {
                if has_banks {
                    let crest = 2.0 * shoulder + FREEBOARD / piece.bank;
                    self.river[0] = self.river[0].max(height + FREEBOARD - piece.rise(outside - crest));
                }
                let bed = if outside < 0.0 {
                    depth * ((distance / piece.half_width).powi(2) - 1.0)
                } else {
                    piece.rise(outside + 0.3)
                };
                // Without `fall * before`, the bed of a lower piece would undercut the waterfall above it.
                self.river[1] = self.river[1].min(height + bed + fall * before);
                return;
            }
            Shape::Road => {
                self.road += DVec2::new(height, 1.0) * piece.weight(distance, shoulder);
                self.off_road = self.off_road.min(outside);
            }
            Shape::Foundation if outside < self.foundation.0 => self.foundation = (outside, height),
            Shape::Foundation => {}
        }
        let rise = piece.rise(outside - shoulder);
        self.banks = [self.banks[0].max(height - rise), self.banks[1].min(height + rise)];
    }

    fn apply(&self, sculpted: f64, shoulder: f64) -> f64 {
        let [low, high] = self.banks;
        let ground = sculpted.max(self.river[0]);
        let mut ground = if low > high { (low + high) / 2.0 } else { ground.clamp(low, high) };
        let road = (self.road.y > 0.0).then(|| (self.off_road, self.road.x / self.road.y));
        for (outside, height) in road.into_iter().chain([self.foundation]) {
            ground += (height - ground) * (2.0 - outside / shoulder).clamp(0.0, 1.0);
        }
        ground.min(self.river[1])
    }
}

impl Earthworks {
    /// `shoulder` is the width of the level ground beside a road, in metres. If it is more than a cell's diagonal,
    /// every triangle that the road touches is level.
    pub(super) fn new(stretches: Vec<Stretch>, pools: Vec<Pool>, shoulder: f64) -> Self {
        let mut layers: Vec<_> = stretches.iter().map(|it| it.layer.clone()).filter(|name| !name.is_empty()).collect();
        layers.sort();
        layers.dedup();
        Self { stretches, pools, shoulder, layers, squares: OnceLock::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.stretches.is_empty() && self.pools.is_empty()
    }

    /// Returns the names of the layers that the earthworks paint.
    pub fn layers(&self) -> &[String] {
        &self.layers
    }

    pub fn range(&self) -> [f32; 2] {
        widest(self.stretches.iter())
    }

    /// Returns the rectangles in X and Z in which two sets of earthworks may differ.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = [DVec2; 2]> {
        let only_in = |one: &'a Self, another: &'a Self| {
            let known: FxHashSet<_> = another.stretches.iter().map(|it| it.hash).collect();
            let pools = one.pools.iter().filter(|it| !another.pools.contains(it)).map(Pool::extent);
            one.stretches.iter().filter(move |it| !known.contains(&it.hash)).map(|it| it.extent).chain(pools)
        };
        only_in(self, other).chain(only_in(other, self))
    }

    /// Returns the stretches that overlap a rectangle, in their stored order.
    fn within(&self, place: [DVec2; 2]) -> Vec<&Stretch> {
        let [first, last] = place.map(square_of);
        let count = (last.as_i64vec2() - first.as_i64vec2() + 1).element_product();
        let mut found: Vec<u32> = match count < self.stretches.len() as i64 / 8 {
            true => squares_from(first, last).flat_map(|square| self.in_square(square)).copied().collect(),
            false => (0..self.stretches.len() as u32)
                .filter(|it| overlap(self.stretches[*it as usize].extent, place))
                .collect(),
        };
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|index| &self.stretches[index as usize]).filter(|it| overlap(it.extent, place)).collect()
    }

    fn in_square(&self, square: IVec2) -> &[u32] {
        let squares = self.squares.get_or_init(|| {
            let mut squares = FxHashMap::<_, Vec<_>>::default();
            for (index, Stretch { extent: [low, high], .. }) in (0..).zip(&self.stretches) {
                squares_from(square_of(*low), square_of(*high))
                    .for_each(|square| squares.entry(square).or_default().push(index));
            }
            squares
        });
        squares.get(&square).map_or(&[], Vec::as_slice)
    }

    fn pieces_near(&self, point: DVec2) -> impl Iterator<Item = &Piece> {
        let found = if self.is_empty() { &[] } else { self.in_square(square_of(point)) };
        found.iter().flat_map(|index| &self.stretches[*index as usize].pieces)
    }

    pub fn reach_into(&self, place: [DVec2; 2]) -> bool {
        !self.is_empty() && !self.within(place).is_empty()
    }

    pub fn may_reach(&self, point: DVec2) -> bool {
        self.pieces_near(point).next().is_some()
    }

    /// Whether scatter is cleared from a point. Scatter with a collider of `radius` is also cleared from the pieces'
    /// `clearance`.
    pub fn clears(&self, point: DVec2, radius: Option<f64>) -> bool {
        self.pieces_near(point)
            .any(|piece| piece.measure(point).outside < radius.map_or(0.0, |radius| radius + piece.clearance))
    }

    /// Whether a point is under a `Water`.
    pub fn floods(&self, point: DVec3) -> bool {
        self.pools.iter().any(|pool| pool.holds(point))
    }

    /// The height of a road's surface.
    pub(super) fn road_height(&self, point: DVec2) -> Option<f64> {
        let mut constraints = HeightConstraints::NONE;
        self.pieces_near(point).for_each(|piece| constraints.add(piece, &piece.measure(point), self.shoulder));
        (constraints.road.y > 0.0).then(|| constraints.road.x / constraints.road.y)
    }

    /// Reshapes and paints the samples of a request. Returns the lowest and highest height, in metres, that the
    /// earthworks can give the ground there at any level. `layer_of` looks a name up in the palette.
    pub fn apply(
        &self,
        request: Request,
        heights: &mut [f32],
        paint: &mut [Painted],
        layer_of: &dyn Fn(&str) -> Option<u8>,
    ) -> [f32; 2] {
        let Request { grid, level, first, side } = request;
        let stretches = self.within([first, first + side - 1].map(|at| grid.place(at, level)));
        if stretches.is_empty() {
            return widest(stretches.into_iter());
        }
        let (mut constraints, mut covers) =
            (vec![HeightConstraints::NONE; heights.len()], vec![(0.0, 0); heights.len()]);
        let blur = 0.7 * grid.cell_at(level).max_element();
        for stretch in &stretches {
            let layer = layer_of(&stretch.layer);
            for piece in &stretch.pieces {
                let reach = BANK_REACH + 2.0 * self.shoulder;
                let [low, high] = piece.extent(reach).map(|corner| grid.sample_at(corner) / f64::from(1u32 << level));
                let (from, to) = (low.ceil().as_ivec2().max(first), high.floor().as_ivec2().min(first + side - 1));
                for at in squares_from(from, to) {
                    let (index, offset) =
                        ((at - first).dot(IVec2::new(1, side)) as usize, piece.measure(grid.place(at, level)));
                    if offset.outside >= reach {
                        continue;
                    }
                    constraints[index].add(piece, &offset, self.shoulder);
                    // The paint is the fraction of the sample's width that the piece covers, so far roads fade instead
                    // of breaking up.
                    let verge = if let Shape::River { .. } = piece.shape { 0.9 } else { 0.0 };
                    let covered =
                        ((blur + verge - offset.outside).min(2.0 * (piece.half_width + verge)) / (2.0 * blur)).min(1.0);
                    if let Some(layer) = layer.filter(|_| covered > covers[index].0) {
                        covers[index] = (covered, layer);
                    }
                }
            }
        }
        for (((height, paint), constraints), (covered, layer)) in
            heights.iter_mut().zip(paint).zip(constraints).zip(covers)
        {
            *height = constraints.apply((*height).into(), self.shoulder) as f32;
            if covered > 0.0 {
                *paint = paint.with_more(layer, covered as f32, 0.5);
            }
        }
        widest(stretches.into_iter())
    }
}

fn widest<'a>(stretches: impl Iterator<Item = &'a Stretch>) -> [f32; 2] {
    stretches.fold([f32::MAX, f32::MIN], |[low, high], it| [low.min(it.range[0]), high.max(it.range[1])])
}

fn square_of(point: DVec2) -> IVec2 {
    (point / SQUARE).floor().as_ivec2()
}

fn squares_from(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}
