//! Making names unique with a numeric suffix.

use rustc_hash::FxHashMap;

/// Hands out unique names. Each name that is taken maps to the last numeric suffix tried for it.
#[derive(Default)]
pub struct UniqueNames(FxHashMap<String, u32>);

impl UniqueNames {
    /// Takes `name` if it is free.
    pub fn claim(&mut self, name: &str) -> bool {
        !self.0.contains_key(name) && self.0.insert(name.to_owned(), 1).is_none()
    }

    /// Takes `wish`, or else the first free one of `wish_2`, `wish_3` and so on.
    pub fn claim_like(&mut self, wish: &str) -> String {
        let mut name = wish.to_owned();
        while !self.claim(&name) {
            let number = self.0.entry(wish.to_owned()).or_default();
            *number += 1;
            name = format!("{wish}_{number}");
        }
        name
    }
}
