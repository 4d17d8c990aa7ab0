use orogen_audio::prelude::*;
use orogen_core::{Time, euler_degrees};
use orogen_scene::Camera;

use crate::{RATE, SINE, amplitude, assert_at, assert_near, listen, settled, sine, world};

fn heard_from(position: [f32; 3], change: impl FnOnce(&mut AudioSource)) -> [f32; 2] {
    let (mut world, mut source) = (world(), AudioSource::looping(sine(500.0, 0.1)));
    change(&mut source);
    world.spawn("camera").with(Camera::default());
    world.spawn("").at(position).with(source);
    settled(&mut world).loudness()
}

#[test]
fn a_source_on_the_left_is_louder_on_the_left_and_quieter_with_distance() {
    let [near, far, right] = [-3.0, -12.0, 3.0].map(|x| heard_from([x, 0.0, 0.0], |_| {}));
    assert!(near[0] > 3.0 * near[1] && far[0] > 3.0 * far[1] && far[1] > 0.0, "{near:?}, {far:?}");
    assert_near(far, near.map(|level| level / 4.0), 1e-4);
    assert_near(right, [near[1], near[0]], 1e-6);
}

#[test]
fn roll_off_follows_its_formulas() {
    for distance in [0.0f32, 1.0, 4.0, 5.0, 12.0, 23.0, 24.0, 1e30] {
        let along = ((distance - 4.0) / 20.0).clamp(0.0, 1.0);
        let inverse = (4.0 / distance).min(1.0) * (1.0 - along.powi(4));
        for (roll_off, gain) in [(RollOff::Inverse, inverse), (RollOff::Linear, 1.0 - along)] {
            let found =
                heard_from([0.0, 0.0, -distance], |it| (it.near, it.range, it.roll_off) = (4.0, 24.0, roll_off));
            assert_near(found, [SINE * gain; 2], 1e-4);
        }
    }
    assert_near(heard_from([-500.0, 0.0, 0.0], |it| (it.spatial, it.volume) = (false, 2.0)), [2.0 * SINE; 2], 1e-4);
}

#[test]
fn turning_keeps_the_power_and_a_listener_replaces_the_camera() {
    let mut world = world();
    let camera = world.spawn("camera").with(Camera::default()).id();
    world.play_sound_at(AudioSource::looping(sine(500.0, 0.1)), [0.0, 0.0, -2.0]);
    for degrees in [30.0f32, 90.0, 180.0, 270.0] {
        world.object_mut(camera).unwrap().set_rotation(euler_degrees([0.0, degrees, 0.0]));
        let pan = 0.9 * degrees.to_radians().sin();
        assert_near(settled(&mut world).loudness(), [1.0 - pan, 1.0 + pan].map(|power| SINE * power.sqrt()), 1e-4);
    }
    let ear = world.spawn("").at([0.0, 0.0, 2.0]).with(AudioListener::default()).id();
    assert_near(settled(&mut world).loudness(), [SINE / 2.0; 2], 1e-4);
    world.get_mut::<AudioListener>(ear).unwrap().turns_with_camera = true;
    assert_near(settled(&mut world).loudness(), [1.9f32, 0.1].map(|power| SINE / 2.0 * power.sqrt()), 1e-4);
}

#[test]
fn a_clip_comes_out_sample_for_sample_even_if_it_is_shorter_than_a_frame() {
    let (mut world, samples) = (world(), [[1.0, 0.0], [-0.5, 0.25], [0.125, -1.0]]);
    let sound = world.play_sound(AudioSource::new(AudioClip::stereo(RATE, samples).unwrap()));
    let heard: Vec<_> = listen(&mut world, 1).samples().collect();
    assert_eq!((&heard[..3], heard.len(), world.is_playing(sound)), (&samples[..], 800, false));
    assert!(heard[3..].iter().all(|pair| *pair == [0.0; 2]));
}

#[test]
fn a_loop_has_no_gap_at_any_rate() {
    for rate in [8000, 22_050, 48_000, 96_000] {
        let wave = |time: f64| 0.5 * (std::f64::consts::TAU * 150.0 * time).sin() as f32;
        let mut world = world();
        let clip = AudioClip::mono(rate, (0..rate / 50).map(|at| wave(f64::from(at) / f64::from(rate)))).unwrap();
        world.play_sound(AudioSource::looping(clip));
        for (at, pair) in listen(&mut world, 12).samples().enumerate().skip(8) {
            assert_near(pair, [wave(at as f64 / f64::from(RATE)); 2], 1e-3);
        }
    }
}

