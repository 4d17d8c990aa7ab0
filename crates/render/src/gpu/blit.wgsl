// Downsamples one mip level into the next.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;
// The alpha cutoff. It is negative if the source's alpha already holds coverage.
@group(0) @binding(2) var<uniform> cutoff: f32;

// Reads one of four taps. If the source's sides are even, each tap is one texel. If they are odd, the taps are bilinear
// blends that cover the whole footprint, where a single tap would skip texels.
fn below(uv: vec2f, tap: u32) -> vec4f {
    let quarter = 0.25 / vec2f(max(textureDimensions(source) / 2u, vec2u(1u)));
    return textureSampleLevel(source, bilinear, uv + (vec2f(vec2u(tap & 1u, tap >> 1u)) * 2.0 - 1.0) * quarter, 0.0);
}

@fragment
fn shrink(in: Screen) -> @location(0) vec4f {
    return (below(in.uv, 0u) + below(in.uv, 1u) + below(in.uv, 2u) + below(in.uv, 3u)) * 0.25;
}

@fragment
fn shrink_cutout(in: Screen) -> @location(0) vec4f {
    const LEAST = 1e-4;

    var sum = vec4f(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        let texel = below(in.uv, tap);
        sum += vec4f(texel.rgb, 1.0) * (select(texel.a, step(cutoff, texel.a), cutoff >= 0.0) + LEAST);
    }
    return vec4f(sum.rgb / sum.a, sum.a * 0.25 - LEAST);
}
