//! Caches of bind groups and render targets. Passes request them by description in every frame, and unused entries are
//! evicted.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::arena::IDLE_FRAMES;
use super::{Gpu, Recent, Slice};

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

#[derive(Default)]
pub(super) struct Cache {
    groups: Recent<(wgpu::BindGroupLayout, Vec<(u32, Resource)>), wgpu::BindGroup, IDLE_FRAMES>,
    targets: Recent<(&'static str, UVec2, TextureFormat, u32), TextureView, IDLE_FRAMES>,
    depth_aspects: Recent<TextureView, TextureView, IDLE_FRAMES>,
    /// The labels of the targets that were created in this frame.
    new_targets: Vec<&'static str>,
    /// The bind groups created since this was last reset.
    pub created: u64,
}

impl Cache {
    pub fn bind(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        bindings: Vec<(u32, Resource)>,
    ) -> wgpu::BindGroup {
        let make = |(layout, bindings): &(_, Vec<_>)| {
            self.created += 1;
            gpu.bind_group(layout, bindings)
        };
        self.groups.get_with_key((layout.clone(), bindings), make).clone()
    }

    pub fn target(
        &mut self,
        gpu: &Gpu,
        label: &'static str,
        size: UVec2,
        format: TextureFormat,
        samples: u32,
    ) -> TextureView {
        let make = || {
            self.new_targets.push(label);
            let allowed = format.guaranteed_format_features(wgpu::Features::empty()).allowed_usages;
            let mut descriptor = Gpu::describe(label, size.extend(1), format, TextureUsages::RENDER_ATTACHMENT);
            if samples == 1 {
                descriptor.usage |= allowed & TextureUsages::STORAGE_BINDING;
            } else if !format.has_depth_aspect() {
                // Multisampled colour is only ever resolved, never sampled.
                descriptor.usage = TextureUsages::RENDER_ATTACHMENT;
            }
            gpu.texture(&wgpu::TextureDescriptor { sample_count: samples, ..descriptor })
        };
        self.targets.get((label, size, format, samples), make).clone()
    }

    pub fn depth_aspect(&mut self, depth: &TextureView) -> TextureView {
        let descriptor = wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() };
        self.depth_aspects.get(depth.clone(), || depth.texture().create_view(&descriptor)).clone()
    }

    pub fn end_frame(&mut self) {
        // Without this, resizing a window would retain many frames' render targets. Idle bind groups and views keep
        // their textures alive, so they go too.
        let labels = std::mem::take(&mut self.new_targets);
        if self.targets.forget_idle(|(label, ..)| labels.contains(label)) {
            self.groups.forget_idle(|_| true);
            self.depth_aspects.forget_idle(|_| true);
        }
        self.groups.end_frame();
        self.targets.end_frame();
        self.depth_aspects.end_frame();
    }
}

impl Gpu {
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
