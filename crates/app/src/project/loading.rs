//! Loads one file as the game would, to find its problems and the other files that it needs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[cfg(feature = "audio")]
use orogen_audio::prelude::{Audio, AudioClip, AudioMixer};
use orogen_core::files::{self, Access};
use orogen_core::{Asset, Problem, Result, World, capture_told};
use orogen_import::MODEL_EXTENSIONS;
use orogen_scene::prefab::StreamedScene;
use orogen_scene::{Image, Material, Mesh, MeshRenderer, Model, ModelInstance, Scenes};
use orogen_terrain::Heightmap;
use serde_json::Value;

use super::{Project, Setup};
use crate::Game;

#[cfg(feature = "audio")]
const SOUNDS: &[&str] = &AudioClip::EXTENSIONS;
#[cfg(not(feature = "audio"))]
const SOUNDS: &[&str] = &[];
const OTHERS: &[&str] = &["json", "luau", "lua", "wgsl", "ttf", "otf", "ttc"];

/// Whether the file is of a kind that the engine loads.
pub(super) fn is_asset(file: &Path) -> bool {
    let all = [&Image::EXTENSIONS[..], SOUNDS, OTHERS, &MODEL_EXTENSIONS, &Heightmap::EXTENSIONS];
    all.iter().any(|kinds| kinds.contains(&files::extension(file).as_str()))
}

pub(super) fn is_sound(file: &Path) -> bool {
    SOUNDS.contains(&files::extension(file).as_str())
}

pub(super) fn is_luau(file: &Path) -> bool {
    matches!(files::extension(file).as_str(), "luau" | "lua")
}

pub(super) fn json_of(file: &Path) -> Option<Value> {
    serde_json::from_str(&files::read_text(file).ok()?).ok()
}

/// How a file is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// A scene or a prefab.
    Scene,
    Material,
    Model,
    Image,
    Heightmap,
    Sound,
    /// A Luau file that is known to be a script, and not only a module.
    #[cfg(feature = "script")]
    Script,
    /// The file is not loaded.
    Other,
}

/// The results of loading one file.
#[derive(Default)]
pub(super) struct Loaded {
    pub problems: Vec<Problem>,
    /// The warnings and other lines that loading printed.
    pub messages: Vec<String>,
    /// The files that were looked up and read, even if loading failed afterwards.
    pub accesses: Vec<Access>,
    /// The scenes that the file streams, which are not read until a camera is near.
    pub streamed: Vec<PathBuf>,
}

/// A game that reads a file each time it is loaded, so that a trace of the load sees every file.
fn uncached_game() -> Game {
    let game = Game::new();
    game.world.assets.set_cache_budget(0);
    game
}

pub(super) struct Loader {
    root: PathBuf,
    outside: Vec<PathBuf>,
    setup: Setup,
    /// An empty game, for the kinds of file that need no objects.
    pub plain: Game,
    /// The streamed scenes found so far, for the next [`Loaded`].
    streamed: Vec<PathBuf>,
    /// The buses of the scenes so far. Buses outlast their scene, so later scenes and prefabs may use them.
    #[cfg(feature = "audio")]
    mixers: Vec<AudioMixer>,
}

impl Loader {
    /// `root` is the assets' root, and `outside` is what scripts may load beyond it.
    pub fn new(root: &Path, outside: Vec<PathBuf>, setup: Setup) -> Self {
        Self {
            root: root.to_owned(),
            outside,
            setup,
            plain: uncached_game(),
            streamed: Vec::new(),
            #[cfg(feature = "audio")]
            mixers: Vec::new(),
        }
    }

    /// An empty game with the project's components.
    pub fn game(&self) -> Result<Game> {
        let mut game = uncached_game();
        game.world.assets.set_root(&self.root);
        game.world.assets.allow_outside(self.outside.clone());
        (self.setup)(&mut game.world).map(|()| game)
    }

    pub fn is_allowed_outside(&self, path: &Path) -> bool {
        self.outside.iter().any(|allowed| path.starts_with(allowed) || *allowed == path.with_added_extension("json"))
    }

    pub fn kind_of(&self, file: &Path) -> Kind {
        match files::extension(file).as_str() {
            "json" if Project::is_scene(file) => Kind::Scene,
            "json" if self.is_material(file) => Kind::Material,
            other if MODEL_EXTENSIONS.contains(&other) => Kind::Model,
            other if Image::EXTENSIONS.contains(&other) => Kind::Image,
            other if Heightmap::EXTENSIONS.contains(&other) => Kind::Heightmap,
            _ if is_sound(file) => Kind::Sound,
            _ => Kind::Other,
        }
    }

    /// Whether a JSON file is a material. It may be the game's own data, so a file that does not load counts only if it
    /// has a material's fields.
    fn is_material(&self, file: &Path) -> bool {
        let has_field =
            |json: Value| ["shading", "shader", "color_map", "normal_map"].iter().any(|it| json.get(it).is_some());
        json_of(file).is_some_and(has_field) || self.plain.world.assets.load_file::<Material>(file).is_ok()
    }

