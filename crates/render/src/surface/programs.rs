//! Joining a material's own WGSL to the engine's, and checking the result.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use orogen_core::{Error, Handle, Origin, Problem, Result};
use orogen_scene::{Material, Shader, Texture};
use rustc_hash::FxHashMap;

use super::BuiltIn;
use crate::gpu::Gpu;
use crate::lighting::{LAMP, SURROUNDINGS};
use crate::view::VIEW;

/// Where a draw's vertices come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Geometry {
    Mesh,
    /// A mesh that is skinned or morphed.
    Posed,
    Terrain,
}

#[derive(Clone, Copy)]
pub(crate) struct TextureSlot<'a> {
    pub texture: &'a Handle<Texture>,
    pub is_color: bool,
    /// The name that the material's shader knows it by.
    name: Option<&'a str>,
}

/// Each of the maps has a slot of its own, and a shader's textures take whichever are left.
pub(crate) fn texture_slots(material: &Material) -> [Option<TextureSlot<'_>>; Material::MAX_TEXTURES] {
    const IS_COLOR: [bool; 8] = [true, false, false, false, true, false, false, false];

    let maps = material.maps();
    let mut named =
        material.textures.iter().map(|(name, texture)| TextureSlot { texture, is_color: true, name: Some(name) });
    std::array::from_fn(|slot| match maps[slot] {
        Some(texture) => Some(TextureSlot { texture, is_color: IS_COLOR[slot], name: None }),
        None => named.next(),
    })
}

/// What a material adds to the engine's shader: declarations of its parameters and textures, and
/// its own text.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Addition {
    declarations: String,
    source: String,
}

impl Addition {
    fn of(material: &Material) -> Self {
        let Some(shader) = &material.shader else { return Self::default() };
        let (mut fields, mut loads, mut functions) = (String::new(), String::new(), String::new());
        for (index, (name, value)) in material.parameters.iter().enumerate() {
            let count = value.components().1;
            let _ = write!(fields, "{name}: {}, ", ["f32", "vec2f", "vec3f", "vec4f"][count - 1]);
            let _ = write!(loads, "engine_parameters[row][{index}].{}, ", &"xyzw"[..count]);
        }
        for (slot, name) in
            texture_slots(material).iter().enumerate().filter_map(|(slot, texture)| Some((slot, (*texture)?.name?)))
        {
            let pair = format!("engine_map_{slot}, engine_sampler_{slot}");
            let _ = writeln!(functions, "fn sample_{name}(uv: vec2f) -> vec4f {{ return textureSample({pair}, uv); }}");
            let _ = writeln!(
                functions,
                "fn sample_{name}_level(uv: vec2f, level: f32) -> vec4f {{ return textureSampleLevel({pair}, uv, level); }}"
            );
        }
        let declarations = format!(
            "struct Parameters {{ {fields}engine_end: f32 }}\nvar<private> parameters: Parameters;\n\
             fn load_parameters(row: u32) {{ parameters = Parameters({loads}0.0); }}\n{functions}"
        );
        Self { declarations, source: shader.get().source.clone() }
    }
}

/// The words of a WGSL text, without its comments.
fn words(source: &str) -> Vec<&str> {
    let (mut words, mut rest, mut comment_depth) = (Vec::new(), source, 0);
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let length = if rest.starts_with("/*") || (comment_depth > 0 && rest.starts_with("*/")) {
            comment_depth += if first == '/' { 1 } else { -1 };
            2
        } else if comment_depth == 0 && rest.starts_with("//") {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else if comment_depth == 0 && is_word(first) {
            words.push_mut(rest.split(|c| !is_word(c)).next().unwrap_or(rest)).len()
        } else {
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    words
}

/// The name of a function where the text defines it.
fn definition<'a>(source: &'a str, name: &str) -> Option<&'a str> {
    words(source).windows(2).find(|pair| *pair == ["fn", name]).map(|pair| pair[1])
}

/// The surface shader with one material's addition.
pub(crate) struct Program {
    pub id: u64,
    pub moves_vertices: bool,
    pub discards: bool,
    pub uses_time: bool,
    pub uses_tangents: bool,
    pub uses_clearcoat: bool,
    pub is_built_in: bool,
    has_surface: bool,
    addition: Addition,
    modules: [OnceLock<wgpu::ShaderModule>; 2],
}

