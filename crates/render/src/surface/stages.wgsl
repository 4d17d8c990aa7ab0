// The vertex stage of the surface shader, and the fragment stages that need no lighting.

// Whether fragments can be discarded. If not, the GPU can use the early depth test.
override ENGINE_MASKED: bool = false;
// Whether the pipeline draws lines or points, which have no plane or sides.
override ENGINE_WIRE: bool = false;
// Whether the output alpha can matter.
override ENGINE_BLENDED: bool = true;
override ENGINE_POSED: bool = false;
// Whether it writes motion vectors.
override ENGINE_MOTION: bool = false;
// Whether its instances may be cross-fading between two levels of detail.
override ENGINE_FADES: bool = false;
override ENGINE_PHONG: bool = false;
// For an unlit material, and for lines and points with no normals.
override ENGINE_UNLIT: bool = false;

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    // From the eye.
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat) material: u32,
    @location(6) @interpolate(flat) parameter_row: u32,
    // The coordinates of the eight maps, two to a lane.
    @location(7) maps_01: vec4f,
    @location(8) maps_23: vec4f,
    @location(9) maps_45: vec4f,
    @location(12) maps_67: vec4f,
    // For terrain alone.
    @location(10) sample: vec3f,
    // A hash salt that gives each scattered cut-out a different pattern. For terrain it is the patch's row.
    @location(11) @interpolate(flat) salt: u32,
    // The vertex's position in the previous frame. `place_vertex` sets it relative to the eye, and `project_vertex`
    // turns it into clip X, Y and W.
    @location(13) previous: vec3f,
    // X and Y are the `fade` of `EngineInstance`. Z is the lowest product of vertex and map alpha that passes the alpha
    // test in depth-only passes, negated if the map's mipmaps hold coverage.
    @location(14) @interpolate(flat) mask: vec3f,
}

fn project_vertex(index: u32, instance: vec2u) -> Varyings {
    var out = place_vertex(index, instance);
    out.clip = engine_view.to_clip * vec4f(out.position, 1.0);
    out.previous = select(vec3f(0.0), (engine_view.to_previous_clip * vec4f(out.previous, 1.0)).xyw, ENGINE_MOTION);
    let cutoff = max(engine_materials[out.material].alpha_cutoff, 0.0) / max(engine_materials[out.material].color.a, 1e-6);
    out.mask.z = select(cutoff, -cutoff, material_has(out.material, MATERIAL_CUTOUT));
    out.parameter_row = engine_materials[out.material].parameter_row;
    out.maps_01 = vec4f(map_uv(out.material, 0u, out.uvs), map_uv(out.material, 1u, out.uvs));
    out.maps_23 = vec4f(map_uv(out.material, 2u, out.uvs), map_uv(out.material, 3u, out.uvs));
    out.maps_45 = vec4f(map_uv(out.material, 4u, out.uvs), map_uv(out.material, 5u, out.uvs));
    out.maps_67 = vec4f(map_uv(out.material, 6u, out.uvs), map_uv(out.material, 7u, out.uvs));
    return out;
}

@vertex
fn vertex_solid(@builtin(vertex_index) index: u32, @location(0) instance: vec2u) -> Varyings {
    return project_vertex(index, instance);
}

// Six invocations draw a triangle's three edges as lines. That needs no optional GPU feature, but
// lines are not culled or biased by the hardware, so that is done here.
@vertex
fn vertex_wire(@builtin(vertex_index) index: u32, @location(0) instance: vec2u) -> Varyings {
    let first = index / 6u * 3u;
    var corners = array(
        project_vertex(corner_vertex(first), instance),
        project_vertex(corner_vertex(first + 1u), instance),
        project_vertex(corner_vertex(first + 2u), instance),
    );
    var out = corners[(index % 6u + 1u) / 2u % 3u];
    let a = corners[0].clip;
    let ab = corners[1].clip - a;
    let ac = corners[2].clip - a;

    // In homogeneous coordinates this is right even for corners behind the eye.
    let area = dot(a.xyw, cross(ab.xyw, ac.xyw));
    let is_front = ((area > 0.0) != material_has(out.material, MATERIAL_CLOCKWISE)) != instance_is_mirrored(instance);
    if area == 0.0 || material_has(out.material, select(MATERIAL_CULL_BACK, MATERIAL_CULL_FRONT, is_front)) {
        out.clip = vec4f(2.0, 2.0, 2.0, 1.0);
        return out;
    }
    out.normal *= select(-1.0, 1.0, is_front);

    // A line's pixels lie up to a pixel off the edge, where the solid triangle has another depth.
    // Lifting the line by that much lets wireframe over solid work with no bias to set.
    let gradient = (a.z * cross(ab.xyw, ac.xyw) + ab.z * cross(ac.xyw, a.xyw) + ac.z * cross(a.xyw, ab.xyw)).xy / area;
    let per_pixel = abs(gradient) * 2.0 / engine_view.size;
    let slope = max(per_pixel.x, per_pixel.y) * abs(out.clip.w);
    let depth = abs(out.clip.z);
    let bias = engine_materials[out.material].depth_bias;
    let asked = bias.x * 1.2e-7 * depth + bias.y * slope;
    let limit = select(abs(asked), bias.z * abs(out.clip.w), bias.z > 0.0);
    out.clip.z += min(slope, 0.05 * depth) + 1e-6 * depth - clamp(asked, -limit, limit);
    return out;
}

