//! Opening a GPU.

use std::sync::Arc;

use glam::UVec3;
use orogen_core::{Error, Result};
use wgpu::{Features, InstanceFlags, TextureFormat};

use super::compiler::DiskCache;
use super::health::Health;
use super::shaders::Shaders;

const NO_DRIVER: &str = if cfg!(target_os = "linux") {
    "no graphics driver was found. Install your GPU's Vulkan driver, or a software one: on Debian or Ubuntu, \
     `sudo apt install libvulkan1 mesa-vulkan-drivers`"
} else {
    "no graphics driver was found. Install the driver for your GPU; Orogen needs Vulkan, Direct3D 12 or Metal"
};

/// An open GPU. Clones share it, so several renderers can.
///
/// It is opened at wgpu's default limits whatever it could do, so what works on one works on all.
/// `WGPU_BACKEND` and `WGPU_POWER_PREF` choose among several.
#[derive(Clone)]
pub struct Gpu {
    /// wgpu's device.
    pub device: wgpu::Device,
    /// wgpu's queue.
    pub queue: wgpu::Queue,
    /// wgpu's adapter.
    pub adapter: wgpu::Adapter,
    is_software: bool,
    health: Arc<Health>,
    pub(super) shaders: Arc<Shaders>,
    pub(super) disk_cache: Option<Arc<DiskCache>>,
}

impl Gpu {
    /// The fastest GPU, or the software driver if there is none, with no window.
    pub fn new() -> Result<Self> {
        Self::open(&Self::instance(), None)
    }

    /// A wgpu instance to make a window's surface with and pass to [`open`](Self::open).
    pub fn instance() -> wgpu::Instance {
        // Our own shaders write every indirect command, so checking them on the GPU is wasted,
        // except that Direct3D 12 needs that pass to get `vertex_index` right.
        let check_commands = cfg!(any(debug_assertions, windows));
        let flags = if check_commands { InstanceFlags::VALIDATION_INDIRECT_CALL } else { InstanceFlags::empty() };
        wgpu::Instance::new(
            wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() }.with_env(),
        )
    }

    /// The fastest GPU that can show `surface`.
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        // A device can be lost while it is being created.
        Self::open_once(instance, surface).or_else(|_| Self::open_once(instance, surface))
    }

    fn open_once(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| Self::no_driver())?;
        let optional = Features::DEPTH32FLOAT_STENCIL8
            | Features::DEPTH_CLIP_CONTROL
            | Features::PIPELINE_CACHE
            | Features::TIMESTAMP_QUERY
            | Features::TEXTURE_COMPRESSION_BC;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: Features::INDIRECT_FIRST_INSTANCE | (adapter.features() & optional),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
            Error::new(format!("{} cannot be used: {error}; update its driver", adapter.get_info().name))
        })?;

        let health = Health::watch(&device);
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        // The software driver compiles at the first draw, and stores nothing.
        let disk_cache = if is_software { None } else { DiskCache::open(&device, &adapter.get_info()).map(Arc::new) };
        Ok(Self { device, queue, adapter, is_software, health, shaders: Arc::default(), disk_cache })
    }

    /// The error for a machine with no usable driver, which says what to install.
    pub fn no_driver() -> Error {
        Error::new(NO_DRIVER)
    }

    /// The GPU's name, with its graphics API.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({:?})", info.name, info.backend)
    }

    /// Whether the CPU is doing the drawing.
    pub fn is_software(&self) -> bool {
        self.is_software
    }

    /// Whether the device is lost, as after a driver reset. It then draws nothing more; open another.
    pub fn is_lost(&self) -> bool {
        self.loss().is_some()
    }

    /// The error that says why the device is lost, if it is.
    pub fn loss(&self) -> Option<Error> {
        self.health.loss()
    }

    /// Fails with the first error that the device reported since the last call, and always if it is lost.
    pub fn take_error(&self) -> Result {
        self.health.take_error()
    }

    /// Runs wgpu calls, some of which panic on a lost device. Such a panic becomes an error and is not printed.
    /// Any other panic continues.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        self.health.guard(work)
    }

    /// Waits for a submission, or for all. [`take_error`](Self::take_error) reports a failure.
    pub(crate) fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) {
        drop(self.guard(|| self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })));
    }

    /// For the descriptor of every pipeline.
    pub(crate) fn pipeline_cache(&self) -> Option<&wgpu::PipelineCache> {
        self.disk_cache.as_ref().map(|cache| &cache.pipelines)
    }

    /// That of cameras.
    pub(crate) fn depth_format(&self, has_stencil: bool) -> TextureFormat {
        if !has_stencil {
            TextureFormat::Depth32Float
        } else if self.device.features().contains(Features::DEPTH32FLOAT_STENCIL8) {
            TextureFormat::Depth32FloatStencil8
        } else {
            TextureFormat::Depth24PlusStencil8
        }
    }

    /// The most bytes in one storage binding.
    pub(crate) const MAX_BINDING: u64 = 128 << 20;
    /// The longest side of a texture.
    pub const MAX_TEXTURE_SIDE: u32 = 8192;

    /// A buffer of zeros that can be written to.
    pub(crate) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Replaces `buffer` with an empty one if it has less than `size` bytes, and says whether it did.
    pub(crate) fn reserve(&self, label: &str, buffer: &mut wgpu::Buffer, size: u64) -> bool {
        let too_small = buffer.size() < size;
        if too_small {
            *buffer =
                self.buffer(label, (size + size / 2).next_multiple_of(256).min(Self::MAX_BINDING), buffer.usage());
        }
        too_small
    }

    /// The descriptor of a plain 2D texture that shaders can read; `size.z` counts layers.
    pub(crate) fn describe(
        label: &str,
        size: UVec3,
        format: TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureDescriptor<'_> {
        wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        }
    }

    /// A new texture, as a view of all of it.
    pub(crate) fn texture(&self, descriptor: &wgpu::TextureDescriptor) -> wgpu::TextureView {
        self.device.create_texture(descriptor).create_view(&Default::default())
    }
}
