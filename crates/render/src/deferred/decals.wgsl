// A material, projected onto what the depth buffer holds inside a box.

struct Decal {
    // Transforms a cube from -1 to 1 into render space. `to_box` takes eye-relative positions into that cube.
    matrix: ObjectMatrix,
    to_box: mat3x4f,
    opacity: f32,
    // In radians.
    max_angle: f32,
    material: u32,
    flags: u32,
}

const HAS_NORMAL_MAP = 1u;
const IS_UNLIT = 2u;

// With MSAA these two are one empty texel.
@group(0) @binding(2) var gbuffer: texture_2d<u32>;
@group(0) @binding(4) var ground: texture_2d<u32>;
@group(0) @binding(3) var depths: texture_2d<f32>;
@group(0) @binding(5) var<storage> decals: array<Decal>;

struct Covered {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) index: u32,
}

// Covers the screen rectangle around the part of the box that is in front of the eye.
@vertex
fn cover_box(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Covered {
    const NEAREST = 1e-4;

    let matrix = decals[index].matrix;
    let middle = engine_view.to_clip * vec4f(object_origin(matrix) - engine_view.eye, 1.0);
    let axes = engine_view.to_clip * mat3x4f(vec4f(matrix.x.xyz, 0.0), vec4f(matrix.y.xyz, 0.0), vec4f(matrix.z.xyz, 0.0));
    var low = vec2f(1.0);
    var high = vec2f(-1.0);
    // Both ends of each of the twelve edges. An end behind the eye slides forward along its edge.
    for (var end = 0u; end < 24u; end++) {
        let signs = vec3f((vec3u(end) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) * 2.0 - 1.0;
        let own = middle + axes * signs;
        let other = middle + axes * select(signs, -signs, vec3u(0u, 1u, 2u) == vec3u(end / 8u));
        if max(own.w, other.w) > NEAREST {
            let seen = select(own, mix(own, other, (NEAREST - own.w) / (other.w - own.w)), own.w < NEAREST);
            low = min(low, seen.xy / max(seen.w, NEAREST));
            high = max(high, seen.xy / max(seen.w, NEAREST));
        }
    }
    let corner = select(low, max(high, low), vec2u(vertex & 1u, vertex >> 1u) == vec2u(1u));
    return Covered(vec4f(clamp(corner, vec2f(-1.0), vec2f(1.0)), 0.0, 1.0), index);
}

fn stored_depth(texel: vec2u) -> f32 {
    return textureLoad(depths, texel, 0).x;
}

// `place` holds the decal coordinates and their screen-space derivatives.
fn sample_map(image: texture_2d<f32>, filtering: sampler, placement: MapPlacement, place: mat3x2f) -> vec4f {
    let placed = mat2x2f(placement.matrix.xy, placement.matrix.zw) * place;
    return textureSampleGrad(image, filtering, placed[0] + placement.offset, placed[1], placed[2]);
}

@fragment
fn shade_decal(in: Covered) -> @location(0) vec4f {
    let decal = decals[in.index];
    let pixel = in.clip.xy;
    let depth = stored_depth(vec2u(pixel));
    let position = position_of(vec2i(pixel));
    let in_box = vec4f(position, 1.0) * decal.to_box;
    var texel = textureLoad(gbuffer, min(vec2u(pixel), textureDimensions(gbuffer) - 1u), 0);
    if depth <= 0.0 || !all(abs(in_box) <= vec3f(1.0)) {
        discard;
    }
    if gbuffer_kind(texel) == GBUFFER_TERRAIN {
        texel = textureLoad(ground, vec2u(pixel), 0);
    }

    let across = step_along(vec2i(pixel), position, vec2i(1, 0));
    let down = step_along(vec2i(pixel), position, vec2i(0, 1));
    var plane = unit_or(cross(normalize(down), normalize(across)), vec3f(0.0, 1.0, 0.0));
    plane *= select(-1.0, 1.0, dot(plane, engine_to_eye(position)) >= 0.0);
    var normal = plane;
    if gbuffer_kind(texel) != GBUFFER_EMPTY {
        let stored = unpack_gbuffer(texel);
        plane = stored.plane;
        normal = stored.surface.normal;
    }

    let row = &engine_materials[decal.material];
    let scale = 0.5 * exp2(engine_view.mip_bias);
    let place = mat3x2f(0.5 + 0.5 * in_box.xz, scale * (vec4f(across, 0.0) * decal.to_box).xz, scale * (vec4f(down, 0.0) * decal.to_box).xz);
    let color = (*row).color * sample_map(engine_map_0, engine_sampler_0, (*row).maps[0], place);
    let angle = acos(clamp(dot(plane, normalize(decal.matrix.y.xyz)), -1.0, 1.0));
    let facing = select(saturate((decal.max_angle - angle) / (0.2 * decal.max_angle)), 1.0, decal.max_angle > 3.14);
    let alpha = saturate(color.a) * decal.opacity * facing * saturate(5.0 - 5.0 * abs(in_box.y));
    if alpha < 0.002 || !gbuffer_takes_decals(texel) {
        discard;
    }

    if (decal.flags & HAS_NORMAL_MAP) != 0u {
        let tangent = unit_or(decal.matrix.x.xyz - normal * dot(decal.matrix.x.xyz, normal), vec3f(0.0));
        let stored = sample_map(engine_map_2, engine_sampler_2, (*row).maps[2], place).xyz;
        normal = engine_tilted(decal.material, mat3x3f(tangent, cross(normal, tangent), normal), 2u, stored, (*row).normal_strength);
    }
    let factors = sample_map(engine_map_1, engine_sampler_1, (*row).maps[1], place);
    let open = mix(1.0, sample_map(engine_map_3, engine_sampler_3, (*row).maps[3], place).r, (*row).occlusion_strength);
    let emissive = (*row).emissive * sample_map(engine_map_4, engine_sampler_4, (*row).maps[4], place).rgb;
    var sent = color.rgb + emissive;
    if (decal.flags & IS_UNLIT) == 0u {
        let at = Surface(color.rgb, 1.0, normal, (*row).metallic * factors.b, (*row).roughness * factors.g, open, emissive, 0.0, 0.0, 0.0, normal);
        let receiver = Receiver(position, plane, engine_to_eye(position), pixel, dot(position, engine_view.forward));
        engine_contact_shadow = contact_shadow(receiver);
        sent = shade_surface(0u, at, receiver, false, true);
    }
    let air = air_between(position);
    return vec4f(exposed(sent * air.transmittance + air.light), 1.0) * alpha;
}
