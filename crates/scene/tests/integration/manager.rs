use glam::Vec3;
use orogen_core::{Behaviour, Object, Time, World};
use orogen_scene::{Background, Color, KeepAcrossScenes, Material, Mesh, MeshRenderer, Scenes, Texture};

use crate::{FULL_SCENE, Project, by_id};

fn level(name: &str, grey: f32) -> String {
    format!(
        r#"{{"version": 1, "environment": {{"background": [{grey}, {grey}, {grey}]}}, "materials": {{"{name}": {{"color_map": "/rock.png"}}}},
            "objects": [{{"id": "{name}", "position": [5, 0, 0]}}, {{"id": "{name}_hero", "parent": "{name}", "position": [1, 0, 0]}}]}}"#
    )
}

fn two_levels() -> Project {
    let project = Project::new();
    project.write_image("rock.png");
    project
        .write("meadow.json", level("meadow", 0.25).replace("/rock", "rock"))
        .write("scenes/cave.json", level("cave", 0.5).replace("/rock", "../rock"));
    project
}

fn names(world: &World) -> Vec<String> {
    world.objects().map(|object| object.name().to_owned()).collect()
}

#[test]
fn a_switch_replaces_all_but_the_kept_and_frees_what_only_the_old_scene_used() {
    let project = two_levels();
    let mut world = project.open("meadow");
    world.spawn("stray");
    let hero = by_id(&mut world, "meadow_hero").with(KeepAcrossScenes).id();
    world.spawn("sword").child_of(hero);
    let material = world.assets.load::<Material>("meadow").unwrap().downgrade();
    let texture = world.assets.load::<Texture>("rock.png").unwrap().downgrade();

    world.switch_scene("cave").unwrap();
    assert_eq!(names(&world), ["cave", "cave_hero", "meadow_hero", "sword"]);
    assert_eq!(world.object(hero).unwrap().position(), Vec3::X * 6.0);
    assert_eq!(world.environment().background, Background::Color(Color::grey(0.5)));
    assert!(material.upgrade().is_none() && texture.upgrade().is_some());
}

#[test]
fn a_scene_is_added_to_another_and_unloaded_again() {
    let project = two_levels();
    let mut world = project.open("meadow.json");
    let cave = world.add_scene(project.path("scenes/cave.json")).unwrap();
    assert_eq!(names(&world), ["meadow", "meadow_hero", "cave", "cave_hero"]);
    assert_eq!(world.environment().background, Background::Color(Color::grey(0.25)));
    world.unload_scene(cave);
    assert_eq!(names(&world), ["meadow", "meadow_hero"]);
    assert!(world.assets.load::<Material>("cave").is_err());
}

#[test]
fn a_failed_switch_changes_nothing() {
    let project = two_levels();
    let mut world = project.write("broken.json", FULL_SCENE.replace("fov", "fvo")).open("meadow");
    let before = world.state_hash();
    assert!(world.switch_scene("broken").is_err());
    assert!(world.switch_scene("medow").unwrap_err().to_string().ends_with("did you mean `meadow.json`?"));
    world.flush();
    assert_eq!((world.state_hash(), world.object_count()), (before, 2));
}

#[test]
fn a_behaviour_can_switch_the_scene_that_it_is_in() {
    #[derive(Clone)]
    struct Door;
    impl Behaviour for Door {
        fn update(&mut self, me: &mut Object) {
            me.world.switch_scene("cave").unwrap();
            me.translate(Vec3::Y);
        }
    }

    let project = two_levels();
    let mut world = project.open("meadow");
    by_id(&mut world, "meadow").add(Door);
    world.step(Time::FRAME);
    assert_eq!((names(&world), world.object_count()), (vec!["cave".to_owned(), "cave_hero".to_owned()], 2));
}

