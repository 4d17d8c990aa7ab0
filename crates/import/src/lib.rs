//! Reads glTF, OBJ and FBX files as Orogen's [`Model`]s.
//!
//! Each format's reader produces nodes, materials, clips and raw geometry. A shared last stage generates missing
//! normals and tangents, optimises the triangle order and builds LODs. Its result is cached for large models.
//!
//! Games depend on the `orogen` crate, and load a model as they do any other asset.

mod bake;
mod cached;
#[cfg(feature = "ufbx")]
mod fbx;
mod finish;
mod geometry;
mod gltf;
mod indexing;
#[cfg(feature = "meshopt")]
mod lods;
mod optimize;
mod settings;
mod source;

use orogen_core::{Asset, AssetFile, Assets, Error, Result, World, files, progress};
use orogen_scene::Model;

use source::Source;

/// What the `orogen` crate re-exports.
pub mod prelude {
    pub use orogen_scene::{
        Channel, Clip, Influences, Interpolation, MissingTexture, Model, ModelInstance, ModelNode, Models, MorphTarget,
        Pose, Primitive, Property, Skin,
    };

    pub use crate::MODEL_EXTENSIONS;
    pub use crate::optimize::Optimize;
    pub use crate::settings::ImportSettings;
}

/// The file extensions of models.
pub const MODEL_EXTENSIONS: [&str; 4] = ["gltf", "glb", "obj", "fbx"];

/// Lets a world's [`Assets`] and scene files load models.
pub fn register(world: &mut World) {
    world.assets.set_reader::<Model>(read);
}

fn read(path: &AssetFile, assets: &Assets, _: &str) -> Result<Model> {
    let source = Source::new(path, assets);
    // Silence the progress of the model's images, which are part of this task.
    let _unheard = progress::listen(|_, _| {});
    let bytes = path.read()?;
    source.progress.advance_to(5);
    let mut model = match files::extension(path).as_str() {
        "gltf" | "glb" => gltf::read(&source, &bytes),
        #[cfg(feature = "ufbx")]
        "fbx" => fbx::read_fbx(&source, &bytes),
        #[cfg(feature = "ufbx")]
        "obj" => fbx::read_obj(&source, bytes),
        #[cfg(not(feature = "ufbx"))]
        "fbx" | "obj" => Err(Error::in_file(path, "FBX and OBJ need Orogen's `ufbx` feature, which this build lacks")),
        _ => Err(Error::in_file(path, format!("not a model (.{})", MODEL_EXTENSIONS.join(", .")))),
    }?;
    model.check().map_err(|message| Error::in_file(path, message))?;
    source.progress.advance_to(100);
    source.finish(&mut model);
    settings::ImportSettings::apply(model, path)
}
