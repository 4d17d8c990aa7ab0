//! Memory whose addresses have the same low 32 bits on every run, for the same sequence of requests.
//!
//! Each segment has an offset that depends only on the earlier segments. It is mapped at that offset from the first
//! multiple of 4 GiB that has room, so no address space is reserved in advance. dlmalloc allocates within the segments.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ptr::{NonNull, null_mut};

use dlmalloc::Dlmalloc;

/// The alignment that Luau expects of `malloc`.
const ALIGNMENT: usize = 16;
/// Windows maps memory at multiples of this, and no system has larger pages.
const GRANULE: usize = 64 << 10;
/// A block of this size or more is a segment of its own, which goes back to the system as soon as it is freed.
const LARGE: usize = 4 << 20;

pub(super) struct Arena {
    heap: Dlmalloc<Segments>,
    /// The small block that was freed last, and its size. Luau frees a page as soon as it is empty, and often wants
    /// another straight away.
    spare: Option<(NonNull<u8>, usize)>,
}

// SAFETY: the spare block belongs to the arena alone.
unsafe impl Send for Arena {}

impl Default for Arena {
    fn default() -> Self {
        let mut heap = Dlmalloc::new_with_allocator(Segments::default());
        heap.set_max_release_check_rate(256);
        Self { heap, spare: None }
    }
}

impl Arena {
    pub fn owns(&self, address: usize) -> bool {
        let Segments { mapped, recent, .. } = self.heap.allocator();
        let holds = |(start, size): (usize, usize)| address.wrapping_sub(start) < size;
        if !holds(recent.get()) {
            recent.set(mapped.borrow().range(..=address).next_back().map_or((0, 0), |(&start, &size)| (start, size)));
        }
        holds(recent.get())
    }

    /// Allocates a block. Returns null if the system is out of memory.
    pub fn allocate(&mut self, size: usize) -> *mut u8 {
        match self.spare.take_if(|(_, own)| *own == size) {
            Some((block, _)) => block.as_ptr(),
            // SAFETY: the alignment is a power of two.
            None if size < LARGE => unsafe { self.heap.malloc(size, ALIGNMENT) },
            None => self.heap.allocator().map(size).0,
        }
    }

    /// # Safety
    /// `block` came from [`allocate`](Self::allocate) with this `size`, and is not used again.
    pub unsafe fn free(&mut self, block: *mut u8, size: usize) {
        // SAFETY: the size tells whether dlmalloc or a mapping of its own provided the block.
        unsafe {
            if size >= LARGE {
                self.heap.allocator().unmap(block.addr());
            } else if let Some((old, size)) = std::mem::replace(&mut self.spare, NonNull::new(block).zip(Some(size))) {
                self.heap.free(old.as_ptr(), size, ALIGNMENT);
            }
        }
    }
}

#[derive(Default)]
struct Segments {
    /// The size of each segment, by its address.
    mapped: RefCell<BTreeMap<usize, usize>>,
    /// The address and size of the segment that was last looked up.
    recent: Cell<(usize, usize)>,
    /// The low 32 bits of the next segment's address.
    offset: Cell<u32>,
}

impl Segments {
    /// The multiples of 4 GiB that are tried as bases. All 64-bit systems leave them to programs. A browser has none.
    const BASES: std::ops::Range<u64> = if usize::BITS < 64 { 0..0 } else { 16..1 << 15 };

    fn map(&self, size: usize) -> (*mut u8, usize) {
        let Some(size) = size.checked_next_multiple_of(GRANULE) else { return (null_mut(), 0) };
        // Try any address first, to distinguish a lack of memory from a taken address. Any address is also the last
        // resort, if the system ignores address hints.
        let anywhere = system::map(0, size);
        if anywhere.is_null() {
            return (null_mut(), 0);
        }
        // SAFETY: the mapping was just made, and nothing refers to it.
        unsafe { system::unmap(anywhere.addr(), size) };
        let exactly = |base: u64| {
            let wanted = (base << 32) as usize + self.offset.get() as usize;
            let segment = system::map(wanted, size);
            if !segment.is_null() && segment.addr() != wanted {
                // SAFETY: the mapping was just made, and nothing refers to it.
                unsafe { system::unmap(segment.addr(), size) };
            }
            (segment.addr() == wanted).then_some(segment)
        };
        let segment = Self::BASES.into_iter().find_map(exactly).unwrap_or_else(|| system::map(0, size));
        if !segment.is_null() {
            self.mapped.borrow_mut().insert(segment.expose_provenance(), size);
            // Leave a gap, because dlmalloc would merge two segments that happened to be adjacent.
            self.offset.set(self.offset.get().wrapping_add((size + GRANULE) as u32));
        }
        (segment, size)
    }

