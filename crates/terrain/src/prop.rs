//! A generated tree, bush or rock as a standalone object.

use orogen_core::{Component, GameObject, Reflect, World};
use orogen_scene::{MeshRenderer, Unsaved};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Prop;

/// Draws one of the generated scatter models at this object. The model does not sway, and is not solid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct PropInstance {
    /// Which model.
    pub kind: Prop,
}

impl Component for PropInstance {}

/// Marks a child object that draws one part of a prop.
#[derive(Clone)]
struct PropPart(Prop);

impl Component for PropPart {
    const SAVED: bool = false;
}

/// Makes the children of each prop match its kind.
pub(crate) fn update(world: &mut World) {
    let kind_above = |part: GameObject| Some(world.get::<PropInstance>(world.object(part)?.parent()?)?.kind);
    let stale = world.each::<PropPart>().filter(|(part, it)| kind_above(*part) != Some(it.0)).map(|(part, _)| part);
    let is_built = |object: GameObject, kind: Prop| {
        let is_part = |child| world.get::<PropPart>(child).is_some_and(|part| part.0 == kind);
        world.object(object).is_none_or(|object| object.children().any(is_part))
    };
    let bare = world.each::<PropInstance>().filter(|(object, it)| !is_built(*object, it.kind));
    let (stale, bare) = (Vec::from_iter(stale), Vec::from_iter(bare.map(|(object, it)| (object, it.kind))));
    stale.into_iter().for_each(|part| world.destroy(part));
    for (object, kind) in bare {
        for part in &kind.model().parts {
            let plain = MeshRenderer::new(part.mesh.clone(), orogen_scene::Material::default());
            let renderer = MeshRenderer { material: part.material.clone(), ..plain };
            world.spawn("part").child_of(object).with(Unsaved).with(PropPart(kind)).with(renderer);
        }
    }
}
