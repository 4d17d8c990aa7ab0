// Blends a terrain's layers into a surface (texture splatting). `cover.rs` in the terrain crate describes the rules,
// and computes the same weights for queries and scatter.
//
// Only the three heaviest layers are textured. Loops iterate over set bits instead of testing inside a counted loop,
// because the software driver would run every iteration.

struct EngineLayer {
    limits: vec4f,
    noise: vec4f,
    fade: vec2f,
    threshold: f32,
    // The layer's channel in the painted maps, counted across their array slices, or NO_INDEX.
    map: u32,
    color: vec3f,
    roughness: f32,
    // Repeats per metre: of the layer's textures, and of their enlarged far copy (0 if there is none).
    repeats: vec2f,
    height_blend: f32,
    variation: f32,
    slice: u32,
    hides_tiling: u32,
    // The weight of the far copy at close range.
    far_share: f32,
    // The layer's index in the palette of a paged terrain, or NO_INDEX.
    paint: u32,
    preferences: vec4f,
    far_tint: vec4f,
}

struct EngineLayers {
    // See `EngineLighting`.
    unread: vec4f,
    count: u32,
    map_slices: u32,
    has_drape: u32,
    map_offset: vec3f,
    @align(16) rows: array<EngineLayer, 32>,
}

// Map 0 is the drape and map 1 the grain.
@group(2) @binding(10) var layer_colors: texture_2d_array<f32>;
@group(2) @binding(12) var layer_normals: texture_2d_array<f32>;
@group(2) @binding(14) var layer_maps: texture_2d_array<f32>;
@group(2) @binding(16) var<uniform> layers: EngineLayers;

// `steps` holds the screen-space derivatives of `at`.
fn grain(at: vec2f, steps: mat2x2f) -> vec4f {
    return textureSampleGrad(engine_map_1, engine_sampler_1, at, steps[0], steps[1]) - 0.5;
}

// The ground cover that a paged terrain's tile stores for a point.
struct Cover {
    // `wetness` is from -1 to 1, and `lake` from 0 to 1.
    wetness: f32,
    lake: f32,
    // The paint of the four surrounding samples, which have two layers each.
    layers: array<vec4u, 2>,
    shares: array<vec4f, 2>,
}

fn cover_at(ground: EngineGround) -> Cover {
    var cover: Cover;
    if engine_terrain.is_paged == 1u {
        let cell = cover_cell(ground.texel);
        let words = cell.word + 2u * vec4u(0u, 1u, TILE_CELLS + 1u, TILE_CELLS + 2u);
        let weights = vec2f(1.0 - cell.within.x, cell.within.x).xyxy * vec2f(1.0 - cell.within.y, cell.within.y).xxyy;
        let traits = mat4x4f(unpack4x8unorm(engine_cover[words.x]), unpack4x8unorm(engine_cover[words.y]), unpack4x8unorm(engine_cover[words.z]), unpack4x8unorm(engine_cover[words.w])) * weights;
        let morphed = mix(traits.xy, traits.zw, ground.coarseness);
        let paint = vec4u(engine_cover[words.x + 1u], engine_cover[words.y + 1u], engine_cover[words.z + 1u], engine_cover[words.w + 1u]);
        let second = paint >> vec4u(16u);
        cover = Cover(
            (morphed.x * 255.0 - 128.0) / 127.0,
            morphed.y,
            array((paint >> vec4u(8u)) & vec4u(127u), (second >> vec4u(8u)) & vec4u(127u)),
            array(vec4f(paint & vec4u(255u)) * weights / 255.0, vec4f(second & vec4u(255u)) * weights / 255.0),
        );
    }
    return cover;
}

