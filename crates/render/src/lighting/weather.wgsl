// What the weather does to the light and to surfaces.

struct EngineWeather {
    // The eye's X and Z among the drifting clouds, and the clouds' base from the eye.
    among_clouds: vec2f,
    cloud_base: f32,
    cloud_thickness: f32,
    coverage: f32,
    wetness: f32,
    snow_cover: f32,
    is_fog_lit: u32,
    // The eye's X and Z for patterns on the ground, and in the texels of the shelter map.
    on_ground: vec2f,
    in_shelter: vec2f,
    rain: f32,
    snow: f32,
    wind: vec2f,
}

// An atlas, as no stage has room for more textures. In fair weather it has only the first of these.
// | From texel | |
// | 0, 0       | By N·V and roughness, the parts of the GGX lobe's albedo that scale `head_on` and `grazing` |
// | 256, 0     | The cloud map |
// | 0, 256     | The shelter map: the height from the eye of the highest object over each point |
@group(LIGHTING_GROUP) @binding(5) var engine_tables: texture_2d<f32>;

const ENGINE_CLOUD_PERIOD = 24000.0;
const ENGINE_SHELTER_SIDE = 512.0;
const ENGINE_SHELTER_CELL = 0.25;

// `texel` counts from the middle of the first.
fn engine_table_at(texel: vec2f) -> vec4f {
    return textureSampleLevel(engine_tables, engine_linear, (texel + 0.5) / vec2f(textureDimensions(engine_tables)), 0.0);
}

fn engine_cloud_map(repeats: vec2f) -> vec2f {
    return engine_table_at(vec2f(256.0, 0.0) + fract(repeats) * 255.0).xy;
}

// Returns the cloud cover over an eye-relative X and Z, and how tall the cloud may grow, both from 0 to 1.
fn engine_cloud_cover(at: vec2f) -> vec2f {
    let coverage = engine_lighting.weather.coverage;
    let map = engine_cloud_map((at + engine_lighting.weather.among_clouds) / ENGINE_CLOUD_PERIOD);
    // The last gaps close as the coverage nears 1.
    let closing = 0.45 * smoothstep(0.75, 1.0, coverage);
    return vec2f(saturate((map.x - 1.0 + 1.08 * coverage + closing) / mix(0.4, 1.3, coverage * coverage)), map.y);
}

// The share of a sun's light that gets past the clouds.
fn cloud_shadow(position: vec3f, to_light: vec3f) -> f32 {
    let weather = engine_lighting.weather;
    if !has_feature(FEATURE_WEATHER) || weather.coverage == 0.0 {
        return 1.0;
    }
    let below = weather.cloud_base + 0.2 * weather.cloud_thickness - position.y;
    let cover = engine_cloud_cover(position.xz + to_light.xz * max(below, 0.0) / max(to_light.y, 0.08)).x;
    return 1.0 - smoothstep(0.05, 0.33, cover) * saturate(1.0 + 2.0 * below / weather.cloud_thickness);
}

// 1 where rain and snow reach a point, and 0 under a roof. `slack` is how far below the highest object it may be.
fn engine_is_exposed(position: vec3f, slack: f32) -> f32 {
    let place = engine_lighting.weather.in_shelter + position.xz / ENGINE_SHELTER_CELL - 0.5;
    if any(place < vec2f(0.0)) || any(place >= vec2f(ENGINE_SHELTER_SIDE - 1.0)) {
        return 1.0;
    }
    let first = vec2i(place) + vec2i(0, 256);
    let roofs = vec4f(
        textureLoad(engine_tables, first, 0).x, textureLoad(engine_tables, first + vec2i(1, 0), 0).x,
        textureLoad(engine_tables, first + vec2i(0, 1), 0).x, textureLoad(engine_tables, first + 1, 0).x,
    );
    let open = step(roofs, vec4f(position.y + slack));
    let rows = mix(open.xz, open.yw, fract(place.x));
    return smoothstep(0.35, 1.0, mix(rows.x, rows.y, fract(place.y)));
}
