//! Drawing debug lines.

use glam::Vec4;
use orogen_core::Error;
use orogen_scene::DebugLine;
use wgpu::CompareFunction;

use crate::gpu::{Gpu, HDR, Recorder, SimplePipeline, Slice, Wgsl};
use crate::scene::RenderOrigin;
use crate::targets::SceneTargets;
use crate::view::{VIEW, View};

pub(crate) static LINES: Wgsl = Wgsl { name: "lines", parts: &[VIEW, include_str!("lines.wgsl")] };

/// A frame's lines on the GPU.
pub(crate) struct Lines {
    ends: Slice,
    count: u32,
}

impl Lines {
    const MOST: usize = Gpu::MAX_BINDING as usize / size_of::<[Vec4; 4]>();

    pub fn upload(recorder: &mut Recorder, origin: RenderOrigin, lines: &[DebugLine]) -> Option<Self> {
        if lines.len() > Self::MOST {
            recorder.report(&Error::new(format!("a frame has more debug lines than the limit of {}", Self::MOST)));
        }
        let ends = lines.iter().take(Self::MOST).flat_map(|line| {
            line.ends.map(|end| [origin.point(line.origin + end.as_dvec3()).extend(0.0), line.color.to_vec4()])
        });
        let ends: Vec<_> = ends.collect();
        (!ends.is_empty()).then(|| Self { ends: recorder.push_all(&ends), count: ends.len() as u32 })
    }

    pub fn draw(&self, recorder: &mut Recorder, view: &View, targets: &mut SceneTargets) {
        let (view, samples) = (recorder.push(*view), targets.color.sample_count());
        let pass = &mut recorder.render_pass("debug lines", [targets.color.attach()], Some(targets.depth.attach()));
        for (fragment, compare) in [("hidden", CompareFunction::Less), ("in_sight", CompareFunction::GreaterEqual)] {
            let pipeline = SimplePipeline {
                wgsl: &LINES,
                vertex: "place_end",
                fragment,
                format: Some(HDR),
                blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                second_target: None,
                samples,
                depth: Some((recorder.depth_format(), compare)),
                writes_depth: false,
                topology: wgpu::PrimitiveTopology::LineList,
                features: None,
            };
            recorder.draw_simple(pass, pipeline, bindings![0 => view, 1 => self.ends], self.count);
        }
    }
}
