// Culling, first of chunks and then of their members. It leaves one instanced indirect
// command for each batch, and the list of instances that those commands draw.

const CHUNK_ROWS = 128u;

// `Phase` in `mod.rs`.
const PHASE_EARLY = 1u;
// The late phase leaves out the occluders that the early phase drew. PHASE_ALL_VISIBLE includes them.
const PHASE_LATE = 2u;
const PHASE_ALL_VISIBLE = 3u;
// The smallest occluder: the square root of its screen rectangle's area, as a fraction of the view's height.
const SMALLEST_OCCLUDER = 0.02;

// Words of `hi_z`. After these counters is a bit for each row: whether it was last found hidden.
const HIDDEN_COUNT = 0u;
const SMALL_COUNT = 1u;
const OCCLUDER_COUNT = 2u;
const HIDDEN_BITS = 3u;

const DRAW_OCCLUDES = 1u;
// The draw is visible only where its triangles cover a sample and nothing is nearer, so it is safe to cull.
const DRAW_IS_PLAIN = 2u;
// DRAW_IS_FIRST: this pass has a negative order, so it belongs to the early phase. DRAW_HAS_FIRST: some pass of the
// material has.
const DRAW_IS_FIRST = 4u;
const DRAW_HAS_FIRST = 8u;

struct Box {
    center: vec3f,
    // How many members it has, if all of them are plain, or else 0.
    plain_members: f32,
    half_size: vec3f,
}

// One pass of one material on one mesh.
struct Draw {
    center: vec3f,
    batch: u32,
    half_size: vec3f,
    material: u32,
    next: u32,
    // The draw of the next coarser LOD, and that LOD's geometric error.
    coarser: u32,
    coarser_error: f32,
    flags: u32,
}

struct Batch {
    // The word of `commands` that counts its instances, or NO_INDEX for an unused row.
    counter: u32,
    first_instance: u32,
    triangles: u32,
    casts: u32,
}

struct Job {
    chunks: u32,
    batches: u32,
    // How many times the result is drawn, in a depth pass and in a colour pass.
    depth_uses: u32,
    color_uses: u32,
    // See `View::lod_error`.
    lod_error: f32,
    phase: u32,
    // The `density` for `misses_samples`. 0 disables small-object culling.
    sample_density: f32,
}

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<storage> chunk_boxes: array<Box>;
@group(0) @binding(3) var<storage> matrices: array<ObjectMatrix>;
// The draw in the low 26 bits, then the layer, then whether it casts shadows.
@group(0) @binding(4) var<storage> instances: array<u32>;
@group(0) @binding(5) var<storage> draws: array<Draw>;
@group(0) @binding(6) var<storage> batches: array<Batch>;
@group(0) @binding(7) var<storage, read_write> chunk_dispatch: array<atomic<u32>, 3>;
@group(0) @binding(8) var<storage, read_write> visible_chunks: array<u32>;
@group(0) @binding(9) var<storage, read_write> commands: array<atomic<u32>>;
// Each entry is a row of `matrices` and a material.
@group(0) @binding(10) var<storage, read_write> visible: array<vec2u>;

fn is_large(at: Footprint) -> bool {
    let size = max(min(at.high, engine_view.size) - max(at.low, vec2f(0.0)), vec2f(0.0));
    let least = SMALLEST_OCCLUDER * engine_view.size.y;
    return size.x * size.y > least * least;
}

// Whether a plain object in the frustum is hidden or too small. Records which objects are hidden, for the next frame.
fn is_left_out(row: u32, at: Footprint, was_hidden: bool) -> bool {
    let hidden = job.phase >= PHASE_LATE && is_hidden(at);
    if job.phase >= PHASE_LATE && hidden != was_hidden {
        atomicXor(&hi_z[HIDDEN_BITS + row / 32u], 1u << (row % 32u));
    }
    let is_small = misses_samples(at, job.sample_density);
    if hidden || is_small {
        atomicAdd(&hi_z[select(SMALL_COUNT, HIDDEN_COUNT, hidden)], 1u);
    }
    return hidden || is_small;
}

@compute @workgroup_size(64)
fn reset(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < 3u {
        atomicStore(&chunk_dispatch[thread.x], min(thread.x, 1u));
    }
    if thread.x < HIDDEN_BITS {
        atomicStore(&hi_z[thread.x], 0u);
    }
    if thread.x < job.batches && batches[thread.x].counter != NO_INDEX {
        atomicStore(&commands[batches[thread.x].counter], 0u);
    }
}

