// The HUD's triangles. Colours are linear and premultiplied.

struct Vertex {
    position: vec2f,
    uv: vec2f,
    color: vec4f,
    bounds: vec2u,
    spread: f32,
}

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat) bounds: vec4f,
    @location(3) @interpolate(flat) spread: f32,
}

@group(0) @binding(0) var<storage> vertices: array<Vertex>;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var sampling: sampler;

@vertex
fn place(@builtin(vertex_index) index: u32) -> Corner {
    let vertex = vertices[index];
    let bounds = vec4f((vertex.bounds.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu));
    return Corner(vec4f(vertex.position, 0.0, 1.0), vertex.uv, vertex.color, bounds, vertex.spread);
}

@fragment
fn image(in: Corner) -> @location(0) vec4f {
    return saturate(textureSample(source, sampling, in.uv)) * in.color;
}

// Draws a glyph, dilated by `spread`. A texel's coverage approximates how far the glyph reaches past its centre. So the
// dilated coverage is the maximum, over nearby texels, of that reach less the distance to the texel.
@fragment
fn ink(in: Corner) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(source));
    let reach = i32(ceil(in.spread));
    var coverage = 0.0;
    for (var y = -reach; y <= reach; y++) {
        for (var x = -reach; x <= reach; x++) {
            let offset = vec2f(f32(x), f32(y));
            let at = in.uv + offset;
            let is_inside = all(at > in.bounds.xy - 0.49) && all(at < in.bounds.zw + 0.49);
            let there = select(0.0, textureSampleLevel(source, sampling, at * texel, 0.0).r, is_inside);
            coverage = max(coverage, min(there + in.spread - length(offset), there * (1.0 + 4.0 * in.spread)));
        }
    }
    coverage = saturate(coverage);
    // Blending in linear light makes a half-covered pixel look nearer to the brighter side. Compensate, or light text
    // would look bold and dark text thin.
    let lightness = sqrt(saturate(dot(in.color.rgb, vec3f(0.2126, 0.7152, 0.0722)) / max(in.color.a, 1e-4)));
    return in.color * coverage * (1.0 + (1.0 - coverage) * mix(0.9, -0.4, lightness));
}
