//! Auto exposure, the default tone mapping, grading, and the blurs of a lens.

use orogen::prelude::*;

use crate::stage::*;

fn showing(color: impl Into<Color>) -> Game {
    let mut game = flat_game();
    wall(&mut game, Material::unlit(color));
    (game.camera().tone_mapping, game.camera().bloom) = (ToneMapping::None, 0.0);
    game
}

fn shown(game: &mut Game) -> Vec3 {
    game.picture(8, 8).unwrap().pixel(4, 4)
}

fn repaint(game: &mut Game, color: impl Into<Color>) {
    let material = game.object("wall").get::<MeshRenderer>().unwrap().material.clone().unwrap();
    material.edit(|material| material.color = color.into());
}

#[test]
fn exposure_adapts_under_the_sky_in_part_and_the_cameras_own_multiplies_it() {
    let mut game = showing([0.01; 3]);
    assert_near(shown(&mut game), [0.01; 3], 0.01);
    game.world.environment_mut().background = Background::Sky;
    let adapted = [0.003, 0.02, 0.21, 3.0, 200.0].map(|light| {
        repaint(&mut game, [light; 3]);
        assert_near(game.middle(), [light; 3], 0.01);
        shown(&mut game).y
    });
    assert!(adapted.is_sorted() && adapted[0] > 0.02 && adapted[4] < 0.65, "{adapted:?}");
    assert_near(Vec3::splat(adapted[2]), [0.21; 3], 0.02);
    game.camera().exposure = 0.5;
    assert_near(shown(&mut game), [0.5 * adapted[4]; 3], 0.02);

    // A scene in real units has an `exposure` to match.
    game.world.spawn("").with(Light::directional(100_000.0));
    game.camera().exposure = 5e-5;
    repaint(&mut game, [0.21 / 5e-5; 3]);
    assert_near(shown(&mut game), [0.21; 3], 0.05);
    game.camera().exposure = 1.0;
    assert_near(shown(&mut game), [0.21; 3], 0.05);
}

#[test]
fn live_frames_adapt_over_a_few_seconds_and_at_once_after_a_cut() {
    let mut game = showing([0.21; 3]);
    game.camera().auto_exposure = Some(true);
    let after = |game: &mut Game, frames| {
        (0..frames)
            .map(|_| game.step_by(0.1).and_then(|()| game.live_picture(8, 8)).unwrap().pixel(4, 4).y)
            .last()
            .unwrap()
    };
    after(&mut game, 2);
    repaint(&mut game, [0.02; 3]);
    let (soon, late) = (after(&mut game, 1), after(&mut game, 40));
    assert!(soon < 0.03);
    assert_near(shown(&mut game), [late; 3], 0.02);
    after(&mut game, 1);
    repaint(&mut game, [0.21; 3]);
    game.world.graphics_mut().cut();
    assert_near(Vec3::splat(after(&mut game, 1)), [0.21; 3], 0.02);
}

#[test]
fn the_default_tone_mapping_keeps_shadows_and_hue_and_never_clips() {
    let (mut game, color) = (showing(Color::BLACK), vec3(1.0, 0.5, 0.1));
    game.camera().tone_mapping = Camera::default().tone_mapping;
    let mapped = [0.02, 0.45, 0.7, 1.0, 2.0, 4.0, 8.0].map(|light| {
        repaint(&mut game, color * light);
        shown(&mut game)
    });
    assert_near(mapped[0], color * 0.02, 0.01);
    assert_near(mapped[1], color * 0.45, 0.01);
    assert!(mapped.windows(2).all(|pair| pair[0].cmplt(pair[1]).all() && pair[1].x < 1.0), "{mapped:?}");
    assert!(mapped.iter().all(|it| ((it.y - it.z) / (it.x - it.z) - 0.4 / 0.9).abs() < 0.01), "{mapped:?}");
}

#[test]
fn grading_follows_its_formulas() {
    let color = vec3(0.6, 0.3, 0.1);
    let (mut game, luma) = (showing(color), vec3(0.2126, 0.7152, 0.0722));
    let mut graded = |grading| {
        game.camera().grading = grading;
        assert_near(game.middle(), color, 0.01);
        shown(&mut game)
    };
    assert_near(graded(Grading { saturation: 0.0, ..Grading::default() }), [color.dot(luma); 3], 0.01);
    assert_near(graded(Grading { contrast: 2.0, ..Grading::default() }), color * color.dot(luma) / 0.18, 0.01);
    let warm = graded(Grading { temperature: 0.5, ..Grading::default() }) / color;
    assert!(warm.x > 1.1 && warm.z < 0.8 && (warm.dot(luma) - 1.0).abs() < 0.01, "{warm}");
}

