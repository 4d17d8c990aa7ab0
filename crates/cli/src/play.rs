//! `orogen run`, and the demo: a game in a window.

use std::path::PathBuf;

use clap::Args;
use orogen::{Camera, Error, FlyCamera, Game, Key, Result, WindowOptions, has_display, tell};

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
    fn show(self, mut game: Game, title: String) -> Result {
        if self.input.is_some() {
            tell("This is a replay: games that are saved in it are not kept.");
        }
        self.quality.apply(&mut game);
        self.trace.iter().try_for_each(|file| game.trace_to(file))?;
        if has_display() {
            let world = &game.world;
            if world.find_with::<Camera>().is_none() || world.find_with::<FlyCamera>().is_some() {
                tell("W, A, S, D fly; Q, E sink and rise; Shift hurries; drag to look; the wheel sets the speed.");
            }
            tell("F2 wireframe, F3 counters, F4 debug views, F11 full screen, Esc quits.");
        }
        let (Self { record, fullscreen, size, .. }, usual) = (self, WindowOptions::default());
        let size = size.unwrap_or(usual.size);
        game.run_with(WindowOptions { title, size, fullscreen, record, quit_key: Some(Key::Escape), ..usual })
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
    options.show(game, format!("{} - Orogen", project.map_or(file, |project| project.title.into())))
}

pub fn demo(options: Options) -> Result {
    if !has_display() {
        return draw_demo(options.size.unwrap_or(WindowOptions::default().size));
    }
    let mut game = Game::new();
    options.input.iter().try_for_each(|input| game.play_input(input))?;
    game.use_player_saves()?;
    orogen_demo::setup(&mut game.world)?;
    options.show(game, "Beacons - Orogen".into())
}

fn draw_demo([width, height]: [u32; 2]) -> Result {
    let mut game = Game::with(orogen_demo::setup)?;
    orogen_demo::resume_at(&mut game.world, 2)?;
    // Until the smoke has risen.
    game.run_frames(400)?;
    game.picture(width, height)?.save(DEMO_PICTURE)?;
    tell(format_args!("There is no display to open a window on, so the demo was drawn to {DEMO_PICTURE}."));
    Ok(())
}
