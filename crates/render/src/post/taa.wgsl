// Temporal antialiasing and upscaling (Karis, "High Quality Temporal Supersampling", 2014; Yang, Liu and Salvi, "A
// Survey of Temporal Antialiasing Techniques", 2020).
//
// Each frame is jittered by a fraction of a pixel. An output pixel follows its motion vector into the history, and adds
// this frame's sample to the mean that it finds there. Outdated history is
//
// - clamped to the range of the colours around the pixel, which handles changes of light and most disocclusions;
// - dropped where a moving object has come or gone, as grass has enough contrast to hide a trail from the clamp;
// - dropped where its surface is gone, or where the light has changed greatly, as under a moving shadow;
// - dropped under particles, which have no motion vectors.
//
// A wire or a blade thinner than a pixel is missing from some frames, and the clamp would then erase it. So a pixel
// near such a feature is locked: for a few frames, its range is widened by the feature's contrast.
//
// Resampling the history in every frame would blur a moving image. So the history has 2 × 2 texels for each output
// pixel, unless the output is upscaled or very large.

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
// Range-compressed colour in YCoCg. For a still picture it is plain RGB.
@group(0) @binding(5) var history: texture_2d<f32>;
// For each pixel: its motion vector; its lock, or a negative value if an object moved there; and its number of samples.
@group(0) @binding(6) var history_state: texture_2d<f32>;
@group(0) @binding(7) var output_state: texture_storage_2d<rgba16float, write>;
// For each pixel, two words. The first is the bits of a depth in metres that jitter does not change. The second is two
// half floats: the farthest depth around the pixel, and the running mean of the brightness there.
@group(0) @binding(12) var history_surface: texture_2d<u32>;
@group(0) @binding(13) var output_surface: texture_storage_2d<rg32uint, write>;
@group(0) @binding(11) var output_history: texture_storage_2d<rgba16float, write>;

// The samples that a pixel averages at rest, and in motion, where each frame blurs the history a little.
const MOST_SAMPLES = 24.0;
const MOVING_SAMPLES = 6.0;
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

// Samples `side` × `side` texels of the history, starting at `corner`, with a Catmull-Rom filter. The texels share most
// of their taps.
fn sample_history(corner: vec2f, side: i32) -> array<vec4f, 4> {
    let first = vec2i(floor(corner)) - 1;
    let t = fract(corner);
    let last = vec2i(textureDimensions(history)) - 1;
    let weights = mat4x2f(t * (t * (1.0 - 0.5 * t) - 0.5), 1.0 + t * t * (1.5 * t - 2.5), t * (0.5 + t * (2.0 - 1.5 * t)), t * t * (0.5 * t - 0.5));
    let across = transpose(weights)[0];
    let down = transpose(weights)[1];
    let columns = clamp(first.x + vec4i(0, 1, 2, 3), vec4i(0), vec4i(last.x));
    let fifth = clamp(first.x + 4, 0, last.x);
    // Each row's weight in the upper texels and in the lower ones.
    var upper = down;
    var lower = vec4f(0.0, down.xyz);
    var sums: array<vec4f, 4>;
    var darkest = 1e9;
    for (var row = 0; row < 3 + side; row++) {
        let y = clamp(first.y + row, 0, last.y);
        let a = textureLoad(history, vec2i(columns.x, y), 0);
        let b = textureLoad(history, vec2i(columns.y, y), 0);
        let c = textureLoad(history, vec2i(columns.z, y), 0);
        let d = textureLoad(history, vec2i(columns.w, y), 0);
        let left = mat4x4f(a, b, c, d) * across;
        sums[0] += left * upper.x;
        darkest = min(darkest, select(1e9, min(min(b.x, c.x), select(c.x, d.x, side == 2)), row > 0 && row < 2 + side));
        if side == 2 {
            let right = mat4x4f(b, c, d, textureLoad(history, vec2i(fifth, y), 0)) * across;
            sums[1] += right * upper.x;
            sums[2] += left * lower.x;
            sums[3] += right * lower.x;
        }
        upper = vec4f(upper.yzw, 0.0);
        lower = vec4f(lower.yzw, down.w);
    }
    // The filter would otherwise ring, as a dark line beside a bright one.
    let least = vec4f(darkest, vec3f(-1e9));
    return array(max(sums[0], least), max(sums[1], least), max(sums[2], least), max(sums[3], least));
}

// This frame's contribution to a pixel of the output.
struct Sample {
    // The pixel of this frame whose sample is nearest.
    pixel: vec2i,
    // The output pixel's coordinates in this frame's jittered image.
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
    textureStore(output_history, texel.xy, color);
    textureStore(output_state, texel.xy, vec4f(0.0, 0.0, 0.0, samples));
    textureStore(output_surface, texel.xy, vec4u(bitcast<u32>(engine_metres(textureLoad(depth, sample.pixel, 0)))));
}

// Whether the middle of three depths in a row is clearly nearer than both others.
fn stands_out(middle: f32, a: f32, b: f32) -> bool {
    return middle > 1.01 * max(a, b);
}

