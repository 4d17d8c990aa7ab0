//! Locking the state that scripts share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex, ignoring poison. These locks are never contended, as only the thread that has the world runs its
/// scripts. No lock is held while Luau runs.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
