//! The scripts' part of the state hash: all data that can be reached from their tables.

use std::hash::{Hash, Hasher};

use mlua::{Table, Value};
use orogen_core::{GameObject, StateHasher, World};
use rustc_hash::FxHashMap;

use super::Vm;
use crate::direct::tagged;
use crate::lock::lock;
use crate::values::{Id, Tint, Turn, V3, number_in};

/// A traversal that hashes no addresses. A table is identified by the order of first visit, and an object by its
/// position in the hierarchy.
struct Walk {
    objects: FxHashMap<GameObject, usize>,
    met: FxHashMap<usize, usize>,
    left: Vec<Table>,
}

impl Walk {
    fn meet(&mut self, table: Table) -> usize {
        let next = self.met.len();
        *self.met.entry(table.to_pointer().addr()).or_insert_with(|| {
            self.left.push(table);
            next
        })
    }

    fn plain(&self, value: &Value) -> u64 {
        let mut hash = StateHasher::default();
        let mut numbers = |all: &[f32]| all.iter().for_each(|part| hash.write_u32(part.to_bits()));
        match value {
            Value::Vector(vector) => numbers(&V3::of(*vector).to_array()),
            Value::UserData(_) => {
                let color = tagged(value).map(|Tint(it)| it.to_vec4());
                let parts = color.or_else(|| tagged(value).map(|Turn(it)| it.into()));
                numbers(&parts.unwrap_or_default().to_array());
            }
            Value::Boolean(truth) => truth.hash(&mut hash),
            Value::String(text) => hash.write(&text.as_bytes()),
            Value::Buffer(buffer) => hash.write(&buffer.to_vec()),
            Value::LightUserData(pointer) => self.objects.get(&Id::of(*pointer)).hash(&mut hash),
            other => number_in(other).map(f64::to_bits).hash(&mut hash),
        }
        value.type_name().hash(&mut hash);
        hash.finish()
    }

    /// Hashes a table. The entries' hashes are summed, so their order makes no difference.
    fn table(&mut self, table: &Table, hash: &mut dyn Hasher) {
        let (mut sum, mut inner) = (0_u64, Vec::new());
        for (key, value) in table.pairs::<Value, Value>().flatten() {
            let (name, mut entry) = (self.plain(&key), StateHasher::default());
            (name, self.plain(&value)).hash(&mut entry);
            sum = sum.wrapping_add(entry.finish());
            let by_address = !key.is_string() && !key.is_light_userdata() && !key.to_pointer().is_null();
            if let (Value::Table(table), false) = (value, by_address) {
                inner.push((name, table));
            }
        }
        hash.write_u64(sum);
        inner.sort_by_key(|(name, _)| *name);
        inner.into_iter().for_each(|(_, table)| hash.write_usize(self.meet(table)));
    }
}

impl Vm {
    pub fn hash(&self, world: &World, hash: &mut dyn Hasher) {
        let objects = world.objects().map(|object| object.id()).zip(0..).collect();
        let mut walk = Walk { objects, met: FxHashMap::default(), left: Vec::new() };
        let instances = lock(&self.instances).all().into_iter().map(|instance| instance.table.clone());
        let modules: Vec<_> = lock(&self.modules).loaded.values().cloned().collect();
        let modules = modules.into_iter().flat_map(|it| it.value.as_table().cloned().into_iter().chain([it.globals]));
        for root in instances.chain(modules).chain([self.bound().shared.clone()]) {
            hash.write_usize(walk.meet(root));
            while let Some(table) = walk.left.pop() {
                walk.table(&table, hash);
            }
        }
        self.hash_tasks(|object| world.exists(object), hash);
    }
}
