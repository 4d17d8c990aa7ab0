//! GPU objects that passes ask for by description, each frame, and that are made only once.

use std::hash::Hash;

use glam::UVec2;
use rustc_hash::FxHashMap;
use wgpu::TextureFormat;

use super::{Gpu, Recent, Slice};

/// A shader module, as the texts that are joined to make it.
pub(crate) struct Wgsl {
    pub name: &'static str,
    pub parts: &'static [&'static str],
}

impl PartialEq for Wgsl {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Wgsl {}

impl Hash for Wgsl {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// One entry of a bind group.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Buffer(Slice),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

pub(crate) type Bindings = [(u32, Resource)];

pub(crate) trait Bindable {
    fn resource(&self) -> Resource;
}

impl<T: Bindable> Bindable for &T {
    fn resource(&self) -> Resource {
        T::resource(self)
    }
}

impl Bindable for Resource {
    fn resource(&self) -> Resource {
        self.clone()
    }
}

impl Bindable for Slice {
    fn resource(&self) -> Resource {
        Resource::Buffer(self.clone())
    }
}

impl Bindable for wgpu::Buffer {
    fn resource(&self) -> Resource {
        Resource::Buffer(Slice::whole(self))
    }
}

impl Bindable for wgpu::TextureView {
    fn resource(&self) -> Resource {
        Resource::Texture(self.clone())
    }
}

impl Bindable for wgpu::Sampler {
    fn resource(&self) -> Resource {
        Resource::Sampler(self.clone())
    }
}

/// A render pipeline with no vertex buffers and one bind group, whose layout comes from the shader.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SimplePipeline {
    pub wgsl: &'static Wgsl,
    pub vertex: &'static str,
    pub fragment: &'static str,
    /// `None` for a pass with only depth, which then has no fragment stage.
    pub format: Option<TextureFormat>,
    pub blend: Option<wgpu::BlendState>,
    pub samples: u32,
    /// Depth is written only where there is no colour.
    pub depth: Option<(TextureFormat, wgpu::CompareFunction)>,
    pub topology: wgpu::PrimitiveTopology,
}

impl SimplePipeline {
    /// A triangle over the whole target, for a module that includes `FULLSCREEN`.
    pub fn fullscreen(wgsl: &'static Wgsl, fragment: &'static str, format: TextureFormat) -> Self {
        let topology = wgpu::PrimitiveTopology::TriangleList;
        Self {
            wgsl,
            vertex: "fullscreen",
            fragment,
            format: Some(format),
            blend: None,
            samples: 1,
            depth: None,
            topology,
        }
    }
}

#[derive(Default)]
pub(super) struct Cache {
    modules: FxHashMap<&'static Wgsl, wgpu::ShaderModule>,
    compute: FxHashMap<(&'static Wgsl, &'static str), (wgpu::ComputePipeline, wgpu::BindGroupLayout)>,
    render: FxHashMap<SimplePipeline, (wgpu::RenderPipeline, Option<wgpu::BindGroupLayout>)>,
    groups: Recent<(wgpu::BindGroupLayout, Vec<(u32, Resource)>), wgpu::BindGroup>,
    targets: Recent<(&'static str, UVec2, TextureFormat, u32), wgpu::TextureView>,
    pub pipelines_created: u64,
}

impl Cache {
    fn module(&mut self, gpu: &Gpu, wgsl: &'static Wgsl) -> wgpu::ShaderModule {
        self.modules.entry(wgsl).or_insert_with(|| gpu.shader(wgsl.name, wgsl.parts.concat())).clone()
    }

    pub fn compute(
        &mut self,
        gpu: &Gpu,
        wgsl: &'static Wgsl,
        entry: &'static str,
    ) -> (wgpu::ComputePipeline, wgpu::BindGroupLayout) {
        let module = self.module(gpu, wgsl);
        let make = || {
            self.pipelines_created += 1;
            let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            });
            let layout = pipeline.get_bind_group_layout(0);
            (pipeline, layout)
        };
        self.compute.entry((wgsl, entry)).or_insert_with(make).clone()
    }

    pub fn render(
        &mut self,
        gpu: &Gpu,
        key: SimplePipeline,
        has_bindings: bool,
    ) -> (wgpu::RenderPipeline, Option<wgpu::BindGroupLayout>) {
        let module = &self.module(gpu, key.wgsl);
        let make = || {
            self.pipelines_created += 1;
            let targets = &[key.format.map(|format| wgpu::ColorTargetState { blend: key.blend, ..format.into() })];
            let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(key.fragment),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(key.vertex),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: wgpu::PrimitiveState { topology: key.topology, ..Default::default() },
                depth_stencil: key.depth.map(|(format, compare)| wgpu::DepthStencilState {
                    format,
                    depth_write_enabled: Some(key.format.is_none()),
                    depth_compare: Some(compare),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: key.samples, ..Default::default() },
                fragment: key.format.map(|_| wgpu::FragmentState {
                    module,
                    entry_point: Some(key.fragment),
                    compilation_options: Default::default(),
                    targets,
                }),
                multiview_mask: None,
                cache: None,
            });
            let layout = has_bindings.then(|| pipeline.get_bind_group_layout(0));
            (pipeline, layout)
        };
        self.render.entry(key).or_insert_with(make).clone()
    }

    pub fn bind(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, bindings: &Bindings) -> wgpu::BindGroup {
        self.groups.get((layout.clone(), bindings.to_vec()), || gpu.bind_group(layout, bindings)).clone()
    }

    pub fn target(
        &mut self,
        gpu: &Gpu,
        label: &'static str,
        size: UVec2,
        format: TextureFormat,
        samples: u32,
    ) -> wgpu::TextureView {
        self.targets
            .get((label, size, format, samples), || {
                let mut descriptor =
                    Gpu::describe(label, size.extend(1), format, wgpu::TextureUsages::RENDER_ATTACHMENT);
                // Samples of colour are only ever resolved, but particles read those of depth.
                if samples > 1 && !format.has_depth_aspect() {
                    descriptor.usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
                }
                gpu.texture(&wgpu::TextureDescriptor { sample_count: samples, ..descriptor })
            })
            .clone()
    }

    pub fn end_frame(&mut self) {
        self.groups.end_frame();
        self.targets.end_frame();
    }
}

impl Gpu {
    pub(crate) fn shader(&self, label: &str, source: String) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    /// For a shader of ours alone. wgpu otherwise gives every loop a 64-bit counter, in case it never
    /// ends, which costs a pixel with many lamps a tenth of its time.
    pub(crate) fn shader_with_finite_loops(&self, label: &str, source: String) -> wgpu::ShaderModule {
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(source.into()) };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        #[expect(unsafe_code, reason = "each of its loops counts up to a bound, or clears the bits of a word")]
        unsafe {
            self.device.create_shader_module_trusted(descriptor, checks)
        }
    }

    pub(crate) fn bind_group(&self, layout: &wgpu::BindGroupLayout, bindings: &Bindings) -> wgpu::BindGroup {
        let entries = bindings.iter().map(|(binding, resource)| wgpu::BindGroupEntry {
            binding: *binding,
            resource: match resource {
                Resource::Buffer(Slice { buffer, offset, size }) => {
                    wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                        buffer,
                        offset: *offset,
                        size: wgpu::BufferSize::new(*size),
                    })
                }
                Resource::Texture(view) => wgpu::BindingResource::TextureView(view),
                Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            },
        });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}
