//! Building one tile's polygons with Recast.

use glam::{DVec2, IVec2, U16Vec3, Vec2, Vec3, Vec3A, Vec3Swizzles};
use orogen_physics::{Scenery, SceneryShapes};
use orogen_terrain::{Ground, Road, Splines};
use rerecast::{Aabb3d, AreaType, BuildContoursFlags, CompactHeightfield, ConvexVolume, HeightfieldBuilder};
use smallvec::SmallVec;

use crate::profile::{Profile, RADIUS_CELLS, TILE_CELLS};

/// The cells of border around a tile, which make its edges agree with those of its neighbours.
const BORDER: u16 = RADIUS_CELLS + 2;
/// The cells between samples of ground and water. The samples start one outside the tile.
const SAMPLE_CELLS: u16 = 8;
const SAMPLES: usize = (TILE_CELLS / SAMPLE_CELLS) as usize + 3;

const GROUND: AreaType = AreaType::DEFAULT_WALKABLE;
const ROAD: AreaType = AreaType(1);
const WATER: AreaType = AreaType(2);
/// The cost of a metre of road or water, in metres of open ground.
pub(crate) const ROAD_COST: f32 = 0.7;
const WATER_COST: f32 = 2.5;

/// A convex polygon. Its X and Z are in cells from the tile's corner, and its Y is in units of [`TileMesh::rise`].
pub(crate) struct TilePolygon {
    pub corners: SmallVec<[U16Vec3; 6]>,
    pub cost: f32,
}

#[derive(Default)]
pub(crate) struct TileMesh {
    /// Each polygon has its inside to the left of its edges, with X as the first axis and Z as the second.
    pub polygons: Vec<TilePolygon>,
    pub floor: f32,
    pub rise: f32,
}

/// The input for building a tile, relative to its centre. It needs no world, so another thread can build it.
pub(crate) struct TileInput {
    profile: Profile,
    shapes: SceneryShapes,
    /// The heights of the ground and of the water, row by row.
    samples: Vec<[Option<f32>; 2]>,
    /// The ends and the half-width of each road segment.
    roads: Vec<([Vec3; 2], f32)>,
}

pub(crate) fn half_side_with_border(profile: &Profile) -> f32 {
    profile.cell() * f32::from(TILE_CELLS / 2 + BORDER)
}

impl TileInput {
    pub fn gather(scenery: &Scenery, profile: Profile, tile: IVec2) -> Self {
        let (world, center, half) = (scenery.world(), profile.center_of(tile), half_side_with_border(&profile));
        let shapes = scenery.shapes(center, half, profile.layers);
        let top = shapes.triangles.as_flattened().iter().fold(f32::MIN, |top, corner| top.max(corner.y));
        let sample = |index: usize| {
            let steps = DVec2::new((index % SAMPLES) as f64, (index / SAMPLES) as f64) - (SAMPLES / 2) as f64;
            let at = center + steps * f64::from(profile.cell() * f32::from(SAMPLE_CELLS));
            let ground = world.precise_height_at(at.x, at.y);
            let water = world.water_at(at.extend(ground.unwrap_or(top.into())).xzy());
            [ground, water.map(|water| water.height)].map(|height| height.map(|height| height as f32))
        };
        let samples = (0..SAMPLES * SAMPLES).filter(|_| !shapes.triangles.is_empty()).map(sample).collect();

        let mut roads = Vec::new();
        for (object, road) in world.each::<Road>().filter(|_| profile.prefers_roads) {
            let pieces = world.curve(object).into_iter().flat_map(|curve| curve.points().windows(2));
            let pieces = pieces.map(|ends| [0, 1].map(|end| (ends[end] - center.extend(0.0).xzy()).as_vec3()));
            let reach = Vec2::splat(half + 0.5 * road.width);
            let is_near = |[a, b]: &[Vec3; 2]| a.min(*b).xz().cmple(reach).all() && a.max(*b).xz().cmpge(-reach).all();
            roads.extend(pieces.filter(is_near).map(|ends| (ends, 0.5 * road.width)));
        }
        Self { profile, shapes, samples, roads }
    }

    fn is_walkable(&self, [a, b, c]: &[Vec3; 3]) -> bool {
        (b - a).cross(c - a).normalize_or_zero().y >= self.profile.max_slope.cos() - 1e-4
    }

    /// Builds a tile without Recast if it is empty, or is all dry and walkable ground. Most tiles of open country are.
    pub fn build_if_plain(&self) -> Option<TileMesh> {
        if self.shapes.triangles.is_empty() {
            return Some(TileMesh::default());
        }
        let is_dry = self.samples.iter().all(|sample| matches!(sample, [Some(_), None]));
        let is_open = is_dry && !self.shapes.has_objects && self.roads.is_empty();
        (is_open && self.shapes.triangles.iter().all(|triangle| self.is_walkable(triangle))).then(|| {
            let height = |cell: [u16; 2]| {
                let [x, z] = cell.map(|cell| usize::from(cell / SAMPLE_CELLS) + 1);
                self.samples[z * SAMPLES + x][0].unwrap_or_default()
            };
            let cells = [[0, 0], [TILE_CELLS, 0], [TILE_CELLS, TILE_CELLS], [0, TILE_CELLS]];
            let (floor, rise) = (cells.map(height).into_iter().fold(f32::MAX, f32::min), self.profile.cell() / 2.0);
            let corners = cells.map(|cell| U16Vec3::new(cell[0], ((height(cell) - floor) / rise) as u16, cell[1]));
            TileMesh { polygons: vec![TilePolygon { corners: corners[..].into(), cost: 1.0 }], floor, rise }
        })
    }

