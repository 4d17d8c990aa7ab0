//! The panels, the viewport and the dialogs.

use std::fs;

use egui::{Event, Modifiers, PointerButton, vec2};
use orogen::prelude::{Ground, Light, MeshRenderer, Script, Vec3, vec3};

use crate::hands::{Hands, Unseen, key_event, opened};
use crate::{Door, Project, find, object};

#[test]
fn a_games_own_component_has_its_fields_with_their_ranges_and_pickers() {
    let (_project, mut user) = opened();
    let door = |user: &Unseen| object(user.document(), "sun").get::<Door>().cloned().unwrap();
    user.click("sun");
    user.find("Lens flare (unknown)");
    user.click("Add component");
    user.write("doo");
    user.key("Enter");
    user.enter("Delay", "12.5");
    assert_eq!(door(&user).delay, 12.5);
    user.enter("Delay", "99");
    assert_eq!(door(&user).delay, 60.0);
    let label = user.find("text Delay");
    user.point_at(label.center());
    user.find("text Seconds that it stays open");

    let field = user.find("Switch").center();
    user.drag_to("hut", field);
    assert_eq!(door(&user).switch, find(user.document(), "hut"));
    user.click("Sign");
    user.click("hills.png");
    assert!(door(&user).sign.is_some());
    user.click("Remove Door");
    assert!(!object(user.document(), "sun").has::<Door>());
    assert_eq!(user.steps(), 6, "typing in a field is one step");
}

#[test]
fn fields_that_do_not_fit_together_wait_until_they_do() {
    let (_project, mut user) = opened();
    let angles = |user: &Unseen| {
        object(user.document(), "sun").get::<Light>().map(|it| [it.inner_angle, it.outer_angle]).unwrap()
    };
    user.click("sun");
    assert!(!user.has("Inner angle"), "a sun has no cone");
    user.choose(&["Kind", "spot"]);
    user.enter("Inner angle", "60");
    user.find("text must not be more than outer_angle");
    user.enter("Outer angle", "70");
    assert_eq!(angles(&user), [60.0, 70.0]);

    user.click("Add component");
    user.write("scr");
    user.click("Script");
    user.find("text choose a script");
    let field = user.find("text File").center() + vec2(150.0, 0.0);
    user.drag_to("mover.luau", field);
    user.enter("Pace", "7");
    assert_eq!(object(user.document(), "sun").get::<Script>().unwrap().field("pace"), Some(7.into()));
}

#[test]
fn every_component_can_be_added_and_shown() {
    let (_project, mut user) = opened();
    let names: Vec<_> =
        user.document().world().registry().components().map(|kind| kind.name().replace('_', " ")).collect();
    let mut waiting = Vec::new();
    for name in names {
        user.click("Create");
        user.click("Empty");
        user.click("Add component");
        user.send([Event::Text(name.clone())]);
        user.key("Enter");
        waiting.extend(user.has("Discard").then_some(name));
        assert!(user.widgets().iter().any(|(name, _)| name.starts_with("Remove ")));
    }
    waiting.sort();
    assert_eq!(waiting, ["prefab", "script", "terrain"], "these need a file");
}

