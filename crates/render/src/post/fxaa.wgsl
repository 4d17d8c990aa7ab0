// Fast approximate antialiasing, on the tone-mapped picture.

fn brightness(uv: vec2f) -> f32 {
    return sqrt(saturate(dot(textureSampleLevel(source, bilinear, uv, 0.0).rgb, vec3f(0.299, 0.587, 0.114))));
}

// Lottes's FXAA: finds the edge through the pixel, walks to its ends, and blends across it by the distance to the
// nearer end.
fn smoothed(uv: vec2f) -> vec4f {
    let texel = 1.0 / vec2f(textureDimensions(source));
    let here = brightness(uv);
    let before = vec2f(brightness(uv - vec2f(texel.x, 0.0)), brightness(uv - vec2f(0.0, texel.y)));
    let after = vec2f(brightness(uv + vec2f(texel.x, 0.0)), brightness(uv + vec2f(0.0, texel.y)));
    let high = max(here, max(max(before.x, before.y), max(after.x, after.y)));
    let contrast = high - min(here, min(min(before.x, before.y), min(after.x, after.y)));
    if contrast < max(0.0625, 0.2 * high) {
        return textureSampleLevel(source, bilinear, uv, 0.0);
    }

    let falling = vec2f(brightness(uv - texel), brightness(uv + texel));
    let rising = vec2f(brightness(uv + texel * vec2f(-1.0, 1.0)), brightness(uv + texel * vec2f(1.0, -1.0)));
    let bend = 2.0 * abs(before + after - 2.0 * here) + abs(falling.x + rising.yx - 2.0 * before.yx) + abs(falling.y + rising - 2.0 * after.yx);
    let axis = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), bend.y >= bend.x);
    let sides = vec2f(dot(before, axis), dot(after, axis));
    let is_after = abs(sides.y - here) > abs(sides.x - here);
    let other = select(sides.x, sides.y, is_after);
    let across = axis * texel * select(-1.0, 1.0, is_after);

    let on_edge = 0.5 * (here + other);
    let middle = uv + 0.5 * across;
    let along = axis.yx * texel;
    var reach = vec2f(0.0);
    var change = vec2f(0.0);
    for (var step = 1.0; step < 6.0; step *= 1.5) {
        let goes_on = abs(change) < vec2f(0.25 * abs(other - here));
        if !any(goes_on) {
            break;
        }
        reach += select(vec2f(0.0), vec2f(step), goes_on);
        change = vec2f(brightness(middle - along * reach.x), brightness(middle + along * reach.y)) - on_edge;
    }
    let steps_here = (select(change.x, change.y, reach.y < reach.x) < 0.0) != (here < on_edge);
    let edge_blend = select(0.0, 0.5 - min(reach.x, reach.y) / (reach.x + reach.y), steps_here);
    let around = dot(2.0 * (before + after) + falling + rising, vec2f(1.0 / 12.0));
    let speck = smoothstep(0.0, 1.0, abs(around - here) / contrast);
    return textureSampleLevel(source, bilinear, uv + across * max(edge_blend, 0.5 * speck * speck), 0.0);
}

@compute @workgroup_size(8, 8)
fn fxaa(@builtin(global_invocation_id) texel: vec3u) {
    store_output(texel, smoothed(output_uv(texel)));
}
