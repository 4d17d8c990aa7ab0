//! Rasterizer, depth, stencil and blend state.

use orogen::prelude::*;
use orogen::{
    BlendFactor, BlendFormula, BlendOperation, Compare, Stencil, StencilFace, StencilOperation, ViewMode, Winding,
};

use crate::stage::*;

#[test]
fn every_combination_of_cull_winding_facing_mirroring_and_fill() {
    let mut game = flat_game();
    let material = Handle::new(Material::unlit(Color::WHITE));
    let corners = [[-0.8, -0.8, 0.0], [0.8, -0.8, 0.0], [0.0, 0.8, 0.0]];
    let meshes = [[0, 1, 2], [0, 2, 1]].map(|indices| Handle::new(Mesh::new(corners).with_indices(indices)));
    game.world.spawn("triangle");

    for (cull, bits) in
        [Cull::None, Cull::Front, Cull::Back].into_iter().flat_map(|cull| (0..32).map(move |bits| (cull, bits)))
    {
        let [front_is_cw, written_cw, turned, mirrored, is_wire] = [1, 2, 4, 8, 16].map(|bit| bits & bit != 0);
        let front = if front_is_cw { Winding::Cw } else { Winding::Ccw };
        let fill = if is_wire { Fill::Wireframe } else { Fill::Solid };
        material.edit(|material| material.raster = RasterState { cull, front, fill, ..RasterState::SOLID }.into());
        let triangle = game.object("triangle").rotated([0.0, if turned { 180.0 } else { 0.0 }, 0.0]);
        triangle
            .scaled([if mirrored { -1.0 } else { 1.0 }, 1.0, 1.0])
            .add(MeshRenderer::new(&meshes[usize::from(written_cw)], &material));

        // A mirror image shows the same side as its original.
        let shows_front = (written_cw != turned) == front_is_cw;
        let is_drawn = cull != if shows_front { Cull::Front } else { Cull::Back };
        let picture = game.light(20);
        let found = (covered(&picture) > 30, picture.pixel(10, 11) != Vec3::ZERO);
        assert_eq!(found, (is_drawn, is_drawn && !is_wire), "{cull:?}, case {bits:05b}");
    }
}

#[test]
fn switching_to_wireframe_builds_nothing_and_uploads_no_object() {
    let mut game = flat_game();
    let state = Handle::new(RasterState::SOLID);
    let materials = [Color::RED, Color::GREEN].map(|color| Handle::new(Material::unlit(color).with_raster(&state)));
    let quad = Handle::new(Mesh::quad());
    for index in 0..20_000 {
        game.world
            .spawn("")
            .at([index as f32 * 1.1 - 0.55, 0.0, 0.0])
            .with(MeshRenderer::new(&quad, &materials[index % 2]));
    }
    // A live frame starts building the wireframe's pipelines.
    let live = |game: &mut Game, view| {
        game.renderer().unwrap().wait();
        game.renderer().unwrap().settings.view = view;
        game.live_linear_picture(64, 64).unwrap()
    };
    let solid = covered(&live(&mut game, ViewMode::Lit));
    let is_cheap = |game: &mut Game| game.stats().pipelines_created == 0 && game.stats().upload_bytes < 16 << 10;

    let by_view = live(&mut game, ViewMode::Wireframe);
    assert!(is_cheap(&mut game), "{:?}", game.stats());
    state.edit(|state| state.fill = Fill::Wireframe);
    let by_state = live(&mut game, ViewMode::Lit);
    assert!(is_cheap(&mut game), "{:?}", game.stats());
    assert!(by_state.pixels() == by_view.pixels() && (100..solid / 3).contains(&covered(&by_state)));

    state.edit(|state| state.fill = Fill::Solid);
    assert!(covered(&game.light(64)) == solid && is_cheap(&mut game));
}

