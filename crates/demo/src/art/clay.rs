//! Modelling with tubes: each is a stack of rings, coloured at its vertices.

use std::f32::consts::TAU;

use orogen::glam::Affine3A;
use orogen::prelude::*;
use orogen::{Influences, ModelNode, Primitive};

/// A level ellipse.
#[derive(Clone, Copy)]
pub struct Ring {
    center: Vec3,
    radii: Vec2,
    color: Color,
    /// It follows both alike.
    joints: [u16; 2],
}

pub fn ring(y: f32, radius: f32, color: u32) -> Ring {
    Ring { center: Vec3::Y * y, radii: Vec2::splat(radius), color: Color::hex(color), joints: [0; 2] }
}

impl Ring {
    /// With another radius along Z, and its middle moved along that.
    pub fn deep(self, radius: f32, z: f32) -> Self {
        Self { radii: self.radii.with_y(radius), center: self.center.with_z(z), ..self }
    }

    pub fn on(self, joint: u16) -> Self {
        self.between(joint, joint)
    }

    pub fn between(self, a: u16, b: u16) -> Self {
        Self { joints: [a, b], ..self }
    }
}

#[derive(Default)]
pub struct Clay {
    mesh: Mesh,
    joints: Vec<[u16; 2]>,
}

impl Clay {
    /// Joins rings from the lowest up, and closes the ends. With four sides it is a box whose half-sizes are the radii.
    pub fn tube(&mut self, place: Affine3A, sides: u32, rings: &[Ring]) -> &mut Self {
        let shut = |ring: &Ring| Ring { radii: Vec2::ZERO, ..*ring };
        let rings: Vec<_> =
            rings.first().map(shut).into_iter().chain(rings.iter().copied()).chain(rings.last().map(shut)).collect();
        for (level, ring) in rings.iter().enumerate() {
            let first = self.mesh.positions.len() as u32;
            for side in 0..sides {
                let around = Vec2::from_angle(TAU * (side as f32 + 0.5) / sides as f32) * ring.radii
                    / (TAU / 2.0 / sides as f32).cos();
                self.mesh.positions.push(place.transform_point3(ring.center + vec3(around.x, 0.0, -around.y)));
                self.mesh.colors.push(ring.color);
                self.joints.push(ring.joints);
                let [a, b] = [side, (side + 1) % sides].map(|side| first + side);
                self.mesh
                    .indices
                    .extend((level > 0).then(|| [a - sides, b - sides, b, a - sides, b, a]).into_iter().flatten());
            }
        }
        self
    }

    /// A straight piece of wood or iron.
    pub fn beam(
        &mut self,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        sides: u32,
        radius: f32,
        color: u32,
    ) -> &mut Self {
        let (from, to) = (from.into(), to.into());
        let place =
            Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, (to - from).normalize()), from);
        self.tube(place, sides, &[ring(0.0, radius, color), ring(from.distance(to), radius, color)])
    }

    /// A model of one node with flat faces.
    pub fn carved(&self) -> Model {
        model_of(self.mesh.flat_shaded(), Influences::default())
    }

    /// A model of one node that is smooth, and is ready for a skin.
    pub fn moulded(mut self) -> Model {
        self.mesh.smooth_normals();
        let weights = |&[a, b]: &[u16; 2]| if a == b { [(a, 1.0), (b, 0.0)] } else { [(a, 0.5), (b, 0.5)] };
        model_of(self.mesh, Influences::new(self.joints.iter().map(weights)))
    }
}

fn model_of(mesh: Mesh, influences: Influences) -> Model {
    Model {
        nodes: vec![ModelNode { name: "mesh".into(), mesh: Some(0), ..ModelNode::default() }],
        meshes: vec![vec![Primitive { mesh: mesh.into(), material: Some(0), influences, targets: Vec::new() }]],
        materials: vec![("paint".into(), Material { roughness: 0.85, ..Material::default() }.into())],
        ..Model::default()
    }
}

pub fn at(point: impl Into<Vec3>) -> Affine3A {
    Affine3A::from_translation(point.into())
}
