//! The time of a step while the mesh is being built, for one agent that crosses a wood and for many that are spread over it.

use std::time::Instant;

use glam::{Vec2, Vec3};
use orogen_core::{Result, Time, World};
use orogen_navigation::prelude::*;
use orogen_physics::prelude::CharacterController;
use orogen_terrain::{Ground, Prop, Scatter, Terrain};

fn main() -> Result {
    for (count, metres) in [(1, 500.0), (200, 60.0)] {
        let mut world = World::new();
        orogen_scene::register(&mut world);
        orogen_terrain::register(&mut world);
        orogen_physics::register(&mut world);
        orogen_navigation::register(&mut world);
        let land = Terrain::from_fn(1025, 1025, 1.0, |x, z| 4.0 * (x / 17.0).sin() * (z / 23.0).cos())?;
        world.spawn("land").with(Terrain { scatter: vec![Scatter::of_prop(Prop::Pine, 0.04)], ..land });
        for index in 0..count {
            let from = Vec2::from_angle(2.4 * index as f32) * 20.0 * (index as f32).sqrt() - Vec2::X * 50.0;
            let [from, to] = [from, from + Vec2::X * metres]
                .map(|at| Vec3::new(at.x, world.height_at(at.x, at.y).unwrap_or_default(), at.y));
            world.spawn("agent").at(from).with(NavAgent { destination: Some(to), ..NavAgent::default() });
        }
        // The first steps also generate the trees' models, and set up physics.
        (0..2).for_each(|_| world.step(Time::FRAME));

        let (mut times, mut set_out) = (Vec::new(), None);
        for frame in 0..1800 {
            let began = Instant::now();
            world.step(Time::FRAME);
            times.push(began.elapsed().as_secs_f64() * 1e3);
            let walks = |(_, body): (_, &CharacterController)| body.velocity.x != 0.0;
            set_out = set_out.or((2 * world.each().filter(|it| walks(*it)).count() > count).then_some(frame));
        }
        times.sort_by(f64::total_cmp);
        let (tiles, seconds) = (world.navigation_stats().builds, set_out.map_or(f64::NAN, |it| f64::from(it) / 60.0));
        let [median, slow, longest] = [900, 1782, 1799].map(|place| times[place]);
        println!(
            "{count} going {metres} m: {tiles} tiles, most set out after {seconds:.1} s; a step takes {median:.2} ms, {slow:.1} at p99 and {longest:.1} at most"
        );
    }
    Ok(())
}
