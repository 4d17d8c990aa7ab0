// Meadow, forest, rock and snow by height and slope, broken up by one tiling texture at four scales.
// Each is bent by a coarser one, so that its repeats don't line up.

fn surface(point: Point, base: Surface) -> Surface {
    let turn = mat2x2f(0.8, 0.6, -0.6, 0.8);
    let vast = sample_grain(point.uv * turn * 0.00171) - 0.5;
    let broad = sample_grain(point.uv.yx * 0.0213 + 1.2 * vast.xy) - 0.5 + 0.5 * vast.yxzw;
    let middle = sample_grain(turn * point.uv * 0.137 + 0.6 * broad.xy) - 0.5;
    let fine = sample_grain(point.uv + 0.5 * middle.xy) - 0.5;

    let slope = length(point.normal.xz) + 0.2 * middle.x + 0.12 * fine.x;
    let height = point.elevation + 0.1 * broad.x + 0.05 * middle.y;
    let patches = broad.y + 0.6 * middle.y + 0.3 * fine.y;

    let meadow = mix(vec3f(0.13, 0.2, 0.05), vec3f(0.23, 0.24, 0.075), smoothstep(-0.2, 0.25, broad.x + middle.x));
    let wooded = smoothstep(-0.03, 0.07, patches + 0.7 * min(slope, 0.3) - 0.12) * (1.0 - smoothstep(0.25, 0.4, height));
    var color = mix(meadow, vec3f(0.05, 0.105, 0.04), wooded * 0.85);
    color = mix(color, vec3f(0.23, 0.195, 0.11), smoothstep(0.33, 0.6, height));

    let rocky = smoothstep(0.56, 0.68, slope + 0.5 * max(height - 0.35, 0.0));
    color = mix(color, mix(vec3f(0.17, 0.155, 0.145), vec3f(0.33, 0.295, 0.26), saturate(0.5 + 1.5 * patches)), rocky);
    color *= 1.0 + 0.55 * fine.y + 0.3 * middle.x;

    let snowy = smoothstep(0.52, 0.56, height + 0.1 * patches - 0.75 * max(slope - 0.62, 0.0));
    let bumps = (fine.zw + (middle.zw * turn) * rocky) * mix(0.35 + 0.55 * rocky, 0.15, snowy);

    var out = base;
    out.color = mix(color, vec3f(0.86, 0.88, 0.92), snowy);
    out.roughness = mix(base.roughness, 0.7, snowy);
    out.normal = base.normal - vec3f(bumps.x, 0.0, bumps.y);
    return out;
}
