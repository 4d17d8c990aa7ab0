//! A terrain's triangles, and queries on them.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use orogen_scene::Aabb;

use crate::noise::bilinear;
use crate::paged::{Pages, Painted, Plane};
use crate::rect::CORNERS;
use crate::{GroundHit, HeightScale, Heightmap, LatLon, Mask, PATCH_CELLS, Patch, PreciseGroundHit, Region, Revision};

/// A terrain's triangles in its own space. Each cell is two, split from its north-east corner to
/// its south-west one. These are the triangles that are drawn near the camera.
///
/// Its samples are the heightmap's own, unless the terrain [is paged](Self::is_paged).
#[derive(Clone)]
pub struct TerrainSurface {
    /// The heightmap that the surface is made from.
    pub heightmap: Arc<Heightmap>,
    /// The metres per column, level and row.
    pub step: DVec3,
    /// The position of column 0, level 0, row 0.
    pub origin: DVec3,
    /// The terrain's mask of holes; see [`is_hole`](Self::is_hole).
    pub holes: Option<Arc<Mask>>,
    pub(crate) pages: Option<Arc<Pages>>,
    fills_holes: bool,
}

impl TerrainSurface {
    pub(crate) fn whole(heightmap: Arc<Heightmap>, step: DVec3, origin: DVec3, holes: Option<Arc<Mask>>) -> Self {
        Self { heightmap, step, origin, holes, pages: None, fills_holes: false }
    }

    /// Switches the surface to paged ground, whose levels are metres.
    pub(crate) fn with_pages(self, pages: Option<Arc<Pages>>) -> Self {
        let Some(grid) = pages.as_ref().map(|pages| pages.grid()) else { return self };
        let corner = grid.place(glam::IVec2::ZERO, 0);
        Self {
            step: DVec3::new(grid.cell.x, 1.0, grid.cell.y),
            origin: DVec3::new(corner.x, 0.0, corner.y),
            pages,
            ..self
        }
    }

    /// The same ground with its holes filled.
    pub fn without_holes(self) -> Self {
        Self { holes: None, fills_holes: true, ..self }
    }

    /// Whether the ground is generated on demand. That is so if the terrain is refined, is a folder of tiles, or has
    /// surroundings, roads or stored edits.
    pub fn is_paged(&self) -> bool {
        self.pages.is_some()
    }

    /// Returns the bytes that the cached pages take.
    pub fn paged_bytes(&self) -> usize {
        self.pages.as_ref().map_or(0, |pages| pages.bytes())
    }

    /// Returns the number of columns and rows of samples.
    #[inline]
    pub fn size(&self) -> UVec2 {
        self.pages.as_ref().map_or(self.heightmap.size(), |pages| pages.grid().size)
    }

    /// Returns the samples that the data, the masks and the drape span. The rest are the surroundings.
    #[inline]
    pub fn data_region(&self) -> Region {
        self.pages.as_ref().map_or(Region::of_size(self.heightmap.size()), |pages| pages.grid().data)
    }

    /// Returns the level at a column and row, which are clamped to the grid.
    #[inline]
    pub fn level(&self, sample: UVec2) -> f32 {
        match &self.pages {
            None => self.heightmap.level(sample.x, sample.y),
            Some(pages) => pages.around(sample.min(pages.grid().size - 1), 0, |page, at| page.height(at)),
        }
    }

    /// Like [`level`](Self::level), without earthworks. This is the ground that brushes reshape.
    #[inline]
    pub(crate) fn sculpted_level(&self, sample: UVec2) -> f32 {
        let Some(pages) = &self.pages else { return self.level(sample) };
        pages.around(sample.min(pages.grid().size - 1), 0, |page, at| page.sculpted_height(at))
    }

    /// Like [`level`](Self::level), for a caller that reads samples `spacing` apart, which must be a power of two. A
    /// paged terrain answers from a coarser level of its pyramid, and so needs no fine pages.
    #[inline]
    pub fn level_at_spacing(&self, sample: UVec2, spacing: u32) -> f32 {
        let Some(pages) = &self.pages else { return self.level(sample) };
        pages.around(sample / spacing, spacing.ilog2(), |page, at| page.height(at))
    }

    /// Returns the levels at a cell's north-west, north-east, south-west and south-east corners. `cell` is a cell of
    /// the pyramid's level `level`, which must be 0 unless the terrain is paged.
    #[inline]
    pub(crate) fn corner_levels(&self, cell: UVec2, level: u32) -> [f32; 4] {
        match &self.pages {
            None => CORNERS.map(|corner| self.heightmap.level(cell.x + corner.x, cell.y + corner.y)),
            Some(pages) => {
                pages.around(cell, level, |page, at| CORNERS.map(|corner| page.height(at + corner.as_ivec2())))
            }
        }
    }

