//! The pipelines of passes that draw no meshes. A pass requests a pipeline by description in every frame, and the
//! pipeline is built once for each device.
//!
//! Bind group layouts are derived from the WGSL. A pass may offer more bindings than an entry point uses, and the
//! unused bindings are left out.

use std::hash::Hash;

use wgpu::TextureFormat;

use super::Gpu;
use super::compiler::Memo;

/// One of the engine's shader modules, as a list of source texts to concatenate.
///
/// All of its loops must terminate, because it is compiled without wgpu's guard against infinite loops.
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

/// A compute entry point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub wgsl: &'static Wgsl,
    pub entry: &'static str,
    /// The value of the override `ENGINE_FEATURES`. `None` keeps the default, and suits a module without that override.
    pub features: Option<u32>,
}

impl Kernel {
    pub const fn new(wgsl: &'static Wgsl, entry: &'static str) -> Self {
        Self { wgsl, entry, features: None }
    }
}

/// A render pipeline with no vertex buffers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SimplePipeline {
    pub wgsl: &'static Wgsl,
    pub vertex: &'static str,
    /// Empty for no fragment stage.
    pub fragment: &'static str,
    /// `None` for a pass with only depth.
    pub format: Option<TextureFormat>,
    pub blend: Option<wgpu::BlendState>,
    pub second_target: Option<(TextureFormat, wgpu::BlendState)>,
    pub samples: u32,
    pub depth: Option<(TextureFormat, wgpu::CompareFunction)>,
    pub writes_depth: bool,
    pub topology: wgpu::PrimitiveTopology,
    /// The fragment stage's `ENGINE_FEATURES`, or `None` for all.
    pub features: Option<u32>,
}

impl SimplePipeline {
    /// A full-screen triangle. The module must include `FULLSCREEN`.
    pub fn fullscreen(wgsl: &'static Wgsl, fragment: &'static str, format: TextureFormat) -> Self {
        Self {
            wgsl,
            vertex: "fullscreen",
            fragment,
            format: Some(format),
            blend: None,
            second_target: None,
            samples: 1,
            depth: None,
            writes_depth: false,
            topology: wgpu::PrimitiveTopology::TriangleList,
            features: None,
        }
    }
}

/// A compiled pipeline. Each of its bind groups has a layout, and a mask of the bindings that the pipeline uses.
pub(crate) struct Compiled<P> {
    pub pipeline: P,
    pub groups: Vec<(wgpu::BindGroupLayout, u64)>,
}

/// A shader module, and the bindings that each of its entry points uses.
pub(crate) struct Module {
    shader: wgpu::ShaderModule,
    entries: Vec<(String, [u64; 4])>,
}

impl Module {
    /// `source` must be valid, and be the text of `shader`.
    pub fn new(shader: wgpu::ShaderModule, source: &str) -> Self {
        let module = naga::front::wgsl::parse_str(source).unwrap_or_default();
        let info = naga::valid::Validator::new(naga::valid::ValidationFlags::empty(), naga::valid::Capabilities::all())
            .validate(&module);
        let used_by = |entry: usize| {
            let mut used = [0; 4];
            for (handle, global) in module.global_variables.iter() {
                let is_used = info.as_ref().is_ok_and(|info| !info.get_entry_point(entry)[handle].is_empty());
                global.binding.iter().filter(|_| is_used).for_each(|at| used[at.group as usize] |= 1 << at.binding);
            }
            used
        };
        let entries = module.entry_points.iter().enumerate().map(|(index, entry)| (entry.name.clone(), used_by(index)));
        Self { shader, entries: entries.collect() }
    }

