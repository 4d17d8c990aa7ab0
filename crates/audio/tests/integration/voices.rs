use std::sync::Arc;

use orogen_audio::prelude::*;
use orogen_core::World;
use proptest::prelude::*;

use crate::{amplitude, assert_near, listen, seeded, settled, sine, world};

fn tones(world: &mut World, count: u32) -> Vec<bool> {
    let heard = settled(world);
    (1..=count).map(|tone| amplitude(&heard, f64::from(tone) * 100.0)[0] > 1e-3).collect()
}

#[test]
fn over_the_limit_the_least_important_go_unheard_and_come_back_in_time() {
    let mut world = world();
    world.set_voice_limit(2);
    let play = |(tone, volume, priority)| {
        world.play_sound(AudioSource { volume, priority, ..AudioSource::new(sine(tone, 2.0)) })
    };
    let sounds = [(100.0, 0.1, 1), (200.0, 0.5, 0), (300.0, 1.0, 0), (400.0, 0.2, 0)].map(play);
    assert_eq!(tones(&mut world, 4), [true, false, true, false]);
    assert!(sounds.iter().all(|&sound| world.is_playing(sound)));
    [0, 2, 3].into_iter().for_each(|which| world.stop_sound(sounds[which], 0.0));
    for (at, pair) in settled(&mut world).samples().enumerate() {
        let time = (8 * 800 + at) as f32 / 48_000.0;
        assert_near(pair, [0.125 * (std::f32::consts::TAU * 200.0 * time).sin(); 2], 1e-4);
    }
}

#[test]
fn thousands_of_one_shots_leave_nothing_behind() {
    let (mut world, clip) = (world(), sine(500.0, 0.05));
    world.record_sound(8000).unwrap();
    let mut clips = Vec::new();
    for _ in 0..200 {
        for place in 0..50 {
            let own = clip.duplicate();
            clips.push((own.downgrade(), Arc::downgrade(&own.get())));
            world.play_sound_at(own, [place as f32, 0.0, 0.0]);
        }
        assert!(listen(&mut world, 1).loudness()[0] > 0.05 && world.sound_count() <= 150);
    }
    listen(&mut world, 5);
    assert_eq!(world.sound_count(), 0);
    assert!(clips.iter().all(|(handle, clip)| handle.upgrade().is_none() && clip.strong_count() == 0));
    world.play_sound(sine(500.0, 1.0));
    assert_near(amplitude(&listen(&mut world, 60), 500.0), [0.25; 2], 0.1);
}

#[test]
fn a_flood_of_one_shots_ends_the_oldest_and_spares_loops_and_music() {
    let (mut world, clip) = (world(), sine(500.0, 5.0));
    let kept = [world.play_music(&clip), world.play_sound(AudioSource::looping(&clip))];
    let flood: Vec<_> = (0..20_000).map(|_| world.play_sound(&clip)).collect();
    listen(&mut world, 1);
    assert_eq!(world.sound_count(), 4097);
    assert_eq!([kept[0], kept[1], flood[0], flood[19_999]].map(|id| world.is_playing(id)), [true, true, false, true]);
}

proptest! {
    #![proptest_config(seeded(24))]

    /// Each clip is a steady level, so the mix is the sum of those that the world says are playing.
    #[test]
    fn the_mix_is_what_the_world_says_is_playing(steps in proptest::collection::vec((0..7u8, 0..6usize), 1..40)) {
        let mut world = world();
        let level = |which: usize| 0.5f32.powi(which as i32 + 2);
        let mut spawn = |which| world.spawn("").with(AudioSource::looping(AudioClip::mono(1000, [level(which); 70]).unwrap())).id();
        let objects: Vec<_> = (0..6).map(&mut spawn).collect();
        for (what, which) in steps {
            let object = objects[which];
            match what {
                0 => drop(world.play_source(object)),
                1 => world.stop_sound(object, 0.0),
                2 | 3 => world.pause_sound(object, what == 2),
                4 => world.seek_sound(object, 7.3),
                _ => world.object_mut(object).unwrap().set_active(what == 5),
            }
            let last = listen(&mut world, 1).samples().last().unwrap();
            let expected = (0..6).filter(|&which| world.is_playing(objects[which])).map(level).sum();
            assert_near(last, [expected; 2], 1e-5);
        }
    }
}
