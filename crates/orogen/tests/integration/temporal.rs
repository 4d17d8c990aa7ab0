//! Temporal antialiasing, against the same frame drawn six times as wide and averaged down.

use orogen::glam::Affine3A;
use orogen::prelude::*;
use orogen::{Deformed, Influences, Picture, Primitive};

use crate::poses::model_of;
use crate::stage::*;

const SIZE: [u32; 2] = [160, 96];

fn plain_camera() -> Camera {
    Camera { tone_mapping: ToneMapping::None, bloom: 0.0, ambient_occlusion: 0.0, ..Camera::perspective(50.0) }
}

fn live(game: &mut Game) -> Picture {
    game.live_picture(SIZE[0], SIZE[1]).unwrap()
}

/// A still picture with no antialiasing and `side` × `side` samples a pixel.
fn supersampled(game: &mut Game, side: u32) -> Vec<Vec3> {
    let sharp = Camera { antialiasing: Antialiasing::None, render_scale: 1.0, ..game.camera().clone() };
    let camera = std::mem::replace(game.camera(), sharp);
    let large = game.picture(SIZE[0] * side, SIZE[1] * side).unwrap();
    *game.camera() = camera;
    let mut means = vec![Vec3::ZERO; (SIZE[0] * SIZE[1]) as usize];
    for (x, y, pixel) in pixels(&large) {
        means[(y / side * SIZE[0] + x / side) as usize] += pixel / (side * side) as f32;
    }
    means
}

/// The root of the mean squared difference.
fn error(found: &[Vec3], reference: &[Vec3]) -> f32 {
    (found.iter().zip(reference).map(|(a, b)| a.distance_squared(*b)).sum::<f32>() / found.len() as f32).sqrt()
}

/// Plays 40 frames, and returns the last one's error as a share of the error with no antialiasing.
fn relative_error(game: &mut Game, mut animate: impl FnMut(&mut Game, f32)) -> f32 {
    let frames = (0..40).map(|frame| {
        game.step().unwrap();
        animate(game, frame as f32);
        live(game)
    });
    let last = frames.reduce(|_, next| next).unwrap();
    let (aliased, reference) = (supersampled(game, 1), supersampled(game, 6));
    error(last.pixels(), &reference) / error(&aliased, &reference)
}

/// White wires a half to one pixel wide, at many angles, in front of a dark wall.
fn wires() -> Game {
    let mut game = dark_game();
    game.world.spawn("camera").with(plain_camera());
    wall(&mut game, Material::unlit(Color::grey(0.05))).at([0.0, 0.0, -16.0]).scaled([99.0; 3]);
    let (cube, white) = (Handle::new(Mesh::cube()), Handle::new(Material::unlit(Color::WHITE)));
    for index in (0..12).map(|index| index as f32) {
        let (place, width) = ([1.2 * index - 6.0, 0.4 * index - 2.0, -10.0], 0.04 + 0.004 * index);
        let wire = MeshRenderer::new(&cube, &white);
        game.world.spawn("").at(place).rotated([0.0, 0.0, 3.0 + 14.3 * index]).scaled([width, 30.0, width]).with(wire);
    }
    game
}

fn meadow(scatter: Vec<Scatter>) -> Game {
    let mut game = game();
    game.world.spawn("terrain").with(Terrain { scatter, ..Terrain::from_fn(33, 33, 4.0, |_, _| 0.0).unwrap() });
    game.world.spawn("sun").looking_at([1.0, -1.5, -1.0]).with(Light::directional(3.0).with_shadows(false));
    game.world.spawn("camera").at([0.0, 1.6, 0.0]).with(plain_camera());
    game
}

#[test]
fn thin_wires_have_less_than_half_the_error_under_a_moving_camera() {
    // Metres sideways and degrees of turn in a frame.
    for (step, turn) in [(0.0, 0.0), (0.013, 0.0), (0.0, 0.17), (0.05, 0.1)] {
        let share = relative_error(&mut wires(), |game, frame| {
            game.object("camera").at(vec3(1.0, 0.3, -0.5) * step * frame).rotated([0.0, turn * frame, 0.0]);
        });
        assert!(share < 0.5, "{share} at {step} m and {turn}° a frame");
    }
}

