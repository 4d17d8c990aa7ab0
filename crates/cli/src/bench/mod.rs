//! `orogen bench`. docs/performance.md has the method.

mod foxes;
mod landscapes;
mod particles;
mod scenes;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use orogen::{Error, FrameProfile, FrameStats, Game, RenderSettings, Renderer, Result, WindowOptions, tell};
use serde::{Deserialize, Serialize};

use crate::args::{QualityOption, Source, picture_name};
use crate::{print, print_json};
use scenes::Scene;

#[derive(Args)]
pub struct Options {
    /// A built-in scene, or a project's folder, scene file, model or heightmap [default: all built-in scenes, each in a
    /// process of its own]
    ///
    /// The built-in scenes are empty, cubes, moving, city, lights, lamps, foxes, terrain, forest, hike, flight,
    /// particles and beacons. For a file with such a name, write ./NAME
    #[arg(value_name = "SCENE")]
    scene: Option<PathBuf>,
    /// Play this input file back
    #[arg(long, value_name = "F", requires = "scene")]
    input: Option<PathBuf>,
    #[command(flatten)]
    quality: QualityOption,
    /// How many objects, lights, tiles or terrain cells along a side [default: the scene's own]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// How many frames to measure, after the warm-up
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = WindowOptions::parse_size)]
    size: [u32; 2],
    /// The animated model for `foxes`, such as Khronos's Fox [default: a generated one]
    #[arg(long, value_name = "F")]
    model: Option<PathBuf>,
    /// Print one line of JSON for each scene
    #[arg(long)]
    json: bool,
    /// Optimisations to switch off, to see what each is worth and that the picture is the same
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "scene")]
    without: Vec<Saving>,
    /// Write each frame's CPU spans and GPU passes to a file for Perfetto, and print their means
    #[arg(long, value_name = "F", requires = "scene")]
    trace: Option<PathBuf>,
    /// Save the last frame
    #[arg(short, long, value_name = "PNG", requires = "scene", value_parser = picture_name)]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Saving {
    Frustum,
    Occlusion,
    Small,
    Lod,
    ShadowCache,
    TerrainCache,
}

impl Saving {
    fn switch_off(self, settings: &mut RenderSettings) {
        match self {
            Self::Frustum => settings.frustum_culling = false,
            Self::Occlusion => settings.occlusion_culling = false,
            Self::Small => settings.small_object_culling = false,
            Self::Lod => settings.mesh_detail = f32::INFINITY,
            Self::ShadowCache => settings.shadow_caching = false,
            Self::TerrainCache => settings.terrain_caching = Some(false),
        }
    }
}

/// One benchmark's results. Times are in milliseconds. Times and counters are means per frame, unless their names say
/// otherwise.
#[derive(Serialize, Deserialize)]
struct Report {
    scene: String,
    count: u32,
    frame_ms: f64,
    p99_ms: f64,
    cpu_ms: f64,
    gpu_ms: Option<f64>,
    /// From opening the GPU until it has finished the first frame.
    first_picture_ms: f64,
    peak_rss_mb: f64,
    draws: u64,
    triangles: u64,
    transforms_updated: u64,
    upload_bytes: u64,
    shadow_views_drawn: f64,
    frames: u32,
    size: [u32; 2],
    gpu: String,
}

const HEADING: &str = "scene         count  frame ms    p99 ms    CPU ms    GPU ms  peak MB  draws   triangles  transforms    uploaded  shadows";

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:<9}{:>10}", self.scene, self.count)?;
        for milliseconds in [Some(self.frame_ms), Some(self.p99_ms), Some(self.cpu_ms), self.gpu_ms] {
            write!(f, "{:>10}", milliseconds.map_or_else(|| "-".into(), |milliseconds| format!("{milliseconds:.3}")))?;
        }
        write!(f, "{:>9.0}{:>7}{:>12}{:>12}", self.peak_rss_mb, self.draws, self.triangles, self.transforms_updated)?;
        write!(f, "{:>12}{:>9.1}", self.upload_bytes, self.shadow_views_drawn)
    }
}

pub fn run(options: &Options) -> Result {
    // The flight writes gigabytes of tiles, so it has to be asked for.
    let all = Scene::value_variants().iter().filter(|it| options.scene.is_none() && !matches!(it, Scene::Flight));
    let reports = options.scene.iter().map(|it| measure(it, options)).chain(all.map(|&it| measure_apart(it, options)));
    for (index, report) in reports.enumerate() {
        let report = report?;
        if options.json {
            print_json(&report)?;
            continue;
        }
        if index == 0 {
            tell(format_args!("{}, {} × {}, {} frames", report.gpu, report.size[0], report.size[1], report.frames));
            print(HEADING)?;
        }
        print(report)?;
    }
    Ok(())
}

/// Measures a scene in a child process, since peak memory is tracked per process.
fn measure_apart(scene: Scene, options: &Options) -> Result<Report> {
    let failed =
        |cause: &dyn std::fmt::Display| Error::new(format!("the `{}` benchmark failed: {cause}", scene.name()));
    let mut command = Command::new(std::env::current_exe().map_err(|error| failed(&error))?);
    let (size, frames) = (format!("{}x{}", options.size[0], options.size[1]), options.frames.to_string());
    command.args(["bench", &scene.name(), "--json", "--size", &size, "--frames", &frames]);
    command.args(options.quality.to_argument());
    command.args(options.count.map(|count| format!("--count={count}")));
    command.args(options.model.iter().flat_map(|model| ["--model".as_ref(), model.as_os_str()]));
    let output = command.stderr(std::process::Stdio::inherit()).output().map_err(|error| failed(&error))?;
    serde_json::from_slice(&output.stdout).map_err(|_| failed(&output.status))
}

