//! Particles against the equations of motion, counts from the rate, `height_at` and the laws of blending.

use std::f32::consts::PI;

use orogen::prelude::*;
use orogen::{
    Burst, EmitParticles, EmitterShape, Flipbook, ParticleBlend, ParticleCollision, ParticleSpace, ParticleSystem,
    Picture,
};

use crate::stage::*;

/// One unlit particle that stays where it is born.
fn one() -> ParticleSystem {
    let (bursts, speed, lifetime) = (vec![Burst::new(1)], [0.0; 2], [10.0; 2]);
    ParticleSystem { rate: 0.0, bursts, speed, lifetime, spread: 0.0, lit: false, ..ParticleSystem::default() }
}

/// A square of even colour, 1 m wide.
fn card(color: impl Into<Color>) -> ParticleSystem {
    let texture = Some(Handle::new(Image::from_fn(1, 1, |_, _| Color::WHITE).into()));
    ParticleSystem { size: [1.0; 2], color: color.into(), texture, ..one() }
}

fn stage(system: ParticleSystem) -> Game {
    let mut game = flat_game();
    game.world.spawn("emitter").with(system);
    game
}

fn system(game: &mut Game) -> &mut ParticleSystem {
    game.world.get_mut(game.world.find("emitter").unwrap()).unwrap()
}

fn alive(game: &mut Game) -> u64 {
    game.light(8);
    game.stats().particles
}

/// The mean and the standard deviation of where the red light is, in a [`flat_game`].
fn spot(picture: &Picture) -> (Vec2, Vec2) {
    let place = |x, y| (vec2(x as f32, y as f32) + 0.5) * vec2(2.0, -2.0) / picture.width() as f32 + vec2(-1.0, 1.0);
    let total: f32 = picture.pixels().iter().map(|pixel| pixel.x).sum();
    let mean =
        |of: &dyn Fn(Vec2) -> Vec2| pixels(picture).map(|(x, y, it)| of(place(x, y)) * it.x).sum::<Vec2>() / total;
    let middle = mean(&|at| at);
    (middle, mean(&|at| (at - middle) * (at - middle)).map(f32::sqrt))
}

#[track_caller]
fn assert_at(game: &mut Game, expected: Vec2) {
    let found = spot(&game.light(128)).0;
    assert!(found.distance(expected) < 0.004, "found at {found}, expected at {expected}");
}

#[test]
fn flight_follows_the_formulas_for_gravity_drag_and_wind() {
    let (start, gravity, wind) = (vec3(0.3, 0.4, 0.0), vec3(0.0, -0.8, 0.0), vec3(-0.5, 0.0, 0.0));
    for drag in [0.0f32, 0.1, 2.0, 50.0] {
        let mut game = stage(ParticleSystem { direction: start, speed: [0.5; 2], gravity, drag, wind, ..one() });
        for frame in 1..=3 {
            game.run_frames(31).unwrap();
            let time = frame as f32 * 31.0 / 60.0;
            let terminal = wind + gravity / drag;
            let dragged = terminal * time + (start - terminal) * (1.0 - (-drag * time).exp()) / drag;
            let free = start * time + gravity * time * time / 2.0;
            assert_at(&mut game, if drag > 0.0 { dragged } else { free }.truncate());
        }
    }
}

#[test]
fn a_particle_arrives_from_out_of_view_far_from_the_origin_in_either_space() {
    let (far, time) = (vec3(20_000.0, 0.0, 0.0), 3.0f32);
    let lag = time - (1.0 - (-2.0 * time).exp()) / 2.0;
    let cases = [
        (ParticleSystem { gravity: Vec3::X * 4.0, ..one() }, 2.0 * time * time),
        (ParticleSystem { gravity: Vec3::X * 20.0, drag: 2.0, ..one() }, 10.0 * lag),
        (ParticleSystem { wind: Vec3::X * 10.0, drag: 2.0, ..one() }, 10.0 * lag),
        (ParticleSystem { speed: [50.0; 2], drag: 2.0, ..one() }, 50.0 * (time - lag)),
    ];
    for space in [ParticleSpace::World, ParticleSpace::Local] {
        for (system, metres) in cases.clone() {
            let mut game = stage(ParticleSystem { space, ..system });
            game.object("camera").at(far + Vec3::Z * 5.0);
            game.object("emitter").at(far - Vec3::X * metres).rotated([0.0, 0.0, -90.0]);
            game.run_frames(180).unwrap();
            assert_at(&mut game, Vec2::ZERO);
        }
    }
}

