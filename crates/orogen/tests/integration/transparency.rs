//! The order among water, blended surfaces and particles, against the law of blending.

use orogen::prelude::*;
use orogen::{Burst, check_drawable};

use crate::stage::*;

fn glass(color: Color, alpha: f32) -> Material {
    Material::unlit(color.with_alpha(alpha)).with_blend(BlendState::ALPHA)
}

/// Even, half opaque squares that stay where they are born.
fn squares(color: Color, speed: f32) -> ParticleSystem {
    ParticleSystem {
        rate: 0.0,
        bursts: vec![Burst::new(1)],
        speed: [speed; 2],
        spread: 0.0,
        lifetime: [10.0; 2],
        size: [1.0; 2],
        color: color.with_alpha(0.5),
        texture: Some(Handle::new(Image::from_fn(1, 1, |_, _| Color::WHITE).into())),
        lit: false,
        softness: 0.0,
        ..ParticleSystem::default()
    }
}

#[test]
fn particles_and_glass_blend_from_back_to_front_in_any_arrangement() {
    let mut random = Random(17);
    for (round, antialiasing) in
        [Antialiasing::None, Antialiasing::Msaa, Antialiasing::Taa].into_iter().cycle().take(9).enumerate()
    {
        let mut game = flat_game();
        game.camera().antialiasing = antialiasing;
        let mut expected = Vec3::ZERO;
        // From the back.
        for z in (0..6).map(|layer| 1.5 * layer as f32 - 6.0) {
            let color = random.vector(0.1, 1.0);
            match random.below(2) {
                0 => wall(&mut game, glass(color.into(), 0.5)).at([0.0, 0.0, z]),
                _ => game.world.spawn("").at([0.0, 0.0, z]).with(squares(color.into(), 0.0)),
            };
            expected = expected.lerp(color, 0.5);
        }
        game.run_frames(2).unwrap();
        assert!(game.middle().abs_diff_eq(expected, 0.004), "round {round}: {}, not {expected}", game.middle());
    }
}

#[test]
fn one_system_shows_on_both_sides_of_a_pane() {
    let mut game = flat_game();
    wall(&mut game, glass(Color::BLUE, 0.9));
    // One is born now and one a second later, and both fly towards the camera.
    let bursts = vec![Burst::new(1), Burst { time: 1.0, ..Burst::new(1) }];
    let system = ParticleSystem { bursts, ..squares(Color::RED, 2.0) };
    game.world.spawn("").at([0.0, 0.0, -2.0]).rotated([90.0, 0.0, 0.0]).with(system);
    game.run_frames(90).unwrap();
    assert_near(game.middle(), (Vec3::X * 0.5).lerp(Vec3::Z, 0.9).lerp(Vec3::X, 0.5), 0.01);
}

#[test]
fn water_treats_a_blended_thing_on_either_side_as_it_does_an_opaque_one() {
    for (eye, cube) in [(-2.0, 1.0), (-2.0, 0.0), (1.0, -1.0), (1.0, 0.0), (-2.0, -1.0)] {
        let [opaque, blended] = [Material::unlit(Color::RED), glass(Color::RED, 1.0)].map(|material| {
            let mut game = game();
            game.world.spawn("").with(Water { ripples: 0.0, mirrors_scene: false, ..Water::default() });
            game.world.spawn("").at([0.0, cube, 0.0]).with(MeshRenderer::new(Mesh::cube(), material));
            game.world
                .spawn("")
                .at([0.0, eye, 4.0])
                .looking_at([0.0, cube, 0.0])
                .with(sharp(Camera::perspective(30.0)));
            game.light(48)
        });
        assert_eq!(differing(&opaque, &blended, 0.003), 0, "the eye at {eye} and the cube at {cube}");
    }
}

