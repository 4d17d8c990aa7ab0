//! Every shader, in every variant, is valid and translates for Direct3D and Metal. No GPU is needed.

use naga::back::{PipelineConstants, hlsl, msl, pipeline_constants};
use orogen_scene::{Color, Material, Shader, Texture};

use crate::surface::{BuiltIn, CAPABILITIES, Geometry, Program};
use crate::{cull, environment, gpu, lighting, particles, post, scatter, scene, shadows};

/// Returns how many entry points there are.
fn translate(name: &str, source: &str, constants: &PipelineConstants) -> usize {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), CAPABILITIES)
        .validate(&module)
        .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    // See `Layouts::new`, which keeps the surface shader clear of the same fault.
    for (entry, point) in module.entry_points.iter().enumerate().filter(|_| name != "surface") {
        let used =
            module.global_variables.iter().filter(|(global, _)| !info.get_entry_point(entry)[*global].is_empty());
        let uniforms = used.filter(|(_, global)| global.space == naga::AddressSpace::Uniform).count();
        assert!(uniforms < 4, "{name}'s {} has a fourth uniform buffer", point.name);
    }
    let (module, info) = pipeline_constants::process_overrides(&module, &info, None, constants).unwrap();

    let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), hlsl::PipelineOptions::default());
    let for_direct3d =
        hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap().entry_point_names;
    let options = msl::Options { lang_version: (2, 4), ..Default::default() };
    let (_, for_metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    for entry in for_direct3d {
        assert!(text.contains(&entry.unwrap()), "{name} lost an entry point in HLSL");
    }
    assert_eq!(for_metal.entry_point_names.iter().flatten().count(), module.entry_points.len(), "{name} in MSL");
    module.entry_points.len()
}

#[test]
fn every_pass_translates() {
    let passes = [
        &gpu::SCATTER,
        &gpu::BLIT,
        &cull::CULL,
        &cull::REDUCE,
        &scatter::CULL,
        &scatter::BAKE,
        &scene::PACK,
        &lighting::CLUSTERS,
        &shadows::CLEAR,
        &environment::ATMOSPHERE,
        &environment::PROBE,
        &environment::BACKGROUND,
        &particles::SIMULATE,
        &particles::SORT,
        &particles::DRAW,
        &post::bloom::BLOOM,
        &post::lines::LINES,
        &post::occlusion::OCCLUSION,
        &post::output::OUTPUT,
        &post::hud::HUD,
    ];
    for wgsl in passes {
        assert!(translate(wgsl.name, &wgsl.parts.concat(), &PipelineConstants::default()) > 0);
    }
}

#[test]
fn every_surface_variant_translates() {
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

    // The engine's own shader with every set of maps and of features; additions with none and with all.
    let every_set: Vec<u8> = (0..32).collect();
    let both = [Geometry::Mesh, Geometry::Terrain];
    for (program, geometries, map_sets) in [
        (Program::of(&Material::default()).unwrap(), &both[..], &every_set[..]),
        (Program::of(&custom).unwrap(), &both, &[0, 255]),
        (Program::built_in(BuiltIn::Layers), &[Geometry::Terrain], &[0]),
        (Program::built_in(BuiltIn::Impostor), &[Geometry::Mesh], &[1]),
        (Program::built_in(BuiltIn::Water), &[Geometry::Mesh], &[0]),
    ] {
        for &geometry in geometries {
            for (&maps, switches) in map_sets.iter().flat_map(|maps| (0..4).map(move |switches| (maps, switches))) {
                let constants = [
                    ("ENGINE_MAPS", maps),
                    ("ENGINE_MASKED", switches & 1),
                    ("ENGINE_WIRE", switches >> 1),
                    ("ENGINE_FEATURES", 255 - maps % 32 * 7),
                    ("ENGINE_PHONG", maps >> 2 & 1),
                    ("ENGINE_POSED", maps & 1),
                    ("ENGINE_CLEARCOAT", maps >> 1 & 1),
                    ("ENGINE_UNLIT", switches >> 1 & maps),
                    ("ENGINE_SAMPLES", 1 + 3 * (switches & 1)),
                ];
                let constants = constants.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect();
                assert_eq!(translate("surface", &program.source(geometry), &constants), 7);
            }
        }
    }
}
