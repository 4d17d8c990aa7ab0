//! Users' fonts. The Korean ones are those of Debian's `fonts-nanum`.

use std::fs;
use std::path::Path;

use orogen_core::{Asset, Handle, World};
use orogen_hud::prelude::*;
use orogen_scene::Scenes;

use crate::{area, painted, world};

fn nanum(name: &str) -> Vec<u8> {
    fs::read(format!("/usr/share/fonts/truetype/nanum/{name}.ttf")).expect("scripts/test installs fonts-nanum")
}

fn built_in(name: &str) -> Vec<u8> {
    World::new().assets.load::<FontFile>(name).unwrap().get().to_file().unwrap().1
}

/// A `.ttc` of these fonts, as the OpenType specification lays it out.
fn collection(fonts: &[Vec<u8>]) -> Vec<u8> {
    let mut file = [b"ttcf".as_slice(), &[0, 1, 0, 0], &(fonts.len() as u32).to_be_bytes()].concat();
    file.resize(12 + 4 * fonts.len(), 0);
    for (number, font) in fonts.iter().enumerate() {
        let start = file.len();
        file[12 + 4 * number..][..4].copy_from_slice(&(start as u32).to_be_bytes());
        file.extend(font);
        for table in 0..usize::from(u16::from_be_bytes([font[4], font[5]])) {
            let offset: &mut [u8; 4] = file[start + 20 + 16 * table..].first_chunk_mut().unwrap();
            *offset = (u32::from_be_bytes(*offset) + start as u32).to_be_bytes();
        }
    }
    file
}

fn showing(text: &str, font: Option<Handle<Font>>) -> World {
    let mut world = world();
    world.spawn("label").with(HudText { font, ..HudText::new(text) });
    world.update_hud();
    world
}

fn width(world: &mut World) -> f32 {
    let label = world.find_with::<HudText>().unwrap();
    area(world, label).size.x
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs fonts-nanum")]
fn korean_comes_from_a_fallback_and_jamo_are_drawn_as_their_syllables() {
    let korean = Font::new(FontFile::decode(nanum("NanumSquareR"), Path::new("a")).unwrap());
    let font = Handle::new(Font::mono().with_fallback(korean));
    let jamo = "A\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af} \u{1100}\u{1161}\u{ac00}\u{11a8}";
    let [mut whole, mut apart] = ["A한글 가각", jamo].map(|text| showing(text, Some(font.clone())));
    let painting = painted(&mut whole, 640, 360);
    assert_eq!(painting, painted(&mut apart, 640, 360));
    let mut glyphs: Vec<_> = painting.vertices.iter().map(|corner| corner.bounds).collect();
    glyphs.sort();
    glyphs.dedup();
    assert_eq!((glyphs.len(), whole.take_warnings()), (5, vec![]));

    let warnings = showing("A한글", None).take_warnings();
    assert!(warnings[0].message.contains("`label` has `한`"), "{warnings:?}");
}

#[test]
fn a_scene_names_a_face_of_a_collection_and_a_changed_file_is_followed() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), world());
    let file = folder.path().join("내 글꼴.TTC");
    fs::write(&file, collection(&[built_in("sans"), built_in("mono")])).unwrap();
    world.assets.set_root(folder.path());
    let scene = r#"{"version": 1, "fonts": {"code": {"file": "내 글꼴.ttc", "face": 1}}, "objects": [
        {"id": "hud", "components": {"hud_style": {"font": "code"}}},
        {"parent": "hud", "components": {"hud_text": {"text": "iiii"}}}]}"#;
    world.add_scene_text(scene).unwrap();
    assert_eq!(width(&mut world), width(&mut showing("iiii", Some(Font::mono().into()))));

    fs::write(&file, collection(&[built_in("mono"), built_in("sans")])).unwrap();
    world.assets.reload(&file.canonicalize().unwrap()).unwrap();
    assert_eq!(width(&mut world), width(&mut showing("iiii", None)));
    let error = world.add_scene_text(&scene.replace("\"face\": 1", "\"face\": 2")).unwrap_err();
    assert!(error.to_string().contains("last face is 1"), "{error}");
}

#[test]
fn a_file_that_is_no_font_is_refused_by_name() {
    let font = built_in("mono");
    for (bytes, cause) in [
        (&b""[..], "not a font"),
        (b"<html>Not found</html>", "not a font"),
        (b"wOF2\0\x01\0\0", "convert it"),
        (&font[..font.len() / 2], "truncated"),
        (&collection(std::slice::from_ref(&font))[..40], "truncated"),
    ] {
        let error = FontFile::decode(bytes, Path::new("title.ttf")).unwrap_err().to_string();
        assert!(error.starts_with("title.ttf: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_font_with_scrambled_bytes_is_refused_or_drawn() {
    let (whole, mut seed, mut drawn) = (built_in("mono"), 1u64, 0);
    for round in 0..60 {
        let mut bytes = whole.clone();
        for _ in 0..[3, 30, 3000][round % 3] {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            bytes[(seed >> 33) as usize % [500, 5000, whole.len()][round % 3]] = (seed >> 20) as u8;
        }
        if let Ok(file) = FontFile::decode(bytes, Path::new("a")) {
            let painting = painted(&mut showing("Hello, 123", Some(Font::new(file).into())), 160, 90);
            assert!(painting.vertices.iter().all(|corner| corner.position.is_finite()));
            drawn += 1;
        }
    }
    assert!((10..60).contains(&drawn), "{drawn}");
}

#[test]
fn fonts_that_fall_back_on_each_other_end() {
    let font = Handle::new(Font::mono());
    font.edit(|it| it.fallback.push(Handle::new(Font::default().with_fallback(&font))));
    assert!(width(&mut showing("a", Some(font.clone()))) > 10.0);
    font.edit(|it| it.fallback.clear());
}
