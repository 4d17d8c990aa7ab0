//! Packs give back what was put in, and damage is an error.

use std::path::Path;
use std::sync::Arc;

use orogen_core::derived::{Cacheable, Decoder, DerivedCache, Encoder, Key};
use orogen_core::files::{self, PackWriter, PackedKind};
use orogen_core::{AssetFile, AssetSource, MemorySource, PackSource, Result};
use proptest::prelude::*;

/// Bytes that do not compress.
fn noise(length: usize) -> Vec<u8> {
    let step = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(7), step).map(|state| (state >> 56) as u8).take(length).collect()
}

fn packed(entries: &[(&str, PackedKind, &[u8])]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut pack = PackWriter::create(file.path()).unwrap();
    entries.iter().for_each(|&(name, kind, bytes)| pack.add(name, kind, bytes).unwrap());
    pack.finish().unwrap();
    files::read(file.path()).unwrap()
}

fn open_in(disk: &MemorySource, bytes: Vec<u8>) -> Result<Arc<dyn AssetSource>> {
    disk.insert("game.pack", bytes);
    Ok(Arc::new(PackSource::open(&AssetFile::new(Arc::new(disk.clone()), "game.pack"))?))
}

fn open(bytes: Vec<u8>) -> Result<Arc<dyn AssetSource>> {
    open_in(&MemorySource::default(), bytes)
}

#[test]
fn any_range_of_a_file_is_that_range_of_what_was_packed() {
    // Three and a half chunks, of which some compress and some do not.
    let mixed = [vec![5; 300_000], noise(400_000), b"text ".repeat(40_000)].concat();
    let whole = noise(256 << 10);
    let bytes =
        packed(&[("a", PackedKind::File, &mixed), ("b", PackedKind::File, &whole), ("c", PackedKind::File, &[])]);
    assert!(bytes.len() < 410_000 + whole.len());
    let pack = open(bytes).unwrap();
    let end = || {
        prop_oneof![
            0..1_000_000_u64,
            (0..5_u64, 0..3_u64).prop_map(|(chunk, by)| ((chunk << 18) + by).saturating_sub(1))
        ]
    };
    proptest!(crate::seeded(100), |(start in end(), end in end())| {
        for (name, all) in [("/game.pack/a", &mixed[..]), ("/game.pack/b", &whole), ("/game.pack/c", &[])] {
            let expected = all.get(start as usize..all.len().min(end as usize)).unwrap_or_default();
            prop_assert!(pack.read_range(name.as_ref(), start..end).unwrap() == expected);
        }
    });
}

#[test]
fn a_pack_is_a_folder_among_the_other_files() {
    let disk = MemorySource::default();
    disk.insert("mod.txt", &b"beside"[..]);
    let entries = [
        ("나무/Oak tree.txt", PackedKind::File, &b"oak"[..]),
        ("hero.luau", PackedKind::Bytecode, b"code"),
        ("1.derived", PackedKind::Derived, b"hidden"),
    ];
    let (pack, root) = (open_in(&disk, packed(&entries)).unwrap(), Path::new("/game.pack"));
    assert_eq!(pack.names_in(root), ["hero.luau", "나무"]);
    let found = pack.resolve(&root.join("나무"), "..\\나무\\oak TREE.txt").unwrap();
    assert_eq!(pack.canonical(&found).unwrap(), root.join("나무/Oak tree.txt"));
    assert_eq!(pack.read_text(&found).unwrap(), "oak");
    assert!(pack.is_bytecode(&root.join("hero.luau")) && !pack.is_bytecode(&found));
    assert_eq!(pack.read_text("/mod.txt".as_ref()).unwrap(), "beside");
    assert!(pack.read(&root.join("mod.txt")).is_err());
}

#[test]
fn a_pack_that_is_cut_or_altered_anywhere_is_refused_with_its_name_and_the_cure() {
    let text = b"Light five fires. ".repeat(50);
    let sound = packed(&[("main.json", PackedKind::File, &text), ("noise", PackedKind::File, &noise(300))]);
    let is_refused = |bytes: Vec<u8>| {
        let message = open(bytes).err().map(|error| error.to_string()).unwrap_or_default();
        message.contains("game.pack: is ") && message.ends_with("download or copy the game again")
    };
    assert!(open(sound.clone()).is_ok());
    for at in 0..sound.len() {
        let mut altered = sound.clone();
        altered[at] ^= 1 << (at % 8);
        assert!(is_refused(altered) && is_refused(sound[..at].to_vec()), "at {at}");
    }
    proptest!(crate::seeded(500), |(at in 0..sound.len(), removed in 0..40_usize, new in prop::collection::vec(any::<u8>(), 0..40))| {
        let mut altered = sound.clone();
        altered.splice(at..sound.len().min(at + removed), new);
        prop_assert!(altered == sound || is_refused(altered));
    });
}

#[test]
fn damage_after_opening_is_an_error_of_the_read_that_meets_it() {
    let (disk, mut bytes) = (MemorySource::default(), packed(&[("land", PackedKind::File, &noise(600_000))]));
    let pack = open_in(&disk, bytes.clone()).unwrap();
    bytes[300_000] ^= 1;
    disk.insert("game.pack", bytes);
    let land = Path::new("/game.pack/land");
    assert_eq!(pack.read_part(land, 0..1000).unwrap(), noise(1000));
    assert!(pack.read(land).unwrap_err().to_string().contains("land: cannot be read: the pack is damaged"));
}

#[test]
fn derived_data_that_was_collected_into_a_pack_is_not_made_again() {
    #[derive(Debug, PartialEq)]
    struct Level(u32);

    impl Cacheable for Level {
        fn encode(&self, encoder: &mut Encoder) {
            encoder.value(self.0);
        }

        fn decode(decoder: &mut Decoder) -> Option<Self> {
            decoder.value().map(Self)
        }
    }

    let (folder, key) = (tempfile::tempdir().unwrap(), |seed: u8| Key::new("level", 0, |inputs| inputs.value(seed)));
    let developers = DerivedCache::new(None, 0);
    developers.collect(folder.path(), || developers.get_or_make(key(1), || Ok::<_, ()>(Level(10)))).unwrap();
    developers.get_or_make(key(2), || Ok::<_, ()>(Level(20))).unwrap();
    let [name] = &files::names_in(folder.path())[..] else { panic!("only the first was made while collecting") };

    let disk = MemorySource::default();
    disk.insert("game.pack", packed(&[(name, PackedKind::Derived, &files::read(&folder.path().join(name)).unwrap())]));
    let players = DerivedCache::new(None, 0);
    players.use_pack(PackSource::open(&AssetFile::new(Arc::new(disk), "game.pack")).unwrap());
    assert_eq!([1, 2].map(|seed| players.get_or_make(key(seed), || Err(()))), [Ok(Level(10)), Err(())]);
}
