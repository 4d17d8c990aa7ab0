//! A tub that rides the waves and stays dry inside, under clouds in the afternoon.

use orogen::prelude::*;

/// Follows the surface of the water.
#[derive(Clone)]
struct Afloat;

impl Behaviour for Afloat {
    fn update(&mut self, me: &mut Object) {
        if let Some(water) = me.world.water_at(me.precise_position()) {
            me.set_precise_position(me.precise_position().with_y(water.height));
            me.set_rotation(Quat::from_rotation_arc(Vec3::Y, water.normal));
        }
    }
}

pub(crate) fn setup(world: &mut World) -> Result {
    let environment = world.environment_mut();
    (environment.time_of_day, environment.clouds) = (Some(16.0), Some(Clouds { coverage: 0.35, ..Clouds::default() }));
    world.spawn("camera").at([3.5, 3.0, 5.0]).looking_at([0.0, 1.0, 0.0]).with(Camera::default());
    world.spawn("sea").rotated([0.0, 200.0, 0.0]).with(Water { wave_height: 0.9, ..Water::default() });

    let inside = DryVolume { size: vec3(1.5, 0.9, 2.9), ..DryVolume::default() };
    let tub = world.spawn("tub").with(Afloat).with(inside).id();
    let plank = MeshRenderer::new(Mesh::cube(), Material::matte(Color::hex(0x9a6238)));
    let bottom = (vec3(0.0, -0.4, 0.0), vec3(1.5, 0.1, 2.9));
    let sides = [-0.75, 0.75].map(|x| (Vec3::X * x, vec3(0.1, 0.9, 3.0)));
    let ends = [-1.45, 1.45].map(|z| (Vec3::Z * z, vec3(1.4, 0.9, 0.1)));
    for (at, size) in sides.into_iter().chain(ends).chain([bottom]) {
        world.spawn("plank").child_of(tub).at(at).scaled(size).with(plank.clone());
    }
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}
