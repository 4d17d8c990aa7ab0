//! `orogen render` and `orogen bench`, over several frames.

use std::fs;

use crate::Folder;

const FLYING: &str = "--size 32x18 --input input.jsonl";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("input.jsonl", r#"{"frame": 0, "key": "KeyD", "down": true}"#);
    folder
}

#[test]
fn each_numbered_picture_is_the_one_of_that_many_frames() {
    let folder = folder();
    folder.run(&format!("render scene.json -o a.png --frames 10..71 --every 30 {FLYING}")).ok();
    folder.run(&format!("render scene.json -o b#x.exr --frames 9..11 {FLYING}")).ok();
    folder.run(&format!("render scene.json -o one.png --frames 70 {FLYING}")).ok();
    let mut names: Vec<_> = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names[..6], ["a-0010.png", "a-0040.png", "a-0070.png", "b09x.exr", "b10x.exr", "input.jsonl"]);
    let [early, late, single] = ["a-0040.png", "a-0070.png", "one.png"].map(|it| fs::read(folder.path(it)).unwrap());
    assert!(late == single && early != late);
}

#[test]
fn a_gif_lasts_as_long_as_its_frames() {
    let folder = folder();
    let delays = |arguments: &str| {
        folder.run(&format!("render scene.json -o a.GIF {arguments} {FLYING}")).ok();
        let decoder = gif::DecodeOptions::new().read_info(fs::File::open(folder.path("a.GIF")).unwrap()).unwrap();
        decoder.into_iter().map(|frame| frame.unwrap().delay).collect::<Vec<_>>()
    };
    assert_eq!(delays("--frames 12"), [3, 4, 3, 3, 4, 3]);
    folder.write("input.jsonl", r#"{"frame": 1, "delta": 0.25}"#);
    assert_eq!(delays("--frames 1..5 --every 1"), [25, 2, 3]);
}

#[test]
fn a_bad_range_is_bad_usage() {
    for arguments in ["--frames 5..5", "--frames 9..2", "--frames 1..", "--frames 1.5", "--frames 0..9 --every 0"] {
        assert_eq!(folder().run(&format!("render scene.json -o a.gif {arguments}")).status, Some(2), "{arguments}");
    }
}

#[test]
fn live_pictures_replay_exactly_and_settle_on_the_still_one() {
    let folder = folder();
    for name in ["a", "b"] {
        folder.run(&format!("render scene.json -o {name}.png --live --frames 40 {FLYING}")).ok();
    }
    assert!(fs::read(folder.path("a.png")).unwrap() == fs::read(folder.path("b.png")).unwrap());

    let [still, live, low] = ["", "--live", "--live --quality low"].map(|options| {
        folder.run(&format!("render scene.json -o a.png --size 32x18 --frames 40 {options}")).ok();
        image::open(folder.path("a.png")).unwrap().into_rgb8().into_raw()
    });
    let distance = |to: &[u8]| still.iter().zip(to).map(|(a, b)| usize::from(a.abs_diff(*b))).sum::<usize>();
    assert!(distance(&live) < still.len(), "{} in {} bytes", distance(&live), still.len());
    assert!(distance(&low) > distance(&live), "the low preset draws fewer pixels");
}

#[test]
fn a_scene_file_is_timed_with_its_input() {
    let folder = folder();
    let report = folder.run(&format!("bench scene.json --json --frames 30 -o flown.png {FLYING}")).json();
    assert_eq!((report["scene"].as_str(), report["frames"].as_u64()), (Some("scene.json"), Some(30)));
    assert!(report["triangles"].as_u64() >= Some(2) && report["first_picture_ms"].as_f64() > Some(0.0), "{report}");
    folder.run("bench scene.json --frames 30 --size 32x18 -o stayed.png").ok();
    assert!(fs::read(folder.path("flown.png")).unwrap() != fs::read(folder.path("stayed.png")).unwrap());
    assert!(folder.run("bench nowhere.json").fails(1).contains("nowhere.json"));
}
