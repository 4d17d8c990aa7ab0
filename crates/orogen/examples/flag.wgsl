// A waving, striped flag.

fn wave(uv: vec2f) -> f32 {
    return parameters.height * uv.x * sin(9.0 * uv.x + 3.0 * uv.y - 4.0 * time());
}

fn vertex(in: Vertex) -> Vertex {
    let slope = vec2f(wave(in.uv + vec2f(0.01, 0.0)), wave(in.uv - vec2f(0.0, 0.01))) - wave(in.uv);
    var out = in;
    out.position.z += wave(in.uv);
    out.normal = vec3f(-slope, 0.01);
    return out;
}

fn surface(point: Point, base: Surface) -> Surface {
    var out = base;
    out.color = mix(base.color, parameters.stripe, smoothstep(-0.05, 0.05, sin(point.uv.y * 15.7)));
    return out;
}
