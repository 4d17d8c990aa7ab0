//! Work that the renderer saves: each saving is counted, and the picture is that of a renderer without it.

use orogen::prelude::*;
use orogen::{Compare, DepthState, FrameProfile, FrameStats, Picture, RenderSettings, Renderer};

use crate::stage::*;

/// The world as a new renderer draws it with nothing left out or kept.
fn in_full(game: &mut Game, [width, height]: [u32; 2], mesh_detail: f32) -> (Picture, FrameStats) {
    let mut fresh = Renderer::new(game.renderer().unwrap().gpu().clone());
    fresh.settings = RenderSettings {
        frustum_culling: false,
        occlusion_culling: false,
        small_object_culling: false,
        shadow_caching: false,
        mesh_detail,
        ..RenderSettings::default()
    };
    (fresh.picture(&mut game.world, width, height).unwrap(), fresh.stats())
}

/// Blocks on a grid of streets 10 m apart, with balls among them, and a camera with no effects.
fn town(side: i32, antialiasing: Antialiasing) -> (Game, Random) {
    let (mut game, mut random) = (dark_game(), Random(7));
    let world = &mut game.world;
    world.environment_mut().ambient = Color::grey(0.2);
    let (cube, ball) = (Handle::new(Mesh::cube()), Handle::new(Shape::Sphere.mesh_with([16, 8])));
    let paints: Vec<_> =
        (0..7).map(|index| Handle::new(Material::new(Color::hsv(index as f32 * 50.0, 0.7, 0.9)))).collect();
    for index in 0..side * side {
        let lot = vec3((index % side - side / 2) as f32 + 0.5, 0.0, (index / side - side / 2) as f32 + 0.5) * 10.0;
        let size = vec3(random.within(5.0, 8.0), random.within(4.0, 14.0), random.within(5.0, 8.0));
        let mut painted = |mesh| MeshRenderer::new(mesh, &paints[random.below(7)]);
        world.spawn("block").at(lot.with_y(size.y / 2.0)).scaled(size).with(painted(&cube));
        world.spawn("ball").at(lot + vec3(4.4, 0.6, 4.4)).with(painted(&ball));
    }
    world
        .spawn("")
        .at([0.0, -0.6, 0.0])
        .scaled([10.0 * side as f32, 1.0, 10.0 * side as f32])
        .with(MeshRenderer::new(&cube, &paints[0]));
    let camera = Camera { antialiasing, bloom: 0.0, ambient_occlusion: 0.0, ..Camera::default() };
    world.spawn("camera").at([0.0, 2.0, 0.0]).looking_at([3.0, 2.5, -10.0]).with(camera);
    world.spawn("sun").looking_at([1.0, -2.0, -1.0]).with(Light::directional(3.0).with_shadows(false));
    (game, random)
}

#[test]
fn hidden_objects_are_left_out_and_the_picture_is_the_same_after_any_cut() {
    for antialiasing in [Antialiasing::None, Antialiasing::Msaa] {
        let (mut game, mut random) = town(20, antialiasing);
        let (mut drawn, mut hidden) = (0, 0);
        for cut in 0..8 {
            let size = [61 + random.below(70) as u32, 45 + random.below(40) as u32];
            let place =
                vec3(10.0 * random.below(5) as f32, if cut % 4 == 3 { 16.0 } else { 2.0 }, random.within(-50.0, 50.0));
            game.object("camera").at(place).looking_at(place + random.vector(-1.0, 1.0) * vec3(1.0, 0.2, 1.0));
            game.camera().orthographic = (cut == 5).then_some(20.0);
            // What hid others a frame ago may be gone.
            let blocks: Vec<_> = game.world.find_all("block").step_by(23).collect();
            blocks.into_iter().for_each(|block| game.world.destroy(block));

            let picture = game.picture(size[0], size[1]).unwrap();
            assert_eq!(differing(&picture, &in_full(&mut game, size, 1.0).0, 0.0), 0, "{antialiasing:?}, cut {cut}");
            game.picture(size[0], size[1]).unwrap();
            (drawn, hidden) = (drawn + game.stats().objects_visible, hidden + game.stats().objects_hidden);
        }
        assert!(hidden > drawn, "{hidden} hidden, {drawn} drawn");
    }
}

