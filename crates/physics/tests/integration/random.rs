//! Characters and bodies are thrown about in random rooms. Simple geometry says which side of each wall they belong on,
//! and when they have crossed a trigger.
//!
//! `OROGEN_SEEDS=FIRST..LAST` tries other rooms.

use std::ops::Range;

use glam::{Vec3Swizzles, vec3};
use orogen_terrain::{Ground, Sculpt, Stroke};

use super::*;

/// Half the room's width, and the height of its ceiling.
const HALF: f32 = 6.0;
const TOP: f32 = 7.0;
const STEPS: u32 = 240;

fn seeds() -> Range<u64> {
    let chosen = std::env::var("OROGEN_SEEDS").ok();
    let bounds = chosen.as_deref().and_then(|range| range.split_once(".."));
    bounds.map_or(0..12, |(first, last)| first.parse().unwrap()..last.parse().unwrap())
}

/// Something that is thrown about.
struct Thing {
    object: GameObject,
    is_character: bool,
    /// The least and the most that half its width can be. A character is thinner while it is squeezed.
    radii: [f32; 2],
    /// The side of the moving wall that it is on: −1 or 1.
    side: f32,
}

/// A trigger that spans the room across Z, and may move along Z.
struct Gate {
    object: GameObject,
    half_depth: f32,
    place: Wave,
    /// For each thing: whether it was reported inside, and its Z less the gate's.
    last: Vec<(bool, f32)>,
}

/// A motion to and fro.
struct Wave {
    amplitude: f32,
    radians_per_step: f32,
}

impl Wave {
    fn random(random: &mut Random, amplitude: f32) -> Self {
        let fastest = [0.0, 2.0, 10.0, 80.0][random.below(4)];
        Self { amplitude, radians_per_step: fastest / amplitude / 60.0 }
    }

    fn at(&self, step: u32) -> f32 {
        self.amplitude * (self.radians_per_step * step as f32).sin()
    }
}

/// A slab that fills the unit cube, or for a mesh perhaps only the plane through its middle that faces `axis`.
fn slab(random: &mut Random, axis: Vec3) -> Collider {
    let plane = Mesh::plane().transformed(&glam::Affine3A::from_quat(glam::Quat::from_rotation_arc(Vec3::Y, axis)));
    [Collider::default(), hull_of(Mesh::cube()), of_mesh(Mesh::cube()), of_mesh(plane)][random.below(4)].clone()
}

fn wall(world: &mut World, random: &mut Random, axis: Vec3, offset: f32) -> GameObject {
    let thickness = [0.002, 0.02, 0.1][random.below(3)];
    world
        .spawn("wall")
        .at(axis * offset)
        .scaled(Vec3::splat(30.0) - axis * (30.0 - thickness))
        .with(slab(random, axis))
        .id()
}

fn thing(world: &mut World, random: &mut Random, index: u8) -> Thing {
    let side = if index.is_multiple_of(2) { -1.0 } else { 1.0 };
    let place = vec3(side * (1.5 + 1.5 * f32::from(index / 2 % 3)), 3.0, 2.0 * f32::from(index / 6) - 3.0);
    let (size, kind) = ([0.02, 0.1, 0.4][random.below(3)] * random.within(0.7, 1.3), random.below(7));
    if kind < 2 {
        let object = character(world, place);
        return Thing { object, is_character: true, radii: [0.0, if kind == 0 { 0.35 } else { f32::INFINITY }], side };
    }
    let sides = (random.point(0.8) + 1.0) * size;
    let (shape, scale) = match kind {
        2 | 3 => (Collider::sphere(size), Vec3::ONE),
        4 => (Collider::cuboid(sides), Vec3::ONE),
        5 => (Collider::capsule(0.5 * size, 2.0 * size), Vec3::ONE),
        _ => (hull_of(Mesh::cube()), sides),
    };
    let shape = Collider { bounce: [0.0, 0.8][random.below(2)], ..shape };
    let body = RigidBody::new(10f32.powf(random.within(-2.0, 3.0)));
    let object = world.spawn("body").at(place).rotated(random.point(180.0)).scaled(scale).with(shape).with(body).id();
    Thing { object, is_character: false, radii: if kind == 2 { [size; 2] } else { [0.0, f32::INFINITY] }, side }
}

fn disturb(world: &mut World, random: &mut Random, thing: &Thing) {
    let speed = [2.0, 8.0, 40.0, 300.0][random.below(4)];
    if thing.radii[1].is_infinite() && random.below(3) == 0 {
        let factor = random.within(0.5, 2.0);
        let mut me = world.object_mut(thing.object).unwrap();
        me.set_local_scale((me.local().scale * factor).clamp(Vec3::splat(0.01), Vec3::splat(3.0)));
    } else if thing.is_character {
        controller(world, thing.object).velocity = random.point(speed);
    } else {
        let body = body(world, thing.object);
        (body.velocity, body.angular_velocity) = (random.point(speed), random.point(10.0 * speed));
    }
}

