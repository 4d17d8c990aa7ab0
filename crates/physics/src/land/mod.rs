//! Terrain collision: a terrain's triangles and scattered solids, read directly from its heightmap.
//!
//! Queries, sweeps and characters use a [`Land`]. Rapier instead gets small meshes, built around awake bodies
//! (`tiles`). A `Land` is never kept between uses, because holding on to a heightmap would make each brush stroke copy
//! all of it.

mod contacts;
mod follow;
mod tiles;
mod unbury;

use std::cell::OnceCell;

use glam::{DAffine3, DMat3, DVec3, Quat, UVec2, Vec3, Vec3Swizzles};
use orogen_core::{Component, GameObject, Layer, World};
use orogen_terrain::{Instance, Placer, Region, Solid, Terrain, TerrainSurface, upright_turn};
use rapier3d::prelude::{Ball, Capsule, Cuboid, Pose};

pub(crate) use contacts::{GroundDispatcher, MERGED};
pub(crate) use tiles::Tiles;

use crate::frame::Frame;
use crate::query::Convex;
use crate::sim::{Source, capsule_size};

/// A box in a terrain's own space.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub min: DVec3,
    pub max: DVec3,
}

impl Span {
    pub fn grown(self, margin: DVec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }
}

/// A kind of scatter that has a collider.
pub(crate) struct SolidScatter {
    pub index: u8,
    pub placer: Placer,
    pub solid: Solid,
    /// How far an instance's collider can extend from its origin, in the terrain's local space.
    pub reach: DVec3,
}

/// An active terrain.
pub(crate) struct Land<'w> {
    pub object: GameObject,
    pub layer: Layer,
    pub terrain: &'w Terrain,
    pub surface: TerrainSurface,
    pub to_world: DAffine3,
    /// From the terrain's own space to simulation space, and back.
    pub to_simulation: DAffine3,
    pub to_local: DAffine3,
    is_mirrored: bool,
    growths: OnceCell<Vec<SolidScatter>>,
}

/// Whether a terrain's position and scale are within the limits of physics.
fn is_in_range(to_world: &DAffine3) -> bool {
    to_world.to_cols_array().iter().all(|part| part.abs() <= crate::FARTHEST.into())
}

impl<'w> Land<'w> {
    /// Returns the active terrains. `origin` is the origin of simulation space.
    pub fn all(world: &'w World, origin: DVec3) -> impl Iterator<Item = Self> {
        world.each::<Terrain>().filter_map(move |(object, terrain)| {
            let layer = world.object(object).filter(|me| me.is_active())?.layer();
            let (surface, to_world) = (terrain.surface(), Frame::of(world, object).matrix);
            let to_simulation = DAffine3 { translation: to_world.translation - origin, ..to_world };
            let to_local = to_simulation.inverse();
            let is_sound = is_in_range(&to_world)
                && to_local.is_finite()
                && surface.matrix().is_finite()
                && surface.step.xz().min_element() > 0.0;
            is_sound.then(|| Self {
                object,
                layer,
                terrain,
                surface,
                to_world,
                to_simulation,
                to_local,
                is_mirrored: to_world.matrix3.determinant() < 0.0,
                growths: OnceCell::new(),
            })
        })
    }

    pub fn source(&self, scatter: Option<u8>) -> Source {
        Source { collider: self.object, body: self.object, scatter }
    }

    /// Returns the length of a cell's shorter side in world space, in metres.
    pub fn cell(&self) -> f32 {
        let grid = (self.to_world * self.surface.matrix()).matrix3;
        grid.x_axis.length().min(grid.z_axis.length()) as f32
    }

