//! A frame's commands, in batches.
//!
//! Recording only lists commands. wgpu checks them and passes them to the driver in `CommandEncoder::finish`, which
//! costs about as much again. So a batch that is complete is finished on another thread while the next is recorded.

use std::sync::{Arc, Mutex, PoisonError};

use wgpu::{CommandBuffer, CommandEncoder};

use super::Gpu;

/// The number of passes in a batch. Submitting each batch has a small cost.
const PASSES_IN_BATCH: u32 = 12;

#[derive(Default)]
struct Batch {
    encoder: Option<CommandEncoder>,
    finished: Option<CommandBuffer>,
}

/// Finishes the batch's encoder, unless another thread has already. A frame therefore never waits for a busy pool.
fn finish<T>(batch: &Mutex<Batch>, then: impl FnOnce(&mut Option<CommandBuffer>) -> T) -> T {
    let batch = &mut *batch.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(encoder) = batch.encoder.take() {
        batch.finished = Some(encoder.finish());
    }
    then(&mut batch.finished)
}

#[derive(Default)]
pub(super) struct Commands {
    ended: Vec<Arc<Mutex<Batch>>>,
    open: Option<CommandEncoder>,
    passes: u32,
}

impl Commands {
    pub fn encoder(&mut self, gpu: &Gpu) -> &mut CommandEncoder {
        self.open.get_or_insert_with(|| gpu.device.create_command_encoder(&Default::default()))
    }

    /// Returns the encoder in which to begin the next pass.
    pub fn for_pass(&mut self, gpu: &Gpu) -> &mut CommandEncoder {
        self.passes += 1;
        // A software driver needs the other cores itself.
        if self.passes.is_multiple_of(PASSES_IN_BATCH) && rayon::current_num_threads() > 1 && !gpu.is_software() {
            self.end_batch(gpu);
        }
        self.encoder(gpu)
    }

    fn end_batch(&mut self, gpu: &Gpu) {
        let Some(encoder) = self.open.take() else { return };
        let batch = self.ended.push_mut(Arc::new(Mutex::new(Batch { encoder: Some(encoder), finished: None })));
        let (batch, gpu) = (Arc::downgrade(batch), gpu.clone());
        rayon::spawn(move || drop(gpu.guard(|| batch.upgrade().map(|batch| finish(&batch, |_| ())))));
    }

    /// Takes all recorded command buffers, in order.
    pub fn take(&mut self) -> Vec<CommandBuffer> {
        self.passes = 0;
        let last = self.open.take().map(CommandEncoder::finish);
        self.ended.drain(..).filter_map(|batch| finish(&batch, Option::take)).chain(last).collect()
    }
}
