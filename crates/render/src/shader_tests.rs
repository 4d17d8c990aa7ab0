//! Every shader is valid and translates for Direct3D and Metal. No GPU is needed.

use naga::back::{PipelineConstants, hlsl, msl, pipeline_constants};
use naga::valid::ModuleInfo;
use orogen_scene::{Color, Material, Shader, Texture};
use rayon::prelude::*;

use crate::surface::{BuiltIn, CAPABILITIES, Geometry, Program};
use crate::{cull, deferred, draw, environment, gpu, lighting, particles, post, scene, shadows};

/// Translates a shader with each set of constants, and returns how many entry points it has.
fn translate(name: &str, source: &str, variants: &[PipelineConstants]) -> usize {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), CAPABILITIES)
        .validate(&module)
        .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    // A fourth uniform buffer trips a bug in Mesa's software driver. `Layouts::new` keeps the surface shader clear of
    // it.
    for (entry, point) in module.entry_points.iter().enumerate().filter(|_| name != "surface") {
        let used =
            module.global_variables.iter().filter(|(global, _)| !info.get_entry_point(entry)[*global].is_empty());
        let uniforms = used.filter(|(_, global)| global.space == naga::AddressSpace::Uniform).count();
        assert!(uniforms < 4, "{name}'s {} has a fourth uniform buffer", point.name);
    }
    variants.par_iter().for_each(|constants| translate_variant(name, &module, &info, constants));
    module.entry_points.len()
}

fn translate_variant(name: &str, module: &naga::Module, info: &ModuleInfo, constants: &PipelineConstants) {
    let (module, info) = pipeline_constants::process_overrides(module, info, None, constants).unwrap();

    let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), hlsl::PipelineOptions::default());
    let for_direct3d =
        hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap().entry_point_names;
    let options = msl::Options { lang_version: (2, 4), ..Default::default() };
    let (_, for_metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    for entry in for_direct3d {
        assert!(text.contains(&entry.unwrap()), "{name} lost an entry point in HLSL");
    }
    assert_eq!(for_metal.entry_point_names.iter().flatten().count(), module.entry_points.len(), "{name} in MSL");
}

#[test]
fn every_pass_translates() {
    let passes = [
        &gpu::SCATTER,
        &gpu::BLIT,
        &cull::CULL,
        &cull::REDUCE,
        &cull::CULL_SCATTER,
        &cull::CULL_BOXES,
        &draw::BAKE,
        &draw::LINES,
        &deferred::CLASSIFY,
        &deferred::TERRAIN,
        &deferred::CARDS,
        &deferred::MERGE_CARDS,
        &deferred::LIGHT,
        &deferred::DECALS,
        &deferred::BACKGROUND,
        &scene::PACK,
        &lighting::CLUSTERS,
        &crate::targets::COPY_DEPTH,
        &crate::indirect::SHELTER,
        &crate::weather::VOLUMES,
        &crate::weather::NOISE,
        &crate::weather::PRECIPITATION,
        &post::exposure::EXPOSURE,
        &post::lens::LENS,
        &crate::indirect::PATHS,
        &shadows::CLEAR,
        &shadows::ENLARGE,
        &shadows::RESTORE,
        &environment::ATMOSPHERE,
        &environment::PROBE,
        &environment::BACKGROUND,
        &particles::SIMULATE,
        &particles::SORT,
        &particles::SPECKS,
        &particles::SHADE,
        &particles::DRAW,
        &post::bloom::BLOOM,
        &post::capture::CAPTURE,
        &post::taa::TAA,
        &post::output::FXAA,
        &lighting::occlusion::OCCLUSION,
        &post::output::OUTPUT,
        &post::hud::HUD,
    ];
    for wgsl in passes {
        assert!(translate(wgsl.name, &wgsl.parts.concat(), &[PipelineConstants::default()]) > 0);
    }
}

