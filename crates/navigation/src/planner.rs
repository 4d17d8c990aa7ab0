//! The planner for one size of agent: its mesh, its tile builder and its shared searches.

use glam::{DVec3, Vec3Swizzles};
use orogen_core::GameObject;
use rustc_hash::FxHashMap;

use crate::builder::Builder;
use crate::funnel::Route;
use crate::link::PlacedLink;
use crate::mesh::{Mesh, Spot};
use crate::profile::Profile;
use crate::search::{Progress, Search};
use crate::tile::ROAD_COST;

/// Agents with equal goals share a search.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Goal {
    /// A point, as the bits of its coordinates.
    Point([u64; 3]),
    Object(GameObject),
}

impl Goal {
    pub fn at(point: DVec3) -> Self {
        Self::Point(point.to_array().map(f64::to_bits))
    }
}

pub(crate) struct Request {
    pub from: DVec3,
    pub goal: Goal,
    /// The goal's current position.
    pub to: DVec3,
    /// Whether this is the agent's first request for this goal. Later ones reuse what the search has already found.
    pub is_first: bool,
    /// Whether to test if `from` is enclosed, which a search from the goal would take a long time to find.
    pub may_be_enclosed: bool,
    pub most_gates: usize,
}

pub(crate) enum Plan {
    /// A route, and the metres by which its end misses a goal that is off the mesh.
    Found(Route, f64),
    Waiting,
    Blocked,
}

/// Where the agents that share a search are. A goal on top of an obstacle is reached only by agents that are on top
/// too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stance {
    Below,
    OnTop,
}

struct SharedSearch {
    search: Search,
    /// The polygons on top of the obstacle that the goal is on, if the search starts beside that obstacle.
    top: Vec<usize>,
    /// The goal's position when the search started.
    to: DVec3,
    /// The step in which the search started. `asked` and `waited` are the last steps in which it was queried, and in
    /// which it left an agent waiting.
    started: u64,
    asked: u64,
    waited: u64,
}

pub(crate) struct Planner {
    pub mesh: Mesh,
    pub builder: Builder,
    searches: FxHashMap<(Goal, Stance), SharedSearch>,
    /// Whether a link is waiting for a tile, and so may yet open a path.
    pub awaits_links: bool,
    pub has_roads: bool,
    pub now: u64,
    /// The last step in which the planner was queried.
    pub asked: u64,
}

impl Planner {
    pub fn new(profile: Profile, now: u64) -> Self {
        let (builder, searches, awaits_links, has_roads) = Default::default();
        Self { mesh: Mesh::new(profile), builder, searches, awaits_links, has_roads, now, asked: now }
    }

    /// Updates the links and drops outdated searches. Call this after tiles are added or removed, and before any plan.
    pub fn follow_changes(&mut self, links: &[PlacedLink]) {
        let missing = self.mesh.follow_links(links);
        self.awaits_links = !self.builder.want(&self.mesh, missing);
        let changed = std::mem::take(&mut self.mesh.changed);
        if !changed.is_empty() {
            self.searches.retain(|_, shared| !changed.iter().any(|tile| shared.search.tiles.contains(tile)));
        }
    }

    /// Drops unused searches and, in a large mesh, the tiles that no search has used for a while.
    pub fn tidy(&mut self) {
        const SEARCH_STEPS: u64 = 60;
        const TILE_STEPS: u64 = 900;
        const MOST_IDLE_TILES: usize = 1024;

        if !self.now.is_multiple_of(SEARCH_STEPS) {
            return;
        }
        for tile in self.searches.values().flat_map(|shared| &shared.search.tiles) {
            self.mesh.tiles.get_mut(tile).into_iter().for_each(|tile| tile.used = self.now);
        }
        self.searches.retain(|_, shared| shared.asked + SEARCH_STEPS > self.now);
        let idle = self.mesh.tiles.iter().filter(|(_, tile)| tile.used + TILE_STEPS < self.now);
        let idle = Vec::from_iter(idle.map(|(key, _)| *key));
        if idle.len() > MOST_IDLE_TILES {
            idle.into_iter().for_each(|key| self.mesh.remove(key));
        }
    }

    /// Returns the nearest walkable point within a few metres. The error is the plan to report if there is none.
    pub fn locate(&mut self, point: DVec3) -> Result<Spot, Plan> {
        /// The search radii to try, in agent radii.
        const REACH: [f64; 2] = [1.0, 12.0];

        let profile = self.mesh.profile;
        for reach in REACH.map(|radii| radii * f64::from(profile.radius)) {
            if !self.builder.want(&self.mesh, profile.tiles_around(point.xz(), reach)) {
                return Err(Plan::Waiting);
            }
            let is_level = |spot: &Spot| {
                reach > profile.radius.into() || (spot.point.y - point.y).abs() < 0.5 * f64::from(profile.height)
            };
            if let Some(spot) = self.mesh.locate(point, reach).filter(is_level) {
                return Ok(spot);
            }
        }
        Err(Plan::Blocked)
    }

