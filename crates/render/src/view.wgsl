// A point of view. Positions in shaders are relative to its eye, which keeps them precise far
// from the origin.

const M_PI = 3.14159265359;
const NO_INDEX = 0xffffffffu;

struct EngineView {
    to_clip: mat4x4f,
    // The frustum planes, facing inwards.
    planes: array<vec4f, 6>,
    // In render space, as objects and lamps are.
    eye: vec3f,
    layers: u32,
    right: vec3f,
    // Half the view's width one metre ahead, or at any distance if the view is orthographic.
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
    // The inverse of `to_clip`.
    from_clip: mat4x4f,
    // Takes a point's previous position, measured from this frame's eye, to the previous frame's unjittered clip space.
    to_previous_clip: mat4x4f,
    // The pixels by which temporal antialiasing shifts this frame's picture.
    jitter: vec2f,
    // Transparent surfaces are clipped to this range of heights, measured from the eye.
    heights: vec2f,
    // Seconds since the previous frame.
    delta_time: f32,
    // Added to mip levels, so that an upscaled frame samples textures as sharply as a full-size one.
    mip_bias: f32,
    // A value from 0 to 1 that differs in each frame that TAA averages. It is 0 without TAA.
    noise: f32,
}

// `ViewMode`.
const VIEW_ALBEDO = 1u;
const VIEW_NORMAL = 2u;
const VIEW_CASCADES = 5u;
const VIEW_LIGHT_COUNTS = 7u;

@group(0) @binding(0) var<uniform> engine_view: EngineView;

// Converts viewport coordinates to an offset along the view's right and up axes, one metre ahead.
fn view_offset(uv: vec2f) -> vec2f {
    return (uv * 2.0 - 1.0) * vec2f(engine_view.half_width, -engine_view.half_height);
}

fn engine_pixel_to_clip(pixel: vec2f, stored_depth: f32) -> vec4f {
    return vec4f((pixel / engine_view.size * 2.0 - 1.0) * vec2f(1.0, -1.0), stored_depth, 1.0);
}

// Converts clip coordinates X, Y and W to viewport coordinates from 0 to 1.
fn engine_clip_to_uv(clip: vec3f) -> vec2f {
    return clip.xy / clip.z * vec2f(0.5, -0.5) + 0.5;
}

// Reconstructs the eye-relative position at a pixel from its stored depth.
fn engine_position_at(pixel: vec2f, stored_depth: f32) -> vec3f {
    let position = engine_view.from_clip * engine_pixel_to_clip(pixel, stored_depth);
    return position.xyz / position.w;
}

// Converts stored depth to metres along the forward axis. With no far plane, the background gives a very large value.
fn engine_linear_depth(stored_depth: f32) -> f32 {
    let curve = engine_view.depth_curve;
    return select(curve.x / max(stored_depth - curve.y, 1e-20), (stored_depth - curve.y) / curve.x, engine_view.orthographic == 1u);
}

// Linear depth, clamped to fit a half float. The background gives the maximum, 65000.
fn engine_metres(stored_depth: f32) -> f32 {
    return select(min(engine_linear_depth(stored_depth), 65000.0), 65000.0, stored_depth <= 0.0);
}

fn engine_to_eye(position: vec3f) -> vec3f {
    return select(normalize(-position), -engine_view.forward, engine_view.orthographic == 1u);
}

// Returns a pixel's motion vector, in pixels. `previous` is its point's clip X, Y and W in the previous frame.
fn engine_motion(pixel: vec2f, previous: vec3f) -> vec2f {
    return engine_clip_to_uv(vec3f(previous.xy, max(previous.z, 1e-9))) * engine_view.size - (pixel - engine_view.jitter);
}

// Interleaved gradient noise (Jimenez, 2014), from 0 to 1.
fn engine_dither(pixel: vec2f) -> f32 {
    return fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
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
