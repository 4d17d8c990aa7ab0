//! The open scenes, and the game in play mode.

mod options;
mod play;
mod recovery;
mod stage;

use std::path::{Path, PathBuf};

use orogen::{LiveReload, Result, tell};

pub use options::EditorOptions;
pub(crate) use play::Play;
pub(crate) use recovery::Recovery;
pub(crate) use stage::{Stage, States};

use crate::console::report;
use crate::document::Document;
use crate::project::file_name;
use crate::view::Eye;

pub(crate) struct OpenScene {
    pub stage: Stage,
    pub recovery: Recovery,
    pub reload: LiveReload,
    /// Whether the user has chosen a path for the scene's file.
    pub is_named: bool,
    /// Whether a crash left an autosave that the user has not yet recovered or discarded.
    pub awaits_recovery: bool,
    /// For a prefab, the scene that it was opened from.
    pub opened_from: Option<PathBuf>,
    pub eye: Eye,
}

impl OpenScene {
    pub fn new(document: Document, options: &EditorOptions) -> Result<Self> {
        let recovery = Recovery::open(options, document.path())?;
        Ok(Self {
            awaits_recovery: recovery.age().is_some(),
            eye: recovery.last_view().unwrap_or_else(|| Eye::overlooking(document.world())),
            recovery,
            stage: Stage::new(document),
            reload: LiveReload::default(),
            is_named: true,
            opened_from: None,
        })
    }

    pub fn path(&self) -> &Path {
        self.stage.document.path()
    }

    pub fn title(&self) -> String {
        format!("{}{}", file_name(self.path()), if self.stage.document.is_modified() { " *" } else { "" })
    }

    /// Deletes the autosave, and stores the view for the next time. An autosave that awaits recovery is kept.
    pub fn close(&mut self) {
        self.recovery.keep_view(&self.eye);
        if !self.awaits_recovery {
            self.recovery.discard();
        }
    }

    /// Autosaves any unsaved work at once.
    pub fn autosave_now(&mut self) -> Result {
        let document = &self.stage.document;
        if document.is_modified() && !self.awaits_recovery { self.recovery.save_now(document) } else { Ok(()) }
    }

    /// Moves the autosave to the right folder if the scene's path has changed.
    pub fn follow_path(&mut self, options: &EditorOptions) -> Result {
        if self.recovery.scene() != self.path() {
            let mut old = std::mem::replace(&mut self.recovery, Recovery::open(options, self.stage.document.path())?);
            self.autosave_now()?;
            old.discard();
        }
        Ok(())
    }
}

/// The open scenes. There is always at least one.
pub(crate) struct Scenes {
    pub all: Vec<OpenScene>,
    current: usize,
    /// The copy of the current scene that runs in play mode.
    pub play: Option<Play>,
    pub options: EditorOptions,
}

impl Scenes {
    pub fn new(first: Document, options: EditorOptions) -> Result<Self> {
        Ok(Self { all: vec![OpenScene::new(first, &options)?], current: 0, play: None, options })
    }

    pub fn place(&self) -> usize {
        self.current
    }

    pub fn current(&self) -> &OpenScene {
        &self.all[self.current]
    }

    pub fn current_mut(&mut self) -> &mut OpenScene {
        &mut self.all[self.current]
    }

    /// Returns the stage that the panels show: the current scene, or its copy in play mode.
    pub fn stage(&self) -> &Stage {
        self.play.as_ref().map_or(&self.current().stage, |play| &play.stage)
    }

    pub fn stage_mut(&mut self) -> &mut Stage {
        self.play.as_mut().map_or(&mut self.all[self.current].stage, |play| &mut play.stage)
    }

    pub fn find(&self, path: &Path) -> Option<usize> {
        self.all.iter().position(|scene| scene.path() == path)
    }

    pub fn switch_to(&mut self, place: usize) {
        if place != self.current {
            self.current_mut().stage.document.hold(false);
            (self.current, self.play) = (place.min(self.all.len() - 1), None);
            // A prefab that the scene uses may have been saved while another scene was current.
            self.current_mut().stage.document.follow_prefabs();
        }
    }

    pub fn add(&mut self, document: Document) -> Result<&mut OpenScene> {
        self.all.push(OpenScene::new(document, &self.options)?);
        self.switch_to(self.all.len() - 1);
        Ok(self.current_mut())
    }

    /// Closes the current scene, unless it is the only one, and returns to the scene that it was opened from.
    pub fn close(&mut self) {
        if self.all.len() > 1 {
            let (closed, from) = (self.current, self.current().opened_from.as_ref().and_then(|path| self.find(path)));
            self.switch_to(from.filter(|from| *from != closed).unwrap_or(closed.checked_sub(1).unwrap_or(1)));
            self.all.remove(closed).close();
            self.current -= usize::from(self.current > closed);
        }
    }

    /// Tells the other scenes of the files that the current one has moved or written.
    pub fn share_file_changes(&mut self) {
        let (current, events) = (self.current, self.current_mut().stage.document.take_file_events());
        for (place, scene) in self.all.iter_mut().enumerate().filter(|_| !events.is_empty()) {
            for event in events.iter().filter(|_| place != current) {
                report(scene.stage.document.follow(event));
            }
            scene.reload = LiveReload::default();
            // An autosave refers to files by path, so it is stale after a move.
            if events.iter().any(|event| event.is_move()) {
                report(scene.follow_path(&self.options).and_then(|()| scene.autosave_now()));
            }
        }
    }

    /// Reloads the assets that have changed on disk.
    pub fn reload_assets(&mut self) {
        let scene = &mut self.all[self.current];
        let played = self.play.as_mut().map(|play| (&mut play.reload, &mut play.stage.document));
        for (reload, document) in [(&mut scene.reload, &mut scene.stage.document)].into_iter().chain(played) {
            for (file, outcome) in reload.poll_assets(&mut document.game.world) {
                report(outcome).inspect(|()| tell(format_args!("Reloaded {}", file.display())));
                document.settle();
            }
        }
    }
}
