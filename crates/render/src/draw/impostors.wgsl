// Converts rendered albedo or normals to the top mip level of an impostor's texture.

@group(0) @binding(0) var measured: texture_2d<f32>;

@fragment
fn colors(in: Screen) -> @location(0) vec4f {
    return textureLoad(measured, vec2u(in.pixel.xy), 0);
}

@fragment
fn normals(in: Screen) -> @location(0) vec4f {
    let texel = textureLoad(measured, vec2u(in.pixel.xy), 0);
    return 0.5 * (texel + texel.a);
}
