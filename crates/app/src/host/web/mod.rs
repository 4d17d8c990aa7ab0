//! The platform layer for a browser. `native` has the same functions for desktop systems.
//!
//! A page cannot block, and has no files or threads. So the [`page`] downloads everything before the program starts,
//! [`start`] opens the GPU before the game is built, and the browser then calls the game for each frame.

mod c_runtime;
mod files;
pub(crate) mod page;
mod storage;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::sync::Arc;

use log::{Level, LevelFilter, Log, Metadata, Record};
use orogen_core::{Error, Result};
use orogen_render::Gpu;
use winit::window::Window;

pub use files::create_file;
pub(crate) use files::find_file;
pub(crate) use storage::{keep_saves, read_settings, write_settings};

thread_local! {
    /// A GPU that is open, and that no window has taken yet.
    static SPARE_GPU: RefCell<Option<(wgpu::Instance, Gpu)>> = const { RefCell::new(None) };
    static IS_OPENING: Cell<bool> = const { Cell::new(false) };
}

/// Orogen's folder in the user's data folder, which a browser does not have.
pub fn data_folder() -> Result<PathBuf> {
    Err(Error::new("a browser has no data folder"))
}

/// Prepares the program for a page, opens the GPU, and runs `main`. An error or a panic is shown in the page. It
/// returns at once. [`launch`](crate::launch) calls it.
pub fn start(main: impl AsyncFnOnce(Gpu) -> Result + 'static) {
    c_runtime::run_constructors();
    if log::set_logger(&Console).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
    std::panic::set_hook(Box::new(|info| page::fail(&info.to_string())));
    wasm_bindgen_futures::spawn_local(async {
        let run = async { main(open_spare_gpu().await?).await };
        run.await.unwrap_or_else(|error| page::fail(&error.to_string()));
    });
}

async fn open_spare_gpu() -> Result<Gpu> {
    let instance = Gpu::instance();
    let gpu = Gpu::open_async(&instance, None).await?;
    SPARE_GPU.set(Some((instance, gpu.clone())));
    Ok(gpu)
}

/// Takes the spare GPU. If there is none, as after a loss, this fails and starts to open one for the next attempt.
pub(crate) fn open_gpu(window: &Arc<Window>) -> Result<(wgpu::Instance, wgpu::Surface<'static>, Gpu)> {
    let Some((instance, gpu)) = SPARE_GPU.take() else {
        if !IS_OPENING.replace(true) {
            wasm_bindgen_futures::spawn_local(async {
                open_spare_gpu().await.ok();
                IS_OPENING.set(false);
            });
        }
        return Err(Gpu::no_driver());
    };
    let surface = instance.create_surface(window.clone()).map_err(super::no_window)?;
    Ok((instance, surface, gpu))
}

/// The browser's console.
struct Console;

impl Log for Console {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn || metadata.target().starts_with("orogen")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            page::log(record.level().as_str(), &record.args().to_string());
        }
    }

    fn flush(&self) {}
}