impl Program {
    fn new(addition: Addition) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);

        let words = words(&addition.source);
        let defines = |name| definition(&addition.source, name).is_some();
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            moves_vertices: defines("vertex"),
            has_surface: defines("surface"),
            discards: words.contains(&"discard"),
            uses_time: words.contains(&"time"),
            uses_tangents: words.contains(&"tangent") || words.contains(&"bitangent"),
            uses_clearcoat: words.contains(&"clearcoat"),
            modules: Default::default(),
            is_built_in: false,
            addition,
        }
    }

    pub fn built_in(surface: BuiltIn) -> Self {
        Self { is_built_in: true, ..Self::new(Addition { source: surface.source().to_owned(), ..Addition::default() }) }
    }

    /// The program for a material that has passed its `check`.
    pub fn of(material: &Material) -> Result<Self> {
        let program = Self::new(Addition::of(material));
        if let Some(shader) = &material.shader {
            [Geometry::Mesh, Geometry::Terrain]
                .into_iter()
                .try_for_each(|geometry| program.validate(shader, geometry))?;
        }
        Ok(program)
    }

    /// The whole shader. The user's text comes last, so that a clash of names is reported there.
    pub fn source(&self, geometry: Geometry) -> String {
        let Addition { declarations, source } = &self.addition;
        [
            "diagnostic(off, derivative_uniformity);\n",
            VIEW,
            include_str!("material.wgsl"),
            if geometry == Geometry::Terrain { include_str!("terrain.wgsl") } else { concat!(include_str!("mesh.wgsl"), include_str!("pose.wgsl")) },
            "const LIGHTING_GROUP = 3;\nconst IRRADIANCE_BINDING = 0;\n",
            SURROUNDINGS,
            LAMP,
            include_str!("../lighting/reflectance.wgsl"),
            include_str!("../lighting/shade.wgsl"),
            include_str!("../shadows/sample.wgsl"),
            if self.is_built_in { "fn clearcoat_maps(material: u32, point: Point, uvs: array<vec2f, 8>, base: ptr<function, Surface>) {}\n" } else { include_str!("clearcoat.wgsl") },
            include_str!("cutout.wgsl"),
            include_str!("stages.wgsl"),
            if self.moves_vertices { "" } else { "fn vertex(in: Vertex) -> Vertex { return in; }\n" },
            if self.has_surface { "const ENGINE_OWN_SURFACE = true;\n" } else { "const ENGINE_OWN_SURFACE = false;\nfn surface(point: Point, base: Surface) -> Surface { return base; }\n" },
            if declarations.is_empty() { "fn load_parameters(row: u32) {}\n" } else { declarations },
            source,
        ]
        .concat()
    }

    pub fn module(&self, gpu: &Gpu, geometry: Geometry) -> &wgpu::ShaderModule {
        let is_ours = self.is_built_in || self.addition.source.is_empty();
        let compile = if is_ours { Gpu::shader_with_finite_loops } else { Gpu::shader };
        self.modules[usize::from(geometry == Geometry::Terrain)]
            .get_or_init(|| compile(gpu, "surface", self.source(geometry)))
    }

    fn validate(&self, shader: &Handle<Shader>, geometry: Geometry) -> Result {
        const LONGEST: usize = 1 << 20;
        const SIGNATURES: &str =
            "`fn surface(point: Point, base: Surface) -> Surface` or `fn vertex(in: Vertex) -> Vertex`";

        let own = &self.addition.source;
        let text = self.source(geometry);
        let own_start = text.len() - own.len();
        let fail = |spans: &[naga::Span], message: String| {
            let offsets = || spans.iter().filter_map(|span| Some(span.to_range()?.start));
            // The innermost place is the last.
            let at = offsets().filter_map(|offset| offset.checked_sub(own_start)).next_back();
            let start_of = |name: &str| Some(definition(own, name)?.as_ptr().addr() - own.as_ptr().addr());
            let (at, message) = match at {
                None if offsets().any(|offset| offset >= own_start - self.addition.declarations.len()) => {
                    (None, format!("{message}; rename the material's parameter or texture"))
                }
                None if message.contains("at Vertex is invalid") => (
                    start_of("vertex"),
                    "`vertex` cannot use `discard`, derivatives or `sample_NAME`; use `sample_NAME_level`".into(),
                ),
                None if !spans.is_empty() => (
                    start_of("surface").or(start_of("vertex")),
                    format!("the engine calls {SIGNATURES}, and this doesn't fit ({message})"),
                ),
                _ => (at, message),
            };
            let place = at.map(|at| naga::Span::new(at as u32, at as u32).location(own));
            let position = place.map(|place| (place.line_number as usize, place.line_position as usize));
            Err(Error::from(match shader.origin() {
                Origin::File(file) => Problem { file: Some(file.clone()), position, ..Problem::new(message) },
                _ => Problem { file: Some(format!("{shader:?}").into()), position, ..Problem::new(message) },
            }))
        };

        if own.len() > LONGEST {
            return fail(&[], "it is longer than the limit of 1 MiB".into());
        }
        if !self.has_surface && !self.moves_vertices {
            return fail(&[], format!("it must define {SIGNATURES}"));
        }
        let module = match naga::front::wgsl::parse_str(&text) {
            Ok(module) => module,
            Err(error) => {
                let spans: Vec<_> = error.labels().map(|(span, _)| span).collect();
                let is_parameter = spans
                    .iter()
                    .filter_map(|span| text.get(..span.to_range()?.start))
                    .any(|before| before.ends_with("parameters."));
                let hint = if is_parameter { "; give the material a parameter of that name" } else { "" };
                return fail(&spans.into_iter().rev().collect::<Vec<_>>(), format!("{}{hint}", error.message()));
            }
        };
        let bound = module.global_variables.iter().filter(|(_, global)| global.binding.is_some());
        let mut inputs = (bound.map(|(handle, _)| module.global_variables.get_span(handle)))
            .chain(module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle)));
        if let Some(span) = inputs.find(|span| span.to_range().is_some_and(|range| range.start >= own_start)) {
            return fail(
                &[span],
                "a material's shader has no bindings or overrides of its own; use its `parameters` and `textures`"
                    .into(),
            );
        }
        let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), CAPABILITIES);
        validator.validate(&module).map(drop).or_else(|error| {
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
            let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
            // naga's own numbering of expressions and types means nothing to the user.
            let words = message.split(' ').filter(|word| !word.starts_with('[') && !word.starts_with("Some(["));
            let message = words.collect::<Vec<_>>().join(" ");
            fail(&error.spans().map(|(span, _)| *span).collect::<Vec<_>>(), message)
        })
    }
}