// What this frame holds in the 3 × 3 pixels around a sample.
struct Neighbourhood {
    low: vec4f,
    high: vec4f,
    // The pixel nearest to the camera. `depth` is its stored depth.
    nearest: vec2i,
    depth: f32,
    // The stored depth of the centre pixel. `least_depth` is that of the farthest pixel.
    own_depth: f32,
    least_depth: f32,
    brightness: f32,
    // Whether something there is one pixel wide.
    is_thin: bool,
    // The spread of their motion vectors, in pixels.
    shear: f32,
}

fn is_motion(vector: vec2f) -> bool {
    return all(abs(vector) < vec2f(LONGEST_MOTION));
}

fn neighbourhood(middle: vec2i) -> Neighbourhood {
    var it = Neighbourhood(vec4f(1e9), vec4f(-1e9), middle, 0.0, 0.0, 1.0, 0.0, false, 0.0);
    var depths: array<f32, 9>;
    // The least motion, and the greatest negated.
    var motions = vec4f(LONGEST_MOTION);
    for (var i = 0; i < 9; i++) {
        let pixel = clamp(middle + vec2i(i % 3 - 1, i / 3 - 1), vec2i(0), vec2i(engine_view.size) - 1);
        let color = to_ycocg(compressed(textureLoad(source, pixel, 0)));
        it.low = min(it.low, color);
        it.high = max(it.high, color);
        depths[i] = textureLoad(depth, pixel, 0);
        it.nearest = select(it.nearest, pixel, depths[i] > it.depth);
        it.depth = max(it.depth, depths[i]);
        it.least_depth = min(it.least_depth, depths[i]);
        it.brightness += color.x / 9.0;
        let vector = textureLoad(motion, pixel, 0).xy;
        motions = select(motions, min(motions, vec4f(vector, -vector)), is_motion(vector));
    }
    it.own_depth = depths[4];
    it.is_thin = stands_out(depths[4], depths[3], depths[5]) || stands_out(depths[4], depths[1], depths[7])
        || stands_out(depths[1], depths[0], depths[2]) || stands_out(depths[7], depths[6], depths[8])
        || stands_out(depths[3], depths[0], depths[6]) || stands_out(depths[5], depths[2], depths[8]);
    it.shear = length(max(-motions.zw - motions.xy, vec2f(0.0)));
    return it;
}

fn is_upscaled() -> bool {
    return f32(textureDimensions(output).x) > engine_view.size.x;
}

fn state_texel(uv: vec2f) -> vec2u {
    let size = vec2f(textureDimensions(history_state));
    return vec2u(clamp(uv * size, vec2f(0.0), size - 1.0));
}

// Compares a pixel's surface with the previous frame's, and stores it for the next frame. Returns the fraction of the
// history that is still valid. `was_at` is the stored depth that the nearest point had in the previous view.
fn follow_surface(texel: vec2u, previous: vec2u, around: Neighbourhood, was_at: f32, is_still: bool) -> f32 {
    let stored = textureLoad(history_surface, previous, 0).xy;
    let nearest = engine_metres(around.depth);
    let farthest = engine_metres(around.least_depth);
    let steady = bitcast<f32>(stored.x);
    let stays = is_still && taa.history_scale > 0.0 && steady >= nearest && steady <= farthest;

    let before = unpack2x16float(stored.y);
    // A surface counts as solid if it filled any neighbourhood that contains the pixel. A thin feature may merely have
    // been missed by this frame's samples.
    var solid = before.x;
    for (var i = 0; i < 4; i++) {
        let corner = clamp(vec2i(previous) + 2 * vec2i(i % 2, i / 2) - 1, vec2i(0), vec2i(textureDimensions(history_surface)) - 1);
        solid = min(solid, unpack2x16float(textureLoad(history_surface, corner, 0).y).x);
    }
    let is_gone = solid < 0.97 * min(nearest, engine_metres(was_at)) && taa.history_scale > 0.0;
    // At a silhouette, jitter alone changes the brightness. There the mean is set negative, and counts up to 0 over the
    // next frames.
    let is_known = before.y > 0.0 && taa.history_scale > 0.0 && !is_gone;
    let lasting = before.y * taa.history_scale + 1e-3;
    let now = around.brightness + 1e-3;
    let is_edge = farthest > 1.3 * nearest;
    // When upscaling, the neighbourhood itself moves with the jitter, and its mean with it. There the light counts as
    // changed only if all of its pixels agree.
    let range = select(vec2f(now), vec2f(around.low.x, around.high.x) + 1e-3, is_upscaled());
    let relit = select(0.0, saturate(max(range.x / lasting, lasting / range.y) - 1.5), is_known && !is_edge);
    var mean = select(select(now, before.y + 0.125, before.y < 0.0), mix(lasting - 1e-3, now - 1e-3, max(0.15, 0.6 * relit)), is_known);
    mean = select(mean, -1.0, is_edge);

    let depth = select(engine_metres(around.own_depth), steady, stays);
    textureStore(output_surface, texel, vec4u(bitcast<u32>(depth), pack2x16float(vec2f(farthest, min(mean, 6e4))), 0u, 0u));
    return select(1.0 - 0.7 * relit, 0.0, is_gone);
}

