//! Draws every example, to show that another platform gives the pictures in the manual.
//!
//! With no argument it writes `NAME.png` for each into the working directory. A page offers them as downloads.
//! `gallery DRAWN STORED` compares two folders of them, within the limits for a real GPU.

#[path = "../../../crates/orogen/tests/integration/examples.rs"]
mod examples;

use std::path::Path;
use std::process::ExitCode;

use orogen::{Game, Gpu, RenderSettings, Result, files, tell};

async fn draw(gpu: Gpu) -> Result {
    tell(format_args!("Drawing with {}", gpu.name()));
    for (name, setup, frames) in examples::all() {
        let mut game = Game::with(setup)?.on_gpu(&gpu);
        game.run_frames(frames)?;
        if cfg!(windows) {
            draw_as_a_gpu_would(&mut game)?;
        }
        let (file, [width, height]) = (Path::new(name).with_extension("png"), examples::SIZE);
        let png = game.picture_async(width, height).await?.encode(&file)?;
        orogen::host::create_file(&file)?.write_all(&png).map_err(|error| files::unwritable(&file, error))?;
        tell(format_args!("Drew {name}.png"));
    }
    tell("Drew all");
    Ok(())
}

/// Direct3D's compiler refuses some valid shaders, so it must also see those that a still picture on the CPU does not use.
fn draw_as_a_gpu_would(game: &mut Game) -> Result {
    let usual = game.renderer()?.settings;
    let (terrain_caching, particle_splatting) = (Some(true), Some(true));
    game.renderer()?.settings =
        RenderSettings { terrain_caching, particle_splatting, shader_specialization: false, ..usual };
    game.draw_offscreen(64, 36)?;
    game.renderer()?.settings = usual;
    Ok(())
}

#[cfg(target_family = "wasm")]
fn main() -> ExitCode {
    orogen::host::start(draw);
    ExitCode::SUCCESS
}

#[cfg(not(target_family = "wasm"))]
fn main() -> ExitCode {
    use orogen::testing::{Tolerance, compare_picture_files};

    let compare = |drawn: &Path, stored: &Path| {
        let files = examples::all().map(|(name, ..)| Path::new(name).with_extension("png"));
        let errors = files
            .filter_map(|it| compare_picture_files(&drawn.join(&it), &stored.join(&it), Tolerance::REAL_GPU).err());
        orogen::Error::unless_empty(errors.flat_map(|error| error.problems().to_vec()).collect())?;
        tell(format_args!("All {} pictures match.", examples::all().count()));
        Ok(())
    };
    let outcome = match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        // So that `orogen export` can build it for any target.
        [option, _] if option == "--pack" => return orogen::launch(|_| Ok(())),
        [drawn, stored] => compare(drawn.as_ref(), stored.as_ref()),
        _ => Gpu::new().and_then(|gpu| pollster::block_on(draw(gpu))),
    };
    outcome.map_or_else(|error| error.exit(), |()| ExitCode::SUCCESS)
}
