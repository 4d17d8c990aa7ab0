//! The scene that stays on the GPU: what it costs, and that it stays right.

use orogen::prelude::*;
use orogen::{Renderer, ViewMode};

use crate::stage::*;

#[test]
fn an_idle_world_of_a_million_objects_costs_nothing_to_keep() {
    let mut game = dark_game();
    let limits = game.renderer().unwrap().gpu().device.limits();
    assert_eq!((limits.max_storage_buffer_binding_size, limits.max_storage_buffers_per_shader_stage), (128 << 20, 8));

    let quad = Handle::new(Mesh::quad());
    let colors = [Color::RED, Color::GREEN, Color::BLUE];
    let materials = colors.map(|color| Handle::new(Material::unlit(color)));
    // In a scrambled order, so that it is the renderer that finds the neighbours.
    for index in (0..1_000_000usize).map(|index| index * 7919 % 1_000_000) {
        game.world
            .spawn("")
            .at([(index % 1000) as f32, (index / 1000) as f32, 0.0])
            .with(MeshRenderer::new(&quad, &materials[index % 3]));
    }
    game.world.spawn("camera").at([983.5, 983.5, 5.0]).with(sharp(Camera::orthographic(32.0)));
    game.world.spawn("sun").with(Light::directional(1.0).with_shadows(false));
    let picture = game.light(32);
    assert!(pixels(&picture).all(|(x, y, pixel)| pixel == colors[((999 - y) * 1000 + 968 + x) as usize % 3].to_vec3()));

    // Long enough for the renderer's own housekeeping to come round.
    for _ in 0..70 {
        game.step().unwrap();
        game.light(32);
        let stats = game.stats();
        assert!(stats.transforms_updated == 0 && stats.upload_bytes < 64 << 10, "{stats:?}");
        // One draw for the occluders' depth, and one for the picture.
        assert!(
            (stats.objects, stats.draws) == (1_000_000, 2)
                && stats.objects_visible <= 34 * 34
                && stats.chunks_visible < 30,
            "{stats:?}"
        );
    }

    let scattered: Vec<_> = game.world.roots().step_by(10_000).take(100).collect();
    scattered.iter().for_each(|&object| game.world.object_mut(object).unwrap().translate(Vec3::Z));
    game.light(32);
    assert!(game.stats().transforms_updated == 100 && game.stats().upload_bytes < 64 << 10, "{:?}", game.stats());
}

struct Playground {
    random: Random,
    objects: Vec<GameObject>,
    meshes: Vec<Handle<Mesh>>,
    materials: Vec<Handle<Material>>,
    texture: Handle<Texture>,
    hidden: Layer,
}

impl Playground {
    fn new(world: &mut World, seed: u64) -> Self {
        let hidden = world.layers.define("hidden").unwrap();
        world.environment_mut().ambient = Color::grey(0.2);
        world
            .spawn("camera")
            .at([0.0, 4.0, 14.0])
            .looking_at(Vec3::ZERO)
            .with(sharp(Camera { layers: LayerMask::ALL.without(hidden), ..Camera::default() }));
        world
            .spawn("sun")
            .looking_at([1.0, -2.0, -1.0])
            .with(Light { shadow_distance: Some(11.0), ..Light::directional(2.0) });
        Self {
            random: Random(seed),
            objects: Vec::new(),
            meshes: vec![Mesh::cube().into(), Shape::Sphere.mesh_with([6, 4]).into(), Mesh::quad().into()],
            materials: (0..5).map(|index| Material::matte(Color::hsv(index as f32 * 70.0, 0.8, 1.0)).into()).collect(),
            texture: Texture::new(Image::from_fn(2, 2, |x, y| Color::WHITE.with_alpha(((x + y) % 2) as f32))).into(),
            hidden,
        }
    }

    fn renderer(&mut self) -> MeshRenderer {
        let renderer = MeshRenderer::new(&self.meshes[self.random.below(3)], &self.materials[self.random.below(5)]);
        MeshRenderer { cast_shadows: self.random.below(4) > 0, ..renderer }
    }

