//! Decides which part of a cached cascade to redraw for the casters that changed.
//!
//! A moving character lies in many cascades, and redrawing even a few texels of a far one is costly. So in live frames,
//! small changes in far cascades are gathered, and redrawn together once in several frames.

use glam::Vec3;
use orogen_scene::Aabb;

use super::VISIBLE_LAG;
use super::map::{Area, Map, around_both};

/// A caster that covers more texels than this along a side is redrawn at once.
const SPECK: u32 = 40;
/// In frames.
const LONGEST_WAIT: usize = 8;
/// The metres that a small caster is assumed to move in a frame.
const STRIDE: f32 = 0.1;

/// Returns the area to redraw now, and keeps the rest in the map for later. `start` is the distance from `eye` at which
/// the cascade starts. `turn` counts live frames, and is `None` in a still picture, where nothing waits.
pub(super) fn stale_area(
    map: &mut Map,
    boxes: &[Aabb],
    (eye, start): (Vec3, f32),
    turn: Option<usize>,
) -> Option<Area> {
    let mut urgent = None;
    for bounds in boxes {
        let Some(area @ [low, high]) = map.area_under(&[*bounds]) else { continue };
        // Only the tip of a very long shadow reaches into this cascade's range from a caster that is much nearer.
        let is_nearer = eye.distance(bounds.center().into()) + bounds.half_size().length() < 0.5 * start;
        let is_speck = (high - low).max_element() <= SPECK;
        let stale = if is_speck { &mut map.waiting[usize::from(is_nearer)] } else { &mut urgent };
        *stale = Some(stale.map_or(area, |stale| around_both(stale, area)));
    }
    let waits = [((VISIBLE_LAG * map.texel / STRIDE) as usize).clamp(1, LONGEST_WAIT), LONGEST_WAIT];
    let is_due = |wait: usize| turn.is_none_or(|turn| turn.is_multiple_of(wait));
    let due = map.waiting.iter_mut().zip(waits).filter_map(|(area, wait)| area.take_if(|_| is_due(wait)));
    due.chain(urgent).reduce(around_both)
}
