//! Deer that graze, roam, and flee from the hero.

use orogen::prelude::*;

use crate::art::chance;
use crate::{above_ground, place, trail};

/// The X and Z around which each herd roams, and its size.
const HERDS: [([f32; 2], u32); 3] = [([288.0, 1812.0], 4), ([404.0, 1740.0], 3), ([470.0, 1720.0], 4)];

#[derive(Clone)]
struct Deer {
    home: Vec2,
    /// The random seed, which is incremented at each roll.
    seed: u32,
    /// The seconds until the deer picks a new goal.
    wait: f32,
    clip: &'static str,
}

impl Deer {
    /// Distances from the hero, in metres. A deer flees within `FEAR`, looks up within `NOTICE`, and stops roaming
    /// beyond `UNSEEN`.
    const FEAR: f32 = 13.0;
    const NOTICE: f32 = 26.0;
    const UNSEEN: f32 = 110.0;

    fn roll(&mut self) -> f32 {
        self.seed += 1;
        chance(self.seed)
    }

    /// A dry place up to 18 m from a point.
    fn somewhere(&mut self, world: &World, near: Vec2) -> Option<Vec3> {
        let mut tries =
            (0..8).map(|_| near + Vec2::from_angle(self.roll() * std::f32::consts::TAU) * 18.0 * self.roll());
        tries.find_map(|at| Some(above_ground(world, at, 0.0)).filter(|it| it.y > 0.4))
    }
}

impl Behaviour for Deer {
    fn update(&mut self, me: &mut Object) {
        let Some(hero) = me.world.find("hero").and_then(|hero| me.world.object(hero)).map(|it| it.position()) else {
            return;
        };
        let (away, distance) = trail::level(me.position() - hero).normalize_and_length();
        let speed = me.get::<CharacterController>().map_or(0.0, |body| body.actual_velocity.length());
        let is_fleeing = me.get::<NavAgent>().is_some_and(|agent| agent.speed > 2.0);
        self.wait -= me.time().delta();
        let plan = match distance {
            ..Self::FEAR if !is_fleeing || self.wait < 0.0 => Some((trail::level(me.position()) + away * 32.0, 7.0)),
            Self::NOTICE..Self::UNSEEN if self.wait < 0.0 => Some((self.home, 1.0)),
            _ => None,
        };
        if let Some((near, speed)) = plan {
            let goal = self.somewhere(me.world, near).or_else(|| self.somewhere(me.world, self.home));
            self.wait = if speed > 2.0 { 3.0 } else { 14.0 + 16.0 * self.roll() };
            if let Some((agent, goal)) = me.get_mut::<NavAgent>().zip(goal) {
                agent.speed = speed;
                agent.go_to(goal);
            }
        }
        let clip = match speed {
            2.5.. => "run",
            0.3.. => "walk",
            _ if distance < Self::NOTICE => "watch",
            _ => "graze",
        };
        if std::mem::replace(&mut self.clip, clip) != clip {
            me.get_mut::<Animator>().into_iter().for_each(|animator| animator.cross_fade(clip, 0.35));
        }
    }
}

pub fn release(world: &mut World) -> Result {
    for (herd, (home, count)) in (0..).zip(HERDS) {
        for number in 0..count {
            let mut deer = Deer { home: home.into(), seed: 10_000 * (10 * herd + number), wait: 0.0, clip: "graze" };
            let Some(at) = deer.somewhere(world, deer.home) else { continue };
            deer.wait = 10.0 * deer.roll();
            let agent = NavAgent {
                speed: 1.0,
                turn_speed: 240.0,
                wade_depth: Some(0.4),
                prefers_roads: false,
                ..NavAgent::default()
            };
            let animator = Animator::new("graze").starting_at(5.0 * deer.roll());
            place(world, if number == 0 { "stag" } else { "hind" }, at, 360.0 * deer.roll())?
                .with(agent)
                .with(animator)
                .with(deer);
        }
    }
    Ok(())
}
