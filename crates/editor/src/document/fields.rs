//! Reading and writing components, definitions and the environment, in the JSON form that scene files use.

use std::rc::Rc;
use std::sync::LazyLock;

use orogen::json::Shape;
use orogen::{AnyHandle, ComponentType, Environment, Error, GameObject, Object, Prefabs, Problem, Result};
use orogen::{Scenes, Section, World, links, reflect, suggest};
use orogen_scene::UniqueNames;
use orogen_scene::editing::{self, Part, definitions, definitions_mut, lost_component};
use serde_json::Value;

use super::Document;

/// A part of the scene that has editable fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// An object's component of this name.
    Component(GameObject, String),
    /// A definition in the scene, given by its section, such as `materials`, and its name.
    Definition(String, String),
    /// The background, ambient light and fog.
    Environment,
}

pub(super) static ENVIRONMENT: LazyLock<Shape> = LazyLock::new(Shape::of::<Environment>);

pub(super) fn kind_named(world: &World, name: &str) -> Result<ComponentType> {
    let hint = || suggest(name, world.registry().components().map(ComponentType::name));
    world.registry().component(name).cloned().ok_or_else(|| Error::new(format!("there is no `{name}`{}", hint())))
}

pub(super) fn section_named(world: &World, name: &str) -> Result<Section> {
    let section = world.registry().sections().find(|section| section.name() == name);
    section.cloned().ok_or_else(|| Error::new(format!("a scene has no section `{name}`")))
}

pub(super) fn defined(world: &World, section: &Section, name: &str) -> Result<AnyHandle> {
    let is_it = |(known, asset): &&(String, AnyHandle)| known == name && asset.asset_type().id == section.asset_type();
    let found = definitions(world).iter().find(is_it).map(|(_, asset)| asset.clone());
    found.ok_or_else(|| Error::new(format!("the scene has no `{name}` in its `{}`", section.name())))
}

pub(super) fn existing(world: &mut World, object: GameObject) -> Result<Object<'_>> {
    world.object_mut(object).ok_or_else(|| Error::new("the object was deleted"))
}

impl Document {
    /// Returns all of a target's fields, including those at their default. Paths are relative to the scene's folder.
    /// Values that did not load are returned as written in the file.
    pub fn fields(&self, target: &Target) -> Result<Value> {
        self.with_unread_values(target, self.loaded_fields(target))
    }

    fn loaded_fields(&self, target: &Target) -> Result<Value> {
        let world = self.world();
        let value = match target {
            Target::Component(object, name) => {
                let value = kind_named(world, name)?.value(world, *object)?;
                value.ok_or_else(|| Error::new(format!("the object has no `{name}`")))
            }
            Target::Definition(section, name) => {
                let section = section_named(world, section)?;
                section.look(&defined(world, &section, name)?, |fields| fields.to_value())
            }
            Target::Environment => reflect::Value::of(world.environment()),
        }?;
        links::scope(self.links(), || value.to_json())
    }

    /// Sets a target's fields, and resets those not given to their defaults. They are validated as when loading a file.
    /// A component that the object lacks is added. A target that already has [problems](Self::problems) may keep some
    /// of them.
    pub fn set_fields(&mut self, target: &Target, fields: &Value) -> Result {
        self.write_fields(target, fields, self.unread(target).is_some())
    }

    pub(super) fn write_fields(&mut self, target: &Target, fields: &Value, is_lenient: bool) -> Result {
        let label = match target {
            Target::Component(_, name) | Target::Definition(_, name) => format!("Change {name}"),
            Target::Environment => "Change the environment".into(),
        };
        self.step(&label, |document| {
            let before = document.loaded_fields(target).ok().filter(|_| document.has_unread_override(target));
            if is_lenient {
                document.salvage_fields(target, fields)?;
            } else {
                document.assign_fields(target, fields, document.links())?;
            }
            if let Some((before, Target::Component(object, name))) = before.map(|before| (before, target)) {
                document.forget_replaced_overrides(*object, name, |key| before.get(key) != fields.get(key))?;
            }
            Ok(())
        })
    }

    /// Writes valid fields into the scene.
    pub(super) fn assign_fields(&mut self, target: &Target, fields: &Value, links: Rc<dyn links::Links>) -> Result {
        let is_played = self.is_played();
        let (world, history) = (&mut self.game.world, &mut self.history);
        let fields = reflect::Value::of(fields)?;
        links::scope(links, || match target {
            Target::Component(object, name) => {
                let kind = kind_named(world, name)?;
                // A running script must restart to pick up its new fields.
                let is_kept =
                    world.object(*object).is_some_and(|it| kind.is_on(it)) && !(is_played && name == "script");
                let mut object = existing(world, *object)?;
                if is_kept {
                    kind.assign(&mut object, &fields)?;
                } else {
                    kind.attach(&mut object, &fields)?;
                }
                if name == "prefab" {
                    world.update_prefabs();
                }
                Ok(())
            }
            Target::Definition(section, name) => {
                let section = section_named(world, section)?;
                let (asset, open) = (defined(world, &section, name)?, history.as_mut().and_then(|it| it.open.as_mut()));
                open.into_iter().for_each(|open| open.keep(&asset));
                editing::assign_definition(&section, &asset, &fields)
            }
            Target::Environment => {
                ENVIRONMENT.read_value(&fields, |_| Ok(())).map(|environment| *world.environment_mut() = environment)
            }
        })
    }

