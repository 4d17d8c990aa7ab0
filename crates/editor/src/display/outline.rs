//! The selection outline, which shows through whatever is in front of the selected objects.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Mat4, UVec2, Vec3, Vec4};
use orogen::{Gpu, Mesh, PassContext, RenderPass, Topology};
use rustc_hash::FxHashMap;
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, TextureView};

use crate::document::Document;
use crate::view::pick::mesh_of;

struct Shape {
    /// Keeps the mesh alive. Its address is the cache key, and must not be reused.
    _mesh: Arc<Mesh>,
    positions: wgpu::Buffer,
    indices: wgpu::Buffer,
}

pub(super) struct Outline {
    cover: wgpu::RenderPipeline,
    rim: wgpu::RenderPipeline,
    /// The shapes by mesh address, each with its range of instances in `matrices`.
    shapes: FxHashMap<usize, (Shape, Range<u32>)>,
    matrices: Option<wgpu::Buffer>,
    /// The world position that the matrices are relative to.
    origin: DVec3,
    mask: Option<TextureView>,
    /// The number of pixels per egui point.
    pub scale: f32,
}

fn buffer<T: bytemuck::NoUninit>(gpu: &Gpu, contents: &[T], usage: BufferUsages) -> wgpu::Buffer {
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("outline"),
        contents: bytemuck::cast_slice(contents),
        usage,
    })
}

impl Outline {
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("outline.wgsl"));
        let pipeline = |[vertex, fragment]: [&str; 2], buffers: &[Option<wgpu::VertexBufferLayout>], format| {
            let target = wgpu::ColorTargetState {
                format,
                blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                write_mask: wgpu::ColorWrites::ALL,
            };
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("outline"),
                layout: None,
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(target)],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let (corners, rows) = (
            wgpu::vertex_attr_array![0 => Float32x3],
            wgpu::vertex_attr_array![1 => Float32x4, 2 => Float32x4, 3 => Float32x4],
        );
        let buffers = [
            Some(wgpu::VertexBufferLayout {
                array_stride: 12,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &corners,
            }),
            Some(wgpu::VertexBufferLayout {
                array_stride: 48,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &rows,
            }),
        ];
        let (cover, rim) = (
            pipeline(["place", "cover"], &buffers, TextureFormat::R8Unorm),
            pipeline(["fill_screen", "rim"], &[], format),
        );
        Self { cover, rim, shapes: FxHashMap::default(), matrices: None, origin: DVec3::ZERO, mask: None, scale: 1.0 }
    }

    /// Collects the meshes of the selected objects and their descendants.
    pub fn gather(&mut self, gpu: &Gpu, document: &Document) {
        let (world, mut by_mesh) = (document.world(), FxHashMap::default());
        let primary = document.selection.primary().and_then(|id| world.object(id));
        self.origin = primary.map_or(DVec3::ZERO, |object| object.precise_position());
        for top in document.selection.tops(world).into_iter().filter_map(|id| world.object(id)) {
            for object in [top.id()].into_iter().chain(top.descendants()).filter_map(|id| world.object(id)) {
                let Some(mesh) =
                    mesh_of(object).filter(|it| it.topology == Topology::Triangles && it.triangle_count() > 0)
                else {
                    continue;
                };
                let rows = Mat4::from(object.matrix_from(self.origin)).transpose();
                by_mesh.entry(Arc::as_ptr(&mesh).addr()).or_insert((mesh, Vec::new())).1.push([
                    rows.x_axis,
                    rows.y_axis,
                    rows.z_axis,
                ]);
            }
        }
        let (mut old, mut matrices) = (std::mem::take(&mut self.shapes), Vec::<[Vec4; 3]>::new());
        for (key, (mesh, rows)) in by_mesh {
            let shape = old.remove(&key).map(|(shape, _)| shape).unwrap_or_else(|| Shape {
                positions: buffer(gpu, &mesh.positions, BufferUsages::VERTEX),
                indices: buffer(gpu, &mesh.corners().collect::<Vec<_>>(), BufferUsages::INDEX),
                _mesh: mesh,
            });
            self.shapes.insert(key, (shape, matrices.len() as u32..(matrices.len() + rows.len()) as u32));
            matrices.extend(rows);
        }
        self.matrices = (!matrices.is_empty()).then(|| buffer(gpu, &matrices, BufferUsages::VERTEX));
    }
}

impl RenderPass for Outline {
    fn record(&mut self, context: &mut PassContext) {
        let (Some(matrices), Some(picture), None) = (&self.matrices, context.color, context.camera_object) else {
            return;
        };
        let PassContext { gpu, eye, to_clip, .. } = *context;
        let size = UVec2::new(picture.texture().width(), picture.texture().height());
        self.mask.take_if(|mask| mask.texture().size() != picture.texture().size());
        let mask = self
            .mask
            .get_or_insert_with(|| super::texture(gpu, size, TextureFormat::R8Unorm).create_view(&Default::default()));

        let view = [
            to_clip.x_axis,
            to_clip.y_axis,
            to_clip.z_axis,
            to_clip.w_axis,
            Vec3::extend((eye - self.origin).as_vec3(), 2.0 * self.scale),
        ];
        let view = buffer(gpu, &view, BufferUsages::UNIFORM);
        let entries = [
            wgpu::BindGroupEntry { binding: 0, resource: view.as_entire_binding() },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(mask) },
        ];
        let mut begin = |target, clears, pipeline: &wgpu::RenderPipeline, entries| {
            let mut pass = super::pass(context.encoder, target, clears);
            let layout = &pipeline.get_bind_group_layout(0);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
                &[],
            );
            pass
        };
        let mut pass = begin(mask, true, &self.cover, &entries[..1]);
        pass.set_vertex_buffer(1, matrices.slice(..));
        for (shape, rows) in self.shapes.values() {
            pass.set_vertex_buffer(0, shape.positions.slice(..));
            pass.set_index_buffer(shape.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..(shape.indices.size() / 4) as u32, 0, rows.clone());
        }
        drop(pass);
        begin(picture, false, &self.rim, &entries).draw(0..3, 0..1);
    }
}
