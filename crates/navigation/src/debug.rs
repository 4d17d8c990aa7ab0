//! The debug view.

use glam::{DVec3, Vec3};
use orogen_core::World;
use orogen_scene::{Color, Scenes};
use orogen_terrain::Ground;

use crate::prelude::NavAgent;
use crate::system::Navigator;

const GROUND: Color = Color::rgb(0.1, 0.7, 1.0);
const ROAD: Color = Color::rgb(1.0, 1.0, 1.0);
const WATER: Color = Color::rgb(0.05, 0.1, 1.0);
const LINK: Color = Color::rgb(1.0, 0.2, 1.0);
const WAY: Color = Color::rgb(1.0, 0.8, 0.0);

pub(crate) fn draw(world: &mut World) {
    /// Lines are drawn `LIFT` metres above the ground, in segments of `PIECE` metres that follow it.
    const LIFT: f64 = 0.08;
    const PIECE: f64 = 1.5;

    let mut lines = std::mem::take(world.debug_lines());
    let lifted = |point: DVec3| {
        point.with_y(world.precise_height_at(point.x, point.z).map_or(point.y, |it| it.max(point.y)) + LIFT)
    };
    let mut line = |[from, to]: [DVec3; 2], color: Color| {
        let pieces = (from.distance(to) / PIECE).ceil().clamp(1.0, 64.0);
        let point = |piece: u32| -> Vec3 { (lifted(from.lerp(to, f64::from(piece) / pieces)) - from).as_vec3() };
        lines.relative_to(from, |lines| {
            (0..pieces as u32).for_each(|piece| lines.line(point(piece), point(piece + 1), color))
        });
    };
    if let Some(navigator) = world.global::<Navigator>() {
        for (edge, cost) in navigator.planners.iter().flat_map(|planner| planner.mesh.edges()) {
            line(edge, [ROAD, GROUND, WATER][(cost.total_cmp(&1.0) as i8 + 1) as usize]);
        }
        navigator.links.iter().for_each(|link| line(link.ends, LINK));
        for (object, _) in world.each::<NavAgent>().filter(|(_, agent)| !agent.arrived) {
            let Some((me, walker)) = world.object(object).zip(navigator.walkers.get(&object)) else { continue };
            walker.route.corners.iter().fold(me.precise_position(), |from, corner| {
                line([from, corner.point], WAY);
                corner.point
            });
        }
    }
    *world.debug_lines() = lines;
}
