//! Terrain tiles: the parts of a terrain that rapier has as colliders. They are built only near bodies.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, UVec2, Vec3};
use orogen_core::{AssetWatcher, GameObject, World};
use orogen_terrain::Region;
use rapier3d::prelude::{ColliderHandle, Pose, RigidBodyHandle, SharedShape};

use super::follow::TerrainSnapshot;
use super::{Land, SolidScatter};
use crate::query::HIDDEN_FROM_QUERIES;
use crate::sim::Simulation;

/// The cells along a side of a ground tile.
const CELLS: u32 = 16;
/// The sites along a side of a scatter tile.
const SITES: u32 = 8;
/// The most tiles of one kind that a body can have around it.
const MOST: u64 = 4096;

const TOO_LARGE: &str =
    "it is too large or too fast for a terrain this fine: it would meet over a million cells at once";

/// The terrain, the kind of scatter if it is not the ground, and the column and row.
type Key = (GameObject, Option<u8>, [u32; 2]);

pub(super) struct Tile {
    /// `None` if there is nothing solid in it.
    pub collider: Option<ColliderHandle>,
    /// The terrain samples that the tile was built from.
    pub samples: Region,
    /// The last epoch in which a body was near.
    epoch: u32,
}

#[derive(Default)]
pub(crate) struct Tiles {
    pub(super) built: BTreeMap<Key, Tile>,
    pub(super) seen: BTreeMap<GameObject, TerrainSnapshot>,
    pub(super) watcher: AssetWatcher,
    /// Whether a terrain may have changed since the tiles were checked.
    pub is_stale: bool,
    /// Bodies that were put somewhere since the last step, perhaps into the ground.
    pub arrivals: Vec<RigidBodyHandle>,
    /// The X and Z bounds of each area of changed ground. `None` until navigation asks for them.
    pub changed_ground: Option<Vec<[DVec2; 2]>>,
    /// The version of the roads and rivers when the terrains were last checked.
    pub(super) earthworks_version: u64,
    /// When this goes up, every awake body asks for its tiles again.
    pub(super) epoch: u32,
}

impl Tiles {
    /// Makes every awake body request its tiles again.
    pub fn renew(&mut self) {
        self.epoch = self.epoch.wrapping_add(1);
    }

    pub(super) fn note_change(&mut self, corners: [DVec2; 2]) {
        /// The list may have no reader left, so beyond this length its areas are merged into one.
        const MOST: usize = 256;

        let Some(changed) = &mut self.changed_ground else { return };
        changed.push(corners);
        if changed.len() > MOST {
            *changed = vec![changed.iter().fold(corners, |[low, high], it| [low.min(it[0]), high.max(it[1])])];
        }
    }

    pub fn has_terrain(&self, object: GameObject) -> bool {
        self.seen.contains_key(&object)
    }

    pub fn count(&self) -> usize {
        self.built.len()
    }
}

/// Returns the margin of ground, in metres, that is built beyond what a body needs, so that it need not ask in each
/// step.
fn slack(cell: f32) -> f32 {
    (2.0 * cell).min(1.0)
}

impl Land<'_> {
    /// Returns the tiles of ground and of each kind of scatter that intersect a cube. `None` if there are too many.
    fn tiles_in(&self, center: Vec3, half: f32) -> Option<Vec<(Option<&SolidScatter>, Region)>> {
        let span = self.span(center.as_dvec3(), Vec3::splat(half));
        let ground = self.cells_under(span).map(|cells| (None, cells, CELLS));
        let scatter = self.growths().iter().filter_map(|growth| {
            let span = span.grown(growth.reach);
            self.cells_under(span).map(|_| (Some(growth), self.sites_under(growth, span), SITES))
        });
        let tiles = ground.into_iter().chain(scatter).map(|(growth, Region { first, last }, side)| {
            let tiles = Region { first: first / side, last: last / side };
            (tiles.size().as_u64vec2().element_product() <= MOST).then_some((growth, tiles))
        });
        tiles.collect()
    }
}

impl Simulation {
    /// Builds tiles wherever an awake body may get to in this step.
    pub fn build_tiles(&mut self, world: &mut World) {
        let Some(slack) = self.tiles.seen.values().map(|seen| slack(seen.cell)).reduce(f32::min) else { return };
        let mut wanted = Vec::new();
        for handle in self.rapier.islands.active_bodies().chain(self.disturbed.iter().copied()) {
            let Some((center, half)) = self.range_of(handle, slack) else { continue };
            let body = &mut self.bodies[handle];
            let (covered, reach, epoch) = body.covered;
            if epoch != self.tiles.epoch || (center - covered).abs().max_element() + half > reach {
                body.covered = (center, half + slack, self.tiles.epoch);
                wanted.push((body.object, center, half + slack));
            }
        }
        let mut too_large = None;
        for land in Land::all(world, self.origin).take_while(|_| !wanted.is_empty()) {
            for &(object, center, half) in &wanted {
                let tiles = land.tiles_in(center, half);
                too_large = too_large.or(tiles.is_none().then_some(object));
                for (growth, region) in tiles.into_iter().flatten() {
                    region.samples().for_each(|at| self.use_tile(&land, growth, at));
                }
            }
        }
        too_large.inspect(|&object| crate::fail(world, object, "rigid_body", TOO_LARGE));
    }

