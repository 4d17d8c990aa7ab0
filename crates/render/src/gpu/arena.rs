//! Data that lives for one frame: uniforms, instance lists and the like.

use wgpu::BufferUsages as Usage;

use super::Gpu;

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

struct Page {
    buffer: wgpu::Buffer,
    bytes: Vec<u8>,
}

/// A bump allocator for one frame's data. Pages never move, so data can be pushed while a pass is being recorded.
/// Frames that push the same data get the same slices, so their bind groups stay cached.
#[derive(Default)]
pub(super) struct Arena {
    pages: Vec<Page>,
}

impl Arena {
    const PAGE_BYTES: usize = 256 << 10;
    const ALIGNMENT: usize = 256;

    /// The slice is padded with zeros to at least `least` bytes, since a binding can't be empty.
    pub fn push(&mut self, gpu: &Gpu, bytes: &[u8], least: usize) -> Slice {
        let size = bytes.len().max(least).next_multiple_of(16);
        let start = |page: &Page| page.bytes.len().next_multiple_of(Self::ALIGNMENT);
        let page = match self.pages.iter().position(|page| (start(page) + size) as u64 <= page.buffer.size()) {
            Some(index) => &mut self.pages[index],
            None => {
                let capacity = size.max(Self::PAGE_BYTES).next_power_of_two() as u64;
                let buffer = gpu.buffer("frame data", capacity, Usage::UNIFORM | Usage::STORAGE | Usage::VERTEX);
                self.pages.push_mut(Page { buffer, bytes: Vec::new() })
            }
        };
        let offset = start(page);
        page.bytes.resize(offset, 0);
        page.bytes.extend_from_slice(bytes);
        page.bytes.resize(offset + size, 0);
        Slice { buffer: page.buffer.clone(), offset: offset as u64, size: size as u64 }
    }

    /// Uploads all pages, frees those that this frame did not use, and returns the number of bytes uploaded.
    pub fn flush(&mut self, gpu: &Gpu) -> u64 {
        self.pages.retain(|page| !page.bytes.is_empty());
        let send = |page: &mut Page| {
            gpu.queue.write_buffer(&page.buffer, 0, &page.bytes);
            page.bytes.drain(..).len() as u64
        };
        self.pages.iter_mut().map(send).sum()
    }
}
