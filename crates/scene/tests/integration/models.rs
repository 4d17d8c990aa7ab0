//! The `model` component: its objects, and saving, cloning and reloading them.

use glam::{Vec3, vec3};
use orogen_core::{GameObject, Handle, Object, Transform, World, euler_degrees};
use orogen_scene::{
    Camera, Color, Influences, Light, Material, Mesh, MeshRenderer, Model, ModelInstance, ModelNode, Models, Primitive,
    Scenes, Spin,
};
use serde_json::{Value, json};

use crate::{Project, by_id};

/// A `body` of two materials, with two `wheel`s and a `lamp` that is also a camera below it.
fn cart() -> Model {
    let primitive = |material| Primitive {
        mesh: Mesh::cube().into(),
        material: Some(material),
        influences: Influences::default(),
        targets: Vec::new(),
    };
    let node = |name: &str, parent, mesh, position| ModelNode {
        name: name.into(),
        parent,
        mesh,
        transform: Transform {
            position,
            rotation: euler_degrees([0.0, 0.0, 30.0 * position.x]),
            ..Transform::IDENTITY
        },
        ..ModelNode::default()
    };
    let (light, camera) = (Some(Light::point(5.0, 5.0)), Some(Camera::default()));
    Model {
        nodes: vec![
            node("body", None, Some(0), Vec3::Y),
            node("wheel", Some(0), Some(1), Vec3::X),
            node("wheel", Some(0), Some(1), -Vec3::X),
            ModelNode { light, camera, ..node("lamp", Some(0), None, Vec3::Z) },
        ],
        meshes: vec![vec![primitive(0), primitive(1)], vec![primitive(1)]],
        materials: vec![
            ("paint".into(), Material::new(Color::RED).into()),
            ("iron".into(), Material::new(Color::BLUE).into()),
        ],
        ..Model::default()
    }
}

fn scene(objects: Value) -> String {
    json!({"version": 1, "layers": ["props"], "materials": {"gold": {"color": [0, 1, 0]}}, "objects": objects})
        .to_string()
}

fn with_cart(project: &Project) -> (World, Handle<Model>) {
    let world = project.world();
    let model = world.assets.insert("cart", cart());
    (world, model)
}

fn open(project: &Project, objects: Value) -> (World, Handle<Model>) {
    let (mut world, model) = with_cart(project.write("scene.json", scene(objects)));
    world.switch_scene("scene.json").unwrap();
    (world, model)
}

fn one_cart(project: &Project) -> (World, Handle<Model>) {
    open(project, json!([{"id": "cart", "components": {"model": {"file": "cart"}}}]))
}

fn named<'w>(world: &'w mut World, name: &str) -> Object<'w> {
    world.object_mut(world.find(name).unwrap()).unwrap()
}

/// The colours of the body's two primitives and of the wheels, sorted.
fn colors(world: &World) -> String {
    let letter = |color| {
        if color == Color::RED {
            'r'
        } else if color == Color::BLUE {
            'b'
        } else {
            'g'
        }
    };
    let mut letters: Vec<_> =
        world.each::<MeshRenderer>().map(|(_, it)| letter(it.material.as_ref().unwrap().get().color)).collect();
    letters.sort_unstable();
    letters.into_iter().collect()
}

/// Saves, checks that the file loads to the same world and saves to the same text, and gives its objects.
#[track_caller]
fn round_trip(project: &Project, world: &World) -> Value {
    let state = |world: &World| {
        let state = world.objects().map(|it| {
            let (position, up) = ((it.position() * 1e3).round() + 0.0, (it.up() * 1e3).round() + 0.0);
            format!("{} {position} {up} {} {} {}", it.name(), it.is_active(), it.has::<Spin>(), it.children().count())
        });
        (state.collect::<Vec<_>>(), colors(world))
    };
    world.save_scene("a.json").unwrap();
    let (mut loaded, _) = with_cart(project);
    loaded.switch_scene("a.json").unwrap();
    loaded.save_scene("b.json").unwrap();
    assert_eq!(project.read("a.json"), project.read("b.json"));
    assert_eq!(state(world), state(&loaded));
    serde_json::from_str::<Value>(&project.read("a.json")).unwrap()["objects"].take()
}

#[test]
fn nodes_are_there_at_once_and_inherit_the_pose_and_layer_of_their_root() {
    let mut world = World::new();
    let layer = world.layers.define("props").unwrap();
    let root = world.spawn("cart").at([0.0, 0.0, 10.0]).with(ModelInstance::new(cart())).on_layer(layer).id();
    let positions = world.model_nodes(root).into_iter().map(|node| world.object(node).unwrap().position());
    assert!(positions.eq([[0.0, 1.0, 10.0], [1.0, 1.0, 10.0], [-1.0, 1.0, 10.0], [0.0, 1.0, 11.0]].map(Vec3::from)));
    assert!(world.objects().all(|object| object.layer() == layer));
    assert_eq!(colors(&world), "bbbr");
    let lamp = named(&mut world, "lamp");
    assert!(lamp.has::<Light>() && !lamp.has::<Camera>());
}

