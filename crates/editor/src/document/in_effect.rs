//! The effective values of unset fields, and the names that a field can take.

use glam::Vec3Swizzles;
use orogen::prelude::*;
use orogen::{LightKind, links, reflect};
use serde_json::{Value, json};

use super::{Document, Target};

impl Document {
    /// Returns the effective values of a target's fields whose defaults depend on something else.
    pub(crate) fn in_effect(&self, target: &Target) -> Value {
        let (world, environment) = (self.world(), self.world().environment());
        match target {
            Target::Component(object, name) => {
                match (name.as_str(), world.get::<Terrain>(*object), world.get::<Light>(*object)) {
                    ("terrain", Some(terrain), _) => self.of_terrain(terrain).unwrap_or_default(),
                    ("light", _, Some(light)) => json!({"shadows": light.kind == LightKind::Directional}),
                    ("camera", ..) => json!({"auto_exposure": environment.background == Background::Sky}),
                    _ => Value::Null,
                }
            }
            Target::Environment => {
                let [wetness, snow_cover] = [environment.rain, environment.snow].map(|it| (2.0 * it).min(1.0));
                json!({"wetness": wetness, "snow_cover": snow_cover})
            }
            Target::Definition(..) => Value::Null,
        }
    }

    fn of_terrain(&self, terrain: &Terrain) -> Result<Value> {
        let surface = terrain.whole_surface();
        let (cell, bounds) = (surface.step.xz().as_vec2(), surface.data_bounds());
        // Explicit seeds keep each kind's instances in place when an earlier kind is removed.
        let scatter = terrain.scatter_in_use().into_owned().into_iter().enumerate();
        let scatter = Vec::from_iter(scatter.map(|(index, kind)| Scatter { seed: Some(kind.seed_at(index)), ..kind }));
        let [layers, scatter] = [reflect::Value::of(&*terrain.layers_in_use())?, reflect::Value::of(&scatter)?];
        let (layers, scatter) =
            links::scope(self.links(), || layers.to_json().and_then(|it| Ok((it, scatter.to_json()?))))?;
        let is_survey = terrain.heightmap.get().scale().is_elevation();
        let range = if is_survey { [bounds.min.y, bounds.max.y] } else { [0.0, bounds.half_size().x / 5.0] };
        Ok(json!({
            "layers": layers, "scatter": scatter, "cell_size": cell.to_array(), "height_range": range,
            "biome": terrain.biome_in_use(), "sea": terrain.sea_level().is_some(),
        }))
    }

    /// Lists the names of one `kind`: `clip`, `node` or `material` of the object's model, or `terrain layer`.
    pub(crate) fn names(&self, kind: &str, object: GameObject) -> Vec<String> {
        let world = self.world();
        let model = world.get::<ModelInstance>(object).map(|it| it.file.get());
        let mut names: Vec<String> = match (kind, model) {
            ("terrain layer", _) => {
                world.each::<Terrain>().flat_map(|(_, it)| it.layers_in_use().into_owned()).map(|it| it.name).collect()
            }
            ("clip", Some(model)) => {
                let own =
                    world.get::<Animator>(object).into_iter().flat_map(|it| it.states.keys().chain(it.clips.keys()));
                own.chain(model.clips.iter().map(|clip| &clip.name)).cloned().collect()
            }
            ("node", Some(model)) => model.nodes.iter().map(|node| node.name.clone()).collect(),
            ("material", Some(model)) => {
                model.materials.iter().map(|(name, _)| name.clone()).chain(["*".into()]).collect()
            }
            _ => Vec::new(),
        };
        let mut seen = rustc_hash::FxHashSet::default();
        names.retain(|name| !name.is_empty() && seen.insert(name.clone()));
        names
    }
}
