// A cache of terrain's blended layers: a virtual texture, projected from above, whose pages are filled on demand.
//
// A page is a square of ground at one LOD. It is found by hashing its position and LOD into a set-associative table,
// whose entries are the slots of an atlas. All of this happens on the GPU, within the frame. A pixel that misses claims
// the least recently used slot for its page, and its screen tile is blended directly. So nothing is ever shown coarser
// than it should be. Cliffs, which the projection would stretch, are never cached.

const PAGE_SIDE = 32u;
const PAGE_BORDER = 2.0;
const PAGE_PAYLOAD = f32(PAGE_SIDE) - 2.0 * PAGE_BORDER;
// The maximum anisotropy of a pixel's footprint within a page. The footprint must fit the border.
const PAGE_ANISOTROPY = 3.0;
const WAYS = 4u;
// A page is 2^level samples wide.
const FINEST_LEVEL = -8.0;
// The normal's Y at the steepest slope that is cached. On steeper slopes, layers are textured from the side too.
const STEEPEST = 0.72;
// The number of steps in which pages follow the morphing of slopes between terrain LODs.
const MORPH_STEPS = 4.0;

struct PageJob {
    version: u32,
    frame: u32,
    most_requests: u32,
    // Differs for each terrain in each view.
    stamp: u32,
}

// One set of the table: the slots that a page can occupy. Each holds a page's tag, or 0.
struct PageSet {
    held: array<u32, WAYS>,
    // Differs from `held` once a pixel has claimed the slot in this frame.
    wanted: array<atomic<u32>, WAYS>,
    // The last frame in which it was read.
    used: array<atomic<u32>, WAYS>,
}

struct Page {
    // Its column and row among the pages of its level.
    at: vec2i,
    level: f32,
    coarseness: f32,
    // A patch whose tile holds the page's heights.
    patch_row: u32,
    version: u32,
    tag: u32,
    place: u32,
}

struct PageRequests {
    // The indirect dispatch that fills the requested pages.
    groups: array<atomic<u32>, 3>,
    count: atomic<u32>,
    @align(32) pages: array<Page>,
}

// In storage, as a stage may have only three uniform buffers.
@group(3) @binding(0) var<storage> job: PageJob;
@group(3) @binding(1) var<storage, read_write> page_sets: array<PageSet>;
@group(3) @binding(2) var<storage, read_write> requests: PageRequests;
// `requests` again, read-only, for the dispatch that fills the pages. The first entry is the header.
@group(3) @binding(3) var<storage> requested: array<Page>;
// For each tile, the last job that listed it as missed.
@group(3) @binding(4) var<storage, read_write> missed_in: array<atomic<u32>>;
// `page_colors` holds the square root of the colour, and the roughness. `page_tilts` holds the offset to the normal.
@group(3) @binding(5) var page_colors: texture_2d<f32>;
@group(3) @binding(6) var page_tilts: texture_2d<f32>;
@group(3) @binding(7) var page_sampler: sampler;
@group(3) @binding(8) var new_colors: texture_storage_2d<rgba8unorm, write>;
@group(3) @binding(9) var new_tilts: texture_storage_2d<rgba8snorm, write>;

// pcg4d of Jarzynski and Olano, "Hash Functions for GPU Rendering", 2020.
fn page_hash(key: vec4u) -> vec4u {
    var v = key * 1664525u + 1013904223u;
    v += v.yzxy * v.wxyz;
    v ^= v >> vec4u(16u);
    v.x += v.y * v.w;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    v.w += v.y * v.z;
    return v ^ (v >> vec4u(16u));
}

fn page_corner(place: u32, atlas: vec2u) -> vec2u {
    let across = atlas.x / PAGE_SIDE;
    return vec2u(place & (across - 1u), place >> firstLeadingBit(across)) * PAGE_SIDE;
}

// The first sample of a patch's tile, and the samples between two of the tile's texels.
fn tile_of(patch_row: u32) -> vec3f {
    let own = engine_patches[patch_row];
    return vec3f(vec2f(tile_first(own)), f32(1u << own.tile_level));
}

fn request(wanted: Page, index: u32) {
    var way = 0u;
    var age = 0u;
    for (var i = 0u; i < WAYS; i++) {
        let own = select(job.frame - atomicLoad(&page_sets[index].used[i]), NO_INDEX, page_sets[index].held[i] == 0u);
        way = select(way, i, own > age);
        age = max(age, own);
    }
    // Never evict a page that is in use, or two pages would replace each other in every frame.
    let held = page_sets[index].held[way];
    if age < 3u || atomicLoad(&requests.count) >= job.most_requests || !atomicCompareExchangeWeak(&page_sets[index].wanted[way], held, wanted.tag).exchanged {
        return;
    }
    let number = atomicAdd(&requests.count, 1u);
    if number >= job.most_requests {
        atomicStore(&page_sets[index].wanted[way], held);
        return;
    }
    var page = wanted;
    page.place = index * WAYS + way;
    requests.pages[number] = page;
    atomicMax(&requests.groups[0], PAGE_SIDE / 8u);
    atomicMax(&requests.groups[1], PAGE_SIDE / 8u);
    atomicMax(&requests.groups[2], number + 1u);
}