#[test]
fn foliage_in_the_wind_has_less_than_half_the_error_under_a_moving_camera() {
    let mut game = meadow(vec![
        Scatter::of_prop(Prop::Pine, 0.01),
        Scatter::of_prop(Prop::Birch, 0.005),
        Scatter { distance: Some(20.0), ..Scatter::of_prop(Prop::Grass, 4.0) },
    ]);
    let share = relative_error(&mut game, |game, frame| {
        game.object("camera").at([0.01 * frame, 1.6, -0.025 * frame]).rotated([3.0, 0.1 * frame, 0.0]);
    });
    assert!(share < 0.5, "{share}");
}

#[test]
fn upscaling_regains_detail_that_one_frame_lacks() {
    for (render_scale, most) in [(0.75, 0.6), (0.5, 0.8)] {
        let mut game = wires();
        game.camera().render_scale = render_scale;
        let share = relative_error(&mut game, |_, _| {});
        let still = error(game.picture(SIZE[0], SIZE[1]).unwrap().pixels(), &supersampled(&mut game, 6));
        let still = still / error(&supersampled(&mut game, 1), &supersampled(&mut game, 6));
        assert!(share < most && still < most, "{share} and {still} of a full-size frame's error at {render_scale}");
    }
}

#[test]
fn a_character_running_across_grass_leaves_no_trail() {
    for follows in [false, true] {
        let mut game = meadow(vec![Scatter { distance: Some(15.0), ..Scatter::of_prop(Prop::Grass, 8.0) }]);
        let body = MeshRenderer::new(Mesh::capsule(), Material::unlit(Color::rgb(1.0, 0.0, 1.0)));
        game.world.spawn("hero").with(body);
        let last = (0..30).map(|frame| {
            let x = 0.1 * frame as f32 - 1.5;
            game.object("hero").at([x, 0.9, -4.0]);
            game.object("camera").at([if follows { x } else { 0.0 }, 3.0, 0.0]).rotated([-32.0, 0.0, 0.0]);
            game.step().unwrap();
            live(&mut game)
        });
        let (last, reference) = (last.reduce(|_, next| next).unwrap(), supersampled(&mut game, 6));
        // Grass is never more blue than green.
        let hero = |pixel: Vec3| (pixel.z - pixel.y).max(0.0);
        let is_near_hero = |x: u32, y: u32| {
            let around =
                (0..9).map(|at| ((y + at / 3).saturating_sub(1) * SIZE[0] + (x + at % 3).saturating_sub(1)) as usize);
            around.filter_map(|index| reference.get(index)).any(|pixel| hero(*pixel) > 0.0)
        };
        let trail = pixels(&last).filter(|&(x, y, pixel)| hero(pixel) > 0.01 && !is_near_hero(x, y)).count();
        let [found, expected] = [last.pixels(), &reference].map(|all| all.iter().copied().map(hero).sum::<f32>());
        assert!(
            trail == 0 && expected > 200.0 && (found / expected - 1.0).abs() < 0.05,
            "{trail} pixels; {found} of {expected}"
        );
    }
}

