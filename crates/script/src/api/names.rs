//! Finding the API's entries by name.
//!
//! A direct call looks a member up by its [`Atom`], without hashing the name.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::owner::OBJECT;
use super::{Entry, Owner};
use crate::direct::Atom;

/// The indices of the entries that share one name.
#[derive(Default)]
struct EntriesByName {
    /// The entry of the `Object` class, which is looked up most often.
    of_objects: Option<usize>,
    all: SmallVec<[(Owner<'static>, usize); 1]>,
}

#[derive(Default)]
pub(crate) struct Names {
    atoms: FxHashMap<&'static str, Atom>,
    namesakes: Vec<EntriesByName>,
}

impl Names {
    pub fn of(entries: &[Entry]) -> Self {
        let mut names = Self::default();
        for (place, entry) in entries.iter().enumerate() {
            let Atom(atom) = *names.atoms.entry(entry.name).or_insert_with(|| {
                names.namesakes.push(EntriesByName::default());
                Atom(names.namesakes.len() as i16 - 1)
            });
            let namesakes = &mut names.namesakes[atom as usize];
            namesakes.of_objects = namesakes.of_objects.or((entry.owner == OBJECT).then_some(place));
            namesakes.all.push((entry.owner, place));
        }
        names
    }

    pub fn atom(&self, name: &str) -> Atom {
        self.atoms.get(name).copied().unwrap_or(Atom::OTHER)
    }

    #[inline]
    pub fn of_object(&self, Atom(atom): Atom) -> Option<usize> {
        self.namesakes.get(usize::try_from(atom).ok()?)?.of_objects
    }

    #[inline]
    pub fn find(&self, owner: Owner, Atom(atom): Atom) -> Option<usize> {
        let all = &self.namesakes.get(usize::try_from(atom).ok()?)?.all;
        all.iter().find(|(known, _)| *known == owner).map(|(_, place)| *place)
    }
}
