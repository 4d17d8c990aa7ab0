// The surface of an impostor card that is drawn as triangles. `deferred/cards.wgsl` rasterizes small cards in compute.

fn vertex(in: Vertex) -> Vertex {
    let placement = impostor_placement(engine_picture);
    var out = in;
    out.uv = placement.xy + placement.zw * in.position.xy;
    return out;
}

fn surface(point: Point, base: Surface) -> Surface {
    let stored = textureSampleBias(engine_map_1, engine_sampler_1, point.uv, engine_view.mip_bias);
    var out = base;
    out.color /= max(base.alpha, 1e-3);
    out.translucency = impostor_extent.z;
    out.normal = impostor_normal(stored, point.tangent * point.side, point.to_eye);
    return out;
}