// Returns the three largest layer weights, largest first. Each is a float's bits, with the layer in the lowest five.
fn largest_shares(place: vec2f, gradient: vec4f, height_and_slope: vec2f, south: f32, noises: vec4f, fine_noise: f32, cover: Cover) -> vec3u {
    let covered = dot(cover.shares[0] + cover.shares[1], vec4f(1.0));
    var painted = 0.0;
    for (var slice = 0u; slice < layers.map_slices; slice++) {
        painted += dot(textureSampleGrad(layer_maps, engine_sampler_7, place, slice, gradient.xy, gradient.zw), vec4f(1.0));
    }
    var bare = saturate(1.0 - painted);
    var largest = vec4u(0u);
    for (var index = layers.count - 1u; index != NO_INDEX; index--) {
        let layer = &layers.rows[index];
        // Noise moves a border by at most three times the fade width.
        let reach = 3.5 * (*layer).fade;
        let is_painted = (*layer).map != NO_INDEX && painted > 0.0;
        let is_covering = (*layer).paint != NO_INDEX && covered > 0.0;
        let preferences = (*layer).preferences;
        let shifted = height_and_slope - vec2f(preferences.x * south, 0.0);
        let is_dry = preferences.w > 0.0 && cover.lake < 0.1;
        if !is_painted && !is_covering && (bare == 0.0 || is_dry || any(min(shifted - (*layer).limits.xz, (*layer).limits.yw - shifted) < -reach)) {
            continue;
        }
        let noise = dot((*layer).noise, noises) + 0.3 * fine_noise;
        let at = shifted + 3.0 * noise * (*layer).fade;
        let inside = smoothstep(vec2f(-0.5), vec2f(0.5), min(at - (*layer).limits.xz, (*layer).limits.yw - at) / (*layer).fade);
        var share = bare * inside.x * inside.y * smoothstep(-0.07, 0.07, noise + dot(preferences.yz, vec2f(south, cover.wetness)) - (*layer).threshold);
        share *= select(1.0, smoothstep(0.47, 0.53, cover.lake + 0.6 * fine_noise), preferences.w > 0.0);
        bare -= share;
        if is_painted {
            let four = textureSampleGrad(layer_maps, engine_sampler_7, place, (*layer).map / 4u, gradient.xy, gradient.zw);
            share += four[(*layer).map % 4u] / max(painted, 1.0);
        }
        share *= saturate(1.0 - covered);
        if is_covering {
            let own = select(vec4f(0.0), cover.shares[0], cover.layers[0] == vec4u((*layer).paint)) + select(vec4f(0.0), cover.shares[1], cover.layers[1] == vec4u((*layer).paint));
            share += dot(own, vec4f(1.0)) / max(covered, 1.0);
        }
        largest = max(largest, min(vec4u(NO_INDEX, largest.xyz), vec4u((bitcast<u32>(share) & ~31u) | index)));
    }
    // Subtract the fourth weight, so that a layer has faded out by the time it drops off the list.
    let shares = max(bitcast<vec3f>(largest.xyz) - max(bitcast<f32>(largest.w), 0.01), vec3f(1e-3, 0.0, 0.0));
    return select(vec3u(0u), (bitcast<vec3u>(shares) & vec3u(~31u)) | (largest.xyz & vec3u(31u)), shares > vec3f(0.0));
}

// A point in the terrain's local axes, with its derivatives and triplanar weights.
struct Spot {
    position: vec3f,
    // The position without wrapping, and so less precise, for the far copies of textures.
    far_position: vec3f,
    along_x: vec3f,
    along_y: vec3f,
    // The triplanar weight of each axis. It is negative where the surface faces against the axis.
    planes: vec3f,
}

struct Textured {
    color_and_height: vec4f,
    // The offset to add to the normal, and the roughness.
    tilt_and_roughness: vec4f,
}

struct Blended {
    color: vec3f,
    roughness: f32,
    // The offset to add to the normal, in the terrain's local axes.
    tilt: vec3f,
}

fn nonzero_bits(values: vec3f) -> u32 {
    return dot(vec3u(values != vec3f(0.0)), vec3u(1u, 2u, 4u));
}

