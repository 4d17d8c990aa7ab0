//! The G-buffer against forward shading, and the optimisations of the frame against drawing without them.

use orogen::glam::Affine3A;
use orogen::prelude::*;
use orogen::{Compare, Deformed, Influences, Picture, Primitive, Stencil};

use crate::poses::model_of;
use crate::stage::*;

/// A bias of one step moves nothing visibly, and has a material lit as it is drawn.
fn forward(material: &Material) -> Material {
    material.clone().with_raster(RasterState { depth_bias: 1, ..RasterState::SOLID })
}

/// The share of pixels that differ by more than `share` of their light.
fn unlike(a: &Picture, b: &Picture, share: f32) -> f32 {
    let differs = |(a, b): &(&Vec3, &Vec3)| (**a - **b).abs().cmpgt(a.max(Vec3::splat(0.02)) * share).any();
    a.pixels().iter().zip(b.pixels()).filter(differs).count() as f32 / a.pixels().len() as f32
}

fn studio() -> Game {
    let mut game = game();
    game.world.environment_mut().fog = Some(Fog { density: 0.02, ..Fog::default() });
    game.world.spawn("camera").at([0.0, 1.0, 2.0]).looking_at(Vec3::ZERO).with(sharp(Camera::perspective(40.0)));
    game.world.spawn("sun").looking_at([0.5, -1.0, -0.6]).with(Light::directional(3.0));
    game.world.spawn("lamp").at([-1.5, 0.5, 1.0]).with(Light::point(4.0, 9.0).with_shadows(true));
    let floor = MeshRenderer::new(Mesh::plane(), Material::default());
    game.world.spawn("floor").at([0.0, -0.5, 0.0]).scaled([9.0; 3]).with(floor);
    game
}

#[test]
fn any_material_looks_the_same_through_the_g_buffer_as_lit_forward() {
    let (mut game, mut random) = (studio(), Random(5));
    let paint = Handle::new(Material::default());
    game.world.spawn("ball").with(MeshRenderer::new(Mesh::sphere(), &paint));
    let leaf = Handle::new(Shader::new(
        "fn surface(point: Point, base: Surface) -> Surface {
            var out = base;
            out.translucency = parameters.through;
            out.occlusion = point.uv.y;
            return out;
        }",
    ));
    for round in 0..18 {
        let material = Material {
            shading: [Shading::Pbr, Shading::Phong, Shading::Unlit][round % 3],
            color: random.vector(0.0, 1.5).into(),
            emissive: (random.vector(0.0, 3.0) * (round % 2) as f32).into(),
            metallic: random.within(-0.3, 1.3).clamp(0.0, 1.0),
            roughness: random.within(0.1, 1.0),
            specular: random.vector(0.0, 1.0).into(),
            ambient: random.vector(0.0, 1.0).into(),
            shininess: random.within(2.0, 200.0),
            clearcoat: if round == 6 { 1.0 } else { 0.0 },
            shader: (round >= 12).then(|| leaf.clone()),
            ..Material::default().with_parameter("through", 0.05 * random.below(20) as f32)
        };
        let [deferred, forward] = [material.clone(), forward(&material)].map(|material| {
            paint.edit(|paint| *paint = material);
            game.light(48)
        });
        assert!(unlike(&forward, &deferred, 0.015) < 0.002, "round {round}: {}", unlike(&forward, &deferred, 0.015));
    }
}

#[test]
fn the_shaders_with_all_of_the_lighting_draw_what_the_specialized_ones_do() {
    let mut game = studio();
    game.world.spawn("").at([0.6, 0.0, 0.0]).with(MeshRenderer::new(Mesh::sphere(), Material::matte(Color::RED)));
    game.world.spawn("").at([-0.6, 0.0, 0.0]).with(MeshRenderer::new(Mesh::sphere(), forward(&Material::default())));
    let specialized = game.live_picture(48, 48).unwrap();
    game.renderer().unwrap().settings.shader_specialization = false;
    assert_eq!(unlike(&specialized, &game.live_picture(48, 48).unwrap(), 0.004), 0.0);
    assert_eq!(unlike(&specialized, &game.picture(48, 48).unwrap(), 0.004), 0.0, "a live frame is the still picture");

    // So a game's first spot light and first glowing material stall nothing.
    game.world.spawn("").at([0.0, 2.0, 0.0]).looking_at(Vec3::ZERO).with(Light::directional(1.0).with_shadows(false));
    let glowing = Material { emissive: Color::GREEN, ..Material::default() };
    game.world.spawn("").with(MeshRenderer::new(Mesh::cube(), glowing));
    game.live_picture(48, 48).unwrap();
    assert_eq!(game.stats().pipelines_created, 0);
}

fn hills(scatter: Vec<Scatter>) -> Game {
    let mut game = game();
    let ridge = |x: f32, z: f32| 30.0 * (-(z / 40.0).powi(2)).exp() + 6.0 * (x / 23.0).sin();
    game.world.spawn("terrain").with(Terrain { scatter, ..Terrain::from_fn(129, 129, 8.0, ridge).unwrap() });
    game.world.spawn("sun").looking_at([0.5, -1.0, -0.6]).with(Light::directional(3.0).with_shadows(false));
    game.world.spawn("camera").at([0.0, 12.0, 300.0]).with(sharp(Camera::perspective(40.0)));
    game
}

/// The picture's mean light in blocks of 8 × 8 pixels.
fn blocks(picture: &Picture) -> Vec<Vec3> {
    let across = picture.width() / 8;
    let mut means = vec![Vec3::ZERO; (across * picture.height() / 8) as usize];
    pixels(picture).for_each(|(x, y, pixel)| means[(y / 8 * across + x / 8) as usize] += pixel / 64.0);
    means
}

