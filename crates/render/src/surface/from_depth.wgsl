// Reconstructs surfaces from a copy of the depth buffer. The including shader declares the copy as `depths`.

fn position_of(pixel: vec2i) -> vec3f {
    let inside = clamp(pixel, vec2i(0), vec2i(engine_view.size) - 1);
    return engine_position_at(vec2f(inside) + 0.5, max(textureLoad(depths, inside, 0).r, 1e-9));
}

// Returns the surface's derivative along a screen axis. It uses the nearer of the two neighbours, which is more likely
// to lie on the same surface.
fn step_along(pixel: vec2i, here: vec3f, axis: vec2i) -> vec3f {
    let forwards = position_of(pixel + axis) - here;
    let backwards = here - position_of(pixel - axis);
    let squares = vec2f(dot(forwards, forwards), dot(backwards, backwards));
    return select(backwards, forwards, squares.y == 0.0 || (squares.x > 0.0 && squares.x < squares.y));
}
