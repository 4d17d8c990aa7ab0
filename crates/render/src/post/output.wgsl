// The final passes of a camera: adding bloom, colour grading and tone mapping.

struct Grade {
    // See `EngineLighting`.
    unread: vec4f,
    // Multiplies each channel.
    balance: vec3f,
    bloom: f32,
    tone_mapping: u32,
    overlay: u32,
    contrast: f32,
    saturation: f32,
    // The side of the colour lookup table (LUT), or 0 for none.
    lut_side: f32,
}

@group(0) @binding(0) var<uniform> grade: Grade;
@group(0) @binding(2) var glow: texture_2d<f32>;
@group(0) @binding(3) var lut: texture_2d<f32>;
@group(0) @binding(4) var cascades: texture_2d_array<f32>;
@group(0) @binding(5) var atlas: texture_2d_array<f32>;

// The `natural` tone mapper. Its shoulder acts on the largest channel, which preserves hue, and it has no toe, which
// preserves shadows. It approaches white so slowly that the sky around the sun keeps a gradient instead of clipping.
fn natural(light: vec3f) -> vec3f {
    const KNEE = 0.5;

    let peak = max(light.r, max(light.g, light.b));
    if peak <= KNEE {
        return light;
    }
    let over = (peak - KNEE) / (1.0 - KNEE);
    let new_peak = KNEE + (1.0 - KNEE) * over / pow(1.0 + over * sqrt(over), 1.0 / 1.5);
    let lost = 1.0 - new_peak / peak;
    return mix(light * new_peak / peak, vec3f(new_peak), lost * lost * lost);
}

fn graded(light: vec3f) -> vec3f {
    const MIDDLE_GREY = 0.18;

    let balanced = light * grade.balance;
    let luminance = max(dot(balanced, vec3f(0.2126, 0.7152, 0.0722)), 1e-9);
    let saturated = max(luminance + (balanced - luminance) * grade.saturation, vec3f(0.0));
    return saturated * pow(luminance / MIDDLE_GREY, grade.contrast - 1.0);
}

// The table maps sRGB to sRGB. Its slices of blue lie side by side.
fn looked_up(color: vec3f) -> vec3f {
    let linear = saturate(color);
    let place = select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, 12.92 * linear, linear < vec3f(0.0031308)) * (grade.lut_side - 1.0);
    let slice = min(floor(place.b), grade.lut_side - 2.0);
    let uv = (place.rg + vec2f(slice * grade.lut_side, 0.0) + 0.5) / vec2f(textureDimensions(lut));
    let next = textureSampleLevel(lut, bilinear, uv + vec2f(1.0 / grade.lut_side, 0.0), 0.0).rgb;
    let found = saturate(mix(textureSampleLevel(lut, bilinear, uv, 0.0).rgb, next, place.b - slice));
    return select(pow((found + 0.055) / 1.055, vec3f(2.4)), found / 12.92, found < vec3f(0.04045));
}

// Khronos PBR Neutral, from its specification.
fn neutral(light: vec3f) -> vec3f {
    const FRESNEL = 0.04;
    const KNEE = 0.8 - FRESNEL;
    const DESATURATION = 0.15;

    let least = min(light.r, min(light.g, light.b));
    let color = light - select(FRESNEL, least - least * least / (4.0 * FRESNEL), least <= 2.0 * FRESNEL);
    let peak = max(color.r, max(color.g, color.b));
    if peak <= KNEE {
        return color;
    }
    let new_peak = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(new_peak), color * new_peak / peak, 1.0 / (DESATURATION * (peak - new_peak) + 1.0));
}

