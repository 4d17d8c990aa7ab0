//! A paged terrain's brush edits, stored sparsely: only the pages that a brush has touched exist.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use glam::{DVec2, IVec2};
use orogen_core::{Asset, AssetFile, Assets, Error, Result};
use serde::{Deserialize, Serialize};

use super::Painted;
use crate::Revision;
use crate::edits::EditHistory;
use crate::grid::PAGE_CELLS;

const SIDE: i32 = PAGE_CELLS as i32;
const WORDS: usize = (SIDE * SIDE) as usize;

/// A channel of edits, which holds a 32-bit word for each sample. Zero always means "unchanged".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Plane {
    /// The metres to add to the height, as the bits of an `f32`.
    Heights,
    /// The bits of a [`Painted`].
    Paint,
    /// The value to add to the mask of the scatter with this seed, as the bits of an `f32`.
    Scatter(u32),
}

/// A plane, and a column and row of pages counted from the grid's anchor.
pub(crate) type EditKey = (Plane, [i32; 2]);

#[derive(Clone, PartialEq)]
pub(crate) struct EditPage {
    /// One word for each sample, row by row.
    pub words: Box<[u32]>,
    /// For heights, the smallest and the largest change, in metres.
    pub range: [f32; 2],
}

impl EditPage {
    /// Returns `None` if every word is 0.
    fn new(plane: Plane, words: Box<[u32]>) -> Option<Arc<Self>> {
        let metres = words.iter().filter(|_| plane == Plane::Heights).map(|bits| f32::from_bits(*bits));
        let range = metres.fold([0.0f32; 2], |[low, high], metres| [low.min(metres), high.max(metres)]);
        words.iter().any(|word| *word != 0).then(|| Arc::new(Self { words, range }))
    }
}

/// The sculpting, paint and holes of a terrain that is refined, has roads or is a folder of tiles. The first stroke
/// creates this asset, and it is saved with the scene.
#[derive(Clone)]
pub struct GroundEdits {
    /// The resolution of the grid that the edits were made on. See `Pages::resolution`.
    pub(crate) resolution: DVec2,
    /// The names of the layers that are painted.
    pub(crate) palette: Vec<String>,
    pages: BTreeMap<EditKey, Arc<EditPage>>,
    /// The edited regions, in samples relative to the anchor plus [`Self::HISTORY_OFFSET`], so that they are positive.
    pub(crate) history: EditHistory,
}

/// The first line of the decompressed file. The pages follow, each as four byte planes with the lowest first.
#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    resolution: [f64; 2],
    layers: Vec<String>,
    pages: Vec<EditKey>,
}

impl GroundEdits {
    pub(crate) const HISTORY_OFFSET: i32 = 1 << 25;
    /// The page limit, which comes to 4 GiB.
    pub(crate) const MOST_PAGES: usize = 1 << 18;

    pub(crate) fn new(resolution: DVec2) -> Self {
        Self { resolution, palette: Vec::new(), pages: BTreeMap::new(), history: EditHistory::default() }
    }

    /// Returns the number of stored pages. Each has 64 × 64 samples, and takes 16 KiB of memory.
    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    pub(crate) fn revision(&self) -> Revision {
        self.history.revision
    }

    /// The first sample of each page of each plane.
    pub(crate) fn corners(&self) -> impl Iterator<Item = IVec2> {
        self.pages.keys().map(|(_, at)| IVec2::from(*at) * SIDE)
    }

    /// The page that holds a sample, which is counted from the anchor.
    #[inline]
    pub(crate) fn page_of(sample: IVec2) -> IVec2 {
        sample >> SIDE.ilog2() as i32
    }

    #[inline]
    pub(crate) fn index_of(sample: IVec2) -> usize {
        (sample & (SIDE - 1)).dot(IVec2::new(1, SIDE)) as usize
    }

    pub(crate) fn page(&self, key: EditKey) -> Option<&Arc<EditPage>> {
        self.pages.get(&key)
    }

    #[inline]
    pub(crate) fn word(&self, plane: Plane, sample: IVec2) -> u32 {
        self.page((plane, Self::page_of(sample).into())).map_or(0, |page| page.words[Self::index_of(sample)])
    }

    /// The pages of a plane that hold any of the samples from `first` to `last`, each with its own first sample.
    pub(crate) fn within(&self, plane: Plane, first: IVec2, last: IVec2) -> impl Iterator<Item = (IVec2, &EditPage)> {
        let [first, last] = [first, last].map(Self::page_of);
        let columns = self.pages.range((plane, first.into())..=(plane, last.into()));
        let wanted = columns.filter(move |((_, [_, row]), _)| (first.y..=last.y).contains(row));
        wanted.map(|((_, at), page)| (IVec2::from(*at) * SIDE, &**page))
    }

