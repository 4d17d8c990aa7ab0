// From noisy probes to each pixel's light.
//
// The filter is an edge-avoiding à-trous one that is guided by variance (Schied and others, "Spatiotemporal
// Variance-Guided Filtering", 2017): probes are blended as far as their noise could explain their difference.

struct Filtered {
    light: vec4f,
    // The variance of its luminance.
    variance: f32,
}

@group(0) @binding(15) var<storage> filter_in: array<Filtered>;
@group(0) @binding(16) var<storage, read_write> filter_out: array<Filtered>;
// See `engine_screen`.
@group(0) @binding(17) var resolved: texture_storage_2d<rgba16float, write>;

// Above this roughness a surface mirrors only the blur of its surroundings.
const ROUGHEST_MIRROR = 0.35;

// Computes the mean and the variance of each 3 × 3 neighbourhood of probes.
@compute @workgroup_size(8, 8)
fn measure_probes(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= tracing.probes) {
        return;
    }
    let own = probes[probe_index(vec2i(thread.xy))];
    var light = vec4f(0.0);
    // The weights, their squares, and the squared luminance.
    var sums = vec3f(1e-9, 0.0, 0.0);
    for (var tap = 0; tap < 9; tap++) {
        let other = probes[probe_index(vec2i(thread.xy) + vec2i(tap % 3, tap / 3) - 1)];
        let weight = likeness(own, other, other.position) * other.samples;
        light += other.light * weight;
        sums += vec3f(1.0, weight, luminance(other.light.rgb) * luminance(other.light.rgb)) * weight;
    }
    light /= sums.x;
    let mean = luminance(light.rgb);
    // A probe with few similar neighbours shows no spread however noisy it is, so add a floor to the variance.
    let variance = (max(sums.z / sums.x - mean * mean, 0.0) * sums.y / sums.x + 0.5 * mean * mean) / sums.x;
    filter_out[probe_index(vec2i(thread.xy))] = Filtered(light, variance);
}

@compute @workgroup_size(8, 8)
fn filter_probes(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= tracing.probes) {
        return;
    }
    let index = probe_index(vec2i(thread.xy));
    let own = probes[index];
    let middle = filter_in[index];
    var light = vec4f(0.0);
    var sums = vec2f(1e-9, 0.0);
    for (var tap = 0; tap < select(25, 0, own.samples < 0.0); tap++) {
        let offset = vec2i(tap % 5, tap / 5) - 2;
        let at = probe_index(vec2i(thread.xy) + offset * i32(tracing.stride));
        let found = filter_in[at];
        let difference = luminance(found.light.rgb - middle.light.rgb);
        let surprise = difference * difference / (12.0 * (found.variance + middle.variance) + 1e-30);
        let weight = likeness(own, probes[at], probes[at].position) * exp(-0.2 * f32(dot(offset, offset)) - surprise);
        light += found.light * weight;
        sums += vec2f(1.0, found.variance) * weight;
    }
    filter_out[index] = Filtered(light / sums.x, 0.5 * sums.y / sums.x);
}

fn resolved_size() -> vec2u {
    return textureDimensions(resolved) / vec2u(1u, 2u);
}

fn pixel_of_texel(texel: vec2u) -> vec2u {
    return min(vec2u((vec2f(texel) + 0.5) * engine_view.size / vec2f(resolved_size())), vec2u(engine_view.size) - 1u);
}

// The light on a pixel's surface, from the probes around it.
fn gathered(pixel: vec2u, at: Probe) -> vec4f {
    let place = (vec2f(pixel) - f32(tracing.spacing / 2u)) / f32(tracing.spacing);
    var light = vec4f(0.0);
    var sum = 1e-30;
    for (var tap = 0; tap < 4; tap++) {
        let near = floor(place) + vec2f(vec2i(tap & 1, tap >> 1u));
        let index = probe_index(vec2i(near));
        let other = probes[index];
        let nearness = 1.0 - abs(near - place);
        // A surface thinner than the probe spacing may match no probe. It falls back to the nearest probes.
        let apart = distance(other.position, at.position) / footprint_at(at.position);
        let weight = (nearness.x * nearness.y + 0.02) * likeness(at, other, other.position) + 1e-3 * f32(other.samples >= 0.0) / (1.0 + apart * apart);
        light += filter_in[index].light * weight;
        sum += weight;
    }
    if at.samples < 0.0 || sum <= 1e-30 {
        return vec4f(light_in_the_open(select(at.normal, vec3f(0.0, 1.0, 0.0), at.samples < 0.0)), 1.0);
    }
    return light / sum * vec4f(vec3f(openness(at.normal)), 1.0);
}

@compute @workgroup_size(8, 8)
fn resolve_probes(@builtin(global_invocation_id) texel: vec3u) {
    if any(texel.xy >= resolved_size()) {
        return;
    }
    let pixel = pixel_of_texel(texel.xy);
    let at = surface_at(pixel);
    let depth = dot(at.position, engine_view.forward);
    // The rays have found most of the occlusion already. Ambient occlusion adds fine detail, and objects that rays pass
    // through.
    let light = gathered(pixel, at) * sqrt(screen_occlusion(vec2f(pixel) + 0.5, depth));
    textureStore(resolved, texel.xy, vec4f(exposed(light.rgb), engine_metres(textureLoad(depths, pixel, 0).r)));
    // Outdoors, what hides the sky from a surface is mostly the ground, which the sky's reflection map also contains.
    let sky = saturate(light.a / (0.55 + 0.4 * at.normal.y));
    textureStore(resolved, texel.xy + vec2u(0u, resolved_size().y), vec4f(exposed(light.rgb * (1.0 - sky)), sky));
}

// Traces a reflection ray for each pixel of a smooth surface.
@compute @workgroup_size(8, 8)
fn trace_reflections(@builtin(global_invocation_id) texel: vec3u) {
    let pixel = pixel_of_texel(texel.xy);
    let at = surface_at(pixel);
    let roughness = at.light.x;
    if any(texel.xy >= resolved_size()) || at.samples < 0.0 || roughness >= ROUGHEST_MIRROR {
        return;
    }
    let around = gathered(pixel, at);
    random_state = hashed(hashed(pixel.x + tracing.seed * 8192u) + pixel.y);
    // Without antialiasing to average it, the blur would be noise.
    let blur = roughness * roughness * f32(any(engine_view.jitter != vec2f(0.0)));
    var way = reflect(-engine_to_eye(at.position), normalize(at.normal + blur * scattered(vec3f(0.0), vec2f(random(), random())) * 1.5 * random()));
    way -= 2.0 * at.plane * min(dot(way, at.plane), 0.0);
    let found = follow_path(start_above(at), way, 1u, around.rgb);
    let sky = saturate(around.a / (0.55 + 0.4 * at.normal.y));
    let light = mix(vec4f(found.rgb * (1.0 - found.a), found.a), vec4f(around.rgb * (1.0 - sky), sky), smoothstep(0.6 * ROUGHEST_MIRROR, ROUGHEST_MIRROR, roughness));
    textureStore(resolved, texel.xy + vec2u(0u, resolved_size().y), vec4f(exposed(light.rgb), light.a));
}
