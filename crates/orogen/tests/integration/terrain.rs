use orogen::prelude::*;
use orogen::{Picture, ViewMode};

use crate::stage::*;

fn white(terrain: Terrain) -> Terrain {
    Terrain { material: Some(Material::unlit(Color::WHITE).into()), ..terrain }
}

/// The point on the ground that a pixel of a depth picture shows.
pub fn point_at(game: &Game, picture: &Picture, x: u32, y: u32) -> Vec3 {
    let (from, direction) = game.ray(picture, x, y);
    let forward = game.world.object(game.world.find("camera").unwrap()).unwrap().forward();
    from + direction * picture.pixel(x, y).x / direction.dot(forward)
}

#[test]
fn the_picture_and_height_at_agree_within_a_millimetre_on_a_checkerboard() {
    for (width, height) in [(2, 2), (5, 3), (18, 34), (70, 45)] {
        let checks = Heightmap::from_fn(width, height, |column, row| ((column + row) % 2) as f32).unwrap();
        let mut game = dark_game();
        let terrain =
            Terrain { cell_size: Some(vec2(2.0, 3.0)), height_range: Some([0.0, 10.0]), ..Terrain::new(checks) };
        game.world.spawn("").at([4.0, 1.0, -2.0]).rotated([0.0, 20.0, 0.0]).with(white(terrain));
        // Rasterizers snap corners to 1/256 of a pixel, so the pixels have to be small to measure a millimetre.
        game.world.spawn("camera").at([4.3, 30.0, -1.8]).rotated([-90.0, 0.0, 0.0]).with(Camera::orthographic(5.0));
        let picture = game.view(ViewMode::Depth, 128);
        let hits =
            pixels(&picture).filter(|(_, _, depth)| depth.x > 0.0).map(|(x, y, _)| point_at(&game, &picture, x, y));
        let errors: Vec<_> =
            hits.map(|point| (game.world.height_at(point.x, point.z).unwrap() - point.y).abs()).collect();
        assert!(
            errors.len() > 3000 && errors.iter().all(|error| *error < 1e-3),
            "{width} × {height}: {}",
            errors.iter().fold(0.0f32, |a, b| a.max(*b))
        );
    }
}

#[test]
fn a_map_of_any_shape_covers_exactly_its_extent_the_right_way_round() {
    let mut game = dark_game();
    // High in the north-east only.
    let map = Heightmap::from_fn(301, 101, |column, row| f32::from(column >= 200 && row <= 50)).unwrap();
    game.world.spawn("").with(white(Terrain::new(map)));
    game.world.spawn("camera").at([0.0, 100.0, 0.0]).looking_at(Vec3::ZERO).with(Camera::orthographic(400.0));
    let picture = game.view(ViewMode::Depth, 40);
    for (x, y, depth) in pixels(&picture) {
        let expected = if !(5..35).contains(&x) || !(15..25).contains(&y) {
            0.0
        } else if x >= 25 && y < 20 {
            70.0
        } else {
            100.0
        };
        assert_near(depth, Vec3::splat(expected), 1e-4);
    }
}

#[test]
fn normals_are_those_of_the_surface_near_and_far() {
    let mut game = dark_game();
    let terrain = Terrain::from_fn(1025, 513, 1.0, |x, z| 30.0 * (x / 90.0).sin() * (z / 70.0).cos()).unwrap();
    game.world.spawn("").scaled([2.0, 1.5, 1.0]).with(white(terrain));
    game.world.spawn("camera").at([-900.0, 90.0, 0.0]).looking_at([-700.0, 0.0, 10.0]).with(Camera::default());
    let (depth, normals) = (game.view(ViewMode::Depth, 96), game.view(ViewMode::Normal, 96));
    assert!(covered(&depth) > 4000 && depth.pixels().iter().any(|depth| depth.x > 1200.0));
    for (x, y, normal) in pixels(&normals).filter(|(_, _, normal)| *normal != Vec3::ZERO) {
        let at = point_at(&game, &depth, x, y) / vec3(180.0, 1.0, 70.0);
        let slope = 45.0 * vec2(at.x.cos() * at.z.cos() / 180.0, -at.x.sin() * at.z.sin() / 70.0);
        assert!(normal.abs_diff_eq(vec3(-slope.x, 1.0, -slope.y).normalize(), 0.02), "{normal} against {slope}");
    }
}

