// Following one path of light backwards, from a surface to the sky, the sun, a lamp or something that glows.

// Feature bits in addition to those of `surroundings.wgsl`.
const FEATURE_TRACES_OBJECTS = 32768u;
const FEATURE_TRACES_LAND = 65536u;

struct Tracing {
    // See `EngineLighting`.
    unread: vec4f,
    // The previous frame's unjittered matrix. `moved` is how far the eye has moved since.
    to_previous_clip: mat4x4f,
    moved: vec3f,
    // The maximum number of earlier paths that count in a probe's mean.
    most_samples: f32,
    probes: vec2u,
    // The spacing of the probes, in pixels.
    spacing: u32,
    paths: u32,
    // The number of the first path.
    seed: u32,
    lamp_count: u32,
    has_objects: u32,
    // The spacing of the filter's taps, in probes.
    stride: u32,
    land: Land,
}

@group(0) @binding(2) var<uniform> tracing: Tracing;
// Their `shadow_size` only says whether they cast shadows.
@group(0) @binding(7) var<storage> lamps: array<EngineLamp>;

const MOST_BOUNCES = 10u;
const ENDLESS = 1e7;

var<private> random_state: u32;

fn random() -> f32 {
    random_state = hashed(random_state);
    return unit_of(random_state);
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// Returns a cosine-weighted random direction around the normal. A zero normal gives a uniform direction.
fn scattered(normal: vec3f, luck: vec2f) -> vec3f {
    let y = 1.0 - 2.0 * luck.x;
    let around = vec2f(cos(2.0 * M_PI * luck.y), sin(2.0 * M_PI * luck.y)) * sqrt(saturate(1.0 - y * y));
    return normalize(normal * 1.0001 + vec3f(around.x, y, around.y));
}

// The background's light along a ray. It is slightly blurred, so that a panorama's sun does not cause fireflies.
fn light_from_afar(direction: vec3f) -> vec3f {
    let level = 0.35 * engine_lighting.roughest_level;
    return engine_lighting.ambient + textureSampleLevel(engine_reflections, engine_linear, to_background(direction), level).rgb * engine_lighting.background_scale;
}

// A light sample: the light that a white surface reflects from one source, if its shadow ray is clear.
struct Source {
    light: vec3f,
    direction: vec3f,
    // The length of the shadow ray, or 0 if the source casts no shadows.
    distance: f32,
}

fn facing(normal: vec3f, to_light: vec3f) -> f32 {
    return select(saturate(dot(normal, to_light)), 0.25, all(normal == vec3f(0.0))) / M_PI;
}

// Picks one lamp and one sun at random, each weighted to be an unbiased estimate of all.
fn pick_sources(position: vec3f, normal: vec3f) -> array<Source, 2> {
    var lamp = Source(vec3f(0.0), normal, 0.0);
    var sum = 0.0;
    for (var index = 0u; index < 32u; index++) {
        if !has_feature(FEATURE_LAMPS) || index >= tracing.lamp_count {
            break;
        }
        let it = &lamps[index];
        let offset = (*it).position - engine_view.eye - position;
        let squared = max(dot(offset, offset), 0.01);
        let part = saturate(squared / ((*it).range * (*it).range));
        let to_light = offset * inverseSqrt(squared);
        let cone = saturate((-dot(to_light, (*it).direction) - (*it).cos_outer) * (*it).cone_scale);
        let light = (*it).color * select((1.0 - part * part) / squared, 1.0 - part, (*it).classic_falloff == 1u) * cone * cone * facing(normal, to_light);
        sum += luminance(light);
        if random() * sum < luminance(light) {
            lamp = Source(light / luminance(light), to_light, sqrt(squared) * f32((*it).shadow_size));
        }
    }
    var it = engine_lighting.first_sun;
    if has_feature(FEATURE_MORE_SUNS) {
        it = engine_suns[u32(random() * f32(engine_lighting.sun_count))];
    }
    let sunlight = it.color * f32(engine_lighting.sun_count) * facing(normal, it.to_light) * cloud_shadow(position, it.to_light);
    return array(Source(lamp.light * sum, lamp.direction, lamp.distance), Source(sunlight, it.to_light, select(0.0, ENDLESS, it.cascade_count > 0u)));
}

// Returns the light that arrives along a ray. Alpha is 1 if it comes straight from the sky. After `bounces` bounces, a
// surface counts as lit by `beyond` from all around. Path rays and shadow rays share one loop, so that the shader
// contains each trace function once.
fn follow_path(start: vec3f, way: vec3f, bounces: u32, beyond: vec3f) -> vec4f {
    var sum = vec4f(0.0);
    var throughput = vec3f(1.0);
    var position = start;
    var direction = way;
    var source = Source(vec3f(0.0), way, 0.0);
    var next_source = source;
    var bounce = 0u;
    for (var turn = 0u; turn < 2u * MOST_BOUNCES + 1u; turn++) {
        let is_shadow = source.distance > 0.0;
        if !is_shadow && all(throughput == vec3f(0.0)) {
            break;
        }
        let ray = select(direction, source.direction, is_shadow);
        let reach = select(ENDLESS, source.distance, is_shadow);
        var object = ObjectHit(reach, NO_INDEX, 0u);
        if has_feature(FEATURE_TRACES_OBJECTS) && tracing.has_objects == 1u {
            object = trace_objects(engine_view.eye + position, ray, reach, is_shadow, random_state);
        }
        var hit = LandHit(object.distance, vec3f(0.0), vec3f(0.0));
        if has_feature(FEATURE_TRACES_LAND) && tracing.land.level_count > 0u && !(is_shadow && object.body != NO_INDEX) {
            hit = trace_land(position, ray, object.distance, vec2f(random(), random()));
        }
        if is_shadow {
            sum += vec4f(source.light * f32(hit.distance >= reach), 0.0);
            source = next_source;
            next_source.distance = 0.0;
            continue;
        }
        if hit.distance >= reach {
            sum += vec4f(throughput * light_from_afar(ray), f32(bounce == 0u));
            break;
        }
        if object.body != NO_INDEX && hit.distance >= object.distance {
            let body = bodies[object.body];
            let triangle = triangles[object.triangle];
            let across = normalize((body.to_local * cross(triangle.first_edge, triangle.second_edge)).xyz);
            let color = engine_materials[body.material].color.rgb * body.tint.rgb * unpack4x8unorm(triangle.color).rgb;
            let is_lit = f32(body.is_unlit == 0u);
            hit = LandHit(object.distance, color * is_lit, faceForward(across, ray, across));
            sum += vec4f(throughput * (engine_materials[body.material].emissive * body.glow + color * (1.0 - is_lit)), 0.0);
        }
        // Step back along the ray, which is known to be clear. In a corner, a step along the normal would cross the
        // other wall.
        position += ray * max(hit.distance - 2e-3 - 1e-5 * length(position), 0.5 * hit.distance) + hit.normal * 2e-4;
        throughput *= clamp(hit.color, vec3f(0.0), vec3f(0.95));
        // A reflection ray tests both sources, as it is not denoised. Other paths test one, with equal probability,
        // because indoors the brighter source is usually the hidden one.
        let both = pick_sources(position, hit.normal);
        let has_lamp = any(both[0].light > vec3f(0.0));
        let has_both = has_lamp && any(both[1].light > vec3f(0.0));
        let tests_both = has_both && bounces == 1u;
        source = both[1];
        if has_lamp && (!has_both || tests_both || random() < 0.5) {
            source = both[0];
        }
        source.light *= throughput * select(1.0, 2.0, has_both && !tests_both);
        source.distance *= f32(any(source.light > vec3f(0.0)));
        next_source = Source(both[1].light * throughput * f32(tests_both), both[1].direction, both[1].distance * f32(tests_both));
        sum += vec4f(source.light * f32(source.distance == 0.0) + next_source.light * f32(next_source.distance == 0.0), 0.0);
        if source.distance == 0.0 {
            source = next_source;
            next_source.distance = 0.0;
        }

        bounce++;
        direction = scattered(hit.normal, vec2f(random(), random()));
        // Russian roulette.
        let chance = min(1.5 * max(throughput.r, max(throughput.g, throughput.b)), 1.0);
        sum += vec4f(throughput * beyond * f32(bounce == bounces), 0.0);
        throughput = select(vec3f(0.0), throughput / chance, bounce < bounces && random() < chance);
    }
    return sum;
}
