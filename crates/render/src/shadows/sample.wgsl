// Shadow filtering (PCF) with receiver-plane depth bias, so there is no bias to tune.
//
// Each tap compares against the depth of the receiver's plane at that tap, so a wide filter needs no more bias than a
// single tap. A normal offset covers the one texel that each tap blends over.

@group(LIGHTING_GROUP) @binding(11) var<storage> engine_cascades: array<Cascade>;
@group(LIGHTING_GROUP) @binding(12) var engine_cascade_maps: texture_depth_2d_array;
@group(LIGHTING_GROUP) @binding(13) var engine_shadow_atlas: texture_depth_2d_array;
@group(LIGHTING_GROUP) @binding(14) var engine_comparison: sampler_comparison;

// Texels at a tile's edge that only the filter reaches.
const SHADOW_BORDER = 6.0;

fn shadow_row(map: texture_depth_2d_array, layer: u32, u: vec3f, v: f32, depth: f32, rise: vec3f) -> vec3f {
    // Do not follow the plane away from the light, where it may run into a wall that stands on it.
    let expected = depth + max(rise, vec3f(0.0));
    return vec3f(
        textureSampleCompareLevel(map, engine_comparison, vec2f(u.x, v), layer, expected.x),
        textureSampleCompareLevel(map, engine_comparison, vec2f(u.y, v), layer, expected.y),
        textureSampleCompareLevel(map, engine_comparison, vec2f(u.z, v), layer, expected.z),
    );
}

// A tent filter 5 texels wide, from 9 bilinear taps (Castaño, "Shadow Mapping Summary", 2013). `texel` is in texels,
// and `slope` is the receiver's change in depth per texel.
fn filtered_shadow(map: texture_depth_2d_array, layer: u32, to_uv: vec2f, texel: vec2f, depth: f32, slope: vec2f) -> f32 {
    let t = fract(texel + 0.5);
    let before = 4.0 - 3.0 * t;
    let after = 1.0 + 3.0 * t;
    // Each tap's offset from `texel`. The taps are written out, as not every compiler unrolls a loop.
    let low = (3.0 - 2.0 * t) / before - 2.0 - t;
    let middle = (3.0 + t) / 7.0 - t;
    let high = t / after + 2.0 - t;
    let across = vec3f(low.x, middle.x, high.x);
    let down = vec3f(low.y, middle.y, high.y);
    let u = (texel.x + across) * to_uv.x;
    let v = (texel.y + down) * to_uv.y;
    let rise = slope.x * across;
    let rows = mat3x3f(
        shadow_row(map, layer, u, v.x, max(depth, 0.0), rise + slope.y * down.x),
        shadow_row(map, layer, u, v.y, max(depth, 0.0), rise + slope.y * down.y),
        shadow_row(map, layer, u, v.z, max(depth, 0.0), rise + slope.y * down.z),
    );
    return dot(vec3f(before.x, 7.0, after.x) * rows, vec3f(before.y, 7.0, after.y)) / 144.0;
}

// The receiver's plane, tilted if need be so that the light falls on its front. Shading normals can
// face a light that the triangle itself does not.
fn plane_facing(plane: vec3f, to_light: vec3f) -> vec3f {
    let facing = dot(plane, to_light);
    return plane + to_light * select(0.03 - facing, 0.0, facing > 0.002);
}

// The normal offset in texels, for a map that looks along `axis`.
fn normal_offset(plane: vec3f, axis: vec3f) -> vec3f {
    return plane * (0.35 + 1.45 * length(cross(plane, axis)));
}

// Returns an offset, in texels, that moves this pixel's filter to a random point of the penumbra. The penumbra's width
// follows from the sun's angular size and the distance to the blocker (Fernando, "Percentage-Closer Soft Shadows",
// 2005). Temporal antialiasing averages the points.
fn penumbra_offset(cascade: Cascade, index: u32, place: vec3f, slope: vec2f, pixel: vec2f) -> vec2f {
    const SUN_RADIUS = 0.00465;
    const WIDEST = 14.0;
    // In metres.
    const MOST_RISE = 0.07;

    let luck = fract((engine_dither(pixel) + engine_view.noise) * vec2f(1.0, 3.0));
    let way = vec2f(cos(2.0 * M_PI * luck.x), sin(2.0 * M_PI * luck.x));
    // Converts a difference in depth to the penumbra's radius in texels.
    let spread = SUN_RADIUS * cascade.texel_metres / cascade.slope_scale;
    let last = 1.0 / engine_lighting.cascade_texel - 1.0;
    var sum = vec2f(0.0);
    var offset = way * WIDEST * (0.6 + 0.4 * luck.y);
    for (var tap = 0; tap < 6; tap++) {
        let found = textureLoad(engine_cascade_maps, vec2i(clamp(place.xy + offset, vec2f(0.0), vec2f(last))), index, 0);
        let radius = (found - place.z - dot(slope, offset)) * spread;
        // Only a caster whose penumbra reaches this far counts.
        sum += vec2f(radius, 1.0) * f32(radius > 0.7 * length(offset) + 0.2);
        offset = vec2f(-offset.x - offset.y, offset.x - offset.y) * 0.43;
    }
    let moved = way.yx * vec2f(-1.0, 1.0) * sqrt(luck.y) * clamp(sum.x / max(sum.y, 1.0) - 1.0, 0.0, WIDEST);
    // Limit the offset. Followed far towards the light, the receiver's plane would pass through the wall or roof above
    // it.
    let rise = dot(slope, moved) * cascade.texel_metres * cascade.texel_metres / cascade.slope_scale;
    return moved * min(1.0, MOST_RISE / max(rise, 1e-6));
}

