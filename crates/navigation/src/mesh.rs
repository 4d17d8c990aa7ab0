//! The navigation mesh: convex polygons, joined by portals within tiles, between tiles and along links.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, IVec2, U16Vec3, Vec3Swizzles};
use indexmap::IndexMap;
use orogen_core::GameObject;
use rustc_hash::{FxBuildHasher, FxHashMap};
use slab::Slab;
use smallvec::SmallVec;

use crate::link::PlacedLink;
use crate::profile::{Profile, TILE_CELLS};
use crate::tile::TileMesh;

/// The offset from a tile to its neighbour on each side. The indices of opposite sides differ in their lowest bit.
const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

#[derive(Default)]
pub(crate) struct Polygon {
    /// The corners, with the inside to the left of each edge. A link has none.
    pub corners: SmallVec<[DVec3; 6]>,
    bounds: [DVec2; 2],
    pub cost: f32,
    pub tile: IVec2,
    /// A bit for each side of its tile on which it has an edge.
    sides: u8,
    /// The indices of its portals. A link has two: its start and then its end.
    pub portals: SmallVec<[usize; 6]>,
    pub link: Option<PlacedLink>,
}

pub(crate) struct Portal {
    pub polygons: [usize; 2],
    /// The left and right ends, as seen going from the first polygon to the second.
    pub ends: [DVec3; 2],
    /// The number of search nodes along the portal.
    pub points: usize,
}

impl Portal {
    pub const MOST_POINTS: usize = 8;

    #[inline]
    pub fn point(&self, index: usize) -> DVec3 {
        self.ends[0].lerp(self.ends[1], index as f64 / (self.points - 1).max(1) as f64)
    }
}

/// A point on a polygon.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub polygon: usize,
    pub point: DVec3,
}

/// A polygon's edge on the side of its tile.
#[derive(Clone, Copy)]
struct BorderEdge {
    polygon: usize,
    /// The cells along that side at which the edge starts and ends. `ends` has the same points in the world.
    cells: [u16; 2],
    ends: [DVec3; 2],
}

impl BorderEdge {
    fn at(&self, cell: f64) -> DVec3 {
        let [start, end] = self.cells.map(f64::from);
        self.ends[0].lerp(self.ends[1], (cell - start) / (end - start))
    }

    /// Returns the range of cells that two edges share, and their difference in height there, in metres.
    fn overlap(&self, other: &Self) -> Option<([f64; 2], f64)> {
        let [own, theirs] = [self.cells, other.cells].map(|[a, b]| [a.min(b), a.max(b)]);
        let [low, high] = [own[0].max(theirs[0]), own[1].min(theirs[1])].map(f64::from);
        (low < high).then(|| ([low, high], (self.at(0.5 * (low + high)).y - other.at(0.5 * (low + high)).y).abs()))
    }
}

pub(crate) struct Tile {
    polygons: Vec<usize>,
    borders: [Vec<BorderEdge>; 4],
    /// The fingerprint of the scenery that the tile was built from.
    pub fingerprint: u64,
    /// The last step in which a search used the tile.
    pub used: u64,
}

pub(crate) struct Mesh {
    pub profile: Profile,
    pub tiles: IndexMap<IVec2, Tile, FxBuildHasher>,
    pub polygons: Slab<Polygon>,
    pub portals: Slab<Portal>,
    /// The links whose ends have been looked up, each with its polygon if both ends are on the mesh.
    links: BTreeMap<GameObject, (PlacedLink, Option<usize>)>,
    /// The tiles whose connections have changed. Searches that went through them must be dropped.
    pub changed: Vec<IVec2>,
}

