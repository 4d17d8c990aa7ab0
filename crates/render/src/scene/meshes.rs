//! Meshes on the GPU, packed into a few large buffers so that one multi-draw can cover many.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use half::f16;
use orogen_core::{Asset, AssetId};
use orogen_scene::{Aabb, Color, Mesh, Topology};
use range_alloc::RangeAllocator;
use rustc_hash::FxHashMap;
use wgpu::BufferUsages as Usage;

use crate::gpu::{Gpu, Recorder};

/// Position and first texture coordinates: all that most depth passes read. See `mesh.wgsl`.
type Place = [f32; 5];
/// Normal, tangent, colour and second texture coordinates.
type Attributes = [u32; 6];

const MOST_VERTICES: u32 = (Gpu::MAX_BINDING / size_of::<Attributes>() as u64) as u32;
const MOST_INDICES: u32 = (Gpu::MAX_BINDING / 4) as u32;

/// Where a mesh's triangles are. Its indices count from the start of the page.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MeshRange {
    pub page: u32,
    pub first_index: u32,
    pub index_count: u32,
    pub elements: Elements,
}

/// What a mesh is made of, as far as its pipeline must know.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Elements {
    pub topology: Topology,
    /// Points or lines with no normals.
    pub is_unlit: bool,
}

impl Elements {
    pub fn are_triangles(self) -> bool {
        self.topology == Topology::Triangles
    }
}

/// One mesh on the GPU.
pub(crate) struct GpuMesh {
    /// The whole of it and then each level of detail, with its error.
    pub levels: Vec<(MeshRange, f32)>,
    pub bounds: Aabb,
    pub vertices: Range<u32>,
    indices: Range<u32>,
}

impl GpuMesh {
    pub fn range(&self) -> MeshRange {
        self.levels[0].0
    }
}

impl MeshRange {
    pub fn triangles(self) -> u32 {
        if self.elements.are_triangles() { self.index_count / 3 } else { 0 }
    }

    /// The words of an indirect command that draws it, with no instances yet. Wireframe draws two
    /// vertices for each index, without the index buffer. Both kinds count instances in their second word.
    pub fn command(self, is_wire: bool, first_instance: u32) -> Vec<u32> {
        let Self { first_index, index_count, .. } = self;
        if is_wire && self.elements.are_triangles() {
            vec![2 * index_count, 0, 2 * first_index, first_instance]
        } else {
            vec![index_count, 0, first_index, 0, first_instance]
        }
    }
}

pub(crate) struct Page {
    pub places: wgpu::Buffer,
    pub attributes: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    vertex_space: RangeAllocator<u32>,
    index_space: RangeAllocator<u32>,
}

impl Page {
    fn new(gpu: &Gpu, vertices: u32, indices: u32) -> Self {
        let buffer = |label, count: u32, size: usize, usage| gpu.buffer(label, u64::from(count) * size as u64, usage);
        Self {
            places: buffer("vertex places", vertices, size_of::<Place>(), Usage::STORAGE),
            attributes: buffer("vertex attributes", vertices, size_of::<Attributes>(), Usage::STORAGE),
            indices: buffer("indices", indices, 4, Usage::STORAGE | Usage::INDEX),
            vertex_space: RangeAllocator::new(0..vertices),
            index_space: RangeAllocator::new(0..indices),
        }
    }

    fn allocate(&mut self, vertices: u32, indices: u32) -> Option<[Range<u32>; 2]> {
        let vertices = self.vertex_space.allocate_range(vertices).ok()?;
        match self.index_space.allocate_range(indices) {
            Ok(indices) => Some([vertices, indices]),
            Err(_) => {
                self.vertex_space.free_range(vertices);
                None
            }
        }
    }
}

/// One upload of a mesh. There is another for each set of coordinates that needs tangents.
struct Upload {
    tangents: Option<u8>,
    /// `None` for a mesh that is empty or unsound.
    place: Option<Arc<GpuMesh>>,
}

#[derive(Default)]
pub(crate) struct Meshes {
    pages: FxHashMap<u32, Page>,
    next_page: u32,
    uploads: FxHashMap<AssetId, Vec<Upload>>,
}

impl Meshes {
    pub fn page(&self, page: u32) -> &Page {
        &self.pages[&page]
    }

    /// How many there are, and their pages' bytes.
    pub fn usage(&self) -> (u64, u64) {
        let bytes = |page: &Page| page.places.size() + page.attributes.size() + page.indices.size();
        (self.uploads.len() as u64, self.pages.values().map(bytes).sum())
    }

    /// Uploads the mesh unless it is there. An unsound one is an error the first time, and then nothing.
    pub fn get(
        &mut self,
        recorder: &mut Recorder,
        id: AssetId,
        mesh: &Mesh,
        tangents: Option<u8>,
    ) -> Result<Option<Arc<GpuMesh>>, String> {
        let tangents = tangents.filter(|_| mesh.tangents.is_empty() && mesh.triangle_count() > 0);
        let known = self.uploads.get(&id).and_then(|uploads| uploads.iter().find(|upload| upload.tangents == tangents));
        let place = match known {
            Some(upload) => upload.place.clone(),
            None => {
                let place = mesh.check().and_then(|()| self.upload(recorder, mesh, tangents));
                self.uploads.entry(id).or_default().push(Upload { tangents, place: place.clone().unwrap_or_default() });
                place?
            }
        };
        Ok(place)
    }

