// The surface of water: a rippled reflection whose alpha is its reflectance. What shows through it has already been
// tinted by `water_between`.

struct WaterNoise {
    // The columns of the matrix from X and Z to texture coordinates.
    to_uv: vec4f,
    // The texture coordinates under the eye.
    eye: vec2f,
    // Texture repeats a second.
    drift: vec2f,
}

struct WaterSurface {
    // See `EngineLighting`.
    unread: vec4f,
    // From a direction to the clip space of the camera when it drew the planar reflection.
    to_mirror: mat4x4f,
    half_size: vec2f,
    // The point where the grid is finest, in the water's local space.
    focus: vec2f,
    wave_height: f32,
    has_mirror: f32,
    // The number of other waters at the same level, which are drawn instead of this one where they overlap.
    cover_count: f32,
    wave_length: f32,
    // The grid keeps one line in this many.
    grid_stride: f32,
    // This water. Its `eye` is measured from `focus`.
    @align(16) own: EngineWater,
    // Each wave train's wave number along X and Z, its amplitude, and its phase at the focus.
    @align(16) waves: array<vec4f, 8>,
    // Three layers of ripples, then the gusts.
    @align(16) noise: array<WaterNoise, 4>,
    covers: array<EngineWater, 8>,
}

// Map 0 is the planar reflection, flipped horizontally, and map 1 is the noise texture.
@group(2) @binding(16) var<uniform> water: WaterSurface;

// Sums the waves as `waves.rs` in the terrain crate does, at a point measured from the focus. Returns the slopes along
// X and Z, the height, and the slope of the trains that are too fine for samples `spacing` apart.
fn waves_at(at: vec2f, spacing: f32) -> vec4f {
    var sum = vec4f(0.0);
    if water.wave_height > 0.0 {
        for (var i = 0; i < 8; i++) {
            let wave = water.waves[i];
            let number = length(wave.xy);
            let phase = dot(wave.xy, at) + wave.w + sqrt(9.81 * number) * engine_seconds_ago;
            let crest = exp(sin(phase) - 1.0);
            let lost = smoothstep(0.7, 1.6, number * spacing);
            sum += wave.z * vec4f(vec3f(wave.xy * crest * cos(phase), crest - 0.46576) * (1.0 - lost), number * lost);
        }
    }
    return sum;
}

fn vertex(in: Vertex) -> Vertex {
    var out = in;
    let offset = clamp(in.position.xz * water.wave_length, vec2f(-6e5), vec2f(6e5));
    let at = clamp(offset + water.focus, -water.half_size, water.half_size);
    let from_focus = at - water.focus;
    let cell = 0.01 * water.wave_length + 0.03 * max(abs(from_focus.x), abs(from_focus.y));
    out.position = vec3f(at.x, waves_at(from_focus, cell * water.grid_stride).z, at.y);
    return out;
}

// `at` is from the eye.
fn noise_uv(noise: WaterNoise, at: vec2f) -> vec2f {
    return mat2x2f(noise.to_uv.xy, noise.to_uv.zw) * at + noise.eye + noise.drift * time();
}

// The slope of one layer of ripples.
fn wavelets(noise: WaterNoise, at: vec2f) -> vec2f {
    let way = normalize(noise.to_uv.xz);
    let slope = textureSampleBias(engine_map_1, engine_sampler_1, noise_uv(noise, at), 0.7).zw - 128.0 / 255.0;
    return slope * mat2x2f(way.x, -way.y, way.y, way.x);
}

fn picture_uv_of(position: vec3f) -> vec2f {
    return saturate(engine_clip_to_uv((engine_view.to_clip * vec4f(position, 1.0)).xyw));
}

