// Mesh geometry, read from a page of meshes.
//
// The shader fetches vertices from storage buffers (vertex pulling), because wireframe needs all three corners of a
// triangle in each invocation.

@group(1) @binding(0) var<storage> engine_matrices: array<ObjectMatrix>;
// Position and uv.
@group(1) @binding(1) var<storage> engine_places: array<array<f32, 5>>;
// Normal, tangent, colour as four halves, and uv2.
@group(1) @binding(2) var<storage> engine_attributes: array<array<u32, 6>>;
@group(1) @binding(3) var<storage> engine_indices: array<u32>;
@group(1) @binding(5) var<storage> engine_previous_matrices: array<ObjectMatrix>;

const ENGINE_TERRAIN = false;

var<private> engine_picture: u32;

fn engine_matrix(row: u32, is_previous: bool) -> ObjectMatrix {
    if is_previous {
        return engine_previous_matrices[row];
    }
    return engine_matrices[row];
}

fn unpack_direction(bits: u32) -> vec3f {
    let folded = unpack2x16snorm(bits);
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    return vec3f(folded + select(vec2f(1.0), vec2f(-1.0), folded >= vec2f(0.0)) * saturate(-z), z);
}

fn corner_vertex(corner: u32) -> u32 {
    return engine_indices[corner];
}

fn instance_is_mirrored(instance: vec2u) -> bool {
    return determinant(object_axes(engine_matrices[engine_instance(instance).row])) < 0.0;
}

struct EngineDeformed {
    vertex: Vertex,
    tangent: vec3f,
}

// A vertex in its object's space, after skinning, morphing and the material's shader.
fn engine_deformed(index: u32, row: u32, material: u32, matrix: ObjectMatrix, is_previous: bool) -> EngineDeformed {
    let place = engine_places[index];
    let packed = engine_attributes[index];
    engine_set_frame(material, is_previous);
    var corner = EngineCorner(vec3f(place[0], place[1], place[2]), normalize(unpack_direction(packed[0])), unpack_direction(packed[1]));
    if ENGINE_POSED {
        corner.tangent = normalize(corner.tangent);
        corner = posed_corner(corner, row, index, is_previous);
        corner.normal = unit_or(corner.normal, vec3f(0.0, 1.0, 0.0));
    }
    let moved = vertex(Vertex(
        corner.position,
        corner.normal,
        vec2f(place[3], place[4]),
        bitcast<vec2f>(vec2u(packed[4], packed[5])),
        vec4f(unpack2x16float(packed[2]), unpack2x16float(packed[3])),
        engine_view.origin + object_origin(matrix),
    ));
    return EngineDeformed(moved, corner.tangent);
}

// Returns the wind's displacement of a vertex in a scattered plant's leaves. Each bough has a different phase, and the
// motion grows with distance from the stem. `level` is the strength of the gust.
fn engine_flutter(position: vec3f, level: u32, material: u32, time: f32) -> vec3f {
    let size = select(0.0, 0.002 * f32(level), engine_materials[material].translucency > 0.0) * min(length(position.xz), 3.0);
    let phase = dot(position, vec3f(1.3, 2.1, 0.9));
    return size * (sin(time * vec3f(1.7, 2.3, 1.9) + phase) + 0.35 * sin(time * vec3f(6.1, 7.3, 5.3) + 4.0 * phase)) * vec3f(0.6, 1.0, 0.6);
}

fn place_vertex(index: u32, instance: vec2u) -> Varyings {
    let it = engine_instance(instance);
    let row = it.row;
    let material = it.material;
    let matrix = engine_matrices[row];
    let packed = engine_attributes[index];
    engine_picture = it.picture;
    let corner = engine_deformed(index, row, material, matrix, false);
    let moved = corner.vertex;

    let axes = object_axes(matrix);
    let left_handed = ((packed[1] & 0x10000u) != 0u) != instance_is_mirrored(instance);
    let tangent = unit_or(axes * corner.tangent, vec3f(0.0)) * f32(packed[1] & 1u);

    var out: Varyings;
    // Subtract the large positions first, so that they cancel exactly.
    out.position = (object_origin(matrix) - engine_view.eye) + axes * (moved.position + engine_flutter(moved.position, it.picture, material, engine_view.time));
    out.normal = unit_or(normal_matrix(axes) * moved.normal, vec3f(0.0));
    out.tangent = vec4f(tangent, select(1.0, -1.0, left_handed));
    out.uvs = vec4f(moved.uv, moved.uv2);
    out.color = moved.color * it.tint;
    if it.has_tint_row {
        out.color *= engine_matrices[row + 1u].x;
    }
    out.material = material;
    out.salt = engine_salt(matrix) * u32(instance.y != material);
    out.mask = vec3f(it.fade, 0.0);
    if ENGINE_MOTION {
        let before = engine_previous_matrices[row];
        let local = engine_deformed(index, row, material, before, true).vertex.position;
        out.previous = (object_origin(before) - engine_view.eye) + object_axes(before) * (local + engine_flutter(local, it.picture, material, engine_view.time - engine_view.delta_time));
    }
    return out;
}

fn complete_point(in: Varyings, point: ptr<function, Point>) {
    (*point).normal = unit_or(in.normal, vec3f(0.0, 1.0, 0.0));
    (*point).tangent = unit_or(in.tangent.xyz, vec3f(0.0));
    (*point).bitangent = cross((*point).normal, (*point).tangent) * in.tangent.w;
}
