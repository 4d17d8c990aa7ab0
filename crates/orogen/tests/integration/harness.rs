//! The harness as a game's tests use it, with saved games in replays, and GIFs.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use orogen::prelude::*;
use orogen::testing::{Harness, Tolerance, compare_picture};
use orogen::{Actions, Binding, Control, Error, Picture, Pixels, save_gif};

use crate::stage::dark_game;

/// What the test would have failed with.
fn failure(test: impl FnOnce()) -> String {
    *catch_unwind(AssertUnwindSafe(test)).expect_err("it passed").downcast().unwrap()
}

fn flat_picture(color: Color) -> Picture {
    let mut game = dark_game();
    game.world.spawn("").with(HudPanel { radius: 0.0, ..HudPanel::new(color) }).with(HudRect::fill());
    game.picture(16, 8).unwrap()
}

#[test]
fn after_one_behaviour_panics_the_others_can_still_save() {
    #[derive(Clone)]
    struct Breaks;
    impl Behaviour for Breaks {
        fn fixed_update(&mut self, me: &mut Object) {
            panic!("{} broke", me.name());
        }
    }
    #[derive(Clone)]
    struct SavesAtTheEnd;
    impl Behaviour for SavesAtTheEnd {
        fn on_destroy(&mut self, me: &mut Object) {
            me.world.saves.save("last", &7).unwrap();
        }
    }

    let mut game = Game::new();
    game.world.spawn("hero").with(Breaks).with(SavesAtTheEnd);
    assert_eq!(failure(|| drop(game.run_frames(2))), "hero broke");
    game.world.abandon_step();
    game.world.clear();
    assert_eq!(game.world.saves.load("last"), Ok(Some(7)));
}

#[test]
fn actions_are_pressed_by_name_whatever_they_are_bound_to() {
    let mut game = Harness::of(Game::new());
    let on = |name: &str| [Binding::new(name.parse::<Control>().unwrap())];
    let actions = Actions::default().with("fire", on("RightTrigger")).with("duck", on("LeftStickDown"));
    game.world.input.add_actions(actions).unwrap();
    for name in ["jump", "fire", "duck", "KeyQ"] {
        assert!(game.press(name).frames(1).world.input.pressed(name), "{name}");
        assert!(game.release(name).frames(1).world.input.released(name), "{name}");
    }
    assert_eq!(game.steer([0.0, 1.0]).frames(1).world.input.vector("move"), Vec2::Y);
    assert_eq!(game.run_until(60, |world| world.time.frame_count() == 30), 21);
}

#[test]
fn a_failure_says_why() {
    type Test = fn(&mut Harness);
    let cases: [(Test, &str); 10] = [
        (|game| _ = game.tap("jmup"), "did you mean `jump`?"),
        (|game| _ = game.tap("move"), "or `steer`"),
        (|game| _ = game.click("paly"), "did you mean `play`?"),
        (|game| _ = game.click("behind"), "object `menu` would get the click"),
        (|game| _ = game.click("load"), "it is disabled"),
        (|game| _ = game.resize(100, 720).click("far"), "off the screen"),
        (|game| _ = game.click("menu"), "not a button"),
        (|game| _ = game.run_until(5, |_| false), "after 5 frames"),
        (|game| _ = game.assert_at("play", [3.0, 4.0, 0.0], 1.0), "5 m from"),
        (|game| _ = (game.frames(2).world.fail(Error::new("boom")), game.frames(9)), "after 2 frames: boom"),
    ];
    for (test, said) in cases {
        let mut game = Harness::with(|world| {
            world.spawn("behind").with(HudButton::new("Map")).with(HudRect::at(Anchor::Top));
            let menu = world.spawn("menu").with(HudMenu::default()).id();
            world.spawn("play").child_of(menu).with(HudButton::new("Play"));
            world.spawn("load").child_of(menu).with(HudButton { enabled: false, ..HudButton::new("Load") });
            world
                .spawn("far")
                .child_of(menu)
                .with(HudButton::new("Far"))
                .with(HudRect::default().offset_by(300.0, 0.0));
            Ok(())
        });
        let message = failure(|| test(&mut game));
        assert!(message.contains(said), "{message}");
    }
}

#[test]
fn a_picture_that_is_missing_or_differs_fails_and_leaves_what_was_drawn() {
    if std::env::var_os("OROGEN_BLESS").is_some() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let [stored, actual, difference] =
        ["png", "actual.png", "diff.png"].map(|it| folder.path().join(format!("new/a.{it}")));
    let [grey, near, red] = [0x808080, 0x808081, 0xff8080].map(|color| flat_picture(Color::hex(color)));
    let error = compare_picture(&grey, &stored, Tolerance::default()).unwrap_err().to_string();
    assert!(error.contains("no such file") && error.contains("OROGEN_BLESS=1") && !stored.exists(), "{error}");
    fs::rename(&actual, &stored).unwrap();

    let error = compare_picture(&red, &stored, Tolerance::default()).unwrap_err().to_string();
    assert!(error.contains("off by 127.00 levels") && actual.exists(), "{error}");
    let marked = Image::decode(&fs::read(&difference).unwrap(), &difference).unwrap();
    assert_eq!(marked.pixels, Pixels::Bytes(vec![[255, 0, 0, 255]; 16 * 8]));
    assert!(compare_picture(&near, &stored, Tolerance::EXACT).is_err());
    assert_eq!(compare_picture(&near, &stored, Tolerance::default()), Ok(()));
    assert!(!actual.exists() && !difference.exists());
    assert!(failure(|| _ = Harness::of(Game::new()).assert_picture(&stored, 8, 16)).contains("it is 16 × 8"));
}

