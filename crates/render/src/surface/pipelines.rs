//! The render pipelines of materials.

use orogen_scene::{
    BlendFactor, BlendFormula, BlendOperation, Compare, Cull, Fill, StencilFace, StencilOperation, Topology, Winding,
};
use rustc_hash::FxHashMap;
use wgpu::TextureFormat;

use super::state::PipelineState;
use super::workshop::{Ordered, Workshop};
use super::{Geometry, Layouts, PassState, Program};
use crate::gpu::{Gpu, HDR, Recorder, bits};
use crate::lighting::Features;
use crate::scene::Elements;

/// Maps an enum of ours to wgpu's, where `Name` has the same name there unless `Name = Other` says otherwise.
macro_rules! translate {
    ($value:expr, $from:ident => $to:path: $($name:ident $(= $other:ident)?),*) => {{
        use $to as To;
        match $value {
            $($from::$name => translate!(@pick $($other)? $name)),*
        }
    }};
    (@pick $name:ident $($rest:ident)?) => { To::$name };
}

/// The kind of pass that a pipeline draws in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    /// Linear light, with this many samples.
    Lit(u32, Features),
    /// Albedo, normals or distance.
    Data,
    /// Depth alone, of what the camera sees: for ambient occlusion.
    Depth,
    /// The depth of a colour pass with this many samples, ahead of that pass.
    Occluders(u32),
    /// Depth alone, of both sides.
    Shadow,
}

impl Target {
    pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

    pub fn color_format(self) -> TextureFormat {
        if self == Self::Data { TextureFormat::Rgba32Float } else { HDR }
    }

    pub fn has_color(self) -> bool {
        matches!(self, Self::Lit(..) | Self::Data)
    }