/// A fine pattern smears unless its history follows it, and the clamp cannot hide that.
#[test]
fn motion_vectors_follow_what_is_moved_skinned_or_animated_by_a_shader() {
    const STEP: f32 = 2.0 * 2.0 / SIZE[1] as f32;
    let mut random = Random(3);
    let greys: Vec<_> = (0..48 * 48).map(|_| random.within(0.0, 1.0)).collect();
    let pattern = Handle::new(Texture::new(Image::from_fn(48, 48, |x, y| Color::grey(greys[(y * 48 + x) as usize]))));
    let paint = || Material::unlit(Color::WHITE).with_color_map(&pattern);
    let shifted = |by: &str| {
        let source = format!("fn vertex(in: Vertex) -> Vertex {{ var out = in; out.position.x += {by}; return out; }}");
        Material { bounds_margin: 2.0, ..paint() }.with_shader(Shader::new(source)).with_parameter("x", 0.0)
    };

    for way in ["object", "crowd", "forward", "joint", "time", "parameter"] {
        let mut game = dark_game();
        game.world.spawn("camera").at([0.0, 0.0, 5.0]).with(Camera { orthographic: Some(2.0), ..plain_camera() });
        let material = Handle::new(match way {
            "time" => shifted(&format!("time() * 60.0 * {STEP}")),
            "parameter" => shifted("parameters.x"),
            "forward" => paint().with_raster(RasterState { depth_bias: 1, ..RasterState::SOLID }),
            _ => paint(),
        });
        let quad = Handle::new(Mesh::quad());
        let card = game.world.spawn("card").at([-0.8, 0.0, 0.0]).with(MeshRenderer::new(&quad, &material)).id();
        // They settle into chunks with the card, and then all move at once.
        let mut out_of_view =
            |_| game.world.spawn("").at([0.0, 9.0, 0.0]).with(MeshRenderer::new(&quad, &material)).id();
        let crowd: Vec<_> = (0..if way == "crowd" { 600 } else { 0 }).map(&mut out_of_view).collect();
        let influences = Influences::new((0..4).map(|_| [(0, 1.0)].into_iter()));
        let model = model_of(Primitive { mesh: quad.clone(), material: None, influences, targets: Vec::new() });

        let share = relative_error(&mut game, |game, frame| match way {
            "object" | "forward" | "crowd" => {
                for &id in crowd.iter().chain([&card]) {
                    game.world.object_mut(id).unwrap().translate(Vec3::X * STEP * frame.min(1.0));
                }
            }
            "joint" => {
                let joints = vec![Affine3A::from_translation(Vec3::X * STEP * frame)];
                game.object("card").add(Deformed {
                    model: model.clone(),
                    primitive: (0, 0),
                    joints,
                    weights: Vec::new(),
                });
            }
            "parameter" => material.edit(|material| material.set_parameter("x", STEP * frame)),
            _ => {}
        });
        assert!(share < 0.5, "{share} for {way}");
    }
}

#[test]
fn a_cut_starts_afresh_and_a_still_picture_ignores_earlier_frames() {
    let (mut game, mut fresh) = (wires(), wires());
    let jump = |game: &mut Game| _ = game.object("camera").at([3.0, 0.0, 0.0]);
    jump(&mut fresh);
    let (first, still) = (live(&mut fresh), fresh.picture(SIZE[0], SIZE[1]).unwrap());

    (0..5).for_each(|_| drop(live(&mut game)));
    jump(&mut game);
    assert_eq!(live(&mut game), first, "a jump is a cut");
    assert_ne!(live(&mut game), first);
    game.world.graphics_mut().cut();
    assert_eq!(live(&mut game), first);
    assert_eq!(game.picture(SIZE[0], SIZE[1]).unwrap(), still);
    let reference = supersampled(&mut game, 6);
    assert!(error(still.pixels(), &reference) < 0.35 * error(&supersampled(&mut game, 1), &reference));
}

#[test]
fn history_survives_a_change_of_exposure_and_follows_a_change_of_light() {
    let mut game = wires();
    let before = (0..20).map(|_| live(&mut game)).reduce(|_, next| next).unwrap();
    game.camera().exposure = 0.5;
    let doubled: Vec<_> = live(&mut game).pixels().iter().map(|pixel| pixel * 2.0).collect();
    assert!(error(&doubled, before.pixels()) < 0.02);

    let mut game = flat_game();
    *game.camera() = Camera { orthographic: Some(2.0), ..plain_camera() };
    wall(&mut game, Material::matte(Color::WHITE));
    for ambient in [0.9, 0.9, 0.9, 0.1] {
        game.world.environment_mut().ambient = Color::grey(ambient);
        assert_near(live(&mut game).pixel(80, 48), Vec3::splat(ambient), 0.01);
    }
}

