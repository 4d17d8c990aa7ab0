//! The window and its surface.

use std::sync::Arc;

use orogen_core::{Error, GameObject, Result, tell};
use orogen_hud::prelude::HudArea;
use orogen_render::{Gpu, RenderSettings, Renderer};
use orogen_scene::{Graphics, Quality};
use web_time::Instant;
use wgpu::CurrentSurfaceTexture as Current;
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, NamedKey};
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::{Fullscreen, Window, WindowAttributes};

use super::cursor::{CursorLock, Grab};
use super::no_window;
use super::pacing::Pacer;
use super::system::open_gpu;
use crate::WindowOptions;

thread_local!(static LAST_SHOWN: std::cell::Cell<Option<std::sync::Weak<Window>>> = const { std::cell::Cell::new(None) });

/// Releases a locked cursor until the next frame. Call this before the window's thread blocks, as at a breakpoint.
pub fn free_cursor() {
    if let Some(window) = LAST_SHOWN.take().and_then(|window| window.upgrade()) {
        drop(window.set_cursor_grab(winit::window::CursorGrabMode::None));
        window.set_cursor_visible(true);
    }
}

/// A window, with a GPU that can draw to it. [`run`](super::run) opens one and keeps it up to date.
pub struct Screen {
    /// The GPU. It is replaced if it is lost.
    pub gpu: Gpu,
    /// Whether the window is covered or minimised.
    pub is_hidden: bool,
    /// Whether its textures have an sRGB format, as a [`Renderer`] needs. Change it before the first frame. Default:
    /// true.
    pub is_srgb: bool,
    pub(super) cursor: CursorLock,
    pub(super) pacer: Pacer,
    /// Whether the next `RedrawRequested` only answers the screen's own request.
    has_asked_to_redraw: bool,
    /// A drawn frame that is waiting for Wayland's frame callback.
    held: Option<wgpu::SurfaceTexture>,
    /// The surface, or `None` after it was lost.
    surface: Option<wgpu::Surface<'static>>,
    instance: wgpu::Instance,
    window: Arc<Window>,
    /// The window's size, cached. Asking the window costs a round trip on X11, and panics if the window or the server
    /// has gone.
    size: PhysicalSize<u32>,
    /// Whether the surface has a swapchain of that size.
    is_configured: bool,
    /// How many times in a row the surface could not be configured.
    failures: u32,
    vsync: bool,
    /// The full-screen state and the size that were last requested.
    asked: (bool, [u32; 2]),
    was_fullscreen: bool,
    /// The text element and area that were last sent to the input method.
    text_input: Option<(GameObject, HudArea)>,
    /// An intermediate render target for a browser, whose canvas has no sRGB format. Frames are drawn into it and
    /// copied.
    srgb_copy: Option<wgpu::Texture>,
}

impl Screen {
    pub(super) fn open(event_loop: &ActiveEventLoop, options: &WindowOptions) -> Result<Self> {
        let monitor = event_loop.primary_monitor().map(|it| it.size().to_logical(it.scale_factor()));
        let window = Arc::new(event_loop.create_window(attributes(options, monitor)).map_err(no_window)?);
        let display = window.display_handle().map(|handle| handle.as_raw());
        let grab = match display {
            Ok(RawDisplayHandle::Xlib(_) | RawDisplayHandle::Xcb(_)) => Grab::X11,
            Ok(RawDisplayHandle::Wayland(_) | RawDisplayHandle::Web(_)) => Grab::WhenAllowed,
            _ => Grab::InPlace,
        };
        let size = window.inner_size();
        let (instance, surface, gpu) = open_gpu(&window)?;
        log::info!("Drawing with {}", gpu.name());
        Ok(Self {
            was_fullscreen: window.fullscreen().is_some(),
            asked: (options.fullscreen, options.size),
            srgb_copy: None,
            text_input: None,
            gpu,
            is_hidden: false,
            is_srgb: true,
            cursor: CursorLock::new(grab),
            pacer: Pacer::new(matches!(display, Ok(RawDisplayHandle::Wayland(_))), options.vsync),
            has_asked_to_redraw: false,
            held: None,
            surface: Some(surface),
            instance,
            window,
            size,
            is_configured: false,
            failures: 0,
            vsync: options.vsync,
        })
    }

