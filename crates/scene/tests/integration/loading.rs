use glam::Vec3;
use orogen_core::{Behaviour, GameObject, Handle, Object, Reflect, Time};
use orogen_scene::{BlendState, Camera, Color, Fill, Material, MeshRenderer, Scenes, Texture, scene_schema};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{FULL_SCENE, Project, by_id};

#[test]
fn a_scene_loads_as_written() {
    let mut world = Project::new().load(FULL_SCENE);
    let (pivot, props) = (world.find("pivot"), world.layers.get("props").unwrap());
    let card = by_id(&mut world, "card");
    assert_eq!((card.parent(), card.layer()), (pivot, props));
    let child = card.children().next().unwrap();
    assert!(world.object(child).is_some_and(|child| child.layer() == props && !child.is_active()));

    let camera = by_id(&mut world, "camera");
    assert!(camera.forward().abs_diff_eq(Vec3::new(0.0, -2.0, -6.0).normalize(), 1e-6));
    assert_eq!(camera.get(), Some(&Camera { fov: 45.0, layers: props.into(), ..Camera::default() }));
    assert_eq!(world.find("해"), world.find_id("sun"));

    let [clay, lines, spare] = ["clay", "lines", "spare"].map(|name| world.assets.load::<Material>(name).unwrap());
    assert_eq!(clay.get().next_pass.as_ref(), Some(&lines));
    assert_eq!(lines.get().blend.get(), BlendState::ALPHA);
    lines.edit(|material| material.raster.edit(|raster| raster.fill = Fill::Solid));
    assert_eq!(spare.get().raster.get().fill, Fill::Solid, "a named state is shared");
}

#[test]
fn look_at_is_a_world_point_whatever_the_parents_do() {
    let mut world = Project::new().load(
        r#"{"version": 1, "objects": [
            {"id": "eye", "parent": "arm", "position": [0, 0, -2], "look_at": [2, 7, 0]},
            {"id": "arm", "look_at": [1, 0, 0]}]}"#,
    );
    let eye = by_id(&mut world, "eye");
    assert!(eye.position().abs_diff_eq(Vec3::X * 2.0, 1e-5) && eye.forward().abs_diff_eq(Vec3::Y, 1e-5));
}

#[test]
fn hex_colours_are_srgb() {
    // From the tables of IEC 61966-2-1.
    assert!(Color::hex(0x80_0a_ff).to_vec3().abs_diff_eq(Vec3::new(0.215_860_5, 0.003_035_27, 1.0), 1e-6));
    assert!((0..=255).all(|byte| Color::from_srgb_bytes([byte; 4]).to_srgb_bytes() == [byte; 4]));
    assert_eq!([0.0, 120.0, 600.0].map(|hue| Color::hsv(hue, 1.0, 1.0)), [Color::RED, Color::GREEN, Color::BLUE]);
}

#[test]
fn a_file_as_windows_saves_it_is_the_same_scene() {
    let project = Project::new();
    project.write_image("내 그림/Rock Face.png");
    let scene = |path: &str| FULL_SCENE.replace(r#""shading": "phong""#, &format!(r#""color_map": "{path}""#));
    project.write("clean.json", scene("내 그림/Rock Face.png"));
    project.write("Windows 장면.JSON", format!("\u{feff}{}", scene(r"내 그림\\ROCK FACE.PNG").replace('\n', "\r\n")));

    project.open("clean.json").save_scene("a.json").unwrap();
    project.open("windows 장면").save_scene("b.json").unwrap();
    assert_eq!(project.read("a.json"), project.read("b.json"));
}

#[test]
fn paths_start_at_the_file_that_holds_them() {
    let project = Project::new();
    project.write_image("art/rock.png").write("art/rock.json", r#"{"color_map": "rock.png", "roughness": 0.9}"#);
    project.write("levels/one.json", r#"{"version": 1, "objects": [{"components": {"mesh_renderer": {"mesh": "cube", "material": "../art/rock.json"}}}]}"#);
    let world = project.open("levels/one.json");
    let material = world.each::<MeshRenderer>().next().unwrap().1.material.clone().unwrap().get();
    assert_eq!((material.roughness, &material.color_map), (0.9, &Some(world.assets.load("art/rock.png").unwrap())));

    world.save_scene("moved.json").unwrap();
    assert!(project.read("moved.json").contains(r#""material": "art/rock.json""#));
}

/// Walks towards another object.
#[derive(Clone, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
struct Follow {
    target: GameObject,
    /// Metres a second.
    #[schemars(range(min = 0))]
    speed: f32,
    icon: Option<Handle<Texture>>,
}

impl Default for Follow {
    fn default() -> Self {
        Self { target: GameObject::NONE, speed: 0.1, icon: None }
    }
}

impl Behaviour for Follow {
    fn update(&mut self, me: &mut Object) {
        let way = me.world.object(self.target).unwrap().position() - me.position();
        me.translate(way.normalize() * self.speed * me.time().delta());
    }
}

#[test]
fn a_users_component_works_like_the_engines() {
    let project = Project::new();
    let scene = |fields: &str| {
        format!(
            r#"{{"version": 1, "objects": [{{"id": "dog", "components": {{"follow": {{{fields}}}}}}}, {{"id": "cat", "position": [9, 0, 0]}}]}}"#
        )
    };
    let mut world = project.write_image("paw.png").world();
    world.register::<Follow>("follow");

    let error = world.add_scene_text(&scene(r#""sped": 1, "speed": -1, "target": "cats""#)).unwrap_err().to_string();
    for expected in ["did you mean `speed`?", "must be at least 0", "did you mean `cat`?"] {
        assert!(error.contains(expected), "{error}");
    }

    world.add_scene_text(&scene(r#""target": "cat", "speed": 3, "icon": "paw.png""#)).unwrap();
    (0..60).for_each(|_| world.step(Time::FRAME));
    assert!(by_id(&mut world, "dog").position().abs_diff_eq(Vec3::X * 3.0, 1e-4));

    by_id(&mut world, "dog").get_mut::<Follow>().unwrap().speed = 0.1;
    world.save_scene("saved.json").unwrap();
    let saved: serde_json::Value = serde_json::from_str(&project.read("saved.json")).unwrap();
    assert_eq!(saved["objects"][0]["components"]["follow"], serde_json::json!({"target": "cat", "icon": "paw.png"}));

    let speed = &scene_schema(&world)["$defs"]["Follow"]["properties"]["speed"];
    assert_eq!(
        [&speed["description"], &speed["default"], &speed["minimum"]],
        [&serde_json::json!("Metres a second."), &0.1.into(), &0.into()]
    );
}
