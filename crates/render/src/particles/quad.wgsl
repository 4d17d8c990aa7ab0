// A particle as one camera sees it. Vectors of `u32` hold pairs of half floats.
struct Quad {
    // The centre, in pixels.
    middle: vec2f,
    // In metres from the eye.
    depth: f32,
    height: f32,
    // The red and green light at each corner.
    red_and_green: vec4u,
    blue: vec2u,
    // The air's in-scattered light, and the opacity. A particle with no opacity is not drawn.
    air: vec2u,
    // The quad's edges across and down its texture, in units of QUAD_SIDE_UNIT pixels.
    sides: vec2u,
    // The flipbook frame. Its fraction is the blend weight of the next frame.
    frame: f32,
    thickness: f32,
}

const QUAD_SIDE_UNIT = 16.0;

@group(0) @binding(3) var<storage> order: Order;

fn system_has(flag: u32) -> bool {
    return (system.flags & flag) != 0u;
}

// Additive particles are not sorted, so all of them are listed.
fn listed_count() -> u32 {
    return select(order.count, system.count, system_has(SYSTEM_ADDITIVE));
}
