//! Rocks: ellipsoids cut by random planes.

use glam::{Vec2, Vec3, vec3};
use orogen_core::Handle;
use orogen_scene::{Material, Texture};

use super::mesh_builder::MeshBuilder;
use crate::noise::Random;
use crate::{Look, Scatter, ScatterLod, ScatterPart, Solid};

pub(super) fn boulder() -> Scatter {
    rock(12, vec3(1.0, 0.72, 0.85), Solid::Sphere { radius: 0.65 })
}

pub(super) fn slab() -> Scatter {
    rock(31, vec3(1.7, 0.42, 1.15), Solid::Box { size: [2.0, 0.4, 1.4] })
}

pub(super) fn crag() -> Scatter {
    Scatter { align: Some(0.3), ..rock(57, vec3(1.05, 2.1, 0.8), Solid::Capsule { radius: 0.65, height: 1.6 }) }
}

/// `reaches` are the ellipsoid's radii.
fn rock(seed: u32, reaches: Vec3, solid: Solid) -> Scatter {
    let [colors, _, normals, _] = Look::Rock.maps().clone();
    let stone = Material { roughness: 0.9, ..Material::new([1.25; 3]) };
    let stone: Handle<Material> =
        stone.with_color_map(Texture::new(colors)).with_normal_map(Texture::new(normals)).into();

    let mut random = Random(seed);
    let slices = [(); 22]
        .map(|()| Vec3::from([(); 3].map(|()| random.within(-1.0, 1.0))).normalize() / random.within(0.62, 0.9));
    // A high power mean of the slices, which rounds the edges where they meet.
    let surface = |way: Vec3| {
        let reach =
            slices.iter().map(|slice| slice.dot(way).max(0.0).powi(24)).fold(1.0, |a, b| a + b).powf(1.0 / 24.0);
        way / reach * reaches + Vec3::Y * 0.12
    };
    let version = |cells: u32| {
        let mut rock = MeshBuilder::default();
        for (face, out) in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).enumerate() {
            let (right, up) = out.any_orthonormal_pair();
            let point = |uv: Vec2| surface((out + right * (2.0 * uv.x - 1.0) + up * (2.0 * uv.y - 1.0)).normalize());
            for index in 0..(cells + 1).pow(2) {
                let uv = Vec2::new((index % (cells + 1)) as f32, (index / (cells + 1)) as f32) / cells as f32;
                let slope = |way: Vec2| point(uv + way * 0.03) - point(uv - way * 0.03);
                let shade = Vec3::splat(0.85 + 0.25 * point(uv).y / reaches.y);
                rock.vertex(
                    point(uv),
                    slope(Vec2::X).cross(slope(Vec2::Y)),
                    uv * 0.3 * reaches.max_element() + 0.17 * face as f32,
                    shade,
                );
            }
            rock.join_quads(cells + 1, cells + 1);
        }
        vec![ScatterPart::new(rock.0, &stone)]
    };
    Scatter {
        parts: version(9),
        lods: vec![ScatterLod { below: 150.0, parts: version(3) }, ScatterLod { below: 24.0, parts: version(1) }],
        align: Some(0.8),
        variation: Some(0.25),
        collider: Some(solid),
        ..Scatter::default()
    }
}
