//! Data that lives for one frame: uniforms, instance lists and the like.

use wgpu::BufferUsages as Usage;

use super::{Gpu, Recent};

/// A part of a buffer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Slice {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Slice {
    pub fn whole(buffer: &wgpu::Buffer) -> Self {
        Self { buffer: buffer.clone(), offset: 0, size: buffer.size() }
    }

    pub fn as_wgpu(&self) -> wgpu::BufferSlice<'_> {
        self.buffer.slice(self.offset..self.offset + self.size)
    }
}

/// The frames for which unused pages, bind groups and render targets are kept. Shadow maps and reflections are not
/// redrawn in every frame, and each should find what it used the last time.
pub(super) const IDLE_FRAMES: u8 = 32;

struct Page {
    buffer: wgpu::Buffer,
    bytes: Vec<u8>,
}

/// A bump allocator for one frame's data. Pages never move, so data can be pushed while a pass is being recorded.
///
/// Creating a bind group is slow, and a cached one can be reused only if its data gets the same slice again. So lists
/// are rounded up to hide small changes, and work that happens only in some frames has a *lane* of separate pages.
#[derive(Default)]
pub(super) struct Arena {
    /// The lane that data is pushed to.
    pub lane: &'static str,
    lanes: Recent<&'static str, Vec<Page>, IDLE_FRAMES>,
}

impl Arena {
    const PAGE_BYTES: usize = 256 << 10;
    const ALIGNMENT: usize = 256;
    /// Larger lists are not rounded up, as uploading the padding would cost more than a new bind group.
    const LARGEST_ROUNDED: usize = 64 << 10;

    /// The size of the slice for a list of this many bytes.
    pub fn room_for(bytes: usize) -> usize {
        if bytes <= Self::LARGEST_ROUNDED { bytes.next_power_of_two().max(Self::ALIGNMENT) } else { bytes }
    }

    /// The slice is padded with zeros to at least `least` bytes.
    pub fn push(&mut self, gpu: &Gpu, bytes: &[u8], least: usize) -> Slice {
        let size = bytes.len().max(least).next_multiple_of(16);
        let pages = self.lanes.get(self.lane, Vec::new);
        let start = |page: &Page| page.bytes.len().next_multiple_of(Self::ALIGNMENT);
        let page = match pages.iter().position(|page| (start(page) + size) as u64 <= page.buffer.size()) {
            Some(index) => &mut pages[index],
            None => {
                let capacity = size.max(Self::PAGE_BYTES).next_power_of_two() as u64;
                let buffer = gpu.buffer("frame data", capacity, Usage::UNIFORM | Usage::STORAGE | Usage::VERTEX);
                pages.push_mut(Page { buffer, bytes: Vec::new() })
            }
        };
        let offset = start(page);
        page.bytes.resize(offset, 0);
        page.bytes.extend_from_slice(bytes);
        page.bytes.resize(offset + size, 0);
        Slice { buffer: page.buffer.clone(), offset: offset as u64, size: size as u64 }
    }

    /// Uploads all pages, frees those that their lane no longer needs, and returns the number of bytes uploaded.
    pub fn flush(&mut self, gpu: &Gpu) -> u64 {
        let mut uploaded = 0;
        for pages in self.lanes.values().filter(|pages| pages.iter().any(|page| !page.bytes.is_empty())) {
            pages.retain(|page| !page.bytes.is_empty());
            for page in pages {
                gpu.queue.write_buffer(&page.buffer, 0, &page.bytes);
                uploaded += page.bytes.drain(..).len() as u64;
            }
        }
        self.lanes.end_frame();
        uploaded
    }
}
