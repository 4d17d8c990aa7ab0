// Geometry from a terrain: one grid, instanced for each patch and morphed by distance (CDLOD).
//
// An instance holds the patch's first column and row, then its row of `engine_patches`.
// "Samples" are (column, level, row).

const PATCH_CELLS = 16u;
const TILE_CELLS = 64u;

struct EngineTerrain {
    // See `EngineLighting`.
    unread: vec4f,
    // From the terrain's own space to the world's.
    axes: mat3x3f,
    // Where the anchor is, from the view's eye.
    anchor_place: vec3f,
    material: u32,
    // The sample that everything is measured from.
    anchor: vec3f,
    lowest: f32,
    // The eye that decides the detail, from the anchor, in the terrain's own space.
    eye: vec3f,
    relief: f32,
    // The length of each axis.
    metres: vec3f,
    // What the stored slopes are multiplied by.
    slope_unit: f32,
    // From samples to the terrain's own space.
    step: vec3f,
    // The anchor in that space.
    origin: vec3f,
    @align(16) last: vec2u,
    uv_scale: vec2f,
    // The shares of its level's reach at which a vertex starts to morph, and at which it is done.
    morph: vec2f,
    has_holes: u32,
}

struct EnginePatch {
    // How far its level reaches at its north-west, north-east, south-west and south-east corners.
    reach: vec4f,
    // Its tile's place in the atlas.
    tile: vec2u,
    level: u32,
}

@group(1) @binding(0) var<uniform> engine_terrain: EngineTerrain;
@group(1) @binding(1) var engine_levels: texture_2d<u32>;
@group(1) @binding(2) var engine_slopes: texture_2d<f32>;
@group(1) @binding(3) var engine_slope_sampler: sampler;
@group(1) @binding(4) var<storage> engine_patches: array<EnginePatch>;
// One bit for each cell, in rows of whole words.
@group(1) @binding(5) var<storage> engine_holes: array<u32>;

// The pixel's point, for `layers.wgsl`.
struct EngineGround {
    // From the anchor.
    sample: vec3f,
    // In the terrain's own space.
    normal: vec3f,
}

var<private> engine_ground: EngineGround;

fn corner_vertex(corner: u32) -> u32 {
    let side = PATCH_CELLS + 1u;
    let cell = corner / 6u;
    var offsets = array(0u, side, 1u, 1u, side, side + 1u);
    return cell / PATCH_CELLS * side + cell % PATCH_CELLS + offsets[corner % 6u];
}

fn instance_is_mirrored(instance: vec2u) -> bool {
    return determinant(engine_terrain.axes) < 0.0;
}

struct GridPoint {
    // From the anchor.
    sample: vec3f,
    texel: vec2f,
    // From 0 to 1 across the patch.
    within: vec2f,
}

fn grid_point(grid: vec2u, instance: vec2u) -> GridPoint {
    let level = engine_patches[instance.y].level;
    let tile_level = max(level, 1u) - 1u;
    let first = vec2u(instance.x & 0xffffu, instance.x >> 16u);
    let tile_first = first - first % (TILE_CELLS << tile_level);
    let tile_texel = engine_patches[instance.y].tile * (TILE_CELLS + 1u);

    let at = first + (grid << vec2u(level));
    let height = textureLoad(engine_levels, tile_texel + ((at - tile_first) >> vec2u(tile_level)), 0).r;
    // A patch may overhang a map of any shape. What does so is squeezed onto the edge.
    let on_map = vec2f(min(at, engine_terrain.last));
    return GridPoint(
        vec3f(on_map.x, bitcast<f32>(height), on_map.y) - engine_terrain.anchor,
        vec2f(tile_texel) + (on_map - vec2f(tile_first)) / f32(1u << tile_level) + 0.5,
        (on_map - vec2f(first)) / f32(PATCH_CELLS << level),
    );
}

fn terrain_normal(atlas_uv: vec2f, coarseness: f32) -> vec3f {
    let slopes = textureSampleLevel(engine_slopes, engine_slope_sampler, atlas_uv, 0.0);
    let slope = mix(slopes.xy, slopes.zw, coarseness) * engine_terrain.slope_unit * engine_terrain.step.y / engine_terrain.step.xz;
    return vec3f(-slope.x, 1.0, -slope.y);
}

fn place_vertex(index: u32, instance: vec2u) -> Varyings {
    let level = engine_patches[instance.y].level;
    let grid = vec2u(index % (PATCH_CELLS + 1u), index / (PATCH_CELLS + 1u));
    let own = grid_point(grid, instance);
    let even = grid_point(grid & vec2u(~1u), instance);

    let distance = length((own.sample * engine_terrain.step - engine_terrain.eye) * engine_terrain.metres);
    // Not `mix`, which need not be exact at its ends, where the neighbour must get the same.
    let corners = engine_patches[instance.y].reach;
    let edges = corners.xz * (1.0 - own.within.x) + corners.yw * own.within.x;
    let reach = edges.x * (1.0 - own.within.y) + edges.y * own.within.y;
    let morph = saturate((distance / reach - engine_terrain.morph.x) / (engine_terrain.morph.y - engine_terrain.morph.x));
    // Written this way round, a finished morph has exactly the bits of the coarser neighbour's vertex.
    let sample = even.sample + (own.sample - even.sample) * (1.0 - morph);
    let atlas_uv = mix(own.texel, even.texel, morph) / vec2f(textureDimensions(engine_levels));
    // Levels 0 and 1 are shaded from the same tiles.
    let coarseness = select(morph, 0.0, level == 0u);

    let local = sample * engine_terrain.step;
    let on_map = sample + engine_terrain.anchor;
    let plain = Vertex(
        local + engine_terrain.origin,
        normalize(terrain_normal(atlas_uv, coarseness)),
        on_map.xz * engine_terrain.uv_scale,
        on_map.xz / vec2f(engine_terrain.last),
        vec4f(1.0),
        engine_view.origin + (engine_view.eye + engine_terrain.anchor_place - engine_terrain.axes * engine_terrain.origin),
    );
    load_parameters(engine_materials[engine_terrain.material].parameter_row);
    let moved = vertex(plain);

    var out: Varyings;
    out.position = engine_terrain.anchor_place + engine_terrain.axes * (local + (moved.position - plain.position));
    // Normals are read for each pixel, so this lane is free to say where from.
    out.tangent = vec4f(atlas_uv, coarseness, (on_map.y - engine_terrain.lowest) / engine_terrain.relief);
    out.sample = sample;
    out.uvs = vec4f(moved.uv, moved.uv2);
    out.color = moved.color;
    out.material = engine_terrain.material;
    return out;
}

fn complete_point(in: Varyings, point: ptr<function, Point>) {
    let local = terrain_normal(in.tangent.xy, in.tangent.z);
    (*point).normal = normalize(normal_matrix(engine_terrain.axes) * local);
    (*point).tangent = normalize(engine_terrain.axes * vec3f(1.0, -local.x, 0.0));
    (*point).bitangent = normalize(engine_terrain.axes * vec3f(0.0, local.z, -1.0));
    (*point).elevation = in.tangent.w;
    engine_ground = EngineGround(in.sample, local);

    if ENGINE_MASKED && engine_terrain.has_holes == 1u {
        let cell = min(vec2u(floor(in.sample.xz) + engine_terrain.anchor.xz), engine_terrain.last - 1u);
        if ((engine_holes[cell.y * ((engine_terrain.last.x + 31u) / 32u) + cell.x / 32u] >> (cell.x % 32u)) & 1u) == 1u {
            discard;
        }
    }
}