#[test]
fn a_replay_sees_the_saved_games_of_its_file_and_writes_to_no_folder() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("input.jsonl");
    fs::write(&input, r#"{"frame": 0, "saves": {"score": "7"}, "screen": [320, 200]}"#).unwrap();
    let on_disk = || {
        let mut game = Game::new();
        game.world.saves.keep_in(folder.path());
        game
    };
    let mut player = on_disk();
    player.world.saves.save("score", &99).unwrap();
    assert!(player.play_input(&input).unwrap_err().to_string().contains("call `play_input` first"));
    assert!(failure(|| drop(Harness::of(on_disk()))).contains("in memory"));

    let mut replay = on_disk();
    replay.play_input(&input).unwrap();
    replay.use_player_saves().unwrap();
    assert_eq!((replay.world.saves.folder(), replay.world.input.screen().x), (None, 320));
    assert_eq!(replay.world.saves.load("score"), Ok(Some(7)));
    replay.world.saves.save("score", &8).unwrap();
    assert_eq!(player.world.saves.load("score"), Ok(Some(99)));
}

#[test]
fn games_with_no_name_are_told_apart_and_one_that_looked_too_soon_is_stopped() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [a, b, a_again] = [0, 1, 0].map(|number| {
        let scene = folders[number].path().join("main.json");
        fs::write(&scene, r#"{"version": 1, "objects": []}"#).unwrap();
        Game::open(scene).unwrap().world.saves.game().unwrap().to_owned()
    });
    assert!(a != b && a == a_again && a.starts_with("main-"), "{a}, {b}");

    let mut game = Game::with(|world| world.saves.load::<u32>("score").map(drop)).unwrap();
    assert!(game.use_player_saves().unwrap_err().to_string().contains("before the window opened"));
}

/// Each frame's delay, and the picture as a viewer shows it then.
fn played(gif: &std::path::Path) -> Vec<(u16, Vec<[u8; 3]>)> {
    let mut decoder = gif::DecodeOptions::new().read_info(fs::File::open(gif).unwrap()).unwrap();
    let mut shown = vec![[0; 3]; usize::from(decoder.width()) * usize::from(decoder.height())];
    let mut frames = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let drawn = shown.iter_mut().zip(&*frame.buffer).filter(|(_, index)| frame.transparent != Some(**index));
        drawn.for_each(|(pixel, &index)| *pixel = frame.palette.as_ref().unwrap().as_chunks().0[usize::from(index)]);
        frames.push((frame.delay, shown.clone()));
    }
    frames
}

#[test]
fn a_gif_keeps_time_and_few_colours_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let (gif, pictures) = (folder.path().join("a.gif"), [0xd9733b, 0x123456].map(|it| flat_picture(Color::hex(it))));
    for rate in [144, 60, 30, 7] {
        save_gif(&gif, (0..3 * rate).map(|number| Ok((pictures[number % 2].clone(), 1.0 / rate as f64)))).unwrap();
        let frames = played(&gif);
        assert!(frames.iter().map(|(delay, _)| delay).sum::<u16>().abs_diff(300) <= 2, "at {rate}");
        assert!(frames.iter().all(|(delay, _)| *delay >= 2));
        assert!(rate > 50 || (0..3 * rate).all(|number| frames[number].1 == pictures[number % 2].to_bytes()));
    }
    let before = fs::read(&gif).unwrap();
    assert!(save_gif(&gif, [Ok((pictures[0].clone(), 1.0)), Err(Error::new("boom"))]).is_err());
    assert_eq!((fs::read(&gif).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (before, 1));
}

#[test]
fn a_gif_of_many_colours_is_close_to_its_pictures() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), Harness::of(Game::new()));
    game.world.spawn("sun").looking_at([-1.0, -1.5, -0.8]).with(Light::directional(3.0));
    for (x, hue) in [(-1.0, 10.0), (0.0, 120.0), (1.0, 280.0)] {
        let ball = MeshRenderer::new(Mesh::sphere(), Material::new(Color::hsv(hue, 0.8, 0.9)));
        game.world.spawn("").at([x, 0.0, 0.0]).with(ball);
    }
    game.world.spawn("camera").at([0.0, 0.0, 2.0]).with(Camera::default()).with(FlyCamera::new(0.5));
    let pictures = [(); 2].map(|()| game.hold(Key::KeyD, 20).picture(96, 54).unwrap());
    let gif = folder.path().join("a.gif");
    save_gif(&gif, pictures.iter().map(|picture| Ok((picture.clone(), 0.5)))).unwrap();
    for (picture, (_, shown)) in pictures.iter().zip(played(&gif)) {
        let (exact, shown) = (picture.to_bytes().concat(), shown.concat());
        let mean = exact.iter().zip(&shown).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / exact.len() as f32;
        assert!(mean > 0.0 && mean < 2.5, "off by {mean} levels");
    }
}
