//! Saved games, in temporary folders.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use orogen_core::{Error, Saves, files};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Progress {
    place: String,
    health: f32,
}

fn progress(health: f32) -> Progress {
    Progress { place: "호수".into(), health }
}

fn saves_in(home: &Path, game: &str) -> Saves {
    let mut saves = Saves::default();
    saves.set_game(game).unwrap();
    saves.keep_in(home);
    saves
}

fn names_in(folder: &Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn slots_behave_alike_in_memory_and_on_disk_and_only_the_disk_lasts() {
    let home = tempfile::tempdir().unwrap();
    for mut saves in [Saves::default(), saves_in(home.path(), "My Game")] {
        assert_eq!((saves.list(), saves.load::<u8>("a"), saves.delete("a")), (Ok(vec![]), Ok(None), Ok(false)));
        assert!(names_in(home.path()).is_empty(), "looking made a folder");
        for (slot, health) in [("b", 0.1), ("a", 1.0), ("b", 1e-30)] {
            saves.save(slot, &progress(health)).unwrap();
        }
        assert_eq!((saves.list().unwrap(), saves.load("b")), (vec!["a".into(), "b".into()], Ok(Some(progress(1e-30)))));
        assert_eq!((saves.delete("a"), saves.exists("a"), saves.exists("b")), (Ok(true), false, true));
    }
    assert_eq!(names_in(&home.path().join("My Game/saves")), ["b.json"]);
    assert_eq!(saves_in(home.path(), "My Game").load("b"), Ok(Some(progress(1e-30))));
    assert_eq!(saves_in(home.path(), "Another").list(), Ok(vec![]));
}

/// Each name gets a file of its own right in the folder, even where case, endings and device names count.
fn stay_apart_and_inside(names: &BTreeSet<String>) {
    let home = tempfile::tempdir().unwrap();
    // Deep enough that a name which did climb out would still land in the temporary folder.
    let deep = home.path().join("a/b/c");
    let mut saves = saves_in(&deep, names.first().unwrap());
    (0..).zip(names).for_each(|(number, name)| saves.save(name, &number).unwrap());
    (0..).zip(names).for_each(|(number, name)| assert_eq!(saves.load(name), Ok(Some(number))));
    assert_eq!(saves.list().unwrap(), Vec::from_iter(names.iter().cloned()));

    let game = names_in(&deep).remove(0);
    let files = names_in(&deep.join(&game).join("saves"));
    assert_eq!(files.iter().map(|file| file.to_lowercase()).collect::<BTreeSet<_>>().len(), names.len());
    for stem in files.iter().map(|file| file.strip_suffix(".json").unwrap()).chain([game.as_str()]) {
        assert!(!stem.contains(['/', '\\', '.', ':', '*', '?', '"', '<', '>', '|', '\0']) && stem.trim() == stem);
        assert!(!["con", "nul", "aux", "prn", "com1", "lpt9"].contains(&stem.to_lowercase().as_str()), "{stem}");
    }
}

#[test]
fn no_name_is_a_path() {
    let long = ["?".repeat(80), "한".repeat(26)];
    let names = [
        "..", "../x", "..\\x", "a/b", "C:x", "con", "CON", "nul.txt", "com1", "lpt9", "Save", "save", "save ", "%53ave",
    ];
    let names = names.into_iter().chain(["저장 1", "\u{110c}\u{1165}", "저", "a\0", &long[0], &long[1]]);
    let names: BTreeSet<String> = names.map(Into::into).collect();
    stay_apart_and_inside(&names);
    names.into_iter().for_each(|name| stay_apart_and_inside(&[name].into()));
    for bad in [String::new(), "a".repeat(81)] {
        assert!(Saves::default().save(&bad, &1).unwrap_err().to_string().contains("1 to 80 bytes"));
    }
}

proptest! {
    #![proptest_config(crate::seeded(16))]

    #[test]
    fn nor_is_a_random_one(names in prop::collection::vec(prop::collection::vec(any::<char>(), 1..4), 1..6)) {
        stay_apart_and_inside(&names.iter().map(String::from_iter).collect());
    }
}

#[test]
fn a_damaged_slot_is_an_error_and_is_left_alone() {
    let home = tempfile::tempdir().unwrap();
    let mut saves = saves_in(home.path(), "game");
    saves.save("one", &progress(1.0)).unwrap();
    let file = saves.folder().unwrap().join("one.json");
    let whole = fs::read(&file).unwrap();
    for (bytes, cause) in [
        (&whole[..whole.len() - 3], "truncated"),
        (b"", "empty"),
        (b"\xff\x00\xfe", "not UTF-8"),
        (br#"{"place": 3, "health": 1}"#, "place"),
    ] {
        fs::write(&file, bytes).unwrap();
        let error = saves.load::<Progress>("one").unwrap_err().to_string();
        assert!(error.contains("one.json") && error.contains("slot `one`") && error.contains(cause), "{error}");
        assert_eq!((fs::read(&file).unwrap(), saves.list().unwrap()), (bytes.to_vec(), vec!["one".into()]));
    }
    let edited = format!("\u{feff}{}", String::from_utf8(whole).unwrap().replace('\n', "\r\n"));
    fs::write(&file, edited).unwrap();
    assert_eq!(saves.load("one"), Ok(Some(progress(1.0))));
}

#[test]
fn a_failed_save_leaves_the_old_one_whole() {
    let home = tempfile::tempdir().unwrap();
    let mut saves = saves_in(home.path(), "game");
    saves.save("one", &progress(1.0)).unwrap();
    let file = saves.folder().unwrap().join("one.json");

    let error = saves.save("one", &progress(f32::NAN)).unwrap_err().to_string();
    assert!(error.contains("health") && error.contains("not finite"), "{error}");
    assert!(saves.save("one", &BTreeMap::from([((1, 2), 3)])).is_err());
    let halfway = |file: &mut fs::File| Err(Error::new(format!("{:?}", std::io::Write::write_all(file, b"{"))));
    assert!(files::write_atomic_with(&file, halfway).is_err());
    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    assert!(saves.save("one", &progress(2.0)).unwrap_err().to_string().contains("read-only"));

    assert_eq!(saves.load("one"), Ok(Some(progress(1.0))));
    assert_eq!(names_in(&saves.folder().unwrap()), ["one.json"]);
}

#[test]
fn a_copy_for_a_replay_has_the_slots_as_they_were_found() {
    let home = tempfile::tempdir().unwrap();
    let mut earlier = saves_in(home.path(), "game");
    ["kept", "changed", "deleted", "damaged"].iter().for_each(|slot| earlier.save(slot, &1).unwrap());
    fs::write(earlier.folder().unwrap().join("damaged.json"), b"\xff").unwrap();

    let mut saves = saves_in(home.path(), "game");
    ["changed", "new", "changed"].iter().for_each(|slot| saves.save(slot, &2).unwrap());
    saves.delete("deleted").unwrap();
    assert!(saves.set_game("late").is_err());
    saves.keep_in_memory(saves.as_found().unwrap());
    let found = ["kept", "changed", "deleted", "new", "damaged"].map(|slot| saves.load::<u8>(slot).ok());
    assert_eq!(found, [Some(Some(1)), Some(Some(1)), Some(Some(1)), Some(None), None]);
    saves.save("kept", &3).unwrap();
    assert_eq!(earlier.load("kept"), Ok(Some(1)));
}

/// Saves without end when the test below starts it as a process of its own.
#[test]
#[ignore = "it is the game that another test kills"]
fn a_game_that_saves_until_it_is_killed() {
    let Some(home) = std::env::var_os("OROGEN_TEST_SAVES") else { return };
    let mut saves = saves_in(home.as_ref(), "game");
    for turn in 0u64.. {
        saves.save("slot", &(turn, "x".repeat(1 << 20))).unwrap();
    }
}

#[test]
fn what_a_killed_game_was_writing_is_cleared_by_the_next_run() {
    use std::process::{Command, Stdio};
    use std::time::{Duration, SystemTime};

    let home = tempfile::tempdir().unwrap();
    let folder = saves_in(home.path(), "game").folder().unwrap();
    saves_in(home.path(), "game").save("slot", &(0, String::new())).unwrap();
    while names_in(&folder).len() == 1 {
        let mut game = Command::new(std::env::current_exe().unwrap());
        game.args(["--ignored", "saves_until_it_is_killed"]).env("OROGEN_TEST_SAVES", home.path());
        let mut game = game.stdout(Stdio::null()).spawn().unwrap();
        while names_in(&folder).len() == 1 {
            assert_eq!(game.try_wait().unwrap(), None);
            std::thread::yield_now();
        }
        game.kill().unwrap();
        game.wait().unwrap();
    }
    // The first version's temporaries have no lock, so only an old one is known to be abandoned.
    let old = fs::File::create(folder.join(".tmpOld123")).unwrap();
    old.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    fs::write(folder.join(".tmpNew123"), "").unwrap();

    assert!(saves_in(home.path(), "game").load::<(u64, String)>("slot").unwrap().is_some());
    assert_eq!(orogen_core::files::names_in(&folder), [".tmpNew123", "slot.json"]);
}
