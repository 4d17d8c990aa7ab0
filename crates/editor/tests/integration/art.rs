//! The models and textures that an artist brings to a project.

use std::f32::consts::TAU;
use std::fmt::Write;

use orogen::prelude::{Vec3, vec3};

use crate::Project;

#[derive(Default)]
struct Obj(String);

impl Obj {
    /// Adds a face. Its texture repeats every 2 m, along its first edge and perpendicular to it.
    fn face(&mut self, material: &str, corners: &[Vec3]) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
        let along = (corners[1] - corners[0]).normalize();
        for it in corners {
            let (u, v) = (it.dot(along) / 2.0, it.dot(normal.cross(along)) / 2.0);
            writeln!(self.0, "v {} {} {}\nvt {u} {v}", it.x, it.y, it.z).unwrap();
        }
        let indices = String::from_iter((1..=corners.len()).rev().map(|back| format!(" -{back}/-{back}")));
        writeln!(self.0, "usemtl {material}\nf{indices}").unwrap();
    }

    /// Extrudes an anticlockwise outline in X and Y between two values of Z.
    fn prism(&mut self, material: &str, outline: &[[f32; 2]], [back, front]: [f32; 2]) {
        let at = |z: f32| Vec::from_iter(outline.iter().map(|[x, y]| vec3(*x, *y, z)));
        let (near, far) = (at(front), at(back));
        self.face(material, &near);
        self.face(material, &Vec::from_iter([1, 0].into_iter().chain((2..far.len()).rev()).map(|it| far[it])));
        for (a, b) in (0..outline.len()).map(|a| (a, (a + 1) % outline.len())) {
            self.face(material, &[near[a], far[a], far[b], near[b]]);
        }
    }

    fn block(&mut self, material: &str, [left, right]: [f32; 2], [low, high]: [f32; 2], depth: [f32; 2]) {
        self.prism(material, &[[left, low], [right, low], [right, high], [left, high]], depth);
    }
}

fn house() -> String {
    let mut house = Obj("mtllib house.mtl\no house\n".into());
    house.block("stone", [-3.0, 3.0], [0.0, 2.5], [-4.0, 4.0]);
    house.prism("boards", &[[-3.1, 2.5], [3.1, 2.5], [3.1, 4.2], [0.0, 6.1], [-3.1, 4.2]], [-4.1, 4.1]);
    house.prism("slate", &[[0.0, 6.1], [3.9, 3.7], [3.9, 3.9], [0.0, 6.3]], [-4.8, 4.8]);
    house.prism("slate", &[[-3.9, 3.7], [0.0, 6.1], [0.0, 6.3], [-3.9, 3.9]], [-4.8, 4.8]);
    house.block("stone", [1.0, 1.7], [4.5, 6.9], [-2.2, -1.4]);
    house.block("boards", [-0.55, 0.55], [0.0, 2.1], [3.9, 4.06]);
    for (x, y) in [(-1.8, 1.0), (1.8, 1.0), (-1.1, 3.2), (1.1, 3.2)] {
        house.block("glass", [x - 0.35, x + 0.35], [y, y + 0.9], [-4.13, 4.13]);
        house.block("boards", [x - 0.03, x + 0.03], [y, y + 0.9], [-4.16, 4.16]);
        house.block("boards", [x - 0.45, x + 0.45], [y - 0.08, y], [-4.22, 4.22]);
    }
    [-2.0, 2.0].into_iter().for_each(|z| house.block("glass", [-3.03, 3.03], [1.0, 1.9], [z - 0.35, z + 0.35]));
    house.0
}

/// Tiers of drooping boughs round a trunk.
fn fir() -> String {
    let mut fir = Obj("mtllib fir.mtl\no fir\n".into());
    fir.block("bark", [-0.15, 0.15], [-0.3, 4.0], [-0.15, 0.15]);
    for (tier, bough) in (0..16u8).flat_map(|tier| (0..9u8).map(move |bough| (f32::from(tier), f32::from(bough)))) {
        let (turn, chance) = (TAU * bough / 9.0 + 2.4 * tier, (7.3 * bough + 3.1 * tier).sin());
        let (reach, root) = ((2.5 - 0.14 * tier) * (1.0 + 0.2 * chance), Vec3::Y * (2.4 + 0.55 * tier));
        let at =
            |by: f32, out: f32, down: f32| root + vec3((turn + by).sin() * out, -down, (turn + by).cos() * out) * reach;
        let [left, tip, right] = [at(-0.4, 0.6, 0.55), at(0.0, 1.0, 0.5 + 0.1 * chance), at(0.4, 0.6, 0.55)];
        [[root, left, tip], [root, tip, right], [root, right, left], [left, right, tip]]
            .iter()
            .for_each(|it| fir.face("needles", it));
    }
    fir.0
}

/// Returns a texture of rows of bricks of this size in pixels, each with its own shade.
fn courses([width, height]: [u32; 2], color: [f32; 3]) -> image::RgbImage {
    image::RgbImage::from_fn(128, 128, |x, y| {
        let (row, along) = (y / height, (x + y / height * 37) % 128);
        let chance =
            |seed: u32| (seed.wrapping_mul(0x9e37_79b9).rotate_left(15).wrapping_mul(0x85eb_ca6b) >> 24) as f32 / 255.0;
        let joint = if y % height == 0 || along % width == 0 { 0.55 } else { 1.0 };
        image::Rgb(color.map(|part| {
            (part * joint * (0.7 + 0.3 * chance(row * 9 + along / width) + 0.1 * chance(x * 131 + y))) as u8
        }))
    })
}

impl Project {
    /// Returns a project with only `house.obj`, `fir.obj` and their textures.
    pub fn with_art() -> Self {
        let project = Self::new();
        project.contents().into_keys().for_each(|name| std::fs::remove_file(project.path(&name)).unwrap());
        let textures = [
            ("stone", [32, 16], [172.0, 162.0, 146.0]),
            ("boards", [128, 16], [128.0, 90.0, 58.0]),
            ("slate", [16, 16], [96.0, 98.0, 106.0]),
        ];
        let mut materials = "newmtl glass\nKd 0.1 0.1 0.1\nKe 1 0.55 0.2\n".to_owned();
        for (name, size, color) in textures {
            courses(size, color).save(project.path(&format!("{name}.png"))).unwrap();
            writeln!(materials, "newmtl {name}\nKd 1 1 1\nmap_Kd {name}.png").unwrap();
        }
        project.write("house.obj", &house());
        project.write("house.mtl", &materials);
        project.write("fir.obj", &fir());
        project.write("fir.mtl", "newmtl bark\nKd 0.1 0.06 0.04\nnewmtl needles\nKd 0.03 0.065 0.02\n");
        project
    }
}
