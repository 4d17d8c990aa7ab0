// What shows where nothing is drawn.

const LIGHTING_GROUP = 1;

struct Backdrop {
    // See `EngineLighting`.
    unread: vec4f,
    // A plain colour, or the light of the sun's disc.
    color: vec3f,
    to_sun: vec3f,
    to_moon: vec3f,
    has_night: u32,
    // From the star field's local space to the world.
    stars: mat3x3f,
}

@group(0) @binding(8) var<uniform> backdrop: Backdrop;
@group(0) @binding(9) var source: texture_2d<f32>;
@group(0) @binding(10) var source_sampler: sampler;

// Parallel rays would all see one colour, so an orthographic camera gets a 60° lens for this.
fn ray_through(pixel: vec2f) -> vec3f {
    let offset = view_offset((pixel - engine_view.jitter) / engine_view.size) * select(1.0, 0.577 / engine_view.half_height, engine_view.orthographic == 1u);
    return normalize(engine_view.forward + engine_view.right * offset.x + engine_view.up * offset.y);
}

fn pixel_angle(pixel: vec2f, direction: vec3f) -> f32 {
    return distance(direction, ray_through(pixel + vec2f(0.0, 1.0)));
}

fn behind_fog(light: vec3f, direction: vec3f) -> vec4f {
    let through = fog_transmittance(direction * 1e6);
    // Stop at the distance to which the water's surface is drawn, or its depths would show as a line along the horizon.
    let air = air_and_water(Air(fog_light(direction * 1e6) * (1.0 - through), vec3f(through)), water_between(vec3f(0.0), direction * 5e5));
    return vec4f(exposed(light * air.transmittance + air.light), 1.0);
}

fn plain_at(pixel: vec2f) -> vec4f {
    return behind_fog(backdrop.color, ray_through(pixel));
}

fn sky_at(pixel: vec2f) -> vec4f {
    const SUN_RADIUS = 0.008;

    let direction = ray_through(pixel);
    let uv = on_texel_centers(vec3f(sky_place(to_background(direction)), 0.0), vec3u(textureDimensions(source), 1u)).xy;
    var light = textureSampleLevel(source, source_sampler, uv, 0.0).rgb * engine_lighting.background_scale;
    // Dither, to avoid banding at 8 bits.
    light *= 1.0 + 0.012 * (engine_dither(pixel) - 0.5);

    if has_feature(FEATURE_NIGHT) && backdrop.has_night == 1u {
        light += night_sky(direction, pixel_angle(pixel, direction)) * engine_lighting.background_scale;
    }
    let off_sun = distance(direction, backdrop.to_sun);
    let disc = saturate((SUN_RADIUS - off_sun) / max(1.3 * pixel_angle(pixel, direction), 1e-5) + 0.5) * smoothstep(-0.004, 0.002, direction.y);
    return behind_fog(light + backdrop.color * disc, direction);
}

fn panorama_at(pixel: vec2f) -> vec4f {
    let direction = ray_through(pixel);
    let level = log2(pixel_angle(pixel, direction) * f32(textureDimensions(source).y) / M_PI);
    let light = textureSampleLevel(source, source_sampler, panorama_uv(to_background(direction)), max(level, 0.0)).rgb;
    return behind_fog(light * engine_lighting.background_scale, direction);
}
