//! The game, played as a player would.

use orogen::prelude::*;
use orogen::testing::Harness;
use orogen_demo::{BEACONS, Progress, follow_advice, resume_at, setup};

fn progress(game: &Harness) -> Progress {
    Progress::of(&game.world)
}

fn run_along(game: &mut Harness, until: impl Fn(&Harness) -> bool) {
    let limit = game.world.time.frame_count() + 3000;
    while !until(game) {
        assert!(game.world.time.frame_count() < limit, "stuck at {:?}", progress(game));
        follow_advice(&mut game.world);
        game.frames(1);
    }
    game.release(Key::KeyW).release(Key::ShiftLeft).release(Key::KeyE).frames(30);
}

/// The playthrough was recorded in a window, from real key and mouse events. `examples/record.rs` makes a new one.
#[test]
fn the_recorded_playthrough_reaches_the_ending() {
    let mut game = Game::new();
    game.play_input(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/playthrough.jsonl")).unwrap();
    setup(&mut game.world).unwrap();
    let mut game = Harness::of(game);
    game.finish_input();
    assert_eq!(progress(&game).count(), BEACONS);
    assert!(game.get::<HudText>("result").text.starts_with("All five burn"));
    assert!(game.world.environment().time_of_day.unwrap() > 21.0, "it is not night");
    assert!(!game.world.saves.exists("progress"), "a finished walk could be continued");
}

#[test]
fn a_walk_is_paused_saved_and_continued() {
    let mut game = Harness::with(setup);
    assert!(!game.frames(2).object("continue").is_active());
    game.click("new").frames(60);
    let crates = |game: &Harness| -> Vec<Vec3> {
        game.world.objects().filter(|it| it.name() == "crate").map(|it| it.position()).collect()
    };
    let stacked = crates(&game);
    run_along(&mut game, |game| progress(game).count() == 1);
    assert!(
        crates(&game).iter().zip(&stacked).any(|(now, before)| now.distance(*before) > 1.0),
        "the gate stayed shut"
    );

    let paused = progress(game.tap("pause").frames(2));
    assert_eq!(progress(game.hold(Key::KeyD, 30)), paused);
    game.tap("pause").frames(30);
    assert!(game.world.find("resume").is_none() && progress(&game).seconds > paused.seconds);

    let left = progress(game.tap("pause").frames(2));
    game.click("title").frames(2);
    assert!(game.world.find("hero").is_none());
    game.click("continue").frames(30);
    let hero = game.object("hero").position();
    assert!(vec2(hero.x, hero.z).distance(left.position) < 0.1);
    assert_eq!(progress(&game).lit, left.lit);

    game.tap("pause").frames(2).click("title").frames(2).click("new").frames(2);
    assert_eq!(progress(&game).count(), 0);
}

#[test]
fn deer_flee_from_the_walker() {
    let mut game = Harness::with(setup);
    resume_at(&mut game.world, 1).unwrap();
    let deer = game.frames(30).find("stag");
    let place = |game: &Harness| game.world.object(deer).unwrap().position();
    let (hero, threat) = (game.find("hero"), place(&game) + vec3(5.0, 3.0, 0.0));
    game.world.object_mut(hero).unwrap().set_position(threat);
    assert!(place(game.frames(300)).distance(threat) > 15.0);
}

#[test]
fn the_cabin_opens_and_can_be_entered() {
    let mut game = Harness::with(setup);
    resume_at(&mut game.world, 2).unwrap();
    let cabin = game.object("furniture");
    let (middle, outwards) = (cabin.position(), cabin.forward());
    let outside = middle + 8.0 * outwards;
    let progress = game.world.global_mut::<Progress>();
    (progress.position, progress.heading) = (vec2(outside.x, outside.z), outwards.x.atan2(outwards.z).to_degrees());
    game.frames(10).hold(Key::KeyW, 240).frames(20);
    assert!(game.object("hero").position().distance(middle) < 1.0, "{}", game.object("hero").position() - middle);
}

#[test]
fn a_damaged_save_leaves_a_new_walk_open() {
    let mut game = Harness::with(|world| {
        world.saves.keep_in_memory(
            [("progress".into(), Some("{\"lit\": [tr".into())), ("volume".into(), Some("loud".into()))].into(),
        );
        setup(world)
    });
    assert!(!game.frames(2).object("continue").is_active());
    game.click("new").frames(2).find("hero");
}

#[test]
fn a_beacon_lights_the_dusk() {
    let mut game = Harness::with(setup);
    let mut warmth = |lit: usize| {
        resume_at(&mut game.world, 4).unwrap();
        game.world.global_mut::<Progress>().lit[3] = lit == 4;
        let picture = game.frames(120).picture(96, 54).unwrap();
        let pixels = (0..96).flat_map(|x| (27..54).map(move |y| (x, y)));
        pixels.map(|(x, y)| picture.pixel(x, y)).map(|it| it.x - it.z).sum::<f32>() / (96.0 * 27.0)
    };
    let (lit, unlit) = (warmth(4), warmth(3));
    assert!(lit > unlit + 0.03, "{lit} against {unlit}");
}
