// White text on a dark, see-through panel.

@group(0) @binding(0) var ink: texture_2d<f32>;

@fragment
fn panel(in: Screen) -> @location(0) vec4f {
    let coverage = textureLoad(ink, vec2u(in.uv * vec2f(textureDimensions(ink))), 0).r;
    return vec4f(vec3f(coverage * coverage), mix(0.88, 1.0, coverage));
}
