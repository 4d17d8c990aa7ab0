// See `land.rs`.

@group(0) @binding(0) var land: texture_2d<f32>;

@fragment
fn restore(in: Screen) -> @builtin(frag_depth) f32 {
    return textureLoad(land, vec2u(in.pixel.xy), 0).x;
}