    pub fn growths(&self) -> &[SolidScatter] {
        self.growths.get_or_init(|| {
            let scatter = self.terrain.scatter_in_use();
            let may_be_solid = scatter.iter().any(|kind| kind.collider.is_some() || kind.prop.is_some());
            let kinds = scatter.iter().zip(0..).filter(|(kind, _)| kind.density > 0.0);
            let growth = |(kind, index): (&orogen_terrain::Scatter, u8)| {
                let kind = kind.expanded();
                let solid = kind.collider?;
                let (wide, high) = match solid {
                    Solid::Capsule { radius, height } => (radius, height.max(2.0 * radius)),
                    Solid::Sphere { radius } => (radius, radius),
                    Solid::Box { size } => (0.5 * size[0].hypot(size[2]), size[1]),
                };
                let leans = kind.align.is_some_and(|align| align > 0.0);
                let metres = if leans { Vec3::splat(wide.hypot(high)) } else { Vec3::new(wide, high, wide) };
                let DMat3 { x_axis, y_axis, z_axis } = self.to_world.matrix3;
                let reach =
                    (metres * kind.scale[1]).as_dvec3() / DVec3::new(x_axis.length(), y_axis.length(), z_axis.length());
                Some(SolidScatter {
                    index,
                    placer: Placer::new(self.terrain, index.into(), &self.to_world),
                    solid,
                    reach,
                })
            };
            if may_be_solid && self.terrain.check().is_ok() { kinds.filter_map(growth).collect() } else { Vec::new() }
        })
    }

    /// Returns the local bounds of a box in simulation space.
    pub fn span(&self, center: DVec3, half: Vec3) -> Span {
        let center = self.to_local.transform_point3(center);
        Span { min: center, max: center }.grown(self.to_local.matrix3.abs() * half.as_dvec3())
    }

    /// The cells under a span, unless it is off the map or clear of the ground there.
    pub fn cells_under(&self, span: Span) -> Option<Region> {
        let [first, last] = [span.min, span.max].map(|corner| self.surface.in_samples(corner.xz()));
        let cells = self.surface.size() - 1;
        if !(last.min_element() >= 0.0 && first.cmple(cells.as_dvec2()).all()) {
            return None;
        }
        let [first, last] = [first, last].map(|at| at.as_uvec2().min(cells - 1));
        let ground = self.surface.bounds_around(Region { first, last });
        let ground = ground.grown(1e-6 * ground.min.y.abs().max(ground.max.y.abs()));
        (span.min.y <= ground.max.y.into() && span.max.y >= ground.min.y.into()).then_some(Region { first, last })
    }

    /// Returns the scatter sites whose instances would stand within a span.
    pub fn sites_under(&self, growth: &SolidScatter, span: Span) -> Region {
        let last = (self.surface.size() - 1).as_dvec2();
        let site = |at: DVec3| growth.placer.site_of(self.surface.in_samples(at.xz()).min(last)).as_uvec2();
        Region { first: site(span.min), last: site(span.max) }
    }

    /// Returns a sample's position in simulation space, relative to `origin`.
    #[inline]
    pub fn vertex(&self, sample: UVec2, origin: DVec3) -> Vec3 {
        (self.to_simulation.transform_point3(self.surface.vertex(sample)) - origin).as_vec3()
    }

    /// The samples of a cell's triangles, counter-clockwise from above.
    #[inline]
    pub fn triangles_of(&self, cell: UVec2) -> [[UVec2; 3]; 2] {
        TerrainSurface::corners_of(cell).map(|[a, b, c]| if self.is_mirrored { [a, c, b] } else { [a, b, c] })
    }

    /// Returns the colliders of the instances in `sites`, posed in simulation space relative to `origin`.
    pub fn solids(&self, growth: &SolidScatter, sites: Region, origin: DVec3) -> impl Iterator<Item = (Pose, Convex)> {
        let turn: Quat = upright_turn(&self.to_world);
        sites.samples().filter_map(|site| growth.placer.instance(site)).map(move |instance: Instance| {
            let (shape, middle) = match growth.solid {
                Solid::Capsule { radius, height } => {
                    let (radius, half) = capsule_size(radius, height, Vec3::splat(instance.scale));
                    (Convex::Capsule(Capsule::new_y(half, radius)), half + radius)
                }
                Solid::Sphere { radius } => (Convex::Ball(Ball::new(radius * instance.scale)), 0.0),
                Solid::Box { size } => {
                    let half = 0.5 * instance.scale * Vec3::from(size);
                    (Convex::Cuboid(Cuboid::new(half)), half.y)
                }
            };
            let foot = (self.to_simulation.transform_point3(instance.position.as_dvec3()) - origin).as_vec3();
            let rotation = turn * instance.rotation();
            (Pose::from_parts(foot + rotation * Vec3::Y * middle, rotation), shape)
        })
    }
}
