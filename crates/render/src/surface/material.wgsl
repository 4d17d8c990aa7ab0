// From a point on a triangle to the surface there: maps, normal mapping and the material's own shader.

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

struct Surface {
    color: vec3f,
    alpha: f32,
    normal: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emissive: vec3f,
    translucency: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
}

fn time() -> f32 {
    return engine_view.time;
}

// One bit for each map that the material has.
override ENGINE_MAPS: u32 = 0u;

const MATERIAL_GREEN_DOWN = 1u;
const MATERIAL_USES_ALPHA = 2u;
const MATERIAL_ADDITIVE = 4u;
const MATERIAL_CULL_FRONT = 8u;
const MATERIAL_CULL_BACK = 16u;
const MATERIAL_CLOCKWISE = 32u;
const MATERIAL_CUTOUT = 64u;

struct MapPlacement {
    matrix: vec4f,
    offset: vec2f,
    uv_set: u32,
}

struct EngineMaterial {
    color: vec4f,
    emissive: vec3f,
    flags: u32,
    specular: vec3f,
    shininess: f32,
    ambient: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_strength: f32,
    occlusion_strength: f32,
    // Constant, slope and clamp; the shader applies them to wireframe only.
    depth_bias: vec3f,
    parameter_row: u32,
    // Its strength, its roughness, and the strength of its normal map.
    clearcoat: vec3f,
    @align(16) maps: array<MapPlacement, 8>,
}

@group(0) @binding(1) var<storage> engine_materials: array<EngineMaterial>;

@group(2) @binding(0) var engine_map_0: texture_2d<f32>;
@group(2) @binding(1) var engine_sampler_0: sampler;
@group(2) @binding(2) var engine_map_1: texture_2d<f32>;
@group(2) @binding(3) var engine_sampler_1: sampler;
@group(2) @binding(4) var engine_map_2: texture_2d<f32>;
@group(2) @binding(5) var engine_sampler_2: sampler;
@group(2) @binding(6) var engine_map_3: texture_2d<f32>;
@group(2) @binding(7) var engine_sampler_3: sampler;
@group(2) @binding(8) var engine_map_4: texture_2d<f32>;
@group(2) @binding(9) var engine_sampler_4: sampler;
@group(2) @binding(10) var engine_map_5: texture_2d<f32>;
@group(2) @binding(11) var engine_sampler_5: sampler;
@group(2) @binding(12) var engine_map_6: texture_2d<f32>;
@group(2) @binding(13) var engine_sampler_6: sampler;
@group(2) @binding(14) var engine_map_7: texture_2d<f32>;
@group(2) @binding(15) var engine_sampler_7: sampler;
@group(2) @binding(16) var<uniform> engine_parameters: array<array<vec4f, 16>, 64>;

fn material_has(material: u32, flag: u32) -> bool {
    return (engine_materials[material].flags & flag) != 0u;
}

fn unit_or(direction: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(direction, direction);
    return select(fallback, direction * inverseSqrt(squared), squared > 1e-36);
}

// The inverse transpose up to a positive factor: what normals are transformed by. Unlike the
// inverse, it exists for a matrix that flattens.
fn normal_matrix(axes: mat3x3f) -> mat3x3f {
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return cofactors * select(1.0, -1.0, determinant(axes) < 0.0);
}

// For the vertex stage, where it is cheaper. It also has to be there: Mesa's software driver gives
// zeros for storage reads just outside a triangle, which would spoil the coordinates' derivatives.
fn map_uv(material: u32, map: u32, uvs: vec4f) -> vec2f {
    if ((ENGINE_MAPS >> map) & 1u) == 0u {
        return vec2f(0.0);
    }
    let placement = engine_materials[material].maps[map];
    let uv = select(uvs.xy, uvs.zw, placement.uv_set == 1u);
    return mat2x2f(placement.matrix.xy, placement.matrix.zw) * uv + placement.offset;
}

fn mapped_normal(material: u32, point: Point, map: u32, stored: vec3f, strength: f32) -> vec3f {
    var texel = stored * 2.0 - 1.0;
    // A map of two channels has no blue.
    texel.z = select(texel.z, sqrt(saturate(1.0 - dot(texel.xy, texel.xy))), stored.z == 0.0);
    // As a slope along u and v, which points down the image. A map that is turned or mirrored on
    // the mesh has its slopes turned with it, by the transpose.
    let slope = texel.xy * vec2f(1.0, select(-1.0, 1.0, material_has(material, MATERIAL_GREEN_DOWN)));
    let matrix = engine_materials[material].maps[map].matrix;
    let turned = unit_or(vec3f(slope * mat2x2f(matrix.xy, matrix.zw), 0.0), vec3f(0.0)).xy * length(slope);
    let tilt = turned * strength;
    return unit_or(point.tangent * tilt.x - point.bitangent * tilt.y + point.normal * texel.z, point.normal);
}

// The two factors of the base alpha: the colour map's, and all others.
var<private> engine_opacity: vec2f;

fn material_surface(material: u32, point: Point, uvs: array<vec2f, 8>, parameter_row: u32) -> Surface {
    let row = &engine_materials[material];
    var color = (*row).color * point.color;
    var base = Surface(vec3f(0.0), 0.0, point.normal, (*row).metallic, (*row).roughness, 1.0, (*row).emissive, 0.0, (*row).clearcoat.x, (*row).clearcoat.y, point.normal);
    if (ENGINE_MAPS & 1u) != 0u {
        let texel = textureSample(engine_map_0, engine_sampler_0, uvs[0]);
        engine_opacity = vec2f(texel.a, color.a);
        color *= texel;
    }
    if (ENGINE_MAPS & 2u) != 0u {
        let texel = textureSample(engine_map_1, engine_sampler_1, uvs[1]);
        base.metallic *= texel.b;
        base.roughness *= texel.g;
    }
    if (ENGINE_MAPS & 4u) != 0u {
        base.normal = mapped_normal(material, point, 2u, textureSample(engine_map_2, engine_sampler_2, uvs[2]).xyz, (*row).normal_strength);
    }
    if (ENGINE_MAPS & 8u) != 0u {
        let open = textureSample(engine_map_3, engine_sampler_3, uvs[3]).r;
        base.occlusion = mix(1.0, open, (*row).occlusion_strength);
    }
    if (ENGINE_MAPS & 16u) != 0u {
        base.emissive *= textureSample(engine_map_4, engine_sampler_4, uvs[4]).rgb;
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