    /// For a goal on top of something small, such as a table or a cart, returns the nearest point beside it and the
    /// polygons of its top.
    fn step_down(&mut self, goal: Spot) -> Result<Option<(Spot, Vec<usize>)>, Plan> {
        let (profile, middle) = (self.mesh.profile, goal.point.xz());
        let reach = 10.0 * f64::from(profile.radius);
        let Some(top) = self.mesh.island(goal.polygon, middle, reach) else { return Ok(None) };
        if !self.builder.want(&self.mesh, profile.tiles_around(middle, reach)) {
            return Err(Plan::Waiting);
        }
        let beside = self.mesh.locate_outside(goal.point, reach, &top);
        Ok(beside.filter(|it| goal.point.y - it.point.y > 0.5 * f64::from(profile.step_height)).map(|it| (it, top)))
    }

    pub fn plan(&mut self, request: &Request, budget: &mut usize) -> Plan {
        self.asked = self.now;
        let plan = self.try_plan(request, budget).unwrap_or_else(|plan| plan);
        if matches!(plan, Plan::Waiting) {
            // The straight line is the best guess at what the search will need next.
            let (profile, way) = (self.mesh.profile, (request.from - request.to).xz());
            let count = (2.0 * way.length() / profile.tile_side()).clamp(1.0, 1000.0) as u32;
            let line = (0..=count).map(|at| profile.tile_at(request.to.xz() + way * f64::from(at) / f64::from(count)));
            self.builder.want(&self.mesh, line);
        }
        plan
    }

    fn try_plan(&mut self, request: &Request, budget: &mut usize) -> Result<Plan, Plan> {
        /// A search restarts when its goal has moved by an agent's width, but lives at least `SHORTEST_LIFE` steps.
        /// While agents are still waiting for it, it lives up to `LONGEST_LIFE` steps.
        const SHORTEST_LIFE: u64 = 24;
        const LONGEST_LIFE: u64 = 600;
        /// Beyond this many tiles the heuristic is inflated, so the search favours the straight line over finding
        /// roads.
        const FAR: f32 = 16.0;

        let (now, profile) = (self.now, self.mesh.profile);
        let distance = request.from.xz().distance(request.to.xz()) as f32;
        if distance > 1000.0 * profile.tile_side() as f32 {
            return Err(Plan::Blocked);
        }
        let from = self.locate(request.from);
        let is_current = |it: &SharedSearch| {
            it.to.distance(request.to) < 2.0 * f64::from(profile.radius)
                || now < it.started + if it.waited + 1 >= now { LONGEST_LIFE } else { SHORTEST_LIFE }
        };
        let mut key = (request.goal, Stance::Below);
        for stance in [Stance::Below, Stance::OnTop] {
            key.1 = stance;
            if !self.searches.get(&key).is_some_and(is_current) {
                let goal = self.locate(request.to)?;
                let beside = if stance == Stance::Below { self.step_down(goal)? } else { None };
                let (goal, top) = beside.unwrap_or((goal, Vec::new()));
                let mut search = Search::new(&self.mesh, goal);
                search.tiles.extend(top.iter().map(|&polygon| self.mesh.polygons[polygon].tile));
                self.searches
                    .insert(key, SharedSearch { search, top, to: request.to, started: now, asked: now, waited: 0 });
            }
            if !from.as_ref().is_ok_and(|from| self.searches[&key].top.contains(&from.polygon)) {
                break;
            }
        }
        let (from, mesh) = (from?, &self.mesh);
        let shared = self.searches.get_mut(&key).ok_or(Plan::Waiting)?;
        shared.asked = now;

        let tiles = distance / profile.tile_side() as f32;
        let weight = match tiles < FAR {
            true if self.has_roads && profile.prefers_roads => ROAD_COST,
            true => 1.0,
            false => 1.15,
        };
        let limit = 3.0 * distance + 43.0 * profile.tile_side() as f32;
        let known = (!request.is_first).then(|| shared.search.known_from(mesh, from)).flatten();
        let (search, goal) = (&mut shared.search, |search: &Search| search.goal.point);
        match known.map_or_else(|| search.run(mesh, from, [weight, limit], budget), Progress::Found) {
            Progress::Found(first) => {
                let gates = search.gates(mesh, from.polygon, first);
                let route = Route::through(mesh, [from.point, goal(search)], gates, request.most_gates);
                Ok(Plan::Found(route, goal(search).xz().distance(shared.to.xz())))
            }
            Progress::NoWay => Err(if self.awaits_links { Plan::Waiting } else { Plan::Blocked }),
            Progress::Needs(tiles) => {
                match request.may_be_enclosed.then(|| mesh.is_cut_off(from.polygon, search.goal.polygon)) {
                    Some(Ok(true)) if !self.awaits_links => return Err(Plan::Blocked),
                    Some(Err(tile)) => _ = self.builder.want(mesh, [tile]),
                    _ => {}
                }
                self.builder.want(mesh, tiles);
                shared.waited = now;
                Err(Plan::Waiting)
            }
        }
    }
}
