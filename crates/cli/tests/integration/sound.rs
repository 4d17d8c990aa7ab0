use orogen::AudioClip;

use crate::{Folder, SCENE, outcome};

/// An ALSA configuration whose one device writes stereo floats to `heard.raw`.
pub const INTO_A_FILE: &str = r#"pcm.default { type file; slave.pcm { type null }; file "heard.raw"; format raw }"#;

/// Its scene has a hum to the left of the camera.
pub fn noisy_folder() -> Folder {
    let (folder, hum) = (Folder::new(), |time: f32| 0.5 * (std::f32::consts::TAU * 200.0 * time).sin());
    AudioClip::from_fn(0.5, hum).unwrap().save(folder.path("hum.wav")).unwrap();
    let source = r#"{"position": [-4, 0, 3], "components": {"audio_source": {"clip": "hum.wav", "loop": true}}},"#;
    folder.write("scene.json", SCENE.replace(r#""objects": ["#, &format!(r#""objects": [{source}"#)));
    folder.write("alsa.conf", "");
    folder
}

#[test]
fn commands_with_no_window_open_no_sound_device() {
    let folder = noisy_folder();
    folder.write("alsa.conf", INTO_A_FILE);
    for command in ["check scene.json", "sim scene.json --frames 10", "fmt scene.json"] {
        assert_eq!(outcome(folder.command(command).env("ALSA_CONFIG_PATH", "alsa.conf")).ok().errors, "");
        assert!(!folder.path("heard.raw").exists());
    }
}

#[test]
fn check_finds_a_wrong_bus_a_damaged_sound_and_a_wrong_key() {
    let folder = noisy_folder();
    let scene = folder.read("scene.json");
    folder.write("cut.wav", &std::fs::read(folder.path("hum.wav")).unwrap()[..1000]);
    folder.write("keys.json", r#"{"fire": ["MouseLfet"]}"#);
    for (from, to, expected) in [
        (r#""loop""#, r#""bus": "efects", "loop""#, "did you mean `effects`?"),
        ("hum.wav", "cut.wav", "cut.wav: it is cut short"),
        (r#""objects""#, r#""input": "keys.json", "objects""#, "did you mean `MouseLeft`?"),
    ] {
        folder.write("scene.json", scene.replace(from, to));
        let outcome = folder.run_without_gpu("check scene.json");
        assert!(outcome.status == Some(1) && outcome.errors.contains(expected), "{}", outcome.errors);
    }
}
