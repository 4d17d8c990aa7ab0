// A particle and its system, for all of their passes.

struct Particle {
    // The birth position. `offset` is the displacement from there after the last whole step. Storing them separately
    // keeps slow motion smooth far from the origin.
    origin: vec3f,
    // The birth time, in ticks.
    born: u32,
    offset: vec3f,
    lifetime: f32,
    velocity: vec3f,
    // The whole steps taken, and the STATE_* bits.
    state: u32,
    // The displacement since that step and the current velocity, as one pair of half floats for each axis.
    latest: vec3u,
    size: f32,
}

const STATE_STEPS = 0xffffu;
const STATE_STUCK = 0x10000u;
const STATE_DEAD = 0x20000u;
// Whether the particle is visible at the present moment.
const STATE_SHOWN = 0x40000u;

const TICKS_PER_SECOND = 1e6;
const TURN = 6.28318530718;

struct System {
    // From the system's space to render space, without scale.
    to_render: mat4x4f,
    // The rounding error of that translation.
    remainder: vec3f,
    // These two are in the system's space.
    gravity: vec3f,
    drag: f32,
    wind: vec3f,
    noise: f32,
    // The noise's spatial frequency in radians per metre. `noise_turns` is its frequency in turns per 2^32 ticks.
    noise_scale: f32,
    noise_turns: u32,
    bounce: f32,
    friction: f32,
    // The number of the oldest particle that may be alive. `count` particles start there, and `made` of them are
    // already in the ring buffer.
    first: u32,
    count: u32,
    made: u32,
    // The ring's capacity less 1.
    mask: u32,
    emissions: u32,
    now: u32,
    seed: u32,
    collision: u32,
    rotation: vec2f,
    spin: vec2f,
    frames: vec2u,
    // The flipbook's rate. A negative value plays it once over a particle's life.
    fps: f32,
    flags: u32,
    stretch: f32,
    softness: f32,
    most_growth: f32,
    colors: array<vec4f, 8>,
    // The time of each colour, then the time and the factor of each size.
    keys: array<vec4f, 8>,
}

const SYSTEM_ADDITIVE = 1u;
const SYSTEM_LIT = 2u;
const SYSTEM_TEXTURED = 4u;

@group(0) @binding(1) var<uniform> system: System;

// Four random numbers from 0 to 1 for one purpose of one particle: pcg4d of Jarzynski and Olano, "Hash Functions for
// GPU Rendering", 2020.
fn chance(number: u32, purpose: u32) -> vec4f {
    var v = vec4u(number, system.seed, purpose, 0u) * 1664525u + 1013904223u;
    for (var turn = 0; turn < 2; turn++) {
        v.x += v.y * v.w;
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        v.w += v.y * v.z;
        v ^= v >> vec4u(16u);
    }
    return vec4f(v >> vec4u(8u)) / 16777216.0;
}

fn age_of(particle: Particle) -> f32 {
    // Rounding can put a birth one tick ahead.
    return f32(max(bitcast<i32>(system.now - particle.born), 0)) / TICKS_PER_SECOND;
}

struct Present {
    // From the eye.
    position: vec3f,
    // From the end of its streak to its head.
    streak: vec3f,
}

fn present_of(particle: Particle, eye: vec3f) -> Present {
    let x = unpack2x16float(particle.latest.x);
    let y = unpack2x16float(particle.latest.y);
    let z = unpack2x16float(particle.latest.z);
    let axes = mat3x3f(system.to_render[0].xyz, system.to_render[1].xyz, system.to_render[2].xyz);
    // After an emitter has travelled far, the first two are large and cancel exactly.
    let origin = (axes * particle.origin + system.to_render[3].xyz) + (system.remainder - eye);
    let streak = axes * vec3f(x.y, y.y, z.y) * min(system.stretch, age_of(particle));
    return Present(origin + axes * (particle.offset + vec3f(x.x, y.x, z.x)), streak);
}

// Each instance of a draw is this many particles, as a GPU is slow with instances of four vertices.
const QUADS = 64u;

// The particles that a camera sees, from far to near, counted from the system's first.
struct Order {
    command: array<u32, 5>,
    count: u32,
    // How many entries, at the end of the list, the command draws.
    drawn: u32,
    entries: array<u32>,
}
