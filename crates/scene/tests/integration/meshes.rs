use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec4};
use orogen_core::Asset;
use orogen_scene::{Mesh, Shape};

fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles().map(|triangle| triangle.map(|vertex| mesh.positions[vertex]))
}

#[test]
fn built_in_shapes_have_the_area_and_volume_of_their_formulas() {
    let cases = [
        (Mesh::cube(), 6.0, 1.0),
        (Mesh::sphere(), PI, PI / 6.0),
        (Mesh::cylinder(), 1.5 * PI, PI / 4.0),
        (Mesh::capsule(), 2.0 * PI, PI / 4.0 + PI / 6.0),
        (Mesh::plane(), 1.0, 0.0),
        (Mesh::quad(), 1.0, 0.0),
        (Mesh::grid(7, 300), 1.0, 0.0),
    ];
    for (mesh, area, volume) in cases {
        assert_eq!(mesh.check(), Ok(()));
        // The volume is positive only if every triangle winds counter-clockwise from outside.
        let found_area: f32 = corners(&mesh).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
        let found_volume: f32 = corners(&mesh).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!(
            (found_area / area - 1.0).abs() < 0.01 && (found_volume - volume).abs() <= 0.01 * volume,
            "{found_area}, {found_volume}"
        );
        for (triangle, [a, b, c]) in mesh.triangles().zip(corners(&mesh)) {
            assert!(triangle.iter().all(|&vertex| mesh.normals[vertex].dot((b - a).cross(c - a).normalize()) > 0.99));
            // Seen from outside, no texture is mirrored: with v down, that is clockwise in uv.
            let [u, v, w] = triangle.map(|vertex| mesh.uvs[vertex]);
            assert!((v - u).perp_dot(w - u) < 0.0);
        }
    }
}

#[test]
fn the_quad_and_the_grid_are_laid_out_as_documented() {
    let quad = Mesh::quad();
    assert!(
        quad.positions.iter().zip(&quad.uvs).all(|(position, uv)| *uv == Vec2::new(position.x + 0.5, 0.5 - position.y))
    );
    assert_eq!((quad.normals[0], Mesh::plane().normals[0]), (Vec3::Z, Vec3::Y));

    let grid = Mesh::grid(4, 2);
    assert_eq!(
        (grid.positions.len(), grid.triangle_count(), grid.positions[5 + 1]),
        (15, 16, Vec3::new(-0.25, 0.0, 0.0))
    );
    assert!(Mesh::grid(0, 5).check().is_err() && Shape::Cube.mesh_with([u32::MAX; 2]).check().is_err());
}

#[test]
fn smooth_normals_follow_an_edited_surface() {
    let mut mesh = Mesh::grid(5, 5);
    mesh.positions.iter_mut().for_each(|position| position.y = 0.75 * position.x);
    mesh.smooth_normals();
    assert!(mesh.normals.iter().all(|normal| normal.abs_diff_eq(Vec3::new(-0.6, 0.8, 0.0), 1e-5)));
}

#[test]
fn tangents_follow_u_and_split_at_a_mirrored_seam() {
    let mut mesh = Shape::Quad.mesh_with([2, 1]);
    mesh.uvs.iter_mut().for_each(|uv| uv.x = 1.0 - (2.0 * uv.x - 1.0).abs());
    let mesh = mesh.with_generated_tangents(0).unwrap();
    assert_eq!(mesh.positions.len(), 8);
    for (triangle, [a, b, c]) in mesh.triangles().zip(corners(&mesh)) {
        let expected =
            if (a + b + c).x < 0.0 { Vec4::new(1.0, 0.0, 0.0, 1.0) } else { Vec4::new(-1.0, 0.0, 0.0, -1.0) };
        assert!(triangle.iter().all(|&vertex| mesh.tangents[vertex].abs_diff_eq(expected, 1e-5)));
    }
}

#[test]
fn a_round_shapes_levels_of_detail_are_closed_and_stray_no_more_than_they_say() {
    // How far a point inside each is from its surface.
    type Depth = fn(Vec3) -> f32;
    let depths: [(Shape, Depth); 3] = [
        (Shape::Sphere, |at| 0.5 - at.length()),
        (Shape::Capsule, |at| 0.5 - at.distance(Vec3::Y * at.y.clamp(-0.5, 0.5))),
        (Shape::Cylinder, |at| (0.5 - at.with_y(0.0).length()).min(0.5 - at.y.abs())),
    ];
    for (shape, depth) in depths {
        for (segments, levels) in [([48, 24], 3), ([32, 18], 3), ([19, 7], 2), ([9, 2], 1), ([7, 30], 0)] {
            let mesh = shape.mesh_with(segments);
            assert_eq!((mesh.check(), mesh.lods().len()), (Ok(()), levels));
            for lod in mesh.lods() {
                let (mut areas, mut deepest) = (Vec3::ZERO, 0f32);
                for [a, b, c] in corners(&mesh.clone().with_indices(lod.indices.clone())) {
                    assert!((b - a).cross(c - a).dot(a) > 0.0, "it faces outwards");
                    areas += (b - a).cross(c - a);
                    let shares = (0..=8).flat_map(|u| (0..=8 - u).map(move |v| Vec2::new(u as f32, v as f32) / 8.0));
                    deepest = shares.map(|at| depth(a + (b - a) * at.x + (c - a) * at.y)).fold(deepest, f32::max);
                }
                assert!(areas.length() < 1e-4, "{shape:?} {segments:?} has a hole");
                assert!(
                    (0.5 * lod.error..=lod.error + 1e-5).contains(&deepest),
                    "{shape:?} {segments:?}: {deepest} for {}",
                    lod.error
                );
            }
        }
    }
}
