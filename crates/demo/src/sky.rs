//! The time of day and the weather, which move on with each beacon, and the sounds that go with them.

use orogen::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{BEACONS, Progress, change};

/// The hour, the clouds' coverage and the rain, for each count of lit beacons.
const STAGES: [Vec3; BEACONS + 1] = [
    vec3(14.2, 0.3, 0.0),
    vec3(15.2, 0.34, 0.0),
    vec3(15.9, 0.4, 0.0),
    vec3(16.2, 0.8, 0.45),
    vec3(17.1, 0.3, 0.0),
    vec3(21.5, 0.08, 0.0),
];

/// Changes the environment from an afternoon, through a shower and dusk, to a starry night.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Sky {
    /// The current stage of the day, which moves gradually towards the count of lit beacons.
    stage: f32,
}

impl Sky {
    /// The seconds that the sky takes to advance by one stage.
    const PACE: f32 = 7.0;

    /// Returns the darkness, from 0 by day to 1 at night.
    pub fn darkness(world: &World) -> f32 {
        (world.environment().time_of_day.unwrap_or_default() - 16.2).clamp(0.0, 1.0)
    }

    /// Jumps to the stage that the progress calls for.
    pub fn skip(world: &mut World) {
        let stage = Progress::of(world).count() as f32;
        change(world, "sun", |sky: &mut Self| sky.stage = stage);
    }
}

impl Behaviour for Sky {
    fn start(&mut self, me: &mut Object) {
        self.late_update(me);
    }

    fn late_update(&mut self, me: &mut Object) {
        let most = me.time().delta() / Self::PACE;
        self.stage += (Progress::of(me.world).count() as f32 - self.stage).clamp(-most, most);
        let from = (self.stage as usize).min(BEACONS - 1);
        let [hour, coverage, rain] = STAGES[from].lerp(STAGES[from + 1], self.stage - from as f32).to_array();
        let environment = me.world.environment_mut();
        // In late October the sun sets where the valley opens, so that no mountain hides it early.
        (environment.time_of_day, environment.day_of_year, environment.rain) = (Some(hour), 300.0, rain);
        environment.clouds = Some(Clouds { coverage, ..Clouds::default() });

        let darkness = Self::darkness(me.world);
        for (name, volume) in
            [("birds", 0.5 * (1.0 - darkness - 2.0 * rain)), ("crickets", 0.4 * darkness), ("rain", rain)]
        {
            change(me.world, name, |source: &mut AudioSource| source.volume = volume.max(0.0));
        }
    }
}