    /// Returns a lower and an upper bound on the levels.
    pub fn level_range(&self) -> [f32; 2] {
        self.pages.as_ref().map_or_else(|| self.heightmap.level_range(), |pages| pages.range)
    }

    /// Returns the current revision, to pass to [`changed_since`](Self::changed_since) later.
    pub fn revision(&self) -> Revision {
        self.pages.as_ref().map_or(self.heightmap.revision(), |pages| pages.history.revision)
    }

    /// Returns the regions that have changed since `revision`, or `None` if anything may have changed.
    pub fn changed_since(&self, revision: Revision) -> Option<Vec<Region>> {
        self.pages
            .as_ref()
            .map_or_else(|| self.heightmap.changed_since(revision), |pages| pages.history.since(revision))
    }

    /// Returns the samples that a region of a mask's pixels can affect, allowing for bilinear filtering.
    pub fn under_mask(&self, pixels: Region, mask: &Mask) -> Region {
        let data = self.data_region();
        let Region { first, last } = pixels.on_grid(mask.size(), data.size() - 1);
        Region { first: data.first + first, last: data.first + last }
    }

    /// The matrix from column, level and row to the terrain's own space.
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_translation(self.origin) * DAffine3::from_scale(self.step)
    }

    /// Returns the patch that covers the whole terrain.
    pub(crate) fn root(&self) -> Patch {
        Patch {
            level: (self.size() - 1).max_element().div_ceil(PATCH_CELLS).next_power_of_two().ilog2(),
            at: UVec2::ZERO,
        }
    }

    /// Returns the children of a patch that lie on the map. The patch must be above level 0.
    #[inline]
    pub(crate) fn children(&self, patch: Patch) -> impl Iterator<Item = Patch> + use<> {
        let cells = self.size() - 1;
        let quarters = CORNERS.map(|quarter| Patch { level: patch.level - 1, at: patch.at * 2 + quarter });
        quarters.into_iter().filter(move |quarter| quarter.first_sample().cmplt(cells).all())
    }

    #[inline]
    fn box_of(&self, samples: Region, [low, high]: [f32; 2]) -> Aabb {
        let (a, b) = (self.place(samples.first, low).as_vec3(), self.place(samples.last, high).as_vec3());
        Aabb::new(a.min(b), a.max(b))
    }

    /// Returns a bounding box of the terrain and its surroundings. It is tight unless the terrain is paged.
    pub fn bounds(&self) -> Aabb {
        self.box_of(Region::of_size(self.size()), self.level_range())
    }

    /// Returns a bounding box of the terrain without its surroundings.
    pub fn data_bounds(&self) -> Aabb {
        self.box_of(self.data_region(), self.level_range())
    }

    /// Returns the X and Z of the data's middle. If a folder has no tile there, this is the middle of the nearest tile.
    pub fn middle_of_data(&self) -> DVec2 {
        let placement = self.pages.as_ref().and_then(|pages| pages.placement());
        placement.map_or_else(|| self.data_bounds().center().xz().as_dvec2(), |placement| placement.middle_of_data())
    }

    /// Returns a patch's bounding box. It is tight unless the terrain is paged.
    #[inline]
    pub fn bounds_of(&self, patch: Patch) -> Aabb {
        let range =
            self.pages.as_ref().map_or_else(|| self.heightmap.quadtree.range(patch), |pages| pages.bounds(patch));
        self.box_of(self.samples_of(patch), range)
    }

    /// Returns a bounding box of what is drawn for a patch. If `waits` is false, this never blocks on a page, and the
    /// box may be looser.
    #[inline]
    pub fn drawn_bounds(&self, patch: Patch, waits: bool) -> Aabb {
        let Some(pages) = &self.pages else { return self.bounds_of(patch) };
        self.box_of(self.samples_of(patch), pages.drawn_range(patch, waits))
    }

    /// Returns up to nine patches that cover a region. The region's first sample must be on the map.
    pub(crate) fn patches_around(&self, samples: Region) -> impl Iterator<Item = Patch> + use<> {
        let last_cell = samples.last.min(self.size() - 2).max(samples.first);
        let patches = (last_cell - samples.first).max_element() / PATCH_CELLS;
        let level = patches.max(1).ilog2().min(self.root().level);
        let [first, last] = [samples.first, last_cell].map(|at| at / (PATCH_CELLS << level));
        Region { first, last }.samples().map(move |at| Patch { level, at })
    }

    /// Returns a bounding box of the ground in a region. The region's first sample must be on the map.
    pub fn bounds_around(&self, samples: Region) -> Aabb {
        self.patches_around(samples).map(|patch| self.bounds_of(patch)).collect()
    }

    /// Returns the metres from the lowest point to the highest, but at least 3% of the terrain's width.
    pub fn relief(&self) -> f64 {
        let [lowest, highest] = self.level_range().map(f64::from);
        ((highest - lowest) * self.step.y.abs()).max(0.03 * f64::from(self.data_region().size().x - 1) * self.step.x)
    }

    /// Whether a cell is left out, because a brush has cut it or the mask of holes is 0.5 or more at its middle.
    #[inline]
    pub fn is_hole(&self, cell: UVec2) -> bool {
        let pages = self.pages.as_ref().filter(|_| !self.fills_holes);
        pages
            .and_then(|pages| Painted(pages.edit_at(Plane::Paint, cell)).hole())
            .unwrap_or_else(|| self.is_masked(cell))
    }

    #[inline]
    pub(crate) fn is_masked(&self, cell: UVec2) -> bool {
        self.holes.as_ref().is_some_and(|holes| {
            let Region { first, last } = self.data_region();
            (cell.cmpge(first) & cell.cmplt(last)).all()
                && holes.nearest(Mask::middle_of(cell - first, last - first)) >= 0.5
        })
    }

    /// Returns the gradient along X and Z that shading uses at a column and row, at a level of the pyramid.
    #[inline]
    pub(crate) fn smooth_slope(&self, sample: DVec2, level: u32) -> Vec2 {
        let slope = match &self.pages {
            None => bilinear(sample.as_vec2(), |at| slope(&self.heightmap, at.as_uvec2(), 1)),
            Some(pages) => pages.blend(sample, level, |page, at| page.slope(at)) / (1u32 << level) as f32,
        };
        slope * (self.step.y / self.step.xz()).as_vec2()
    }

    #[inline]
    fn samples_of(&self, patch: Patch) -> Region {
        Region { first: patch.first_sample(), last: (patch.first_sample() + patch.cells()).min(self.size() - 1) }
    }

    /// Where the sample at a column and row is.
    #[inline]
    pub fn vertex(&self, sample: UVec2) -> DVec3 {
        self.place(sample, self.level(sample))
    }

    /// The samples of a cell's two triangles, counter-clockwise from above.
    #[inline]
    pub fn corners_of(cell: UVec2) -> [[UVec2; 3]; 2] {
        let (north_east, south_west) = (cell + UVec2::X, cell + UVec2::Y);
        [[cell, south_west, north_east], [cell + 1, north_east, south_west]]
    }

    /// Returns the position of a column and row at the height of `level`.
    #[inline]
    pub fn place(&self, sample: UVec2, level: f32) -> DVec3 {
        self.origin + DVec3::new(sample.x.into(), level.into(), sample.y.into()) * self.step
    }

    /// The corner of a cell's triangle that has the right angle, and the triangle's slopes along X and Z.
    #[inline]
    fn triangle(&self, cell: UVec2, level: u32, south_east: bool) -> (DVec3, DVec2) {
        let levels = self.corner_levels(cell, level);
        let vertex = |offset: UVec2| self.place((cell + offset) << level, levels[(offset.x + 2 * offset.y) as usize]);
        let [corner, along_z, along_x] = Self::corners_of(UVec2::ZERO)[usize::from(south_east)].map(vertex);
        let (along_x, along_z) = (along_x - corner, along_z - corner);
        (corner, DVec2::new(along_x.y / along_x.x, along_z.y / along_z.z))
    }

    /// Converts a local X and Z to columns and rows.
    pub fn in_samples(&self, point: DVec2) -> DVec2 {
        (point - self.origin.xz()) / self.step.xz()
    }

    /// Converts a local X and Z to columns and rows, or returns `None` if it is off the map.
    #[inline]
    pub(crate) fn on_map(&self, point: DVec2) -> Option<DVec2> {
        // A point computed to lie on the rim must not miss it by rounding.
        const RIM: f64 = 1e-3;

        let at = self.in_samples(point);
        (at.cmpge(DVec2::splat(-RIM)) & at.cmple((self.size() - 1).as_dvec2() + RIM)).all().then_some(at)
    }

    pub(crate) fn below(&self, point: DVec2) -> Option<(DVec3, DVec3)> {
        self.on_map(point)
            .filter(|at| !self.is_hole(at.as_uvec2().min(self.size() - 2)))
            .map(|at| self.at_sample(at, 0))
    }

    /// Returns the point and normal at a column and row, at a level of the pyramid. Holes are ignored.
    #[inline]
    pub(crate) fn at_sample(&self, at: DVec2, level: u32) -> (DVec3, DVec3) {
        let (point, in_level) = (self.origin.xz() + at * self.step.xz(), at / f64::from(1u32 << level));
        let cell = in_level.as_uvec2().min((self.size() - 2) >> level);
        let (corner, slope) = self.triangle(cell, level, (in_level - cell.as_dvec2()).element_sum() > 1.0);
        (DVec3::new(point.x, corner.y + slope.dot(point - corner.xz()), point.y), normal_of(slope))
    }

    /// Returns the metres by which stored edits raise the ground at a point.
    pub(crate) fn sculpting_at(&self, point: DVec2) -> f32 {
        self.pages.as_ref().zip(self.on_map(point)).map_or(0.0, |(pages, at)| pages.sculpting_at(at))
    }

    /// Returns the height at a point without earthworks and holes.
    pub(crate) fn sculpted_height(&self, point: DVec2) -> Option<f64> {
        let at = self.on_map(point)?;
        Some(match self.pages.as_ref() {
            Some(pages) => pages.sculpted_height(at),
            None => self.at_sample(at, 0).0.y,
        })
    }

    /// The height at a point, or `None` off the terrain or in a hole.
    pub fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        self.height_below(DVec2::new(x.into(), z.into())).map(|height| height as f32)
    }

    /// [`height_at`](Self::height_at) in double precision.
    pub fn height_below(&self, point: DVec2) -> Option<f64> {
        self.below(point).map(|(point, _)| point.y)
    }

    /// The normal of the triangle at a point, or `None` off the terrain or in a hole.
    pub fn normal_at(&self, x: f32, z: f32) -> Option<Vec3> {
        self.below(DVec2::new(x.into(), z.into())).map(|(_, normal)| normal.as_vec3())
    }

    /// Where a ray first meets the ground, from above or below.
    pub fn raycast(&self, from: Vec3, direction: Vec3) -> Option<GroundHit> {
        self.precise_raycast(from.as_dvec3(), direction.as_dvec3()).map(PreciseGroundHit::rounded)
    }

    /// [`raycast`](Self::raycast) in double precision.
    pub fn precise_raycast(&self, from: DVec3, direction: DVec3) -> Option<PreciseGroundHit> {
        self.cast(from, direction).map(PreciseGroundHit::new)
    }

    pub(crate) fn cast(&self, from: DVec3, direction: DVec3) -> Option<(DVec3, DVec3)> {
        let (along, normal) = self.cast_up_to(from, direction, f64::INFINITY)?;
        Some((from + direction * along, normal))
    }

    /// The X and Z of the heightmap's first sample, and the metres from one of its samples to the next.
    fn data_grid(&self) -> (DVec2, DVec2) {
        let Region { first, last } = self.data_region();
        (
            self.place(first, 0.0).xz(),
            (last - first).as_dvec2() * self.step.xz() / (self.heightmap.size() - 1).as_dvec2(),
        )
    }

    /// Returns the latitude and longitude of an X and Z, or `None` if the data is not georeferenced.
    pub fn lat_lon_at(&self, point: DVec2) -> Option<LatLon> {
        if let Some(placement) = self.pages.as_ref().and_then(|pages| pages.placement()) {
            return placement.lat_lon_at(point);
        }
        let (corner, cell) = self.data_grid();
        self.heightmap.georeference()?.lat_lon_at((point - corner) / cell)
    }

    /// The X and Z of a latitude and longitude, which may be off the terrain.
    pub fn place_at(&self, place: LatLon) -> Option<DVec2> {
        if let Some(placement) = self.pages.as_ref().and_then(|pages| pages.placement()) {
            return placement.place_at(place);
        }
        let (corner, cell) = self.data_grid();
        Some(corner + self.heightmap.georeference()?.sample_at(place)? * cell)
    }

    /// Whether the heightmap is a survey with a sea, and the terrain has not rescaled its heights. The surface must not
    /// be paged.
    pub(crate) fn has_sea(&self) -> bool {
        let is_unscaled = |unit: f64, offset: f64| (self.step.y, self.origin.y) == (unit, offset);
        matches!(self.heightmap.scale(), HeightScale::Elevation { unit, offset, .. } if is_unscaled(unit, offset))
            && self.heightmap.has_sea()
    }
}

pub(crate) fn normal_of(slope: DVec2) -> DVec3 {
    DVec3::new(-slope.x, 1.0, -slope.y).normalize()
}

/// The central difference over `reach` samples each way, or as far as the map goes.
pub(crate) fn slope(heightmap: &Heightmap, at: UVec2, reach: u32) -> Vec2 {
    let last = heightmap.size() - 1;
    let at = at.min(last);
    let (before, after) = (at.saturating_sub(UVec2::splat(reach)), (at + reach).min(last));
    let level = |column, row| heightmap.level(column, row);
    Vec2::new(level(after.x, at.y) - level(before.x, at.y), level(at.x, after.y) - level(at.x, before.y))
        / (after - before).as_vec2()
}