@compute @workgroup_size(TILE_SIDE, TILE_SIDE)
fn read_pages(thread: TileThread) {
    let pixel = listed_pixel(terrain_list(), thread);
    let texel = gbuffer_at(pixel);
    if !is_this_terrain(pixel, texel) {
        return;
    }
    let stored = unpack_ground(texel);
    let at = ground_pixel(pixel, stored);
    let lengths = vec2f(length(at.along_x.xz), length(at.along_y.xz));
    let longer = max(lengths.x, lengths.y);
    let shorter = abs(determinant(mat2x2f(at.along_x.xz, at.along_y.xz))) / longer;
    // Neighbouring levels are dithered into each other over a narrow band.
    let dither = 0.3 * fract(engine_dither(vec2f(pixel)) + engine_view.noise);
    var page: Page;
    page.level = floor(log2(max(shorter, longer / PAGE_ANISOTROPY) * PAGE_PAYLOAD) + dither);
    page.coarseness = floor(stored.coarseness * MORPH_STEPS + 0.35 + dither) / MORPH_STEPS;
    page.patch_row = stored.patch_row;
    page.version = job.version;

    // Measured from a corner of a page near the anchor, which keeps the numbers small.
    let width = exp2(page.level);
    let base = floor(engine_terrain.anchor.xz / max(width, 1.0)) * max(width, 1.0);
    let pages = (at.ground.sample.xz + (engine_terrain.anchor.xz - base)) / width;
    page.at = vec2i(base / width) + vec2i(floor(pages));
    let tile = tile_of(stored.patch_row);
    let in_tile = vec2f(page.at) * width - tile.xy;
    let can_hit = page.level >= FINEST_LEVEL && all(in_tile >= vec2f(0.0)) && all(in_tile + width <= vec2f(f32(TILE_CELLS) * tile.z))
        && normalize(stored.normal / engine_terrain.metres).y > STEEPEST;

    let detail = u32(page.level - FINEST_LEVEL) | (u32(page.coarseness * MORPH_STEPS) << 8u) | (engine_patches[stored.patch_row].tile_level << 12u);
    let hash = page_hash(vec4u(bitcast<vec2u>(page.at), detail, job.version));
    page.tag = max(hash.x, 1u);
    let index = hash.w & (arrayLength(&page_sets) - 1u);
    let held = page_sets[index].held;
    let ways = dot(vec4u(vec4u(held[0], held[1], held[2], held[3]) == vec4u(page.tag)), vec4u(1u, 2u, 4u, 8u));
    if !can_hit || ways == 0u {
        if can_hit {
            request(page, index);
        }
        let screen_tile = pixel / TILE_SIDE;
        if atomicExchange(&missed_in[screen_tile.y * tile_counts().x + screen_tile.x], job.stamp) != job.stamp {
            append_tile(terrain_list(), screen_tile);
        }
        return;
    }
    let way = firstTrailingBit(ways);
    if atomicLoad(&page_sets[index].used[way]) != job.frame {
        atomicStore(&page_sets[index].used[way], job.frame);
    }
    let atlas = textureDimensions(page_colors);
    let uv = (vec2f(page_corner(index * WAYS + way, atlas)) + PAGE_BORDER + fract(pages) * PAGE_PAYLOAD) / vec2f(atlas);
    let to_uv = min(PAGE_PAYLOAD / width, PAGE_ANISOTROPY / longer) / vec2f(atlas);
    let color = textureSampleGrad(page_colors, page_sampler, uv, at.along_x.xz * to_uv, at.along_y.xz * to_uv);
    let tilt = textureSampleGrad(page_tilts, page_sampler, uv, at.along_x.xz * to_uv, at.along_y.xz * to_uv);
    store_ground(pixel, at.ground, Blended(color.rgb * color.rgb, color.a, tilt.xyz), stored.plane);
}

fn level_at(texel: vec2u) -> f32 {
    return bitcast<f32>(textureLoad(engine_levels, texel, 0).r);
}

@compute @workgroup_size(8, 8)
fn fill_pages(@builtin(global_invocation_id) thread: vec3u) {
    let page = requested[thread.z + 1u];
    if page.version != job.version {
        return;
    }
    let width = exp2(page.level);
    let step = width / PAGE_PAYLOAD;
    let sample = (vec2f(page.at) * width - engine_terrain.anchor.xz) + (vec2f(thread.xy) + 0.5 - PAGE_BORDER) * step;

    let tile = tile_of(page.patch_row);
    let within = clamp((sample + (engine_terrain.anchor.xz - tile.xy)) / tile.z, vec2f(0.0), vec2f(f32(TILE_CELLS) - 1e-3));
    let first = engine_patches[page.patch_row].tile * (TILE_CELLS + 1u);
    let cell = first + vec2u(within);
    let rows = mix(vec2f(level_at(cell), level_at(cell + vec2u(0u, 1u))), vec2f(level_at(cell + vec2u(1u, 0u)), level_at(cell + 1u)), fract(within.x));
    let height = mix(rows.x, rows.y, fract(within.y)) - engine_terrain.anchor.y;
    let normal = terrain_normal((vec2f(first) + within + 0.5) / vec2f(textureDimensions(engine_levels)), page.coarseness);

    let blended = blend_layers(EngineGround(vec3f(sample.x, height, sample.y), normal, vec2f(first) + within, page.coarseness), vec3f(step, 0.0, 0.0), vec3f(0.0, 0.0, step));
    let texel = page_corner(page.place, textureDimensions(new_colors)) + thread.xy;
    textureStore(new_colors, texel, vec4f(sqrt(max(blended.color, vec3f(0.0))), blended.roughness));
    textureStore(new_tilts, texel, vec4f(blended.tilt, 0.0));
    if all(thread.xy == vec2u(0u)) {
        page_sets[page.place / WAYS].held[page.place % WAYS] = page.tag;
        atomicStore(&page_sets[page.place / WAYS].used[page.place % WAYS], job.frame);
    }
}
