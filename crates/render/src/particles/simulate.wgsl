// Spawns particles, and advances each to its present age.
//
// A particle moves in fixed timesteps from its birth. It is shown after one more partial step, which is not stored. So
// its path does not depend on when frames were drawn.

struct Emission {
    // The emitter's rotation at the first birth and at the last.
    rotations: array<vec4f, 2>,
    // The rounding error of `start`.
    remainder: vec3f,
    start: vec3f,
    first: u32,
    way: vec3f,
    count: u32,
    shape_size: vec3f,
    shape: u32,
    direction: vec3f,
    // 1 less the cosine of the spread.
    cone: f32,
    velocity: vec3f,
    outward_speed: f32,
    lifetime: vec2f,
    speed: vec2f,
    size: vec2f,
    // Both in ticks.
    born: u32,
    interval: f32,
}

@group(0) @binding(2) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(3) var<storage> emissions: array<Emission>;

const SHORTEST_STEP = 1.0 / 60.0;
// A long-lived particle takes longer steps, which bounds the work of catching up.
const MOST_STEPS = 256u;

// `EmitterShape` and `ParticleCollision`.
const SHAPE_BOX = 1u;
const SHAPE_SPHERE = 2u;
const SHAPE_SHELL = 3u;
const SHAPE_DISC = 4u;
const SHAPE_RING = 5u;
const COLLISION_STICK = 2u;
const COLLISION_DIE = 3u;

fn turned(rotation: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

// A unit vector that is `drop` below the top of the unit sphere.
fn on_sphere(drop: f32, turns: f32) -> vec3f {
    let radius = sqrt(max(drop * (2.0 - drop), 0.0));
    return vec3f(radius * cos(turns * TURN), 1.0 - drop, radius * sin(turns * TURN));
}

// Returns a random point in an emitter shape that is 1 across.
fn place_in(shape: u32, luck: vec3f) -> vec3f {
    switch shape {
        case SHAPE_BOX: { return luck - 0.5; }
        case SHAPE_SPHERE: { return on_sphere(2.0 * luck.x, luck.y) * 0.5 * pow(max(luck.z, 1e-9), 1.0 / 3.0); }
        case SHAPE_SHELL: { return on_sphere(2.0 * luck.x, luck.y) * 0.5; }
        case SHAPE_DISC: { return on_sphere(1.0, luck.y) * 0.5 * sqrt(luck.z); }
        case SHAPE_RING: { return on_sphere(1.0, luck.y) * 0.5; }
        default: { return vec3f(0.0); }
    }
}

fn emission_of(number: u32) -> Emission {
    var found = 0u;
    for (var stride = 1u << firstLeadingBit(max(system.emissions, 1u)); stride > 0u; stride >>= 1u) {
        let next = min(found + stride, system.emissions - 1u);
        found = select(found, next, bitcast<i32>(number - emissions[next].first) >= 0);
    }
    return emissions[found];
}

fn newborn(number: u32) -> Particle {
    let emission = emission_of(number);
    let index = f32(number - emission.first);
    let share = index / f32(max(emission.count, 2u) - 1u);
    let rotation = normalize(mix(emission.rotations[0], emission.rotations[1], share));
    let a = chance(number, 0u);
    let b = chance(number, 1u);
    let c = chance(number, 2u);

    let place = place_in(emission.shape, a.xyz) * emission.shape_size;
    let outward = select(on_sphere(2.0 * c.x, c.y), normalize(place), dot(place, place) > 1e-20);
    let ahead = emission.direction;
    let side = normalize(cross(ahead, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(ahead.y) > 0.7)));
    let heading = mat3x3f(side, ahead, cross(side, ahead)) * on_sphere(emission.cone * b.x, b.y);
    let velocity = heading * mix(emission.speed.x, emission.speed.y, b.z) + outward * emission.outward_speed;

    var particle: Particle;
    particle.origin = emission.start;
    particle.offset = emission.remainder + emission.way * share + turned(rotation, place);
    particle.velocity = turned(rotation, velocity) + emission.velocity;
    particle.born = emission.born + u32(index * emission.interval + 0.5);
    particle.lifetime = mix(emission.lifetime.x, emission.lifetime.y, a.w);
    particle.size = mix(emission.size.x, emission.size.y, b.w);
    return particle;
}

// No component depends on its own axis, so the flow is divergence-free and particles do not clump.
fn eddies(place: vec3f, phase: f32) -> vec3f {
    return sin(place.yzx + phase + vec3f(0.0, 2.1, 4.4)) * cos(place.zxy * 0.83 - phase + vec3f(1.3, 5.2, 3.1));
}

// Returns a turbulence vector of about unit length. The second octave is rotated, which hides the first one's grid.
fn swirl(place: vec3f, tick: u32) -> vec3f {
    const SLANT = mat3x3f(0.0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64);

    let turns = vec2u(system.noise_turns / 2u, system.noise_turns / 4u * 3u) * tick;
    let phases = vec2f(turns >> vec2u(8u)) * (TURN / 16777216.0);
    let at = place * system.noise_scale + f32(system.seed & 0xffu) * vec3f(1.7, 2.9, 4.3);
    return eddies(at, phases.x) + 0.6 * (eddies(SLANT * at * 1.9, phases.y) * SLANT);
}

struct Motion {
    offset: vec3f,
    velocity: vec3f,
    // STATE_STUCK or STATE_DEAD.
    fate: u32,
}

