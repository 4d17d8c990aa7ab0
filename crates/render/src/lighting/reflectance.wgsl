// How a surface reflects light: glTF's metallic-roughness model, or Phong's.

struct Reflectance {
    normal: vec3f,
    to_eye: vec3f,
    // The diffuse albedo.
    diffuse: vec3f,
    // Specular reflectance head on and at a grazing angle; for Phong, only the first is used.
    head_on: vec3f,
    grazing: vec3f,
    // The fraction of uniform light that the specular lobe reflects to the eye.
    specular_albedo: vec3f,
    // The square of the roughness, or Phong's shininess.
    width: f32,
    is_phong: bool,
    // The fraction of `diffuse` that applies to light from behind.
    translucency: f32,
    // The fraction of light that the clearcoat reflects, and that so does not reach the base.
    coat: f32,
    coat_width: f32,
    coat_normal: vec3f,
}

// `SIDE` in `lobe.rs`.
const ENGINE_LOBE_SIDE = 32u;
const SMOOTHEST = 0.045;
const DIELECTRIC = 0.04;

fn reflectance_of(material: u32, at: Surface, to_eye: vec3f, is_phong: bool) -> Reflectance {
    let color = max(at.color, vec3f(0.0));
    if is_phong {
        let row = &engine_materials[material];
        return Reflectance(at.normal, to_eye, color, (*row).specular, vec3f(0.0), vec3f(0.0), (*row).shininess, true, at.translucency, 0.0, 1.0, at.normal);
    }
    let roughness = clamp(at.roughness, SMOOTHEST, 1.0);
    let metallic = saturate(at.metallic);
    let lobe = engine_table_at(vec2f(sqrt(saturate(dot(at.normal, to_eye))), roughness) * f32(ENGINE_LOBE_SIDE - 1u)).xy;

    // GGX loses the light that bounces between microfacets. Scaling the lobe gives it back (Turquin,
    // "Practical multiple scattering compensation for microfacet models", 2019). Metal and
    // dielectric are scaled apart, or a blend of the two would still lose some.
    let lost = 1.0 / (lobe.x + lobe.y) - 1.0;
    let metal = min(color, vec3f(1.0));
    let metal_gain = 1.0 + metal * lost;
    let dielectric_gain = 1.0 + DIELECTRIC * lost;
    let head_on = mix(vec3f(DIELECTRIC * dielectric_gain), metal * metal_gain, metallic);
    let grazing = mix(vec3f(dielectric_gain), metal_gain, metallic);
    // The diffuse base gets what the coat did not reflect.
    let diffuse = color * (1.0 - metallic) * (1.0 - (DIELECTRIC * lobe.x + lobe.y) * dielectric_gain);

    // As in glTF's KHR_materials_clearcoat.
    let coat_normal = unit_or(at.clearcoat_normal, at.normal);
    let coat_edge = 1.0 - saturate(dot(coat_normal, to_eye));
    let coat = select(0.0, saturate(at.clearcoat) * mix(DIELECTRIC, 1.0, pow(coat_edge, 5.0)), ENGINE_CLEARCOAT);
    let coat_roughness = clamp(at.clearcoat_roughness, SMOOTHEST, 1.0);
    return Reflectance(
        at.normal, to_eye, diffuse, head_on, grazing, head_on * lobe.x + grazing * lobe.y, roughness * roughness, false,
        at.translucency, coat, coat_roughness * coat_roughness, coat_normal,
    );
}

fn takes_light(at: Reflectance, to_light: vec3f) -> bool {
    return dot(at.normal, to_light) > 0.0 || at.translucency > 0.0 || at.coat > 0.0;
}

// The plane that a shadow map holds for a receiver. A light sees whichever side of a leaf faces it.
fn plane_for_light(at: Reflectance, plane: vec3f, to_light: vec3f) -> vec3f {
    return plane * select(1.0, -1.0, at.translucency > 0.0 && dot(plane, to_light) < 0.0);
}

// GGX for a perfect reflector, times N·L.
fn specular_lobe(normal: vec3f, width: f32, to_eye: vec3f, to_light: vec3f, halfway: vec3f) -> f32 {
    let n_l = saturate(dot(normal, to_light));
    let n_v = max(dot(normal, to_eye), 1e-3);
    let a2 = width * width;

    // Take the sine from the cross product, because 1 - cos² loses all precision at a sharp highlight.
    let n_h = dot(normal, halfway);
    let off_peak = cross(normal, halfway);
    let spread = dot(off_peak, off_peak) + n_h * n_h * a2;
    let distribution = a2 / (M_PI * spread * spread);
    // Height-correlated Smith (Heitz, 2014), with the 1 / (4 N·L N·V) folded in.
    let visibility = 0.5 / (n_l * sqrt(n_v * n_v * (1.0 - a2) + a2) + n_v * sqrt(n_l * n_l * (1.0 - a2) + a2));
    return distribution * visibility * n_l;
}

// The BRDF times N·L: the light sent to the eye for each lux from `to_light`. A zero normal reflects light from all
// sides equally.
fn reflected_light(at: Reflectance, to_light: vec3f) -> vec3f {
    if all(at.normal == vec3f(0.0)) {
        return at.diffuse / M_PI;
    }
    let n_l = saturate(dot(at.normal, to_light));
    let diffuse = at.diffuse * (n_l + at.translucency * saturate(-dot(at.normal, to_light)));
    if at.is_phong {
        let r_v = dot(reflect(-to_light, at.normal), at.to_eye);
        let highlight = select(0.0, pow(clamp(r_v, 1e-9, 1.0), at.width), r_v > 0.0 && n_l > 0.0);
        return (diffuse + at.head_on * highlight) / M_PI;
    }
    let halfway = unit_or(to_light + at.to_eye, at.normal);
    let edge = 1.0 - saturate(dot(at.to_eye, halfway));
    let fresnel = mix(at.head_on, at.grazing, edge * edge * edge * edge * edge);
    let bare = diffuse / M_PI + fresnel * specular_lobe(at.normal, at.width, at.to_eye, to_light, halfway);
    if ENGINE_CLEARCOAT {
        return mix(bare, vec3f(specular_lobe(at.coat_normal, at.coat_width, at.to_eye, to_light, halfway)), at.coat);
    }
    return bare;
}