// Sobotka's AgX: a sigmoid over 16.5 stops around middle grey, in primaries drawn in towards white.
fn agx(light: vec3f) -> vec3f {
    const INSET = mat3x3f(0.8424791, 0.0423282, 0.0423757, 0.0784336, 0.8784686, 0.0784336, 0.0792237, 0.0791661, 0.8791430);
    const OUTSET = mat3x3f(1.1968790, -0.0528969, -0.0529716, -0.0980209, 1.1519031, -0.0980435, -0.0990297, -0.0989612, 1.1510737);
    const PIVOT = 10.0 / 16.5;

    let x = saturate((log2(max(INSET * light, vec3f(1e-10)) / 0.18) + 10.0) / 16.5) - PIVOT;
    // A toe and a shoulder that meet at middle grey with a slope of 2, and end at 0 and 1.
    let is_high = x > vec3f(0.0);
    let power = select(vec3f(3.0), vec3f(3.25), is_high);
    let room = 2.0 * select(vec3f(PIVOT), vec3f(1.0 - PIVOT), is_high);
    let stiffness = pow(vec3f(2.0), power) - pow(room, -power);
    let curve = 0.5 + 2.0 * x / pow(1.0 + stiffness * pow(abs(2.0 * x) + 1e-9, power), 1.0 / power);
    return pow(max(OUTSET * curve, vec3f(1e-9)), vec3f(2.2));
}

fn texel_at(uv: vec2f) -> vec4f {
    return textureLoad(source, vec2u(uv * vec2f(textureDimensions(source))), 0);
}

fn tone_mapped(uv: vec2f) -> vec4f {
    let texel = textureSampleLevel(source, bilinear, uv, 0.0);
    var light = max(texel.rgb, vec3f(0.0));
    if grade.bloom > 0.0 {
        light += grade.bloom * textureSampleLevel(glow, bilinear, uv, 0.0).rgb;
    }
    if grade.contrast != 1.0 || grade.saturation != 1.0 || any(grade.balance != vec3f(1.0)) {
        light = graded(light);
    }
    if grade.tone_mapping == 3u {
        light = natural(light);
    } else if grade.tone_mapping == 1u {
        light = neutral(light);
    } else if grade.tone_mapping == 2u {
        light = agx(light);
    }
    if grade.lut_side > 0.0 {
        light = looked_up(light);
    }
    return vec4f(light, select(1.0, saturate(texel.a), grade.overlay == 1u));
}

// Tone maps straight into the camera's viewport.
@fragment
fn tone_map(in: Screen) -> @location(0) vec4f {
    return tone_mapped(in.uv);
}

// Tone maps into a texture, for FXAA or the post effects that follow.
@compute @workgroup_size(8, 8)
fn tone_map_texels(@builtin(global_invocation_id) texel: vec3u) {
    store_output(texel, tone_mapped(output_uv(texel)));
}

@fragment
fn copy(in: Screen) -> @location(0) vec4f {
    return textureSampleLevel(source, bilinear, in.uv, 0.0);
}

// Data views cannot be blended, so an overlay discards the pixels where it drew nothing.
@fragment
fn copy_data(in: Screen) -> @location(0) vec4f {
    let texel = texel_at(in.uv);
    if grade.overlay == 1u && texel.a == 0.0 {
        discard;
    }
    return texel;
}

// The cascades in a grid on the left, and the atlas on the right.
@fragment
fn show_shadow_maps(in: Screen) -> @location(0) vec4f {
    let uv = vec2f(fract(in.uv.x * 2.0), in.uv.y);
    if in.uv.x >= 0.5 {
        let depth = textureLoad(atlas, vec2u(uv * vec2f(textureDimensions(atlas))), 0, 0).r;
        return vec4f(vec3f(depth / (depth + 0.01)), 1.0);
    }
    let columns = ceil(sqrt(f32(textureNumLayers(cascades))));
    let layer = u32(floor(uv.y * columns) * columns + floor(uv.x * columns));
    let within = fract(uv * columns);
    let depth = textureLoad(cascades, vec2u(within * vec2f(textureDimensions(cascades))), layer, 0).r;
    let is_map = layer < textureNumLayers(cascades) && all(within < vec2f(0.99));
    return vec4f(select(vec3f(0.02, 0.04, 0.1), vec3f(depth), is_map), 1.0);
}
