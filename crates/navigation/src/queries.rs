//! Path queries on a world.

use glam::{DVec3, Vec3, Vec3Swizzles};
use orogen_core::{Error, GameObject, Layer, Stage, World};
use orogen_physics::prelude::{CharacterController, Physics};

use crate::planner::{Goal, Plan, Planner, Request};
use crate::prelude::NavAgent;
use crate::profile::AgentParameters;
use crate::system::Navigator;

/// Navigation methods of a [`World`].
///
/// A query uses the size of `agent`'s controller, or of a default character if `agent` is [`GameObject::NONE`]. It
/// builds the tiles that it needs before it returns, whereas an agent spreads that work over several steps.
pub trait Navigation {
    /// Returns the corners of the best path between two points, including its start and its end, or `None` if there is
    /// no path. Each point is first moved to the nearest walkable point.
    fn find_path(&mut self, from: Vec3, to: Vec3, agent: GameObject) -> Option<Vec<Vec3>>;

    /// Returns the nearest walkable point, within twelve agent radii.
    fn nearest_walkable(&mut self, point: Vec3, agent: GameObject) -> Option<Vec3>;

    /// Returns the next corners of an agent's path. They may end before its goal.
    fn corners_ahead(&self, agent: GameObject) -> Vec<Vec3>;

    /// The object with the `nav_link` that an agent is crossing.
    fn link_crossed_by(&self, agent: GameObject) -> Option<GameObject>;

    /// Whether the mesh is drawn.
    fn shows_navigation(&self) -> bool;

    /// Draws the mesh, the links and the agents' paths with debug lines in every frame.
    fn show_navigation(&mut self, show: bool);

    /// Builds a default character's mesh around a point, and draws it once. It is for a world that is not running.
    fn outline_navigation(&mut self, around: Vec3);

    /// Returns navigation's counters.
    fn navigation_stats(&self) -> NavigationStats;
}

/// Navigation's counters, summed over all sizes of agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NavigationStats {
    /// The tiles in the meshes.
    pub tiles: usize,
    /// The polygons in those tiles.
    pub polygons: usize,
    /// The tile builds so far, including rebuilds.
    pub builds: u64,
}

/// The name of the system that draws the mesh.
const OUTLINES: &str = "navigation outlines";

/// Runs a query to completion. `answer` returns `None` to have the tiles that it requested built, and is then called
/// again.
fn ask<R>(
    world: &mut World,
    points: [Vec3; 2],
    agent: GameObject,
    mut answer: impl FnMut(&mut Planner) -> Option<Option<R>>,
) -> Option<R> {
    if let Some(point) = points.iter().find(|point| !point.abs().cmple(Vec3::splat(crate::FARTHEST)).all()) {
        world
            .fail(Error::new(format!("a navigation query: its points must be within ±10,000,000 metres, not {point}")));
        return None;
    }
    let layers = world.physics_settings().collides_with(Layer::default());
    let usual = || AgentParameters::new(&CharacterController::default(), &NavAgent::default(), Vec3::ONE, layers);
    let profile = world.object(agent).map_or_else(usual, AgentParameters::of).profile();
    world.with_global(|navigator: &mut Navigator, world| {
        let index = navigator.planner_for(profile, world);
        navigator.with_scenery(world, |Navigator { planners, links, .. }, scenery| {
            let planner = &mut planners[index];
            planner.asked = planner.now;
            // Check the nearby tiles first, as a door may have moved in this frame.
            let [from, to] = points.map(|point| profile.tile_at(point.xz().into()));
            let (low, high) = (from.min(to) - 2, from.max(to) + 2);
            let near = planner.mesh.tiles.keys().copied().filter(|tile| *tile == tile.clamp(low, high));
            planner.builder.check(scenery, &planner.mesh, near);
            loop {
                planner.builder.finish(scenery, &mut planner.mesh, planner.now);
                planner.follow_changes(links);
                if let Some(found) = answer(planner) {
                    return found;
                }
            }
        })
    })
}

impl Navigation for World {
    fn find_path(&mut self, from: Vec3, to: Vec3, agent: GameObject) -> Option<Vec<Vec3>> {
        let ([start, end], mut rounds) = ([from, to].map(DVec3::from), 0);
        ask(self, [from, to], agent, |planner| {
            rounds += 1;
            let (goal, may_be_enclosed) = (Goal::at(end), rounds > 4);
            let request =
                Request { from: start, goal, to: end, is_first: true, may_be_enclosed, most_gates: usize::MAX };
            match planner.plan(&request, &mut { usize::MAX }) {
                Plan::Found(route, _) if !planner.awaits_links => {
                    let points = planner.locate(start).map(|spot| spot.point).into_iter();
                    Some(Some(points.chain(route.corners.iter().map(|it| it.point)).map(|it| it.as_vec3()).collect()))
                }
                Plan::Blocked => Some(None),
                _ => None,
            }
        })
    }

    fn nearest_walkable(&mut self, point: Vec3, agent: GameObject) -> Option<Vec3> {
        ask(self, [point; 2], agent, |planner| match planner.locate(point.into()) {
            Err(Plan::Waiting) => None,
            found => Some(found.ok().map(|spot| spot.point.as_vec3())),
        })
    }

    fn corners_ahead(&self, agent: GameObject) -> Vec<Vec3> {
        let walker = self.global::<Navigator>().and_then(|navigator| navigator.walkers.get(&agent));
        walker.iter().flat_map(|walker| &walker.route.corners).map(|corner| corner.point.as_vec3()).collect()
    }

    fn link_crossed_by(&self, agent: GameObject) -> Option<GameObject> {
        Some(self.global::<Navigator>()?.walkers.get(&agent)?.crossing.as_ref()?.link)
    }

    fn shows_navigation(&self) -> bool {
        self.systems(Stage::Animation).any(|name| name == OUTLINES)
    }

    fn show_navigation(&mut self, show: bool) {
        _ = if show {
            self.add_system(Stage::Animation, OUTLINES, crate::debug::draw)
        } else {
            self.remove_system(Stage::Animation, OUTLINES)
        };
    }

    fn outline_navigation(&mut self, around: Vec3) {
        ask(self, [around; 2], GameObject::NONE, |Planner { mesh, builder, .. }| {
            let near = Vec::from_iter(mesh.profile.tiles_around(around.xz().into(), 2.0 * mesh.profile.tile_side()));
            let far = Vec::from_iter(mesh.tiles.keys().copied().filter(|tile| !near.contains(tile)));
            far.into_iter().for_each(|tile| mesh.remove(tile));
            builder.want(mesh, near).then_some(Some(()))
        });
        crate::debug::draw(self);
    }

    fn navigation_stats(&self) -> NavigationStats {
        let planners = self.global::<Navigator>().into_iter().flat_map(|navigator| &navigator.planners);
        planners.fold(NavigationStats::default(), |sum, Planner { mesh, builder, .. }| NavigationStats {
            tiles: sum.tiles + mesh.tiles.len(),
            polygons: sum.polygons + mesh.polygons.len(),
            builds: sum.builds + builder.built,
        })
    }
}
