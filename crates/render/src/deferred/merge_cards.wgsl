// Copying the cards' depths and motion vectors into the camera's targets, which compute cannot write.

// See `cards.wgsl`.
@group(0) @binding(4) var<storage> nearest: array<u32>;

struct Merged {
    @builtin(frag_depth) depth: f32,
    @location(0) motion: vec2f,
}

@fragment
fn merge_cards(in: Screen) -> Merged {
    let size = vec2u(engine_view.size);
    let words = u32(in.pixel.y) * size.x + u32(in.pixel.x) + vec3u(0u, 1u, 2u) * (size.x * size.y);
    if nearest[words.y] == 0u {
        discard;
    }
    return Merged(bitcast<f32>(nearest[words.x]), unpack2x16float(nearest[words.z]));
}
