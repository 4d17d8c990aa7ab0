use orogen_audio::prelude::Audio;

use crate::*;

/// One second of a tone, in one channel of 16 bits.
fn wav() -> Vec<u8> {
    let samples = (0..8000).flat_map(|at| (((at as f32 * 0.3).sin() * 8000.0) as i16).to_le_bytes());
    let numbers = |all: &[u32]| all.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let format = numbers(&[16, 0x1_0001, 8000, 16_000, 0x10_0002]);
    [&b"RIFF"[..], &numbers(&[16_036]), b"WAVEfmt ", &format, b"data", &numbers(&[16_000])]
        .concat()
        .into_iter()
        .chain(samples)
        .collect()
}

#[test]
fn a_script_plays_sounds_sources_and_music() {
    let mut stage = Stage::new();
    stage.write("tone.wav", wav());
    stage.play(
        json!([]),
        "local quick, slow = audio.play('tone.wav', { pitch = 2, at = me }), audio.play('tone.wav', { at = vector.one })
        local source = me:add('audio_source', { clip = 'tone.wav', play_on_start = false })
        local music = audio.play_music(source.clip, { volume = 0.5 })
        audio.set_volume('music', 0.25)
        local settings = audio.settings
        audio.settings = nil
        assert(audio.volume('music') == 1)
        audio.settings = settings
        fails('did you mean `effects`?', function() audio.play('tone.wav', { bus = 'efects' }) end)
        fails('from 0 to 16', function() slow:set_volume(-1) end)
        fails('no such file', function() audio.play('tune.wav') end)
        wait(0.75)
        assert(not quick.playing and math.abs(slow.time - 0.75) < 0.02 and not source.playing and audio.music == music)
        slow:stop()
        source:play()
        assert(source.playing)
        self.done = true",
    );
    stage.run(50).unwrap();
    assert_eq!((stage.field("main", "done"), stage.world.sound_count()), (true.into(), 2));
    assert_eq!(stage.world.bus_setting("music").unwrap().volume, 0.25);
}

#[cfg(feature = "physics")]
#[test]
fn a_collider_muffles_a_scripts_sound_unless_it_is_the_sounds_own() {
    let loudness = |wall: Value, options: &str| {
        let mut stage = Stage::new();
        stage.write("tone.wav", wav());
        stage.world.record_sound(48_000).unwrap();
        let radio = json!({"id": "radio", "position": [0, 0, -10], "components": {"collider": {"size": 4}}});
        let wall = json!({"position": [0, 0, -5], "components": wall});
        stage.play(
            json!([radio, wall]),
            &format!("audio.play('tone.wav', {{ at = world.find_id('radio'), {options} }})"),
        );
        stage.run(12).unwrap();
        stage.world.take_recorded_sound().unwrap().loudness()[0]
    };
    let (open, wall) = (loudness(json!({}), "occlusion = 0"), json!({"collider": {"size": [9, 9, 0.2]}}));
    assert_eq!([loudness(json!({}), ""), loudness(wall.clone(), "occlusion = 0")], [open; 2]);
    let hertz = 0.3 * 8000.0 / std::f32::consts::TAU;
    assert!((loudness(wall, "") / open - 0.4 / (1.0 + (hertz / 800.0).powi(2))).abs() < 0.01);
    let hall = json!({"reverb_zone": {"size": [20, 20, 20], "preset": "hall"}});
    assert!(loudness(hall.clone(), "") != open && loudness(hall, "reverb = 0") == open);
}
