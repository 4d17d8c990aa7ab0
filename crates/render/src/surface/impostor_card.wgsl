// A card (billboard) that shows one baked view of an impostor. Map 0 holds colours, and map 1 holds normals in the
// baking camera's space. Both are premultiplied by coverage.

// The impostor's radius and half height, as fractions of a baked view's side, and then its translucency.
@group(2) @binding(16) var<uniform> impostor_extent: vec4f;

// Returns the texture coordinates of the card's centre, and the offset from there to its top right corner.
fn impostor_placement(picture: u32) -> vec4f {
    let middle = vec2f(vec2u(picture % 8u, picture / 8u)) + 0.5;
    return vec4f(middle, vec2f(1.0, -1.0) * impostor_half_size(picture, impostor_extent.xy)) / vec2f(IMPOSTOR_PICTURES).xyxy;
}

// `stored` is from map 1, and `right` runs across the card.
fn impostor_normal(stored: vec4f, right: vec3f, to_eye: vec3f) -> vec3f {
    return mat3x3f(right, cross(to_eye, right), to_eye) * (2.0 * stored.xyz - stored.a);
}
