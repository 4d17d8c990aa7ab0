//! The terrain and its trees around a camera, as a clipmap that rays march through.
//!
//! Each level has 256² cells, four times as wide as those of the one before. It is filled in blocks on the CPU, and wraps
//! round, so a camera that moves needs only the blocks that it is coming to.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, IVec2, UVec2, UVec3, Vec2, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::survey::{BLOCK, Block, Outdated, Survey, Surveyor};
use crate::gpu::{Gpu, Recorder};
use crate::scene::{GpuScene, Jobs};

/// As in `land.wgsl`.
const LEVELS: usize = 5;
const BLOCKS: i32 = 8;
const SIDE: u32 = BLOCKS as u32 * BLOCK;
/// The blocks of an unpaged terrain that a live frame fills. They are not background jobs, because a job that held the
/// heightmap would make an edit copy it.
const BLOCKS_IN_FRAME: usize = 2;

gpu_struct! {
    "LandLevel" in super::PATHS.parts.concat();
    struct LevelRow {
        first: IVec2,
        eye: Vec2,
    }
}

gpu_struct! {
    "Land" in super::PATHS.parts.concat();
    pub(super) struct LandUniform {
        levels: [LevelRow; LEVELS],
        finest_cell: f32,
        altitude: f32,
        top: f32,
        first_level: u32,
        level_count: u32,
        padding: [u32; 3],
    }
}

pub(super) struct Land {
    pub texture: TextureView,
    surveyor: Surveyor,
    /// The anchor and the finest cell that the blocks are laid out by.
    layout: (DVec3, f64),
    /// By level and place in the texture: the block that is there, and whether it is up to date.
    held: FxHashMap<(u32, IVec2), (Block, bool)>,
    jobs: Jobs<Block, Vec<[u32; 4]>>,
}

fn place_of(block: Block) -> (u32, IVec2) {
    (block.level, block.at.rem_euclid(IVec2::splat(BLOCKS)))
}

impl Land {
    pub fn new(gpu: &Gpu) -> Self {
        let (surveyor, layout, held, jobs) = Default::default();
        Self { texture: Self::allocate(gpu, 1), surveyor, layout, held, jobs }
    }

    fn allocate(gpu: &Gpu, side: u32) -> TextureView {
        let size = UVec3::new(side, side, LEVELS as u32);
        gpu.texture(&Gpu::describe("land for rays", size, TextureFormat::Rgba32Uint, TextureUsages::COPY_DST))
    }

    /// Fills the clipmap around `focus`, which is in the world as `eye` is. Returns its uniform, and whether the land changed.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        survey: Option<&Arc<Survey>>,
        [eye, focus]: [DVec3; 2],
        is_live: bool,
    ) -> (LandUniform, bool) {
        let Some(survey) = survey else {
            let had_land = !std::mem::take(&mut self.held).is_empty();
            return (LandUniform::zeroed(), had_land);
        };
        let bounds = scene.terrains.bounds().union(scene.scatters.bounds());
        let width = 2.0 * f64::from(bounds.half_size().xz().max_element());
        let (anchor, finest) =
            (scene.origin.position + scene.origin.anchor(), (width / f64::from(SIDE)).log2().ceil().exp2().min(1.0));
        if std::mem::replace(&mut self.layout, (anchor, finest)) != self.layout || self.held.is_empty() {
            (self.texture, self.held, self.jobs) =
                (Self::allocate(&recorder.gpu, SIDE), FxHashMap::default(), Jobs::default());
        }
        let cell = move |level: u32| finest * f64::from(1 << (2 * level));
        let block_side = |level: u32| cell(level) * f64::from(BLOCK);
        let corners =
            |block: Block| [0, 1].map(|end| anchor.xz() + (block.at + end).as_dvec2() * block_side(block.level));

        let outdated = self.surveyor.follow(survey);
        if outdated != Outdated::Nothing {
            self.jobs = Jobs::default();
            self.held.values_mut().for_each(|(block, is_current)| *is_current &= !outdated.touches(corners(*block)));
        }

        // Skip the levels that are narrower than the camera's height above the ground, as no pixel would use them.
        let above = survey.height_at(focus.xz(), 16.0 * finest).map_or(0.0, |ground| focus.y - ground);
        let farthest =
            bounds.corners().map(|at| (scene.origin.position + at.as_dvec3() - focus).xz().abs().max_element());
        let level_for = |metres: f64| {
            (0..LEVELS as u32).find(|level| 3.5 * block_side(*level) > metres).unwrap_or(LEVELS as u32 - 1)
        };
        let last_level = level_for(farthest.into_iter().fold(0.0, f64::max));
        let levels = level_for(above).min(last_level)..last_level + 1;
        let first_block = |level: u32| ((focus - anchor).xz() / block_side(level)).round().as_ivec2() - BLOCKS / 2;
        let window = |level: u32| {
            (0..BLOCKS * BLOCKS)
                .map(move |at| Block { level, at: first_block(level) + IVec2::new(at % BLOCKS, at / BLOCKS) })
        };
        let is_missing = |held: &FxHashMap<_, _>, block: &Block| held.get(&place_of(*block)) != Some(&(*block, true));
        let is_first = self.held.is_empty();
        let mut missing = Vec::from_iter(levels.clone().rev().flat_map(window).filter(|it| is_missing(&self.held, it)));

        let survey_of = move |survey: &Survey, block: Block| survey.block(block, anchor, cell(block.level));
        let mut done = self.jobs.take_done();
        done.retain(|(block, _)| missing.contains(block));
        missing.retain(|block| done.iter().all(|(other, _)| other != block));
        if is_live && !is_first && survey.is_paged() {
            let survey = survey.clone();
            self.jobs.start(missing, 8, move |block| survey_of(&survey, block));
        } else {
            missing.truncate(if is_live && !is_first { BLOCKS_IN_FRAME } else { usize::MAX });
            done.par_extend(missing.into_par_iter().map(|block| (block, survey_of(survey, block))));
        }
        let mut is_changed = false;
        for (block, texels) in done {
            let corner = (place_of(block).1.as_uvec2() * BLOCK).extend(block.level);
            recorder.write_texels(&self.texture, corner, UVec2::splat(BLOCK), &texels);
            is_changed |= self.held.insert(place_of(block), (block, true)) == Some((block, false));
        }

        let row = |level: u32| {
            let first = first_block(level) * BLOCK as i32;
            let eye: DVec2 = (eye - anchor).xz() / cell(level) - first.as_dvec2();
            LevelRow { first, eye: eye.as_vec2() }
        };
        let uniform = LandUniform {
            levels: std::array::from_fn(|level| row(level as u32)),
            finest_cell: finest as f32,
            altitude: (eye.y - anchor.y) as f32,
            top: (scene.origin.position.y + f64::from(bounds.max.y) - eye.y) as f32,
            first_level: levels.start,
            level_count: levels.end,
            padding: [0; 3],
        };
        (uniform, is_changed)
    }
}
