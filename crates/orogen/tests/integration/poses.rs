//! Skinning and morphing on the GPU, against the same mesh bent on the CPU.

use std::sync::Arc;

use orogen::glam::Affine3A;
use orogen::prelude::*;
use orogen::{Deformed, Influences, MorphTarget, Primitive, ViewMode};

use crate::stage::*;

pub fn model_of(primitive: Primitive) -> Arc<Model> {
    Arc::new(Model { meshes: vec![vec![primitive]], ..Model::default() })
}

/// A ball whose vertices follow up to `most` of 300 joints, and which has five morph targets.
fn ball(most: usize, random: &mut Random) -> Arc<Model> {
    let mesh = Shape::Sphere.mesh_with([12, 8]).with_generated_tangents(0).unwrap();
    let pull = |at: Vec3, index: usize| {
        ((299 - (at.y * 9.0 + 5.0) as usize * 20 - index) as u16, 0.1 + (at.x * index as f32).abs())
    };
    // The lowest vertices follow none.
    let pulls =
        mesh.positions.iter().map(|&at| (0..if at.y < -0.4 { 0 } else { most }).map(move |index| pull(at, index)));
    let mut target = |index: usize| {
        let way = random.vector(-0.3, 0.3);
        let list = |is_there: bool| {
            mesh.positions.iter().filter(|_| is_there).map(|at| way * at.dot(way).signum() * at.x).collect()
        };
        MorphTarget {
            name: String::new(),
            positions: list(index != 1),
            normals: list(index % 2 == 1),
            tangents: list(index == 3),
        }
    };
    let (influences, targets) = (Influences::new(pulls), (0..5).map(&mut target).collect());
    model_of(Primitive { mesh: mesh.into(), material: None, influences, targets })
}

fn stage() -> Game {
    let mut game = dark_game();
    game.world.spawn("camera").at([0.0, 1.5, 4.0]).looking_at(Vec3::ZERO).with(sharp(Camera::perspective(45.0)));
    game.world.spawn("sun").looking_at([0.5, -1.0, -0.6]).with(Light::directional(3.0));
    game.world.spawn("lamp").at([-2.0, 2.0, 1.0]).with(Light::point(9.0, 20.0).with_shadows(true));
    game.world
        .spawn("floor")
        .at([0.0, -1.0, 0.0])
        .scaled([9.0; 3])
        .with(MeshRenderer::new(Mesh::plane(), Material::matte(Color::WHITE)));
    game
}

/// Swaps each bent object's `Deformed` for the mesh that the CPU makes of it.
fn bend_on_the_cpu(game: &mut Game) {
    for (id, deformed) in game.world.each::<Deformed>().map(|(id, deformed)| (id, deformed.clone())).collect::<Vec<_>>()
    {
        let mut object = game.world.object_mut(id).unwrap();
        object.remove::<Deformed>();
        object.get_mut::<MeshRenderer>().unwrap().mesh =
            deformed.source().unwrap().deformed(&deformed.weights, &deformed.joints).into();
    }
}

#[test]
fn the_gpu_draws_and_shadows_what_the_cpu_works_out() {
    let bumps = Texture::new(Image::from_bytes_fn(1, 1, |_, _| [170, 150, 240, 255]));
    let materials: [Handle<Material>; 3] = [
        Material::new(Color::RED).with_normal_map(bumps).into(),
        Material::new(Color::GREEN.with_alpha(0.5)).with_blend(BlendState::ALPHA).into(),
        Material::new(Color::BLUE).with_raster(RasterState::WIREFRAME).into(),
    ];
    let mut random = Random(5);
    for most in [0, 3, 7] {
        let (mut game, model) = (stage(), ball(most, &mut random));
        for index in 0..5 {
            let mut joint = || {
                Affine3A::from_scale_rotation_translation(
                    random.vector(0.8, 1.3),
                    euler_degrees(random.vector(-25.0, 25.0)),
                    random.vector(-0.1, 0.1),
                )
            };
            let joints = (0..if most == 0 || index == 4 { 0 } else { 300 }).map(|_| joint()).collect();
            let weights = (0..5).map(|target| random.within(-1.0, 1.5) * f32::from(target != index)).collect();
            let mirror = if index == 3 { -1.0 } else { 1.0 };
            let object = game
                .world
                .spawn("")
                .at([0.6 * index as f32 - 1.2, 0.0, random.within(-1.0, 1.0)])
                .scaled([mirror, 1.2, 0.9]);
            object.with(MeshRenderer::new(Mesh::cube(), &materials[index % 3])).with(Deformed {
                model: model.clone(),
                primitive: (0, 0),
                joints,
                weights,
            });
        }
        let views =
            |game: &mut Game| [ViewMode::Lit, ViewMode::Normal, ViewMode::Depth].map(|mode| game.view(mode, 160));
        let on_gpu = views(&mut game);
        assert_eq!((game.stats().objects, game.stats().objects_visible), (6, 6));
        bend_on_the_cpu(&mut game);
        for (on_gpu, on_cpu) in on_gpu.iter().zip(views(&mut game)) {
            assert!(differing(on_gpu, &on_cpu, 0.02) < 80, "{} with {most} joints", differing(on_gpu, &on_cpu, 0.02));
        }
    }
}