fn textured(index: u32, spot: Spot) -> Textured {
    let layer = &layers.rows[index];
    let footprint = vec2f(length(spot.along_x), length(spot.along_y)) * (*layer).repeats.x;
    // 1 where pixels are so wide that the near textures blur to one flat colour.
    let blurred = smoothstep(0.03, 0.25, max(footprint.x, footprint.y));
    // 1 where pixels are so small that texels show. The far copy would only smear there, so a shrunken copy adds fine
    // detail instead.
    let close = (1.0 - smoothstep(0.001, 0.003, min(footprint.x, footprint.y))) * f32((*layer).hides_tiling);
    let far_share = select(0.0, mix((*layer).far_share * (1.0 - 0.75 * close), 1.0, blurred), (*layer).repeats.y > 0.0);
    var sum: Textured;
    var grit = 1.0;
    for (var axes = nonzero_bits(spot.planes); axes != 0u; axes &= axes - 1u) {
        let axis = firstTrailingBit(axes);
        let side = sign(spot.planes[axis]);
        let right = select(vec3f(side, 0.0, 0.0), vec3f(0.0, 0.0, -side), axis == 0u);
        let down = select(vec3f(0.0, -1.0, 0.0), vec3f(0.0, 0.0, 1.0), axis == 1u);
        let onto = mat2x3f(right, down);
        let at = spot.position * onto;

        // Hides tiling with winding bands, each of which shifts the textures by a random offset (Quilez, "Texture
        // repetition"). Only the seams between bands need two taps.
        var band = 0.0;
        if (*layer).hides_tiling == 1u && far_share < 1.0 {
            let tiles = at * (*layer).repeats.x;
            let bend = sin(tiles.yx * vec2f(1.23, 1.07));
            band = dot(sin(tiles * vec2f(1.7, 1.9) + 1.9 * bend), vec2f(0.45)) + dot(tiles, vec2f(1.55, 1.2));
        }
        let seam = smoothstep(0.6, 1.0, fract(band)) * (1.0 - blurred);
        let shares = vec3f(vec2f(1.0 - seam, seam) * (1.0 - far_share), far_share);
        // The near and far normal maps are added together, while the colours are cross-faded.
        let bumps = vec3f(vec2f(1.0 - seam, seam) * (1.0 - blurred * far_share), saturate(2.5 * far_share));

        for (var taps = nonzero_bits(shares); taps != 0u; taps &= taps - 1u) {
            let tap = firstTrailingBit(taps);
            let repeats = (*layer).repeats[tap / 2u];
            let shift = fract((floor(band) + f32(tap)) * vec2f(0.7549, 0.5698));
            let far = spot.far_position * onto * repeats;
            let uv = select(at * repeats + shift, far + 0.12 * sin(far.yx * vec2f(1.3, 1.7)) + 0.9 * sin(far.yx * vec2f(0.31, 0.23) + sin(far * 0.43)), tap == 2u);
            let along_x = spot.along_x * onto * repeats;
            let along_y = spot.along_y * onto * repeats;
            let color = textureSampleGrad(layer_colors, engine_sampler_5, uv, (*layer).slice, along_x, along_y);
            let normal = textureSampleGrad(layer_normals, engine_sampler_5, uv, (*layer).slice, along_x, along_y);
            let tilt = onto * ((normal.xy * (255.0 / 127.0) - 1.0) * vec2f(1.0, -1.0));
            let weight = abs(spot.planes[axis]);
            sum.color_and_height += color * select(vec4f(1.0), (*layer).far_tint, tap == 2u) * shares[tap] * weight;
            sum.tilt_and_roughness += vec4f(tilt * bumps[tap], normal.z * shares[tap]) * weight;
        }
        for (var taps = u32(close > 0.0); taps != 0u; taps--) {
            let repeats = 6.0 * (*layer).repeats.x;
            let steps = transpose(onto) * mat2x3f(spot.along_x, spot.along_y) * repeats;
            let normal = textureSampleGrad(layer_normals, engine_sampler_5, at * repeats, (*layer).slice, steps[0], steps[1]);
            let height = textureSampleGrad(layer_colors, engine_sampler_5, at * repeats, (*layer).slice, steps[0], steps[1]).a;
            let weight = close * abs(spot.planes[axis]);
            sum.tilt_and_roughness += vec4f(onto * ((normal.xy * (255.0 / 127.0) - 1.0) * vec2f(0.6, -0.6)), 0.0) * weight;
            grit += 0.8 * (height - 0.5) * weight;
        }
    }
    sum.color_and_height *= vec4f(vec3f(grit), 1.0);
    return sum;
}

