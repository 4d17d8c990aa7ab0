//! `orogen check`. A Rust game has components that only its own program knows, so cargo builds that program and it
//! checks itself.

use orogen::{Error, FileKind, Project, Result, files};

use crate::args::{Source, is_project};
use crate::export::{MANIFEST, cargo_in, is_rust};

pub fn check(source: &Source) -> Result {
    source.check_options()?;
    let mut checked = source.file.clone();
    let path = files::locate(&source.file)?;
    if is_project(&path) {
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
    // A `main` that does not call `launch` would ignore `--check` and start the game.
    let launches = files::read_text(&project.folder.join("src/main.rs")).is_ok_and(|main| main.contains("launch("));
    if !(is_rust(project) && launches) {
        return project.check(|_| Ok(()));
    }
    let message = match cargo_in(project, &["run", "--", "--check"])?.status() {
        Ok(status) if status.success() => return Ok(()),
        Ok(_) => "the game did not build, or failed its check".into(),
        Err(error) => format!("a Rust game needs cargo, which cannot be run: {error}"),
    };
    Err(Error::in_file(&project.folder.join(MANIFEST), message))
}
