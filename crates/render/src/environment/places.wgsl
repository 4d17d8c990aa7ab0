// The parameterisation of the environment's lookup tables, shared by the shaders that fill them and read them. A
// "place" is a table coordinate from 0 to 1.

// In the sky's local space the sun is above +X, and the sky is symmetric about it. Rows are denser towards the horizon,
// where the sky changes fastest.
fn sky_place(direction: vec3f) -> vec2f {
    let from_sun = acos(clamp(direction.x * inverseSqrt(max(dot(direction.xz, direction.xz), 1e-12)), -1.0, 1.0));
    return vec2f(sqrt(max(from_sun / M_PI, 0.0)), 0.5 - 0.5 * sign(direction.y) * sqrt(abs(direction.y)));
}

fn sky_direction(place: vec2f) -> vec3f {
    let from_sun = place.x * place.x * M_PI;
    let rise = (1.0 - 2.0 * place.y) * abs(1.0 - 2.0 * place.y);
    let level = sqrt(max(1.0 - rise * rise, 0.0));
    return vec3f(cos(from_sun) * level, rise, sin(from_sun) * level);
}

// Slices are evenly spaced near the eye, so that haze grows from nothing in proportion to distance.
const HAZE_NEAR = 4000.0;
const HAZE_DOUBLINGS = 6.5;

fn haze_slice(metres: f32) -> f32 {
    return log2(1.0 + metres / HAZE_NEAR) / HAZE_DOUBLINGS;
}

fn haze_metres(slice: f32) -> f32 {
    return (exp2(slice * HAZE_DOUBLINGS) - 1.0) * HAZE_NEAR;
}

// An equirectangular image, with -Z in the middle and +X to the right of it.
fn panorama_uv(direction: vec3f) -> vec2f {
    return vec2f(0.5 + atan2(direction.x, -direction.z) / (2.0 * M_PI), acos(clamp(direction.y, -1.0, 1.0)) / M_PI);
}

// Texture coordinates at which 0 and 1 are the middles of the first and last texels.
fn on_texel_centers(place: vec3f, size: vec3u) -> vec3f {
    return (place * (vec3f(size) - 1.0) + 0.5) / vec3f(size);
}
