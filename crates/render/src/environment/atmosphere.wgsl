// The Earth's atmosphere, after Hillaire, "A Scalable and Production Ready Sky and Atmosphere
// Rendering Technique" (2020). Lengths are kilometres, and light is for a sun of 1 lux.

struct Air {
    // Each per kilometre at sea level, with the height over which it thins to 1/e.
    rayleigh: vec3f,
    rayleigh_height: f32,
    ozone: vec3f,
    mie_height: f32,
    mie_scattering: f32,
    mie_extinction: f32,
    ground_radius: f32,
    top_radius: f32,
    // In the sky's local space.
    to_sun: vec3f,
    altitude: f32,
    gain: f32,
    // The share of the sky that clouds cover.
    overcast: f32,
    // The sine of the elevation at which the table's clouds have faded out.
    cloudy_up_to: f32,
    // The light of the night sky itself.
    airglow: vec3f,
    // Multiplies the light of clouds.
    gloom: f32,
}

@group(0) @binding(1) var<uniform> air: Air;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var transmittance_table: texture_2d<f32>;
@group(0) @binding(4) var scattering_table: texture_2d<f32>;
@group(0) @binding(5) var haze_out: texture_storage_3d<rgba16float, write>;
@group(0) @binding(6) var table_out: texture_storage_2d<rgba16float, write>;

const GROUND_ALBEDO = vec3f(0.09, 0.1, 0.105);
const MIE_ASYMMETRY = 0.8;

struct Medium {
    rayleigh: vec3f,
    mie: f32,
    extinction: vec3f,
}

fn medium_at(altitude: f32) -> Medium {
    let rayleigh = air.rayleigh * exp(-altitude / air.rayleigh_height);
    let dust = exp(-altitude / air.mie_height);
    let ozone = air.ozone * saturate(1.0 - abs(altitude - 25.0) / 15.0);
    return Medium(rayleigh, air.mie_scattering * dust, rayleigh + air.mie_extinction * dust + ozone);
}

// `rise` is the sine of a ray's angle above the horizontal.
fn distance_to_space(altitude: f32, rise: f32) -> f32 {
    let radius = air.ground_radius + altitude;
    return sqrt(max(radius * radius * (rise * rise - 1.0) + air.top_radius * air.top_radius, 0.0)) - radius * rise;
}

// Both tables are indexed by the sun's elevation, with more texels near the horizon, and by altitude.
fn look_up(table: texture_2d<f32>, altitude: f32, rise: f32) -> vec3f {
    let place = vec3f(0.5 + 0.5 * sign(rise) * sqrt(abs(rise)), sqrt(altitude / (air.top_radius - air.ground_radius)), 0.0);
    return textureSampleLevel(table, bilinear, on_texel_centers(place, vec3u(textureDimensions(table), 1u)).xy, 0.0).rgb;
}

fn table_place(texel: vec2u) -> vec2f {
    return vec2f(texel) / vec2f(textureDimensions(table_out) - 1u);
}

// The sun's rise, and the altitude.
fn table_entry(texel: vec2u) -> vec2f {
    let place = table_place(texel);
    let signed = 2.0 * place.x - 1.0;
    return vec2f(signed * abs(signed), place.y * place.y * (air.top_radius - air.ground_radius));
}

// How much sunlight gets down to a point. `sunlight` in `atmosphere.rs` is the same sum.
@compute @workgroup_size(8, 8)
fn fill_transmittance(@builtin(global_invocation_id) thread: vec3u) {
    let entry = table_entry(thread.xy);
    let radius = air.ground_radius + entry.y;
    let way = distance_to_space(entry.y, entry.x);
    var depth = vec3f(0.0);
    for (var i = 0.5; i < 48.0; i += 1.0) {
        let t = way * i * i / (48.0 * 48.0);
        let altitude = sqrt(radius * radius + 2.0 * radius * entry.x * t + t * t) - air.ground_radius;
        // Below ground the air goes on thickening, which makes the planet's soft shadow.
        depth += medium_at(max(altitude, -6.0)).extinction * way * 2.0 * i / (48.0 * 48.0);
    }
    textureStore(table_out, thread.xy, vec4f(exp(-depth), 1.0));
}

struct Step {
    medium: Medium,
    altitude: f32,
    sun_rise: f32,
    // Converts this step's scattering per kilometre to the light that reaches the eye.
    weight: vec3f,
}

// Steps grow with distance, as the air thins. The ground is no obstacle: below it the air is as at
// sea level, since a game's ground may be anywhere.
fn take_step(altitude: f32, direction: vec3f, to_sun: vec3f, way: f32, index: f32, count: f32, transmittance: ptr<function, vec3f>) -> Step {
    let middle = (index + 0.5) / count;
    let position = vec3f(0.0, air.ground_radius + altitude, 0.0) + direction * way * middle * middle;
    let here = max(length(position) - air.ground_radius, 0.0);
    let medium = medium_at(here);
    let depth = medium.extinction * way * 2.0 * middle / count;
    let through = exp(-depth);
    let weight = *transmittance * select((1.0 - through), depth, depth < vec3f(1e-3)) / max(medium.extinction, vec3f(1e-12));
    *transmittance *= through;
    return Step(medium, here, dot(normalize(position), to_sun), weight);
}

