//! Pictures far from the origin, against the same scene at the origin.

use orogen::glam::Affine3A;
use orogen::prelude::*;
use orogen::{Deformed, Influences, ParticleCollision, Picture, Primitive, ScatterPart};

use crate::stage::*;

const FAR: DVec3 = dvec3(707_106.781, 0.0, -707_106.781);

/// A shore at dusk with one of everything that the renderer places. Each object is a root, `offset` from its usual place.
fn shore(offset: DVec3) -> Game {
    let mut game = game();
    let mut put = |name: &str, at: [f64; 3], build: &dyn Fn(Object) -> Object| {
        build(game.world.spawn(name).at_precise(offset + DVec3::from(at)));
    };
    let matte = |mesh: Mesh, color: Color| MeshRenderer::new(mesh, Material::matte(color));
    let post = ScatterPart::new(Mesh::capsule(), Material::matte(Color::GREEN));
    let terrain = Terrain {
        scatter: vec![Scatter { sway: Some(0.05), scale: [0.3, 0.6], ..Scatter::of_parts([post], 0.05) }],
        wind: vec2(4.0, 1.0),
        ..Terrain::from_fn(65, 65, 1.0, |x, z| (x * 0.2).sin() * (z * 0.15).cos()).unwrap()
    };
    put("ground", [0.013, 0.0, 0.027], &|it| it.with(terrain.clone()));
    put("lake", [0.0, -0.3, 0.0], &|it| it.with(Water::default()));
    put("sun", [0.0; 3], &|it| it.rotated([-25.0, 50.0, 0.0]).with(Light::directional(1.5)));
    put("lamp", [1.21, 2.5, 3.33], &|it| it.with(Light::point(40.0, 12.0).with_shadows(true)));
    put("crate", [2.37, 1.2, 1.11], &|it| it.rotated([0.0, 20.0, 0.0]).with(matte(Mesh::cube(), Color::RED)));
    put("camera", [0.31, 3.5, 9.77], &|it| it.rotated([-15.0, 0.0, 0.0]).with(Camera::default()));

    let mesh = Mesh::sphere();
    let influences = Influences::new(mesh.positions.iter().map(|_| [(0, 1.0)]));
    let primitive = Primitive { mesh: mesh.into(), material: None, influences, targets: Vec::new() };
    let deformed = Deformed {
        model: Model { meshes: vec![vec![primitive]], ..Model::default() }.into(),
        primitive: (0, 0),
        joints: vec![Affine3A::from_translation(Vec3::Y)],
        weights: Vec::new(),
    };
    put("skinned", [-1.43, 0.4, 2.09], &|it| it.with(matte(Mesh::sphere(), Color::BLUE)).with(deformed.clone()));
    let sparks = ParticleSystem {
        rate: 100.0,
        noise: 2.0,
        gravity: vec3(0.0, -6.0, 0.0),
        collision: ParticleCollision::Bounce,
        ..ParticleSystem::default()
    };
    put("sparks", [4.51, 1.5, 2.03], &|it| it.with(sparks.clone()));
    game
}

fn picture(game: &mut Game) -> Picture {
    let at = game.object("crate").precise_position();
    game.world.debug_lines().relative_to(at, |lines| lines.sphere(Vec3::ZERO, 1.0, Color::WHITE));
    game.picture(240, 135).unwrap()
}

/// The pixels that differ by more than one of 255 levels.
fn beyond_one_level(a: &Picture, b: &Picture) -> usize {
    let differs = |(a, b): &([u8; 3], [u8; 3])| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > 1);
    a.to_bytes().into_iter().zip(b.to_bytes()).filter(differs).count()
}

#[test]
fn a_picture_a_thousand_kilometres_out_matches_the_one_at_the_origin() {
    let [near, far] = [DVec3::ZERO, FAR].map(|offset| {
        let mut game = shore(offset);
        game.run_frames(50).unwrap();
        let picture = picture(&mut game);
        let stats = game.stats();
        assert!(stats.particles > 50 && stats.scattered_visible > 20 && stats.shadow_views_drawn > 6, "{stats:?}");
        picture
    });
    near.save("/tmp/wt/doubles/tmp/near.png").unwrap();
    far.save("/tmp/wt/doubles/tmp/far.png").unwrap();
    assert_eq!(beyond_one_level(&near, &far), 0);
}

#[test]
fn the_scene_stays_in_place_when_the_camera_goes_far_away_and_comes_back() {
    let mut game = shore(FAR);
    // Enough to be packed into chunks.
    for index in 0..300 {
        let place = FAR + dvec3(f64::from(index % 20) * 0.5 - 5.0, 2.0, f64::from(index / 20) * -0.5);
        game.world
            .spawn("")
            .at_precise(place)
            .scaled([0.2; 3])
            .with(MeshRenderer::new(Mesh::cube(), Material::default()));
    }
    game.run_frames(50).unwrap();
    let before = picture(&mut game);
    let home = game.object("camera").precise_position();
    game.object("camera").set_precise_position(-FAR);
    assert!(beyond_one_level(&before, &game.picture(240, 135).unwrap()) > 5000);
    game.object("camera").set_precise_position(home);
    assert_eq!(beyond_one_level(&before, &game.picture(240, 135).unwrap()), 0);
}

#[test]
fn a_scene_that_travels_a_thousand_kilometres_looks_the_same_there() {
    let mut game = flat_game();
    game.world
        .spawn("box")
        .at([0.3, 0.2, 0.0])
        .scaled([0.4; 3])
        .with(MeshRenderer::new(Mesh::cube(), Material::default()));
    game.world.spawn("lamp").at([0.21, 0.13, 0.5]).with(Light::point(1.0, 3.0));
    let puff = ParticleSystem {
        rate: 1e-3,
        speed: [0.0; 2],
        size: [0.3; 2],
        lifetime: [0.2; 2],
        lit: false,
        ..ParticleSystem::default()
    };
    game.world.spawn("puff").at([-0.41, -0.37, 0.0]).with(puff);
    let fresh_puff = |game: &mut Game| {
        game.object("puff").emit_particles(1).unwrap();
        game.light(64)
    };
    let before = fresh_puff(&mut game);
    game.run_frames(30).unwrap();
    for root in game.world.roots().collect::<Vec<_>>() {
        let mut object = game.world.object_mut(root).unwrap();
        object.set_precise_position(object.precise_position() + FAR);
    }
    let after = fresh_puff(&mut game);
    assert!(before.pixel(19, 44).x > 0.1 && before.pixel(40, 26).x > 0.1);
    assert_eq!(differing(&before, &after, 0.01), 0);
}
