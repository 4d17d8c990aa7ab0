//! Waves against their definition and against the picture, dry volumes, and asking where water is.

use orogen::ViewMode;
use orogen::prelude::*;

use crate::stage::*;

fn sea() -> Game {
    let mut game = dark_game();
    *game.world.environment_mut() = plain(Color::WHITE, Color::WHITE);
    let water = Water { wave_height: 1.5, color: Color::rgb(0.0, 0.1, 0.3), clarity: 1.0, ..Water::default() };
    game.world.spawn("sea").at([3.0, 10.0, -7.0]).rotated([0.0, 50.0, 0.0]).with(water);
    game.world.spawn("camera").at([40.0, 16.0, 9.0]).rotated([-45.0, 0.0, 0.0]).with(sharp(Camera::default()));
    game
}

#[test]
fn their_height_is_four_deviations_and_the_normal_and_velocity_are_the_derivatives() {
    let (mut game, mut random) = (sea(), Random(3));
    let points = Vec::from_iter((0..4000).map(|_| random.vector(-900.0, 900.0).as_dvec3()));
    let height = |game: &Game, point: DVec3| game.world.water_at(point).unwrap().height - 10.0;
    let mean = |power| points.iter().map(|it| height(&game, *it).powi(power)).sum::<f64>() / 4000.0;
    assert!(mean(1).abs() < 0.02 && (4.0 * mean(2).sqrt() - 1.5).abs() < 0.06, "{} and {}", mean(1), mean(2));

    for &point in &points[..20] {
        let (hit, start) = (game.world.water_at(point).unwrap(), game.world.time.elapsed());
        let [x, z] = [DVec3::X, DVec3::Z].map(|way| (height(&game, point + way * 1e-3) + 10.0 - hit.height) / 1e-3);
        assert!(hit.normal.abs_diff_eq(dvec3(-x, 1.0, -z).normalize().as_vec3(), 0.003));
        game.run_frames(1).unwrap();
        let later = game.world.water_at(point).unwrap();
        let rise = (later.height - hit.height) / (game.world.time.elapsed() - start);
        assert!((rise as f32 - (hit.velocity.y + later.velocity.y) / 2.0).abs() < 0.003);
    }
}

#[test]
fn the_drawn_surface_is_the_one_that_queries_find() {
    let mut game = sea();
    game.run_frames(40).unwrap();
    let (picture, forward) = (game.view(ViewMode::Depth, 24), game.object("camera").forward());
    for (x, y, depth) in pixels(&picture) {
        let (from, way) = game.ray(&picture, x, y);
        let seen = from + way * depth.x / way.dot(forward);
        let error = game.world.water_at(seen.as_dvec3()).unwrap().height as f32 - seen.y;
        assert!(error.abs() < 0.06, "{error} m at {x}, {y}");
    }
}

#[test]
fn an_eye_in_a_trough_is_in_the_air_and_one_in_a_crest_is_in_the_water() {
    let mut game = sea();
    let along = (0..300).map(|step| dvec3(f64::from(step), 10.0, 0.0));
    let mut surface = Vec::from_iter(along.map(|point| point.with_y(game.world.water_at(point).unwrap().height)));
    surface.sort_by(|a, b| a.y.total_cmp(&b.y));
    game.object("camera").at(surface[0].as_vec3() + Vec3::Y * 0.2).rotated([90.0, 0.0, 0.0]);
    assert!(surface[0].y < 9.7 && surface[299].y > 10.5);
    assert_near(game.middle(), Vec3::ONE, 0.01);
    game.object("camera").at(surface[299].as_vec3() - Vec3::Y * 0.3);
    assert!(game.middle().x < 0.5);
}

#[test]
fn a_dry_volume_has_no_water_within_its_shape() {
    for shape in [DryShape::Box, DryShape::Cylinder] {
        let mut game = sea();
        let floor = MeshRenderer::new(Mesh::plane(), Material::matte(Color::grey(0.8)));
        game.world.spawn("floor").at([40.0, 8.5, 9.0]).scaled([30.0; 3]).with(floor);
        game.object("camera").rotated([-90.0, 0.0, 0.0]).with(sharp(Camera::orthographic(8.0)));
        let volume = DryVolume { shape, size: vec3(3.0, 4.0, 6.0) };
        let matrix = game.world.spawn("hull").at([40.0, 10.0, 9.0]).rotated([0.0, 25.0, 0.0]).with(volume).matrix();
        let picture = game.light(32);
        for (x, y, found) in pixels(&picture) {
            let at = (matrix.inverse().transform_point3(game.ray(&picture, x, y).0) / vec3(1.5, 1e9, 3.0)).abs();
            let outside = if shape == DryShape::Box { at.max_element() } else { at.length() } - 1.0;
            let is_dry = found.abs_diff_eq(Vec3::splat(0.8), 0.01);
            assert!(outside.abs() < 0.02 || is_dry == (outside < 0.0), "{found} at {x}, {y}");
        }
    }
}

#[test]
fn queries_find_ponds_and_flowing_rivers_but_nothing_on_dry_land() {
    let scene = r#"{"version": 1, "objects": [
        {"components": {"terrain": {"generate": {"side": 129}, "cell_size": [2, 2], "height_range": [4, 4.01]}}},
        {"name": "sea", "components": {"water": {}}},
        {"name": "pool", "position": [50, 9, 0], "components": {"water": {"size": [4, 4], "depth": 2}}},
        {"name": "river", "components": {"river": {"speed": 2}, "spline": {"points": [[0, 3, 100], [0, 3.5, -100]]}}}]}"#;
    let mut game = Game::new();
    game.world.add_scene_text(scene).unwrap();
    game.run_frames(1).unwrap();
    let found = |x, y, z| game.world.water_at(dvec3(x, y, z));
    assert_eq!(found(50.0, 8.0, 1.0).map(|hit| (Some(hit.object), hit.height)), Some((game.world.find("pool"), 9.0)));
    assert_eq!(found(500.0, 8.0, 0.0).map(|hit| hit.height), Some(0.0));
    assert_eq!([found(50.0, 5.0, 1.0), found(50.0, 8.0, 2.1), found(9.0, 5.0, 0.0)], [None; 3]);
    let river = found(1.0, 3.0, 0.0).unwrap();
    assert!((river.height - 3.25).abs() < 0.01 && river.velocity.x == 0.0, "{river:?}");
    assert!((2.0..2.5).contains(&river.velocity.z) && river.velocity.y < 0.0, "{river:?}");
}
