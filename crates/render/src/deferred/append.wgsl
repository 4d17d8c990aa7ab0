// For the kernels that fill lists of tiles.

@group(0) @binding(12) var<storage, read_write> new_tiles: array<atomic<u32>>;

fn append_tile(list: u32, tile: vec2u) {
    let index = atomicAdd(&new_tiles[4u * list + 3u], 1u);
    atomicStore(&new_tiles[tile_entry(list, index)], tile.x | (tile.y << 16u));
    if index % TILES_IN_ROW == 0u {
        atomicMax(&new_tiles[4u * list], TILES_IN_ROW);
        atomicMax(&new_tiles[4u * list + 1u], index / TILES_IN_ROW + 1u);
        atomicMax(&new_tiles[4u * list + 2u], 1u);
    }
}
