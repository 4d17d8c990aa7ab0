//! A fingerprint of the simulation's state.

use std::hash::Hasher;
use std::rc::Rc;

use super::World;
use crate::links::{self, InMemory};
use crate::{GameObject, Result};

#[derive(Default)]
struct Extras(Vec<fn(&World, GameObject, &mut dyn Hasher)>);

impl World {
    /// Has [`state_hash`](Self::state_hash) call `write` for each object, to take in state that no
    /// registered component holds.
    pub fn also_hash(&mut self, write: fn(&World, GameObject, &mut dyn Hasher)) {
        self.global_mut::<Extras>().0.push(write);
    }

    /// A hash of every object's name, state, true local transform and registered components, in
    /// hierarchy order. Two runs of one program that did the same give the same hash.
    pub fn state_hash(&self) -> Result<u64> {
        let mut hash = std::hash::DefaultHasher::new();
        links::scope(Rc::new(InMemory::default()), || {
            for object in self.objects() {
                let local = object.precise_true_local();
                hash.write(object.name().as_bytes());
                hash.write(&[object.is_active_self().into(), object.layer().index() as u8]);
                hash.write(&(object.children().count() as u32).to_le_bytes());
                local.position.to_array().iter().for_each(|part| hash.write(&part.to_le_bytes()));
                for number in [local.rotation.into(), local.scale.extend(0.0)] {
                    number.to_array().iter().for_each(|part| hash.write(&part.to_le_bytes()));
                }
                for kind in self.registry.components() {
                    if let Some(text) = kind.to_text(self, object.id())? {
                        hash.write(kind.name().as_bytes());
                        hash.write(text.as_bytes());
                    }
                }
                for write in self.global::<Extras>().iter().flat_map(|extras| &extras.0) {
                    write(self, object.id(), &mut hash);
                }
            }
            Ok(hash.finish())
        })
    }
}
