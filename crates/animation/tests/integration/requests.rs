//! What `playing` says between a request and the next frame.

use super::*;

fn facts(stage: &Stage) -> (Option<&str>, f32, bool, bool) {
    let playing = stage.playing();
    (playing.state(), playing.time(), playing.is_finished(), playing.is_fading())
}

#[test]
fn a_request_shows_at_once() {
    let mut stage = Stage::new(Animator::new("run").once());
    stage.run(1.0).animator().cross_fade("walk", 0.1);
    assert_eq!(facts(&stage), (Some("walk"), 0.0, false, true));
    stage.animator().seek(0.25);
    assert_eq!(facts(&stage), (Some("walk"), 0.25, false, true));
    stage.animator().stop(0.0);
    assert_eq!(facts(&stage), (None, 0.0, false, false));
    stage.animator().play = Some("side".into());
    assert_eq!(facts(&stage), (Some("side"), 0.25, false, false));
    assert!((stage.run(0.5).playing().time() - 0.75).abs() < 1e-5);
}

#[test]
fn a_finished_clip_is_no_longer_finished_after_a_seek() {
    let mut stage = Stage::new(Animator::new("run").once());
    stage.run(1.0).animator().play("run");
    assert_eq!(facts(&stage), (Some("run"), 0.5, true, false));
    stage.animator().seek(0.0);
    assert_eq!(facts(&stage), (Some("run"), 0.0, false, false));
}

#[test]
fn a_new_layer_shows_at_once_and_a_wrong_name_leaves_the_old_clip() {
    let mut stage = Stage::new(Animator::new("walk"));
    stage.run(0.5).animator().layers.push(AnimatorLayer::masked(["spine"]));
    stage.animator().layers[0].cross_fade("wave", 0.2);
    assert_eq!((stage.playing().state(), stage.playing().layer_state(0)), (Some("walk"), Some("wave")));
    stage.run(0.1).animator().play("wlak");
    assert_eq!(stage.playing().state(), Some("walk"));
    assert!(stage.settle().unwrap_err().to_string().contains("did you mean `walk`?"));
}

#[test]
fn asking_changes_nothing() {
    let hashes = [false, true].map(|asks| {
        let mut stage = Stage::new(Animator::new("walk"));
        stage.run(0.3);
        for clip in ["run", "walk"] {
            stage.animator().cross_fade(clip, 0.2);
            assert!(!asks || stage.playing().state() == Some(clip));
        }
        stage.run(0.1).world.state_hash().unwrap()
    });
    assert_eq!(hashes[0], hashes[1]);
}
