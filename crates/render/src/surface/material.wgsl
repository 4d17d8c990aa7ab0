// Evaluates a material at a point: its maps, normal mapping and its custom shader.

// What a material's shader sees. docs/custom-materials.md describes the fields.
struct Vertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    uv2: vec2f,
    color: vec4f,
    origin: vec3f,
}

struct Point {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
    bitangent: vec3f,
    uv: vec2f,
    uv2: vec2f,
    color: vec4f,
    to_eye: vec3f,
    elevation: f32,
    side: f32,
}

// A vertex shader runs again for the previous frame, to give motion vectors.
var<private> engine_seconds_ago: f32;

fn time() -> f32 {
    return engine_view.time - engine_seconds_ago;
}

// One bit for each map that the material has.
override ENGINE_MAPS: u32 = 0u;

// The second half of a page holds the previous frame's values.
const ENGINE_PARAMETER_ROWS = 64u;
@group(2) @binding(16) var<uniform> engine_parameters: array<array<vec4f, 16>, 2u * ENGINE_PARAMETER_ROWS>;

// Gives the material's shader the time and the parameters of this frame or of the previous one.
fn engine_set_frame(material: u32, is_previous: bool) {
    engine_seconds_ago = select(0.0, engine_view.delta_time, is_previous);
    load_parameters(engine_materials[material].parameter_row + select(0u, ENGINE_PARAMETER_ROWS, is_previous));
}

// Returns a map's texture coordinates. Call it in the vertex stage, where it is cheaper. It also must run there: Mesa's
// software driver reads storage as zero just outside a triangle, which would spoil the coordinates' derivatives.
fn map_uv(material: u32, map: u32, uvs: vec4f) -> vec2f {
    if ((ENGINE_MAPS >> map) & 1u) == 0u {
        return vec2f(0.0);
    }
    let placement = engine_materials[material].maps[map];
    let uv = select(uvs.xy, uvs.zw, placement.uv_set == 1u);
    return mat2x2f(placement.matrix.xy, placement.matrix.zw) * uv + placement.offset;
}

fn mapped_normal(material: u32, point: Point, map: u32, stored: vec3f, strength: f32) -> vec3f {
    return engine_tilted(material, mat3x3f(point.tangent, point.bitangent, point.normal), map, stored, strength);
}

// The two factors of the base alpha: the colour map's alpha, and the product of all the others.
var<private> engine_opacity: vec2f;

fn material_surface(material: u32, point: Point, uvs: array<vec2f, 8>, parameter_row: u32) -> Surface {
    let row = &engine_materials[material];
    var color = (*row).color * point.color;
    var base = Surface(vec3f(0.0), 0.0, point.normal, (*row).metallic, (*row).roughness, 1.0, (*row).emissive, (*row).translucency, (*row).clearcoat.x, (*row).clearcoat.y, point.normal);
    if (ENGINE_MAPS & 1u) != 0u {
        let texel = textureSampleBias(engine_map_0, engine_sampler_0, uvs[0], engine_view.mip_bias);
        engine_opacity = vec2f(texel.a, color.a);
        color *= texel;
    }
    if (ENGINE_MAPS & 2u) != 0u {
        let texel = textureSampleBias(engine_map_1, engine_sampler_1, uvs[1], engine_view.mip_bias);
        base.metallic *= texel.b;
        base.roughness *= texel.g;
    }
    if (ENGINE_MAPS & 4u) != 0u {
        base.normal = mapped_normal(material, point, 2u, textureSampleBias(engine_map_2, engine_sampler_2, uvs[2], engine_view.mip_bias).xyz, (*row).normal_strength);
    }
    if (ENGINE_MAPS & 8u) != 0u {
        let open = textureSampleBias(engine_map_3, engine_sampler_3, uvs[3], engine_view.mip_bias).r;
        base.occlusion = mix(1.0, open, (*row).occlusion_strength);
    }
    if (ENGINE_MAPS & 16u) != 0u {
        base.emissive *= textureSampleBias(engine_map_4, engine_sampler_4, uvs[4], engine_view.mip_bias).rgb;
    }
    clearcoat_maps(material, point, uvs, &base);
    base.color = color.rgb;
    base.alpha = color.a;

    load_parameters(parameter_row);
    var out = surface(point, base);
    if ENGINE_OWN_SURFACE {
        out.normal = unit_or(out.normal, point.normal);
    }
    return out;
}