// `side` is the number of history texels along one output pixel.
fn resolve(texel: vec3u, side: i32) {
    let size = vec2f(textureDimensions(output));
    if any(vec2f(texel.xy) >= size) {
        return;
    }
    let sample = nearest_sample(texel);
    let around = neighbourhood(sample.pixel);
    let range = around.high - around.low;
    let contrast = max(range.x, max(range.y, range.z));

    // An edge moves with the nearer of its two sides.
    let middle = vec2f(around.nearest) + 0.5;
    let place = engine_view.from_clip * engine_pixel_to_clip(middle, around.depth);
    let was_at = engine_view.to_previous_clip * place;
    let of_camera = engine_motion(middle, was_at.xyw);
    let drawn = textureLoad(motion, around.nearest, 0).xy;
    var velocity = clamp(select(of_camera, drawn, is_motion(drawn)), vec2f(-LONGEST_MOTION), vec2f(LONGEST_MOTION));
    let is_object_moving = distance(velocity, of_camera) > 0.7 + 0.01 * length(of_camera);
    let previous = state_texel(output_uv(texel) + velocity / engine_view.size);
    let state = textureLoad(history_state, previous, 0);
    let holds = follow_surface(texel.xy, previous, around, was_at.z / was_at.w, length(velocity) < 0.02);
    let change = distance(state.xy, velocity);
    let covered = textureSampleLevel(reactive, bilinear, sample.uv, 0.0).r;
    let steadiness = saturate(2.0 - 1.5 * max(change, around.shear)) * (1.0 - covered);
    var lock = max(state.z, 0.0) * steadiness * holds * f32(taa.history_scale > 0.0);
    // A thin feature that this frame has missed goes on moving as it did.
    velocity = select(velocity, state.xy, lock > 2.0 * contrast + 0.01);

    let uv = output_uv(texel) + velocity / engine_view.size;
    let has_history = taa.history_scale > 0.0 && all(uv >= vec2f(0.0)) && all(uv <= vec2f(1.0));
    let uncovered = select(0.0, saturate(change * 0.8 - 0.4), is_object_moving || state.z < 0.0);
    let resampled = abs(fract(velocity * size / engine_view.size + 0.5) - 0.5);
    let most = mix(MOST_SAMPLES, MOVING_SAMPLES, saturate(15.0 * max(resampled.x, resampled.y)));
    let kept = holds * (1.0 - uncovered) * (1.0 - covered) * f32(has_history);
    var samples = min(state.w, most) * kept / (1.0 + most * (1.0 - kept));

    var before = sample_history((uv * size - 0.5) * f32(side), side);
    var clamped = 0.0;
    for (var i = 0; i < side * side; i++) {
        let found = before[i] * vec4f(vec3f(taa.history_scale), 1.0);
        // A lock widens the chroma range less, as a wrong hue would show as a trail.
        let room = lock * vec4f(1.0, 0.5, 0.5, 1.0);
        before[i] = clamp(found, around.low - room, around.high + room);
        clamped += abs(found.x - before[i].x) / f32(side * side);
    }
    // Give less weight to history that the clamp moved far.
    samples /= 1.0 + 4.0 * clamped / (range.x + lock + 0.05 * around.high.x + 1e-4);

    // With little history, the nearest sample alone would make an upscaled picture blocky.
    var current = textureLoad(source, sample.pixel, 0);
    if side == 1 {
        current = mix(textureSampleLevel(source, bilinear, sample.uv, 0.0), current, saturate(samples) * min(sample.weight, 1.0));
    }
    current = to_ycocg(compressed(current));
    var mean = vec4f(0.0);
    for (var i = 0; i < side * side; i++) {
        let within = vec2i(i % 2, i / 2);
        // The sample is offset opposite to the jitter. It is shared among the four texels by its distance to each.
        let nearness = saturate(0.5 - 2.0 * engine_view.jitter * vec2f(2 * within - 1));
        let weight = select(sample.weight, 4.0 * nearness.x * nearness.y + 1e-3, side == 2);
        let blended = select(current, mix(before[i], current, weight / (samples + weight)), has_history);
        textureStore(output_history, vec2i(texel.xy) * side + within, blended);
        mean += blended / f32(side * side);
    }
    textureStore(output, texel.xy, expanded(max(from_ycocg(mean), vec4f(0.0))));

    // When upscaling, any fine pattern may be missed for a few frames.
    lock = max(lock * LOCK_DECAY, contrast * steadiness * select(0.25 * f32(is_upscaled()), 1.0, around.is_thin));
    // A particle may have moved on by the next frame, and must leave nothing behind.
    textureStore(output_state, texel.xy, vec4f(velocity, select(lock, -1.0, is_object_moving), (samples + sample.weight) * (1.0 - covered)));
}

@compute @workgroup_size(8, 8)
fn resolve_taa(@builtin(global_invocation_id) texel: vec3u) {
    resolve(texel, 2);
}

@compute @workgroup_size(8, 8)
fn resolve_taa_coarse(@builtin(global_invocation_id) texel: vec3u) {
    resolve(texel, 1);
}
