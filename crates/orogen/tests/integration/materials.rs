//! PBR, normals and maps.

use std::f32::consts::PI;

use orogen::prelude::*;
use orogen::{NormalGreen, ViewMode};

use crate::stage::*;

/// A sphere that fills the view of a flat game, and every kind of white PBR for it in turn.
fn each_white_sphere(game: &mut Game, mut check: impl FnMut(&mut Game, f32, f32)) {
    let material = Handle::new(Material::default());
    game.world.spawn("").scaled([2.0; 3]).with(MeshRenderer::new(Shape::Sphere.mesh_with([96, 48]), &material));
    for (metallic, roughness) in [0.0, 0.5, 1.0]
        .into_iter()
        .flat_map(|metallic| [0.0, 0.3, 0.5, 0.75, 1.0].map(|roughness| (metallic, roughness)))
    {
        material.edit(|material| (material.metallic, material.roughness) = (metallic, roughness));
        check(game, metallic, roughness);
    }
}

/// The darkest and brightest channel of the sphere's pixels, out to 75° from head on.
fn extremes(game: &mut Game) -> (f32, f32) {
    let picture = game.light(15);
    let on_sphere = pixels(&picture).filter(|&(x, y, _)| game.ray(&picture, x, y).0.truncate().length() < 0.966);
    on_sphere.fold((f32::MAX, 0.0f32), |(low, high), (_, _, pixel)| {
        (low.min(pixel.min_element()), high.max(pixel.max_element()))
    })
}

#[test]
fn a_white_furnace_of_ambient_or_panorama_light_is_neither_gained_nor_lost() {
    let white = Background::Panorama(Panorama::new(Image::hdr_from_fn(8, 4, |_, _| Color::WHITE)));
    for environment in [plain(Color::BLACK, Color::WHITE), Environment { background: white, ..Environment::default() }]
    {
        let mut game = flat_game();
        *game.world.environment_mut() = environment;
        each_white_sphere(&mut game, |game, metallic, roughness| {
            let (low, high) = extremes(game);
            assert!(low > 0.99 && high < 1.005, "metallic {metallic}, roughness {roughness}: {low} to {high}");
        });
    }
}

/// Even light holds by construction. This integrates the direct lights' BRDF, which is other code.
#[test]
fn a_white_furnace_of_4000_suns_is_neither_gained_nor_lost() {
    const SUNS: u16 = 4000;
    let mut game = flat_game();
    for index in (0..SUNS).map(f32::from) {
        let y = 1.0 - (2.0 * index + 1.0) / f32::from(SUNS);
        let around = Vec2::from_angle(index * 2.399_963) * (1.0 - y * y).sqrt();
        game.world
            .spawn("")
            .looking_at([around.x, y, around.y])
            .with(Light::directional(4.0 * PI / f32::from(SUNS)).with_shadows(false));
    }
    each_white_sphere(&mut game, |game, metallic, roughness| {
        // A sharper lobe would fall between the suns.
        if roughness >= 0.5 {
            let (low, high) = extremes(game);
            assert!(low > 0.98 && high < 1.01, "metallic {metallic}, roughness {roughness}: {low} to {high}");
        }
    });
}

#[test]
fn smooth_pbr_matches_the_gltf_specifications_brdf() {
    let mut game = flat_game();
    let (color, roughness) = (vec3(0.9, 0.6, 0.3), 0.25f32);
    wall(&mut game, Material { metallic: 1.0, roughness, ..Material::new(color) });
    game.world.spawn("sun").with(Light::directional(1.0));
    for degrees in [0.0f32, 5.0, 15.0, 40.0] {
        let to_light = -game.object("sun").rotated([0.0, degrees, 0.0]).forward();
        let (a2, n_l, n_h) = (roughness.powi(4), to_light.z, (to_light + Vec3::Z).normalize().z);
        let distribution = a2 / (PI * (n_h * n_h * (a2 - 1.0) + 1.0).powi(2));
        let visibility = 0.5 / (n_l + (n_l * n_l * (1.0 - a2) + a2).sqrt());
        let fresnel = color + (1.0 - color) * (1.0 - n_h).powi(5);
        assert_near(game.middle(), fresnel * distribution * visibility * n_l, 0.015);
    }
}

