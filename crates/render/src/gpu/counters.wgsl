// The counters of `FrameStats` that are counted on the GPU.

struct Counters {
    triangles_low: atomic<u32>,
    triangles_high: atomic<u32>,
    objects: atomic<u32>,
    chunks: atomic<u32>,
    scattered: atomic<u32>,
    particles: atomic<u32>,
    hidden: atomic<u32>,
    too_small: atomic<u32>,
}

@group(0) @binding(11) var<storage, read_write> counters: Counters;

fn count_triangles(triangles: u32) {
    if atomicAdd(&counters.triangles_low, triangles) > ~triangles {
        atomicAdd(&counters.triangles_high, 1u);
    }
}
