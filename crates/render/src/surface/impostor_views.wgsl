// The pictures of an impostor: eight around, in four rows from level to steeply above.

const IMPOSTOR_PICTURES = vec2u(8u, 4u);
const IMPOSTOR_ROW_ANGLE = 0.47;

// The one taken from nearest to a direction in the thing's own space.
fn impostor_picture(seen_from: vec3f) -> u32 {
    let around = u32(round(atan2(seen_from.x, seen_from.z + 1e-9) / (2.0 * M_PI) * 8.0) + 8.0) % 8u;
    return around + 8u * u32(clamp(round(asin(clamp(seen_from.y, -1.0, 1.0)) / IMPOSTOR_ROW_ANGLE), 0.0, 3.0));
}

// Half the width and height in a picture of a cylinder, given its radius and half its height.
fn impostor_half_size(picture: u32, extent: vec2f) -> vec2f {
    let angle = f32(picture / 8u) * IMPOSTOR_ROW_ANGLE;
    return vec2f(extent.x, extent.y * cos(angle) + extent.x * sin(angle));
}
