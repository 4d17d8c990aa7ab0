// What surrounds a camera's surfaces: the background's light, and the air in between.
// The including shader says which bind group this is, as LIGHTING_GROUP.

// Which parts of the lighting the pipeline has; see `Features`.
override ENGINE_FEATURES: u32 = 0xffu;

fn has_feature(feature: u32) -> bool {
    return (ENGINE_FEATURES & feature) != 0u;
}

const FEATURE_SUN_SHADOWS = 1u;
const FEATURE_LAMPS = 2u;
const FEATURE_LAMP_SHADOWS = 4u;
const FEATURE_BACKGROUND = 8u;
const FEATURE_OCCLUSION = 16u;

struct ClusterGrid {
    nearest: f32,
    slice_scale: f32,
    tile_size: u32,
    tiles_across: u32,
    // 32 lamps to a word; 0 if none is visible.
    words: u32,
}

struct EngineLighting {
    ambient: vec3f,
    sun_count: u32,
    // Multiplies the sky or panorama; black if there is neither.
    background_scale: vec3f,
    // The last mip level of the reflections.
    roughest_level: f32,
    // Cosine and sine of the turn about Y from the world to the background's own frame.
    background_turn: vec2f,
    haze: f32,
    has_occlusion: u32,
    fog_color: vec3f,
    // At the eye's height.
    fog_density: f32,
    // Per metre of climb; 0 for even fog.
    fog_thinning: f32,
    @align(16) clusters: ClusterGrid,
}

@group(LIGHTING_GROUP) @binding(1) var<uniform> engine_lighting: EngineLighting;
@group(LIGHTING_GROUP) @binding(2) var engine_linear: sampler;
@group(LIGHTING_GROUP) @binding(4) var engine_haze: texture_3d<f32>;

fn to_background(direction: vec3f) -> vec3f {
    let turn = engine_lighting.background_turn;
    return vec3f(turn.x * direction.x + turn.y * direction.z, direction.y, turn.x * direction.z - turn.y * direction.x);
}

// What the air does to light on its way to the eye: it lets some through, and adds its own.
struct Air {
    light: vec3f,
    transmittance: f32,
}

// The share of light that gets through the fog from a point, which is given from the eye.
fn fog_transmittance(position: vec3f) -> f32 {
    // The mean of the exponential density along the way, as a multiple of that at the eye.
    let climb = max(position.y * engine_lighting.fog_thinning, -60.0);
    let mean = select((1.0 - exp(-climb)) / climb, 1.0 - 0.5 * climb, abs(climb) < 0.01);
    return exp(-min(engine_lighting.fog_density * mean * length(position), 60.0));
}

fn air_between(position: vec3f) -> Air {
    // Parallel rays have no eye to measure from but their own start.
    let way = select(position, engine_view.forward * dot(position, engine_view.forward), engine_view.orthographic == 1u);
    var air = Air(vec3f(0.0), 1.0);
    if has_feature(FEATURE_BACKGROUND) && engine_lighting.haze > 0.0 {
        let metres = max(length(way), 1e-6);
        let place = vec3f(sky_place(to_background(way / metres)), haze_slice(metres * engine_lighting.haze));
        let haze = textureSampleLevel(engine_haze, engine_linear, on_texel_centers(place, textureDimensions(engine_haze)), 0.0);
        air = Air(haze.rgb * engine_lighting.background_scale, 1.0 - haze.a);
    }
    if engine_lighting.fog_density > 0.0 {
        let through = fog_transmittance(way);
        air = Air(mix(engine_lighting.fog_color, air.light, through), air.transmittance * through);
    }
    return air;
}

// Exposure is applied before light is stored, so that a sun of real strength fits a half float.
fn exposed(light: vec3f) -> vec3f {
    return min(max(light * engine_view.exposure, vec3f(0.0)), vec3f(65000.0));
}
