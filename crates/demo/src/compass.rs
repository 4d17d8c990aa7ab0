//! The HUD of the walk: which beacons burn, and the way to the next.

use orogen::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Progress, change, set_active, trail};

/// Slides its HUD element along the top of the screen, to point towards the next beacon.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct Compass {}

/// Returns the angle from `heading` to the direction of `to`, in degrees to the right.
pub fn bearing(heading: f32, from: Vec2, to: Vec2) -> f32 {
    (heading - trail::heading_of(to - from) + 180.0).rem_euclid(360.0) - 180.0
}

impl Behaviour for Compass {
    fn start(&mut self, me: &mut Object) {
        self.late_update(me);
    }

    fn late_update(&mut self, me: &mut Object) {
        const POINTS_PER_DEGREE: f32 = 3.0;

        let progress = Progress::of(me.world);
        for (number, is_lit) in progress.lit.into_iter().enumerate() {
            let color = if is_lit { Color::hex(0xffb347) } else { Color::WHITE.with_alpha(0.3) };
            change(me.world, &format!("flame {}", number + 1), |image: &mut HudImage| image.color = color);
        }
        set_active(me.world, "help", progress.count() == 0 && progress.seconds < 12.0);
        let Some(goal) = progress.next().map(|next| trail::SITES[next]) else {
            return set_active(me.world, "compass", false);
        };
        let hero = me.world.find("hero").and_then(|hero| me.world.object(hero));
        let here = hero.map_or(progress.position, |hero| trail::level(hero.position()));
        let across = (bearing(progress.heading, here, goal).clamp(-60.0, 60.0) * POINTS_PER_DEGREE).round();
        me.get_mut::<HudRect>().into_iter().for_each(|rect| rect.offset = Some(vec2(across, -11.0)));
        change(me.world, "distance", |text: &mut HudText| text.text = format!("{:.0} m", goal.distance(here)));
    }
}
