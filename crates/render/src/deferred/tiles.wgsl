// Lists of the screen's 8 × 8 tiles, by what their pixels need. Each list is a separate indirect dispatch, so no kernel
// runs where it has nothing to do.

const TILE_SIDE = 8u;
const TILES_BACKGROUND = 0u;
const TILES_SURFACE = 1u;
// Terrains are assigned to these lists round-robin.
const TILES_TERRAIN = 2u;
const TERRAIN_LISTS = 8u;
const TILE_LISTS = TILES_TERRAIN + TERRAIN_LISTS;
// A dispatch has rows of this many tiles, as a single row could not hold all the tiles of a large view.
const TILES_IN_ROW = 16u;

@group(0) @binding(2) var gbuffer: texture_2d<u32>;
@group(0) @binding(3) var gbuffer_depth: texture_depth_2d;

fn tile_counts() -> vec2u {
    return (vec2u(engine_view.size) + TILE_SIDE - 1u) / TILE_SIDE;
}

// The buffer starts with four words for each list: its dispatch and its length. Their entries follow.
fn tile_entry(list: u32, index: u32) -> u32 {
    return 4u * TILE_LISTS + list * tile_counts().x * tile_counts().y + index;
}

// Where nothing is drawn, the G-buffer holds what an earlier frame left.
fn gbuffer_at(pixel: vec2u) -> vec4u {
    return select(vec4u(0u), textureLoad(gbuffer, pixel, 0), textureLoad(gbuffer_depth, pixel, 0) > 0.0);
}
