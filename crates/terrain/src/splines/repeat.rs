//! Where the copies of a [`Repeater`] stand.

use glam::{DVec3, Quat, Vec3};
use orogen_core::{Error, Object, PreciseTransform, Result, look_rotation};
use orogen_scene::prefab::PrefabInstance;
use orogen_scene::{Material, MeshRenderer, ModelInstance};

use super::{Curve, Repeater};

impl Repeater {
    /// Returns the copies' poses in world space. `ground_at` gives the terrain's Y at a point.
    pub(super) fn poses(
        &self,
        curve: &Curve,
        ground_at: impl Fn(DVec3) -> Option<f64>,
    ) -> Result<Vec<PreciseTransform>> {
        let inner = match (&self.prefab, &self.model, &self.mesh) {
            (Some(prefab), ..) => prefab.get().object_count(),
            (_, Some(model), _) => model.get().nodes.len(),
            (.., Some(_)) => 0,
            _ => return Ok(Vec::new()),
        };
        // A straight spline has a copy at each corner, so each side is divided separately.
        let ends = match curve.straight {
            true => Vec::from_iter(curve.knots.iter().map(|&knot| curve.distances[knot])),
            false => vec![0.0, curve.length()],
        };
        let gaps_in = |side: &[f64]| ((side[1] - side[0]) / f64::from(self.spacing)).round().max(1.0);
        let gaps: f64 = ends.windows(2).map(gaps_in).sum();
        if gaps * (inner + 1) as f64 > Self::MAX_OBJECTS as f64 {
            return Err(Error::new("it would make over 200,000 objects; give it a larger `spacing`, or use scatter"));
        }
        let divide = |side: &[f64]| {
            let (from, length, gaps) = (side[0], side[1] - side[0], gaps_in(side));
            (0..gaps as usize).map(move |index| from + length * index as f64 / gaps)
        };
        let stations = Vec::from_iter(ends.windows(2).flat_map(divide).chain([curve.length()]));
        let place = |index: usize| {
            let metres = stations[index];
            let way = curve.direction_at(metres).with_y(0.0).normalize_or(Vec3::NEG_Z);
            let point = curve.point_at(metres) + (way.cross(Vec3::Y) * self.offset.x).as_dvec3();
            let height = self.on_ground.then(|| ground_at(point)).flatten().unwrap_or(point.y);
            (point.with_y(height + f64::from(self.offset.y)), way)
        };
        let turn = Quat::from_rotation_y(self.turn.to_radians());
        let pose = |index: usize| {
            let (mut position, mut way) = place(index);
            let mut scale = self.scale;
            if self.joined {
                let (next, _) = place(index + 1);
                (way, position) = ((next - position).as_vec3(), position.midpoint(next));
                // Stretch the copy along whichever of its axes follows the curve.
                scale *= 1.0 + (turn.inverse() * Vec3::Z).abs().round() * (way.length() / self.spacing - 1.0);
            }
            PreciseTransform { position, rotation: look_rotation(way).unwrap_or_default() * turn, scale }
        };
        let count = if curve.points.len() < 2 { 0 } else { gaps as usize + usize::from(!self.joined && !curve.closed) };
        Ok((0..count).map(pose).collect())
    }

    /// Gives an object the repeater's prefab, model or mesh.
    pub(super) fn fill(&self, copy: &mut Object) {
        if let Some(prefab) = &self.prefab {
            copy.add(PrefabInstance::new(prefab.clone()));
        } else if let Some(model) = &self.model {
            copy.add(ModelInstance::new(model.clone()));
        } else if let Some(mesh) = &self.mesh {
            copy.add(MeshRenderer {
                material: self.material.clone(),
                ..MeshRenderer::new(mesh.clone(), Material::default())
            });
        }
    }
}