/// 400 red balls, which a [`flat_game`] sees from 8 m.
fn balls(game: &mut Game, material: Material) {
    let renderer = MeshRenderer::new(Shape::Sphere.mesh_with([12, 6]), material);
    for index in 0..400 {
        let place = vec2((index % 20) as f32, (index / 20) as f32) / 10.0 - 0.95;
        game.world.spawn("").at(place.extend(-3.0)).scaled([0.1; 3]).with(renderer.clone());
    }
}

#[test]
fn a_gap_that_only_one_sample_sees_through_keeps_what_is_behind_it() {
    let mut game = flat_game();
    game.camera().antialiasing = Antialiasing::Msaa;
    balls(&mut game, Material::unlit(Color::RED));
    // Of 64 pixels, the gap is from 33.05 to 33.2. The nearest sample is at 33.125.
    for (left, right) in [(-1.0, 1.05 / 32.0), (1.2 / 32.0, 1.0)] {
        wall(&mut game, Material::unlit(Color::BLACK)).at([(left + right) / 2.0, 0.0, 0.0]).scaled([
            right - left,
            2.0,
            1.0,
        ]);
    }
    let picture = game.light(64);
    assert!(
        (40..=64).contains(&covered(&picture)) && pixels(&picture).all(|(x, _, found)| x == 33 || found == Vec3::ZERO)
    );
    assert!(game.stats().objects_hidden >= 320, "{:?}", game.stats());
}

#[test]
fn terrain_hides_what_is_beyond_a_hill() {
    let mut game = flat_game();
    balls(&mut game, Material::unlit(Color::RED));
    let ridge = Terrain::from_fn(9, 9, 0.5, |_, z| 4.0 - 4.0 * z.abs()).unwrap();
    game.world
        .spawn("")
        .at([0.0, -2.5, 0.0])
        .with(Terrain { material: Some(Material::unlit(Color::GREEN).into()), ..ridge });
    assert_eq!(game.middle(), Vec3::Y);
    assert_eq!((game.stats().objects_visible, game.stats().objects_hidden), (0, 400));
}

#[test]
fn what_is_meant_to_show_through_a_wall_still_does() {
    let seen_through = DepthState { compare: Compare::Greater, write: Some(false), ..DepthState::default() };
    let on_top = DepthState { compare: Compare::Always, ..DepthState::default() };
    for depth in [seen_through, on_top] {
        let mut game = flat_game();
        balls(&mut game, Material { order: 1, depth: depth.into(), ..Material::unlit(Color::RED) });
        wall(&mut game, Material::unlit(Color::BLACK));
        assert!(covered(&game.light(64)) > 2500);
    }
    // Through leaves as well.
    let mut game = flat_game();
    balls(&mut game, Material::unlit(Color::RED));
    wall(&mut game, Material::unlit(Color::BLACK.with_alpha(0.0)).with_blend(BlendState::MASK));
    assert!(covered(&game.light(64)) > 2500);
}

#[test]
fn objects_between_the_samples_are_left_out_and_no_pixel_changes() {
    for antialiasing in [Antialiasing::None, Antialiasing::Msaa] {
        let (mut game, mut random) = (dark_game(), Random(5));
        let camera = Camera { antialiasing, bloom: 0.0, ..Camera::default() };
        game.world.spawn("camera").at([0.0, 0.0, 8.0]).with(camera);
        let speck = MeshRenderer::new(Mesh::cube(), Material::unlit(Color::WHITE));
        for _ in 0..1500 {
            let (place, turn, size) =
                (random.vector(-3.0, 3.0), random.vector(0.0, 90.0), random.within(0.1, 0.5).powi(2));
            game.world.spawn("").at(place).rotated(turn).scaled([size; 3]).with(speck.clone());
        }
        let picture = game.picture(33, 31).unwrap();
        assert!(game.stats().objects_too_small > 100 && covered(&picture) > 30, "{:?}", game.stats());
        assert_eq!(differing(&picture, &in_full(&mut game, [33, 31], 1.0).0, 0.0), 0);
    }
}

