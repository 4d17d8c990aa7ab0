//! Finding the API's entries by name.
//!
//! Luau interns its strings, and asks once for each which number it stands for. A direct call finds a member by that.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Entry, OBJECT, Owner};

/// The number of a string: a place among the names, or one of the constants.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Atom(pub i16);

impl Atom {
    /// No entry has this name.
    pub const OTHER: Self = Self(-1);
    /// It is not UTF-8.
    pub const NOT_TEXT: Self = Self(-2);
}

/// The entries that have one name, by their places.
#[derive(Default)]
struct Namesakes {
    /// That of objects, which is asked for most.
    of_objects: Option<usize>,
    all: SmallVec<[(Owner<'static>, usize); 1]>,
}

#[derive(Default)]
pub(crate) struct Names {
    atoms: FxHashMap<&'static str, Atom>,
    namesakes: Vec<Namesakes>,
}

impl Names {
    pub fn of(entries: &[Entry]) -> Self {
        let mut names = Self::default();
        for (place, entry) in entries.iter().enumerate() {
            let Atom(atom) = *names.atoms.entry(entry.name).or_insert_with(|| {
                names.namesakes.push(Namesakes::default());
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
