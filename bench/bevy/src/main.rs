//! Orogen's benchmark scenes, written for Bevy. ../README.md has the method.

mod foxes;
mod kit;
mod runner;
mod scenes;
mod terrain;

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use clap::{Parser, ValueEnum};
use serde_json::{Value, json};

use runner::Runner;
use scenes::Scene;

/// Measures one of Orogen's benchmark scenes in Bevy.
#[derive(Parser)]
struct Options {
    /// Which scene
    scene: Scene,
    /// How many objects, lights or terrain cells along a side [default: the scene's own]
    #[arg(long, value_name = "N")]
    count: Option<NonZeroU32>,
    /// How many frames to measure, after the warm-up
    #[arg(long, value_name = "N", default_value = "100")]
    frames: NonZeroU32,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = size)]
    size: UVec2,
    /// The animated glTF model for `foxes`: Khronos's Fox
    #[arg(long, value_name = "F", required_if_eq("scene", "foxes"))]
    model: Option<PathBuf>,
    /// Which of Bevy's ways to skip hidden work are on
    #[arg(long, default_value = "default")]
    mode: Mode,
    /// How many threads run systems [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Save the last frame
    #[arg(short, long, value_name = "PNG")]
    output: Option<PathBuf>,
}

/// `NoCpuCulling` is left out on purpose: see ../README.md.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Mode {
    /// Frustum culling only
    Default,
    /// A depth prepass
    Prepass,
    /// A depth prepass and occlusion culling
    Occlusion,
    /// The same, and occlusion culling in the sun's cascades
    OcclusionSun,
    /// The deferred renderer
    Deferred,
    /// The deferred renderer and occlusion culling
    DeferredOcclusion,
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=8192).contains(side));
    text.split_once('x')
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)))
        .ok_or("write a size such as 1920x1080, with sides of 1 to 8192")
}

fn main() -> ExitCode {
    let options = Options::parse();
    match measure(&options) {
        Ok(report) if options.json => println!("{report}"),
        Ok(report) => println!("{report:#}"),
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn measure(options: &Options) -> Result<Value, String> {
    let count = options.count.map_or(options.scene.usual_count(), NonZeroU32::get);
    let frames = options.frames.get();
    let threads = options.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);

    let mut runner = Runner::new(options.size, threads);
    scenes::build(&mut runner, options, count)?;
    runner.settle()?;

    // As many frames as `orogen bench` warms up for, so that both measure and save the same moments.
    runner.clock().unpause();
    (0..frames.clamp(4, 30)).try_for_each(|_| runner.frame())?;
    let waited_before = runner.gpu_wait();
    let mut times = Vec::new();
    for _ in 0..frames {
        let started = Instant::now();
        runner.frame()?;
        times.push(started.elapsed());
    }
    let waited = runner.gpu_wait() - waited_before;
    let peak_rss_mb = peak_megabytes();
    runner.clock().pause();
    if let Some(output) = &options.output {
        runner.save_picture(output)?;
    }

    times.sort();
    let milliseconds = |time: Duration| (time.as_secs_f64() * 1e7).round() / 1e4;
    Ok(json!({
        "scene": name_of(&options.scene),
        "count": count,
        "mode": name_of(&options.mode),
        "frame_ms": milliseconds(times.iter().sum::<Duration>() / frames),
        "p99_ms": milliseconds(times[(times.len() * 99).div_ceil(100) - 1]),
        "gpu_wait_ms": milliseconds(waited / frames),
        "peak_rss_mb": peak_rss_mb,
        "threads": threads,
        "frames": frames,
        "size": options.size.to_array(),
        "gpu": runner.gpu_name(),
    }))
}

fn name_of(value: &impl ValueEnum) -> Option<String> {
    Some(value.to_possible_value()?.get_name().to_owned())
}

/// The process's resident peak, which only Linux tells.
fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some((kilobytes.trim_end_matches("kB").trim().parse::<f64>().ok()? / 1024.0).round())
}
