// The terrain within a system's reach, as the triangles that `height_at` uses.

struct GroundPatch {
    // From the system's space, less `anchor`, to a column, a height and a row of the patch.
    to_cells: mat3x4f,
    anchor: vec3f,
    // Its first entry in `heights`.
    start: u32,
    samples: vec2u,
    // Where the terrain or the patch ends.
    last: vec2f,
}

struct Ground {
    patches: array<GroundPatch, 4>,
    count: u32,
}

@group(0) @binding(4) var<uniform> ground: Ground;
// Heights as the bits of floats. The lowest bit is set if the cell to the south-east is a hole.
@group(0) @binding(5) var<storage> heights: array<u32>;

const NO_GROUND = 1e30;

// The normal of the highest ground at a place, and the distance above its plane.
fn ground_under(origin: vec3f, offset: vec3f) -> vec4f {
    var nearest = vec4f(0.0, 1.0, 0.0, NO_GROUND);
    for (var i = 0u; i < min(ground.count, 4u); i++) {
        let piece = ground.patches[i];
        let at = vec4f((origin - piece.anchor) + offset, 1.0) * piece.to_cells;
        if any(at.xz < vec2f(0.0)) || any(at.xz > piece.last) {
            continue;
        }
        let cell = min(vec2u(at.xz), piece.samples - 2u);
        let index = piece.start + cell.y * piece.samples.x + cell.x;
        let south = index + piece.samples.x;
        let words = vec4u(heights[index], heights[index + 1u], heights[south], heights[south + 1u]);
        let corners = bitcast<vec4f>(words & vec4u(~1u));
        let within = at.xz - vec2f(cell);
        let slope = select(corners.yz - corners.x, corners.w - corners.zy, within.x + within.y > 1.0);
        // The north-east corner is in both triangles.
        let height = corners.y + dot(slope, within - vec2f(1.0, 0.0));
        let gradient = (piece.to_cells * vec3f(-slope.x, 1.0, -slope.y)).xyz;
        let found = vec4f(gradient, at.y - height) / length(gradient);
        if (words.x & 1u) == 0u && found.w < nearest.w {
            nearest = found;
        }
    }
    return nearest;
}
