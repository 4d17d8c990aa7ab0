//! Opening a GPU.

use std::sync::Arc;

use glam::UVec3;
use orogen_core::{Error, Result, tell_warning};
use wgpu::{Features, InstanceFlags, TextureFormat};

use super::compiler::DiskCache;
use super::health::Health;
use super::shaders::Shaders;

const NO_DRIVER: &str = if cfg!(target_os = "linux") {
    "no graphics driver was found. Install your GPU's Vulkan driver, or a software one: on Debian or Ubuntu, \
     `sudo apt install libvulkan1 mesa-vulkan-drivers`"
} else if cfg!(target_family = "wasm") {
    "this browser offers no GPU through WebGPU. Switch on its hardware acceleration, or try a recent Chrome, Edge, Firefox or Safari"
} else {
    "no graphics driver was found. Install the driver for your GPU; Orogen needs Vulkan, Direct3D 12 or Metal"
};

/// An open GPU. Clones share the device, so several renderers can use it.
///
/// The device is always opened with wgpu's default limits, so a game that works on one GPU works on all. `WGPU_BACKEND`
/// and `WGPU_POWER_PREF` choose among adapters. If the chosen adapter cannot be opened, the others are tried: on
/// Windows, Direct3D 12 and Vulkan are each other's fallback.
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
    /// Opens the fastest GPU without a window. Falls back to the software driver if there is no GPU.
    pub fn new() -> Result<Self> {
        Self::open(&Self::instance(), None)
    }

    /// Creates a wgpu instance, for making a window's surface and for passing to [`open`](Self::open).
    pub fn instance() -> wgpu::Instance {
        // The engine's shaders write every indirect command, so validating them on the GPU is wasted work. On Direct3D
        // 12 the validation also supplies first-vertex offsets, which no draw needs, in a way that Wine cannot run.
        let check_commands = cfg!(all(debug_assertions, not(windows)));
        let flags = if check_commands { InstanceFlags::VALIDATION_INDIRECT_CALL } else { InstanceFlags::empty() };
        wgpu::Instance::new(
            wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() }.with_env(),
        )
    }

    /// Opens the fastest GPU that can present to `surface`.
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        block_on(Self::open_async(instance, surface))
    }

    /// Like [`open`](Self::open). This one works in a browser too.
    pub async fn open_async(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let best = instance.request_adapter(&options).await.map_err(|_| Self::no_driver())?;
        let error = match Self::on_adapter(best).await {
            Ok(gpu) => return Ok(gpu),
            Err(error) => error,
        };
        // The adapter that failed is in this list and gets a second try, as a device can be lost while it is being
        // created.
        let mut others = instance.enumerate_adapters(wgpu::Backends::all()).await;
        others.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        others.sort_by_key(|adapter| match adapter.get_info().device_type {
            wgpu::DeviceType::DiscreteGpu => 0,
            wgpu::DeviceType::Cpu => 2,
            _ => 1,
        });
        for adapter in others {
            if let Ok(gpu) = Self::on_adapter(adapter).await {
                tell_warning(format_args!("{error}. {} is used now", gpu.name()));
                return Ok(gpu);
            }
        }
        Err(error)
    }

    async fn on_adapter(adapter: wgpu::Adapter) -> Result<Self> {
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
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| Error::new(format!("{} cannot be used: {error}; update its driver", name_of(&adapter))))?;

        let health = Health::watch(&device);
        // Wine's Direct3D reports Mesa's software driver as a GPU, but keeps its name.
        let is_software =
            adapter.get_info().device_type == wgpu::DeviceType::Cpu || adapter.get_info().name.starts_with("llvmpipe");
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
        name_of(&self.adapter)
    }

    /// Whether this is a software driver, which draws on the CPU.
    pub fn is_software(&self) -> bool {
        self.is_software
    }

    /// Whether the device is lost, as after a driver reset. A lost device draws nothing, so open another `Gpu`.
    pub fn is_lost(&self) -> bool {
        self.loss().is_some()
    }

    /// The error that says why the device is lost, if it is.
    pub fn loss(&self) -> Option<Error> {
        self.health.loss()
    }

    /// Returns the first error that the device reported since the last call. A lost device always returns an error.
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

    /// The pipeline cache to put in every pipeline descriptor.
    pub(crate) fn pipeline_cache(&self) -> Option<&wgpu::PipelineCache> {
        self.disk_cache.as_ref().map(|cache| &cache.pipelines)
    }

    /// The format of a camera's depth buffer.
    pub(crate) fn depth_format(&self, has_stencil: bool) -> TextureFormat {
        if !has_stencil {
            TextureFormat::Depth32Float
        } else if self.device.features().contains(Features::DEPTH32FLOAT_STENCIL8) {
            TextureFormat::Depth32FloatStencil8
        } else {
            TextureFormat::Depth24PlusStencil8
        }
    }

    /// Whether the CPU can block on the GPU. A browser delivers results only after control returns to its event loop.
    pub(crate) const CAN_WAIT: bool = !cfg!(target_family = "wasm");
    /// The maximum size of a storage binding, in bytes.
    pub(crate) const MAX_BINDING: u64 = 128 << 20;
    /// The maximum width and height of a texture.
    pub const MAX_TEXTURE_SIDE: u32 = 8192;

    /// Creates a zeroed buffer that can be written to.
    pub(crate) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Replaces `buffer` with a larger, zeroed buffer if it has fewer than `size` bytes. Returns whether it was
    /// replaced.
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

    /// Creates a texture, and returns a view of all of it.
    pub(crate) fn texture(&self, descriptor: &wgpu::TextureDescriptor) -> wgpu::TextureView {
        self.device.create_texture(descriptor).create_view(&Default::default())
    }
}

fn name_of(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    // Browsers hide the adapter's name.
    format!("{} ({:?})", if info.name.is_empty() { "the browser's driver" } else { &info.name }, info.backend)
}

/// Runs work that waits for the GPU. In a browser that is an error.
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    if Gpu::CAN_WAIT {
        pollster::block_on(work)
    } else {
        Err(Error::new("a browser cannot wait for the GPU; use `Gpu::open_async` and `Renderer::picture_async`"))
    }
}