    /// Opens a new device for the window. The software driver replaces a real GPU only if `accepts_software`.
    pub(super) fn replace_gpu(&mut self, accepts_software: bool) -> Result {
        // A window can have only one swapchain.
        self.drop_surface();
        let (instance, surface, gpu) = open_gpu(&self.window)?;
        if gpu.is_software() && !self.gpu.is_software() && !accepts_software {
            return Err(Gpu::no_driver());
        }
        (self.instance, self.surface, self.gpu) = (instance, Some(surface), gpu);
        Ok(())
    }

    fn drop_surface(&mut self) {
        self.retire_swapchain();
        let surface = self.surface.take();
        drop(self.gpu.guard(|| drop(surface)));
    }

    fn retire_swapchain(&mut self) {
        (self.held, self.is_configured) = (None, false);
        self.pacer.on_ready();
    }

    /// Asks for a `RedrawRequested` that the program does not see.
    pub(super) fn request_redraw(&mut self) {
        self.has_asked_to_redraw = true;
        self.window.request_redraw();
    }

    /// Handles a window event, and returns whether the program should see it too.
    pub(super) fn take_event(&mut self, event: &WindowEvent) -> bool {
        match *event {
            WindowEvent::Resized(size) if size != self.size => {
                self.size = size;
                self.cursor.on_window_moved();
                self.retire_swapchain();
            }
            WindowEvent::Moved(_) => self.cursor.on_window_moved(),
            WindowEvent::Occluded(is_hidden) => self.is_hidden = is_hidden,
            WindowEvent::RedrawRequested => {
                let is_answer = std::mem::take(&mut self.has_asked_to_redraw);
                self.pacer.on_ready();
                self.held.take().into_iter().for_each(|texture| self.present(texture));
                return !is_answer;
            }
            WindowEvent::CursorLeft { .. } => self.cursor.on_cursor(false),
            WindowEvent::CursorMoved { position, .. } => {
                let PhysicalSize { width, height } = self.size.cast::<f64>();
                self.cursor.on_cursor((0.0..width).contains(&position.x) && (0.0..height).contains(&position.y));
            }
            WindowEvent::MouseInput { button, state, .. } => return self.cursor.on_button(button, state.is_pressed()),
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. }
                if event.state.is_pressed()
                    && !event.repeat
                    && (event.physical_key == KeyCode::Escape || event.logical_key == NamedKey::Escape) =>
            {
                self.cursor.on_escape();
            }
            _ => {}
        }
        true
    }

    /// winit's window.
    pub fn window(&self) -> &Arc<Window> {
        &self.window
    }

    /// Creates a renderer on the screen's GPU. On the software driver it selects the low preset, and prints a notice.
    pub fn renderer(&self, mut settings: RenderSettings) -> Renderer {
        if self.gpu.is_software() {
            let name = self.gpu.name();
            tell(format_args!(
                "No GPU was found, so {name} draws on the CPU, with the low quality preset unless another is chosen."
            ));
            settings.quality = Quality::Low;
        }
        let mut renderer = Renderer::new(self.gpu.clone());
        renderer.settings = settings;
        renderer
    }

    /// Returns the size in pixels, or `None` while it is zero.
    pub fn size(&self) -> Option<glam::UVec2> {
        Some(glam::uvec2(self.size.width, self.size.height)).filter(|size| size.min_element() > 0)
    }

    /// Returns the pixels per point.
    pub fn scale(&self) -> f32 {
        self.window.scale_factor() as f32
    }

    /// Switches between full screen and a window.
    pub fn toggle_fullscreen(&self) {
        self.window.set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
    }

    /// Whether the window now fills the screen, if that has changed since the last call. The player may be the cause.
    pub fn fullscreen_change(&mut self) -> Option<bool> {
        let is_fullscreen = self.window.fullscreen().is_some();
        (std::mem::replace(&mut self.was_fullscreen, is_fullscreen) != is_fullscreen).then_some(is_fullscreen)
    }

    /// Applies changes to a game's full-screen, window size and vsync settings. Call this in every frame.
    pub fn follow(&mut self, graphics: Graphics) {
        let Graphics { fullscreen, window_size, vsync, .. } = graphics.clamped();
        if std::mem::replace(&mut self.asked.0, fullscreen) != fullscreen {
            self.window.set_fullscreen(fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        // A new size is applied only once the window has left full screen.
        let has_size = !fullscreen && !self.was_fullscreen && !cfg!(target_family = "wasm");
        if has_size && std::mem::replace(&mut self.asked.1, window_size) != window_size {
            self.window.set_maximized(false);
            // Wayland changes the size at once, and sends no event.
            let size = self.window.request_inner_size(LogicalSize::<u32>::from(window_size));
            size.map(|size| self.take_event(&WindowEvent::Resized(size)));
        }
        if std::mem::replace(&mut self.vsync, vsync) != vsync {
            self.pacer.set_vsync(vsync);
            self.retire_swapchain();
        }
    }

    /// Hides and locks the cursor while the window has the focus. Esc frees it, and a click locks it again. Call this
    /// in every frame.
    pub fn set_cursor_locked(&mut self, wanted: bool) {
        let was_freed = LAST_SHOWN.replace(Some(Arc::downgrade(&self.window))).is_none();
        if was_freed {
            self.cursor.want(false);
            self.cursor.apply(&self.window);
        }
        self.cursor.want(wanted);
        self.cursor.apply(&self.window);
    }

    /// Enables the input method (IME) for an element, with its candidate list beside the area. `None` disables it, so
    /// that it takes no keys from the game.
    pub(crate) fn set_text_input(&mut self, input: Option<(GameObject, HudArea)>) {
        let old = std::mem::replace(&mut self.text_input, input);
        if old.map(|(element, _)| element) != input.map(|(element, _)| element) {
            // Disabling the input method discards what it was composing for another element.
            old.iter().for_each(|_| self.window.set_ime_allowed(false));
            input.iter().for_each(|_| self.window.set_ime_allowed(true));
        }
        if let Some((_, HudArea { corner, size })) = input.filter(|_| input != old) {
            self.window
                .set_ime_cursor_area(PhysicalPosition::new(corner.x, corner.y), PhysicalSize::new(size.x, size.y));
        }
    }

    /// The texture for the next frame, or `None` if this frame cannot be drawn.
    pub fn acquire(&mut self) -> Result<Option<(wgpu::SurfaceTexture, wgpu::TextureView)>> {
        /// About five seconds of frames that are not drawn.
        const MOST_FAILURES: u32 = 300;

        if self.is_hidden || self.size().is_none() || self.gpu.is_lost() || self.held.is_some() {
            return Ok(None);
        }
        if !self.is_configured
            && let Err(error) = self.configure()
        {
            self.drop_surface();
            self.failures += 1;
            return if self.failures < MOST_FAILURES { Ok(None) } else { Err(no_window(error)) };
        }
        self.failures = 0;
        let current = self.surface.as_ref().and_then(|surface| self.gpu.guard(|| surface.get_current_texture()).ok());
        match current {
            Some(Current::Success(_) | Current::Timeout | Current::Occluded) => {}
            Some(Current::Suboptimal(_) | Current::Outdated) => self.is_configured = false,
            _ => self.drop_surface(),
        }
        let Some(Current::Success(texture) | Current::Suboptimal(texture)) = current else { return Ok(None) };
        let view = self.srgb_copy.as_ref().unwrap_or(&texture.texture).create_view(&Default::default());
        Ok(Some((texture, view)))
    }

    /// Configures the surface for the window's size, and first creates one if the last was lost.
    fn configure(&mut self) -> Result {
        let surface = self.surface.take().map_or_else(|| self.instance.create_surface(self.window.clone()), Ok);
        let surface = self.surface.insert(surface.map_err(|error| Error::new(error.to_string()))?);
        let [width, height] = [self.size.width, self.size.height].map(|side| side.min(Gpu::MAX_TEXTURE_SIDE));
        let config = surface.get_default_config(&self.gpu.adapter, width, height);
        let mut config = config.ok_or_else(|| Error::new(format!("{} cannot draw to it", self.gpu.name())))?;
        config.format = surface
            .get_capabilities(&self.gpu.adapter)
            .formats
            .into_iter()
            .find(|format| format.is_srgb() == self.is_srgb && (self.is_srgb || format.add_srgb_suffix() != *format))
            .unwrap_or(config.format);
        let format = config.format.add_srgb_suffix();
        self.srgb_copy = (self.is_srgb && format != config.format).then(|| {
            config.usage |= wgpu::TextureUsages::COPY_DST;
            self.gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("frame"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
            })
        });
        config.present_mode = if self.vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        self.gpu.guard(|| surface.configure(&self.gpu.device, &config))?;
        self.gpu.take_error()?;
        self.is_configured = true;
        Ok(())
    }

    /// Shows the texture that [`acquire`](Self::acquire) gave.
    pub fn present(&mut self, texture: wgpu::SurfaceTexture) {
        if !self.pacer.try_present(Instant::now()) {
            self.held = Some(texture);
            return;
        }
        if let Some(frame) = &self.srgb_copy {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            encoder.copy_texture_to_texture(frame.as_image_copy(), texture.texture.as_image_copy(), frame.size());
            self.gpu.queue.submit([encoder.finish()]);
        }
        // The first frame waits for its shaders, and the loading screen stays until then.
        #[cfg(target_family = "wasm")]
        {
            static FIRST_FRAME: std::sync::Once = std::sync::Once::new();
            FIRST_FRAME.call_once(|| self.gpu.queue.on_submitted_work_done(super::web::page::show));
        }
        self.window.pre_present_notify();
        self.gpu.queue.present(texture);
        // winit delivers Wayland's frame callback as the answer to this request.
        if self.pacer.awaits_callback() {
            self.request_redraw();
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.drop_surface();
    }
}

/// The window is no larger than the `monitor`, if its size is known.
#[cfg_attr(target_family = "wasm", expect(unused_variables))]
fn attributes(options: &WindowOptions, monitor: Option<LogicalSize<u32>>) -> WindowAttributes {
    let attributes = Window::default_attributes().with_title(&options.title);
    // The page's style gives the canvas its size.
    #[cfg(target_family = "wasm")]
    return winit::platform::web::WindowAttributesExtWebSys::with_canvas(attributes, Some(super::web::page::canvas()));
    #[cfg(not(target_family = "wasm"))]
    {
        let room = monitor.map(|size| glam::uvec2(size.width, size.height)).filter(|size| size.min_element() > 1);
        let size = glam::UVec2::from(options.size).clamp(glam::UVec2::ONE, room.unwrap_or(glam::UVec2::MAX));
        let attributes = attributes
            .with_inner_size(LogicalSize::new(size.x, size.y))
            .with_fullscreen(options.fullscreen.then_some(Fullscreen::Borderless(None)))
            .with_window_icon(icon(options));
        // winit keeps one name for Wayland's `app_id` and X11's `WM_CLASS`.
        #[cfg(all(unix, not(target_os = "macos")))]
        let attributes = {
            let name = app_id(&std::env::current_exe().unwrap_or_default(), &options.title);
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, &name, &name)
        };
        attributes
    }
}

#[cfg(not(target_family = "wasm"))]
fn icon(options: &WindowOptions) -> Option<winit::window::Icon> {
    use winit::window::Icon;

    // `orogen export` puts the icon into the program, in several sizes.
    #[cfg(windows)]
    if let Ok(icon) = <Icon as winit::platform::windows::IconExtWindows>::from_resource_name("MAINICON", None) {
        return Some(icon);
    }
    let image = options.icon.as_ref()?.unpacked();
    let orogen_scene::Pixels::Bytes(pixels) = &image.pixels else { return None };
    Icon::from_rgba(pixels.concat(), image.width, image.height).ok()
}

/// The name by which a Linux desktop groups windows and finds their `.desktop` file. It is the program's name, or
/// the title for a program called `game`, as every exported one is.
#[cfg(all(unix, not(target_os = "macos")))]
fn app_id(program: &std::path::Path, title: &str) -> String {
    let stem = program.file_stem().and_then(|stem| stem.to_str()).filter(|&stem| stem != "game");
    let words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = stem.map_or_else(|| words.collect::<Vec<_>>().join("-").to_lowercase(), str::to_owned);
    if name.is_empty() { "game".into() } else { name }
}
