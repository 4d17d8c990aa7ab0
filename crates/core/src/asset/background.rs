//! Loading assets on background threads while the game keeps running.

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

/// The usual stack size of a main thread, so that an asset that loads there also loads in the background.
const STACK_BYTES: usize = 8 << 20;

/// A pending load, from [`Assets::load_in_background`]. Clones refer to the same load.
///
/// If every clone is dropped while the load is still queued, the file is not read. A read that has already begun runs
/// to its end, but nothing waits for it.
#[derive(Clone)]
#[must_use = "the load is called off when this is dropped"]
pub struct Loading<T>(Arc<Job<T>>);

struct Job<T> {
    assets: Assets,
    name: String,
    /// The asset root at the time of the request.
    root: PathBuf,
    /// The job's key in the queue.
    ticket: Mutex<Ticket>,
    percent: Arc<AtomicU32>,
    outcome: OnceLock<Result<Handle<T>>>,
}

impl<T: Asset> Job<T> {
    /// Runs the load on this thread, or waits for the thread that is already running it.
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
    /// Returns the progress, from 0 to 1. It never falls, and is 1 only once [`poll`](Self::poll) has a result.
    pub fn progress(&self) -> f32 {
        if self.0.outcome.get().is_some() { 1.0 } else { self.0.percent.load(Ordering::Relaxed).min(99) as f32 / 100.0 }
    }

    /// Returns what [`Assets::load`] would have returned, or `None` until the load ends. Never blocks.
    pub fn poll(&self) -> Option<Result<Handle<T>>> {
        self.0.outcome.get().cloned()
    }

    /// Changes the load's [priority](Assets::load_in_background_with_priority), if it is still queued.
    pub fn set_priority(&self, priority: i32) {
        let mut ticket = lock(&self.0.ticket);
        let new = (Reverse(priority), ticket.1);
        self.0.assets.queue().reorder(std::mem::replace(&mut ticket, new), new);
    }

    /// Blocks until the load ends, and returns its result. A load that is still queued runs on this thread.
    pub fn wait(&self) -> Result<Handle<T>> {
        self.0.finish().clone()
    }
}

/// The loads that have not started. It holds `None` while there is no worker thread.
#[derive(Clone, Default)]
pub(super) struct Queue(Arc<Mutex<Option<BTreeMap<Ticket, QueuedLoad>>>>);

/// A load's priority and serial number. The smallest ticket runs first.
type Ticket = (Reverse<i32>, u64);
type QueuedLoad = Box<dyn FnOnce() + Send>;

impl Queue {
    fn push(&self, ticket: Ticket, turn: QueuedLoad) {
        let mut turns = lock(&self.0);
        let is_idle = turns.is_none();
        turns.get_or_insert_default().insert(ticket, turn);
        drop(turns);
        let queue = self.clone();
        if is_idle && thread::Builder::new().stack_size(STACK_BYTES).spawn(move || queue.work()).is_err() {
            // Without threads, load here: a stall is better than a load that never ends.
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

    /// Drains the queue in a separate rayon pool, so that a frame's parallel work never waits behind a reader's.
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
    /// Starts a [`load`](Self::load) on other threads, with [priority](Self::load_in_background_with_priority) 0, and
    /// returns at once. Loads run one at a time, each on all cores but one.
    ///
    /// The frame in which a load ends differs from run to run. A game that must be deterministic should take the asset
    /// with [`Loading::wait`], in a frame that it chooses.
    pub fn load_in_background<T: Asset>(&self, name: &str) -> Loading<T> {
        self.load_in_background_with_priority(name, 0)
    }

    /// Like [`load_in_background`](Self::load_in_background), with a priority. The queued load with the highest
    /// priority runs next. Loads of equal priority run oldest first.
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
