// Lighting the G-buffer, once for each pixel.

@group(0) @binding(5) var emissive: texture_2d<f32>;
// The surfaces of the pixels that the G-buffer marks as terrain.
@group(0) @binding(6) var ground: texture_2d<u32>;
@group(0) @binding(7) var light: texture_storage_2d<rgba16float, write>;

// A short march towards the sun through the depth buffer, for what is too small for a shadow map or casts no shadow there.
fn contact_shadow(at: Receiver) -> f32 {
    const STEPS = 6.0;
    const METRES = 0.3;
    const FADES = vec2f(15.0, 30.0);

    let to_light = engine_lighting.first_sun.to_light;
    if at.depth > FADES.y || engine_view.orthographic == 1u {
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
        let texel = clamp((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * engine_view.size, vec2f(0.0), engine_view.size - 1.0);
        let found = engine_position_at(floor(texel) + 0.5, textureLoad(gbuffer_depth, vec2u(texel), 0));
        let behind = clip.w - dot(found, engine_view.forward);
        // What is far in front is taken to be thin, and the surface's own plane shades nothing.
        let is_hit = behind > pixel && behind < 0.07 + pixel && abs(dot(found - at.position, at.plane)) > 0.012 + 2.0 * pixel;
        shade = max(shade, f32(is_hit) * (1.0 - part * part));
    }
    return 1.0 - 0.8 * shade * (1.0 - smoothstep(FADES.x, FADES.y, at.depth));
}

@compute @workgroup_size(TILE_SIDE, TILE_SIDE)
fn light_surfaces(thread: TileThread) {
    let pixel = listed_pixel(TILES_SURFACE, thread);
    if !is_in_picture(pixel) {
        return;
    }
    var texel = gbuffer_at(pixel);
    if has_feature(FEATURE_TERRAIN) && gbuffer_kind(texel) == GBUFFER_TERRAIN {
        texel = textureLoad(ground, pixel, 0);
    }
    let kind = gbuffer_kind(texel) & 3u;
    if kind == GBUFFER_EMPTY {
        return;
    }
    var stored = unpack_gbuffer(texel);
    if has_feature(FEATURE_EMISSIVE) && (gbuffer_kind(texel) & GBUFFER_EMISSIVE) != 0u {
        stored.surface.emissive = textureLoad(emissive, pixel, 0).rgb / engine_view.exposure;
    }
    let middle = vec2f(pixel) + 0.5;
    let position = engine_position_at(middle, textureLoad(gbuffer_depth, pixel, 0));
    var sent = stored.surface.color / engine_view.exposure;
    if kind != GBUFFER_UNLIT {
        let receiver = Receiver(position, stored.plane, engine_to_eye(position), middle, dot(position, engine_view.forward));
        let is_phong = has_feature(FEATURE_PHONG) && kind == GBUFFER_PHONG;
        if has_soft_shadows() && engine_lighting.first_sun.cascade_count > 0u {
            engine_contact_shadow = mix(contact_shadow(receiver), 1.0, 0.7 * stored.surface.translucency);
        }
        sent = shade_surface(select(0u, stored.material, is_phong), stored.surface, receiver, is_phong, true);
    }
    let air = air_between(position);
    textureStore(light, pixel, vec4f(exposed(sent * air.transmittance + air.light), 1.0));
}
