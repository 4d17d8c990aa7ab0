use std::f32::consts::FRAC_PI_2;

use orogen_audio::prelude::*;
use orogen_core::World;
use orogen_scene::Scenes;

use crate::{amplitude, assert_at, assert_near, listen, sine, world};

/// The gains of the music at 300 Hz and at 600 Hz in the next frame.
fn gains(world: &mut World) -> [f32; 2] {
    let heard = listen(world, 1);
    [300.0, 600.0].map(|hertz| amplitude(&heard, hertz)[0] / 0.25)
}

#[test]
fn a_cross_fade_keeps_its_power_and_can_be_turned_back() {
    let (mut world, first) = (world(), sine(300.0, 1.0));
    let id = world.play_music(Music { fade: 0.0, ..Music::new(&first) });
    world.play_music(Music { fade: 2.0, ..Music::new(sine(600.0, 1.0)) });
    for frame in 0..90 {
        let angle = frame as f32 / 120.0 * FRAC_PI_2;
        assert_near(gains(&mut world), [angle.cos(), angle.sin()], 0.01);
    }
    assert_eq!(world.play_music(&first), id);
    assert_near(gains(&mut world), [0.38, 0.92], 0.02);
    listen(&mut world, 45);
    assert_near(gains(&mut world), [1.0, 0.0], 0.01);
    world.stop_music(0.5);
    listen(&mut world, 30);
    assert_eq!((world.music(), world.sound_count()), (None, 0));
}

#[test]
fn music_goes_on_fades_over_or_fades_out_with_the_scene() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), world());
    world.assets.set_root(folder.path());
    sine(300.0, 5.0).get().save(folder.path().join("low.wav")).unwrap();
    sine(600.0, 5.0).get().save(folder.path().join("high.wav")).unwrap();
    for (scene, clip) in [("town", "low"), ("shop", "low"), ("cave", "high")] {
        let object = format!(r#"{{"components": {{"music": {{"clip": "{clip}.wav", "fade": 0.5}}}}}}"#);
        std::fs::write(
            folder.path().join(format!("{scene}.json")),
            format!(r#"{{"version": 1, "objects": [{object}]}}"#),
        )
        .unwrap();
    }
    std::fs::write(folder.path().join("credits.json"), r#"{"version": 1, "objects": []}"#).unwrap();
    let half = 0.5f32.sqrt();
    let mut enter = |scene: &str, half_way: [f32; 2], after: [f32; 2]| {
        world.switch_scene(scene).unwrap();
        for expected in [half_way, after] {
            listen(&mut world, 15);
            assert_near(gains(&mut world), expected, 0.03);
        }
    };
    enter("town", [half, 0.0], [1.0, 0.0]);
    enter("shop", [1.0, 0.0], [1.0, 0.0]);
    enter("cave", [half, half], [0.0, 1.0]);
    enter("credits", [0.0, half], [0.0, 0.0]);

    world.switch_scene("town").unwrap();
    listen(&mut world, 1);
    let own = world.play_music(sine(600.0, 5.0));
    world.switch_scene("credits").unwrap();
    listen(&mut world, 90);
    assert_at(&world, own, 1.5);
    assert_eq!((world.music(), world.sound_count()), (Some(own), 1));
}

#[test]
fn the_earlier_music_comes_back_when_a_later_is_switched_off() {
    let mut world = world();
    world.spawn("calm").with(Music { fade: 0.0, ..Music::new(sine(300.0, 1.0)) });
    let battle = world.spawn("battle").with(Music { fade: 0.0, ..Music::new(sine(600.0, 1.0)) }).id();
    for (active, expected) in [(false, [1.0, 0.0]), (true, [0.0, 1.0]), (false, [1.0, 0.0])] {
        world.object_mut(battle).unwrap().set_active(active);
        listen(&mut world, 1);
        assert_near(gains(&mut world), expected, 1e-3);
    }
}
