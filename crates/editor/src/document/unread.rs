//! Showing and editing the fields of a component, a definition or the environment that did not load as written.

use orogen::json::{Node, Shape};
use orogen::{Error, FileId, GameObject, Material, Result, World};
use orogen_scene::editing::{self, Part, Salvager, Unread, UnreadParts};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::fields::{ENVIRONMENT, defined, existing, kind_named, section_named};
use super::{Document, Target, object_named};

/// Returns the object and the part that a target refers to.
fn part_of(world: &World, target: &Target) -> Option<(Option<GameObject>, Part)> {
    Some(match target {
        Target::Component(object, name) => (Some(*object), Part::Component(name.clone())),
        Target::Definition(section, name) => {
            (None, Part::Definition(defined(world, &section_named(world, section).ok()?, name).ok()?.id()))
        }
        Target::Environment => (None, Part::Environment),
    })
}

impl Document {
    /// Returns the values of a target that did not load.
    pub(crate) fn unread(&self, target: &Target) -> Option<&Unread> {
        let (object, part) = part_of(self.world(), target)?;
        editing::unread(self.world(), object, &part)
    }

    pub(super) fn shape(&self, target: &Target) -> Option<&Shape> {
        editing::shape_of(self.world(), &part_of(self.world(), target)?.1)
    }

    /// Merges the values that did not load over the `loaded` fields.
    pub(super) fn with_unread_values(&self, target: &Target, loaded: Result<Value>) -> Result<Value> {
        let Some((unread, shape)) = self.unread(target).filter(|it| it.holds_values()).zip(self.shape(target)) else {
            return loaded;
        };
        let world = self.world();
        if unread.is_whole() {
            let written = unread.restore(Value::Null, shape, world, self.folder());
            let error =
                || Error::new(format!("the file has {:.80} here; discard it under Problems", written.to_string()));
            return if written.is_object() { Ok(written) } else { Err(error()) };
        }
        // A field that is no longer at its default has replaced its unread value.
        let loaded = loaded?;
        let mut fields = unread.restore(shape.write(&loaded)?, shape, world, self.folder());
        if let (Value::Object(fields), Value::Object(all)) = (&mut fields, loaded) {
            all.into_iter().for_each(|(key, value)| _ = fields.entry(key).or_insert(value));
        }
        Ok(fields)
    }

    /// Applies as much of `fields` as loads, and keeps the rest as unread values. Fails rather than let a target that
    /// is loaded now become wholly unread.
    pub(super) fn salvage_fields(&mut self, target: &Target, fields: &Value) -> Result {
        let (object, part) = part_of(self.world(), target).ok_or_else(|| Error::new("it was removed"))?;
        let fields = self.with_object_ids(target, fields.clone());
        let (world, salvager, names) = (self.world(), Salvager::new(self.folder()), self.links());
        let (readable, unread) = match target {
            Target::Component(_, name) => {
                let kind = kind_named(world, name)?;
                salvager.read(&fields, names.clone(), |node| kind.validate(node))
            }
            Target::Definition(section, name) => {
                let section = section_named(world, section)?;
                let own = defined(world, &section, name)?.id();
                salvager.read(&fields, names.clone(), |node: &Node| {
                    let spare = section.create();
                    section.read(node, &spare);
                    // `spare` stands in for the material, so a pass that refers to the material forms a cycle.
                    let passes = spare.downcast().map(|material| Material::passes(&material));
                    if passes.is_some_and(|all| !all.is_ok_and(|all| all.iter().all(|pass| pass.id() != own))) {
                        node.report_at("next_pass", "its `next_pass` chain forms a cycle, or is too long");
                    }
                })
            }
            Target::Environment => {
                salvager.read(&fields, names.clone(), |node| drop(node.read::<orogen::Environment>(&ENVIRONMENT)))
            }
        };
        let was_loaded = self.unread(target).is_none_or(|old| !old.is_whole());
        if let Some(unread) = &unread
            && ((unread.is_whole() && was_loaded) || unread.removed_values().iter().any(|it| self.names.has_own(it)))
        {
            return Error::unless_empty(unread.problems().to_vec());
        }
        readable.iter().try_for_each(|readable| self.assign_fields(target, readable, salvager.links(names.clone())))?;
        let world = &mut self.game.world;
        match object {
            Some(object) => UnreadParts::set_on(&mut existing(world, object)?, part, unread),
            None => world.global_mut::<UnreadParts>().set(part, unread),
        }
        Ok(())
    }

    /// Rewrites the object references in `fields` as file ids, since any value may be saved verbatim. Referenced
    /// objects without an id are given one.
    fn with_object_ids(&mut self, target: &Target, mut fields: Value) -> Value {
        let (world, mut ids, mut new_ids) = (self.world(), self.ids(), FxHashMap::default());
        let mut name_by_id = |kind: &str, name: &mut String| {
            let object = object_named(name).filter(|_| kind == "object" && !ids.contains_key(name));
            let Some(object) = object.and_then(|object| world.object(object)) else { return };
            let make_id = || {
                let wish = if object.name().is_empty() { "object" } else { object.name() };
                crate::naming::numbered(wish, "_", |id| !ids.contains_key(id))
            };
            *name = match object.get::<FileId>().and_then(FileId::id) {
                Some(id) => id.to_owned(),
                None => new_ids.entry(object.id()).or_insert_with(make_id).clone(),
            };
            ids.insert(name.clone(), object.id());
        };
        self.shape(target).into_iter().for_each(|shape| shape.each_reference(&mut fields, &mut name_by_id));
        drop(ids);
        for (object, id) in new_ids {
            self.game.world.add(object, FileId::new(&id));
        }
        fields
    }

    pub(super) fn has_unread_override(&self, target: &Target) -> bool {
        let Target::Component(object, name) = target else { return false };
        editing::unread(self.world(), Some(*object), &Part::Override(name.clone())).is_some()
    }

    /// Drops the faulty override of each field that the user has just given a value.
    pub(super) fn forget_replaced_overrides(
        &mut self,
        object: GameObject,
        name: &str,
        is_replaced: impl Fn(&str) -> bool,
    ) -> Result {
        let part = Part::Override(name.to_owned());
        let rest = editing::unread(self.world(), Some(object), &part).and_then(|it| it.without_fields(is_replaced));
        UnreadParts::set_on(&mut existing(&mut self.game.world, object)?, part, rest);
        Ok(())
    }
}
