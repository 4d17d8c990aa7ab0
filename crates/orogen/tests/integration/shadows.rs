//! Shadows against rays cast on the CPU.

use std::f32::consts::PI;

use orogen::glam::Affine3A;
use orogen::prelude::*;
use orogen::{LightKind, Picture, ViewMode};

use crate::stage::*;

/// Boxes, each a cube under a matrix.
struct Boxes(Vec<Affine3A>);

impl Boxes {
    fn add(&mut self, object: Object) {
        self.0.push(object.with(MeshRenderer::new(Mesh::cube(), Material::matte(Color::WHITE))).matrix().inverse());
    }

    /// How far along a ray the first box is, and its normal there.
    fn cast(&self, from: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        let hits = self.0.iter().filter_map(|to_box| {
            let (from, direction) = (to_box.transform_point3(from), to_box.transform_vector3(direction));
            let (a, b) = ((-0.5 - from) / direction, (0.5 - from) / direction);
            let (entry, axis) = (a.min(b).max_element(), a.min(b).max_position());
            let normal = to_box.matrix3.transpose() * (Vec3::AXES[axis] * -direction[axis].signum());
            (entry > 0.0 && entry < a.max(b).min_element()).then(|| (entry, normal.normalize()))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn on_floor(game: &mut Game) -> Self {
        let mut boxes = Self(Vec::new());
        boxes.add(game.world.spawn("floor").at([0.0, -0.5, 0.0]).scaled([200.0, 1.0, 200.0]));
        boxes
    }
}

/// Over the pixels that the light could reach, and whose neighbours within `margin` are alike:
/// how many there are, how many of them are in shadow, and on how many the picture agrees.
fn agreement(game: &mut Game, side: u32, margin: i32, is_blocked: impl Fn(Vec3, Vec3) -> Option<bool>) -> [usize; 3] {
    let shadowed = game.light(side);
    game.object("light").get_mut::<Light>().unwrap().shadows = Some(false);
    let open = game.light(side);
    game.object("light").get_mut::<Light>().unwrap().shadows = Some(true);

    let truth: Vec<_> = pixels(&open)
        .map(|(x, y, _)| game.ray(&open, x, y))
        .map(|(from, direction)| is_blocked(from, direction))
        .collect();
    let at = |x: i32, y: i32| truth[(y.clamp(0, side as i32 - 1) * side as i32 + x.clamp(0, side as i32 - 1)) as usize];
    let mut counts = [0; 3];
    for (x, y, pixel) in pixels(&open).filter(|(_, _, pixel)| pixel.x > 1e-3) {
        let around = (-margin..=margin).flat_map(|dy| (-margin..=margin).map(move |dx| (x as i32 + dx, y as i32 + dy)));
        if let Some(blocked) =
            at(x as i32, y as i32).filter(|&here| around.clone().all(|(x, y)| at(x, y) == Some(here)))
        {
            let share = shadowed.pixel(x, y).x / pixel.x;
            counts = [
                counts[0] + 1,
                counts[1] + usize::from(blocked),
                counts[2] + usize::from(if blocked { share < 0.05 } else { share > 0.95 }),
            ];
        }
    }
    counts
}

fn agreement_on_boxes(game: &mut Game, boxes: &Boxes, margin: i32, counts: fn(Vec3) -> bool) -> [usize; 3] {
    let light = game.object("light");
    let (position, forward, kind) = (light.position(), light.forward(), light.get::<Light>().unwrap().kind);
    agreement(game, 200, margin, |from, direction| {
        let (distance, normal) = boxes.cast(from, direction)?;
        let point = Some(from + direction * distance + normal * 1e-3).filter(|&point| counts(point))?;
        let to_light = if kind == LightKind::Directional { -forward * 1e4 } else { position - point };
        Some(normal.dot(to_light) <= 0.0 || boxes.cast(point, to_light).is_some_and(|(along, _)| along < 1.0))
    })
}

#[test]
fn shadows_of_each_kind_agree_with_a_ray_cast() {
    let mut game = dark_game();
    let (mut boxes, mut random) = (Boxes::on_floor(&mut game), Random(5));
    for _ in 0..40 {
        let at = random.vector(-9.0, 9.0) * vec3(1.0, 0.12, 1.0) + Vec3::Y * 1.2;
        boxes.add(game.world.spawn("").at(at).rotated(random.vector(-90.0, 90.0)).scaled(random.vector(0.3, 1.8)));
    }
    game.world.spawn("camera").at([2.0, 7.0, 11.0]).looking_at([0.0, 0.0, 2.0]);
    game.world.spawn("light").at([-2.0, 5.0, 1.0]).looking_at([0.5, 0.0, 2.0]);
    let lights = [
        Light::directional(3.0),
        Light::point(30.0, 20.0),
        Light::spot(60.0, 20.0, 45.0),
        Light::spot(40.0, 20.0, 80.0),
    ];
    for (light, camera) in
        lights.iter().flat_map(|light| [Camera::default(), Camera::orthographic(12.0)].map(|camera| (light, camera)))
    {
        game.object("camera").add(camera);
        game.object("light").add(light.clone().with_shadows(true));
        let [counted, blocked, agreed] = agreement_on_boxes(&mut game, &boxes, 2, |_| true);
        println!("{:?} of {}°: {agreed} of {counted} pixels agree", light.kind, light.outer_angle);
        assert!(
            blocked > 300 && agreed * 100 >= counted * 99,
            "{light:?}: {agreed} of {counted} agree, {blocked} in shadow"
        );
    }
}

#[test]
fn a_cube_has_no_acne_and_touches_its_shadow_under_any_sun() {
    let mut game = dark_game();
    let mut boxes = Boxes::on_floor(&mut game);
    boxes.add(game.world.spawn("").at([0.0, 0.5, 0.0]));
    game.world.spawn("camera").at([1.8, 1.6, 1.8]).looking_at([0.4, 0.2, 0.0]).with(sharp(Camera::default()));
    game.world.spawn("light").with(Light::directional(3.0));
    // The filter is a few texels wide, so the line where the cube stands counts as an edge.
    let off_the_foot = |at: Vec3| at.y > 0.02 || at.abs().max_element() > 0.52;
    for height in [5.0, 45.0, 85.0] {
        game.object("light").rotated([-height, -75.0, 0.0]);
        let [counted, _, agreed] = agreement_on_boxes(&mut game, &boxes, 2, off_the_foot);
        assert!(counted > 25_000 && agreed == counted, "at {height}°, {agreed} of {counted} agree");

        let picture = game.light(400);
        let on_floor = |(x, y, pixel): (u32, u32, Vec3)| {
            let (from, direction) = game.ray(&picture, x, y);
            (from - direction * from.y / direction.y, pixel)
        };
        let at_the_foot: Vec<_> = pixels(&picture)
            .map(on_floor)
            .filter(|(at, _)| (0.505..0.53).contains(&at.x) && at.z.abs() < 0.3)
            .collect();
        let unshadowed = 3.0 * f32::to_radians(height).sin() / PI;
        assert!(
            at_the_foot.len() > 20 && at_the_foot.iter().all(|(_, pixel)| pixel.x < 0.05 * unshadowed),
            "a gap at {height}°"
        );
    }
}

#[test]
fn a_smooth_sphere_does_not_shadow_its_own_lit_side() {
    let mut game = flat_game();
    game.world.spawn("").scaled([1.8; 3]).with(MeshRenderer::new(Mesh::sphere(), Material::matte(Color::WHITE)));
    game.world.spawn("light").at([3.0, 2.0, 1.0]).looking_at(Vec3::ZERO);
    for light in [Light::directional(3.0), Light::point(30.0, 20.0)] {
        let [with, without] = [true, false].map(|shadows| {
            game.object("light").add(light.clone().with_shadows(shadows));
            game.light(128)
        });
        assert_eq!(differing(&with, &without, 0.03), 0, "{:?}", light.kind);
    }
}

fn cube_in_the_sun(game: &mut Game) {
    Boxes::on_floor(game).add(game.world.spawn("cube").at([0.0, 1.0, 0.0]).rotated([0.0, 27.0, 0.0]));
    game.world.spawn("light").looking_at([1.0, -1.3, -0.4]).with(Light::directional(PI));
}

#[test]
fn shadow_edges_stay_still_as_the_camera_moves_by_less_than_a_texel() {
    let mut game = dark_game();
    cube_in_the_sun(&mut game);
    game.object("cube").get_mut::<MeshRenderer>().unwrap().material = Some(Material::unlit(Color::BLACK).into());
    // Straight down on the floor, moving by whole pixels, so the pictures can be laid over each other.
    game.world.spawn("camera").at([1.0, 4.0, 0.0]).rotated([-90.0, 0.0, 0.0]).with(sharp(Camera::perspective(90.0)));
    const SIDE: u32 = 1200;
    let first = game.light(SIDE);
    let is_soft = |pixel: Vec3| (0.1..0.6).contains(&pixel.x);
    for pixels_moved in [1, 2] {
        game.object("camera").translate([8.0 / SIDE as f32, 0.0, 0.0]);
        let moved = game.light(SIDE);
        let edge: Vec<_> = pixels(&first).filter(|&(x, _, pixel)| x > 620 && is_soft(pixel)).collect();
        assert!(
            edge.len() > 100
                && edge.iter().all(|&(x, y, pixel)| moved.pixel(x - pixels_moved, y).abs_diff_eq(pixel, 0.01))
        );
    }
}

#[test]
fn a_sun_straight_down_gives_finite_identical_frames() {
    let mut game = game();
    cube_in_the_sun(&mut game);
    game.object("light").look_at(Vec3::NEG_Y);
    game.world.spawn("camera").at([0.0, 0.4, 3.0]).looking_at(Vec3::ZERO).with(Camera::default());
    game.renderer().unwrap().settings.shadow_caching = false;
    let [first, second] = [(); 2].map(|()| game.picture(65, 65).unwrap());
    assert!(first == second && first.pixels().iter().all(|pixel| pixel.is_finite()));
    assert!(first.pixel(32, 32).x < 0.5 * first.pixel(32, 60).x, "the shadow is right under the cube");
}

#[test]
fn cascades_take_over_from_each_other_and_end_where_asked() {
    let mut game = dark_game();
    let mut boxes = Boxes::on_floor(&mut game);
    // A roof over all that the camera sees.
    boxes.add(game.world.spawn("").at([0.0, 30.0, 0.0]).scaled([300.0, 1.0, 300.0]));
    game.world.spawn("camera").at([0.0, 1.0, 0.0]).rotated([-30.0, 0.0, 0.0]).with(sharp(Camera::default()));
    game.world.spawn("light").looking_at([0.1, -1.0, 0.0]).with(Light::directional(3.0));
    assert_eq!(covered(&game.light(96)), 0);
    let hues: std::collections::BTreeSet<_> = game.view(ViewMode::Cascades, 96).to_bytes().into_iter().collect();
    assert!(hues.len() >= 3 && covered(&game.view(ViewMode::ShadowMaps, 32)) > 100);

    game.object("light").get_mut::<Light>().unwrap().shadow_distance = Some(4.0);
    let (light, depth) = (game.light(96), game.view(ViewMode::Depth, 96));
    let lit_between = |near: f32, far: f32| {
        pixels(&depth)
            .filter(|(_, _, depth)| (near..far).contains(&depth.x))
            .map(|(x, y, _)| light.pixel(x, y).x > 0.9)
            .collect::<Vec<_>>()
    };
    assert!(lit_between(0.1, 3.5).iter().all(|lit| !lit) && lit_between(4.0, 90.0).iter().all(|lit| *lit));
}

#[test]
fn a_mountain_shades_a_valley_kilometres_away() {
    let mut game = dark_game();
    let peak = |x: f32, z: f32| {
        1500.0 * (-((x + 3500.0) / 600.0).powi(2) - (z / 900.0).powi(2)).exp() + 3.0 * (x * 0.01).sin()
    };
    let terrain = Terrain::from_fn(257, 257, 40.0, peak).unwrap();
    game.world.spawn("").with(Terrain { material: Some(Material::matte(Color::WHITE).into()), ..terrain.clone() });
    let to_sun = -game.world.spawn("light").rotated([-12.0, -90.0, 0.0]).with(Light::directional(3.0)).forward();
    let surface = terrain.surface();
    let is_blocked = |from, direction| {
        Some(surface.raycast(surface.raycast(from, direction)?.point + Vec3::Y * 0.5, to_sun).is_some())
    };

    // Standing in the valley with the mountain 5 km behind, and then looking down on all of it.
    game.world.spawn("camera").at([1500.0, 6.0, 0.0]).rotated([-20.0, -90.0, 0.0]).with(Camera::default());
    let [counted, blocked, agreed] = agreement(&mut game, 48, 2, is_blocked);
    assert!(blocked > 1500 && agreed == counted, "{agreed} of {counted} agree, {blocked} in shadow");
    game.object("camera").at([0.0, 3000.0, 3500.0]).look_at([-500.0, 0.0, 0.0]);
    let [counted, blocked, agreed] = agreement(&mut game, 96, 1, is_blocked);
    assert!(blocked > 200 && agreed * 100 >= counted * 99, "{agreed} of {counted} agree, {blocked} in shadow");
}

/// The share of light on the left and right halves of a wall, behind a card that the camera doesn't see.
fn behind_card(card: MeshRenderer, light: Light) -> [f32; 2] {
    let mut game = flat_game();
    game.camera().near = 4.5;
    wall(&mut game, Material::matte(Color::WHITE));
    game.world.spawn("light").at([0.0, 0.0, 4.0]).with(light.with_shadows(true));
    let open = game.light(8);
    game.world.spawn("").at([0.0, 0.0, 1.0]).scaled([3.0; 3]).with(card);
    let shaded = game.light(8);
    [1, 6].map(|x| (shaded.pixel(x, 4).x / open.pixel(x, 4).x * 100.0).round() / 100.0)
}

#[test]
fn what_casts_a_shadow_and_what_does_not() {
    let half_clear = Texture {
        filter: Filter::Nearest,
        ..Texture::new(Image::from_fn(2, 1, |x, _| Color::WHITE.with_alpha(x as f32)))
    };
    let card = |blend| {
        MeshRenderer::new(Mesh::quad(), Material::default().with_color_map(half_clear.clone()).with_blend(blend))
    };
    for light in [Light::directional(3.0), Light::point(30.0, 10.0), Light::spot(30.0, 10.0, 40.0)] {
        assert_eq!(behind_card(card(BlendState::OPAQUE), light.clone()), [0.0, 0.0]);
        assert_eq!(behind_card(card(BlendState::MASK), light.clone()), [1.0, 0.0]);
        assert_eq!(
            behind_card(card(BlendState { alpha_to_coverage: true, ..BlendState::OPAQUE }), light.clone()),
            [1.0, 0.0]
        );
        assert_eq!(behind_card(card(BlendState::ALPHA), light.clone()), [1.0, 1.0]);
        assert_eq!(behind_card(MeshRenderer { cast_shadows: false, ..card(BlendState::OPAQUE) }, light), [1.0, 1.0]);
    }
}

fn lamps_over_posts(side: u16) -> Game {
    let mut game = dark_game();
    let mut boxes = Boxes::on_floor(&mut game);
    for at in (0..side * side).map(|index| {
        (vec3(f32::from(index % side), 0.0, f32::from(index / side)) - vec3(1.0, 0.0, 1.0) * f32::from(side / 2)) * 10.0
    }) {
        game.world.spawn("lamp").at(at + Vec3::Y * 2.5).with(Light::point(10.0, 4.5).with_shadows(true));
        boxes.add(game.world.spawn("post").at(at + vec3(1.5, 0.5, 0.0)));
    }
    game.world.spawn("camera").at([0.0, 9.0 * f32::from(side), 0.1]).looking_at(Vec3::ZERO).with(Camera::default());
    game
}

/// The picture, which must be the same with no caching, and the shadow views that it took.
fn cached(game: &mut Game) -> (Picture, u64) {
    let (picture, drawn) = (game.light(96), game.stats().shadow_views_drawn);
    game.renderer().unwrap().settings.shadow_caching = false;
    assert_eq!(differing(&picture, &game.light(96), 1e-3), 0);
    game.renderer().unwrap().settings.shadow_caching = true;
    (picture, drawn)
}

#[test]
fn nine_still_lamps_are_drawn_once_and_then_only_where_something_changes() {
    let mut game = lamps_over_posts(3);
    let (first, drawn) = cached(&mut game);
    assert_eq!((drawn, cached(&mut game).1), (9 * 6, 0));
    game.object("camera").translate([0.3, 0.0, 0.0]);
    game.object("lamp").get_mut::<Light>().unwrap().color = Color::RED;
    assert_eq!(cached(&mut game).1, 0);

    type Edit = fn(&mut Game);
    let edits: [Edit; 5] = [
        |game| game.object("post").translate([0.0, 0.0, 0.8]),
        |game| game.object("lamp").translate([0.0, 0.4, 0.0]),
        |game| game.object("post").get::<MeshRenderer>().unwrap().mesh.edit(|mesh| *mesh = Mesh::sphere()),
        |game| {
            game.object("post")
                .get::<MeshRenderer>()
                .unwrap()
                .material
                .as_ref()
                .unwrap()
                .edit(|material| material.blend = BlendState::ALPHA.into())
        },
        |game| game.world.destroy(game.world.find_all("post").last().unwrap()),
    ];
    for edit in edits {
        edit(&mut game);
        let (picture, drawn) = cached(&mut game);
        assert!((1..=6).contains(&drawn) && picture != first, "{drawn} views were drawn");
    }
}

#[test]
fn still_cascades_are_kept_until_something_moves() {
    let mut game = dark_game();
    cube_in_the_sun(&mut game);
    game.world.spawn("camera").at([0.0, 3.0, 5.0]).looking_at(Vec3::ZERO).with(Camera::default());
    assert!(cached(&mut game).1 > 0 && cached(&mut game).1 == 0);
    game.object("cube").translate(Vec3::X);
    assert!(cached(&mut game).1 > 0);
}

#[test]
fn an_object_that_moves_over_the_land_redraws_only_objects_and_a_change_of_the_land_redraws_all() {
    let mut game = dark_game();
    let mut terrain = Terrain::from_fn(65, 65, 1.0, |x, z| (x * 0.4).sin() * (z * 0.3).cos()).unwrap();
    let ball = orogen::ScatterPart::new(Mesh::sphere(), Material::matte(Color::WHITE));
    terrain.scatter.push(Scatter { impostor_below: Some(0.0), ..Scatter::of_parts([ball], 0.3) });
    game.world.spawn("terrain").with(terrain);
    game.world.spawn("camera").at([0.0, 5.0, 8.0]).looking_at(Vec3::ZERO).with(sharp(Camera::default()));
    game.world.spawn("sun").looking_at([1.0, -0.3, 0.4]).with(Light::directional(3.0));
    game.world.spawn("cube").at([-3.0, 1.5, 0.0]).with(MeshRenderer::new(Mesh::cube(), Material::default()));
    let mut before = cached(&mut game).0;
    let mut triangles_after = |game: &mut Game, name, step: Vec3| {
        game.object(name).translate(step);
        game.light(96);
        let triangles = game.stats().triangles;
        let picture = cached(game).0;
        assert_eq!(differing(&picture, &before, 0.01) > 10, step != Vec3::ZERO);
        before = picture;
        triangles
    };
    // The first move of an object in a cascade saves its land.
    let lap = [Vec3::X * 2.0, Vec3::Z * 2.0, vec3(-2.0, 0.0, -2.0)];
    lap.into_iter().for_each(|step| _ = triangles_after(&mut game, "cube", step));
    let still = triangles_after(&mut game, "sun", Vec3::ZERO);
    let moving = lap.map(|step| triangles_after(&mut game, "cube", step));
    assert!(moving.iter().all(|triangles| triangles.abs_diff(still) < 200), "{moving:?} against {still}");
    assert!(triangles_after(&mut game, "terrain", Vec3::X * 0.5) > still + 10_000);
    triangles_after(&mut game, "cube", Vec3::NEG_X);
}

#[test]
fn every_one_of_many_lamps_has_its_shadow() {
    let mut game = lamps_over_posts(13);
    game.object("camera").at([0.0, 9.0, 0.0]).looking_at(Vec3::ZERO).add(sharp(Camera::orthographic(130.0)));
    let picture = game.light(260);
    assert_eq!(game.stats().shadow_views_drawn, 169 * 6);
    for (x, y) in (0..169).map(|index| (10 + index % 13 * 20, 10 + index / 13 * 20)) {
        assert!(picture.pixel(x + 5, y).x == 0.0 && picture.pixel(x - 6, y).x > 0.01, "the lamp at {x}, {y}");
    }
}

#[test]
fn a_crowd_elsewhere_or_a_second_camera_redraws_no_shadow() {
    let mut game = lamps_over_posts(1);
    let (cube, mut random) = (MeshRenderer::new(Mesh::cube(), Material::default()), Random(4));
    let around =
        |random: &mut Random| Quat::from_rotation_y(random.within(0.0, 6.3)) * Vec3::X * random.within(30.0, 90.0);
    let crowd: Vec<_> =
        (0..3000).map(|_| game.world.spawn("").at(around(&mut random)).with(cube.clone()).id()).collect();
    game.light(16);
    crowd.iter().for_each(|&object| game.world.object_mut(object).unwrap().translate(Vec3::Y));
    game.light(16);
    assert_eq!(game.stats().shadow_views_drawn, 0);

    let mut game = dark_game();
    cube_in_the_sun(&mut game);
    for (x, z) in [(0.0, 4.0), (0.5, -9.0)] {
        game.world
            .spawn("")
            .at([0.0, 2.0, z])
            .looking_at(Vec3::ZERO)
            .with(Camera { viewport: Rect([x, 0.0, 0.5, 1.0]), ..Camera::default() });
    }
    assert!(cached(&mut game).1 > 0 && cached(&mut game).1 == 0);
}

#[test]
fn each_camera_gets_the_shadows_of_its_own_layers() {
    for light in [Light::directional(3.0), Light::point(30.0, 10.0).with_shadows(true)] {
        let mut game = dark_game();
        let secret = game.world.layers.define("secret").unwrap();
        wall(&mut game, Material::matte(Color::WHITE));
        game.world.spawn("").at([0.0, 0.0, 4.0]).with(light);
        wall(&mut game, Material::default()).at(Vec3::Z).on_layer(secret);
        for (x, layers) in [(0.0, LayerMask::ALL), (0.5, LayerMask::ALL.without(secret))] {
            game.world.spawn("").at(Vec3::Z * 0.5).with(Camera {
                layers,
                viewport: Rect([x, 0.0, 0.5, 1.0]),
                ..Camera::orthographic(1.0)
            });
        }
        for _ in 0..2 {
            let picture = game.light(8);
            assert!(picture.pixel(2, 4).x == 0.0 && picture.pixel(6, 4).x > 0.3);
        }
    }
}

#[test]
fn one_stray_object_does_not_spoil_the_shadows() {
    let mut game = dark_game();
    cube_in_the_sun(&mut game);
    game.world.spawn("camera").at([0.0, 3.0, 5.0]).looking_at(Vec3::ZERO).with(Camera::default());
    let before = game.light(64);
    game.world.spawn("").at([0.0, -1e20, 0.0]).with(MeshRenderer::new(Mesh::cube(), Material::default()));
    assert!(differing(&before, &game.light(64), 0.3) < 5);
}

#[test]
fn shadows_stay_sharp_through_odd_lenses_over_a_huge_floor() {
    let mut game = dark_game();
    let mut boxes = Boxes(Vec::new());
    boxes.add(game.world.spawn("").at([0.0, -0.5, 0.0]).scaled([5000.0, 1.0, 5000.0]));
    boxes.add(game.world.spawn("").at([-1.0, 1.0, 0.0]).scaled([1.0, 2.0, 1.0]));
    game.world.spawn("light").looking_at([1.0, -1.0, 0.2]).with(Light::directional(3.0));
    game.world.spawn("camera");
    let cameras = [
        (Camera::orthographic(8.0), 20.0),
        (Camera { near: 3.0, ..Camera::default() }, 8.0),
        (Camera::perspective(3.0), 167.0),
        (Camera::perspective(0.6), 840.0),
    ];
    for (camera, distance) in cameras {
        game.object("camera").at(vec3(0.0, 0.6, 0.8) * distance).looking_at(Vec3::ZERO).add(camera);
        let [counted, blocked, agreed] = agreement_on_boxes(&mut game, &boxes, 2, |_| true);
        assert!(blocked > 200 && agreed * 1000 >= counted * 998, "from {distance} m: {agreed} of {counted} agree");
    }
}

#[test]
fn a_lamp_just_above_a_floor_does_not_shadow_it() {
    let mut game = dark_game();
    let boxes = Boxes::on_floor(&mut game);
    game.world.spawn("camera").at([0.0, 6.0, 6.0]).looking_at(Vec3::ZERO).with(Camera::default());
    game.world.spawn("light").at([0.0, 0.05, 0.0]).with(Light::point(300.0, 10.0).with_shadows(true));
    let [counted, _, agreed] = agreement_on_boxes(&mut game, &boxes, 0, |_| true);
    assert!(counted > 10_000 && agreed == counted, "{agreed} of {counted} agree");
}

#[test]
fn wind_and_a_slow_sun_redraw_near_cascades_often_far_ones_seldom_and_a_picture_all() {
    for is_windy in [true, false] {
        let mut game = game();
        let mut terrain = Terrain::from_fn(65, 65, 16.0, |_, _| 0.0).unwrap();
        terrain.scatter.extend(is_windy.then(|| Scatter::of_prop(Prop::Pine, 0.0001)));
        game.world.spawn("terrain").with(terrain);
        game.world.spawn("camera").at([0.0, 2.0, 0.0]).with(sharp(Camera::default()));
        let turn = Spin::new([if is_windy { 0.0 } else { -0.2 }, 0.0, 0.0]);
        game.world.spawn("sun").looking_at([1.0, -1.0, 0.3]).with(Light::directional(3.0)).with(turn);
        game.renderer().unwrap().settings.resolution = 0.5;
        game.light(16);
        let cascades = game.stats().cascades_drawn.count_ones() as usize;

        let mut redraws = vec![0; cascades];
        for _ in 0..120 {
            game.step().and_then(|()| game.draw_offscreen(16, 16)).unwrap();
            game.renderer().unwrap().wait();
            let stats = game.stats();
            assert!(stats.shadow_views_drawn <= 1, "a running game redraws one cascade in a frame");
            (0..cascades).for_each(|cascade| redraws[cascade] += stats.cascades_drawn >> cascade & 1);
        }
        // A cascade is redrawn when it lags by a fixed number of texels, and the next one's are about three times as large.
        assert!(cascades >= 4 && redraws.is_sorted_by(|near, far| near >= far), "{redraws:?}");
        assert!((6..=18).contains(&redraws[0]) && (2..=4).contains(&(redraws[0] / redraws[1])), "{redraws:?}");
        assert!(redraws[cascades - 1] <= 1, "{redraws:?}");

        game.step().unwrap();
        let kept = game.light(16);
        assert_eq!(game.stats().cascades_drawn.count_ones() as usize, cascades, "a picture redraws all");
        game.renderer().unwrap().settings.shadow_caching = false;
        assert_eq!(differing(&kept, &game.light(16), 0.01), 0);
    }
}

#[test]
fn a_far_walker_redraws_its_cascade_seldom_and_leaves_no_trail() {
    let mut game = dark_game();
    let grey = Handle::new(Material::matte(Color::grey(0.5)));
    game.world.spawn("floor").scaled([2000.0; 3]).with(MeshRenderer::new(Mesh::plane(), &grey));
    game.world.spawn("walker").scaled([4.0; 3]).with(MeshRenderer::new(Mesh::cube(), &grey));
    let camera = sharp(Camera { fov: 40.0, ..Camera::default() });
    game.world.spawn("camera").at([0.0, 200.0, 200.0]).looking_at(Vec3::ZERO).with(camera);
    game.world.spawn("sun").looking_at([1.0, -0.5, 0.0]).with(Light::directional(3.0));
    game.renderer().unwrap().settings.resolution = 0.5;
    game.live_linear_picture(160, 160).unwrap();

    let mut redraws = 0;
    for frame in 0..32 {
        game.object("walker").at([0.0, 2.0, 0.5 * frame as f32]);
        game.live_linear_picture(160, 160).unwrap();
        redraws += u32::from(game.stats().cascades_drawn > 0);
    }
    assert!((4..=16).contains(&redraws), "{redraws} of 32 frames redraw a cascade");

    let settled = (0..8).map(|_| game.live_linear_picture(160, 160).unwrap()).last().unwrap();
    game.renderer().unwrap().settings.shadow_caching = false;
    assert_eq!(differing(&settled, &game.live_linear_picture(160, 160).unwrap(), 0.01), 0);
    game.object("sun").get_mut::<Light>().unwrap().shadows = Some(false);
    assert!(differing(&settled, &game.live_linear_picture(160, 160).unwrap(), 0.01) > 4, "the shadow is in view");
}
