//! What menus, keys and panels can ask for, and carrying it out.

use std::path::{Path, PathBuf};

use egui::{Key, KeyboardShortcut, Modifiers};
use glam::DVec3;
use orogen::{Aabb, Error, GameObject, Ground, Landscape, Result, files, tell};
use serde_json::json;

use crate::dialogs::{Dialog, Purpose};
use crate::document::{FileUse, bounds_of, to_millimetres};
use crate::job::Job;
use crate::panels::Tab;
use crate::play::Play;
use crate::project::file_name;
use crate::viewport::{Tool, Tools};
use crate::{Document, Editor, Target, Template};

const NEW_SCRIPT: &str = include_str!("new_script.luau");

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    New,
    ChooseScene,
    Open(PathBuf),
    Save,
    SaveAs,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    Rename,
    SelectAll,
    Deselect,
    Focus,
    AlignWithView,
    DropToGround,
    MakePrefab,
    Unpack,
    Create(Template),
    /// At a point of an object, or else in the middle of the view.
    Place(PathBuf, Option<(DVec3, Option<GameObject>)>),
    ChooseFile,
    ImportTerrain,
    GenerateTerrain,
    NewScript,
    Use(Tool),
    /// By this factor.
    ResizeBrush(f32),
    Play,
    Pause,
    Step,
    Show(Tab),
    ResetLayout,
    Help,
}

const CONTROL: Modifiers = Modifiers::COMMAND;
const BOTH: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;

/// One with more modifiers comes before the same key with fewer. egui has events of its own for the clipboard's.
pub(crate) const KEYS: [(Modifiers, Key, Command); 30] = [
    (BOTH, Key::S, Command::SaveAs),
    (BOTH, Key::Z, Command::Redo),
    (BOTH, Key::P, Command::Pause),
    (BOTH, Key::F, Command::AlignWithView),
    (CONTROL, Key::N, Command::New),
    (CONTROL, Key::O, Command::ChooseScene),
    (CONTROL, Key::S, Command::Save),
    (CONTROL, Key::Q, Command::Quit),
    (CONTROL, Key::P, Command::Play),
    (CONTROL, Key::Z, Command::Undo),
    (CONTROL, Key::Y, Command::Redo),
    (CONTROL, Key::X, Command::Cut),
    (CONTROL, Key::C, Command::Copy),
    (CONTROL, Key::V, Command::Paste),
    (CONTROL, Key::D, Command::Duplicate),
    (CONTROL, Key::A, Command::SelectAll),
    (PLAIN, Key::Delete, Command::Delete),
    // A Mac's delete key is Backspace.
    (CONTROL, Key::Backspace, Command::Delete),
    (PLAIN, Key::Backspace, Command::Delete),
    (PLAIN, Key::F2, Command::Rename),
    (PLAIN, Key::F, Command::Focus),
    (PLAIN, Key::End, Command::DropToGround),
    (PLAIN, Key::W, Command::Use(Tool::Move)),
    (PLAIN, Key::E, Command::Use(Tool::Rotate)),
    (PLAIN, Key::R, Command::Use(Tool::Scale)),
    (PLAIN, Key::T, Command::Use(Tool::Brush)),
    (PLAIN, Key::OpenBracket, Command::ResizeBrush(0.8)),
    (PLAIN, Key::CloseBracket, Command::ResizeBrush(1.25)),
    (PLAIN, Key::F10, Command::Step),
    (PLAIN, Key::F1, Command::Help),
];

impl Command {
    pub fn shortcut(&self) -> Option<KeyboardShortcut> {
        KEYS.iter()
            .find(|(_, _, command)| command == self)
            .map(|&(modifiers, key, _)| KeyboardShortcut::new(modifiers, key))
    }

    /// Whether its keys work while text is being typed or a game has the keyboard.
    pub fn is_global(&self) -> bool {
        matches!(self, Self::Save | Self::SaveAs | Self::Quit | Self::Play | Self::Pause | Self::Step)
    }

