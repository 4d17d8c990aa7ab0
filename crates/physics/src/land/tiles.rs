//! The pieces of terrain that rapier has, which are built only where bodies come near.

use std::collections::BTreeMap;

use glam::{UVec2, Vec3};
use orogen_core::{AssetWatcher, GameObject, World};
use orogen_terrain::Region;
use rapier3d::prelude::{ColliderHandle, Pose, RigidBodyHandle, SharedShape, TriMeshFlags};

use super::follow::Seen;
use super::{Growth, Land};
use crate::sim::{Kind, Simulation};

/// Along a side of a tile of ground.
const CELLS: u32 = 16;
/// Along a side of a tile of scatter.
const SITES: u32 = 8;
/// The most tiles of one kind that a body can have around it.
const MOST: u64 = 4096;

/// The terrain, the kind of scatter if it is not the ground, and the column and row.
type Key = (GameObject, Option<u8>, [u32; 2]);

pub(super) struct Tile {
    /// `None` if there is nothing solid in it.
    pub collider: Option<ColliderHandle>,
    /// Those of the terrain's samples that it was made from.
    pub samples: Region,
    /// The last in which a body was near.
    epoch: u32,
}

#[derive(Default)]
pub(crate) struct Tiles {
    pub(super) built: BTreeMap<Key, Tile>,
    pub(super) seen: BTreeMap<GameObject, Seen>,
    pub(super) watcher: AssetWatcher,
    /// The journal had something about a terrain.
    pub is_stale: bool,
    /// Bodies that were put somewhere since the last step, perhaps into the ground.
    pub arrivals: Vec<RigidBodyHandle>,
    /// When this goes up, every awake body asks for its tiles again.
    pub(super) epoch: u32,
}

impl Tiles {
    pub fn count(&self) -> usize {
        self.built.len()
    }
}

impl Simulation {
    /// Sees that all that can move in this step has ground wherever it may get to.
    pub fn build_tiles(&mut self, world: &mut World) {
        let Some(slack) = self.tiles.seen.values().map(|seen| (2.0 * seen.cell).min(1.0)).reduce(f32::min) else {
            return;
        };
        let delta = self.rapier.integration_parameters.dt;
        let mut wanted = Vec::new();
        for handle in self.rapier.islands.active_bodies().chain(self.disturbed.iter().copied()) {
            let Some(theirs) = self.rapier.bodies.get(handle).filter(|body| !body.is_fixed()) else { continue };
            let (body, mass) = (&mut self.bodies[handle], theirs.mass_properties());
            let (center, half) = if body.kind == Kind::Dynamic {
                let pull = theirs.user_force().length() * mass.local_mprops.inv_mass
                    + self.settings.gravity.length() * body.settings.gravity_scale.abs();
                let speed = (theirs.linvel().length() + pull * delta).min(crate::FASTEST);
                (theirs.center_of_mass(), mass.max_extent() + speed * delta + 0.5 * slack)
            } else if theirs.colliders().iter().any(|&part| self.rapier.colliders[part].is_sensor()) {
                (theirs.translation(), mass.max_extent() + theirs.local_center_of_mass().length())
            } else {
                continue;
            };
            let (covered, reach, epoch) = body.covered;
            if epoch != self.tiles.epoch || (center - covered).abs().max_element() + half > reach {
                body.covered = (center, half + slack, self.tiles.epoch);
                wanted.push((body.object, center, half + slack));
            }
        }
        let mut too_large = None;
        for land in Land::all(world).take_while(|_| !wanted.is_empty()) {
            for &(object, center, half) in &wanted {
                too_large = too_large.or((!self.cover(&land, center, half)).then_some(object));
            }
        }
        if let Some(object) = too_large {
            let message =
                "it is too large or too fast for a terrain this fine: it would meet over a million cells at once";
            crate::fail(world, object, "rigid_body", message);
        }
    }

    /// Builds the tiles in a cube, unless they are too many.
    fn cover(&mut self, land: &Land, center: Vec3, half: f32) -> bool {
        let span = land.span(center.as_dvec3(), Vec3::splat(half));
        let ground = land.cells_under(span).map(|cells| (None, cells, CELLS));
        let scatter = land.growths().iter().filter_map(|growth| {
            let span = span.grown(growth.reach);
            land.cells_under(span).map(|_| (Some(growth), land.sites_under(growth, span), SITES))
        });
        ground.into_iter().chain(scatter).all(|(growth, Region { first, last }, side)| {
            let tiles = Region { first: first / side, last: last / side };
            let are_few = tiles.size().as_u64vec2().element_product() <= MOST;
            tiles.samples().take_while(|_| are_few).for_each(|at| self.use_tile(land, growth, at));
            are_few
        })
    }

