// Adding up the light at a point: the surroundings, the suns, and the lamps of its cluster.

// Where a surface is being lit.
struct Receiver {
    // From the eye.
    position: vec3f,
    // The normal of the triangle itself.
    plane: vec3f,
    to_eye: vec3f,
    pixel: vec2f,
    depth: f32,
}

@group(LIGHTING_GROUP) @binding(3) var engine_reflections: texture_cube<f32>;
// A screen-sized input. It holds one of three things, because no stage has room for more textures:
// - Ambient occlusion at half resolution: the fraction that is blocked, and each texel's depth.
// - Indirect light, times the exposure. The upper half holds the diffuse light on a white surface, and the depth. The
//   lower half holds the reflection of the scene, and the fraction of the reflection that is sky.
// - The opaque picture, for a material that reads it.
@group(LIGHTING_GROUP) @binding(6) var engine_screen: texture_2d<f32>;
@group(LIGHTING_GROUP) @binding(7) var<storage> engine_suns: array<EngineSun>;
@group(LIGHTING_GROUP) @binding(8) var<storage> engine_lamps: array<EngineLamp>;
@group(LIGHTING_GROUP) @binding(9) var<storage> engine_lamp_order: EngineLampOrder;
@group(LIGHTING_GROUP) @binding(10) var<storage> engine_lamp_masks: array<u32>;

// Upsamples ambient occlusion with a bilateral filter, which skips texels at another depth.
fn screen_occlusion(pixel: vec2f, depth: f32) -> f32 {
    if !has_feature(FEATURE_OCCLUSION) {
        return 1.0;
    }
    let size = vec2f(textureDimensions(engine_screen));
    let texel = (pixel - 0.5) * 0.5;
    var sum = vec2f(1e-3);
    for (var tap = 0u; tap < 4u; tap++) {
        let corner = floor(texel) + vec2f(vec2u(tap & 1u, tap >> 1u));
        let found = textureLoad(engine_screen, vec2u(clamp(corner, vec2f(0.0), size - 1.0)), 0).xy;
        let nearness = 1.0 - abs(texel - corner);
        let likeness = saturate(1.0 - abs(found.y - depth) / (0.03 * abs(depth) + 1e-4));
        sum += vec2f(1.0 - found.x, 1.0) * (nearness.x * nearness.y + 0.01) * likeness;
    }
    return sum.x / sum.y;
}

fn mirrored_background(to_eye: vec3f, normal: vec3f, width: f32) -> vec3f {
    // A rough lobe leans from the mirror direction towards the normal.
    let direction = to_background(mix(reflect(-to_eye, normal), normal, width * width));
    let level = sqrt(width) * engine_lighting.roughest_level;
    return textureSampleLevel(engine_reflections, engine_linear, direction, level).rgb * engine_lighting.background_scale;
}

fn has_indirect_light() -> bool {
    // Surfaces that are drawn before the depth is complete have a one-texel placeholder bound instead.
    return has_feature(FEATURE_INDIRECT) && textureDimensions(engine_screen).y > 1u && engine_lighting.has_indirect == 1u;
}

// Returns the diffuse and the specular texel of indirect light for a point. At an edge with MSAA they may come from a
// neighbouring pixel. A transparent surface gets the light of what is behind it.
fn indirect_light_at(pixel: vec2f, depth: f32) -> mat2x4f {
    let size = vec2i(textureDimensions(engine_screen)) / vec2i(1, 2);
    let own = vec2i(pixel * vec2f(size) / engine_view.size);
    var texel = min(own, size - 1);
    var upper = textureLoad(engine_screen, texel, 0);
    for (var side = 0; side < 4 && abs(upper.a - depth) > 0.02 * abs(depth); side++) {
        let near = clamp(own + select(vec2i(1, 0), vec2i(0, 1), side > 1) * (side % 2 * 2 - 1), vec2i(0), size - 1);
        let found = textureLoad(engine_screen, near, 0);
        if abs(found.a - depth) <= 0.02 * abs(depth) {
            upper = found;
            texel = near;
        }
    }
    let unexposed = vec4f(vec3f(1.0 / engine_view.exposure), 1.0);
    return mat2x4f(upper * unexposed, textureLoad(engine_screen, texel + vec2i(0, size.y), 0) * unexposed);
}

fn light_from_around(at: Reflectance, receiver: Receiver, has_screen: bool) -> vec3f {
    var diffuse = light_in_the_open(at.normal);
    var specular = engine_lighting.ambient;
    var on_coat = engine_lighting.ambient;
    if has_feature(FEATURE_BACKGROUND) {
        specular += mirrored_background(at.to_eye, at.normal, saturate(at.width));
        if ENGINE_CLEARCOAT {
            on_coat += mirrored_background(at.to_eye, at.coat_normal, at.coat_width);
        }
    }
    var open = 1.0;
    if has_screen && has_indirect_light() {
        let found = indirect_light_at(receiver.pixel, receiver.depth);
        diffuse = found[0].rgb;
        specular = found[1].rgb + specular * found[1].a;
        on_coat = found[1].rgb + on_coat * found[1].a;
    } else if has_screen {
        open = screen_occlusion(receiver.pixel, receiver.depth);
    }
    return mix(at.diffuse * diffuse + at.specular_albedo * specular, on_coat, at.coat) * open;
}