    pub fn needs_selection(&self) -> bool {
        use Command::*;
        matches!(
            self,
            Cut | Copy
                | Duplicate
                | Delete
                | Rename
                | Deselect
                | AlignWithView
                | DropToGround
                | MakePrefab
                | Unpack
                | NewScript
        )
    }
}

impl Editor {
    pub(crate) fn perform(&mut self, context: &egui::Context, command: Command) -> Result {
        let primary = self.document().selection.primary();
        if command.needs_selection() && primary.is_none() {
            return Ok(());
        }
        let (eye, folder, is_modified) =
            (self.viewport.eye, self.project.root.clone(), self.scene.document.is_modified());
        let document = self.document_mut();
        match command {
            Command::New | Command::Open(_) | Command::Quit if is_modified => {
                self.dialog = Some(Dialog::Unsaved(command));
            }
            Command::New | Command::Open(_) | Command::Quit => self.leave_for(command)?,
            Command::ChooseScene => self.browse(Purpose::Open, folder, ""),
            Command::Save => self.save(),
            Command::SaveAs => self.save_as(None),
            Command::Undo | Command::Redo => {
                _ = if command == Command::Undo { document.undo() } else { document.redo() };
                self.sections.drop_drafts(|_| false);
            }
            Command::Cut => self.perform(context, Command::Copy).and_then(|()| self.document_mut().delete())?,
            Command::Copy => {
                // With no text on the clipboard, the system would not tell of the keys for pasting.
                context.copy_text(format!("Orogen: {} objects", document.selection.objects().len()));
                self.clipboard = Some(document.copy());
            }
            Command::Paste => {
                let document = self.play.as_mut().map_or(&mut self.scene.document, |play| &mut play.stage.document);
                self.clipboard.iter().try_for_each(|copied| document.paste(copied))?;
            }
            Command::Duplicate => document.duplicate()?,
            Command::Delete => document.delete()?,
            Command::Rename => {
                let stage = self.stage_mut();
                primary
                    .and_then(|id| stage.document.world().object(id))
                    .inspect(|object| stage.hierarchy.rename(*object));
                self.show(Tab::Hierarchy);
            }
            Command::SelectAll => document.selection.set(document.game.world.roots()),
            Command::Deselect => document.selection.set([]),
            Command::Focus => self.focus(),
            Command::AlignWithView => document.edit("Align with the view", |world| {
                let Some(mut object) = primary.and_then(|id| world.object_mut(id)) else { return Ok(()) };
                object.set_precise_position(to_millimetres(eye.position));
                object.set_rotation(eye.rotation());
                Ok(())
            })?,
            Command::DropToGround => document.drop_to_ground()?,
            Command::MakePrefab => {
                let name =
                    primary.and_then(|id| document.world().object(id)).map(|it| it.name().replace(['/', '\\'], " "));
                self.browse(
                    Purpose::Prefab,
                    folder,
                    &format!("prefabs/{}.json", name.filter(|it| !it.is_empty()).unwrap_or("prefab".into())),
                );
            }
            Command::Unpack => document.unpack()?,
            Command::Create(template) => {
                let point = self.middle().0;
                self.document_mut().create(template, point)?;
                self.present_selection();
            }
            Command::Place(file, spot) => self.place(file, spot)?,
            Command::ChooseFile => self.browse(Purpose::Place, folder, ""),
            Command::ImportTerrain => self.browse(Purpose::Heightmap, folder, ""),
            Command::GenerateTerrain => self.dialog = Some(Dialog::generate()),
            Command::NewScript => self.browse(Purpose::Script, folder, "scripts/new_script.luau"),
            Command::Use(tool) => {
                self.viewport.tools.tool = tool;
                if tool == Tool::Brush {
                    self.show(Tab::Terrain);
                }
            }
            Command::ResizeBrush(factor) => {
                let radius = &mut self.viewport.tools.brush.radius;
                *radius = (*radius * factor).clamp(*Tools::RADII.start(), *Tools::RADII.end());
            }
            Command::Play | Command::Pause | Command::Step => self.control_play(&command)?,
            Command::Show(tab) => self.show(tab),
            Command::ResetLayout => self.dock = Tab::layout(),
            Command::Help => self.dialog = Some(Dialog::Help),
        }
        Ok(())
    }

