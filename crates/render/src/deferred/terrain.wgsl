// Blending a terrain's layers, for its pixels in the G-buffer.

@group(0) @binding(6) var resolved: texture_storage_2d<rgba32uint, write>;

// A terrain pixel's point, and its screen-space derivatives in sample space.
struct GroundPixel {
    ground: EngineGround,
    along_x: vec3f,
    along_y: vec3f,
}

fn ground_pixel(pixel: vec2u, stored: EngineStoredGround) -> GroundPixel {
    let matrix = engine_view.from_clip;
    let place = matrix * engine_pixel_to_clip(vec2f(pixel) + 0.5, textureLoad(gbuffer_depth, pixel, 0));
    let position = place.xyz / place.w;
    // A step of one pixel at the same depth, slid along the view ray until it is in the triangle's plane again.
    let ray = normalize(matrix[2].xyz - position * matrix[2].w);
    let facing = dot(ray, stored.plane);
    let slide = ray / select(facing, 1e-3, abs(facing) < 1e-3);
    let scale = 2.0 * exp2(engine_view.mip_bias) / (place.w * engine_view.size);
    let across = (matrix[0].xyz - position * matrix[0].w) * scale.x;
    let down = (position * matrix[1].w - matrix[1].xyz) * scale.y;
    let to_samples = engine_terrain.to_samples;
    let sample = to_samples * (position - engine_terrain.anchor_place);
    let own = engine_patches[stored.patch_row];
    let in_tile = (sample.xz + (engine_terrain.anchor.xz - vec2f(tile_first(own)))) / f32(1u << own.tile_level);
    let texel = vec2f(own.tile * (TILE_CELLS + 1u)) + clamp(in_tile, vec2f(0.0), vec2f(f32(TILE_CELLS)));
    return GroundPixel(
        EngineGround(sample, stored.normal, texel, stored.coarseness),
        to_samples * (across - slide * dot(across, stored.plane)),
        to_samples * (down - slide * dot(down, stored.plane)),
    );
}

fn terrain_list() -> u32 {
    return TILES_TERRAIN + engine_terrain.number % TERRAIN_LISTS;
}

fn is_this_terrain(pixel: vec2u, texel: vec4u) -> bool {
    return is_in_picture(pixel) && gbuffer_kind(texel) == GBUFFER_TERRAIN && unpack_ground(texel).terrain == engine_terrain.number;
}

fn store_ground(pixel: vec2u, ground: EngineGround, blended: Blended, plane: vec3f) {
    textureStore(resolved, pixel, pack_gbuffer(GBUFFER_PBR, layered_surface(ground, blended), 0u, plane));
}

@compute @workgroup_size(TILE_SIDE, TILE_SIDE)
fn blend_pixels(thread: TileThread) {
    let pixel = listed_pixel(terrain_list(), thread);
    let texel = gbuffer_at(pixel);
    if is_this_terrain(pixel, texel) {
        let stored = unpack_ground(texel);
        let at = ground_pixel(pixel, stored);
        store_ground(pixel, at.ground, blend_layers(at.ground, at.along_x, at.along_y), stored.plane);
    }
}
