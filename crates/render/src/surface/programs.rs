//! Joining a material's own WGSL to the engine's, and checking the result.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use orogen_core::{Error, Handle, Result};
use orogen_scene::{Material, Texture};
use rustc_hash::FxHashMap;

use super::analysis::Usage;
use super::user_wgsl::definition;
use super::{BuiltIn, GBUFFER, GROUND, INSTANCE, TEXTURES, TYPES, UserWgsl, lighting_source, parameter_declarations};
use crate::gpu::Gpu;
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

/// Assigns a material's textures to slots. Each standard map has a fixed slot, and named textures take the free slots.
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
struct MaterialWgsl {
    declarations: String,
    source: String,
}

impl MaterialWgsl {
    fn of(material: &Material) -> Self {
        let Some(shader) = &material.shader else { return Self::default() };
        let mut functions = String::new();
        for (slot, name) in
            texture_slots(material).iter().enumerate().filter_map(|(slot, texture)| Some((slot, (*texture)?.name?)))
        {
            let pair = format!("engine_map_{slot}, engine_sampler_{slot}");
            let _ = writeln!(
                functions,
                "fn sample_{name}(uv: vec2f) -> vec4f {{ return textureSampleBias({pair}, uv, engine_view.mip_bias); }}"
            );
            let _ = writeln!(
                functions,
                "fn sample_{name}_level(uv: vec2f, level: f32) -> vec4f {{ return textureSampleLevel({pair}, uv, level); }}"
            );
        }
        let declarations = parameter_declarations(&material.parameters) + &functions;
        Self { declarations, source: shader.get().source.clone() }
    }
}

/// The surface shader with one material's addition.
pub(crate) struct Program {
    pub id: u64,
    pub moves_vertices: bool,
    pub uses: Usage,
    pub built_in: Option<BuiltIn>,
    has_surface: bool,
    addition: MaterialWgsl,
    /// The compiled modules, indexed by [is terrain][is lit].
    modules: [[OnceLock<wgpu::ShaderModule>; 2]; 2],
}

