use std::f32::consts::PI;

use orogen::check_drawable;
use orogen::prelude::*;

use crate::stage::*;

const TINT: &str = "
// A comment that says fn vertex is not one.
fn surface(point: Point, base: Surface) -> Surface {
    var out = base;
    out.color = parameters.tint * parameters.gain * sample_paint(point.uv).rgb;
    out.emissive.b = point.position.x * parameters.pair.y;
    return out;
}";

fn tinted(shader: &Handle<Shader>, tint: Color) -> Material {
    let mut material = Material::matte(Color::WHITE)
        .with_shader(shader)
        .with_parameter("tint", tint)
        .with_parameter("gain", 0.5)
        .with_parameter("pair", vec2(9.0, 0.001));
    material
        .textures
        .insert("paint".into(), Texture::new(Image::from_fn(1, 1, |_, _| Color::rgb(1.0, 1.0, 0.0))).into());
    material
}

#[test]
fn a_custom_surface_is_lit_instanced_and_takes_its_parameters() {
    let mut game = flat_game();
    game.object("camera").at([49.5, 0.0, 5.0]).get_mut::<Camera>().unwrap().orthographic = Some(1.0);
    game.world.spawn("sun").rotated([60.0, 0.0, 0.0]).with(Light::directional(2.0 * PI).with_shadows(false));
    let (first, quad) = (tinted(&Shader::new(TINT).into(), Color::WHITE), Handle::new(Mesh::quad()));
    let materials: Vec<_> = (0..100)
        .map(|index| Handle::new(first.clone().with_parameter("tint", Color::rgb(index as f32 / 100.0, 1.0, 1.0))))
        .collect();
    materials.iter().enumerate().for_each(|(x, material)| {
        _ = game.world.spawn("").at([x as f32, 0.0, 0.0]).with(MeshRenderer::new(&quad, material))
    });

    pixels(&game.linear_picture(100, 1).unwrap())
        .for_each(|(x, _, pixel)| assert_near(pixel, [x as f32 / 200.0, 0.5, x as f32 * 0.001], 0.01));
    assert!(game.stats().draws <= 2, "{:?}", game.stats());

    materials[70].edit(|material| material.set_parameter("gain", 2.0));
    assert_near(game.linear_picture(100, 1).unwrap().pixel(70, 0), [1.4, 2.0, 0.07], 0.01);
    assert_eq!(game.stats().pipelines_created, 0);
}

#[test]
fn moved_vertices_take_their_shadow_with_them_as_time_passes() {
    let slide =
        Shader::new("fn vertex(in: Vertex) -> Vertex { var out = in; out.position.x -= 60.0 * time(); return out; }");
    let card = MeshRenderer::new(
        Mesh::quad(),
        Material { bounds_margin: 30.0, ..Material::unlit(Color::GREEN) }.with_shader(slide),
    );
    for light in [Light::directional(3.0), Light::point(300.0, 15.0).with_shadows(true)] {
        let mut game = flat_game();
        wall(&mut game, Material::matte(Color::RED));
        game.world.spawn("light").at([0.0, 5.0, 5.0]).looking_at(Vec3::ZERO).with(light);
        game.world.spawn("").at([20.0, 0.9, 1.2]).with(card.clone());
        let [card_and_shadow_before, after] = [0, 20].map(|frames| {
            game.run_frames(frames).unwrap();
            let picture = game.light(10);
            (picture.pixel(5, 1) == Vec3::Y, picture.pixel(5, 6) == Vec3::ZERO)
        });
        assert_eq!([card_and_shadow_before, after], [(false, false), (true, true)]);
    }
}

#[test]
fn a_shader_error_points_at_the_users_own_line() {
    let cases = [
        ("var out = base;", "var out = base", ":5:5: expected `;`"),
        ("parameters.gain", "parameters.gian", ":5:46: invalid field accessor `gian`; give the material a parameter"),
        ("sample_paint(", "sample_pain(", ":5:53: no definition in scope for identifier: `sample_pain`"),
        (
            "return out;",
            "return Vertex();",
            ":7:12: Function 'surface' is invalid: The `return` expression does not match",
        ),
        ("out.emissive.b =", "out.emissive =", ":6:"),
        ("// A comment", "@group(0) @binding(7) var<uniform> mine: f32; //", ":2:"),
        ("// A comment", "fn unit_or() {} //", ":2:4: redefinition of `unit_or`"),
        ("// A comment", "fn terrain_normal() {} //", ":2:4: redefinition of `terrain_normal`"),
        (
            "// A comment",
            "fn vertex(v: Vertex) -> Vertex { discard; return v; } //",
            ":2:4: `vertex` cannot use `discard`",
        ),
        ("base: Surface)", "base: Surface, more: f32)", "the engine calls `fn surface(point: Point, base: Surface)"),
        ("fn surface", "fn surfaec", "it must define `fn surface("),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (from, to, expected) in cases {
        std::fs::write(
            folder.path().join("my shader.wgsl"),
            format!("\u{feff}{}", TINT.replace(from, to).replace('\n', "\r\n")),
        )
        .unwrap();
        let mut game = Game::new();
        let shader = game.world.assets.load_file(&folder.path().join("my shader.wgsl")).unwrap();
        wall(&mut game, tinted(&shader, Color::RED));
        let error = check_drawable(&game.world).unwrap_err().to_string();
        assert!(error.contains("my shader.wgsl") && error.contains(expected), "`{to}` gave: {error}");
    }
}

#[test]
fn a_material_that_never_compiled_is_an_error_and_then_magenta() {
    let mut game = flat_game();
    wall(&mut game, Material::default().with_shader(Shader::new("fn surface(")));
    assert!(game.picture(2, 2).unwrap_err().to_string().starts_with("a shader made in code:1:"));
    assert_eq!(game.middle(), vec3(1.0, 0.0, 1.0));
}
