// Debug lines.

struct End {
    position: vec3f,
    color: vec4f,
}

@group(0) @binding(1) var<storage> ends: array<End>;

struct Line {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn place_end(@builtin(vertex_index) index: u32) -> Line {
    var clip = engine_view.to_clip * vec4f(ends[index].position - engine_view.eye, 1.0);
    // A little nearer, so that an outline shows on the surface that it outlines.
    clip.z *= select(1.002, 1.00002, engine_view.orthographic == 1u);
    return Line(clip, ends[index].color);
}

@fragment
fn in_sight(in: Line) -> @location(0) vec4f {
    return in.color;
}

@fragment
fn hidden(in: Line) -> @location(0) vec4f {
    return in.color * vec4f(1.0, 1.0, 1.0, 0.15);
}
