//! Refined and streamed terrain, in pictures and under a character's feet.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use orogen::prelude::*;
use orogen::{AssetSource, MemorySource, Picture, ViewMode, files::Metadata};

use crate::stage::*;
use crate::terrain::point_at;

fn mountains() -> Terrain {
    let map = Landscape { side: 65, seed: 2, ..Landscape::default() }.heightmap().unwrap();
    Terrain { cell_size: Some(vec2(68.0, 92.0)), height_range: Some([400.0, 1700.0]), ..Terrain::new(map) }.refined()
}

fn look_down(game: &mut Game, x: f32, z: f32, from: f32, camera: Camera) {
    let ground = game.world.height_at(x, z).unwrap();
    game.world.spawn("camera").at([x, ground + from, z]).rotated([-90.0, 0.0, 0.0]).with(sharp(camera));
}

#[test]
fn the_picture_has_the_triangles_holes_and_paint_that_queries_have() {
    let mut game = dark_game();
    let layers =
        [("red", Color::rgb(1.0, 0.0, 0.0)), ("green", Color::rgb(0.0, 1.0, 0.0)), ("road", Color::rgb(0.0, 0.0, 1.0))];
    let mut layers =
        layers.map(|(name, color)| TerrainLayer { height_blend: 0.0, ..TerrainLayer::plain(name, color) }).to_vec();
    layers[1] = TerrainLayer { patches: Some(0.5), prefers_wet: 0.8, prefers_shade: 0.4, ..layers[1].clone() };
    game.world.spawn("").with(Terrain { layers, surroundings: Some(true), ..mountains() });
    game.world
        .spawn("")
        .with(Spline::through([[200.0, 0.0, 310.0], [400.0, 0.0, 290.0]]).on_ground())
        .with(Road::default());
    look_down(&mut game, 300.0, 300.0, 60.0, Camera::default());
    game.world.sync();
    game.world.sculpt(vec2(290.0, 290.0), 3.0, Stroke::Raise(2.0)).unwrap();
    game.world.paint(vec2(310.0, 288.0), 8.0, "green", 1.0).unwrap();
    game.world.cut_hole(vec2(292.0, 312.0), 4.0).unwrap();

    let (depth, albedo) = (game.view(ViewMode::Depth, 96), game.view(ViewMode::Albedo, 96));
    let (mut missing, mut unlike, mut seen) = (0, 0, Vec3::ZERO);
    for (x, y, color) in pixels(&albedo) {
        if depth.pixel(x, y).x == 0.0 {
            let (from, direction) = game.ray(&depth, x, y);
            missing += 1;
            assert!(
                game.world.raycast_ground(from, direction).is_none_or(|hit| hit.point.distance(from) > 90.0)
                    || missing < 9
            );
            continue;
        }
        let point = point_at(&game, &depth, x, y);
        assert!(game.world.height_at(point.x, point.z).is_none_or(|height| (height - point.y).abs() < 0.02), "{point}");
        let shares = game.world.layers_at(point.x, point.z);
        let expected =
            ["red", "green", "road"].map(|layer| shares.iter().find(|it| it.0 == layer).map_or(0.0, |it| it.1));
        unlike += usize::from(!color.abs_diff_eq(expected.into(), 0.12));
        seen += color;
    }
    assert!(missing > 50 && unlike < 150 && seen.min_element() > 100.0, "{missing} {unlike} {seen}");
}

fn gaps(picture: &Picture) -> usize {
    pixels(picture).filter(|(_, _, color)| color.x < 0.5).count()
}

#[test]
fn levels_meet_with_no_cracks_and_a_live_picture_catches_up_with_a_still_one() {
    let mut game = dark_game();
    game.world.spawn("").with(Terrain {
        material: Some(Material::unlit(Color::WHITE).into()),
        surroundings: Some(true),
        ..mountains()
    });
    look_down(&mut game, 0.0, 0.0, 700.0, Camera::perspective(60.0));
    game.object("camera").set_rotation(euler_degrees([-42.0, 0.0, 0.0]));
    assert_eq!(gaps(&game.light(200)), 0);

    game.renderer().unwrap().settings.view = ViewMode::Depth;
    game.live_linear_picture(96, 96).unwrap();
    game.object("camera").set_rotation(euler_degrees([-42.0, 170.0, 0.0]));
    // The counters lag behind by the frames in flight.
    let (mut coarse, mut settled) = (0, 0);
    let live = loop {
        let picture = game.live_linear_picture(96, 96).unwrap();
        assert!(covered(&picture) > 96 * 95);
        let now = game.renderer().unwrap().stats().coarse_terrain_patches;
        (coarse, settled) = (coarse + now, if now == 0 { settled + 1 } else { 0 });
        if settled > 4 {
            break picture;
        }
    };
    assert!(coarse > 0);
    assert_eq!(differing(&live, &game.view(ViewMode::Depth, 96), 0.01), 0);
}

