//! Reverberation, muffling and Doppler, measured in the mix.

use std::cell::Cell;

use glam::{Quat, Vec3};
use orogen_audio::prelude::*;
use orogen_core::{GameObject, SolidRay, Time, World};

use crate::{RATE, amplitude, assert_near, listen, sine, world};

/// The left and right samples of a click that is played at the listener.
fn response(world: &mut World, frames: u32) -> Vec<[f32; 2]> {
    let click = AudioClip::mono(RATE, (0..64).map(|at| if at == 0 { 0.5 } else { 0.0 })).unwrap();
    world.play_sound_at(AudioSource::new(click), Vec3::ZERO);
    listen(world, frames).samples().map(|pair| pair.map(|sample| sample / 0.5)).collect()
}

/// The root of the energy after the click itself, of both sides together.
fn wetness(response: &[[f32; 2]]) -> f32 {
    (response[64..].as_flattened().iter().map(|sample| sample * sample).sum::<f32>() / 2.0).sqrt()
}

/// RT60 as ISO 3382 measures it: from the fall of the energy that is left from −5 to −35 dB.
fn decay_time(response: &[[f32; 2]]) -> f32 {
    let energies: Vec<_> = response[64..].iter().map(|pair| f64::from(pair[0]).powi(2)).collect();
    let whole: f64 = energies.iter().sum();
    let [from, to] = [-5.0, -35.0].map(|decibels: f64| {
        let mut left = whole;
        energies.iter().position(|energy| {
            left -= energy;
            left < whole * 10_f64.powf(decibels / 10.0)
        })
    });
    2.0 * (to.unwrap() - from.unwrap()) as f32 / RATE as f32
}

fn undamped(decay: f32, wet: f32, size: f32) -> ReverbZone {
    ReverbZone { decay: Some(decay), wet: Some(wet), damping: Some(0.0), size: Vec3::splat(size), ..Default::default() }
}

#[test]
fn a_zone_rings_as_long_and_as_loud_as_it_says() {
    for (decay, wet) in [(0.4, 1.0), (1.0, 0.3), (3.0, 0.6)] {
        let mut world = world();
        world.spawn("zone").with(undamped(decay, wet, 10.0));
        let heard = response(&mut world, (decay * 90.0) as u32);
        assert_eq!(heard[0], [1.0; 2]);
        assert_near([decay_time(&heard) / decay, wetness(&heard) / wet], [1.0; 2], 0.12);
        listen(&mut world, (decay * 60.0) as u32 + 30);
        assert_eq!(listen(&mut world, 5).loudness(), [0.0; 2]);
    }
}

#[test]
fn zones_fade_turn_and_nest() {
    let heard = |place: &dyn Fn(&mut World)| {
        let mut world = world();
        place(&mut world);
        wetness(&response(&mut world, 45))
    };
    let at = |x: f32| heard(&|world| _ = world.spawn("").at([x, 0.0, 0.0]).with(undamped(0.5, 1.0, 10.0)));
    let full = at(0.0);
    assert_near([at(4.9) / full, at(6.5) / full], [1.0, 0.25], 1e-3);
    assert_eq!(at(7.0), 0.0);
    let turned = heard(&|world| {
        let corridor = ReverbZone { size: Vec3::new(2.0, 2.0, 50.0), ..undamped(0.5, 1.0, 0.0) };
        world.spawn("").at([20.0, 0.0, 0.0]).with(corridor).set_rotation(Quat::from_rotation_y(90_f32.to_radians()));
    });
    let nested = heard(&|world| {
        world.spawn("").with(undamped(0.5, 0.1, 4.0));
        world.spawn("").with(undamped(3.0, 1.0, 40.0));
    });
    assert_near([turned / full, nested / full], [1.0, 0.1], 1e-3);
}

#[test]
fn only_spatial_sounds_reverberate_and_a_faulty_zone_is_reported() {
    let mut world = world();
    let zone = world.spawn("crypt").with(ReverbZone::new(ReverbPreset::Cave, [9.0; 3])).id();
    world.play_sound(sine(500.0, 0.05));
    world.play_sound_at(AudioSource { reverb: 0.0, ..sine(500.0, 0.05).into() }, Vec3::X);
    listen(&mut world, 4);
    assert_eq!(listen(&mut world, 20).loudness(), [0.0; 2]);
    world.get_mut::<ReverbZone>(zone).unwrap().decay = Some(f32::NAN);
    assert_eq!(
        wetness(&{
            world.step(Time::FRAME);
            assert!(world.take_failures().unwrap_err().to_string().contains("`decay` must be from 0.1 to 20"));
            world.take_recorded_sound().unwrap();
            response(&mut world, 20)
        }),
        0.0
    );
}

thread_local!(static RAYS: Cell<usize> = const { Cell::new(0) });

/// In place of physics: an endless wall across Z = −5, as high as the object `wall` is.
fn cast(world: &mut World, SolidRay { from, by, .. }: SolidRay) -> Option<(f32, Vec3)> {
    RAYS.set(RAYS.get() + 1);
    let (top, share) = (world.object(world.find("wall")?)?.position().y, (-5.0 - from.z as f32) / by.z);
    ((0.0..=1.0).contains(&share) && from.y as f32 + share * by.y < top).then(|| (share * by.length(), Vec3::Z))
}

