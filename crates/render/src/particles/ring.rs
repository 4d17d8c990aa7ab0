//! The ring buffer of one system's particles. A particle's index is its number modulo the capacity.

use std::ops::Range;

use wgpu::BufferUsages as Usage;

use crate::gpu::Recorder;

/// The size of `Particle` in `particle.wgsl`.
const PARTICLE_BYTES: u64 = 64;
const LEAST_CAPACITY: u64 = 256;

#[derive(Default)]
pub(super) struct Ring {
    buffer: Option<wgpu::Buffer>,
    /// The number of the first particle that the GPU has not spawned yet.
    made: u64,
}

impl Ring {
    pub fn bytes(&self) -> u64 {
        self.buffer.as_ref().map_or(0, wgpu::Buffer::size)
    }

    /// A power of two.
    pub fn capacity(buffer: &wgpu::Buffer) -> u32 {
        (buffer.size() / PARTICLE_BYTES) as u32
    }

    /// Makes room for the particles `numbers`. Returns the buffer, and the first number that has yet to be spawned.
    pub fn hold(&mut self, recorder: &mut Recorder, numbers: Range<u64>) -> (wgpu::Buffer, u64) {
        let made = std::mem::replace(&mut self.made, numbers.end).max(numbers.start);
        let needed = (numbers.end - numbers.start).next_power_of_two().max(LEAST_CAPACITY);
        let held = self.bytes() / PARTICLE_BYTES;
        if let Some(buffer) = self.buffer.as_ref().filter(|_| (needed..=4 * needed).contains(&held)) {
            return (buffer.clone(), made);
        }
        let new = recorder.gpu.buffer("particles", needed * PARTICLE_BYTES, Usage::STORAGE | Usage::COPY_SRC);
        if let Some(old) = self.buffer.replace(new.clone()) {
            // Wherever the larger ring wraps, so does the smaller.
            let mut start = numbers.start;
            while start < made {
                let end = (start + 1).next_multiple_of(held.min(needed)).min(made);
                let [from, to, size] = [start % held, start % needed, end - start].map(|count| count * PARTICLE_BYTES);
                recorder.encoder().copy_buffer_to_buffer(&old, from, &new, to, size);
                start = end;
            }
        }
        (new, made)
    }
}