@compute @workgroup_size(64)
fn cull_chunks(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= job.chunks {
        return;
    }
    let box = chunk_boxes[thread.x];
    let center = box.center - engine_view.eye;
    if box.half_size.x < 0.0 || !is_in_view(center, box.half_size) {
        return;
    }
    if job.phase >= PHASE_LATE && box.plain_members > 0.0 && is_hidden(footprint(center, scaled(IDENTITY, box.half_size))) {
        for (var i = 0u; i < CHUNK_ROWS / 32u; i++) {
            atomicStore(&hi_z[HIDDEN_BITS + thread.x * (CHUNK_ROWS / 32u) + i], NO_INDEX);
        }
        atomicAdd(&hi_z[HIDDEN_COUNT], u32(box.plain_members));
        return;
    }
    visible_chunks[atomicAdd(&chunk_dispatch[0], 1u)] = thread.x;
}

@compute @workgroup_size(CHUNK_ROWS)
fn cull_members(@builtin(workgroup_id) chunk: vec3u, @builtin(local_invocation_index) member: u32) {
    let row = visible_chunks[chunk.x] * CHUNK_ROWS + member;
    let instance = instances[row];
    let on_layer = ((engine_view.layers >> ((instance >> 26u) & 31u)) & 1u) == 1u;
    if instance == NO_INDEX || !on_layer || (instance >> 31u) < engine_view.casters_only {
        return;
    }

    var draw = draws[instance & 0x3ffffffu];
    let was_hidden = job.phase != 0u && ((atomicLoad(&hi_z[HIDDEN_BITS + row / 32u]) >> (row % 32u)) & 1u) == 1u;
    let may_occlude = !was_hidden && (draw.flags & DRAW_OCCLUDES) != 0u;
    if job.phase == PHASE_EARLY && !may_occlude && (draw.flags & DRAW_HAS_FIRST) == 0u {
        return;
    }
    let axes = object_axes(matrices[row]);
    let center = (object_origin(matrices[row]) - engine_view.eye) + axes * draw.center;
    if !is_in_view(center, mat3x3f(abs(axes[0]), abs(axes[1]), abs(axes[2])) * draw.half_size) {
        return;
    }
    let at = footprint(center, scaled(axes, draw.half_size));
    if (draw.flags & DRAW_IS_PLAIN) != 0u && is_left_out(row, at, was_hidden) {
        return;
    }
    // The early and the late phase both work this out, from the same inputs.
    var is_occluder = may_occlude && is_large(at);
    if is_occluder && job.phase == PHASE_LATE {
        atomicAdd(&hi_z[OCCLUDER_COUNT], 1u);
    }
    let stretch = sqrt(max(dot(axes[0], axes[0]), max(dot(axes[1], axes[1]), dot(axes[2], axes[2]))));
    let distance = select(length(center) - stretch * length(draw.half_size), 1.0, engine_view.orthographic == 1u);
    while draw.coarser != NO_INDEX && draw.coarser_error * stretch < job.lod_error * distance {
        draw = draws[draw.coarser];
    }
    // A blended pass has no batch. It and all later passes are sorted on the CPU.
    while draw.batch != NO_INDEX {
        let batch = batches[draw.batch];
        let is_early = is_occluder || (draw.flags & DRAW_IS_FIRST) != 0u;
        if batch.counter != NO_INDEX && select(!is_occluder || job.phase != PHASE_LATE, is_early, job.phase == PHASE_EARLY) {
            visible[batch.first_instance + atomicAdd(&commands[batch.counter], 1u)] = vec2u(row, draw.material);
        }
        if draw.next == NO_INDEX {
            break;
        }
        is_occluder = false;
        draw = draws[draw.next];
    }
}

@compute @workgroup_size(64)
fn tally(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x == 0u {
        atomicAdd(&counters.objects, atomicLoad(&hi_z[OCCLUDER_COUNT]) * job.color_uses);
        atomicAdd(&counters.chunks, atomicLoad(&chunk_dispatch[0]) * job.color_uses);
        atomicAdd(&counters.hidden, atomicLoad(&hi_z[HIDDEN_COUNT]) * job.color_uses);
        atomicAdd(&counters.too_small, atomicLoad(&hi_z[SMALL_COUNT]) * job.color_uses);
    }
    if thread.x >= job.batches || batches[thread.x].counter == NO_INDEX {
        return;
    }
    let batch = batches[thread.x];
    let count = atomicLoad(&commands[batch.counter]);
    count_triangles(count * batch.triangles * (job.color_uses + job.depth_uses * batch.casts));
    atomicAdd(&counters.objects, count * job.color_uses);
}
