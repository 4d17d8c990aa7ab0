//! Progress reports from long jobs, such as reading a large heightmap.
//!
//! ```
//! let _listening = orogen_core::progress::listen(|job, share| eprintln!("{job}: {:.0}%", share * 100.0));
//! ```

use std::cell::RefCell;
use std::io::{BufRead, Cursor, Read, Seek, SeekFrom};
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

type Listener = Arc<dyn Fn(&str, f32) + Send + Sync>;

thread_local! {
    static LISTENER: RefCell<Option<Listener>> = const { RefCell::new(None) };
}

/// Reports the progress of each job that this thread starts to `listener`, until the result is dropped. The listener
/// gets the job's name and its progress from 0 to 1, once for each per cent. It may be called from other threads.
#[must_use = "listening ends when this is dropped"]
pub fn listen(listener: impl Fn(&str, f32) + Send + Sync + 'static) -> Listening {
    Listening(LISTENER.replace(Some(Arc::new(listener))), PhantomData)
}

/// See [`listen`].
pub struct Listening(Option<Listener>, PhantomData<*const ()>);

impl Drop for Listening {
    fn drop(&mut self) {
        LISTENER.set(self.0.take());
    }
}

/// A job of a known number of steps.
pub struct Task {
    name: String,
    steps: u64,
    done: AtomicU64,
    listener: Option<Listener>,
}

impl Task {
    /// `name` says what is going on, such as "eroding terrain".
    pub fn new(name: impl Into<String>, steps: u64) -> Self {
        let listener = LISTENER.with_borrow(Clone::clone);
        Self { name: name.into(), steps: steps.max(1), done: AtomicU64::new(0), listener }
    }

    /// A job that reports no progress.
    pub fn silent() -> Self {
        Self { name: String::new(), steps: 1, done: AtomicU64::new(0), listener: None }
    }

    /// Notes that more steps are done.
    pub fn advance(&self, steps: u64) {
        if self.listener.is_some() {
            let before = self.done.fetch_add(steps, Ordering::Relaxed);
            self.tell(before, before + steps);
        }
    }

    /// Sets the total of steps that are done. The total never goes down.
    pub fn advance_to(&self, done: u64) {
        self.tell(self.done.fetch_max(done, Ordering::Relaxed), done);
    }

    /// Runs `work` as this job's next `steps` steps. Jobs that `work` starts are reported as progress through those
    /// steps, not under their own names.
    pub fn part<R>(&self, steps: u64, work: impl FnOnce() -> R) -> R {
        const FINE: u64 = 100;

        let Some(listener) = self.listener.clone() else { return work() };
        let start = self.done.load(Ordering::Relaxed);
        let (name, done) = (self.name.clone(), AtomicU64::new(start * FINE));
        let fine = Arc::new(Self { name, steps: self.steps * FINE, done, listener: Some(listener) });
        let heard = fine.clone();
        let listening = listen(move |_, share| heard.advance_to(start * FINE + steps * (share * 100.0).round() as u64));
        let result = work();
        drop(listening);
        fine.advance_to((start + steps) * FINE);
        self.done.fetch_add(steps, Ordering::Relaxed);
        result
    }

    fn tell(&self, before: u64, now: u64) {
        let [before, now] = [before, now].map(|done| done.min(self.steps) * 100 / self.steps);
        if let Some(listener) = self.listener.as_ref().filter(|_| now > before) {
            listener(&self.name, now as f32 / 100.0);
        }
    }
}

/// A reader over a file's bytes that reports progress as a decoder consumes them.
pub struct Reading<'a> {
    bytes: Cursor<&'a [u8]>,
    task: Task,
}

impl<'a> Reading<'a> {
    /// The most bytes that a decoder is offered at once. Without a limit, it could take the whole file in one step.
    const PIECE: usize = 1 << 16;

    /// Wraps `bytes`, the contents of the file at `path`.
    pub fn new(path: &std::path::Path, bytes: &'a [u8]) -> Self {
        Self { bytes: Cursor::new(bytes), task: Task::reading(path, bytes.len() as u64) }
    }
}

impl Task {
    /// The job of reading a file.
    pub fn reading(path: &std::path::Path, steps: u64) -> Self {
        Self::new(format!("reading {}", path.file_name().unwrap_or_default().display()), steps)
    }
}

impl Read for Reading<'_> {
    fn read(&mut self, into: &mut [u8]) -> std::io::Result<usize> {
        self.bytes.read(into).inspect(|&count| self.task.advance(count as u64))
    }
}

impl BufRead for Reading<'_> {
    fn fill_buf(&mut self) -> std::io::Result<&[u8]> {
        self.bytes.fill_buf().map(|rest| &rest[..rest.len().min(Self::PIECE)])
    }

    fn consume(&mut self, count: usize) {
        self.bytes.consume(count);
        self.task.advance(count as u64);
    }
}

impl Seek for Reading<'_> {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.bytes.seek(to)
    }
}
