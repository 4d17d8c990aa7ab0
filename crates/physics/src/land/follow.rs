//! Keeping up with sculpting, holes and moved terrain, and keeping bodies out of the ground.

use glam::{DAffine3, UVec2, Vec3};
use orogen_core::{AssetWatcher, World};
use orogen_scene::Aabb;
use orogen_terrain::{Ground, Region, Revision, Solid, Sources};
use rapier3d::prelude::{InteractionGroups, RigidBodyHandle};

use super::Land;
use crate::frame;
use crate::prelude::*;
use crate::query::Space;
use crate::sim::{Kind, Simulation};

/// A terrain as its tiles were made from it.
pub(super) struct Seen {
    /// Its matrix, that of its grid, its size and its layer.
    siting: (DAffine3, DAffine3, UVec2, InteractionGroups),
    heights: Revision,
    holes: Option<Revision>,
    growths: Vec<(u8, Solid, Sources)>,
    /// The metres along the shorter side of a cell, in the world.
    pub cell: f32,
}

impl Seen {
    fn new(land: &Land, groups: InteractionGroups, watcher: &AssetWatcher) -> Self {
        let (terrain, surface) = (land.terrain, &land.surface);
        watcher.watch(&terrain.heightmap);
        let masks = terrain.scatter.iter().map(|kind| &kind.mask).chain(terrain.layers.iter().map(|layer| &layer.map));
        masks.chain([&terrain.holes]).flatten().for_each(|mask| watcher.watch(mask));
        let grid = (land.to_world * surface.matrix()).matrix3;
        Self {
            siting: (land.to_world, surface.matrix(), surface.heightmap.size(), groups),
            heights: surface.heightmap.revision(),
            holes: surface.holes.as_ref().map(|holes| holes.revision()),
            growths: land
                .growths()
                .iter()
                .map(|growth| (growth.index, growth.solid, growth.placer.sources()))
                .collect(),
            cell: grid.x_axis.length().min(grid.z_axis.length()) as f32,
        }
    }

    /// The samples in which `land`, which is seen as `now`, may differ from this; `None` for all.
    fn changes(&self, now: &Self, land: &Land) -> Option<Vec<Region>> {
        let kinds = |seen: &Self| seen.growths.iter().map(|(index, solid, _)| (*index, *solid)).collect::<Vec<_>>();
        let heightmap = &land.surface.heightmap;
        let mut changed =
            heightmap.changed_since(self.heights).filter(|_| self.siting == now.siting && kinds(self) == kinds(now))?;
        if self.holes != now.holes {
            let holes = land.surface.holes.as_ref()?;
            changed.extend(
                holes
                    .changed_since(self.holes?)?
                    .into_iter()
                    .map(|region| region.on_grid(holes.size(), heightmap.size() - 1)),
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
        self.tiles.is_stale |= is_edited;
        if self.tiles.is_stale && self.bodies.len() > 0 {
            for handle in self.refresh_lands(world) {
                self.unbury(world, handle, true);
            }
        }
        while let Some(handle) = self.tiles.arrivals.pop() {
            if !self.tiles.seen.is_empty() && self.rapier.bodies.contains(handle) {
                self.unbury(world, handle, false);
            }
        }
    }

    /// Gives the bodies over or under ground that has changed.
    fn refresh_lands(&mut self, world: &World) -> Vec<RigidBodyHandle> {
        self.tiles.is_stale = false;
        let (mut before, mut outdated, mut bodies) = (std::mem::take(&mut self.tiles.seen), Vec::new(), Vec::new());
        for land in Land::all(world) {
            let now = Seen::new(&land, self.groups(land.layer), &self.tiles.watcher);
            let whole = || vec![Region::of_size(land.surface.heightmap.size())];
            let changes = before.remove(&land.object).map(|seen| seen.changes(&now, &land));
            let tiles = self.tiles.built.iter().filter(|((terrain, ..), _)| *terrain == land.object);
            let is_outdated =
                |samples: Region| changes.iter().flatten().flatten().any(|region| region.overlaps(samples));
            outdated.extend(
                tiles.filter(|(_, tile)| changes == Some(None) || is_outdated(tile.samples)).map(|(key, _)| *key),
            );
            for region in changes.map(|regions| regions.unwrap_or_else(whole)).unwrap_or_default() {
                let [a, b] = [region.first, region.last + 1].map(|sample| land.surface.vertex(sample).as_vec3());
                let column = Aabb::new(a.with_y(-crate::FARTHEST), b.with_y(crate::FARTHEST));
                let column = column.transformed(&land.to_world.as_affine3a());
                let column = rapier3d::geometry::Aabb::new(column.min.into(), column.max.into());
                bodies.extend(
                    self.rapier
                        .intersect_aabb_conservative(column, Default::default())
                        .filter_map(|(_, part)| part.parent()),
                );
            }
            self.tiles.seen.insert(land.object, now);
        }
        outdated.extend(self.tiles.built.keys().filter(|(terrain, ..)| before.contains_key(terrain)));
        self.drop_tiles(outdated);
        bodies.sort_unstable_by_key(|handle| handle.into_raw_parts());
        bodies.dedup();
        bodies
    }

    /// Puts a body on the ground if its middle is under it, where the ground's one side could not
    /// push it out, and there is no floor below, as in a cave or under an island. Unless the ground `has_changed`, a
    /// rigid body that was put wholly below is left there.
    fn unbury(&mut self, world: &mut World, handle: RigidBodyHandle, has_changed: bool) {
        let (theirs, body) = (&self.rapier.bodies[handle], &self.bodies[handle]);
        let solid =
            theirs.colliders().iter().map(|&part| &self.rapier.colliders[part]).filter(|part| !part.is_sensor());
        let meets_land = |part: &&rapier3d::geometry::Collider| {
            self.tiles.seen.values().any(|seen| seen.siting.3.test(part.collision_groups()))
        };
        let boxes = solid.filter(meets_land).map(|part| part.shape().compute_aabb(&self.pose_of(part)));
        let bounds: Aabb = boxes.map(|bounds| Aabb::new(bounds.mins, bounds.maxs)).collect();
        if body.kind == Kind::Kinematic || bounds.is_empty() {
            return;
        }
        let (object, middle, is_character) = (body.object, Vec3::from(bounds.center()), body.kind == Kind::Character);
        let Some(ground) = world.height_at(middle.x, middle.z) else { return };
        let is_buried = match is_character {
            true => ground > bounds.min.y + 0.5 * bounds.half_size().x,
            false => ground > middle.y - 1e-3 && (has_changed || ground < bounds.max.y),
        };
        if !is_buried {
            return;
        }
        let (pose, filter) = (*theirs.next_position(), QueryFilter::default().ignoring(object));
        self.index_fresh();
        let is_in_cave = ground >= bounds.max.y
            && Space { world, simulation: Some(self), lands: &Land::all(world).collect::<Vec<_>>() }
                .raycast(middle, Vec3::NEG_Y, f32::INFINITY, filter)
                .is_some();
        if !is_in_cave {
            let pose = pose.append_translation(Vec3::Y * (ground - bounds.min.y));
            self.rapier.bodies[handle].set_position(pose, true);
            self.write_pose(world, handle, &pose);
            self.moved(handle);
        }
    }

    /// Moves a body's object, as physics' own doing.
    pub fn write_pose(&mut self, world: &mut World, handle: RigidBodyHandle, pose: &rapier3d::math::Pose) {
        let body = &mut self.bodies[handle];
        body.placed = frame::place(world, body.object, pose).unwrap_or(body.placed);
        body.local = world.object(body.object).map_or(body.local, |me| me.local());
    }
}
