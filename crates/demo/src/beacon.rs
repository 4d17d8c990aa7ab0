//! A beacon: a fire basket on a cairn, which burns once `Progress` marks it as lit.

use orogen::prelude::*;

use crate::art::{self, fire};
use crate::sky::Sky;
use crate::{Progress, above_ground, trail};

/// Metres from the ground to the fire.
const HEARTH: f32 = 1.55;
/// The distance within which the player can light a beacon, in metres.
pub const REACH: f32 = 5.2;

#[derive(Clone)]
struct Beacon {
    number: usize,
    fire: GameObject,
    wisps: GameObject,
    /// The fire's strength, which rises from 0 to 1 after it is lit.
    blaze: f32,
}

impl Behaviour for Beacon {
    fn update(&mut self, me: &mut Object) {
        let progress = Progress::of(me.world);
        let is_lit = progress.lit[self.number];
        for (object, is_active) in [(self.fire, is_lit), (self.wisps, progress.next() == Some(self.number))] {
            me.world.object_mut(object).into_iter().for_each(|mut object| object.set_active(is_active));
        }
        self.blaze = if is_lit { (self.blaze + me.time().delta()).min(1.0) } else { 0.0 };
        let flicker = fire::flicker(me.time().elapsed() + self.number as f64 * 7.0);
        // The light needs less range by day, when daylight drowns it out.
        let range = 7.0 + 12.0 * Sky::darkness(me.world);
        if let Some(light) = me.world.get_mut::<Light>(self.fire).filter(|_| is_lit) {
            (light.intensity, light.range) = (22.0 * self.blaze * flicker, range);
        }
    }
}

pub fn build(world: &mut World, number: usize) -> Result {
    let (site, (stone, basket)) = (trail::SITES[number], (art::boulder(), world.assets.load::<Model>("basket")?));
    // A beacon stands level with the road, except the last, which is on top of the island.
    let is_last = number + 1 == crate::BEACONS;
    let height =
        if is_last { above_ground(world, site, 0.0) } else { trail::at(world, trail::metres_to(world, site)).0 }.y;
    let pad = Foundation { bank_angle: 20.0, layer: "road".into(), ..Foundation::new([3.5; 2]) };
    let collider = Collider { center: Vec3::Y, ..Collider::capsule(0.95, 3.0) };
    let beacon = world.spawn("beacon").at([site.x, height, site.y]).with(pad).with(collider).id();
    for (ring, (count, radius, size)) in [(8u8, 0.8, 0.62), (6, 0.55, 0.52), (4, 0.3, 0.48)].into_iter().enumerate() {
        for step in 0..count {
            let degrees = 360.0 * f32::from(step) / f32::from(count) + 25.0 * ring as f32;
            let at = euler_degrees([0.0, degrees, 0.0]) * vec3(radius, 0.12 + 0.36 * ring as f32, 0.0);
            world
                .spawn("stone")
                .child_of(beacon)
                .at(at)
                .rotated([0.0, 3.7 * degrees, 0.0])
                .scaled([size; 3])
                .with(stone.clone());
        }
    }
    world.spawn("basket").child_of(beacon).at(Vec3::Y * (HEARTH - 0.45)).with(ModelInstance::new(basket));

    let light = Light::point(0.0, 17.0).with_color([1.0, 0.5, 0.17]).with_shadows(true);
    let crackle =
        AudioSource { range: 45.0, near: 3.0, ..AudioSource::looping(world.assets.load::<AudioClip>("crackle")?) };
    let fire = world.spawn("fire").child_of(beacon).at(Vec3::Y * (HEARTH + 0.9)).with(light).with(crackle).id();
    for (particles, lift) in
        [(fire::flames(&world.assets, 1.7)?, -0.8), (fire::embers(), -0.4), (fire::smoke(&world.assets)?, 1.0)]
    {
        world.spawn("particles").child_of(fire).at(Vec3::Y * lift).with(particles);
    }
    world.object_mut(fire).into_iter().for_each(|mut fire| fire.set_active(false));
    let wisps = world.spawn("wisps").child_of(beacon).at(Vec3::Y * HEARTH).with(fire::wisps()).id();

    world.add(beacon, Beacon { number, fire, wisps, blaze: 0.0 });
    if is_last {
        raise_standing_stones(world, site, &stone);
    }
    Ok(())
}

/// Places stones in a ring that is open towards the jetty.
fn raise_standing_stones(world: &mut World, site: Vec2, stone: &MeshRenderer) {
    for step in 0..7u8 {
        let degrees = 116.0 + 40.0 * f32::from(step);
        let at = above_ground(world, site + Vec2::from_angle(degrees.to_radians()) * 7.5, 0.6);
        let height = 3.4 + 0.7 * (2.3 * f32::from(step)).sin();
        let menhir = world.spawn("standing stone").at(at).rotated([3.0, -degrees, 2.0]).scaled([0.6, height, 1.0]);
        menhir.with(stone.clone()).with(Collider::convex());
    }
}

/// Returns the first unlit beacon within reach of this point.
pub fn within_reach(world: &World, point: Vec3) -> Option<usize> {
    let is_near = |number: &usize| trail::SITES[*number].distance(vec2(point.x, point.z)) < REACH;
    (0..crate::BEACONS).filter(is_near).find(|&number| !Progress::of(world).lit[number])
}

pub fn light(world: &mut World, number: usize) -> Result {
    world.global_mut::<Progress>().lit[number] = true;
    let (clip, at) = (world.assets.load::<AudioClip>("kindle")?, above_ground(world, trail::SITES[number], HEARTH));
    // Each beacon rings a step higher on the music's scale.
    let semitones = [0.0, 2.0, 4.0, 7.0, 12.0][Progress::of(world).count() - 1];
    world.play_sound_at(AudioSource { pitch: (semitones / 12f32).exp2(), near: 8.0, ..AudioSource::new(clip) }, at);
    Progress::save(world)
}
