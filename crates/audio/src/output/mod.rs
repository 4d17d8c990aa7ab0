//! The output side: choosing which of the world's sounds get a voice in the mixer, and keeping those voices in sync.
//!
//! [`Output`] runs on a kira backend, which is either a sound device or the offline `recorder`. Each `voice` resamples,
//! filters and pans one clip. The mix then goes through the `reverb` and the `limiter`.

mod limiter;
mod recorder;
mod reverb;
mod voice;

use std::collections::BTreeMap;

use kira::backend::Backend;
use kira::command::{CommandWriter, command_writer_and_reader};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings};
use orogen_core::World;

pub(crate) use recorder::Recorder;

use limiter::Limiter;
use reverb::{BLOCK, Reverb, ReverbInput};
use voice::{Controls, Voice};

use crate::ear::Ear;
use crate::sounds::{Playing, SoundId, Sounds};
use crate::zone::Reverberation;

pub(crate) const MOST_VOICES: usize = 256;

/// The game thread's handle to a [`Voice`].
struct VoiceHandle {
    writer: CommandWriter<Controls>,
    sent: Controls,
    jumps: u32,
}

/// kira's mixer, on a device or offline.
///
/// A sound that is paused, out of range or over the voice limit has no voice, and costs the mixer nothing. When it is
/// audible again it gets a new voice, which starts at the position that the game's clock has reached.
pub(crate) struct Output<B: Backend> {
    pub manager: AudioManager<B>,
    voices: BTreeMap<SoundId, VoiceHandle>,
    reverb: CommandWriter<Reverberation>,
    reverb_input: ReverbInput,
    /// The audible sounds with their priority and loudness, kept so that a steady frame allocates nothing.
    audible: Vec<(SoundId, Controls, (i32, f32))>,
}

impl<B: Backend> Output<B> {
    /// −80 dB.
    const QUIETEST: f32 = 1e-4;
    /// How much louder a sound must be to take another's voice, so that equals don't take turns.
    const ADVANTAGE: f32 = 1.25;
    /// The highest playback speed. At this speed a stream takes 16 times its usual work to decode.
    const FASTEST: f64 = 16.0;

    pub fn new(backend_settings: B::Settings) -> Result<Self, B::Error> {
        let ((reverb, settings), reverb_input) = (command_writer_and_reader(), ReverbInput::new());
        // The capacity leaves room for voices that are fading out.
        let track = MainTrackBuilder::new()
            .sound_capacity(3 * MOST_VOICES)
            .with_built_effect(Box::new(Reverb::new(reverb_input.clone(), settings)))
            .with_built_effect(Box::new(Limiter::new()));
        let manager = AudioManager::new(AudioManagerSettings {
            capacities: Default::default(),
            main_track_builder: track,
            internal_buffer_size: BLOCK,
            backend_settings,
        })?;
        Ok(Self { manager, voices: BTreeMap::new(), reverb, reverb_input, audible: Vec::new() })
    }

    pub fn follow(&mut self, world: &World, sounds: &Sounds) {
        self.choose(world, sounds);
        self.voices.retain(|id, remote| {
            let is_chosen = self.audible.binary_search_by_key(id, |(id, ..)| *id).is_ok();
            let stays = is_chosen && sounds.playing[id].jumps == remote.jumps;
            if !stays && sounds.ended.binary_search(id).is_err() {
                remote.writer.write(Controls { stopped: true, ..remote.sent });
            }
            stays
        });
        for &(id, controls, _) in &self.audible {
            if let Some(remote) = self.voices.get_mut(&id) {
                if std::mem::replace(&mut remote.sent, controls) != controls {
                    remote.writer.write(controls);
                }
            } else {
                let sound = &sounds.playing[&id];
                // If the mixer is full, the next frame tries again.
                let voice = Voice::new(&sound.clip, sound.position, controls, self.reverb_input.clone());
                if let Ok(writer) = self.manager.play(voice) {
                    self.voices.insert(id, VoiceHandle { writer, sent: controls, jumps: sound.jumps });
                }
            }
        }
    }

    /// Fills `audible` with the sounds that get a voice, oldest first.
    fn choose(&mut self, world: &World, sounds: &Sounds) {
        self.audible.clear();
        let ear = Ear::of(world);
        let reverberation = Reverberation::at(world, ear.position);
        self.reverb.write(reverberation);
        for (&id, sound) in sounds.playing.iter().filter(|(_, sound)| !sound.paused) {
            let mut controls = controls(sound, sounds, &ear, reverberation.wet, world.time.scale());
            let loudness = controls.gains.left.max(controls.gains.right);
            if loudness >= Self::QUIETEST && controls.speed > 0.0 && controls.speed <= Self::FASTEST {
                let doppler = sound.place.map_or(1.0, |_| (sound.path.shift * sound.source.doppler).exp());
                controls.speed = (controls.speed * f64::from(doppler)).min(Self::FASTEST);
                let advantage =
                    if self.voices.contains_key(&id) && sound.source.looping { Self::ADVANTAGE } else { 1.0 };
                self.audible.push((id, controls, (sound.source.priority, loudness * advantage)));
            }
        }
        if self.audible.len() > sounds.voice_limit {
            // On a tie the newest wins, as a sound's beginning is missed more than its tail.
            self.audible.select_nth_unstable_by(sounds.voice_limit, |(a_id, _, a), (b_id, _, b)| {
                b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)).then(b_id.cmp(a_id))
            });
            self.audible.truncate(sounds.voice_limit);
            self.audible.sort_unstable_by_key(|(id, ..)| *id);
        }
    }
}

fn controls(sound: &Playing, sounds: &Sounds, ear: &Ear, wet: f32, time_scale: f32) -> Controls {
    /// The fraction of its volume that a sound loses behind a wall.
    const BLOCKED_LOSS: f32 = 0.6;

    let (source, bus) = (&sound.source, &sounds.buses.all[sound.bus]);
    let [left, right] = sound.place.map_or([1.0; 2], |place| ear.gains(source, place));
    let (muffling, wet) =
        sound.place.map_or((0.0, 0.0), |_| (sound.path.blockage * source.occlusion, wet * source.reverb));
    let gain = source.volume * sound.fade_gain() * bus.gain * (1.0 - BLOCKED_LOSS * muffling);
    Controls {
        gains: kira::Frame::new(left, right) * gain,
        to_reverb: wet * gain * left.hypot(right) * std::f32::consts::FRAC_1_SQRT_2,
        muffling,
        speed: f64::from(source.pitch) * if bus.real_time { 1.0 } else { time_scale.into() },
        mono: sound.place.is_some(),
        looping: source.looping,
        stopped: false,
    }
}
