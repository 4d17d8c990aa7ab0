//! Recording one frame's uploads and commands.

use bytemuck::Pod;
use glam::{UVec2, UVec3};
use orogen_core::{Error, Problem, profile};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use wgpu::{LoadOp, TextureView};

use super::arena::Arena;
use super::cache::Cache;
use super::commands::Commands;
use super::compiler::Compiler;
use super::stats::new_counters;
use super::timer::Timer;
use super::{Bindings, Compiled, FrameStats, Gpu, Kernel, SimplePipeline, Slice, Wgsl, size_of_texture};

/// Records a frame's uploads and passes. Uploads take effect before all of the frame's commands, except those made with
/// [`write_in_order`](Self::write_in_order).
pub(crate) struct Recorder {
    pub gpu: Gpu,
    /// Bilinear, with mipmaps, clamped to the edge.
    pub linear: wgpu::Sampler,
    /// The CPU's counters for the frame being recorded.
    pub stats: FrameStats,
    /// The GPU's counters for the same frame: `Counters` in `counters.wgsl`.
    pub counters: wgpu::Buffer,
    /// Errors about things that could not be drawn. The rest of the frame is still drawn.
    pub problems: Vec<Problem>,
    /// Whether cameras have a stencil buffer in this frame. A stencil doubles the size of a depth buffer, so this is
    /// set only if a material uses one.
    pub has_stencil: bool,
    /// The bytes that this frame may upload before it postpones the uploads that can wait.
    pub upload_budget: u64,
    pub compiler: Compiler,
    /// Whether pipelines were built since the disk cache was last saved.
    has_unsaved_pipelines: bool,
    prefetched: FxHashSet<Kernel>,
    prefetched_simple: FxHashSet<SimplePipeline>,
    timer: Option<Timer>,
    commands: Commands,
    arena: Arena,
    belt: wgpu::util::StagingBelt,
    cache: Cache,
}

impl Recorder {
    pub fn new(gpu: Gpu) -> Self {
        let linear = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let belt = wgpu::util::StagingBelt::new(gpu.device.clone(), 1 << 18);
        let (stats, problems, has_stencil, arena, cache) = Default::default();
        Self {
            linear,
            stats,
            counters: new_counters(&gpu),
            problems,
            has_stencil,
            upload_budget: u64::MAX,
            compiler: Compiler::new(),
            has_unsaved_pipelines: false,
            prefetched: FxHashSet::default(),
            prefetched_simple: FxHashSet::default(),
            timer: Timer::new(&gpu),
            commands: Commands::default(),
            arena,
            belt,
            cache,
            gpu,
        }
    }

