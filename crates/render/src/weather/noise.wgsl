// The billows of clouds: inverted Worley noise that tiles.

@group(0) @binding(0) var noise: texture_storage_3d<rgba8unorm, write>;

// Jarzynski and Olano's pcg3d.
fn jitter_of(cell: vec3u) -> vec3f {
    var bits = cell * 1664525u + 1013904223u;
    for (var round = 0; round < 2; round++) {
        bits.x += bits.y * bits.z;
        bits.y += bits.z * bits.x;
        bits.z += bits.x * bits.y;
        bits ^= bits >> vec3u(16u);
    }
    return vec3f(bits >> vec3u(8u)) / 16777216.0;
}

fn billow(place: vec3f, cells: i32) -> f32 {
    let at = place * f32(cells);
    var nearest = 1.0;
    for (var index = 0; index < 27; index++) {
        let cell = vec3i(floor(at)) + vec3i(index % 3, index / 3 % 3, index / 9) - 1;
        nearest = min(nearest, distance(at, vec3f(cell) + jitter_of(vec3u((cell + cells) % cells + 64 * cells))));
    }
    return 1.0 - nearest;
}

@compute @workgroup_size(4, 4, 4)
fn fill_noise(@builtin(global_invocation_id) texel: vec3u) {
    let place = (vec3f(texel) + 0.5) / vec3f(textureDimensions(noise));
    let sum = 0.56 * billow(place, 4) + 0.29 * billow(place, 9) + 0.15 * billow(place, 19);
    textureStore(noise, texel, vec4f(saturate((sum - 0.18) / 0.6)));
}
