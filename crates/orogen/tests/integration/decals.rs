//! Decals against the same material on a mesh, and against the geometry of their boxes.

use orogen::prelude::*;

use crate::stage::*;

/// A grey floor at Y = 0 under a slanting sun, seen from above from −2 to 2 in X and Z.
fn floor(antialiasing: Antialiasing) -> Game {
    let mut game = dark_game();
    *game.world.environment_mut() = plain(Color::BLACK, Color::grey(0.2));
    let camera = Camera { antialiasing, ambient_occlusion: 0.0, ..Camera::orthographic(4.0) };
    game.world.spawn("camera").at([0.0, 9.0, 0.0]).rotated([-90.0, 0.0, 0.0]).with(camera);
    game.world.spawn("sun").looking_at([1.0, -1.0, 0.4]).with(Light::directional(2.0));
    game.world
        .spawn("floor")
        .scaled([4.0; 3])
        .with(MeshRenderer::new(Mesh::plane(), Material::matte(Color::grey(0.5))));
    game
}

fn is_red(pixel: Vec3) -> bool {
    pixel.x > 3.0 * pixel.y
}

#[test]
fn a_decal_looks_as_its_material_does_on_a_mesh() {
    let colors = Image::from_fn(32, 32, |x, y| Color::rgb(x as f32 / 32.0, y as f32 / 32.0, 0.2));
    let bumps = Image::from_bytes_fn(32, 32, |x, y| [60 + 4 * x as u8, 190 - 3 * y as u8, 220, 255]);
    let material = Material { roughness: 0.5, emissive: Color::rgb(0.0, 0.0, 0.1), ..Material::default() };
    let material = Handle::new(material.with_color_map(Texture::new(colors)).with_normal_map(Texture::new(bumps)));
    for antialiasing in [Antialiasing::None, Antialiasing::Msaa] {
        let [mut painted, mut meshed] = [(); 2].map(|()| floor(antialiasing));
        painted.world.spawn("decal").with(Decal::new(&material, [4.0, 1.0, 4.0]));
        meshed.object("floor").with(MeshRenderer::new(Mesh::plane(), &material));
        for game in [&mut painted, &mut meshed] {
            let shade = MeshRenderer::new(Mesh::cube(), Material::default());
            game.world.spawn("shade").at([-3.0, 3.0, -1.0]).with(shade);
        }
        assert!(differing(&painted.light(32), &meshed.light(32), 0.02) < 8);
    }
}

#[test]
fn it_covers_what_is_in_its_box_from_any_eye() {
    let mut random = Random(5);
    for round in 0..8 {
        let mut game = floor(Antialiasing::None);
        let (size, eye) = (random.vector(1.0, 3.0), random.vector(-1.0, 1.0).with_y(0.3 + 0.4 * round as f32));
        game.object("camera").at(eye).looking_at([0.1, 0.0, 0.0]).with(sharp(Camera::perspective(100.0)));
        let decal = Decal::new(Material::matte(Color::RED), size);
        let to_box = game.world.spawn("decal").rotated(random.vector(-9.0, 9.0)).with(decal).matrix().inverse();
        let picture = game.light(32);
        assert!(picture.pixels().iter().any(|pixel| is_red(*pixel)));
        for (x, y, found) in pixels(&picture) {
            let (from, way) = game.ray(&picture, x, y);
            let reach = (2.0 * to_box.transform_point3(from - way * from.y / way.y) / size).abs();
            let outside = reach.x.max(reach.z) - 1.0;
            if way.y < 0.0 && outside.abs() > 0.01 && reach.y < 0.8 {
                assert_eq!(is_red(found), outside < 0.0, "{found} at {x}, {y} in round {round}");
            }
        }
    }
}

#[test]
fn decals_blend_by_their_order_and_opacity() {
    let mut game = floor(Antialiasing::None);
    let bare = game.middle();
    for (color, order) in [(Color::BLUE, 2), (Color::RED, -1)] {
        let decal = Decal::new(Material::unlit(color.with_alpha(0.8)), [1.0; 3]);
        game.world.spawn("decal").with(Decal { order, opacity: 0.5, ..decal });
    }
    assert_near(game.middle(), bare.lerp(Vec3::X, 0.4).lerp(Vec3::Z, 0.4), 0.01);
}

#[test]
fn it_lies_on_terrain_but_not_on_leaves_or_on_what_is_turned_away() {
    let mut game = floor(Antialiasing::None);
    game.world.spawn("decal").with(Decal { max_angle: 40.0, ..Decal::new(Material::matte(Color::RED), [3.0; 3]) });
    game.object("floor").rotated([30.0, 0.0, 0.0]);
    assert!(is_red(game.middle()));
    game.object("floor").rotated([41.0, 0.0, 0.0]);
    assert!(!is_red(game.middle()));

    let leaf = Material { translucency: 0.3, ..Material::default() };
    game.object("floor").rotated([0.0; 3]).with(MeshRenderer::new(Mesh::plane(), leaf));
    assert!(!is_red(game.middle()));

    let scene = r#"{"version": 1, "objects": [{"position": [0, 0.5, 0], "components":
        {"terrain": {"generate": {"side": 17}, "height_range": [0, 0.01]}}}]}"#;
    game.world.add_scene_text(scene).unwrap();
    assert!(is_red(game.middle()));
}
