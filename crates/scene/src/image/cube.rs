//! Colour lookup tables in Adobe's `.cube` format. A table is read into an image, with its slices in a row.

use std::path::Path;

use glam::{UVec3, Vec3};
use orogen_core::{Error, Problem, Result};

use super::{Image, Pixels};

/// The most entries along each side. At this size, the row of slices is as wide as a texture can be.
const LARGEST: u32 = 90;

#[derive(Default)]
struct Table {
    side: u32,
    is_1d: bool,
    domain: [Vec3; 2],
    entries: Vec<Vec3>,
}

impl Table {
    fn read_line(&mut self, line: &str) -> Result<(), String> {
        let mut words = line.split('#').next().unwrap_or_default().split_whitespace().peekable();
        let keyword = words.next_if(|word| word.starts_with(char::is_alphabetic)).map(str::to_uppercase);
        let numbers: Option<Vec<f32>> = words.map(|word| word.parse().ok().filter(|it: &f32| it.is_finite())).collect();
        match (keyword.as_deref(), numbers.as_deref()) {
            (None, Some([])) | (Some("TITLE" | "LUT_IN_VIDEO_RANGE" | "LUT_OUT_VIDEO_RANGE"), _) => {}
            (None, Some(&[r, g, b])) if self.entries.len() < self.count() => self.entries.push(Vec3::new(r, g, b)),
            (None, Some([_, _, _])) => {
                return Err("this entry is one more than `LUT_3D_SIZE` says; that line must come first".into());
            }
            (Some("LUT_1D_SIZE" | "LUT_3D_SIZE"), _) if self.side > 0 => {
                return Err("it has a second table; export it as a single 3D table".into());
            }
            (Some("LUT_1D_SIZE"), Some(&[side @ 2.0..=65536.0])) => (self.side, self.is_1d) = (side as u32, true),
            (Some("LUT_3D_SIZE"), Some(&[side])) if (2.0..=LARGEST as f32).contains(&side) => self.side = side as u32,
            (Some("LUT_3D_SIZE"), _) => return Err(format!("`LUT_3D_SIZE` must be from 2 to {LARGEST}")),
            (Some("DOMAIN_MIN"), Some(&[r, g, b])) => self.domain[0] = Vec3::new(r, g, b),
            (Some("DOMAIN_MAX"), Some(&[r, g, b])) => self.domain[1] = Vec3::new(r, g, b),
            (Some("LUT_1D_INPUT_RANGE" | "LUT_3D_INPUT_RANGE"), Some(&[low, high])) => {
                self.domain = [low, high].map(Vec3::splat)
            }
            _ => {
                return Err(format!(
                    "`{line:.60}` is neither three numbers nor a keyword of the format; export the file again"
                ));
            }
        }
        Ok(())
    }

    fn count(&self) -> usize {
        self.side.pow(if self.is_1d { 1 } else { 3 }) as usize
    }

    fn at(&self, color: Vec3) -> Vec3 {
        let place = ((color - self.domain[0]) / (self.domain[1] - self.domain[0])).clamp(Vec3::ZERO, Vec3::ONE)
            * (self.side - 1) as f32;
        let first = place.as_uvec3().min(UVec3::splat(self.side - 2));
        let corner = |bits: u32| {
            let at = first + (UVec3::splat(bits) >> UVec3::new(0, 1, 2) & 1);
            let entry = match self.is_1d {
                true => Vec3::from([0, 1, 2].map(|channel| self.entries[at[channel] as usize][channel])),
                false => self.entries[at.dot(UVec3::new(1, self.side, self.side * self.side)) as usize],
            };
            entry * (1.0 - (place - at.as_vec3()).abs()).element_product()
        };
        (0..8).map(corner).sum()
    }
}

/// Red runs to the right within a slice, green runs down, and blue goes from slice to slice.
pub(super) fn read(text: &str, file: &Path) -> Result<Image> {
    let mut table = Table { domain: [Vec3::ZERO, Vec3::ONE], ..Table::default() };
    for (number, line) in (1..).zip(text.lines()) {
        let problem =
            |message| Problem { file: Some(file.into()), position: Some((number, 0)), ..Problem::new(message) };
        table.read_line(line).map_err(problem)?;
    }
    if table.side == 0 || table.entries.len() < table.count() {
        let message = match table.side {
            0 => "it has no `LUT_3D_SIZE` or `LUT_1D_SIZE`; export it again".to_owned(),
            _ => format!("the table ends after {} of {} entries; copy it again", table.entries.len(), table.count()),
        };
        return Err(Error::in_file(file, message));
    }
    if table.domain[0].cmpge(table.domain[1]).any() {
        return Err(Error::in_file(file, "`DOMAIN_MAX` must be more than `DOMAIN_MIN`"));
    }
    let side = if table.is_1d { 33 } else { table.side };
    let pixel = |x: u32, y: u32| {
        table.at(UVec3::new(x % side, y, x / side).as_vec3() / (side - 1) as f32).extend(1.0).to_array()
    };
    Ok(Image { width: side * side, height: side, pixels: Pixels::Floats(super::fill(side * side, side, pixel)) })
}