    pub fn samples(self) -> u32 {
        if let Self::Lit(samples, _) | Self::Occluders(samples) = self { samples } else { 1 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    state: PipelineState,
    geometry: Geometry,
    elements: Elements,
    target: Target,
    /// In a lit pass, whether it only lays down depth.
    is_depth_first: bool,
    /// Whether the pass's depth buffer has one.
    has_stencil: bool,
}

impl PipelineKey {
    /// Whatever makes no difference to the pipeline is cleared, so that few are needed.
    pub fn new(
        mut state: PipelineState,
        fill: Fill,
        mirrored: bool,
        (geometry, elements): (Geometry, Elements),
        (target, has_stencil): (Target, bool),
    ) -> Self {
        state.fill = fill;
        if mirrored {
            state.front = if state.front == Winding::Ccw { Winding::Cw } else { Winding::Ccw };
        }
        // For lines, the vertex shader culls and biases.
        if fill == Fill::Wireframe || !elements.are_triangles() || target == Target::Shadow {
            (state.cull, state.front, state.depth_bias) = (Cull::None, Winding::Ccw, (0, 0, 0));
        }
        if !matches!(target, Target::Lit(..)) {
            state.blend = [BlendFormula::REPLACE; 2];
            (state.has_clearcoat, state.is_phong, state.is_unlit) = Default::default();
        }
        // With one sample there is no coverage to give, and a cut-off is the nearest thing.
        if target.samples() == 1 {
            state.masked |= std::mem::take(&mut state.alpha_to_coverage);
        }
        if !target.has_color() {
            (state.depth_clip, state.depth_compare, state.stencil, state.write) =
                (true, Compare::LessEqual, None, [true; 4]);
            state.maps &= u8::from(state.masked);
        }
        let has_stencil = has_stencil && !matches!(target, Target::Depth | Target::Shadow);
        Self { state, geometry, elements, target, is_depth_first: false, has_stencil }
    }

    /// The two halves of drawing a cut-out in a lit pass: its depth, and then light where that is
    /// still the nearest.
    pub fn split(self) -> [Self; 2] {
        let depth = PipelineState { write: [false; 4], maps: self.state.maps & 1, has_clearcoat: false, ..self.state };
        let light = PipelineState { masked: false, depth_compare: Compare::Equal, depth_write: false, ..self.state };
        [Self { state: depth, is_depth_first: true, ..self }, Self { state: light, ..self }]
    }
}

pub(super) struct Pipelines {
    layouts: Layouts,
    /// Each with the last frame that wanted it.
    built: FxHashMap<PipelineKey, (Ordered, u64)>,
    /// After `built`, so that what is still on order when this is dropped is never built.
    pub workshop: Workshop,
    /// Whether frames follow each other in real time, rather than being read back.
    pub is_live: bool,
    frame: u64,
}

impl Pipelines {
    /// Pipelines out of use are kept, so that nothing stalls on their return, until there are this many.
    const MOST_KEPT: usize = 512;

    pub fn new(layouts: Layouts) -> Self {
        Self { layouts, built: FxHashMap::default(), workshop: Workshop::default(), is_live: false, frame: 0 }
    }

    /// One that draws what `key` asks for, and goes on doing so if the lighting gains [`Features`].
    pub fn general(&mut self, recorder: &mut Recorder, key: PipelineKey, pass: &PassState) -> wgpu::RenderPipeline {
        let key = self.generalised(&recorder.gpu, key);
        let (pipeline, used) = self.built.entry(key).or_default();
        *used = self.frame;
        let build = || {
            recorder.stats.pipelines_created += 1;
            build(&recorder.gpu, &self.layouts, key, &pass.program)
        };
        pipeline.get_or_init(build).clone()
    }

    fn generalised(&self, gpu: &Gpu, key: PipelineKey) -> PipelineKey {
        match key.target {
            Target::Lit(samples, features) if self.is_live => {
                PipelineKey { target: Target::Lit(samples, features.widened(gpu)), ..key }
            }
            _ => key,
        }
    }

    /// The one for just what `key` asks for. While that is being built, the general one stands in.
    pub fn get(&mut self, recorder: &mut Recorder, key: PipelineKey, pass: &PassState) -> wgpu::RenderPipeline {
        let general = self.general(recorder, key, pass);
        if key.is_depth_first || self.generalised(&recorder.gpu, key) == key {
            return general;
        }
        let (lean, used) = self.built.entry(key).or_insert_with(|| {
            let (gpu, layouts, program) = (recorder.gpu.clone(), self.layouts.clone(), pass.program.clone());
            (self.workshop.order(move || build(&gpu, &layouts, key, &program)), 0)
        });
        *used = self.frame;
        lean.get().cloned().unwrap_or(general)
    }

    pub fn end_frame(&mut self) {
        if self.built.len() > Self::MOST_KEPT {
            self.built.retain(|_, (_, used)| *used == self.frame);
        }
        self.frame += 1;
    }
}

fn build(gpu: &Gpu, layouts: &Layouts, key: PipelineKey, program: &Program) -> wgpu::RenderPipeline {
    let PipelineKey { state, geometry, elements, target, is_depth_first, has_stencil } = key;
    let module = program.module(gpu, geometry);
    let is_wire = state.fill == Fill::Wireframe;
    let geometry_layout = if geometry == Geometry::Terrain { &layouts.terrain } else { &layouts.mesh };
    let textures = if program.is_built_in { &layouts.built_in } else { &layouts.textures };
    let groups = [&layouts.view, geometry_layout, textures, &layouts.lighting].map(Some);
    let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &groups[..if matches!(target, Target::Lit(..)) { 4 } else { 3 }],
        ..Default::default()
    });
    let constants = [
        ("ENGINE_MAPS", state.maps.into()),
        ("ENGINE_PHONG", state.is_phong.into()),
        ("ENGINE_MASKED", state.masked.into()),
        ("ENGINE_BLENDED", (state.blend[0] != BlendFormula::REPLACE || state.alpha_to_coverage).into()),
        ("ENGINE_SAMPLES", target.samples() as u16),
        ("ENGINE_WIRE", (is_wire || !elements.are_triangles()).into()),
        ("ENGINE_UNLIT", (elements.is_unlit || state.is_unlit).into()),
        ("ENGINE_POSED", (geometry == Geometry::Posed).into()),
        ("ENGINE_CLEARCOAT", state.has_clearcoat.into()),
        ("ENGINE_FEATURES", if let Target::Lit(_, features) = target { features.0 } else { 0 }),
    ];
    let options = wgpu::PipelineCompilationOptions {
        constants: &constants.map(|(name, value)| (name, f64::from(value))),
        ..Default::default()
    };