    /// Edits the fields of a component on each of these objects that has it.
    pub(crate) fn change_each(&mut self, objects: &[GameObject], name: &str, change: impl Fn(&mut Value)) -> Result {
        self.step(&format!("Change {name}"), |document| {
            objects.iter().try_for_each(|&object| {
                let target = Target::Component(object, name.to_owned());
                let Ok(mut fields) = document.fields(&target) else { return Ok(()) };
                change(&mut fields);
                document.set_fields(&target, &fields)
            })
        })
    }

    /// Adds a component to each of these objects that lacks it.
    pub fn add_component(&mut self, objects: &[GameObject], name: &str, fields: &Value) -> Result {
        let kind = kind_named(self.world(), name)?;
        self.step(&format!("Add {name}"), |document| {
            for &object in objects {
                if document.world().object(object).is_some_and(|object| !kind.is_on(object)) {
                    document.set_fields(&Target::Component(object, name.to_owned()), fields)?;
                }
            }
            Ok(())
        })
    }

    /// Removes a component from each of these objects that has it.
    pub fn remove_component(&mut self, objects: &[GameObject], name: &str) -> Result {
        self.edit(&format!("Remove {name}"), |world| {
            let kind = kind_named(world, name)?;
            for &object in objects {
                kind.remove(&mut existing(world, object)?);
                editing::discard(world, Some(object), &Part::Component(name.to_owned()));
                editing::discard(world, Some(object), &Part::Override(name.to_owned()));
                if let Some(object) = world.object(object).filter(|object| lost_component(*object).is_some()) {
                    let message = format!("its `{name}` is its model's; make it inactive, or unpack the model first");
                    return Err(Problem { place: object.describe(), ..Problem::new(message) }.into());
                }
            }
            Ok(())
        })
    }

    /// Adds a definition to a section, such as `materials`. Returns its name, which is `wish` unless that name is
    /// taken.
    pub fn define(&mut self, section: &str, wish: &str, fields: &Value) -> Result<String> {
        let kind = section_named(self.world(), section)?;
        let name = self.free_name(&kind, wish);
        self.step(&format!("Add {name}"), |document| {
            definitions_mut(&mut document.game.world)
                .into_iter()
                .for_each(|all| all.push((name.clone(), kind.declare(&name))));
            document.set_fields(&Target::Definition(section.to_owned(), name.clone()), fields)
        })?;
        Ok(name)
    }

    fn free_name(&self, section: &Section, wish: &str) -> String {
        let (mut taken, asset_type) = (UniqueNames::default(), section.create().asset_type());
        for (name, _) in definitions(self.world()).iter().filter(|(_, asset)| asset.asset_type().id == asset_type.id) {
            taken.claim(name);
        }
        let wish = if wish.trim().is_empty() { asset_type.kind } else { wish.trim() };
        if asset_type.is_built_in(wish) {
            taken.claim(wish);
        }
        taken.claim_like(wish)
    }

    /// Renames a definition. Returns the new name, which is `wish` unless that name is taken.
    pub fn rename_definition(&mut self, section: &str, name: &str, wish: &str) -> Result<String> {
        let section = section_named(self.world(), section)?;
        let asset = defined(self.world(), &section, name)?;
        let new = if wish.trim() == name { name.to_owned() } else { self.free_name(&section, wish) };
        self.edit(&format!("Rename {name}"), |world| {
            let all = definitions_mut(world).into_iter().flatten();
            all.filter(|(_, known)| known.id() == asset.id()).for_each(|(name, _)| name.clone_from(&new));
            Ok(new)
        })
    }

    /// Returns the name of an object that uses this definition as its mesh or material.
    pub(crate) fn user_of(&self, section: &str, name: &str) -> Option<String> {
        let world = self.world();
        let asset = defined(world, &section_named(world, section).ok()?, name).ok()?.id();
        let (user, _) = world
            .each::<orogen::MeshRenderer>()
            .find(|(_, it)| it.mesh.id() == asset || it.material.as_ref().is_some_and(|it| it.id() == asset))?;
        Some(world.object(user)?.name().to_owned())
    }

    /// Removes a definition from its section. It is still saved as long as anything uses it.
    pub fn undefine(&mut self, section: &str, name: &str) -> Result {
        let asset = defined(self.world(), &section_named(self.world(), section)?, name)?;
        self.edit(&format!("Remove {name}"), |world| {
            definitions_mut(world).into_iter().for_each(|all| all.retain(|(_, known)| known.id() != asset.id()));
            Ok(())
        })
    }

    /// Defines a copy of the material called `name`, and returns the copy's name.
    pub(crate) fn copy_material(&mut self, name: Option<&str>, wish: &str) -> Result<String> {
        let section = section_named(self.world(), "materials")?;
        let links = self.links();
        let original =
            name.map_or_else(|| Ok(section.create()), |name| links.asset(section.create().asset_type(), name, ""))?;
        let fields = section.look(&original, |fields| fields.to_value())?;
        self.define("materials", wish, &links::scope(links, || fields.to_json())?)
    }
}