#[test]
fn a_mesh_that_a_bone_moves_ten_metres_into_view_is_drawn_with_its_shadow() {
    let mesh = Mesh::cube();
    let influences = Influences::new(mesh.positions.iter().map(|_| [(0, 0.9)]));
    let model = model_of(Primitive { mesh: mesh.into(), material: None, influences, targets: Vec::new() });
    let mut game = stage();
    let empty = game.light(64);
    let deformed = Deformed { model, primitive: (0, 0), joints: vec![Affine3A::IDENTITY], weights: Vec::new() };
    game.world
        .spawn("cube")
        .at([10.0, 0.0, 0.0])
        .with(MeshRenderer::new(Mesh::cube(), Material::new(Color::RED)))
        .with(deformed);
    assert!(differing(&game.light(64), &empty, 0.02) < 9);

    game.object("cube").get_mut::<Deformed>().unwrap().joints[0].translation.x = -10.0;
    let moved = game.light(64);
    game.light(64);
    let held = game.stats();
    assert!(held.shadow_views_drawn == 0 && held.upload_bytes < 10240 + 128, "a held pose costs nothing: {held:?}");
    game.object("cube").at(Vec3::ZERO).remove::<Deformed>();
    assert!(differing(&moved, &empty, 0.02) > 400 && differing(&moved, &game.light(64), 0.02) < 9);
}

#[test]
fn a_pose_that_does_not_fit_is_an_error_and_one_that_is_not_finite_draws_nothing() {
    let (mut game, model) = (stage(), ball(2, &mut Random(1)));
    let empty = game.light(32);
    let deformed = Deformed { model, primitive: (0, 0), joints: vec![Affine3A::IDENTITY; 9], weights: Vec::new() };
    game.world.spawn("ball").with(MeshRenderer::new(Mesh::cube(), Material::default())).with(deformed);
    assert!(game.picture(8, 8).unwrap_err().to_string().contains("it has 9 joints"));
    game.object("ball").get_mut::<Deformed>().unwrap().weights = vec![f32::INFINITY];
    game.object("ball").get_mut::<Deformed>().unwrap().joints.clear();
    assert!(game.light(32) == empty);
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn animated_models_from_files_are_drawn_as_the_cpu_bends_them() {
    let data = std::path::PathBuf::from(std::env::var_os("OROGEN_TEST_DATA").unwrap());
    let files = ["Fox", "RiggedFigure", "AnimatedMorphCube"].map(|name| format!("gltf/{name}/glTF-Binary/{name}.glb"));
    for file in
        files.into_iter().chain(["obj-fbx/ufbx/blender_279_sausage_7400_binary.fbx".into()]).map(|file| data.join(file))
    {
        let mut game = stage();
        let model = game.world.assets.load_file::<Model>(&file).unwrap();
        let (scale, last) = (1.0 / model.get().bounds().half_size().max_element(), model.get().clips.len() - 1);
        game.world.spawn("model").at([0.0, -0.8, 0.0]).scaled([scale; 3]).with(ModelInstance::new(model));
        let at_rest = game.light(128);
        game.object("model").add(Animator::new(last));
        game.run_frames(37).unwrap();
        let on_gpu = game.light(128);
        bend_on_the_cpu(&mut game);
        let on_cpu = game.light(128);
        let (moved, wrong) = (differing(&on_gpu, &at_rest, 0.03), differing(&on_gpu, &on_cpu, 0.03));
        assert!(moved > 150 && wrong < 30, "{}: {moved}, {wrong}", file.display());
    }
}
