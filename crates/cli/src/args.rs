//! The arguments and value parsers that several subcommands share.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use orogen::{
    Biome, Encoding, Error, FileKind, Game, Heightmap, LatLon, Project, Quality, ReadOptions, Refine, Result, Scenes,
    TerrainOptions, Walk, files,
};

#[derive(Args, Default)]
pub struct QualityOption {
    /// The quality preset, until the game chooses another [default: high, and low in a window on the software driver]
    #[arg(long, value_parser = one_of(&Quality::ALL))]
    pub quality: Option<Quality>,
}

impl QualityOption {
    pub fn apply(&self, game: &mut Game) {
        game.world.graphics_mut().quality = self.quality.or(game.world.graphics().quality);
    }

    /// Formats the option as an argument, for a child process.
    pub fn to_argument(&self) -> Option<String> {
        Quality::ALL.iter().find(|(_, it)| Some(*it) == self.quality).map(|(name, _)| format!("--quality={name}"))
    }
}

/// A file to open.
#[derive(Args)]
pub struct Source {
    /// A project's folder, a scene (.json), a model (.gltf, .glb, .obj, .fbx) or a heightmap (.png, .jpg, .bmp, .tga,
    /// .exr, .tif, .hgt, .asc, .raw, .r16, .r32, or a folder of tiles)
    #[arg(value_parser = scene_of_folder())]
    pub file: PathBuf,
    /// For a heightmap: metres between samples [default: the file's own, or 1,1]
    #[arg(long, value_name = "X,Z", value_parser = pair::<f32>)]
    cell_size: Option<[f32; 2]>,
    /// For a heightmap: metres at level 0 and at full scale [default: 0 and a tenth of the width], or at
    /// elevation data's lowest and highest [default: its own]
    #[arg(long, value_name = "LOW,HIGH", value_parser = pair::<f32>, allow_hyphen_values = true)]
    height_range: Option<[f32; 2]>,
    /// For a colour or headerless heightmap: how it holds its heights
    #[arg(long, value_name = "E", value_parser = one_of(&Encoding::ALL))]
    encoding: Option<Encoding>,
    /// For a headerless heightmap: its width and height [default: square]
    #[arg(long, value_name = "WxH", value_parser = sides)]
    samples: Option<[u32; 2]>,
    /// For a heightmap: the metres of the cells that it is refined to, or `off` [default: 1]
    #[arg(long, value_name = "METRES", value_parser = refinement)]
    refine: Option<std::option::Option<Refine>>,
    /// For a heightmap: what grows on it [default: what suits its heights]
    #[arg(long, value_parser = one_of(&Biome::ALL))]
    biome: Option<Biome>,
    /// For a heightmap: start on foot, at this latitude and longitude or else in the middle
    #[arg(long, value_name = "LAT,LON", num_args = 0..=1, require_equals = true, default_missing_value = "", value_parser = start_of_walk)]
    walk: Option<Walk>,
}

impl Source {
    /// Creates a source with no heightmap options.
    pub fn new(path: &Path) -> Self {
        let (cell_size, height_range, encoding, samples, refine, biome, walk) = Default::default();
        Self { file: first_scene(path.into()), cell_size, height_range, encoding, samples, refine, biome, walk }
    }

    fn options(&self) -> TerrainOptions {
        let read = ReadOptions { encoding: self.encoding, samples: self.samples };
        let (cell_size, refine) =
            (self.cell_size.map(Into::into), self.refine.unwrap_or(TerrainOptions::default().refine));
        TerrainOptions { cell_size, height_range: self.height_range, read, refine, biome: self.biome, walk: self.walk }
    }

    pub fn kind(&self) -> Result<FileKind> {
        self.options().kind_of(&self.file)
    }

    /// The project that this scene belongs to.
    pub fn project(&self) -> Result<Option<Project>> {
        let file = files::locate(&self.file)?;
        if self.kind()? == FileKind::Scene { Project::of_scene(&file) } else { Ok(None) }
    }

    /// Fails if a heightmap's options were given for another kind of file.
    pub fn check_options(&self) -> Result {
        if self.options() != TerrainOptions::default() && self.kind() != Ok(FileKind::Heightmap) {
            let folder = files::folder_of(&self.file);
            if self.file.ends_with(Project::SCENE) && folder.is_dir() && !self.file.exists() {
                return Err(Error::in_file(folder, "has no elevation tiles, such as `.hgt`, `.tif` or `.asc` files"));
            }
            return Err(Error::in_file(
                &self.file,
                "`--cell-size`, `--height-range`, `--encoding`, `--samples`, `--refine`, `--biome` and `--walk` are for a heightmap; in a scene, set them on its `terrain`",
            ));
        }
        Ok(())
    }

    pub fn open(&self, input: Option<&Path>) -> Result<Game> {
        self.open_after(input, |_| Ok(()))
    }

    pub fn open_after(&self, input: Option<&Path>, prepare: impl FnOnce(&mut Game) -> Result) -> Result<Game> {
        self.check_options()?;
        Game::open_after(&self.file, self.options(), |game| {
            input.map(|input| game.play_input(input)).transpose()?;
            prepare(game)
        })
    }
}

/// Whether a path is a project's folder, which is any folder except one that has tiles and no scene.
pub fn is_project(path: &Path) -> bool {
    path.is_dir() && (files::resolve(path, Project::SCENE).is_ok() || !Heightmap::is_folder_of_tiles(path))
}

/// Replaces a project's folder with the path of its first scene.
fn first_scene(path: PathBuf) -> PathBuf {
    if is_project(&path) { path.join(Project::SCENE) } else { path }
}

pub fn scene_of_folder() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(first_scene)
}

fn refinement(text: &str) -> Result<Option<Refine>, &'static str> {
    let refine = |cell_size| Some(Refine { cell_size, ..Refine::default() });
    if text == "off" {
        Ok(None)
    } else {
        text.parse().map(refine).map_err(|_| "expected metres, such as 0.5, or `off`")
    }
}

fn start_of_walk(text: &str) -> Result<Walk, String> {
    if text.is_empty() {
        Ok(Walk::Middle)
    } else {
        pair(text).map(|[latitude, longitude]| Walk::At(LatLon { latitude, longitude }))
    }
}

fn sides(text: &str) -> Result<[u32; 2], String> {
    pair(&text.replacen(['x', 'X', '×'], ",", 1)).map_err(|_| "expected a width and a height, such as 513x257".into())
}

pub fn pair<T: FromStr>(text: &str) -> Result<[T; 2], String> {
    let pair = text.split_once(',').and_then(|(a, b)| Some([a.trim().parse().ok()?, b.trim().parse().ok()?]));
    pair.ok_or_else(|| "expected two numbers with a comma between them".into())
}

pub fn picture_name(text: &str) -> Result<PathBuf, String> {
    name_ending_in(text, &["png", "exr"])
}

pub fn heightmap_name(text: &str) -> Result<PathBuf, String> {
    name_ending_in(text, &["png", "raw", "r16", "exr"])
}

pub fn name_ending_in(text: &str, extensions: &[&str]) -> Result<PathBuf, String> {
    if extensions.contains(&files::extension(text.as_ref()).as_str()) {
        return Ok(text.into());
    }
    let (last, others) = extensions.split_last().unwrap_or((&"", &[]));
    Err(format!("the name must end in .{} or .{last}", others.join(", .")))
}

pub fn one_of<T: Copy + Send + Sync>(all: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let named =
        |wanted: String| all.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value).ok_or("unknown name");
    PossibleValuesParser::new(all.iter().map(|(name, _)| name)).try_map(named)
}
