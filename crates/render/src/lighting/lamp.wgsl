// A point or spot light.

struct EngineLamp {
    position: vec3f,
    range: f32,
    // Candela.
    color: vec3f,
    classic_falloff: u32,
    direction: vec3f,
    // Below -1 for a point light.
    cos_outer: f32,
    cone_scale: f32,
    // The side of its shadow tiles in texels, or 0 for no shadow.
    shadow_size: u32,
    // Each tile's corner in the atlas, as two 16-bit numbers.
    shadow_tiles: array<u32, 6>,
}

// A cone this narrow has one shadow tile, and any other lamp has six.
fn lamp_is_narrow(cos_outer: f32) -> bool {
    return cos_outer > 0.5;
}

// The number of depth slices.
const DEPTH_SLICES = 256u;

// The part of a lamp that shading reads most, prepared for one view.
struct EngineSeenLamp {
    // Its position relative to the eye, and the inverse square of its range.
    reach: vec4f,
    color: vec3f,
    // Its row in the lamp table, with the LAMP_* flags in the top bits.
    row: u32,
}

const LAMP_ROW = 0x1fffffffu;
const LAMP_CLASSIC = 0x20000000u;
const LAMP_SPOT = 0x40000000u;
const LAMP_SHADOWED = 0x80000000u;

struct EngineLampOrder {
    // The first lamp that touches each slice, and the one after the last.
    slices: array<vec2u, DEPTH_SLICES>,
    // The visible lamps, nearest first.
    lamps: array<EngineSeenLamp>,
}
