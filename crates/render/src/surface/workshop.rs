//! A thread that builds pipelines which no frame waits for.

use std::sync::{Arc, OnceLock, Weak, mpsc};
use std::thread::JoinHandle;

/// A pipeline that may still be on its way.
pub(super) type Ordered = Arc<OnceLock<wgpu::RenderPipeline>>;

type Order = (Weak<OnceLock<wgpu::RenderPipeline>>, Box<dyn FnOnce() -> wgpu::RenderPipeline + Send>);

#[derive(Default)]
pub(super) struct Workshop(Option<(mpsc::Sender<Order>, JoinHandle<()>)>);

impl Workshop {
    /// Has `build` run in turn, unless the result is dropped before that.
    pub fn order(&mut self, build: impl FnOnce() -> wgpu::RenderPipeline + Send + 'static) -> Ordered {
        let (orders, _) = self.0.get_or_insert_with(|| {
            let (sender, orders) = mpsc::channel::<Order>();
            let fill = |(place, build): Order| drop(place.upgrade().map(|place| place.set(build())));
            (sender, std::thread::spawn(move || orders.into_iter().for_each(fill)))
        });
        let place = Ordered::default();
        drop(orders.send((Arc::downgrade(&place), Box::new(build))));
        place
    }

    /// Waits for all that was ordered.
    pub fn finish(&mut self) {
        if let Some((orders, thread)) = self.0.take() {
            drop(orders);
            drop(thread.join());
        }
    }
}

/// A driver may crash if the program ends while it compiles.
impl Drop for Workshop {
    fn drop(&mut self) {
        self.finish();
    }
}
