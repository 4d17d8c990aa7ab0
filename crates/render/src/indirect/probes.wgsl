// Placing the probes on what the camera sees, and tracing their paths.

struct Probe {
    // From the eye.
    position: vec3f,
    // The number of paths in its mean, or -1 where nothing is drawn.
    samples: f32,
    normal: vec3f,
    translucency: f32,
    // The normal of the triangle itself, on the eye's side.
    plane: vec3f,
    // The light that a white surface reflects, divided by its `openness`. Alpha is the fraction of its view that is
    // sky.
    light: vec4f,
}

@group(0) @binding(8) var<storage, read_write> probes: array<Probe>;
@group(0) @binding(9) var<storage> previous_probes: array<Probe>;
// With forward shading, this is one empty texel.
@group(0) @binding(10) var gbuffer: texture_2d<u32>;
@group(0) @binding(11) var depths: texture_2d<f32>;

// The surface at a pixel, with no light yet. Its roughness is `light.x`.
fn surface_at(pixel: vec2u) -> Probe {
    let position = position_of(vec2i(pixel));
    let samples = select(-1.0, 0.0, textureLoad(depths, pixel, 0).r > 0.0);
    let texel = select(vec4u(0u), textureLoad(gbuffer, min(pixel, textureDimensions(gbuffer) - 1u), 0), all(pixel < textureDimensions(gbuffer)));
    let kind = gbuffer_kind(texel);
    if kind == GBUFFER_EMPTY {
        let plane = unit_or(cross(step_along(vec2i(pixel), position, vec2i(0, 1)), step_along(vec2i(pixel), position, vec2i(1, 0))), engine_to_eye(position));
        return Probe(position, samples, plane, 0.0, plane, vec4f(1.0));
    }
    if kind == GBUFFER_TERRAIN {
        let plane = unpack_ground(texel).plane;
        return Probe(position, samples, plane, 0.0, plane, vec4f(1.0));
    }
    let stored = unpack_gbuffer(texel);
    let roughness = select(1.0, stored.surface.roughness, (kind & 3u) == GBUFFER_PBR);
    return Probe(position, samples, stored.surface.normal, stored.surface.translucency, stored.plane, vec4f(roughness));
}

// The width of a pixel at a point.
fn footprint_at(position: vec3f) -> f32 {
    return 2.0 * engine_view.half_height / engine_view.size.y * select(length(position), 1.0, engine_view.orthographic == 1u);
}

// Returns a weight from 0 to 1 for how well the probe `other`, at `position`, represents the surface `at`. Leaves have
// no meaningful plane, so their weight depends mostly on distance.
fn likeness(at: Probe, other: Probe, position: vec3f) -> f32 {
    let offset = position - at.position;
    let cell = footprint_at(at.position) * f32(tracing.spacing);
    let facing = saturate(dot(at.normal, other.normal));
    let near = 1.0 / (1.0 + dot(offset, offset) / (0.25 + 100.0 * cell * cell));
    let off_plane = max(abs(dot(offset, at.plane)), abs(dot(offset, other.plane))) / (0.3 * cell + 0.12 * length(offset));
    let solid = saturate(1.5 - off_plane) * facing * facing * facing * facing;
    let leafy = near * near * (0.25 + 0.75 * facing * facing);
    return select(solid, leafy, at.translucency + other.translucency > 0.0) * f32(other.samples >= 0.0);
}

fn probe_index(probe: vec2i) -> u32 {
    let inside = vec2u(clamp(probe, vec2i(0), vec2i(tracing.probes) - 1));
    return inside.y * tracing.probes.x + inside.x;
}

fn pixel_of(probe: vec2u) -> vec2u {
    return min(probe * tracing.spacing + tracing.spacing / 2u, vec2u(engine_view.size) - 1u);
}

