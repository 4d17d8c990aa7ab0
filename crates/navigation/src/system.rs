//! Registers navigation in the schedule, and runs the agents in each fixed step.

use glam::{DVec2, IVec3, Quat, Vec2, Vec3, Vec3Swizzles};
use orogen_core::{Component, Error, GameObject, ObjectRef, Stage, World, profile};
use orogen_physics::Scenery;
use orogen_physics::prelude::CharacterController;
use orogen_terrain::{Road, WaterBody};
use rustc_hash::FxHashMap;

use crate::avoidance::{Crowd, Member};
use crate::link::PlacedLink;
use crate::planner::{Goal, Planner};
use crate::prelude::*;
use crate::profile::{AgentParameters, Profile};
use crate::walker::{StepInput, Walker, keep_on_mesh};

/// The nodes that all searches together may settle in a step.
const SEARCH_BUDGET: usize = 4000;

/// Registers agents, links and patrols for scene files, and adds their system to the world. A `Game` calls this.
pub fn register(world: &mut World) {
    world.register::<NavAgent>("nav_agent");
    world.register::<NavLink>("nav_link");
    world.register::<Patrol>("patrol");
    world.add_system(Stage::FixedUpdate, "navigation", step);
}

/// The navigation state of a world. This global exists only while the world has agents, or had a query recently.
#[derive(Default)]
pub(crate) struct Navigator {
    pub planners: Vec<Planner>,
    pub walkers: FxHashMap<GameObject, Walker>,
    pub links: Vec<PlacedLink>,
    crowd: Crowd,
    /// The position, in decimetres, and the size of each level body of water.
    waters: Vec<(IVec3, Vec2)>,
    now: u64,
}

/// One step's state of an agent that has a goal.
struct AgentStep {
    member: usize,
    agent: NavAgent,
    wish: Vec3,
    reach: f64,
}

fn step(world: &mut World) {
    /// The meshes are dropped after this many steps with no agent and no query.
    const IDLE_STEPS: u64 = 1800;

    let is_in_use = |it: &Navigator| it.planners.iter().any(|planner| planner.asked + IDLE_STEPS > it.now);
    if world.find_with::<NavAgent>().is_none() && !world.global().is_some_and(is_in_use) {
        return drop(world.take_global::<Navigator>());
    }
    let _span = profile::span("navigation");
    prepare_agents(world);
    crate::patrol::advance_patrols(world);
    world.with_global(|navigator: &mut Navigator, world| {
        navigator.now += 1;
        if !navigator.planners.is_empty() {
            navigator.with_scenery(world, |navigator, scenery| {
                for planner in &mut navigator.planners {
                    planner.builder.step(scenery, &mut planner.mesh, planner.now);
                    planner.tidy();
                    planner.follow_changes(&navigator.links);
                }
            });
        }
        let turns = navigator.plan_agents(world);
        navigator.steer(world, turns);
    });
}

/// Gives each agent a controller, reports invalid agents, and stops those whose target is gone.
fn prepare_agents(world: &mut World) {
    let needs_care = |(object, agent): &(GameObject, &NavAgent)| {
        world.get::<CharacterController>(*object).is_none()
            || (agent.target != GameObject::NONE && !world.exists(agent.target))
            || agent.check().is_err()
    };
    for (object, agent) in Vec::from_iter(world.each::<NavAgent>().filter(needs_care).map(|(id, it)| (id, *it))) {
        let is_target_gone = agent.target != GameObject::NONE && !world.exists(agent.target);
        let Some(mut me) = world.object_mut(object) else { continue };
        if let Err(message) = agent.check() {
            let error = Error::new(format!("{}: nav_agent: {message}", me.describe()));
            me.world.fail(error);
        } else if is_target_gone {
            me.get_mut().into_iter().for_each(NavAgent::stop);
        }
        if !me.has::<CharacterController>() {
            me.add(CharacterController::default());
        }
    }
}

fn radius_of(me: ObjectRef, body: &CharacterController) -> f32 {
    body.radius * me.scale().xz().abs().max_element()
}

impl Navigator {
    /// Returns the index of a profile's planner, which is created if needed.
    pub fn planner_for(&mut self, profile: Profile, world: &World) -> usize {
        self.planners.iter().position(|planner| planner.mesh.profile == profile).unwrap_or_else(|| {
            self.planners.push_mut(Planner::new(profile, self.now)).has_roads = world.find_with::<Road>().is_some();
            self.planners.len() - 1
        })
    }

    /// Marks the tiles whose ground or water has changed, and then runs `work`.
    pub fn with_scenery<R>(&mut self, world: &mut World, work: impl FnOnce(&mut Self, &Scenery) -> R) -> R {
        self.links = PlacedLink::all(world);
        let waters = Vec::from_iter(WaterBody::all(world).map(|it| ((it.center * 10.0).as_ivec3(), it.half_size)));
        let flooded = (std::mem::replace(&mut self.waters, waters) != self.waters).then_some([DVec2::MIN, DVec2::MAX]);
        let has_roads = world.find_with::<Road>().is_some();
        Scenery::of(world, |scenery| {
            for planner in &mut self.planners {
                (planner.now, planner.has_roads) = (self.now, has_roads);
                for area in scenery.changed_ground.iter().chain(&flooded) {
                    planner.builder.invalidate(&planner.mesh, *area);
                }
            }
            work(self, &scenery)
        })
    }

