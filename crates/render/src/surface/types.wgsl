// The table of materials, and the surface that a material gives at one point.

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
    translucency: f32,
    @align(16) maps: array<MapPlacement, 8>,
}

@group(0) @binding(1) var<storage> engine_materials: array<EngineMaterial>;

fn material_has(material: u32, flag: u32) -> bool {
    return (engine_materials[material].flags & flag) != 0u;
}

fn unit_or(direction: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(direction, direction);
    return select(fallback, direction * inverseSqrt(squared), squared > 1e-36);
}

// The normal that a texel of a normal map gives. `frame` holds the tangent, the bitangent and the normal.
fn engine_tilted(material: u32, frame: mat3x3f, map: u32, stored: vec3f, strength: f32) -> vec3f {
    var texel = stored * 2.0 - 1.0;
    // A map of two channels has no blue.
    texel.z = select(texel.z, sqrt(saturate(1.0 - dot(texel.xy, texel.xy))), stored.z == 0.0);
    // Treat the texel as a slope along u and v, where v points down the image. If the map is rotated or mirrored on the
    // mesh, the transpose of its matrix turns the slope with it.
    let slope = texel.xy * vec2f(1.0, select(-1.0, 1.0, material_has(material, MATERIAL_GREEN_DOWN)));
    let matrix = engine_materials[material].maps[map].matrix;
    let turned = unit_or(vec3f(slope * mat2x2f(matrix.xy, matrix.zw), 0.0), vec3f(0.0)).xy * length(slope);
    let tilt = turned * strength;
    return unit_or(frame * vec3f(tilt.x, -tilt.y, texel.z), frame[2]);
}

// Returns the matrix that transforms normals: the inverse transpose, up to a positive factor. Unlike the inverse, it
// exists for a singular matrix.
fn normal_matrix(axes: mat3x3f) -> mat3x3f {
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return cofactors * select(1.0, -1.0, determinant(axes) < 0.0);
}

override ENGINE_CLEARCOAT: bool = false;