// For a point within the lamp's range.
fn lamp_light(seen: EngineSeenLamp, reflectance: Reflectance, at: Receiver) -> vec3f {
    let offset = seen.reach.xyz - at.position;
    let squared = dot(offset, offset);
    let part = squared * seen.reach.w;
    let to_light = offset * inverseSqrt(max(squared, 1e-12));
    var strength = select((1.0 - part * part) / max(squared, 1e-6), 1.0 - part, (seen.row & LAMP_CLASSIC) != 0u);
    let row = seen.row & LAMP_ROW;
    if (seen.row & LAMP_SPOT) != 0u {
        let lamp = &engine_lamps[row];
        let cone = saturate((-dot(to_light, (*lamp).direction) - (*lamp).cos_outer) * (*lamp).cone_scale);
        strength *= cone * cone;
    }
    if has_feature(FEATURE_LAMP_SHADOWS) && (seen.row & LAMP_SHADOWED) != 0u && strength > 0.0 && takes_light(reflectance, to_light) {
        strength *= lamp_shadow(row, -offset, plane_for_light(reflectance, at.plane, to_light));
    }
    return reflected_light(reflectance, to_light) * seen.color * strength;
}

// The light of the lamps in the pixel's cluster, and how many there are.
fn light_from_lamps(reflectance: Reflectance, at: Receiver) -> vec4f {
    let grid = engine_lighting.clusters;
    var sum = vec4f(0.0);
    if !has_feature(FEATURE_LAMPS) || grid.words == 0u {
        return sum;
    }
    let slice = min(u32(sqrt(max(at.depth - grid.nearest, 0.0)) * grid.slice_scale), DEPTH_SLICES - 1u);
    let first = engine_lamp_order.slices[slice].x;
    let end = engine_lamp_order.slices[slice].y;
    let tile = vec2u(at.pixel) >> vec2u(grid.tile_shift);
    let masks = (tile.y * grid.tiles_across + tile.x) * grid.words;
    for (var start = first & ~31u; start < end; start += 32u) {
        let in_slice = (NO_INDEX << (max(first, start) - start)) & (NO_INDEX >> (32u - min(end - start, 32u)));
        var bits = engine_lamp_masks[masks + start / 32u] & in_slice;
        sum.w += f32(countOneBits(bits));
        // Most of a cluster's lamps do not reach a given pixel, so filter them in a cheap loop first. Pixels that run
        // in lockstep then each shade their few lamps together, instead of the union of all their lamps.
        var reaching = 0u;
        for (; bits != 0u; bits &= bits - 1u) {
            let bit = firstTrailingBit(bits);
            let reach = engine_lamp_order.lamps[start + bit].reach;
            let offset = reach.xyz - at.position;
            reaching |= u32(dot(offset, offset) * reach.w < 1.0) << bit;
        }
        for (; reaching != 0u; reaching &= reaching - 1u) {
            sum += vec4f(lamp_light(engine_lamp_order.lamps[start + firstTrailingBit(reaching)], reflectance, at), 0.0);
        }
    }
    return sum;
}

// The first sun's contact shadow: the fraction of its light that passes. Deferred lighting and decals set it.
var<private> engine_contact_shadow = 1.0;

fn debug_hue(turns: f32) -> vec3f {
    return saturate(abs(fract(turns + vec3f(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0);
}

// Returns the light that a surface sends to the eye. Only Phong reads the row `material`. If `has_screen` is false,
// `engine_screen` holds the opaque picture and is not used for lighting.
fn shade_surface(material: u32, surface_here: Surface, at: Receiver, is_phong: bool, has_screen: bool) -> vec3f {
    let water = near_water(at.position);
    var here = weathered(surface_here, at, is_phong);
    here.color *= 1.0 - 0.4 * water.y * porosity(here, is_phong);
    let reflectance = reflectance_of(material, here, at.to_eye, is_phong);
    var light = light_from_around(reflectance, at, has_screen) * surface_here.occlusion;
    light *= select(vec3f(1.0), engine_materials[material].ambient, reflectance.is_phong);

    for (var i = 0u; i < engine_lighting.sun_count; i++) {
        var sun = engine_lighting.first_sun;
        if has_feature(FEATURE_MORE_SUNS) {
            sun = engine_suns[i];
        }
        if takes_light(reflectance, sun.to_light) {
            var receiver = at;
            receiver.plane = plane_for_light(reflectance, at.plane, sun.to_light);
            light += reflected_light(reflectance, sun.to_light) * sun.color * water.x * sun_shadow(sun, receiver, has_soft_shadows()) * select(1.0, engine_contact_shadow, i == 0u) * cloud_shadow(at.position, sun.to_light);
        }
        if !has_feature(FEATURE_MORE_SUNS) {
            break;
        }
    }
    let lamps = light_from_lamps(reflectance, at);
    light += lamps.rgb + surface_here.emissive * (1.0 - reflectance.coat);

    if !has_feature(FEATURE_DEBUG_VIEWS) {
        return light;
    }
    if engine_view.mode == VIEW_CASCADES && engine_lighting.sun_count > 0u {
        let cascade = cascade_at(engine_suns[0], at.depth);
        if cascade < engine_suns[0].cascade_count {
            light = (dot(light, vec3f(0.33)) + 0.03 / engine_view.exposure) * (0.15 + debug_hue(f32(cascade) * 0.3));
        }
    } else if engine_view.mode == VIEW_LIGHT_COUNTS {
        let heat = select(max(1.0 - (lamps.w - 8.0) / 24.0, 0.0), 2.0 - lamps.w / 8.0, lamps.w < 8.0);
        light = debug_hue(heat / 3.0) * min(lamps.w, 1.0) * 0.8 / engine_view.exposure;
    }
    return light;
}
