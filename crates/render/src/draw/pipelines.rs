//! From a material's state and the kind of pass to a render pipeline.

use orogen_scene::{
    BlendFactor, BlendFormula, BlendOperation, Compare, Cull, Fill, StencilFace, StencilOperation, Topology, Winding,
};
use wgpu::TextureFormat;

use super::DrawCall;
use crate::gpu::{Gpu, HDR, bits};
use crate::scene::Elements;
use crate::surface::{BuiltIn, Features, Geometry, Layouts, PipelineState, Program};
use crate::targets::{GBuffer, Motion};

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
    GBuffer {
        has_motion: bool,
        has_emissive: bool,
    },
    Forward(Forward),
    /// Albedo, normals or distance.
    Data,
    /// A camera's depth alone, with this many samples.
    Depth(u32),
    /// A shadow map: depth only, with no face culling.
    Shadow,
}

/// A pass that lights surfaces as it draws them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Forward {
    pub samples: u32,
    pub features: Features,
    pub has_motion: bool,
    /// Whether cut-outs have had a depth prepass, so that only the nearest leaf is lit.
    pub follows_depth: bool,
}

impl Target {
    pub const SHADOW_FORMAT: TextureFormat = TextureFormat::Depth32Float;
    pub const DATA_FORMAT: TextureFormat = TextureFormat::Rgba32Float;

    fn samples(self) -> u32 {
        if let Self::Forward(Forward { samples, .. }) | Self::Depth(samples) = self { samples } else { 1 }
    }

    fn has_motion(self) -> bool {
        matches!(self, Self::GBuffer { has_motion: true, .. } | Self::Forward(Forward { has_motion: true, .. }))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    state: PipelineState,
    geometry: Geometry,
    elements: Elements,
    pub target: Target,
    fades: bool,
    /// Whether this is the depth prepass of a call that [`DrawCall::wants_depth_first`].
    is_leaves: bool,
    /// Whether the pass's depth buffer has a stencil.
    has_stencil: bool,
}

impl PipelineKey {
    /// Builds a key. State that does not affect the pipeline is normalised, so that fewer pipelines are needed.
    pub fn new(call: &DrawCall, is_wire: bool, mut target: Target, has_stencil: bool) -> Self {
        let DrawCall { geometry, elements, mut fades, .. } = *call;
        let mut state =
            PipelineState { fill: if is_wire { Fill::Wireframe } else { Fill::Solid }, ..call.state.pipeline };
        if call.mirrored {
            state.front = if state.front == Winding::Ccw { Winding::Cw } else { Winding::Ccw };
        }
        // For lines, the vertex shader culls and biases.
        if is_wire || !elements.are_triangles() || target == Target::Shadow {
            (state.cull, state.front, state.depth_bias) = (Cull::None, Winding::Ccw, (0, 0, 0));
        }
        // Alpha to coverage needs MSAA. With one sample, an alpha test is the closest match.
        if target.samples() == 1 {
            state.masked |= std::mem::take(&mut state.alpha_to_coverage);
        }
        let follows_depth = match &mut target {
            Target::GBuffer { has_emissive, .. } => {
                *has_emissive &= call.may_emit && !state.is_unlit && call.state.program.built_in.is_none();
                call.wants_depth_first()
            }
            Target::Forward(Forward { follows_depth, .. }) => std::mem::take(follows_depth) && call.is_masked(),
            Target::Data | Target::Depth(_) | Target::Shadow => {
                state.blend = [BlendFormula::REPLACE; 2];
                (state.has_clearcoat, state.is_phong, state.is_unlit) = Default::default();
                false
            }
        };
        if follows_depth {
            (state.masked, state.depth_compare, state.depth_write, fades) = (false, Compare::Equal, false, false);
        }
        if matches!(target, Target::Depth(_) | Target::Shadow) {
            (state.depth_clip, state.depth_compare, state.stencil, state.write) =
                (true, Compare::LessEqual, None, [true; 4]);
            state.maps &= u8::from(state.masked);
            fades &= target != Target::Shadow;
        }
        let is_leaves = target == Target::Depth(1) && call.wants_depth_first();
        Self {
            state,
            geometry,
            elements,
            target,
            fades,
            is_leaves,
            has_stencil: has_stencil && target != Target::Shadow,
        }
    }

