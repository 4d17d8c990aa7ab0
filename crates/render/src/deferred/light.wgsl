// Lighting the G-buffer, once for each pixel.

@group(0) @binding(5) var emissive: texture_2d<f32>;
// The surfaces of the pixels that the G-buffer marks as terrain.
@group(0) @binding(6) var ground: texture_2d<u32>;
@group(0) @binding(7) var light: texture_storage_2d<rgba16float, write>;

fn stored_depth(texel: vec2u) -> f32 {
    return textureLoad(gbuffer_depth, texel, 0);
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
        engine_contact_shadow = mix(contact_shadow(receiver), 1.0, 0.7 * stored.surface.translucency);
        sent = shade_surface(select(0u, stored.material, is_phong), stored.surface, receiver, is_phong, true);
    }
    let air = air_between(position);
    textureStore(light, pixel, vec4f(exposed(sent * air.transmittance + air.light), 1.0));
}
