//! The previous frame's copy of a table of matrices, for motion vectors.

use std::ops::Range;

use super::MatrixRow;
use crate::gpu::{Bindable, Recorder, Resource, Table};

/// The previous matrices exist only on the GPU and are copied there, so they add no uploads for an object that moves.
#[derive(Default)]
pub(crate) struct PreviousMatrices {
    /// `None` while no camera needs motion vectors.
    buffer: Option<wgpu::Buffer>,
    /// The rows in which `buffer` differs from the table.
    stale: Vec<Range<u32>>,
    /// The rows that have a new owner in this frame, each with that owner's earlier matrix if it had one.
    new_owners: Vec<(u32, Option<MatrixRow>)>,
    /// Whether this frame copies the whole table, so that no row shows motion.
    is_reset: bool,
}

impl PreviousMatrices {
    /// More ranges than this are copied as one span.
    const MOST_COPIES: usize = 32;
    /// With more new rows than this, it is quicker to copy the whole table.
    const MOST_NEW_OWNERS: usize = 1 << 16;

    #[inline]
    pub fn note_new_owner(&mut self, row: u32, earlier: Option<MatrixRow>) {
        self.is_reset |= self.new_owners.len() >= Self::MOST_NEW_OWNERS;
        if self.buffer.is_some() && !self.is_reset {
            self.new_owners.push((row, earlier));
        }
    }

    /// Suppresses motion vectors for a frame in which all matrices change although nothing moved.
    pub fn reset(&mut self) {
        self.is_reset = true;
    }

    /// Uploads `table`. If `is_needed`, its earlier contents are kept as the previous matrices.
    pub fn upload(&mut self, recorder: &mut Recorder, table: &mut Table<MatrixRow>, is_needed: bool) {
        if !is_needed {
            *self = Self::default();
            return table.upload(recorder);
        }
        let changed = table.changed();
        let span = changed.iter().cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let changed = if changed.len() > Self::MOST_COPIES { Vec::from_iter(span) } else { changed.to_vec() };
        let stale = std::mem::replace(&mut self.stale, changed);
        if let Some(buffer) = &self.buffer {
            for rows in stale {
                let [start, end] = [rows.start, rows.end]
                    .map(|row| (u64::from(row) * size_of::<MatrixRow>() as u64).min(buffer.size()));
                recorder.encoder().copy_buffer_to_buffer(table.buffer(), start, buffer, start, end - start);
            }
        }
        table.upload(recorder);

        let size = table.buffer().size();
        self.is_reset |= self.buffer.take_if(|buffer| buffer.size() != size).is_some() || self.buffer.is_none();
        let new = || recorder.gpu.buffer("previous matrices", size, wgpu::BufferUsages::STORAGE);
        let buffer = self.buffer.get_or_insert_with(new);
        let new_owners = std::mem::take(&mut self.new_owners);
        if std::mem::take(&mut self.is_reset) {
            recorder.encoder().copy_buffer_to_buffer(table.buffer(), 0, buffer, 0, size);
        } else if !new_owners.is_empty() {
            let earlier = |(row, earlier): (u32, Option<_>)| (row, earlier.unwrap_or(table[row as usize]));
            let (places, rows): (Vec<_>, Vec<_>) = new_owners.into_iter().map(earlier).unzip();
            recorder.scatter_rows(buffer, &places, &rows);
        }
    }

    /// This frame's matrices and the previous frame's, to bind.
    pub fn with(&self, table: &Table<MatrixRow>) -> [Resource; 2] {
        [table.resource(), self.buffer.as_ref().unwrap_or(table.buffer()).resource()]
    }
}
