// The random numbers of hashed alpha testing; see `cutout.wgsl`.

// A hash that is anchored to the texture, and constant over cells of 2^level texels.
fn engine_cutout_hash(texel: vec2f, level: f32, salt: u32) -> u32 {
    let cell = bitcast<vec2u>(vec2i(floor(texel * exp2(-level))));
    var bits = (cell.x * 0x8da6b343u) ^ (cell.y * 0xd8163841u) ^ (salt * 0xcb1ab31fu);
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
}

// Returns the offset to add to a coverage before it is rounded down. `far` is the fraction of the coverage that comes
// from mipmaps.
fn engine_cutout_rounding(hash: u32, far: f32) -> f32 {
    return mix(0.5, fract(f32(hash >> 8u) / 16777216.0 + engine_view.noise), far);
}

// Whether a pixel belongs to an instance's side of a cross-fade. `fade` is that of `EngineInstance`.
fn engine_is_faded_in(pixel: vec2f, fade: vec2f) -> bool {
    let dither = fract(engine_dither(pixel) + engine_view.noise);
    return dither >= fade.x && dither < fade.y;
}
