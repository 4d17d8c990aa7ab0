// Drawing the quads of particles.

@group(0) @binding(4) var<storage> quads: array<Quad>;
// The least and greatest depth of those to draw, and then the same for their heights.
@group(0) @binding(9) var<uniform> slice: vec4f;
@group(0) @binding(5) var sprite: texture_2d<f32>;
@group(0) @binding(6) var sprite_sampler: sampler;
@group(0) @binding(7) var scene_depth: texture_depth_2d;
@group(0) @binding(8) var scene_depths: texture_depth_multisampled_2d;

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

fn frame_uv(frame: u32, uv: vec2f) -> vec2f {
    let cell = vec2u(frame % system.frames.x, frame / system.frames.x % system.frames.y);
    return (vec2f(cell) + uv) / vec2f(system.frames);
}

@vertex
fn place_corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> ParticleCorner {
    var out: ParticleCorner;
    out.clip = vec4f(2.0, 2.0, 2.0, 1.0);
    let place = instance * QUADS + vertex / 4u;
    if place >= listed_count() {
        return out;
    }
    let quad = quads[place];
    let within = vec2f(quad.depth, quad.height);
    let air = vec4f(unpack2x16float(quad.air.x), unpack2x16float(quad.air.y));
    if air.a <= 0.0 || any(within < slice.xz) || any(within >= slice.yw) {
        return out;
    }
    let corner = vertex % 4u;
    let uv = vec2f(vec2u(corner & 1u, corner >> 1u));
    let pixel = quad.middle + mat2x2f(unpack2x16float(quad.sides.x), unpack2x16float(quad.sides.y)) * (uv - 0.5) * QUAD_SIDE_UNIT;
    let red_and_green = unpack2x16float(quad.red_and_green[corner]);
    let blue = unpack2x16float(quad.blue[corner / 2u])[corner % 2u];
    out.clip = engine_pixel_to_clip(pixel, 0.5);
    out.uvs = vec4f(frame_uv(u32(quad.frame), uv), frame_uv(u32(quad.frame) + 1u, uv));
    out.color = vec4f(red_and_green, blue, air.a);
    out.air = vec4f(air.rgb, fract(quad.frame));
    out.slab = vec2f(quad.depth - quad.thickness / 2.0, 1.0 / quad.thickness);
    return out;
}

// The share of a particle's thickness that is in front of a stored depth.
fn share_before(stored: f32, slab: vec2f) -> f32 {
    return saturate((engine_linear_depth(stored) - slab.x) * slab.y);
}

fn premultiplied(texel: vec4f) -> vec4f {
    return vec4f(texel.rgb * texel.a, texel.a);
}

struct ParticlePixel {
    @location(0) color: vec4f,
    // How much temporal antialiasing should trust this frame over its history.
    @location(1) reactive: vec4f,
}

fn paint_particle(in: ParticleCorner, in_front: f32) -> ParticlePixel {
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
    let peak = max(light.r, max(light.g, light.b));
    let cover = select(texel.a * opacity, peak / 60000.0, system_has(SYSTEM_ADDITIVE));
    return ParticlePixel(vec4f(light, cover), vec4f(saturate(2.0 * max(cover, peak))));
}

@fragment
fn over_pixels(in: ParticleCorner) -> ParticlePixel {
    return paint_particle(in, share_before(textureLoad(scene_depth, vec2u(in.clip.xy), 0), in.slab));
}

@fragment
fn over_samples(in: ParticleCorner) -> ParticlePixel {
    var in_front = 0.0;
    for (var sample = 0; sample < 4; sample++) {
        in_front += share_before(textureLoad(scene_depths, vec2u(in.clip.xy), sample), in.slab) / 4.0;
    }
    return paint_particle(in, in_front);
}