#[test]
fn each_scene_can_have_its_own_32_layers() {
    let project = Project::new();
    let mut world = project.world();
    for scene in ["a", "b"] {
        let layers: Vec<_> = (1..32).map(|index| format!("{scene}{index}")).collect();
        project.write("scene.json", format!(r#"{{"version": 1, "layers": {layers:?}, "objects": []}}"#));
        world.switch_scene("scene").unwrap();
        assert!(world.layers.get(&layers[30]).is_ok());
    }
}

#[test]
fn reloading_an_edited_material_leaves_the_game_running() {
    let project = Project::new();
    let mut world = project.load(FULL_SCENE);
    let (scene, card, clay) =
        (world.scene_files()[0].0, world.find_id("card"), world.assets.load::<Material>("clay").unwrap());

    project.write("scene.json", FULL_SCENE.replace("[0.8, 0.4, 0.2]", "[0, 1, 0]").replace("\"unlit\"", "\"unlitt\""));
    assert!(world.reload_scene(scene).is_err());
    assert_eq!(clay.get().color, Color::rgb(0.8, 0.4, 0.2));

    project.write("scene.json", FULL_SCENE.replace("[0.8, 0.4, 0.2]", "[0, 1, 0]"));
    world.reload_scene(scene).unwrap();
    assert_eq!((clay.get().color, world.find_id("card")), (Color::GREEN, card));
}

#[test]
fn reloading_edited_objects_keeps_where_the_others_have_gone() {
    let project = Project::new();
    let mut world = project.load(FULL_SCENE);
    ["camera", "sun"].into_iter().for_each(|id| by_id(&mut world, id).set_position([7.0; 3]));
    world.spawn("from code");

    project.write("scene.json", FULL_SCENE.replace(r#""name": "해""#, r#""position": [0, 9, 0]"#));
    world.reload_scene(world.scene_files()[0].0).unwrap();
    assert_eq!(["camera", "sun"].map(|id| by_id(&mut world, id).position()), [Vec3::splat(7.0), Vec3::Y * 9.0]);
    assert_eq!(world.objects().count(), 6);
}

#[test]
fn reloading_keeps_a_child_that_code_gave_to_an_object() {
    let project = Project::new();
    let mut world = project.load(FULL_SCENE);
    let parents = ["pivot", "sun"].map(|id| world.find_id(id).unwrap());
    let [rider, orphan] = parents.map(|parent| world.spawn("").child_of(parent).id());
    project.write("scene.json", FULL_SCENE.replace(r#""id": "sun""#, r#""id": "star""#));
    world.reload_scene(world.scene_files()[0].0).unwrap();
    world.flush();
    assert_eq!([rider, orphan].map(|object| world.object(object).unwrap().parent()), [world.find_id("pivot"), None]);
}

#[test]
fn reloading_after_the_games_own_save_doubles_nothing() {
    let project = Project::new();
    let mut world = project.load(FULL_SCENE);
    let (scene, spawned) = (world.scene_files()[0].0, world.spawn("from code").id());
    world.save_scene("scene.json").unwrap();
    world.reload_scene(scene).unwrap();
    assert!(world.exists(spawned) && world.objects().count() == 6);

    project.write("scene.json", project.read("scene.json").replace("from code", "edited"));
    world.reload_scene(scene).unwrap();
    assert!(world.find("edited").is_some() && world.objects().count() == 6);
}

#[test]
fn a_definition_added_by_a_reload_is_found_and_hides_a_built_in() {
    let project = Project::new();
    let scene = |meshes: &str| {
        format!(
            r#"{{"version": 1, "meshes": {{{meshes}}}, "objects": [{{"id": "a", "components": {{"mesh_renderer": {{"mesh": "sphere"}}}}}}]}}"#
        )
    };
    let mut world = project.load(&scene(""));
    for name in ["extra", "sphere"] {
        project.write("scene.json", scene(&format!(r#""{name}": {{"shape": "cube"}}"#)));
        world.reload_scene(world.scene_files()[0].0).unwrap();
        assert_eq!(world.assets.load::<Mesh>(name).unwrap().get().triangle_count(), 12);
    }
    assert_eq!(by_id(&mut world, "a").get::<MeshRenderer>().unwrap().mesh.get().triangle_count(), 12);
}
