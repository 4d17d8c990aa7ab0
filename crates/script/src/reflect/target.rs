//! What can be read and written by field, and the names that references go by meanwhile.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use mlua::Lua;
use orogen_core::json::{Document, Node, Shape};
use orogen_core::links::{self, Links};
use orogen_core::{
    AnyHandle, AssetType, Assets, ComponentType, Error, GameObject, Layer, Layers, Problem, Result, Section, World,
    suggest,
};
use orogen_scene::{Environment, Scenes};
use serde_json::Value;

use super::Described;
use crate::api::reach;
use crate::fault::Outcome;
use crate::vm::{Vm, confine, lock};

#[derive(Clone)]
pub(crate) enum Target {
    Component(GameObject, Arc<str>),
    Asset(AnyHandle),
    Environment,
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Component(a, name), Self::Component(b, other)) => (a, name) == (b, other),
            (Self::Asset(a), Self::Asset(b)) => a.id() == b.id(),
            (Self::Environment, Self::Environment) => true,
            _ => false,
        }
    }
}

impl Target {
    /// What messages call it.
    pub fn name(&self) -> &str {
        match self {
            Self::Component(_, name) => name,
            Self::Asset(asset) => asset.asset_type().kind,
            Self::Environment => "environment",
        }
    }

    pub fn component<'w>(world: &'w World, name: &str) -> Outcome<&'w ComponentType> {
        let known = || world.registry().components().map(ComponentType::name);
        let unknown = || format!("there is no component `{name:.80}`{}", suggest(name, known()));
        Ok(world.registry().component(name).ok_or_else(unknown)?)
    }

    pub fn section<'w>(world: &'w World, asset: &AnyHandle) -> Outcome<&'w Section> {
        let AssetType { id, kind, .. } = asset.asset_type();
        let section = world.registry().sections().find(|section| section.asset_type() == id);
        Ok(section.ok_or_else(|| format!("a {kind} has no fields that a script can use"))?)
    }

    pub(super) fn described(&self, vm: &Vm, world: &World) -> Outcome<Arc<Described>> {
        let key = if let Self::Component(..) = self { self.name().to_owned() } else { format!(" {}", self.name()) };
        if let Some(known) = lock(&vm.described).get(&key) {
            return Ok(known.clone());
        }
        let described = Arc::new(match self {
            Self::Component(_, name) => {
                Self::component(world, name).map(|it| Described::of(|all| vec![it.schema(all)]))?
            }
            Self::Asset(asset) => Self::section(world, asset).map(|it| Described::of(|all| vec![it.schema(all)]))?,
            Self::Environment => Described::of(|all| vec![all.subschema_for::<Environment>()]),
        });
        lock(&vm.described).insert(key, described.clone());
        Ok(described)
    }

    /// All of its fields.
    pub(super) fn read(&self, vm: &Vm, world: &mut World, tokens: &Rc<Tokens>) -> Outcome<Value> {
        let text = links::scope(tokens.clone(), || -> Outcome<_> {
            Ok(match self {
                Self::Component(object, name) => {
                    let text = Self::component(world, name)?.to_text(world, *object)?;
                    let owner = reach(world, *object)?;
                    text.ok_or_else(|| format!("{} no longer has a `{name}`", owner.describe()))?
                }
                Self::Asset(asset) => Self::section(world, asset)?.to_text(asset)?,
                Self::Environment => serde_json::to_string(world.environment()).map_err(|error| error.to_string())?,
            })
        })?;
        vm.budget.charge(100 + text.len());
        Ok(serde_json::from_str(&text).map_err(|error| error.to_string())?)
    }

    /// Checks the fields as a scene file's are. After an error it is as it was.
    pub(super) fn write(&self, world: &mut World, tokens: &Rc<Tokens>, fields: &Value, is_new: bool) -> Outcome {
        static ENVIRONMENT: LazyLock<Shape> = LazyLock::new(Shape::of::<Environment>);

        let document = Document::new(fields.to_string());
        let root: Node = document.root()?;
        links::scope(tokens.clone(), || -> Outcome {
            match self {
                Self::Component(object, name) => {
                    let (kind, mut object) = (Self::component(world, name)?.clone(), reach(world, *object)?);
                    if is_new { kind.read(&root, &mut object) } else { kind.assign(&root, &mut object) }
                }
                Self::Asset(asset) => Self::section(world, asset)?.assign(&root, asset),
                Self::Environment => root.read(&ENVIRONMENT).into_iter().for_each(|new| *world.environment_mut() = new),
            }
            Ok(())
        })?;
        let placed = |Problem { place, message, .. }: &Problem| {
            format!("`{}{}{place}`: {message}", self.name(), if place.is_empty() { "" } else { "." })
        };
        Ok(document.finish().map_err(|error| error.problems().iter().map(placed).collect::<Vec<_>>().join("; "))?)
    }
}

/// While a value is JSON, an object or an asset in it is a string that starts with a NUL. Any other
/// string in such a place is a name, as in a scene file.
pub(super) struct Tokens {
    lua: Lua,
    store: Assets,
    layers: Layers,
    assets: RefCell<Vec<AnyHandle>>,
}

impl Tokens {
    pub fn new(vm: &Vm, world: &World) -> Rc<Self> {
        let (store, layers) = (world.assets.clone(), world.layers.clone());
        Rc::new(Self { lua: vm.lua.clone(), store, layers, assets: RefCell::default() })
    }

    pub fn of_object(object: GameObject) -> String {
        format!("\0o{}", object.to_bits())
    }

    pub fn of_asset(&self, asset: AnyHandle) -> String {
        self.assets.borrow_mut().push(asset);
        format!("\0a{}", self.assets.borrow().len() - 1)
    }

    pub fn to_object(token: &str) -> Option<GameObject> {
        token.strip_prefix("\0o")?.parse().ok().map(GameObject::from_bits)
    }

    pub fn to_asset(&self, token: &str) -> Option<AnyHandle> {
        // A mask is followed by its channel.
        let place: usize = token.strip_prefix("\0a")?.split('#').next()?.parse().ok()?;
        self.assets.borrow().get(place).cloned()
    }
}

impl Links for Tokens {
    fn asset(&self, asset_type: AssetType, name: &str, options: &str) -> Result<AnyHandle> {
        match self.to_asset(name) {
            Some(asset) if asset.asset_type().id == asset_type.id => return Ok(asset),
            Some(other) => {
                return Err(Error::new(format!("expected a {}, found a {}", asset_type.kind, other.asset_type().kind)));
            }
            None => confine(&self.lua, &self.store, name).map_err(|fault| fault.problem())?,
        }
        if options.is_empty() {
            asset_type.load(&self.store, name)
        } else {
            asset_type.find(&self.store, (name, options), &self.store.root(), &Vec::new)
        }
    }

    fn object(&self, id: &str) -> Result<GameObject> {
        Self::to_object(id).ok_or_else(|| Error::new("expected an object, found a string; `world.find` finds one"))
    }

    fn layer(&self, name: &str) -> Result<Layer> {
        self.layers.get(name)
    }

    fn name_asset(&self, asset: AnyHandle) -> Result<String> {
        Ok(self.of_asset(asset))
    }

    fn name_object(&self, object: GameObject) -> Result<Option<String>> {
        Ok(Some(Self::of_object(object)))
    }

    fn name_layer(&self, layer: Layer) -> Result<Option<String>> {
        Ok(self.layers.name(layer).map(str::to_owned))
    }
}
