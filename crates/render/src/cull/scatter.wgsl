// Culls each instance of the plots in view, picks its LOD (a "version"), and writes its matrix. `plots.rs` in the
// terrain crate explains the thinning.

// An instance, in its terrain's local space.
struct Instance {
    position: array<f32, 3>,
    scale: f32,
    // X and Z of its Y axis.
    up: u32,
    yaw_rank_and_layer: u32,
}

struct Kind {
    // The terrain's matrix, and the rotation that it gives to instances.
    axes: mat3x3f,
    turn: mat3x3f,
    origin: vec3f,
    variation: f32,
    // The position from which LOD distances are measured. They are at least `least_distance`, and in an orthographic
    // view exactly that.
    viewer: vec3f,
    least_distance: f32,
    // At a scale of 1: its radius, half its height, and the height of its middle.
    extent: vec3f,
    is_flat: f32,
    lean: vec2f,
    thins_from: f32,
    end: f32,
    // The model's size in pixels when seen from one metre away.
    size: f32,
    version_count: u32,
    has_impostor: u32,
    entry_count: u32,
    // The upper limit on the size in pixels by which the LOD is picked.
    most_pixels: f32,
    // Whether instances are tested against the Hi-Z pyramid.
    culls_hidden: u32,
    // The X and Z that gusts are measured from.
    anchor: vec2f,
    // For each LOD: the size in pixels below which it is used (as a float's bits), its first entry, its entry count,
    // and its capacity.
    versions: array<vec4u, 6>,
    // How far the terrain has moved since the previous frame.
    moved: vec3f,
    has_motion: u32,
    split_plane: vec4f,
    // While an instance fades into its impostor, the offset from its row of `matrices` to the card's row. 0 disables
    // fading.
    card_rows: u32,
    // For a shadow cascade: 1 keeps only the instances that lie wholly beyond the plane, and -1 only the others.
    split_side: f32,
    command_count: u32,
    // Where in `visible` the parts of small cards are listed, and how many fit. Two words after the last command count
    // the parts and the cards.
    first_part: u32,
    most_parts: u32,
    // 2 if each instance has its tint in a second row of `matrices`.
    rows_each: u32,
    tread_count: u32,
    part_pixels: f32,
    // The position of the feet, and the radius, of each character that the plants bend around.
    @align(16) treads: array<vec4f, 8>,
    // The tint on each layer of the terrain.
    tints: array<vec4f, 32>,
}

// One pass of one part. It has a command for each band of distance, so that near leaves are drawn first and the depth
// test rejects those behind them.
struct Entry {
    first_command: u32,
    bands: u32,
    // The bands' instance lists start here. Each has the capacity of its LOD.
    first_instance: u32,
    material: u32,
    // What each instance adds to the counters.
    triangles: u32,
    counted: u32,
}

@group(0) @binding(1) var<uniform> kind: Kind;
// For each plot: its first instance, its instance count, and its first row of `matrices`.
@group(0) @binding(2) var<storage> plots: array<vec4u>;
@group(0) @binding(3) var<storage> instances: array<Instance>;
@group(0) @binding(4) var<storage> entries: array<Entry>;
@group(0) @binding(5) var<storage, read_write> commands: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read_write> visible: array<vec2u>;
@group(0) @binding(7) var<storage, read_write> matrices: array<ObjectMatrix>;
@group(0) @binding(8) var<storage, read_write> previous_matrices: array<ObjectMatrix>;

const WIDEST = 2.5;
// The largest card that is rasterized in compute, in pixels. The hardware is faster for larger cards.
const LARGEST_CARD = 128.0;
const BANDS_IN_DOUBLING = 4.0;
// An instance starts to fade into its next LOD at this multiple of the size at which that LOD takes over.
const FADE = 1.12;

// Four stable random numbers from 0 to 1, hashed from an instance's position.
fn luck_of(instance: Instance) -> vec4f {
    var bits = (bitcast<u32>(instance.position[0]) * 0x8da6b343u) ^ (bitcast<u32>(instance.position[2]) * 0xd8163841u);
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return unpack4x8unorm(bits ^ (bits >> 16u));
}

