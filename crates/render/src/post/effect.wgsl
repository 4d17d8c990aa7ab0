// What a post effect's shader is given. docs/post-effects.md describes it.

@group(0) @binding(1) var<uniform> engine_parameters: array<array<vec4f, 16>, 1>;
@group(0) @binding(2) var engine_source: texture_2d<f32>;
@group(0) @binding(3) var engine_linear: sampler;
// In metres.
@group(0) @binding(4) var engine_depth: texture_2d<f32>;
@group(0) @binding(5) var engine_output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(6) var<uniform> engine_is_overlay: u32;

fn picture(uv: vec2f) -> vec3f {
    return textureSampleLevel(engine_source, engine_linear, uv, 0.0).rgb;
}

fn picture_size() -> vec2f {
    return vec2f(textureDimensions(engine_output));
}

fn scene_depth(uv: vec2f) -> f32 {
    let size = vec2f(textureDimensions(engine_depth));
    return textureLoad(engine_depth, vec2u(clamp(uv * size, vec2f(0.0), size - 1.0)), 0).r;
}

fn time() -> f32 {
    return engine_view.time;
}

@compute @workgroup_size(8, 8)
fn post_effect(@builtin(global_invocation_id) texel: vec3u) {
    if all(texel.xy < textureDimensions(engine_output)) {
        let uv = (vec2f(texel.xy) + 0.5) / picture_size();
        load_parameters(0u);
        let color: vec3f = effect(uv);
        let before = textureSampleLevel(engine_source, engine_linear, uv, 0.0);
        // An overlay camera's effect changes only the pixels that the overlay covers.
        let share = select(1.0, saturate(before.a), engine_is_overlay == 1u);
        textureStore(engine_output, texel.xy, vec4f(before.rgb * (1.0 - share) + clamp(color, vec3f(0.0), vec3f(65000.0)) * share, before.a));
    }
}