    /// Records `work` without adding to the frame's counters, except for pipelines created and bytes uploaded.
    pub fn uncounted<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (stats, counters) = (self.stats, std::mem::replace(&mut self.counters, new_counters(&self.gpu)));
        let outcome = work(self);
        let FrameStats { pipelines_created, upload_bytes, .. } = self.stats;
        (self.stats, self.counters) = (FrameStats { pipelines_created, upload_bytes, ..stats }, counters);
        outcome
    }

    /// Records `work` with its own lane of the [`Arena`].
    pub fn in_lane<T>(&mut self, lane: &'static str, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.arena.lane, lane);
        let outcome = work(self);
        self.arena.lane = outer;
        outcome
    }

    /// Runs `build` on the compiler threads.
    pub fn compile(&mut self, build: impl FnOnce(&Gpu) + Send + 'static) {
        let gpu = self.gpu.clone();
        self.compiler.spawn(move || drop(gpu.guard(|| build(&gpu))));
        self.has_unsaved_pipelines = true;
    }

    /// Starts building a kernel in the background, and returns whether it is ready.
    pub fn prefetch(&mut self, kernel: Kernel) -> bool {
        let slot = self.gpu.shaders.compute.slot(kernel);
        let is_ready = slot.get().is_some();
        if !is_ready && self.prefetched.insert(kernel) {
            self.compile(move |gpu| _ = slot.get_or_init(|| gpu.build_kernel(kernel)));
        }
        is_ready
    }

    /// Starts building a render pipeline in the background, and returns whether it is ready.
    pub fn prefetch_simple(&mut self, pipeline: SimplePipeline) -> bool {
        let slot = self.gpu.shaders.render.slot(pipeline);
        let is_ready = slot.get().is_some();
        if !is_ready && self.prefetched_simple.insert(pipeline) {
            self.compile(move |gpu| _ = slot.get_or_init(|| gpu.build_simple(pipeline)));
        }
        is_ready
    }

    /// Stores the pipelines on disk, once the compiler has nothing left to do.
    pub fn save_pipelines(&mut self) {
        if self.compiler.is_idle()
            && std::mem::take(&mut self.has_unsaved_pipelines)
            && let Some(cache) = self.gpu.disk_cache.clone()
        {
            self.compiler.spawn(move || cache.save());
        }
    }

    pub fn depth_format(&self) -> wgpu::TextureFormat {
        self.gpu.depth_format(self.has_stencil)
    }

    /// What is left of this frame's [budget](Self::upload_budget).
    pub fn upload_room(&self) -> u64 {
        self.upload_budget.saturating_sub(self.stats.upload_bytes)
    }

    pub fn report(&mut self, error: &Error) {
        for problem in error.problems() {
            if self.problems.len() < 100 && !self.problems.contains(problem) {
                self.problems.push(problem.clone());
            }
        }
    }

    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.commands.encoder(&self.gpu)
    }

    /// The timer, if the GPU has one, with the encoder for it to write to.
    pub fn timer(&mut self) -> Option<(&mut Timer, &mut wgpu::CommandEncoder)> {
        self.timer.as_mut().zip(Some(self.commands.encoder(&self.gpu)))
    }

    pub fn submit(&mut self) -> wgpu::SubmissionIndex {
        let _span = profile::span("submit");
        self.stats.upload_bytes += self.arena.flush(&self.gpu);
        self.stats.bind_groups_created = std::mem::take(&mut self.cache.created);
        self.save_pipelines();
        self.has_unsaved_pipelines |= self.stats.pipelines_created > 0;
        self.cache.end_frame();
        self.belt.finish();
        let submission = self.gpu.queue.submit(self.commands.take());
        self.belt.recall();
        submission
    }

    /// Uploads a value that lasts for this frame.
    pub fn push<T: Pod>(&mut self, value: T) -> Slice {
        self.arena.push(&self.gpu, bytemuck::bytes_of(&value), 0)
    }

    /// Uploads a list that lasts for this frame. It is padded with zeros, so `arrayLength` does not give its length.
    pub fn push_all<T: Pod>(&mut self, values: &[T]) -> Slice {
        // A binding can't be empty.
        let room = Arena::room_for(size_of_val(values).max(size_of::<T>()));
        self.arena.push(&self.gpu, bytemuck::cast_slice(values), room)
    }

    /// Writes `values` into a buffer of `T`, starting at index `first`.
    pub fn write<T: Pod>(&mut self, buffer: &wgpu::Buffer, first: usize, values: &[T]) {
        self.stats.upload_bytes += size_of_val(values) as u64;
        self.gpu.queue.write_buffer(buffer, (first * size_of::<T>()) as u64, bytemuck::cast_slice(values));
    }

    /// Like [`write`](Self::write), but takes effect after the commands recorded so far, and reuses its staging memory.
    /// Use it for data written in every frame, where allocating staging memory would cost more than the copy.
    pub fn write_in_order<T: Pod>(&mut self, buffer: &wgpu::Buffer, first: usize, values: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        self.stats.upload_bytes += bytes.len() as u64;
        // Round the size up. Otherwise a table that grows a little in each frame would leave a staging buffer for each
        // size.
        let Some(room) = wgpu::BufferSize::new(bytes.len().next_power_of_two().max(8) as u64) else { return };
        let staging = self.belt.allocate(room, wgpu::BufferSize::MIN);
        if let Ok(mut mapped) = staging.get_mapped_range_mut() {
            copy_on_all_cores(mapped.slice(..bytes.len()), bytes);
        }
        let (source, offset) = (staging.buffer().clone(), staging.offset());
        self.encoder().copy_buffer_to_buffer(
            &source,
            offset,
            buffer,
            (first * size_of::<T>()) as u64,
            bytes.len() as u64,
        );
    }

    /// Writes a rectangle of texels, each a `T`, to a texture's largest level. `corner.z` is the layer.
    pub fn write_texels<T: Pod>(&mut self, view: &TextureView, corner: UVec3, size: UVec2, texels: &[T]) {
        self.stats.upload_bytes += size_of_val(texels) as u64;
        self.gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: corner.x, y: corner.y, z: corner.z },
                ..view.texture().as_image_copy()
            },
            bytemuck::cast_slice(texels),
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(size.x * size_of::<T>() as u32),
                rows_per_image: None,
            },
            wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        );
    }

    pub fn bind(&mut self, layout: &wgpu::BindGroupLayout, bindings: &Bindings) -> wgpu::BindGroup {
        self.cache.bind(&self.gpu, layout, bindings.to_vec())
    }

    /// Builds a pipeline's bind groups and passes each to `set`. Offered bindings that the pipeline does not use are
    /// left out.
    fn bind_used<P>(
        &mut self,
        compiled: &Compiled<P>,
        offered: &[&Bindings],
        mut set: impl FnMut(u32, &wgpu::BindGroup),
    ) {
        for (index, ((layout, used), offered)) in (0..).zip(compiled.groups.iter().zip(offered)) {
            let bindings = offered.iter().filter(|(binding, _)| used >> binding & 1 == 1).cloned().collect();
            set(index, &self.cache.bind(&self.gpu, layout, bindings));
        }
    }

    /// A view of a depth texture without its stencil, as shaders need it.
    pub fn depth_aspect(&mut self, depth: &TextureView) -> TextureView {
        self.cache.depth_aspect(depth)
    }

    /// Returns a pooled render target for this frame. The same arguments give the same texture.
    pub fn target(
        &mut self,
        label: &'static str,
        size: UVec2,
        format: wgpu::TextureFormat,
        samples: u32,
    ) -> TextureView {
        self.cache.target(&self.gpu, label, size, format, samples)
    }

    pub fn compute_pass(&mut self, label: &'static str) -> wgpu::ComputePass<'static> {
        let stamps = self.timer.as_mut().and_then(|timer| timer.for_pass(label));
        let timestamp_writes = stamps.as_ref().map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(*first),
            end_of_pass_write_index: Some(first + 1),
        });
        self.commands
            .for_pass(&self.gpu)
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes })
            .forget_lifetime()
    }

    /// Sets the pipeline and the single bind group of a compute entry point on `pass`.
    pub fn set_kernel(
        &mut self,
        pass: &mut wgpu::ComputePass,
        wgsl: &'static Wgsl,
        entry: &'static str,
        bindings: &Bindings,
    ) {
        self.set_kernel_with(pass, Kernel::new(wgsl, entry), &[bindings]);
    }

    /// Like `set_kernel`, for any kernel. `groups` has the bindings of each bind group.
    pub fn set_kernel_with(&mut self, pass: &mut wgpu::ComputePass, kernel: Kernel, groups: &[&Bindings]) {
        let slot = self.gpu.shaders.compute.slot(kernel);
        self.stats.pipelines_created += u64::from(slot.get().is_none());
        let compiled = slot.get_or_init(|| self.gpu.build_kernel(kernel));
        self.set_compiled(pass, compiled, groups);
    }

    pub fn set_compiled(
        &mut self,
        pass: &mut wgpu::ComputePass,
        compiled: &Compiled<wgpu::ComputePipeline>,
        groups: &[&Bindings],
    ) {
        pass.set_pipeline(&compiled.pipeline);
        self.bind_used(compiled, groups, |index, group| pass.set_bind_group(index, group, &[]));
    }

    /// Runs an entry point once for each texel of `target`, in workgroups of 8 × 8. `target` must be among the
    /// bindings.
    pub fn compute_texels(
        &mut self,
        wgsl: &'static Wgsl,
        entry: &'static str,
        bindings: &Bindings,
        target: &TextureView,
    ) {
        self.compute(wgsl, entry, bindings, size_of_texture(target).map(|side| side.div_ceil(8)).extend(1));
    }

    /// Runs an entry point in a pass of its own.
    pub fn compute(&mut self, wgsl: &'static Wgsl, entry: &'static str, bindings: &Bindings, groups: UVec3) {
        let mut pass = self.compute_pass(entry);
        self.set_kernel(&mut pass, wgsl, entry, bindings);
        pass.dispatch_workgroups(groups.x, groups.y, groups.z);
    }

    pub fn render_pass<'a>(
        &mut self,
        label: &'static str,
        colors: impl IntoIterator<Item = wgpu::RenderPassColorAttachment<'a>>,
        depth: Option<wgpu::RenderPassDepthStencilAttachment>,
    ) -> wgpu::RenderPass<'static> {
        let colors: &Vec<_> = &colors.into_iter().map(Some).collect();
        let stamps = self.timer.as_mut().and_then(|timer| timer.for_pass(label));
        let descriptor = wgpu::RenderPassDescriptor {
            timestamp_writes: stamps.as_ref().map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(*first),
                end_of_pass_write_index: Some(first + 1),
            }),
            label: Some(label),
            color_attachments: colors,
            depth_stencil_attachment: depth,
            ..Default::default()
        };
        self.commands.for_pass(&self.gpu).begin_render_pass(&descriptor).forget_lifetime()
    }

    /// Draws `vertices` vertices without a vertex buffer.
    pub fn draw_simple(
        &mut self,
        pass: &mut wgpu::RenderPass,
        pipeline: SimplePipeline,
        bindings: &Bindings,
        vertices: u32,
    ) {
        self.set_simple(pass, pipeline, bindings);
        pass.draw(0..vertices, 0..1);
    }

    pub fn set_simple(&mut self, pass: &mut wgpu::RenderPass, pipeline: SimplePipeline, bindings: &Bindings) {
        self.set_simple_with(pass, pipeline, &[bindings]);
    }

    /// Like `set_simple`, with several bind groups.
    pub fn set_simple_with(&mut self, pass: &mut wgpu::RenderPass, pipeline: SimplePipeline, groups: &[&Bindings]) {
        let slot = self.gpu.shaders.render.slot(pipeline);
        self.stats.pipelines_created += u64::from(slot.get().is_none());
        let compiled = slot.get_or_init(|| self.gpu.build_simple(pipeline));
        pass.set_pipeline(&compiled.pipeline);
        self.bind_used(compiled, groups, |index, group| pass.set_bind_group(index, group, &[]));
    }

    /// Fills `target` with a full-screen pass of a fragment entry point.
    pub fn filter(&mut self, wgsl: &'static Wgsl, entry: &'static str, bindings: &Bindings, target: &TextureView) {
        let mut pass =
            self.render_pass(entry, Some(color_attachment(target, LoadOp::Clear(wgpu::Color::TRANSPARENT))), None);
        self.draw_simple(&mut pass, SimplePipeline::fullscreen(wgsl, entry, target.texture().format()), bindings, 3);
    }
}

/// Copies in parallel, because one core reaches only a fraction of the memory bandwidth.
fn copy_on_all_cores(to: wgpu::WriteOnly<[u8]>, from: &[u8]) {
    const PART: usize = 1 << 19;

    let ((parts, mut rest), (sources, last)) = (to.into_chunks::<PART>(), from.as_chunks::<PART>());
    let parts = parts.into_iter().collect::<Vec<_>>().into_par_iter().zip(sources);
    parts.for_each(|(part, source)| wgpu::WriteOnly::<[u8]>::from(part).copy_from_slice(source));
    rest.copy_from_slice(last);
}

pub(crate) fn color_attachment(view: &TextureView, load: LoadOp<wgpu::Color>) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

/// Depth is reversed everywhere: 1 is near, and 0, which it is cleared to, is far.
pub(crate) fn depth_attachment(view: &TextureView, clear: bool) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let ops =
        wgpu::Operations { load: if clear { LoadOp::Clear(0.0) } else { LoadOp::Load }, store: wgpu::StoreOp::Store };
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(ops), stencil_ops: None }
}