    /// Sets the words of the samples from `first` to `last`, given each one's place and old word.
    pub(crate) fn change(&mut self, plane: Plane, first: IVec2, last: IVec2, word: impl Fn(IVec2, u32) -> u32) {
        let [first_page, last_page] = [first, last].map(Self::page_of);
        for at in (first_page.y..=last_page.y).flat_map(|y| (first_page.x..=last_page.x).map(move |x| IVec2::new(x, y)))
        {
            let key = (plane, at.into());
            let mut words = self.page(key).map_or_else(|| vec![0; WORDS].into(), |page| page.words.clone());
            let (from, to) = (first.max(at * SIDE), last.min(at * SIDE + SIDE - 1));
            for sample in (from.y..=to.y).flat_map(|y| (from.x..=to.x).map(move |x| IVec2::new(x, y))) {
                words[Self::index_of(sample)] = word(sample, words[Self::index_of(sample)]);
            }
            self.store(key, EditPage::new(plane, words));
        }
        self.record(first, last);
    }

    /// Puts a page back, and returns the one that was there.
    pub(crate) fn replace(&mut self, key: EditKey, page: Option<Arc<EditPage>>) -> Option<Arc<EditPage>> {
        let first = IVec2::from(key.1) * SIDE;
        self.record(first, first + SIDE - 1);
        self.store(key, page)
    }

    fn store(&mut self, key: EditKey, page: Option<Arc<EditPage>>) -> Option<Arc<EditPage>> {
        match page {
            Some(page) => self.pages.insert(key, page),
            None => self.pages.remove(&key),
        }
    }

    fn record(&mut self, first: IVec2, last: IVec2) {
        let [first, last] = [first, last].map(|at| (at + Self::HISTORY_OFFSET).as_uvec2());
        self.history.record(crate::Region { first, last });
    }

    fn read(path: &AssetFile, _: &Assets, _: &str) -> Result<Self> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::in_file(
                path,
                format!("these edits of a terrain are truncated or damaged ({cause}); restore the file"),
            )
        };
        let bytes = path.read()?;
        let mut input = std::io::BufReader::new(GzDecoder::new(&bytes[..]));
        let mut line = Vec::new();
        std::io::BufRead::read_until(&mut (&mut input).take(64 << 20), b'\n', &mut line).map_err(|it| damaged(&it))?;
        let Header { version, resolution, layers, pages } = serde_json::from_slice(&line).map_err(|it| damaged(&it))?;
        if version != 1 {
            return Err(Error::in_file(path, format!("has version {version}; it needs a newer Orogen")));
        }
        let is_far =
            |(_, at): &EditKey| at.iter().any(|page| page.unsigned_abs() > (Self::HISTORY_OFFSET / SIDE) as u32 / 2);
        if layers.len() > Painted::MOST_LAYERS || pages.len() > Self::MOST_PAGES || pages.iter().any(is_far) {
            return Err(damaged(&"its header is out of range"));
        }

        let (mut edits, mut planes) = (Self { palette: layers, ..Self::new(resolution.into()) }, vec![0; 4 * WORDS]);
        for key in pages {
            input.read_exact(&mut planes).map_err(|it| damaged(&it))?;
            let word = |index: usize| u32::from_le_bytes(std::array::from_fn(|byte| planes[byte * WORDS + index]));
            let words: Box<[u32]> = (0..WORDS).map(word).collect();
            if key.0 != Plane::Paint && !words.iter().all(|bits| f32::from_bits(*bits).abs() < 1e12) {
                return Err(damaged(&"a number is out of range"));
            }
            edits.store(key, EditPage::new(key.0, words));
        }
        // Reading past the end verifies the checksum.
        match input.read(&mut [0]).map_err(|it| damaged(&it))? {
            0 => Ok(edits),
            _ => Err(damaged(&"it is longer than its header says")),
        }
    }
}

impl Asset for GroundEdits {
    const KIND: &'static str = "set of ground edits";
    const READ: Option<orogen_core::Reader<Self>> = Some(Self::read);

    fn memory_size(&self) -> Option<usize> {
        Some(self.pages.len() * 4 * WORDS)
    }

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        let (layers, pages) = (self.palette.clone(), self.pages.keys().copied().collect());
        let header = Header { version: 1, resolution: self.resolution.into(), layers, pages };
        let mut output = GzEncoder::new(Vec::new(), Compression::fast());
        writeln!(output, "{}", serde_json::to_string(&header).ok()?).ok()?;
        for page in self.pages.values() {
            // Splitting the words into byte planes compresses far better.
            let bytes = (0..4).flat_map(|byte| page.words.iter().map(move |word| word.to_le_bytes()[byte]));
            output.write_all(&Vec::from_iter(bytes)).ok()?;
        }
        Some(("edits", output.finish().ok()?))
    }
}