// The pixel's position from the eye. Unlike `Point.position`, it is precise anywhere in the world.
var<private> engine_from_eye: vec3f;
var<private> engine_pixel: vec2f;

// Where the pixel is in the camera's picture, from 0 to 1.
fn picture_uv() -> vec2f {
    return engine_pixel / engine_view.size;
}

struct Evaluated {
    point: Point,
    surface: Surface,
    // One bit for each sample that is kept.
    samples: u32,
}

fn evaluate_material(in: Varyings, is_front: bool) -> Evaluated {
    var point: Point;
    complete_point(in, &point);
    let side = select(-1.0, 1.0, is_front || ENGINE_WIRE);
    point.side = side;
    point.normal *= side;
    point.tangent *= side;
    point.bitangent *= side;
    point.position = engine_view.origin + (engine_view.eye + in.position);
    engine_from_eye = in.position;
    point.uv = in.uvs.xy;
    point.uv2 = in.uvs.zw;
    point.color = in.color;
    point.to_eye = engine_to_eye(in.position);
    engine_pixel = in.clip.xy;

    let uvs = array(in.maps_01.xy, in.maps_01.zw, in.maps_23.xy, in.maps_23.zw, in.maps_45.xy, in.maps_45.zw, in.maps_67.xy, in.maps_67.zw);
    let out = material_surface(in.material, point, uvs, in.parameter_row);
    var samples = NO_INDEX;
    if ENGINE_MASKED {
        samples = kept_samples(out.alpha, in.material, uvs[0], select(in.salt, 0u, ENGINE_TERRAIN));
        if samples == 0u {
            discard;
        }
    }
    if ENGINE_FADES && !engine_is_faded_in(in.clip.xy, in.mask.xy) {
        discard;
    }
    return Evaluated(point, out, samples);
}

// Returns the triangle's geometric normal, facing the eye and not normalised. Shadow maps hold this plane. Dividing by
// the depth keeps the cross product within a float's range at any scale.
fn engine_triangle_normal(in: Varyings) -> vec3f {
    return cross(dpdy(in.position) * in.clip.w, dpdx(in.position) * in.clip.w);
}

struct EngineGBufferOutput {
    @location(0) surface: vec4u,
    @location(1) emissive: vec4f,
    @location(2) motion: vec2f,
}

@fragment
fn fragment_gbuffer(in: Varyings, @builtin(front_facing) is_front: bool) -> EngineGBufferOutput {
    let plane = engine_triangle_normal(in);
    var at = evaluate_material(in, is_front).surface;
    var kind = select(GBUFFER_PBR, GBUFFER_PHONG, ENGINE_PHONG);
    if ENGINE_UNLIT {
        kind = GBUFFER_UNLIT;
        at.color = (at.color + at.emissive) * engine_view.exposure;
        at.emissive = vec3f(0.0);
    }
    // A clearcoat does not fit in the G-buffer. Its pixels are left to the forward pass.
    var packed = select(pack_gbuffer(kind, at, in.material, plane), vec4u(0u), ENGINE_CLEARCOAT);
    packed.y |= select(0u, GBUFFER_BENDS, ENGINE_POSED && at.translucency == 0.0);
    let emissive = min(at.emissive * engine_view.exposure, vec3f(65000.0));
    return EngineGBufferOutput(packed, vec4f(emissive, 0.0), engine_motion(in.clip.xy, in.previous));
}

@fragment
fn fragment_data(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let at = evaluate_material(in, is_front);
    switch engine_view.mode {
        case VIEW_ALBEDO: { return vec4f(at.surface.color, 1.0); }
        case VIEW_NORMAL: { return vec4f(at.surface.normal, 1.0); }
        default: { return vec4f(vec3f(dot(in.position, engine_view.forward)), 1.0); }
    }
}

@fragment
fn fragment_mask(in: Varyings) {
    _ = evaluate_material(in, true);
}

// The shadow pass of a cut-out mesh that has a colour map, and no custom shader that could change its alpha.
@fragment
fn fragment_shadow(in: Varyings) {
    if !engine_casts_shadow(in.maps_01.xy, in.mask.z / max(in.color.a, 1e-6), in.salt) {
        discard;
    }
}

// A camera's depth prepass of the same kind of mesh.
@fragment
fn fragment_leaf(in: Varyings) {
    let is_kept = engine_keeps_leaf(in.maps_01.xy, in.mask.z / max(in.color.a, 1e-6), in.salt);
    if !is_kept || (ENGINE_FADES && !engine_is_faded_in(in.clip.xy, in.mask.xy)) {
        discard;
    }
}

@fragment
fn fragment_samples(in: Varyings) -> @builtin(sample_mask) u32 {
    return evaluate_material(in, true).samples;
}