// `along_x` and `along_y` are the screen-space derivatives of the point, in sample space.
fn blend_layers(ground: EngineGround, along_x: vec3f, along_y: vec3f) -> Blended {
    // Heights are in the terrain's local space. Slopes and textures use metres after the terrain's scale.
    let own = ground.sample * engine_terrain.step;
    let near = own * engine_terrain.metres;
    let to_metres = engine_terrain.step * engine_terrain.metres;
    let normal = normalize(ground.normal / engine_terrain.metres);
    let place = ground.sample.xz * engine_terrain.to_map.xy + engine_terrain.to_map.zw;
    let gradient = vec4f(along_x.xz, along_y.xz) * engine_terrain.to_map.xyxy;
    let sample = ground.sample.xz * engine_terrain.to_pattern.xy + engine_terrain.to_pattern.zw;
    let steps = mat2x2f(along_x.xz * engine_terrain.to_pattern.xy, along_y.xz * engine_terrain.to_pattern.xy);

    // Textures are projected from above on slopes up to 46°, and from the side beyond 58°.
    let facing = abs(normal) * vec3f(1.0, 1.3, 1.0);
    let planes = max(facing - 0.8 * max(facing.x, max(facing.y, facing.z)), vec3f(0.0));
    var position = near + engine_terrain.texture_origin;
    position -= round(position / max(engine_terrain.texture_period, 1.0)) * engine_terrain.texture_period * vec3f(1.0, 0.0, 1.0);
    let spot = Spot(position, near + (engine_terrain.origin + layers.map_offset) * engine_terrain.metres, along_x * to_metres, along_y * to_metres, sign(normal) * planes / dot(planes, vec3f(1.0)));

    let turn = mat2x2f(0.8, 0.6, -0.6, 0.8);
    let stretch = engine_terrain.stretch;
    let vast = grain(turn * sample / (4700.0 * stretch), turn * steps * (1.0 / (4700.0 * stretch))).xy;
    let broad = grain(sample.yx / (375.0 * stretch) + 0.5 * vast, mat2x2f(steps[0].yx, steps[1].yx) * (1.0 / (375.0 * stretch))).xy + 0.5 * vast.yx;
    let middle = grain(turn * sample / (58.0 * sqrt(stretch)) + 0.12 * stretch * broad, turn * steps * (1.0 / (58.0 * sqrt(stretch)))).xy;
    let fine = grain(sample / 8.0 + 0.12 * middle, steps * 0.125);
    let slope = degrees(atan2(length(normal.xz), normal.y));
    let mottle = vec3f(0.7 * fine.y + 0.7 * middle.x) + vec3f(0.8, 0.2, 0.0) * (middle.y + fine.x);

    // The generated surroundings of a paged terrain have no drape.
    let has_drape = layers.has_drape == 1u && all(abs(place - 0.5) <= vec2f(select(9.0, 0.5, engine_terrain.is_paged == 1u)));
    var drape: vec3f;
    if layers.has_drape == 1u {
        drape = textureSampleGrad(engine_map_0, engine_sampler_0, place, gradient.xy, gradient.zw).rgb;
    }

    var color = vec4f(0.0);
    var tilt_and_roughness = vec4f(0.0);
    var left = largest_shares(place, gradient, vec2f(own.y + engine_terrain.origin.y, slope), normal.z, vec4f(broad, middle), fine.x, cover_at(ground));
    var found: Textured;
    var found_for = vec4f(-1.0);
    for (; left.x != 0u; left = vec3u(left.yz, 0u)) {
        let layer = &layers.rows[left.x & 31u];
        // Layers often differ only in their tint, so reuse the previous layer's texture samples.
        let textures = vec4f((*layer).repeats, f32((*layer).slice), f32((*layer).hides_tiling));
        if any(textures != found_for) {
            found = textured(left.x & 31u, spot);
            found_for = textures;
        }
        let weight = bitcast<f32>(left.x) * exp2(10.0 * (*layer).height_blend * (found.color_and_height.a - 0.5));
        var own = found.color_and_height.rgb * (*layer).color * max(1.0 + (*layer).variation * mottle, vec3f(0.0));
        if has_drape {
            let mean = textureSampleLevel(layer_colors, engine_sampler_5, vec2f(0.5), (*layer).slice, 16.0).rgb;
            own = drape * (dot(found.color_and_height.rgb, vec3f(1.0)) + 1e-3) / (dot(mean, vec3f(1.0)) + 1e-3);
        }
        color += vec4f(own, 1.0) * weight;
        let lumps = vec3f(fine.z, 0.0, fine.w) * 0.5 * (*layer).variation;
        tilt_and_roughness += (found.tilt_and_roughness * vec4f(1.0, 1.0, 1.0, (*layer).roughness) - vec4f(lumps, 0.0)) * weight;
    }
    return Blended(color.rgb / color.a, tilt_and_roughness.w / color.a, tilt_and_roughness.xyz / color.a);
}

fn layered_surface(ground: EngineGround, blended: Blended) -> Surface {
    let normal = normalize(ground.normal / engine_terrain.metres);
    let tilt = blended.tilt - normal * dot(normal, blended.tilt);
    let tilted = normal_matrix(engine_terrain.axes) * ((normal * sqrt(max(1.0 - dot(tilt, tilt), 0.1)) + tilt) * engine_terrain.metres);
    return Surface(blended.color, 1.0, tilted, 0.0, blended.roughness, 1.0, vec3f(0.0), 0.0, 0.0, 0.0, tilted);
}
