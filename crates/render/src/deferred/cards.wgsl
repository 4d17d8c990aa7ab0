// Rasterizes small impostor cards in compute.
//
// A distant forest is a hundred thousand cards of a few pixels each, ten deep. The hardware would shade whole 2 × 2
// quads along both triangles of each card, and write the G-buffer for every layer. Here one dispatch finds the nearest
// card's depth in each pixel with an atomic maximum, and a second writes a surface for only the pixels that won (as for
// micro-triangles in Karis, "Nanite: A Deep Dive", 2021).

// The threads that share one part of a card.
const LANES = 8u;
const CARDS_IN_GROUP = 8u;
// The two dispatches may be compiled differently, so their depths can differ by this many units in the last place.
const DEPTH_SLACK = 2u;
const PIXELS_PER_FLAGS = 16u;
// The alpha cutoff of `BuiltIn::Impostor`.
const ALPHA_CUTOFF = 0.5;

struct CardList {
    // The index of the word in `commands` that counts the cards' parts. From `visible[first]` on, each part has two
    // entries: its instance, and then its index and its card's part count.
    counter: u32,
    first: u32,
    capacity: u32,
    has_motion: u32,
}

@group(0) @binding(2) var gbuffer: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(3) var depth: texture_depth_2d;
// Three planes, each with one word per pixel: the bits of the nearest depth; the row of the card there plus 1, or 0;
// and that card's motion vector. The flags of `flag_of` follow.
@group(0) @binding(4) var<storage, read_write> nearest: array<atomic<u32>>;
@group(1) @binding(0) var<uniform> list: CardList;
@group(1) @binding(1) var<storage> commands: array<u32>;
@group(1) @binding(2) var<storage> visible: array<vec2u>;
@group(1) @binding(3) var<storage> matrices: array<ObjectMatrix>;
@group(1) @binding(4) var<storage> previous_matrices: array<ObjectMatrix>;

fn word_of(plane: u32, pixel: vec2u) -> u32 {
    let size = vec2u(engine_view.size);
    return (plane * size.y + pixel.y) * size.x + pixel.x;
}

// Returns the word and bit of the flag that says whether a part was ever the nearest in any pixel. Most parts never
// are, and the second dispatch skips them. If two parts share a flag, that only costs time.
fn flag_of(index: u32) -> vec2u {
    let number = index + list.first;
    return vec2u(word_of(3u, vec2u(0u)) + (number / 32u) % (word_of(1u, vec2u(0u)) / PIXELS_PER_FLAGS + 1u), 1u << (number % 32u));
}

@compute @workgroup_size(8, 8)
fn start_cards(@builtin(global_invocation_id) pixel: vec3u) {
    if all(pixel.xy < vec2u(engine_view.size)) {
        atomicStore(&nearest[word_of(0u, pixel.xy)], bitcast<u32>(abs(textureLoad(depth, pixel.xy, 0))));
        atomicStore(&nearest[word_of(1u, pixel.xy)], 0u);
        if word_of(0u, pixel.xy) % PIXELS_PER_FLAGS == 0u {
            atomicStore(&nearest[word_of(3u, vec2u(0u)) + word_of(0u, pixel.xy) / PIXELS_PER_FLAGS], 0u);
        }
    }
}

struct Card {
    instance: EngineInstance,
    matrix: ObjectMatrix,
    // The card's centre in pixels. `first` and `size` are its bounding rectangle.
    middle: vec2f,
    first: vec2f,
    size: vec2f,
    // A homography from a pixel's offset to card coordinates, which run from -1 to 1. `to_depth` gives the stored
    // depth.
    to_card: mat3x3f,
    to_depth: vec3f,
    placement: vec4f,
    level: f32,
}

