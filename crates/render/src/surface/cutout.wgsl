// The pixel coverage of a masked material.
//
// Testing a mipmap's alpha against a fixed cutoff makes leaves thin out or thicken with distance. So a cut-out's
// mipmaps hold the fraction of texels that pass, and that fraction of samples is kept. A hash that is anchored to the
// texture does the rounding (Wyman and McGuire, "Hashed Alpha Testing", 2017).

override ENGINE_SAMPLES: u32 = 1u;

// Returns the mask of samples to keep. `uv` is the colour map's coordinate.
fn kept_samples(alpha: f32, material: u32, uv: vec2f, salt: u32) -> u32 {
    let cutoff = engine_materials[material].alpha_cutoff;
    let every = (1u << ENGINE_SAMPLES) - 1u;
    if (ENGINE_MAPS & 1u) == 0u {
        return select(0u, every, alpha >= cutoff);
    }
    let texel = uv * vec2f(textureDimensions(engine_map_0));
    let steps = vec2f(length(dpdx(texel)), length(dpdy(texel))) * exp2(engine_view.mip_bias);
    let edge = fwidth(engine_opacity.x) * engine_opacity.y;
    // Use a plain alpha test unless alpha comes straight from coverage mipmaps. A custom shader may have changed it.
    if !material_has(material, MATERIAL_CUTOUT) || alpha != engine_opacity.x * engine_opacity.y || engine_opacity.y < cutoff {
        return select(0u, every, alpha >= cutoff);
    }
    let sharp = select(step(cutoff, alpha), saturate((alpha - cutoff) / edge + 0.5), edge > 1e-5);
    // A lower bound on how much of the sample came from mipmaps. Anisotropic filtering reads finer levels.
    let longer = max(steps.x, steps.y);
    let far = saturate(log2(max(min(steps.x, steps.y), longer / 8.0)));
    let bits = engine_cutout_hash(texel, floor(log2(max(longer, 1.0))), salt);
    let count = min(u32(mix(sharp, engine_opacity.x, far) * f32(ENGINE_SAMPLES) + engine_cutout_rounding(bits, far)), ENGINE_SAMPLES);
    // The run starts at a random sample, so that overlapping leaves fill each other's gaps.
    let run = ((1u << count) - 1u) << ((bits >> 6u) % ENGINE_SAMPLES);
    return (run | (run >> ENGINE_SAMPLES)) & every;
}

// The single-sample alpha test, for a material whose shader does not change alpha. It does not read the material table.
// `cutoff` is the lowest map alpha that passes, negated if the map's mipmaps hold coverage.
fn engine_keeps_leaf(uv: vec2f, cutoff: f32, salt: u32) -> bool {
    let alpha = textureSampleBias(engine_map_0, engine_sampler_0, uv, engine_view.mip_bias).a;
    let texel = uv * vec2f(textureDimensions(engine_map_0));
    let squares = vec2f(dot(dpdx(texel), dpdx(texel)), dot(dpdy(texel), dpdy(texel)));
    let longer = max(squares.x, squares.y);
    let levels = 0.5 * log2(vec2f(max(min(squares.x, squares.y), longer / 64.0), longer)) + engine_view.mip_bias;
    if levels.x <= 0.0 || cutoff >= 0.0 || cutoff < -1.0 {
        return alpha >= abs(cutoff);
    }
    let far = saturate(levels.x);
    return mix(step(-cutoff, alpha), alpha, far) + engine_cutout_rounding(engine_cutout_hash(texel, floor(levels.y), salt), far) >= 1.0;
}

// The alpha test for shadow maps. One bilinear tap is enough, as shadows are filtered later and leaves overlap deeply.
fn engine_casts_shadow(uv: vec2f, cutoff: f32, salt: u32) -> bool {
    let texel = uv * vec2f(textureDimensions(engine_map_0));
    let level = floor(0.5 * log2(max(abs(determinant(mat2x2f(dpdx(texel), dpdy(texel)))), 1.0)) + 0.5);
    let alpha = textureSampleLevel(engine_map_0, engine_sampler_0, uv, level).a;
    if level == 0.0 || cutoff >= 0.0 || cutoff < -1.0 {
        return alpha >= abs(cutoff);
    }
    return alpha + engine_cutout_rounding(engine_cutout_hash(texel, level, salt), 1.0) >= 1.0;
}
