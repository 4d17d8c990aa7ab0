//! Meshes on the GPU, packed into a few large buffers so that one multi-draw can cover many.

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

/// A mesh's primitive type, as far as it affects the pipeline.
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
    /// The full mesh and then each LOD, with its geometric error.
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

    /// Returns an indirect draw command for the range. The second word is the instance count, which starts at 0.
    /// Wireframe draws two vertices for each index.
    pub fn command(self, is_wire: bool, first_instance: u32) -> [u32; 5] {
        let each = if is_wire && self.elements.are_triangles() { 2 } else { 1 };
        [each * self.index_count, 0, each * self.first_index, 0, first_instance]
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

/// One uploaded copy of a mesh. Each UV set that needs generated tangents gets a separate copy.
struct Upload {
    tangents: Option<u8>,
    /// `None` for a mesh that is empty or invalid.
    place: Option<Arc<GpuMesh>>,
    /// `None` once all of it has been written.
    transfer: Option<Transfer>,
}

/// A mesh upload in progress, which may take several frames.
struct Transfer {
    mesh: Arc<Mesh>,
    /// The indices of all its levels of detail, from the start of the page.
    indices: Vec<u32>,
    vertices_written: usize,
    indices_written: usize,
}

impl Transfer {
    /// Writes about `room` more bytes, and returns whether the upload is complete.
    fn advance(&mut self, recorder: &mut Recorder, page: &Page, place: &GpuMesh, room: u64) -> bool {
        const VERTEX_BYTES: usize = size_of::<Place>() + size_of::<Attributes>();

        let (mesh, room) = (&self.mesh, usize::try_from(room).unwrap_or(usize::MAX));
        let next = |written: usize, all: usize, most: usize| written..written + most.min(all - written);
        let vertices = next(self.vertices_written, mesh.positions.len(), room.div_ceil(VERTEX_BYTES));
        let room = room.saturating_sub(vertices.len() * VERTEX_BYTES);
        let indices = next(self.indices_written, self.indices.len(), room.div_ceil(size_of::<u32>()));
        (self.vertices_written, self.indices_written) = (vertices.end, indices.end);

        if !vertices.is_empty() {
            let first = place.vertices.start as usize + vertices.start;
            recorder.write(&page.places, first, &Vec::from_iter(vertices.clone().map(|at| pack_place(mesh, at))));
            recorder.write(&page.attributes, first, &Vec::from_iter(vertices.map(|at| pack_attributes(mesh, at))));
        }
        if !indices.is_empty() {
            recorder.write(&page.indices, place.indices.start as usize + indices.start, &self.indices[indices]);
        }
        self.vertices_written == mesh.positions.len() && self.indices_written == self.indices.len()
    }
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

    /// Returns the number of meshes, and the bytes in their pages.
    pub fn usage(&self) -> (u64, u64) {
        let bytes = |page: &Page| page.places.size() + page.attributes.size() + page.indices.size();
        (self.uploads.len() as u64, self.pages.values().map(bytes).sum())
    }

    /// Returns the GPU copy of a mesh, uploading it if need be. An invalid mesh gives an error the first time, and
    /// `None` afterwards.
    pub fn get(
        &mut self,
        recorder: &mut Recorder,
        id: AssetId,
        mesh: Arc<Mesh>,
        tangents: Option<u8>,
    ) -> Result<Option<Arc<GpuMesh>>, String> {
        Ok(self.upload(recorder, id, mesh, tangents, u64::MAX)?.and_then(|upload| upload.place.clone()))
    }

    /// Uploads as much of the mesh as the frame's budget allows, and returns whether the upload is complete.
    pub fn stage(
        &mut self,
        recorder: &mut Recorder,
        id: AssetId,
        mesh: Arc<Mesh>,
        tangents: Option<u8>,
    ) -> Result<bool, String> {
        let room = recorder.upload_room();
        Ok(self.upload(recorder, id, mesh, tangents, room)?.is_some_and(|upload| upload.transfer.is_none()))
    }

    /// Begins or continues an upload, writing about `room` bytes. No upload begins if `room` is 0.
    fn upload(
        &mut self,
        recorder: &mut Recorder,
        id: AssetId,
        mesh: Arc<Mesh>,
        tangents: Option<u8>,
        room: u64,
    ) -> Result<Option<&Upload>, String> {
        let tangents = tangents.filter(|_| mesh.tangents.is_empty() && mesh.triangle_count() > 0);
        let is_it = |upload: &Upload| upload.tangents == tangents;
        if room > 0 && !self.uploads.get(&id).is_some_and(|uploads| uploads.iter().any(is_it)) {
            let begun = mesh.check().and_then(|()| self.begin(&recorder.gpu, mesh, tangents));
            let fault = begun.as_ref().err().cloned();
            let (place, transfer) = begun.ok().flatten().unzip();
            self.uploads.entry(id).or_default().push(Upload { tangents, place, transfer });
            fault.map_or(Ok(()), Err)?;
        }
        let Some(upload) = self.uploads.get_mut(&id).into_iter().flatten().find(|upload| is_it(upload)) else {
            return Ok(None);
        };
        if let Some(place) = &upload.place {
            upload.transfer.take_if(|it| it.advance(recorder, &self.pages[&place.range().page], place, room));
        }
        Ok(Some(upload))
    }

    pub fn forget(&mut self, id: AssetId) {
        for mesh in self.uploads.remove(&id).into_iter().flatten().filter_map(|upload| upload.place) {
            if let Some(page) = self.pages.get_mut(&mesh.range().page) {
                page.vertex_space.free_range(mesh.vertices.clone());
                page.index_space.free_range(mesh.indices.clone());
            }
        }
    }

    /// Call this after edited meshes have been uploaded again, so that a mesh that changes in each frame keeps its
    /// page.
    pub fn free_empty_pages(&mut self) {
        self.pages.retain(|_, page| !page.vertex_space.is_empty());
    }

    /// Generates missing normals and tangents, and allocates the mesh on a page. Returns `None` if the mesh is empty.
    fn begin(
        &mut self,
        gpu: &Gpu,
        mut mesh: Arc<Mesh>,
        tangents: Option<u8>,
    ) -> Result<Option<(Arc<GpuMesh>, Transfer)>, String> {
        if mesh.corners().len() == 0 {
            return Ok(None);
        }
        if mesh.normals.is_empty() && mesh.triangle_count() > 0 {
            mesh = mesh.flat_shaded().into();
        }
        if let Some(with_tangents) = tangents.and_then(|uv_set| mesh.with_generated_tangents(uv_set)) {
            mesh = with_tangents.into();
        }
        let mut corners: Vec<u32> = mesh.corners().collect();
        let mut spans = vec![(0..corners.len() as u32, 0.0)];
        // LODs that would exceed the index limit are left out.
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
        let (page_id, [vertices, indices]) = self.allocate(gpu, vertex_count, index_count);
        corners.iter_mut().for_each(|vertex| *vertex += vertices.start);
        let elements = Elements { topology: mesh.topology, is_unlit: mesh.normals.is_empty() };
        let range = |span: Range<u32>| MeshRange {
            page: page_id,
            first_index: indices.start + span.start,
            index_count: span.end - span.start,
            elements,
        };
        let levels = spans.into_iter().map(|(span, error)| (range(span), error)).collect();
        let place = Arc::new(GpuMesh { levels, bounds: mesh.bounds(), vertices, indices });
        Ok(Some((place, Transfer { mesh, indices: corners, vertices_written: 0, indices_written: 0 })))
    }

    fn allocate(&mut self, gpu: &Gpu, vertices: u32, indices: u32) -> (u32, [Range<u32>; 2]) {
        if let Some(found) = self.pages.iter_mut().find_map(|(&id, page)| Some((id, page.allocate(vertices, indices)?)))
        {
            return found;
        }
        // Each page is about as large as all earlier pages together, so there are few pages.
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

fn pack_place(mesh: &Mesh, vertex: usize) -> Place {
    let (position, uv) = (mesh.positions[vertex], mesh.uvs.get(vertex).copied().unwrap_or_default());
    [position.x, position.y, position.z, uv.x, uv.y]
}

fn pack_attributes(mesh: &Mesh, vertex: usize) -> Attributes {
    let color = mesh.colors.get(vertex).unwrap_or(&Color::WHITE).to_vec4().min(Vec4::splat(6e4));
    let [red_green, blue_alpha] = bytemuck::cast(color.to_array().map(f16::from_f32));
    let uv2 = mesh.uvs2.get(vertex).or(mesh.uvs.get(vertex)).copied().unwrap_or_default();
    [
        pack_direction(mesh.normals.get(vertex).copied().unwrap_or(Vec3::Y)),
        pack_tangent(mesh.tangents.get(vertex)),
        red_green,
        blue_alpha,
        uv2.x.to_bits(),
        uv2.y.to_bits(),
    ]
}

/// Encodes a direction as octahedral coordinates, in two signed 16-bit numbers.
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

/// Bit 0 is set if there is a tangent, and bit 16 if it is left-handed.
fn pack_tangent(tangent: Option<&Vec4>) -> u32 {
    tangent.map_or(0, |tangent| pack_direction(tangent.truncate()) & !(1 << 16) | 1 | u32::from(tangent.w < 0.0) << 16)
}