/// The surface shader's constants. Each argument is a set of bits.
fn variant(maps: u16, features: u16, switches: u16) -> PipelineConstants {
    let flags = ["MASKED", "WIRE", "PHONG", "POSED", "CLEARCOAT", "UNLIT", "BLENDED"];
    let flags = flags.into_iter().enumerate().map(|(bit, name)| (name, switches >> bit & 1));
    let numbers = [("MAPS", maps), ("FEATURES", features), ("SAMPLES", 1 + 3 * (switches >> 7))];
    let flags = flags.chain([("MOTION", maps & 1), ("FADES", maps >> 1 & 1)]);
    flags.chain(numbers).map(|(name, value)| (format!("ENGINE_{name}"), value.into())).collect()
}

fn entry_points(geometry: Geometry) -> usize {
    10 + usize::from(geometry == Geometry::Terrain)
}

/// There are too many combinations to try, so each of the 256 sets of maps is paired with one of the 256 sets of
/// switches, and on each geometry with one of the 512 sets of features. Multiplying by an odd number permutes the
/// sets, so none is left out.
#[test]
fn the_surface_shader_translates_with_every_set_of_maps_of_features_and_of_switches() {
    let program = Program::of(&Material::default()).unwrap();
    for (geometry, numbers) in [(Geometry::Mesh, 0..256), (Geometry::Terrain, 256..512)] {
        let variants: Vec<_> = numbers.map(|it| variant(it % 256, it * 91 % 512, it * 107 % 256)).collect();
        assert_eq!(translate("surface", &program.source(geometry, true), &variants), entry_points(geometry));
    }
}

#[test]
fn custom_and_built_in_surfaces_translate_with_each_switch_on_and_off() {
    let source = "
        fn vertex(in: Vertex) -> Vertex {
            var out = in;
            out.position.y += sin(time()) * sample_waves_level(in.uv, 0.0).r;
            return out;
        }
        fn surface(point: Point, base: Surface) -> Surface {
            var out = base;
            out.color = parameters.tint * sample_waves(point.uv).rgb;
            return out;
        }";
    let mut custom = Material::default().with_shader(Shader::new(source)).with_parameter("tint", Color::RED);
    custom.textures.insert("waves".into(), Texture::target(1, 1).into());

    for (program, geometries, maps) in [
        (Program::of(&custom).unwrap(), &[Geometry::Mesh, Geometry::Terrain][..], [0, 255]),
        (Program::built_in(BuiltIn::Layers), &[Geometry::Terrain], [0; 2]),
        (Program::built_in(BuiltIn::Impostor), &[Geometry::Mesh], [1; 2]),
        (Program::built_in(BuiltIn::Water), &[Geometry::Mesh], [0; 2]),
    ] {
        let variants = [(0, 0), (1, 0x55), (0, 0xaa), (1, 0xff)].map(|(it, bits)| variant(maps[it], !bits, bits));
        for &geometry in geometries {
            assert_eq!(translate("surface", &program.source(geometry, true), &variants), entry_points(geometry));
        }
    }
}

#[test]
fn modules_import_only_from_those_declared_before_them() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let modules = include_str!("lib.rs").lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    let modules: Vec<_> = modules.collect();
    let mut imports = 0;
    for file in walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        let owner = file.strip_prefix(&root).unwrap().with_extension("");
        let rank = modules.iter().position(|module| owner.starts_with(module));
        let Some(rank) = rank.filter(|_| file.extension().is_some_and(|it| it == "rs")) else { continue };
        for line in std::fs::read_to_string(&file).unwrap().lines() {
            let Some(path) = line.strip_prefix("use crate::").filter(|_| modules[rank] != "shader_tests") else {
                continue;
            };
            let imported = path.split([':', ';']).next().unwrap();
            assert!(modules[..=rank].contains(&imported), "{} has `{line}`", file.display());
            imports += 1;
        }
    }
    assert!(imports > 100);
}
