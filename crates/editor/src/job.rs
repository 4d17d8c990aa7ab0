//! Slow work, such as reading a large file, on a thread of its own while a progress bar shows.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use orogen::{Error, Result, progress};

use crate::Editor;

/// What is left to do with the editor once the work is done.
pub(crate) type Sequel = Box<dyn FnOnce(&mut Editor) -> Result + Send>;

pub(crate) struct Job {
    title: String,
    began: Instant,
    progress: Arc<Mutex<(String, f32)>>,
    thread: JoinHandle<Sequel>,
}

impl Job {
    pub fn start(title: String, work: impl FnOnce() -> Sequel + Send + 'static) -> Self {
        let progress = Arc::<Mutex<(String, f32)>>::default();
        let heard = progress.clone();
        let thread = std::thread::spawn(move || {
            let hear = move |part: &str, share| heard.lock().into_iter().for_each(|mut it| *it = (part.into(), share));
            let _listening = progress::listen(hear);
            work()
        });
        Self { title, began: Instant::now(), progress, thread }
    }

    pub fn is_done(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self, editor: &mut Editor) -> Result {
        self.thread.join().map_err(|_| Error::new(format!("{} failed", self.title)))?(editor)
    }

    /// Says whether the user called it off.
    pub fn show(&self, context: &egui::Context) -> bool {
        /// A quick job would only make the screen flash.
        const UNSEEN: Duration = Duration::from_millis(200);

        context.request_repaint_after(Duration::from_millis(50));
        let (part, share) = self.progress.lock().map(|progress| progress.clone()).unwrap_or_default();
        let bar = |ui: &mut egui::Ui| {
            ui.add(egui::ProgressBar::new(share).text(part));
            crate::dialogs::buttons(ui, &["Cancel"]).is_some()
        };
        self.began.elapsed() > UNSEEN && crate::dialogs::modal(context, &self.title, bar)
    }
}
