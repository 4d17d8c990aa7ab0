//! The solid things that characters walk on and around, as triangles. Navigation builds its mesh from these.

use std::hash::BuildHasher;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use orogen_core::{LayerMask, World};
use rapier3d::geometry::Cuboid;
use rustc_hash::FxBuildHasher;

use super::{Convex, Piece, QueryFilter, Space, SweptBox};
use crate::FARTHEST;
use crate::sim::{Hull, Kind, Simulation, Source};

/// A view of terrain, solid scatter and the colliders that do not give way to a character.
pub struct Scenery<'w> {
    space: Space<'w>,
    simulation: &'w Simulation,
    /// The X and Z bounds of each area of ground that has changed since the previous view.
    pub changed_ground: Vec<[DVec2; 2]>,
}

/// The geometry over a square of the map, relative to the square's centre.
#[derive(Default)]
pub struct SceneryShapes {
    /// The triangles, counter-clockwise as seen from the walkable side.
    pub triangles: Vec<[Vec3; 3]>,
    /// Each upright box, as its X and Z corners and its bottom and top. Triangles alone would leave it hollow.
    pub boxes: Vec<([Vec2; 4], [f32; 2])>,
    /// Whether there is anything but ground.
    pub has_objects: bool,
}

impl Scenery<'_> {
    /// Calls `look` with the world's current scenery.
    pub fn of<R>(world: &mut World, look: impl FnOnce(Scenery) -> R) -> R {
        let mut simulation = crate::sim::take_or_start(world);
        simulation.tiles.changed_ground.get_or_insert_default();
        simulation.follow_terrain(world);
        simulation.index_recent_colliders();
        let changed_ground = simulation.tiles.changed_ground.replace(Vec::new()).unwrap_or_default();
        let lands = simulation.lands(world);
        let space = Space::new(world, Some(&simulation), &lands);
        let result = look(Scenery { space, simulation: &simulation, changed_ground });
        world.set_global(simulation);
        result
    }

    /// The world that this is a view of.
    pub fn world(&self) -> &World {
        self.space.world
    }

    /// Whether a collider is an obstacle for navigation. A character would push a light body aside, and a moving body
    /// will soon be gone.
    fn stays(&self, source: Source) -> bool {
        const HEAVY: f32 = 40.0;
        const STILL: f32 = 0.2;

        self.simulation.body_on(source.body).map(|body| &self.simulation.bodies[body]).is_none_or(|body| {
            match body.kind {
                Kind::Character => false,
                Kind::Kinematic => true,
                Kind::Dynamic => body.settings.mass >= HEAVY && body.settings.velocity.length() < STILL,
            }
        })
    }

    fn column(&self, center: DVec3, half_side: f32) -> Option<SweptBox> {
        SweptBox::around(center - self.simulation.origin, Vec3::new(half_side, FARTHEST, half_side))
    }

    /// Returns a hash that changes when a collider over a square is added, removed, or moved by a few centimetres.
    pub fn fingerprint(&self, center: DVec2, half_side: f32, layers: LayerMask) -> u64 {
        let mut sum = 0u64;
        let Some(reach) = self.column(center.extend(0.0).xzy(), half_side) else { return sum };
        self.space.each_collider(&reach, layers.into(), &mut |_, pose, source| {
            if self.stays(source) {
                let place = (pose.translation * 20.0).round().as_ivec3();
                let turn = (glam::Vec4::from(pose.rotation) * 50.0).round().as_ivec4();
                let handle = self.simulation.collider_on(source.collider);
                sum = sum.wrapping_add(FxBuildHasher.hash_one((source.collider, handle, place, turn)));
            }
        });
        sum
    }

    /// Returns all the geometry above or below a square of the map.
    pub fn shapes(&self, center: DVec2, half_side: f32, layers: LayerMask) -> SceneryShapes {
        let mut shapes = SceneryShapes::default();
        let Some(reach) = self.column(center.extend(0.0).xzy(), half_side) else { return shapes };
        self.space.visit(&reach, QueryFilter::from(layers), &mut |piece| {
            if self.stays(piece.source) {
                let is_ground = self.space.lands.iter().any(|land| land.source(None) == piece.source);
                shapes.has_objects |= !is_ground;
                shapes.add(piece, half_side);
            }
            true
        });
        shapes
    }
}

impl SceneryShapes {
    fn add(&mut self, Piece { shape, mut pose, .. }: Piece, half_side: f32) {
        const SIDES: u32 = 10;

        if let Convex::Triangle(triangle) = shape {
            let [a, b, c] = triangle.vertices().map(|corner| pose * corner);
            return self.triangles.push(if (b - a).cross(c - a).y < 0.0 { [a, c, b] } else { [a, b, c] });
        }
        let shape = shape.as_shape();
        let (corners, triangles) = if let Some(&Cuboid { half_extents: mut half }) = shape.as_cuboid() {
            if (pose.rotation * Vec3::Y).y > 0.9999 {
                // A floor that is kilometres wide is cut down, as its corners are too far off to rasterize exactly.
                let (middle, near) =
                    (pose.inverse_transform_point(Vec3::ZERO), Vec3::new(2.0, FARTHEST, 2.0) * half_side);
                let [min, max] = [middle - near, middle + near].map(|corner| corner.clamp(-half, half));
                (pose, half) = (pose.prepend_translation(0.5 * (min + max)), 0.5 * (max - min));
                let corner = |[x, z]: [f32; 2]| (pose * (half * Vec3::new(x, 0.0, z))).xz();
                let heights = [-half.y, half.y].map(|height| pose.translation.y + height);
                self.boxes.push(([[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(corner), heights));
            }
            Cuboid::new(half).to_trimesh()
        } else {
            let round = shape.as_ball().map(|ball| ball.to_trimesh(SIDES, SIDES / 2));
            let round = round.or_else(|| Some(shape.as_capsule()?.to_trimesh(SIDES, 4)));
            round.or_else(|| shape.as_shape::<Hull>().map(Hull::triangles)).unwrap_or_default()
        };
        self.triangles.extend(triangles.into_iter().map(|it| it.map(|index| pose * corners[index as usize])));
    }
}
