// Culling, first of chunks and then of their members. It leaves one instanced indirect
// command for each batch, and the list of instances that those commands draw.

const CHUNK_ROWS = 128u;

// `Phase` in `mod.rs`.
const PHASE_OCCLUDERS = 1u;
const PHASE_UNHIDDEN = 2u;
// The share of the picture's height that an occluder's rectangle must have, as the root of its area.
const SMALLEST_OCCLUDER = 0.02;

// Words of `sight`. After these two counters is a bit for each row: whether it was last found hidden.
const HIDDEN_COUNT = 0u;
const SMALL_COUNT = 1u;
const HIDDEN_BITS = 2u;

const DRAW_OCCLUDES = 1u;
// It shows only where its triangles cover a sample and nothing is nearer.
const DRAW_IS_PLAIN = 2u;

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
    // The same at the next level of detail, and how far that strays from the whole mesh.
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
    // Of `misses_samples`; 0 to keep what is small.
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
// Each a row of `matrices` and a material.
@group(0) @binding(10) var<storage, read_write> visible: array<vec2u>;

// `center` is relative to the eye.
fn is_in_view(center: vec3f, half_size: vec3f) -> bool {
    var inside = true;
    for (var i = 0; i < 6; i++) {
        let plane = engine_view.planes[i];
        inside &= dot(plane.xyz, center) + dot(abs(plane.xyz), half_size) + plane.w >= 0.0;
    }
    return inside;
}

const IDENTITY = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);

fn scaled(axes: mat3x3f, by: vec3f) -> mat3x3f {
    return mat3x3f(axes[0] * by.x, axes[1] * by.y, axes[2] * by.z);
}

// Whether an object in view is to be drawn in this phase.
fn passes_phase(row: u32, flags: u32, at: Footprint) -> bool {
    if job.phase == PHASE_OCCLUDERS {
        let size = min(at.high, engine_view.size) - max(at.low, vec2f(0.0));
        let least = SMALLEST_OCCLUDER * engine_view.size.y;
        return (flags & DRAW_OCCLUDES) != 0u && size.x * size.y > least * least;
    }
    if (flags & DRAW_IS_PLAIN) == 0u {
        return true;
    }
    if job.phase == PHASE_UNHIDDEN && is_hidden(at) {
        atomicOr(&sight[HIDDEN_BITS + row / 32u], 1u << (row % 32u));
        atomicAdd(&sight[HIDDEN_COUNT], 1u);
        return false;
    }
    if misses_samples(at, job.sample_density) {
        atomicAdd(&sight[SMALL_COUNT], 1u);
        return false;
    }
    return true;
}

@compute @workgroup_size(64)
fn reset(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < 3u {
        atomicStore(&chunk_dispatch[thread.x], min(thread.x, 1u));
    }
    if thread.x < HIDDEN_BITS {
        atomicStore(&sight[thread.x], 0u);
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
    if job.phase == PHASE_UNHIDDEN {
        let hidden = box.plain_members > 0.0 && is_hidden(footprint(center, scaled(IDENTITY, box.half_size)));
        for (var i = 0u; i < CHUNK_ROWS / 32u; i++) {
            atomicStore(&sight[HIDDEN_BITS + thread.x * (CHUNK_ROWS / 32u) + i], select(0u, NO_INDEX, hidden));
        }
        if hidden {
            atomicAdd(&sight[HIDDEN_COUNT], u32(box.plain_members));
            return;
        }
    }
    visible_chunks[atomicAdd(&chunk_dispatch[0], 1u)] = thread.x;
}

@compute @workgroup_size(CHUNK_ROWS)
fn cull_members(@builtin(workgroup_id) chunk: vec3u, @builtin(local_invocation_index) member: u32) {
    let row = visible_chunks[chunk.x] * CHUNK_ROWS + member;
    if job.phase == PHASE_OCCLUDERS && ((atomicLoad(&sight[HIDDEN_BITS + row / 32u]) >> (row % 32u)) & 1u) == 1u {
        return;
    }
    let instance = instances[row];
    let on_layer = ((engine_view.layers >> ((instance >> 26u) & 31u)) & 1u) == 1u;
    if instance == NO_INDEX || !on_layer || (instance >> 31u) < engine_view.casters_only {
        return;
    }

    var draw = draws[instance & 0x3ffffffu];
    let axes = object_axes(matrices[row]);
    let center = (object_origin(matrices[row]) - engine_view.eye) + axes * draw.center;
    if !is_in_view(center, mat3x3f(abs(axes[0]), abs(axes[1]), abs(axes[2])) * draw.half_size) {
        return;
    }
    if !passes_phase(row, draw.flags, footprint(center, scaled(axes, draw.half_size))) {
        return;
    }
    let stretch = sqrt(max(dot(axes[0], axes[0]), max(dot(axes[1], axes[1]), dot(axes[2], axes[2]))));
    let distance = select(length(center) - stretch * length(draw.half_size), 1.0, engine_view.orthographic == 1u);
    while draw.coarser != NO_INDEX && draw.coarser_error * stretch < job.lod_error * distance {
        draw = draws[draw.coarser];
    }
    // A blended pass has no batch: it and those after it are sorted on the CPU.
    while draw.batch != NO_INDEX {
        let batch = batches[draw.batch];
        if batch.counter != NO_INDEX {
            visible[batch.first_instance + atomicAdd(&commands[batch.counter], 1u)] = vec2u(row, draw.material);
        }
        if draw.next == NO_INDEX || job.phase == PHASE_OCCLUDERS {
            break;
        }
        draw = draws[draw.next];
    }
}

@compute @workgroup_size(64)
fn tally(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x == 0u {
        atomicAdd(&counters.chunks, atomicLoad(&chunk_dispatch[0]) * job.color_uses);
        atomicAdd(&counters.hidden, atomicLoad(&sight[HIDDEN_COUNT]) * job.color_uses);
        atomicAdd(&counters.too_small, atomicLoad(&sight[SMALL_COUNT]) * job.color_uses);
    }
    if thread.x >= job.batches || batches[thread.x].counter == NO_INDEX {
        return;
    }
    let batch = batches[thread.x];
    let count = atomicLoad(&commands[batch.counter]);
    count_triangles(count * batch.triangles * (job.color_uses + job.depth_uses * batch.casts));
    atomicAdd(&counters.objects, count * job.color_uses);
}