fn card_at(index: u32) -> Card {
    var card: Card;
    card.instance = engine_instance(visible[list.first + 2u * index]);
    card.matrix = matrices[card.instance.row];
    if card.instance.has_tint_row {
        card.instance.tint *= matrices[card.instance.row + 1u].x;
    }
    let origin = engine_view.to_clip * vec4f(object_origin(card.matrix) - engine_view.eye, 1.0);
    let to_pixels = vec2f(0.5, -0.5) * engine_view.size;
    let at = origin.xyz / origin.w;
    card.middle = at.xy * to_pixels + 0.5 * engine_view.size;
    // Measure from the centre and divide by its W, so that all numbers stay small.
    var axes = engine_view.to_clip * mat2x4f(vec4f(card.matrix.x.xyz, 0.0), vec4f(card.matrix.y.xyz, 0.0)) * (1.0 / origin.w);
    let x = vec4f((axes[0].xyz - at * axes[0].w) * vec3f(to_pixels, 1.0), axes[0].w);
    let y = vec4f((axes[1].xyz - at * axes[1].w) * vec3f(to_pixels, 1.0), axes[1].w);
    let area = x.x * y.y - x.y * y.x;
    let rows = mat3x3f(cross(y.xyw, vec3f(0.0, 0.0, 1.0)), cross(vec3f(0.0, 0.0, 1.0), x.xyw), cross(x.xyw, y.xyw));
    card.to_card = transpose(rows) * (1.0 / area);
    card.to_depth = (rows[0] * x.z + rows[1] * y.z) / area + vec3f(0.0, 0.0, at.z);

    let reach = (abs(x.xy) + abs(y.xy)) / max(1.0 - abs(x.w) - abs(y.w), 0.1);
    card.first = max(ceil(card.middle - reach - 0.5), vec2f(0.0));
    card.size = max(min(floor(card.middle + reach + 0.5), engine_view.size) - card.first, vec2f(0.0));
    card.placement = impostor_placement(card.instance.picture);
    let texels = card.placement.zw * vec2f(textureDimensions(engine_map_0));
    card.level = log2(max(length(card.to_card[0].xy * texels), length(card.to_card[1].xy * texels))) + engine_view.mip_bias;
    return card;
}

// A pixel that a card covers.
struct Fragment {
    pixel: vec2u,
    // On the card.
    place: vec2f,
    depth: u32,
}

// Advances `next` through this thread's share of the card's pixels, to the first that passes the depth test. With
// `is_shading`, the depth must equal the stored one. Most pixels fail, so this cheap loop skips them, and all of a
// part's threads then sample the textures together. Returns a depth of 0 at the end.
fn next_fragment(card: Card, next: ptr<function, f32>, end: f32, is_shading: bool) -> Fragment {
    var found: Fragment;
    while *next < end && found.depth == 0u {
        let row = floor((*next + 0.5) / card.size.x);
        let pixel = card.first + vec2f(*next - row * card.size.x, row);
        *next += f32(LANES);
        let offset = vec3f(pixel + 0.5 - card.middle, 1.0);
        let place = card.to_card * offset;
        let depth = bitcast<u32>(dot(card.to_depth, offset));
        let stored = atomicLoad(&nearest[word_of(0u, vec2u(pixel))]);
        let shows = depth + 2u * DEPTH_SLACK >= stored + DEPTH_SLACK * u32(is_shading) && (!is_shading || depth <= stored + DEPTH_SLACK)
            && depth <= bitcast<u32>(1.0f) && all(abs(place.xy) <= place.zz);
        found = Fragment(vec2u(pixel), place.xy / place.z, select(0u, depth, shows));
    }
    return found;
}

// Returns the card's colour premultiplied by its coverage, or zero where the pixel is cut out.
fn color_at(card: Card, at: Fragment) -> vec4f {
    let uv = card.placement.xy + card.placement.zw * at.place;
    let color = textureSampleLevel(engine_map_0, engine_sampler_0, uv, card.level);
    let far = saturate(card.level);
    let hash = engine_cutout_hash(uv * vec2f(textureDimensions(engine_map_0)), floor(max(card.level, 0.0)), engine_salt(card.matrix));
    let is_kept = mix(step(ALPHA_CUTOFF, color.a), color.a, far) + engine_cutout_rounding(hash, far) >= 1.0;
    return select(vec4f(0.0), color, is_kept && engine_is_faded_in(vec2f(at.pixel) + 0.5, card.instance.fade));
}

