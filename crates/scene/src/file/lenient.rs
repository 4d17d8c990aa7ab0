//! Loading a faulty file for an editor, with the same reader that games use.

use std::path::Path;
use std::rc::Rc;

use orogen_core::json::Document;
use orogen_core::{Problem, Result, World, files};

use super::load::{publish, read_with};
use super::reader::Lenient;
use crate::loaded::LoadedScene;
use crate::salvage::{Repaired, Salvager, repair};
use crate::{Environment, SceneId};

/// Loads as much of a file as possible, and keeps the rest as JSON. Also returns the repairs that the file needed.
pub(crate) fn load_leniently(
    world: &mut World,
    path: &Path,
    id: SceneId,
) -> Result<(LoadedScene, Environment, Vec<Problem>)> {
    let folder = files::canonical(files::folder_of(path))?;
    let Repaired { document, of_scene, of_objects, changes } = repair(&Document::open(path)?, world, &folder)?;
    let lenient = Rc::new(Lenient { salvager: Salvager::new(&folder), of_scene: of_scene.into(), of_objects });
    let (scene, environment) = read_with(
        world,
        &document,
        Some(id),
        world.layers.clone(),
        super::load::LoadOptions { lenient: Some(lenient.clone()), side_files: None },
    )?;
    publish(world, &scene);
    *world.global_mut() = lenient.of_scene.take();
    Ok((scene, environment, changes))
}
