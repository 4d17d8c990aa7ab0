// For the kernels that run on one list of tiles.

@group(0) @binding(4) var<storage> tiles: array<u32>;

struct TileThread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) within: vec3u,
}

// The thread's pixel, which may lie outside the view.
fn listed_pixel(list: u32, thread: TileThread) -> vec2u {
    let index = thread.group.y * TILES_IN_ROW + thread.group.x;
    let tile = select(NO_INDEX, tiles[tile_entry(list, index)], index < tiles[4u * list + 3u]);
    return vec2u(tile & 0xffffu, tile >> 16u) * TILE_SIDE + thread.within.xy;
}

fn is_in_picture(pixel: vec2u) -> bool {
    return all(pixel < vec2u(engine_view.size));
}
