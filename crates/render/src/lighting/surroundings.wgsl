// Ambient light from the background, and the haze, fog and water between a surface and the eye. The including shader
// defines LIGHTING_GROUP as the index of this bind group.

// Which parts of the lighting the pipeline has; see `Features`.
override ENGINE_FEATURES: u32 = 0xffffffffu;

fn has_feature(feature: u32) -> bool {
    return (ENGINE_FEATURES & feature) != 0u;
}

const FEATURE_SUN_SHADOWS = 1u;
const FEATURE_LAMPS = 2u;
const FEATURE_LAMP_SHADOWS = 4u;
const FEATURE_BACKGROUND = 8u;
const FEATURE_OCCLUSION = 16u;
const FEATURE_WATER = 32u;
const FEATURE_FOG = 64u;
const FEATURE_MORE_SUNS = 128u;
const FEATURE_DEBUG_VIEWS = 256u;
// What the G-buffer may hold.
const FEATURE_PHONG = 512u;
const FEATURE_EMISSIVE = 1024u;
const FEATURE_TERRAIN = 2048u;
const FEATURE_INDIRECT = 4096u;
const FEATURE_WEATHER = 8192u;
const FEATURE_SOFT_SHADOWS = 16384u;
// The two bits before this one are defined in `indirect/paths.wgsl`.
const FEATURE_NIGHT = 131072u;

struct ClusterGrid {
    nearest: f32,
    slice_scale: f32,
    // The base-2 logarithm of a tile's side, as dividing integers is slow.
    tile_shift: u32,
    tiles_across: u32,
    // The words in each tile's mask, at 32 lamps to a word. It is 0 if no lamp is visible.
    words: u32,
}

struct EngineWater {
    // The view's eye in the water's own space.
    eye: vec3f,
    // The share of green light that is lost in each metre.
    density: f32,
    half_size: vec2f,
    // Its X axis along the world's X and Z.
    turn: vec2f,
    color: vec3f,
    depth: f32,
    ripples: f32,
    // How far above its level waves wet the shore.
    surge: f32,
}

struct EngineDryVolume {
    // From eye-relative space to a space in which the volume spans -1 to 1.
    to_unit: mat3x4f,
    // 1 for the axes along which it is round.
    roundness: vec4f,
}

struct EngineSun {
    to_light: vec3f,
    first_cascade: u32,
    // Lux.
    color: vec3f,
    // 0 for no shadow.
    cascade_count: u32,
}

struct Cascade {
    // From the eye's space to texels and depth.
    to_map: mat3x4f,
    // The depth from the camera at which it ends, and at which it starts to fade into the next.
    end: f32,
    fade: f32,
    texel_metres: f32,
    // The square of `texel_metres`, divided by the depth range in metres.
    slope_scale: f32,
}

struct EngineLighting {
    // Padding that no shader may read. If a shader branches on a uniform, Mesa 22's software driver treats that
    // buffer's first word as a constant. If the word is used, the driver compiles the shader again at every draw, and
    // leaks it.
    unread: vec4f,
    ambient: vec3f,
    sun_count: u32,
    // Multiplies the sky or panorama; black if there is neither.
    background_scale: vec3f,
    // The last mip level of the reflections.
    roughest_level: f32,
    // The cosine and sine of the rotation about Y from the world to the background's local space.
    background_turn: vec2f,
    haze: f32,
    has_indirect: u32,
    fog_color: vec3f,
    // At the eye's height.
    fog_density: f32,
    // The fog's exponential falloff per metre of height. 0 gives uniform fog.
    fog_thinning: f32,
    // One over the side of a cascade.
    cascade_texel: f32,
    has_soft_shadows: u32,
    dry_count: u32,
    @align(16) clusters: ClusterGrid,
    // 1 if fog that is not lit darkens with the daylight.
    @align(16) fog_dims: f32,
    // The light that a horizontal white surface reflects from the suns.
    sun_on_level: vec3f,
    water_count: u32,
    waters: array<EngineWater, 8>,
    dry_volumes: array<EngineDryVolume, 8>,
    // A copy of the first sun and its cascades. Most frames have only one sun, and a uniform is quicker to read than
    // storage.
    first_sun: EngineSun,
    first_cascades: array<Cascade, 8>,
    // The end depth of each of `first_cascades`. Unused entries are beyond any depth.
    first_ends: array<vec4f, 2>,
    weather: EngineWeather,
}