    fn spawn(&mut self, world: &mut World, count: usize) {
        for _ in 0..count {
            let (at, turn, size) =
                (self.random.vector(-12.0, 12.0), self.random.vector(-180.0, 180.0), self.random.vector(0.3, 1.2));
            let renderer = self.renderer();
            self.objects.push(world.spawn("").at(at).rotated(turn).scaled(size).with(renderer).id());
        }
    }

    fn edit_object(&mut self, world: &mut World) {
        self.objects.retain(|&object| world.exists(object));
        let [id, other] = [(); 2].map(|()| self.objects[self.random.below(self.objects.len())]);
        let (renderer, mut object) = (self.renderer(), world.object_mut(id).unwrap());
        match self.random.below(11) {
            0 | 1 => object.set_position(self.random.vector(-12.0, 12.0)),
            2 => object.set_local_scale(self.random.vector(-1.5, 1.5)),
            3 => object.set_active(!object.is_active_self()),
            4 => object.set_layer((self.random.below(2) == 0).then_some(self.hidden)),
            5 => object.add(renderer),
            6 => drop(object.remove::<MeshRenderer>()),
            7 => drop(object.set_parent(other)),
            8 => object.destroy(),
            9 => self.objects.push(world.clone_object(id).unwrap().at(self.random.vector(-9.0, 9.0)).id()),
            _ => self.spawn(world, 1),
        }
    }

    fn edit_asset(&mut self) {
        let (material, mesh) = (self.materials[self.random.below(5)].clone(), self.random.below(3));
        let (pick, color) = (self.random.below(3), Color::from(self.random.vector(0.0, 1.0)));
        match self.random.below(8) {
            0 => material.edit(|material| material.color = color.with_alpha(0.6)),
            1 => material.edit(|material| {
                material.blend = [BlendState::OPAQUE, BlendState::MASK, BlendState::ALPHA][pick].into()
            }),
            2 => material.edit(|material| {
                material.raster = [RasterState::SOLID, RasterState::WIREFRAME, RasterState::DOUBLE_SIDED][pick].into()
            }),
            3 => material.edit(|material| material.color_map = (pick > 0).then(|| self.texture.clone())),
            4 => material.edit(|material| {
                material.next_pass =
                    (pick > 0).then(|| Material::unlit(color * 0.2).with_blend(BlendState::ADDITIVE).into())
            }),
            5 => self.meshes[mesh].edit(|mesh| {
                mesh.positions.iter_mut().for_each(|position| *position = *position * 1.1 + color.to_vec3())
            }),
            6 => self.meshes[mesh] = Shape::Cylinder.mesh_with([3 + pick as u32, 1]).into(),
            _ => self.texture.edit(|texture| texture.uv.offset += 0.3),
        }
    }
}

#[test]
fn after_random_edits_the_kept_scene_draws_as_a_fresh_one_without_culling() {
    for seed in [1, 2] {
        let mut game = dark_game();
        let mut playground = Playground::new(&mut game.world, seed);
        playground.spawn(&mut game.world, 900);
        for round in 0..6 {
            // One stretch is long enough for the objects that moved to be settled again.
            for frame in 0..if round == 2 { 140 } else { 3 } {
                let edits = if frame < 3 { [3, 40, 250][playground.random.below(3)] } else { 0 };
                (0..edits).for_each(|_| playground.edit_object(&mut game.world));
                (0..edits.min(2)).for_each(|_| playground.edit_asset());
                game.step().unwrap();
                game.view(ViewMode::Albedo, 1);
            }
            if round == 3 {
                playground.spawn(&mut game.world, 300);
            }
            let kept = game.light(64);
            let mut fresh = Renderer::new(game.renderer().unwrap().gpu().clone());
            fresh.settings.frustum_culling = false;
            let expected = fresh.linear_picture(&mut game.world, 64, 64).unwrap();
            assert!(covered(&expected) > 1000 && game.stats().objects_visible < fresh.stats().objects_visible);
            // Where two lines cross at one depth, either may win.
            assert!(
                differing(&kept, &expected, 0.003) <= 2,
                "seed {seed}, round {round}: {}",
                differing(&kept, &expected, 0.003)
            );
            assert_eq!(game.stats().objects, fresh.stats().objects);
        }
    }
}