#[cfg(feature = "physics")]
#[test]
fn a_character_walks_two_kilometres_of_road_across_a_wooded_mountainside() {
    let mut game = Game::new();
    let slope = Terrain::from_fn(33, 33, 90.0, |x, z| 0.6 * z + 40.0 * (x / 170.0).sin()).unwrap().refined();
    game.world.spawn("").with(Terrain { biome: Some(Biome::Temperate), ..slope });
    // It climbs at 6%, and winds in and out of the spurs.
    let point = |x: f32| vec3(x, 0.06 * x, (0.06 * x - 40.0 * (x / 170.0).sin()) / 0.6);
    let road = game
        .world
        .spawn("")
        .with(Spline::through((-20..=20).map(|step| point(50.0 * step as f32))))
        .with(Road::default())
        .id();
    let hero = game.world.spawn("").at(point(-1000.0)).with(CharacterController::default()).id();
    game.run_frames(10).unwrap();
    assert!(game.world.scattered_near(vec2(0.0, 0.0), 300.0).iter().filter(|it| it.collider.is_some()).count() > 1000);

    let (curve, mut along) = (game.world.curve(road).unwrap().clone(), 0.0);
    while along < 2010.0 {
        let position = game.world.object(hero).unwrap().precise_position();
        let way = (curve.point_at(along + 3.0) - position).with_y(0.0).normalize();
        game.world.get_mut::<CharacterController>(hero).unwrap().walk(way.as_vec3() * 10.0);
        game.run_frames(6).unwrap();
        let now = game.world.object(hero).unwrap().precise_position();
        assert!(game.world.get::<CharacterController>(hero).unwrap().grounded, "in the air at {now}");
        assert!(now.distance(position) > 0.85, "held up at {now}");
        along = curve.distance_along(now);
    }
}

/// Takes its time over each read, and another time for each.
struct SlowDisk(MemorySource, AtomicU64, u64);

impl AssetSource for SlowDisk {
    fn metadata(&self, path: &Path) -> std::io::Result<Metadata> {
        self.0.metadata(path)
    }

    fn read_range(&self, path: &Path, range: Range<u64>) -> std::io::Result<Vec<u8>> {
        std::thread::sleep(std::time::Duration::from_millis(self.2 * (self.1.fetch_add(1, Ordering::Relaxed) % 4)));
        self.0.read_range(path, range)
    }

    fn list(&self, folder: &Path) -> std::io::Result<Vec<String>> {
        self.0.list(folder)
    }

    fn real_path(&self, path: &Path) -> std::io::Result<PathBuf> {
        self.0.real_path(path)
    }
}

#[cfg(feature = "physics")]
#[test]
fn a_game_reaches_the_same_state_on_a_slow_disk_while_it_is_drawn() {
    let (raw, files) = (MemorySource::default(), MemorySource::default());
    for west in [1, 2] {
        let height = |index: i32| {
            (900.0 + 300.0 * (f64::from(index % 601 + 600 * west) / 9.0).sin() * (f64::from(index / 601) / 7.0).cos())
                as i16
        };
        raw.insert(
            format!("tiles/N42E00{west}.hgt"),
            Vec::from_iter((0..601 * 601).flat_map(|index| height(index).to_be_bytes())),
        );
    }
    let assets = orogen::Assets::default();
    assets.set_source(raw);
    for (_, name, file) in assets.load::<Heightmap>("tiles").unwrap().get().prepared_tiles() {
        files.insert(format!("tiles/{name}"), file.read().unwrap());
    }
    files.insert(
        "camp.json",
        &br#"{"version": 1, "objects": [{"components": {"collider": {}, "rigid_body": {}}}]}"#[..],
    );
    let scene = r#"{"version": 1, "objects": [
        {"components": {"terrain": {"heightmap": "tiles", "refine": {}, "memory_budget": 16, "layers": [{}], "scatter": [{"prop": "rock", "distance": 200}]}}},
        {"id": "hero", "position": [-200, 0, 0], "components": {"character_controller": {"max_slope": 80}, "player": {"speed": 200}}},
        {"components": {"camera": {"far": 3000}, "first_person_camera": {"target": "hero", "yaw": -90}}},
        {"position": [60, 0, 9], "components": {"streamed_scene": {"file": "camp", "distance": 1100}}}
    ]}"#;
    files.insert("main.json", scene.as_bytes());

    let hash = |delay: u64| {
        let mut game = game();
        game.world.assets.set_source(SlowDisk(files.clone(), AtomicU64::new(0), delay));
        game.world.switch_scene("main.json").unwrap();
        game.world.input.press(Key::KeyW);
        for _ in 0..12 {
            game.run_frames(30).unwrap();
            (delay > 0).then(|| game.draw_offscreen(32, 18).unwrap());
        }
        let hero = game.world.object(game.world.find_id("hero").unwrap()).unwrap().position();
        assert!(hero.x > 100.0 && game.world.each::<RigidBody>().count() == 1, "{hero}");
        game.world.state_hash().unwrap()
    };
    assert_eq!(hash(0), hash(15));
}

#[test]
fn live_frames_leave_out_the_ground_behind_hills_and_lose_none_that_shows() {
    let mut games = [true, false].map(|culls| {
        let mut game = dark_game();
        game.world.environment_mut().ambient = Color::WHITE;
        game.renderer().unwrap().settings.occlusion_culling = culls;
        let ridges = Terrain::from_fn(257, 257, 4.0, |x, z| 30.0 * (z / 30.0).sin() + 9.0 * (x / 17.0).sin()).unwrap();
        game.world.spawn("").with(Terrain { scatter: vec![Scatter::of_prop(Prop::Rock, 1e-6)], ..ridges });
        game.world.spawn("camera").with(sharp(Camera::default()));
        game
    });
    let mut triangles = [0; 2];
    // It rises over the ridges, turns, and then jumps.
    for (frame, height) in (0u8..).zip([2.0, 2.0, 2.0, 2.0, 30.0, 120.0, 400.0, 2.0]) {
        let [culled, whole] = [0, 1].map(|index| {
            let game = &mut games[index];
            let ground = game.world.height_at(0.0, 330.0).unwrap();
            game.object("camera").at([0.0, ground + height, 330.0]).rotated([0.0, 9.0 * f32::from(frame), 0.0]);
            let picture = game.live_linear_picture(96, 64).unwrap();
            triangles[index] += game.stats().triangles;
            picture
        });
        assert_eq!(differing(&culled, &whole, 1e-3), 0, "frame {frame}");
    }
    assert!(triangles[0] < triangles[1], "{triangles:?}");
}
