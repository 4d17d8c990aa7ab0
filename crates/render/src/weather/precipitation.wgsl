// Rain and snow. Each drop falls through a box that wraps around the camera, so drops need no stored state.

@group(0) @binding(2) var depths: texture_2d<f32>;

// Half of the drops are in a box this wide, and half in a box four times as wide. Both widths divide
// `ENGINE_CLOUD_PERIOD`.
const NEAR_BOX = 10.0;

struct Drop {
    @builtin(position) clip: vec4f,
    // From -1 to 1 over the drop.
    @location(0) place: vec2f,
    @location(1) color: vec4f,
    @location(2) screen: vec3f,
}

fn drop_luck(index: u32) -> vec4f {
    var bits = (index * vec4u(0x9e3779b9u, 0x85ebca6bu, 0xc2b2ae35u, 0x27d4eb2fu)) + 0x165667b1u;
    bits = (bits ^ (bits >> vec4u(15u))) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> vec4u(13u))) * 0x297a2d39u;
    return vec4f(bits >> vec4u(8u)) / 16777216.0;
}

@vertex
fn place_drop(@builtin(vertex_index) vertex: u32) -> Drop {
    let weather = engine_lighting.weather;
    let luck = drop_luck(vertex / 3u);
    let is_snow = luck.w * (weather.rain + weather.snow) < weather.snow;
    let own = fract(luck.w * 97.0);
    let box = select(NEAR_BOX, 4.0 * NEAR_BOX, vertex / 3u % 2u == 1u);
    let velocity = vec3f(weather.wind.x, 0.0, weather.wind.y) * 0.5 - vec3f(0.0, select(8.0, 1.0, is_snow) * (0.8 + 0.4 * own), 0.0);
    let eye = vec3f(weather.on_ground.x, engine_view.origin.y + engine_view.eye.y, weather.on_ground.y);
    let flutter = sin(engine_view.time * vec3f(1.3, 0.0, 1.7) * (0.5 + own) + 40.0 * luck.yzx) * select(0.0, 0.25, is_snow);
    let middle = (fract(luck.xyz + fract(velocity * engine_view.time / box) - fract(eye / box)) - 0.5) * box + flutter;

    // A drop thinner than a pixel is drawn wider and fainter.
    let pixel = 2.0 * engine_view.half_height / engine_view.size.y * length(middle);
    let radius = select(0.0014, 0.006 + 0.007 * own, is_snow) * box / NEAR_BOX;
    let drawn = max(radius, 0.9 * pixel);
    let to_eye = normalize(-middle);
    let across = normalize(cross(velocity, to_eye));
    let along = select(velocity / 55.0, vec3f(0.0), is_snow) + cross(to_eye, across) * drawn;
    var corners = array(vec2f(0.0, 2.0), vec2f(-1.74, -1.0), vec2f(1.74, -1.0));
    let place = corners[vertex % 3u];

    var out: Drop;
    let fade = (1.0 - smoothstep(0.35 * box, 0.5 * box, length(middle))) * smoothstep(0.3, 0.9, length(middle));
    let opacity = select(0.32 * radius / drawn, 0.9 * radius * radius / (drawn * drawn), is_snow) * fade * engine_is_exposed(middle, 0.0);
    let light = light_in_the_open(vec3f(0.0, 1.0, 0.0)) + 0.5 * engine_lighting.sun_on_level * cloud_shadow(middle, engine_lighting.first_sun.to_light);
    out.clip = engine_view.to_clip * vec4f(middle + (across * drawn * place.x + along * place.y) * f32(opacity > 0.0), 1.0);
    out.place = place;
    out.color = vec4f(exposed(light), 1.0) * opacity;
    out.screen = out.clip.xyw;
    return out;
}

@fragment
fn shade_drop(in: Drop) -> @location(0) vec4f {
    let uv = saturate(engine_clip_to_uv(in.screen));
    let behind = textureLoad(depths, min(vec2u(uv * engine_view.size), vec2u(engine_view.size) - 1u), 0).r;
    return in.color * saturate(1.3 * (1.0 - dot(in.place, in.place))) * f32(in.clip.z > behind);
}
