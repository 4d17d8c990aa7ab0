//! The objects that the Create menu offers.

use glam::DVec3;
use orogen::{Camera, GameObject, Result};
use serde_json::{Value, json};

use super::Document;
use super::fields::existing;

/// An object to start from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Template {
    /// What the menu calls it.
    pub label: &'static str,
    /// Which part of the menu has it.
    pub(crate) group: u8,
    /// Metres above the ground.
    lift: f32,
    degrees: [f32; 3],
    components: &'static str,
}

impl Template {
    const fn new(group: u8, label: &'static str, lift: f32, components: &'static str) -> Self {
        Self { label, group, lift, degrees: [0.0; 3], components }
    }

    const fn turned(self, degrees: [f32; 3]) -> Self {
        Self { degrees, ..self }
    }

    /// In the menu's order.
    pub const ALL: &[Self] = &[
        Self::new(0, "Empty", 0.0, "{}"),
        Self::new(1, "Cube", 0.5, r#"{"mesh_renderer": {"mesh": "cube"}, "collider": {}}"#),
        Self::new(1, "Sphere", 0.5, r#"{"mesh_renderer": {"mesh": "sphere"}, "collider": {"shape": "sphere"}}"#),
        Self::new(1, "Cylinder", 0.5, r#"{"mesh_renderer": {"mesh": "cylinder"}, "collider": {"shape": "convex"}}"#),
        Self::new(1, "Capsule", 1.0, r#"{"mesh_renderer": {"mesh": "capsule"}, "collider": {"shape": "capsule"}}"#),
        Self::new(1, "Plane", 0.0, r#"{"mesh_renderer": {"mesh": "plane"}, "collider": {"shape": "mesh"}}"#),
        Self::new(2, "Sun", 5.0, r#"{"light": {"intensity": 4}}"#).turned([-40.0, -30.0, 0.0]),
        Self::new(
            2,
            "Lamp",
            2.5,
            r##"{"light": {"kind": "point", "color": "#ffd9a8", "intensity": 30, "range": 15, "shadows": true}}"##,
        ),
        Self::new(
            2,
            "Spotlight",
            4.0,
            r#"{"light": {"kind": "spot", "intensity": 80, "range": 20, "inner_angle": 20, "outer_angle": 30}}"#,
        )
        .turned([-90.0, 0.0, 0.0]),
        Self::new(3, "Camera", 1.7, r#"{"camera": {}}"#),
        Self::new(3, "Player", 0.0, r#"{"player": {}, "character_controller": {}}"#),
        Self::new(4, "Decal", 0.0, r#"{"decal": {"size": [2, 1, 2]}}"#),
        Self::new(4, "Water", 0.5, r#"{"water": {"size": [100, 100]}}"#),
        Self::new(
            4,
            "Road",
            0.0,
            r#"{"spline": {"points": [[0, 0, 20], [4, 0, 0], [0, 0, -20]], "on_ground": true}, "road": {}}"#,
        ),
        Self::new(
            4,
            "River",
            0.0,
            r#"{"spline": {"points": [[0, 0, 20], [4, 0, 0], [0, 0, -20]], "on_ground": true}, "river": {}}"#,
        ),
        Self::new(
            4,
            "Fence",
            0.0,
            r#"{"spline": {"points": [[0, 0, 20], [4, 0, 0], [0, 0, -20]], "on_ground": true},
            "repeater": {"mesh": "cube", "spacing": 2, "offset": [0, 0.5], "scale": [0.12, 1.2, 0.12]}}"#,
        ),
        Self::new(4, "Foundation", 0.0, r#"{"foundation": {}}"#),
        Self::new(4, "Particles", 0.5, r#"{"particles": {}}"#),
        Self::new(4, "Sound", 1.0, r#"{"audio_source": {}}"#),
        Self::new(5, "Text", 0.0, r#"{"hud_text": {"text": "Text"}, "hud_rect": {"anchor": "top_left"}}"#),
        Self::new(5, "Button", 0.0, r#"{"hud_button": {"label": "Button"}, "hud_rect": {}}"#),
    ];
}

impl Document {
    /// Adds an object on the ground at `point`, and selects it. A player gets a body, and the camera follows it.
    pub fn create(&mut self, template: Template, point: impl Into<DVec3>) -> Result<GameObject> {
        let point = point.into();
        self.step(&format!("Create {}", template.label), |document| {
            let components = serde_json::from_str(template.components).unwrap_or_default();
            let object = document.spawn(
                &template.label.to_lowercase(),
                point + DVec3::Y * f64::from(template.lift),
                &components,
            )?;
            existing(&mut document.game.world, object)?.rotated(template.degrees);
            if template.label == "Player" {
                let body = document.spawn("body", DVec3::Y * 0.9, &json!({"mesh_renderer": {"mesh": "capsule"}}))?;
                existing(&mut document.game.world, body)?.child_of(object).scaled([0.7, 0.9, 0.7]);
                let camera = document.world().find_with::<Camera>();
                let camera = camera.map_or_else(|| document.spawn("camera", point, &json!({"camera": {}})), Ok)?;
                document.remove_component(&[camera], "fly_camera")?;
                document.add_component(&[camera], "third_person_camera", &json!({}))?;
            }
            document.selection.set([object]);
            Ok(object)
        })
    }

    /// Call it inside a step.
    pub(super) fn spawn(&mut self, name: &str, position: DVec3, components: &Value) -> Result<GameObject> {
        let object = self.game.world.spawn(name).at_precise(super::to_millimetres(position)).id();
        for (name, fields) in components.as_object().into_iter().flatten() {
            self.add_component(&[object], name, fields)?;
        }
        Ok(object)
    }
}
