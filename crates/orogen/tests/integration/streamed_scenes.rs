//! Scenes that load and unload by distance.

use orogen::MemorySource;
use orogen::prelude::*;

use crate::stage::Stage as _;

const ROCKS: usize = 1500;

/// A camera at the origin, and a village 1,000 m along X that is loaded within 100 m.
fn game() -> Game {
    let rocks = (0..ROCKS).map(|_| r#"{"name": "rock", "components": {"mesh_renderer": {"mesh": "cube"}}},"#);
    let village = format!(
        r#"{{"version": 1, "objects": [{}
            {{"id": "house"}}, {{"id": "lamp", "parent": "house", "components": {{"light": {{"kind": "point", "intensity": 5}}}}}},
            {{"id": "cart"}}, {{"id": "coin"}}, {{"id": "sign"}}, {{"id": "secret", "active": false}}
        ]}}"#,
        String::from_iter(rocks)
    );
    let (mut game, files) = (Game::new(), MemorySource::default());
    files.insert("village.json", village.into_bytes());
    game.world.assets.set_source(files);
    game.world.spawn("camera").with(Camera::default());
    game.world.spawn("village").at([1000.0, 0.0, 0.0]).with(StreamedScene::new("village", 100.0));
    game.run_frames(1).unwrap();
    game
}

/// Puts the camera at an X. Returns the number of objects after each of the next frames.
fn go(game: &mut Game, x: f32) -> Vec<usize> {
    game.object("camera").set_position([x, 0.0, 0.0]);
    (0..20).map(|_| game.run_frames(1).map(|()| game.world.object_count()).unwrap()).collect()
}

fn is_loaded(game: &Game) -> bool {
    StreamedScene::is_loaded(&game.world, game.world.find("village").unwrap())
}

#[test]
fn it_comes_and_goes_a_few_hundred_objects_at_a_time() {
    let mut game = game();
    assert_eq!(go(&mut game, 880.0).last(), Some(&2));
    let coming = go(&mut game, 910.0);
    assert!(coming[0] <= 402 && coming[19] == ROCKS + 8 && is_loaded(&game), "{coming:?}");
    assert!(game.object("lamp").is_active() && !game.object("secret").is_active());
    assert_eq!(game.object("house").position().x, 1000.0);
    assert_eq!(go(&mut game, 890.0).last(), Some(&(ROCKS + 8)));
    let going = go(&mut game, 800.0);
    assert!(going[0] >= ROCKS - 400 && going[19] == 2 && !is_loaded(&game), "{going:?}");
    // A camera that jumps into it finds it whole.
    assert_eq!(go(&mut game, 1000.0)[0], ROCKS + 8);
}

#[test]
fn what_the_game_changed_is_kept() {
    #[derive(Clone)]
    struct Read;
    impl Component for Read {}

    let mut game = game();
    go(&mut game, 1000.0);
    game.object("lamp").get_mut::<Light>().unwrap().intensity = 9.0;
    game.object("cart").set_position([300.0, 0.0, 0.0]);
    game.object("coin").destroy();
    game.object("sign").add(Read);

    assert_eq!(go(&mut game, 600.0).last(), Some(&6));
    assert!(!game.object("lamp").is_active() && !game.object("cart").is_active());
    go(&mut game, 310.0);
    assert!(game.object("cart").is_active());
    assert_eq!(go(&mut game, 990.0).last(), Some(&(ROCKS + 7)));
    assert!(game.object("lamp").is_active() && game.object("sign").has::<Read>() && game.world.find("coin").is_none());
    assert_eq!((game.object("lamp").get::<Light>().unwrap().intensity, game.object("cart").position().x), (9.0, 300.0));
}

#[test]
fn a_missing_file_is_reported_once_and_a_scene_cannot_stream_itself() {
    let (mut game, files) = (Game::new(), MemorySource::default());
    files.insert(
        "loop.json",
        &br#"{"version": 1, "objects": [{"components": {"streamed_scene": {"file": "loop.json"}}}]}"#[..],
    );
    game.world.assets.set_source(files);
    game.world.spawn("camera").with(Camera::default());
    for (file, cause) in [("lost.json", "no such file"), ("loop.json", "cannot stream itself")] {
        game.world.spawn("").with(StreamedScene::new(file, 50.0));
        let message = game.run_frames(4).unwrap_err().to_string();
        assert!(message.contains(file) && message.contains(cause), "{message}");
        game.run_frames(4).unwrap();
    }
}