    /// Adds all characters to the crowd, and computes the preferred velocity of each agent that has a goal.
    fn plan_agents(&mut self, world: &World) -> Vec<AgentStep> {
        let (mut turns, mut budget) = (Vec::new(), SEARCH_BUDGET);
        self.crowd.members.clear();
        for (object, body) in world.each::<CharacterController>().filter(|(_, body)| body.enabled) {
            let Some(me) = world.object(object).filter(|me| me.is_active() && body.check().is_ok()) else { continue };
            let (position, radius, height) =
                (me.precise_position(), radius_of(me, body), body.height * me.scale().y.abs());
            let velocity = body.actual_velocity.xz();
            let (wish, course, rests_at) = Default::default();
            let mut member = Member { object, position, velocity, radius, height, wish, course, rests_at };
            if let Some((turn, walker)) = self.plan_agent(me, &member, &mut budget) {
                (member.wish, member.rests_at) = (turn.wish.xz(), turn.agent.arrived.then_some(walker.goal));
                if member.wish != Vec2::ZERO {
                    member.course = walker.course(position, 6.0 * radius);
                }
                turns.push(turn);
            }
            self.crowd.members.push(member);
        }
        turns
    }

    fn plan_agent(&mut self, me: ObjectRef, member: &Member, budget: &mut usize) -> Option<(AgentStep, &Walker)> {
        let mut agent = *me.get::<NavAgent>().filter(|agent| agent.check().is_ok())?;
        let mut reach = agent.stop_distance;
        let (goal, to) = match me.world.object(agent.target) {
            Some(target) => {
                reach += target.get().map_or(0.0, |body| member.radius + radius_of(target, body));
                (Goal::Object(agent.target), target.precise_position())
            }
            None => agent.destination.map(|point| (Goal::at(point.into()), point.into()))?,
        };
        let build = AgentParameters::of(me);
        if self.walkers.get(&me.id()).is_none_or(|walker| walker.build != build) {
            let planner = self.planner_for(build.profile(), me.world);
            let walker = self.walkers.entry(me.id()).or_insert_with(|| Walker::new(goal, build, planner));
            (walker.build, walker.planner) = (build, planner);
        }
        let walker = self.walkers.get_mut(&me.id())?;
        if walker.goal != goal {
            walker.redirect(goal);
            (agent.arrived, agent.blocked) = (false, false);
        }
        walker.seen = self.now;
        let (position, radius, reach) = (member.position, member.radius, reach.into());
        let situation = StepInput { position, radius, to, reach, delta: me.time().delta() };
        let wish = walker.advance(&mut self.planners[walker.planner], &mut agent, &situation, budget);
        Some((AgentStep { member: self.crowd.members.len(), agent, wish, reach }, walker))
    }

    /// Applies local avoidance, and sets the velocities of the agents' controllers.
    fn steer(&mut self, world: &mut World, turns: Vec<AgentStep>) {
        /// Below this fraction of its speed, an agent in a crowd stands still, and so costs physics nothing.
        const CREEPING: f32 = 0.04;
        /// The seconds for which an agent tries to get closer by going round those that have arrived.
        const SEARCH_FOR_ROOM: f32 = 2.0;

        for (object, _) in self.walkers.extract_if(|_, walker| walker.seen != self.now) {
            world.get_mut::<CharacterController>(object).into_iter().for_each(|body| body.walk(Vec3::ZERO));
        }
        if turns.iter().any(|turn| turn.wish != Vec3::ZERO) {
            self.crowd.index();
        }
        let mut resting = FxHashMap::<Goal, f32>::default();
        self.crowd
            .members
            .iter()
            .filter_map(|it| it.rests_at)
            .for_each(|goal| *resting.entry(goal).or_default() += 1.0);

        let delta = world.time.delta();
        for AgentStep { member: index, mut agent, wish, reach } in turns {
            let member = self.crowd.members[index];
            let (Some(walker), mut velocity) = (self.walkers.get_mut(&member.object), wish.xz()) else { continue };
            if velocity != Vec2::ZERO && walker.crossing.is_none() {
                let confine = |velocity| keep_on_mesh(&self.planners[walker.planner], member.position, velocity);
                let (steered, has_joined) = self.crowd.steer(index, walker.goal, confine);
                // Only a few agents fit at one point. The rest have arrived once they join that group.
                walker.joined_for += if has_joined { delta } else { 0.0 };
                let spread = if walker.joined_for > SEARCH_FOR_ROOM { 5.0 } else { 2.0 };
                let huddle = spread * member.radius * (resting.get(&walker.goal).unwrap_or(&0.0) + 1.0).sqrt();
                let distance = agent.destination.map(|point| member.position.xz().distance(point.xz().into()));
                agent.arrived =
                    has_joined && agent.target == GameObject::NONE && distance < Some(reach + f64::from(huddle));
                let stands = agent.arrived || (steered != velocity && steered.length() < CREEPING * agent.speed);
                velocity = if stands { Vec2::ZERO } else { steered };
            }
            let Some(mut me) = world.object_mut(member.object) else { continue };
            let Some(&CharacterController { velocity: before, .. }) = me.get() else { continue };
            let next = match walker.crossing {
                Some(_) => wish,
                None => before.xz().move_towards(velocity, agent.acceleration * delta).extend(before.y).xzy(),
            };
            if next != before {
                me.get_mut::<CharacterController>().into_iter().for_each(|body| body.velocity = next);
            }
            if me.get() != Some(&agent) {
                me.get_mut().into_iter().for_each(|component| *component = agent);
            }
            let heading = next.xz() + 0.3 * wish.xz();
            if velocity != Vec2::ZERO && agent.turn_speed > 0.0 {
                let (ahead, from) = (Quat::from_rotation_y((-heading.x).atan2(-heading.y)), me.rotation());
                if from.dot(ahead).abs() < 0.999_99 {
                    me.set_rotation(from.rotate_towards(ahead, (agent.turn_speed * delta).to_radians()));
                }
            }
        }
    }
}
