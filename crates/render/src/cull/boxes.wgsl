// Occlusion culling of the boxes that the CPU has found in view.

struct Candidate {
    // Its box in render space.
    center: vec3f,
    // The index of its draw command.
    draw: u32,
    half_size: vec3f,
    triangles: u32,
    instance: vec2u,
}

@group(0) @binding(1) var<storage> candidates: array<Candidate>;
@group(0) @binding(2) var<storage, read_write> commands: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> visible: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> postponed: array<u32>;

// Lists a candidate unless it is hidden, and returns whether it did.
fn list_if_seen(index: u32) -> bool {
    let it = candidates[index];
    if is_hidden(footprint(it.center - engine_view.eye, scaled(IDENTITY, it.half_size))) {
        return false;
    }
    visible[atomicLoad(&commands[5u * it.draw + 4u]) + atomicAdd(&commands[5u * it.draw + 1u], 1u)] = it.instance;
    count_triangles(it.triangles);
    return true;
}

@compute @workgroup_size(64)
fn cull_posed(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < arrayLength(&candidates) {
        let is_seen = u32(list_if_seen(thread.x));
        atomicAdd(&counters.objects, is_seen);
        atomicAdd(&counters.hidden, 1u - is_seen);
    }
}

// This entry point is given the previous frame's view and pyramid.
@compute @workgroup_size(64)
fn cull_early_patches(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < arrayLength(&candidates) {
        postponed[thread.x] = u32(!list_if_seen(thread.x));
    }
}

@compute @workgroup_size(64)
fn cull_late_patches(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < arrayLength(&candidates) && postponed[thread.x] == 1u {
        _ = list_if_seen(thread.x);
    }
}
