// Particles as quads that face the camera. They overlap many times over, so all that can be is
// worked out at their corners, light and air included.

@group(0) @binding(2) var<storage> particles: array<Particle>;
@group(0) @binding(3) var<storage> order: Order;
@group(0) @binding(5) var sprite: texture_2d<f32>;
@group(0) @binding(6) var sprite_sampler: sampler;
@group(0) @binding(7) var scene_depth: texture_depth_2d;
@group(0) @binding(8) var scene_depths: texture_depth_multisampled_2d;

// A narrower one would flicker between pixels. It is drawn this wide, and fainter.
const FEWEST_PIXELS = 2.0;

struct ParticleCorner {
    @builtin(position) clip: vec4f,
    // In this frame of the flipbook and in the next.
    @location(0) uvs: vec4f,
    // What the texture multiplies, and opacity.
    @location(1) color: vec4f,
    // The air's own light, and the share of the next frame.
    @location(2) @interpolate(flat) air: vec4f,
    // The depth of its front, and 1 over its thickness.
    @location(3) @interpolate(flat) slab: vec2f,
}

fn system_has(flag: u32) -> bool {
    return (system.flags & flag) != 0u;
}

// The light that a white particle sends to the eye. It takes half of a sun's, as it would on average
// if it tumbled, and more on the side that is `outward` to that sun, which makes a puff look round.
fn light_on_particle(position: vec3f, outward: vec3f) -> vec3f {
    var light = engine_lighting.ambient;
    if has_feature(FEATURE_BACKGROUND) {
        let facing = to_background(outward + vec3f(0.0, 1.1, 0.0));
        light += textureSampleLevel(engine_irradiance, engine_linear, facing, 0.0).rgb * engine_lighting.background_scale;
    }
    let clip = engine_view.to_clip * vec4f(position, 1.0);
    var at: Receiver;
    at.position = position;
    at.to_eye = -engine_view.forward;
    at.pixel = clamp((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * engine_view.size, vec2f(0.0), engine_view.size - 1.0);
    at.depth = dot(position, engine_view.forward);
    for (var i = 0u; i < engine_lighting.sun_count; i++) {
        let sun = engine_suns[i];
        at.plane = sun.to_light;
        light += sun.color / M_PI * (0.5 + 0.45 * dot(outward, sun.to_light)) * sun_shadow(sun, at);
    }
    // For lamps it is matte and lit from both sides, with its corners bent back.
    var matte: Reflectance;
    matte.normal = normalize(outward + 0.7 * at.to_eye);
    matte.to_eye = at.to_eye;
    matte.diffuse = vec3f(1.0);
    matte.width = 1.0;
    matte.is_phong = true;
    matte.translucency = 1.0;
    at.plane = matte.normal;
    return light + light_from_lamps(matte, at).rgb;
}

fn frame_uv(frame: u32, uv: vec2f) -> vec2f {
    let cell = vec2u(frame % system.frames.x, frame / system.frames.x % system.frames.y);
    return (vec2f(cell) + uv) / vec2f(system.frames);
}

@vertex
fn place_corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> ParticleCorner {
    var out: ParticleCorner;
    out.clip = vec4f(2.0, 2.0, 2.0, 1.0);
    let place = instance * QUADS + vertex / 4u;
    let is_additive = system_has(SYSTEM_ADDITIVE);
    if place >= select(order.count, system.count, is_additive) {
        return out;
    }
    let number = system.first + select(order.entries[place], place, is_additive);
    let particle = particles[number & system.mask];
    let present = present_of(particle, engine_view.eye);
    let depth = dot(present.position, engine_view.forward);
    if (particle.state & STATE_SHOWN) == 0u || depth <= engine_view.near {
        return out;
    }

    let age = age_of(particle);
    let life = age / particle.lifetime;
    var color = system.colors[0];
    var growth = system.keys[0].z;
    for (var key = 1; key < 8; key++) {
        let before = system.keys[key - 1].xy;
        let share = saturate((life - before) / max(system.keys[key].xy - before, vec2f(1e-9)));
        color = mix(color, system.colors[key], share.x);
        growth = mix(growth, system.keys[key].z, share.y);
    }
    let size = particle.size * growth;

    // Within the plane of the picture, in metres at the particle's depth.
    let is_parallel = engine_view.orthographic == 1u;
    let screen = mat2x3f(engine_view.right, engine_view.up);
    let luck = chance(number, 3u);
    let angle = mix(system.rotation.x, system.rotation.y, luck.x) + mix(system.spin.x, system.spin.y, luck.y) * age;
    let receding = select(dot(present.streak, engine_view.forward) / depth, 0.0, is_parallel);
    let streak = (present.streak - present.position * receding) * screen;
    let trail = length(streak);
    var top = vec2f(-sin(angle), cos(angle));
    if system.stretch > 0.0 {
        top = select(vec2f(0.0, 1.0), streak / trail, trail > 1e-9);
    }
    let pixel = 2.0 * engine_view.half_height / engine_view.size.y * select(depth, 1.0, is_parallel);
    let wanted = vec2f(size, size + trail);
    let drawn = max(wanted, vec2f(FEWEST_PIXELS * pixel));
    let uv = vec2f(vec2u(vertex & 1u, (vertex >> 1u) & 1u));
    let sides = screen * mat2x2f(top.y, -top.x, -top.x, -top.y);
    let corner = sides * ((uv - 0.5) * drawn) - screen * streak / 2.0;

    let thickness = max(size * system.softness, 1e-6);
    color.a = saturate(color.a) * (wanted.x / drawn.x) * (wanted.y / drawn.y) * saturate((depth - engine_view.near) / thickness);
    if color.a <= 0.0 {
        return out;
    }
    var light = color.rgb;
    if system_has(SYSTEM_LIT) {
        // From halfway to the corner, which is less often in the ground.
        light *= light_on_particle(present.position + corner / 2.0, sides * (uv - 0.5) * sqrt(2.0));
    }
    let air = air_between(present.position);

    let frames = f32(system.frames.x * system.frames.y);
    let frame = select(floor(luck.z * frames) + age * system.fps, life * (frames - 1.0), system.fps < 0.0);
    out.clip = engine_view.to_clip * vec4f(present.position + corner, 1.0);
    out.uvs = vec4f(frame_uv(u32(frame), uv), frame_uv(u32(frame) + 1u, uv));
    out.color = vec4f(exposed(light * air.transmittance), color.a);
    // What adds its light to the picture finds the air's own light there already.
    out.air = vec4f(select(exposed(air.light), vec3f(0.0), is_additive), fract(frame));
    out.slab = vec2f(depth - thickness / 2.0, 1.0 / thickness);
    return out;
}

// The share of a particle's thickness that is in front of a stored depth.
fn share_before(stored: f32, slab: vec2f) -> f32 {
    let curve = engine_view.depth_curve;
    let metres = select(curve.x / max(stored - curve.y, 1e-20), (stored - curve.y) / curve.x, engine_view.orthographic == 1u);
    return saturate((metres - slab.x) * slab.y);
}

fn premultiplied(texel: vec4f) -> vec4f {
    return vec4f(texel.rgb * texel.a, texel.a);
}

fn paint_particle(in: ParticleCorner, in_front: f32) -> vec4f {
    let from_middle = 2.0 * in.uvs.xy - 1.0;
    let inside = saturate(1.0 - dot(from_middle, from_middle));
    var texel = vec4f(inside * inside);
    if system_has(SYSTEM_TEXTURED) {
        texel = premultiplied(textureSample(sprite, sprite_sampler, in.uvs.xy));
        if any(system.frames > vec2u(1u)) {
            texel = mix(texel, premultiplied(textureSample(sprite, sprite_sampler, in.uvs.zw)), in.air.w);
        }
    }
    let opacity = in.color.a * in_front;
    let light = min((texel.rgb * in.color.rgb + texel.a * in.air.rgb) * opacity, vec3f(60000.0));
    // Added light covers just enough that no sum of it can overflow a half float.
    let least_cover = max(light.r, max(light.g, light.b)) / 60000.0;
    return vec4f(light, select(texel.a * opacity, least_cover, system_has(SYSTEM_ADDITIVE)));
}

@fragment
fn over_pixels(in: ParticleCorner) -> @location(0) vec4f {
    return paint_particle(in, share_before(textureLoad(scene_depth, vec2u(in.clip.xy), 0), in.slab));
}

@fragment
fn over_samples(in: ParticleCorner) -> @location(0) vec4f {
    var in_front = 0.0;
    for (var sample = 0; sample < 4; sample++) {
        in_front += share_before(textureLoad(scene_depths, vec2u(in.clip.xy), sample), in.slab) / 4.0;
    }
    return paint_particle(in, in_front);
}
