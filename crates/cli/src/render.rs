//! `orogen render`: one picture, numbered pictures or a GIF.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;
use orogen::{Error, Game, Result, Time, ViewMode, WindowOptions, files, save_gif, tell};

use crate::args::{QualityOption, Source, name_ending_in, one_of};

/// With `--live`, this many frames are also drawn before the first picture, to build up temporal history.
const LEAD_IN: u64 = 32;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// A .png, an .exr of linear light, or a .gif. For a range of frames, `####` in the name is the number
    #[arg(short, long, value_name = "OUT", value_parser = |text: &str| name_ending_in(text, &["png", "exr", "gif"]))]
    output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = WindowOptions::parse_size)]
    size: [u32; 2],
    /// First run this many frames of 1/60 s. With A..B, draw after each count from A up to B - 1
    #[arg(long, value_name = "N", default_value = "0")]
    frames: Frames,
    /// Of a range, draw only one frame in this many [default: 1, and 2 for a .gif]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    every: Option<u32>,
    /// Play this input file during those frames
    #[arg(long, value_name = "F")]
    input: Option<PathBuf>,
    /// What the picture shows
    #[arg(long, default_value = "lit", value_parser = one_of(&ViewMode::ALL))]
    view: ViewMode,
    /// Draw every frame as a window would, with its history, caches and budgets. Otherwise each picture is settled
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    quality: QualityOption,
}

#[derive(Clone)]
enum Frames {
    After(u64),
    Each(Range<u64>),
}

impl FromStr for Frames {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number =
            |text: &str| text.trim().parse().map_err(|_| "expected a count such as 60, or a range such as 0..120");
        let Some((first, end)) = text.split_once("..") else { return number(text).map(Self::After) };
        let range = number(first)?..number(end)?;
        if range.is_empty() { Err("a range must end after it starts") } else { Ok(Self::Each(range)) }
    }
}

pub fn run(options: &Options) -> Result {
    let mut game = options.source.open(options.input.as_deref())?;
    options.quality.apply(&mut game);
    draw_frames(&mut game, options)?;
    game.end()
}

fn draw_frames(game: &mut Game, options: &Options) -> Result {
    let Options { source, output, size: [width, height], .. } = options;
    let extension = files::extension(output);
    let guard = |file: &Path| match crate::is_same_file(file, &source.file) {
        true => Err(Error::in_file(file, "the picture would overwrite its own heightmap; give `-o` another name")),
        false => Ok(()),
    };
    let draw = |game: &mut Game| {
        game.renderer()?.settings.view = options.view;
        let picture = match (options.live, extension == "exr") {
            (false, false) => Game::picture,
            (false, true) => Game::linear_picture,
            (true, false) => Game::live_picture,
            (true, true) => Game::live_linear_picture,
        };
        picture(game, *width, *height)
    };
    // With `--live`, frames that are not saved are still drawn, as in a window.
    let skip = |game: &mut Game| if options.live { draw(game).map(drop) } else { Ok(()) };
    let run_frames = |game: &mut Game, count: u64| {
        let drawn = if options.live { count.min(LEAD_IN) } else { 0 };
        game.run_frames(count - drawn)?;
        (0..drawn).try_for_each(|_| skip(game).and_then(|()| game.run_frames(1)))
    };
    guard(output)?;
    let range = match options.frames.clone() {
        Frames::Each(range) => range,
        Frames::After(count) if extension == "gif" => 0..count.max(1),
        Frames::After(count) => return run_frames(game, count).and_then(|()| draw(game)?.save(output)),
    };

    run_frames(game, range.start)?;
    let (end, every) = (range.end, options.every.unwrap_or(if extension == "gif" { 2 } else { 1 }));
    let mut has_ended = false;
    // Each item is a frame's number, its picture, and the seconds until the next picture.
    let mut pictures = range.step_by(every as usize).map_while(|number| {
        if std::mem::replace(&mut has_ended, game.world.is_quitting()) {
            tell(format_args!("The game quit after {} frames.", game.world.time.frame_count()));
            return None;
        }
        let picture = draw(game).and_then(|picture| {
            let mut seconds = 0.0;
            for next in number + 1..=end.min(number.saturating_add(every.into())) {
                let runs = next < end && !game.world.is_quitting();
                if runs && next > number + 1 {
                    skip(game)?;
                }
                runs.then(|| game.step()).transpose()?;
                seconds += if runs { game.world.time.unscaled_delta().into() } else { Time::FRAME };
            }
            Ok((picture, seconds))
        });
        Some((number, picture))
    });
    if extension == "gif" {
        return save_gif(output, pictures.map(|(_, picture)| picture));
    }
    pictures.try_for_each(|(number, picture)| {
        let file = numbered(output, number, end - 1);
        guard(&file).and(picture)?.0.save(file)
    })
}

/// Returns the file name for a frame. The number replaces the last run of `#`, or else ends the name. It is padded with
/// zeros, so that the names sort.
fn numbered(output: &Path, number: u64, last: u64) -> PathBuf {
    let [stem, extension] = [output.file_stem(), output.extension()].map(|it| it.unwrap_or_default().to_string_lossy());
    let stem = if stem.contains('#') { stem.into_owned() } else { format!("{stem}-####") };
    let (marked, after) = stem.split_at(stem.rfind('#').map_or(0, |at| at + 1));
    let before = marked.trim_end_matches('#');
    let digits = (marked.len() - before.len()).max(last.to_string().len());
    output.with_file_name(format!("{before}{number:0digits$}{after}.{extension}"))
}
