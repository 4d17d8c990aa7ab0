//! Scatter as it is drawn, against the same things as ordinary objects; and cut-outs' coverage.

use orogen::prelude::*;
use orogen::{Picture, ScatterLod, ScatterPart, ViewMode};

use crate::stage::*;

/// A box that stands on its origin.
fn post(size: [f32; 3]) -> Mesh {
    let mut mesh = Mesh::cube();
    mesh.positions.iter_mut().for_each(|at| *at = (*at + Vec3::Y * 0.5) * Vec3::from(size));
    mesh
}

fn posts(color: Color, density: f32) -> Scatter {
    Scatter::of_parts([ScatterPart::new(post([1.0, 4.0, 0.5]), Material::matte(color))], density)
}

/// Black ground `side` metres square.
fn field(side: f32, height: fn(f32, f32) -> f32, scatter: Scatter) -> Game {
    let mut game = dark_game();
    let material = Some(Material::matte(Color::BLACK).into());
    game.world.spawn("ground").with(Terrain {
        material,
        scatter: vec![scatter],
        ..Terrain::from_fn(65, 65, side / 64.0, height).unwrap()
    });
    game.world.spawn("camera").with(sharp(Camera::default()));
    game
}

fn terrain(game: &mut Game) -> &mut Terrain {
    game.world.get_mut(game.world.find("ground").unwrap()).unwrap()
}

fn mean(picture: &Picture) -> Vec3 {
    picture.pixels().iter().sum::<Vec3>() / picture.pixels().len() as f32
}

#[test]
fn scatter_is_drawn_and_casts_shadows_as_objects_in_its_places_would() {
    let cap = ScatterPart::new(
        Mesh::sphere(),
        Material::new(Color::GREEN).with_next_pass(Material::unlit(Color::BLUE).with_raster(RasterState::WIREFRAME)),
    );
    let mut scatter = Scatter { align: Some(0.6), impostor_below: Some(0.0), ..posts(Color::RED, 0.05) };
    scatter.parts.push(cap);
    let mut game = field(60.0, |x, z| 3.0 * (x * 0.2).sin() * (z * 0.15).cos(), scatter.clone());
    terrain(&mut game).material = Some(Material::matte(Color::WHITE).into());
    game.object("ground").at([900.0, 5.0, -300.0]).rotated([6.0, 40.0, 0.0]).scaled([-1.5, 2.0, 1.0]);
    game.object("camera").at([900.0, 25.0, -270.0]).looking_at([900.0, 0.0, -300.0]);
    game.world.spawn("sun").looking_at([1.0, -1.0, -0.3]).with(Light::directional(3.0));
    game.world.spawn("lamp").at([905.0, 14.0, -290.0]).with(Light::point(200.0, 25.0).with_shadows(true));
    let (lit, depth) = (game.light(200), game.view(ViewMode::Depth, 200));
    let (stats, things) = (game.stats(), game.world.scattered_near(vec2(900.0, -300.0), 1e3));
    assert!(stats.objects == 0 && (40..things.len() as u64).contains(&stats.scattered_visible), "{stats:?}");

    terrain(&mut game).scatter.clear();
    assert!(differing(&game.light(200), &lit, 0.05) > 4000);
    for (thing, ScatterPart { mesh, material }) in
        things.iter().flat_map(|thing| scatter.parts.iter().map(move |part| (thing, part)))
    {
        let mut object = game.world.spawn("").at(thing.position).scaled([thing.scale; 3]);
        object.set_rotation(thing.rotation);
        object.add(MeshRenderer::new(mesh, material.as_ref().unwrap()));
    }
    assert!(differing(&game.view(ViewMode::Depth, 200), &depth, 0.01) < 40);
    assert!(differing(&game.light(200), &lit, 0.1) < 300, "{}", differing(&game.light(200), &lit, 0.1));
}

