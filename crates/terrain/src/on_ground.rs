//! Standing objects on the terrain.

use glam::DVec3;
use orogen_core::{Component, GameObject, Object, Problem, Reflect, World};
use orogen_scene::editing::is_editing;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ground::sculpted_height;
use crate::{Foundation, Ground, LatLon, Spline, splines};

/// Stands its object on the terrain, so that a scene need not know the ground's height. In a game this happens once,
/// before any `start`, and the component then removes itself. In the editor the object keeps following the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct OnGround {
    /// Metres above the ground. Default: 0.
    pub height: f32,
    /// The latitude and longitude to stand at, in degrees. Default: the object keeps its X and Z.
    pub lat_lon: Option<[f64; 2]>,
}

impl Component for OnGround {
    fn check(&self) -> Result<(), String> {
        match self.lat_lon.unwrap_or_default() {
            _ if !self.height.is_finite() => Err("`height` must be finite".into()),
            [-90.0..=90.0, -360.0..=360.0] => Ok(()),
            _ => Err("`lat_lon` must be a latitude from −90 to 90, and then a longitude".into()),
        }
    }

    fn on_add(me: &mut Object) {
        if !is_editing(me.world) {
            me.world.defer(|world| {
                place_all(world);
                Ok(())
            });
        }
    }
}

impl OnGround {
    fn position(&self, world: &World, object: GameObject) -> Option<DVec3> {
        let at = match self.lat_lon {
            Some([latitude, longitude]) => world.point_at(LatLon { latitude, longitude })?,
            None => world.object(object)?.precise_position(),
        };
        let ground = if reshapes_ground(world, object) {
            sculpted_height(world, at)
        } else {
            world.precise_height_at(at.x, at.z)
        };
        Some(at.with_y(ground? + f64::from(self.height)))
    }
}

/// Whether an object or a descendant has earthworks. Such an object must stand on the ground under those.
fn reshapes_ground(world: &World, object: GameObject) -> bool {
    let mut family = world.object(object).into_iter().flat_map(|it| Vec::from_iter(it.descendants())).chain([object]);
    family.any(|it| world.get::<Foundation>(it).is_some() || world.get::<Spline>(it).is_some())
}

/// Places the objects that reshape the ground, and then the others on the reshaped ground.
pub(crate) fn place_all(world: &mut World) {
    if world.find_with::<OnGround>().is_none() {
        return;
    }
    let objects = world.objects_with(std::any::TypeId::of::<OnGround>());
    let (first, others): (Vec<_>, Vec<_>) = objects.into_iter().partition(|it| reshapes_ground(world, *it));
    first.into_iter().for_each(|object| place(world, object));
    splines::follow(world);
    others.into_iter().for_each(|object| place(world, object));
}

fn place(world: &mut World, object: GameObject) {
    let position = world.get::<OnGround>(object).and_then(|it| it.position(world, object));
    let Some(mut me) = world.object_mut(object) else { return };
    if let Some(position) = position.filter(|it| it.is_finite() && it.distance(me.precise_position()) > 1e-3) {
        me.set_precise_position(position);
    }
    if !is_editing(me.world) && me.remove::<OnGround>().is_some() && position.is_none() {
        let problem = Problem::new("its `on_ground` finds no terrain there, so it stays where it is");
        let place = me.describe();
        me.world.warn(Problem { place, ..problem });
    }
}