#[test]
fn a_spark_is_as_bright_as_without_history_and_leaves_nothing_behind() {
    let mut game = wires();
    let spark = ParticleSystem {
        rate: 0.0,
        bursts: vec![orogen::Burst::new(1)],
        speed: [6.0; 2],
        spread: 0.0,
        size: [0.3; 2],
        color: Color::RED,
        lit: false,
        ..ParticleSystem::default()
    };
    game.world.spawn("").at([0.0, -1.5, -5.0]).with(spark);
    let last = (0..25).map(|_| game.step().map(|()| live(&mut game)).unwrap()).reduce(|_, next| next).unwrap();
    let redness = |all: &[Vec3]| all.iter().map(|pixel| pixel.x - pixel.y).sum::<f32>();
    let (found, expected) = (redness(last.pixels()), redness(&supersampled(&mut game, 1)));
    assert!(expected > 5.0 && (found / expected - 1.0).abs() < 0.2, "{found} of {expected}");
}

#[test]
fn a_thing_that_vanishes_leaves_no_ghost_and_a_moving_shadow_keeps_its_place() {
    let mut game = meadow(vec![Scatter { distance: Some(15.0), ..Scatter::of_prop(Prop::Grass, 8.0) }]);
    game.object("sun").get_mut::<Light>().unwrap().shadows = Some(true);
    game.object("camera").at([0.0, 2.5, 0.0]).looking_at([0.0, 0.0, -4.0]);
    let red = MeshRenderer::new(Mesh::cube(), Material::matte(Color::rgb(0.4, 0.05, 0.05)));
    game.world.spawn("box").at([-1.0, 1.3, -3.0]).with(red);
    let moving = relative_error(&mut game, |game, frame| {
        game.object("box").at([-2.5 + 0.06 * frame, 1.3, -3.0]);
    });
    assert!(moving < 0.6, "{moving}");

    (0..20).for_each(|_| drop(live(&mut game)));
    game.object("box").set_active(false);
    let (soon, reference) = (live(&mut game), supersampled(&mut game, 4));
    let redder = soon.pixels().iter().zip(&reference).filter(|(a, b)| a.x - a.y > b.x - b.y + 0.15).count();
    assert!(redder < 20, "{redder} pixels");
}

#[test]
fn a_fast_shadow_on_grass_stays_dark_when_upscaling() {
    let mut game = meadow(vec![Scatter { distance: Some(15.0), ..Scatter::of_prop(Prop::Grass, 8.0) }]);
    game.object("sun").get_mut::<Light>().unwrap().shadows = Some(true);
    game.object("sun").looking_at([0.1, -1.0, 0.0]);
    game.object("camera").at([0.0, 5.0, 0.0]).looking_at([0.0, 0.0, -4.0]);
    game.camera().render_scale = 0.75;
    let cube = MeshRenderer::new(Mesh::cube(), Material::default());
    game.world.spawn("box").at([-9.0, 9.0, -4.0]).scaled([2.0; 3]).with(cube);
    let lit = (0..20).map(|_| live(&mut game)).last().unwrap();
    let passing = |_| {
        game.object("box").translate(Vec3::X * 0.5);
        live(&mut game)
    };
    let moving = (0..16).map(passing).last().unwrap();
    let settled = (0..40).map(|_| live(&mut game)).last().unwrap();

    let shaded = Vec::from_iter(pixels(&settled).filter(|&(x, y, it)| it.y < 0.5 * lit.pixel(x, y).y));
    let darkening = |it: &Picture| shaded.iter().map(|&(x, y, _)| lit.pixel(x, y).y - it.pixel(x, y).y).sum::<f32>();
    let share = darkening(&moving) / darkening(&settled);
    assert!(shaded.len() > 100 && share > 0.6, "{share} over {} pixels", shaded.len());
}

#[test]
fn a_post_effects_depth_does_not_jitter() {
    let mut game = wires();
    game.world.spawn("ball").at([0.0, 0.0, -3.0]).with(MeshRenderer::new(Mesh::sphere(), Material::default()));
    let depth = Shader::new("fn effect(uv: vec2f) -> vec3f { return vec3f(1.0 / scene_depth(uv)); }");
    game.camera().post_effects.push(PostEffect::new(depth));
    let frames: Vec<Picture> = (0..40).map(|_| live(&mut game)).collect();
    assert!(frames[39].pixels().iter().any(|pixel| pixel.x > 0.3));
    let changed = frames[32..].windows(2).map(|pair| differing(&pair[0], &pair[1], 0.01)).max();
    assert!(changed <= Some(5), "{changed:?}");
}
