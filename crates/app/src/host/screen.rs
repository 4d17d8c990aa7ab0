//! The window and its surface.

use std::sync::Arc;

use orogen_core::{Result, tell};
use orogen_render::{Gpu, RenderSettings, Renderer};
use wgpu::CurrentSurfaceTexture as Current;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Fullscreen, Window};

use super::no_window;
use crate::WindowOptions;

/// A window, with a GPU that can draw to it.
pub struct Screen {
    /// The GPU.
    pub gpu: Gpu,
    /// Covered or minimised.
    pub is_hidden: bool,
    /// Whether its textures have an sRGB format, as a [`Renderer`] needs. Change it before the first frame. Default: true.
    pub is_srgb: bool,
    /// `None` after it was lost.
    surface: Option<wgpu::Surface<'static>>,
    instance: wgpu::Instance,
    window: Arc<Window>,
    /// The size that the surface is set up for.
    configured: Option<PhysicalSize<u32>>,
    vsync: bool,
    cursor_locked: bool,
}

impl Screen {
    /// Opens a GPU for `window`, or else for a new one.
    pub fn open(event_loop: &ActiveEventLoop, window: Option<Arc<Window>>, options: &WindowOptions) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title(&options.title)
            .with_inner_size(LogicalSize::<u32>::from(options.size.map(|side| side.max(1))))
            .with_fullscreen(options.fullscreen.then_some(Fullscreen::Borderless(None)));
        let window =
            window.map_or_else(|| event_loop.create_window(attributes).map(Arc::new), Ok).map_err(no_window)?;
        let instance = Gpu::instance();
        // With no driver there is no backend to make a surface with.
        let surface = instance.create_surface(window.clone()).map_err(|_| Gpu::no_driver())?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        Ok(Self {
            gpu,
            is_hidden: false,
            is_srgb: true,
            surface: Some(surface),
            instance,
            window,
            configured: None,
            vsync: options.vsync,
            cursor_locked: false,
        })
    }

    /// winit's window.
    pub fn window(&self) -> &Arc<Window> {
        &self.window
    }

    /// A renderer on its GPU. On the software driver it has lower settings, and says so.
    pub fn renderer(&self, mut settings: RenderSettings) -> Renderer {
        if self.gpu.is_software() {
            let name = self.gpu.name();
            tell(format_args!(
                "No GPU was found, so {name} draws on the CPU: at a lower resolution, with coarser terrain and no effects."
            ));
            (settings.terrain_detail, settings.effects) = (0.22, false);
        }
        let mut renderer = Renderer::new(self.gpu.clone());
        renderer.settings = settings;
        renderer
    }

    /// On the software driver, lowers a renderer's resolution to what a CPU can draw of a picture of this size.
    pub fn limit_resolution(renderer: &mut Renderer, size: glam::UVec2) {
        const SOFTWARE_PIXELS: f32 = 640.0 * 360.0;

        if renderer.gpu().is_software() {
            renderer.settings.resolution = (SOFTWARE_PIXELS / size.element_product() as f32).sqrt();
        }
    }

    /// In pixels; `None` while it has none.
    pub fn size(&self) -> Option<glam::UVec2> {
        let PhysicalSize { width, height } = self.window.inner_size();
        Some(glam::uvec2(width, height)).filter(|size| size.min_element() > 0)
    }

    /// Pixels for each point.
    pub fn scale(&self) -> f32 {
        self.window.scale_factor() as f32
    }

    /// Fills the screen, or stops doing so.
    pub fn toggle_fullscreen(&self) {
        self.window.set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
    }

    /// Hides and holds the cursor, while the window has the focus.
    pub fn set_cursor_locked(&mut self, wanted: bool) {
        let locked = wanted && self.window.has_focus();
        if std::mem::replace(&mut self.cursor_locked, locked) != locked {
            // Each platform has at least one of the two. Mouse look works, if less well, without either.
            let modes: &[_] =
                if locked { &[CursorGrabMode::Locked, CursorGrabMode::Confined] } else { &[CursorGrabMode::None] };
            let is_held = modes.iter().any(|&mode| self.window.set_cursor_grab(mode).is_ok());
            self.window.set_cursor_visible(!(locked && is_held));
        }
    }

    /// The texture for the next frame, or `None` if this frame has to be skipped.
    pub fn acquire(&mut self) -> Result<Option<(wgpu::SurfaceTexture, wgpu::TextureView)>> {
        let size = self.window.inner_size();
        if self.is_hidden || size.width == 0 || size.height == 0 {
            return Ok(None);
        }
        let surface = self
            .surface
            .take()
            .map_or_else(|| self.instance.create_surface(self.window.clone()), Ok)
            .map_err(no_window)?;
        if self.configured != Some(size) {
            self.configured = self.configure(&surface, size);
        }
        // A surface that can't be set up is as good as lost.
        if self.configured.is_none() {
            return Ok(None);
        }
        let current = surface.get_current_texture();
        if !matches!(current, Current::Success(_) | Current::Timeout | Current::Occluded) {
            self.configured = None;
        }
        self.surface = (!matches!(current, Current::Lost)).then_some(surface);
        let (Current::Success(texture) | Current::Suboptimal(texture)) = current else { return Ok(None) };
        let view = texture.texture.create_view(&Default::default());
        Ok(Some((texture, view)))
    }

    fn configure(&self, surface: &wgpu::Surface, size: PhysicalSize<u32>) -> Option<PhysicalSize<u32>> {
        let [width, height] = [size.width, size.height].map(|side| side.min(Gpu::MAX_TEXTURE_SIDE));
        let mut config = surface.get_default_config(&self.gpu.adapter, width, height)?;
        config.format = surface
            .get_capabilities(&self.gpu.adapter)
            .formats
            .into_iter()
            .find(|format| format.is_srgb() == self.is_srgb && (self.is_srgb || format.add_srgb_suffix() != *format))
            .unwrap_or(config.format);
        config.present_mode = if self.vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        surface.configure(&self.gpu.device, &config);
        Some(size)
    }

    /// Shows the texture that [`acquire`](Self::acquire) gave.
    pub fn present(&self, texture: wgpu::SurfaceTexture) {
        self.window.pre_present_notify();
        self.gpu.queue.present(texture);
    }
}