#[test]
fn noise_pushes_as_hard_as_it_says() {
    let mut game = stage(ParticleSystem { noise: 2.0, noise_size: 100.0, noise_frequency: 0.0, ..one() });
    let squares = (0..40).map(|seed| {
        system(&mut game).seed = Some(seed);
        game.object("emitter").restart_particles().unwrap();
        game.run_frames(30).unwrap();
        spot(&game.light(64)).0.length_squared()
    });
    // Half of 2 m/s² times (0.5 s)², of which the picture has two axes in three.
    let (found, expected) = ((squares.sum::<f32>() / 40.0).sqrt(), 0.25 * (2.0f32 / 3.0).sqrt());
    assert!((found / expected - 1.0).abs() < 0.2, "{found} for {expected}");
}

#[test]
fn counts_follow_the_rate_the_bursts_and_the_duration() {
    let steady = ParticleSystem { rate: 1000.0, lifetime: [1.0; 2], ..ParticleSystem::default() };
    let burst = Burst { count: 300, time: 0.2, every: Some(0.5) };
    let mut game = stage(ParticleSystem { bursts: vec![burst], duration: Some(2.0), ..steady.clone() });
    for expected in [500 + 300, 1000 + 600, 1000 + 600, 1000 + 600, 500 + 300, 0] {
        game.run_frames(30).unwrap();
        assert!(alive(&mut game).abs_diff(expected) <= 1, "{} for {expected}", game.stats().particles);
    }
    let mut game = stage(ParticleSystem { prewarm: true, lifetime: [1.0, 3.0], ..steady });
    assert!(alive(&mut game).abs_diff(2000) < 60);
}

#[test]
fn code_emits_where_the_object_is_and_restarts_it() {
    let mut game = stage(ParticleSystem { bursts: Vec::new(), blend: ParticleBlend::Additive, ..one() });
    game.object("emitter").at([-0.5, 0.0, 0.0]).emit_particles(1).unwrap();
    game.object("emitter").at([0.5, 0.0, 0.0]).emit_particles(3).unwrap();
    assert_at(&mut game, vec2(0.25, 0.0));
    system(&mut game).bursts.push(Burst::new(7));
    game.object("emitter").restart_particles().unwrap();
    assert_eq!(alive(&mut game), 7);
    system(&mut game).destroy_when_done = true;
    for (frames, remains) in [(599, true), (2, false)] {
        game.run_frames(frames).unwrap();
        assert_eq!(game.world.find("emitter").is_some(), remains);
    }
}

#[test]
fn shapes_and_cones_are_filled_evenly() {
    let many =
        ParticleSystem { bursts: vec![Burst::new(4000)], size: [0.0, 0.05], blend: ParticleBlend::Additive, ..one() };
    // The variance along X and Y for a radius of 1.
    for (shape, variance) in [
        (EmitterShape::Box, Vec2::splat(1.0 / 3.0)),
        (EmitterShape::Sphere, Vec2::splat(0.2)),
        (EmitterShape::Shell, Vec2::splat(1.0 / 3.0)),
        (EmitterShape::Disc, vec2(0.25, 0.0)),
        (EmitterShape::Ring, vec2(0.5, 0.0)),
    ] {
        let mut game = stage(ParticleSystem { shape, ..many.clone() });
        game.object("emitter").scaled([1.6; 3]);
        let (middle, deviation) = spot(&game.light(128));
        assert!(middle.length() < 0.04 && deviation.abs_diff_eq(0.8 * variance.map(f32::sqrt), 0.02), "{shape:?}");
    }
    // The middle of a spherical cap is halfway up it.
    let mut game = stage(ParticleSystem { spread: 60.0, speed: [0.8; 2], ..many });
    game.object("emitter").rotated([0.0, 0.0, 90.0]);
    game.run_frames(60).unwrap();
    assert!(spot(&game.light(128)).0.distance(vec2(-0.6, 0.0)) < 0.03);
}

