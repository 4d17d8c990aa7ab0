//! Renaming, moving, deleting and relinking the project's files.

use std::fs;

use orogen::prelude::*;
use serde_json::json;

use crate::hands::{Hands, Unseen, opened};
use crate::{Door, Project, find, object};

/// Returns a project with one image, which every kind of file refers to in its own way.
fn with_bricks() -> Project {
    let project = Project::with_scene();
    project.write("art/notes.txt", "art/old brick.png");
    image::RgbImage::new(4, 4).save(project.path("art/old brick.png")).unwrap();
    let scene =
        project.read("main.json").replace(r#""switch": "lever""#, r#""switch": "lever", "sign": "ART\\Old Brick.png""#);
    project.write("main.json", &scene);
    project.write("art/wall.json", "\u{feff}{\r\n  \"color_map\": \"old brick.png\"\r\n}\r\n");
    project.write("hut.mtl", "newmtl plaster\nmap_Kd -s 2 2 1 art/old brick.png\nnewmtl tiles\nKd 0.6 0.2 0.1\n");
    project.write("art/tile.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "old%20brick.png"}]}"#);
    project.write(
        "code/sign.luau",
        "-- \"art/old brick.png\"\nlocal mover = require('../mover')\nreturn { image = \"art/old brick.png\" }",
    );
    project.write("code/spawn.luau", "return { start = function() world.spawn_prefab(\"post\") end }");
    project
}

#[test]
fn every_kind_of_reference_follows_a_move_and_undoing_it_gives_files_that_load() {
    let project = with_bricks();
    let mut document = project.open();
    let users = document.users_of("art/old brick.png".as_ref());
    let mut users = Vec::from_iter(users.iter().map(|it| orogen::files::relative(it, &project.path(""))));
    users.sort();
    assert_eq!(users, ["art/tile.gltf", "art/wall.json", "code/sign.luau", "hut.mtl", "main.json"]);

    document.move_file("art/old brick.png".as_ref(), "벽/new 100%.png".as_ref()).unwrap();
    document.move_file("mover.luau".as_ref(), "code/lib/walker.luau".as_ref()).unwrap();
    document.move_file("post.json".as_ref(), "props/lamp.json".as_ref()).unwrap();
    assert_eq!(
        project.read("art/wall.json").trim_start_matches('\u{feff}'),
        "{\r\n  \"color_map\": \"../벽/new 100%.png\"\r\n}\r\n"
    );
    assert!(project.read("hut.mtl").contains("map_Kd -s 2 2 1 벽/new 100%.png\n"));
    assert_eq!(project.json("art/tile.gltf")["images"][0]["uri"], "../%EB%B2%BD/new%20100%25.png");
    let script =
        "-- \"art/old brick.png\"\nlocal mover = require('./lib/walker')\nreturn { image = \"벽/new 100%.png\" }";
    assert_eq!(
        (project.read("code/sign.luau"), project.read("art/notes.txt")),
        (script.into(), "art/old brick.png".into())
    );
    assert!(project.read("code/spawn.luau").contains("spawn_prefab(\"props/lamp\")"));
    assert!(!document.is_modified() && object(&document, "gate").get::<Door>().unwrap().sign.is_some());
    project.play("main.json").unwrap();

    while document.undo() {}
    assert!(project.path("art/old brick.png").exists() && !project.path("벽/new 100%.png").exists());
    assert!(project.read("code/sign.luau").contains("require('../mover')") && !document.is_modified());
    project.play("main.json").unwrap();
}

#[test]
fn a_move_keeps_unsaved_work_and_the_steps_before_it() {
    let project = with_bricks();
    let mut document = project.open();
    document.selection.set([find(&document, "lever")]);
    document.delete().unwrap();
    document.move_file("art".as_ref(), "pictures".as_ref()).unwrap();
    assert!(
        document.is_modified()
            && document.world().find("lever").is_none()
            && project.read("main.json").contains("lever")
    );
    assert!(project.read("main.json").contains("pictures/old brick.png"));
    assert_eq!(document.step_labels()[0], Some("Rename art"));
    assert!(document.undo() && document.undo() && !document.undo());
    assert!(document.world().find("lever").is_some() && document.missing_files().is_empty());
}

#[test]
fn what_would_break_a_reference_or_write_over_a_file_is_refused() {
    let project = with_bricks();
    let (mut document, before) = (project.open(), project.contents());
    for (from, to, why) in [
        ("hut.obj", "hut.png", "extension"),
        ("post.json", "art/WALL.json", "already"),
        ("art", "art/inner", "into itself"),
        ("main.json", "level.json", "needs it"),
        ("post.json", "../post.json", "outside the project"),
        ("post.json", "what?.json", "cannot begin"),
        ("hut.mtl", "art/hut.mtl", "no longer find"),
    ] {
        let error = document.move_file(from.as_ref(), to.as_ref()).unwrap_err().to_string();
        assert!(error.contains(why), "{from} to {to}: {error}");
    }
    for used in ["post.json", "art", "mover.luau", "hut.mtl"] {
        assert!(document.delete_file(used.as_ref()).unwrap_err().to_string().contains("cannot be deleted"), "{used}");
    }
    assert!(project.contents() == before && !document.undo());

    document.delete_file("code".as_ref()).unwrap();
    assert!(!project.path("code").exists() && project.path(".trash/1/code/sign.luau").exists());
    assert!(document.undo() && project.contents() == before);
}

#[test]
fn the_panel_renames_and_moves_files_and_another_open_scene_follows() {
    let (project, mut user) = opened();
    project.write(
        "other.json",
        r#"{"version": 1, "objects": [{"id": "shed", "components": {"model": {"file": "hut.obj"}}}]}"#,
    );
    user.ask("other.json", "Open");
    user.click("shed");
    user.enter("Position X", "3");
    user.click("main.json tab");

    user.ask("hut.obj", "Rename…");
    user.find("New name");
    user.write("cabin");
    user.key("Enter");
    user.click("New folder");
    user.find("New name");
    user.write("models");
    user.key("Enter");
    let folder = user.find("models").center();
    user.drag_to("cabin.obj", folder);
    assert!(project.path("models/cabin.mtl").exists() && !project.path("hut.mtl").exists());
    user.ask("models", "Delete");
    user.find("text It is in use");
    user.click("Select 1 object in this scene");
    assert_eq!(user.selected(), ["hut"]);

    user.click("other.json tab");
    user.key("ctrl+s");
    let shed = json!({"id": "shed", "position": [3, 0, 0], "components": {"model": {"file": "models/cabin.obj"}}});
    assert_eq!(project.json("other.json")["objects"][0], shed);
    project.play("main.json").unwrap();
}

#[test]
fn a_file_that_was_moved_behind_the_editors_back_is_relinked() {
    let project = Project::with_scene();
    fs::create_dir(project.path("props")).unwrap();
    fs::rename(project.path("post.json"), project.path("props/post.json")).unwrap();
    let mut user = Unseen::open(&project);
    user.click("Use props/post.json");
    assert!(user.document().world().find("bulb").is_some());
    user.key("ctrl+s");
    project.play("main.json").unwrap();
}

#[test]
fn a_file_from_the_desktop_is_copied_with_what_it_needs_and_nothing_is_written_over() {
    let (project, mut user) = opened();
    project.write("../desktop/hut.obj", &project.read("hut.obj"));
    project.write("../desktop/hut.mtl", "newmtl plaster\nKd 0 0 1\nnewmtl tiles\nKd 0 1 0\n");
    let (own, view) = (project.read("hut.mtl"), user.find("Scene view").center());
    user.point_at(view);
    user.drop_file(project.0.path().join("desktop/hut.obj"));
    user.key("ctrl+s");
    assert!(project.read("main.json").contains("hut 2/hut.obj") && project.read("hut 2/hut.mtl").contains("0 0 1"));
    assert_eq!(project.read("hut.mtl"), own);
}

#[test]
fn a_models_scale_and_facing_reach_every_use_of_it_and_are_undone() {
    let (project, mut user) = opened();
    let size = |world: &World| Vec3::from(world.mesh_bounds(world.find("hut").unwrap()).half_size());
    let before = size(user.document().world());
    user.ask("hut.obj", "Scale and facing…");
    user.choose(&["Faces", "+x"]);
    user.enter("Scale", "2");
    let turned = vec3(before.z, before.y, before.x) * 2.0;
    assert!(size(user.document().world()).distance(turned) < 1e-3, "{}", size(user.document().world()));
    assert!(size(&project.play("main.json").unwrap().0.world).distance(turned) < 1e-3);
    user.key("ctrl+z");
    assert!(size(user.document().world()) == before && !project.path("hut.obj.import").exists());
}