// Adds refraction and foam to a surface that is seen from above.
//
// The colour target already shows what is under the water, including transparent objects. So alpha removes only as much
// of it as the refracted bed is darker, and emission adds the rest. `crest` is the height here, as a fraction of the
// wave height.
fn over_the_bed(mirror: Surface, point: Point, tilt: vec2f, crest: f32) -> Surface {
    let uv = picture_uv();
    let way = max(depth_behind(uv), 0.0);
    let bend = vec3f(tilt.x, 0.0, tilt.y) * 0.9 / (1.0 + 5.0 * length(tilt));
    // What lies just under the surface is hardly moved, even where the straight ray goes deep.
    let shift = bend * clamp(depth_behind(picture_uv_of(engine_from_eye + bend * min(way, 2.5))), 0.0, min(way, 2.5));
    let bent = picture_uv_of(engine_from_eye + shift);
    let straight = picture_behind(uv);
    // What stands in front of the water is not refracted.
    var refracted = picture_behind(select(uv, bent, depth_behind(bent) > length(shift)));
    let along_ray = way / max(-dot(point.to_eye, engine_view.forward), 0.1);
    if water.wave_height > 0.0 {
        let in_wave = min(along_ray, max(water.own.eye.y + engine_from_eye.y, 0.0) / max(point.to_eye.y, 1e-3));
        refracted = mix(water.own.color * engine_daylight(), refracted, exp(-water_loss(water.own) * in_wave));
    }
    let shares = refracted / max(straight, vec3f(1e-6));
    let kept = saturate(min(shares.r, min(shares.g, shares.b)));

    // Bands of foam run up the shallows, and break up.
    let depth = along_ray * max(point.to_eye.y, 0.1 * min(water.wave_height, 1.0));
    let lace = textureSample(engine_map_1, engine_sampler_1, 5.0 * noise_uv(water.noise[0], engine_from_eye.xz)).xy - 0.5;
    let shallowness = 1.0 - saturate(depth / (0.9 * water.own.ripples + 0.3 * water.wave_height));
    let bands = 0.5 + 0.5 * sin(9.0 * shallowness - 1.2 * time() + 6.0 * lace.x);
    let surf = shallowness * (0.45 + 0.4 * bands + 0.9 * lace.y);
    // Only steep waves break.
    let whitecap = crest * saturate(18.0 * water.wave_height / water.wave_length) * (0.9 + 1.9 * lace.y);
    let foam = 0.7 * smoothstep(0.55, 0.85, max(surf, whitecap)) * smoothstep(0.0, 0.02, depth);

    var out = mirror;
    let reflected = mirror.alpha * smoothstep(0.0, 0.015, depth) * (1.0 - foam);
    let through = 1.0 - reflected - foam;
    out.alpha = max(1.0 - through * kept, 1e-4);
    out.color *= reflected / out.alpha;
    out.emissive = (mirror.emissive * reflected + (refracted - straight * kept) * through + 0.7 * engine_daylight() * foam) / out.alpha;
    return out;
}

fn surface(point: Point, base: Surface) -> Surface {
    let at = engine_from_eye.xz;
    // The wind reaches some parts more than others.
    let gusts = smoothstep(0.3, 0.7, textureSample(engine_map_1, engine_sampler_1, noise_uv(water.noise[3], at)).y);
    let slope = wavelets(water.noise[0], at) + wavelets(water.noise[1], at) + 0.6 * wavelets(water.noise[2], at);
    let strength = water.own.ripples * mix(0.35, 1.2, gusts);
    let pixel = length(fwidth(at));
    let waves = waves_at((water.own.eye + into_water(water.own) * engine_from_eye).xz, 0.5 * pixel);
    let tilt = slope * strength * 0.8 + (vec3f(waves.x, 0.0, waves.y) * into_water(water.own)).xz * point.side;
    let normal = normalize(vec3f(-tilt.x, point.side, -tilt.y));
    // Ripples too small to see still tilt towards the eye, and blur the reflection.
    let unseen = strength * smoothstep(0.02, 2.0, pixel) + 0.25 * min(waves.w, 2.0);
    let facing = saturate(dot(normal, point.to_eye) + 0.15 * unseen);

    // Look up the reflected ray in the planar reflection, assuming that what it hits is far away.
    let bent = reflect(-point.to_eye, normalize(normal + vec3f(0.0, 1.5, 0.0)));
    let clip = water.to_mirror * vec4f(bent.x, -abs(bent.y), bent.z, 0.0);
    let mirrored = textureSampleLevel(engine_map_0, engine_sampler_0, 0.5 - 0.5 * clip.xy / max(clip.w, 1e-3), 0.0) * water.has_mirror;

    var out = base;
    out.metallic = 1.0;
    out.roughness = 0.05 + 0.3 * unseen;
    out.normal = normal;
    out.occlusion = 1.0 - saturate(mirrored.a);
    out.emissive = mirrored.rgb / engine_view.exposure;
    // Schlick's Fresnel. From below, total internal reflection begins at 48.6°, and shows only deep water.
    out.alpha = 0.02 + 0.98 * pow(1.0 - facing, 5.0);
    if point.side > 0.0 && water.own.ripples + water.wave_height > 0.0 {
        out = over_the_bed(out, point, tilt, waves.z / max(water.wave_height, 1e-6));
    }
    if point.side < 0.0 {
        out.alpha = 1.0 - smoothstep(0.62, 0.72, facing);
        out.color = vec3f(0.02, 0.06, 0.07);
        out.metallic = 0.0;
        out.normal = -normal;
        out.roughness = 1.0;
    }
    for (var i = 0; i < i32(water.cover_count); i++) {
        let cover = water.covers[i];
        out.alpha *= f32(any(abs((cover.eye + into_water(cover) * engine_from_eye).xz) > cover.half_size));
    }
    if engine_is_dry_here() {
        discard;
    }
    return out;
}
