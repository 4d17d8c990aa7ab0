// The Hi-Z pyramid: the farthest depth in each cell of 4, 8, 16 and more pixels.
//
// It is a buffer rather than a mip chain, so that one dispatch can fill all levels with atomics, at any resolution.
// Depth is reversed and never negative, so the farthest depth has the smallest bits. The bits are stored inverted, so
// that a cleared cell counts as empty.

const CELL_PIXELS = 4u;
const PYRAMID_LEVELS = 12u;

struct Pyramid {
    // Each level's first word, and its cells in a row.
    levels: array<vec4u, PYRAMID_LEVELS>,
}

@group(0) @binding(12) var<uniform> pyramid: Pyramid;
// The culling shader's counters and hidden bits, followed by the pyramid.
@group(0) @binding(13) var<storage, read_write> hi_z: array<atomic<u32>>;

fn pyramid_word(level: u32, cell: vec2u) -> u32 {
    return pyramid.levels[level].x + cell.y * pyramid.levels[level].y + cell.x;
}
