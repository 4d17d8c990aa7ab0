//! Arrays that stay on the GPU. Only their changed rows are uploaded.

use std::ops::{Deref, Range};

use bytemuck::Pod;
use glam::UVec3;
use orogen_core::Error;

use super::{Bindable, Gpu, Recorder, Resource, Wgsl};

pub(crate) static SCATTER: Wgsl = Wgsl { name: "scatter", parts: &[include_str!("scatter.wgsl")] };

/// A storage buffer of rows, and the CPU's copy of it.
pub(crate) struct Table<T> {
    /// The plural name of a row, for labels and error messages.
    label: &'static str,
    rows: Vec<T>,
    /// The ranges of rows to upload. They may overlap.
    changed: Vec<Range<u32>>,
    buffer: wgpu::Buffer,
}

impl<T: Pod> Table<T> {
    pub const MAX_ROWS: usize = Gpu::MAX_BINDING as usize / size_of::<T>();

    /// The fraction of changed rows above which one contiguous upload is faster than scattering them.
    const DENSE: f32 = 0.15;

    pub fn new(gpu: &Gpu, label: &'static str) -> Self {
        let buffer =
            gpu.buffer(label, 16 * size_of::<T>() as u64, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
        Self { label, rows: Vec::new(), changed: Vec::new(), buffer }
    }

    /// Sets a row, adding rows of zeros before it if need be.
    #[inline]
    pub fn set(&mut self, index: u32, row: T) {
        self.touch(index..index + 1);
        self.rows[index as usize] = row;
    }

    /// Marks rows for the next upload, growing the table with zeroed rows if need be.
    #[inline]
    pub fn touch(&mut self, rows: Range<u32>) {
        if self.rows.len() < rows.end as usize {
            self.rows.resize(rows.end as usize, T::zeroed());
        }
        match self.changed.last_mut() {
            Some(last) if last.start <= rows.start && rows.start <= last.end => last.end = last.end.max(rows.end),
            _ => self.changed.push(rows),
        }
    }

    /// For writing many rows at once. The GPU gets only those that are [touched](Self::touch).
    pub fn rows_mut(&mut self) -> &mut [T] {
        &mut self.rows
    }

    /// Like [`set`](Self::set), but skips the upload if the row is unchanged.
    pub fn update(&mut self, index: u32, row: T) {
        if self.rows.get(index as usize).is_none_or(|old| bytemuck::bytes_of(old) != bytemuck::bytes_of(&row)) {
            self.set(index, row);
        }
    }

    /// The rows that the next upload will send. The ranges may overlap.
    pub fn changed(&self) -> &[Range<u32>] {
        &self.changed
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    /// Uploads the changed rows. Commands recorded after this call see them.
    pub fn upload(&mut self, recorder: &mut Recorder) {
        if self.changed.is_empty() {
            return;
        }
        let (mut first, mut last, mut count) = (usize::MAX, 0, 0);
        for rows in &self.changed {
            (first, last, count) =
                (first.min(rows.start as usize), last.max(rows.end as usize - 1), count + rows.len());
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
        } else if count as f32 >= (last - first) as f32 * Self::DENSE {
            recorder.write_in_order(&self.buffer, first, &rows[first..=last]);
        } else {
            let places: Vec<u32> = self.changed.iter().cloned().flatten().collect();
            let packed: Vec<T> = places.iter().map(|&index| rows[index as usize]).collect();
            recorder.scatter_rows(&self.buffer, &places, &packed);
        }
        self.changed.clear();
        // Otherwise the list would keep the capacity that a large world's first frame needed.
        self.changed.shrink_to(4 * count + 1024);
    }
}

impl Recorder {
    /// Writes each of `rows` to its index in a buffer of `T`, after the commands recorded so far.
    pub fn scatter_rows<T: Pod>(&mut self, buffer: &wgpu::Buffer, places: &[u32], rows: &[T]) {
        let words = size_of_val(rows) as u32 / 4;
        let shape = self.push([size_of::<T>() as u32 / 4, words]);
        let (places, rows) = (self.push_all(places), self.push_all(rows));
        let bindings = bindings![0 => shape, 1 => places, 2 => rows, 3 => buffer];
        self.compute(&SCATTER, "scatter", bindings, UVec3::new(words.div_ceil(256), 1, 1));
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

/// Allocates row indices, reusing freed ones.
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
