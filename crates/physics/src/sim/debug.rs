//! Debug outlines of colliders and joints.

use glam::Vec3;
use orogen_core::World;
use orogen_scene::{Color, DebugLines, Scenes};
use rapier3d::pipeline::{DebugColor, DebugRenderBackend, DebugRenderMode, DebugRenderObject, DebugRenderPipeline};
use rapier3d::prelude::RigidBodySet;

use super::{Simulation, simulation};

struct LineBackend<'a> {
    lines: &'a mut DebugLines,
    bodies: &'a RigidBodySet,
}

impl DebugRenderBackend for LineBackend<'_> {
    fn draw_line(&mut self, object: DebugRenderObject, from: Vec3, to: Vec3, _: DebugColor) {
        let color = match object {
            DebugRenderObject::Collider(_, collider) if collider.is_sensor() => 0xffd83d,
            DebugRenderObject::Collider(_, collider) => match collider.parent().map(|body| &self.bodies[body]) {
                None => 0x5be37d,
                Some(body) if body.is_kinematic() => 0xe070ff,
                Some(body) if body.is_sleeping() => 0x58a6ff,
                Some(_) => 0xff7a33,
            },
            _ => 0xffffff,
        };
        self.lines.line(from, to, Color::hex(color));
    }
}

/// Draws the simulation as the last fixed step left it. Syncing with the world here could break determinism.
pub(crate) fn draw(world: &mut World) {
    let mut lines = std::mem::take(world.debug_lines());
    if let Some(Simulation { rapier, origin, .. }) = simulation(world) {
        lines.relative_to(*origin, |lines| {
            let pen = &mut LineBackend { lines, bodies: &rapier.bodies };
            let mut outliner = DebugRenderPipeline::new(
                Default::default(),
                DebugRenderMode::COLLIDER_SHAPES | DebugRenderMode::JOINTS,
            );
            outliner.render_colliders(pen, &rapier.bodies, &rapier.colliders);
            outliner.render_joints(pen, &rapier.bodies, &rapier.impulse_joints, &rapier.multibody_joints);
        });
    }
    *world.debug_lines() = lines;
}
