//! The disk cache of derived data.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use orogen_core::derived::{Cacheable, Decoder, DerivedCache, Encoder, Key};

#[derive(Debug, PartialEq)]
struct Squares(Vec<u32>);

impl Cacheable for Squares {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.list(&self.0);
    }

    fn decode(decoder: &mut Decoder) -> Option<Self> {
        decoder.list().map(Self)
    }
}

/// Asks for `count` squares, checks them, and says whether they had to be made.
fn is_made(cache: &DerivedCache, revision: u64, count: u32) -> bool {
    let (squares, mut is_made) = (|| Squares((0..count).map(|n| n * n).collect()), false);
    let found = cache.get_or_make(Key::new("squares", revision, |inputs| inputs.value(count)), || {
        is_made = true;
        Ok::<_, ()>(squares())
    });
    assert_eq!(found, Ok(squares()));
    is_made
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn data_is_made_once_for_each_input_and_revision() {
    let folder = tempfile::tempdir().unwrap();
    let cache = || DerivedCache::new(Some(folder.path().join("새 folder/derived")), 1 << 20);
    let made = [(0, 5), (0, 5), (0, 6), (1, 5), (0, 5)].map(|(revision, count)| is_made(&cache(), revision, count));
    assert_eq!(made, [true, false, true, true, false]);
}

#[test]
fn a_damaged_truncated_or_misplaced_entry_is_made_again() {
    let folder = tempfile::tempdir().unwrap();
    let cache = DerivedCache::new(Some(folder.path().into()), 1 << 20);
    is_made(&cache, 0, 3);
    let file = entries(folder.path()).remove(0);
    let of_another_key = fs::read(&file).unwrap();
    fs::remove_file(file).unwrap();

    is_made(&cache, 0, 2);
    let file = entries(folder.path()).remove(0);
    let whole = fs::read(&file).unwrap();
    let flipped = (0..whole.len()).map(|at| [&whole[..at], &[whole[at] ^ 0x40], &whole[at + 1..]].concat());
    let truncated = (0..whole.len()).step_by(5).map(|length| whole[..length].to_vec());
    for bytes in flipped.chain(truncated).chain([[&whole[..], &[0]].concat(), of_another_key]) {
        fs::write(&file, bytes).unwrap();
        assert!(is_made(&cache, 0, 2) && !is_made(&cache, 0, 2));
    }
}

#[test]
fn the_least_recently_used_entries_are_deleted_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mine.derived"), [0; 50_000]).unwrap();
    let cache = DerivedCache::new(Some(folder.path().into()), 10_000);
    assert!(is_made(&cache, 0, 1000) && is_made(&cache, 1, 1000));
    for file in entries(folder.path()) {
        let earlier = SystemTime::now() - Duration::from_secs(60);
        fs::File::options().write(true).open(file).unwrap().set_modified(earlier).unwrap();
    }
    assert!(!is_made(&cache, 0, 1000) && is_made(&cache, 2, 1000));
    // One that is larger than the whole cache displaces nothing.
    assert!(is_made(&cache, 3, 5000));
    assert_eq!([0, 2, 1].map(|revision| is_made(&cache, revision, 1000)), [false, false, true]);
    assert!(entries(folder.path()).len() == 3 && folder.path().join("mine.derived").exists());
}

#[test]
fn a_folder_that_cannot_be_used_is_no_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for folder in [None, Some(file.path().into()), Some(file.path().join("below"))] {
        let cache = DerivedCache::new(folder, 1 << 20);
        assert!(is_made(&cache, 0, 5) && is_made(&cache, 0, 5));
    }
}