#[test]
fn a_moving_emitter_leaves_an_even_trail_unless_it_carries_its_particles() {
    for (space, middle, deviation) in
        [(ParticleSpace::World, 0.0, 1.6 / 12f32.sqrt()), (ParticleSpace::Local, 0.8, 0.02)]
    {
        let mut game = stage(ParticleSystem { rate: 6000.0, space, blend: ParticleBlend::Additive, ..one() });
        for x in [-0.8, 0.0, 0.8] {
            game.object("emitter").at([x, 0.0, 0.0]);
            game.run_frames((x > -0.8).into()).unwrap();
        }
        let found = spot(&game.light(128));
        assert!((found.0.x - middle).abs() < 0.01 && (found.1.x - deviation).abs() < 0.01, "{space:?}: {found:?}");
    }
}

/// Ground that the camera doesn't draw.
fn hidden_ground(game: &mut Game, height: impl Fn(f32, f32) -> f32 + Sync) -> Object<'_> {
    let hidden = game.world.layers.define("hidden").unwrap();
    game.camera().layers = Layer::default().into();
    let material = Some(Material::default().into());
    game.world
        .spawn("ground")
        .on_layer(hidden)
        .with(Terrain { material, ..Terrain::from_fn(33, 33, 0.5, height).unwrap() })
}

#[test]
fn the_picture_depends_on_the_seed_but_not_on_which_frames_were_drawn() {
    let run = |seed, every: u64| {
        let mut game = stage(ParticleSystem {
            rate: 400.0,
            bursts: vec![Burst { count: 900, time: 0.7, every: None }],
            lifetime: [0.5, 1.2],
            gravity: Vec3::Y * -4.0,
            noise: 2.0,
            collision: ParticleCollision::Bounce,
            shape: EmitterShape::Ring,
            color_over_life: vec![(0.0, Color::RED), (1.0, Color::BLUE)],
            lit: false,
            seed: Some(seed),
            ..ParticleSystem::default()
        });
        hidden_ground(&mut game, |x, _| 0.2 * x - 0.4);
        game.object("emitter").with(Spin::new([0.0, 90.0, 40.0]));
        for _ in 0..96 / every {
            game.run_frames(every).unwrap();
            game.light(8);
        }
        game.light(64)
    };
    let each = run(1, 1);
    assert!(covered(&each) > 300 && differing(&each, &run(2, 96), 0.01) > 300);
    assert_eq!([48, 96].map(|every| differing(&each, &run(1, every), 0.01)), [0; 2]);
}

#[test]
fn particles_stick_die_and_bounce_where_height_at_says() {
    let falling = |collision| ParticleSystem { gravity: Vec3::Y * -4.0, collision, ..one() };
    for x in [-0.63, 0.11, 0.4] {
        let mut game = stage(falling(ParticleCollision::Stick));
        let ground = hidden_ground(&mut game, |x, z| 0.2 * (3.0 * x).sin() * (2.0 * z).cos());
        ground.at([0.3, -0.5, 0.1]).rotated([5.0, 30.0, 0.0]).scaled([1.0, 1.5, 0.8]);
        game.object("emitter").at([x, 0.5, 0.3]);
        game.run_frames(90).unwrap();
        let height = game.world.height_at(x, 0.3).unwrap();
        assert_at(&mut game, vec2(x, height));
    }
    // From 0.5 m it lands after 0.5 s at 2 m/s, and leaves at 1.
    let level = |collision| {
        let mut game = stage(falling(collision));
        hidden_ground(&mut game, |x, _| x.max(5.0) - 5.5);
        game.run_frames(28).unwrap();
        assert_eq!(alive(&mut game), 1);
        game
    };
    let mut game = level(ParticleCollision::Bounce);
    for (frames, height) in [(17, -0.5 + 0.125), (200, -0.5)] {
        game.run_frames(frames).unwrap();
        assert_at(&mut game, vec2(0.0, height));
    }
    for has_hole in [false, true] {
        let mut game = level(ParticleCollision::Die);
        if has_hole {
            game.world.cut_hole(Vec2::ZERO, 1.0).unwrap();
        }
        game.run_frames(4).unwrap();
        assert_eq!(alive(&mut game), u64::from(has_hole));
    }
}