    /// What is in the middle of the view.
    pub(crate) fn middle(&self) -> (DVec3, Option<GameObject>) {
        self.viewport.spot(self.document().world(), self.viewport.rect.center())
    }

    /// Makes a new object ready to be moved and inspected.
    fn present_selection(&mut self) {
        self.viewport.tools.tool =
            if self.viewport.tools.tool == Tool::Brush { Tool::Move } else { self.viewport.tools.tool };
        self.show(Tab::Inspector);
    }

    /// Frames the selection, or else everything.
    pub(crate) fn focus(&mut self) {
        let (world, selected) = (self.document().world(), self.document().selection.objects());
        let objects = if selected.is_empty() { world.roots().collect() } else { selected.to_vec() };
        let positions = || objects.iter().filter_map(|&id| Some(world.object(id)?.precise_position()));
        let Some(first) = positions().next() else { return };
        let origins = Aabb::around(positions().map(|position| (position - first).as_vec3()));
        let bounds = Some(bounds_of(world, first, &objects)).filter(|bounds| !bounds.is_empty()).unwrap_or(origins);
        if !bounds.is_empty() {
            self.viewport.eye.frame(first, bounds);
        }
    }

    fn control_play(&mut self, command: &Command) -> Result {
        match (&mut self.play, command) {
            (Some(_), Command::Play) => self.play = None,
            (Some(play), _) => {
                let steps = *command == Command::Step && play.is_paused;
                play.is_paused = *command == Command::Step || !play.is_paused;
                play.set_input(!play.is_paused && !play.is_outside);
                steps.then(|| play.advance(None, self.screen)).transpose()?;
            }
            (None, _) => {
                let scene = &mut self.scene.document;
                scene.hold(false);
                // A game that hangs or crashes takes the editor with it.
                scene.is_modified().then(|| crate::report(self.recovery.save_now(scene)));
                let copy = match self.recovery.copy_to_play(scene, self.options.setup) {
                    Err(_) if scene.problems().iter().any(|problem| problem.is_error) => {
                        self.show(Tab::Problems);
                        return Err(Error::new("the scene cannot be played until its problems are mended"));
                    }
                    other => other?,
                };
                let play = self.play.insert(Play::new(copy, scene));
                play.is_paused = *command != Command::Play;
                play.has_input = !play.is_paused;
                crate::report(play.advance(None, self.screen));
                self.show(Tab::Viewport);
            }
        }
        Ok(())
    }

    /// Reads the file in the background first.
    fn place(&mut self, file: PathBuf, spot: Option<(DVec3, Option<GameObject>)>) -> Result {
        let (point, onto) = spot.unwrap_or_else(|| (self.middle().0, self.document().selection.primary()));
        let world = self.document().world();
        let on_mesh = onto.is_some_and(|onto| world.get::<orogen::MeshRenderer>(onto).is_some());
        let (used_as, assets) = (FileUse::of(&file, on_mesh)?, world.assets.clone());
        self.job = Some(Job::start(format!("Reading {}", file_name(&file)), move || {
            let loaded = used_as.load(&assets, &file);
            Box::new(move |editor| match loaded {
                Err(_) if used_as == FileUse::Heightmap => editor.ask_about_heightmap(&file),
                Err(error) => Err(error),
                Ok(_kept) => {
                    editor.document_mut().place(&file, point, onto)?;
                    if used_as == FileUse::Heightmap {
                        editor.present_terrain()
                    } else {
                        editor.present_selection()
                    }
                    Ok(())
                }
            })
        }));
        Ok(())
    }

