//! `orogen check` and `orogen export`.
//!
//! This program is the player of a game of scripts. A Rust game has components that only its own program knows, so
//! cargo builds that program, and it checks or exports itself.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use orogen::{Error, FileKind, Project, Result, files};

use crate::args::Source;

pub fn check(source: &Source) -> Result {
    source.check_options()?;
    let mut checked = source.file.clone();
    let path = files::locate(&source.file)?;
    if path.is_dir() {
        check_project(&Project::open(&path)?)?;
        checked.push(Project::SCENE);
    } else if source.kind()? != FileKind::Scene {
        source.open(None)?.check()?;
    } else {
        let is_first = |project: &Project| crate::is_same_file(&path, &project.folder.join(Project::SCENE));
        match source.project()?.filter(is_first) {
            Some(project) => check_project(&project)?,
            None => Project::check_scene(&path, |_| Ok(()))?,
        }
    }
    crate::print(format_args!("{}: ok", checked.display()))
}

fn check_project(project: &Project) -> Result {
    // Any other `main` would ignore the option and start the game.
    let launches = files::read_text(&project.folder.join("src/main.rs")).is_ok_and(|main| main.contains("launch("));
    if !(is_rust(project) && launches) {
        return project.check(|_| Ok(()));
    }
    match cargo_run(project, &["--", "--check"].map(OsStr::new))? {
        true => Ok(()),
        false => Err(Error::in_file(&project.folder.join(MANIFEST), "the game did not build, or failed its check")),
    }
}

pub fn export(project: &Project, output: &Path) -> Result {
    if !is_rust(project) {
        return project.export(output, |_| Ok(()));
    }
    // Checked before the build, which takes minutes.
    files::check_new_folder(output)?;
    let output = std::path::absolute(output).map_err(|error| Error::in_file(output, error))?;
    let arguments = ["--release".as_ref(), "--".as_ref(), "--export".as_ref(), output.as_os_str()];
    if cargo_run(project, &arguments)? && !files::names_in(&output).is_empty() {
        return Ok(());
    }
    let message =
        "the game was not exported; it must build, its files pass the check, and its `main` call `orogen::launch`";
    Err(Error::in_file(&project.folder.join(MANIFEST), message))
}

const MANIFEST: &str = "Cargo.toml";

fn is_rust(project: &Project) -> bool {
    project.folder.join(MANIFEST).is_file()
}

/// Returns whether the game was built and ended with success.
fn cargo_run(project: &Project, arguments: &[&OsStr]) -> Result<bool> {
    let status =
        Command::new("cargo").arg("run").args(arguments).current_dir(files::canonical(&project.folder)?).status();
    status.map(|status| status.success()).map_err(|error| {
        Error::in_file(&project.folder.join(MANIFEST), format!("a Rust game needs cargo, which cannot be run: {error}"))
    })
}
