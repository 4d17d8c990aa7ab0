// Built-in surfaces have other textures in these slots, so their shaders leave this file out.
fn clearcoat_maps(material: u32, point: Point, uvs: array<vec2f, 8>, base: ptr<function, Surface>) {
    if (ENGINE_MAPS & 32u) != 0u {
        (*base).clearcoat *= textureSampleBias(engine_map_5, engine_sampler_5, uvs[5], engine_view.mip_bias).r;
    }
    if (ENGINE_MAPS & 64u) != 0u {
        (*base).clearcoat_roughness *= textureSampleBias(engine_map_6, engine_sampler_6, uvs[6], engine_view.mip_bias).g;
    }
    if (ENGINE_MAPS & 128u) != 0u {
        let stored = textureSampleBias(engine_map_7, engine_sampler_7, uvs[7], engine_view.mip_bias).xyz;
        (*base).clearcoat_normal = mapped_normal(material, point, 7u, stored, engine_materials[material].clearcoat.z);
    }
}