#[test]
fn alpha_particles_are_sorted_from_either_side() {
    // The two oldest, a blue and a green one, are at the ends of a row of thousands of red ones.
    let mut game = stage(ParticleSystem { bursts: Vec::new(), ..card(Color::WHITE) });
    system(&mut game).color_over_life = vec![(0.0, Color::RED), (0.01, Color::GREEN), (0.02, Color::BLUE)];
    for z in [-1.003, 1.003] {
        game.object("emitter").at([0.0, 0.0, z]).emit_particles(1).unwrap();
        game.run_frames(6).unwrap();
    }
    let mut random = Random(5);
    for _ in 0..3000 {
        game.object("emitter").at([0.0, 0.0, random.within(-1.0, 1.0)]).emit_particles(1).unwrap();
    }
    assert!(game.middle().abs_diff_eq(Vec3::Y, 0.01));
    game.object("camera").at([0.0, 0.0, -5.0]).looking_at(Vec3::ZERO);
    assert!(game.middle().abs_diff_eq(Vec3::Z, 0.01));
}

#[test]
fn curves_flipbooks_rotation_and_streaks_shape_the_picture() {
    let mut game = stage(ParticleSystem {
        lifetime: [2.0; 2],
        color_over_life: vec![(0.0, Color::RED), (1.0, Color::BLUE.with_alpha(0.0))],
        size_over_life: vec![(0.0, 0.0), (0.5, 1.0), (1.0, 0.0)],
        ..card(Color::grey(2.0))
    });
    game.run_frames(30).unwrap();
    assert_near(game.middle(), vec3(1.5, 0.0, 0.5) * 0.75, 0.01);
    assert_eq!(covered(&game.light(64)), 16 * 16);

    let frames = [Color::RED, Color::GREEN, Color::BLUE, Color::WHITE];
    let sheet = Image::from_fn(32, 32, |x, y| frames[(y / 16 * 2 + x / 16) as usize]);
    let (texture, flipbook) = (Some(Handle::new(sheet.into())), Some(Flipbook::new(2, 2)));
    let mut game = stage(ParticleSystem { lifetime: [3.0; 2], size: [2.0; 2], texture, flipbook, ..one() });
    game.run_frames(75).unwrap();
    assert_near(game.middle(), [0.0, 0.75, 0.25], 0.02);
    // A quarter turn counter-clockwise brings the top right to the top left.
    *system(&mut game) = ParticleSystem { flipbook: None, spin: [72.0; 2], ..system(&mut game).clone() };
    assert_near(game.light(32).pixel(8, 8), Vec3::Y, 0.02);

    let streak =
        ParticleSystem { size: [0.125; 2], direction: Vec3::X, speed: [1.0; 2], stretch: 0.25, ..card(Color::RED) };
    let mut game = stage(streak);
    game.run_frames(30).unwrap();
    assert_at(&mut game, vec2(0.375, 0.0));
    assert_eq!(covered(&game.light(64)), 12 * 4);
}

#[test]
fn a_particle_shows_by_the_share_of_its_thickness_that_is_before_a_surface() {
    for antialiasing in [Antialiasing::None, Antialiasing::Msaa] {
        for camera in [Camera::orthographic(2.0), Camera::perspective(20.0)] {
            let mut game = stage(card(Color::WHITE));
            *game.camera() = Camera { antialiasing, ..camera };
            wall(&mut game, Material::unlit(Color::BLACK));
            for (z, share) in [(-1.0, 1.0), (-0.125, 0.75), (0.0, 0.5), (0.3, 0.0)] {
                game.object("wall").at([0.0, 0.0, z]);
                assert_near(game.middle(), [share; 3], 0.01);
            }
        }
    }
}

