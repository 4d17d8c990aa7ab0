//! Occlusion and the Doppler effect: walls muffle a sound, and motion shifts its pitch.
//!
//! This runs in every frame, with or without an output, so that physics gets the same queries in every run.

use glam::DVec3;
use orogen_core::{GameObject, SolidRay, World};

use crate::ear::Ear;
use crate::sounds::{SoundId, Sounds};

/// In metres a second.
const SPEED_OF_SOUND: f64 = 343.0;

#[derive(Default)]
pub(crate) struct Propagation {
    /// The sound that was last tested for occlusion.
    last: SoundId,
    /// The game's seconds since motion was last measured.
    stretch: f64,
    fixed_steps: u64,
}

impl Propagation {
    /// The occlusion tests in a frame: `RETESTS` for sounds that were tested before, and `FIRST_TESTS` for new ones.
    const RETESTS: usize = 8;
    const FIRST_TESTS: usize = 32;
    /// The time constants, in seconds, of smoothing the occlusion and the pitch.
    const BLOCKAGE_LAG: f32 = 0.08;
    const SHIFT_LAG: f32 = 0.03;
    const SHORTEST_STRETCH: f64 = 0.045;

    /// Tests the sounds that have just started or come into range, so that none starts unmuffled behind a wall.
    pub fn test_new_sounds(world: &mut World, sounds: &mut Sounds) {
        let (mut ear, mut left) = (None, Self::FIRST_TESTS);
        for sound in sounds.playing.values_mut() {
            let Some(place) = sound.place.filter(|_| sound.source.occlusion > 0.0) else { continue };
            let (ear, path) = (ear.get_or_insert_with(|| Ear::of(world)), &mut sound.path);
            if place.distance(ear.position) >= sound.source.range.into() {
                path.is_blocked = None;
            } else if path.is_blocked.is_none() {
                let is_blocked = left > 0 && is_blocked(world, ear, place, sound.object);
                (path.is_blocked, path.blockage, left) = (Some(is_blocked), is_blocked.into(), left.saturating_sub(1));
            }
        }
    }

    /// Updates occlusion and Doppler. Call this once at the end of each frame.
    pub fn advance(&mut self, world: &mut World, sounds: &mut Sounds) {
        if sounds.playing.values().all(|sound| sound.place.is_none()) {
            return;
        }
        let ear = Ear::of(world);
        self.retest_occlusion(world, sounds, &ear);
        Self::test_new_sounds(world, sounds);

        // An object that moves in fixed steps stands still between them, so an interval ends just after a fixed step.
        let time = &world.time;
        self.stretch += f64::from(time.delta());
        let has_stepped = std::mem::replace(&mut self.fixed_steps, time.fixed_step_count()) != time.fixed_step_count();
        let is_over = self.stretch >= Self::SHORTEST_STRETCH * if has_stepped { 1.0 } else { 4.0 };
        let stretch = is_over.then(|| std::mem::take(&mut self.stretch));
        let [to_blockage, to_shift] =
            [Self::BLOCKAGE_LAG, Self::SHIFT_LAG].map(|lag| 1.0 - (-time.unscaled_delta() / lag).exp());
        for sound in sounds.playing.values_mut() {
            let (Some(place), path) = (sound.place, &mut sound.path) else { continue };
            if let Some(seconds) = stretch
                && let Some(before) = path.ends.replace((place, ear.position))
            {
                let shift = shift(before, (place, ear.position), seconds).unwrap_or(path.shift);
                path.shifts = [path.shifts[1], path.shifts[2], shift];
            }
            let [a, b, c] = path.shifts;
            approach(&mut path.shift, a.min(b).max(a.max(b).min(c)), to_shift);
            approach(&mut path.blockage, (path.is_blocked == Some(true)).into(), to_blockage);
        }
    }

    /// Repeats the occlusion test for a few of the sounds in range, round robin.
    fn retest_occlusion(&mut self, world: &mut World, sounds: &mut Sounds, ear: &Ear) {
        let after = SoundId::from_bits(self.last.to_bits() + 1);
        let in_turn = sounds.playing.range(after..).chain(sounds.playing.range(..after));
        let mut due = in_turn.filter(|(_, it)| it.path.is_blocked.is_some() && it.source.occlusion > 0.0);
        for id in [(); Self::RETESTS].map(|()| due.next().map(|(id, _)| *id)).into_iter().flatten() {
            if let Some(sound) = sounds.playing.get_mut(&id) {
                sound.path.is_blocked = sound.place.map(|place| is_blocked(world, ear, place, sound.object));
            }
            self.last = id;
        }
    }
}

/// Moves a value towards a target, and snaps to it when close, so that a steady voice is sent no updates.
fn approach(value: &mut f32, target: f32, share: f32) {
    *value = if (target - *value).abs() < 1e-4 { target } else { *value + (target - *value) * share };
}

/// Returns the logarithm of the Doppler factor, for a source and a listener that moved between two pairs of positions.
/// A move faster than sound is a teleport, and gives `None`.
fn shift((source, listener): (DVec3, DVec3), now: (DVec3, DVec3), seconds: f64) -> Option<f32> {
    // Use distances and not velocities, so that circling a sound gives exactly no shift.
    let between = source.distance(now.1);
    let away = [between - source.distance(listener), now.0.distance(now.1) - between];
    let machs = away.map(|metres| metres / seconds / SPEED_OF_SOUND);
    let [of_listener, of_source] = machs.map(|mach| mach.clamp(-0.5, 0.5));
    machs.iter().all(|mach| mach.abs() < 1.0).then(|| ((1.0 - of_listener) / (1.0 + of_source)).ln() as f32)
}

fn is_blocked(world: &mut World, ear: &Ear, place: DVec3, source: GameObject) -> bool {
    /// The ray stops this many metres short, so that the object that a sound is in or on does not muffle it.
    const CLEARANCE: f32 = 0.5;
    /// A second ray is raised by this many metres. Sound bends over low obstacles, and both ends are often on the
    /// ground.
    const LIFT: f64 = 0.75;

    let way = (place - ear.position).as_vec3();
    let by = way.clamp_length_max((way.length() - CLEARANCE).max(0.0));
    let ray = |lift| SolidRay { from: ear.position + DVec3::Y * lift, by, ignore: [ear.object, source] };
    by.length() > 1e-3 && [0.0, LIFT].into_iter().all(|lift| world.cast_at_solids(ray(lift)).is_some())
}