impl Program {
    fn new(addition: MaterialWgsl) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);

        let defines = |name| definition(&addition.source, name).is_some();
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            moves_vertices: defines("vertex"),
            has_surface: defines("surface"),
            uses: Usage::default(),
            modules: Default::default(),
            built_in: None,
            addition,
        }
    }

    pub fn built_in(surface: BuiltIn) -> Self {
        let addition = MaterialWgsl { source: surface.source().to_owned(), ..MaterialWgsl::default() };
        let uses = Usage { picture_behind: surface.is_water(), ..Usage::default() };
        Self { built_in: Some(surface), uses, ..Self::new(addition) }
    }

    /// The program for a material that has passed its `check`.
    pub fn of(material: &Material) -> Result<Self> {
        let mut program = Self::new(MaterialWgsl::of(material));
        let Some(shader) = &material.shader else { return Ok(program) };
        let MaterialWgsl { declarations, source } = &program.addition;
        let functions = &[
            ("surface", "fn surface(point: Point, base: Surface) -> Surface"),
            ("vertex", "fn vertex(in: Vertex) -> Vertex"),
        ];
        let wgsl = UserWgsl { shader, source, declarations, owner: "material", functions };
        for geometry in [Geometry::Mesh, Geometry::Terrain] {
            let text = program.source(geometry, true);
            let (module, info) = wgsl.validate(&text)?;
            program.uses = Usage::of(&module, &info, text.len() - source.len());
            let mut vertex =
                module.entry_points.iter().enumerate().filter(|(_, it)| it.stage == naga::ShaderStage::Vertex);
            let lighting =
                || module.global_variables.iter().filter(|(_, it)| it.binding.is_some_and(|at| at.group == 3));
            if vertex.any(|(entry, _)| lighting().any(|(global, _)| !info.get_entry_point(entry)[global].is_empty())) {
                return Err(wgsl.error(None, "`vertex` cannot use `picture_behind` or `depth_behind`".into()));
            }
        }
        Ok(program)
    }

    /// Whether a pixel's alpha depends only on the material's colour, its colour map and the vertex colours.
    pub fn has_plain_alpha(&self) -> bool {
        self.built_in.map_or(!self.uses.alpha && !self.uses.discards, |it| it == BuiltIn::Impostor)
    }

    /// Returns the whole shader. With `is_lit` false, it is the variant for passes that bind no lighting.
    pub fn source(&self, geometry: Geometry, is_lit: bool) -> String {
        const NOTHING_BEHIND: &str = "fn picture_behind(uv: vec2f) -> vec3f { return vec3f(0.0); }\n\
                                      fn depth_behind(uv: vec2f) -> f32 { return 0.0; }\n\
                                      fn engine_daylight() -> vec3f { return vec3f(0.0); }\n\
                                      fn engine_is_dry_here() -> bool { return false; }\n";
        const NO_CLEARCOAT: &str =
            "fn clearcoat_maps(material: u32, point: Point, uvs: array<vec2f, 8>, base: ptr<function, Surface>) {}\n";
        const NO_SURFACE: &str = "fn surface(point: Point, base: Surface) -> Surface { return base; }\n";

        let MaterialWgsl { declarations, source } = &self.addition;
        // Water's own shader names the lighting's types.
        let has_lighting = is_lit || self.built_in.is_some_and(BuiltIn::is_water);
        let constants = format!(
            "const ENGINE_OWN_SURFACE = {};\nconst ENGINE_READS_PICTURE = {};\n",
            self.has_surface, self.uses.picture_behind
        );
        let geometry = match geometry {
            Geometry::Terrain => [GROUND, include_str!("terrain.wgsl")],
            Geometry::Mesh | Geometry::Posed => [include_str!("mesh.wgsl"), include_str!("pose.wgsl")],
        };
        [
            "diagnostic(off, derivative_uniformity);\n",
            &constants,
            VIEW,
            TYPES,
            TEXTURES,
            GBUFFER,
            INSTANCE,
            include_str!("material.wgsl"),
            geometry[0],
            geometry[1],
            if self.built_in.is_some() { NO_CLEARCOAT } else { include_str!("clearcoat.wgsl") },
            include_str!("cutout.wgsl"),
            include_str!("stages.wgsl"),
            &if has_lighting { lighting_source() } else { String::new() },
            if is_lit { concat!(include_str!("forward.wgsl"), include_str!("behind.wgsl")) } else { NOTHING_BEHIND },
            if self.moves_vertices { "" } else { "fn vertex(in: Vertex) -> Vertex { return in; }\n" },
            if self.has_surface { "" } else { NO_SURFACE },
            if declarations.is_empty() { "fn load_parameters(row: u32) {}\n" } else { declarations },
            source,
        ]
        .concat()
    }

    pub fn module(&self, gpu: &Gpu, geometry: Geometry, is_lit: bool) -> &wgpu::ShaderModule {
        self.modules[usize::from(geometry == Geometry::Terrain)][usize::from(is_lit)].get_or_init(|| {
            let source = self.source(geometry, is_lit);
            if self.built_in.is_none() && !self.addition.source.is_empty() {
                return gpu.shader("surface", &source);
            }
            #[expect(unsafe_code, reason = "the guard costs a pixel with many lamps a tenth of its time")]
            // SAFETY: the source holds no user text. Each of the engine's loops counts up to a bound, or clears the
            // bits of a word.
            unsafe {
                gpu.shader_without_loop_guard("surface", &source)
            }
        })
    }
}

/// The programs in use. Materials with the same shader, parameter names and texture names share a program.
#[derive(Default)]
pub(crate) struct Programs {
    known: FxHashMap<MaterialWgsl, Weak<Program>>,
    /// Keeps the program for materials without a custom shader alive, and with it its pipelines.
    plain: Option<Arc<Program>>,
    /// The last few shaders that failed to compile. A material that is edited in each frame would otherwise be compiled
    /// again in each frame.
    broken: Vec<(MaterialWgsl, Error)>,
}

impl Programs {
    pub fn get(&mut self, material: &Material) -> Result<Arc<Program>> {
        let program = self.find(material)?;
        match &material.shader {
            Some(shader) if program.uses.picture_behind && !material.blend.get().is_blended() => {
                Err(shader
                    .error("`picture_behind` and `depth_behind` need a blended material; set its `blend` to `alpha`"))
            }
            _ => Ok(program),
        }
    }

    fn find(&mut self, material: &Material) -> Result<Arc<Program>> {
        const BROKEN_KEPT: usize = 16;

        let addition = MaterialWgsl::of(material);
        if let Some((_, error)) = self.broken.iter().find(|(broken, _)| *broken == addition) {
            return Err(error.clone());
        }
        let known = self.known.entry(addition).or_default();
        if let Some(program) = known.upgrade() {
            return Ok(program);
        }
        let program = Arc::new(Program::of(material).inspect_err(|error| {
            self.broken.insert(0, (MaterialWgsl::of(material), error.clone()));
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
