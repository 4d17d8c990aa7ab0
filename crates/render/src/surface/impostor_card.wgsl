// A card that shows one of an impostor's pictures. Map 0 has its colours and map 1 its normals as
// the picture's own camera saw them, both times the coverage.

// Its radius and half its height, as shares of a picture's side, and its translucency.
@group(2) @binding(16) var<uniform> impostor_extent: vec4f;

// The texture coordinates of the card's middle, and the way from there to its top right corner.
fn impostor_placement(picture: u32) -> vec4f {
    let middle = vec2f(vec2u(picture % 8u, picture / 8u)) + 0.5;
    return vec4f(middle, vec2f(1.0, -1.0) * impostor_half_size(picture, impostor_extent.xy)) / vec2f(IMPOSTOR_PICTURES).xyxy;
}

// `stored` is from map 1, and `right` runs across the card.
fn impostor_normal(stored: vec4f, right: vec3f, to_eye: vec3f) -> vec3f {
    return mat3x3f(right, cross(to_eye, right), to_eye) * (2.0 * stored.xyz - stored.a);
}
