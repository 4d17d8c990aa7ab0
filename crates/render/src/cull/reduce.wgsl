// Filling the depth pyramid. A workgroup takes 8 × 8 of the finest cells.

@group(0) @binding(0) var depth: texture_depth_2d;
@group(0) @binding(1) var depth_samples: texture_depth_multisampled_2d;

// The group's cells of levels 1 to 3.
var<workgroup> shares: array<atomic<u32>, 21>;

fn gather(cell: vec2u, is_inside: bool, farthest: f32) {
    let bits = ~bitcast<u32>(abs(farthest));
    let within = cell % 8u;
    let places = vec3u(within.y / 2u * 4u + within.x / 2u, 16u + within.y / 4u * 2u + within.x / 4u, 20u);
    atomicMax(&shares[places.x], bits);
    atomicMax(&shares[places.y], bits);
    atomicMax(&shares[places.z], bits);
    workgroupBarrier();
    if !is_inside {
        return;
    }
    atomicStore(&hi_z[pyramid_word(0u, cell)], bits);
    for (var level = 1u; level < PYRAMID_LEVELS && all(within % (1u << level) == vec2u(0u)); level++) {
        atomicMax(&hi_z[pyramid_word(level, cell >> vec2u(level))], atomicLoad(&shares[places[min(level, 3u) - 1u]]));
    }
}

fn pixel_of(cell: vec2u, index: u32, size: vec2u) -> vec2u {
    return min(cell * CELL_PIXELS + vec2u(index % CELL_PIXELS, index / CELL_PIXELS), size - 1u);
}

@compute @workgroup_size(8, 8)
fn reduce_depth(@builtin(global_invocation_id) cell: vec3u) {
    let size = textureDimensions(depth);
    var farthest = 1.0;
    for (var i = 0u; i < CELL_PIXELS * CELL_PIXELS; i++) {
        farthest = min(farthest, textureLoad(depth, pixel_of(cell.xy, i, size), 0));
    }
    gather(cell.xy, all(cell.xy * CELL_PIXELS < size), farthest);
}

@compute @workgroup_size(8, 8)
fn reduce_samples(@builtin(global_invocation_id) cell: vec3u) {
    let size = textureDimensions(depth_samples);
    var farthest = 1.0;
    for (var i = 0u; i < 4u * CELL_PIXELS * CELL_PIXELS; i++) {
        farthest = min(farthest, textureLoad(depth_samples, pixel_of(cell.xy, i / 4u, size), i32(i % 4u)));
    }
    gather(cell.xy, all(cell.xy * CELL_PIXELS < size), farthest);
}