#[test]
fn pitch_and_the_time_scale_shift_a_sine_and_its_length() {
    for (pitch, scale) in [(1.0, 1.0), (2.0, 1.0), (0.75, 1.0), (1.0, 0.5), (3.0, 0.5)] {
        let (mut world, speed) = (world(), f64::from(pitch * scale));
        world.time.set_scale(scale);
        let sound = world.play_sound(AudioSource { pitch, ..AudioSource::new(sine(400.0, 0.3)) });
        assert_near(amplitude(&listen(&mut world, 6), 400.0 * speed), [0.25; 2], 1e-3);
        assert_at(&world, sound, 0.1 * speed);
        listen(&mut world, (18.0 / speed) as u32 - 7);
        assert!(world.is_playing(sound));
        listen(&mut world, 1);
        assert!(!world.is_playing(sound) && listen(&mut world, 1).loudness()[0] < 1e-3);
    }
}

#[test]
fn gains_multiply_up_the_buses() {
    let mut world = world();
    let steps = AudioBus { volume: 0.5, parent: Some("effects".into()), ..AudioBus::default() };
    world.define_bus("steps", steps).unwrap();
    world.play_sound(AudioSource { bus: "steps".into(), volume: 3.0, ..AudioSource::looping(sine(500.0, 0.1)) });
    world.play_sound(AudioSource { bus: "ui".into(), ..AudioSource::looping(sine(800.0, 0.1)) });
    world.set_bus_volume("effects", 0.4).unwrap();
    world.set_bus_volume("master", 0.8).unwrap();
    for (muted, steps) in [(false, 0.25 * 3.0 * 0.5 * 0.4 * 0.8), (true, 0.0), (false, 0.12)] {
        world.set_bus_muted("effects", muted).unwrap();
        let heard = settled(&mut world);
        assert_near([amplitude(&heard, 500.0)[0], amplitude(&heard, 800.0)[0]], [steps, 0.25 * 0.8], 1e-4);
    }
    let (saved, mut next) = (serde_json::to_string(&world.bus_settings()).unwrap(), crate::world());
    next.set_bus_settings(serde_json::from_str(&saved).unwrap()).unwrap();
    next.play_sound(sine(500.0, 1.0));
    assert_near(settled(&mut next).loudness(), [SINE * 0.4 * 0.8; 2], 1e-4);
}

#[test]
fn a_pause_holds_effects_but_not_music_or_menus() {
    let mut world = world();
    let effect = world.play_sound(sine(500.0, 1.0));
    let music = world.play_music(Music { fade: 0.0, ..Music::new(sine(800.0, 1.0)) });
    listen(&mut world, 6);
    world.time.set_scale(0.0);
    world.play_sound(AudioSource { bus: "ui".into(), ..AudioSource::new(sine(1000.0, 1.0)) });
    let heard = settled(&mut world);
    assert_eq!([500.0, 800.0, 1000.0].map(|hertz| (amplitude(&heard, hertz)[0] * 100.0).round()), [0.0, 25.0, 25.0]);
    assert_at(&world, effect, 0.1);
    assert_at(&world, music, 13.0 * Time::FRAME);
    world.time.set_scale(1.0);
    assert_near(amplitude(&settled(&mut world), 500.0), [0.25; 2], 1e-3);
}

#[test]
fn no_change_clicks() {
    let mut world = world();
    let sound = world.play_sound(AudioSource::looping(AudioClip::from_fn(1.0, |_| 0.9).unwrap()));
    listen(&mut world, 1);
    for change in 0..6 {
        match change {
            0 => world.set_sound_volume(sound, 0.1),
            1 => world.set_sound_volume(sound, 1.0),
            2 | 3 => world.pause_sound(sound, change == 2),
            4 => world.seek_sound(sound, 0.5),
            _ => world.stop_sound(sound, 0.0),
        }
        world.step(Time::FRAME);
    }
    let heard: Vec<_> = listen(&mut world, 1).samples().map(|[left, _]| left).collect();
    let steepest = heard.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
    assert!(heard[0] > 0.89 && heard[heard.len() - 1] == 0.0 && steepest < 0.0025, "{steepest}");
}

#[test]
fn a_mix_that_is_too_loud_is_turned_down_and_not_clipped() {
    let (mut world, clip) = (world(), sine(500.0, 1.0));
    for _ in 0..40 {
        world.play_sound(&clip);
    }
    let heard = settled(&mut world);
    assert_near(amplitude(&heard, 500.0), [1.0; 2], 0.01);
    assert!(amplitude(&heard, 1500.0)[0] < 0.002, "clipping would give a third harmonic of 0.4");
}
