// The moon and the stars.

const MOON_RADIUS = 0.012;

fn night_luck(cell: vec3i) -> vec4f {
    var bits = vec4u(dot(bitcast<vec3u>(cell), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu))) + vec4u(0u, 0x9e3779b9u, 0x3c6ef372u, 0xdaa66d2bu);
    bits = (bits ^ (bits >> vec4u(15u))) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> vec4u(13u))) * 0x297a2d39u;
    return vec4f(bits >> vec4u(8u)) / 16777216.0;
}

fn night_noise(at: vec3f) -> f32 {
    let within = smoothstep(vec3f(0.0), vec3f(1.0), fract(at));
    var sum = 0.0;
    for (var corner = 0; corner < 8; corner++) {
        let step = vec3i(corner, corner >> 1u, corner >> 2u) & vec3i(1);
        let weights = 1.0 - abs(vec3f(step) - within);
        sum += night_luck(vec3i(floor(at)) + step).x * weights.x * weights.y * weights.z;
    }
    return sum;
}

// `direction` is in the star field's local space, and `pixel` is a pixel's angle. Space is divided into cubes with a
// star in each, and the stars near the unit sphere are visible.
fn starlight(direction: vec3f, pixel: f32) -> vec3f {
    const CELLS = 75.0;

    let cell = floor(direction * CELLS);
    let luck = night_luck(vec3i(cell));
    let star = normalize(cell + 0.25 + 0.5 * luck.xyz);
    let off_galaxy = dot(direction, vec3f(-0.19, 0.46, -0.87));
    let galaxy = exp(-30.0 * off_galaxy * off_galaxy);
    // Few stars are bright. A star's total light does not depend on the pixel's size.
    let width = clamp(0.6 * pixel, 3e-4, 2e-3);
    let off = distance(star, direction) / width;
    let brightness = 1.1e-10 * (1.0 + galaxy) * pow(luck.w + 0.002, -0.95) / (width * width) * exp(-off * off);
    let mottle = night_noise(direction * 7.0) * night_noise(direction * 19.0);
    return mix(vec3f(1.15, 0.95, 0.75), vec3f(0.8, 0.95, 1.25), fract(luck.w * 311.0)) * brightness + vec3f(9e-4, 8.5e-4, 8e-4) * galaxy * mottle;
}

// Returns the moon's light, and its coverage of the pixel.
fn moon_at(direction: vec3f, pixel: f32) -> vec4f {
    let across = (direction - backdrop.to_moon) / MOON_RADIUS;
    let cover = saturate((1.0 - length(across)) * MOON_RADIUS / pixel + 0.5);
    if cover == 0.0 {
        return vec4f(0.0);
    }
    let normal = across - backdrop.to_moon * sqrt(saturate(1.0 - dot(across, across)));
    let seas = smoothstep(0.4, 0.62, 0.7 * night_noise(normal * backdrop.stars * 2.2) + 0.3 * night_noise(normal * backdrop.stars * 6.0));
    return vec4f(vec3f(0.03, 0.029, 0.027) * (smoothstep(-0.03, 0.15, dot(normal, backdrop.to_sun)) + 0.006) * (1.0 - 0.5 * seas), 1.0) * cover;
}

// Returns the light of the moon and stars, scaled for a sun of 1 lux.
fn night_sky(direction: vec3f, pixel: f32) -> vec3f {
    let moon = moon_at(direction, pixel);
    var light = moon.rgb;
    if backdrop.to_sun.y < 0.0 {
        light += starlight(direction * backdrop.stars, pixel) * (1.0 - moon.a) * smoothstep(0.0, 0.3, direction.y) * smoothstep(0.0, 0.15, -backdrop.to_sun.y);
    }
    return light * smoothstep(-0.004, 0.02, direction.y);
}
