//! The platform layer for desktop systems. `web` has the same functions for a browser.

mod report;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use orogen_core::{AssetFile, Error, Result, Saves, files};
use orogen_render::Gpu;
use winit::window::Window;

pub(crate) use report::{attach_console, report_failures};

/// Orogen's folder in the user's data folder.
pub fn data_folder() -> Result<PathBuf> {
    let home = dirs::data_dir().ok_or_else(|| Error::new("this user has no data folder"))?;
    Ok(home.join("orogen"))
}

/// Creates a file that the player asked for, such as a recording. A page offers it as a download.
pub fn create_file(path: &Path) -> Result<Box<dyn Write>> {
    Ok(Box::new(File::create(path).map_err(|error| files::unwritable(path, error))?))
}

/// A file that the player named, such as an input file.
pub(crate) fn find_file(path: &Path) -> Result<AssetFile> {
    files::locate(path).map(AssetFile::on_disk)
}

/// Moves saved games to persistent storage.
pub(crate) fn keep_saves(saves: &mut Saves) -> Result {
    data_folder().map(|home| saves.keep_in(&home))
}

/// A game's display settings lie beside the folder of its saved games.
fn settings_file(saves: &Saves) -> Option<PathBuf> {
    Some(saves.folder()?.with_file_name("graphics.json"))
}

/// Returns the path and the text of a game's stored display settings, if it has any.
pub(crate) fn read_settings(saves: &Saves) -> Result<Option<(PathBuf, String)>> {
    let file = settings_file(saves).filter(|file| file.exists());
    file.map(|file| files::read_text(&file).map(|text| (file, text))).transpose()
}

pub(crate) fn write_settings(saves: &Saves, text: &str) -> Result {
    let Some(file) = settings_file(saves) else { return Ok(()) };
    files::make_room_for(&file).and_then(|()| files::write_atomic(&file, text.as_bytes()))
}

pub(crate) fn open_gpu(window: &Arc<Window>) -> Result<(wgpu::Instance, wgpu::Surface<'static>, Gpu)> {
    let instance = Gpu::instance();
    // With no driver there is no backend to make a surface with.
    let surface = instance.create_surface(window.clone()).map_err(|_| Gpu::no_driver())?;
    let gpu = Gpu::open(&instance, Some(&surface))?;
    Ok((instance, surface, gpu))
}
