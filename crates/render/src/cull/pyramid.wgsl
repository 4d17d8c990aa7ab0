// The Hi-Z pyramid: for cells of 4, 8, 16 and more pixels, the farthest depth drawn in each.
//
// It is a buffer rather than a texture's mipmaps, so that one dispatch can fill all levels with
// atomics, at any size of picture. Depth is reversed and never negative, so the farthest has the
// smallest bits. They are stored inverted, which makes a cleared cell one that nothing was put in.

const CELL_PIXELS = 4u;
const PYRAMID_LEVELS = 12u;

struct Pyramid {
    // Each level's first word, and its cells in a row.
    levels: array<vec4u, PYRAMID_LEVELS>,
}

@group(0) @binding(12) var<uniform> pyramid: Pyramid;
// The pyramid, after some words of the culling shader's own.
@group(0) @binding(13) var<storage, read_write> hi_z: array<atomic<u32>>;

fn pyramid_word(level: u32, cell: vec2u) -> u32 {
    return pyramid.levels[level].x + cell.y * pyramid.levels[level].y + cell.x;
}
