//! `orogen run`, and the demo: a game in a window.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use orogen::{
    Camera, Error, FlyCamera, FolderSource, Game, GraphicsChoices, Image, Key, Project, Result, WindowOptions, files,
    has_display, tell,
};

use crate::args::{QualityOption, Source};

const DEMO_PICTURE: &str = "demo.png";

#[derive(Args, Default)]
pub struct Options {
    /// Play this input file back
    #[arg(long, value_name = "F")]
    input: Option<PathBuf>,
    /// Record the input in this file
    #[arg(long, value_name = "F")]
    record: Option<PathBuf>,
    /// Write each frame's CPU spans and GPU passes to this file, for Perfetto
    #[arg(long, value_name = "F")]
    trace: Option<PathBuf>,
    /// The window's size in points [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = WindowOptions::parse_size)]
    size: Option<[u32; 2]>,
    /// Start out filling the screen
    #[arg(long)]
    fullscreen: bool,
    #[command(flatten)]
    quality: QualityOption,
}

impl Options {
    fn show(self, mut game: Game, title: String, icon: Option<Image>) -> Result {
        if self.input.is_some() {
            tell("This is a replay: games that are saved in it are not kept.");
        }
        self.trace.iter().try_for_each(|file| game.trace_to(file))?;
        if has_display() {
            let world = &game.world;
            if world.find_with::<Camera>().is_none() || world.find_with::<FlyCamera>().is_some() {
                tell("W, A, S, D fly; Q, E sink and rise; Shift hurries; drag to look; the wheel sets the speed.");
            }
            tell("F1 console, F2 wireframe, F3 counters, F4 debug views, F11 full screen, Esc pauses or quits.");
        }
        let overrides = GraphicsChoices {
            quality: self.quality.quality,
            fullscreen: self.fullscreen.then_some(true),
            window_size: self.size,
            ..GraphicsChoices::default()
        };
        let (record, quit_key) = (self.record, Some(Key::Escape));
        game.run_with(WindowOptions { title, icon, overrides, record, quit_key, ..WindowOptions::default() })
    }
}

pub fn run(source: &Source, options: Options, name: Option<&str>) -> Result {
    if options.record.as_deref().is_some_and(|record| crate::is_same_file(record, &source.file)) {
        return Err(Error::in_file(&source.file, "the recording would overwrite it; give `--record` another name"));
    }
    let project = source.project()?;
    let game = source.open_after(options.input.as_deref(), |game| {
        let name = name.or(project.as_ref().map(|project| project.saves.as_str()));
        name.iter().try_for_each(|name| game.world.saves.set_game(name))?;
        game.use_player_saves()
    })?;
    let file = source.file.file_name().unwrap_or_default().to_string_lossy();
    let icon = project.as_ref().map(|project| project.read_icon(Arc::new(FolderSource::default()))).transpose()?;
    options.show(game, format!("{} - Orogen", project.map_or(file, |project| project.title.into())), icon.flatten())
}

pub fn serve(source: &Source, port: u16) -> Result {
    let scene = files::locate(&source.file)?;
    if !scene.file_name().is_some_and(|name| name.eq_ignore_ascii_case(Project::SCENE)) {
        return Err(Error::in_file(&scene, "`--web` runs a whole project; give its folder"));
    }
    crate::export::serve::serve(&Project::open(files::folder_of(&scene))?, port)
}

pub fn demo(options: Options) -> Result {
    if !has_display() {
        return draw_demo(options.size.unwrap_or(WindowOptions::default().size));
    }
    let mut game = Game::new();
    options.input.iter().try_for_each(|input| game.play_input(input))?;
    game.use_player_saves()?;
    orogen_demo::setup(&mut game.world)?;
    options.show(game, "Beacons - Orogen".into(), None)
}

fn draw_demo([width, height]: [u32; 2]) -> Result {
    let mut game = Game::with(orogen_demo::setup)?;
    orogen_demo::resume_at(&mut game.world, 2)?;
    // Run until the smoke has risen.
    game.run_frames(400)?;
    game.picture(width, height)?.save(DEMO_PICTURE)?;
    tell(format_args!("There is no display to open a window on, so the demo was drawn to {DEMO_PICTURE}."));
    Ok(())
}
