//! Levels of detail, and meshes of lines and points.

use orogen::prelude::*;
use orogen::{MeshLod, Topology, ViewMode};

use crate::stage::*;

/// A square of 32 triangles, which can be drawn as 2, or as 1.
fn square() -> Mesh {
    let positions = (0..25).map(|index| vec3((index % 5) as f32, (index / 5) as f32, 0.0) / 4.0 - vec3(0.5, 0.5, 0.0));
    let cells = (0..20).filter(|first| first % 5 < 4).flat_map(|first| [0, 1, 5, 5, 1, 6].map(|corner| first + corner));
    let lods =
        [(vec![0, 4, 20, 20, 4, 24], 0.01), (vec![0, 4, 20], 0.04)].map(|(indices, error)| MeshLod { indices, error });
    Mesh::new(positions).with_indices(cells).with_normals([Vec3::Z; 25]).with_lods(lods)
}

#[test]
fn a_level_of_detail_is_used_where_its_error_is_under_half_a_pixel() {
    let mut game = dark_game();
    game.world.spawn("camera").with(sharp(Camera::perspective(90.0)));
    game.renderer().unwrap().settings.small_object_culling = false;
    let mesh: Handle<Mesh> = square().into();
    let twice = Material::unlit(Color::WHITE).with_next_pass(Material::unlit(Color::RED));
    game.world.spawn("square").scaled([2.0; 3]).with(MeshRenderer::new(&mesh, twice));
    // Half of one of 720 pixels is 1/720 of the distance. That is from its nearest point, 1.4 m before its middle.
    let mut triangles_at = |distance: f32| {
        game.object("square").set_position([0.0, 0.0, -distance - 1.414]);
        game.view(ViewMode::Albedo, 32);
        game.stats().triangles / 2
    };
    assert_eq!([14.0, 15.0, 57.0, 58.0].map(&mut triangles_at), [32, 2, 2, 1]);
    let mut triangles_with = |mesh_detail| {
        game.renderer().unwrap().settings.mesh_detail = mesh_detail;
        game.view(ViewMode::Albedo, 32);
        game.stats().triangles / 2
    };
    assert_eq!([2.0, f32::INFINITY].map(&mut triangles_with), [2, 32]);
    mesh.edit(|mesh| mesh.positions[12].z = 0.5);
    assert_eq!(triangles_with(1.0), 32, "they were made for other positions");

    let unsound = square().with_lods([MeshLod { indices: vec![0, 1, 25], error: 0.0 }]);
    assert!(orogen::Asset::check(&unsound).unwrap_err().contains("levels of detail"));
}

#[test]
fn lines_and_points_cover_their_pixels_and_are_unlit_without_normals() {
    // Through the middles of pixels of a picture of 16.
    let corners = [[2.0, 3.0], [12.0, 3.0], [5.0, 6.0], [5.0, 13.0]]
        .map(|[x, y]| vec3((x + 0.5) / 8.0 - 1.0, 1.0 - (y + 0.5) / 8.0, 0.0));
    for (topology, expected) in [(Topology::Lines, 16..=19), (Topology::Points, 4..=4)] {
        let mut game = flat_game();
        let mut mesh = Mesh::new(corners);
        mesh.topology = topology;
        let mesh: Handle<Mesh> = mesh.into();
        game.world.spawn("").with(MeshRenderer::new(&mesh, Material::matte(Color::RED)));
        game.world.spawn("sun").with(Light::directional(0.5 * std::f32::consts::PI));
        for mode in [ViewMode::Lit, ViewMode::Wireframe] {
            let picture = game.view(mode, 16);
            assert!(expected.contains(&covered(&picture)), "{topology:?}: {}", covered(&picture));
            assert!(
                pixels(&picture).all(|(x, y, found)| found == Vec3::ZERO || (found == Vec3::X && (x == 5 || y == 3)))
            );
        }
        mesh.edit(|mesh| mesh.normals = vec![Vec3::Z; 4]);
        assert_near(game.light(16).pixels().iter().copied().fold(Vec3::ZERO, Vec3::max), [0.5, 0.0, 0.0], 0.01);
    }
}