#[test]
fn a_stretched_sphere_shades_as_an_ellipsoid() {
    let mut game = flat_game();
    game.camera().orthographic = Some(4.0);
    game.world
        .spawn("")
        .scaled([4.0, 1.0, 1.0])
        .with(MeshRenderer::new(Shape::Sphere.mesh_with([128, 64]), Material::default()));
    let picture = game.view(ViewMode::Normal, 64);
    let mut checked = 0;
    for (x, y, normal) in pixels(&picture) {
        let on_sphere = game.ray(&picture, x, y).0.truncate() / vec2(2.0, 0.5);
        if on_sphere.length() < 0.9 {
            let gradient = on_sphere.extend((1.0 - on_sphere.length_squared()).sqrt()) / vec3(4.0, 1.0, 1.0);
            assert!(normal.abs_diff_eq(gradient.normalize(), 0.01), "{normal} against {gradient}");
            checked += 1;
        }
    }
    assert!(checked > 500);
}

fn solid(bytes: [u8; 4]) -> Handle<Texture> {
    Texture::new(Image::from_bytes_fn(1, 1, move |_, _| bytes)).into()
}

/// The normal (0.48, 0.6, 0.64), which leans right and up the image.
fn leaning() -> Handle<Texture> {
    solid([189, 204, 209, 255])
}

#[test]
fn a_negative_scale_gives_a_true_mirror_image() {
    for raster in [RasterState::SOLID, RasterState::DOUBLE_SIDED] {
        let mut game = flat_game();
        let material = Material::new(CLAY).with_raster(raster).with_normal_map(leaning());
        let root = game.world.spawn("root").id();
        game.world
            .spawn("")
            .child_of(root)
            .at([0.2, 0.1, 0.0])
            .rotated([25.0, 35.0, 10.0])
            .with(MeshRenderer::new(Mesh::cube(), material));
        game.world.spawn("sun").looking_at([1.0, -1.0, -2.0]).with(Light::directional(3.0).with_shadows(false));
        let before = game.light(32);

        game.object("root").set_local_scale([-1.0, 1.0, 1.0]);
        game.object("sun").look_at([-1.0, -1.0, -2.0]);
        let after = game.light(32);
        assert!(covered(&before) > 200);
        assert_eq!(
            pixels(&before).filter(|&(x, y, pixel)| !after.pixel(31 - x, y).abs_diff_eq(pixel, 0.005)).count(),
            0
        );
    }
}

const CLAY: Vec3 = vec3(0.8, 0.4, 0.2);

#[test]
fn a_normal_map_leans_the_way_that_it_says() {
    let cases = [
        (Material::default(), vec3(0.48, 0.6, 0.64)),
        (Material { normal_map_green: NormalGreen::Down, ..Material::default() }, vec3(0.48, -0.6, 0.64)),
        (Material { normal_strength: 0.5, ..Material::default() }, vec3(0.24, 0.3, 0.64).normalize()),
        (Material { normal_strength: 0.0, ..Material::default() }, Vec3::Z),
        (Material { uv: UvTransform::tiled(-3.0, 3.0), ..Material::default() }, vec3(-0.48, 0.6, 0.64)),
    ];
    let mut game = flat_game();
    let material = Handle::new(Material::default());
    wall(&mut game, &material);
    for (case, expected) in cases {
        material.edit(|material| *material = case.with_normal_map(leaning()));
        let found = game.view(ViewMode::Normal, 3).pixel(1, 1);
        assert!(found.abs_diff_eq(expected, 0.01), "{found} against {expected}");
    }
}

#[test]
fn both_halves_of_a_quad_with_mirrored_uvs_have_real_bumps() {
    // A ridge along the middle of the image: its left side leans left, and its right side right.
    let ridge = Image::from_bytes_fn(2, 1, |x, _| [if x == 0 { 51 } else { 204 }, 128, 230, 255]);
    let mut mesh = Shape::Quad.mesh_with([2, 1]);
    mesh.uvs.iter_mut().for_each(|uv| uv.x = 1.0 - (2.0 * uv.x - 1.0).abs());
    mesh.normals.clear();
    let mut game = flat_game();
    let material = Material::default().with_normal_map(Texture { filter: Filter::Nearest, ..Texture::new(ridge) });
    game.world.spawn("").scaled([2.0; 3]).with(MeshRenderer::new(mesh, material));
    let picture = game.view(ViewMode::Normal, 4);
    for (x, lean) in (0..).zip([-0.6, 0.6, -0.6, 0.6]) {
        assert!(picture.pixel(x, 1).abs_diff_eq(vec3(lean, 0.0, 0.8), 0.01), "column {x}: {}", picture.pixel(x, 1));
    }
}

