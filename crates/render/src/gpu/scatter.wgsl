// Scatters packed rows to their indices in a table. Each thread copies one word.

@group(0) @binding(0) var<uniform> shape: vec2u; // words in a row, words in all
@group(0) @binding(1) var<storage> places: array<u32>;
@group(0) @binding(2) var<storage> packed: array<u32>;
@group(0) @binding(3) var<storage, read_write> table: array<u32>;

@compute @workgroup_size(256)
fn scatter(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < shape.y {
        table[places[thread.x / shape.x] * shape.x + thread.x % shape.x] = packed[thread.x];
    }
}
