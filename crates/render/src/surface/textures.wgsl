// A material's eight texture slots.

@group(2) @binding(0) var engine_map_0: texture_2d<f32>;
@group(2) @binding(1) var engine_sampler_0: sampler;
@group(2) @binding(2) var engine_map_1: texture_2d<f32>;
@group(2) @binding(3) var engine_sampler_1: sampler;
@group(2) @binding(4) var engine_map_2: texture_2d<f32>;
@group(2) @binding(5) var engine_sampler_2: sampler;
@group(2) @binding(6) var engine_map_3: texture_2d<f32>;
@group(2) @binding(7) var engine_sampler_3: sampler;
@group(2) @binding(8) var engine_map_4: texture_2d<f32>;
@group(2) @binding(9) var engine_sampler_4: sampler;
@group(2) @binding(10) var engine_map_5: texture_2d<f32>;
@group(2) @binding(11) var engine_sampler_5: sampler;
@group(2) @binding(12) var engine_map_6: texture_2d<f32>;
@group(2) @binding(13) var engine_sampler_6: sampler;
@group(2) @binding(14) var engine_map_7: texture_2d<f32>;
@group(2) @binding(15) var engine_sampler_7: sampler;