// Reprojects the history: each probe inherits the mean of the probes around its point in the previous frame.
@compute @workgroup_size(8, 8)
fn place_probes(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= tracing.probes) {
        return;
    }
    let pixel = pixel_of(thread.xy);
    var probe = surface_at(pixel);
    let clip = tracing.to_previous_clip * vec4f(probe.position + tracing.moved, 1.0);
    let before = vec2f(thread.xy) + engine_motion(vec2f(pixel) + 0.5, clip.xyw) / f32(tracing.spacing);
    var light = vec4f(0.0);
    var sums = vec3f(0.0);
    let has_history = tracing.most_samples > 0.0 && probe.samples == 0.0 && all(abs(2.0 * before + 1.0 - vec2f(tracing.probes)) < vec2f(tracing.probes + 2u));
    for (var tap = 0; tap < select(0, 9, has_history); tap++) {
        let near = round(before) + vec2f(vec2i(tap % 3, tap / 3) - 1);
        let other = previous_probes[probe_index(vec2i(near))];
        let nearness = saturate(1.0 - abs(near - before));
        let fit = likeness(probe, other, other.position - tracing.moved);
        let weight = (nearness.x * nearness.y + 0.001) * fit * fit;
        light += other.light * weight * other.samples;
        sums = vec3f(sums.xy + vec2f(other.samples, 1.0) * weight, max(sums.z, fit));
    }
    probe.light = light / max(sums.x, 1e-20);
    probe.samples += min(sums.x / max(sums.y, 1e-20) * saturate(4.0 * sums.z), tracing.most_samples);
    probes[probe_index(vec2i(thread.xy))] = probe;
}

// The unoccluded light on a surface with this normal, relative to a horizontal surface. Probes divide their light by it
// and pixels multiply by their own, which restores the detail of per-pixel normals.
fn openness(normal: vec3f) -> f32 {
    let level = luminance(light_in_the_open(vec3f(0.0, 1.0, 0.0))) + 1e-12;
    return 0.15 + 0.85 * (luminance(light_in_the_open(normal)) + 1e-12) / level;
}

// Returns a ray origin clear of the probe's surface, which rays may see at a different LOD.
fn start_above(at: Probe) -> vec3f {
    return at.position + (at.plane * 0.5 + engine_to_eye(at.position)) * (1e-3 + 0.7 * footprint_at(at.position));
}

@compute @workgroup_size(8, 8)
fn trace_probes(@builtin(global_invocation_id) thread: vec3u) {
    let index = probe_index(vec2i(thread.xy));
    let probe = probes[index];
    if any(thread.xy >= tracing.probes) || probe.samples < 0.0 {
        return;
    }
    // First-bounce directions follow a low-discrepancy sequence (Roberts's R2), which continues across the probes of
    // each 4 × 4 block.
    let block = hashed(hashed(thread.x / 4u) + thread.y / 4u);
    var sum = vec4f(0.0);
    for (var path = 0u; path < min(tracing.paths, 4u); path++) {
        let number = (tracing.seed + path) * 17u + thread.x % 4u + thread.y % 4u * 4u;
        random_state = hashed(block + number) ^ index;
        let luck = vec2f(unit_of(block + number * 3242174889u), unit_of(hashed(block) + number * 2447445414u));
        // A leaf also gets the light that falls on its back.
        let is_back = random() * (1.0 + probe.translucency) > 1.0;
        var way = scattered(select(probe.normal, -probe.normal, is_back), luck);
        way -= 2.0 * probe.plane * min(dot(way, probe.plane), 0.0) * f32(probe.translucency == 0.0);
        sum += follow_path(start_above(probe), way, MOST_BOUNCES, vec3f(0.0));
    }
    sum = min(sum * vec4f(vec3f((1.0 + probe.translucency) / openness(probe.normal)), 1.0), vec4f(1e15));
    let samples = probe.samples + f32(tracing.paths);
    // Written so that a NaN is dropped, which would otherwise stay in the mean for ever.
    probes[index].light = (probe.light * probe.samples + select(vec4f(0.0), sum, sum > vec4f(0.0))) / samples;
    probes[index].samples = samples;
}