    fn use_tile(&mut self, land: &Land, growth: Option<&Growth>, at: UVec2) {
        let (scatter, epoch) = (growth.map(|growth| growth.index), self.tiles.epoch);
        let key = (land.object, scatter, at.into());
        if let Some(tile) = self.tiles.built.get_mut(&key) {
            return tile.epoch = epoch;
        }
        let (samples, shape) = growth.map_or_else(|| ground_tile(land, at), |growth| scatter_tile(land, growth, at));
        let groups = self.groups(land.layer);
        let collider = shape.map(|shape| self.insert_plain_shape(shape, groups, None, land.source(scatter)));
        // Queries read the terrain itself.
        collider.inspect(|&handle| self.rapier.colliders[handle].user_data = crate::query::UNSEEN);
        self.tiles.built.insert(key, Tile { collider, samples, epoch });
    }

    /// Frees the tiles that no body has asked for since the last call, and that none sleeps on.
    pub fn free_unused_tiles(&mut self) {
        let is_unused = |tile: &Tile| {
            tile.epoch != self.tiles.epoch
                && tile.collider.is_none_or(|handle| self.neighbours(handle).all(|body| !self.needs_tiles(body)))
        };
        let unused: Vec<_> = self.tiles.built.iter().filter(|(_, tile)| is_unused(tile)).map(|(key, _)| *key).collect();
        self.drop_tiles(unused);
    }

    fn needs_tiles(&self, body: RigidBodyHandle) -> bool {
        let theirs = &self.rapier.bodies[body];
        theirs.is_dynamic() || theirs.colliders().iter().any(|&part| self.rapier.colliders[part].is_sensor())
    }

    pub(super) fn drop_tiles(&mut self, keys: Vec<Key>) {
        for key in keys {
            if let Some(handle) = self.tiles.built.remove(&key).and_then(|tile| tile.collider) {
                self.remove_shape(handle);
            }
        }
        self.tiles.epoch = self.tiles.epoch.wrapping_add(1);
    }
}

/// A mesh, as a heightfield can be neither sheared nor mirrored, and trips what slides over its rim.
fn ground_tile(land: &Land, at: UVec2) -> (Region, Option<(Pose, SharedShape)>) {
    // Tiles overlap by a cell, so that each edge lies inside one, which knows both of its sides.
    let cells = Region { first: at * CELLS, last: ((at + 1) * CELLS).min(land.surface.heightmap.size() - 2) };
    let samples = Region { last: cells.last + 1, ..cells };
    let origin = land.vertex((samples.first + samples.last) / 2, Vec3::ZERO);
    let index = |sample: UVec2| (sample - samples.first).dot(UVec2::new(1, samples.size().x));
    let vertices = samples.samples().map(|sample| land.vertex(sample, origin)).collect();
    let triangles = land.triangles(cells).map(|corners| corners.map(index)).collect();
    let shape = SharedShape::trimesh_with_flags(vertices, triangles, TriMeshFlags::FIX_INTERNAL_EDGES).ok();
    (samples, shape.map(|shape| (Pose::from_translation(origin), shape)))
}

fn scatter_tile(land: &Land, growth: &Growth, at: UVec2) -> (Region, Option<(Pose, SharedShape)>) {
    let sites = Region { first: at * SITES, last: at * SITES + SITES - 1 };
    let cells_per_site = f64::from(growth.placer.spacing()) / glam::dvec2(land.surface.step.x, land.surface.step.z);
    let [first, last] = [sites.first, sites.last + 1].map(|site| (site.as_dvec2() * cells_per_site).as_uvec2());
    let origin = land.vertex(first.min(land.surface.heightmap.size() - 1), Vec3::ZERO);
    let solids: Vec<_> = land.solids(growth, sites, origin).map(|(pose, shape)| (pose, shape.shared())).collect();
    // The rules look at slopes, which reach past the samples below it.
    let samples = Region { first, last }.grown(3);
    (samples, (!solids.is_empty()).then(|| (Pose::from_translation(origin), SharedShape::compound(solids))))
}