fn cascade_shadow(cascade: Cascade, index: u32, to_light: vec3f, at: Receiver, is_soft: bool) -> f32 {
    let plane = plane_facing(at.plane, to_light);
    let place = vec4f(at.position + normal_offset(plane, to_light) * cascade.texel_metres, 1.0) * cascade.to_map;
    let slope = -(vec4f(plane, 0.0) * cascade.to_map).xy * cascade.slope_scale / dot(plane, to_light);
    var offset = vec2f(0.0);
    if is_soft {
        offset = penumbra_offset(cascade, index, place, slope, at.pixel);
    }
    let depth = place.z * 1.000001 + max(dot(slope, offset), 0.0);
    return filtered_shadow(engine_cascade_maps, index, vec2f(engine_lighting.cascade_texel), place.xy + offset, depth, slope);
}

// Returns the cascade for a view depth, counted from the sun's first. Beyond the last, it returns the cascade count.
fn cascade_at(sun: EngineSun, depth: f32) -> u32 {
    if !has_feature(FEATURE_MORE_SUNS) {
        let ends = engine_lighting.first_ends;
        return u32(dot(vec4f(ends[0] < vec4f(depth)) + vec4f(ends[1] < vec4f(depth)), vec4f(1.0)));
    }
    var cascade = 0u;
    while cascade < sun.cascade_count && depth > engine_cascades[sun.first_cascade + cascade].end {
        cascade++;
    }
    return cascade;
}

fn has_soft_shadows() -> bool {
    return has_feature(FEATURE_SOFT_SHADOWS) && engine_lighting.has_soft_shadows == 1u;
}

fn sun_shadow(sun: EngineSun, at: Receiver, is_soft: bool) -> f32 {
    if !has_feature(FEATURE_SUN_SHADOWS) {
        return 1.0;
    }
    // The loop almost always runs once. It only saves a second copy of the filter in the shader.
    var shade = 0.0;
    var remaining = 1.0;
    for (var i = cascade_at(sun, at.depth); i < sun.cascade_count && remaining > 0.0; i++) {
        var cascade = engine_lighting.first_cascades[i];
        if has_feature(FEATURE_MORE_SUNS) {
            cascade = engine_cascades[sun.first_cascade + i];
        }
        let share = remaining * saturate((cascade.end - at.depth) / (cascade.end - cascade.fade));
        shade += share * (1.0 - cascade_shadow(cascade, sun.first_cascade + i, sun.to_light, at, is_soft));
        remaining -= share;
    }
    return 1.0 - shade;
}

// `offset` is from the lamp to the receiver. `face_view` in `lamps.rs` draws what this reads.
fn lamp_shadow(row: u32, offset: vec3f, receiver_plane: vec3f) -> f32 {
    let lamp = &engine_lamps[row];
    let size = f32((*lamp).shadow_size);
    // The focal length in texels.
    var focal = 0.5 * size - SHADOW_BORDER;
    var ahead: vec3f;
    var right: vec3f;
    var face = 0u;
    if lamp_is_narrow((*lamp).cos_outer) {
        focal *= inverseSqrt(max(1.0 / ((*lamp).cos_outer * (*lamp).cos_outer) - 1.0, 1e-6));
        ahead = (*lamp).direction;
        right = normalize(cross(ahead, select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), abs(ahead.y) > 0.75)));
    } else {
        // For a point light, use the cube face of the dominant axis.
        let extent = abs(offset);
        let is_x = extent.x >= max(extent.y, extent.z);
        let is_y = !is_x && extent.y >= extent.z;
        ahead = select(vec3f(0.0), sign(offset), vec3(is_x, is_y, !is_x && !is_y));
        right = vec3f(ahead.y - ahead.z, 0.0, ahead.x);
        face = select(select(4u, 2u, is_y), 0u, is_x) + u32(ahead.x + ahead.y + ahead.z < 0.0);
    }
    let axes = mat3x3f(right, cross(ahead, right), ahead);

    let plane = plane_facing(receiver_plane, normalize(-offset));
    let moved = offset + normal_offset(plane, ahead) * dot(offset, ahead) / focal;
    let place = moved * axes;
    // Stored depth is near / z, which is linear across the map for any plane.
    let near = min(0.02, 0.01 * (*lamp).range);
    let slope = (plane * axes).xy * near / (focal * min(dot(plane, moved), -1e-6));
    let tile = (*lamp).shadow_tiles[face];
    let within = clamp(place.xy / place.z * focal + 0.5 * size, vec2f(3.0), vec2f(size - 3.0));
    let to_uv = 1.0 / vec2f(textureDimensions(engine_shadow_atlas));
    return filtered_shadow(engine_shadow_atlas, 0u, to_uv, vec2f(vec2u(tile & 0xffffu, tile >> 16u)) + within, near / place.z * 1.00001, slope);
}
