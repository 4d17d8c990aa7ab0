// The selection is drawn flat into a mask, and the pixels just outside that mask are coloured.

struct View {
    to_clip: mat4x4f,
    eye: vec3f,
    // In pixels.
    width: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var mask: texture_2d<f32>;

// `x`, `y` and `z` are the rows of the object's matrix.
@vertex
fn place(@location(0) position: vec3f, @location(1) x: vec4f, @location(2) y: vec4f, @location(3) z: vec4f) -> @builtin(position) vec4f {
    let turned = vec3f(dot(x.xyz, position), dot(y.xyz, position), dot(z.xyz, position));
    return view.to_clip * vec4f(turned + (vec3f(x.w, y.w, z.w) - view.eye), 1.0);
}

@fragment
fn cover() -> @location(0) vec4f {
    return vec4f(1.0);
}

@vertex
fn fill_screen(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn covered(at: vec2f) -> f32 {
    return textureLoad(mask, vec2u(clamp(at, vec2f(0.0), vec2f(textureDimensions(mask)) - 1.0)), 0).r;
}

@fragment
fn rim(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var near = 0.0;
    for (var step = 0.0; step < 12.0; step += 1.0) {
        let angle = step * radians(30.0);
        near += covered(pixel.xy + view.width * vec2f(cos(angle), sin(angle)));
    }
    return vec4f(1.0, 0.36, 0.04, saturate(near / 2.5) * (1.0 - covered(pixel.xy)));
}
