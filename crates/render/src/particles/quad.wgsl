// A particle as one camera sees it. Vectors of `u32` hold pairs of half floats.
struct Quad {
    // In pixels.
    middle: vec2f,
    // In metres from the eye.
    depth: f32,
    height: f32,
    // Of the light at each corner.
    red_and_green: vec4u,
    blue: vec2u,
    // The air's own light, and the opacity. With no opacity the particle is not drawn.
    air: vec2u,
    // Across and down its texture, in units of QUAD_SIDE_UNIT pixels.
    sides: vec2u,
    // Of the flipbook, with the share of the next as its fraction.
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
