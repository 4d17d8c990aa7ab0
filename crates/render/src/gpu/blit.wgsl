// One mip level from the one before.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

// With even sides the four taps are the four texels below. With odd sides they are blends that
// still cover the whole footprint, where a single tap would skip texels.
@fragment
fn shrink(in: Screen) -> @location(0) vec4f {
    let quarter = 0.25 / vec2f(max(textureDimensions(source) / 2u, vec2u(1u)));
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        let side = vec2f(vec2u(tap & 1u, tap >> 1u)) * 2.0 - 1.0;
        sum += textureSampleLevel(source, bilinear, in.uv + side * quarter, 0.0);
    }
    return sum * 0.25;
}