#[test]
fn wireframe_as_a_next_pass_shows_whole_over_the_solid() {
    for camera in [Camera::default(), Camera::orthographic(1.8)] {
        let mut game = dark_game();
        game.world.spawn("camera").at([0.3, 0.6, 1.6]).looking_at(Vec3::ZERO).with(sharp(camera));
        let lines = Handle::new(Material::unlit(Color::RED).with_raster(RasterState::WIREFRAME));
        let ball = Handle::new(Shape::Sphere.mesh_with([10, 6]));
        game.world.spawn("ball").with(MeshRenderer::new(&ball, &lines));
        let alone = game.light(96);

        game.object("ball").add(MeshRenderer::new(&ball, Material::unlit(Color::BLUE).with_next_pass(&lines)));
        let over = game.light(96);
        let hidden = pixels(&alone).filter(|&(x, y, pixel)| pixel.x > 0.0 && over.pixel(x, y).x == 0.0).count();
        assert!(
            covered(&alone) > 400 && hidden * 100 < covered(&alone) && covered(&over) > 2 * covered(&alone),
            "{hidden} hidden"
        );
    }
}

/// A red wall, then a green one `nearer` metres in front of it. Says whether the green one shows.
fn second_shows(nearer: f32, second: Material) -> bool {
    let mut game = dark_game();
    game.world.spawn("camera").at([0.0, 0.0, 2.0]).with(sharp(Camera::default()));
    wall(&mut game, Material::unlit(Color::RED)).rotated([0.0, 45.0, 0.0]);
    wall(&mut game, Material { order: 1, color: Color::GREEN, shading: Shading::Unlit, ..second })
        .rotated([0.0, 45.0, 0.0])
        .at([0.0, 0.0, nearer]);
    game.middle().y > 0.5
}

#[test]
fn depth_is_compared_as_distance() {
    use Compare::*;
    let table = [
        (Never, [false, false, false]),
        (Less, [true, false, false]),
        (LessEqual, [true, true, false]),
        (Equal, [false, true, false]),
        (NotEqual, [true, false, true]),
        (GreaterEqual, [false, true, true]),
        (Greater, [false, false, true]),
        (Always, [true, true, true]),
    ];
    for (compare, expected) in table {
        let material = Material::default().with_depth(DepthState { compare, ..DepthState::default() });
        assert_eq!([0.1, 0.0, -0.1].map(|nearer| second_shows(nearer, material.clone())), expected, "{compare:?}");
    }
}

#[test]
fn a_positive_depth_bias_pushes_away_and_the_clamp_limits_it() {
    let biased = |depth_bias, depth_bias_slope, depth_bias_clamp| {
        Material::default().with_raster(RasterState {
            depth_bias,
            depth_bias_slope,
            depth_bias_clamp,
            ..RasterState::SOLID
        })
    };
    assert!(!second_shows(0.0, biased(100, 0.0, 0.0)));
    assert!(second_shows(-0.001, biased(-100_000, 0.0, 0.0)));
    assert!(!second_shows(-0.001, biased(-100_000, 0.0, 1e-6)));
    // Across one of the nine pixels, the wall's distance changes by about 0.25 m.
    assert!(second_shows(-0.15, biased(0, -1.0, 0.0)) && !second_shows(-0.5, biased(0, -1.0, 0.0)));
    assert!(!second_shows(0.15, biased(0, 1.0, 0.0)));
    assert!(second_shows(0.15, biased(0, 1.0, 1e-5)));
}

#[test]
fn a_surface_that_writes_no_depth_hides_nothing_drawn_later() {
    let mut game = flat_game();
    wall(&mut game, Material::unlit(Color::RED).with_depth(DepthState { write: Some(false), ..DepthState::default() }))
        .at(Vec3::Z);
    wall(&mut game, Material { order: 1, ..Material::unlit(Color::GREEN) });
    assert_eq!(game.middle(), Vec3::Y);
}

#[test]
fn without_depth_clip_what_is_beyond_the_planes_is_drawn() {
    let mut game = flat_game();
    (game.camera().near, game.camera().far) = (2.0, Some(8.0));
    let material = Handle::new(Material::unlit(Color::WHITE));
    wall(&mut game, &material);
    for (depth_clip, z) in [(true, 4.0), (true, -4.0), (false, 4.0), (false, -4.0)] {
        material.edit(|material| material.raster.edit(|raster| raster.depth_clip = depth_clip));
        game.object("wall").set_position([0.0, 0.0, z]);
        assert_eq!(game.middle() == Vec3::ONE, !depth_clip, "at {z}");
    }
}