#[test]
fn levels_of_detail_change_the_picture_by_less_than_can_be_seen() {
    // At the 720 lines from which detail goes by the picture's own pixels.
    const SIZE: [u32; 2] = [120, 720];

    let (mut game, _) = town(20, Antialiasing::None);
    game.world.find_all("block").collect::<Vec<_>>().into_iter().for_each(|block| game.world.destroy(block));
    let ball = Handle::new(Shape::Sphere.mesh_with([32, 18]));
    let balls: Vec<_> = game.world.find_all("ball").collect();
    balls.into_iter().for_each(|object| game.world.get_mut::<MeshRenderer>(object).unwrap().mesh = ball.clone());
    game.object("camera").at([4.0, 9.0, 110.0]).looking_at([10.0, 0.0, 60.0]);
    game.object("sun").add(Light { shadow_distance: Some(200.0), ..Light::directional(3.0) });
    game.renderer().unwrap().settings.frustum_culling = false;
    let picture = game.picture(SIZE[0], SIZE[1]).unwrap();
    let (whole, stats) = in_full(&mut game, SIZE, f32::INFINITY);
    assert!(game.stats().triangles < stats.triangles * 3 / 4, "{} of {}", game.stats().triangles, stats.triangles);

    let [whole, picture] = [whole, picture].map(|picture| {
        let bytes: Vec<u8> =
            picture.pixels().iter().flat_map(|pixel| Color::from(*pixel).to_srgb_bytes()[..3].to_vec()).collect();
        nv_flip::FlipImageRgb8::with_data(SIZE[0], SIZE[1], &bytes)
    });
    let errors = nv_flip::flip(whole, picture, nv_flip::DEFAULT_PIXELS_PER_DEGREE);
    let mean = nv_flip::FlipPool::from_image(&errors).mean();
    assert!(mean > 0.0 && mean < 0.02, "{mean}");
}

#[test]
fn cascades_are_kept_while_the_camera_walks_and_mended_where_a_caster_moves() {
    let (mut game, _) = town(8, Antialiasing::None);
    game.object("sun").add(Light { shadow_distance: Some(40.0), ..Light::directional(3.0) });
    game.object("camera").at([0.0, 16.0, 20.0]).looking_at([0.0, 0.0, 0.0]);
    game.world.spawn("kite").at([0.0, 3.0, 5.0]).with(MeshRenderer::new(Mesh::cube(), Material::default()));
    game.renderer().unwrap().settings.occlusion_culling = false;
    game.picture(96, 64).unwrap();
    let first = game.stats();
    let check = |game: &mut Game| {
        let picture = game.picture(96, 64).unwrap();
        assert!(differing(&picture, &in_full(game, [96, 64], 1.0).0, 0.03) <= 2);
    };

    let mut views = 0;
    for _ in 0..20 {
        game.object("camera").translate([0.1, 0.0, -0.2]);
        game.picture(96, 64).unwrap();
        views += game.stats().shadow_views_drawn;
    }
    assert!((1..20 * first.shadow_views_drawn / 3).contains(&views), "{views}");
    check(&mut game);

    for _ in 0..3 {
        game.object("kite").translate([0.0, 0.0, 1.5]);
        game.picture(96, 64).unwrap();
        let mended = game.stats();
        game.picture(96, 64).unwrap();
        let casters = mended.triangles - game.stats().triangles;
        assert!(mended.shadow_views_drawn > 0 && casters < first.triangles / 8, "{casters} of {}", first.triangles);
    }
    check(&mut game);
}