    /// Reports the terrain errors that the next step would report, without changing anything.
    pub fn check_tiles(&self, world: &mut World) {
        if self.bodies.len() > 0 {
            super::follow::check_terrains(world);
        }
        let lands = self.lands(world);
        let Some(slack) = lands.iter().map(|land| slack(land.cell())).reduce(f32::min) else { return };
        let is_too_large = |&handle: &RigidBodyHandle| {
            let range = self.range_of(handle, slack);
            range.is_some_and(|(center, half)| lands.iter().any(|land| land.tiles_in(center, half + slack).is_none()))
        };
        let too_large = self.rapier.bodies.iter().map(|(handle, _)| handle).find(is_too_large);
        too_large.inspect(|&handle| crate::fail(world, self.bodies[handle].object, "rigid_body", TOO_LARGE));
    }

    /// Returns the centre and half-size of a cube that a dynamic body stays within during the next step.
    fn range_of(&self, handle: RigidBodyHandle, slack: f32) -> Option<(Vec3, f32)> {
        let theirs = self.rapier.bodies.get(handle).filter(|body| body.is_dynamic())?;
        let (mass, delta) = (theirs.mass_properties(), self.rapier.integration_parameters.dt);
        let pull = theirs.user_force().length() * mass.local_mprops.inv_mass
            + self.settings.gravity.length() * self.bodies[handle].settings.gravity_scale.abs();
        let speed = (theirs.linvel().length() + pull * delta).min(crate::FASTEST);
        Some((theirs.center_of_mass(), mass.max_extent() + speed * delta + 0.5 * slack))
    }

    fn use_tile(&mut self, land: &Land, growth: Option<&SolidScatter>, at: UVec2) {
        let (scatter, epoch) = (growth.map(|growth| growth.index), self.tiles.epoch);
        let key = (land.object, scatter, at.into());
        if let Some(tile) = self.tiles.built.get_mut(&key) {
            return tile.epoch = epoch;
        }
        let (samples, shape) = growth.map_or_else(|| ground_tile(land, at), |growth| scatter_tile(land, growth, at));
        let groups = self.groups(land.layer);
        // Queries read the terrain itself.
        let builder = shape.map(|shape| Self::plain_collider(shape, groups).user_data(HIDDEN_FROM_QUERIES));
        let collider = builder.map(|builder| self.insert_shape(builder, None, land.source(scatter)));
        self.tiles.built.insert(key, Tile { collider, samples, epoch });
    }

    /// Frees the tiles that no body has requested since the last call, and that no body sleeps on.
    pub fn free_unused_tiles(&mut self) {
        let is_unused = |tile: &Tile| {
            tile.epoch != self.tiles.epoch
                && tile
                    .collider
                    .is_none_or(|handle| self.neighbours(handle).all(|body| !self.rapier.bodies[body].is_dynamic()))
        };
        let unused: Vec<_> = self.tiles.built.iter().filter(|(_, tile)| is_unused(tile)).map(|(key, _)| *key).collect();
        self.drop_tiles(unused);
    }

    pub(super) fn drop_tiles(&mut self, keys: Vec<Key>) {
        for key in keys {
            if let Some(handle) = self.tiles.built.remove(&key).and_then(|tile| tile.collider) {
                self.remove_shape(handle);
            }
        }
        self.tiles.renew();
    }
}

/// Builds a ground tile as a triangle mesh. A heightfield cannot be sheared or mirrored, and trips bodies that slide
/// over its border.
fn ground_tile(land: &Land, at: UVec2) -> (Region, Option<(Pose, SharedShape)>) {
    // Tiles overlap by a cell, so that every edge is an internal edge of some tile, which has both of its triangles.
    let cells = Region { first: at * CELLS, last: ((at + 1) * CELLS).min(land.surface.size() - 2) };
    let samples = Region { last: cells.last + 1, ..cells };
    let origin = land.vertex((samples.first + samples.last) / 2, DVec3::ZERO);
    let index = |sample: UVec2| (sample - samples.first).dot(UVec2::new(1, samples.size().x));
    let vertices = samples.samples().map(|sample| land.vertex(sample, origin.as_dvec3())).collect();
    let solid = cells.samples().filter(|cell| !land.surface.is_hole(*cell));
    let triangles = solid.flat_map(|cell| land.triangles_of(cell)).map(|corners| corners.map(index)).collect();
    let shape = SharedShape::trimesh_with_flags(vertices, triangles, super::contacts::GROUND).ok();
    (samples, shape.map(|shape| (Pose::from_translation(origin), shape)))
}

fn scatter_tile(land: &Land, growth: &SolidScatter, at: UVec2) -> (Region, Option<(Pose, SharedShape)>) {
    let sites = Region { first: at * SITES, last: at * SITES + SITES - 1 };
    let [first, last] = [sites.first, sites.last + 1].map(|site| growth.placer.sample_of(site.as_dvec2()).as_uvec2());
    let origin = land.vertex(first.min(land.surface.size() - 1), DVec3::ZERO);
    let solids: Vec<_> =
        land.solids(growth, sites, origin.as_dvec3()).map(|(pose, shape)| (pose, shape.shared())).collect();
    let samples = Region { first, last }.grown(growth.placer.reach());
    (samples, (!solids.is_empty()).then(|| (Pose::from_translation(origin), SharedShape::compound(solids))))
}