#[test]
fn versions_change_at_their_sizes_in_pixels_and_all_end_at_the_distance() {
    let lods = vec![ScatterLod { below: 100.0, parts: posts(Color::GREEN, 0.0).parts }];
    let mut game =
        field(400.0, |_, _| 0.0, Scatter { lods, scale: [1.0; 2], distance: Some(100.0), ..posts(Color::RED, 0.01) });
    game.object("camera").set_position([0.0, 6.0, 0.0]);
    let (albedo, depth) = (game.view(ViewMode::Albedo, 720), game.view(ViewMode::Depth, 720));
    let distances = |color: Vec3| {
        let showing = pixels(&albedo).filter(|(.., found)| *found == color);
        let metres: Vec<_> = showing.map(|(x, y, _)| depth.pixel(x, y).x / -game.ray(&depth, x, y).1.z).collect();
        (metres.iter().copied().fold(f32::MAX, f32::min), metres.into_iter().fold(0.0, f32::max))
    };
    // 4 m is 100 of 720 pixels at 60° from 24.9 m; each instance is within a tenth of that.
    let (red, green) = (distances(Vec3::X), distances(Vec3::Y));
    assert!(
        red.0 < 20.0 && red.1 < 28.5 && green.0 > 21.0 && green.0 < 35.0 && (75.0..101.0).contains(&green.1),
        "{red:?} {green:?}"
    );
}

#[test]
fn impostors_look_like_the_meshes_from_the_side_and_from_above() {
    for (prop, eye) in
        [(Prop::Pine, [0.0, 20.0, 200.0]), (Prop::Birch, [150.0, 150.0, 0.0]), (Prop::Rock, [1.0, 60.0, 0.0])]
    {
        let side = if prop == Prop::Rock { 20.0 } else { 70.0 };
        let mut game = field(side, |_, _| 0.0, Scatter::of_prop(prop, 15.0 / (side * side)));
        game.object("camera").at(eye).looking_at(Vec3::ZERO).add(sharp(Camera::perspective(22.0)));
        game.world.spawn("sun").looking_at([-1.0, -0.8, -0.5]).with(Light::directional(3.0).with_shadows(false));
        let [(cards, few), (meshes, many)] = [1e6, 0.0].map(|below| {
            terrain(&mut game).scatter[0].impostor_below = Some(below);
            // The first frame takes the impostor's pictures.
            game.light(8);
            (game.light(256), game.stats().triangles)
        });
        assert!(few + 500 < many && covered(&meshes) > 1000, "{prop:?} {few} {many} {}", covered(&meshes));
        assert_near(mean(&cards) * 100.0, mean(&meshes) * 100.0, 0.25);
        // In squares of 8 pixels, what they differ by is small against what is there.
        let squares = |picture: &Picture| {
            let mut sums = vec![0.0; 32 * 32];
            pixels(picture).for_each(|(x, y, pixel)| sums[(y / 8 * 32 + x / 8) as usize] += pixel.y);
            sums
        };
        let error: f32 = std::iter::zip(squares(&cards), squares(&meshes)).map(|(a, b)| (a - b).abs()).sum();
        assert!(error < 0.4 * squares(&meshes).iter().sum::<f32>(), "{prop:?}: {error}");
    }
}

#[test]
fn a_thinned_out_forest_covers_as_much_ground_with_far_fewer_instances() {
    let mut game = field(
        300.0,
        |_, _| 0.0,
        Scatter {
            distance: Some(1e6),
            ..Scatter::of_parts([ScatterPart::new(post([0.3; 3]), Material::default())], 1.0)
        },
    );
    let [(all, many), (thinned, few)] = [2.0, 0.4].map(|detail| {
        game.object("camera").at([0.0, 100.0, 0.0]).rotated([-90.0, 0.0, 0.0]).add(Camera::orthographic(200.0));
        game.renderer().unwrap().settings.terrain_detail = detail;
        (mean(&game.view(ViewMode::Albedo, 500)), game.stats().scattered_visible)
    });
    // The mean of the square of a scale from 0.7 to 1.3 is 1.03.
    assert_near(all, Vec3::splat(0.09 * 1.03), 0.08);
    assert_near(thinned, all, 0.12);
    assert!((39_000..42_000).contains(&many) && few < many / 4, "{few} of {many}");
}

