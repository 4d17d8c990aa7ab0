//! Starting on foot on a terrain.

use glam::{DVec2, DVec3};
use orogen_core::{Error, Result, World};
use orogen_physics::prelude::{CharacterController, FirstPersonCamera, Player};
use orogen_scene::{Camera, FileId};
use orogen_terrain::{Ground, LatLon, Terrain};

use crate::Walk;

/// Adds a player and a camera on the world's terrain, which must be at the origin.
pub(crate) fn add_walker(world: &mut World, walk: Walk) -> Result {
    let Some((_, terrain)) = world.each::<Terrain>().next() else { return Ok(()) };
    let (surface, sea) = (terrain.surface(), terrain.sea_level());
    let data = surface.data_bounds();
    let start = match walk {
        Walk::At(place) => {
            let Some(middle) = surface.lat_lon_at(surface.middle_of_data()) else {
                return Err(Error::new(
                    "it does not say where on Earth it lies, so leave out the latitude and longitude",
                ));
            };
            let point = world.point_at(place).filter(|point| data.grown(0.01).distance_to(point.as_vec3()) == 0.0);
            let text = |LatLon { latitude, longitude }| format!("{latitude:.4},{longitude:.4}");
            let [place, middle] = [place, middle].map(text);
            point.ok_or_else(|| {
                Error::new(format!("{place} is not on it: its middle is at {middle}, as latitude,longitude"))
            })?
        }
        Walk::Middle => {
            let (middle, reach) = (surface.middle_of_data(), f64::from(data.half_size().x.min(data.half_size().z)));
            // Search outwards in a spiral, for the first place that is dry, gentle and not among trees.
            let spiral = |metres: f64| {
                (0..400).map(f64::from).map(move |index| DVec2::from_angle(2.4 * index) * metres * index / 400.0)
            };
            let hits = spiral(reach.min(3000.0))
                .chain(spiral(reach))
                .filter_map(|offset| world.precise_ground_at(middle.x + offset.x, middle.y + offset.y));
            let is_clear = |point: DVec3| {
                world
                    .scattered_near(glam::vec2(point.x as f32, point.z as f32), 9.0)
                    .iter()
                    .all(|it| it.collider.is_none())
            };
            let is_gentle = |point: DVec3| {
                let height = |way: DVec2| world.precise_height_at(point.x + 12.0 * way.x, point.z + 12.0 * way.y);
                [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
                    .map(height)
                    .iter()
                    .all(|it| it.is_some_and(|y| (y - point.y).abs() < 4.0))
            };
            let is_dry = |point: DVec3| {
                sea.is_none_or(|sea| point.y > sea.into())
                    && world.layer_at(point.x as f32, point.z as f32).is_none_or(|it| it != "lake")
            };
            let mut suitable =
                hits.clone().filter(|hit| is_gentle(hit.point) && is_dry(hit.point) && is_clear(hit.point)).chain(hits);
            suitable.next().map_or(DVec3::new(middle.x, data.max.y.into(), middle.y), |hit| hit.point)
        }
    };

    // Face the most open view, which is where the ground ahead rises least.
    let rise = |degrees: &i32| {
        let way = DVec2::from_angle(f64::from(*degrees).to_radians());
        let at = |metres: f64| {
            world
                .precise_height_at(start.x - way.y * metres, start.z - way.x * metres)
                .map_or(0.0, |y| (y - start.y) / metres)
        };
        (1e4 * (at(30.0) + at(150.0) + at(600.0))) as i64
    };
    let yaw = (0..360).step_by(30).min_by_key(rise).unwrap_or(0) as f32;

    let walker = world.spawn("walker").with(FileId::new("walker")).at_precise(start);
    let target = walker.with(CharacterController::default()).with(Player { run_speed: 12.0, ..Player::default() }).id();
    let camera = world.spawn("camera").with(FileId::new("camera")).at_precise(start + DVec3::Y * 1.7);
    camera.with(Camera::perspective(55.0)).with(FirstPersonCamera {
        target,
        yaw: Some(yaw),
        ..FirstPersonCamera::default()
    });
    Ok(())
}