    /// The general version of this key, which still works when the scene gains lamps, fog, emissive materials and so
    /// on.
    pub fn general(mut self, program: &Program) -> Self {
        match &mut self.target {
            Target::Forward(forward) => forward.features = Features::ALL,
            Target::GBuffer { has_emissive, .. } => *has_emissive = !self.state.is_unlit && program.built_in.is_none(),
            _ => {}
        }
        self
    }

    fn color_targets(&self) -> Vec<Option<wgpu::ColorTargetState>> {
        let state = &self.state;
        let masked = |format, is_written| wgpu::ColorTargetState {
            format,
            blend: None,
            write_mask: if is_written { wgpu::ColorWrites::ALL } else { wgpu::ColorWrites::empty() },
        };
        let [color, alpha] = state.blend.map(blend_component);
        let blend = (state.blend != [BlendFormula::REPLACE; 2]).then_some(wgpu::BlendState { color, alpha });
        let write_mask = wgpu::ColorWrites::from_bits_truncate(bits(state.write));
        let mut targets = match self.target {
            Target::GBuffer { has_emissive, .. } => {
                vec![masked(GBuffer::FORMATS[0], true), masked(GBuffer::FORMATS[1], has_emissive)]
            }
            Target::Forward(_) => vec![wgpu::ColorTargetState { format: HDR, blend, write_mask }],
            Target::Data => vec![wgpu::ColorTargetState { format: Target::DATA_FORMAT, blend: None, write_mask }],
            Target::Depth(_) | Target::Shadow => Vec::new(),
        };
        if self.target.has_motion() {
            let hides = matches!(state.blend[0].destination, BlendFactor::Zero | BlendFactor::OneMinusSourceAlpha);
            let motion = masked(Motion::FORMAT, hides && state.write.contains(&true));
            targets.push(wgpu::ColorTargetState { blend: blend.and(Some(wgpu::BlendState::ALPHA_BLENDING)), ..motion });
        }
        targets.into_iter().map(Some).collect()
    }

    fn fragment_entry(&self, program: &Program) -> Option<&'static str> {
        let state = &self.state;
        match self.target {
            Target::GBuffer { .. } if program.built_in == Some(BuiltIn::Layers) => Some("fragment_ground"),
            Target::GBuffer { .. } => Some("fragment_gbuffer"),
            Target::Forward(Forward { samples: 2.., .. }) if state.masked && !state.alpha_to_coverage => {
                Some("fragment_cutout")
            }
            Target::Forward(_) => Some("fragment_lit"),
            Target::Data => Some("fragment_data"),
            Target::Shadow
                if state.maps & 1 == 1 && self.geometry != Geometry::Terrain && program.has_plain_alpha() =>
            {
                Some("fragment_shadow")
            }
            Target::Depth(1) if self.is_leaves && state.maps & 1 == 1 && program.has_plain_alpha() => {
                Some("fragment_leaf")
            }
            Target::Depth(2..) => state.masked.then_some("fragment_samples"),
            Target::Depth(_) | Target::Shadow => (state.masked || self.fades).then_some("fragment_mask"),
        }
    }
}

pub(super) fn build(gpu: &Gpu, layouts: &Layouts, key: PipelineKey, program: &Program) -> wgpu::RenderPipeline {
    let PipelineKey { state, geometry, elements, target, fades, has_stencil, .. } = key;
    let features = if let Target::Forward(forward) = target { Some(forward.features) } else { None };
    let module = program.module(gpu, geometry, features.is_some());
    let is_wire = state.fill == Fill::Wireframe;
    let geometry_layout = if geometry == Geometry::Terrain { &layouts.terrain } else { &layouts.mesh };
    let textures = if program.built_in.is_some() { &layouts.built_in } else { &layouts.textures };
    let groups = [&layouts.view, geometry_layout, textures, &layouts.lighting].map(Some);
    let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &groups[..3 + usize::from(features.is_some())],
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
        ("ENGINE_MOTION", target.has_motion().into()),
        ("ENGINE_FADES", fades.into()),
    ];
    let constants = constants.map(|(name, value): (_, u16)| (name, u32::from(value))).into_iter();
    let constants = constants.chain(features.map(|features| ("ENGINE_FEATURES", features.0)));
    let constants: Vec<_> = constants.map(|(name, value)| (name, f64::from(value))).collect();
    let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
    let targets = &key.color_targets();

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
        fragment: key.fragment_entry(program).map(|entry| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: options,
            targets,
        }),
        multiview_mask: None,
        cache: gpu.pipeline_cache(),
    })
}

/// Materials state comparisons and biases in terms of distance. The depth buffer is reversed, so both are flipped here.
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
