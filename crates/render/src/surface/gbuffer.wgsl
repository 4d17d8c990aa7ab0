// The G-buffer: 128 bits of surface for each pixel.
//
// | Word | Low half                     | High half                           |
// | x    | red, and bit 0 of the kind   | green, and bit 1 of the kind        |
// | y    | blue, and bit 2 of the kind  | translucency (6), roughness (10)    |
// | z    | the shading normal, octahedral                                     |
// | w    | the triangle's normal        | occlusion (7), metallic (9)         |
//
// Colours are half floats, whose sign bits hold the kind. Phong has no roughness or metallic, and keeps its row of
// the material table in their bits. Fractions are scaled so that multiples of 0.05 are exact. Emitted light has a
// target of its own, which is read only where the kind says so. A translucency of 63 stands for 0 on a mesh that bends.

const GBUFFER_EMPTY = 0u;
const GBUFFER_PBR = 1u;
const GBUFFER_PHONG = 2u;
// Its colour is already multiplied by the exposure.
const GBUFFER_UNLIT = 3u;
// A flag on the PBR and Phong kinds. On its own, the bit marks terrain whose layers are not blended yet.
const GBUFFER_EMISSIVE = 4u;
const GBUFFER_TERRAIN = 4u;

// Octahedral encoding: maps a direction of any length to a point in a square (Cigolle and others, "A Survey of
// Efficient Representations for Independent Unit Vectors", 2014).
fn engine_to_octahedral(direction: vec3f) -> vec2f {
    let on_diamond = direction.xz / max(dot(abs(direction), vec3f(1.0)), 1e-30);
    let folded = (1.0 - abs(on_diamond.yx)) * select(vec2f(-1.0), vec2f(1.0), on_diamond >= vec2f(0.0));
    return select(on_diamond, folded, direction.y < 0.0);
}

fn engine_from_octahedral(point: vec2f) -> vec3f {
    let y = 1.0 - abs(point.x) - abs(point.y);
    let unfolded = point + select(vec2f(1.0), vec2f(-1.0), point >= vec2f(0.0)) * saturate(-y);
    return normalize(vec3f(unfolded.x, y, unfolded.y));
}

fn gbuffer_kind(texel: vec4u) -> u32 {
    return ((texel.x >> 15u) & 1u) | ((texel.x >> 30u) & 2u) | ((texel.y >> 13u) & 4u);
}

const GBUFFER_BENDS = 63u << 16u;

// Translucent leaves and deformed meshes receive no decals.
fn gbuffer_takes_decals(texel: vec4u) -> bool {
    return (texel.y & GBUFFER_BENDS) == 0u;
}

fn pack_gbuffer(kind: u32, at: Surface, material: u32, plane: vec3f) -> vec4u {
    let color = clamp(at.color, vec3f(0.0), vec3f(65000.0));
    let fractions = saturate(vec4f(at.translucency, at.roughness, at.occlusion, at.metallic));
    let steps = vec4u(fractions * vec4f(60.0, 1000.0, 120.0, 500.0) + 0.5);
    let own = select(steps.yw, vec2u(material & 1023u, material >> 10u), kind == GBUFFER_PHONG);
    let emits = select(0u, 0x8000u, any(at.emissive != vec3f(0.0)));
    return vec4u(
        (pack2x16float(color.rg) & 0x7fff7fffu) | ((kind & 1u) << 15u) | ((kind & 2u) << 30u),
        (pack2x16float(vec2f(color.b, 0.0)) & 0x7fffu) | emits | (steps.x << 16u) | (own.x << 22u),
        pack2x16snorm(engine_to_octahedral(at.normal)),
        pack4x8snorm(vec4f(engine_to_octahedral(plane), 0.0, 0.0)) | (steps.z << 16u) | (own.y << 23u),
    );
}

struct EngineStoredSurface {
    surface: Surface,
    plane: vec3f,
    // The row of the material table, for Phong only.
    material: u32,
}

fn unpack_gbuffer(texel: vec4u) -> EngineStoredSurface {
    let steps = vec4u(((texel.y >> 16u) & 63u) % 63u, texel.y >> 22u, (texel.w >> 16u) & 127u, texel.w >> 23u);
    let fractions = vec4f(steps) * (1.0 / vec4f(60.0, 1000.0, 120.0, 500.0));
    let color = vec3f(unpack2x16float(texel.x & 0x7fff7fffu), unpack2x16float(texel.y & 0x7fffu).x);
    let normal = engine_from_octahedral(unpack2x16snorm(texel.z));
    let at = Surface(color, 1.0, normal, fractions.w, fractions.y, fractions.z, vec3f(0.0), fractions.x, 0.0, 0.0, normal);
    return EngineStoredSurface(at, engine_from_octahedral(unpack4x8snorm(texel.w).xy), steps.y | (steps.w << 10u));
}

// A pixel of terrain with layers. `deferred/terrain.wgsl` turns it into an ordinary surface.
struct EngineStoredGround {
    // The terrain's index in the view, and the row in that terrain's patch list.
    terrain: u32,
    patch_row: u32,
    // How far its slopes have morphed towards the next level's.
    coarseness: f32,
    // In the terrain's own space.
    normal: vec3f,
    plane: vec3f,
}

fn pack_ground(at: EngineStoredGround) -> vec4u {
    let normals = vec2u(pack2x16snorm(engine_to_octahedral(at.normal)), pack2x16snorm(engine_to_octahedral(at.plane)));
    return vec4u((at.terrain & 0x7fffu) | (u32(at.coarseness * 255.0) << 16u), 0x8000u | (at.patch_row << 16u), normals);
}

fn unpack_ground(texel: vec4u) -> EngineStoredGround {
    return EngineStoredGround(texel.x & 0x7fffu, texel.y >> 16u, f32(texel.x >> 16u) / 255.0, engine_from_octahedral(unpack2x16snorm(texel.z)), engine_from_octahedral(unpack2x16snorm(texel.w)));
}
