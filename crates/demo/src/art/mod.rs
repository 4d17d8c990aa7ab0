//! The models, pictures and sounds, which scenes know by the names that they are given here.

mod clay;
pub mod fire;
mod props;
mod sounds;
mod walker;

use orogen::Assets;
use orogen::prelude::*;

pub fn insert(assets: &Assets) -> Result {
    assets.insert("walker", walker::model());
    props::all().into_iter().for_each(|(name, model)| drop(assets.insert(name, model)));
    fire::pictures().into_iter().for_each(|(name, image)| drop(assets.insert(name, Texture::new(image))));
    sounds::all()?.into_iter().for_each(|(name, clip)| drop(assets.insert(name, clip)));
    Ok(())
}

/// The engine's own scattered rock, 1.5 m wide.
pub fn boulder() -> MeshRenderer {
    let orogen::ScatterPart { mesh, material } = Scatter::of_prop(Prop::Rock, 0.0).expanded().parts.swap_remove(0);
    MeshRenderer { mesh, material, cast_shadows: true }
}