#[test]
fn a_blended_material_reads_the_picture_and_the_depth_behind_it() {
    let lens = Shader::new(
        "fn surface(point: Point, base: Surface) -> Surface {
            var out = base;
            let mirrored = vec2f(1.0 - picture_uv().x, picture_uv().y);
            out.color = picture_behind(mirrored).bgr * depth_behind(mirrored);
            return out;
        }",
    );
    for antialiasing in [Antialiasing::None, Antialiasing::Msaa, Antialiasing::Taa] {
        let mut game = flat_game();
        (game.camera().antialiasing, game.camera().exposure) = (antialiasing, 0.25);
        wall(&mut game, Material::unlit(Color::rgb(0.2, 0.1, 0.0))).at([-1.0, 0.0, -3.0]);
        wall(&mut game, glass(Color::WHITE, 1.0).with_shader(lens.clone())).at([1.0, 0.0, 0.0]);
        assert_near(game.light(16).pixel(12, 8), [0.0, 0.3, 0.6], 0.005);
        assert!(game.view(orogen::ViewMode::Depth, 16).pixel(12, 8).x == 5.0);
    }
    let mut game = flat_game();
    wall(&mut game, Material::default().with_shader(lens));
    assert!(check_drawable(&game.world).unwrap_err().to_string().contains("need a blended material"));
}

#[test]
fn the_sea_meets_the_sky_without_a_dark_line() {
    let mut game = game();
    game.world.spawn("").with(Water::default());
    game.world.spawn("").looking_at([-1.0, -0.65, -0.5]).with(Light::directional(5.0));
    game.world.spawn("").at([0.0, 2600.0, 0.0]).rotated([-3.0, 0.0, 0.0]).with(sharp(Camera::perspective(40.0)));
    let picture = game.linear_picture(16, 720).unwrap();
    let rows: Vec<f32> = (270..360).map(|y| picture.pixel(8, y).element_sum()).collect();
    for around in rows.windows(7) {
        assert!(around[3] > 0.97 * around[0].min(around[6]), "{rows:?}");
    }
}

#[test]
fn clear_glass_cannot_be_seen_in_fog() {
    let clear = Shader::new(
        "fn surface(point: Point, base: Surface) -> Surface {
            var out = base;
            out.color = picture_behind(picture_uv());
            return out;
        }",
    );
    let mut game = flat_game();
    game.world.environment_mut().fog = Some(Fog { density: 0.15, ..Fog::default() });
    wall(&mut game, Material::unlit(Color::rgb(0.6, 0.1, 0.0))).at([0.0, 0.0, -3.0]);
    let without = game.light(16);
    wall(&mut game, glass(Color::WHITE, 1.0).with_shader(clear));
    assert_eq!(differing(&without, &game.light(16), 0.003), 0);
}

#[test]
fn a_great_many_specks_look_the_same_from_compute_as_from_triangles() {
    let mut game = flat_game();
    *game.camera() = sharp(Camera::perspective(50.0));
    wall(&mut game, Material::unlit(Color::BLUE)).at([1.0, 0.0, 0.0]);
    game.world.spawn("cloud").with(ParticleSystem {
        rate: 110_000.0,
        lifetime: [1.0; 2],
        prewarm: true,
        shape: EmitterShape::Sphere,
        shape_size: Vec3::splat(9.0),
        size: [0.01, 0.08],
        stretch: 0.02,
        lit: false,
        color_over_life: vec![(0.0, Color::RED), (1.0, Color::GREEN.with_alpha(0.2))],
        seed: Some(1),
        ..ParticleSystem::default()
    });
    game.step().unwrap();
    let mut passes = |splats| {
        game.renderer().unwrap().settings.particle_splatting = Some(splats);
        game.renderer().unwrap().settings.profile = true;
        let picture = game.light(203);
        game.renderer().unwrap().wait();
        (picture, game.renderer().unwrap().profile().gpu.iter().any(|pass| pass.name == "specks"))
    };
    let ((computed, had_specks), (drawn, has_specks)) = (passes(true), passes(false));
    assert!(had_specks && !has_specks);
    let red = drawn.pixels().iter().filter(|pixel| pixel.x > 0.1).count();
    assert!(red > 10_000, "{red}");
    assert_eq!(differing(&computed, &drawn, 0.02), 0);
}
