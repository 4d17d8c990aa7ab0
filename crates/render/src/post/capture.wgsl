// Copies of what a camera has drawn, for users' shaders.

@group(0) @binding(2) var depth: texture_depth_2d;
@group(0) @binding(3) var depth_samples: texture_depth_multisampled_2d;
@group(0) @binding(4) var metres: texture_storage_2d<r32float, write>;
@group(0) @binding(5) var linear_depth: texture_2d<f32>;
@group(0) @binding(6) var history_surface: texture_2d<u32>;

fn store_metres(texel: vec3u, value: f32) {
    if all(texel.xy < textureDimensions(metres)) {
        textureStore(metres, texel.xy, vec4f(value));
    }
}

@compute @workgroup_size(8, 8)
fn linearize_depth(@builtin(global_invocation_id) texel: vec3u) {
    store_metres(texel, engine_metres(textureLoad(depth, min(texel.xy, textureDimensions(depth) - 1u), 0)));
}

@compute @workgroup_size(8, 8)
fn linearize_depth_samples(@builtin(global_invocation_id) texel: vec3u) {
    store_metres(texel, engine_metres(textureLoad(depth_samples, min(texel.xy, textureDimensions(depth_samples) - 1u), 0)));
}

@compute @workgroup_size(8, 8)
fn copy_steady_depth(@builtin(global_invocation_id) texel: vec3u) {
    store_metres(texel, bitcast<f32>(textureLoad(history_surface, min(texel.xy, textureDimensions(history_surface) - 1u), 0).x));
}

@compute @workgroup_size(8, 8)
fn copy_behind(@builtin(global_invocation_id) texel: vec3u) {
    let pixel = min(texel.xy, textureDimensions(source) - 1u);
    store_output(texel, vec4f(textureLoad(source, pixel, 0).rgb, textureLoad(linear_depth, pixel, 0).r));
}
