//! Bringing files into the project and the scene.

use std::path::PathBuf;

use glam::DVec3;
use orogen::{Error, GameObject, MeshRenderer, Result, files, tell};

use crate::desk::Desk;
use crate::dialogs::browser::{Purpose, choose_file};
use crate::dialogs::{generate, import, job};
use crate::document::FileUse;
use crate::extensions::{Command, Extensions};
use crate::project::{copy_into, file_name};

/// A world position, and the object that it lies on.
pub(crate) type Spot = (DVec3, Option<GameObject>);

/// The folder that the Assets panel shows, relative to the project folder. External files are copied there.
#[derive(Default)]
pub(crate) struct AssetFolder(pub PathBuf);

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_commands([
        Command::new("Create", "Terrain from a file…", |desk| {
            choose_file(desk, Purpose::HEIGHTMAP, "", import::begin)
        }),
        Command::new("Create", "Generated terrain…", generate::begin),
        Command::new("Create", "Model, prefab or sound…", |desk| {
            choose_file(desk, Purpose::PLACE, "", |desk, file| place(desk, file, None))
        }),
    ]);
}

fn asset_folder(desk: &mut Desk) -> PathBuf {
    let inner = desk.state::<AssetFolder>().0.clone();
    desk.root().join(inner)
}

/// Places a file at `spot`, or else in the middle of the view. A file outside the project is copied into it first.
pub(crate) fn place(desk: &mut Desk, file: PathBuf, spot: Option<Spot>) -> Result {
    let (point, onto) = spot.unwrap_or_else(|| (desk.middle(), desk.selected()));
    let on_mesh = onto.is_some_and(|onto| desk.world().get::<MeshRenderer>(onto).is_some());
    let (used_as, assets) = (FileUse::of(&file, on_mesh)?, desk.world().assets.clone());
    if used_as == FileUse::Heightmap {
        return import::begin(desk, file);
    }
    let home = (!files::canonical(&file)?.starts_with(desk.root())).then(|| asset_folder(desk));
    let title = format!("Reading {}", file_name(&file));
    let read = move || {
        let file = home.map_or(Ok(file.clone()), |home| copy_into(&home, &file))?;
        used_as.load(&assets, &file).map(|asset| (file, asset))
    };
    job::start(desk, title, read, move |desk, (file, _kept)| {
        desk.project.refresh();
        desk.document_mut().place(&file, point, onto)?;
        desk.use_tool("Move");
        desk.show_panel("Inspector");
        Ok(())
    });
    Ok(())
}

/// Places a file on an object. An image is treated as a texture, never as a heightmap.
pub(crate) fn place_on(desk: &mut Desk, file: PathBuf, object: GameObject) -> Result {
    let Some(onto) = desk.world().object(object) else { return Ok(()) };
    if FileUse::by_name(&file, true) == Some(FileUse::Texture) && !onto.has::<MeshRenderer>() {
        return Err(Error::in_file(&file, "drop it on a field that takes an image, or on an object that has a mesh"));
    }
    place(desk, file, Some((onto.precise_position(), Some(object))))
}

/// Handles files dropped on the window. A single file dropped on the viewport is placed in the scene. Otherwise the
/// files are only copied into the project.
pub(crate) fn take_dropped_files(desk: &mut Desk) {
    let (dropped, pointer) = desk.context.input(|input| (input.raw.dropped_files.clone(), input.pointer.latest_pos()));
    let dropped = Vec::from_iter(dropped.iter().map(|file| file.path().to_owned()));
    match (&dropped[..], pointer.filter(|at| desk.view.rect.contains(*at))) {
        ([], _) => {}
        ([file], Some(at)) => {
            let (file, spot) = (file.clone(), desk.spot(at));
            desk.later(move |desk| place(desk, file, Some(spot)));
        }
        _ => {
            let home = asset_folder(desk);
            let copy = move || dropped.iter().map(|file| copy_into(&home, file)).collect::<Result<Vec<_>>>();
            job::start(desk, "Copying into the project".into(), copy, |desk, copies| {
                copies.iter().for_each(|copy| tell(format_args!("Added {}", files::relative(copy, desk.root()))));
                desk.project.refresh();
                desk.show_panel("Assets");
                Ok(())
            });
        }
    }
}
