//! The mannequin's meshes. Each is made of tubes, which are stacks of horizontal ellipses.

use std::f32::consts::TAU;

use glam::{Vec2, vec3};
use orogen_core::Handle;

use super::bones::{ARMS, CHEST, HEAD, HIPS, LEGS, NECK, SIDES, SPINE, rest};
use crate::{Color, Influences, Material, Mesh, Primitive};

/// One ellipse: its height, its radii along X and Z, the Z of its centre, and two bones with equal weights.
type Ring = (f32, [f32; 2], f32, [usize; 2]);

/// Vertex colours. They multiply the material's colour, so the shading survives a change of that colour.
const PLAIN: Color = Color::WHITE;
const DARK: Color = Color::grey(0.12);
const HAIR: Color = Color::rgb(0.09, 0.08, 0.07);

/// The tubes of one material.
#[derive(Default)]
struct Tubes {
    mesh: Mesh,
    bones: Vec<[usize; 2]>,
}

impl Tubes {
    /// Joins rings from the lowest up, and closes the ends.
    fn add(&mut self, x: f32, shade: Color, rings: &[Ring]) {
        const AROUND: u32 = 14;

        let shut = |&(y, _, z, bones): &Ring| (y, [0.0; 2], z, bones);
        let all = rings.first().map(shut).into_iter().chain(rings.iter().copied()).chain(rings.last().map(shut));
        for (level, (y, radii, z, bones)) in all.enumerate() {
            let first = self.mesh.positions.len() as u32;
            for step in 0..AROUND {
                let offset = Vec2::from_angle(TAU * step as f32 / AROUND as f32) * Vec2::from(radii);
                self.mesh.positions.push(vec3(x + offset.x, y, z - offset.y));
                self.mesh.colors.push(shade);
                self.bones.push(bones);
                if level > 0 {
                    let [a, b] = [step, (step + 1) % AROUND].map(|step| first + step);
                    self.mesh.indices.extend([a - AROUND, b - AROUND, b, a - AROUND, b, a]);
                }
            }
        }
    }

    fn primitive(mut self, material: usize) -> Primitive {
        self.mesh.smooth_normals();
        let weights = |&[a, b]: &[usize; 2]| [(a as u16, 1.0), (b as u16, f32::from(a != b))];
        let influences = Influences::new(self.bones.iter().map(weights));
        Primitive { mesh: self.mesh.into(), material: Some(material), influences, targets: Vec::new() }
    }
}

/// Rings that follow one bone.
fn rigid<const N: usize>(bone: usize, rings: [(f32, [f32; 2], f32); N]) -> [Ring; N] {
    rings.map(|(y, radii, z)| (y, radii, z, [bone; 2]))
}

fn skin() -> Tubes {
    let mut tubes = Tubes::default();
    let neck = [
        (1.47, [0.06, 0.06], 0.005, [CHEST, NECK]),
        (1.54, [0.048, 0.05], 0.005, [NECK; 2]),
        (1.62, [0.05, 0.055], 0.005, [HEAD; 2]),
    ];
    let head = [
        (1.555, [0.025, 0.025], -0.055),
        (1.575, [0.054, 0.06], -0.032),
        (1.62, [0.073, 0.087], -0.012),
        (1.68, [0.082, 0.097], -0.005),
        (1.73, [0.08, 0.095], -0.003),
        (1.77, [0.055, 0.068], 0.0),
    ];
    let hair = [
        (1.61, [0.045, 0.04], 0.045),
        (1.66, [0.08, 0.07], 0.035),
        (1.715, [0.089, 0.094], 0.012),
        (1.745, [0.085, 0.104], -0.002),
        (1.78, [0.063, 0.08], 0.0),
        (1.8, [0.025, 0.035], 0.0),
    ];
    let nose = [(1.638, [0.015, 0.015], -0.101), (1.65, [0.013, 0.018], -0.101), (1.69, [0.006, 0.005], -0.099)];
    tubes.add(0.0, PLAIN, &neck);
    tubes.add(0.0, PLAIN, &rigid(HEAD, head));
    tubes.add(0.0, PLAIN, &rigid(HEAD, nose));
    tubes.add(0.0, HAIR, &rigid(HEAD, hair));
    for (arm, side) in ARMS.into_iter().zip(SIDES) {
        let eye = [(1.676, 0.005), (1.686, 0.011), (1.696, 0.005)].map(|(y, radius)| (y, [radius, 0.007], -0.091));
        let forearm = [
            (0.725, [0.008, 0.018], 0.0, [arm + 2; 2]),
            (0.75, [0.017, 0.038], 0.0, [arm + 2; 2]),
            (0.82, [0.024, 0.045], 0.0, [arm + 2; 2]),
            (0.88, [0.024, 0.029], 0.0, [arm + 1, arm + 2]),
            (0.93, [0.028, 0.031], 0.0, [arm + 1; 2]),
            (1.07, [0.042, 0.044], 0.0, [arm + 1; 2]),
            (1.14, [0.04, 0.043], 0.0, [arm, arm + 1]),
            (1.2, [0.043, 0.047], 0.0, [arm; 2]),
            (1.28, [0.046, 0.052], 0.0, [arm; 2]),
        ];
        let thumb = [(0.785, [0.008; 2], -0.062), (0.81, [0.013; 2], -0.052), (0.86, [0.014; 2], -0.022)];
        tubes.add(0.034 * side, HAIR, &rigid(HEAD, eye));
        tubes.add(rest(arm).x, PLAIN, &forearm);
        tubes.add(rest(arm).x, PLAIN, &rigid(arm + 2, thumb));
    }
    tubes
}

