// Screen-space contact shadows: a short ray march towards the sun through the depth buffer. They cover things that are
// too small for a shadow map, or are not drawn into it. The including shader supplies `stored_depth`.
fn contact_shadow(at: Receiver) -> f32 {
    const STEPS = 6.0;
    const METRES = 0.3;
    const FADES = vec2f(15.0, 30.0);

    let to_light = engine_lighting.first_sun.to_light;
    // This avoids branching on the view's uniform alone; see `EngineLighting`.
    let reach = select(FADES.y, -1e30, engine_view.orthographic == 1u);
    if !has_soft_shadows() || engine_lighting.first_sun.cascade_count == 0u || at.depth > reach {
        return 1.0;
    }
    let pixel = 2.0 * engine_view.half_height / engine_view.size.y * at.depth;
    let start = engine_view.to_clip * vec4f(at.position + at.plane * 1.5 * pixel, 1.0);
    let way = engine_view.to_clip * vec4f(to_light * METRES, 0.0);
    let luck = fract(engine_dither(at.pixel) + engine_view.noise);
    var shade = 0.0;
    for (var step = 0.0; step < STEPS; step += 1.0) {
        let part = (step + luck) / STEPS;
        let clip = start + way * part;
        let texel = clamp(engine_clip_to_uv(clip.xyw) * engine_view.size, vec2f(0.0), engine_view.size - 1.0);
        let found = engine_position_at(floor(texel) + 0.5, stored_depth(vec2u(texel)));
        let behind = clip.w - dot(found, engine_view.forward);
        // An occluder far in front of the ray is assumed to be thin. The surface's own plane casts no shadow.
        let is_hit = behind > pixel && behind < 0.07 + pixel && abs(dot(found - at.position, at.plane)) > 0.012 + 2.0 * pixel;
        shade = max(shade, f32(is_hit) * (1.0 - part * part));
    }
    return 1.0 - 0.8 * shade * (1.0 - smoothstep(FADES.x, FADES.y, at.depth));
}
