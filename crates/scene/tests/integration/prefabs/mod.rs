//! Prefabs. What an instance should be is told by the same scene written out flat.

mod bad_input;
mod instances;
mod random;
mod reloading;
mod saving;

use glam::Vec3;
use orogen_core::{Component, GameObject, Object, Reflect, World};
use orogen_scene::prefab::Prefabs;
use orogen_scene::{Camera, Light, Mesh, MeshRenderer, Model, ModelNode, Models, Primitive, Scenes, Spin};
use serde_json::{Value, json};

use crate::Project;

/// A game's own component.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema, Reflect)]
#[serde(default)]
struct Wire {
    to: GameObject,
    volts: f32,
    label: Option<String>,
}

impl Component for Wire {}

fn scene(objects: Value) -> Value {
    json!({"version": 1, "layers": ["props"], "materials": {"paint": {"color": [0, 1, 0]}}, "objects": objects})
}

fn instance(id: &str, file: &str) -> Value {
    json!({"id": id, "components": {"prefab": {"file": file}}})
}

/// `base` with more fields.
fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// A post with a bulb, to which a switch is wired. Its `paint` is red.
fn lamp() -> Value {
    json!({"version": 1, "layers": ["glow"], "materials": {"paint": {"color": [1, 0, 0]}}, "objects": [
        {"id": "post", "position": [0, 1, 0], "components": {"mesh_renderer": {"mesh": "cube", "material": "paint"}}},
        {"id": "bulb", "parent": "post", "layer": "glow", "position": [0, 2, 0], "rotation": [0, 30, 0],
         "components": {"light": {"kind": "point", "intensity": 5, "range": 20}}},
        {"name": "switch", "components": {"wire": {"to": "bulb", "volts": 12, "label": "on"}}},
    ]})
}

/// A `tower` with `sails`, which have a `flag`.
fn mill() -> Model {
    let node = |name: &str, parent| {
        let transform = orogen_core::Transform { position: Vec3::Y, ..Default::default() };
        ModelNode { name: name.into(), parent, mesh: Some(0), transform, ..ModelNode::default() }
    };
    let cube = Primitive { mesh: Mesh::cube().into(), material: None, influences: Default::default(), targets: vec![] };
    let nodes = vec![node("tower", None), node("sails", Some(0)), node("flag", Some(1))];
    Model { nodes, meshes: vec![vec![cube]], ..Model::default() }
}

impl Project {
    fn with_lamp() -> Self {
        let project = Self::new();
        project.put("lamp.json", &lamp());
        project
    }

    fn put(&self, name: &str, file: &Value) -> &Self {
        self.write(name, file.to_string())
    }

    fn game(&self) -> World {
        let mut world = self.world();
        world.register::<Wire>("wire");
        world.assets.insert("mill", mill());
        world
    }

    #[track_caller]
    fn play(&self, objects: Value) -> World {
        let mut world = self.put("scene.json", &scene(objects)).game();
        world.switch_scene("scene.json").unwrap();
        world
    }

    /// Saves a prefab's file as a window would notice it.
    fn edit(&self, world: &mut World, name: &str, file: &Value) -> orogen_core::Result {
        let outcome = world.assets.reload(&self.put(name, file).path(name).canonicalize().unwrap());
        world.update_prefabs();
        world.update_models();
        outcome.and(world.take_failures())
    }

    /// Saves, checks that the file loads to the same world and saves to the same text, and gives its objects.
    #[track_caller]
    fn round_trip(&self, world: &World) -> Value {
        world.save_scene("saved.json").unwrap();
        let mut loaded = self.game();
        loaded.switch_scene("saved.json").unwrap();
        assert_eq!(state(&loaded), state(world), "{}", self.read("saved.json"));
        loaded.save_scene("again.json").unwrap();
        assert_eq!(self.read("saved.json"), self.read("again.json"));
        serde_json::from_str::<Value>(&self.read("saved.json")).unwrap()["objects"].take()
    }
}

fn path_of(world: &World, object: GameObject) -> String {
    let Some(object) = world.object(object) else { return String::new() };
    format!("{}/{}", path_of(world, object.parent().unwrap_or_default()), object.name())
}

#[track_caller]
fn at<'w>(world: &'w mut World, path: &str) -> Object<'w> {
    let found = world.objects().map(|object| object.id()).find(|&object| path_of(world, object) == path);
    world.object_mut(found.unwrap()).unwrap()
}

/// All that a player could tell of each object, sorted.
fn state(world: &World) -> Vec<String> {
    let layer = |layer| world.layers.name(layer).unwrap();
    let lines = world.objects().map(|it| {
        let pose = [it.position(), it.forward(), it.scale()].map(|vector| (vector * 100.0 + 0.123).round() + 0.0);
        let color = it.get::<MeshRenderer>().map(|it| (it.cast_shadows, it.material.as_ref().map(|it| it.get().color)));
        let light = it.get::<Light>().map(|it| (it.kind, it.intensity, it.range));
        let wire = it.get::<Wire>().map(|it| (path_of(world, it.to), it.volts, &it.label));
        let sees = it.get::<Camera>().map(|camera| {
            ["default", "glow", "props"].map(|name| world.layers.get(name).is_ok_and(|it| camera.layers.contains(it)))
        });
        let (path, active, spins) = (path_of(world, it.id()), it.is_active(), it.has::<Spin>());
        format!("{path} {pose:?} {active} {} {color:?} {light:?} {wire:?} {sees:?} {spins}", layer(it.layer()))
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}

fn warnings(world: &mut World) -> String {
    world.take_warnings().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}
