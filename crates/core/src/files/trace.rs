//! Records which files a load reads, and on whose behalf. Exporting a game uses this to learn what the game needs.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

/// One use of a file during a [`trace`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    /// The file, by the path that was used to reach it.
    pub file: PathBuf,
    /// The asset file that was being read at the time, if any.
    pub user: Option<PathBuf>,
    /// The folder and the written path, if [`resolve`](super::resolve) found the file. `None` if it was read.
    pub lookup: Option<(PathBuf, String)>,
}

#[derive(Default)]
struct Trace {
    accesses: Vec<Access>,
    /// The asset files that are being read, outermost first.
    users: Vec<PathBuf>,
}

thread_local! {
    static TRACE: RefCell<Option<Trace>> = const { RefCell::new(None) };
}

/// Runs `work`, and returns every file that it found or read on this thread, in order.
pub fn trace<R>(work: impl FnOnce() -> R) -> (R, Vec<Access>) {
    let outer = TRACE.replace(Some(Trace::default()));
    let result = work();
    (result, TRACE.replace(outer).unwrap_or_default().accesses)
}

fn if_tracing(change: impl FnOnce(&mut Trace)) {
    TRACE.with_borrow_mut(|trace| trace.as_mut().map(change));
}

pub(super) fn record(file: &Path, lookup: Option<(&Path, &str)>) {
    if_tracing(|trace| {
        let user = trace.users.iter().rfind(|user| lookup.is_some() || *user != file).cloned();
        let lookup = lookup.map(|(folder, written)| (folder.to_owned(), written.to_owned()));
        trace.accesses.push(Access { file: file.to_owned(), user, lookup });
    });
}

/// Runs `read`, and attributes the files that it uses to the asset file `user`.
pub(crate) fn on_behalf_of<R>(user: &Path, read: impl FnOnce() -> R) -> R {
    if_tracing(|trace| trace.users.push(user.to_owned()));
    let result = read();
    if_tracing(|trace| drop(trace.users.pop()));
    result
}
