//! Invalidating tiles when a terrain is sculpted, gets holes or moves.

use glam::{DAffine3, DVec2, UVec2, Vec3Swizzles};
use orogen_core::{AssetWatcher, World};
use orogen_scene::Aabb;
use orogen_terrain::{Region, Revision, Solid, Sources, Splines, Terrain};
use rapier3d::prelude::{InteractionGroups, RigidBodyHandle};

use super::{Land, is_in_range};
use crate::frame::Frame;
use crate::sim::Simulation;

const EVERYWHERE: [DVec2; 2] = [DVec2::MIN, DVec2::MAX];

/// A snapshot of the state of a terrain from which its tiles were built.
pub(super) struct TerrainSnapshot {
    /// The terrain's world matrix, its grid's matrix, its size and its collision groups.
    siting: (DAffine3, DAffine3, UVec2, InteractionGroups),
    heights: Revision,
    holes: Option<Revision>,
    growths: Vec<(u8, Solid, Sources)>,
    /// The length of a cell's shorter side in world space, in metres.
    pub cell: f32,
}

impl TerrainSnapshot {
    fn new(land: &Land, groups: InteractionGroups, watcher: &AssetWatcher) -> Self {
        let (terrain, surface) = (land.terrain, &land.surface);
        watcher.watch(&terrain.heightmap);
        terrain.edits.iter().for_each(|edits| watcher.watch(edits));
        let masks = terrain.scatter.iter().map(|kind| &kind.mask).chain(terrain.layers.iter().map(|layer| &layer.map));
        masks.chain([&terrain.holes]).flatten().for_each(|mask| watcher.watch(mask));
        Self {
            siting: (land.to_world, surface.matrix(), surface.size(), groups),
            heights: surface.revision(),
            holes: surface.holes.as_ref().map(|holes| holes.revision()),
            growths: land
                .growths()
                .iter()
                .map(|growth| (growth.index, growth.solid, growth.placer.sources()))
                .collect(),
            cell: land.cell(),
        }
    }

    /// Returns the regions of samples that changed between this snapshot and `now`, which is of `land`. `None` means
    /// all.
    fn changes(&self, now: &Self, land: &Land) -> Option<Vec<Region>> {
        let kinds = |seen: &Self| seen.growths.iter().map(|(index, solid, _)| (*index, *solid)).collect::<Vec<_>>();
        let mut changed = land
            .surface
            .changed_since(self.heights)
            .filter(|_| self.siting == now.siting && kinds(self) == kinds(now))?;
        if self.holes != now.holes {
            let holes = land.surface.holes.as_ref()?;
            changed.extend(
                holes.changed_since(self.holes?)?.into_iter().map(|region| land.surface.under_mask(region, holes)),
            );
        }
        for (growth, (.., sources)) in land.growths().iter().zip(&self.growths) {
            changed.extend(growth.placer.changed_since(sources)?);
        }
        changed.dedup();
        Some(changed)
    }
}

impl Simulation {
    /// Drops the tiles that are out of date, and lifts what has ended up in the ground.
    pub fn follow_terrain(&mut self, world: &mut World) {
        let is_edited = !self.tiles.seen.is_empty() && !self.tiles.watcher.take().is_empty();
        let version = world.earthworks_version();
        self.tiles.is_stale |= is_edited | (std::mem::replace(&mut self.tiles.earthworks_version, version) != version);
        let mut bodies = std::mem::take(&mut self.tiles.arrivals);
        if self.tiles.is_stale && (self.bodies.len() > 0 || self.tiles.changed_ground.is_some()) {
            check_terrains(world);
            self.index_recent_colliders();
            let changed = self.refresh_lands(world);
            for &body in &changed {
                // A trigger that a body carries may have entered or left the ground.
                if self.rapier.bodies[body].colliders().iter().any(|&part| self.rapier.colliders[part].is_sensor()) {
                    self.moved(body);
                }
            }
            bodies.extend(changed);
        }
        bodies.retain(|&handle| !self.tiles.seen.is_empty() && self.rapier.bodies.contains(handle));
        bodies.sort_unstable_by_key(|handle| handle.into_raw_parts());
        bodies.dedup();
        if !bodies.is_empty() {
            self.unbury(world, &bodies);
        }
    }

    /// Drops outdated tiles, and returns the bodies that are above or below changed ground.
    fn refresh_lands(&mut self, world: &World) -> Vec<RigidBodyHandle> {
        (self.tiles.is_stale, self.environment_version) = (false, self.environment_version + 1);
        let (mut before, mut outdated, mut bodies) = (std::mem::take(&mut self.tiles.seen), Vec::new(), Vec::new());
        for land in Land::all(world, self.origin) {
            let now = TerrainSnapshot::new(&land, self.groups(land.layer), &self.tiles.watcher);
            let whole = || vec![Region::of_size(land.surface.size())];
            let changes = before.remove(&land.object).map(|seen| seen.changes(&now, &land));
            let is_replaced = changes == Some(None);
            let tiles = self.tiles.built.iter().filter(|((terrain, ..), _)| *terrain == land.object);
            let is_outdated =
                |samples: Region| changes.iter().flatten().flatten().any(|region| region.overlaps(samples));
            outdated.extend(tiles.filter(|(_, tile)| is_replaced || is_outdated(tile.samples)).map(|(key, _)| *key));
            if changes.is_none() {
                self.tiles.note_change(EVERYWHERE);
            }
            for region in changes.map(|regions| regions.unwrap_or_else(whole)).unwrap_or_default() {
                let [a, b] = [region.first, region.last + 1].map(|sample| land.surface.place(sample, 0.0).as_vec3());
                let column = Aabb::new(a.with_y(-crate::FARTHEST), b.with_y(crate::FARTHEST));
                let column = column.transformed(&land.to_simulation.as_affine3a());
                let corners = [column.min, column.max].map(|corner| (corner.as_dvec3() + self.origin).xz());
                self.tiles.note_change(if is_replaced { EVERYWHERE } else { corners });
                let column = rapier3d::geometry::Aabb::new(column.min.into(), column.max.into());
                bodies.extend(self.bodies_in(column));
            }
            self.tiles.seen.insert(land.object, now);
        }
        outdated.extend(self.tiles.built.keys().filter(|(terrain, ..)| before.contains_key(terrain)));
        if !before.is_empty() {
            self.tiles.note_change(EVERYWHERE);
        }
        self.drop_tiles(outdated);
        bodies
    }
}

/// Reports the active terrains that physics leaves out because they are too far away or too large.
pub(crate) fn check_terrains(world: &mut World) {
    let is_out = |&object: &_| {
        world.object(object).is_some_and(|me| me.is_active()) && !is_in_range(&Frame::of(world, object).matrix)
    };
    for object in world.each::<Terrain>().map(|(object, _)| object).filter(is_out).collect::<Vec<_>>() {
        crate::fail(world, object, "terrain", crate::OUT_OF_RANGE);
    }
}