#[test]
fn no_background_shows_between_levels_as_the_camera_moves_over_a_ridge() {
    let mut game = dark_game();
    let ridge = |x: f32, z: f32| 1000.0 * (-(x / 260.0).powi(2)).exp() + 6.0 * (x * 0.9).sin() * (z * 0.7).sin();
    game.world.spawn("").with(white(Terrain::from_fn(1500, 1111, 6.0, ridge).unwrap()));
    game.world.spawn("camera").with(Camera::perspective(100.0));
    let mut random = Random(9);
    for _ in 0..6 {
        // Looking down steeply enough that ground fills the picture. Four samples a pixel catch finer cracks.
        let at = random.vector(-500.0, 500.0);
        let height = game.world.height_at(at.x, at.z).unwrap() + random.within(30.0, 300.0);
        game.object("camera").at(at.with_y(height)).rotated([-88.0, random.within(0.0, 360.0), 0.0]);
        let picture = game.light(300);
        assert_eq!(pixels(&picture).filter(|(_, _, pixel)| pixel.x < 0.99).take(9).collect::<Vec<_>>(), []);
        assert!((4..1500).contains(&game.stats().terrain_patches), "{:?}", game.stats());
    }
}

#[test]
fn flying_streams_tiles_and_draws_what_a_fresh_renderer_would() {
    let mut game = dark_game();
    game.world
        .spawn("")
        .with(white(Terrain::from_fn(9000, 300, 1.0, |x, z| 9.0 * (x * 0.05).sin() + z * 0.1).unwrap()));
    game.world.spawn("camera").rotated([-10.0, -90.0, 0.0]).with(Camera::default());
    for x in (-4400..4000).step_by(400) {
        game.object("camera").set_position([x as f32, 30.0, 0.0]);
        game.view(ViewMode::Depth, 8);
    }
    let flown = game.view(ViewMode::Depth, 64);
    assert!(game.stats().upload_bytes < 64 << 10, "a still camera needs no more tiles");
    let mut fresh = orogen::Renderer::new(game.renderer().unwrap().gpu().clone());
    (fresh.settings.view, fresh.settings.frustum_culling) = (ViewMode::Depth, false);
    assert!(covered(&flown) > 1500 && fresh.picture(&mut game.world, 64, 64).unwrap() == flown);
}

#[test]
fn sculpting_uploads_only_the_tiles_it_touches_and_draws_what_fresh_ground_would() {
    let mut game = dark_game();
    let hills = Terrain::from_fn(1025, 1025, 1.0, |x, z| 30.0 * (x * 0.02).sin() * (z * 0.03).cos()).unwrap();
    game.world.spawn("ground").with(white(hills));
    game.world.spawn("camera").at([0.0, 90.0, 120.0]).looking_at(Vec3::ZERO).with(Camera::default());
    game.world.sculpt(vec2(30.0, 30.0), 9.0, Stroke::Raise(1.0)).unwrap();
    let before = game.view(ViewMode::Normal, 400);
    let whole = game.stats().upload_bytes;

    game.world.sculpt(vec2(30.0, 30.0), 9.0, Stroke::Raise(1.0)).unwrap();
    assert!(game.view(ViewMode::Normal, 400) != before);
    assert!(game.stats().upload_bytes < whole / 4, "{} of {whole}", game.stats().upload_bytes);

    for (x, stroke) in [(-65.5, Stroke::Lower(9.0)), (0.0, Stroke::Raise(25.0)), (53.5, Stroke::Smooth(1.0))] {
        game.world.sculpt(vec2(x, -10.0), 10.0, stroke).unwrap();
    }
    let sculpted = game.view(ViewMode::Normal, 400);
    let folder = tempfile::tempdir().unwrap();
    game.world.save_scene(folder.path().join("a.json")).unwrap();
    let fresh = Game::open(folder.path().join("a.json")).unwrap().object("ground").get::<Terrain>().unwrap().clone();
    *game.object("ground").get_mut().unwrap() = fresh;
    // Tiles lie elsewhere in the atlas, so filtering rounds a little differently.
    let differences = std::iter::zip(game.view(ViewMode::Normal, 400).pixels().to_vec(), sculpted.pixels());
    let worst = differences.map(|(a, b)| (a - *b).abs().max_element()).fold(0.0, f32::max);
    assert!(worst < 0.005, "{worst}");
}