fn rotation_of(instance: Instance) -> mat3x3f {
    let tilt = unpack2x16snorm(instance.up);
    let up = vec3f(tilt.x, sqrt(saturate(1.0 - dot(tilt, tilt))), tilt.y);
    // The shortest rotation from Y to `up`.
    let bend = vec3f(up.x, 1.0 + up.y, up.z) / (1.0 + up.y);
    let leaning = mat3x3f(vec3f(1.0, 0.0, 0.0) - bend * up.x, up, vec3f(0.0, 0.0, 1.0) - bend * up.z);
    let yaw = f32(instance.yaw_rank_and_layer & 0xffffu) * (2.0 * M_PI / 65536.0);
    return kind.turn * leaning * mat3x3f(cos(yaw), 0.0, -sin(yaw), 0.0, 1.0, 0.0, sin(yaw), 0.0, cos(yaw));
}

// Gusts roll across the land, and each instance rocks at a pace that suits its height.
fn lean_at(position: vec2f, phase: f32, time: f32) -> vec3f {
    let way = kind.lean / max(length(kind.lean), 1e-9);
    let along = dot(position, way) * 0.11 + 1.5 * sin(dot(position, vec2f(way.y, -way.x)) * 0.06);
    let gust = 0.5 + 0.5 * sin(along - 1.1 * time) * sin(0.37 * along - 0.45 * time);
    let rock = time * 3.2 * inverseSqrt(0.5 + kind.extent.y) + 6.28 * phase;
    let lean = kind.lean * (0.3 + gust * (1.0 + 0.45 * sin(rock))) + vec2f(kind.lean.y, -kind.lean.x) * 0.25 * gust * sin(1.3 * rock);
    return vec3f(lean.x, 0.0, lean.y);
}

// Returns the offset to an instance's up axis from nearby characters, which push it away and press it down.
fn trodden(origin: vec3f) -> vec3f {
    var sum = vec3f(0.0);
    for (var i = 0u; i < kind.tread_count; i++) {
        let away = origin - kind.treads[i].xyz;
        let reach = 1.6 * kind.treads[i].w + kind.extent.x;
        let force = (1.0 - smoothstep(0.35 * reach, reach, length(away.xz))) * (1.0 - smoothstep(0.3, 0.7, abs(away.y)));
        let way = away.xz / max(length(away.xz), 0.05);
        sum += force * vec3f(0.8 * way.x, -0.65, 0.8 * way.y);
    }
    return sum / max(length(sum), 1.0) * vec3f(1.0, 0.9, 1.0);
}

// An instance in this view.
struct Placed {
    origin: vec3f,
    rotation: mat3x3f,
    // The horizontal and vertical scale.
    scales: vec2f,
    lean: vec3f,
    previous_lean: vec3f,
    distance: f32,
    // The bits above the material in its second instance word.
    variant: u32,
    layer: u32,
}

fn object_matrix(axes: mat3x3f, origin: vec3f) -> ObjectMatrix {
    return ObjectMatrix(vec4f(axes[0], origin.x), vec4f(axes[1], origin.y), vec4f(axes[2], origin.z));
}

// Lists a card of `size` pixels for `deferred/cards.wgsl`, if it is small and there is room. The card is split into
// parts of about equal work, or the whole dispatch would wait for the largest card.
fn list_card(words: vec2u, size: vec2f) -> bool {
    if kind.most_parts == 0u || !all(size < vec2f(LARGEST_CARD)) {
        return false;
    }
    let parts = 1u + u32(size.x * size.y / kind.part_pixels);
    let first = atomicAdd(&commands[5u * kind.command_count], parts);
    let fits = first + parts <= kind.most_parts;
    for (var part = first; part < min(first + parts, kind.most_parts); part++) {
        visible[kind.first_part + 2u * part] = words;
        visible[kind.first_part + 2u * part + 1u] = vec2u(select(parts, part - first, fits), parts);
    }
    atomicAdd(&commands[5u * kind.command_count + 1u], u32(fits));
    return fits;
}

