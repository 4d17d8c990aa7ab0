use orogen_audio::prelude::*;
use orogen_core::{Behaviour, Handle, Object, Time};
use orogen_scene::Scenes;
use orogen_scene::prefab::Prefabs;

use crate::{SINE, amplitude, assert_at, assert_near, fixture, listen, settled, sine, world};

#[test]
fn a_source_stops_with_its_object_and_starts_again_with_it() {
    let mut world = world();
    let parent = world.spawn("").id();
    let radio = world.spawn("").child_of(parent).with(AudioSource::looping(sine(500.0, 1.0))).id();
    listen(&mut world, 6);
    assert_at(&world, radio, 0.1);
    world.object_mut(parent).unwrap().set_active(false);
    assert!(!world.is_playing(radio) && world.play_source(radio) == SoundId::NONE);
    assert_eq!(settled(&mut world).loudness(), [0.0; 2]);
    world.object_mut(parent).unwrap().set_active(true);
    assert_near(listen(&mut world, 12).loudness(), [SINE; 2], 1e-4);
    assert_at(&world, radio, 0.2);

    let copy = world.clone_object(radio).unwrap().id();
    world.destroy(radio);
    world.flush();
    let heir = world.spawn("in the same slot").id();
    assert_near(settled(&mut world).loudness(), [SINE; 2], 1e-4);
    assert_eq!([radio, heir, copy].map(|object| world.is_playing(object)), [false, false, true]);
    world.object_mut(copy).unwrap().remove::<AudioSource>();
    assert_eq!((settled(&mut world).loudness(), world.sound_count()), ([0.0; 2], 0));
}

#[test]
fn a_source_is_played_edited_and_stopped_by_code() {
    let mut world = world();
    let bell = world.spawn("").with(AudioSource { play_on_start: false, ..AudioSource::new(sine(500.0, 1.0)) }).id();
    let hushed = world.spawn("").with(AudioSource::new(sine(300.0, 1.0))).id();
    world.stop_sound(hushed, 0.0);
    assert_eq!(settled(&mut world).loudness(), [0.0; 2]);
    world.play_source(bell);
    listen(&mut world, 5);
    let source = world.get_mut::<AudioSource>(bell).unwrap();
    (source.volume, source.pitch) = (0.5, 2.0);
    assert_near(amplitude(&settled(&mut world), 1000.0), [0.125; 2], 1e-3);
    assert_at(&world, bell, 19.0 * Time::FRAME);
    world.get_mut::<AudioSource>(bell).unwrap().clip = Some(sine(700.0, 0.4));
    assert_near(amplitude(&settled(&mut world), 1400.0), [0.125; 2], 1e-3);
    listen(&mut world, 5);
    world.get_mut::<AudioSource>(bell).unwrap().volume = 1.0;
    listen(&mut world, 1);
    assert_eq!(world.sound_count(), 0, "an edit does not play a finished source again");
}

#[derive(Clone)]
struct Pop(Handle<AudioClip>);

impl Behaviour for Pop {
    fn on_destroy(&mut self, me: &mut Object) {
        let id = me.id();
        me.world.play_sound_on(&self.0, id);
    }
}

#[test]
fn a_one_shot_follows_its_object_and_outlives_it_but_a_loop_does_not() {
    let mut world = world();
    let bee = world.spawn("").with(Pop(sine(300.0, 1.0))).id();
    world.play_sound_on(sine(500.0, 1.0), bee);
    world.play_sound_on(AudioSource::looping(sine(800.0, 1.0)), bee);
    world.object_mut(bee).unwrap().set_position([0.0, 0.0, -10.0]);
    assert_near(amplitude(&settled(&mut world), 800.0), [0.05; 2], 1e-4);
    world.destroy(bee);
    let heard = settled(&mut world);
    assert_eq!([300.0, 500.0, 800.0].map(|hertz| (amplitude(&heard, hertz)[0] * 1000.0).round()), [50.0, 50.0, 0.0]);
}

#[test]
fn what_the_game_reads_is_the_same_whether_or_not_anything_is_heard() {
    let run = |is_heard: bool, frames: u32| {
        let mut world = orogen_core::World::new();
        orogen_audio::register(&mut world);
        if is_heard {
            world.record_sound(8000).unwrap();
        }
        let radio = world.spawn("").with(AudioSource::looping(sine(500.0, 0.3))).id();
        (0..frames).for_each(|_| world.step(1.0 / 45.0));
        assert_at(&world, radio, f64::from(frames) / 45.0 % 0.3);
        world.state_hash().unwrap()
    };
    assert_eq!(run(true, 50), run(false, 50));
    assert_ne!(run(false, 50), run(false, 51));
}

#[test]
fn sources_survive_saving_prefabs_and_reloading() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), world());
    world.assets.set_root(folder.path());
    let file = folder.path().join("새 소리.ogg");
    std::fs::copy(fixture("short.ogg"), &file).unwrap();
    let text = r#"{"version": 1, "objects": [
        {"components": {"audio_source": {"clip": "새 소리.OGG", "loop": true, "spatial": false, "bus": "birds"}}},
        {"components": {"audio_mixer": {"buses": {"birds": {"volume": 0.5, "parent": "ambience"}}}}}]}"#;
    world.add_scene_text(text).unwrap();
    world.spawn("made in code").with(AudioSource::looping(sine(1000.0, 0.1)));
    world.save_scene("saved.json").unwrap();

    let mut next = crate::world();
    next.assets.set_root(folder.path());
    next.spawn_prefab("saved.json").unwrap();
    let heard = listen(&mut next, 12);
    assert!(heard.samples().eq(listen(&mut world, 12).samples()));
    assert_near([amplitude(&heard, 440.0)[0], amplitude(&heard, 1000.0)[0]], [0.25; 2], 0.02);

    sine(2000.0, 1.0).get().save(folder.path().join("new.wav")).unwrap();
    std::fs::rename(folder.path().join("new.wav"), &file).unwrap();
    world.assets.reload(&file.canonicalize().unwrap()).unwrap();
    let heard = settled(&mut world);
    assert_near([amplitude(&heard, 440.0)[0], amplitude(&heard, 2000.0)[0]], [0.0, 0.125], 1e-3);
}
