// Auto exposure from a luminance histogram, with local tone mapping.
//
// Large dark areas are lifted and large bright areas lowered, so that land under a bright sky stays readable. A
// bilateral grid (Chen and others, "Real-time Edge-Aware Image Processing with the Bilateral Grid", 2007) finds those
// areas, so detail keeps its contrast and edges get no halo.

struct Metering {
    // The pixel value that counts as a luminance of 1.
    unit: f32,
    seconds: f32,
    // Stops to add.
    bias: f32,
}

const TILES = 16u;
// The grid's luminance levels. Each is a stop wide, starting at 2^-16.
const LEVELS = 32u;

struct Adaptation {
    stops: f32,
    // The logarithm of the metered luminance.
    mean: f32,
    // The bilateral grid. For each screen tile and level, the mean level of the nearby pixels of similar brightness.
    grid: array<f32, TILES * TILES * LEVELS>,
}

@group(0) @binding(0) var<uniform> metering: Metering;
@group(0) @binding(1) var<storage, read_write> adapted: Adaptation;

// The histogram's bins. Each is half a stop wide, starting at 2^-16.
const BINS = 64u;
// The target luminance, which needs no correction.
const KEY = 0.21;
// The percentiles that are metered. The extremes are ignored, so that neither a shadow nor the sun sets the exposure.
const METERED = vec2f(0.22, 0.96);
// The grid's adaptation rate, per second. It is just slow enough to avoid flicker.
const GRID_RATE = 20.0;
const MOST_STOPS = 5.5;
const LUMA = vec3f(0.2126, 0.7152, 0.0722);

var<workgroup> histogram: array<atomic<u32>, BINS>;

// In stops above 2^-16.
fn level_of(light: vec3f) -> f32 {
    return clamp(log2(max(dot(light, LUMA) / metering.unit, 1e-9)) + 16.0, 0.0, f32(LEVELS) - 1.001);
}

// Each sample is shared by two bins, so that the result has no steps.
fn count_at(uv: vec2f, weight: f32) {
    let place = 2.0 * level_of(textureSampleLevel(source, bilinear, uv, 0.0).rgb);
    atomicAdd(&histogram[u32(place)], u32(256.0 * weight * (1.0 - fract(place))));
    atomicAdd(&histogram[u32(place) + 1u], u32(256.0 * weight * fract(place)));
}

@compute @workgroup_size(16, 16)
fn fill_grid(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u, @builtin(local_invocation_index) index: u32) {
    for (var tap = 0u; tap < 4u; tap++) {
        let offset = (vec2f(2u * thread.xy + vec2u(tap % 2u, tap / 2u)) + 0.5) / 16.0 - 1.0;
        count_at((vec2f(tile.xy) + 0.5 + 2.0 * offset) / f32(TILES), saturate(1.0 - dot(offset, offset)));
    }
    workgroupBarrier();
    if index >= LEVELS {
        return;
    }
    var sum = vec2f(f32(index), 1.0) * 300.0;
    for (var bin = 0u; bin < BINS; bin++) {
        let apart = 0.5 * f32(bin) - f32(index);
        sum += vec2f(0.5 * f32(bin), 1.0) * f32(atomicLoad(&histogram[bin])) * exp(-0.3 * apart * apart);
    }
    let cell = (tile.y * TILES + tile.x) * LEVELS + index;
    adapted.grid[cell] = mix(sum.x / sum.y, adapted.grid[cell], exp(-GRID_RATE * metering.seconds));
}

fn level_around(uv: vec2f, level: f32) -> f32 {
    let place = vec3f(clamp(uv * f32(TILES) - 0.5, vec2f(0.0), vec2f(f32(TILES) - 1.001)), level);
    var sum = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let corner = vec3u(place) + ((vec3u(index) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
        let near = 1.0 - abs(place - vec3f(corner));
        sum += near.x * near.y * near.z * adapted.grid[(corner.y * TILES + corner.x) * LEVELS + corner.z];
    }
    return sum;
}

@compute @workgroup_size(16, 16)
fn meter(@builtin(local_invocation_id) thread: vec3u, @builtin(local_invocation_index) index: u32) {
    for (var tap = 0u; tap < 16u; tap++) {
        let uv = (vec2f(4u * thread.xy + vec2u(tap % 4u, tap / 4u)) + 0.5) / 64.0;
        // Metering is centre-weighted.
        count_at(uv, 1.0 - 1.5 * dot(uv - 0.5, uv - 0.5));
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
    let kept = select(0.2 * off - 0.028 * off * off, 1.3 * off / (off + 1.5), off > 0.0);
    let wanted = min(kept - off + metering.bias, MOST_STOPS);
    // An eye adapts to light sooner than to the dark.
    adapted.stops = mix(wanted, adapted.stops, exp(-metering.seconds * select(1.5, 3.5, wanted < adapted.stops)));
    adapted.mean = mix(mean, adapted.mean, exp(-GRID_RATE * metering.seconds));
}

@compute @workgroup_size(8, 8)
fn adapt(@builtin(global_invocation_id) texel: vec3u) {
    let found = textureLoad(source, min(texel.xy, textureDimensions(source) - 1u), 0);
    let luminance = dot(found.rgb, LUMA);
    let stops = adapted.stops;
    let above_mean = level_around((vec2f(texel.xy) + 0.5) / vec2f(textureDimensions(source)), level_of(found.rgb)) - 16.0 - adapted.mean;
    let lift = clamp(-above_mean * select(0.42, 0.28, above_mean > 0.0), -0.9, 1.4);
    // In dim light an eye that has adapted sees less colour, and more blue.
    let dimness = smoothstep(2.5, 4.5, stops) * (1.0 - smoothstep(-8.0, -4.5, log2(max(luminance / metering.unit, 1e-9))));
    let seen = mix(found.rgb, luminance * vec3f(0.72, 1.0, 1.6), 0.6 * dimness);
    // Add contrast. A screen has less range than the eye, so physically accurate light looks flat on it.
    let contrast = clamp(pow(max(luminance * exp2(stops) / (metering.unit * KEY), 1e-9), 0.16), 0.62, 1.2);
    store_output(texel, vec4f(min(seen * exp2(stops + lift) * contrast, vec3f(65000.0)), found.a));
}
