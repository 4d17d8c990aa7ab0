// A card that shows one of an impostor's pictures. Map 0 has its colours and map 1 its normals as
// the picture's own camera saw them, both times the coverage.

// Its radius and half its height, as shares of a picture's side.
@group(2) @binding(16) var<uniform> impostor_extent: vec2f;

fn vertex(in: Vertex) -> Vertex {
    let middle = vec2f(vec2u(engine_picture % 8u, engine_picture / 8u)) + 0.5;
    let offset = in.position.xy * vec2f(1.0, -1.0) * impostor_half_size(engine_picture, impostor_extent);
    var out = in;
    out.uv = (middle + offset) / vec2f(IMPOSTOR_PICTURES);
    return out;
}

fn surface(point: Point, base: Surface) -> Surface {
    let seen = textureSample(engine_map_1, engine_sampler_1, point.uv);
    let normal = 2.0 * seen.xyz - seen.a;
    let right = point.tangent * point.side;
    var out = base;
    out.color /= max(base.alpha, 1e-3);
    out.normal = mat3x3f(right, cross(point.to_eye, right), point.to_eye) * normal;
    return out;
}
