//! Arrays that stay on the GPU, and are sent only where they changed.

use std::ops::Deref;

use bytemuck::Pod;
use glam::UVec3;
use orogen_core::Error;

use super::{Bindable, Gpu, Recorder, Resource, Wgsl};

pub(crate) static SCATTER: Wgsl = Wgsl { name: "scatter", parts: &[include_str!("scatter.wgsl")] };

/// A storage buffer of rows, and the CPU's copy of it.
pub(crate) struct Table<T> {
    /// What a row is, in the plural.
    label: &'static str,
    rows: Vec<T>,
    is_changed: Vec<bool>,
    changed: Vec<u32>,
    buffer: wgpu::Buffer,
}

impl<T: Pod> Table<T> {
    pub const MAX_ROWS: usize = Gpu::MAX_BINDING as usize / size_of::<T>();

    /// Above this share of changed rows, sending them with all those in between is faster.
    const DENSE: f32 = 0.15;

    pub fn new(gpu: &Gpu, label: &'static str) -> Self {
        let buffer = gpu.buffer(label, 16 * size_of::<T>() as u64, wgpu::BufferUsages::STORAGE);
        Self { label, rows: Vec::new(), is_changed: Vec::new(), changed: Vec::new(), buffer }
    }

    /// Sets a row, adding rows of zeros before it if need be.
    #[inline]
    pub fn set(&mut self, index: u32, row: T) {
        let at = index as usize;
        if at >= self.rows.len() {
            self.rows.resize(at + 1, T::zeroed());
            self.is_changed.resize(at + 1, false);
        }
        self.rows[at] = row;
        if !std::mem::replace(&mut self.is_changed[at], true) {
            self.changed.push(index);
        }
    }

    /// Like [`set`](Self::set), for rows that are often written with what they hold.
    pub fn update(&mut self, index: u32, row: T) {
        if self.rows.get(index as usize).is_none_or(|old| bytemuck::bytes_of(old) != bytemuck::bytes_of(&row)) {
            self.set(index, row);
        }
    }

    /// Commands recorded from now on see the rows as they are now.
    pub fn upload(&mut self, recorder: &mut Recorder) {
        if self.changed.is_empty() {
            return;
        }
        let (mut first, mut last) = (usize::MAX, 0);
        for index in self.changed.iter().map(|&index| index as usize) {
            self.is_changed[index] = false;
            (first, last) = (first.min(index), last.max(index));
        }
        if last >= Self::MAX_ROWS {
            recorder.report(&Error::new(format!(
                "there are more than {} {}, which is the limit",
                Self::MAX_ROWS,
                self.label
            )));
        }
        let rows = &self.rows[..self.rows.len().min(Self::MAX_ROWS)];
        if recorder.gpu.reserve(self.label, &mut self.buffer, size_of_val(rows) as u64) || last >= rows.len() {
            recorder.write(&self.buffer, 0, rows);
        } else if self.changed.len() as f32 >= (last - first) as f32 * Self::DENSE {
            recorder.write_in_order(&self.buffer, first, &rows[first..=last]);
        } else {
            let packed: Vec<T> = self.changed.iter().map(|&index| rows[index as usize]).collect();
            let words = size_of_val(&packed[..]) as u32 / 4;
            let shape = recorder.push([size_of::<T>() as u32 / 4, words]);
            let (places, packed) = (recorder.push_all(&self.changed), recorder.push_all(&packed));
            let bindings = bindings![0 => shape, 1 => places, 2 => packed, 3 => self.buffer];
            recorder.compute(&SCATTER, "scatter", bindings, UVec3::new(words.div_ceil(256), 1, 1));
        }
        self.changed.clear();
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.rows
    }
}

impl<T> Bindable for Table<T> {
    fn resource(&self) -> Resource {
        self.buffer.resource()
    }
}

/// Hands out row numbers, reusing those that were given back.
#[derive(Default)]
pub(crate) struct Ids {
    end: u32,
    free: Vec<u32>,
}

impl Ids {
    pub fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.end += 1;
            self.end - 1
        })
    }

    pub fn give_back(&mut self, id: u32) {
        self.free.push(id);
    }

    pub fn in_use(&self) -> usize {
        self.end as usize - self.free.len()
    }
}
