//! Moves that an object makes under its own power, such as root motion.

use glam::Vec3;

use super::World;
use crate::GameObject;

/// Takes over an object's move, and returns the object that it will move. `None` declines it.
type Route = fn(&mut World, GameObject, Vec3) -> Option<GameObject>;

#[derive(Default)]
struct TravelRoute(Option<Route>);

impl World {
    /// Offers a move, in metres in the world, to physics. A character or dynamic body then makes it in the next fixed
    /// step and is stopped by what is in its way. Returns the object that will move, which for a part of a character
    /// is that character. `None` means that nothing has taken the move, and the caller should make it.
    pub fn request_travel(&mut self, object: GameObject, shift: Vec3) -> Option<GameObject> {
        let route = self.global::<TravelRoute>()?.0?;
        route(self, object, shift)
    }

    /// Has `route` answer [`request_travel`](Self::request_travel) from now on.
    pub fn route_travel(&mut self, route: Route) {
        self.global_mut::<TravelRoute>().0 = Some(route);
    }
}
