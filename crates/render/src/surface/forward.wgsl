// Forward shading: fragment stages that light a surface as it is drawn, for materials that the G-buffer cannot hold.

struct EngineForwardOutput {
    @location(0) color: vec4f,
    // A blended surface replaces the motion behind it where it is mostly opaque.
    @location(1) motion: vec4f,
}

struct Shaded {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

fn shaded(in: Varyings, is_front: bool) -> Shaded {
    let across = engine_triangle_normal(in);
    let at = evaluate_material(in, is_front);
    let plane = select(unit_or(across, at.point.normal), at.point.normal, ENGINE_WIRE);
    let depth = dot(in.position, engine_view.forward);

    var light = at.surface.color + at.surface.emissive;
    if !ENGINE_UNLIT {
        let receiver = Receiver(in.position, plane, at.point.to_eye, in.clip.xy, depth);
        light = shade_surface(in.material, at.surface, receiver, ENGINE_PHONG, !ENGINE_READS_PICTURE);
    }
    let air = air_between(in.position);
    // An additive surface skips the fog's in-scattered light, which the colour target already holds.
    let seen = light * air.transmittance + select(air.light, vec3f(0.0), ENGINE_BLENDED && material_has(in.material, MATERIAL_ADDITIVE));
    let alpha = select(1.0, saturate(at.surface.alpha), ENGINE_BLENDED && material_has(in.material, MATERIAL_USES_ALPHA));
    if ENGINE_BLENDED && (in.position.y < engine_view.heights.x || in.position.y >= engine_view.heights.y) {
        discard;
    }
    return Shaded(vec4f(exposed(seen), alpha), at.samples);
}

@fragment
fn fragment_lit(in: Varyings, @builtin(front_facing) is_front: bool) -> EngineForwardOutput {
    let color = shaded(in, is_front).color;
    return EngineForwardOutput(color, vec4f(engine_motion(in.clip.xy, in.previous), 0.0, step(0.5, color.a)));
}

@fragment
fn fragment_cutout(in: Varyings, @builtin(front_facing) is_front: bool) -> Shaded {
    return shaded(in, is_front);
}
