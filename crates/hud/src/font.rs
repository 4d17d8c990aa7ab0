//! Fonts, and the files that they come from.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use epaint::text::{FontData, FontDefinitions};
use orogen_core::{AnyHandle, Asset, AssetFile, AssetWatcher, Assets, Error, Handle, Reader, Reflect, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skrifa::raw::{FileRef, TableProvider};
use skrifa::{FontRef, MetadataProvider};

use crate::within;

/// A TrueType or OpenType file: `.ttf`, `.otf`, or a `.ttc` of several faces.
#[derive(Clone, Debug, PartialEq)]
pub struct FontFile {
    data: FontData,
    faces: u32,
}

impl FontFile {
    /// A font from the bytes of its file, such as those of `include_bytes!`. `name` is what errors call it.
    pub fn decode(bytes: impl Into<Vec<u8>>, name: &Path) -> Result<Self> {
        let bytes = bytes.into();
        let faces = count_faces(&bytes).map_err(|message| Error::in_file(name, message))?;
        Ok(Self { data: FontData::from_owned(bytes), faces })
    }

    /// How many faces it holds.
    pub fn faces(&self) -> u32 {
        self.faces
    }

    fn read(file: &AssetFile, _: &Assets, _: &str) -> Result<Self> {
        Self::decode(file.read()?, file)
    }

    fn built_in(name: &str) -> Self {
        static FONTS: LazyLock<FontDefinitions> = LazyLock::new(FontDefinitions::default);
        Self { data: FontData::clone(&FONTS.font_data[name]), faces: 1 }
    }

    fn sans() -> Self {
        Self::built_in("Ubuntu-Light")
    }

    fn mono() -> Self {
        Self::built_in("Hack")
    }
}

/// Validates a font file and counts its faces. epaint panics on a font that does not parse, and draws nothing from a
/// truncated one.
fn count_faces(bytes: &[u8]) -> Result<u32, &'static str> {
    const DAMAGED: &str = "the font is truncated or damaged; copy or export it again";
    const MOST_FACES: usize = 256;

    if bytes.starts_with(b"wOF") {
        return Err("it is a web font (WOFF); convert it to .ttf or .otf");
    }
    let file = FileRef::new(bytes).map_err(|_| "not a font that can be read; use a .ttf, .otf or .ttc")?;
    let faces: Vec<FontRef> = file.fonts().take(MOST_FACES).collect::<Result<_, _>>().map_err(|_| DAMAGED)?;
    for face in &faces {
        let is_whole = face.table_directory.table_records().iter().all(|it| face.table_data(it.tag()).is_some());
        if !is_whole || !face.head().is_ok_and(|head| head.units_per_em() >= 16) {
            return Err(DAMAGED);
        }
        if face.outline_glyphs().format().is_none() || !face.charmap().has_map() {
            return Err("the font has no outlines for Unicode letters; bitmap and colour fonts cannot be used");
        }
    }
    if faces.is_empty() { Err(DAMAGED) } else { Ok(faces.len() as u32) }
}

impl Asset for FontFile {
    const KIND: &'static str = "font file";
    const BUILT_IN: &'static [(&'static str, fn() -> Self)] = &[("sans", Self::sans), ("mono", Self::mono)];
    const READ: Option<Reader<Self>> = Some(Self::read);

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        Some((if self.faces > 1 { "ttc" } else { "ttf" }, self.data.bytes().to_vec()))
    }
}

/// A face of a font file, with fallback fonts for the characters that it lacks. Where a font is expected, a file's path
/// gives a font with the defaults. `sans` and `mono` are built in, and are the last fallbacks of every font.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Font {
    /// Default: the built-in `sans`, which has Latin, Greek and Cyrillic.
    pub file: Option<Handle<FontFile>>,
    /// Which of the faces of a `.ttc`, counted from 0. Default: 0.
    pub face: u32,
    /// For a variable font, from 1 to 1000: 400 is regular and 700 bold. Default: the file's own.
    #[schemars(range(min = 1, max = 1000))]
    pub weight: Option<f32>,
    /// Fonts to try in turn, each with its own fallback; up to 32 in all. Default: none.
    pub fallback: Vec<Handle<Font>>,
}

impl Font {
    const MOST_IN_CHAIN: usize = 33;

    /// A file's first face.
    pub fn new(file: impl Into<Handle<FontFile>>) -> Self {
        Self { file: Some(file.into()), ..Self::default() }
    }

    /// The built-in monospaced font.
    pub fn mono() -> Self {
        Self::new(FontFile::mono())
    }

    /// Returns this font with one more fallback.
    pub fn with_fallback(mut self, font: impl Into<Handle<Font>>) -> Self {
        self.fallback.push(font.into());
        self
    }

    fn face(&self) -> Result<FontData, String> {
        within("weight", self.weight, 1.0, 1000.0)?;
        let file = self.file.as_ref().map_or_else(|| Arc::new(FontFile::sans()), Handle::get);
        if self.face >= file.faces {
            return Err(format!("`face` is {}, and its file's last face is {}", self.face, file.faces - 1));
        }
        let mut face = FontData { index: self.face, ..file.data.clone() };
        self.weight.into_iter().for_each(|weight| face.tweak.coords.push(b"wght", weight));
        Ok(face)
    }

    /// Returns the fallback chain: every face to search, in order. Fonts that fall back on each other appear once each.
    pub(crate) fn chain(first: Option<&Handle<Font>>, watcher: &AssetWatcher) -> Result<Vec<FontData>> {
        let (mut faces, mut seen, mut left) = (Vec::new(), Vec::new(), Vec::from_iter(first.cloned()));
        while let Some(handle) = left.pop() {
            if seen.contains(&handle.id()) {
                continue;
            }
            if seen.len() == Self::MOST_IN_CHAIN {
                return Err(handle.error("a font may have 32 fallbacks, and this is one more"));
            }
            seen.push(handle.id());
            let font = handle.get();
            watcher.watch(&handle);
            font.file.iter().for_each(|file| watcher.watch(file));
            faces.push(font.face().map_err(|message| handle.error(message))?);
            left.extend(font.fallback.iter().rev().cloned());
        }
        faces.extend([FontFile::sans().data, FontFile::mono().data]);
        Ok(faces)
    }

    /// Whether this face is the built-in `sans`, which is too thin to read over a landscape unless it is thickened.
    pub(crate) fn is_light(face: &FontData) -> bool {
        Arc::ptr_eq(&face.font, &FontFile::sans().data.font)
    }
}

impl Asset for Font {
    const KIND: &'static str = "font";
    const BUILT_IN: &'static [(&'static str, fn() -> Self)] = &[("sans", Self::default), ("mono", Self::mono)];
    const READ: Option<Reader<Self>> = Some(|file, assets, _| Ok(Self::new(assets.load_file(file)?)));

    fn parts(&self) -> Vec<AnyHandle> {
        let fallback = self.fallback.iter().map(|font| font.clone().into());
        self.file.iter().map(|file| file.clone().into()).chain(fallback).collect()
    }

    fn memory_size(&self) -> Option<usize> {
        Some(size_of::<Self>())
    }

    fn check(&self) -> Result<(), String> {
        self.face().map(drop)
    }
}

impl From<FontFile> for Font {
    fn from(file: FontFile) -> Self {
        Self::new(file)
    }
}
