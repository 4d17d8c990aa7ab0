// The shader bindings of one terrain. Sample space is the heightmap's grid: (column, stored height, row).

const PATCH_CELLS = 16u;
const TILE_CELLS = 64u;

struct EngineTerrain {
    // See `EngineLighting`.
    unread: vec4f,
    // From the terrain's own space to the world's.
    axes: mat3x3f,
    // The anchor's position, relative to the view's eye.
    anchor_place: vec3f,
    material: u32,
    // The point in sample space that all other positions are measured from.
    anchor: vec3f,
    lowest: f32,
    // The eye that selects the LOD, relative to the anchor, in the terrain's local space.
    eye: vec3f,
    relief: f32,
    // The length of each axis.
    metres: vec3f,
    // What the stored slopes are multiplied by.
    slope_unit: f32,
    // From samples to the terrain's own space.
    step: vec3f,
    // The anchor in the terrain's local space.
    origin: vec3f,
    @align(16) last: vec2u,
    uv_scale: vec2f,
    // The fractions of an LOD's range at which a vertex starts and finishes morphing.
    morph: vec2f,
    has_holes: u32,
    // The terrain's index in the view.
    number: u32,
    // `axes` and `anchor_place` in the previous frame.
    previous_axes: mat3x3f,
    previous_place: vec3f,
    // From the world's axes to samples.
    to_samples: mat3x3f,
    // Each is a scale and an offset from columns and rows: to mask coordinates, and to the layer rules' noise
    // coordinates.
    to_map: vec4f,
    to_pattern: vec4f,
    // The anchor in scaled metres, modulo `texture_period` unless that is 0.
    texture_origin: vec3f,
    texture_period: f32,
    // The anchor in the columns and rows that texture coordinates are based on.
    uv_origin: vec2f,
    stretch: f32,
    is_paged: u32,
}

struct EnginePatch {
    // The range of the patch's LOD at its north-west, north-east, south-west and south-east corners.
    reach: vec4f,
    // Its tile's place in the atlas.
    tile: vec2u,
    // Its first column and row.
    first: vec2u,
    level: u32,
    // The level of its tile. It is `level - 1`, unless `level` is 0 or a coarser tile is used as a fallback.
    tile_level: u32,
}

@group(1) @binding(0) var<uniform> engine_terrain: EngineTerrain;
@group(1) @binding(1) var engine_levels: texture_2d<u32>;
@group(1) @binding(2) var engine_slopes: texture_2d<f32>;
@group(1) @binding(3) var engine_slope_sampler: sampler;
@group(1) @binding(4) var<storage> engine_patches: array<EnginePatch>;
// For a paged terrain, `Tile::cover` of each atlas slot. For any other terrain, one bit for each cell that marks holes,
// with each row padded to whole words.
@group(1) @binding(5) var<storage> engine_cover: array<u32>;

// A point on the ground.
struct EngineGround {
    // From the anchor.
    sample: vec3f,
    // In the terrain's own space.
    normal: vec3f,
    // Its texel in the atlas, counted from the first sample. `coarseness` is how far it has morphed towards the next
    // level.
    texel: vec2f,
    coarseness: f32,
}

// The column and row of the first sample of a patch's tile.
fn tile_first(own: EnginePatch) -> vec2u {
    return own.first & vec2u(~((TILE_CELLS << own.tile_level) - 1u));
}

// The cell under an atlas position: the index of its first word in `engine_cover`, and the position within the cell.
struct EngineCoverCell {
    word: u32,
    within: vec2f,
}

fn cover_cell(texel: vec2f) -> EngineCoverCell {
    let side = TILE_CELLS + 1u;
    let tile = vec2u((texel + 0.5) / f32(side));
    let in_tile = clamp(texel - vec2f(tile * side), vec2f(0.0), vec2f(f32(TILE_CELLS) - 1e-3));
    let place = tile.y * (textureDimensions(engine_slopes).x / side) + tile.x;
    return EngineCoverCell(2u * ((place * side + u32(in_tile.y)) * side + u32(in_tile.x)), fract(in_tile));
}

fn terrain_normal(atlas_uv: vec2f, coarseness: f32) -> vec3f {
    let slopes = textureSampleLevel(engine_slopes, engine_slope_sampler, atlas_uv, 0.0);
    let slope = mix(slopes.xy, slopes.zw, coarseness) * engine_terrain.slope_unit * engine_terrain.step.y / engine_terrain.step.xz;
    return vec3f(-slope.x, 1.0, -slope.y);
}
