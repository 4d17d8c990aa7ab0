// Temporal antialiasing and upscaling (Karis, "High Quality Temporal Supersampling", 2014; Yang, Liu and Salvi, "A Survey
// of Temporal Antialiasing Techniques", 2020).
//
// Each frame is drawn shifted by a fraction of a pixel. A pixel of the output follows its motion vector into the
// history, and adds this frame's sample to the mean that it finds there. History that no longer fits is
//
// - clamped to the range of the colours around the pixel, which deals with changes of light and most disocclusions;
// - dropped where a moving object has come or gone, as grass has enough contrast to hide a trail from the clamp;
// - dropped under particles, which have no motion vectors.
//
// A wire or a blade thinner than a pixel is missing from some frames, and the clamp would then erase it. So a pixel near
// such a feature is locked: for a few frames its range is widened by the contrast that the feature had.

struct Taa {
    // This frame's exposure over that of the history, or 0 if there is no history.
    history_scale: f32,
    // Light brighter than this counts for less, or one glint would outweigh all other samples.
    white: f32,
}

@group(0) @binding(1) var<uniform> taa: Taa;
@group(0) @binding(2) var depth: texture_depth_2d;
@group(0) @binding(3) var motion: texture_2d<f32>;
@group(0) @binding(4) var reactive: texture_2d<f32>;
@group(0) @binding(5) var history: texture_2d<f32>;
// For each pixel: its motion vector; its lock, or a negative value if an object moved there; and its number of samples.
@group(0) @binding(6) var history_state: texture_2d<f32>;
@group(0) @binding(7) var output_state: texture_storage_2d<rgba16float, write>;

// The samples that a pixel averages at rest, and in motion, where each frame blurs the history a little.
const MOST_SAMPLES = 24.0;
const MOVING_SAMPLES = 8.0;
// What is left of a lock after one frame.
const LOCK_DECAY = 0.85;
// The motion target is cleared to more than this.
const LONGEST_MOTION = 30000.0;

fn compressed(color: vec4f) -> vec4f {
    let peak = max(color.r, max(color.g, color.b)) / taa.white;
    return vec4f(color.rgb * select(1.0, (1.0 + log(peak)) / peak, peak > 1.0), color.a);
}

fn expanded(color: vec4f) -> vec4f {
    let peak = min(max(color.r, max(color.g, color.b)) / taa.white, 12.0);
    return vec4f(color.rgb * select(1.0, exp(peak - 1.0) / peak, peak > 1.0), color.a);
}

fn to_ycocg(color: vec4f) -> vec4f {
    return vec4f(color.rgb * mat3x3f(0.25, 0.5, 0.25, 0.5, 0.0, -0.5, -0.25, 0.5, -0.25), color.a);
}

fn from_ycocg(color: vec4f) -> vec4f {
    return vec4f(mat3x3f(1.0, 1.0, 1.0, 1.0, 0.0, -1.0, -1.0, 1.0, -1.0) * color.xyz, color.a);
}

// Catmull-Rom from five bilinear taps (Jimenez, "Filmic SMAA", 2016).
fn sample_history(uv: vec2f, size: vec2f) -> vec4f {
    let middle = floor(uv * size - 0.5) + 0.5;
    let t = uv * size - middle;
    let before = t * (t * (1.0 - 0.5 * t) - 0.5);
    let after = t * t * (0.5 * t - 0.5);
    let inner = 1.0 - before - after;
    let at = (middle + t * (0.5 + t * (2.0 - 1.5 * t)) / inner) / size;
    let low = (middle - 1.0) / size;
    let high = (middle + 2.0) / size;
    let arms = vec4f(before * inner.yx, after * inner.yx);
    let sum = textureSampleLevel(history, bilinear, at, 0.0) * (inner.x * inner.y)
        + textureSampleLevel(history, bilinear, vec2f(low.x, at.y), 0.0) * arms.x
        + textureSampleLevel(history, bilinear, vec2f(at.x, low.y), 0.0) * arms.y
        + textureSampleLevel(history, bilinear, vec2f(high.x, at.y), 0.0) * arms.z
        + textureSampleLevel(history, bilinear, vec2f(at.x, high.y), 0.0) * arms.w;
    return max(sum / (inner.x * inner.y + dot(arms, vec4f(1.0))), vec4f(0.0));
}

// This frame's contribution to a pixel of the output.
struct Sample {
    // The pixel of this frame whose sample is nearest.
    pixel: vec2i,
    // Where the output pixel is in this frame's picture.
    uv: vec2f,
    // 1 for a sample within the output pixel, and less the farther outside it is.
    weight: f32,
}

fn nearest_sample(texel: vec3u) -> Sample {
    let place = output_uv(texel) * engine_view.size + engine_view.jitter;
    let pixel = clamp(floor(place), vec2f(0.0), engine_view.size - 1.0);
    let outside = max(abs(pixel + 0.5 - place) * vec2f(textureDimensions(output)) / engine_view.size - 0.5, vec2f(0.0));
    return Sample(vec2i(pixel), place / engine_view.size, exp(-30.0 * dot(outside, outside)) + 0.02 * f32(any(outside > vec2f(1e-3))));
}

