// Enlarging the map of distant foliage four times.
//
// Depths cannot be blended, so each texel takes one of the four coarse ones around it, in an ordered dither with the
// shares of a bilinear filter. The shadow's own filter then averages them into a soft edge.

@group(0) @binding(0) var coarse: texture_depth_2d;

@fragment
fn enlarge(in: Screen) -> @builtin(frag_depth) f32 {
    let texel = vec2i(in.pixel.xy);
    // Four texels in a column have each offset across once, in the order 0, 2, 1, 3. The same goes for a row.
    let turn = texel.yx + 2 * texel;
    let offset = ((turn & vec2i(1)) << vec2u(1u)) | ((turn >> vec2u(1u)) & vec2i(1));
    let place = (texel + offset - 2 + ((texel >> vec2u(1u)) & vec2i(1))) >> vec2u(2u);
    return textureLoad(coarse, clamp(place, vec2i(0), vec2i(textureDimensions(coarse)) - 1), 0);
}
