// What a blended material's shader can read of the opaque things behind it.

fn picture_behind(uv: vec2f) -> vec3f {
    return textureSampleLevel(engine_screen, engine_linear, uv, 0.0).rgb / engine_view.exposure;
}

fn depth_behind(uv: vec2f) -> f32 {
    let size = vec2f(textureDimensions(engine_screen));
    let depth = textureLoad(engine_screen, vec2u(clamp(uv * size, vec2f(0.0), size - 1.0)), 0).a;
    return depth - dot(engine_from_eye, engine_view.forward);
}
