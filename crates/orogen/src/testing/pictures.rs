//! Comparing a picture with a stored one.

use std::fs;
use std::path::Path;

use crate::{Asset, Error, Gpu, Image, Picture, Pixels, Result, files};

/// How much a picture may differ from the stored one. A pixel's error is that of its worst channel, from 0 to 255.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// The largest mean error. Default: 2.
    pub mean: f32,
    /// The error above which a pixel is far off. Default: 48.
    pub far: u8,
    /// The largest share of pixels that are far off, from 0 to 1. Default: 0.001.
    pub share_far: f32,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { mean: 2.0, far: 48, share_far: 0.001 }
    }
}

impl Tolerance {
    /// No difference at all.
    pub const EXACT: Self = Self { mean: 0.0, far: 0, share_far: 0.0 };

    /// For a picture from a real GPU or another driver, which filters and draws lines in its own way.
    pub const REAL_GPU: Self = Self { mean: 3.5, far: 48, share_far: 0.01 };

    /// The default on the software driver, and otherwise [`REAL_GPU`](Self::REAL_GPU).
    pub fn for_gpu(gpu: &Gpu) -> Self {
        if gpu.is_software() { Self::default() } else { Self::REAL_GPU }
    }
}

/// Fails unless a picture matches the stored `.png`, which must exist. On failure it writes `NAME.actual.png` and
/// `NAME.diff.png` beside the stored file, and on success it removes them.
///
/// With the environment variable `OROGEN_BLESS=1` it stores the picture instead.
pub fn compare_picture(picture: &Picture, stored: impl AsRef<Path>, tolerance: Tolerance) -> Result {
    check_picture(picture, stored.as_ref(), tolerance, is_blessing(), "OROGEN_BLESS=1")
}

pub(super) fn is_blessing() -> bool {
    std::env::var_os("OROGEN_BLESS").is_some_and(|value| !value.is_empty() && value != "0")
}

/// `switch` is the option that turns `bless` on, for the error message.
pub(super) fn check_picture(
    picture: &Picture,
    stored: &Path,
    tolerance: Tolerance,
    bless: bool,
    switch: &str,
) -> Result {
    if files::extension(stored) != "png" {
        return Err(Error::in_file(stored, "a stored picture's name must end in .png"));
    }
    let [actual, difference] = ["actual.png", "diff.png"].map(|ending| stored.with_extension(ending));
    let save = |path: &Path| {
        let folder = Path::new(".").join(files::folder_of(path));
        fs::create_dir_all(&folder).map_err(|error| Error::in_file(&folder, error))?;
        picture.save(path)
    };
    // Remove the files of an earlier failure.
    drop([&actual, &difference].map(fs::remove_file));
    if bless {
        return save(stored);
    }
    let Err(error) = compare([picture.width(), picture.height()], &picture.to_bytes(), stored, &difference, tolerance)
    else {
        return Ok(());
    };
    save(&actual)?;
    Err(Error::new(format!("{error}\nThe picture is in {}. If it is right, run again with {switch}", actual.display())))
}

/// Fails unless the `.png` file `drawn` matches the stored one. On failure it writes `NAME.diff.png` beside `drawn`.
pub fn compare_picture_files(drawn: &Path, stored: &Path, tolerance: Tolerance) -> Result {
    let (size, pixels) = read(drawn)?;
    let colors: Vec<_> = pixels.into_iter().map(|[r, g, b, _]| [r, g, b]).collect();
    compare(size, &colors, stored, &drawn.with_extension("diff.png"), tolerance)
}

fn read(path: &Path) -> Result<([u32; 2], Vec<[u8; 4]>)> {
    match Image::decode(&files::read(path)?, path)? {
        Image { width, height, pixels: Pixels::Bytes(pixels) } => Ok(([width, height], pixels)),
        _ => Err(Error::in_file(path, "it is not an 8-bit picture")),
    }
}

fn compare(size: [u32; 2], drawn: &[[u8; 3]], stored: &Path, difference: &Path, tolerance: Tolerance) -> Result {
    let ([width, height], expected) = read(stored)?;
    if [width, height] != size {
        let message = format!("it is {width} × {height}, and the picture {} × {}", size[0], size[1]);
        return Err(Error::in_file(stored, message));
    }
    let error_of = |(a, b): (&[u8; 3], &[u8; 4])| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).fold(0, u8::max);
    let errors: Vec<u8> = drawn.iter().zip(&expected).map(error_of).collect();
    let mean = errors.iter().map(|&error| u64::from(error)).sum::<u64>() as f32 / errors.len() as f32;
    let far = errors.iter().filter(|&&error| error > tolerance.far).count() as f32 / errors.len() as f32;
    if mean <= tolerance.mean && far <= tolerance.share_far {
        return Ok(());
    }

    // The diff shows the stored picture dimmed, with errors in yellow and large errors in red.
    let marked = Image::from_bytes_fn(width, height, |x, y| {
        let at = (y * width + x) as usize;
        let (grey, yellow) = (expected[at][1] / 4, errors[at].saturating_mul(8));
        if errors[at] > tolerance.far { [255, 0, 0, 255] } else { [grey.max(yellow), grey.max(yellow), grey, 255] }
    });
    marked.to_file().map(|(_, bytes)| files::write_atomic(difference, &bytes)).transpose()?;
    Err(Error::in_file(
        stored,
        format!(
            "the picture is off by {mean:.2} levels on average ({} allowed), and far off in {:.3}% of its pixels \
             ({}% allowed); see {}",
            tolerance.mean,
            far * 100.0,
            tolerance.share_far * 100.0,
            difference.display()
        ),
    ))
}