    /// Builds the tile with Recast. A tile that is too intricate for Recast's indices has no polygons.
    pub fn build(&self) -> TileMesh {
        self.try_build().unwrap_or_default()
    }

    fn try_build(&self) -> Option<TileMesh> {
        /// How many cells a simplified edge may stray from the true contour.
        const EDGE_ERROR: f32 = 1.3;
        /// Areas in cells. Smaller islands, such as the top of a post, are dropped, and smaller regions are merged.
        const SMALLEST_ISLAND: u16 = 24;
        const SMALLEST_REGION: u16 = 400;

        let (profile, half) = (&self.profile, half_side_with_border(&self.profile));
        let heights = self.shapes.triangles.as_flattened().iter().map(|corner| corner.y);
        let (floor, top) =
            (heights.clone().reduce(f32::min)? - profile.cell(), heights.reduce(f32::max)? + profile.cell());
        let rise = (profile.cell() * 0.375).max((top - floor) / 60_000.0);
        // The climb must also cover the steepest slope's rise from one cell to the next.
        let climb = (profile.step_height.max(profile.cell() * profile.max_slope.tan() + rise) / rise + 1e-3) as u16;
        let headroom = (profile.height / rise).ceil() as u16;

        let aabb = Aabb3d { min: Vec3::new(-half, floor, -half), max: Vec3::new(half, top, half) };
        let mut field = HeightfieldBuilder { aabb, cell_size: profile.cell(), cell_height: rise }.build().ok()?;
        for triangle in &self.shapes.triangles {
            let area = if self.is_walkable(triangle) { GROUND } else { AreaType::NOT_WALKABLE };
            field.rasterize_triangle(triangle.map(Vec3A::from), area, 1).ok()?;
        }
        field.filter_low_hanging_walkable_obstacles(climb);
        field.filter_walkable_low_height_spans(headroom);
        let mut field = field.into_compact(headroom, climb).ok()?;
        for (corners, [bottom, top]) in &self.shapes.boxes {
            let (vertices, min_y, max_y) = (corners.to_vec(), bottom - profile.step_height, top - profile.height);
            if max_y > min_y {
                field.mark_convex_poly_area(&ConvexVolume { vertices, min_y, max_y, area: AreaType::NOT_WALKABLE });
            }
        }
        self.mark_water_and_roads(&mut field);
        field.erode_walkable_area(RADIUS_CELLS);
        field.build_distance_field();
        field.build_regions(BORDER, SMALLEST_ISLAND, SMALLEST_REGION).ok()?;
        let mesh = field.build_contours(EDGE_ERROR, 0, BuildContoursFlags::empty()).into_polygon_mesh(6).ok()?;

        let polygons = mesh.polygons().zip(&mesh.areas).map(|(corners, area)| {
            let mut corners = SmallVec::from_iter(corners.map(|corner| mesh.vertices[usize::from(corner)]));
            corners.reverse();
            let cost = [(ROAD, ROAD_COST), (WATER, WATER_COST)].into_iter().find(|(kind, _)| kind == area);
            TilePolygon { corners, cost: cost.map_or(1.0, |(_, cost)| cost) }
        });
        Some(TileMesh { polygons: polygons.collect(), floor, rise })
    }

    fn mark_water_and_roads(&self, field: &mut CompactHeightfield) {
        /// A road's surface is within this many metres of its curve. What is farther is a bridge over it, or a cellar.
        const ROAD_THICKNESS: f32 = 1.5;

        if self.roads.is_empty() && self.samples.iter().all(|[_, water]| water.is_none()) {
            return;
        }
        for (x, z) in (0..field.height).flat_map(|z| (0..field.width).map(move |x| (x, z))) {
            let at = field.aabb.min.xz() + (Vec2::new(x.into(), z.into()) + 0.5) * field.cell_size;
            let [column, row] = [x, z].map(|cell| usize::from((cell + SAMPLE_CELLS * 3 / 2 - BORDER) / SAMPLE_CELLS));
            let level = self.samples[row * SAMPLES + column][1].unwrap_or(f32::MIN);
            for span in field.cell_at(x, z).index_range() {
                let height = field.aabb.min.y + f32::from(field.spans[span].y) * field.cell_height;
                let is_on = |&([from, to], half_width): &([Vec3; 2], f32)| {
                    let way = (to - from).xz();
                    let nearest =
                        from.lerp(to, ((at - from.xz()).dot(way) / way.length_squared().max(1e-12)).clamp(0.0, 1.0));
                    nearest.xz().distance(at) <= half_width && (nearest.y - height).abs() < ROAD_THICKNESS
                };
                field.areas[span] = match level - height {
                    depth if depth > self.profile.wade_depth || field.areas[span] != GROUND => AreaType::NOT_WALKABLE,
                    depth if depth > 0.1 * self.profile.height => WATER,
                    _ if self.roads.iter().any(is_on) => ROAD,
                    _ => GROUND,
                };
            }
        }
    }
}
