// Occlusion culling of the skinned and morphed objects that the CPU has found in view.

struct Candidate {
    // Its box in render space.
    center: vec3f,
    // Its command.
    draw: u32,
    half_size: vec3f,
    triangles: u32,
    instance: vec2u,
}

@group(0) @binding(1) var<storage> candidates: array<Candidate>;
@group(0) @binding(2) var<storage, read_write> commands: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> visible: array<vec2u>;

@compute @workgroup_size(64)
fn cull_posed(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= arrayLength(&candidates) {
        return;
    }
    let it = candidates[thread.x];
    if is_hidden(footprint(it.center - engine_view.eye, scaled(IDENTITY, it.half_size))) {
        atomicAdd(&counters.hidden, 1u);
        return;
    }
    visible[atomicLoad(&commands[5u * it.draw + 4u]) + atomicAdd(&commands[5u * it.draw + 1u], 1u)] = it.instance;
    atomicAdd(&counters.objects, 1u);
    count_triangles(it.triangles);
}