#[test]
fn wind_leans_tops_and_their_shadows_and_leaves_feet_where_they_are() {
    let mut game = field(10.0, |_, _| 0.0, Scatter { scale: [1.0; 2], sway: Some(0.05), ..posts(Color::RED, 0.01) });
    let foot = game.world.scattered_near(Vec2::ZERO, 99.0)[0].position;
    game.object("camera").at(foot + vec3(0.0, 2.0, 20.0)).add(sharp(Camera::orthographic(8.0)));
    game.world.spawn("sun").looking_at([0.0, -1.0, -1.0]).with(Light::directional(3.0));
    let middle_of_row = |game: &mut Game, row: u32| {
        let picture = game.light(128);
        let columns: Vec<_> = (0..128).filter(|&x| picture.pixel(x, row).x > 0.0).collect();
        (columns.iter().sum::<u32>() as f32 / columns.len() as f32 - 63.5) / 16.0
    };
    terrain(&mut game).wind = Vec2::ZERO;
    assert!(middle_of_row(&mut game, 33).abs() < 0.1);
    game.step().unwrap();
    game.light(128);
    assert_eq!(game.stats().shadow_views_drawn, 0);

    terrain(&mut game).wind = vec2(-5.0, 0.0);
    let mut tops = Vec::new();
    for _ in 0..6 {
        game.run_frames(40).unwrap();
        tops.push(middle_of_row(&mut game, 33));
        assert!(game.stats().shadow_views_drawn > 0 && middle_of_row(&mut game, 95).abs() < 0.1);
    }
    // 4 m × 0.05 × 5 m/s is a metre, and gusts vary that.
    assert!(
        tops.iter().all(|top| (-1.9..-0.25).contains(top)) && tops.iter().any(|top| (top - tops[0]).abs() > 0.1),
        "{tops:?}"
    );
}

#[test]
fn after_edits_and_a_flight_it_draws_what_a_fresh_renderer_would_and_frees_it_all() {
    let mut game = field(
        640.0,
        |x, _| x * 0.05,
        Scatter { distance: Some(120.0), ..posts(Color::RED, 0.2).on(["grass", "meadow", "scrub", "heath"]) },
    );
    for x in (-300..=0).step_by(60) {
        game.object("camera").at([x as f32, 30.0, 50.0]).rotated([-30.0, 0.0, 0.0]);
        game.view(ViewMode::Depth, 8);
    }
    for round in 0..2 {
        let x = round as f32 * 20.0;
        game.world.sculpt(vec2(x, 0.0), 12.0, Stroke::Raise(4.0)).unwrap();
        game.world.paint(vec2(x - 30.0, 0.0), 14.0, "sand", 1.0).unwrap();
        game.world.cut_hole(vec2(x, 25.0), 11.0).unwrap();
        game.view(ViewMode::Depth, 8);
    }
    let (flown, held) = (game.view(ViewMode::Depth, 128), game.stats());
    assert!(held.upload_bytes < 32 << 10 && held.scattered_visible > 100, "{held:?}");
    let mut fresh = orogen::Renderer::new(game.renderer().unwrap().gpu().clone());
    (fresh.settings.view, fresh.settings.frustum_culling) = (ViewMode::Depth, false);
    assert!(fresh.picture(&mut game.world, 128, 128).unwrap() == flown);

    drop(fresh);
    game.object("ground").destroy();
    game.run_frames(1).unwrap();
    (0..2).for_each(|_| drop(game.light(8)));
    assert!(game.stats().asset_bytes < 1024, "{:?}", game.stats());
}