fn shirt() -> Tubes {
    let mut tubes = Tubes::default();
    let trunk = [
        (1.02, [0.148, 0.103], 0.0, [HIPS; 2]),
        (1.09, [0.142, 0.1], 0.0, [HIPS, SPINE]),
        (1.16, [0.146, 0.103], -0.002, [SPINE; 2]),
        (1.25, [0.162, 0.115], -0.006, [SPINE, CHEST]),
        (1.34, [0.18, 0.123], -0.008, [CHEST; 2]),
        (1.42, [0.2, 0.108], 0.0, [CHEST; 2]),
        (1.47, [0.185, 0.082], 0.005, [CHEST; 2]),
        (1.51, [0.07, 0.06], 0.005, [CHEST; 2]),
    ];
    tubes.add(0.0, PLAIN, &trunk);
    for arm in ARMS {
        let sleeve = [(1.235, 0.056), (1.245, 0.057), (1.35, 0.06), (1.42, 0.062), (1.452, 0.05), (1.47, 0.022)];
        tubes.add(rest(arm).x, PLAIN, &rigid(arm, sleeve.map(|(y, radius)| (y, [0.92 * radius, radius], 0.0))));
    }
    tubes
}

fn trousers() -> Tubes {
    let mut tubes = Tubes::default();
    let seat = [(0.84, [0.06, 0.06], 0.005), (0.88, [0.15, 0.1], 0.008), (0.95, [0.168, 0.116], 0.008)];
    tubes.add(0.0, PLAIN, &rigid(HIPS, [seat[0], seat[1], seat[2], (1.02, [0.15, 0.105], 0.0)]));
    tubes.add(0.0, DARK, &rigid(HIPS, [1.0, 1.004, 1.041, 1.045].map(|y| (y, [0.159, 0.113], 0.001))));
    for leg in LEGS {
        let trouser = [
            (0.22, [0.045, 0.048], 0.003, [leg + 1; 2]),
            (0.38, [0.058, 0.064], 0.008, [leg + 1; 2]),
            (0.45, [0.056, 0.06], 0.002, [leg + 1; 2]),
            (0.51, [0.058, 0.064], -0.004, [leg, leg + 1]),
            (0.58, [0.063, 0.068], 0.0, [leg; 2]),
            (0.76, [0.08, 0.087], 0.0, [leg; 2]),
            (0.9, [0.084, 0.094], 0.002, [leg; 2]),
            (0.98, [0.06, 0.07], 0.002, [leg, HIPS]),
        ];
        let boot = [
            (0.0, [0.05, 0.128], -0.055, [leg + 2; 2]),
            (0.004, [0.053, 0.132], -0.055, [leg + 2; 2]),
            (0.045, [0.052, 0.127], -0.053, [leg + 2; 2]),
            (0.08, [0.046, 0.083], -0.018, [leg + 2; 2]),
            (0.125, [0.044, 0.053], 0.002, [leg + 1, leg + 2]),
            (0.19, [0.048, 0.053], 0.003, [leg + 1; 2]),
            (0.27, [0.056, 0.061], 0.004, [leg + 1; 2]),
        ];
        tubes.add(rest(leg).x, PLAIN, &trouser);
        tubes.add(rest(leg).x, DARK, &boot);
    }
    tubes
}

pub fn primitives() -> Vec<Primitive> {
    [skin(), shirt(), trousers()].into_iter().enumerate().map(|(material, tubes)| tubes.primitive(material)).collect()
}

pub fn materials() -> Vec<(String, Handle<Material>)> {
    let material = |color| Material { roughness: 0.8, ..Material::new(Color::hex(color)) }.into();
    [("skin", 0xcf9f7c), ("shirt", 0x3f7cac), ("trousers", 0x6b6257)]
        .map(|(name, it)| (name.into(), material(it)))
        .into()
}