    /// # Safety
    /// Nothing in the segment is used again.
    unsafe fn unmap(&self, start: usize) {
        self.recent.take();
        if let Some(size) = self.mapped.borrow_mut().remove(&start) {
            // SAFETY: it is one whole mapping.
            unsafe { system::unmap(start, size) };
        }
    }
}

impl Drop for Segments {
    fn drop(&mut self) {
        // SAFETY: the arena is dropped only after its state is closed.
        self.mapped.get_mut().iter().for_each(|(&start, &size)| unsafe { system::unmap(start, size) });
    }
}

// SAFETY: `alloc` returns fresh, writable memory of at least the size asked for, which stays until `free`.
unsafe impl dlmalloc::Allocator for Segments {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        // Segments grow with the heap, so there are few. Pages that are never touched cost nothing.
        let total: usize = self.mapped.borrow().values().sum();
        let (segment, size) = self.map(size.max(total / 4).max(2 << 20));
        (segment, size, 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, segment: *mut u8, size: usize) -> bool {
        let is_whole = self.mapped.borrow().get(&segment.addr()) == Some(&size);
        if is_whole {
            // SAFETY: dlmalloc frees only a segment that holds no block.
            unsafe { self.unmap(segment.addr()) };
        }
        is_whole
    }

    fn can_release_part(&self, _: u32) -> bool {
        true
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        GRANULE
    }
}

#[cfg(unix)]
mod system {
    use std::ptr::{null_mut, with_exposed_provenance_mut, without_provenance_mut};

    /// Fresh memory at `address` if that is free, and otherwise elsewhere. Null if there is none.
    pub fn map(address: usize, size: usize) -> *mut u8 {
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
        // SAFETY: without `MAP_FIXED` the address is a hint, and no mapping is replaced.
        let memory = unsafe { libc::mmap(without_provenance_mut(address), size, access, flags, -1, 0) };
        if memory == libc::MAP_FAILED { null_mut() } else { memory.cast() }
    }

    /// # Safety
    /// It is one whole mapping from [`map`], and is not used again.
    pub unsafe fn unmap(address: usize, size: usize) {
        // SAFETY: the caller promises it.
        unsafe { libc::munmap(with_exposed_provenance_mut(address), size) };
    }
}

#[cfg(windows)]
mod system {
    use std::ptr::{with_exposed_provenance_mut, without_provenance_mut};

    const MEM_COMMIT_AND_RESERVE: u32 = 0x3000;
    const MEM_RELEASE: u32 = 0x8000;
    const PAGE_READWRITE: u32 = 4;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn VirtualAlloc(address: *mut u8, size: usize, kind: u32, protection: u32) -> *mut u8;
        fn VirtualFree(address: *mut u8, size: usize, kind: u32) -> i32;
    }

    /// Fresh memory at `address`, or anywhere for 0. Null if that is taken, or there is none.
    pub fn map(address: usize, size: usize) -> *mut u8 {
        // SAFETY: reserving fails where anything is mapped, so no mapping is replaced.
        unsafe { VirtualAlloc(without_provenance_mut(address), size, MEM_COMMIT_AND_RESERVE, PAGE_READWRITE) }
    }

    /// # Safety
    /// It is one whole mapping from [`map`], and is not used again.
    pub unsafe fn unmap(address: usize, _size: usize) {
        // SAFETY: the caller promises it.
        unsafe { VirtualFree(with_exposed_provenance_mut(address), 0, MEM_RELEASE) };
    }
}

#[cfg(target_family = "wasm")]
mod system {
    use std::alloc::{Layout, alloc_zeroed, dealloc};
    use std::ptr::{null_mut, with_exposed_provenance_mut};

    /// Fresh memory from Rust's heap, as WebAssembly cannot map any. Null if there is none.
    pub fn map(_address: usize, size: usize) -> *mut u8 {
        // SAFETY: a segment is never empty.
        Layout::from_size_align(size, super::GRANULE).map_or(null_mut(), |layout| unsafe { alloc_zeroed(layout) })
    }

    /// # Safety
    /// It is one whole block from [`map`], and is not used again.
    pub unsafe fn unmap(address: usize, size: usize) {
        // SAFETY: the caller promises it, so this is the layout that `map` checked.
        unsafe {
            dealloc(with_exposed_provenance_mut(address), Layout::from_size_align_unchecked(size, super::GRANULE))
        }
    }
}
