// Prefilters a sky or a panorama for image-based lighting: a specular cube map with a level for each roughness (Karis,
// 2013), and an irradiance cube map.

@group(0) @binding(1) var bilinear: sampler;
@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(3) var radiance: texture_cube<f32>;
@group(0) @binding(4) var faces_out: texture_storage_2d_array<rgba16float, write>;
@group(0) @binding(5) var<uniform> roughness: f32;
// How much to brighten, and how much to desaturate, the diffuse light from above.
@group(0) @binding(6) var<uniform> fill: vec2f;
@group(0) @binding(7) var faces: texture_2d_array<f32>;

// The point of the unit cube for a place on a face, from 0 to 1.
fn on_cube(face: u32, place: vec2f) -> vec3f {
    let p = place * 2.0 - 1.0;
    let side = 1.0 - 2.0 * f32(face & 1u);
    switch face / 2u {
        case 0u: { return vec3f(side, -p.y, -p.x * side); }
        case 1u: { return vec3f(p.x, side, p.y * side); }
        default: { return vec3f(p.x * side, -p.y, side); }
    }
}

fn direction_of(thread: vec3u, within: vec2f) -> vec3f {
    return normalize(on_cube(thread.z, (vec2f(thread.xy) + within) / vec2f(textureDimensions(faces_out))));
}

fn store(thread: vec3u, light: vec3f) {
    if all(thread.xy < textureDimensions(faces_out)) {
        textureStore(faces_out, thread.xy, thread.z, vec4f(light, 1.0));
    }
}

@compute @workgroup_size(8, 8)
fn from_sky(@builtin(global_invocation_id) thread: vec3u) {
    let place = vec3f(sky_place(direction_of(thread, vec2f(0.5))), 0.0);
    store(thread, textureSampleLevel(source, bilinear, on_texel_centers(place, vec3u(textureDimensions(source), 1u)).xy, 0.0).rgb);
}

// Several taps, so that a sun of a few pixels keeps its energy wherever it falls.
@compute @workgroup_size(8, 8)
fn from_panorama(@builtin(global_invocation_id) thread: vec3u) {
    let level = max(log2(f32(textureDimensions(source).x) / f32(8u * textureDimensions(faces_out).x)), 0.0);
    var sum = vec3f(0.0);
    for (var tap = 0u; tap < 16u; tap++) {
        let direction = direction_of(thread, (vec2f(vec2u(tap & 3u, tap >> 2u)) + 0.5) / 4.0);
        sum += textureSampleLevel(source, bilinear, panorama_uv(direction), level).rgb;
    }
    store(thread, sum / 16.0);
}

@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) thread: vec3u) {
    let uv = (vec2f(thread.xy) + 0.5) / vec2f(textureDimensions(faces_out));
    store(thread, textureSampleLevel(faces, bilinear, uv, thread.z, 0.0).rgb);
}

// Each sample reads the mip level that is as wide as the gap to the next sample (Křivánek and
// Colbert, 2008), which is what lets so few give a smooth result.
@compute @workgroup_size(8, 8)
fn blur_reflections(@builtin(global_invocation_id) thread: vec3u) {
    let normal = direction_of(thread, vec2f(0.5));
    let side = f32(textureDimensions(radiance).x);
    let count = select(u32(mix(32.0, 256.0, roughness)), 1u, roughness == 0.0);
    let right = normalize(cross(normal, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(normal.y) > 0.999)));
    let axes = mat3x3f(right, cross(normal, right), normal);
    let a2 = max(pow(max(roughness, 1e-3), 4.0), 1e-10);

    var sum = vec4f(0.0);
    for (var i = 0u; i < count; i++) {
        let u = (f32(i) + 0.5) / f32(count);
        let cos2 = (1.0 - u) / (1.0 - u + a2 * u);
        let around = f32(i) * 2.39996;
        let halfway = vec3f(vec2f(cos(around), sin(around)) * sqrt(max(1.0 - cos2, 0.0)), sqrt(cos2));
        let to_light = reflect(vec3f(0.0, 0.0, -1.0), halfway);
        let spread = max(1.0 - cos2, 0.0) + cos2 * a2;
        let solid_angle = 4.0 * M_PI * spread * spread / (a2 * f32(count));
        let level = 0.5 * log2(solid_angle * 6.0 * side * side / (4.0 * M_PI)) + 0.5;
        sum += vec4f(textureSampleLevel(radiance, bilinear, axes * to_light, max(level, 0.0)).rgb, 1.0) * max(to_light.z, 0.0);
    }
    store(thread, sum.rgb / sum.a);
}

// Integrates a small mip level of the cube. Spherical harmonics would be smaller to store, but they ring around a sun
// so badly that the colour of the shade is lost.
@compute @workgroup_size(8, 8)
fn gather_irradiance(@builtin(global_invocation_id) thread: vec3u) {
    let normal = direction_of(thread, vec2f(0.5));
    let side = textureDimensions(faces).x;
    var sum = vec4f(0.0);
    for (var i = 0u; i < 6u * side * side; i++) {
        let texel = vec3u(i % side, i / side % side, i / (side * side));
        let point = on_cube(texel.z, (vec2f(texel.xy) + 0.5) / f32(side));
        let light = textureLoad(faces, texel.xy, texel.z, 0).rgb;
        let filled = mix(light, vec3f(dot(light, vec3f(0.2126, 0.7152, 0.0722))), fill.y) * (1.0 + fill.x);
        // The cosine, times the texel's solid angle.
        sum += vec4f(select(light, filled, point.y > 0.0), 1.0) * max(dot(point, normal), 0.0) / (dot(point, point) * dot(point, point));
    }
    store(thread, sum.rgb / sum.a);
}

// See `Cube::join_faces`.
@fragment
fn sample_cube(in: Screen) -> @location(0) vec4f {
    return textureSampleLevel(radiance, bilinear, vec3f(1.0), 0.0);
}
