// The bindings of image filter kernels, which read one texture and write another.

@group(0) @binding(8) var source: texture_2d<f32>;
@group(0) @binding(9) var bilinear: sampler;
@group(0) @binding(10) var output: texture_storage_2d<rgba16float, write>;

fn output_uv(texel: vec3u) -> vec2f {
    return (vec2f(texel.xy) + 0.5) / vec2f(textureDimensions(output));
}

fn store_output(texel: vec3u, color: vec4f) {
    if all(texel.xy < textureDimensions(output)) {
        textureStore(output, texel.xy, color);
    }
}