// Lists an instance at one level of detail, unless it is hidden. `fade` is the top byte of its first word; see `instance.wgsl`.
fn emit(it: Placed, index: u32, own_row: u32, fade: u32) {
    let rotation = it.rotation;
    let scale = it.scales.y;
    let up = rotation[1] + it.lean;
    var origin = it.origin;
    var row = own_row;
    var variant = it.variant;
    var axes = mat3x3f(rotation[0] * it.scales.x, up * scale, rotation[2] * it.scales.x);
    // The offsets that give the previous frame's up axis and origin.
    var blown = mat2x3f((it.previous_lean - it.lean) * scale, -kind.moved);
    var center = origin - engine_view.eye + up * kind.extent.z * scale;
    var box = scaled(axes, kind.extent.xyx);
    let is_card = kind.has_impostor == 1u && index + 1u == kind.version_count;
    if is_card {
        let to_viewer = engine_to_eye(center);
        let seen_from = to_viewer * rotation;
        let picture = impostor_picture(seen_from);
        let right = normalize(cross(rotation[1], to_viewer) + 1e-4 * rotation[0]);
        // The card stands upright, which looks the same as facing the viewer. It lies down only when seen from high
        // above.
        let slant = seen_from.y / max(length(seen_from.xz), 0.1) * (1.0 - smoothstep(0.6, 0.95, abs(seen_from.y)));
        let card_up = cross(to_viewer, right) + to_viewer * slant + it.lean;
        let half_size = impostor_half_size(picture, kind.extent.xy * it.scales);
        axes = mat3x3f(right * half_size.x, card_up * half_size.y, to_viewer * half_size.x);
        // Move the card towards a camera, to clear the ground. Move it away from a light, or it would cut through the
        // card that the camera sees.
        let forward = select(1.3 * saturate(seen_from.y), -0.6 * length(seen_from.xz), engine_view.casters_only == 1u);
        origin += up * kind.extent.z * scale + to_viewer * forward * kind.extent.x * scale;
        blown = mat2x3f((it.previous_lean - it.lean) * half_size.y, blown[1] + blown[0] * kind.extent.z);
        variant |= picture << 20u;
        row += select(0u, kind.card_rows, fade != 0u);
        center = origin - engine_view.eye;
        box = scaled(axes, vec3f(1.0, 1.0, 0.0));
    } else if engine_view.casters_only == 0u {
        variant |= u32(min(length(it.lean) * 700.0, 31.0)) << 20u;
    }
    let at = footprint(center, box);
    if kind.culls_hidden == 1u && is_hidden(at) {
        return;
    }
    matrices[row] = object_matrix(axes, origin);
    let has_tint = kind.rows_each == 2u;
    if has_tint {
        matrices[row + 1u].x = kind.tints[it.layer];
    }
    if kind.has_motion == 1u {
        previous_matrices[row] = object_matrix(mat3x3f(axes[0], axes[1] + blown[0], axes[2]), origin + blown[1]);
    }
    let version = kind.versions[index];
    // `nearness` counts doublings of distance, from about where this LOD ends.
    let ends_at = select(kind.end, kind.size / bitcast<f32>(kind.versions[index + 1u].x), index + 1u < kind.version_count);
    let nearness = max(log2(ends_at / it.distance) + 0.25, 0.0);
    for (var entry = version.y; entry < version.y + version.z; entry++) {
        let words = vec2u(row | (u32(has_tint) << 23u) | (fade << 24u), entries[entry].material | variant);
        if !is_card || !list_card(words, at.high - at.low) {
            let band = entries[entry].bands - 1u - min(u32(BANDS_IN_DOUBLING * nearness), entries[entry].bands - 1u);
            let count = atomicAdd(&commands[5u * (entries[entry].first_command + band) + 1u], 1u);
            visible[entries[entry].first_instance + band * version.w + count] = words;
        }
    }
}

