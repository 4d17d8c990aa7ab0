//! Sizing a collider or a foundation to an object's meshes.

use glam::{DVec3, Vec3};
use orogen::{Collider, ColliderShape, GameObject, Models, Result};
use serde_json::json;

use super::{Document, to_millimetres};

impl Document {
    /// Sizes the `collider` or the `foundation` of each of these objects to its meshes and those of its descendants.
    pub fn fit_to_meshes(&mut self, objects: &[GameObject], component: &str) -> Result {
        /// How far a foundation extends past the walls, in metres.
        const APRON: f64 = 1.0;

        self.step(&format!("Fit {component}"), |document| {
            for &object in objects {
                let bounds = Some(document.world().mesh_bounds(object)).filter(|bounds| !bounds.is_empty());
                let Some(bounds) = bounds else { continue };
                let rounded = |vector: glam::Vec3A| to_millimetres(Vec3::from(vector).into());
                let (center, size) =
                    (rounded(bounds.center()), rounded(2.0 * bounds.half_size()).max(DVec3::splat(0.01)));
                let fitted = match (component, document.world().get::<Collider>(object).map(|it| it.shape)) {
                    ("foundation", _) => {
                        let reach = rounded(bounds.min.abs().max(bounds.max.abs())) + APRON;
                        json!({"size": [2.0 * reach.x, 2.0 * reach.z], "height": rounded(bounds.min).y})
                    }
                    ("collider", Some(ColliderShape::Box)) => {
                        json!({"center": center.to_array(), "size": size.to_array()})
                    }
                    ("collider", Some(ColliderShape::Sphere | ColliderShape::Capsule)) => {
                        let is_ball = document
                            .world()
                            .get::<Collider>(object)
                            .is_some_and(|it| it.shape == ColliderShape::Sphere);
                        let radius = if is_ball { size.max_element() } else { size.x.max(size.z) } / 2.0;
                        json!({"center": center.to_array(), "radius": radius, "height": size.y})
                    }
                    _ => continue,
                };
                let fields = || fitted.as_object().into_iter().flatten();
                document
                    .change_each(&[object], component, |own| fields().for_each(|(key, it)| own[key] = it.clone()))?;
            }
            Ok(())
        })
    }
}
