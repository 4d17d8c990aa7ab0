//! Reading model files, with no GPU.

mod bad_input;
mod builder;
#[cfg(feature = "ufbx")]
mod fbx;
mod geometry;
mod materials;
mod missing_textures;
mod nodes;
#[cfg(feature = "ufbx")]
mod obj;
#[cfg(all(feature = "ufbx", feature = "meshopt"))]
mod public_data;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use orogen_core::{Handle, World};
use orogen_scene::{Model, Pixels, Pose, Texture};

struct Folder(tempfile::TempDir);

/// A model with its warnings, or the error.
type Outcome = Result<(Arc<Model>, String), String>;

impl Folder {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("모델 test").tempdir().unwrap())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    fn load(&self, name: &str, contents: impl AsRef<[u8]>) -> Outcome {
        load(&self.write(name, contents))
    }
}

fn load(path: &Path) -> Outcome {
    let mut world = World::new();
    orogen_import::register(&mut world);
    let model = world.assets.load_file::<Model>(path).map_err(|error| error.to_string())?;
    Ok((model.get(), world.take_warnings().iter().map(|warning| format!("{warning}\n")).collect()))
}

/// Every triangle in the model's space.
fn triangles(model: &Model, pose: &Pose) -> Vec<[Vec3; 3]> {
    let (matrices, mut all) = (model.matrices(pose), Vec::new());
    for (node, matrix) in matrices.iter().enumerate() {
        for mesh in model.posed_meshes(node, pose, &matrices) {
            all.extend(mesh.triangles().map(|corners| corners.map(|at| matrix.transform_point3(mesh.positions[at]))));
        }
    }
    all
}

fn at_rest(model: &Model) -> Vec<[Vec3; 3]> {
    triangles(model, &model.rest_pose())
}

/// Asserts the same triangles with the same windings, in any order and from any corner.
#[track_caller]
fn assert_same(found: &[[Vec3; 3]], expected: &[[Vec3; 3]], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    let is_like = |a: &[Vec3; 3], b: &[Vec3; 3]| {
        (0..3).any(|turn| (0..3).all(|i| a[(i + turn) % 3].abs_diff_eq(b[i], tolerance)))
    };
    for wanted in expected {
        assert!(
            found.iter().any(|triangle| is_like(triangle, wanted)),
            "no {wanted:?} in {:.500}",
            format!("{found:?}")
        );
    }
}

/// An image of one row.
fn image_file(pixels: &[[u8; 4]], format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    image_file(pixels, image::ImageFormat::Png)
}

fn pixels(map: &Option<Handle<Texture>>) -> Vec<[u8; 4]> {
    let Pixels::Bytes(pixels) = map.as_ref().unwrap().get().image.as_ref().unwrap().get().pixels.clone() else {
        panic!()
    };
    pixels
}

/// Loads `rounds` seeded mutations of a file, and shows each that loads. Gives how many were refused.
fn mutate(folder: &Folder, name: &str, whole: &[u8], rounds: usize) -> usize {
    use proptest::prelude::RngExt;
    let mut random = proptest::test_runner::TestRng::deterministic_rng(Default::default());
    let is_refused = |_: &usize| {
        let mut bytes = whole.to_vec();
        for _ in 0..random.random_range(1..4) {
            let byte = &mut bytes[random.random_range(0..whole.len())];
            *byte = if byte.is_ascii_digit() { random.random_range(b'0'..=b'9') } else { random.random() };
        }
        let outcome = folder.load(name, bytes).inspect_err(|error| assert!(error.contains(name), "{error}"));
        outcome.map(|(model, _)| exercise(&model)).is_err()
    };
    (0..rounds).filter(is_refused).count()
}

/// Does with a model all that a game can.
fn exercise(model: &Model) {
    let mut pose = model.rest_pose();
    model.clips.iter().for_each(|clip| clip.sample(0.4 * clip.duration(), &mut pose));
    triangles(model, &pose);
    let mut world = World::new();
    let root = world.spawn("").with(orogen_scene::ModelInstance::new(model.clone())).id();
    assert!(world.object(root).unwrap().descendants().count() >= model.nodes.len());
}