// The exact solution for a steady push with linear drag.
fn fly(start: Motion, push: vec3f, seconds: f32) -> Motion {
    let x = system.drag * seconds;
    // `bend` is (x - 1 + e^-x) / x^2. That formula loses all precision for a small x, so use its series there.
    var bend = 0.5 - x * (1.0 / 6.0 - x * (1.0 / 24.0 - x * (1.0 / 120.0 - x / 720.0)));
    var gain = 1.0 - x * bend;
    if x > 0.25 {
        gain = (1.0 - exp(-x)) / x;
        bend = (1.0 - gain) / x;
    }
    let steady = push + system.drag * system.wind;
    let offset = start.offset + (start.velocity * gain + steady * bend * seconds) * seconds;
    return Motion(offset, start.velocity * (1.0 - x * gain) + steady * gain * seconds, 0u);
}

// Coulomb friction is proportional to the impulse, so a slide does not depend on the step length.
fn rebound(velocity: vec3f, normal: vec3f, bounce: f32) -> vec3f {
    let across = dot(velocity, normal);
    let impulse = max(-across, 0.0) * (1.0 + bounce);
    let along = velocity - normal * across;
    return normal * (across + impulse) + along * max(1.0 - system.friction * impulse / max(length(along), 1e-9), 0.0);
}

fn advance(origin: vec3f, start: Motion, seconds: f32, tick: u32) -> Motion {
    // A particle up to this far under the ground counts as on it. A deeper one counts as in a cave.
    const SKIN = 0.02;

    var push = system.gravity;
    if system.noise > 0.0 {
        push += system.noise * swirl(origin + start.offset, tick);
    }
    let free = fly(start, push, seconds);
    if ground.count == 0u || ground_under(origin, free.offset).w >= 0.0 {
        return free;
    }

    var hit = start;
    var contact = ground_under(origin, start.offset);
    var times = vec2f(0.0, seconds);
    for (var halving = 0; halving < 12; halving++) {
        let middle = 0.5 * (times.x + times.y);
        let there = fly(start, push, middle);
        let found = ground_under(origin, there.offset);
        if found.w >= 0.0 {
            times.x = middle;
            hit = there;
            contact = found;
        } else {
            times.y = middle;
        }
    }
    // There is no collision if the particle started underground, or came in under the terrain's edge or through a hole.
    if contact.w < -SKIN || contact.w == NO_GROUND {
        return free;
    }
    if system.collision == COLLISION_STICK || system.collision == COLLISION_DIE {
        return Motion(hit.offset, vec3f(0.0), select(STATE_STUCK, STATE_DEAD, system.collision == COLLISION_DIE));
    }

    hit.velocity = rebound(hit.velocity, contact.xyz, system.bounce);
    let rest = seconds - times.x;
    var after = fly(hit, push, rest);
    contact = ground_under(origin, after.offset);
    // A particle that lands again within the step slides.
    if contact.w < 0.0 {
        let sliding = rebound(after.velocity, contact.xyz, 0.0);
        after = Motion(hit.offset + 0.5 * (hit.velocity + sliding) * rest, sliding, 0u);
        contact = ground_under(origin, after.offset);
        after.offset -= contact.xyz * select(contact.w, 0.0, contact.w == NO_GROUND);
    }
    return after;
}

fn half_pair(a: f32, b: f32) -> u32 {
    return pack2x16float(clamp(vec2f(a, b), vec2f(-65000.0), vec2f(65000.0)));
}

fn brought_up_to_date(old: Particle) -> Particle {
    var particle = old;
    particle.state &= ~STATE_SHOWN;
    let age = age_of(particle);
    if age >= particle.lifetime {
        return particle;
    }
    let step = max(SHORTEST_STEP, particle.lifetime / f32(MOST_STEPS));
    let due = min(u32(age / step), MOST_STEPS);
    var steps = particle.state & STATE_STEPS;
    var kept = Motion(particle.offset, particle.velocity, particle.state & ~STATE_STEPS);
    var now = kept;
    for (var turn = 0u; turn <= MOST_STEPS && kept.fate == 0u; turn++) {
        // Without noise or ground, one long step is as exact as many short ones.
        let stride = select(1u, due - steps, system.noise == 0.0 && ground.count == 0u);
        let taken = f32(steps) * step;
        let seconds = select(max(age - taken, 0.0), f32(stride) * step, steps < due);
        now = advance(particle.origin, kept, seconds, particle.born + u32(taken * TICKS_PER_SECOND));
        if steps >= due {
            break;
        }
        kept = now;
        steps += stride;
    }
    let since = now.offset - kept.offset;
    particle.offset = kept.offset;
    particle.velocity = kept.velocity;
    particle.state = steps | kept.fate | select(STATE_SHOWN, 0u, now.fate == STATE_DEAD);
    particle.latest = vec3u(half_pair(since.x, now.velocity.x), half_pair(since.y, now.velocity.y), half_pair(since.z, now.velocity.z));
    return particle;
}

var<workgroup> alive: atomic<u32>;

@compute @workgroup_size(64)
fn simulate(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if id.x < system.count {
        let number = system.first + id.x;
        var particle = particles[number & system.mask];
        if id.x >= system.made {
            particle = newborn(number);
        }
        particle = brought_up_to_date(particle);
        particles[number & system.mask] = particle;
        if (particle.state & STATE_SHOWN) != 0u {
            atomicAdd(&alive, 1u);
        }
    }
    workgroupBarrier();
    if lane == 0u {
        atomicAdd(&counters.particles, atomicLoad(&alive));
    }
}