impl Polygon {
    fn edges(&self) -> impl Iterator<Item = [DVec3; 2]> + '_ {
        self.corners.iter().zip(self.corners.iter().cycle().skip(1)).map(|(from, to)| [*from, *to])
    }

    /// Returns the adjacent tiles on whose borders the polygon has an edge.
    pub fn neighbouring_tiles(&self) -> impl Iterator<Item = IVec2> + '_ {
        (0..4).filter(|side| self.sides >> side & 1 == 1).map(|side| self.tile + SIDES[side])
    }

    /// Returns the polygon's nearest point, as seen from above.
    fn nearest(&self, point: DVec2) -> Option<DVec3> {
        let first = *self.corners.first()?;
        let within = |[b, c]: [DVec3; 2]| {
            let (u, v, to) = ((b - first).xz(), (c - first).xz(), point - first.xz());
            let [s, t] = [to.perp_dot(v), u.perp_dot(to)].map(|area| area / u.perp_dot(v));
            (s >= 0.0 && t >= 0.0 && s + t <= 1.0).then(|| first + (b - first) * s + (c - first) * t)
        };
        let on_edge = |[from, to]: [DVec3; 2]| {
            let way = (to - from).xz();
            from.lerp(to, ((point - from.xz()).dot(way) / way.length_squared().max(1e-12)).clamp(0.0, 1.0))
        };
        let distance = |at: &DVec3| at.xz().distance_squared(point);
        let mut fan = self.corners[1..].windows(2).map(|pair| [pair[0], pair[1]]);
        fan.find_map(within).or_else(|| self.edges().map(on_edge).min_by(|a, b| distance(a).total_cmp(&distance(b))))
    }
}

impl Mesh {
    pub fn new(profile: Profile) -> Self {
        let (tiles, polygons, portals, links, changed) = Default::default();
        Self { profile, tiles, polygons, portals, links, changed }
    }

    pub fn has(&self, tile: IVec2) -> bool {
        self.tiles.contains_key(&tile)
    }

    fn join(&mut self, polygons: [usize; 2], ends: [DVec3; 2]) {
        /// The spacing of search nodes along a portal, in agent radii. Paths then come within about 1% of the shortest.
        const SPACING: f64 = 4.0;

        let gaps = (ends[0].distance(ends[1]) / (SPACING * f64::from(self.profile.radius))).ceil() as usize;
        let portal = self.portals.insert(Portal { polygons, ends, points: (gaps + 1).min(Portal::MOST_POINTS) });
        polygons.into_iter().for_each(|polygon| self.polygons[polygon].portals.push(portal));
    }

    /// Adds a tile, in place of any that is there.
    pub fn insert(&mut self, key: IVec2, built: &TileMesh, fingerprint: u64, now: u64) {
        self.remove(key);
        let (corner, cell) = (key.as_dvec2() * self.profile.tile_side(), f64::from(self.profile.cell()));
        let place = |at: U16Vec3| {
            (corner + at.xz().as_dvec2() * cell).extend((built.floor + f32::from(at.y) * built.rise).into()).xzy()
        };
        let mut tile = Tile { polygons: Vec::new(), borders: Default::default(), fingerprint, used: now };
        let mut open_edges = FxHashMap::default();
        for source in &built.polygons {
            let corners: SmallVec<_> = source.corners.iter().copied().map(place).collect();
            let bounds = corners
                .iter()
                .fold([DVec2::MAX, DVec2::MIN], |[low, high], it: &DVec3| [low.min(it.xz()), high.max(it.xz())]);
            let polygon =
                self.polygons.insert(Polygon { corners, bounds, cost: source.cost, tile: key, ..Polygon::default() });
            tile.polygons.push(polygon);
            for (&from, &to) in source.corners.iter().zip(source.corners.iter().cycle().skip(1)) {
                let is_on =
                    |side: &usize| [from, to].iter().all(|at| at.xz()[side / 2] == TILE_CELLS * (side % 2) as u16);
                if let Some(other) = open_edges.remove(&(to, from)) {
                    self.join([polygon, other], [to, from].map(place));
                } else if let Some(side) = (0..4).find(is_on) {
                    let cells = [from, to].map(|at| at.xz()[1 - side / 2]);
                    tile.borders[side].push(BorderEdge { polygon, cells, ends: [from, to].map(place) });
                    self.polygons[polygon].sides |= 1 << side;
                } else {
                    open_edges.insert((from, to), polygon);
                }
            }
        }
        for (side, own) in tile.borders.iter().enumerate() {
            let theirs = self.tiles.get(&(key + SIDES[side])).map(|other| other.borders[side ^ 1].clone());
            self.stitch(own, &theirs.unwrap_or_default());
        }
        self.tiles.insert(key, tile);
    }