#[test]
fn the_fields_choose_materials_lights_and_camera_and_can_change_later() {
    let model = json!({"file": "cart", "materials": {"iron": "gold"}, "lights": false, "camera": "lamp"});
    let project = Project::new();
    let (mut world, _) = open(&project, json!([{"id": "cart", "components": {"model": model}}]));
    assert_eq!(colors(&world), "gggr");
    assert_eq!((world.find_with::<Light>(), world.find_with::<Camera>()), (None, world.find("lamp")));

    let (lamp, mut cart) = (world.find("lamp"), by_id(&mut world, "cart"));
    let instance = cart.get_mut::<ModelInstance>().unwrap();
    *instance = ModelInstance::new(&instance.file).with_material("*", Material::new(Color::RED));
    world.update_models();
    assert_eq!(colors(&world), "rrrr");
    assert_eq!((world.find_with::<Light>(), world.find_with::<Camera>()), (lamp, None));

    by_id(&mut world, "cart").remove::<ModelInstance>();
    assert!(world.save_scene("a.json").unwrap_err().to_string().contains("update_models"));
    world.update_models();
    assert_eq!(world.objects().count(), 1);
}

#[test]
fn a_name_that_the_model_lacks_is_an_error_and_loads_nothing() {
    let cart = |model: Value| json!({"id": "cart", "components": {"model": model}});
    let plain = || cart(json!({"file": "cart"}));
    let node = |key: &str| json!({"parent": "cart", "node": key});
    for (objects, expected) in [
        (
            json!([cart(json!({"file": "cart", "materials": {"irn": "gold"}}))]),
            "no material `irn`; did you mean `iron`?",
        ),
        (json!([cart(json!({"file": "cart", "camera": "body"}))]), "no camera `body`; expected one of `lamp`"),
        (json!([plain(), node("lamp"), node("lamp")]), "objects[2].node: another object already stands for"),
        (json!([{"id": "cart"}, node("lamp")]), "must be an object with a `model`"),
        (json!([cart(json!({"file": "gone.glb"})), node("lamp")]), "gone.glb: no such file"),
    ] {
        let (mut world, _) = with_cart(&Project::new());
        let error = world.add_scene_text(&scene(objects)).unwrap_err();
        assert!(error.to_string().contains(expected) && error.problems().len() == 1, "{error}");
        assert_eq!(world.objects().count(), 0);
    }
}

#[test]
fn an_entry_for_a_node_that_the_model_lacks_is_kept_and_warned_of() {
    let project = Project::new();
    let (mut world, _) = with_cart(&project);
    let objects = json!([
        {"id": "cart", "components": {"model": {"file": "cart"}}},
        {"parent": "cart", "node": "lamb", "position": [0, 1, 0]},
    ]);
    world.add_scene_text(&scene(objects.clone())).unwrap();
    let warning = world.take_warnings()[0].to_string();
    assert!(warning.contains("objects[1].node: the model has no node `lamb`; did you mean `lamp`?"), "{warning}");
    world.save_scene("saved.json").unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&project.read("saved.json")).unwrap()["objects"], objects);
}

#[test]
fn saving_writes_the_component_and_only_what_was_changed_below_it() {
    let project = Project::new();
    let (mut world, model) = one_cart(&project);
    assert_eq!(round_trip(&project, &world), json!([{"id": "cart", "components": {"model": {"file": "cart"}}}]));

    let [_, left, right, lamp] = world.model_nodes(world.find("cart").unwrap())[..] else { panic!() };
    world.object_mut(left).unwrap().add(Spin::default());
    world.object_mut(right).unwrap().set_local_position(Vec3::ZERO);
    world.object_mut(right).unwrap().set_active(false);
    world.spawn("moth").at([0.0, 2.0, 0.0]).child_of(lamp).with(ModelInstance::new(&model));
    let objects = round_trip(&project, &world);
    assert_eq!(objects[1], json!({"parent": "cart", "node": "wheel", "components": {"spin": {}}}));
    assert_eq!(objects[2].as_object().unwrap().keys().collect::<Vec<_>>(), ["parent", "node", "active", "position"]);
    assert_eq!(objects[3], json!({"id": "lamp", "parent": "cart", "node": "lamp"}));
    assert_eq!((&objects[4]["parent"], objects.as_array().unwrap().len()), (&json!("lamp"), 5));

    world.get_mut::<MeshRenderer>(left).unwrap().material = Some(Material::new(Color::GREEN).into());
    world.object_mut(left).unwrap().set_local(Transform::IDENTITY);
    named(&mut world, "moth").set_name("");
    let moth = world.object(lamp).unwrap().children().next().unwrap();
    world.object_mut(world.model_nodes(moth)[0]).unwrap().set_name("thorax");
    round_trip(&project, &world);
}

