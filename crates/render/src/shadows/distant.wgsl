// Upscales the map of distant foliage by four.
//
// Depths cannot be interpolated, so each texel picks one of the four coarse texels around it, in an ordered dither that
// follows bilinear weights. The shadow filter then averages them into a soft edge.

@group(0) @binding(0) var coarse: texture_depth_2d;

@fragment
fn enlarge(in: Screen) -> @builtin(frag_depth) f32 {
    let texel = vec2i(in.pixel.xy);
    // The four texels of a column use each horizontal offset once, in the order 0, 2, 1, 3. Rows do the same
    // vertically.
    let turn = texel.yx + 2 * texel;
    let offset = ((turn & vec2i(1)) << vec2u(1u)) | ((turn >> vec2u(1u)) & vec2i(1));
    let place = (texel + offset - 2 + ((texel >> vec2u(1u)) & vec2i(1))) >> vec2u(2u);
    return textureLoad(coarse, clamp(place, vec2i(0), vec2i(textureDimensions(coarse)) - 1), 0);
}
