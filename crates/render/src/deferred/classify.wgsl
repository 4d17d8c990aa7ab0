// Putting each tile on the lists that it belongs to.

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
        append_tile(firstTrailingBit(lists), tile.xy);
    }
}
