// Drawing the quads of particles.

@group(0) @binding(4) var<storage> quads: array<Quad>;
// The range of depths to draw, and then the range of heights.
@group(0) @binding(9) var<uniform> slice: vec4f;
@group(0) @binding(5) var sprite: texture_2d<f32>;
@group(0) @binding(6) var sprite_sampler: sampler;
@group(0) @binding(7) var scene_depth: texture_depth_2d;
@group(0) @binding(8) var scene_depths: texture_depth_multisampled_2d;

// The largest *speck*, in pixels. A speck is a small untextured particle. It is drawn as one triangle, because the
// hardware shades 2 × 2 pixels at a time, and would shade the pixels along a quad's diagonal twice.
const LARGEST_SPECK = 6.0;

struct ParticleCorner {
    @builtin(position) clip: vec4f,
    // The texture coordinates in this frame of the flipbook and in the next.
    @location(0) uvs: vec4f,
    // The lit colour that multiplies the texture, and the opacity.
    @location(1) color: vec4f,
    // The air's in-scattered light, and the blend weight of the flipbook's next frame.
    @location(2) @interpolate(flat) air: vec4f,
    // The depth of its front, and 1 over its thickness.
    @location(3) @interpolate(flat) slab: vec2f,
}

fn frame_uv(frame: u32, uv: vec2f) -> vec2f {
    let cell = vec2u(frame % system.frames.x, frame / system.frames.x % system.frames.y);
    return (vec2f(cell) + uv) / vec2f(system.frames);
}

fn corner_light(quad: Quad, corner: u32) -> vec3f {
    return vec3f(unpack2x16float(quad.red_and_green[corner]), unpack2x16float(quad.blue[corner / 2u])[corner % 2u]);
}

fn mean_light(quad: Quad) -> vec3f {
    return (corner_light(quad, 0u) + corner_light(quad, 1u) + corner_light(quad, 2u) + corner_light(quad, 3u)) / 4.0;
}

fn air_of(quad: Quad) -> vec4f {
    return vec4f(unpack2x16float(quad.air.x), unpack2x16float(quad.air.y));
}

fn sides_of(quad: Quad) -> mat2x2f {
    return mat2x2f(unpack2x16float(quad.sides.x), unpack2x16float(quad.sides.y)) * QUAD_SIDE_UNIT;
}

fn slab_of(quad: Quad) -> vec2f {
    return vec2f(quad.depth - quad.thickness / 2.0, 1.0 / quad.thickness);
}

fn is_shown(quad: Quad) -> bool {
    return air_of(quad).a > 0.0;
}

fn is_speck(quad: Quad) -> bool {
    return !system_has(SYSTEM_TEXTURED) && max(length(sides_of(quad)[0]), length(sides_of(quad)[1])) < LARGEST_SPECK;
}

@vertex
fn place_corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> ParticleCorner {
    var out: ParticleCorner;
    out.clip = vec4f(2.0, 2.0, 2.0, 1.0);
    let place = select(order.count - order.drawn, 0u, system_has(SYSTEM_ADDITIVE)) + instance * QUADS + vertex / 4u;
    if place >= listed_count() {
        return out;
    }
    let quad = quads[place];
    let within = vec2f(quad.depth, quad.height);
    let air = air_of(quad);
    if !is_shown(quad) || any(within < slice.xz) || any(within >= slice.yw) {
        return out;
    }
    let corner = vertex % 4u;
    var uv = vec2f(vec2u(corner & 1u, corner >> 1u));
    var light = corner_light(quad, corner);
    if is_speck(quad) {
        // The last corner joins the one before it, which leaves the second triangle with no area.
        uv = select(vec2f(0.5, -0.5), vec2f(0.5 + select(-0.8661, 0.8661, corner > 1u), 1.0), corner > 0u);
        light = mean_light(quad);
    }
    let pixel = quad.middle + sides_of(quad) * (uv - 0.5);
    out.clip = engine_pixel_to_clip(pixel, 0.5);
    out.uvs = vec4f(frame_uv(u32(quad.frame), uv), frame_uv(u32(quad.frame) + 1u, uv));
    out.color = vec4f(light, air.a);
    out.air = vec4f(air.rgb, fract(quad.frame));
    out.slab = slab_of(quad);
    return out;
}

// The share of a particle's thickness that is in front of a depth.
fn share_before(depth: f32, slab: vec2f) -> f32 {
    return saturate((depth - slab.x) * slab.y);
}

// The opacity of a particle with no texture, whose rim is at 1.
fn disc(from_middle: vec2f) -> f32 {
    let inside = saturate(1.0 - dot(from_middle, from_middle));
    return inside * inside;
}

fn premultiplied(texel: vec4f) -> vec4f {
    return vec4f(texel.rgb * texel.a, texel.a);
}

struct ParticlePixel {
    @location(0) color: vec4f,
    // How much temporal antialiasing should trust this frame over its history.
    @location(1) reactive: vec4f,
}

fn particle_pixel(color: vec4f) -> ParticlePixel {
    return ParticlePixel(color, vec4f(saturate(2.0 * max(max(color.r, color.g), max(color.b, color.a)))));
}

fn paint_particle(in: ParticleCorner, in_front: f32) -> ParticlePixel {
    var texel = vec4f(disc(2.0 * in.uvs.xy - 1.0));
    if system_has(SYSTEM_TEXTURED) {
        texel = premultiplied(textureSample(sprite, sprite_sampler, in.uvs.xy));
        if any(system.frames > vec2u(1u)) {
            texel = mix(texel, premultiplied(textureSample(sprite, sprite_sampler, in.uvs.zw)), in.air.w);
        }
    }
    let opacity = in.color.a * in_front;
    if texel.a * opacity <= 0.0 {
        discard;
    }
    let light = min((texel.rgb * in.color.rgb + texel.a * in.air.rgb) * opacity, vec3f(60000.0));
    // Additive particles get just enough alpha that no sum of them can overflow a half float.
    let peak = max(light.r, max(light.g, light.b));
    let cover = select(texel.a * opacity, peak / 60000.0, system_has(SYSTEM_ADDITIVE));
    return particle_pixel(vec4f(light, cover));
}

@fragment
fn over_pixels(in: ParticleCorner) -> ParticlePixel {
    return paint_particle(in, share_before(engine_linear_depth(textureLoad(scene_depth, vec2u(in.clip.xy), 0)), in.slab));
}

@fragment
fn over_samples(in: ParticleCorner) -> ParticlePixel {
    var in_front = 0.0;
    for (var sample = 0; sample < 4; sample++) {
        in_front += share_before(engine_linear_depth(textureLoad(scene_depths, vec2u(in.clip.xy), sample)), in.slab) / 4.0;
    }
    return paint_particle(in, in_front);
}
