//! The objects that the Create menu offers.

use glam::{DVec3, Vec2};
use orogen::{Camera, GameObject, Prop, Result, Road, Scatter, Splines, files};
use serde_json::{Value, json};

use super::fields::existing;
use super::scatter::collider_of;
use super::{Document, effects, name_of_object};

/// A preset for a new object.
#[derive(Clone, Copy, Debug)]
pub struct Template {
    /// The label in the menu.
    pub label: &'static str,
    /// The menu that lists the template. It is empty for splines, which are drawn on the ground.
    pub(crate) menu: &'static str,
    /// The object's initial height above the ground, in metres.
    lift: f32,
    degrees: [f32; 3],
    /// Each component's name, with its fields as JSON.
    components: &'static [(&'static str, &'static str)],
    /// Completes the object after its components are added.
    finish: fn(&mut Document, GameObject) -> Result,
}

impl PartialEq for Template {
    fn eq(&self, other: &Self) -> bool {
        self.label == other.label
    }
}

const TOP: &str = "Create";
const SHAPE: &str = "Create/Shape";
const LIGHT: &str = "Create/Light";
const EFFECT: &str = "Create/Effect";
const NATURE: &str = "Create/Tree or rock";
const HUD: &str = "Create/HUD element";
const BEND: (&str, &str) = ("spline", r#"{"points": [[0, 0, 20], [4, 0, 0], [0, 0, -20]], "on_ground": true}"#);

#[rustfmt::skip]
impl Template {
    /// All templates, in menu order.
    pub const ALL: &[Self] = &[
        Self::new(TOP, "Empty", 0.0, &[]),
        Self::new(SHAPE, "Cube", 0.5, &[("mesh_renderer", r#"{"mesh": "cube"}"#), ("collider", "{}")]),
        Self::new(SHAPE, "Sphere", 0.5, &[("mesh_renderer", r#"{"mesh": "sphere"}"#), ("collider", r#"{"shape": "sphere"}"#)]),
        Self::new(SHAPE, "Cylinder", 0.5, &[("mesh_renderer", r#"{"mesh": "cylinder"}"#), ("collider", r#"{"shape": "convex"}"#)]),
        Self::new(SHAPE, "Capsule", 1.0, &[("mesh_renderer", r#"{"mesh": "capsule"}"#), ("collider", r#"{"shape": "capsule"}"#)]),
        Self::new(SHAPE, "Plane", 0.0, &[("mesh_renderer", r#"{"mesh": "plane"}"#), ("collider", r#"{"shape": "mesh"}"#)]),
        Self::new(LIGHT, "Sun", 5.0, &[("light", r#"{"intensity": 4}"#)]).turned([-40.0, -30.0, 0.0]),
        Self::new(LIGHT, "Lamp", 2.5, &[("light", r##"{"kind": "point", "color": "#ffd9a8", "intensity": 30, "range": 15, "shadows": true}"##)]),
        Self::new(LIGHT, "Spotlight", 4.0, &[("light", r#"{"kind": "spot", "intensity": 80, "range": 20, "inner_angle": 20, "outer_angle": 30}"#)]).turned([-90.0, 0.0, 0.0]),
        Self::new(EFFECT, "Fire", 0.1, &[("particles", effects::FIRE)]).then(add_hearth),
        Self::new(EFFECT, "Smoke", 0.0, &[("particles", effects::SMOKE)]),
        Self::new(EFFECT, "Rain", 10.0, &[("particles", effects::RAIN)]),
        Self::new(EFFECT, "Sparks", 0.5, &[("particles", effects::SPARKS)]),
        Self::new(EFFECT, "Particles", 0.5, &[("particles", "{}")]),
        Self::new(EFFECT, "Decal", 0.0, &[("decal", r#"{"size": [2, 1, 2]}"#)]),
        Self::new(EFFECT, "Sound", 1.0, &[("audio_source", "{}")]),
        Self::new(NATURE, "Pine", 0.0, &[("prop", r#"{"kind": "pine"}"#)]).then(make_solid),
        Self::new(NATURE, "Birch", 0.0, &[("prop", r#"{"kind": "birch"}"#)]).then(make_solid),
        Self::new(NATURE, "Oak", 0.0, &[("prop", r#"{"kind": "oak"}"#)]).then(make_solid),
        Self::new(NATURE, "Bush", 0.0, &[("prop", r#"{"kind": "bush"}"#)]),
        Self::new(NATURE, "Rock", 0.0, &[("prop", r#"{"kind": "rock"}"#)]).then(make_solid),
        Self::new(HUD, "Text", 0.0, &[("hud_text", r#"{"text": "Text"}"#), ("hud_rect", r#"{"anchor": "top_left"}"#)]),
        Self::new(HUD, "Button", 0.0, &[("hud_button", r#"{"label": "Button"}"#), ("hud_rect", "{}")]),
        Self::new(HUD, "Bar", 0.0, &[("hud_bar", "{}"), ("hud_rect", r#"{"anchor": "bottom_left"}"#)]),
        Self::new(HUD, "Panel", 0.0, &[("hud_panel", "{}"), ("hud_rect", r#"{"width": 300, "height": 200}"#)]),
        Self::new(TOP, "Camera", 1.7, &[("camera", "{}")]),
        Self::new(TOP, "Player", 0.0, &[("player", "{}"), ("character_controller", "{}")]).then(add_body_and_camera),
        Self::new(TOP, "Villager", 0.0, &[
            ("model", r#"{"file": "mannequin"}"#), ("animator", r#"{"play": "walk"}"#), ("foot_ik", "{}"),
            ("character_controller", "{}"), ("nav_agent", r#"{"speed": 1.5}"#),
        ]).then(walk_nearest_road),
        Self::new(TOP, "Water", 0.5, &[("water", r#"{"size": [100, 100]}"#)]),
        Self::new(TOP, "Foundation", 0.0, &[("foundation", "{}")]),
        Self::new("", "Road", 0.0, &[BEND, ("road", "{}")]),
        Self::new("", "River", 0.0, &[("spline", r#"{"points": [[0, -0.8, 20], [4, -0.8, 0], [0, -0.8, -20]], "on_ground": true}"#), ("river", "{}")]),
        Self::new("", "Fence", 0.0, &[("spline", r#"{"points": [[0, 0, 10], [0, 0, -10]], "straight": true, "on_ground": true}"#)]).then(add_panels),
        Self::new("", "Path", 0.0, &[BEND]),
    ];
}

impl Template {
    const fn new(
        menu: &'static str,
        label: &'static str,
        lift: f32,
        components: &'static [(&'static str, &'static str)],
    ) -> Self {
        Self { label, menu, lift, degrees: [0.0; 3], components, finish: |_, _| Ok(()) }
    }

    const fn turned(self, degrees: [f32; 3]) -> Self {
        Self { degrees, ..self }
    }

    const fn then(self, finish: fn(&mut Document, GameObject) -> Result) -> Self {
        Self { finish, ..self }
    }
}

fn parsed(fields: &str) -> Value {
    serde_json::from_str(fields).unwrap_or_default()
}

fn add_child(
    document: &mut Document,
    parent: GameObject,
    name: &str,
    at: [f64; 3],
    components: &Value,
) -> Result<GameObject> {
    let child = document.spawn(name, at.into(), components)?;
    Ok(existing(&mut document.game.world, child)?.child_of(parent).id())
}

fn add_body_and_camera(document: &mut Document, player: GameObject) -> Result {
    let body = add_child(document, player, "body", [0.0, 0.9, 0.0], &json!({"mesh_renderer": {"mesh": "capsule"}}))?;
    existing(&mut document.game.world, body)?.scaled([0.7, 0.9, 0.7]);
    let camera = document.world().find_with::<Camera>().filter(|_| !document.has_backdrop());
    let point = existing(&mut document.game.world, player)?.precise_position();
    let camera = camera.map_or_else(|| document.spawn("camera", point, &json!({"camera": {}})), Ok)?;
    document.remove_component(&[camera], "fly_camera")?;
    document.add_component(&[camera], "third_person_camera", &json!({}))
}

fn add_hearth(document: &mut Document, fire: GameObject) -> Result {
    const STONES: u8 = 9;

    let glow =
        json!({"light": {"kind": "point", "color": [1, 0.45, 0.15], "intensity": 5, "range": 14, "shadows": true}});
    add_child(document, fire, "glow", [0.0, 0.8, 0.0], &glow)?;
    add_child(document, fire, "smoke", [0.0, 0.9, 0.0], &json!({"particles": parsed(effects::SMOKE)}))?;
    let stones = add_child(
        document,
        fire,
        "stones",
        [0.0, -0.1, 0.0],
        &json!({"foundation": {"size": [2.5, 2.5], "clearance": 1}}),
    )?;
    for turns in (0..STONES).map(|stone| f32::from(stone) / f32::from(STONES)) {
        let at = (Vec2::from_angle(turns * std::f32::consts::TAU) * 0.65).as_dvec2();
        let stone = add_child(document, stones, "stone", [at.x, 0.02, at.y], &json!({"prop": {"kind": "rock"}}))?;
        existing(&mut document.game.world, stone)?.scaled([0.3; 3]).rotated([0.0, (turns * 1000.0).round(), 0.0]);
    }
    Ok(())
}

fn make_solid(document: &mut Document, object: GameObject) -> Result {
    let prop = document.world().get::<orogen::PropInstance>(object).map_or(Prop::Rock, |it| it.kind);
    let solid = Scatter::of_prop(prop, 1.0).expanded().collider;
    solid.map_or(Ok(()), |solid| document.add_component(&[object], "collider", &collider_of(solid)))
}

fn walk_nearest_road(document: &mut Document, villager: GameObject) -> Result {
    /// A villager created within this many metres of a road starts on the road.
    const NEAR: f64 = 50.0;

    let (at, world) = (existing(&mut document.game.world, villager)?.precise_position(), document.world());
    let nearest_on = |road| world.curve(road).map(|curve| (curve.point_at(curve.distance_along(at)), road));
    let roads = world.each::<Road>().filter(|_| !document.has_backdrop()).filter_map(|(road, _)| nearest_on(road));
    let nearest = roads.min_by(|a, b| a.0.distance(at).total_cmp(&b.0.distance(at)));
    if let Some((point, _)) = nearest.filter(|(point, _)| point.distance(at) < NEAR) {
        existing(&mut document.game.world, villager)?.set_precise_position(super::to_millimetres(point));
    }
    document.add_component(&[villager], "patrol", &json!({"path": nearest.map(|(_, road)| name_of_object(road))}))
}

/// Adds the fence's panels. The panel is a prefab in the project, so that the user can edit it.
fn add_panels(document: &mut Document, fence: GameObject) -> Result {
    let file = document.root().join("prefabs/fence.json");
    if !file.exists() {
        files::make_room_for(&file)?;
        files::write_atomic(&file, include_bytes!("fence.json"))?;
    }
    let prefab = files::relative(&file, document.folder());
    document.add_component(&[fence], "repeater", &json!({"prefab": prefab, "spacing": 2.5, "joined": true}))
}

impl Document {
    /// Adds an object on the ground at `point`, and selects it.
    pub fn create(&mut self, template: Template, point: impl Into<DVec3>) -> Result<GameObject> {
        let point = point.into() + DVec3::Y * f64::from(template.lift);
        self.step(&format!("Create {}", template.label), |document| {
            let components = template.components.iter().map(|(name, fields)| (*name, parsed(fields))).collect();
            let object = document.spawn(&template.label.to_lowercase(), point, &components)?;
            existing(&mut document.game.world, object)?.rotated(template.degrees);
            (template.finish)(document, object)?;
            document.selection.set([object]);
            Ok(object)
        })
    }

    /// Spawns an object with these components. Call this inside an undo step.
    pub(super) fn spawn(&mut self, name: &str, position: DVec3, components: &Value) -> Result<GameObject> {
        let object = self.game.world.spawn(name).at_precise(super::to_millimetres(position)).id();
        for (name, fields) in components.as_object().into_iter().flatten() {
            self.add_component(&[object], name, fields)?;
        }
        Ok(object)
    }
}
