// A box's screen-space bounds, and the culling tests that use them.

struct Footprint {
    // The screen rectangle, in pixels. A box that crosses the near plane covers the whole screen.
    low: vec2f,
    high: vec2f,
    // Its nearest stored depth.
    depth: f32,
}

// `center` is relative to the eye, and `axes` go from there to the middles of three faces.
fn footprint(center: vec3f, axes: mat3x3f) -> Footprint {
    let middle = engine_view.to_clip * vec4f(center, 1.0);
    let edges = engine_view.to_clip * mat3x4f(vec4f(axes[0], 0.0), vec4f(axes[1], 0.0), vec4f(axes[2], 0.0));
    var low = vec3f(1e9);
    var high = vec3f(-1e9);
    for (var i = 0u; i < 8u; i++) {
        let corner = middle + edges * (vec3f(vec3u(i, i >> 1u, i >> 2u) & vec3u(1u)) * 2.0 - 1.0);
        if !(corner.w > max(corner.z, 0.0)) {
            return Footprint(vec2f(-1e9), vec2f(1e9), 2.0);
        }
        let place = corner.xyz / corner.w * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
        low = min(low, place);
        high = max(high, place);
    }
    // The margins are for rounding, here and in the rasterizer.
    let margin = 1.0 / 64.0;
    return Footprint(low.xy * engine_view.size - margin, high.xy * engine_view.size + margin, high.z * 1.0001 + 1e-9);
}

// Small-object culling. Samples lie on a grid of `density` lines per pixel, and a box between two lines draws nothing.
fn misses_samples(at: Footprint, density: f32) -> bool {
    return density > 0.0 && any(floor(at.low * density - 0.5) == floor(at.high * density - 0.5));
}

// The Hi-Z test: whether everything drawn over the box's rectangle is nearer than the box. Reads at most 5 × 5 cells.
fn is_hidden(at: Footprint) -> bool {
    let first = vec2u(clamp(at.low, vec2f(0.0), engine_view.size - 1.0)) / CELL_PIXELS;
    let last = vec2u(clamp(at.high, vec2f(0.0), engine_view.size - 1.0)) / CELL_PIXELS;
    let level = firstLeadingBit(max(last.x - first.x, last.y - first.y) | 3u) - 1u;
    for (var y = first.y >> level; y <= last.y >> level; y++) {
        for (var x = first.x >> level; x <= last.x >> level; x++) {
            if bitcast<f32>(~atomicLoad(&hi_z[pyramid_word(level, vec2u(x, y))])) <= at.depth {
                return false;
            }
        }
    }
    return true;
}

// `center` is relative to the eye.
fn is_in_view(center: vec3f, half_size: vec3f) -> bool {
    var inside = true;
    for (var i = 0; i < 6; i++) {
        let plane = engine_view.planes[i];
        inside &= dot(plane.xyz, center) + dot(abs(plane.xyz), half_size) + plane.w >= 0.0;
    }
    return inside;
}

const IDENTITY = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);

fn scaled(axes: mat3x3f, by: vec3f) -> mat3x3f {
    return mat3x3f(axes[0] * by.x, axes[1] * by.y, axes[2] * by.z);
}
