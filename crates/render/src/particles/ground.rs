//! The heights that a system's particles collide with: a window on each terrain within its reach.

use bytemuck::Zeroable;
use glam::{DAffine3, DVec3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use orogen_core::{ObjectRef, World};
use orogen_scene::Aabb;
use orogen_terrain::{Region, Revision, Terrain, TerrainSurface};

use crate::gpu::{Bindable, Recorder, Resource, Slice};
use crate::scene::RenderOrigin;

/// The maximum number of terrains for one system. The nearest are kept.
const MOST_PATCHES: usize = 4;
/// A window wider than this many cells takes every second sample, or every fourth, and so on.
const MOST_CELLS: u32 = 512;

/// An active terrain.
pub(super) struct Land {
    surface: TerrainSurface,
    bounds: Aabb,
    /// From render space to a column, metres of height, and a row.
    to_samples: DAffine3,
}

impl Land {
    pub fn all(world: &World, origin: RenderOrigin) -> Vec<Self> {
        let land = |(id, terrain): (_, &Terrain)| {
            let matrix = origin.precise_matrix(world.object(id).filter(ObjectRef::is_active)?.precise_matrix());
            let surface = terrain.surface();
            let grid = DAffine3::from_translation(surface.origin) * DAffine3::from_scale(surface.step.with_y(1.0));
            let to_samples = (matrix * grid).inverse();
            to_samples.is_finite().then(|| Self {
                bounds: surface.bounds().transformed(&matrix.as_affine3a()),
                surface,
                to_samples,
            })
        };
        world.each::<Terrain>().filter_map(land).collect()
    }

    /// The window that a box needs, if it comes near the ground at all.
    fn window_for(&self, bounds: &Aabb) -> Option<Window> {
        if !(bounds.min.cmple(self.bounds.max) & bounds.max.cmpge(self.bounds.min)).all() {
            return None;
        }
        let (surface @ TerrainSurface { step, holes, .. }, within) =
            (&self.surface, bounds.transformed(&self.to_samples.as_affine3a()));
        let last = surface.size() - 1;
        let first = within.min.xz().as_uvec2().min(last - 1);
        let region = Region { first, last: within.max.xz().ceil().as_uvec2().clamp(first + 1, last) };
        let stride = (region.last - first).max_element().div_ceil(MOST_CELLS).next_power_of_two();
        Some(Window { region, stride, source: (surface.revision(), holes.as_ref().map(|it| it.revision()), step.y) })
    }
}

#[derive(Clone, Copy)]
struct Window {
    region: Region,
    stride: u32,
    /// What its heights depend on: the heightmap, the holes, and the metres of one level.
    source: (Revision, Option<Revision>, f64),
}

impl Window {
    fn serves(&self, needed: &Self) -> bool {
        self.source == needed.source
            && self.stride == needed.stride
            && (self.region.first.cmple(needed.region.first) & self.region.last.cmpge(needed.region.last)).all()
    }

    /// Adds a margin for the emitter to move in, and snaps to a grid that does not depend on the emitter's position.
    fn widened(self, land: &Land) -> Self {
        let margin = self.region.size() / 4 + 8;
        let first = self.region.first.saturating_sub(margin) / self.stride * self.stride;
        let last = (self.region.last + margin).map(|at| at.next_multiple_of(self.stride));
        Self { region: Region { first, last: last.min(land.surface.size() - 1) }, ..self }
    }

    fn samples(&self) -> UVec2 {
        (self.region.last - self.region.first).map(|cells| cells.div_ceil(self.stride)) + 1
    }

    fn heights(self, surface: &TerrainSurface) -> impl Iterator<Item = u32> {
        Region::of_size(self.samples()).samples().map(move |sample| {
            let at = (self.region.first + sample * self.stride).min(self.region.last);
            let metres = (f64::from(surface.level_at_spacing(at, self.stride)) * surface.step.y) as f32;
            metres.to_bits() & !1 | u32::from(surface.is_hole(at.min(surface.size() - 2)))
        })
    }

    fn row(&self, land: &Land, to_render: &DAffine3, center: Vec3, start: u32) -> PatchRow {
        let (first, scale) = (self.region.first.as_dvec2(), f64::from(self.stride).recip());
        let anchor = to_render.inverse().transform_point3(center.as_dvec3()).as_vec3();
        let to_cells = DAffine3::from_scale(DVec3::new(scale, 1.0, scale))
            * DAffine3::from_translation(-DVec3::new(first.x, 0.0, first.y))
            * land.to_samples
            * *to_render
            * DAffine3::from_translation(anchor.as_dvec3());
        let to_cells = [0, 1, 2].map(|row| Mat4::from(to_cells.as_affine3a()).row(row));
        let last = (self.region.last - self.region.first).as_vec2() / self.stride as f32;
        PatchRow { to_cells, anchor, start, samples: self.samples(), last }
    }
}

gpu_struct! {
    "GroundPatch" in super::SIMULATE.parts.concat();
    struct PatchRow {
        to_cells: [Vec4; 3],
        anchor: Vec3,
        start: u32,
        samples: UVec2,
        last: Vec2,
    }
}

gpu_struct! {
    "Ground" in super::SIMULATE.parts.concat();
    struct GroundRow {
        patches: [PatchRow; MOST_PATCHES],
        count: u32,
        padding: [u32; 3],
    }
}

#[derive(Default)]
pub(super) struct Ground {
    windows: Vec<Window>,
    heights: Option<wgpu::Buffer>,
}

impl Ground {
    pub fn bytes(&self) -> u64 {
        self.heights.as_ref().map_or(0, wgpu::Buffer::size)
    }

    /// Returns the uniform and the heights for a system within `bounds`, which are in render space.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        lands: &[Land],
        bounds: &Aabb,
        to_render: &DAffine3,
    ) -> (Slice, Resource) {
        let center = Vec3::from(bounds.center());
        let mut near: Vec<_> = lands.iter().filter_map(|land| Some((land, land.window_for(bounds)?))).collect();
        if near.len() > MOST_PATCHES {
            near.sort_by(|a, b| a.0.bounds.distance_to(center).total_cmp(&b.0.bounds.distance_to(center)));
            near.truncate(MOST_PATCHES);
        }
        if near.len() != self.windows.len() || self.windows.iter().zip(&near).any(|(held, it)| !held.serves(&it.1)) {
            self.windows = near.iter().map(|(land, window)| window.widened(land)).collect();
            let heights: Vec<_> =
                self.windows.iter().zip(&near).flat_map(|(window, (land, _))| window.heights(&land.surface)).collect();
            self.heights = (!heights.is_empty()).then(|| {
                let buffer =
                    recorder.gpu.buffer("particle ground", 4 * heights.len() as u64, wgpu::BufferUsages::STORAGE);
                recorder.write(&buffer, 0, &heights);
                buffer
            });
        }

        let (mut row, mut start) = (GroundRow { count: near.len() as u32, ..GroundRow::zeroed() }, 0);
        for ((patch, window), (land, _)) in row.patches.iter_mut().zip(&self.windows).zip(&near) {
            *patch = window.row(land, to_render, center, start);
            start += patch.samples.element_product();
        }
        let uniform = recorder.push(row);
        let heights = self.heights.as_ref().map_or_else(|| uniform.resource(), Bindable::resource);
        (uniform, heights)
    }
}
