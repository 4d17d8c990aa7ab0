// Geometry from a terrain: one grid, instanced for each patch and morphed by distance (CDLOD).
//
// An instance's second word is its row of `engine_patches`.

const ENGINE_TERRAIN = true;

// The current pixel's point on the ground, for `layers.wgsl`.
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

// `is_target` asks for the height that the vertex morphs to.
fn grid_point(grid: vec2u, instance: vec2u, is_target: bool) -> GridPoint {
    let own = engine_patches[instance.y];
    let first = tile_first(own);
    let tile_texel = own.tile * (TILE_CELLS + 1u);

    let at = own.first + (grid << vec2u(own.level));
    let cell = (at - first) >> vec2u(own.tile_level);
    let heights = bitcast<vec2f>(textureLoad(engine_levels, tile_texel + cell, 0).xy);
    var height = select(heights.x, heights.y, is_target && own.tile_level < own.level);
    if own.tile_level > own.level {
        let t = vec2f(at - first - (cell << vec2u(own.tile_level))) / f32(1u << own.tile_level);
        let next = tile_texel + min(cell + 1u, vec2u(TILE_CELLS));
        let east = textureLoad(engine_levels, vec2u(next.x, tile_texel.y + cell.y), 0).x;
        let south = textureLoad(engine_levels, vec2u(tile_texel.x + cell.x, next.y), 0).x;
        let rows = mix(vec2f(height, bitcast<f32>(south)), bitcast<vec2f>(vec2u(east, textureLoad(engine_levels, next, 0).x)), t.x);
        height = mix(rows.x, rows.y, t.y);
    }
    // A patch may overhang the map's edge. Vertices beyond the edge are clamped onto it.
    let on_map = vec2f(min(at, engine_terrain.last));
    return GridPoint(
        vec3f(on_map.x, height, on_map.y) - engine_terrain.anchor,
        vec2f(tile_texel) + (on_map - vec2f(first)) / f32(1u << own.tile_level) + 0.5,
        (on_map - vec2f(own.first)) / f32(PATCH_CELLS << own.level),
    );
}

fn place_vertex(index: u32, instance: vec2u) -> Varyings {
    let grid = vec2u(index % (PATCH_CELLS + 1u), index / (PATCH_CELLS + 1u));
    let own = grid_point(grid, instance, false);
    let even = grid_point(grid & vec2u(~1u), instance, true);

    let distance = length((own.sample * engine_terrain.step - engine_terrain.eye) * engine_terrain.metres);
    // This avoids `mix`, which need not be exact at 0 and 1, where the neighbouring patch must get the same value.
    let corners = engine_patches[instance.y].reach;
    let edges = corners.xz * (1.0 - own.within.x) + corners.yw * own.within.x;
    let reach = edges.x * (1.0 - own.within.y) + edges.y * own.within.y;
    let morph = saturate((distance / reach - engine_terrain.morph.x) / (engine_terrain.morph.y - engine_terrain.morph.x));
    // Written this way round, a finished morph has exactly the bits of the coarser neighbour's vertex.
    let sample = even.sample + (own.sample - even.sample) * (1.0 - morph);
    let atlas_uv = mix(own.texel, even.texel, morph) / vec2f(textureDimensions(engine_levels));
    // Levels 0 and 1 are shaded from the same tiles, and a fallback tile is coarse enough already.
    let coarseness = select(0.0, morph, engine_patches[instance.y].tile_level < engine_patches[instance.y].level);

    let local = sample * engine_terrain.step;
    let on_map = sample + engine_terrain.anchor;
    let plain = Vertex(
        local + engine_terrain.origin,
        normalize(terrain_normal(atlas_uv, coarseness)),
        (sample.xz + engine_terrain.uv_origin) * engine_terrain.uv_scale,
        sample.xz * engine_terrain.to_map.xy + engine_terrain.to_map.zw,
        vec4f(1.0),
        engine_view.origin + (engine_view.eye + engine_terrain.anchor_place - engine_terrain.axes * engine_terrain.origin),
    );
    engine_set_frame(engine_terrain.material, false);
    let moved = vertex(plain);

    var out: Varyings;
    out.position = engine_terrain.anchor_place + engine_terrain.axes * (local + (moved.position - plain.position));
    // Normals are sampled for each pixel, so the tangent varying is free to carry their atlas coordinates.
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

fn atlas_texel(in: Varyings) -> vec2f {
    return in.tangent.xy * vec2f(textureDimensions(engine_slopes)) - 0.5;
}

fn complete_point(in: Varyings, point: ptr<function, Point>) {
    let local = terrain_normal(in.tangent.xy, in.tangent.z);
    (*point).normal = normalize(normal_matrix(engine_terrain.axes) * local);
    (*point).tangent = normalize(engine_terrain.axes * vec3f(1.0, -local.x, 0.0));
    (*point).bitangent = normalize(engine_terrain.axes * vec3f(0.0, local.z, -1.0));
    (*point).elevation = in.tangent.w;
    engine_ground = EngineGround(in.sample, local, atlas_texel(in), in.tangent.z);
    engine_cut_holes(in);
}

fn engine_cut_holes(in: Varyings) {
    if ENGINE_MASKED && engine_terrain.is_paged == 1u && (engine_cover[cover_cell(atlas_texel(in)).word + 1u] & 0x8000u) != 0u {
        discard;
    }
    if ENGINE_MASKED && engine_terrain.has_holes == 1u {
        let cell = min(vec2u(floor(in.sample.xz) + engine_terrain.anchor.xz), engine_terrain.last - 1u);
        if ((engine_cover[cell.y * ((engine_terrain.last.x + 31u) / 32u) + cell.x / 32u] >> (cell.x % 32u)) & 1u) == 1u {
            discard;
        }
    }
}

// Writes a layered terrain to the G-buffer. Its layers are blended later, only for the pixels that stay visible.
@fragment
fn fragment_ground(in: Varyings) -> EngineGBufferOutput {
    let stored = EngineStoredGround(engine_terrain.number, in.salt, saturate(in.tangent.z), terrain_normal(in.tangent.xy, in.tangent.z), engine_triangle_normal(in));
    engine_cut_holes(in);
    return EngineGBufferOutput(pack_ground(stored), vec4f(0.0), engine_motion(in.clip.xy, in.previous));
}
