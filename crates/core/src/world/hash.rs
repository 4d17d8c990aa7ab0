//! A hash of the simulation's state, for testing determinism.

use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexSet;

use super::World;
use crate::links::Reference;
use crate::reflect::Value;
use crate::{AssetId, GameObject, Result};

/// A hasher that takes a `usize`, such as the length of a list, as 64 bits on every system.
#[derive(Default)]
pub struct StateHasher(DefaultHasher);

impl Hasher for StateHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_isize(&mut self, number: isize) {
        self.write_i64(number as i64);
    }

    fn finish(&self) -> u64 {
        self.0.finish()
    }
}

#[derive(Default)]
struct ExtraHashers(Vec<fn(&World, GameObject, &mut dyn Hasher)>);

impl World {
    /// Makes [`state_hash`](Self::state_hash) call `write` for each object, to include state that no registered
    /// component holds.
    pub fn also_hash(&mut self, write: fn(&World, GameObject, &mut dyn Hasher)) {
        self.global_mut::<ExtraHashers>().0.push(write);
    }

    /// A hash of every object's name, state, true local transform and registered components, in hierarchy order. Two
    /// runs of one game that reach the same state give the same hash, on any system.
    pub fn state_hash(&self) -> Result<u64> {
        let (mut hash, mut met) = (StateHasher::default(), SeenIds::default());
        let kinds: Vec<_> = self.registry.components().filter(|kind| kind.is_in(self)).collect();
        for object in self.objects() {
            let local = object.precise_true_local();
            hash.write(object.name().as_bytes());
            hash.write(&[object.is_active_self().into(), object.layer().index() as u8]);
            hash.write(&(object.children().count() as u32).to_le_bytes());
            local.position.to_array().iter().for_each(|part| hash.write(&part.to_le_bytes()));
            for number in [local.rotation.into(), local.scale.extend(0.0)] {
                number.to_array().iter().for_each(|part| hash.write(&part.to_le_bytes()));
            }
            for kind in &kinds {
                if let Some(value) = kind.value(self, object.id())? {
                    hash.write(kind.name().as_bytes());
                    met.hash(&value, &mut hash);
                }
            }
            for write in self.global::<ExtraHashers>().iter().flat_map(|extras| &extras.0) {
                write(self, object.id(), &mut hash);
            }
        }
        Ok(hash.finish())
    }
}

/// The assets and objects seen so far. Ids differ between runs, so each is hashed by its order of first appearance.
#[derive(Default)]
struct SeenIds {
    assets: IndexSet<AssetId>,
    objects: IndexSet<GameObject>,
}

impl SeenIds {
    fn hash(&mut self, value: &Value, hash: &mut StateHasher) {
        std::mem::discriminant(value).hash(hash);
        match value {
            Value::Nil => {}
            Value::Bool(truth) => truth.hash(hash),
            Value::Integer(whole) => whole.hash(hash),
            Value::Number(number) => number.to_bits().hash(hash),
            Value::Text(text) => text.hash(hash),
            Value::Reference(Reference::Asset(asset)) => self.assets.insert_full(asset.id()).0.hash(hash),
            Value::Reference(Reference::Object(object)) => self.objects.insert_full(*object).0.hash(hash),
            Value::Reference(Reference::Layer(layer)) => layer.hash(hash),
            Value::Reference(Reference::Layers(mask)) => mask.hash(hash),
            Value::List(items) => {
                items.len().hash(hash);
                items.iter().for_each(|item| self.hash(item, hash));
            }
            Value::Table(entries) => {
                entries.len().hash(hash);
                entries.iter().flat_map(|(key, part)| [key, part]).for_each(|part| self.hash(part, hash));
            }
        }
    }
}
