//! Each example draws the picture that the manual shows for it. This guards against change; the
//! other modules say what is right. `OROGEN_BLESS=1` writes the pictures anew.

use orogen::Setup;

pub const SIZE: [u32; 2] = [480, 270];

/// Each example's name and setup, and the frames before its picture. `tools/gallery` draws them on other platforms.
#[cfg_attr(test, allow(dead_code))]
pub fn all() -> impl Iterator<Item = (&'static str, Setup, u64)> {
    PLAIN.iter().chain(WITH_PHYSICS).copied()
}

#[cfg(test)]
fn matches_its_picture(name: &str, setup: Setup, frames: u64) {
    use orogen::testing::{Harness, Tolerance};

    let mut game = Harness::with(setup);
    // Versions of the software driver differ too in how they draw lines.
    let tolerance = Tolerance { share_far: 0.01, ..Tolerance::for_gpu(game.renderer().unwrap().gpu()) };
    game.frames(frames).assert_picture_within(format!("../../docs/images/{name}.png"), SIZE[0], SIZE[1], tolerance);
}

macro_rules! examples {
    ($list:ident: $($name:ident $path:literal after $frames:literal;)*) => {
        const $list: &[(&str, Setup, u64)] = &[$((stringify!($name), $name::setup, $frames)),*];
    $(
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
    PLAIN:
    blending "../../examples/blending.rs" after 0;
    cube "../../examples/cube.rs" after 50;
    culling "../../examples/culling.rs" after 20;
    custom_material "../../examples/custom_material.rs" after 20;
    debug_lines "../../examples/debug_lines.rs" after 70;
    decals "../../examples/decals.rs" after 0;
    fire "../../examples/fire.rs" after 150;
    fog "../../examples/fog.rs" after 0;
    forest "../../examples/forest.rs" after 0;
    heightmap "../../examples/heightmap.rs" after 0;
    hierarchy "../../examples/hierarchy.rs" after 70;
    hud "../../examples/hud.rs" after 0;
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
    valley "../../examples/valley.rs" after 0;
    vignette "../../examples/vignette.rs" after 0;
    textured_sphere "../../examples/textured_sphere.rs" after 30;
    triangle "../../examples/triangle.rs" after 0;
    waves "../../examples/waves.rs" after 30;
    wireframe "../../examples/wireframe.rs" after 20;
}

#[cfg(not(feature = "physics"))]
const WITH_PHYSICS: &[(&str, Setup, u64)] = &[];

#[cfg(feature = "physics")]
examples! {
    WITH_PHYSICS:
    character "../../examples/character.rs" after 90;
    physics "../../examples/physics.rs" after 106;
}

#[test]
fn a_lit_spinning_cube_takes_under_25_lines() {
    assert!(include_str!("../../examples/cube.rs").lines().count() < 25);
}
