// The baked views of an impostor: eight directions around it, at four elevations from level to steeply above.

const IMPOSTOR_PICTURES = vec2u(8u, 4u);
const IMPOSTOR_ROW_ANGLE = 0.47;

// Returns the index of the baked view that is nearest to a direction in the object's local space.
fn impostor_picture(seen_from: vec3f) -> u32 {
    let around = u32(round(atan2(seen_from.x, seen_from.z + 1e-9) / (2.0 * M_PI) * 8.0) + 8.0) % 8u;
    return around + 8u * u32(clamp(round(asin(clamp(seen_from.y, -1.0, 1.0)) / IMPOSTOR_ROW_ANGLE), 0.0, 3.0));
}

// Returns the half width and half height of a cylinder in a baked view. `extent` is its radius and half height.
fn impostor_half_size(picture: u32, extent: vec2f) -> vec2f {
    let angle = f32(picture / 8u) * IMPOSTOR_ROW_ANGLE;
    return vec2f(extent.x, extent.y * cos(angle) + extent.x * sin(angle));
}
