//! The cache of material pipelines, which decides when and on which thread each is compiled.
//!
//! The first pass to use a material starts compiling all the pipelines that the frame is expected to need for it, on
//! the compiler threads. A pass waits only for the pipeline that it draws with. Pipelines that no pass needs yet are
//! started at the end of the frame.

use std::sync::Arc;

use orogen_scene::Fill;
use rustc_hash::FxHashMap;

use super::pipelines::{PipelineKey, build};
use super::{DrawCall, Target};
use crate::gpu::{Pending, Recorder};
use crate::settings::FrameInfo;
use crate::surface::{Features, Layouts, Program};

#[derive(Default)]
struct Entry {
    pipeline: Pending<wgpu::RenderPipeline>,
    is_started: bool,
    /// Whether a still picture, and whether a live frame, has used this pipeline and so has started the material's
    /// others.
    is_announced: [bool; 2],
    last_frame: u64,
}

pub(super) struct PipelineCache {
    /// See [`Drawer::expect_targets`](super::Drawer::expect_targets).
    pub expected: [Option<Target>; 2],
    layouts: Layouts,
    entries: FxHashMap<PipelineKey, Entry>,
    later: Vec<(PipelineKey, Arc<Program>)>,
    frame: u64,
}

impl PipelineCache {
    /// Unused pipelines are kept, to avoid a stall if they are needed again, until the cache holds this many.
    const MOST_KEPT: usize = 1024;

    pub fn new(layouts: Layouts) -> Self {
        Self { expected: [None; 2], layouts, entries: FxHashMap::default(), later: Vec::new(), frame: 0 }
    }

    fn entry(&mut self, key: PipelineKey) -> &mut Entry {
        let entry = self.entries.entry(key).or_default();
        entry.last_frame = self.frame;
        entry
    }

    fn start(&mut self, recorder: &mut Recorder, key: PipelineKey, program: &Arc<Program>) -> bool {
        let entry = self.entry(key);
        let is_new = !std::mem::replace(&mut entry.is_started, true);
        if is_new {
            let (slot, layouts, program) = (entry.pipeline.clone(), self.layouts.clone(), program.clone());
            recorder.compile(move |gpu| _ = slot.get_or_init(|| build(gpu, &layouts, key, &program)));
        }
        is_new
    }

    /// The key that a pass waits for when it wants `key`: either `key` itself, or its general version.
    fn awaited(recorder: &Recorder, frame: &FrameInfo, key: PipelineKey, program: &Program) -> PipelineKey {
        if Features::starts_general(frame, &recorder.gpu) { key.general(program) } else { key }
    }

    /// Starts compiling the pipeline for `key`, and the other pipelines that `call` is likely to need.
    pub fn announce(&mut self, recorder: &mut Recorder, frame: &FrameInfo, key: PipelineKey, call: &DrawCall) {
        let program = &call.state.program;
        let awaited = Self::awaited(recorder, frame, key, program);
        if std::mem::replace(&mut self.entry(awaited).is_announced[usize::from(frame.is_live)], true) {
            return;
        }
        recorder.stats.pipelines_created += u64::from(self.start(recorder, awaited, program));

        let [opaque, forward] = self.expected;
        let key_for = |recorder: &Recorder, is_wire, target| {
            Self::awaited(recorder, frame, PipelineKey::new(call, is_wire, target, recorder.has_stencil), program)
        };
        let is_wire = call.state.pipeline.fill == Fill::Wireframe && call.elements.are_triangles();
        let solid = opaque.filter(|_| call.can_wait_for_light(true, 1) || is_wire).or(forward);
        if key.target == Target::Shadow {
            if let Some(target) = solid {
                recorder.stats.pipelines_created +=
                    u64::from(self.start(recorder, key_for(recorder, false, target), program));
            }
        } else if frame.is_live && call.elements.are_triangles() && key.target != Target::Data {
            // Compile these ahead, so that neither a switch to wireframe nor a first shadow stalls a game.
            let casts = call.pass_index == 0 && call.state.pipeline.depth_write;
            let others = [(false, solid), (true, forward), (false, casts.then_some(Target::Shadow))];
            let keys = others.into_iter().filter_map(|(is_wire, target)| Some(key_for(recorder, is_wire, target?)));
            self.later.extend(keys.map(|key| (key, program.clone())));
        }
    }

    /// Returns the pipeline for `key`. While a specialised pipeline is being compiled, returns the general one instead.
    pub fn get(
        &mut self,
        recorder: &Recorder,
        frame: &FrameInfo,
        key: PipelineKey,
        program: &Arc<Program>,
    ) -> wgpu::RenderPipeline {
        let awaited = Self::awaited(recorder, frame, key, program);
        if awaited != key && frame.settings.shader_specialization {
            let entry = self.entry(key);
            if let Some(pipeline) = entry.pipeline.get() {
                return pipeline.clone();
            } else if !entry.is_started {
                self.later.insert(0, (key, program.clone()));
            }
        }
        let slot = self.entry(awaited).pipeline.clone();
        slot.get_or_init(|| build(&recorder.gpu, &self.layouts, awaited, program)).clone()
    }

    pub fn end_frame(&mut self, recorder: &mut Recorder) {
        for (key, program) in std::mem::take(&mut self.later) {
            self.start(recorder, key, &program);
        }
        if self.entries.len() > Self::MOST_KEPT {
            self.entries.retain(|_, entry| entry.last_frame == self.frame);
        }
        self.frame += 1;
    }
}
