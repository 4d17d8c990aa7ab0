//! The binary form of keys and cached values. Lists are copied as they lie in memory, and hashed on the way.

use std::io::{self, Read, Write};

use bytemuck::Pod;

/// A value that can be stored in a [`DerivedCache`](super::DerivedCache).
pub trait Cacheable: Sized {
    /// Writes all of the value.
    fn encode(&self, encoder: &mut Encoder);

    /// Reads what [`encode`](Self::encode) wrote, bit for bit. The checksum is verified afterwards, so this must not
    /// panic on arbitrary data.
    fn decode(decoder: &mut Decoder) -> Option<Self>;
}

impl<T: Cacheable> Cacheable for Vec<T> {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.value(self.len() as u64);
        self.iter().for_each(|item| item.encode(encoder));
    }

    fn decode(decoder: &mut Decoder) -> Option<Self> {
        let count = decoder.value::<u64>().filter(|count| *count <= decoder.remaining)?;
        (0..count).map(|_| T::decode(decoder)).collect()
    }
}

/// Writes the inputs of a [`Key`](super::Key), or a [`Cacheable`] value.
pub struct Encoder<'a> {
    output: &'a mut dyn Write,
    hasher: blake3::Hasher,
    /// The first error. Nothing is written after it.
    outcome: io::Result<()>,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(output: &'a mut dyn Write, hasher: blake3::Hasher) -> Self {
        Self { output, hasher, outcome: Ok(()) }
    }

    /// Writes one plain value.
    pub fn value<T: Pod>(&mut self, value: T) {
        self.bytes(bytemuck::bytes_of(&value));
    }

    /// Writes a list of plain values, with its length.
    pub fn list<T: Pod>(&mut self, values: &[T]) {
        self.value(values.len() as u64);
        self.bytes(bytemuck::cast_slice(values));
    }

    /// Writes a string, with its length.
    pub fn text(&mut self, text: &str) {
        self.list(text.as_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.hasher.update(bytes);
        if self.outcome.is_ok() {
            self.outcome = self.output.write_all(bytes);
        }
    }

    pub(super) fn hash(&self) -> blake3::Hash {
        self.hasher.finalize()
    }

    pub(super) fn write_checksum(mut self) -> io::Result<()> {
        self.value(*self.hash().as_bytes());
        self.outcome.and_then(|()| self.output.flush())
    }
}

/// Reads what an [`Encoder`] wrote. Each call returns `None` if the entry is too short.
pub struct Decoder<'a> {
    input: &'a mut dyn Read,
    remaining: u64,
    hasher: blake3::Hasher,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(input: &'a mut dyn Read, length: u64, hasher: blake3::Hasher) -> Self {
        Self { input, remaining: length, hasher }
    }

    /// Reads one plain value.
    pub fn value<T: Pod>(&mut self) -> Option<T> {
        let mut value = T::zeroed();
        self.fill(bytemuck::bytes_of_mut(&mut value)).map(|()| value)
    }

    /// Reads a list of plain values.
    pub fn list<T: Pod>(&mut self) -> Option<Vec<T>> {
        // A damaged length must not allocate more than the entry holds.
        let count =
            self.value::<u64>().filter(|count| count.saturating_mul(size_of::<T>() as u64) <= self.remaining)?;
        let mut values = bytemuck::allocation::try_zeroed_vec(count.try_into().ok()?).ok()?;
        self.fill(bytemuck::cast_slice_mut(&mut values)).map(|()| values)
    }

    /// Reads a string.
    pub fn text(&mut self) -> Option<String> {
        String::from_utf8(self.list()?).ok()
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Option<()> {
        self.remaining = self.remaining.checked_sub(bytes.len() as u64)?;
        self.input.read_exact(bytes).ok()?;
        self.hasher.update(bytes);
        Some(())
    }

    pub(super) fn verify_checksum(mut self) -> Option<()> {
        let hash = self.hasher.finalize();
        (hash == self.value::<[u8; blake3::OUT_LEN]>()? && self.remaining == 0).then_some(())
    }
}
