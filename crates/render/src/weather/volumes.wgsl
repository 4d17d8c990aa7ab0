// Clouds, and the light that fog scatters. Both are ray-marched at reduced resolution, and upsampled with a depth-aware
// filter.

@group(0) @binding(5) var depths: texture_2d<f32>;
// Three bands, stacked vertically:
// - the clouds' light and opacity;
// - the kilometres to the clouds' front, to their centre, and to the end of the march;
// - the fog's light, and its pixel's depth.
@group(0) @binding(6) var marched_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(7) var marched: texture_2d<f32>;
@group(0) @binding(8) var enlarged_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(9) var enlarged: texture_2d<f32>;

const FOG_STEPS = 20.0;
const FOG_ASYMMETRY = 0.55;

// Returns the light of the sun and the lamps that fog scatters to the eye, including their shadows.
fn march_fog(way: vec3f, reach: f32, pixel: vec2f, luck: f32) -> vec3f {
    let sun = engine_lighting.first_sun;
    let phase = mix(henyey_greenstein(dot(way, sun.to_light), FOG_ASYMMETRY), 0.25 / M_PI, 0.35);
    let length = min(reach, clamp(4.0 / max(engine_lighting.fog_density, 1e-9), 50.0, 3000.0));
    // A surface with no normal, which scatters light from all sides equally.
    var speck: Reflectance;
    speck.diffuse = vec3f(0.25);
    speck.width = 1.0;
    speck.is_phong = true;
    speck.translucency = 1.0;
    var light = vec3f(0.0);
    var before = 1.0;
    for (var index = 0.0; index < FOG_STEPS; index += 1.0) {
        let parts = (index + vec2f(luck, 1.0)) / FOG_STEPS;
        let distances = length * parts * parts * parts;
        let position = way * distances.x;
        let at = Receiver(position, sun.to_light, -way, pixel, dot(position, engine_view.forward));
        let after = fog_transmittance(way * select(distances.y, reach, index == FOG_STEPS - 1.0));
        let sunlight = sun.color * phase * sun_shadow(sun, at, false) * cloud_shadow(position, sun.to_light);
        light += (sunlight + light_from_lamps(speck, at).rgb) * (before - after);
        before = after;
    }
    return light * engine_lighting.fog_color;
}

fn has_lit_fog() -> bool {
    return has_feature(FEATURE_FOG) && engine_lighting.weather.is_fog_lit == 1u && volumes.is_mirror == 0u;
}

// A water reflection is seen from a mirrored eye under the water.
fn ray_start() -> vec3f {
    return vec3f(0.0, 2.0 * volumes.mirror_level, 0.0);
}

// The metres from the ray's start to the surface at a pixel.
fn reach_of(pixel: vec2f, stored_depth: f32) -> f32 {
    return select(1e7, distance(engine_position_at(pixel, stored_depth), ray_start()), stored_depth > 0.0);
}

@compute @workgroup_size(8, 8)
fn march_volumes(@builtin(global_invocation_id) texel: vec3u) {
    let size = textureDimensions(marched_out) / vec2u(1u, 3u);
    if any(texel.xy >= size) {
        return;
    }
    let last = textureDimensions(depths) - 1u;
    let pixel = min(texel.xy * volumes.spacing + volumes.spacing / 2u, last);
    let middle = vec2f(pixel) + 0.5;
    // The reflection is also flipped horizontally.
    let flip = select(1.0, -1.0, volumes.is_mirror == 1u);
    let offset = view_offset((middle - engine_view.jitter) / engine_view.size) * select(1.0, 0.577 / engine_view.half_height, engine_view.orthographic == 1u);
    let way = normalize(engine_view.forward + engine_view.right * offset.x * flip + engine_view.up * offset.y) * vec3f(1.0, flip, 1.0);
    let luck = fract((engine_dither(vec2f(texel.xy)) + engine_view.noise) * vec2f(1.0, 3.0));

    // March clouds to the farthest of the texel's pixels, so that they show through gaps among leaves.
    var farthest = 1.0;
    for (var index = 0u; index < 16u; index++) {
        let step = min(vec2u(index % 4u, index / 4u), vec2u(volumes.spacing - 1u));
        farthest = min(farthest, textureLoad(depths, min(texel.xy * volumes.spacing + step, last), 0).r);
    }
    var clouds = Clouds(vec4f(0.0), vec2f(0.0));
    // An orthographic view has no horizon, so it shows clouds only over the background.
    if engine_lighting.weather.coverage > 0.0 && (engine_view.orthographic == 0u || farthest == 0.0) {
        clouds = march_clouds(ray_start(), way, reach_of(middle, farthest), luck);
    }
    textureStore(marched_out, texel.xy, vec4f(exposed(clouds.light.rgb), clouds.light.a));
    textureStore(marched_out, texel.xy + vec2u(0u, size.y), vec4f(clouds.distances, reach_of(middle, farthest), 0.0) / 1000.0);
    if has_lit_fog() {
        let stored = textureLoad(depths, pixel, 0).r;
        let light = march_fog(way, reach_of(middle, stored), middle, luck.x);
        textureStore(marched_out, texel.xy + vec2u(0u, 2u * size.y), vec4f(exposed(light), engine_metres(stored)));
    }
}

@compute @workgroup_size(8, 8)
fn enlarge_volumes(@builtin(global_invocation_id) pixel: vec3u) {
    if any(pixel.xy >= textureDimensions(depths)) {
        return;
    }
    let size = vec2i(textureDimensions(marched)) / vec2i(1, 3);
    let stored = textureLoad(depths, pixel.xy, 0).r;
    let reach = reach_of(vec2f(pixel.xy) + 0.5, stored) / 1000.0;
    let place = (vec2f(pixel.xy) - f32(volumes.spacing / 2u)) / f32(volumes.spacing);
    var clouds = vec4f(0.0);
    var fog = vec3f(0.0);
    var weights = vec2f(1e-20);
    for (var tap = 0; tap < 9; tap++) {
        let near = round(place) + vec2f(vec2i(tap % 3, tap / 3) - 1);
        let texel = clamp(vec2i(near), vec2i(0), size - 1);
        let nearness = exp(-1.5 * dot(near - place, near - place));
        // A texel counts if it looked as far as the pixel does, and its clouds count if they are in front of the pixel.
        let distances = textureLoad(marched, texel + vec2i(0, size.y), 0).xyz;
        let weight = nearness * select(1e-6, 1.0, distances.z > 0.8 * reach);
        clouds += textureLoad(marched, texel, 0) * weight * saturate((reach - distances.x) / max(2.0 * (distances.y - distances.x), 1e-3));
        weights.x += weight;
        if has_lit_fog() {
            let found = textureLoad(marched, texel + vec2i(0, 2 * size.y), 0);
            let likeness = nearness * exp(-12.0 * abs(found.a - engine_metres(stored)) / max(found.a, engine_metres(stored)));
            fog += found.rgb * likeness;
            weights.y += likeness;
        }
    }
    textureStore(enlarged_out, pixel.xy, clouds / weights.x + vec4f(fog / weights.y, 0.0));
}

@fragment
fn blend_volumes(in: Screen) -> @location(0) vec4f {
    return textureLoad(enlarged, vec2i(in.pixel.xy), 0);
}