#[test]
fn a_crowd_that_moves_is_drawn_where_it_is() {
    #[derive(Clone)]
    struct Drifts(Vec3);
    impl Component for Drifts {}

    let (mut game, mut random) = town(2, Antialiasing::None);
    game.object("sun").add(Light { shadow_distance: Some(30.0), ..Light::directional(3.0) });
    let renderer = MeshRenderer::new(Mesh::cube(), Material::default());
    let mut last = GameObject::NONE;
    for index in 0..1200 {
        let object = game.world.spawn("").at(random.vector(-9.0, 9.0)).scaled([0.2; 3]).with(renderer.clone());
        let object = object.with(Drifts(random.vector(-1.0, 1.0)));
        last = if index % 50 == 49 { object.scaled([1.0; 3]).child_of(last) } else { object }.id();
    }
    for _ in 0..4 {
        // Some turn inside out on the way.
        game.world.par_each(|drifts: &mut Drifts, transform| {
            transform.position += drifts.0;
            transform.scale.x += 0.15 * drifts.0.x;
        });
        let picture = game.picture(64, 64).unwrap();
        assert_eq!(game.stats().transforms_updated.min(1200), 1200);
        assert!(differing(&picture, &in_full(&mut game, [64, 64], 1.0).0, 0.03) <= 2);
    }
}

#[test]
fn a_trace_holds_the_games_own_spans_within_the_step_and_the_gpus_passes() {
    #[derive(Clone)]
    struct Thinks;
    impl Behaviour for Thinks {
        fn update(&mut self, _: &mut Object) {
            let _span = orogen::profile::span("\"thinking\"");
        }
    }

    let (mut game, folder) = (flat_game(), tempfile::tempdir().unwrap());
    wall(&mut game, Material::default()).with(Thinks);
    game.middle();
    assert_eq!(game.renderer().unwrap().profile(), &FrameProfile::default());

    let (file, scene) = (folder.path().join("trace.json"), folder.path().join("scene.json"));
    std::fs::write(&scene, r#"{"version": 1, "objects": []}"#).unwrap();
    assert!(game.trace_to(&scene).unwrap_err().to_string().contains("is not a trace"));
    game.trace_to(&file).unwrap();
    for _ in 0..4 {
        game.step().unwrap();
        game.middle();
    }
    let (gpu_ms, passes) = (game.stats().gpu_ms, FrameProfile::totals(&game.renderer().unwrap().profile().gpu));
    assert!(gpu_ms.is_none_or(|whole| passes.iter().map(|(_, part)| part).sum::<f64>() <= whole * 1.01));
    drop(game);

    let events: Vec<serde_json::Value> = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let stretches = |name: &str| -> Vec<[f64; 2]> {
        let named = events.iter().filter(|event| event["name"] == name);
        named.map(|event| ["ts", "dur"].map(|field| event[field].as_f64().unwrap())).collect()
    };
    let (steps, own) = (stretches("step"), stretches("\"thinking\""));
    assert_eq!((steps.len(), own.len(), stretches("tone_map").len()), (3, 3, if gpu_ms.is_some() { 4 } else { 0 }));
    assert!(steps.iter().zip(own).all(|(step, own)| step[0] <= own[0] && own[0] + own[1] <= step[0] + step[1] + 0.002));
}

#[test]
fn work_that_happens_only_in_some_frames_finds_its_bind_groups_again() {
    let mut game = dark_game();
    let world = &mut game.world;
    world.spawn("ground").with(Terrain::from_fn(33, 33, 8.0, |x, _| 0.1 * x).unwrap());
    world.spawn("lake").with(Water::default());
    world.spawn("camera").at([0.0, 40.0, 60.0]).looking_at(Vec3::ZERO).with(Camera::default());
    world.spawn("sun").looking_at([1.0, -1.0, 0.3]).with(Light::directional(3.0));
    let cube = MeshRenderer::new(Mesh::cube(), Material::default());
    world.spawn("cube").at([0.0, 9.0, 0.0]).with(cube).with(Spin::new([0.0, 90.0, 0.0]));
    game.renderer().unwrap().settings.resolution = 0.5;
    let frame = |_| {
        game.step().and_then(|()| game.draw_offscreen(16, 16)).unwrap();
        game.renderer().unwrap().wait();
        game.stats()
    };
    let frames = Vec::from_iter((0..48).map(frame));
    let settled = &frames[32..];
    assert!(frames[0].bind_groups_created > 20);
    assert!(settled.iter().any(|it| it.draws != settled[0].draws), "the frames differ in their passes");
    assert_eq!(settled.iter().map(|it| it.bind_groups_created).sum::<u64>(), 0);
}
