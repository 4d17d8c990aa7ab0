// A layer of cumulus, ray-marched (Schneider, "The Real-time Volumetric Cloudscapes of Horizon: Zero Dawn", 2015).

struct Volumes {
    // See `EngineLighting`.
    unread: vec4f,
    // The direction to the light that shines on the clouds. `light` is its illuminance in lux.
    to_light: vec3f,
    // The pixels along each side of a texel that is marched.
    spacing: u32,
    light: vec3f,
    // In a water reflection, the water's height relative to the eye.
    mirror_level: f32,
    steps: f32,
    is_mirror: u32,
}

@group(0) @binding(2) var<uniform> volumes: Volumes;
@group(0) @binding(3) var billows: texture_3d<f32>;
@group(0) @binding(4) var repeating: sampler;

// The extinction per metre of the densest cloud.
const CLOUD_DENSITY = 0.028;
// The layer curves down to the horizon, as over a planet of this radius.
const PLANET_RADIUS = 3e6;
// The farthest that a ray goes within the layer.
const LONGEST_MARCH = 16000.0;

fn billow_at(position: vec3f, period: f32) -> f32 {
    let among = engine_lighting.weather.among_clouds;
    // The noise rises slowly, which makes a cloud change shape as it drifts.
    let up = position.y - engine_lighting.weather.cloud_base - 1.5 * engine_view.time;
    return textureSampleLevel(billows, repeating, vec3f(position.x + among.x, up, position.z + among.y) / period, 0.0).r;
}

// From 0 at the layer's base to 1 at its top.
fn height_in_layer(position: vec3f) -> f32 {
    let curved = position.y + dot(position.xz, position.xz) / (2.0 * PLANET_RADIUS);
    return (curved - engine_lighting.weather.cloud_base) / engine_lighting.weather.cloud_thickness;
}

// How nearly the clouds have closed into one sheet.
fn closed_share() -> f32 {
    return smoothstep(0.7, 1.0, engine_lighting.weather.coverage);
}

// The density from 0 to 1, and the share of the cloud's height that lies above the point.
fn cloud_at(position: vec3f, has_detail: bool) -> vec2f {
    let height = height_in_layer(position);
    let cover = engine_cloud_cover(position.xz);
    if cover.x == 0.0 || height < -0.1 || height > 1.0 {
        return vec2f(0.0);
    }
    let billow = billow_at(position, 2400.0);
    // A dome of towers, over a base that sags under them.
    let top = sqrt(cover.x) * mix(0.5, 1.0, saturate(cover.y)) * (0.55 + 0.45 * billow);
    let inside = min(min(1.25 * cover.x + 0.16, 1.0) * smoothstep(-0.1, 0.12, height), 0.3 + 2.6 * (top - height));
    var density = inside - 0.72 * (1.0 - billow) * (1.0 - 0.45 * closed_share());
    if has_detail && density > 0.0 {
        // Wisps below, and billows above.
        let fine = 0.62 * billow_at(position, 600.0) + 0.38 * billow_at(position, 150.0);
        density -= 0.34 * mix(fine, 1.0 - fine, smoothstep(0.02, 0.15, height)) * saturate(1.0 - density);
    } else {
        density -= 0.13;
    }
    return vec2f(saturate(3.0 * density) * mix(0.45, 1.0, saturate(4.0 * height)), max(top - height, 0.0));
}

fn henyey_greenstein(cosine: f32, asymmetry: f32) -> f32 {
    let spread = 1.0 + asymmetry * asymmetry - 2.0 * asymmetry * cosine;
    return (1.0 - asymmetry * asymmetry) / (4.0 * M_PI * spread * sqrt(spread));
}

// The optical depth from a point towards the light.
fn depth_to_light(position: vec3f, luck: f32) -> f32 {
    var depth = 0.0;
    var step = 0.03 * engine_lighting.weather.cloud_thickness;
    var distance = 0.0;
    for (var count = 0; count < 4; count++) {
        depth += cloud_at(position + volumes.to_light * (distance + step * luck), count == 0).x * step;
        distance += step;
        step *= 2.6;
    }
    return depth * CLOUD_DENSITY;
}

