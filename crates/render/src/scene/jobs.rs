//! Background jobs that generate terrain tiles, scatter plots and similar data, so that a frame never waits for them.

use std::hash::Hash;
use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::FxHashSet;

/// A separate thread pool, as a job may wait for the disk. `None` on platforms without threads.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).saturating_sub(1).clamp(1, 6);
    ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("terrain {index}")).build().ok()
});

pub(crate) struct Jobs<K, V> {
    /// The jobs that were started and whose results have not been taken.
    started: FxHashSet<K>,
    done: Arc<Mutex<Vec<(K, V)>>>,
}

impl<K, V> Default for Jobs<K, V> {
    fn default() -> Self {
        Self { started: FxHashSet::default(), done: Arc::default() }
    }
}

impl<K: Copy + Eq + Hash + Send + 'static, V: Send + 'static> Jobs<K, V> {
    pub fn is_idle(&self) -> bool {
        self.started.is_empty()
    }

    /// Starts jobs for `keys`, in order, until `most` are outstanding. The limit keeps jobs from going stale in the
    /// queue, and bounds a frame's uploads. Without threads, the jobs run immediately.
    pub fn start(
        &mut self,
        keys: impl IntoIterator<Item = K>,
        most: usize,
        work: impl Fn(K) -> V + Clone + Send + 'static,
    ) {
        let most = if POOL.is_some() { most } else { most.div_ceil(8) };
        for key in keys {
            if self.started.len() >= most {
                return;
            }
            if !self.started.insert(key) {
                continue;
            }
            let (done, work) = (Arc::downgrade(&self.done), work.clone());
            let job = move || {
                if let Some(done) = done.upgrade() {
                    let value = work(key);
                    done.lock().unwrap_or_else(PoisonError::into_inner).push((key, value));
                }
            };
            match &*POOL {
                Some(pool) => pool.spawn_fifo(job),
                None => job(),
            }
        }
    }

    pub fn take_done(&mut self) -> Vec<(K, V)> {
        let done = std::mem::take(&mut *self.done.lock().unwrap_or_else(PoisonError::into_inner));
        done.iter().for_each(|(key, _)| _ = self.started.remove(key));
        done
    }
}