fn hum(hertz: f32) -> AudioSource {
    AudioSource { near: 500.0, range: 1000.0, ..AudioSource::looping(sine(hertz, 1.0)) }
}

#[test]
fn a_wall_muffles_from_the_first_sample_as_a_second_order_low_pass() {
    for hertz in [100.0, 800.0, 4000.0] {
        let mut world = world();
        world.set_ray_caster(cast);
        let wall = world.spawn("wall").at([0.0, 3.0, 0.0]).id();
        let radio = world.spawn("").at([0.0, 0.0, -10.0]).with(hum(hertz)).id();
        let expected = 0.4 / (1.0 + (hertz / 800.0).powi(2));
        let share = |world: &mut World| amplitude(&listen(world, 6), hertz.into()).map(|it| it / 0.25);
        assert_near(share(&mut world).map(|it| it / expected), [1.0; 2], 0.04);

        world.object_mut(wall).unwrap().set_position([0.0, 0.5, 0.0]);
        let opening = share(&mut world)[0];
        assert!(expected < opening && opening < 0.8, "{opening}");
        listen(&mut world, 60);
        assert_near(share(&mut world), [1.0; 2], 0.01);
        world.object_mut(wall).unwrap().set_position([0.0, 3.0, 0.0]);
        world.get_mut::<AudioSource>(radio).unwrap().occlusion = 0.0;
        listen(&mut world, 30);
        assert_near(share(&mut world), [1.0; 2], 0.01);
    }
}

#[test]
fn a_crowd_of_sounds_shares_a_few_rays_a_frame_and_all_get_their_turn() {
    let (mut world, source) = (world(), AudioSource { volume: 0.01, ..hum(4000.0) });
    world.set_ray_caster(cast);
    world.set_voice_limit(256);
    (0..200).for_each(|_| _ = world.spawn("").at([0.0, 0.0, -10.0]).with(source.clone()));
    (0..200).for_each(|_| _ = world.spawn("out of range").at([0.0, 0.0, -2000.0]).with(source.clone()));
    let [open, _] = amplitude(&listen(&mut world, 3), 4000.0);
    world.spawn("wall").at([0.0, 3.0, 0.0]);
    RAYS.set(0);
    listen(&mut world, 60);
    assert_eq!(RAYS.get(), 60 * 8 * 2);
    assert!(amplitude(&listen(&mut world, 3), 4000.0)[0] < open * 0.017);
}

/// From the times at which the left side rises through 0.
fn frequency(clip: &AudioClip) -> f32 {
    let samples: Vec<_> = clip.samples().map(|pair| pair[0]).collect();
    let rising = samples.windows(2).enumerate().filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
    let times: Vec<_> = rising.map(|(at, pair)| at as f32 + pair[0] / (pair[0] - pair[1])).collect();
    (times.len() - 1) as f32 * RATE as f32 / (times[times.len() - 1] - times[0])
}

/// The lowest and the highest pitch of a 1 kHz source in the second half of a second, in which `places` moves it and
/// the listener.
fn pitches(delta: f64, doppler: f32, places: impl Fn(f32) -> [Vec3; 2]) -> [f32; 2] {
    let mut world = world();
    let source = world.spawn("").with(AudioSource { doppler, ..hum(1000.0) }).id();
    let objects: [GameObject; 2] = [source, world.spawn("").with(AudioListener::default()).id()];
    let mut heard = Vec::new();
    for frame in 0..(1.0 / delta) as u32 {
        let time = frame as f32 * delta as f32;
        objects.iter().zip(places(time)).for_each(|(it, place)| world.object_mut(*it).unwrap().set_position(place));
        world.step(delta);
        heard.extend(Some(frequency(&world.take_recorded_sound().unwrap())).filter(|_| time > 0.5));
    }
    [f32::min, f32::max].map(|pick| heard.iter().copied().reduce(pick).unwrap())
}

#[test]
fn motion_shifts_the_pitch_by_dopplers_formula() {
    // Both along +X, with the source ahead.
    for (of_source, of_listener) in [(-30.0, 0.0), (30.0, 0.0), (0.0, 50.0), (-80.0, -20.0), (40.0, 40.0)] {
        let places = |time: f32| [Vec3::X * (200.0 + of_source * time), Vec3::X * of_listener * time];
        let expected = 1000.0 * (343.0 + of_listener) / (343.0 + of_source);
        for delta in [Time::FRAME, 1.0 / 144.0] {
            assert_near(pitches(delta, 1.0, places), [expected; 2], 1.0);
        }
        assert_near(pitches(Time::FRAME, 0.0, places), [1000.0; 2], 0.1);
    }
}

#[test]
fn jumps_and_circling_shift_nothing() {
    for metres in [1.0, 8.0, 300.0] {
        let jumped = |time: f32| Vec3::X * if time < 0.6 { 0.0 } else { metres };
        assert_near(pitches(Time::FRAME, 1.0, |time| [jumped(time) + Vec3::X, Vec3::ZERO]), [1000.0; 2], 0.1);
        assert_near(pitches(Time::FRAME, 1.0, |time| [-Vec3::X, jumped(time)]), [1000.0; 2], 0.1);
    }
    let circling = |time: f32| [Vec3::ZERO, Quat::from_rotation_y(6.0 * time) * Vec3::Z * 8.0];
    assert_near(pitches(Time::FRAME, 1.0, circling), [1000.0; 2], 0.1);
}