#[test]
fn a_cube_file_maps_colours_however_it_was_saved_and_a_damaged_one_names_its_line() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), showing([0.6, 0.3, 0.1]));
    let load = |game: &Game, name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        game.world.assets.load_file::<Image>(&folder.path().join(name))
    };
    // Red takes green's value, green blue's, and blue red's.
    let entries: String = (0..27)
        .map(|at| [at / 3 % 3, at / 9, at % 3].map(|it| (it as f32 / 2.0).to_string()).join(" ") + "\n")
        .collect();
    let clean = format!("TITLE \"turned\"\n# A comment\nLUT_3D_SIZE 3\n\n{entries}");
    for (name, text) in [("a.cube", clean.clone()), ("색 B.CUBE", format!("\u{feff}{}", clean.replace('\n', "\r\n")))]
    {
        game.camera().grading.lut = Some(load(&game, name, &text).unwrap());
        assert_near(shown(&mut game), [0.3, 0.1, 0.6], 0.02);
    }
    game.camera().grading.lut =
        Some(load(&game, "dark.cube", "LUT_1D_SIZE 2\nDOMAIN_MAX 1 1 1\n0 0 0\n1 0 1\n").unwrap());
    assert_near(shown(&mut game), [0.6, 0.0, 0.1], 0.02);

    let damaged = [
        ("LUT_3D_SIZE 2\n0 0 0\n0,5 0 0\n", ":3"),
        ("LUT_3D_SIZE 2\n0 0 0\n", "ends after 1"),
        ("LUT_3D_SIZE 1e9", "from 2 to 90"),
        ("", "LUT_3D_SIZE"),
    ];
    for (index, (text, expected)) in damaged.into_iter().enumerate() {
        let error = load(&game, &format!("{index}.cube"), text).unwrap_err().to_string();
        assert!(error.contains(expected) && error.contains(".cube"), "{error}");
    }
    game.camera().grading.lut = Some(Image::from_fn(8, 8, |_, _| Color::WHITE).into());
    assert!(game.picture(8, 8).unwrap_err().to_string().contains("1024 × 32"));
}

/// The pixels of the middle row that are neither black nor white.
fn edge_width(picture: &orogen::Picture) -> usize {
    (0..picture.width()).filter(|x| (0.03..0.97).contains(&picture.pixel(*x, picture.height() / 2).y)).count()
}

#[test]
fn an_edge_is_sharp_in_focus_and_as_wide_as_its_circle_of_confusion_beyond() {
    let mut game = showing(Color::WHITE);
    game.object("wall").at([1.0, 0.0, 0.0]);
    let mut focused_at = |distance| {
        game.camera().depth_of_field = Some(DepthOfField { distance, blur: 0.1 });
        game.world
            .spawn("")
            .at([0.0, 0.0, -0.01])
            .scaled([9.0; 3])
            .with(MeshRenderer::new(Mesh::quad(), Material::unlit(Color::BLACK)));
        edge_width(&game.picture(100, 100).unwrap())
    };
    assert_eq!(focused_at(5.0), 0);
    assert!((4..=6).contains(&focused_at(2.5)) && (8..=11).contains(&focused_at(0.01)));
}

#[test]
fn an_edge_smears_over_the_pixels_that_it_crosses_while_the_shutter_is_open() {
    for (motion_blur, expected) in [(0.0, 0..=1), (1.0, 4..=7)] {
        let mut game = showing(Color::WHITE);
        *game.camera() = Camera { antialiasing: Antialiasing::Taa, motion_blur, ..game.camera().clone() };
        let frame = |step: u8| {
            game.object("wall").at([0.4 + 0.1 * f32::from(step), 0.0, 0.0]);
            game.step().and_then(|()| game.live_picture(100, 100)).unwrap()
        };
        let width = edge_width(&(0..6).map(frame).last().unwrap());
        assert!(expected.contains(&width), "{width} with {motion_blur}");
    }
}

#[test]
fn dark_land_under_a_bright_sky_is_lifted_with_no_halo() {
    let mut game = showing([0.02; 3]);
    game.camera().auto_exposure = Some(true);
    let sky = MeshRenderer::new(Mesh::quad(), Material::unlit([0.64; 3]));
    game.world.spawn("").at([0.0, 0.5, 1.0]).scaled([2.0, 1.0, 1.0]).with(sky);
    let picture = game.picture(64, 64).unwrap();
    let [top, above, below, bottom] = [0, 30, 33, 63].map(|y| picture.pixel(32, y));
    assert!((8.0..24.0).contains(&(top.y / bottom.y)), "{top} over {bottom}");
    assert_near(above, top, 0.05);
    assert_near(below, bottom, 0.05);
}