@compute @workgroup_size(64)
fn cull(@builtin(global_invocation_id) thread: vec3u) {
    let plot = plots[thread.y];
    if thread.x >= plot.y {
        return;
    }
    let instance = instances[plot.x + thread.x];
    let offset = kind.axes * vec3f(instance.position[0], instance.position[1], instance.position[2]);
    let origin = kind.origin + offset;
    let distance = max(length(kind.origin - kind.viewer + offset) * (1.0 - kind.is_flat), max(kind.least_distance, 1e-3));
    let luck = luck_of(instance);

    // The instances of one rank disappear over one doubling of the distance, at a rate that keeps the density
    // proportional to the inverse square of the distance. Each shrinks away, so none pops.
    let doublings = log2(distance / kind.thins_from);
    let last_doubling = f32((instance.yaw_rank_and_layer >> 16u) & 255u) - 0.5 * log2(0.25 + 0.75 * luck.x);
    let end = kind.end * mix(0.6, 1.0, luck.y);
    let scale = instance.scale * saturate((last_doubling - doublings) * 12.0) * saturate((end - distance) / (0.08 * end));
    // Some are slimmer than others.
    let width = 1.0 - 0.6 * kind.variation * fract(luck.w * 16.0 + luck.z);
    let scales = scale * vec2f(clamp(exp2(doublings), 1.0, WIDEST) * max(width, 0.6), 1.0);

    let rotation = rotation_of(instance);
    let pushed = trodden(origin);
    let lean = lean_at(origin.xz - kind.anchor, luck.z, engine_view.time) + pushed;
    let up = rotation[1] + lean;
    let middle = origin - engine_view.eye + up * kind.extent.z * scale;
    let reach = (length(kind.extent.xy * scales) + length(lean) * kind.extent.y * scale) * 1.2;
    var is_seen = scale > 0.0 && kind.split_side != select(1.0, -1.0, dot(kind.split_plane, vec4f(middle, 1.0)) > reach);
    for (var i = 0; i < 6; i++) {
        is_seen &= dot(engine_view.planes[i], vec4f(middle, 1.0)) >= -reach;
    }
    if !is_seen {
        return;
    }

    // Randomise the size at which each instance switches LOD, or the switch would show as a line across the land.
    let pixels = min(kind.size / distance, kind.most_pixels) * instance.scale * mix(0.9, 1.1, luck.z);
    var index = 0u;
    while index + 1u < kind.version_count && (pixels < bitcast<f32>(kind.versions[index + 1u].x) || kind.versions[index].w == 0u) {
        index++;
    }
    let variant = bitcast<u32>(i32(round((luck.w - 0.5) * kind.variation * 126.0))) << 25u;
    let previous_lean = lean_at(origin.xz - kind.anchor, luck.z, engine_view.time - engine_view.delta_time) + pushed;
    let placed = Placed(origin, rotation, scales, lean, previous_lean, distance, variant, instance.yaw_rank_and_layer >> 24u);
    var faded = 0u;
    if kind.card_rows > 0u && index + 1u < kind.version_count {
        faded = u32(127.0 * saturate((FADE - pixels / bitcast<f32>(kind.versions[index + 1u].x)) / (FADE - 1.0)));
    }
    for (var side = 0u; side <= min(faded, 1u); side++) {
        emit(placed, index + side, plot.z + thread.x * kind.rows_each, faded | (side << 7u));
    }
}

@compute @workgroup_size(64)
fn tally(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < kind.entry_count {
        let apart = select(0u, atomicLoad(&commands[5u * kind.command_count + 1u]), thread.x + 1u == kind.entry_count);
        var count = apart;
        for (var band = 0u; band < entries[thread.x].bands; band++) {
            count += atomicLoad(&commands[5u * (entries[thread.x].first_command + band) + 1u]);
        }
        count_triangles(count * entries[thread.x].triangles);
        atomicAdd(&counters.scattered, count * entries[thread.x].counted);
    }
}
