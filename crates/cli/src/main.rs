//! The `orogen` program.

mod args;
mod bench;
mod demo;
mod generate;
mod info;
mod progress;
mod render;

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use orogen::{
    Error, FileId, FileKind, Game, Key, Result, Scenes, WindowOptions, check_drawable, files, scene_schema, tell,
};
use serde::Serialize;

use args::{Arguments, Command};

fn main() -> ExitCode {
    // With no desktop, Mesa's layer for choosing a GPU prints an error of its own that means nothing.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        #[expect(unsafe_code, reason = "no other thread exists yet to read the environment")]
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
    let _listening = progress::show();
    match run(Arguments::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            error.problems().iter().for_each(|problem| tell(format_args!("error: {problem}")));
            ExitCode::FAILURE
        }
    }
}

fn run(command: Option<Command>) -> Result {
    match command {
        None => demo::run(),
        Some(Command::Run { source, input, record, trace, size, fullscreen, name }) => {
            if record.as_deref().is_some_and(|record| is_same_file(record, &source.file)) {
                return Err(Error::in_file(
                    &source.file,
                    "the recording would overwrite it; give `--record` another name",
                ));
            }
            let mut game = source.open_after(input.as_deref(), |game| {
                name.iter().try_for_each(|name| game.world.saves.set_game(name))?;
                game.use_player_saves()
            })?;
            if input.is_some() {
                tell("This is a replay: games that are saved in it are not kept.");
            }
            trace.iter().try_for_each(|file| game.trace_to(file))?;
            let title = format!("{} - Orogen", source.file.file_name().unwrap_or_default().to_string_lossy());
            show(
                game,
                WindowOptions {
                    title,
                    size: [size.width, size.height],
                    fullscreen,
                    record,
                    ..WindowOptions::default()
                },
            )
        }
        Some(Command::Edit { file }) => {
            orogen_editor::edit(if file.is_dir() { file.join("main.json") } else { file }, |_| Ok(()))
        }
        Some(Command::Render(options)) => render::run(&options),
        Some(Command::Sim { source, frames, input }) => simulate(source.open(input.as_deref())?, frames),
        Some(Command::Info { source, json, at }) => info::describe(&source, json, &at),
        Some(Command::Check { source }) => {
            check_drawable(&source.open(None)?.world)?;
            print(format_args!("{}: ok", source.file.display()))
        }
        Some(Command::Fmt { file }) => format_scene(&files::locate(&file)?),
        Some(Command::Schema) => print(orogen::json::to_canonical_text(&scene_schema(&Game::new().world)).trim_end()),
        Some(Command::Definitions) => print(orogen::script_definitions(&Game::new().world)?.trim_end()),
        Some(Command::Generate(options)) => generate::run(&options),
        Some(Command::Bench(options)) => bench::run(&options),
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let real = |path| files::locate(path).and_then(|path| files::canonical(&path));
    files::canonical(a).is_ok_and(|a| Ok(a) == real(b))
}

/// Prints a result. A reader that has stopped listening, such as `head`, is no error.
fn print(result: impl std::fmt::Display) -> Result {
    match writeln!(std::io::stdout(), "{result}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

fn print_json(result: &impl Serialize) -> Result {
    print(serde_json::to_string(result).map_err(|error| Error::new(error.to_string()))?)
}

fn show(game: Game, options: WindowOptions) -> Result {
    if orogen::has_display() {
        let world = &game.world;
        if world.find_with::<orogen::Camera>().is_none() || world.find_with::<orogen::FlyCamera>().is_some() {
            tell("W, A, S, D fly; Q, E sink and rise; Shift hurries; drag to look; the wheel sets the speed.");
        }
        tell("F2 wireframe, F3 counters, F4 debug views, F11 full screen, Esc quits.");
    }
    game.run_with(WindowOptions { quit_key: Some(Key::Escape), ..options })
}

fn simulate(mut game: Game, frames: u64) -> Result {
    #[derive(Serialize)]
    struct Pose {
        position: [f32; 3],
        rotation: [f32; 4],
        scale: [f32; 3],
    }
    #[derive(Serialize)]
    struct State {
        frames: u64,
        hash: String,
        objects: std::collections::BTreeMap<String, Pose>,
    }

    game.run_frames(frames)?;
    game.world.restore_true_poses();
    game.world.flush();
    let mut objects = std::collections::BTreeMap::new();
    for object in game.world.objects() {
        let Some(id) = object.get::<FileId>().and_then(FileId::id) else { continue };
        if !object.matrix().is_finite() {
            return Err(Error::new(format!("the world pose of object `{id}` is too large to be a finite number")));
        }
        objects.insert(
            id.to_owned(),
            Pose {
                position: object.position().into(),
                rotation: object.rotation().into(),
                scale: object.scale().into(),
            },
        );
    }
    let state =
        State { frames: game.world.time.frame_count(), hash: format!("{:016x}", game.world.state_hash()?), objects };
    game.end()?;
    print_json(&state)
}

fn format_scene(file: &Path) -> Result {
    if FileKind::of(file) != Ok(FileKind::Scene) {
        return Err(Error::in_file(file, "only a scene (.json) can be formatted"));
    }
    Game::open(file)?.world.save_scene(file.file_name().unwrap_or_default())
}
