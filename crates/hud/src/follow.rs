//! Elements that follow an object of the world.

use glam::{DVec3, Vec2, Vec3};
use orogen_core::{GameObject, ObjectRef, SolidRay, World};
use orogen_scene::{Camera, ScreenPoint};

use crate::layout::Layout;
use crate::placement::HudRect;
use crate::tree::Tree;

/// The state of each element that follows an object, by node index.
#[derive(Default)]
pub(crate) struct Followers(Vec<Follower>);

#[derive(Clone, Default)]
struct Follower {
    /// The followed point in the world, or `None` if the element is hidden.
    point: Option<DVec3>,
    /// The last occlusion ray, and whether it hit a solid. The HUD updates several times in a frame, and one ray is
    /// enough.
    sightline: Option<(Sightline, bool)>,
}

/// A ray's frame number, its ends and its target.
type Sightline = (u64, [DVec3; 2], GameObject);

impl Followers {
    /// Pins these elements to their objects' positions on the input's screen. Returns whether any moved.
    pub fn follow(
        &mut self,
        world: &mut World,
        tree: &Tree,
        layout: &mut Layout,
        places: impl Iterator<Item = usize>,
    ) -> bool {
        let mut has_moved = false;
        for place in places.filter(|&place| tree.nodes[place].follows()) {
            self.0.resize(self.0.len().max(place + 1), Follower::default());
            let found = self.0[place].find(world, tree.nodes[place].rect());
            self.0[place].point = found.map(|(point, _)| point);
            has_moved |= layout.pin(tree, place, found.map(|(_, pixel)| pixel));
        }
        has_moved
    }

    /// Pins all followers in the layout for a render target of another size.
    pub fn pin_in(&self, world: &World, tree: &Tree, layout: &mut Layout, size: Vec2) {
        for &place in &tree.followers {
            let seen = self.0.get(place).and_then(|follower| ScreenPoint::of(world, follower.point?, size));
            layout.pin(tree, place, seen.map(|seen| seen.pixel));
        }
    }
}

impl Follower {
    /// Hits this close to the point are ignored, so that a point on the ground is not hidden by that ground.
    const CLEARANCE: f32 = 0.1;

    fn find(&mut self, world: &mut World, rect: &HudRect) -> Option<(DVec3, Vec2)> {
        let target = world.object(rect.follow).filter(ObjectRef::is_active)?;
        let (point, screen) =
            (target.precise_position() + rect.follow_offset.as_dvec3(), world.input.screen().as_vec2());
        // An element far off the screen needs neither a ray nor layout.
        let is_near = |seen: &ScreenPoint| (seen.pixel - screen / 2.0).abs().cmple(screen).all();
        let seen = ScreenPoint::of(world, point, screen).filter(is_near)?;
        if rect.hide_behind || rect.max_distance.is_some() {
            let camera = world.object(seen.camera)?;
            let eye = match camera.get::<Camera>()?.orthographic {
                Some(_) => point + (camera.rotation() * Vec3::Z * seen.depth).as_dvec3(),
                None => camera.precise_position(),
            };
            let is_far = rect.max_distance.is_some_and(|most| point.distance(eye) > most.into());
            if is_far || (rect.hide_behind && self.is_blocked(world, [eye, point], [rect.follow, seen.camera])) {
                return None;
            }
        }
        Some((point, seen.pixel))
    }

    fn is_blocked(&mut self, world: &mut World, [from, to]: [DVec3; 2], ignore: [GameObject; 2]) -> bool {
        let (key, by) = ((world.time.frame_count(), [from, to], ignore[0]), (to - from).as_vec3());
        self.sightline.take_if(|(known, _)| *known != key);
        let is_short = |(distance, _): (f32, Vec3)| distance < by.length() - Self::CLEARANCE;
        self.sightline
            .get_or_insert_with(|| (key, world.cast_at_solids(SolidRay { from, by, ignore }).is_some_and(is_short)))
            .1
    }
}
