// For each tile of the screen, one bit for each lamp that reaches into it.

struct Grid {
    tiles: vec2u,
    tile_size: u32,
    lamp_count: u32,
}

@group(0) @binding(1) var<uniform> grid: Grid;
@group(0) @binding(2) var<storage> lamps: array<EngineLamp>;
@group(0) @binding(3) var<storage> order: EngineLampOrder;
@group(0) @binding(4) var<storage, read_write> masks: array<u32>;

// A sphere around all that a lamp lights, in view space with +Z ahead.
fn reach(row: u32) -> vec4f {
    let lamp = &lamps[row];
    var center = (*lamp).position - engine_view.eye;
    var radius = (*lamp).range;
    if lamp_is_narrow((*lamp).cos_outer) {
        radius /= 2.0 * (*lamp).cos_outer;
        center += (*lamp).direction * radius;
    }
    return vec4f(center * mat3x3f(engine_view.right, engine_view.up, engine_view.forward), radius);
}

fn reaches_tile(sphere: vec4f, low: vec2f, high: vec2f) -> bool {
    if engine_view.orthographic == 1u {
        return distance(sphere.xy, clamp(sphere.xy, low, high)) <= sphere.w;
    }
    // How far outside the tile's side planes the centre is, across and up.
    let outside = max(
        (low * sphere.z - sphere.xy) * inverseSqrt(1.0 + low * low),
        (sphere.xy - high * sphere.z) * inverseSqrt(1.0 + high * high),
    );
    // The planes alone would let in the corners of the square around the sphere. A cone around
    // the tile, whose half angle is at most half the tile's diagonal, cuts those off.
    let axis = normalize(vec3f((low + high) * 0.5, 1.0));
    let spread = distance(low, high) * 0.5;
    let off_axis = length(cross(sphere.xyz, axis));
    return all(outside <= vec2f(sphere.w)) && (spread > 0.5 || off_axis <= sphere.w + length(sphere.xyz) * spread);
}

@compute @workgroup_size(8, 8)
fn mark_tiles(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= grid.tiles) {
        return;
    }
    let a = view_offset(vec2f(thread.xy * grid.tile_size) / engine_view.size);
    let b = view_offset(vec2f((thread.xy + 1u) * grid.tile_size) / engine_view.size);
    let first = thread.z * 32u;
    var bits = 0u;
    for (var bit = 0u; bit < min(32u, grid.lamp_count - first); bit++) {
        bits |= u32(reaches_tile(reach(order.lamps[first + bit].row & LAMP_ROW), min(a, b), max(a, b))) << bit;
    }
    let words = (grid.lamp_count + 31u) / 32u;
    masks[(thread.y * grid.tiles.x + thread.x) * words + thread.z] = bits;
}
