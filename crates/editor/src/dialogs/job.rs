//! Running slow work, such as reading a large file, on a background thread behind a progress bar.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use orogen::{Error, Result, progress};

use crate::desk::Desk;
use crate::widgets::{buttons, modal};

/// Runs `work` on a thread, and calls `then` with its result unless the user cancels.
pub(crate) fn start<T: Send + 'static>(
    desk: &mut Desk,
    title: String,
    work: impl FnOnce() -> Result<T> + Send + 'static,
    then: impl FnOnce(&mut Desk, T) -> Result + 'static,
) {
    /// The progress bar is hidden for this long, so that a quick job does not make the screen flash.
    const UNSEEN: Duration = Duration::from_millis(200);

    let (began, shared) = (Instant::now(), Arc::<Mutex<(String, f32)>>::default());
    let heard = shared.clone();
    let thread = std::thread::spawn(move || {
        let _listening =
            progress::listen(move |part, share| heard.lock().into_iter().for_each(|mut it| *it = (part.into(), share)));
        work()
    });
    let mut job = Some((thread, then));
    desk.open_job(move |context, desk| {
        if let Some((thread, then)) = job.take_if(|(thread, _)| thread.is_finished()) {
            let made = thread.join().map_err(|_| Error::new(format!("{title} failed")))??;
            return then(desk, made).map(|()| false);
        }
        context.request_repaint_after(Duration::from_millis(50));
        let (part, share) = shared.lock().map(|progress| progress.clone()).unwrap_or_default();
        let bar = |ui: &mut egui::Ui| {
            ui.add(egui::ProgressBar::new(share).text(part));
            buttons(ui, &["Cancel"]).is_none()
        };
        Ok(began.elapsed() < UNSEEN || modal(context, &title, bar))
    });
}
