use orogen_core::{Asset, AssetWatcher, Assets, Handle};
use std::fs;

#[derive(Clone, Debug, PartialEq)]
struct Note(String);

impl Asset for Note {
    const KIND: &'static str = "note";
    const BUILT_IN: &'static [(&'static str, fn() -> Self)] = &[("blank", || Note(String::new()))];
    const READ: Option<orogen_core::Reader<Self>> = Some(|file, _, _| file.read_text().map(Note));
}

fn with_note(text: &str) -> (tempfile::TempDir, Assets) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("notes")).unwrap();
    fs::write(folder.path().join("notes/a.txt"), text).unwrap();
    let assets = Assets::default();
    assets.set_root(folder.path());
    (folder, assets)
}

#[test]
fn with_no_cache_a_file_is_loaded_once_and_freed_with_its_last_user() {
    let (folder, assets) = with_note("first");
    assets.set_cache_budget(0);
    let note = assets.load::<Note>("notes/a.txt").unwrap();
    fs::write(folder.path().join("notes/a.txt"), "second").unwrap();
    for spelling in ["notes/a.txt", r"Notes\A.TXT", "./notes/../notes/a.txt"] {
        assert_eq!(assets.load(spelling).unwrap(), note);
    }
    assert_eq!(note.get().0, "first");

    let weak = note.downgrade();
    drop(note);
    assert!(weak.upgrade().is_none() && assets.files().is_empty());
    assert_eq!(assets.load::<Note>("notes/a.txt").unwrap().get().0, "second");
}

#[test]
fn names_find_inserted_and_built_in_assets() {
    let assets = Assets::default();
    let weak = assets.insert("greeting", Note("hello".into())).downgrade();
    assert_eq!(assets.load::<Note>("greeting").unwrap().get().0, "hello");
    assert_eq!(assets.load::<Note>("blank").unwrap(), assets.load("blank").unwrap());
    assert_eq!(
        assets.load::<Note>("greting").unwrap_err().to_string(),
        "there is no note named `greting`; did you mean `greeting`?"
    );
    assets.remove::<Note>("greeting");
    assert!(weak.upgrade().is_none());
}

#[test]
fn a_watcher_hears_of_edits_and_frees() {
    let (watcher, note) = (AssetWatcher::default(), Handle::new(Note("a".into())));
    let (id, snapshot) = (note.id(), note.get());
    watcher.watch(&note);
    assert!(watcher.take().is_empty());
    note.clone().edit(|note| note.0.push('b'));
    assert_eq!((watcher.take(), note.get().0.as_str(), snapshot.0.as_str()), ([id].into(), "ab", "a"));
    drop(note);
    assert_eq!(watcher.take(), [id].into());
}

#[test]
fn a_failed_reload_keeps_the_last_good_version() {
    let (_folder, assets) = with_note("first");
    let note = assets.load::<Note>("notes/a.txt").unwrap();
    let file = assets.files().pop_first().unwrap();
    fs::write(&file, b"\xff\xff broken").unwrap();
    assert!(assets.reload(&file).is_err() && note.get().0 == "first");
    fs::write(&file, "second").unwrap();
    assert!(assets.reload(&file).is_ok() && note.get().0 == "second");
}

#[test]
#[should_panic(expected = "inside its own `edit`")]
fn reading_an_asset_inside_its_edit_says_so_and_does_not_hang() {
    let note = Handle::new(Note(String::new()));
    note.edit(|_| note.get());
}
