// An instance of a mesh is a row of matrices and a material. Scatter puts more things into both words.
//
// | Word | Low bits      | High bits |
// | x    | row (23)      | whether the next row holds a second tint (1), how far a cross-fade has gone in 128ths (7), whether this side fades in (1) |
// | y    | material (20) | an impostor's picture, or how far leaves flutter (5), a signed tint (7) |

struct EngineInstance {
    row: u32,
    material: u32,
    picture: u32,
    tint: vec4f,
    has_tint_row: bool,
    // A pixel shows if its dither value is at least the first and less than the second.
    fade: vec2f,
}

fn engine_instance(words: vec2u) -> EngineInstance {
    let tint = 1.0 + f32(bitcast<i32>(words.y) >> 25u) / 63.0 * vec4f(0.7, 0.4, 0.15, 0.0);
    let faded = f32((words.x >> 24u) & 127u) / 128.0;
    let fade = select(vec2f(faded, 2.0), vec2f(0.0, faded), words.x >= 0x80000000u);
    return EngineInstance(words.x & 0x7fffffu, words.y & 0xfffffu, (words.y >> 20u) & 31u, tint, (words.x & 0x800000u) != 0u, fade);
}

// Returns a hash salt that gives each scattered cut-out a different pattern.
fn engine_salt(matrix: ObjectMatrix) -> u32 {
    // Rounded, as compilers differ in the last bits of this sum.
    return u32(i32(8.0 * matrix.x.w + 24.0 * matrix.y.w + 56.0 * matrix.z.w));
}
