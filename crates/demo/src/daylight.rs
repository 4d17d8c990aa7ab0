//! The sun, which sinks a little with each beacon, and all that changes with it.

use orogen::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{BEACONS, Progress, change};

/// Turns its light from afternoon to dusk as the beacons are lit.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Daylight {
    /// From 0 in the afternoon to 1 at dusk.
    pub evening: f32,
}

impl Daylight {
    /// The seconds that it takes to catch up with one beacon.
    const PACE: f32 = 6.0;

    /// How far into the evening it is.
    pub fn of(world: &World) -> f32 {
        world.each::<Self>().next().map_or(0.0, |(_, daylight)| daylight.evening)
    }

    fn due(world: &World) -> f32 {
        Progress::of(world).count() as f32 / BEACONS as f32
    }

    /// Has it be the time that the progress calls for at once.
    pub fn skip(world: &mut World) {
        let evening = Self::due(world);
        change(world, "sun", |daylight: &mut Self| daylight.evening = evening);
    }
}

impl Behaviour for Daylight {
    fn start(&mut self, me: &mut Object) {
        self.late_update(me);
    }

    fn late_update(&mut self, me: &mut Object) {
        let most = me.time().delta() / (Self::PACE * BEACONS as f32);
        self.evening += (Self::due(me.world) - self.evening).clamp(-most, most);
        let evening = self.evening;
        // It sets where the valley opens to the south-west, so that no mountain hides it early.
        let (height, bearing) = (25.0 * (1.0 - evening).powf(1.6) - 0.9 * evening, -62.0 + 44.0 * evening);
        me.set_rotation(euler_degrees([-height, bearing, 0.0]));
        change(me.world, "birds", |source: &mut AudioSource| source.volume = 0.5 * (1.0 - 1.3 * evening).max(0.0));
        change(me.world, "crickets", |source: &mut AudioSource| source.volume = 0.4 * (2.0 * evening - 1.0).max(0.0));
    }
}
