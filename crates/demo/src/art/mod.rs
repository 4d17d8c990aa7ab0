//! The models, images and sounds. Scenes refer to them by the names given here.

pub mod buildings;
mod clay;
mod deer;
pub mod fire;
mod props;
mod sculpture;
mod sounds;
mod walker;

use orogen::Assets;
use orogen::prelude::*;

use clay::Clay;
pub use clay::chance;

type Maker = fn(&mut Clay);

const RIGID: [(&str, Maker); 13] = [
    ("crate", props::wooden_box),
    ("barrel", props::barrel),
    ("fence", props::fence),
    ("tent", props::tent),
    ("lantern", props::lantern),
    ("basket", props::basket),
    ("torch", props::torch),
    ("cabin", buildings::cabin),
    ("furniture", buildings::furniture),
    ("door", buildings::door),
    ("bridge", buildings::bridge),
    ("jetty", buildings::jetty),
    ("boat", buildings::boat),
];

pub fn insert(assets: &Assets) -> Result {
    assets.insert("walker", walker::model(assets)?);
    ["hind", "stag"].into_iter().zip(deer::models()?).for_each(|(name, model)| drop(assets.insert(name, model)));
    let grain = clay::grain().into();
    for (name, make) in RIGID {
        let mut clay = Clay::default();
        make(&mut clay);
        assets.insert(name, clay.carved(&grain));
    }
    fire::pictures().into_iter().for_each(|(name, image)| drop(assets.insert(name, Texture::new(image))));
    sounds::all()?.into_iter().for_each(|(name, clip)| drop(assets.insert(name, clip)));
    Ok(())
}

/// The engine's own scattered rock, 1.5 m wide.
pub fn boulder() -> MeshRenderer {
    let orogen::ScatterPart { mesh, material } = Scatter::of_prop(Prop::Rock, 0.0).expanded().parts.swap_remove(0);
    MeshRenderer { mesh, material, cast_shadows: true }
}