#[test]
fn a_back_face_that_is_drawn_is_lit_on_its_own_side() {
    let mut game = flat_game();
    wall(&mut game, Material::matte(CLAY).with_raster(RasterState::DOUBLE_SIDED)).rotate(Quat::from_rotation_y(PI));
    game.world.spawn("sun").with(Light::directional(PI));
    assert_near(game.middle(), CLAY, 0.01);
    assert!(game.view(ViewMode::Normal, 1).pixel(0, 0).abs_diff_eq(Vec3::Z, 1e-3));
}

#[test]
fn maps_multiply_their_factors() {
    let mut game = flat_game();
    game.world.environment_mut().ambient = Color::grey(0.5);
    game.world.spawn("sun").rotated([10.0, 20.0, 0.0]).with(Light::directional(2.0));
    let material = Handle::new(Material::default());
    wall(&mut game, &material);
    let mut light_of = |case: Material| {
        material.edit(|material| *material = case);
        game.middle()
    };

    // Data maps are not sRGB: 102 is 0.4. Colour maps are: 188 is 0.503.
    let mapped = Material {
        metallic: 0.5,
        roughness: 1.0,
        metallic_roughness_map: Some(solid([7, 102, 204, 255])),
        ..Material::new(CLAY)
    };
    assert_near(light_of(mapped), light_of(Material { metallic: 0.4, roughness: 0.4, ..Material::new(CLAY) }), 0.005);

    let matte = light_of(Material::matte(CLAY));
    let occluded =
        Material { occlusion_map: Some(solid([102, 0, 0, 255])), occlusion_strength: 0.5, ..Material::matte(CLAY) };
    assert_near(light_of(occluded), matte - CLAY * 0.5 * 0.3, 0.005);
    assert_near(
        light_of(Material { ambient: Color::RED, ..Material::matte(CLAY) }),
        matte - CLAY * vec3(0.0, 0.5, 0.5),
        0.005,
    );
    let glowing =
        Material { emissive: Color::grey(4.0), emissive_map: Some(solid([188, 0, 255, 255])), ..Material::matte(CLAY) };
    assert_near(light_of(glowing), matte + vec3(4.0 * 0.503, 0.0, 4.0), 0.005);
}

#[test]
fn vertex_colours_multiply_and_missing_normals_are_flat() {
    let mut game = flat_game();
    let triangle = Mesh::new([[-1.0, -1.0, 0.0], [2.0, -1.0, -3.0], [-1.0, 2.0, 0.0]]).with_colors([
        Color::RED,
        Color::GREEN,
        Color::BLUE * 3.0,
    ]);
    game.world.spawn("").with(MeshRenderer::new(triangle, Material::unlit(CLAY)));
    assert_near(game.middle(), CLAY * vec3(1.0, 1.0, 3.0) / 3.0, 0.005);
    assert_near(game.view(ViewMode::Albedo, 1).pixel(0, 0), CLAY * vec3(1.0, 1.0, 3.0) / 3.0, 0.005);
    assert_near(game.view(ViewMode::Normal, 1).pixel(0, 0), vec3(1.0, 0.0, 1.0).normalize(), 0.01);
}

#[test]
fn a_clearcoat_adds_its_own_highlight_and_dims_what_is_under_it() {
    let grey = |green| Some(Texture::new(Image::from_bytes_fn(1, 1, |_, _| [102, green, 0, 255])).into());
    let base = Material { roughness: 1.0, emissive: Color::rgb(0.0, 0.0, 2.0), ..Material::new(Color::RED) };
    let coated = Material { clearcoat: 1.0, clearcoat_roughness: 0.5, ..base.clone() };
    let mapped = Material { clearcoat_map: grey(0), clearcoat_roughness_map: grey(153), ..coated.clone() };
    let head_on = |material: Material| {
        let mut game = flat_game();
        wall(&mut game, material);
        game.world.spawn("sun").with(Light::directional(1.0).with_shadows(false));
        game.middle()
    };
    let bare = head_on(base);
    // Head on, glTF's coat reflects 4%, and GGX is 1 / (4 π α²).
    for (material, strength, roughness) in [(coated, 1.0, 0.5f32), (mapped, 0.4, 0.3)] {
        let highlight = 1.0 / (4.0 * std::f32::consts::PI * roughness.powi(4));
        assert_near(head_on(material), bare.lerp(Vec3::splat(highlight), 0.04 * strength), 0.01);
    }
}