    /// Frames the selection, or else everything. Of a landscape that would be lost in haze, it frames the middle.
    pub(crate) fn survey(&mut self) {
        const FARTHEST: f64 = 15_000.0;

        self.focus();
        let (pivot, eye) = (self.viewport.eye.pivot(), self.viewport.eye.position);
        let ground = self.document().world().precise_height_at(pivot.x, pivot.z);
        if let Some(height) = ground.filter(|_| eye.distance(pivot) > FARTHEST) {
            self.viewport.eye.frame(pivot.with_y(height), Aabb::new([-2500.0, 0.0, -2500.0], [2500.0, 0.0, 2500.0]));
        }
    }

    fn present_terrain(&mut self) {
        self.survey();
        self.show(Tab::Terrain);
        let width =
            2.0 * bounds_of(self.document().world(), DVec3::ZERO, self.document().selection.objects()).half_size().x;
        self.viewport.tools.brush.radius = (width / 16.0).round().clamp(2.0, *Tools::RADII.end());
    }

    /// One that cannot be read as it is gets an object, whose inspector says why and has the fields to mend that.
    fn ask_about_heightmap(&mut self, file: &Path) -> Result {
        let document = self.play.as_mut().map_or(&mut self.scene.document, |play| &mut play.stage.document);
        let object = document.edit("Add a terrain", |world| Ok(world.spawn("terrain").id()))?;
        document.selection.set([object]);
        let fields = json!({"heightmap": files::relative(&files::canonical(file)?, document.folder()), "refine": {}});
        self.sections.propose(document, &Target::Component(object, "terrain".into()), fields);
        self.show(Tab::Inspector);
        Ok(())
    }

    /// `size` is the metres along a side, and from the lowest to the highest that it could be.
    pub(crate) fn generate(&mut self, landscape: Landscape, [width, height]: [f32; 2], replaces: bool) {
        let (point, cell) = (self.middle().0, width / (landscape.side - 1) as f32);
        let fields = json!({"generate": landscape, "cell_size": [cell, cell], "height_range": [0, height]});
        self.job = Some(Job::start("Generating a terrain".into(), move || {
            let made = landscape.heightmap();
            Box::new(move |editor| {
                let _kept = made?;
                let document = editor.document_mut();
                let done = if replaces {
                    document.replace_heights(&fields)
                } else {
                    document.add_terrain("terrain", point, &fields).map(drop)
                };
                done.map(|()| editor.present_terrain())
            })
        }));
    }

    pub(crate) fn new_script(&mut self, file: &Path) -> Result {
        std::fs::create_dir_all(files::folder_of(file)).map_err(|error| files::unwritable(file, error))?;
        files::write_atomic(file, NEW_SCRIPT.as_bytes())?;
        tell(format_args!("Made {}. Edit it in any text editor; it is reloaded when you save it.", file.display()));
        let document = self.document_mut();
        document.place(file, DVec3::ZERO, document.selection.primary()).map(drop)
    }

    /// Leaves the scene, whose changes are saved or given up by now.
    pub(crate) fn leave_for(&mut self, command: Command) -> Result {
        let untitled = |number| {
            self.project.root.join(if number < 2 { "untitled.json".into() } else { format!("untitled {number}.json") })
        };
        let (path, is_named) = match command {
            Command::Open(path) => (path, true),
            Command::New => {
                ((1..).map(untitled).find(|path| !path.exists()).ok_or_else(|| Error::new("no name is free"))?, false)
            }
            _ => {
                self.recovery.discard();
                self.is_closed = true;
                return Ok(());
            }
        };
        let document = Document::open(path, self.options.setup)?;
        self.recovery.discard();
        self.take_up(document)?;
        self.is_named = is_named;
        Ok(())
    }
}