#[test]
fn a_cut_out_leaf_card_keeps_its_coverage_from_5_to_200_metres() {
    let needles = |x: u32, y: u32| if (x + y / 3) % 8 < 2 { 1.0 } else { 0.0 };
    let haze = |x: u32, _| x as f32 / 255.0;
    type Alpha = fn(u32, u32) -> f32;
    let cases: [(Alpha, f32, f32); 3] =
        [(needles, 0.5, 0.25), (|x, y| f32::from((x / 4 + y / 4) % 4 > 0), 0.5, 0.75), (haze, 0.8, 0.2)];
    for ((alpha, alpha_cutoff, expected), antialiasing) in
        cases.into_iter().flat_map(|case| [Antialiasing::None, Antialiasing::Msaa].map(|mode| (case, mode)))
    {
        // What is cut away is black, which must not darken the rest.
        let texel = |x, y| Color::grey(f32::from(alpha(x, y) >= alpha_cutoff)).with_alpha(alpha(x, y));
        let leaf = Material { alpha_cutoff, ..Material::unlit(Color::WHITE) }.with_blend(BlendState::MASK);
        let leaf: Handle<Material> = leaf.with_color_map(Texture::new(Image::from_fn(256, 256, texel))).into();
        let mut game = dark_game();
        game.world.spawn("camera").with(Camera { antialiasing, ..Camera::perspective(10.0) });
        wall(&mut game, &leaf);
        for distance in [5.0, 12.0, 30.0, 80.0, 200.0] {
            // Cards of 0.5 m, side by side across the view.
            let cards = (4.0 * distance * 5f32.to_radians().tan()).round();
            leaf.edit(|leaf| leaf.uv = UvTransform::tiled(cards, cards));
            game.object("wall").at([0.0, 0.0, -cards / 4.0 / 5f32.to_radians().tan()]).scaled([cards / 2.0; 3]);
            let found = mean(&game.light(200)).x;
            assert!((found - expected).abs() < 0.04, "{found}, not {expected}, at {distance} m with {antialiasing:?}");
        }
    }
}

#[test]
fn a_model_is_scattered_as_its_instances_would_stand() {
    use orogen::{ModelNode, Primitive};

    let primitive = Primitive {
        mesh: post([1.0, 2.0, 0.3]).into(),
        material: Some(0),
        influences: Default::default(),
        targets: Vec::new(),
    };
    let node = |parent, position: [f32; 3], scale: [f32; 3], hidden| {
        let transform =
            Transform { position: position.into(), rotation: euler_degrees([0.0, 0.0, 20.0]), scale: scale.into() };
        ModelNode { parent, mesh: Some(0), transform, hidden, ..ModelNode::default() }
    };
    let nodes = vec![
        node(None, [0.0; 3], [1.0; 3], false),
        node(Some(0), [0.0, 2.0, 0.0], [-0.5, 1.0, 2.0], false),
        node(None, [3.0; 3], [1.0; 3], true),
    ];
    let materials = vec![("wood".into(), Material::matte(Color::RED).into())];
    let model: Handle<Model> = Model { nodes, meshes: vec![vec![primitive]], materials, ..Model::default() }.into();
    let mut game = field(20.0, |_, _| 0.0, Scatter { impostor_below: Some(0.0), ..Scatter::of_model(&model, 0.05) });
    game.object("camera").at([0.0, 9.0, 14.0]).looking_at(Vec3::ZERO);
    let scattered = game.view(ViewMode::Normal, 128);
    for thing in game.world.scattered_near(Vec2::ZERO, 99.0) {
        game.world
            .spawn("")
            .at(thing.position)
            .scaled([thing.scale; 3])
            .with(ModelInstance::new(&model))
            .set_rotation(thing.rotation);
    }
    terrain(&mut game).scatter.clear();
    assert!(game.world.object_count() > 50 && differing(&game.view(ViewMode::Normal, 128), &scattered, 0.02) < 20);
}

