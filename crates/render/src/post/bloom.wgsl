// Bloom by a chain of half-size blurs (Bjørge, "Bandwidth-Efficient Rendering", 2015).

// When upsampling, the level of the same size from the downsampling chain.
@group(0) @binding(0) var sharper: texture_2d<f32>;

fn tap(uv: vec2f, texels: vec2f) -> vec3f {
    return textureSampleLevel(source, bilinear, uv + texels / vec2f(textureDimensions(source)), 0.0).rgb;
}

fn diagonal(index: u32) -> vec2f {
    return vec2f(vec2u(index & 1u, index >> 1u)) * 2.0 - 1.0;
}

// Only what is brighter than white glows, so an ordinary picture stays exactly as it is. The cap
// keeps a one-pixel glint from flashing across the screen.
@compute @workgroup_size(8, 8)
fn extract_bloom(@builtin(global_invocation_id) texel: vec3u) {
    let uv = output_uv(texel);
    var sum = vec3f(0.0);
    for (var i = 0u; i < 4u; i++) {
        let light = tap(uv, diagonal(i));
        let peak = max(max(light.r, light.g), light.b);
        sum += light * clamp(peak - 1.0, 0.0, 60.0) / max(peak, 1.0);
    }
    store_output(texel, vec4f(sum / 4.0, 1.0));
}

@compute @workgroup_size(8, 8)
fn shrink_bloom(@builtin(global_invocation_id) texel: vec3u) {
    let uv = output_uv(texel);
    var sum = 4.0 * tap(uv, vec2f(0.0));
    for (var i = 0u; i < 4u; i++) {
        sum += tap(uv, diagonal(i) * 1.5);
    }
    store_output(texel, vec4f(sum / 8.0, 1.0));
}

// Upsamples. Levels are mixed rather than added, so the whole chain conserves energy.
@compute @workgroup_size(8, 8)
fn spread_bloom(@builtin(global_invocation_id) texel: vec3u) {
    let uv = output_uv(texel);
    var sum = vec3f(0.0);
    for (var i = 0u; i < 4u; i++) {
        let corner = diagonal(i);
        sum += 2.0 * tap(uv, corner * 0.6) + tap(uv, (corner + vec2f(corner.y, -corner.x)) * 0.6);
    }
    store_output(texel, vec4f(mix(textureSampleLevel(sharper, bilinear, uv, 0.0).rgb, sum / 12.0, 0.7), 1.0));
}
