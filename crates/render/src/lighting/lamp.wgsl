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

// The side of a screen tile is given with the masks; the depth slices are these many.
const DEPTH_SLICES = 256u;