fn shade(card: Card, at: Fragment, color: vec4f) {
    let on_card = vec3f(at.place, 0.0);
    let position = object_origin(card.matrix) - engine_view.eye + object_axes(card.matrix) * on_card;
    let to_eye = engine_to_eye(position);
    let stored = textureSampleLevel(engine_map_1, engine_sampler_1, card.placement.xy + card.placement.zw * at.place, card.level);
    var surface: Surface;
    surface.color = color.rgb * card.instance.tint.rgb / max(color.a, 1e-3);
    surface.normal = unit_or(impostor_normal(stored, normalize(card.matrix.x.xyz), to_eye), to_eye);
    surface.occlusion = 1.0;
    let plane = cross(card.matrix.x.xyz, card.matrix.y.xyz);
    surface.translucency = impostor_extent.z;
    textureStore(gbuffer, at.pixel, pack_gbuffer(GBUFFER_PHONG, surface, card.instance.material, plane * sign(dot(plane, to_eye))));

    let before = previous_matrices[card.instance.row];
    let previous = engine_view.to_previous_clip * vec4f(object_origin(before) - engine_view.eye + object_axes(before) * on_card, 1.0);
    let motion = select(vec2f(0.0), clamp(engine_motion(vec2f(at.pixel) + 0.5, previous.xyw), vec2f(-6e4), vec2f(6e4)), list.has_motion == 1u);
    atomicStore(&nearest[word_of(2u, at.pixel)], pack2x16float(motion));
}

// The parts are listed roughly from near to far. Each column of workgroups strides through one run of the list, and its
// workgroups run at the same time. There are several columns only on a driver that runs them one after another.
fn draw_cards(thread: vec3u, groups: vec3u, is_shading: bool) {
    let count = min(commands[list.counter], list.capacity);
    let run = count / groups.x + 1u;
    let start = run * (thread.x / (LANES * CARDS_IN_GROUP));
    for (var index = start + thread.y * CARDS_IN_GROUP + thread.x / LANES % CARDS_IN_GROUP; index < min(start + run, count); index += groups.y * CARDS_IN_GROUP) {
        let flag = flag_of(index);
        if is_shading && (atomicLoad(&nearest[flag.x]) & flag.y) == 0u {
            continue;
        }
        var has_shown = false;
        let card = card_at(index);
        let part = vec2f(visible[list.first + 2u * index + 1u]);
        let pixels = card.size.x * card.size.y;
        let share = ceil(pixels / part.y);
        var next = share * part.x + f32(thread.x % LANES);
        loop {
            let at = next_fragment(card, &next, min(share * (part.x + 1.0), pixels), is_shading);
            if at.depth == 0u {
                break;
            }
            let color = color_at(card, at);
            if color.a > 0.0 && is_shading {
                // Of two cards at one depth, the same one wins on every run.
                if atomicMax(&nearest[word_of(1u, at.pixel)], card.instance.row + 1u) <= card.instance.row + 1u {
                    shade(card, at, color);
                }
            } else if color.a > 0.0 {
                atomicMax(&nearest[word_of(0u, at.pixel)], at.depth);
                has_shown = true;
            }
        }
        if has_shown {
            atomicOr(&nearest[flag.x], flag.y);
        }
    }
}

@compute @workgroup_size(LANES * CARDS_IN_GROUP)
fn find_card_depths(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    draw_cards(thread, groups, false);
}

@compute @workgroup_size(LANES * CARDS_IN_GROUP)
fn shade_cards(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    draw_cards(thread, groups, true);
}