// The background's light on a matte surface, by its normal.
@group(LIGHTING_GROUP) @binding(0) var engine_irradiance: texture_cube<f32>;
@group(LIGHTING_GROUP) @binding(1) var<uniform> engine_lighting: EngineLighting;
@group(LIGHTING_GROUP) @binding(2) var engine_linear: sampler;
@group(LIGHTING_GROUP) @binding(4) var engine_haze: texture_3d<f32>;

fn to_background(direction: vec3f) -> vec3f {
    let turn = engine_lighting.background_turn;
    return vec3f(turn.x * direction.x + turn.y * direction.z, direction.y, turn.x * direction.z - turn.y * direction.x);
}

// The ambient light that an unoccluded white matte surface with this normal reflects.
fn light_in_the_open(normal: vec3f) -> vec3f {
    if !has_feature(FEATURE_BACKGROUND) {
        return engine_lighting.ambient;
    }
    return engine_lighting.ambient + textureSampleLevel(engine_irradiance, engine_linear, to_background(normal), 0.0).rgb * engine_lighting.background_scale;
}

// The colour of thick fog on the way to a point. For lit fog, `weather/volumes.wgsl` adds the sun and the lamps, and
// sky light is left out where both ends of the ray are under a roof.
fn fog_light(position: vec3f) -> vec3f {
    if engine_lighting.weather.is_fog_lit == 0u {
        return engine_lighting.fog_color * mix(1.0, saturate(dot(light_on_level(), vec3f(0.4))), engine_lighting.fog_dims);
    }
    let is_open = max(engine_is_exposed(vec3f(0.0), 0.0), engine_is_exposed(position - 0.35 * normalize(position), 0.04));
    return engine_lighting.fog_color * light_in_the_open(vec3f(0.0, 1.0, 0.0)) * is_open;
}

// The effect of air or water on a ray: the light that it scatters in, and its transmittance.
struct Air {
    light: vec3f,
    transmittance: vec3f,
}

// The fog's transmittance between the eye and an eye-relative point.
fn fog_transmittance(position: vec3f) -> f32 {
    // The mean of the exponential density along the way, as a multiple of that at the eye.
    let climb = max(position.y * engine_lighting.fog_thinning, -60.0);
    let mean = select((1.0 - exp(-climb)) / climb, 1.0 - 0.5 * climb, abs(climb) < 0.01);
    return exp(-min(engine_lighting.fog_density * mean * length(position), 60.0));
}

fn into_water(body: EngineWater) -> mat3x3f {
    return mat3x3f(body.turn.x, 0.0, -body.turn.y, 0.0, 1.0, 0.0, body.turn.y, 0.0, body.turn.x);
}

// The share of each colour that is lost in a metre.
fn water_loss(body: EngineWater) -> vec3f {
    return body.density * vec3f(3.0, 1.0, 1.0 / 0.75);
}

// The light that a horizontal white surface reflects from the sky and the suns.
fn light_on_level() -> vec3f {
    return light_in_the_open(vec3f(0.0, 1.0, 0.0)) + engine_lighting.sun_on_level;
}

// If a segment starts in a dry volume, returns the fraction of it that lies in that volume's box. Otherwise returns 0.
fn engine_dry_share(start: vec3f, way: vec3f) -> f32 {
    var share = 0.0;
    for (var i = 0u; i < 8u; i++) {
        if i >= engine_lighting.dry_count {
            break;
        }
        let volume = engine_lighting.dry_volumes[i];
        let at = vec4f(start, 1.0) * volume.to_unit;
        if all(abs(at) < vec3f(1.0)) && dot(at * at, volume.roundness.xyz) < 1.0 {
            let along = vec4f(way, 0.0) * volume.to_unit;
            let sides = (1.0 - at * sign(along)) / max(abs(along), vec3f(1e-9));
            share = max(share, min(min(sides.x, sides.y), min(sides.z, 1.0)));
        }
    }
    return share;
}