/// Returns the game, and the effective `--count`.
fn open(name: &Path, options: &Options) -> Result<(Game, u32)> {
    let input = options.input.as_deref();
    if let Some(scene) = name.to_str().and_then(|name| Scene::from_str(name, false).ok()) {
        let count = options.count.unwrap_or(scene.usual_count());
        let mut game = Game::with(|world| scene.build(world, count, options.model.as_deref()))?;
        input.iter().try_for_each(|input| game.play_input(input))?;
        return Ok((game, count));
    }
    if !name.exists() && name.extension().is_none() {
        let names: Vec<_> = Scene::value_variants().iter().map(|scene| scene.name()).collect();
        return Err(Error::in_file(
            name,
            format!("it is no file, and none of the built-in scenes: {}", names.join(", ")),
        ));
    }
    if options.count.is_some() || options.model.is_some() {
        return Err(Error::in_file(name, "`--count` and `--model` are for the built-in scenes, not for a file"));
    }
    let source = Source::new(name);
    if options.output.iter().chain(&options.trace).any(|output| crate::is_same_file(output, &source.file)) {
        return Err(Error::in_file(&source.file, "the output would overwrite it; give that another name"));
    }
    Ok((source.open(input)?, 1))
}

fn measure(name: &Path, options: &Options) -> Result<Report> {
    const WARM_UP: u32 = 30;

    let ([width, height], frames) = (options.size, options.frames);
    let (mut game, count) = open(name, options)?;
    options.quality.apply(&mut game);
    let opened = Instant::now();
    options.trace.iter().try_for_each(|file| game.trace_to(file))?;
    let settings = &mut game.renderer()?.settings;
    options.without.iter().for_each(|saving| saving.switch_off(settings));
    let (mut profiles, mut first_picture) = (Vec::new(), Duration::ZERO);
    // The renderer's counters lag behind, so the warm-up must be long enough for them to catch up.
    let warm_up = frames.clamp(2 + Renderer::FRAMES_IN_FLIGHT as u32, WARM_UP);

    let (mut times, mut simulation, mut counters) = (Vec::new(), 0.0, Vec::<FrameStats>::new());
    for frame in 0..u64::from(warm_up) + u64::from(frames) {
        let started = Instant::now();
        game.step()?;
        let stepped = started.elapsed();
        game.draw_offscreen(width, height)?;
        if frame == 0 {
            game.renderer()?.wait_for_frames();
            first_picture = opened.elapsed();
            game.renderer()?.wait();
        }
        if frame >= warm_up.into() {
            times.push(started.elapsed().as_secs_f64() * 1e3);
            simulation += stepped.as_secs_f64() * 1e3;
            let renderer = game.renderer()?;
            counters.push(renderer.stats());
            profiles.push(renderer.profile().clone());
        }
    }
    game.renderer()?.wait();
    let peak_rss_mb = peak_memory() as f64 / 1048576.0;
    if let Some(output) = &options.output {
        game.live_picture(width, height)?.save(output)?;
    }

    let (cpu, gpu) = (profiles.iter().flat_map(|frame| &frame.cpu), profiles.iter().flat_map(|frame| &frame.gpu));
    for (unit, totals) in [("CPU", FrameProfile::totals(cpu)), ("GPU", FrameProfile::totals(gpu))] {
        totals
            .iter()
            .for_each(|(name, total)| tell(format_args!("{unit} {:>8.3} ms  {name}", total / f64::from(frames))));
    }

    times.sort_by(f64::total_cmp);
    let per_frame = |total: f64| (total / f64::from(frames) * 1e4).round() / 1e4;
    let mean = |counter: fn(&FrameStats) -> u64| per_frame(counters.iter().map(counter).sum::<u64>() as f64);
    Ok(Report {
        scene: name.display().to_string(),
        count,
        frame_ms: per_frame(times.iter().sum()),
        p99_ms: (times[(times.len() * 99).div_ceil(100) - 1] * 1e4).round() / 1e4,
        cpu_ms: per_frame(simulation + counters.iter().map(|stats| stats.cpu_ms).sum::<f64>()),
        gpu_ms: counters.iter().map(|stats| stats.gpu_ms).sum::<Option<f64>>().map(per_frame),
        first_picture_ms: (first_picture.as_secs_f64() * 1e3).round(),
        peak_rss_mb: peak_rss_mb.round(),
        draws: mean(|stats| stats.draws).round() as u64,
        triangles: mean(|stats| stats.triangles).round() as u64,
        transforms_updated: mean(|stats| stats.transforms_updated).round() as u64,
        upload_bytes: mean(|stats| stats.upload_bytes).round() as u64,
        shadow_views_drawn: mean(|stats| stats.shadow_views_drawn),
        frames,
        size: [width, height],
        gpu: game.renderer()?.gpu().name(),
    })
}

/// Returns the peak resident memory, in bytes. Only Linux reports the peak, so elsewhere this is the current use.
fn peak_memory() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<usize>().ok());
    kilobytes
        .map(|kilobytes| kilobytes * 1024)
        .or_else(|| Some(memory_stats::memory_stats()?.physical_mem))
        .unwrap_or(0)
}