    /// `file` is an absolute path.
    pub fn load(&mut self, file: &Path, kind: Kind) -> Loaded {
        let ((outcomes, mut accesses), messages) = capture_told(|| files::trace(|| self.try_load(file, kind)));
        let (in_use, outcomes) = outcomes.unwrap_or_else(|error| (BTreeSet::new(), vec![Err(error)]));
        // The trace misses files that a reader reads on other threads or without `files`. The loaded assets list those.
        let traced = accesses.iter().filter(|access| access.lookup.is_none());
        let traced: BTreeSet<_> = traced.flat_map(|access| files::canonical(&access.file)).collect();
        // A scene reads a heightmap's sidecar files, but a file that only code names is not loaded as a heightmap.
        let sidecars =
            Heightmap::sidecar_files(file).into_iter().filter(|_| matches!(kind, Kind::Image | Kind::Heightmap));
        let others = in_use.difference(&traced).cloned().chain(sidecars);
        accesses.extend(others.map(|file| Access { file, user: None, lookup: None }));
        let problems = outcomes.into_iter().filter_map(Result::err).flat_map(|error| error.problems().to_vec());
        Loaded { problems: problems.collect(), messages, accesses, streamed: std::mem::take(&mut self.streamed) }
    }

    /// Returns the files of the assets that were loaded, and the outcome of each check.
    fn try_load(&mut self, file: &Path, kind: Kind) -> Result<(BTreeSet<PathBuf>, Vec<Result>)> {
        fn read<T: Asset>(file: &Path, world: &World) -> Result<BTreeSet<PathBuf>> {
            world.assets.load_file::<T>(file).map(|_kept| world.assets.files())
        }

        let world = &self.plain.world;
        let in_use = match kind {
            Kind::Scene | Kind::Material | Kind::Model => return self.load_into_game(file, kind),
            Kind::Image => read::<Image>(file, world).or_else(|error| read::<Heightmap>(file, world).or(Err(error))),
            #[cfg(feature = "audio")]
            Kind::Sound => AudioClip::check_file(file).map(|()| BTreeSet::new()),
            #[cfg(feature = "script")]
            Kind::Script => read::<orogen_script::prelude::ScriptFile>(file, &self.game()?.world),
            // Whether a heightmap loads depends on options, such as `encoding`, that the game gives later.
            _ => Ok(BTreeSet::new()),
        };
        let reported = self.plain.report();
        Ok((in_use?, vec![reported]))
    }

    fn load_into_game(&mut self, file: &Path, kind: Kind) -> Result<(BTreeSet<PathBuf>, Vec<Result>)> {
        let mut game = self.game()?;
        let world = &mut game.world;
        if kind == Kind::Material {
            let material = world.assets.load_file::<Material>(file)?;
            world.spawn("sample").with(MeshRenderer::new(Mesh::cube(), material));
        } else if kind == Kind::Model {
            let model = world.assets.load_file::<Model>(file)?;
            world.spawn("sample").with(ModelInstance::new(model));
        } else {
            #[cfg(feature = "audio")]
            self.define_earlier_buses(world);
            world.switch_scene(file)?;
            #[cfg(feature = "audio")]
            self.mixers.extend(world.each::<AudioMixer>().map(|(_, mixer)| mixer.clone()));
        }
        let mut outcomes = examine(&mut game);
        for (_, scene) in game.world.each::<StreamedScene>().filter(|(_, scene)| !scene.file.is_empty()) {
            outcomes.push(scene.locate(&game.world).map(|file| self.streamed.push(file)));
        }
        Ok((game.world.assets.files(), outcomes))
    }

    #[cfg(feature = "audio")]
    fn define_earlier_buses(&mut self, world: &mut World) {
        self.mixers.dedup();
        if !self.mixers.is_empty() {
            self.mixers.iter().for_each(|mixer| _ = world.spawn("mixer").with(mixer.clone()));
            world.update_sounds();
            // A faulty mixer has been reported with its own scene.
            world.take_failures().ok();
        }
    }
}

/// Runs every check on a loaded scene. `check` and `export` call this for each scene and prefab of a game.
pub(super) fn examine(game: &mut Game) -> Vec<Result> {
    #[cfg(feature = "physics")]
    orogen_physics::prelude::Physics::update_physics(&mut game.world);
    for field in Vec::from_iter(orogen_scene::Scenes::environment(&game.world).fields_without_sky()) {
        let message = format!("environment.{field} has no effect, as the background is not \"sky\"");
        game.world.warn(Problem::new(message));
    }
    vec![game.report(), crate::check_textures(&game.world), orogen_render::check_drawable(&game.world)]
}
