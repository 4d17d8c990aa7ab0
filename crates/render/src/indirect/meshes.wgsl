// Ray tracing against objects, with a two-level BVH: a tree of the objects' boxes, whose leaves point to the trees of
// their meshes.

struct Node {
    low: vec3f,
    // The first of its two children. A leaf has `LEAF`, the count of its items from bit 27, and the first of them.
    link: u32,
    high: vec3f,
}

struct Triangle {
    corner: vec3f,
    color: u32,
    first_edge: vec3f,
    second_edge: vec3f,
}

struct Body {
    // From render space, by rows.
    to_local: mat3x4f,
    // The mean of its colour map, and the share of its surface that stops light.
    tint: vec4f,
    // The mean of its emissive map.
    glow: vec3f,
    is_unlit: u32,
    root: u32,
    material: u32,
    layers: u32,
    // The metres by which its triangles may differ from those that are drawn.
    error: f32,
}

@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage> triangles: array<Triangle>;
@group(0) @binding(5) var<storage> bodies: array<Body>;

const LEAF = 0x80000000u;
const FIRST_ITEM = 0x07ffffffu;
// A stack entry that marks where traversal leaves a mesh.
const BACK_TO_OBJECTS = 0xfffffffeu;
const STACK = 40u;
// A ray is abandoned after this many steps.
const MOST_VISITS = 600u;

struct ObjectHit {
    distance: f32,
    // NO_INDEX for a miss.
    body: u32,
    triangle: u32,
}

fn hashed(seed: u32) -> u32 {
    let state = seed * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn unit_of(bits: u32) -> f32 {
    return f32(bits >> 8u) / 16777216.0;
}

fn reciprocal(direction: vec3f) -> vec3f {
    return 1.0 / select(direction, vec3f(1e-12), abs(direction) < vec3f(1e-12));
}

// Returns the distance at which a ray enters a node's box, or 1e30 if it does not within `reach`.
fn entry_into(node: Node, origin: vec3f, inverse: vec3f, reach: f32) -> f32 {
    let a = (node.low - origin) * inverse;
    let b = (node.high - origin) * inverse;
    let enters = min(a, b);
    let leaves = max(a, b);
    let entry = max(max(enters.x, enters.y), max(enters.z, 0.0));
    return select(1e30, entry, entry <= min(min(leaves.x, leaves.y), min(leaves.z, reach)) * 1.00001);
}

// Möller and Trumbore's test, for both sides. It is a little generous, so that no ray slips between two triangles.
fn distance_to(triangle: Triangle, origin: vec3f, direction: vec3f) -> f32 {
    let across = cross(direction, triangle.second_edge);
    let scale = 1.0 / dot(triangle.first_edge, across);
    let offset = origin - triangle.corner;
    let along = cross(offset, triangle.first_edge);
    let u = dot(offset, across) * scale;
    let v = dot(direction, along) * scale;
    return select(-1.0, dot(triangle.second_edge, along) * scale, u >= -1e-5 && v >= -1e-5 && u + v <= 1.00001);
}

// The nearest hit, or with `takes_any` the first that is found. `start` is in render space. `luck` decides which cut-outs stop it.
fn trace_objects(start: vec3f, way: vec3f, reach: f32, takes_any: bool, luck: u32) -> ObjectHit {
    var hit = ObjectHit(reach, NO_INDEX, 0u);
    var stack: array<u32, STACK>;
    var depth = 0u;
    var origin = start;
    var direction = way;
    var inverse = reciprocal(way);
    var body = NO_INDEX;
    var link = 0u;
    for (var visit = 0u; visit < MOST_VISITS && link != NO_INDEX; visit++) {
        var next = NO_INDEX;
        var later = NO_INDEX;
        if link < LEAF {
            let pair = array(nodes[link], nodes[link + 1u]);
            let entries = vec2f(entry_into(pair[0], origin, inverse, hit.distance), entry_into(pair[1], origin, inverse, hit.distance));
            let links = select(vec2u(NO_INDEX), vec2u(pair[0].link, pair[1].link), entries < vec2f(1e30));
            next = select(links.y, links.x, entries.x <= entries.y);
            later = select(links.x, links.y, entries.x <= entries.y);
        } else if link == BACK_TO_OBJECTS {
            origin = start;
            direction = way;
            inverse = reciprocal(way);
            body = NO_INDEX;
        } else if body == NO_INDEX {
            let entered = &bodies[link & FIRST_ITEM];
            if ((*entered).layers & engine_view.layers) != 0u {
                origin = vec4f(start, 1.0) * (*entered).to_local;
                direction = vec4f(way, 0.0) * (*entered).to_local;
                inverse = reciprocal(direction);
                body = link & FIRST_ITEM;
                next = (*entered).root;
                later = BACK_TO_OBJECTS;
            }
        } else {
            let first = link & FIRST_ITEM;
            for (var index = first; index < first + ((link >> 27u) & 15u); index++) {
                let distance = distance_to(triangles[index], origin, direction);
                if distance > 3.0 * bodies[body].error && distance < hit.distance && unit_of(hashed(luck + index)) < bodies[body].tint.a {
                    hit = ObjectHit(distance, body, index);
                    depth = select(depth, 0u, takes_any);
                }
            }
        }
        if later != NO_INDEX && depth < STACK {
            stack[depth] = later;
            depth++;
        }
        if next == NO_INDEX && depth > 0u {
            depth--;
            next = stack[depth];
        }
        link = next;
    }
    return hit;
}
