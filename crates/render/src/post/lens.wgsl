// Depth of field and motion blur. Both are gather filters: a pixel collects light from the pixels whose blur would
// reach it.

// The focus distance, the blur at infinity as a fraction of the screen's height, and the fraction of a frame for which
// the shutter is open.
@group(0) @binding(1) var<uniform> lens: vec4f;
@group(0) @binding(2) var metres: texture_2d<f32>;
@group(0) @binding(3) var motion: texture_2d<f32>;

fn texel_in(map: texture_2d<f32>, uv: vec2f) -> vec4f {
    return textureLoad(map, min(vec2u(saturate(uv) * vec2f(textureDimensions(map))), textureDimensions(map) - 1u), 0);
}

// The radius of the circle of confusion, as a fraction of the screen's height. Near blur is limited to twice the far
// blur.
fn confusion(depth: f32) -> f32 {
    return 0.5 * lens.y * min(abs(1.0 - lens.x / max(depth, 1e-3)), 2.0);
}

// A spiral of taps (Gustafsson, "Bokeh depth of field in a single pass", 2018).
@compute @workgroup_size(8, 8)
fn defocus(@builtin(global_invocation_id) texel: vec3u) {
    const TAPS = 96.0;

    let uv = output_uv(texel);
    let size = vec2f(textureDimensions(output));
    let depth = texel_in(metres, uv).r;
    var sum = textureSampleLevel(source, bilinear, uv, 0.0);
    for (var tap = 1.0; tap < TAPS; tap += 1.0) {
        let radius = lens.y * pow(tap / TAPS, 0.7);
        let at = uv + vec2f(cos(tap * 2.39996) * size.y / size.x, sin(tap * 2.39996)) * radius;
        let other = texel_in(metres, at).r;
        // A blurred background must not spread over a sharp foreground.
        let reach = select(confusion(other), min(confusion(other), 2.0 * confusion(depth)), other > depth);
        sum += mix(sum / tap, textureSampleLevel(source, bilinear, at, 0.0), saturate((reach - radius) * size.y));
    }
    store_output(texel, sum / TAPS);
}

// How far a point moves while the shutter is open, in texture coordinates.
fn streak_at(uv: vec2f) -> vec2f {
    const LONGEST = 0.06;

    var pixels = texel_in(motion, uv).xy;
    // The background writes no motion vectors, so derive its motion from the camera's.
    if pixels.x > 5e4 {
        let offset = view_offset(uv);
        let way = engine_view.forward + engine_view.right * offset.x + engine_view.up * offset.y;
        pixels = engine_motion(uv * engine_view.size, (engine_view.to_previous_clip * vec4f(way, 0.0)).xyw) * f32(engine_view.orthographic == 0u);
    }
    let streak = pixels * lens.z / engine_view.size;
    return streak * min(1.0, LONGEST / max(length(streak), 1e-9));
}

@compute @workgroup_size(8, 8)
fn smear(@builtin(global_invocation_id) texel: vec3u) {
    const TAPS = 16.0;

    let uv = output_uv(texel);
    let own = streak_at(uv);
    let depth = texel_in(metres, uv).r;
    let luck = engine_dither(vec2f(texel.xy));
    // A moving object blurs beyond its outline, so follow the longest streak nearby.
    var longest = own;
    for (var tap = 0.0; tap < 16.0; tap += 1.0) {
        let near = streak_at(uv + vec2f(cos(tap * 2.39996), sin(tap * 2.39996)) * 0.008 * sqrt(tap + luck));
        longest = select(longest, near, dot(near, near) > dot(longest, longest));
    }
    let middle = textureSampleLevel(source, bilinear, uv, 0.0);
    var sum = vec4f(0.0);
    for (var tap = 0.0; tap < TAPS; tap += 1.0) {
        let offset = longest * ((tap + luck) / TAPS - 0.5);
        let streak = select(own, streak_at(uv + offset), texel_in(metres, uv + offset).r < depth);
        sum += select(middle, textureSampleLevel(source, bilinear, uv + offset, 0.0), 0.55 * length(streak) > length(offset));
    }
    store_output(texel, sum / TAPS);
}
