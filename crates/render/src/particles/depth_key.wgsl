// The keys that sort the particles in view by depth. Particles at the same depth keep their birth order, so they do not
// flicker.

@group(0) @binding(2) var<storage> particles: array<Particle>;

fn unsorted_count() -> u32 {
    return system.count;
}

// Farther particles get lower keys. A particle that is not visible gets NO_INDEX.
fn key_of(index: u32) -> u32 {
    let particle = particles[(system.first + index) & system.mask];
    let present = present_of(particle, engine_view.eye);
    let radius = particle.size * system.most_growth + length(present.streak);
    var shows = (particle.state & STATE_SHOWN) != 0u;
    for (var i = 0; i < 6; i++) {
        shows &= dot(engine_view.planes[i], vec4f(present.position, 1.0)) >= -radius;
    }
    // The bits of a float are its logarithm, near enough: 4,096 levels in each doubling up to 16 km.
    let depth = max(dot(present.position, engine_view.forward) - engine_view.near, 0.0) + 0.25;
    let level = (bitcast<u32>(depth) - bitcast<u32>(0.25f)) >> 11u;
    return select(NO_INDEX, 0xffffu - min(level, 0xffffu), shows);
}
