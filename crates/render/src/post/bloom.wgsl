// Bloom by a chain of half-size blurs (Bjørge, "Bandwidth-Efficient Rendering", 2015).

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

fn tap(uv: vec2f, texels: vec2f) -> vec3f {
    return textureSampleLevel(source, bilinear, uv + texels / vec2f(textureDimensions(source)), 0.0).rgb;
}

fn diagonal(index: u32) -> vec2f {
    return vec2f(vec2u(index & 1u, index >> 1u)) * 2.0 - 1.0;
}

// Only what is brighter than white glows, so an ordinary picture stays exactly as it is. The cap
// keeps a one-pixel glint from flashing across the screen.
@fragment
fn extract(in: Screen) -> @location(0) vec4f {
    var sum = vec3f(0.0);
    for (var i = 0u; i < 4u; i++) {
        let light = tap(in.uv, diagonal(i));
        let peak = max(max(light.r, light.g), light.b);
        sum += light * clamp(peak - 1.0, 0.0, 60.0) / max(peak, 1.0);
    }
    return vec4f(sum / 4.0, 1.0);
}

@fragment
fn shrink(in: Screen) -> @location(0) vec4f {
    var sum = 4.0 * tap(in.uv, vec2f(0.0));
    for (var i = 0u; i < 4u; i++) {
        sum += tap(in.uv, diagonal(i) * 1.5);
    }
    return vec4f(sum / 8.0, 1.0);
}

// Blended by its alpha into the level above, so the whole chain keeps the light's energy.
@fragment
fn spread(in: Screen) -> @location(0) vec4f {
    var sum = vec3f(0.0);
    for (var i = 0u; i < 4u; i++) {
        let corner = diagonal(i);
        sum += 2.0 * tap(in.uv, corner * 0.6) + tap(in.uv, (corner + vec2f(corner.y, -corner.x)) * 0.6);
    }
    return vec4f(sum / 12.0, 0.7);
}