// `water_between` sets it.
var<private> engine_starts_in_water: bool;

// The effect of water along the segment `way` from the eye-relative point `start`. It counts only if the segment starts
// in the water or enters through its surface, as water has no visible sides or bottom.
fn water_between(start: vec3f, way: vec3f) -> Air {
    var water = Air(vec3f(0.0), vec3f(1.0));
    // The fraction of the segment that is already accounted for, so that overlapping waters count once.
    var done = 0.0;
    if has_feature(FEATURE_WATER) {
        done = max(engine_dry_share(start, way), engine_dry_share(start + way, vec3f(0.0)));
    }
    for (var i = 0u; i < 8u; i++) {
        // This test must stay out of the loop's condition, where it crashes Mesa 26's software driver.
        if !has_feature(FEATURE_WATER) || i >= engine_lighting.water_count {
            break;
        }
        let body = engine_lighting.waters[i];
        let begin = body.eye + into_water(body) * start;
        if begin.y > 0.0 && begin.y + way.y > 0.0 {
            continue;
        }
        let turned = into_water(body) * way;
        let along = select(turned, vec3f(1e-9), abs(turned) < vec3f(1e-9));
        let enters = max(select(select(1.0, -begin.y / along.y, along.y < 0.0), 0.0, begin.y < 0.0), done);
        let entry = begin + along * enters;
        let sides = (sign(along.xz) * body.half_size - begin.xz) / along.xz;
        let leaves = min(min((select(-body.depth, 0.0, along.y > 0.0) - begin.y) / along.y, 1.0), min(sides.x, sides.y));
        if leaves > enters && entry.y > -body.depth && all(abs(entry.xz) <= body.half_size) {
            let loss = water_loss(body);
            let through = exp(-loss * (leaves - enters) * length(way));
            // Daylight fades too, on its way down to the water that is seen and to what lies in it.
            let depths = max(-vec2f(entry.y, (begin.y + along.y) * f32(leaves == 1.0)), vec2f(0.0));
            let glow = body.color * light_on_level() * exp(-loss * depths.x);
            water = Air(water.light + water.transmittance * glow * (1.0 - through), water.transmittance * through * exp(-loss * depths.y));
            done = leaves;
            engine_starts_in_water |= enters == 0.0;
        }
    }
    return water;
}

// The eye looks through water before air if it is in the water.
fn air_and_water(air: Air, water: Air) -> Air {
    let light = select(air.light + air.transmittance * water.light, water.light + water.transmittance * air.light, engine_starts_in_water);
    return Air(light, air.transmittance * water.transmittance);
}

fn air_between(position: vec3f) -> Air {
    // In an orthographic view, each ray is measured from its own start on the eye's plane.
    let way = select(position, engine_view.forward * dot(position, engine_view.forward), engine_view.orthographic == 1u);
    var air = Air(vec3f(0.0), vec3f(1.0));
    // Skip haze within this many metres. It changes colours there by less than a thousandth, and that range fills half
    // of a view at ground level.
    const CLEAR = 25.0;
    let metres = length(way);
    let hazy = metres * engine_lighting.haze;
    if has_feature(FEATURE_BACKGROUND) && hazy > CLEAR {
        let place = vec3f(sky_place(to_background(way / metres)), haze_slice(min(hazy, 2.0 * (hazy - CLEAR))));
        let haze = textureSampleLevel(engine_haze, engine_linear, on_texel_centers(place, textureDimensions(engine_haze)), 0.0);
        air = Air(haze.rgb * engine_lighting.background_scale, vec3f(1.0 - haze.a));
    }
    if has_feature(FEATURE_FOG) && engine_lighting.fog_density > 0.0 {
        let through = fog_transmittance(way);
        air = Air(mix(fog_light(position), air.light, through), air.transmittance * through);
    }
    return air_and_water(air, water_between(position - way, way));
}

// Exposure is applied before light is stored, so that a sun of real strength fits a half float.
fn exposed(light: vec3f) -> vec3f {
    return min(max(light * engine_view.exposure, vec3f(0.0)), vec3f(65000.0));
}
