// The shelter map: the highest object over each point around the camera. `lighting/weather.wgsl` reads it.

// The eye's position in the map's texels.
@group(0) @binding(2) var<uniform> eye_in_shelter: vec2f;
@group(0) @binding(6) var tables: texture_storage_2d<rgba16float, write>;

const SHELTER_CELL = 0.25;
const FIRST_ROW = 256u;
// Metres above and below the eye.
const REACH = 200.0;

@compute @workgroup_size(8, 8)
fn trace_shelter(@builtin(global_invocation_id) texel: vec3u) {
    let at = (vec2f(texel.xy) + 0.5 - eye_in_shelter) * SHELTER_CELL;
    let hit = trace_objects(engine_view.eye + vec3f(at.x, REACH, at.y), vec3f(0.0, -1.0, 0.0), 2.0 * REACH, false, 0u);
    textureStore(tables, texel.xy + vec2u(0u, FIRST_ROW), vec4f(select(REACH - hit.distance, -6e4, hit.body == NO_INDEX)));
}