/// Checks what a gate heard in this step against where each thing was and is.
fn check_gate(world: &mut World, gate: &mut Gate, things: &[Thing], about: &str) {
    /// Metres within which touching and not touching are both right.
    const DOUBT: f32 = 0.012;

    let events = heard(world, gate.object);
    world.get_mut::<Log>(gate.object).unwrap().0.clear();
    for (thing, (is_inside, last)) in things.iter().zip(&mut gate.last) {
        let own = events.iter().filter(|(_, other)| *other == thing.object);
        let own: Vec<_> = own.map(|(kind, _)| *kind == CollisionKind::TriggerEnter).collect();
        let (was_inside, now) = (*is_inside, position(world, thing.object).z - position(world, gate.object).z);
        let about = format!("{about}: {:?} went from {last} to {now} and was reported as {own:?}", thing.object);
        for is_entry in &own {
            assert_ne!(std::mem::replace(is_inside, *is_entry), *is_entry, "{about}");
        }
        let has_crossed = *last * now < 0.0 || now.abs() < gate.half_depth;
        assert!(!has_crossed || was_inside || own.first() == Some(&true), "{about}");
        assert!(own.len() <= if was_inside { 1 } else { 2 }, "{about}");
        let [least, most] = thing.radii.map(|radius| radius + gate.half_depth);
        assert!(if *is_inside { now.abs() < most + DOUBT } else { now.abs() > least - DOUBT }, "{about}");
        assert!(has_crossed || last.abs().min(now.abs()) < most + DOUBT || own.is_empty(), "{about}");
        *last = now;
    }
}

fn play(seed: u64) {
    let (mut world, random) = (world(), &mut Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let (is_terrain, phase) = (random.below(2) == 0, random.point(50.0));
    if is_terrain {
        let (cell, rough) = ([0.25, 1.0, 4.0][random.below(3)], random.within(0.0, 0.4));
        land(&mut world, (16.0 / cell) as u32 + 1, cell, |x, z| rough * hills(4.0 * x + phase.x, 4.0 * z + phase.z));
    } else {
        wall(&mut world, random, Vec3::Y, 0.0);
    }
    for (axis, offset) in [(Vec3::X, -HALF), (Vec3::X, HALF), (Vec3::Z, -HALF), (Vec3::Z, HALF), (Vec3::Y, TOP)] {
        wall(&mut world, random, axis, offset);
    }
    // A wall that sweeps the room and leaves a little space. With a press there may be none, and it may pass things.
    let (divider, sweep) = (wall(&mut world, random, Vec3::X, 0.0), Wave::random(random, HALF - 0.6));
    let (press, stroke) = (platform(&mut world, [0.0, 6.0, 0.0], [7.0, 0.05, 5.0]), Wave::random(random, 7.0));
    if random.below(4) > 0 {
        world.object_mut(divider).unwrap().add(RigidBody::kinematic());
    }
    let things: Vec<_> = (0..24).map(|index| thing(&mut world, random, index)).collect();
    let gate = |_| {
        let (shape, depth) = (slab(random, Vec3::Z), [0.01, 1.0][random.below(2)]);
        let half_depth =
            if shape.mesh.as_ref().is_some_and(|mesh| mesh.get().positions.len() == 4) { 0.0 } else { 0.5 * depth };
        let object = world.spawn("gate").scaled([40.0, 40.0, depth]).with(shape.as_trigger()).with(Log::default()).id();
        let last = things.iter().map(|thing| (false, position(&world, thing.object).z)).collect();
        Gate { object, half_depth, place: Wave::random(random, 5.0), last }
    };
    let mut gates = [0, 1].map(gate);

    for step in 0..STEPS {
        put(&mut world, divider, Vec3::X * sweep.at(step));
        put(&mut world, press, Vec3::Y * (6.0 - stroke.at(step).abs()));
        gates.iter().for_each(|gate| put(&mut world, gate.object, Vec3::Z * gate.place.at(step)));
        let chosen = &things[random.below(things.len())];
        disturb(&mut world, random, chosen);
        if is_terrain && step % 16 == 15 {
            // Hills and hollows, and strokes that bury the whole room. None makes a cliff for the wall to crush against.
            let (center, radius) = (random.point(HALF).xz(), random.within(2.0, 8.0));
            let floor = world.height_at(center.x, center.y).unwrap();
            let (radius, rise) = if random.below(2) == 0 { (radius, 0.25 * radius) } else { (40.0, 3.0) };
            let height = (floor + random.within(-rise, rise)).clamp(-2.0, 3.0);
            world.sculpt(center, radius, Stroke::Flatten { height, strength: 1.0 }).unwrap();
        }
        run(&mut world, 1);

        let about = format!("seed {seed}, step {step}");
        for thing in &things {
            let place = position(&world, thing.object);
            let floor = if is_terrain { world.height_at(place.x, place.z).unwrap_or(0.0) } else { 0.0 };
            let about =
                format!("{about}: {} {:?} is at {place}", world.object(thing.object).unwrap().describe(), thing.object);
            // A character's position is its feet, which rounding may take a little into the floor.
            let slack = if thing.is_character { 0.06 } else { 0.0 };
            assert!(place.xz().abs().max_element() < HALF && place.y < TOP, "{about}, outside the room");
            assert!(place.y > floor - slack, "{about}, under the floor at {floor}");
            assert!((place.x - sweep.at(step)) * thing.side > 0.0, "{about}, past the wall at {}", sweep.at(step));
        }
        gates.iter_mut().for_each(|gate| check_gate(&mut world, gate, &things, &about));
    }
}

#[test]
fn nothing_crosses_a_solid_and_each_crossing_of_a_trigger_is_reported_once() {
    let failed: Vec<_> = seeds().filter(|&seed| std::panic::catch_unwind(|| play(seed)).is_err()).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}
