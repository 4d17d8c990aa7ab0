// Plays the game with no window and no GPU.

use orogen::prelude::*;
use orogen::testing::Harness;

fn start() -> Harness {
    let scene = concat!(env!("CARGO_MANIFEST_DIR"), "/main.json");
    let mut game = Harness::open_after(scene, |game| game::setup(&mut game.world));
    game.seconds(1.0);
    game
}

#[test]
fn the_hero_walks_at_its_speed() {
    let mut game = start();
    let (from, speed) = (game.object("hero").position(), game.get::<game::Hero>("hero").speed);
    game.hold(Key::KeyW, 30);
    let walked = game.object("hero").position().distance(from);
    assert!((walked - speed / 2.0).abs() < 0.1 * speed, "it walked {walked} m in half a second");
}

#[test]
fn the_hero_jumps_and_lands() {
    let mut game = start();
    game.tap("jump").frames(10);
    assert!(!game.get::<CharacterController>("hero").grounded);
    game.seconds(3.0);
    assert!(game.get::<CharacterController>("hero").grounded);
}

#[test]
fn the_pause_menu_resumes_and_quits() {
    let mut game = start();
    assert_eq!(game.tap("pause").world.time.scale(), 0.0);
    assert_eq!(game.click("resume").world.time.scale(), 1.0);
    assert!(game.tap("pause").click("quit").world.is_quitting());
}
