//! Each example draws the picture that the manual shows for it. This guards against change; the
//! other modules say what is right. `OROGEN_BLESS=1` writes the pictures anew.

use std::path::Path;

use orogen::Pixels;
use orogen::prelude::*;

use crate::stage::game;

const SIZE: [u32; 2] = [480, 270];

fn matches_its_picture(name: &str, setup: fn(&mut World) -> Result, frames: u64) {
    let mut game = game();
    setup(&mut game.world).unwrap();
    game.run_frames(frames).unwrap();
    let picture = game.picture(SIZE[0], SIZE[1]).unwrap();

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../docs/images/{name}.png"));
    if std::env::var_os("OROGEN_BLESS").is_some() {
        picture.save(&path).unwrap();
    }
    let stored = game.world.assets.load_file::<Image>(&path).unwrap().get();
    let Pixels::Bytes(expected) = &stored.pixels else { panic!("{name}.png is not 8-bit") };
    assert_eq!([stored.width, stored.height], SIZE);
    // Drivers differ in filtering and in how they draw lines, but only by a little or in few pixels.
    let errors: Vec<u8> = picture
        .to_bytes()
        .iter()
        .zip(expected)
        .map(|(a, b)| (0..3).map(|i| a[i].abs_diff(b[i])).max().unwrap())
        .collect();
    let mean = errors.iter().map(|&error| f32::from(error)).sum::<f32>() / errors.len() as f32;
    let far_off = errors.iter().filter(|&&error| error > 48).count() as f32 / errors.len() as f32;
    // The pictures are the software driver's, which filters with no anisotropy.
    let allowed = if game.renderer().unwrap().gpu().is_software() { 2.0 } else { 3.5 };
    assert!(
        mean < allowed && far_off < 0.01,
        "{name} is off by {mean} levels on average, and far off in {far_off} of its pixels"
    );
}

macro_rules! examples {
    ($($name:ident $path:literal after $frames:literal;)*) => {$(
        #[path = $path]
        #[expect(dead_code, reason = "its `main` opens a window")]
        mod $name;

        #[test]
        fn $name() {
            matches_its_picture(stringify!($name), $name::setup, $frames);
        }
    )*};
}

examples! {
    blending "../../examples/blending.rs" after 0;
    cube "../../examples/cube.rs" after 50;
    culling "../../examples/culling.rs" after 20;
    custom_material "../../examples/custom_material.rs" after 20;
    debug_lines "../../examples/debug_lines.rs" after 70;
    fire "../../examples/fire.rs" after 150;
    fog "../../examples/fog.rs" after 0;
    forest "../../examples/forest.rs" after 0;
    heightmap "../../examples/heightmap.rs" after 0;
    hierarchy "../../examples/hierarchy.rs" after 70;
    lamps "../../examples/lamps.rs" after 30;
    many_lights "../../examples/many_lights.rs" after 0;
    materials "../../examples/materials.rs" after 0;
    normal_map "../../examples/normal_map.rs" after 70;
    painting "../../examples/painting.rs" after 0;
    panorama "../../examples/panorama.rs" after 0;
    post_effects "../../examples/post_effects.rs" after 0;
    render_texture "../../examples/render_texture.rs" after 40;
    sky "../../examples/sky.rs" after 110;
    smoke "../../examples/smoke.rs" after 0;
    snow "../../examples/snow.rs" after 0;
    sparks "../../examples/sparks.rs" after 180;
    textured_sphere "../../examples/textured_sphere.rs" after 30;
    triangle "../../examples/triangle.rs" after 0;
    wireframe "../../examples/wireframe.rs" after 20;
}

#[test]
fn a_lit_spinning_cube_takes_under_25_lines() {
    assert!(include_str!("../../examples/cube.rs").lines().count() < 25);
}
