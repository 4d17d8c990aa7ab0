// Copies of what a camera has drawn, for users' shaders.

@group(0) @binding(2) var depth: texture_depth_2d;
@group(0) @binding(3) var depth_samples: texture_depth_multisampled_2d;
@group(0) @binding(4) var metres: texture_storage_2d<r32float, write>;
@group(0) @binding(5) var linear_depth: texture_2d<f32>;

// What stands for the depth of the background. It fits a half float.
const FARTHEST = 65000.0;

fn store_metres(texel: vec3u, stored: f32) {
    if all(texel.xy < textureDimensions(metres)) {
        textureStore(metres, texel.xy, vec4f(select(engine_linear_depth(stored), FARTHEST, stored == 0.0)));
    }
}

@compute @workgroup_size(8, 8)
fn linearize_depth(@builtin(global_invocation_id) texel: vec3u) {
    store_metres(texel, textureLoad(depth, min(texel.xy, textureDimensions(depth) - 1u), 0));
}

@compute @workgroup_size(8, 8)
fn linearize_depth_samples(@builtin(global_invocation_id) texel: vec3u) {
    store_metres(texel, textureLoad(depth_samples, min(texel.xy, textureDimensions(depth_samples) - 1u), 0));
}

@compute @workgroup_size(8, 8)
fn copy_behind(@builtin(global_invocation_id) texel: vec3u) {
    let pixel = min(texel.xy, textureDimensions(source) - 1u);
    store_output(texel, vec4f(textureLoad(source, pixel, 0).rgb, min(textureLoad(linear_depth, pixel, 0).r, FARTHEST)));
}