#[test]
fn a_change_that_a_file_cannot_say_stops_the_save_until_the_model_is_unpacked() {
    let changes: [fn(&mut Object); 3] = [
        |lamp| lamp.destroy(),
        |lamp| lamp.set_parent(None).unwrap(),
        |lamp| assert!(lamp.remove::<Light>().is_some()),
    ];
    for change in changes {
        let project = Project::new();
        let (mut world, _) = one_cart(&project);
        change(&mut named(&mut world, "lamp"));
        let error = world.save_scene("a.json").unwrap_err().to_string();
        assert!(error.contains("object `cart`: node `lamp` of its model") && error.contains("unpack_model"), "{error}");
        world.unpack_model(world.find("cart").unwrap());
        world.update_models();
        assert_eq!(round_trip(&project, &world).as_array().unwrap().len(), world.objects().count());
    }
}

#[test]
fn a_clone_is_an_instance_of_its_own_and_a_clone_of_a_node_an_ordinary_object() {
    let project = Project::new();
    let (mut world, model) = one_cart(&project);
    let (root, lamp) = (world.find("cart").unwrap(), world.find("lamp").unwrap());
    let twin = world.clone_object(root).unwrap().child_of(lamp).id();
    world.clone_object(world.model_nodes(root)[1]).unwrap();
    world.update_models();
    assert_eq!(colors(&world), "bbbbbbbrr");
    assert_eq!(round_trip(&project, &world).as_array().unwrap().len(), 5);

    model.edit(|model| model.nodes[3].transform.position.z = 5.0);
    world.update_models();
    assert_eq!(world.object(world.model_nodes(twin)[3]).unwrap().position(), vec3(0.0, 2.0, 10.0));
}

#[test]
fn a_new_version_of_the_model_keeps_objects_changes_and_guests() {
    let (mut world, model) = one_cart(&Project::new());
    let root = world.find("cart").unwrap();
    let [body, left, right, lamp] = world.model_nodes(root)[..] else { panic!() };
    let moth = world.spawn("moth").child_of(lamp).id();
    world.object_mut(left).unwrap().set_local_position([7.0, 0.0, 0.0]);
    world.destroy(right);

    model.edit(|model| {
        model.nodes[1].transform = Transform { scale: Vec3::splat(2.0), ..Transform::IDENTITY };
        model.nodes[3] = ModelNode { name: "flag".into(), mesh: Some(1), ..ModelNode::default() };
        model.materials[1].1 = Material::new(Color::GREEN).into();
    });
    world.update_models();
    assert_eq!(world.model_nodes(root), [body, left, GameObject::NONE, world.find("flag").unwrap()]);
    let local = world.object(left).unwrap().local();
    assert_eq!((local.position.x, local.scale.x, colors(&world)), (7.0, 2.0, "gggr".into()));
    assert_eq!((world.object(moth).unwrap().position(), world.find_with::<Light>()), (vec3(0.0, 1.0, 1.0), None));
    assert!(world.take_warnings()[0].message.contains("node `lamp` is no longer in its model"));

    model.edit(|model| model.nodes[0].mesh = Some(9));
    world.update_models();
    assert!(world.take_failures().unwrap_err().to_string().contains("node `body`: its mesh does not exist"));
    assert_eq!(colors(&world), "gggr");
}

#[test]
fn reloading_the_scene_neither_doubles_nodes_nor_drops_what_the_game_hung_on_them() {
    let project = Project::new();
    let (mut world, _) = one_cart(&project);
    let (lamp, count) = (world.find("lamp").unwrap(), world.objects().count());
    let moth = world.spawn("moth").child_of(lamp).id();
    project.write(
        "scene.json",
        scene(json!([{"id": "cart", "position": [4, 0, 0], "components": {"model": {"file": "cart"}}}])),
    );
    world.reload_scene(world.scene_files()[0].0).unwrap();
    world.update_models();
    assert_eq!(world.objects().count(), count + 1);
    let moth = world.object(moth).unwrap();
    assert_eq!((moth.parent(), moth.position()), (world.find("lamp"), vec3(4.0, 1.0, 1.0)));
}
