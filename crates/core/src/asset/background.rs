//! Loading assets while the game runs on.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use super::{Asset, Assets, Handle, lock};
use crate::{Error, Result, progress};

/// What a program's main thread usually has, so that whatever loads there loads here.
const STACK_BYTES: usize = 8 << 20;

/// An asset on its way, from [`Assets::load_in_background`]. Clones follow the same load.
///
/// If all of them are dropped before its turn comes, the file is not read. A read that has begun
/// runs to its end, and nothing waits for it.
#[derive(Clone)]
#[must_use = "the load is called off when this is dropped"]
pub struct Loading<T>(Arc<Job<T>>);

struct Job<T> {
    assets: Assets,
    name: String,
    /// The assets' root when the load was asked for.
    root: PathBuf,
    /// Its place in the queue.
    ticket: Mutex<Ticket>,
    percent: Arc<AtomicU32>,
    outcome: OnceLock<Result<Handle<T>>>,
}

impl<T: Asset> Job<T> {
    /// Loads on this thread, or waits for the one that has begun to.
    fn finish(&self) -> &Result<Handle<T>> {
        self.outcome.get_or_init(|| {
            let percent = self.percent.clone();
            let _listening = progress::listen(move |_, share| {
                percent.fetch_max((share * 100.0).round() as u32, Ordering::Relaxed);
            });
            catch_unwind(AssertUnwindSafe(|| self.assets.load_from(&self.root, &self.name))).unwrap_or_else(|panic| {
                let message = format!("the {} reader panicked: {}", T::KIND, crate::panic_message(&*panic));
                Err(Error::in_file(&self.root.join(&self.name), message))
            })
        })
    }
}

impl<T: Asset> Loading<T> {
    /// The share that is done. It never falls, and is 1 only once [`poll`](Self::poll) has a result.
    pub fn progress(&self) -> f32 {
        if self.0.outcome.get().is_some() { 1.0 } else { self.0.percent.load(Ordering::Relaxed).min(99) as f32 / 100.0 }
    }

    /// What [`Assets::load`] would have returned, or `None` until that is known. It never waits.
    pub fn poll(&self) -> Option<Result<Handle<T>>> {
        self.0.outcome.get().cloned()
    }

    /// Changes its [priority](Assets::load_in_background_with_priority), if its turn has not come yet.
    pub fn set_priority(&self, priority: i32) {
        let mut ticket = lock(&self.0.ticket);
        let new = (Reverse(priority), ticket.1);
        self.0.assets.queue().reorder(std::mem::replace(&mut ticket, new), new);
    }

    /// The result, however long that takes. A load whose turn has not come is done on this thread.
    pub fn wait(&self) -> Result<Handle<T>> {
        self.0.finish().clone()
    }
}

/// The loads whose turn has not come; `None` while no thread is working through them.
#[derive(Clone, Default)]
pub(super) struct Queue(Arc<Mutex<Option<BTreeMap<Ticket, Turn>>>>);

/// A load's priority, and a serial number. The least ticket goes first.
type Ticket = (Reverse<i32>, u64);
type Turn = Box<dyn FnOnce() + Send>;

impl Queue {
    fn push(&self, ticket: Ticket, turn: Turn) {
        let mut turns = lock(&self.0);
        let is_idle = turns.is_none();
        turns.get_or_insert_default().insert(ticket, turn);
        drop(turns);
        let queue = self.clone();
        if is_idle && thread::Builder::new().stack_size(STACK_BYTES).spawn(move || queue.work()).is_err() {
            // Where there are no threads to be had, a stall is better than a load that never ends.
            self.drain();
        }
    }

    fn reorder(&self, old: Ticket, new: Ticket) {
        if let Some(turns) = lock(&self.0).as_mut()
            && let Some(turn) = turns.remove(&old)
        {
            turns.insert(new, turn);
        }
    }

    /// Readers use rayon. In a pool of their own, a frame's parallel work never queues behind theirs.
    fn work(&self) {
        let threads = thread::available_parallelism().map_or(1, NonZero::get).saturating_sub(1).max(1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        match pool.thread_name(|index| format!("loading {index}")).build() {
            Ok(pool) => pool.install(|| self.drain()),
            Err(_) => self.drain(),
        }
    }

    fn drain(&self) {
        let next = || {
            let mut turns = lock(&self.0);
            turns.take_if(|turns| turns.is_empty());
            turns.as_mut()?.pop_first().map(|(_, turn)| turn)
        };
        std::iter::from_fn(next).for_each(|turn| turn());
    }
}

impl Assets {
    /// Starts a [`load`](Self::load) on other threads, and returns at once. Loads take turns, each on
    /// all cores but one. This one has [priority](Self::load_in_background_with_priority) 0.
    ///
    /// The frame in which one ends differs from run to run. A game that must repeat exactly takes
    /// the asset with [`Loading::wait`], in a frame of its own choosing.
    pub fn load_in_background<T: Asset>(&self, name: &str) -> Loading<T> {
        self.load_in_background_with_priority(name, 0)
    }

    /// Like [`load_in_background`](Self::load_in_background). Of the loads that wait, the one with the highest priority
    /// goes next, and of equal ones the oldest.
    pub fn load_in_background_with_priority<T: Asset>(&self, name: &str, priority: i32) -> Loading<T> {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

        let ticket = (Reverse(priority), NEXT_SERIAL.fetch_add(1, Ordering::Relaxed));
        let job = Arc::new(Job {
            assets: self.clone(),
            name: name.to_owned(),
            root: self.root(),
            ticket: Mutex::new(ticket),
            percent: Arc::default(),
            outcome: OnceLock::new(),
        });
        let wanted = Arc::downgrade(&job);
        self.queue().push(
            ticket,
            Box::new(move || {
                if let Some(job) = wanted.upgrade() {
                    job.finish();
                }
            }),
        );
        Loading(job)
    }
}
