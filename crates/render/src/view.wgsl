// A point of view. Positions in shaders are relative to its eye, which keeps them precise far
// from the origin.

const M_PI = 3.14159265359;
const NO_INDEX = 0xffffffffu;

struct EngineView {
    to_clip: mat4x4f,
    // Facing inwards.
    planes: array<vec4f, 6>,
    // In render space, as objects and lamps are.
    eye: vec3f,
    layers: u32,
    right: vec3f,
    // Of the view one metre ahead, or at any distance if it is orthographic.
    half_width: f32,
    up: vec3f,
    half_height: f32,
    forward: vec3f,
    orthographic: u32,
    // In pixels.
    size: vec2f,
    // Stored depth is x / metres + y in perspective, and x * metres + y otherwise.
    depth_curve: vec2f,
    time: f32,
    exposure: f32,
    mode: u32,
    casters_only: u32,
    // The origin of render space in the world, rounded. Only a material's own shader needs it.
    origin: vec3f,
    near: f32,
}

// `ViewMode`.
const VIEW_ALBEDO = 1u;
const VIEW_NORMAL = 2u;
const VIEW_CASCADES = 5u;
const VIEW_LIGHT_COUNTS = 7u;

@group(0) @binding(0) var<uniform> engine_view: EngineView;

// How far across and up the view a place in the viewport is, one metre ahead.
fn view_offset(uv: vec2f) -> vec2f {
    return (uv * 2.0 - 1.0) * vec2f(engine_view.half_width, -engine_view.half_height);
}

// An object's matrix by columns, with its translation in the spare lanes.
struct ObjectMatrix {
    x: vec4f,
    y: vec4f,
    z: vec4f,
}

fn object_axes(matrix: ObjectMatrix) -> mat3x3f {
    return mat3x3f(matrix.x.xyz, matrix.y.xyz, matrix.z.xyz);
}

fn object_origin(matrix: ObjectMatrix) -> vec3f {
    return vec3f(matrix.x.w, matrix.y.w, matrix.z.w);
}
