//! Tracks the nearest objects that pass a filter, at a per-frame cost that does not grow with their number.

use glam::DVec3;
use orogen::{Change, Changed, GameObject, ObjectRef, World};
use rustc_hash::FxHashMap;

pub(crate) struct Nearest {
    counts: fn(ObjectRef) -> bool,
    /// The objects that pass the filter, by slot.
    all: FxHashMap<usize, GameObject>,
    near: Vec<GameObject>,
    /// The position that `near` was computed for, and the distance from there within which it stays valid. `None` if
    /// `near` is out of date.
    chosen: Option<(DVec3, f64)>,
}

impl Nearest {
    const MOST: usize = 100;

    pub fn new(counts: fn(ObjectRef) -> bool) -> Self {
        Self { counts, all: FxHashMap::default(), near: Vec::new(), chosen: None }
    }

    pub fn notice(&mut self, world: &World, changes: &[Change]) {
        for change in changes.iter().filter(|change| change.what != Changed::TRANSFORM) {
            let object =
                change.object.filter(|&id| world.object(id).is_some_and(|it| it.is_active() && (self.counts)(it)));
            let old = if let Some(object) = object {
                self.all.insert(change.slot, object)
            } else {
                self.all.remove(&change.slot)
            };
            self.chosen.take_if(|_| old != object);
        }
    }

    pub fn around(&mut self, world: &World, eye: DVec3) -> &[GameObject] {
        if self.chosen.is_none_or(|(from, reach)| from.distance(eye) > reach) {
            let distance =
                |&object: &GameObject| Some((world.object(object)?.precise_position().distance(eye), object));
            let mut all: Vec<_> = self.all.values().filter_map(distance).collect();
            let farthest = (all.len() > Self::MOST)
                .then(|| all.select_nth_unstable_by(Self::MOST, |a, b| a.0.total_cmp(&b.0)).1.0);
            self.chosen = Some((eye, farthest.map_or(f64::INFINITY, |distance| 0.3 * distance)));
            self.near = all.into_iter().take(Self::MOST).map(|(_, object)| object).collect();
        }
        &self.near
    }
}
