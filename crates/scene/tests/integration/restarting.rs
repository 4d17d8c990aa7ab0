//! Starting a scene again undoes what the game did to its assets.

use orogen_core::{Handle, World};
use orogen_scene::{Color, Material, MeshRenderer, Scenes};
use serde_json::json;

use crate::Project;

/// Four green cubes: with a material of the scene, of a file, of a prefab, and of a file that a prefab's prefab names.
fn level() -> Project {
    let project = Project::new();
    let cube = |material| json!({"components": {"mesh_renderer": {"mesh": "cube", "material": material}}});
    let instance = |file| json!({"components": {"prefab": {"file": file}}});
    let scene =
        |objects| json!({"version": 1, "materials": {"m": {"color": [0, 1, 0]}}, "objects": objects}).to_string();
    project.write("paint.json", r#"{"color": [0, 1, 0]}"#).write_image("bark.png");
    project.write("inner_paint.json", r#"{"color": [0, 1, 0], "color_map": "bark.png"}"#);
    project.write("inner.json", scene(json!([cube("inner_paint.json")])));
    project.write("prop.json", scene(json!([cube("m"), instance("inner.json")])));
    project.write("level.json", scene(json!([cube("m"), cube("paint.json"), instance("prop.json")])));
    project.write("menu.json", scene(json!([cube("paint.json")]))).write("broken.json", scene(json!([cube("gone")])));
    project
}

fn renderers(world: &World) -> Vec<MeshRenderer> {
    world.objects().filter_map(|object| object.get().cloned()).collect()
}

fn spoil(world: &World) -> Vec<MeshRenderer> {
    let all = renderers(world);
    all.iter().flat_map(|it| &it.material).for_each(|material| material.edit(|it| it.color = Color::RED));
    all[0].mesh.edit(|mesh| mesh.positions[0].y = 9.0);
    all
}

#[track_caller]
fn assert_is_fresh(world: &World) {
    let all = renderers(world);
    assert_eq!(Vec::from_iter(all.iter().map(|it| it.material.as_ref().unwrap().get().color)), [Color::GREEN; 4]);
    assert!(all.iter().all(|it| it.mesh.get().bounds().max.y == 0.5));
}

#[test]
fn switching_resets_edited_assets_and_keeps_the_others_loaded() {
    let project = level();
    let mut world = project.open("level");
    let bark = |world: &World| renderers(world)[3].material.as_ref().unwrap().get().color_map.as_ref().map(Handle::id);
    let (_held, before) = (spoil(&world), bark(&world));
    world.switch_scene("level").unwrap();
    assert_is_fresh(&world);
    assert_eq!(bark(&world), before);
}

#[test]
fn a_switch_that_fails_resets_nothing() {
    let project = level();
    let mut world = project.open("level");
    let held = spoil(&world);
    assert!(world.switch_scene("broken").is_err());
    assert_eq!(world.assets.load::<Material>("paint.json").ok(), held[1].material);
}

#[test]
fn unloading_resets_what_no_other_scene_uses() {
    let project = level();
    let mut world = project.world();
    let (level, menu) = (world.add_scene("level").unwrap(), world.add_scene("menu").unwrap());
    let held = spoil(&world);
    world.unload_scene(menu);
    assert_eq!(world.assets.load::<Material>("paint.json").ok(), held[1].material);
    world.unload_scene(level);
    world.add_scene("level").unwrap();
    assert_is_fresh(&world);
}