    let [color, alpha] = state.blend.map(blend_component);
    let color_target = [Some(wgpu::ColorTargetState {
        format: target.color_format(),
        blend: (state.blend != [BlendFormula::REPLACE; 2]).then_some(wgpu::BlendState { color, alpha }),
        write_mask: wgpu::ColorWrites::from_bits_truncate(bits(state.write)),
    })];
    let fragment = match target {
        Target::Lit(2.., _) if is_depth_first => Some(("fragment_samples", color_target.as_slice())),
        Target::Lit(..) if is_depth_first => Some(("fragment_mask", color_target.as_slice())),
        Target::Lit(2.., _) if state.masked && !state.alpha_to_coverage => {
            Some(("fragment_cutout", color_target.as_slice()))
        }
        Target::Lit(..) => Some(("fragment_lit", color_target.as_slice())),
        Target::Data => Some(("fragment_data", color_target.as_slice())),
        Target::Depth | Target::Occluders(_) | Target::Shadow => {
            state.masked.then_some(("fragment_mask", [].as_slice()))
        }
    };

    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("surface"),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(if is_wire { "vertex_wire" } else { "vertex_solid" }),
            compilation_options: options.clone(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: 8,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Uint32x2],
            })],
        },
        primitive: wgpu::PrimitiveState {
            topology: translate!(if is_wire { Topology::Lines } else { elements.topology }, Topology => wgpu::PrimitiveTopology:
                Triangles = TriangleList, Lines = LineList, Points = PointList),
            front_face: if state.front == Winding::Ccw { wgpu::FrontFace::Ccw } else { wgpu::FrontFace::Cw },
            cull_mode: match state.cull {
                Cull::None => None,
                Cull::Front => Some(wgpu::Face::Front),
                Cull::Back => Some(wgpu::Face::Back),
            },
            unclipped_depth: !state.depth_clip,
            ..Default::default()
        },
        depth_stencil: Some(depth_stencil(
            &state,
            gpu.depth_format(has_stencil),
        )),
        multisample: wgpu::MultisampleState {
            count: target.samples(),
            mask: !0,
            alpha_to_coverage_enabled: state.alpha_to_coverage,
        },
        fragment: fragment.map(|(entry, targets)| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: options,
            targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// Users think in distance, and the buffer is reversed: comparisons and biases are turned round here.
fn depth_stencil(state: &PipelineState, format: TextureFormat) -> wgpu::DepthStencilState {
    let reversed = match state.depth_compare {
        Compare::Less => Compare::Greater,
        Compare::LessEqual => Compare::GreaterEqual,
        Compare::Greater => Compare::Less,
        Compare::GreaterEqual => Compare::LessEqual,
        symmetric => symmetric,
    };
    let (constant, slope, clamp) =
        (state.depth_bias.0, f32::from_bits(state.depth_bias.1), f32::from_bits(state.depth_bias.2));
    let pushes_away = if slope == 0.0 { constant > 0 } else { slope > 0.0 };
    let stencil = state.stencil.map(|stencil| wgpu::StencilState {
        front: stencil_face(stencil.front),
        back: stencil_face(stencil.back.unwrap_or(stencil.front)),
        read_mask: stencil.read_mask.into(),
        write_mask: stencil.write_mask.into(),
    });
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(state.depth_write),
        depth_compare: Some(compare(reversed)),
        stencil: stencil.unwrap_or_default(),
        bias: wgpu::DepthBiasState {
            constant: constant.saturating_neg(),
            slope_scale: 0.0 - slope,
            clamp: if pushes_away { -clamp } else { clamp },
        },
    }
}

fn compare(value: Compare) -> wgpu::CompareFunction {
    translate!(value, Compare => wgpu::CompareFunction: Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always)
}

fn stencil_face(face: StencilFace) -> wgpu::StencilFaceState {
    let [fail_op, depth_fail_op, pass_op] = [face.fail, face.depth_fail, face.pass].map(|operation| {
        translate!(operation, StencilOperation => wgpu::StencilOperation:
            Keep, Zero, Replace, Invert, IncrementClamp, DecrementClamp, IncrementWrap, DecrementWrap)
    });
    wgpu::StencilFaceState { compare: compare(face.compare), fail_op, depth_fail_op, pass_op }
}

fn blend_component(formula: BlendFormula) -> wgpu::BlendComponent {
    let has_factors = !matches!(formula.operation, BlendOperation::Min | BlendOperation::Max);
    let [src_factor, dst_factor] = [formula.source, formula.destination].map(|factor| {
        translate!(if has_factors { factor } else { BlendFactor::One }, BlendFactor => wgpu::BlendFactor:
            Zero, One, Constant, OneMinusConstant, SourceAlphaSaturated = SrcAlphaSaturated,
            Source = Src, OneMinusSource = OneMinusSrc, SourceAlpha = SrcAlpha, OneMinusSourceAlpha = OneMinusSrcAlpha,
            Destination = Dst, OneMinusDestination = OneMinusDst, DestinationAlpha = DstAlpha,
            OneMinusDestinationAlpha = OneMinusDstAlpha)
    });
    let operation =
        translate!(formula.operation, BlendOperation => wgpu::BlendOperation: Add, Subtract, ReverseSubtract, Min, Max);
    wgpu::BlendComponent { src_factor, dst_factor, operation }
}