    fn groups(
        &self,
        entries: &[&str],
        layout: impl Fn(u32) -> wgpu::BindGroupLayout,
    ) -> Vec<(wgpu::BindGroupLayout, u64)> {
        let named = self.entries.iter().filter(|(name, _)| entries.contains(&name.as_str()));
        let used = named.fold([0; 4], |all, (_, used)| std::array::from_fn(|group| all[group] | used[group]));
        let count = used.iter().rposition(|bits| *bits != 0).map_or(0, |last| last + 1);
        (0..count).map(|group| (layout(group as u32), used[group])).collect()
    }

    pub fn compute(&self, gpu: &Gpu, entry: &str, features: Option<u32>) -> Compiled<wgpu::ComputePipeline> {
        let constants = features.map(|bits| ("ENGINE_FEATURES", f64::from(bits)));
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module: &self.shader,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: constants.as_slice(),
                ..Default::default()
            },
            cache: gpu.pipeline_cache(),
        });
        Compiled { groups: self.groups(&[entry], |group| pipeline.get_bind_group_layout(group)), pipeline }
    }

    fn render(&self, gpu: &Gpu, key: SimplePipeline) -> Compiled<wgpu::RenderPipeline> {
        let first = key.format.map(|format| (format, key.blend));
        let targets = first.into_iter().chain(key.second_target.map(|(format, blend)| (format, Some(blend))));
        let targets: Vec<_> =
            targets.map(|(format, blend)| Some(wgpu::ColorTargetState { blend, ..format.into() })).collect();
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(key.fragment),
            layout: None,
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(key.vertex),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState { topology: key.topology, ..Default::default() },
            depth_stencil: key.depth.map(|(format, compare)| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(key.writes_depth),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: key.samples, ..Default::default() },
            fragment: (!key.fragment.is_empty()).then_some(wgpu::FragmentState {
                module: &self.shader,
                entry_point: Some(key.fragment),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: key.features.map(|bits| ("ENGINE_FEATURES", f64::from(bits))).as_slice(),
                    ..Default::default()
                },
                targets: &targets,
            }),
            multiview_mask: None,
            cache: gpu.pipeline_cache(),
        });
        let groups = self.groups(&[key.vertex, key.fragment], |group| pipeline.get_bind_group_layout(group));
        Compiled { pipeline, groups }
    }
}

/// The shader modules and pipelines that have been built for a device.
#[derive(Default)]
pub(super) struct Shaders {
    modules: Memo<&'static Wgsl, Module>,
    pub compute: Memo<Kernel, Compiled<wgpu::ComputePipeline>>,
    pub render: Memo<SimplePipeline, Compiled<wgpu::RenderPipeline>>,
}

impl Gpu {
    fn with_module<T>(&self, wgsl: &'static Wgsl, build: impl FnOnce(&Module) -> T) -> T {
        build(self.shaders.modules.slot(wgsl).get_or_init(|| {
            let source = wgsl.parts.concat();
            #[expect(unsafe_code, reason = "the guard costs a pixel with many lamps a tenth of its time")]
            // SAFETY: a `Wgsl` holds only the engine's static text, whose loops all terminate.
            Module::new(unsafe { self.shader_without_loop_guard(wgsl.name, &source) }, &source)
        }))
    }

    pub(super) fn build_kernel(&self, kernel: Kernel) -> Compiled<wgpu::ComputePipeline> {
        self.with_module(kernel.wgsl, |module| module.compute(self, kernel.entry, kernel.features))
    }

    pub(super) fn build_simple(&self, key: SimplePipeline) -> Compiled<wgpu::RenderPipeline> {
        self.with_module(key.wgsl, |module| module.render(self, key))
    }

    pub(crate) fn shader(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    /// Leaves out the 64-bit counter that wgpu gives each loop in case it never ends.
    ///
    /// # Safety
    /// Every loop in `source` must end. A driver's compiler may assume that it does, and drop bounds checks otherwise.
    #[expect(unsafe_code, reason = "wgpu has no safe way to leave the counter out")]
    pub(crate) unsafe fn shader_without_loop_guard(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(source.into()) };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: the caller vouches for the loops, and all other checks stay on.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }
}
