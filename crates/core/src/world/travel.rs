//! A hook that hands an object's own movement, such as root motion, to physics.

use glam::Vec3;

use super::World;
use crate::GameObject;

/// Takes over an object's move, and returns the object that it will move. `None` declines it.
type Route = fn(&mut World, GameObject, Vec3) -> Option<GameObject>;

#[derive(Default)]
struct TravelRoute(Option<Route>);

impl World {
    /// Asks physics to move an object by `shift`, in metres in world space. A character or dynamic body then moves in
    /// the next fixed step, and is stopped by obstacles.
    ///
    /// Returns the object that will move, which for a part of a character is that character. `None` means that physics
    /// declined, and the caller should move the object itself.
    pub fn request_travel(&mut self, object: GameObject, shift: Vec3) -> Option<GameObject> {
        let route = self.global::<TravelRoute>()?.0?;
        route(self, object, shift)
    }

    /// Sets the function that implements [`request_travel`](Self::request_travel).
    pub fn route_travel(&mut self, route: Route) {
        self.global_mut::<TravelRoute>().0 = Some(route);
    }
}
