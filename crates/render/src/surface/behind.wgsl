// Functions that let a blended material's shader read the opaque colour and depth behind it.

// Removes the fog and water between the eye and this surface, because they are applied to the surface afterwards.
fn picture_behind(uv: vec2f) -> vec3f {
    let seen = textureSampleLevel(engine_screen, engine_linear, uv, 0.0).rgb / engine_view.exposure;
    let air = air_between(engine_from_eye);
    return max(seen - air.light, vec3f(0.0)) / max(air.transmittance, vec3f(1e-4));
}

fn depth_behind(uv: vec2f) -> f32 {
    let size = vec2f(textureDimensions(engine_screen));
    let depth = textureLoad(engine_screen, vec2u(clamp(uv * size, vec2f(0.0), size - 1.0)), 0).a;
    return depth - dot(engine_from_eye, engine_view.forward);
}

// The next two functions are for water. Like those above, they have stubs in the passes without lighting.
fn engine_daylight() -> vec3f {
    return light_on_level();
}

fn engine_is_dry_here() -> bool {
    return engine_dry_share(engine_from_eye, vec3f(0.0)) > 0.0;
}
