// Ground-truth ambient occlusion (Jimenez and others, 2016), from depth alone.

// Radius in metres, and strength.
@group(0) @binding(1) var<uniform> settings: vec2f;
// The stored depth of the top left pixel of each 2 × 2.
@group(0) @binding(2) var depth_map: texture_2d<f32>;
@group(0) @binding(3) var noisy: texture_2d<f32>;
@group(0) @binding(4) var output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(5) var depth: texture_depth_2d;
@group(0) @binding(6) var depth_samples: texture_depth_multisampled_2d;
@group(0) @binding(7) var halved: texture_storage_2d<r32float, write>;

const SLICES = 2;
const STEPS = 5;
const FARTHEST = 6e4;

@compute @workgroup_size(8, 8)
fn halve_depth(@builtin(global_invocation_id) texel: vec3u) {
    if all(texel.xy < textureDimensions(halved)) {
        textureStore(halved, texel.xy, vec4f(textureLoad(depth, 2u * texel.xy, 0)));
    }
}

@compute @workgroup_size(8, 8)
fn halve_depth_samples(@builtin(global_invocation_id) texel: vec3u) {
    if all(texel.xy < textureDimensions(halved)) {
        textureStore(halved, texel.xy, vec4f(textureLoad(depth_samples, 2u * texel.xy, 0)));
    }
}

// In view space, with +Z ahead.
fn position_at(texel: vec2i) -> vec3f {
    let last = vec2i(textureDimensions(depth_map)) - 1;
    let metres = engine_linear_depth(textureLoad(depth_map, clamp(texel, vec2i(0), last), 0).r);
    let offset = view_offset((vec2f(2 * texel) + 0.5 - engine_view.jitter) / engine_view.size);
    return select(vec3f(offset, 1.0) * min(metres, FARTHEST), vec3f(offset, metres), engine_view.orthographic == 1u);
}

// The surface's tangent along a screen axis, from whichever neighbour is more likely on the same surface.
fn surface_step(texel: vec2i, here: vec3f, axis: vec2i) -> vec3f {
    let forwards = position_at(texel + axis) - here;
    let backwards = here - position_at(texel - axis);
    let inside = vec2(all(texel + axis < vec2i(textureDimensions(depth_map))), all(texel >= axis));
    return normalize(select(backwards, forwards, inside.x && (!inside.y || abs(forwards.z) < abs(backwards.z))));
}

// The cosine-weighted share of a slice that is open from the view direction to `horizon`.
fn open_arc(horizon: f32, tilt: f32) -> f32 {
    return 0.25 * (cos(tilt) + 2.0 * horizon * sin(tilt) - cos(2.0 * horizon - tilt));
}

// The open share of the hemisphere, and the depth.
fn openness(texel: vec2i) -> vec4f {
    let here = position_at(texel);
    let is_parallel = engine_view.orthographic == 1u;
    let height = f32(textureDimensions(depth_map).y);
    let reach = min(settings.x * height / (2.0 * engine_view.half_height * select(here.z, 1.0, is_parallel)), 0.25 * height);
    if reach < 1.5 || textureLoad(depth_map, texel, 0).r == 0.0 {
        return vec4f(1.0, clamp(here.z, -FARTHEST, FARTHEST), 0.0, 0.0);
    }
    let to_eye = select(normalize(-here), vec3f(0.0, 0.0, -1.0), is_parallel);
    let normal = normalize(cross(surface_step(texel, here, vec2i(1, 0)), surface_step(texel, here, vec2i(0, 1))));
    // Each 4 × 4 block has every direction and every offset once, so the blur removes the noise.
    let cell = vec2f(texel & vec2i(3));
    let turn = fract((cell.x + cell.y) / 4.0 + engine_view.noise) + cell.x / 16.0;
    let jitter = fract((cell.y - cell.x) / 4.0 + cell.y / 16.0);

    var sum = vec2f(0.0);
    for (var slice = 0; slice < SLICES; slice++) {
        let angle = (f32(slice) + turn) * M_PI / f32(SLICES);
        let on_screen = vec2f(cos(angle), sin(angle));
        let across = normalize(cross(vec3f(on_screen.x, -on_screen.y, 0.0), to_eye));
        let along = cross(to_eye, across);
        let projected = vec2f(dot(normal, along), dot(normal, to_eye));
        let tilt = atan2(projected.x, max(projected.y, 1e-4));

        for (var side = -1.0; side < 2.0; side += 2.0) {
            let flat_horizon = tilt + side * M_PI / 2.0;
            var highest = 0.0;
            for (var step = 0; step < STEPS; step++) {
                let part = (f32(step) + jitter) / f32(STEPS);
                let other = texel + vec2i(round(on_screen * side * (1.3 + part * part * reach)));
                let way = position_at(other) - here;
                // Measured from the surface's own plane, so that a flat one never shades itself.
                let rise = dot(way, normal) / length(way) - 0.06;
                let on_map = all(other >= vec2i(0)) && all(other < vec2i(textureDimensions(depth_map)));
                highest = max(highest, rise * f32(on_map) * saturate(2.0 - 2.0 * length(way) / settings.x));
            }
            let horizon = side * max(side * flat_horizon - asin(min(highest / max(length(projected), 0.1), 1.0)), 0.0);
            sum += vec2f(open_arc(horizon, tilt), open_arc(flat_horizon, tilt)) * length(projected);
        }
    }
    return vec4f(saturate(sum.x / max(sum.y, 1e-6)), here.z, 0.0, 0.0);
}

@compute @workgroup_size(8, 8)
fn occlude(@builtin(global_invocation_id) texel: vec3u) {
    if all(texel.xy < textureDimensions(output)) {
        textureStore(output, texel.xy, openness(vec2i(texel.xy)));
    }
}

// Gives the share that is blocked, and the depth.
@compute @workgroup_size(8, 8)
fn blur_occlusion(@builtin(global_invocation_id) thread: vec3u) {
    let texel = vec2i(thread.xy);
    let last = vec2i(textureDimensions(noisy)) - 1;
    if any(texel > last) {
        return;
    }
    let own = textureLoad(noisy, texel, 0).y;
    var sum = vec2f(0.0);
    for (var y = -2; y <= 2; y++) {
        for (var x = -2; x <= 2; x++) {
            let found = textureLoad(noisy, clamp(texel + vec2i(x, y), vec2i(0), last), 0).xy;
            // The outer ring counts half, which covers the 4 × 4 pattern once and stays centred.
            let ring = select(1.0, 0.5, abs(x) == 2) * select(1.0, 0.5, abs(y) == 2);
            sum += vec2f(found.x, 1.0) * ring * saturate(1.2 - abs(found.y - own) / (0.08 * abs(own) + 1e-4));
        }
    }
    textureStore(output, texel, vec4f(1.0 - pow(max(sum.x / sum.y, 1e-4), 1.5 * settings.y), own, 0.0, 0.0));
}
