// Rasterizes *specks*, the tiny particles of a large system, in compute.
//
// The hardware spends far more on a speck's triangles than on its few pixels. Here each speck is listed under the tiles
// that it touches, a stable sort groups the entries by tile, and a workgroup blends each tile's specks in order, in
// registers (as in Kerbl et al., "3D Gaussian Splatting", 2023). This covers the particles from the farthest up to the
// first large one. The hardware draws the rest on top, so the order is exact.

// The header of `order`.
@group(0) @binding(2) var<storage, read_write> order_words: array<atomic<u32>>;
@group(0) @binding(13) var new_specks: texture_storage_2d<rgba16float, write>;
@group(0) @binding(14) var specks: texture_2d<f32>;

// No speck is wider, so each touches at most 2 × 2 tiles.
const TILE_SIDE = 8u;
const TILE_PIXELS = TILE_SIDE * TILE_SIDE;

// Finds the farthest large particle, from which the hardware draws. The command's instance count and `drawn` must start
// at 0.
@compute @workgroup_size(64)
fn find_large(@builtin(global_invocation_id) thread: vec3u) {
    let count = atomicLoad(&order_words[5]);
    if thread.x < count && count - thread.x > atomicLoad(&order_words[6]) && is_shown(quads[thread.x]) && !is_speck(quads[thread.x]) {
        atomicMax(&order_words[6], count - thread.x);
        atomicMax(&order_words[1], (count - thread.x + QUADS - 1u) / QUADS);
    }
}

fn unsorted_count() -> u32 {
    return 4u * system.count;
}

fn tile_number(tile: vec2u) -> u32 {
    return tile.y * ((u32(engine_view.size.x) + TILE_SIDE - 1u) / TILE_SIDE) + tile.x;
}

// Each speck has four entries, for the corners of its rectangle of tiles.
fn key_of(index: u32) -> u32 {
    if index / 4u >= order.count - order.drawn {
        return NO_INDEX;
    }
    let quad = quads[index / 4u];
    let sides = sides_of(quad);
    let reach = 0.5 * sqrt(sides[0] * sides[0] + sides[1] * sides[1]);
    let first = max(ceil(quad.middle - reach - 0.5), vec2f(0.0));
    let last = min(floor(quad.middle + reach - 0.5), engine_view.size - 1.0);
    let tile = vec2u(first) / TILE_SIDE + vec2u(index & 1u, (index >> 1u) & 1u);
    return select(NO_INDEX, tile_number(tile), is_shown(quad) && all(first <= last) && all(tile <= vec2u(last) / TILE_SIDE));
}

// The first sorted entry whose tile is at least this one.
fn first_entry(tile: u32) -> u32 {
    var low = 0u;
    var high = sorted.count;
    while low < high {
        let middle = (low + high) / 2u;
        if key_of(sorted.entries[middle]) < tile {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

struct Speck {
    // Its colour, including the air's in-scattered light, and its opacity.
    color: vec4f,
    // From an offset in pixels to the place on the disc.
    to_disc: mat2x2f,
    middle: vec2f,
    slab: vec2f,
}

var<workgroup> bounds: array<u32, 2>;
var<workgroup> batch: array<Speck, TILE_PIXELS>;

@compute @workgroup_size(TILE_SIDE, TILE_SIDE)
fn paint_specks(@builtin(global_invocation_id) pixel: vec3u, @builtin(local_invocation_index) lane: u32) {
    if lane < 2u {
        bounds[lane] = first_entry(tile_number(pixel.xy / TILE_SIDE) + lane);
    }
    let range = workgroupUniformLoad(&bounds);
    let behind = engine_linear_depth(textureLoad(scene_depth, min(pixel.xy, textureDimensions(scene_depth) - 1u), 0));
    var sum = vec4f(0.0);
    for (var first = range[0]; first < range[1]; first += TILE_PIXELS) {
        let quad = quads[sorted.entries[min(first + lane, range[1] - 1u)] / 4u];
        let sides = sides_of(quad);
        let to_disc = mat2x2f(sides[1].y, -sides[0].y, -sides[1].x, sides[0].x) * (2.0 / determinant(sides));
        let air = air_of(quad);
        batch[lane] = Speck(vec4f(mean_light(quad) + air.rgb, air.a), to_disc, quad.middle, slab_of(quad));
        workgroupBarrier();
        for (var i = 0u; i < min(range[1] - first, TILE_PIXELS); i++) {
            let it = batch[i];
            let cover = disc(it.to_disc * (vec2f(pixel.xy) + 0.5 - it.middle)) * it.color.a * share_before(behind, it.slab);
            sum = mix(sum, vec4f(it.color.rgb, 1.0), cover);
        }
        workgroupBarrier();
    }
    if all(pixel.xy < textureDimensions(new_specks)) {
        textureStore(new_specks, pixel.xy, min(sum, vec4f(60000.0)));
    }
}

@fragment
fn merge_specks(@builtin(position) pixel: vec4f) -> ParticlePixel {
    let sum = textureLoad(specks, vec2u(pixel.xy), 0);
    if sum.a <= 0.0 {
        discard;
    }
    return particle_pixel(sum);
}
