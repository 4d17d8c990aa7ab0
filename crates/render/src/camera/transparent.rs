//! The transparent stage: water, blended surfaces and particles, sorted together from back to front.
//!
//! Water is too large to sort by its centre. Instead, the water levels cut space into horizontal slabs, which every ray
//! from the eye crosses in the same order. The slabs are drawn from the farthest to the nearest, with the water between
//! them. An object that spans several slabs is drawn in each, clipped to its bounds. Within a slab, objects are sorted
//! by the depth of their centres. A particle system is sliced in the same way at the blended objects inside it.

use glam::Vec2;
use orogen_scene::Aabb;

use super::opaque::{begin_forward, forward_target};
use crate::draw::{Blended, DrawCall, DrawList, Drawer};
use crate::gpu::Recorder;
use crate::lighting::CameraLighting;
use crate::particles::{Particles, VisibleSystem};
use crate::post::capture;
use crate::targets::{Reactive, SceneTargets};
use crate::view::{EVERYWHERE, View};

/// The maximum number of cuts through a particle system. Each runs the vertex shader over all of its particles again.
const MOST_CUTS: usize = 3;

/// Consecutive draws of one kind.
enum Step<'a> {
    Surfaces(Vec<DrawCall>),
    /// Each system with the range of depths to draw.
    Particles(Vec<(&'a VisibleSystem, Vec2)>),
}

/// What the stage reads.
pub(super) struct Transparent<'a> {
    pub view: &'a View,
    /// `None` for data views, which have no particles.
    pub lighting: Option<&'a CameraLighting>,
    pub list: &'a DrawList,
    /// The water surfaces, each with its height.
    pub waters: &'a [(f32, DrawCall)],
    pub particles: &'a Particles,
    /// Whether no later stage draws with MSAA.
    pub may_resolve: bool,
}

/// The slabs in drawing order, each as its lowest and highest height from the eye. `levels` are from the eye too.
fn slabs(levels: impl Iterator<Item = f32>) -> Vec<Vec2> {
    let mut bounds: Vec<_> = levels.chain(EVERYWHERE.to_array()).collect();
    bounds.sort_by(f32::total_cmp);
    bounds.dedup();
    let mut slabs: Vec<_> = bounds.windows(2).map(Vec2::from_slice).collect();
    let own = slabs.partition_point(|slab| slab.y <= 0.0);
    slabs[own..].reverse();
    slabs
}

/// Slices a particle system at the objects inside it. Each slice comes with the number of objects behind it.
fn slices(system: &VisibleSystem, objects: &[&Blended]) -> Vec<(usize, Vec2)> {
    let overlaps = |a: &Aabb, b: &Aabb| a.min.cmple(b.max).all() && b.min.cmple(a.max).all();
    let inside: Vec<_> = (0..objects.len()).filter(|&index| overlaps(&objects[index].bounds, &system.bounds)).collect();
    let cuts = inside.iter().copied().step_by(inside.len().div_ceil(MOST_CUTS).max(1));
    let by_centre = objects.partition_point(|object| object.depth > system.depth);
    let (mut slices, mut first, mut farthest) = (Vec::new(), 0, EVERYWHERE.y);
    for cut in cuts.chain([objects.len()]) {
        let nearest = objects.get(cut).map_or(EVERYWHERE.x, |object| object.depth);
        slices.push((by_centre.clamp(first, cut), Vec2::new(nearest, farthest)));
        (first, farthest) = (cut + 1, nearest);
    }
    slices
}

