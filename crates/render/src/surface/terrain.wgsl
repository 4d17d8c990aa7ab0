// Geometry from a terrain: one grid, instanced for each patch and morphed by distance (CDLOD).
//
// An instance holds the patch's first column and row, then its row of `engine_patches`.

const ENGINE_TERRAIN = true;

// The pixel's point, for `layers.wgsl`.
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
    engine_set_frame(engine_terrain.material, false);
    let moved = vertex(plain);

    var out: Varyings;
    out.position = engine_terrain.anchor_place + engine_terrain.axes * (local + (moved.position - plain.position));
    // Normals are read for each pixel, so this lane is free to say where from.
    out.tangent = vec4f(atlas_uv, coarseness, (on_map.y - engine_terrain.lowest) / engine_terrain.relief);
    out.sample = sample;
    out.uvs = vec4f(moved.uv, moved.uv2);
    out.color = moved.color;
    out.material = engine_terrain.material;
    out.salt = instance.y;
    if ENGINE_MOTION {
        engine_set_frame(engine_terrain.material, true);
        out.previous = engine_terrain.previous_place + engine_terrain.previous_axes * (local + (vertex(plain).position - plain.position));
    }
    return out;
}

fn complete_point(in: Varyings, point: ptr<function, Point>) {
    let local = terrain_normal(in.tangent.xy, in.tangent.z);
    (*point).normal = normalize(normal_matrix(engine_terrain.axes) * local);
    (*point).tangent = normalize(engine_terrain.axes * vec3f(1.0, -local.x, 0.0));
    (*point).bitangent = normalize(engine_terrain.axes * vec3f(0.0, local.z, -1.0));
    (*point).elevation = in.tangent.w;
    engine_ground = EngineGround(in.sample, local);
    engine_cut_holes(in);
}

fn engine_cut_holes(in: Varyings) {
    if ENGINE_MASKED && engine_terrain.has_holes == 1u {
        let cell = min(vec2u(floor(in.sample.xz) + engine_terrain.anchor.xz), engine_terrain.last - 1u);
        if ((engine_holes[cell.y * ((engine_terrain.last.x + 31u) / 32u) + cell.x / 32u] >> (cell.x % 32u)) & 1u) == 1u {
            discard;
        }
    }
}

// For a terrain with layers, which are blended later and only for the pixels that stay visible.
@fragment
fn fragment_ground(in: Varyings) -> EngineGBufferOutput {
    let stored = EngineStoredGround(engine_terrain.number, in.salt, saturate(in.tangent.z), terrain_normal(in.tangent.xy, in.tangent.z), engine_triangle_normal(in));
    engine_cut_holes(in);
    return EngineGBufferOutput(pack_ground(stored), vec4f(0.0), engine_motion(in.clip.xy, in.previous));
}