#[test]
fn what_glows_keeps_glowing_far_away_and_a_level_orthographic_view_stays_within_bounds() {
    let lamp =
        ScatterPart::new(Shape::Sphere.mesh_with([6, 4]), Material { emissive: Color::GREEN, ..Material::default() });
    let mut game = field(40.0, |_, _| 0.0, Scatter::of_parts([lamp], 0.1));
    game.object("camera").at([0.0, 60.0, 60.0]).looking_at(Vec3::ZERO);
    assert!(game.light(128).pixels().contains(&Vec3::Y));

    let mut game =
        field(30_000.0, |_, _| 0.0, Scatter::of_parts([ScatterPart::new(Mesh::quad(), Material::default())], 10.0));
    game.object("camera").at([0.0, 0.0, 14_000.0]).add(Camera::orthographic(30.0));
    game.view(ViewMode::Depth, 16);
    assert!((10_000..210_000).contains(&game.stats().scattered_visible), "{:?}", game.stats());
}

#[test]
fn a_parts_shader_is_checked_without_drawing() {
    let broken = Material::default().with_shader(Shader::new("fn surface("));
    let game = field(10.0, |_, _| 0.0, Scatter::of_parts([ScatterPart::new(Mesh::cube(), broken)], 1.0));
    assert!(orogen::check_drawable(&game.world).unwrap_err().to_string().contains("shader"));
}

/// Level ground with one plain layer and white posts, seen from above from −4 to 4.
fn posts_on_clay(scatter: &str) -> Game {
    let scene = format!(
        r#"{{"version": 1, "objects": [
        {{"components": {{"terrain": {{"generate": {{"side": 17}}, "cell_size": [1, 1], "height_range": [0, 0.001], "wind": [0, 0],
            "layers": [{{"name": "clay", "color": [0.6, 0.2, 0.1]}}],
            "scatter": [{{"parts": [{{"mesh": "cube"}}], "density": 4, "scale": [1, 1], {scatter}}}]}}}}}}]}}"#
    );
    let mut game = dark_game();
    game.world.add_scene_text(&scene).unwrap();
    let terrain = game.world.find_with::<Terrain>().unwrap();
    game.world.get_mut::<Terrain>(terrain).unwrap().scatter[0].parts[0].mesh = post([0.2, 0.5, 0.2]).into();
    game.world.spawn("camera").at([0.0, 9.0, 0.0]).rotated([-90.0, 0.0, 0.0]).with(sharp(Camera::orthographic(8.0)));
    game
}

#[test]
fn a_kind_takes_the_colour_of_its_layer_by_its_share() {
    let mut game = posts_on_clay(r#""ground_color": 0.75"#);
    let [albedo, depth] = [ViewMode::Albedo, ViewMode::Depth].map(|mode| game.view(mode, 64));
    let tops = Vec::from_iter(pixels(&depth).filter(|(.., depth)| depth.x < 8.8));
    assert!(tops.len() > 200);
    for (x, y, _) in tops {
        assert_near(albedo.pixel(x, y), Vec3::ONE.lerp(vec3(0.6, 0.2, 0.1), 0.75), 0.02);
    }
}

#[cfg(feature = "physics")]
#[test]
fn low_plants_are_pressed_down_around_a_character_and_nowhere_else() {
    let mut game = posts_on_clay(r#""sway": 0.1"#);
    let before = game.view(ViewMode::Depth, 64);
    game.world.spawn("walker").at([1.0, 0.01, 1.0]).with(CharacterController { radius: 0.8, ..Default::default() });
    game.run_frames(1).unwrap();
    let after = game.view(ViewMode::Depth, 64);
    let metres_off = |x, y| game.ray(&after, x, y).0.with_y(0.0).distance(vec3(1.0, 0.0, 1.0));
    let highest_near = |picture| {
        pixels(picture).filter(|(x, y, _)| metres_off(*x, *y) < 0.6).map(|(.., it)| 9.0 - it.x).fold(0.0, f32::max)
    };
    assert!(highest_near(&before) > 0.49 && highest_near(&after) < 0.3);
    assert!(pixels(&after).all(|(x, y, depth)| metres_off(x, y) < 1.8 || depth == before.pixel(x, y)));
}