// Returns the range of distances over which a ray is below an eye-relative height on the curved layer. The range is
// empty (X > Y) if it never is.
fn below_height(start: vec3f, way: vec3f, height: f32) -> vec2f {
    let bend = max(dot(way.xz, way.xz), 1e-6) / (2.0 * PLANET_RADIUS);
    let square = way.y * way.y + 4.0 * bend * (height - start.y);
    let half = -0.5 * (way.y + select(-1.0, 1.0, way.y >= 0.0) * sqrt(max(square, 1e-20)));
    let roots = vec2f(half / bend, (start.y - height) / half);
    return select(vec2f(1e9, -1e9), vec2f(min(roots.x, roots.y), max(roots.x, roots.y)), square > 0.0);
}

struct Clouds {
    // The clouds' premultiplied light, and their opacity.
    light: vec4f,
    // The distances to the clouds' front, and to the centre of their visible part.
    distances: vec2f,
}

fn march_clouds(start: vec3f, way: vec3f, reach: f32, luck: vec2f) -> Clouds {
    let weather = engine_lighting.weather;
    let under_top = below_height(start, way, weather.cloud_base + weather.cloud_thickness);
    let base = weather.cloud_base - 0.1 * weather.cloud_thickness;
    let under_base = below_height(start, way, base);
    var span = vec2f(max(under_top.x, 0.0), select(under_top.y, under_base.x, under_base.x > 0.0 && under_base.x < 1e9));
    if start.y < base {
        // Below the horizon is ground, drawn or not.
        span = vec2f(under_base.y, select(under_top.y, 0.0, way.y < 0.0));
    }
    let length = min(min(span.y, reach) - span.x, LONGEST_MARCH);
    if length <= 0.0 {
        return Clouds(vec4f(0.0), vec2f(0.0));
    }
    let cosine = dot(way, volumes.to_light);
    let forwards = mix(henyey_greenstein(cosine, 0.75), henyey_greenstein(cosine, -0.2), 0.45);
    let sky = light_in_the_open(vec3f(0.0, 1.0, 0.0));
    // Light that has been scattered many times soaks down from the top, as in a two-stream model.
    let on_top = volumes.light * (0.06 + saturate(volumes.to_light.y)) / M_PI;
    let gloom = 1.0 - 0.5 * weather.rain;

    var light = vec3f(0.0);
    var transmittance = 1.0;
    var mean_distance = 0.0;
    var nearest = 1e9;
    for (var index = 0.0; index < 64.0 && transmittance > 0.02; index += 1.0) {
        if index >= volumes.steps {
            break;
        }
        // The steps grow, as what lies deep in the layer is mostly hidden.
        let part = (index + luck.x) / volumes.steps;
        let distance = span.x + length * part * (0.35 + 0.65 * part);
        let position = start + way * distance;
        let cloud = cloud_at(position, true);
        if cloud.x > 0.0 {
            let depth = depth_to_light(position, luck.y);
            let direct = forwards * exp(-depth) + (0.5 * forwards + 0.11) * (0.75 * exp(-0.25 * depth) + 0.25 * exp(-0.05 * depth) * (1.0 - closed_share())) * (1.0 - 0.55 * exp(-6.0 * cloud.x));
            let soaked = 1.0 / (1.0 + 0.16 * CLOUD_DENSITY * weather.cloud_thickness * cloud.y + 0.04 * depth);
            let stopped = transmittance * (1.0 - exp(-cloud.x * CLOUD_DENSITY * length * (0.35 + 1.3 * part) / volumes.steps));
            light += (volumes.light * direct + (mix(0.3, 0.75, closed_share()) * on_top * soaked + sky * (0.25 + 0.6 * soaked) * vec3f(0.94, 1.0, 1.1))) * gloom * stopped;
            nearest = min(nearest, distance);
            mean_distance += distance * stopped;
            transmittance -= stopped;
        }
    }
    if transmittance == 1.0 {
        return Clouds(vec4f(0.0), vec2f(0.0));
    }
    // Distant clouds fade into the sky before their tiling shows.
    let hidden = saturate((1.0 - transmittance) / 0.98) * (1.0 - smoothstep(4e4, 9e4, span.x));
    let air = air_between(way * mean_distance / (1.0 - transmittance));
    let seen = light / (1.0 - transmittance) * air.transmittance + air.light;
    return Clouds(vec4f(seen, 1.0) * hidden, vec2f(nearest, mean_distance / (1.0 - transmittance)));
}