    pub fn forget(&mut self, id: AssetId) {
        for mesh in self.uploads.remove(&id).into_iter().flatten().filter_map(|upload| upload.place) {
            if let Some(page) = self.pages.get_mut(&mesh.range().page) {
                page.vertex_space.free_range(mesh.vertices.clone());
                page.index_space.free_range(mesh.indices.clone());
            }
        }
    }

    /// Called after edited meshes have been uploaded again, so one that changes each frame keeps its page.
    pub fn free_empty_pages(&mut self) {
        self.pages.retain(|_, page| !page.vertex_space.is_empty());
    }

    fn upload(
        &mut self,
        recorder: &mut Recorder,
        mesh: &Mesh,
        tangents: Option<u8>,
    ) -> Result<Option<Arc<GpuMesh>>, String> {
        if mesh.corners().len() == 0 {
            return Ok(None);
        }
        let is_flat = mesh.normals.is_empty() && mesh.triangle_count() > 0;
        let mut mesh = if is_flat { Cow::Owned(mesh.flat_shaded()) } else { Cow::Borrowed(mesh) };
        if let Some(with_tangents) = tangents.and_then(|uv_set| mesh.with_generated_tangents(uv_set)) {
            mesh = Cow::Owned(with_tangents);
        }
        let mut corners: Vec<u32> = mesh.corners().collect();
        let mut spans = vec![(0..corners.len() as u32, 0.0)];
        // A mesh at the limit has no room left for the simpler ones.
        for lod in mesh.lods() {
            let end = (corners.len() + lod.indices.len()) as u32;
            if end <= MOST_INDICES {
                spans.push((corners.len() as u32..end, lod.error));
                corners.extend(&lod.indices);
            }
        }
        let (vertex_count, index_count) = (mesh.positions.len() as u32, corners.len() as u32);
        if vertex_count > MOST_VERTICES {
            return Err(format!(
                "with tangents it has {vertex_count} vertices, and the limit is {MOST_VERTICES}; split it"
            ));
        }
        let (page_id, [vertices, indices]) = self.allocate(&recorder.gpu, vertex_count, index_count);

        let uv = |index: usize| mesh.uvs.get(index).copied().unwrap_or_default();
        let places: Vec<Place> =
            mesh.positions.iter().enumerate().map(|(i, p)| [p.x, p.y, p.z, uv(i).x, uv(i).y]).collect();
        let attributes = (0..mesh.positions.len()).map(|i| {
            let color = mesh.colors.get(i).unwrap_or(&Color::WHITE).to_vec4().min(Vec4::splat(6e4));
            let [red_green, blue_alpha] = bytemuck::cast(color.to_array().map(f16::from_f32));
            let uv2 = mesh.uvs2.get(i).copied().unwrap_or(uv(i));
            [
                pack_direction(mesh.normals.get(i).copied().unwrap_or(Vec3::Y)),
                pack_tangent(mesh.tangents.get(i)),
                red_green,
                blue_alpha,
                uv2.x.to_bits(),
                uv2.y.to_bits(),
            ]
        });
        corners.iter_mut().for_each(|vertex| *vertex += vertices.start);

        let page = &self.pages[&page_id];
        recorder.write(&page.places, vertices.start as usize, &places);
        recorder.write(&page.attributes, vertices.start as usize, &attributes.collect::<Vec<Attributes>>());
        recorder.write(&page.indices, indices.start as usize, &corners);
        let elements = Elements { topology: mesh.topology, is_unlit: mesh.normals.is_empty() };
        let range = |span: Range<u32>| MeshRange {
            page: page_id,
            first_index: indices.start + span.start,
            index_count: span.end - span.start,
            elements,
        };
        let levels = spans.into_iter().map(|(span, error)| (range(span), error)).collect();
        Ok(Some(Arc::new(GpuMesh { levels, bounds: mesh.bounds(), vertices, indices })))
    }

    fn allocate(&mut self, gpu: &Gpu, vertices: u32, indices: u32) -> (u32, [Range<u32>; 2]) {
        if let Some(found) = self.pages.iter_mut().find_map(|(&id, page)| Some((id, page.allocate(vertices, indices)?)))
        {
            return found;
        }
        // Each page is about as large as those before it together, so there are few.
        let held: u64 = self.pages.values().map(|page| u64::from(page.vertex_space.initial_range().end)).sum();
        let capacity = held.clamp(1 << 14, u64::from(MOST_VERTICES) / 4) as u32;
        let page = Page::new(gpu, capacity.max(vertices), (6 * capacity).max(indices).min(MOST_INDICES));
        self.next_page += 1;
        let page = self.pages.entry(self.next_page).or_insert(page);
        (
            self.next_page,
            page.allocate(vertices, indices).expect("a new page has room for the mesh that it was made for"),
        )
    }
}

/// A direction as a point on an unfolded octahedron, in two signed 16-bit numbers.
fn pack_direction(direction: Vec3) -> u32 {
    let direction = direction.normalize_or(Vec3::Y);
    let on_octahedron = direction / direction.abs().element_sum();
    let flat: Vec2 = if direction.z < 0.0 {
        (1.0 - on_octahedron.yx().abs()) * on_octahedron.xy().signum()
    } else {
        on_octahedron.xy()
    };
    bytemuck::cast((flat * 32767.0).round().to_array().map(|part| part as i16))
}

/// The lowest bit says that there is a tangent, and the lowest of the upper half that it is left-handed.
fn pack_tangent(tangent: Option<&Vec4>) -> u32 {
    tangent.map_or(0, |tangent| pack_direction(tangent.truncate()) & !(1 << 16) | 1 | u32::from(tangent.w < 0.0) << 16)
}
