//! An agent crossing a link. It moves by its controller's velocity, as it does on foot, so obstacles stop it.

use glam::{DVec3, Vec3, Vec3Swizzles};
use orogen_core::GameObject;

use crate::prelude::NavLinkKind;

pub(crate) struct Crossing {
    pub link: GameObject,
    kind: NavLinkKind,
    ends: [DVec3; 2],
    /// The seconds so far, out of `duration`.
    time: f64,
    duration: f64,
}

/// The height in metres by which an agent clears the higher end.
const CLEARANCE: f64 = 0.15;
const GRAVITY: f64 = 9.81;

impl Crossing {
    pub fn new((link, kind): (GameObject, NavLinkKind), ends: [DVec3; 2], speed: f32) -> Self {
        let mut crossing = Self { link, kind, ends, time: 0.0, duration: 0.0 };
        crossing.duration = match kind {
            NavLinkKind::Jump => crossing.jump_times().iter().sum(),
            NavLinkKind::Ladder => {
                crossing.rungs().windows(2).map(|it| it[0].distance(it[1])).sum::<f64>()
                    / f64::from(0.5 * speed.max(0.1))
            }
        };
        crossing
    }

    /// The seconds up to the top of a jump, and down from there.
    fn jump_times(&self) -> [f64; 2] {
        let [from, to] = self.ends;
        let top = from.y.max(to.y) + 3.0 * CLEARANCE + 0.15 * from.xz().distance(to.xz());
        self.ends.map(|end| (2.0 * (top - end.y) / GRAVITY).sqrt())
    }

    fn rungs(&self) -> [DVec3; 4] {
        let [from, to] = self.ends;
        let top = from.y.max(to.y) + CLEARANCE;
        [from, from.with_y(top), to.with_y(top), to]
    }

    fn point(&self) -> DVec3 {
        let ([from, to], share) = (self.ends, self.time / self.duration);
        if self.kind == NavLinkKind::Jump {
            // In an upward jump, the agent gains its height before it reaches the wall.
            let along = if to.y > from.y + 1.0 { share * share } else { share };
            return from
                .lerp(to, along)
                .with_y(from.y + GRAVITY * self.time * (self.jump_times()[0] - 0.5 * self.time));
        }
        let rungs = self.rungs();
        let mut left = share * rungs.windows(2).map(|it| it[0].distance(it[1])).sum::<f64>();
        rungs.into_iter().skip(1).fold(from, |at, next| {
            let moved = at.move_towards(next, left.max(0.0));
            left -= at.distance(next);
            moved
        })
    }

    /// Returns the velocity for the next step, or `None` when the agent is across.
    pub fn advance(&mut self, position: DVec3, delta: f32) -> Option<Vec3> {
        /// The speed limit in metres a second, for an agent that was held up and is catching up.
        const FASTEST: f32 = 30.0;

        (self.time < self.duration).then(|| {
            self.time = (self.time + f64::from(delta)).min(self.duration);
            ((self.point() - position).as_vec3() / delta).clamp_length_max(FASTEST)
        })
    }
}
