//! Drawing splines on the ground, and editing their points.

use glam::{DVec3, Vec3};
use orogen::{GameObject, Ground, Result, Spline, World};

use super::fields::existing;
use super::{Document, Template, to_millimetres};

/// Returns the world positions of the points of an object's spline.
pub(crate) fn spline_points(world: &World, object: GameObject) -> Vec<DVec3> {
    let Some((matrix, spline)) =
        world.object(object).and_then(|it| Some((it.precise_matrix(), world.get::<Spline>(object)?)))
    else {
        return Vec::new();
    };
    let place = |point: &Vec3| {
        let at = matrix.transform_point3(point.as_dvec3());
        world.precise_height_at(at.x, at.z).filter(|_| spline.on_ground).map_or(at, |ground| at.with_y(ground))
    };
    spline.points.iter().map(place).collect()
}

impl Document {
    /// Adds a road, a river or a fence through some points of the ground, and selects it.
    pub fn draw_spline(&mut self, template: Template, points: &[DVec3]) -> Result<GameObject> {
        self.step(&format!("Create {}", template.label), |document| {
            let object = document.create(template, points.first().copied().unwrap_or_default())?;
            document.change_spline(object, |spline| spline.points.truncate(1))?;
            document.move_spline_point(object, 0, points.first().copied().unwrap_or_default())?;
            (1..points.len()).try_for_each(|place| document.insert_spline_point(object, place, points[place]))?;
            Ok(object)
        })
    }

    /// Changes an object's spline.
    pub fn change_spline(&mut self, object: GameObject, change: impl FnOnce(&mut Spline)) -> Result {
        self.edit("Change spline", |world| {
            let Some(spline) = world.get_mut::<Spline>(object) else { return Ok(()) };
            change(spline);
            orogen::Component::check(spline).map_err(orogen::Error::new)
        })
    }

    /// Moves the spline point at index `place` to a point on the ground. If the spline is `on_ground`, the point keeps
    /// its height above the ground.
    pub fn move_spline_point(&mut self, object: GameObject, place: usize, to: DVec3) -> Result {
        let local = existing(&mut self.game.world, object)?.precise_matrix().inverse().transform_point3(to);
        let local = to_millimetres(local).as_vec3();
        self.change_spline(object, |Spline { points, on_ground, .. }| {
            if let Some(point) = points.get_mut(place) {
                *point = if *on_ground { local.with_y(point.y) } else { local };
            }
        })
    }

    /// Inserts a spline point at index `place`.
    pub fn insert_spline_point(&mut self, object: GameObject, place: usize, at: DVec3) -> Result {
        self.step("Change spline", |document| {
            document.change_spline(object, |Spline { points, .. }| {
                let place = place.min(points.len());
                points.insert(place, points.get(place.saturating_sub(1)).copied().unwrap_or_default());
            })?;
            document.move_spline_point(object, place, at)
        })
    }
}
