// Metering a picture by a histogram of its luminance, and exposing it by the result.

struct Metering {
    // The value in the picture of a light of 1.
    unit: f32,
    seconds: f32,
}

@group(0) @binding(0) var<uniform> metering: Metering;
@group(0) @binding(1) var<storage, read_write> stops: f32;

// Each is half a stop wide, from 2^-16.
const BINS = 64u;
// The luminance that is left as it is.
const KEY = 0.21;
// The darkest and the brightest of the picture are not metered, so that neither a shadow nor the sun decides.
const METERED = vec2f(0.3, 0.96);
const MOST_STOPS = 5.5;
const LUMA = vec3f(0.2126, 0.7152, 0.0722);

var<workgroup> histogram: array<atomic<u32>, BINS>;

@compute @workgroup_size(16, 16)
fn meter(@builtin(local_invocation_id) thread: vec3u, @builtin(local_invocation_index) index: u32) {
    for (var tap = 0u; tap < 16u; tap++) {
        let uv = (vec2f(4u * thread.xy + vec2u(tap % 4u, tap / 4u)) + 0.5) / 64.0;
        let luminance = dot(textureSampleLevel(source, bilinear, uv, 0.0).rgb, LUMA) / metering.unit;
        let place = clamp(2.0 * (log2(max(luminance, 1e-9)) + 16.0), 0.0, f32(BINS) - 1.001);
        // The middle counts most. Each sample is shared by two bins, so that the result has no steps.
        let weight = 256.0 * (1.0 - 1.5 * dot(uv - 0.5, uv - 0.5));
        atomicAdd(&histogram[u32(place)], u32(weight * (1.0 - fract(place))));
        atomicAdd(&histogram[u32(place) + 1u], u32(weight * fract(place)));
    }
    workgroupBarrier();
    if index > 0u {
        return;
    }
    var total = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        total += f32(atomicLoad(&histogram[bin]));
    }
    var below = 0.0;
    var mean = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        let ends = vec2f(below, below + f32(atomicLoad(&histogram[bin])) / total);
        let counted = clamp(ends, METERED.xx, METERED.yy);
        mean += (counted.y - counted.x) / (METERED.y - METERED.x) * (0.5 * f32(bin) - 16.0);
        below = ends.y;
    }
    // It adapts only in part, so that snow stays bright and a night stays dark.
    let off = mean - log2(KEY);
    let kept = select(0.3 * off - 0.012 * off * off, 1.3 * off / (off + 1.5), off > 0.0);
    let wanted = min(kept - off, MOST_STOPS);
    // An eye adapts to light sooner than to the dark.
    stops = mix(wanted, stops, exp(-metering.seconds * select(1.5, 3.5, wanted < stops)));
}

@compute @workgroup_size(8, 8)
fn adapt(@builtin(global_invocation_id) texel: vec3u) {
    let found = textureLoad(source, min(texel.xy, textureDimensions(source) - 1u), 0);
    let luminance = dot(found.rgb, LUMA);
    // In dim light an eye that has adapted sees less colour, and more blue.
    let dimness = smoothstep(2.5, 4.5, stops) * (1.0 - smoothstep(-8.0, -4.5, log2(max(luminance / metering.unit, 1e-9))));
    let seen = mix(found.rgb, luminance * vec3f(0.72, 1.0, 1.6), 0.6 * dimness);
    store_output(texel, vec4f(min(seen * exp2(stops), vec3f(65000.0)), found.a));
}