    /// Joins the border edges of two tiles with portals. A long edge may cut through a hill, so heights need not match.
    /// Where there are several floors, each edge takes the nearest.
    fn stitch(&mut self, own: &[BorderEdge], theirs: &[BorderEdge]) {
        let storey = f64::from(self.profile.height);
        for (a, b) in own.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))) {
            let Some(([low, high], gap)) = a.overlap(b) else { continue };
            let has_nearer = |edge: &BorderEdge, others: &[BorderEdge]| {
                let mut overlaps = others.iter().filter_map(|other| edge.overlap(other));
                overlaps.any(|([start, end], other_gap)| start < high && low < end && other_gap < gap)
            };
            let longest = [a, b].map(|edge| edge.ends[0].distance(edge.ends[1])).into_iter().fold(0.0, f64::max);
            if gap < 0.5 * storey + 0.4 * longest && !has_nearer(a, theirs) && !has_nearer(b, own) {
                let cells = if a.cells[0] < a.cells[1] { [high, low] } else { [low, high] };
                self.join([a.polygon, b.polygon], cells.map(|cell| a.at(cell)));
            }
        }
    }

    pub fn remove(&mut self, key: IVec2) {
        let Some(tile) = self.tiles.swap_remove(&key) else { return };
        let side = self.profile.tile_side();
        let center = self.profile.center_of(key);
        self.drop_links(|link| link.ends.iter().any(|end| (end.xz() - center).abs().max_element() < side));
        tile.polygons.into_iter().for_each(|polygon| self.remove_polygon(polygon));
        self.changed.push(key);
    }

    fn remove_polygon(&mut self, polygon: usize) {
        for portal in self.polygons.remove(polygon).portals {
            for other in self.portals.remove(portal).polygons.into_iter().filter(|other| *other != polygon) {
                self.polygons[other].portals.retain(|it| *it != portal);
            }
        }
    }

    fn drop_links(&mut self, is_dropped: impl Fn(&PlacedLink) -> bool) {
        for (_, (link, polygon)) in Vec::from_iter(self.links.extract_if(.., |_, (link, _)| is_dropped(link))) {
            polygon.into_iter().for_each(|polygon| self.remove_polygon(polygon));
            self.note_change(&link);
        }
    }

    fn link_reach(&self) -> f64 {
        3.0 * f64::from(self.profile.radius)
    }

    fn tiles_of(&self, link: &PlacedLink) -> impl Iterator<Item = IVec2> + use<> {
        link.ends.map(|end| self.profile.tiles_around(end.xz(), self.link_reach())).into_iter().flatten()
    }

    fn note_change(&mut self, link: &PlacedLink) {
        let tiles = self.tiles_of(link);
        self.changed.extend(tiles);
    }

    /// Updates the links. Returns the missing tiles of the links that are only partly on the mesh.
    pub fn follow_links(&mut self, links: &[PlacedLink]) -> Vec<IVec2> {
        let now = FxHashMap::from_iter(links.iter().map(|link| (link.object, link)));
        self.drop_links(|link| now.get(&link.object) != Some(&link));
        let mut missing = Vec::new();
        for link in links {
            if self.links.contains_key(&link.object) || !self.tiles_of(link).any(|tile| self.has(tile)) {
                continue;
            }
            let before = missing.len();
            missing.extend(self.tiles_of(link).filter(|tile| !self.has(*tile)));
            if missing.len() == before {
                let polygon = self.attach(link);
                self.links.insert(link.object, (*link, polygon));
                self.note_change(link);
            }
        }
        missing
    }

    fn attach(&mut self, link: &PlacedLink) -> Option<usize> {
        let is_level = |end: DVec3, spot: &Spot| (spot.point.y - end.y).abs() < self.profile.height.into();
        let [start, end] = link.ends.map(|end| self.locate(end, self.link_reach()).filter(|spot| is_level(end, spot)));
        let spots = [start?, end?];
        let tile = self.polygons[spots[0].polygon].tile;
        let polygon =
            self.polygons.insert(Polygon { cost: link.settings.cost, tile, link: Some(*link), ..Polygon::default() });
        spots.into_iter().for_each(|spot| self.join([spot.polygon, polygon], [spot.point; 2]));
        Some(polygon)
    }

    /// Returns the nearest walkable point within `reach` of a point, seen from above. Height only chooses between
    /// floors.
    pub fn locate(&self, point: DVec3, reach: f64) -> Option<Spot> {
        self.locate_outside(point, reach, &[])
    }

    /// Like `locate`, but skips the polygons in `left_out`.
    pub fn locate_outside(&self, point: DVec3, reach: f64, left_out: &[usize]) -> Option<Spot> {
        let (flat, storey) = (point.xz(), f64::from(self.profile.height));
        let nearest_within = |reach: f64| {
            let tiles = self.profile.tiles_around(flat, reach).filter_map(|key| self.tiles.get(&key));
            let mut best = (f64::MAX, None);
            for &polygon in tiles.flat_map(|tile| &tile.polygons).filter(|it| !left_out.contains(it)) {
                let [low, high] = self.polygons[polygon].bounds;
                let is_near = flat.clamp(low, high).distance_squared(flat) <= reach.min(best.0).powi(2);
                let Some(at) = is_near.then(|| self.polygons[polygon].nearest(flat)).flatten() else { continue };
                let (aside, off) = (at.xz().distance(flat), (at.y - point.y).abs());
                // A polygon cuts through the bumps of the ground, and the more so the larger it is.
                let slack = 0.2 * storey + 0.1 * (high - low).max_element();
                let score = aside + 2.0 * (off - slack).clamp(0.0, storey) + 1e-4 * off;
                if aside <= reach && score < best.0 {
                    best = (score, Some(Spot { polygon, point: at }));
                }
            }
            best
        };
        // Most points are on the mesh or right beside it.
        let near = reach.min(0.5 * f64::from(self.profile.radius));
        let (score, spot) = nearest_within(near);
        if score <= near || near == reach { spot } else { nearest_within(reach).1 }
    }

    /// Returns the polygons that are connected to `start`, if all lie within `reach` of `middle`. Their tiles must be
    /// built.
    pub fn island(&self, start: usize, middle: DVec2, reach: f64) -> Option<Vec<usize>> {
        let (mut island, mut done) = (vec![start], 0);
        while let Some(polygon) = island.get(done).map(|&next| &self.polygons[next]) {
            if polygon.link.is_some() || polygon.corners.iter().any(|corner| corner.xz().distance(middle) > reach) {
                return None;
            }
            for other in polygon.portals.iter().flat_map(|&portal| self.portals[portal].polygons) {
                island.extend((!island.contains(&other)).then_some(other));
            }
            done += 1;
        }
        Some(island)
    }

    /// Whether `start` is enclosed: everything connected to it lies within a few tiles, and does not include `goal`.
    /// The error is a missing tile that is needed to decide.
    pub fn is_cut_off(&self, start: usize, goal: usize) -> Result<bool, IVec2> {
        const MOST_TILES: i32 = 6;

        let (mut seen, mut left) = (rustc_hash::FxHashSet::from_iter([start]), vec![start]);
        while let Some(next) = left.pop() {
            let polygon = &self.polygons[next];
            if next == goal || (polygon.tile - self.polygons[start].tile).abs().max_element() > MOST_TILES {
                return Ok(false);
            }
            polygon.neighbouring_tiles().find(|tile| !self.has(*tile)).map_or(Ok(()), Err)?;
            let beyond = polygon.portals.iter().flat_map(|&portal| self.portals[portal].polygons);
            left.extend(beyond.filter(|other| seen.insert(*other)));
        }
        Ok(true)
    }

    /// Returns each edge of each polygon, with the polygon's cost.
    pub fn edges(&self) -> impl Iterator<Item = ([DVec3; 2], f32)> + '_ {
        self.polygons.iter().flat_map(|(_, polygon)| polygon.edges().map(|edge| (edge, polygon.cost)))
    }
}
