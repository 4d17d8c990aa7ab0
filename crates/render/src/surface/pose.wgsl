
// Applies morph targets and then skinning, as `Primitive::deformed` does. `rigs.rs` and `poses.rs` lay the data out.

@group(1) @binding(4) var<storage> engine_rig: array<u32>;

struct EngineCorner {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
}

fn morph_offset(list: f32, vertex_number: u32) -> vec3f {
    if list < 0.0 {
        return vec3f(0.0);
    }
    let at = 3u + engine_rig[1] * (engine_rig[2] + 3u * u32(list)) + 3u * vertex_number;
    return bitcast<vec3f>(vec3u(engine_rig[at], engine_rig[at + 1u], engine_rig[at + 2u]));
}

// `row` is the object's row in `engine_matrices`, and `index` is the vertex's index on its page.
fn posed_corner(rest: EngineCorner, row: u32, index: u32, is_previous: bool) -> EngineCorner {
    let counts = vec2u(engine_matrix(row + 1u, is_previous).x.xy);
    let vertex_number = index - engine_rig[0];
    var out = rest;
    for (var i = 0u; i < counts.y; i++) {
        let three = engine_matrix(row + 2u + counts.x + i / 3u, is_previous);
        let lists = select(select(three.z, three.y, i % 3u == 1u), three.x, i % 3u == 0u);
        out.position += morph_offset(lists.x, vertex_number) * lists.w;
        out.normal += morph_offset(lists.y, vertex_number) * lists.w;
        out.tangent += morph_offset(lists.z, vertex_number) * lists.w;
    }

    var sum = mat3x4f();
    var total = 0.0;
    // Influences are sorted by weight, so the first zero weight ends the list.
    for (var i = 0u; i < engine_rig[2] && counts.x > 0u; i++) {
        let pull = engine_rig[3u + vertex_number * engine_rig[2] + i];
        let weight = f32(pull >> 16u);
        if weight == 0.0 {
            break;
        }
        let joint = engine_matrix(row + 2u + (pull & 0xffffu), is_previous);
        sum += mat3x4f(joint.x, joint.y, joint.z) * weight;
        total += weight;
    }
    if total > 0.0 {
        let mean = ObjectMatrix(sum[0] / total, sum[1] / total, sum[2] / total);
        let axes = object_axes(mean);
        out = EngineCorner(axes * out.position + object_origin(mean), normal_matrix(axes) * out.normal, axes * out.tangent);
    }
    return out;
}
