//! The `orogen` program.

mod args;
mod bench;
mod check;
mod commands;
mod engine;
mod export;
mod generate;
mod info;
mod new;
mod play;
mod progress;
mod render;
mod test;
mod valleys;

use std::io::{ErrorKind, Write};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;

use orogen::{Error, FileId, FileKind, Game, Result, Scenes, files, scene_schema};
use serde::Serialize;

use commands::{Arguments, Command};

fn main() -> ExitCode {
    // With no desktop, Mesa's device selection layer prints a harmless error.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        #[expect(unsafe_code, reason = "the driver takes this setting only from the environment")]
        // SAFETY: no other thread exists yet to read the environment.
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
    let _listening = progress::show();
    run(Arguments::of_process().command).map_or_else(|error| error.exit(), |()| ExitCode::SUCCESS)
}

fn run(command: Option<Command>) -> Result {
    match command {
        None => play::demo(play::Options::default()),
        Some(Command::Demo(options)) => play::demo(options),
        Some(Command::New(options)) => new::run(&options),
        Some(Command::Run { source, web: true, port, .. }) => play::serve(&source, port),
        Some(Command::Run { source, options, name, .. }) => play::run(&source, options, name.as_deref()),
        Some(Command::Edit { file }) => orogen_editor::edit(file, |_| Ok(())),
        Some(Command::Export(options)) => export::run(&options),
        Some(Command::BuildPlayer(options)) => export::players::build(&options),
        Some(Command::Render(options)) => render::run(&options),
        Some(Command::Sim { source, frames, input }) => simulate(source.open(input.as_deref())?, frames),
        Some(Command::Test(options)) => test::run(&options),
        Some(Command::Debug { file, port }) => orogen::debugging::serve(&file, port, |_| Ok(())),
        Some(Command::Info { source, json, at }) => info::describe(&source, json, &at),
        Some(Command::Check { source }) => check::check(&source),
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

/// Prints a result. A closed pipe, as after `head`, is not an error.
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

fn simulate(mut game: Game, frames: u64) -> Result {
    #[derive(Serialize)]
    struct Pose {
        position: [f64; 3],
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
                position: orogen::position_to_decimals(object.precise_position()).into(),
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
    // Skip the drop: the program is about to end, and dropping a large world would take a second.
    ManuallyDrop::new(Game::open(file)?).world.save_scene(files::canonical(file)?)
}
