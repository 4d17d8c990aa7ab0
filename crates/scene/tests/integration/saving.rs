use glam::Vec3;
use orogen_core::{Behaviour, Component, Handle, Object, Reflect, World};
use orogen_scene::{Camera, Color, Image, Material, Mesh, MeshRenderer, Scenes, Spin, Texture, Unsaved};
use proptest::prelude::*;

use crate::{FULL_SCENE, Project, by_id, seeded};

/// Saves, loads and saves again; asserts that both files are the same, and returns the text.
fn round_trip(project: &Project, world: &World) -> String {
    world.save_scene("first.json").unwrap();
    project.open("first.json").save_scene("second.json").unwrap();
    assert_eq!(project.read("first.json"), project.read("second.json"));
    project.read("first.json")
}

#[test]
fn saving_keeps_the_files_own_words_and_drops_defaults() {
    let project = Project::new();
    let text = round_trip(&project, &project.load(FULL_SCENE));
    for kept in [
        r#""rotation": [0, 100, 0]"#,
        r#""look_at": [1, -1, -1]"#,
        r##""#336699""##,
        "[0.8, 0.4, 0.2]",
        r#""spare": {"#,
        r#""segments": [3, 2]"#,
        r#""blend": "alpha""#,
        r#""raster": "wires""#,
        "해",
    ] {
        assert!(text.contains(kept), "{kept} is not in {text}");
    }
    assert!(!text.contains("specular") && !text.contains("directional"), "{text}");
}

