//! Device errors and device loss.
//!
//! wgpu reports most failures of a lost device through callbacks, but some of its calls panic instead:
//! `Device::poll`, `Surface::get_current_texture`, dropping a surface, and mapping a new buffer.
//! [`Health::guard`] turns those panics into errors.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, Once, OnceLock};

use orogen_core::{Error, Result};

thread_local! {
    /// The device whose calls this thread is guarding.
    static GUARDED: RefCell<Option<Arc<Health>>> = const { RefCell::new(None) };
}

#[derive(Default)]
pub(super) struct Health {
    /// The first error that the device reported since the last `take_error`.
    error: Mutex<Option<String>>,
    /// Why the device was lost, if it was.
    loss: OnceLock<String>,
}

impl Health {
    /// Installs the device's error callbacks.
    pub fn watch(device: &wgpu::Device) -> Arc<Self> {
        let health = Arc::<Self>::default();
        let (on_loss, on_error) = (health.clone(), health.clone());
        device.set_device_lost_callback(move |_, cause| {
            on_loss.loss.get_or_init(|| cause);
            silence_guarded_panics();
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            if let Ok(mut first) = on_error.error.lock() {
                first.get_or_insert_with(|| format!("the GPU reported an error: {error}"));
            }
        }));
        health
    }

    /// Returns the error for a lost device, if it is lost.
    pub fn loss(&self) -> Option<Error> {
        self.loss.get().map(|cause| Error::new(format!("the GPU was lost, as when its driver resets ({cause})")))
    }

    pub fn take_error(&self) -> Result {
        let first = self.error.lock().ok().and_then(|mut first| first.take());
        self.loss().or(first.map(Error::new)).map_or(Ok(()), Err)
    }

    /// Runs `work`. If it panics with the device lost, returns the loss as an error. Other panics continue.
    pub fn guard<T>(self: &Arc<Self>, work: impl FnOnce() -> T) -> Result<T> {
        let outer = GUARDED.replace(Some(self.clone()));
        let outcome = panic::catch_unwind(AssertUnwindSafe(work));
        GUARDED.set(outer);
        outcome.map_err(|payload| self.loss().unwrap_or_else(|| panic::resume_unwind(payload)))
    }
}

/// Installs a panic hook that keeps the panics caught by `guard` from being printed or sent to a crash reporter. It is
/// called only once a device is lost, so the program's own hook is untouched until then.
fn silence_guarded_panics() {
    static INSTALL: Once = Once::new();

    // The hook cannot be changed during a panic.
    if std::thread::panicking() {
        return;
    }
    INSTALL.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let is_expected = GUARDED.try_with(|it| it.borrow().as_ref().is_some_and(|it| it.loss.get().is_some()));
            if is_expected != Ok(true) {
                previous(info);
            }
        }));
    });
}
