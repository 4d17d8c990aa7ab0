//! The cabins, one of which can be entered, and the bridge beside them.

use orogen::prelude::*;

use crate::art::buildings::{BRIDGE, CABIN, CHIMNEY, DOOR, WINDOWS};
use crate::art::fire;
use crate::{above_ground, place, solid, trail};

/// Each cabin's X and Z, and its door's heading in degrees about Y. The first cabin can be entered.
const CABINS: [([f32; 2], f32); 5] = [
    ([288.0, 1740.5], 196.0),
    ([272.0, 1738.5], 176.0),
    ([249.0, 1749.0], -92.0),
    ([281.0, 1760.0], -12.0),
    ([258.0, 1738.0], 215.0),
];

/// Swings open while the hero is near.
#[derive(Clone)]
struct Door {
    degrees: f32,
}

impl Behaviour for Door {
    fn update(&mut self, me: &mut Object) {
        let hero = me.world.find("hero").and_then(|hero| me.world.object(hero));
        let due = if hero.is_some_and(|hero| hero.position().distance(me.position()) < 6.0) { -105.0 } else { 0.0 };
        if (due - self.degrees).abs() > 0.1 {
            self.degrees += (due - self.degrees) * (4.0 * me.time().delta()).min(1.0);
            me.set_local_rotation(euler_degrees([0.0, self.degrees, 0.0]));
        }
    }
}

pub fn build(world: &mut World) -> Result {
    let glass =
        Material { emissive: Color::rgb(0.5, 0.22, 0.06), roughness: 0.15, ..Material::new(Color::hex(0x101418)) };
    let pane = MeshRenderer::new(Mesh::cube(), glass);
    for (number, (site, heading)) in CABINS.into_iter().enumerate() {
        let at = above_ground(world, site.into(), 0.0);
        let pad = Foundation { bank_angle: 14.0, ..Foundation::new(2.0 * CABIN + 1.0) };
        let cabin = place(world, "cabin", at.with_y(at.y.max(2.4)), heading)?.with(pad).id();
        if number % 2 == 0 {
            let smoke = fire::smoke(&world.assets)?;
            world.spawn("smoke").child_of(cabin).at(CHIMNEY).with(smoke);
        }
        let door = place(world, "door", vec3(0.05 - DOOR.x / 2.0, 0.0, -CABIN.y), 0.0)?.child_of(cabin).id();
        if number == 0 {
            world.add(door, Door { degrees: 0.0 });
            furnish(world, cabin)?;
            continue;
        }
        solid(world, cabin, [0.0, 2.0, 0.0], [2.0 * CABIN.x + 0.4, 4.0, 2.0 * CABIN.y + 0.4]);
        for middle in WINDOWS {
            let size = if middle.z == -CABIN.y { [0.9, 0.85, 0.2] } else { [0.2, 0.85, 0.9] };
            world.spawn("pane").child_of(cabin).at(middle).scaled(size).with(pane.clone());
        }
    }

    let crossing = trail::metres_to(world, vec2(352.5, 1755.0));
    let [from, to] = [-0.5, 0.5].map(|share| trail::at(world, crossing + share * BRIDGE.y).0 + Vec3::Y * 0.06);
    let bridge = place(world, "bridge", from.midpoint(to), 0.0)?.looking_at(to).id();
    solid(world, bridge, [0.0, -0.1, 0.0], [BRIDGE.x, 0.2, BRIDGE.y]);
    [-0.47, 0.47].into_iter().for_each(|it| solid(world, bridge, [it * BRIDGE.x, 0.5, 0.0], [0.15, 1.1, BRIDGE.y]));
    Ok(())
}

fn furnish(world: &mut World, cabin: GameObject) -> Result {
    let (width, depth) = (2.0 * CABIN.x, 2.0 * CABIN.y);
    place(world, "furniture", Vec3::ZERO, 0.0)?.child_of(cabin);
    for sign in [-1.0, 1.0] {
        solid(world, cabin, [sign * CABIN.x, 1.5, 0.0], [0.35, 3.0, depth]);
        solid(world, cabin, [sign * (width + DOOR.x) / 4.0, 1.5, -CABIN.y], [(width - DOOR.x) / 2.0, 3.0, 0.35]);
    }
    // The back wall, the floor, the ceiling, the fireplace, the table and the bed.
    for (middle, size) in [
        ([0.0, 1.5, CABIN.y], [width, 3.0, 0.35]),
        ([0.0, 0.0, 0.0], [width, 0.18, depth]),
        ([0.0, 3.0, 0.0], [width, 0.3, depth]),
        ([0.0, 1.0, CHIMNEY.z], [1.7, 2.0, 0.9]),
        ([1.75, 0.43, -0.6], [1.7, 0.86, 1.8]),
        ([-2.1, 0.32, 1.9], [1.1, 0.64, 2.1]),
    ] {
        solid(world, cabin, middle, size);
    }
    let (flames, crackle) = (fire::flames(&world.assets, 0.6)?, world.assets.load::<AudioClip>("crackle")?);
    let crackle = AudioSource { range: 12.0, ..AudioSource::looping(crackle) };
    world.spawn("hearth").child_of(cabin).at(CHIMNEY.with_y(0.25)).with(flames).with(crackle);
    let light = Light::point(2.5, 7.0).with_color([1.0, 0.55, 0.22]).with_shadows(true);
    world.spawn("firelight").child_of(cabin).at([0.0, 0.75, CHIMNEY.z - 0.7]).with(light);
    Ok(())
}
