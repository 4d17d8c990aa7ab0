//! Path following for one agent.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::crossing::Crossing;
use crate::funnel::Route;
use crate::planner::{Goal, Plan, Planner, Request};
use crate::prelude::NavAgent;
use crate::profile::AgentParameters;

/// An agent replans every `REPLAN_STEPS` steps, or every `RETRY_STEPS` while it is blocked.
const REPLAN_STEPS: u64 = 12;
const RETRY_STEPS: u64 = 30;
/// The number of gates ahead through which an agent's path is straightened.
const MOST_GATES: usize = 24;

/// Where an agent and its goal are in this step.
pub(crate) struct StepInput {
    pub position: DVec3,
    pub radius: f32,
    pub to: DVec3,
    /// The distance from `to`, in metres, at which the agent has arrived.
    pub reach: f64,
    pub delta: f32,
}

impl StepInput {
    /// The distance from a corner at which the agent turns towards the next one.
    fn turning_distance(&self, agent: &NavAgent) -> f64 {
        0.4 * f64::from(self.radius) + f64::from(agent.speed * self.delta)
    }
}

pub(crate) struct Walker {
    pub goal: Goal,
    pub build: AgentParameters,
    /// The index of its planner.
    pub planner: usize,
    pub route: Route,
    /// The metres by which the route's end misses the goal.
    short_by: f64,
    has_had_route: bool,
    /// The step in which it next replans. `waited` counts the steps for which it has had no answer.
    due: u64,
    waited: u64,
    pub crossing: Option<Crossing>,
    /// The last step in which its agent had a goal.
    pub seen: u64,
    /// The seconds for which it has been next to agents that have arrived at its goal.
    pub joined_for: f32,
}

impl Walker {
    pub fn new(goal: Goal, build: AgentParameters, planner: usize) -> Self {
        let (route, short_by, has_had_route, due, waited, crossing, seen, joined_for) = Default::default();
        Self { goal, build, planner, route, short_by, has_had_route, due, waited, crossing, seen, joined_for }
    }

    /// Changes the goal. The old route is kept until there is a new one, so a game may set a goal in every frame.
    pub fn redirect(&mut self, goal: Goal) {
        (self.goal, self.due, self.has_had_route, self.route.is_complete) = (goal, 0, false, false);
        self.joined_for = 0.0;
    }

    /// Returns the direction from `position` to the point that is `metres` along the route.
    pub fn course(&self, position: DVec3, metres: f32) -> Vec2 {
        let (mut at, mut left) = (Vec2::ZERO, metres);
        for corner in self.route.corners.iter().map(|corner| (corner.point - position).xz().as_vec2()) {
            (at, left) = (at.move_towards(corner, left), left - at.distance(corner));
            if left <= 0.0 {
                break;
            }
        }
        at.normalize_or_zero()
    }

    fn replan(&mut self, planner: &mut Planner, agent: &mut NavAgent, now: &StepInput, budget: &mut usize) {
        let may_be_enclosed = agent.blocked || (self.waited > 10 && self.waited.is_multiple_of(4));
        let (from, goal, is_first) = (now.position, self.goal, !self.has_had_route);
        let request = Request { from, goal, to: now.to, is_first, may_be_enclosed, most_gates: MOST_GATES };
        let wait = match planner.plan(&request, budget) {
            Plan::Waiting => return self.waited += 1,
            Plan::Found(mut route, short_by) => {
                route.widen_hairpins(from, now.turning_distance(agent));
                (self.route, self.short_by, self.has_had_route, agent.blocked) = (route, short_by, true, false);
                REPLAN_STEPS
            }
            Plan::Blocked => {
                (self.route, agent.blocked) = (Route::default(), true);
                RETRY_STEPS
            }
        };
        // Stagger the replanning of agents that set out together.
        let turn = if is_first { from.x.to_bits() % 13 % wait } else { 0 };
        (self.due, self.waited) = (planner.now + wait - turn, 0);
    }

    /// Returns the preferred velocity, before avoidance. It has a Y only on a link.
    pub fn advance(
        &mut self,
        planner: &mut Planner,
        agent: &mut NavAgent,
        now: &StepInput,
        budget: &mut usize,
    ) -> Vec3 {
        if let Some(velocity) = self.crossing.as_mut().and_then(|it| it.advance(now.position, now.delta)) {
            return velocity;
        } else if self.crossing.take().is_some() {
            (self.route, self.due) = (Route::default(), 0);
        }
        let radius = f64::from(now.radius);
        if agent.arrived {
            let is_left_behind = matches!(self.goal, Goal::Object(_))
                && now.position.xz().distance(now.to.xz()) > now.reach.max(self.short_by) + radius;
            if !is_left_behind {
                return Vec3::ZERO;
            }
            (agent.arrived, self.due) = (false, 0);
        }
        if planner.now >= self.due {
            self.replan(planner, agent, now, budget);
        }

        let corners = &mut self.route.corners;
        if let Some(last) = corners.last_mut().filter(|_| self.route.is_complete && self.short_by < 1e-3) {
            last.point = now.to.with_y(last.point.y);
        }
        let near = now.turning_distance(agent);
        while let [first, second, ..] = corners[..]
            && first.point.xz().distance(now.position.xz()) < near
        {
            corners.remove(0);
            if let Some(link) = first.link {
                self.crossing = Some(Crossing::new(link, [now.position, second.point], agent.speed));
                return Vec3::ZERO;
            }
        }
        let Some(next) = corners.first() else { return Vec3::ZERO };
        let (way, distance) = (next.point - now.position).xz().normalize_and_length();
        let length = distance + corners.windows(2).map(|pair| pair[0].point.distance(pair[1].point)).sum::<f64>();

        let left = length - if self.route.is_complete { (now.reach - self.short_by).max(0.25 * radius) } else { near };
        if left <= 0.0 {
            // A goal right beside the mesh, such as a chest, is reached. One in a lake is not.
            let is_reached = self.short_by <= now.reach + 6.0 * radius;
            (agent.arrived, agent.blocked) =
                (self.route.is_complete && is_reached, self.route.is_complete && !is_reached);
            return Vec3::ZERO;
        }
        let speed = agent.speed.min((agent.acceleration * left as f32).sqrt() + 0.1);
        (way.as_vec2() * speed).extend(0.0).xzy()
    }
}

/// Deflects a velocity along the edge of the mesh if it would leave the mesh, so that a crowd pushes nobody off a
/// cliff.
pub(crate) fn keep_on_mesh(planner: &Planner, position: DVec3, velocity: Vec2) -> Vec2 {
    const SECONDS: f32 = 0.15;

    let ahead = position + (velocity * SECONDS).extend(0.0).xzy().as_dvec3();
    let spot = planner.mesh.locate(ahead, 3.0 * f64::from(planner.mesh.profile.radius));
    spot.map_or(velocity, |spot| ((spot.point - position).xz().as_vec2() / SECONDS).clamp_length_max(velocity.length()))
}