// For a still picture, whose frames are all of one moment.
@compute @workgroup_size(8, 8)
fn average_still(@builtin(global_invocation_id) texel: vec3u) {
    if any(texel.xy >= textureDimensions(output)) {
        return;
    }
    let sample = nearest_sample(texel);
    var color = textureLoad(source, sample.pixel, 0);
    var samples = sample.weight;
    if taa.history_scale > 0.0 {
        samples += textureLoad(history_state, texel.xy, 0).w;
        let before = textureLoad(history, texel.xy, 0);
        let mean = expanded(mix(compressed(before), compressed(color), sample.weight / samples));
        color = select(mean, color, all(color == before));
    }
    textureStore(output, texel.xy, color);
    textureStore(output_state, texel.xy, vec4f(0.0, 0.0, 0.0, samples));
}

// Whether the middle of three depths in a row is clearly nearer than both others.
fn stands_out(middle: f32, a: f32, b: f32) -> bool {
    return middle > 1.01 * max(a, b);
}

@compute @workgroup_size(8, 8)
fn resolve_taa(@builtin(global_invocation_id) texel: vec3u) {
    let size = vec2f(textureDimensions(output));
    if any(vec2f(texel.xy) >= size) {
        return;
    }
    let sample = nearest_sample(texel);
    let last = vec2i(engine_view.size) - 1;
    var low = vec4f(1e9);
    var high = vec4f(-1e9);
    var depths: array<f32, 9>;
    var nearest = sample.pixel;
    var nearest_depth = 0.0;
    for (var i = 0; i < 9; i++) {
        let pixel = clamp(sample.pixel + vec2i(i % 3 - 1, i / 3 - 1), vec2i(0), last);
        let color = to_ycocg(compressed(textureLoad(source, pixel, 0)));
        low = min(low, color);
        high = max(high, color);
        depths[i] = textureLoad(depth, pixel, 0);
        nearest = select(nearest, pixel, depths[i] > nearest_depth);
        nearest_depth = max(nearest_depth, depths[i]);
    }
    let is_thin = stands_out(depths[4], depths[3], depths[5]) || stands_out(depths[4], depths[1], depths[7])
        || stands_out(depths[1], depths[0], depths[2]) || stands_out(depths[7], depths[6], depths[8])
        || stands_out(depths[3], depths[0], depths[6]) || stands_out(depths[5], depths[2], depths[8]);

    // An edge moves with the nearer of its two sides.
    let middle = vec2f(nearest) + 0.5;
    let place = engine_view.from_clip * engine_pixel_to_clip(middle, nearest_depth);
    let of_camera = engine_motion(middle, (engine_view.to_previous_clip * place).xyw);
    let drawn = textureLoad(motion, nearest, 0).xy;
    let velocity = clamp(select(of_camera, drawn, all(abs(drawn) < vec2f(LONGEST_MOTION))), vec2f(-LONGEST_MOTION), vec2f(LONGEST_MOTION));
    let is_object_moving = distance(velocity, of_camera) > 0.3 + 0.01 * length(of_camera);
    let uv = output_uv(texel) + velocity / engine_view.size;
    let has_history = taa.history_scale > 0.0 && all(uv >= vec2f(0.0)) && all(uv <= vec2f(1.0));
    let state = textureLoad(history_state, vec2u(clamp(uv * size, vec2f(0.0), size - 1.0)), 0);

    let change = distance(state.xy, velocity);
    let covered = textureSampleLevel(reactive, bilinear, sample.uv, 0.0).r;
    let uncovered = select(0.0, saturate(change * 0.8 - 0.4), is_object_moving || state.z < 0.0);
    let lock = max(state.z, 0.0) * saturate(1.5 - change) * (1.0 - covered) * f32(has_history);
    let resampled = abs(fract(velocity * size / engine_view.size + 0.5) - 0.5);
    let most = mix(MOST_SAMPLES, MOVING_SAMPLES, saturate(10.0 * max(resampled.x, resampled.y)));
    let kept = (1.0 - uncovered) * (1.0 - covered) * f32(has_history);
    var samples = min(state.w, most) * kept / (1.0 + most * (1.0 - kept));

    let found = to_ycocg(compressed(sample_history(uv, size) * vec4f(vec3f(taa.history_scale), 1.0)));
    let before = clamp(found, low - lock, high + lock);
    // A history that the clamp had to move far is worth little.
    samples /= 1.0 + 4.0 * abs(found.x - before.x) / (high.x - low.x + 0.05 * high.x + 1e-4);
    // With little history, the nearest sample alone would make an upscaled picture blocky.
    let own = compressed(textureLoad(source, sample.pixel, 0));
    let interpolated = compressed(textureSampleLevel(source, bilinear, sample.uv, 0.0));
    let current = mix(interpolated, own, saturate(samples) * min(sample.weight, 1.0));
    let mean = mix(from_ycocg(before), current, sample.weight / (samples + sample.weight));
    textureStore(output, texel.xy, expanded(max(select(current, mean, has_history), vec4f(0.0))));

    let contrast = max(high.x - low.x, max(high.y - low.y, high.z - low.z));
    let next_lock = select(max(lock * LOCK_DECAY, contrast * f32(is_thin)), -1.0, is_object_moving);
    // A particle may have moved on by the next frame, and must leave nothing behind.
    textureStore(output_state, texel.xy, vec4f(velocity, next_lock, (samples + sample.weight) * (1.0 - covered)));
}