// Multiple scattering, assumed isotropic. The second order is integrated, and higher orders follow as a geometric
// series.
@compute @workgroup_size(8, 8)
fn fill_scattering(@builtin(global_invocation_id) thread: vec3u) {
    let entry = table_entry(thread.xy);
    let to_sun = vec3f(sqrt(1.0 - entry.x * entry.x), entry.x, 0.0);
    let radius = air.ground_radius + entry.y;
    var second = vec3f(0.0);
    var passed_on = vec3f(0.0);
    for (var ray = 0.5; ray < 32.0; ray += 1.0) {
        let rise = 1.0 - ray / 16.0;
        let direction = vec3f(vec2f(cos(ray * 2.39996), sin(ray * 2.39996)) * sqrt(1.0 - rise * rise), rise).xzy;
        let below = radius * radius * (rise * rise - 1.0) + air.ground_radius * air.ground_radius;
        let meets_ground = rise < 0.0 && below > 0.0;
        let way = select(distance_to_space(entry.y, rise), max(-radius * rise - sqrt(max(below, 0.0)), 0.0), meets_ground);
        var transmittance = vec3f(1.0);
        for (var i = 0.0; i < 12.0; i += 1.0) {
            let step = take_step(entry.y, direction, to_sun, way, i, 12.0, &transmittance);
            let scattered = (step.medium.rayleigh + step.medium.mie) * step.weight;
            second += scattered * look_up(transmittance_table, step.altitude, step.sun_rise) / (4.0 * M_PI);
            passed_on += scattered;
        }
        second += f32(meets_ground) * transmittance * sunlit_ground(entry.x);
    }
    textureStore(table_out, thread.xy, vec4f(second / 32.0 / (1.0 - passed_on / 32.0), 1.0));
}

fn sunlit_ground(sun_rise: f32) -> vec3f {
    return GROUND_ALBEDO / M_PI * saturate(sun_rise) * look_up(transmittance_table, 0.0, sun_rise);
}

// Returns the in-scattered light along a ray of length `way`, and in alpha the mean fraction of light that the air
// blocks.
fn gather(direction: vec3f, way: f32, count: f32) -> vec4f {
    let cosine = dot(direction, air.to_sun);
    let rayleigh_phase = 3.0 / (16.0 * M_PI) * (1.0 + cosine * cosine);
    let g = MIE_ASYMMETRY;
    let mie_phase = (1.0 - g * g) / (4.0 * M_PI * pow(1.0 + g * g - 2.0 * g * cosine, 1.5));
    var light = vec3f(0.0);
    var transmittance = vec3f(1.0);
    for (var i = 0.0; i < count; i += 1.0) {
        let step = take_step(air.altitude, direction, air.to_sun, way, i, count, &transmittance);
        let once = (step.medium.rayleigh * rayleigh_phase + step.medium.mie * mie_phase) * look_up(transmittance_table, step.altitude, step.sun_rise);
        let more = (step.medium.rayleigh + step.medium.mie) * look_up(scattering_table, step.altitude, step.sun_rise);
        light += (once + more) * step.weight;
    }
    let stopped = 1.0 - dot(transmittance, vec3f(1.0 / 3.0));
    return vec4f(light * air.gain + air.airglow * min(0.6 + stopped, 5.0 * stopped), stopped);
}

fn sky_overhead() -> vec3f {
    return gather(vec3f(0.0, 0.7071, 0.7071), distance_to_space(air.altitude, 0.7071), 8.0).rgb;
}

// The mean light of the clouds' undersides: white if they are few, and grey if they close the sky.
fn cloud_light() -> vec3f {
    let strength = min(air.gain, 1.0);
    let on_top = strength * saturate(air.to_sun.y) * look_up(transmittance_table, 2.0, air.to_sun.y) / M_PI + sky_overhead();
    let through = mix(on_top, vec3f(dot(on_top, vec3f(1.0 / 3.0))), 0.5) * mix(0.6, 0.33, air.overcast * air.overcast) * air.gloom;
    // Keep an overcast night bright enough to play in.
    return max(through, mix(air.airglow, air.airglow.ggg, 0.5) * air.overcast);
}

// Below the horizon is a plain that fades into it, so that a scene's edge looks natural.
@compute @workgroup_size(8, 8)
fn fill_sky(@builtin(global_invocation_id) thread: vec3u) {
    let direction = sky_direction(table_place(thread.xy));
    // Right at the horizon, three channels of colour would make the sky turn green.
    let above = normalize(vec3f(direction.x + 1e-6, sqrt(0.0012 + pow(max(direction.y, 1e-6), 2.0)), direction.z));
    let clouds = cloud_light();
    let cover = select(air.overcast, air.overcast * air.overcast, air.cloudy_up_to < 1.0) * (1.0 - smoothstep(0.5 * air.cloudy_up_to, air.cloudy_up_to, direction.y));
    let sky = mix(gather(above, distance_to_space(air.altitude, above.y), 24.0).rgb, clouds * (0.8 + 0.4 * above.y), cover);
    let sunlit = sunlit_ground(air.to_sun.y) * min(air.gain, 1.0) + GROUND_ALBEDO * sky_overhead();
    let ground = 2.0 * mix(sunlit, GROUND_ALBEDO * clouds, cover);
    let haze = 1.0 / (1.0 + 3.0 * max(-direction.y, 0.0));
    textureStore(table_out, thread.xy, vec4f(mix(ground, sky, haze * haze), 1.0));
}

@compute @workgroup_size(4, 4, 4)
fn fill_haze(@builtin(global_invocation_id) thread: vec3u) {
    let place = vec3f(thread) / vec3f(textureDimensions(haze_out) - 1u);
    let clear = gather(sky_direction(place.xy), haze_metres(place.z) / 1000.0, 10.0);
    // Under clouds the air is lit by them, and not by the sun.
    textureStore(haze_out, thread, vec4f(mix(clear.rgb, cloud_light() * clear.a, air.overcast * air.overcast), clear.a));
}
