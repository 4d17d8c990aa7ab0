// The background, in the pixels where the G-buffer holds nothing.

@group(0) @binding(7) var light: texture_storage_2d<rgba16float, write>;

fn fill_if_empty(pixel: vec2u, color: vec4f) {
    if is_in_picture(pixel) && gbuffer_kind(gbuffer_at(pixel)) == GBUFFER_EMPTY {
        textureStore(light, pixel, color);
    }
}

@compute @workgroup_size(TILE_SIDE, TILE_SIDE)
fn plain(thread: TileThread) {
    let pixel = listed_pixel(TILES_BACKGROUND, thread);
    fill_if_empty(pixel, plain_at(vec2f(pixel) + 0.5));
}

@compute @workgroup_size(TILE_SIDE, TILE_SIDE)
fn sky(thread: TileThread) {
    let pixel = listed_pixel(TILES_BACKGROUND, thread);
    fill_if_empty(pixel, sky_at(vec2f(pixel) + 0.5));
}

@compute @workgroup_size(TILE_SIDE, TILE_SIDE)
fn panorama(thread: TileThread) {
    let pixel = listed_pixel(TILES_BACKGROUND, thread);
    fill_if_empty(pixel, panorama_at(vec2f(pixel) + 0.5));
}
