// Flowing water. One unit of U is 48 m across the river. One unit of V is the time that the water takes to flow 48 m at
// its `speed`. The vertex colour's red is the strength of the rapids, and its green is the height above a lake, which
// fades the river out.

fn surface(point: Point, base: Surface) -> Surface {
    let rapids = point.color.r;
    let flow = point.uv - vec2f(0.0, fract(time() * parameters.speed / 48.0));
    // Two layers scroll at different speeds, so the pattern keeps changing.
    let lagging = point.uv - vec2f(0.0, fract(time() * parameters.speed / 80.0));
    let broad = sample_grain(flow * vec2f(4.0, 3.0)) - 0.5;
    let fine = sample_grain(lagging * vec2f(11.0, 8.0) + 0.25 * broad.xy) - 0.5;

    let tilt = (broad.zw + fine.zw) * mix(0.3, 1.0, rapids);
    let normal = normalize(point.normal - point.tangent * tilt.x + point.bitangent * tilt.y);
    let facing = saturate(dot(normal, point.to_eye));
    // The depth of the bed under the surface. Light crosses it on the way down, and again on the way up.
    let under = max(depth_behind(picture_uv()), 0.0) * max(dot(point.normal, point.to_eye), 0.1);
    let body = 1.0 - exp(-under * (1.0 + inverseSqrt(1.0 - (1.0 - facing * facing) / 1.77)) / parameters.clarity);
    let mirrored = 0.02 + 0.98 * pow(1.0 - facing, 5.0);
    let churn = 0.62 * rapids + 0.15 * smoothstep(0.4, 0.0, under) + 0.8 * broad.x + 0.9 * fine.y;
    let foam = smoothstep(0.42, 0.8, churn) * smoothstep(0.0, 0.25, rapids);

    var out = base;
    out.normal = normal;
    out.metallic = 0.0;
    // At grazing angles the river reflects its banks, which are far darker than the sky behind them.
    out.occlusion = mix(mix(0.3, 1.0, smoothstep(0.1, 0.6, reflect(-point.to_eye, normal).y)), 1.0, foam);
    out.roughness = mix(0.07 + 0.15 * rapids, 0.7, foam);
    out.color = mix(parameters.deep, vec3f(0.7, 0.74, 0.75), foam);
    out.alpha = (1.0 - (1.0 - body) * (1.0 - mirrored) * (1.0 - foam)) * point.color.g * smoothstep(0.0, 0.06, under) * f32(!engine_is_dry_here());
    return out;
}
