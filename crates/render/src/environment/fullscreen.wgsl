// The background in a render pass.

@fragment
fn plain(in: Screen) -> @location(0) vec4f {
    return plain_at(in.pixel.xy);
}

@fragment
fn sky(in: Screen) -> @location(0) vec4f {
    return sky_at(in.pixel.xy);
}

@fragment
fn panorama(in: Screen) -> @location(0) vec4f {
    return panorama_at(in.pixel.xy);
}
