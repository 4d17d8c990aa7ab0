//! The disk cache of derived data changes no result.

use std::fmt::Write;
use std::fs;

use crate::{Folder, outcome};

#[test]
fn a_picture_is_the_same_with_no_cache_and_a_cold_warm_or_damaged_one() {
    let (folder, mut hill) = (Folder::new(), String::new());
    for (x, z) in (0..51 * 51).map(|at| (at % 51, at / 51)) {
        writeln!(hill, "v {x} {} {z}", (x as f32 / 5.0).sin() * (z as f32 / 7.0).cos() * 4.0).unwrap();
    }
    for at in (0..50 * 50).map(|at| at / 50 * 51 + at % 50 + 1) {
        writeln!(hill, "f {at} {} {} {}", at + 51, at + 52, at + 1).unwrap();
    }
    folder.write("hill.obj", &hill);
    let scene = r#"{"version": 1, "objects": [
        {"position": [0, 120, 90], "look_at": [0, 0, 0], "components": {"camera": {}}},
        {"position": [0, 40, 0], "components": {"model": {"file": "hill.obj"}}},
        {"components": {"terrain": {"generate": {"side": 129, "erosion": {"rounds": 2}}, "material": "plain"}}}],
        "materials": {"plain": {}}}"#;
    folder.write("land.json", scene);
    let picture = |cache: &str| {
        let arguments = "render land.json --view normal --size 64x36 -o out.exr";
        outcome(folder.command(arguments).env("OROGEN_CACHE_DIR", cache)).ok();
        fs::read(folder.path("out.exr")).unwrap()
    };
    let entries = || Vec::from_iter(folder.files_in("cache").iter().map(|name| folder.path("cache").join(name)));
    let contents = || Vec::from_iter(entries().iter().map(|file| fs::read(file).unwrap()));

    let expected = picture("");
    assert!(picture("cache") == expected && picture("cache") == expected);
    let whole = contents();
    assert_eq!(whole.len(), 2);
    for (file, bytes) in entries().iter().zip(&whole) {
        fs::write(file, [&bytes[..200], &[0xff; 100], &bytes[300..]].concat()).unwrap();
    }
    assert!(picture("cache") == expected && contents() == whole);

    folder.write("hill.obj", hill.replacen("v 25 ", "v 29 ", 30));
    assert!(picture("cache") != expected && entries().len() == 3);
}