/// What every device can do.
pub(crate) const CAPABILITIES: naga::valid::Capabilities = naga::valid::Capabilities::SHADER_FLOAT16_IN_FLOAT32;

/// The programs in use. Materials with the same shader and the same names share one.
#[derive(Default)]
pub(crate) struct Programs {
    known: FxHashMap<Addition, Weak<Program>>,
    /// The one with no addition is kept for good, and with it its pipelines.
    plain: Option<Arc<Program>>,
    /// The last few that failed. A material that is edited each frame asks again each frame.
    broken: Vec<(Addition, Error)>,
}

impl Programs {
    pub fn get(&mut self, material: &Material) -> Result<Arc<Program>> {
        const BROKEN_KEPT: usize = 16;

        let addition = Addition::of(material);
        if let Some((_, error)) = self.broken.iter().find(|(broken, _)| *broken == addition) {
            return Err(error.clone());
        }
        let known = self.known.entry(addition).or_default();
        if let Some(program) = known.upgrade() {
            return Ok(program);
        }
        let program = Arc::new(Program::of(material).inspect_err(|error| {
            self.broken.insert(0, (Addition::of(material), error.clone()));
            self.broken.truncate(BROKEN_KEPT);
        })?);
        *known = Arc::downgrade(&program);
        if material.shader.is_none() {
            self.plain = Some(program.clone());
        }
        Ok(program)
    }

    pub fn forget_unused(&mut self) {
        self.known.retain(|_, program| program.strong_count() > 0);
    }
}