#[test]
fn materials_are_made_and_edited_for_all_that_is_selected() {
    let (project, mut user) = opened();
    user.click("lever");
    user.holding(Modifiers::COMMAND, |user| user.click("gate"));
    user.click("New material");
    user.enter("Roughness", "0.125");
    user.enter("Position Y", "9");
    for name in ["lever", "gate"] {
        let material = object(user.document(), name).get::<MeshRenderer>().unwrap().material.clone().unwrap();
        assert_eq!((material.get().roughness, user.position(name).y, user.position(name).x.abs()), (0.125, 9.0, 4.0));
    }
    user.click("Scene tab");
    user.click("Set Fog");
    user.enter("Density", "0.25");
    user.key("ctrl+s");
    assert!(project.read("main.json").contains(r#""density": 0.25"#));
}

#[test]
fn the_hierarchy_searches_renames_reparents_and_reorders() {
    let (_project, mut user) = opened();
    let gate = user.find("gate").center();
    user.drag_to("lever", gate);
    assert_eq!(object(user.document(), "lever").parent(), Some(find(user.document(), "gate")));
    assert_eq!(user.position("lever"), vec3(4.0, 7.0, 0.0));
    user.find("hinge");
    let top = user.find("camera").center_top() + vec2(0.0, 2.0);
    user.drag_to("post", top);
    assert_eq!(user.document().world().roots().next(), Some(find(user.document(), "post")));

    user.key("F2");
    user.write("street light");
    user.key("Enter");
    user.click("Search objects");
    user.write("L");
    assert!(user.has("street light") && user.has("bulb") && !user.has("gate"));
    assert_eq!(user.steps(), 3);
}

#[test]
fn clicks_select_a_model_then_its_part_and_a_box_selects_several() {
    let (_project, mut user) = opened();
    user.click("hut");
    user.key("f");
    user.click("sun");
    let roof = user.on_screen(vec3(1.2, 9.1, -7.0));
    user.click_at(roof);
    assert_eq!(user.selected(), ["hut"]);
    user.key("t");
    user.key("e");
    user.click_at(roof);
    assert_eq!(user.selected(), ["roof"]);

    user.click("land");
    user.key("f");
    user.click("camera");
    let [a, b] = ["gate", "lever"].map(|name| user.on_screen(user.position(name)));
    let area = egui::Rect::from_two_pos(a, b).expand(4.0);
    user.drag(&[area.min, area.center(), area.max]);
    assert_eq!(user.selected(), ["lever", "gate"]);
    user.send([Event::Copy]);
    user.key("Delete");
    user.send([Event::Paste(String::new())]);
    assert_eq!(user.position("gate"), vec3(-4.0, 7.0, 0.0));
}

#[test]
fn gizmos_follow_the_pointer_and_snap_and_a_drag_is_one_step() {
    let (_project, mut user) = opened();
    user.click("lever");
    user.key("f");
    let start = user.position("lever");
    // The handles are 88 points long.
    let (middle, reach) =
        (user.on_screen(start), 0.88 / user.on_screen(start + Vec3::Y * 0.01).distance(user.on_screen(start)));
    let grip = start + Vec3::X * 0.7 * reach;
    let path = [0.0, 0.4, 0.83].map(|metres| user.on_screen(grip + Vec3::X * metres));
    user.drag(&path);
    assert!(user.position("lever").distance(start + Vec3::X * 0.83) < 0.002, "{}", user.position("lever"));
    assert_eq!(user.steps(), 1);
    user.holding(Modifiers::COMMAND, |user| user.drag(&path));
    assert_eq!((user.position("lever"), user.steps()), (start + Vec3::X, 1));

    user.point_at(path[0]);
    user.button(true);
    user.point_at(path[2]);
    user.key("Escape");
    user.button(false);
    assert_eq!((user.position("lever"), user.steps()), (start, 0));

    user.key("r");
    user.drag(&[path[0], user.on_screen(start + (grip - start) * 3.0)]);
    assert!(object(user.document(), "lever").scale().distance(vec3(3.0, 1.0, 1.0)) < 0.01);

    user.key("e");
    user.click("Snap");
    let on_ring = user.on_screen(start + vec3(0.5, 0.0, 0.866) * reach * 0.906);
    let turned = |degrees: f32| middle + egui::emath::Rot2::from_angle(-degrees.to_radians()) * (on_ring - middle);
    user.drag(&[0.0, 30.0, 60.0, 88.0].map(turned));
    assert!(object(user.document(), "lever").forward().distance(Vec3::NEG_X) < 1e-5, "a quarter turn to the left");
}

#[test]
fn a_gizmo_moves_an_object_by_a_centimetre_far_from_the_origin() {
    use orogen::glam::{DVec3, dvec3};

    let (_project, mut user) = opened();
    let (lever, start) = (object(user.document(), "lever").id(), dvec3(1_000_000.012, 2.0, -1_000_000.034));
    let put = |world: &mut orogen::World| {
        world.object_mut(lever).unwrap().set_precise_position(start);
        Ok(())
    };
    user.editor.document_mut().edit("Move", put).unwrap();
    user.click("lever");
    user.key("f");
    let reach = 0.88 / user.on_screen(start + DVec3::Y * 0.01).distance(user.on_screen(start));
    let path = [0.0, 0.4, 0.01].map(|metres| user.on_screen(start + DVec3::X * (0.7 * f64::from(reach) + metres)));
    user.drag(&path);
    let found = object(user.document(), "lever").precise_position();
    assert!(found.distance(start + DVec3::X * 0.01) < 0.0015, "{found}");
}

#[test]
fn the_camera_orbits_its_focus_and_flies() {
    let (project, mut user) = opened();
    user.click("lever");
    user.key("f");
    let (view, near) = (user.find("Scene view").center(), user.position("lever") + Vec3::X);
    let before = user.on_screen(near);
    user.holding(Modifiers::ALT, |user| {
        user.drag(&[view + vec2(0.0, 200.0), view + vec2(20.0, 200.0), view + vec2(100.0, 200.0)])
    });
    assert!(
        user.on_screen(user.position("lever")).distance(view) < 0.5 && user.on_screen(near).distance(before) > 20.0
    );

    let wide = user.on_screen(near).distance(view);
    user.press(PointerButton::Secondary, true);
    user.send([key_event(egui::Key::S, true, Modifiers::NONE)]);
    assert!(user.on_screen(near).distance(view) < 0.9 * wide && !user.document().is_modified());

    user.press(PointerButton::Secondary, false);
    user.editor.close();
    user.send([]);
    assert_eq!(Unseen::open(&project).on_screen(near), user.on_screen(near), "the view is kept for the next time");
}

#[test]
fn playing_pausing_and_stepping_leave_the_scene_as_it_was() {
    let (project, mut user) = opened();
    let wrecker = "return { update = function(self)
        self.object.position += vector.create(if input.held('KeyD') then 100 else 1, 0, 0)
        self.object.mesh_renderer.material.roughness = 1
        ground.raise(vector.zero, 10, 1)
        if time.frame == 0 then print('wrecking') world.find('hut'):destroy() end
    end }";
    project.write("wrecker.luau", wrecker);
    let lever = user.find("lever").center();
    user.drag_to("wrecker.luau", lever);
    user.key("t");
    let land = user.on_screen(vec3(0.0, 1.0, 0.0));
    user.click_at(land);
    let (before, height) = (project.saved(user.editor.document_mut()), user.document().world().height_at(0.0, 0.0));
    assert!(before.contains("main.assets"));

    user.click("Play");
    user.send([key_event(egui::Key::D, true, Modifiers::NONE)]);
    user.click("Pause");
    let paused = user.position("lever").x;
    assert!(paused > 200.0 && !user.has("hut") && user.editor.console().any(|line| line == "wrecking"));
    user.click("Step");
    assert_eq!((user.position("lever").x, user.selected()), (paused + 1.0, vec!["lever"]));
    user.click("Stop");
    assert_eq!(user.document().world().height_at(0.0, 0.0), height);
    assert!(!user.document().is_modified());
    assert_eq!(project.saved(user.editor.document_mut()), before);
}

#[test]
fn backspace_deletes_the_selection_as_a_macs_delete_key_must() {
    let (_project, mut user) = opened();
    for (name, keys) in [("gate", "Backspace"), ("lever", "ctrl+Backspace")] {
        user.click(name);
        user.key(keys);
        assert!(user.document().world().find(name).is_none(), "{keys}");
    }
}

#[test]
fn closing_asks_first_and_a_failed_save_keeps_the_work_and_the_file() {
    let (project, mut user) = opened();
    let (file, first) = (project.path("main.json"), project.read("main.json"));
    user.click("gate");
    user.key("Delete");
    user.editor.close();
    user.click("Cancel");
    assert!(!user.editor.is_closed());

    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    user.editor.close();
    user.click("Save");
    user.find("text read-only");
    assert!(!user.editor.is_closed() && project.read("main.json") == first);
    user.click("Save as…");
    user.write("copy");
    user.key("Enter");
    user.editor.close();
    user.send([]);
    assert!(user.editor.is_closed() && !project.read("copy.json").contains("gate"));
    drop(user);
    assert!(fs::read_dir(project.0.path().join("autosaves")).unwrap().all(|it| it.unwrap().path().is_file()));
}

#[test]
fn a_file_that_changed_on_disk_is_neither_loaded_nor_replaced_unasked() {
    let (project, mut user) = opened();
    let first = project.read("main.json");
    user.click("gate");
    user.key("Delete");
    project.write("main.json", &first.replace("hinge", "theirs"));
    user.key("ctrl+s");
    assert!(project.read("main.json").contains("theirs"));
    user.click("Keep mine");
    user.key("ctrl+s");
    assert!(!project.read("main.json").contains("gate"));

    project.write("main.json", "{\"version\": 1, \"obj");
    user.click("Load it");
    assert!(user.has("lever") && user.document().is_modified(), "a broken file takes nothing away");
    project.write("main.json", &first);
    user.click("Load it");
    assert!(user.has("gate") && !user.document().is_modified());
}

#[test]
fn work_and_terrain_edits_are_recovered_after_a_crash() {
    let (project, mut user) = opened();
    user.click("gate");
    user.key("Delete");
    user.key("t");
    let land = user.on_screen(vec3(0.0, 1.0, 0.0));
    user.drag(&[land, land + vec2(9.0, 0.0)]);
    let (first, height) = (project.read("main.json"), user.document().world().height_at(0.0, 0.0));
    assert_ne!(height, project.open().world().height_at(0.0, 0.0));
    let folder = fs::read_dir(project.0.path().join("autosaves")).unwrap().next().unwrap().unwrap().path();
    while !folder.join("0/autosave.assets").exists() {
        user.send([]);
    }
    assert!(!Unseen::open(&project).has("Recover"), "it has not crashed yet");
    drop(user);

    // Closing without an answer keeps the autosave for the next time.
    Unseen::open(&project).editor.close();
    let mut user = Unseen::open(&project);
    user.click("Recover");
    assert!(user.document().is_modified() && project.read("main.json") == first);
    user.key("ctrl+s");
    drop(user);
    fs::remove_dir_all(project.0.path().join("autosaves")).unwrap();
    let (text, document) = (project.read("main.json"), project.open());
    assert!(!text.contains("gate") && !text.contains("..") && text.contains("lens_flare"), "{text}");
    assert_eq!(document.world().height_at(0.0, 0.0), height);
}

#[test]
fn a_heightmap_that_needs_an_encoding_gets_one_as_it_is_imported() {
    let project = Project::new();
    image::RgbImage::from_fn(9, 9, |x, _| image::Rgb([128, 10 * x as u8, 0])).save(project.path("tile.png")).unwrap();
    let mut user = Unseen::open(&project);
    let view = user.find("Scene view").center();
    user.drag_to("tile.png", view);
    user.choose(&["Encoding", "terrarium", "Refine to", "off", "Import"]);
    assert!((user.document().world().height_at(0.0, 0.0).unwrap() - 40.0).abs() < 0.5);
}

#[test]
fn recovering_asks_again_if_the_file_was_written_after_the_autosave() {
    let (project, mut user) = opened();
    user.click("gate");
    user.key("Delete");
    let folder = fs::read_dir(project.0.path().join("autosaves")).unwrap().next().unwrap().unwrap().path();
    while !folder.join("0/autosave.json").exists() {
        user.send([]);
    }
    drop(user);
    let autosave = fs::File::options().write(true).open(folder.join("0/autosave.json")).unwrap();
    autosave.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();

    let mut user = Unseen::open(&project);
    user.find("Recover");
    user.key("Return");
    user.click("Load it");
    assert!(user.has("gate") && !user.document().is_modified());
}

#[test]
fn a_generated_terrain_replaces_the_old_one_under_what_stands_on_it() {
    let (_project, mut user) = opened();
    let above_ground = |user: &Unseen| {
        let at = object(user.document(), "gate").position();
        (at.y, at.y - user.document().world().height_at(at.x, at.z).unwrap())
    };
    user.click("gate");
    user.enter("Position X", "3");
    let before = above_ground(&user);
    user.click("Terrain tab");
    user.click("Generate…");
    user.click("129");
    user.click("Replace the terrain");
    while user.editor.is_busy() {
        user.send([]);
    }
    let after = above_ground(&user);
    assert!((after.0 - before.0).abs() > 1.0 && (after.1 - before.1).abs() < 0.01, "{before:?}, {after:?}");
    assert_eq!(user.document().world().each::<orogen::Terrain>().count(), 1);
}