#[test]
fn changing_one_value_changes_one_line() {
    let project = Project::new();
    let mut world = project.load(FULL_SCENE);
    let before = round_trip(&project, &world);
    by_id(&mut world, "camera").get_mut::<Camera>().unwrap().fov = 50.5;
    let after = round_trip(&project, &world);
    let changed: Vec<_> =
        before.lines().zip(after.lines()).filter(|(a, b)| a != b).map(|(_, line)| line.trim()).collect();
    assert_eq!(changed, [r#""fov": 50.5,"#]);
}

#[test]
fn destroying_then_spawning_a_family_saves_the_same_twice() {
    let project = Project::new();
    let mut world = project.world();
    let doomed = [0, 1, 2].map(|_| world.spawn("doomed").id());
    doomed[..2].iter().for_each(|&object| world.destroy(object));
    world.flush();
    world.destroy(doomed[2]);
    let parent = world.spawn("parent").id();
    world.spawn("child").child_of(parent).rotated([10.0, 20.0, 30.0]);
    let helper = world.spawn("doomed").with(Unsaved).id();
    world.spawn("doomed").child_of(helper);

    let text = round_trip(&project, &world);
    assert!(!text.contains("doomed") && text.contains(r#""rotation": [10, 20, 30]"#), "{text}");
}

#[test]
fn an_unknown_component_is_kept_and_warned_of() {
    let project = Project::new();
    let loot = serde_json::json!({"gold": 5, "odds": [0.25, 1e-9], "deep": {"z": null, "a": "é"}});
    let mut world = project.load(&format!(
        r#"{{"version": 1, "objects": [{{"id": "chest", "components": {{"loot": {loot}, "camra": {{}}}}}}]}}"#
    ));
    let warnings: Vec<_> =
        world.take_warnings().iter().map(|warning| format!("{} {}", warning.place, warning.message)).collect();
    assert_eq!(
        warnings[0],
        "objects[0].components.camra unknown component `camra` is kept but does nothing; did you mean `camera`?"
    );
    assert!(warnings[1].contains("`loot`"));

    world.clone_object(world.find("chest").unwrap()).unwrap();
    let saved: serde_json::Value = serde_json::from_str(&round_trip(&project, &world)).unwrap();
    assert_eq!([0, 1].map(|index| &saved["objects"][index]["components"]["loot"]), [&loot; 2]);
}

#[test]
fn assets_made_in_code_are_saved_whole_and_stay_shared() {
    let project = Project::new();
    let mut world = project.world();
    let image = Image::from_fn(3, 2, |x, y| Color::rgb(x as f32 / 3.0, y as f32, 0.5));
    let material = Handle::new(Material::matte(Color::RED).with_color_map(Texture::new(image.clone())));
    let edited = world.assets.load::<Mesh>("quad").unwrap();
    edited.edit(|mesh| mesh.positions[0].z = 0.25);
    world.spawn("a").with(MeshRenderer::new(&edited, &material));
    world.spawn("b").with(MeshRenderer::new(Mesh::sphere(), &material));
    round_trip(&project, &world);

    let loaded = project.open("first.json");
    let [a, b] = ["a", "b"].map(|name| loaded.get::<MeshRenderer>(loaded.find(name).unwrap()).unwrap());
    assert_eq!(
        (&a.material, &a.mesh.get().positions, &*b.mesh.get()),
        (&b.material, &edited.get().positions, &Mesh::sphere())
    );
    let texture = a.material.as_ref().unwrap().get().color_map.clone().unwrap();
    assert_eq!(*texture.get().image.as_ref().unwrap().get(), image);
}

#[test]
fn two_scenes_with_the_same_names_save_as_one_without_mixing_them_up() {
    let project = Project::new();
    let mut world = project.load(FULL_SCENE);
    world.add_scene_text(&FULL_SCENE.replace("[0.8, 0.4, 0.2]", "[0, 1, 0]")).unwrap();
    round_trip(&project, &world);
    let mut loaded = project.open("first.json");
    let color_of =
        |world: &mut World, id| by_id(world, id).get::<MeshRenderer>().unwrap().material.as_ref().unwrap().get().color;
    assert_eq!(
        [color_of(&mut loaded, "card"), color_of(&mut loaded, "card_2")],
        [Color::rgb(0.8, 0.4, 0.2), Color::GREEN]
    );
    assert_eq!(by_id(&mut loaded, "card_2").parent(), loaded.find_id("pivot_2"));
}

#[test]
fn a_save_that_would_lose_or_break_something_leaves_the_old_file() {
    #[derive(Clone)]
    struct Score;
    impl Component for Score {}

    let project = Project::new();
    type Spoil = fn(&mut World);
    let cases: [(Spoil, &str); 3] = [
        (|world| by_id(world, "sun").add(Score), "Score` would be lost"),
        (|world| by_id(world, "sun").add(Spin::new([f32::NAN; 3])), "must be a finite number"),
        (|world| world.assets.load::<Mesh>("rect").unwrap().edit(|mesh| mesh.indices[1] = 9), "indices[1] is 9"),
    ];
    for (spoil, expected) in cases {
        let mut world = project.load(FULL_SCENE);
        spoil(&mut world);
        let error = world.save_scene("scene.json").unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!(project.read("scene.json"), FULL_SCENE);
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_world_saves_canonically_and_loads_as_it_was(
        objects in proptest::collection::vec(("[ab\"\\\\ 산_2]{0,3}", any::<prop::sample::Index>(), proptest::array::uniform9(-200.0f32..200.0), any::<bool>()), 1..16),
    ) {
        let project = Project::new();
        let mut world = project.world();
        let mut ids = vec![None];
        for (name, parent, numbers, active) in objects {
            let [position, degrees, scale] = [0, 3, 6].map(|first| Vec3::from_slice(&numbers[first..]));
            let mut object = world.spawn(&name).at(position).rotated(degrees).scaled(scale / 100.0).with(Spin::new(degrees));
            object.set_active(active);
            object.set_parent_keep_local(*parent.get(&ids)).unwrap();
            ids.push(Some(object.id()));
        }
        round_trip(&project, &world);
        let loaded = project.open("first.json");
        prop_assert_eq!(loaded.objects().count(), world.objects().count());
        for (a, b) in world.objects().zip(loaded.objects()) {
            prop_assert_eq!((a.name(), a.is_active(), a.get::<Spin>(), a.children().count()), (b.name(), b.is_active(), b.get(), b.children().count()));
            prop_assert_eq!((a.local().position, a.local().scale), (b.local().position, b.local().scale));
            prop_assert!(a.local().matrix().matrix3.abs_diff_eq(b.local().matrix().matrix3, 2e-5));
        }
    }
}

#[test]
fn an_edit_to_an_image_behind_two_paths_is_saved_and_its_file_left_alone() {
    let project = Project::new();
    project.write_image("wall.png").write("wall.json", r#"{"color_map": "wall.png"}"#);
    let world = project.load(
        r#"{"version": 1, "objects": [{"components": {"mesh_renderer": {"mesh": "cube", "material": "wall.json"}}}]}"#,
    );
    let width = |world: &World| {
        let material = world.each::<MeshRenderer>().next().unwrap().1.material.clone().unwrap();
        material.get().color_map.as_ref().unwrap().get().image.as_ref().unwrap().get().width
    };
    world.assets.load::<Image>("wall.png").unwrap().edit(|image| *image = Image::from_fn(3, 3, |_, _| Color::RED));
    round_trip(&project, &world);
    assert_eq!([width(&project.open("first.json")), width(&project.open("scene.json"))], [3, 64]);
}

#[test]
fn a_behaviour_saves_itself_by_deferring_and_is_never_dropped() {
    #[derive(Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema, Reflect)]
    struct Player {
        lives: u32,
    }
    impl Behaviour for Player {
        fn update(&mut self, me: &mut Object) {
            self.lives = 2;
            assert!(me.world.save_scene("save.json").unwrap_err().to_string().contains("world.defer"));
            me.world.defer(|world| world.save_scene("save.json"));
        }
    }

    let project = Project::new();
    let mut world = project.world();
    world.register::<Player>("player");
    world.spawn("").with(Player { lives: 3 });
    world.step(0.0);
    assert!(project.read("save.json").contains(r#""lives": 2"#));
}