#[test]
fn a_scissor_limits_its_own_material_only() {
    let mut game = flat_game();
    wall(
        &mut game,
        Material::unlit(Color::RED)
            .with_raster(RasterState { scissor: Some(Rect([0.25, 0.5, 0.5, 0.25])), ..RasterState::SOLID }),
    );
    wall(&mut game, Material { order: 1, ..Material::unlit(Color::GREEN) }).at(Vec3::NEG_Z);
    assert!(
        pixels(&game.light(8))
            .all(|(x, y, pixel)| pixel == if (2..6).contains(&x) && (4..6).contains(&y) { Vec3::X } else { Vec3::Y })
    );
}

#[test]
fn a_stencil_mask_lets_a_later_material_through() {
    let with_stencil = |reference, front| DepthState {
        write: Some(false),
        stencil: Some(Stencil { reference, front, ..Stencil::default() }),
        ..DepthState::default()
    };
    let mut game = flat_game();
    let mask = Material::unlit(Color::RED).with_blend(BlendState { write: [false; 4], ..BlendState::OPAQUE });
    wall(
        &mut game,
        mask.with_depth(with_stencil(5, StencilFace { pass: StencilOperation::Replace, ..StencilFace::default() })),
    )
    .at(Vec3::X);
    for (reference, color) in [(5, Color::GREEN), (4, Color::BLUE)] {
        let inside = with_stencil(reference, StencilFace { compare: Compare::Equal, ..StencilFace::default() });
        wall(&mut game, Material { order: 1, ..Material::unlit(color) }.with_depth(inside));
    }
    assert!(pixels(&game.light(8)).all(|(x, _, pixel)| pixel == if x >= 4 { Vec3::Y } else { Vec3::ZERO }));
}

#[test]
fn blend_states_follow_their_formulas() {
    let (behind, surface) = (vec3(0.2, 0.5, 0.8), vec3(0.6, 0.4, 0.1));
    let custom = |color| BlendState { color, constant: Color::grey(0.5), ..BlendState::OPAQUE };
    let sum = BlendFormula::add(BlendFactor::One, BlendFactor::One);
    let cases = [
        (BlendState::OPAQUE, surface),
        (BlendState::MASK, behind),
        (BlendState::ALPHA, behind.lerp(surface, 0.25)),
        (BlendState::ADDITIVE, behind + surface * 0.25),
        (custom(BlendFormula::add(BlendFactor::Destination, BlendFactor::Zero)), behind * surface),
        (custom(BlendFormula::add(BlendFactor::Constant, BlendFactor::One)), behind + surface * 0.5),
        (custom(BlendFormula { operation: BlendOperation::Min, ..BlendFormula::REPLACE }), behind.min(surface)),
        (
            custom(BlendFormula { operation: BlendOperation::ReverseSubtract, ..sum }),
            (behind - surface).max(Vec3::ZERO),
        ),
        (BlendState { write: [true, false, true, true], ..BlendState::OPAQUE }, surface.with_y(behind.y)),
    ];
    let mut game = flat_game();
    game.world.environment_mut().background = Background::Color(behind.into());
    let state = Handle::new(BlendState::OPAQUE);
    wall(&mut game, Material::unlit(Color::from(surface).with_alpha(0.25)).with_blend(&state));
    for (blend, expected) in cases {
        state.edit(|state| *state = blend);
        assert_near(game.middle(), expected, 0.01);
    }
}

#[test]
fn blended_objects_are_drawn_farthest_first_from_either_side() {
    let mut game = flat_game();
    for (z, color) in [(0.0, Color::GREEN), (1.0, Color::RED), (-1.0, Color::BLUE)] {
        wall(
            &mut game,
            Material::unlit(color.with_alpha(0.5)).with_blend(BlendState::ALPHA).with_raster(RasterState::DOUBLE_SIDED),
        )
        .at([0.0, 0.0, z]);
    }
    assert_near(game.middle(), [0.5, 0.25, 0.125], 0.01);
    game.object("camera").at([0.0, 0.0, -5.0]).look_at(Vec3::ZERO);
    assert_near(game.middle(), [0.125, 0.25, 0.5], 0.01);
}
