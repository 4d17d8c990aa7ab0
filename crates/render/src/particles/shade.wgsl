// Turns particles into lit quads that face the camera. Particles have heavy overdraw, so they are lit at their corners
// and not per pixel.

const LIGHTING_GROUP = 1;

@group(0) @binding(2) var<storage> particles: array<Particle>;
@group(0) @binding(4) var<storage, read_write> quads: array<Quad>;

// The minimum width in pixels. A narrower particle would flicker, so it is drawn this wide and fainter.
const FEWEST_PIXELS = 2.0;

// The light that a white particle sends to the eye. It gets half of a sun's light, the average for a tumbling particle.
// The side whose `outward` direction faces the sun gets more, which makes a puff look round.
fn light_on_particle(position: vec3f, outward: vec3f) -> vec3f {
    var light = light_in_the_open(outward + vec3f(0.0, 1.1, 0.0));
    let clip = engine_view.to_clip * vec4f(position, 1.0);
    var at: Receiver;
    at.position = position;
    at.to_eye = -engine_view.forward;
    at.pixel = clamp(engine_clip_to_uv(clip.xyw) * engine_view.size, vec2f(0.0), engine_view.size - 1.0);
    at.depth = dot(position, engine_view.forward);
    if has_indirect_light() {
        light = indirect_light_at(at.pixel, at.depth)[0].rgb;
    }
    for (var i = 0u; i < engine_lighting.sun_count; i++) {
        let sun = engine_suns[i];
        at.plane = sun.to_light;
        light += sun.color / M_PI * (0.5 + 0.45 * dot(outward, sun.to_light)) * sun_shadow(sun, at, false) * cloud_shadow(position, sun.to_light);
    }
    // Lamps light it as a matte, two-sided surface whose corners are bent back.
    var matte: Reflectance;
    matte.normal = normalize(outward + 0.7 * at.to_eye);
    matte.to_eye = at.to_eye;
    matte.diffuse = vec3f(1.0);
    matte.width = 1.0;
    matte.is_phong = true;
    matte.translucency = 1.0;
    at.plane = matte.normal;
    return light + light_from_lamps(matte, at).rgb;
}

fn quad_of(place: u32) -> Quad {
    var out: Quad;
    let is_additive = system_has(SYSTEM_ADDITIVE);
    let number = system.first + select(order.entries[place], place, is_additive);
    let particle = particles[number & system.mask];
    let present = present_of(particle, engine_view.eye);
    let depth = dot(present.position, engine_view.forward);
    if (particle.state & STATE_SHOWN) == 0u || depth <= engine_view.near {
        return out;
    }

    let age = age_of(particle);
    let life = age / particle.lifetime;
    var color = system.colors[0];
    var growth = system.keys[0].z;
    for (var key = 1; key < 8; key++) {
        let before = system.keys[key - 1].xy;
        let share = saturate((life - before) / max(system.keys[key].xy - before, vec2f(1e-9)));
        color = mix(color, system.colors[key], share.x);
        growth = mix(growth, system.keys[key].z, share.y);
    }
    let size = particle.size * growth;

    // Lay the quad out in the view plane, in metres at the particle's depth.
    let is_parallel = engine_view.orthographic == 1u;
    let screen = mat2x3f(engine_view.right, engine_view.up);
    let luck = chance(number, 3u);
    let angle = mix(system.rotation.x, system.rotation.y, luck.x) + mix(system.spin.x, system.spin.y, luck.y) * age;
    let receding = select(dot(present.streak, engine_view.forward) / depth, 0.0, is_parallel);
    let streak = (present.streak - present.position * receding) * screen;
    let trail = length(streak);
    var top = vec2f(-sin(angle), cos(angle));
    if system.stretch > 0.0 {
        top = select(vec2f(0.0, 1.0), streak / trail, trail > 1e-9);
    }
    let pixel = 2.0 * engine_view.half_height / engine_view.size.y * select(depth, 1.0, is_parallel);
    let wanted = vec2f(size, size + trail);
    let drawn = max(wanted, vec2f(FEWEST_PIXELS * pixel));
    let sides = mat2x2f(top.y, -top.x, -top.x, -top.y);
    let middle = present.position - screen * streak / 2.0;
    let clip = engine_view.to_clip * vec4f(middle, 1.0);
    // Remove the jitter. A particle is soft already, and has no TAA history to steady it.
    out.middle = engine_clip_to_uv(clip.xyw) * engine_view.size - engine_view.jitter;

    let thickness = max(size * system.softness, 1e-6);
    color.a = saturate(color.a) * (wanted.x / drawn.x) * (wanted.y / drawn.y) * saturate((depth - engine_view.near) / thickness);
    let outside = abs(out.middle - engine_view.size / 2.0) - engine_view.size / 2.0;
    if color.a <= 0.0 || clip.z < 0.0 || any(outside > vec2f(length(drawn) / pixel)) {
        return out;
    }
    let air = air_between(present.position);
    // Not a matrix: Direct3D's compiler would have to unroll a loop that writes to a column, and cannot.
    var lights = array(color.rgb, color.rgb, color.rgb, color.rgb);
    for (var corner = 0u; corner < 4u && system_has(SYSTEM_LIT); corner++) {
        let from_middle = vec2f(vec2u(corner & 1u, corner >> 1u)) - 0.5;
        // Light each corner from halfway to it, a point that is less often underground.
        let halfway = (present.position + middle + screen * (sides * (from_middle * drawn))) / 2.0;
        lights[corner] *= light_on_particle(halfway, screen * (sides * from_middle) * sqrt(2.0));
    }
    let seen = transpose(mat4x3f(
        exposed(lights[0] * air.transmittance), exposed(lights[1] * air.transmittance),
        exposed(lights[2] * air.transmittance), exposed(lights[3] * air.transmittance),
    ));
    out.red_and_green = vec4u(
        pack2x16float(vec2f(seen[0].x, seen[1].x)), pack2x16float(vec2f(seen[0].y, seen[1].y)),
        pack2x16float(vec2f(seen[0].z, seen[1].z)), pack2x16float(vec2f(seen[0].w, seen[1].w)),
    );
    out.blue = vec2u(pack2x16float(seen[2].xy), pack2x16float(seen[2].zw));
    // An additive particle skips the air's in-scattered light, which the colour target already holds.
    let haze = select(exposed(air.light), vec3f(0.0), is_additive);
    out.air = vec2u(pack2x16float(haze.rg), pack2x16float(vec2f(haze.b, color.a)));

    let lengths = min(drawn / (pixel * QUAD_SIDE_UNIT), vec2f(65000.0));
    let down = vec2f(1.0, -1.0);
    out.sides = vec2u(pack2x16float(sides[0] * down * lengths.x), pack2x16float(sides[1] * down * lengths.y));
    let frames = f32(system.frames.x * system.frames.y);
    out.frame = select(floor(luck.z * frames) + age * system.fps, life * (frames - 1.0), system.fps < 0.0);
    out.depth = depth;
    out.height = present.position.y;
    out.thickness = thickness;
    return out;
}

@compute @workgroup_size(64)
fn shade_particles(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < listed_count() {
        quads[thread.x] = quad_of(thread.x);
    }
}
