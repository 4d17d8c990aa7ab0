fn effect(uv: vec2f) -> vec3f {
    let color = picture(uv);
    let sepia = dot(color, vec3f(0.3, 0.6, 0.1)) * parameters.tint;
    return mix(color, sepia, 0.8) * (1.0 - smoothstep(0.3, 0.75, distance(uv, vec2f(0.5))));
}