impl Transparent<'_> {
    pub fn draw(
        &self,
        recorder: &mut Recorder,
        drawer: &mut Drawer,
        targets: &mut SceneTargets,
        mut reactive: Option<&mut Reactive>,
    ) {
        let systems = self.lighting.map(|it| self.particles.prepare(recorder, &drawer.frame, self.view, it));
        let steps = self.steps(recorder, drawer, systems.as_deref().unwrap_or_default());

        let reads_picture = |call: &DrawCall| call.state.program.uses.picture_behind;
        let any_reads =
            steps.iter().any(|(step, _)| matches!(step, Step::Surfaces(calls) if calls.iter().any(reads_picture)));
        let with_picture = (self.lighting.filter(|_| any_reads))
            .map(|lighting| lighting.with_picture(&capture::picture_behind(recorder, self.view, targets)));
        let mut pass = None;
        for (index, (step, heights)) in steps.iter().enumerate() {
            let view = &View { heights: *heights, ..*self.view };
            match step {
                Step::Surfaces(calls) => {
                    let pass =
                        pass.get_or_insert_with(|| begin_forward(recorder, drawer, "see-through", None, targets));
                    for calls in calls.chunk_by(|a, b| reads_picture(a) == reads_picture(b)) {
                        let lighting = if reads_picture(&calls[0]) { with_picture.as_ref() } else { self.lighting };
                        if let Some(lighting) = lighting {
                            pass.set_bind_group(3, &recorder.bind(&drawer.layouts().lighting, &lighting.bindings), &[]);
                        }
                        drawer.draw(recorder, pass, calls, view, forward_target(lighting, targets, false));
                    }
                }
                Step::Particles(slices) => {
                    pass = None;
                    // Particles have heavy overdraw, so if nothing follows them, resolve MSAA first.
                    if self.may_resolve && index + 1 == steps.len() {
                        targets.color.drop_samples(recorder);
                    }
                    self.particles.draw(recorder, slices, view, (targets, reactive.as_deref_mut()));
                }
            }
        }
    }

    /// Returns all steps in drawing order, each with the eye-relative heights that it is clipped to.
    fn steps<'s>(
        &self,
        recorder: &mut Recorder,
        drawer: &Drawer,
        systems: &'s [VisibleSystem],
    ) -> Vec<(Step<'s>, Vec2)> {
        let (DrawList { blended, unsorted, .. }, eye) = (self.list, self.view.eye.y);
        let mut steps = Vec::new();
        let mut add_surfaces = |steps: &mut Vec<_>, calls: &[DrawCall], objects: &[&Blended], heights| {
            let sorted = if objects.is_empty() { Vec::new() } else { drawer.calls_for_blended(recorder, objects) };
            let calls = [calls, &sorted].concat();
            steps.extend((!calls.is_empty()).then_some((Step::Surfaces(calls), heights)));
        };
        // A material's order outranks depth.
        let of_order = |wanted| blended.iter().filter(move |object| object.state().order.cmp(&0) == wanted);

        add_surfaces(&mut steps, &[], &of_order(std::cmp::Ordering::Less).collect::<Vec<_>>(), EVERYWHERE);
        for slab in slabs(self.waters.iter().map(|(level, _)| level - eye)) {
            let reaches = |bounds: &Aabb| bounds.max.y - eye >= slab.x && bounds.min.y - eye < slab.y;
            let objects: Vec<_> = of_order(std::cmp::Ordering::Equal).filter(|it| reaches(&it.bounds)).collect();
            let in_slab = systems.iter().filter(|system| reaches(&system.bounds));
            let mut cut: Vec<_> = in_slab
                .flat_map(|it| slices(it, &objects).into_iter().map(move |(at, depths)| (at, (it, depths))))
                .collect();
            cut.sort_by_key(|(behind, _)| *behind);

            add_surfaces(&mut steps, unsorted, &[], slab);
            let mut drawn = 0;
            for together in cut.chunk_by(|a, b| a.0 == b.0) {
                add_surfaces(&mut steps, &[], &objects[std::mem::replace(&mut drawn, together[0].0)..drawn], slab);
                steps.push((Step::Particles(together.iter().map(|(_, slice)| *slice).collect()), slab));
            }
            add_surfaces(&mut steps, &[], &objects[drawn..], slab);
            // The water on the slab's side towards the eye.
            let nearer_side = |level: f32| if level - eye <= 0.0 { slab.y } else { slab.x };
            let waters = self.waters.iter().filter(|(level, _)| level - eye == nearer_side(*level));
            add_surfaces(&mut steps, &waters.map(|(_, call)| call.clone()).collect::<Vec<_>>(), &[], EVERYWHERE);
        }
        add_surfaces(&mut steps, &[], &of_order(std::cmp::Ordering::Greater).collect::<Vec<_>>(), EVERYWHERE);
        steps
    }
}
