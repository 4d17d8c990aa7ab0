// Looking up shadows, with no bias for anyone to tune.
//
// Each tap compares against the depth that the receiver's own plane has at that tap, so a wide
// filter needs no more room than a single tap. What remains is the one texel that a tap blends
// over, and moving the point out along its normal by that much covers it.

struct Cascade {
    // From the eye's space to (u, v, depth).
    to_map: mat3x4f,
    // The depth from the camera at which it ends, and at which it starts to fade into the next.
    end: f32,
    fade: f32,
    texel_metres: f32,
}

@group(LIGHTING_GROUP) @binding(11) var<storage> engine_cascades: array<Cascade>;
@group(LIGHTING_GROUP) @binding(12) var engine_cascade_maps: texture_depth_2d_array;
@group(LIGHTING_GROUP) @binding(13) var engine_shadow_atlas: texture_depth_2d_array;
@group(LIGHTING_GROUP) @binding(14) var engine_comparison: sampler_comparison;

// Texels at a tile's edge that only the filter reaches.
const SHADOW_BORDER = 6.0;

// A tent 5 texels wide from 9 bilinear taps (Castaño, "Shadow Mapping Summary", 2013). `texel` is
// in texels, and `slope` is the receiver's change in depth for each.
fn filtered_shadow(map: texture_depth_2d_array, layer: u32, texel: vec2f, depth: f32, slope: vec2f) -> f32 {
    let nearest = floor(texel + 0.5);
    let t = texel + 0.5 - nearest;
    var weights = array(4.0 - 3.0 * t, vec2f(7.0), 1.0 + 3.0 * t);
    var offsets = array((3.0 - 2.0 * t) / weights[0] - 2.0, (3.0 + t) / 7.0, t / weights[2] + 2.0);
    let to_uv = 1.0 / vec2f(textureDimensions(map));
    var lit = 0.0;
    for (var y = 0; y < 3; y++) {
        for (var x = 0; x < 3; x++) {
            let tap = nearest - 0.5 + vec2f(offsets[x].x, offsets[y].y);
            // Away from the light the plane is not followed: it may run into a wall standing on it.
            let expected = max(depth, 0.0) + max(dot(slope, tap - texel), 0.0);
            lit += weights[x].x * weights[y].y * textureSampleCompareLevel(map, engine_comparison, tap * to_uv, layer, expected);
        }
    }
    return lit / 144.0;
}

// The receiver's plane, tilted if need be so that the light falls on its front. Shading normals can
// face a light that the triangle itself does not.
fn plane_facing(plane: vec3f, to_light: vec3f) -> vec3f {
    let facing = dot(plane, to_light);
    return plane + to_light * select(0.03 - facing, 0.0, facing > 0.002);
}

// In texels, for a map that looks along `axis`.
fn normal_offset(plane: vec3f, axis: vec3f) -> vec3f {
    return plane * (0.35 + 1.45 * length(cross(plane, axis)));
}

fn cascade_shadow(index: u32, to_light: vec3f, at: Receiver) -> f32 {
    let cascade = engine_cascades[index];
    let plane = plane_facing(at.plane, to_light);
    let place = vec4f(at.position + normal_offset(plane, to_light) * cascade.texel_metres, 1.0) * cascade.to_map;
    // The rows are at right angles, so the plane's normal in map space is its normal along each,
    // divided by that row's scale twice.
    let rows = mat3x3f(cascade.to_map[0].xyz, cascade.to_map[1].xyz, cascade.to_map[2].xyz);
    let along = (plane * rows) / vec3f(dot(rows[0], rows[0]), dot(rows[1], rows[1]), dot(rows[2], rows[2]));
    let size = vec2f(textureDimensions(engine_cascade_maps));
    return filtered_shadow(engine_cascade_maps, index, place.xy * size, place.z * 1.000001, -along.xy / along.z / size);
}

// Counted from the sun's first; its count if the point is beyond them all.
fn cascade_at(sun: EngineSun, depth: f32) -> u32 {
    var cascade = 0u;
    while cascade < sun.cascade_count && depth > engine_cascades[sun.first_cascade + cascade].end {
        cascade++;
    }
    return cascade;
}

fn sun_shadow(sun: EngineSun, at: Receiver) -> f32 {
    if !has_feature(FEATURE_SUN_SHADOWS) {
        return 1.0;
    }
    // Almost always one turn: the loop only saves a second copy of the filter in the shader.
    var shade = 0.0;
    var remaining = 1.0;
    for (var i = cascade_at(sun, at.depth); i < sun.cascade_count && remaining > 0.0; i++) {
        let cascade = &engine_cascades[sun.first_cascade + i];
        let share = remaining * saturate(((*cascade).end - at.depth) / ((*cascade).end - (*cascade).fade));
        shade += share * (1.0 - cascade_shadow(sun.first_cascade + i, sun.to_light, at));
        remaining -= share;
    }
    return 1.0 - shade;
}

// `offset` is from the lamp to the receiver. `face_view` in `lamps.rs` draws what this reads.
fn lamp_shadow(row: u32, offset: vec3f, receiver_plane: vec3f) -> f32 {
    let lamp = &engine_lamps[row];
    let size = f32((*lamp).shadow_size);
    let is_narrow = lamp_is_narrow((*lamp).cos_outer);
    let widest = select(1.0, sqrt(max(1.0 / ((*lamp).cos_outer * (*lamp).cos_outer) - 1.0, 1e-6)), is_narrow);
    // Texels from the tile's middle for each metre off the axis, one metre ahead.
    let focal = (0.5 * size - SHADOW_BORDER) / widest;

    let extent = abs(offset);
    let axis = select(select(2u, 1u, extent.y >= extent.z), 0u, all(extent.xx >= extent.yz));
    let ahead = select(sign(offset) * vec3f(vec3u(axis) == vec3u(0u, 1u, 2u)), (*lamp).direction, is_narrow);
    let face = select(2u * axis + u32(offset[axis] < 0.0), 0u, is_narrow);
    let right = normalize(cross(ahead, select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), abs(ahead.y) > 0.75)));
    let axes = mat3x3f(right, cross(ahead, right), ahead);

    let plane = plane_facing(receiver_plane, normalize(-offset));
    let moved = offset + normal_offset(plane, ahead) * dot(offset, ahead) / focal;
    let place = moved * axes;
    // Stored depth is near / z, which is linear across the map for any plane.
    let near = min(0.02, 0.01 * (*lamp).range);
    let slope = (plane * axes).xy * near / (focal * min(dot(plane, moved), -1e-6));
    let tile = (*lamp).shadow_tiles[face];
    let within = clamp(place.xy / place.z * focal + 0.5 * size, vec2f(3.0), vec2f(size - 3.0));
    return filtered_shadow(engine_shadow_atlas, 0u, vec2f(vec2u(tile & 0xffffu, tile >> 16u)) + within, near / place.z * 1.00001, slope);
}