#[test]
fn particles_take_light_shadow_and_fog() {
    let mut game = stage(ParticleSystem { lit: true, ..card(Color::grey(0.5)) });
    game.world.environment_mut().ambient = Color::grey(0.2);
    game.world.spawn("sun").looking_at([0.0, -1.0, -0.1]).with(Light::directional(3.0));
    assert_near(game.middle(), [0.5 * (0.2 + 1.5 / PI); 3], 0.02);
    let slab = MeshRenderer::new(Mesh::cube(), Material::default());
    for y in [-3.0, 3.0] {
        game.world.spawn("slab").at([0.0, y, 0.0]).scaled([6.0, 0.1, 6.0]).with(slab.clone());
    }
    assert_near(game.middle(), [0.1; 3], 0.02);

    let through = (-0.5f32).exp();
    for (blend, blue) in [(ParticleBlend::Alpha, 1.0 - 0.5 * through), (ParticleBlend::Additive, 1.0)] {
        let mut game = stage(ParticleSystem { blend, ..card(Color::RED.with_alpha(0.5)) });
        *game.world.environment_mut() = plain(Color::BLUE, Color::BLACK);
        game.world.environment_mut().fog = Some(Fog { color: Color::BLUE, density: 0.1, ..Fog::default() });
        assert_near(game.middle(), [0.5 * through, 0.0, blue], 0.02);
    }
}

#[test]
fn each_camera_shows_its_layers_and_an_inactive_system_waits_unseen() {
    let mut game = stage(ParticleSystem { lifetime: [1.0; 2], ..card(Color::WHITE) });
    let effects = game.world.layers.define("effects").unwrap();
    game.object("emitter").on_layer(effects);
    game.camera().viewport = Rect([0.0, 0.0, 0.5, 1.0]);
    let (viewport, layers) = (Rect([0.5, 0.0, 0.5, 1.0]), Layer::default().into());
    game.world.spawn("other").at([0.0, 0.0, 5.0]).with(Camera { viewport, layers, ..Camera::orthographic(2.0) });
    for (is_active, frames, left) in [(true, 30, 1.0), (false, 100, 0.0), (true, 20, 1.0), (true, 20, 0.0)] {
        game.object("emitter").set_active(is_active);
        game.run_frames(frames).unwrap();
        let picture = game.light(16);
        assert_eq!([4, 12].map(|x| picture.pixel(x, 8).x), [left, 0.0]);
    }
}

#[test]
fn the_cpu_does_the_same_for_any_number_and_memory_goes_with_the_system() {
    let costs = [1000.0, 300_000.0].map(|rate| {
        let mut game = stage(ParticleSystem { rate, lifetime: [1.0; 2], prewarm: true, size: [0.0; 2], ..one() });
        for _ in 0..2 {
            game.step().unwrap();
            assert!(alive(&mut game).abs_diff(rate as u64) <= 2);
        }
        let stats = game.stats();
        assert!(stats.particle_bytes >= 64 * rate as u64);
        game.object("camera").at([500.0, 0.0, 0.0]);
        assert_eq!(alive(&mut game), 0, "what no camera can see is not simulated");
        game.object("emitter").remove::<ParticleSystem>();
        game.light(8);
        assert_eq!(game.stats().particle_bytes, 0);
        (stats.upload_bytes, stats.draws)
    });
    assert_eq!(costs[0], costs[1]);
}

#[test]
fn bad_systems_are_refused_by_name_and_the_manuals_loads() {
    let load = |components: &str| {
        let scene = format!(r#"{{"version": 1, "objects": [{{"components": {{{components}}}}}]}}"#);
        Game::new().world.add_scene_text(&scene).map(drop)
    };
    let page = include_str!("../../../../docs/particles.md");
    load(page.split("```json\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap()).unwrap();
    for (fields, message) in [
        (r#""lifetime": [3, 1]"#, "write [1, 3]"),
        (r#""rate": 2e6"#, "the limit is 2097152"),
        (r#""direction": [0, 0, 0]"#, "`direction`"),
        (r#""size_over_life": [[1, 1], [0, 2]]"#, "in order"),
        (r#""flipbook": {"rows": 2}"#, "needs a `texture`"),
        (r#""bursts": [{"every": 0}]"#, "bursts[0].every"),
    ] {
        let error = load(&format!(r#""particles": {{{fields}}}"#)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let mut game = stage(one());
    assert!(game.object("emitter").emit_particles(u32::MAX).unwrap_err().to_string().contains("limit"));
    assert!(game.object("camera").emit_particles(1).unwrap_err().to_string().contains("ParticleSystem"));
    system(&mut game).drag = f32::NAN;
    game.step().unwrap();
    assert!(game.picture(8, 8).unwrap_err().to_string().contains("`drag`"));
}
