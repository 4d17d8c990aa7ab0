// Rays against the terrain and its trees, in steps that grow with the distance. `land.rs` describes the clipmap.
//
// | Word | Of a cell |
// | x    | The height of its middle, from the anchor |
// | y    | Its slopes along X and Z, as half floats |
// | z    | Bytes: the square roots of its leaves' bottom, top and density, and which block it belongs to |
// | w    | The colours of its ground and of its leaves |

const LAND_LEVELS = 5u;
const LAND_SIDE = 256;
const LAND_STEPS = 28u;
const STEP_GROWTH = 0.36;

struct LandLevel {
    // Its first column and row from the anchor, and where the eye is in cells from there.
    first: vec2i,
    eye: vec2f,
}

struct Land {
    levels: array<LandLevel, LAND_LEVELS>,
    finest_cell: f32,
    // The eye's height from the anchor, and the highest point's from the eye.
    altitude: f32,
    top: f32,
    first_level: u32,
    // 0 if there is no terrain.
    level_count: u32,
}

@group(0) @binding(6) var land: texture_2d_array<u32>;

struct LandSample {
    // Metres above the ground, or NO_GROUND where there is none.
    above: f32,
    slope: vec2f,
    // The bottom and top of the leaves above the ground, and their extinction per metre.
    leaves: vec3f,
    colors: u32,
    cell: f32,
}

const NO_GROUND = 1e9;

// Samples the clipmap at an eye-relative point. It uses the finest level that holds the point and is not needlessly
// fine for `step`.
fn land_at(position: vec3f, step: f32) -> LandSample {
    let finest = tracing.land.finest_cell;
    let away = max(abs(position.x), abs(position.z));
    let wanted = u32(max(0.5 * log2(max(step / (1.5 * finest), away / (36.0 * finest))), 0.0));
    var sample = LandSample(NO_GROUND, vec2f(0.0), vec3f(0.0), 0u, 0.0);
    var level = clamp(select(wanted, 0u, engine_view.orthographic == 1u), tracing.land.first_level, tracing.land.level_count - 1u);
    for (; level < min(tracing.land.level_count, LAND_LEVELS); level++) {
        let cell = finest * f32(1u << (2u * level));
        let at = tracing.land.levels[level].eye + position.xz / cell;
        let column = tracing.land.levels[level].first + vec2i(floor(at));
        let texel = textureLoad(land, column & vec2i(LAND_SIDE - 1), level, 0);
        let tag = vec2u((column >> vec2u(8u)) & vec2i(7));
        if all(at >= vec2f(0.0)) && all(at < vec2f(LAND_SIDE)) && texel.z >> 24u == (0x80u | tag.x | (tag.y << 3u)) {
            let slope = unpack2x16float(texel.y);
            let ground = bitcast<f32>(texel.x) + dot(slope, fract(at) - 0.5) * cell;
            let roots = unpack4x8unorm(texel.z).xyz * 255.0 / vec3f(16.0, 16.0, 128.0);
            sample = LandSample(min(position.y + tracing.land.altitude - ground, NO_GROUND), slope, roots * roots, texel.w, cell);
            break;
        }
    }
    return sample;
}

fn land_color(bits: u32) -> vec3f {
    let roots = vec3f(vec3u(bits, bits >> 5u, bits >> 11u) & vec3u(31u, 63u, 31u)) / vec3f(31.0, 63.0, 31.0);
    return roots * roots;
}

struct LandHit {
    distance: f32,
    color: vec3f,
    // Zero among leaves.
    normal: vec3f,
}

// `luck` holds two random numbers: one jitters the steps, and one decides how far the ray gets through leaves.
fn trace_land(start: vec3f, direction: vec3f, reach: f32, luck: vec2f) -> LandHit {
    var hit = LandHit(reach, vec3f(0.0), vec3f(0.0));
    var leaves_left = -log(1.0 - luck.y);
    var lift = 0.0;
    var before = vec2f(0.0);
    var distance = 0.0;
    var step = 0.0;
    for (var count = 0u; count < LAND_STEPS; count++) {
        let position = start + direction * distance;
        let here = land_at(position, step);
        // The clipmap is coarser than what is drawn, so a point on the ground may be under it. One in a cave is far under.
        if count == 0u && here.above < 0.0 && here.above > -here.cell * (0.6 + length(here.slope)) {
            lift = -here.above;
        }
        let above = here.above + lift;
        // `before` is the distance and the height of the last point that was not under the ground.
        if count > 0u && before.y >= 0.0 && here.above < NO_GROUND {
            let earlier = select(before.y, above, before.y > 0.5 * NO_GROUND);
            let heights = vec2f(min(earlier, above), max(earlier, above) + 1e-3);
            let share = saturate((min(heights.y, here.leaves.y) - max(heights.x, here.leaves.x)) / (heights.y - heights.x));
            let depth = here.leaves.z * share * step;
            if depth > leaves_left {
                let entry = saturate(select(earlier - here.leaves.y, here.leaves.x - earlier, above > earlier) / (heights.y - heights.x));
                hit = LandHit(distance - step * (1.0 - entry - share * leaves_left / depth), land_color(here.colors >> 16u), vec3f(0.0));
                break;
            }
            leaves_left -= depth;
            if above < -0.02 * distance && before.y < 0.5 * NO_GROUND {
                let normal = normalize(vec3f(-here.slope.x, 1.0, -here.slope.y));
                hit = LandHit(mix(before.x, distance, before.y / (before.y - above)), land_color(here.colors), normal);
                break;
            }
        }
        if count == 0u || above >= 0.0 || before.y > 0.5 * NO_GROUND {
            before = vec2f(distance, above);
        }
        if distance >= reach || (position.y > tracing.land.top && direction.y >= 0.0) {
            break;
        }
        let least = max(here.cell, tracing.land.finest_cell) * select(0.8, 0.3 + luck.x, count == 0u);
        step = min(max(least, STEP_GROWTH * distance), reach - distance + 1e-4);
        distance += step;
    }
    return hit;
}
