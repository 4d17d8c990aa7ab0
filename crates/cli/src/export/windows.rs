//! Gives a Windows program its game's icon and title, and marks it as a GUI program with no console.

use std::path::Path;

use editpe::constants::{IMAGE_SUBSYSTEM_WINDOWS_GUI, VS_FILE_DESCRIPTION, VS_PRODUCT_NAME};
use editpe::types::VersionU16;
use editpe::{VersionInfo, VersionStringTable};
use orogen::{Error, ExportedGame, Result, files};

/// Rewrites `program` in place.
pub fn brand(program: &Path, game: &ExportedGame) -> Result {
    let (bytes, icon) = (files::read(program)?, super::icon::of(game)?);
    let edit = || -> Result<_, Box<dyn std::error::Error>> {
        let mut image = editpe::Image::parse(bytes)?;
        let mut resources = image.resource_directory().cloned().unwrap_or_default();
        resources.set_main_icon(icon)?;
        resources.set_version_info(&version_info(&game.project.title))?;
        image.set_resource_directory(resources)?;
        image.set_subsystem(IMAGE_SUBSYSTEM_WINDOWS_GUI);
        Ok(image)
    };
    let image = edit()
        .map_err(|error| Error::new(format!("the player for windows cannot be given an icon and a title: {error}")))?;
    files::write_atomic(program, image.data())
}

/// What Explorer and the Task Manager show.
fn version_info(title: &str) -> VersionInfo {
    /// US English and UTF-16, which Windows falls back on in every language.
    const TRANSLATION: VersionU16 = VersionU16 { major: 0x0409, minor: 0x04b0 };

    let title: String = title.chars().filter(|letter| !letter.is_control()).take(256).collect();
    let strings = [VS_FILE_DESCRIPTION, VS_PRODUCT_NAME].into_iter().map(|key| (key.into(), title.clone())).collect();
    let key = format!("{:04X}{:04X}", TRANSLATION.major, TRANSLATION.minor);
    VersionInfo {
        strings: vec![VersionStringTable { key, strings }],
        vars: vec![TRANSLATION],
        ..VersionInfo::default()
    }
}
