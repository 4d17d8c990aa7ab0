//! Scheduling tile builds, and adding the results to the mesh at deterministic steps.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, IVec2};
use indexmap::IndexSet;
use orogen_physics::Scenery;
use rustc_hash::FxBuildHasher;

use crate::mesh::Mesh;
use crate::tile::{TileInput, TileMesh, half_side_with_border};

/// The tiles that are started in each step. A plain tile counts as `PLAIN_SHARE` of one.
const TILES_PER_STEP: f32 = 2.0;
const PLAIN_SHARE: f32 = 1.0 / 8.0;
/// The steps that a worker thread has to build a tile, before the game waits for it.
const DELAY: u64 = 2;
/// Each tile is checked against its colliders once in `POLL_STEPS` steps, but at most `MOST_POLLED` tiles in one step.
const POLL_STEPS: usize = 12;
const MOST_POLLED: usize = 64;

struct Job {
    input: TileInput,
    built: OnceLock<TileMesh>,
}

impl Job {
    /// Returns the built tile. Whichever thread calls this first does the work.
    fn finish(&self) -> &TileMesh {
        self.built.get_or_init(|| self.input.build())
    }
}

#[derive(Default)]
pub(crate) struct Builder {
    /// The missing tiles that were asked for since the last step, the most urgent first.
    wanted: IndexSet<IVec2, FxBuildHasher>,
    /// The tiles of the mesh that are out of date.
    stale: IndexSet<IVec2, FxBuildHasher>,
    /// The builds in progress: the step in which each is due, its tile, its fingerprint and its job.
    jobs: VecDeque<(u64, IVec2, u64, Arc<Job>)>,
    next_polled: usize,
    pub built: u64,
}

fn fingerprint(scenery: &Scenery, mesh: &Mesh, tile: IVec2) -> u64 {
    scenery.fingerprint(mesh.profile.center_of(tile), half_side_with_border(&mesh.profile), mesh.profile.layers)
}

impl Builder {
    /// Requests the missing tiles among `tiles`, and returns whether all are present.
    pub fn want(&mut self, mesh: &Mesh, tiles: impl IntoIterator<Item = IVec2>) -> bool {
        const MOST_WANTED: usize = 24;

        let mut missing = tiles.into_iter().filter(|tile| !mesh.has(*tile)).peekable();
        let is_complete = missing.peek().is_none();
        self.wanted.extend(missing.take(MOST_WANTED.saturating_sub(self.wanted.len())));
        is_complete
    }

    /// Marks the tiles in an area for rebuilding, including those that are being built.
    pub fn invalidate(&mut self, mesh: &Mesh, [low, high]: [DVec2; 2]) {
        let reach = f64::from(half_side_with_border(&mesh.profile));
        let is_in = |tile: &IVec2| {
            let center = mesh.profile.center_of(*tile);
            (center + reach).cmpge(low).all() && (center - reach).cmple(high).all()
        };
        self.stale.extend(mesh.tiles.keys().chain(self.jobs.iter().map(|job| &job.1)).copied().filter(is_in));
    }

    /// Marks the tiles among `tiles` whose colliders have changed for rebuilding.
    pub fn check(&mut self, scenery: &Scenery, mesh: &Mesh, tiles: impl IntoIterator<Item = IVec2>) {
        for key in tiles {
            let differs = |known: u64| known != fingerprint(scenery, mesh, key);
            if mesh.tiles.get(&key).is_some_and(|tile| differs(tile.fingerprint)) && !self.is_building(key) {
                self.stale.insert(key);
            }
        }
    }

    fn is_building(&self, tile: IVec2) -> bool {
        self.jobs.iter().any(|job| job.1 == tile)
    }

    /// Does one step's work: adds the tiles that are due, polls for changes, and starts more builds.
    pub fn step(&mut self, scenery: &Scenery, mesh: &mut Mesh, now: u64) {
        self.deliver(mesh, now, now);
        let (count, first) = (mesh.tiles.len(), self.next_polled);
        self.next_polled = first % count.max(1) + count.div_ceil(POLL_STEPS).min(MOST_POLLED);
        let turns = first % count.max(1)..self.next_polled;
        self.check(scenery, mesh, turns.filter_map(|turn| Some(*mesh.tiles.get_index(turn % count)?.0)));

        // Alternate between stale tiles, as at a door, and missing ones, so that neither starves the other.
        let mut room = TILES_PER_STEP;
        let mut wanted = std::mem::take(&mut self.wanted).into_iter();
        for turn in 0.. {
            let next =
                if turn % 2 == 0 { None } else { wanted.find(|tile| !mesh.has(*tile) && !self.is_building(*tile)) };
            let next = next.or_else(|| self.stale.shift_remove_index(0));
            let Some(tile) = next.or_else(|| wanted.find(|tile| !mesh.has(*tile) && !self.is_building(*tile))) else {
                break;
            };
            room -= self.start(scenery, mesh, tile, now);
            if room <= 0.0 {
                break;
            }
        }
    }

    /// Builds all that is wanted or stale, and waits for it.
    pub fn finish(&mut self, scenery: &Scenery, mesh: &mut Mesh, now: u64) {
        self.deliver(mesh, u64::MAX, now);
        let wanted = Vec::from_iter(self.wanted.drain(..).filter(|tile| !mesh.has(*tile)));
        for tile in wanted.into_iter().chain(std::mem::take(&mut self.stale)) {
            self.start(scenery, mesh, tile, now);
        }
        // Work from the back, as the worker threads start at the front.
        self.jobs.iter().rev().for_each(|job| _ = job.3.finish());
        self.deliver(mesh, u64::MAX, now);
    }

    /// Starts building a tile, and returns its cost against `TILES_PER_STEP`.
    fn start(&mut self, scenery: &Scenery, mesh: &mut Mesh, tile: IVec2, now: u64) -> f32 {
        self.built += 1;
        self.jobs.retain(|job| job.1 != tile);
        let (input, fingerprint) = (TileInput::gather(scenery, mesh.profile, tile), fingerprint(scenery, mesh, tile));
        if let Some(plain) = input.build_if_plain() {
            mesh.insert(tile, &plain, fingerprint, now);
            return PLAIN_SHARE;
        }
        let job = Arc::new(Job { input, built: OnceLock::new() });
        if rayon::current_num_threads() > 1 {
            let job = Arc::downgrade(&job);
            rayon::spawn(move || _ = job.upgrade().map(|job| _ = job.finish()));
        }
        self.jobs.push_back((now + DELAY, tile, fingerprint, job));
        1.0
    }

    fn deliver(&mut self, mesh: &mut Mesh, due_by: u64, now: u64) {
        while let Some((_, tile, fingerprint, job)) = self.jobs.pop_front_if(|job| job.0 <= due_by) {
            mesh.insert(tile, job.finish(), fingerprint, now);
        }
    }
}
