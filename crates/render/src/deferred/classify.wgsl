// Putting each tile on the lists that it belongs to.

@group(0) @binding(4) var<storage, read_write> tiles: array<atomic<u32>>;

@compute @workgroup_size(8, 8)
fn classify_tiles(@builtin(global_invocation_id) tile: vec3u) {
    if any(tile.xy >= tile_counts()) {
        return;
    }
    var lists = 0u;
    for (var i = 0u; i < TILE_SIDE * TILE_SIDE; i++) {
        let pixel = min(tile.xy * TILE_SIDE + vec2u(i % TILE_SIDE, i / TILE_SIDE), vec2u(engine_view.size) - 1u);
        let texel = gbuffer_at(pixel);
        let kind = gbuffer_kind(texel);
        lists |= 1u << select(TILES_SURFACE, TILES_BACKGROUND, kind == GBUFFER_EMPTY);
        lists |= u32(kind == GBUFFER_TERRAIN) << (TILES_TERRAIN + texel.x % TERRAIN_LISTS);
    }
    for (; lists != 0u; lists &= lists - 1u) {
        let list = firstTrailingBit(lists);
        let index = atomicAdd(&tiles[4u * list + 3u], 1u);
        atomicStore(&tiles[tile_entry(list, index)], tile.x | (tile.y << 16u));
        if index % TILES_IN_ROW == 0u {
            atomicMax(&tiles[4u * list], TILES_IN_ROW);
            atomicMax(&tiles[4u * list + 1u], index / TILES_IN_ROW + 1u);
            atomicMax(&tiles[4u * list + 2u], 1u);
        }
    }
}