#[test]
fn the_gpu_counts_what_a_test_of_each_object_does() {
    let mut game = flat_game();
    let renderer = MeshRenderer::new(Mesh::cube(), Material::default());
    let mut random = Random(3);
    let places: Vec<_> = (0..3000).map(|_| random.vector(-4.0, 4.0)).collect();
    places.iter().for_each(|&at| _ = game.world.spawn("").at(at).scaled([0.5; 3]).with(renderer.clone()));
    game.renderer().unwrap().settings.occlusion_culling = false;
    game.light(8);
    let in_view = places.iter().filter(|at| at.x.abs().max(at.y.abs()) <= 1.25).count() as u64;
    assert_eq!((game.stats().objects_visible, game.stats().triangles, game.stats().draws), (in_view, 12 * in_view, 1));
}

#[test]
fn a_mesh_edited_into_view_is_drawn() {
    let mut game = flat_game();
    let mesh = Handle::new(Mesh::quad());
    let renderer = MeshRenderer::new(&mesh, Material::unlit(Color::GREEN));
    (0..300)
        .for_each(|index| _ = game.world.spawn("").at([50.0 + index as f32 * 2.0, 0.0, 0.0]).with(renderer.clone()));
    assert_eq!(game.middle(), Vec3::ZERO);
    mesh.edit(|mesh| mesh.positions.iter_mut().for_each(|position| position.x -= 50.0));
    assert_eq!(game.middle(), Vec3::Y);
}

#[test]
fn assets_leave_the_gpu_with_their_last_user() {
    let mut game = flat_game();
    wall(&mut game, Material::default());
    let held = |game: &mut Game| {
        game.light(4);
        let stats = game.stats();
        [stats.meshes, stats.materials, stats.textures, stats.asset_bytes]
    };
    let before = held(&mut game);
    for _ in 0..3 {
        let material = Material::default().with_color_map(Texture::new(Image::from_fn(64, 64, |_, _| Color::RED)));
        let renderer = MeshRenderer::new(Mesh::grid(200, 200), material.clone());
        let (mesh, image) =
            (renderer.mesh.downgrade(), material.color_map.as_ref().unwrap().get().image.as_ref().unwrap().downgrade());
        let terrain = Terrain { material: Some(material.into()), ..Terrain::from_fn(9, 9, 1.0, |x, _| x).unwrap() };
        let first = game.world.spawn("").with(renderer.clone()).with(terrain).id();
        let second = game.world.spawn("").with(renderer).id();
        let with_both = held(&mut game);
        assert!((0..4).all(|index| with_both[index] > before[index]));

        game.world.destroy(first);
        assert_eq!(held(&mut game)[..3], [before[0] + 1, before[1] + 1, before[2] + 1]);
        game.world.destroy(second);
        assert_eq!(held(&mut game), before);
        assert!(mesh.upgrade().is_none() && image.upgrade().is_none());
    }
}

#[test]
fn an_unsound_mesh_is_reported_once_and_the_rest_is_drawn() {
    let mut game = flat_game();
    wall(&mut game, Material::unlit(Color::GREEN));
    let mesh = game.world.assets.insert("bent", Mesh::quad().with_indices([0, 2, 7]));
    game.world.spawn("").at(Vec3::Z).with(MeshRenderer::new(&mesh, Material::unlit(Color::RED)));
    assert_eq!(
        game.picture(4, 4).unwrap_err().to_string(),
        "mesh `bent`: indices[2] is 7, which is out of range: there are 4 positions"
    );
    assert_eq!(game.middle(), Vec3::Y);
    mesh.edit(|mesh| *mesh = Mesh::quad());
    assert_eq!(game.middle(), Vec3::X);
}
