use orogen_audio::prelude::*;
use orogen_core::World;
use orogen_scene::Scenes;
use proptest::prelude::*;

use crate::files::{load_bytes, wav};
use crate::{fixture, listen, seeded, sine, world};

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap()
}

fn half(bytes: Vec<u8>) -> Vec<u8> {
    bytes[..bytes.len() / 2].to_vec()
}

fn with_hole(mut bytes: Vec<u8>) -> Vec<u8> {
    let middle = bytes.len() / 2;
    bytes[middle..middle + 600].fill(0);
    bytes
}

#[test]
fn a_bad_file_is_an_error_that_names_it_and_the_cause() {
    let level = |_, _| 0.5;
    let cases = [
        (Vec::new(), "the file is empty"),
        (b"<html>Not found</html>".to_vec(), "not a kind of sound"),
        (wav(8000, 1, 16, 0, level), "holds no sound"),
        (wav(10, 1, 16, 100, level), "1000 to 384000 samples a second, not 10"),
        (wav(8000, 1, 16, 100, level)[..30].to_vec(), "cut short"),
        (half(wav(8000, 1, 16, 8000, level)), "of its 1.00 s"),
        (half(bytes("long.flac")), "of its 12.00 s"),
        (half(bytes("long.mp3")), "of its 12.00 s"),
        (half(bytes("long.ogg")), "cut short"),
        (with_hole(bytes("long.flac")), "damaged"),
        (with_hole(bytes("long.ogg")), "damaged"),
        (with_hole(bytes("long.mp3")), "damaged"),
    ];
    for (case, (bytes, expected)) in cases.into_iter().enumerate() {
        let outcome = load_bytes(&bytes).map(|clip| clip.get()).map_err(|error| error.to_string());
        let fits = |error: &String| error.contains("소리.wav: ") && error.contains(expected);
        assert!(outcome.as_ref().is_err_and(fits), "case {case}: {outcome:?}");
    }
}

#[test]
fn samples_that_are_not_numbers_do_not_spoil_the_mix() {
    let mut world = world();
    world.play_sound(load_bytes(&wav(8000, 2, 32, 800, |side, _| [f64::NAN, f64::INFINITY][side as usize])).unwrap());
    world.play_sound(AudioSource::new(AudioClip::from_fn(1.0, |_| f32::NAN).unwrap()));
    world.play_sound(sine(500.0, 1.0));
    crate::assert_near(listen(&mut world, 6).loudness(), [crate::SINE; 2], 1e-4);
    assert!([0.0, -1.0, f32::NAN, 1e9].iter().all(|&seconds| AudioClip::from_fn(seconds, |_| 0.0).is_err()));
    assert!(AudioClip::mono(0, [0.0]).is_err() && AudioClip::mono(8000, []).is_err() && world.record_sound(0).is_err());
}

#[test]
fn a_faulty_component_is_found_with_no_frame_run() {
    for (components, expected) in [
        (
            r#""audio_source": {"bus": "musci"}"#,
            "object `a`: audio_source: there is no bus named `musci`; did you mean `music`?",
        ),
        (r#""audio_source": {"volume": -1}"#, "at least 0"),
        (r#""audio_source": {"near": 200}"#, "less than `range` (100)"),
        (r#""audio_source": {"looop": true}"#, "did you mean `loop`?"),
        (r#""music": {"clip": "gone.ogg"}"#, "gone.ogg: no such file"),
        (r#""audio_mixer": {"buses": {"a": {"parent": "b"}, "b": {"parent": "a"}}}"#, "goes into itself"),
        (r#""audio_mixer": {"buses": {"a": {"parent": "efects"}}}"#, "did you mean `effects`?"),
    ] {
        let mut world = world();
        let loaded = world.add_scene_text(&format!(
            r#"{{"version": 1, "objects": [{{"id": "a", "components": {{{components}}}}}]}}"#
        ));
        world.update_sounds();
        let error = loaded.and(world.take_failures()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_bad_argument_fails_and_changes_nothing() {
    type Call = fn(&mut World, SoundId);
    let calls: [(Call, &str); 7] = [
        (|world, id| world.set_sound_volume(id, f32::NAN), "set_sound_volume: `volume` must be from 0 to 16"),
        (|world, id| world.set_sound_pitch(id, -1.0), "`pitch`"),
        (|world, id| world.seek_sound(id, f64::INFINITY), "`seconds`"),
        (|world, id| world.stop_sound(id, f32::NAN), "`fade`"),
        (|world, _| _ = world.play_sound_at(sine(1.0, 1.0), [f32::NAN; 3]), "not finite"),
        (
            |world, _| _ = world.play_sound(AudioSource { bus: "UI".into(), ..AudioSource::default() }),
            "did you mean `ui`",
        ),
        (|world, _| world.set_bus_volume("master", -1.0).unwrap_or_else(|error| world.fail(error)), "bus `master`"),
    ];
    let mut world = world();
    let sound = world.play_sound(AudioSource::looping(sine(500.0, 0.1)));
    for (call, expected) in calls {
        call(&mut world, sound);
        let error = world.take_failures().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        crate::assert_near(listen(&mut world, 6).loudness(), [crate::SINE; 2], 1e-4);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_file_is_refused_or_plays(which in 0..5usize, damage in proptest::collection::vec((0.0..1f64, any::<u8>()), 1..5)) {
        let name = ["short.flac", "short.ogg", "short.mp3", "long.mp3"].get(which);
        let mut bytes = name.map_or_else(|| wav(8000, 2, 16, 100, |_, _| 0.5), |name| bytes(name));
        for (place, byte) in damage {
            // Mostly in the headers.
            let at = (place.powi(4) * bytes.len() as f64) as usize;
            bytes[at] = byte;
        }
        match load_bytes(&bytes) {
            Ok(clip) => prop_assert!(clip.get().samples().flatten().all(f32::is_finite) && clip.get().duration() > 0.0),
            Err(error) => prop_assert!(error.to_string().contains("소리.wav: ")),
        }
    }
}
