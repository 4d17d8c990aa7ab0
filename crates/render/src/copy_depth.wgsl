// See `Depth::copied`.

@group(0) @binding(0) var depth_buffer: texture_depth_2d;
@group(0) @binding(1) var depth_samples: texture_depth_multisampled_2d;
@group(0) @binding(2) var depths_out: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn copy_depth(@builtin(global_invocation_id) pixel: vec3u) {
    if all(pixel.xy < textureDimensions(depths_out)) {
        textureStore(depths_out, pixel.xy, vec4f(textureLoad(depth_buffer, pixel.xy, 0)));
    }
}

@compute @workgroup_size(8, 8)
fn copy_depth_samples(@builtin(global_invocation_id) pixel: vec3u) {
    if all(pixel.xy < textureDimensions(depths_out)) {
        textureStore(depths_out, pixel.xy, vec4f(textureLoad(depth_samples, pixel.xy, 0)));
    }
}