/// With MSAA, layers are blended in the fragment shader and every impostor is drawn as triangles.
#[test]
fn terrain_and_impostors_look_the_same_in_compute_as_with_msaa() {
    let mut game = hills(vec![Scatter { impostor_below: Some(400.0), ..Scatter::of_prop(Prop::Pine, 0.002) }]);
    game.object("camera").at([0.0, 60.0, 200.0]).looking_at(Vec3::ZERO);
    let [deferred, forward] = [Antialiasing::Taa, Antialiasing::Msaa].map(|antialiasing| {
        game.camera().antialiasing = antialiasing;
        blocks(&game.light(96))
    });
    let errors = || deferred.iter().zip(&forward).map(|(a, b)| a.distance(*b) / b.length());
    let (mean, worst) = (errors().sum::<f32>() / forward.len() as f32, errors().fold(0.0, f32::max));
    assert!(mean < 0.03 && worst < 0.2, "off by {mean} on average and {worst} at worst");
}

#[test]
fn foliage_and_skinned_meshes_behind_a_ridge_are_left_out() {
    let mut game = hills(vec![Scatter::of_prop(Prop::Pine, 0.002)]);
    let ball = Handle::new(Mesh::sphere());
    let influences = Influences::new(ball.get().positions.iter().map(|_| [(0, 1.0)].into_iter()));
    let model = model_of(Primitive { mesh: ball.clone(), material: None, influences, targets: Vec::new() });
    // The last is behind the ridge, but its joint lifts it over.
    for (z, lift) in [(280.0, 0.0), (-100.0, 0.0), (-120.0, 0.0), (-100.0, 20.0)] {
        let joints = vec![Affine3A::from_translation(Vec3::Y * lift)];
        let pose = Deformed { model: model.clone(), primitive: (0, 0), joints, weights: Vec::new() };
        let renderer = MeshRenderer::new(&ball, Material::unlit(Color::RED));
        game.world.spawn("").at([0.0, 10.0, z]).scaled([4.0; 3]).with(renderer).with(pose);
    }
    let (culled, stats) = (game.light(256), game.stats());
    game.renderer().unwrap().settings.occlusion_culling = false;
    assert_eq!(differing(&culled, &game.light(256), 0.0), 0);
    assert_eq!((stats.objects_visible, stats.objects_hidden), (2, 2));
    assert!(stats.scattered_visible * 2 < game.stats().scattered_visible, "{stats:?}");
}

#[test]
fn a_material_that_depends_on_its_order_does_not_switch_occlusion_culling_off() {
    let unusual = |order, depth: DepthState, write| Material {
        order,
        depth: depth.into(),
        blend: BlendState { write, ..BlendState::default() }.into(),
        ..Material::unlit(Color::GREEN)
    };
    let usual = DepthState::default;
    for material in [
        unusual(-1, usual(), [false; 4]),
        unusual(-1, DepthState { compare: Compare::Always, write: Some(false), ..usual() }, [true; 4]),
        unusual(0, DepthState { stencil: Some(Stencil::default()), ..usual() }, [true; 4]),
        unusual(1, DepthState { compare: Compare::Greater, ..usual() }, [false, true, false, false]),
    ] {
        let mut game = flat_game();
        wall(&mut game, Material::unlit(Color::BLUE));
        let (ball, red) = (Handle::new(Mesh::sphere()), Handle::new(Material::unlit(Color::RED)));
        for index in 0..60 {
            game.world
                .spawn("")
                .at([0.01 * index as f32, 0.5, -3.0])
                .scaled([0.3; 3])
                .with(MeshRenderer::new(&ball, &red));
        }
        for z in [-1.0, 1.0] {
            game.world
                .spawn("")
                .at([0.5 * z, -0.5, z])
                .scaled([0.5; 3])
                .with(MeshRenderer::new(Mesh::quad(), material.clone()));
        }
        game.live_picture(64, 64).unwrap();
        let (culled, hidden) = (game.live_picture(64, 64).unwrap(), game.stats().objects_hidden);
        game.renderer().unwrap().settings.occlusion_culling = false;
        assert!(
            hidden >= 60 && differing(&culled, &game.picture(64, 64).unwrap(), 0.0) == 0,
            "{hidden} with {material:?}"
        );
    }
}

#[test]
fn a_tree_fades_into_its_impostor_as_the_camera_backs_away() {
    let card = |color| orogen::ScatterPart { mesh: Mesh::cube().into(), material: Some(Material::unlit(color).into()) };
    let lods = vec![orogen::ScatterLod { below: 100.0, parts: vec![card(Color::GREEN)] }];
    let scatter = Scatter {
        parts: vec![card(Color::RED)],
        lods,
        density: 0.02,
        scale: [1.0; 2],
        variation: Some(0.0),
        ..Scatter::default()
    };
    let mut game = dark_game();
    let ground = Terrain { scatter: vec![scatter], ..Terrain::from_fn(3, 3, 4.0, |_, _| 0.0).unwrap() };
    game.world.spawn("terrain").with(ground);
    game.world.spawn("camera").with(Camera::perspective(30.0));
    let greens: Vec<f32> = (0..40)
        .map(|step| {
            game.object("camera").at([0.0, 14.0 + 0.5 * step as f32, 0.0]).rotated([-90.0, 0.0, 0.0]);
            let sum: Vec3 = game.light(96).pixels().iter().sum();
            sum.y / (sum.x + sum.y)
        })
        .collect();
    let largest_step = greens.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f32::max);
    assert!(greens[0] == 0.0 && greens[39] == 1.0 && largest_step < 0.3, "{greens:?}");
}
