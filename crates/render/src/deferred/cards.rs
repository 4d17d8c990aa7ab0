//! Drawing the small cards of impostors into the G-buffer, in compute. `cards.wgsl` explains why.

use super::Deferred;
use crate::cull::Cards;
use crate::gpu::{FULLSCREEN, Gpu, Kernel, Recorder, SimplePipeline, Wgsl};
use crate::surface::{GBUFFER, IMPOSTOR_CARD, IMPOSTOR_VIEWS, INSTANCE, TEXTURES, TYPES};
use crate::targets::{GBuffer, Motion, SceneTargets};
use crate::view::{VIEW, View};

pub(crate) static CARDS: Wgsl = Wgsl {
    name: "impostor cards",
    parts: &[VIEW, TYPES, GBUFFER, TEXTURES, INSTANCE, IMPOSTOR_VIEWS, IMPOSTOR_CARD, include_str!("cards.wgsl")],
};
pub(crate) static MERGE_CARDS: Wgsl =
    Wgsl { name: "merge cards", parts: &[VIEW, FULLSCREEN, include_str!("merge_cards.wgsl")] };

gpu_struct! {
    "CardList" in CARDS.parts.concat();
    struct CardList {
        counter: u32,
        first: u32,
        capacity: u32,
        has_motion: u32,
    }
}

/// As in `cards.wgsl`.
const CARDS_IN_GROUP: u32 = 8;
const PIXELS_PER_FLAGS: u64 = 16;
/// Enough workgroups to fill any GPU.
const MOST_GROUPS: u32 = 4096;

fn buffer_bytes(view: &View) -> u64 {
    let pixels = view.size.as_u64vec2().element_product();
    4 * (3 * pixels + pixels / PIXELS_PER_FLAGS + 1)
}

impl Deferred {
    pub fn can_draw_cards(view: &View) -> bool {
        buffer_bytes(view) <= Gpu::MAX_BINDING
    }

    /// Adds the cards to the G-buffer, the depth and the motion vectors. Call it after all triangles are drawn.
    pub fn draw_cards(
        &mut self,
        recorder: &mut Recorder,
        view: &View,
        lists: &[Cards],
        gbuffer: &GBuffer,
        targets: &mut SceneTargets,
    ) {
        if lists.is_empty() {
            return;
        }
        recorder.gpu.reserve("card depths", &mut self.card_depths, buffer_bytes(view));
        let shared = bindings![0 => recorder.push(*view), 2 => gbuffer.surfaces.view, 3 => targets.depth.texture, 4 => self.card_depths];
        let own = |it: &Cards| {
            let list = CardList {
                counter: it.counter,
                first: it.first,
                capacity: it.capacity,
                has_motion: targets.motion.is_some().into(),
            };
            let [now, previous] = &it.matrices;
            bindings![0 => recorder.push(list), 1 => it.commands, 2 => it.visible, 3 => now, 4 => previous].to_vec()
        };
        let own: Vec<_> = lists.iter().map(own).collect();

        let mut pass = recorder.compute_pass("impostor cards");
        let tiles = view.size.as_uvec2().map(|side| side.div_ceil(8));
        recorder.set_kernel(&mut pass, &CARDS, "start_cards", shared);
        pass.dispatch_workgroups(tiles.x, tiles.y, 1);
        // The software driver gives each core a row of workgroups, and ends any loop after 65,535 iterations.
        let cores = rayon::current_num_threads() as u32;
        let (columns, most_rows) = if recorder.gpu.is_software() { (256, cores) } else { (1, MOST_GROUPS) };
        for entry in ["find_card_depths", "shade_cards"] {
            for (cards, own) in lists.iter().zip(&own) {
                recorder.set_kernel_with(&mut pass, Kernel::new(&CARDS, entry), &[shared, own, &cards.textures]);
                pass.dispatch_workgroups(columns, cards.capacity.div_ceil(CARDS_IN_GROUP).min(most_rows), 1);
            }
        }
        drop(pass);

        let pipeline = SimplePipeline {
            format: targets.motion.is_some().then_some(Motion::FORMAT),
            depth: Some((recorder.depth_format(), wgpu::CompareFunction::Always)),
            writes_depth: true,
            ..SimplePipeline::fullscreen(&MERGE_CARDS, "merge_cards", Motion::FORMAT)
        };
        let motion = targets.motion.as_mut().map(|motion| motion.0.attach());
        let pass = &mut recorder.render_pass("merge cards", motion, Some(targets.depth.attach()));
        recorder.draw_simple(pass, pipeline, shared, 3);
    }
}
