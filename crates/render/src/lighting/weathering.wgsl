// What rain, snow and nearby water do to a surface.

// How much water a surface soaks up.
fn porosity(at: Surface, is_phong: bool) -> f32 {
    return select(at.roughness * (1.0 - at.metallic), 1.0, is_phong);
}

// The light that ripples focus on a bed, around a mean of 1. Where the crests of several warped waves cross, it is brightest.
fn caustics(place: vec2f) -> f32 {
    // The waves repeat within `ENGINE_CLOUD_PERIOD`.
    var at = fract(place / 12.0) * (2.0 * M_PI);
    var sum = 0.0;
    for (var wave = 1.0; wave < 4.0; wave += 1.0) {
        let time = engine_view.time * (0.5 + 0.2 * wave);
        let bent = at * (7.0 + 3.0 * wave) + 1.3 * sin(at.yx * (5.0 + 4.0 * wave) + time) + 0.9 * sin((at.x + at.y) * vec2f(3.0, 8.0) - time);
        sum += exp(-7.0 * abs(sin(bent.x) + sin(bent.y)));
        at = vec2f(at.y + at.x * f32(wave == 1.0), -at.x) + wave;
    }
    return 0.52 + sum;
}

// For a point near rippled water, returns the caustics factor on sunlight under the water, and the wetness of the bank.
fn near_water(position: vec3f) -> vec2f {
    var found = vec2f(1.0, 0.0);
    for (var i = 0u; i < 8u; i++) {
        if !has_feature(FEATURE_WATER) || i >= engine_lighting.water_count {
            break;
        }
        let body = engine_lighting.waters[i];
        let at = body.eye + into_water(body) * position;
        if at.y < 0.6 * body.ripples + body.surge && at.y > -min(body.depth, 12.0) && all(abs(at.xz) <= body.half_size) && engine_dry_share(position, vec3f(0.0)) == 0.0 {
            let focus = smoothstep(0.0, 0.5, -at.y) * exp(0.25 * at.y) * saturate(5.0 * body.ripples) / (1.0 + 4e-4 * dot(position, position));
            let wet = saturate(2.0 - (at.y - body.surge) / (0.3 * body.ripples + 1e-6)) * saturate(1.0 + at.y) * saturate(10.0 * body.ripples);
            found = vec2f(1.0, wet);
            if focus > 1e-3 {
                found.x = mix(1.0, caustics(position.xz + engine_lighting.weather.on_ground - 1.3 * at.y * engine_lighting.first_sun.to_light.xz), focus);
            }
        }
    }
    return found;
}

fn weathered(dry: Surface, at: Receiver, is_phong: bool) -> Surface {
    let weather = engine_lighting.weather;
    if !has_feature(FEATURE_WEATHER) || weather.wetness + weather.snow_cover == 0.0 {
        return dry;
    }
    var out = dry;
    let is_leaf = dry.translucency > 0.0;
    // Test a wall's exposure a little way out from it. A slope gets extra slack, as some texels around it are higher.
    let outwards = at.plane * vec3f(0.3, 0.0, 0.3);
    let reached = engine_is_exposed(at.position + outwards, 0.04 + saturate(at.plane.y) * (0.08 + 2.0 * length(outwards))) * smoothstep(-0.3, -0.05, select(at.plane.y, 1.0, is_leaf));
    let place = at.position.xz + weather.on_ground;
    let patches = 0.65 * engine_cloud_map(place / 40.0).x + 0.35 * engine_cloud_map(place / 6.0).x;

    // Water darkens what soaks it up, and stands in the hollows of level ground.
    let wet = weather.wetness * reached;
    let puddle = smoothstep(0.0, 0.05, 0.3 * wet - 0.04 - patches) * smoothstep(0.995, 0.999, at.plane.y) * f32(!is_leaf && !is_phong);
    out.color *= 1.0 - wet * select(0.45, 0.2, is_leaf) * porosity(dry, is_phong);
    out.roughness = mix(min(dry.roughness, mix(dry.roughness, 0.62 * dry.roughness, wet)), 0.05, puddle);
    out.normal = normalize(mix(dry.normal, vec3f(0.0, 1.0, 0.0), puddle));

    let lies = mix(dry.normal.y, at.plane.y, select(0.6, 0.0, is_leaf)) - select(0.0, 0.22, is_leaf);
    let snow = smoothstep(0.0, 0.14, lies - 1.0 + 0.72 * weather.snow_cover - 0.3 * patches) * reached;
    out.color = mix(out.color, vec3f(0.8, 0.82, 0.86), snow);
    out.roughness = mix(out.roughness, 0.7, snow);
    out.metallic *= 1.0 - snow;
    out.normal = normalize(mix(out.normal, at.plane, 0.6 * snow * f32(!is_leaf)));
    return out;
}
