// Packing a layer's four maps into one slice of each of two arrays. A map that is not given is white.

const HAS_COLOR = 1u;
const HAS_HEIGHT = 2u;
const HAS_NORMAL = 4u;
const GREEN_DOWN = 8u;

@group(0) @binding(0) var first: texture_2d<f32>;
@group(0) @binding(1) var second: texture_2d<f32>;
@group(0) @binding(2) var tiling: sampler;
@group(0) @binding(3) var<uniform> given: u32;

@fragment
fn colors(in: Screen) -> @location(0) vec4f {
    let color = textureSample(first, tiling, in.uv).rgb;
    let guessed = select(0.5, sqrt(dot(color, vec3f(0.3, 0.6, 0.1))), (given & HAS_COLOR) != 0u);
    return vec4f(color, select(guessed, textureSample(second, tiling, in.uv).r, (given & HAS_HEIGHT) != 0u));
}

// Stores the normal's X and Y with 127 as zero, so that a flat normal is exact.
@fragment
fn normals(in: Screen) -> @location(0) vec4f {
    let tilt = (textureSample(first, tiling, in.uv).xy * 2.0 - 1.0) * vec2f(1.0, select(1.0, -1.0, (given & GREEN_DOWN) != 0u));
    let stored = (tilt * f32((given & HAS_NORMAL) != 0u) + 1.0) * (127.0 / 255.0);
    return vec4f(stored, textureSample(second, tiling, in.uv).g, 1.0);
}
