//! What the manual shows is true. Its Rust examples run as doc tests of this crate.

use orogen::check_drawable;
use orogen::prelude::*;

/// The first block of a language in a page.
pub fn block<'a>(page: &'a str, language: &str) -> &'a str {
    page.split(&format!("```{language}\n")).nth(1).and_then(|rest| rest.split("```").next()).unwrap()
}

#[test]
fn the_readme_shows_the_cube_example() {
    let example = include_str!("../../examples/cube.rs").replace("pub(crate) ", "");
    assert!(example.ends_with(block(include_str!("../../../../README.md"), "rust")));
}

#[test]
fn the_manuals_scene_and_shader_load() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::new());
    game.world.assets.set_root(folder.path());
    game.world.add_scene_text(block(include_str!("../../../../docs/scenes.md"), "json")).unwrap();
    assert_eq!(game.world.object_count(), 4);

    let page = include_str!("../../../../docs/custom-materials.md");
    std::fs::write(folder.path().join("flag.wgsl"), block(page, "wgsl")).unwrap();
    game.world.assets.insert("cloth.png", Texture::target(1, 1));
    game.world
        .add_scene_text(&format!(r#"{{"version": 1, "objects": [], "materials": {{{}}}}}"#, block(page, "json")))
        .unwrap();
    assert_eq!(check_drawable(&game.world), Ok(()));
}

#[test]
fn the_terrain_pages_objects_load() {
    let pages = [
        include_str!("../../../../docs/layers.md"),
        include_str!("../../../../docs/scatter.md"),
        include_str!("../../../../docs/water.md"),
    ];
    let objects: Vec<_> = pages
        .iter()
        .flat_map(|page| page.split("```json\n").skip(1))
        .filter_map(|rest| rest.split("```").next())
        .collect();
    let mut game = Game::new();
    game.world.add_scene_text(&format!(r#"{{"version": 1, "objects": [{}]}}"#, objects.join(","))).unwrap();
    assert_eq!(game.world.object_count(), 5);
}

#[test]
#[cfg(feature = "physics")]
fn the_physics_pages_scenes_play() {
    let pages = [include_str!("../../../../docs/physics.md"), include_str!("../../../../docs/character.md")];
    for (page, name, end) in [(pages[0], "ball", vec3(1.0, 3.0 - 0.81, 0.0)), (pages[1], "hero", vec3(0.0, 0.0, -4.7))]
    {
        let mut game = Game::new();
        game.world.add_scene_text(block(page, "json")).unwrap();
        game.world.input.press(Key::KeyW);
        game.run_frames(60).unwrap();
        let position = game.world.object(game.world.find(name).unwrap()).unwrap().position();
        assert!(position.distance(end) < 0.1, "{name} is at {position}");
    }
}

#[test]
fn the_manuals_glass_compiles() {
    let section = include_str!("../../../../docs/custom-materials.md").split_once("## Reading the picture").unwrap().1;
    let glass = Material::default().with_shader(Shader::new(block(section, "wgsl"))).with_blend(BlendState::ALPHA);
    let mut game = Game::new();
    game.world.spawn("pane").with(MeshRenderer::new(Mesh::quad(), glass));
    assert_eq!(check_drawable(&game.world), Ok(()));
}

#[test]
#[cfg(feature = "script")]
fn the_weather_pages_scenes_load_and_its_script_turns_the_day() {
    let page = include_str!("../../../../docs/weather.md");
    let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::new());
    game.world.assets.set_root(folder.path());
    for scene in page.split("```json\n").skip(1).filter_map(|rest| rest.split("```").next()) {
        game.world.add_scene_text(scene).unwrap();
    }
    std::fs::write(folder.path().join("day.luau"), block(page, "lua")).unwrap();
    game.world
        .add_scene_text(r#"{"version": 1, "objects": [{"components": {"script": {"file": "day.luau"}}}]}"#)
        .unwrap();
    game.world.environment_mut().time_of_day = Some(23.99);
    game.run_frames(60).unwrap();
    assert!((game.world.environment().time_of_day.unwrap() - 0.01).abs() < 1e-3);
}

#[test]
#[cfg(feature = "script")]
fn the_manuals_buoy_floats_and_its_mark_fades_away() {
    let (water, decals) = (include_str!("../../../../docs/water.md"), include_str!("../../../../docs/decals.md"));
    let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::new());
    game.world.assets.set_root(folder.path());
    std::fs::write(folder.path().join("buoy.luau"), block(water, "lua")).unwrap();
    std::fs::write(folder.path().join("mark.luau"), block(decals, "lua")).unwrap();
    game.world.add_scene_text(block(decals, "json")).unwrap();
    let scene = r#"{"version": 1, "objects": [
        {"position": [0, 7, 0], "components": {"water": {"wave_height": 1}}},
        {"name": "buoy", "components": {"script": {"file": "buoy.luau"}}},
        {"id": "mark", "name": "mark"}, {"parent": "mark", "components": {"decal": {}, "script": {"file": "mark.luau"}}}]}"#;
    game.world.add_scene_text(scene).unwrap();
    game.run_frames(310).unwrap();
    let buoy = game.world.object(game.world.find("buoy").unwrap()).unwrap().precise_position();
    assert!((buoy.y - game.world.water_at(buoy).unwrap().height).abs() < 0.02 && buoy.x != 0.0);
    assert_eq!(game.world.find("mark"), None);
}