#[test]
fn a_materials_texture_tiles_by_the_metre_or_drapes_once() {
    let halves = Texture {
        filter: Filter::Nearest,
        mipmaps: false,
        ..Texture::new(Image::from_fn(2, 1, |x, _| Color::grey(x as f32)))
    };
    for (uv_set, expected) in
        [(0, [0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0]), (1, [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0])]
    {
        let mut game = dark_game();
        let material = Material::unlit(Color::WHITE).with_color_map(Texture { uv_set, ..halves.clone() });
        let flat = Terrain::from_fn(17, 17, 0.5, |_, _| 0.0).unwrap();
        game.world.spawn("").with(Terrain { material: Some(material.into()), tile_size: Some(4.0), ..flat });
        game.world.spawn("camera").at([0.0, 9.0, 0.0]).looking_at(Vec3::ZERO).with(Camera::orthographic(8.0));
        assert_eq!(game.light(8).pixels()[..8], expected.map(Vec3::splat));
    }
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn mount_rainier_is_due_east_of_the_centre_of_puget_sound() {
    let data = std::path::PathBuf::from(std::env::var_os("OROGEN_TEST_DATA").unwrap());
    let mut game = Game::open(data.join("heightmaps/puget_sound_1025.png")).unwrap();
    game.object("camera").at([0.0, 200.0, 0.0]).looking_at(Vec3::ZERO).add(Camera::orthographic(1025.0));
    let picture = game.view(ViewMode::Depth, 1025);
    let (x, y, depth) =
        pixels(&picture).filter(|(_, _, depth)| depth.x > 0.0).min_by(|a, b| a.2.x.total_cmp(&b.2.x)).unwrap();
    assert_eq!((x, y), (803, 529));
    assert_near(200.0 - depth, Vec3::splat(43_798.0 / 65_535.0 * 102.4), 1e-3);
}

#[test]
fn elevation_data_is_drawn_at_true_scale_to_the_millimetre() {
    let folder = tempfile::tempdir().unwrap();
    let heights: Vec<_> =
        (0..81).map(|index| format!("{}", 2900.0 + 0.013 * (index % 9) as f32 - 0.4 * (index / 9) as f32)).collect();
    std::fs::write(
        folder.path().join("a.asc"),
        format!("ncols 9 nrows 9 xllcorner 0 yllcorner 0 dx 2 dy 1 {}", heights.join(" ")),
    )
    .unwrap();
    let mut game = dark_game();
    let heightmap = game.world.assets.load_file(&folder.path().join("a.asc")).unwrap();
    game.world.spawn("").with(white(Terrain::new(heightmap)));
    game.world.spawn("camera").at([0.0, 2905.0, 0.0]).rotated([-90.0, 0.0, 0.0]).with(Camera::orthographic(7.0));
    let (depth, normals) = (game.view(ViewMode::Depth, 32), game.view(ViewMode::Normal, 32));
    for (x, y, normal) in pixels(&normals) {
        let at = point_at(&game, &depth, x, y);
        assert!((at.y - (2900.0 + 0.013 * (at.x / 2.0 + 4.0) - 0.4 * (at.z + 4.0))).abs() < 1e-3, "{at}");
        assert!(normal.abs_diff_eq(vec3(-0.0065, 1.0, 0.4).normalize(), 1e-3), "{normal}");
    }
}

/// For each column of a picture, the first row that shows ground.
fn skyline(picture: &Picture) -> Vec<u32> {
    (0..picture.width())
        .map(|x| (0..picture.height()).find(|&y| picture.pixel(x, y).x > 0.0).unwrap_or(picture.height()))
        .collect()
}

#[test]
fn far_outlines_are_within_2_pixels_of_the_ground_itself() {
    let mountains = Terrain {
        cell_size: Some(Vec2::splat(8.0)),
        height_range: Some([0.0, 1800.0]),
        ..Terrain::new(Heightmap::generate(1025, 3).unwrap())
    };
    // A wall one sample thick, on an odd column, which is the first thing that a coarser level drops.
    let wall =
        Terrain::from_fn(513, 129, 10.0, |x, z| if x == 1010.0 && z.abs() < 300.0 { 500.0 } else { 0.0 }).unwrap();
    for (terrain, eye, yaw) in [(mountains, vec3(0.0, 700.0, 4000.0), 0.0), (wall, vec3(-2000.0, 50.0, 0.0), -90.0)] {
        let mut game = dark_game();
        game.world.spawn("").with(white(terrain.clone()));
        game.world.spawn("camera").at(eye).rotated([0.0, yaw, 0.0]).with(Camera::default());
        game.renderer().unwrap().settings.view = ViewMode::Depth;
        let picture = game.picture(720, 720).unwrap();
        let (drawn, surface) = (skyline(&picture), terrain.surface());
        assert!(drawn.iter().any(|&row| row < 300));
        for x in (2..718).step_by(5) {
            let hits_near = |y: u32| {
                (x - 2..=x + 2)
                    .map(move |x| (x, y))
                    .map(|(x, y)| game.ray(&picture, x, y))
                    .map(|(from, way)| surface.raycast(from, way).is_some())
            };
            let row = drawn[x as usize].min(717);
            assert!(!hits_near(row - 3).all(|hit| hit), "column {x} is drawn too low");
            assert!(row == 717 || hits_near(row + 2).any(|hit| hit), "column {x} is drawn too high");
        }
    }
}
