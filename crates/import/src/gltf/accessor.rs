//! Accessors: typed lists in buffer views.

use std::cell::OnceCell;
use std::sync::Arc;

use orogen_scene::Mesh;

use super::Buffers;
use super::schema::{Accessor, entry};

const FLOAT: u32 = 5126;

/// The numbers of an accessor, `width` to an element.
#[derive(Clone)]
pub(super) struct Numbers {
    pub width: usize,
    pub values: Arc<[f32]>,
}

impl Numbers {
    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn get(&self, element: usize) -> &[f32] {
        &self.values[element * self.width..][..self.width]
    }
}

/// Reads each accessor once, however many primitives or channels share it.
pub(super) struct Accessors<'a> {
    pub buffers: &'a Buffers<'a>,
    known: Vec<OnceCell<Numbers>>,
}

/// Returns a component type's size in bytes, and the value that represents 1 if it is normalised.
fn component(code: u32) -> Result<(usize, f32), String> {
    match code {
        5120 => Ok((1, 127.0)),
        5121 => Ok((1, 255.0)),
        5122 => Ok((2, 32_767.0)),
        5123 => Ok((2, 65_535.0)),
        5125 => Ok((4, u32::MAX as f32)),
        FLOAT => Ok((4, 1.0)),
        _ => Err(format!("{code} is not a `componentType` of glTF")),
    }
}

/// Decodes one component, of a type that [`component`] accepts, from exactly its bytes.
fn decode(code: u32, bytes: &[u8]) -> f64 {
    match (code, bytes) {
        (FLOAT, &[a, b, c, d]) => f32::from_le_bytes([a, b, c, d]).into(),
        (_, &[a, b, c, d]) => u32::from_le_bytes([a, b, c, d]).into(),
        (5122, &[a, b]) => i16::from_le_bytes([a, b]).into(),
        (_, &[a, b]) => u16::from_le_bytes([a, b]).into(),
        (5120, _) => bytes[0].cast_signed().into(),
        _ => bytes[0].into(),
    }
}

impl Accessor {
    /// Returns the number of components in an element, which must be one of `allowed`. Nothing in glTF uses a MAT2 or a
    /// MAT3.
    pub fn width(&self, allowed: &[usize]) -> Result<usize, String> {
        let types = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let mut fitting = types.iter().filter(|(_, width)| allowed.contains(width));
        let names: Vec<_> = fitting.clone().map(|(name, _)| *name).collect();
        let found = fitting.find(|(name, _)| *name == self.r#type).map(|(_, width)| *width);
        found.ok_or_else(|| format!("its `type` is `{:.20}`, and must be {} here", self.r#type, names.join(" or ")))
    }

    /// Returns the function that converts a stored value, which divides it if the accessor is normalised.
    pub fn meaning(&self) -> Result<impl Fn(f32) -> f32, String> {
        let full = Some(component(self.component_type)?.1).filter(|full| self.normalized && *full > 1.0);
        Ok(move |stored: f32| full.map_or(stored, |full| (stored / full).max(-1.0)))
    }
}

impl<'a> Accessors<'a> {
    pub fn new(buffers: &'a Buffers<'a>) -> Self {
        Self { buffers, known: vec![OnceCell::new(); buffers.root.accessors.len()] }
    }

    /// Reads an accessor whose elements have one of these widths.
    pub fn numbers(&self, index: usize, widths: &[usize]) -> Result<Numbers, String> {
        self.with(index, |accessor| {
            let (width, meaning) = (accessor.width(widths)?, accessor.meaning()?);
            if let Some(known) = self.known[index].get() {
                return Ok(known.clone());
            }
            let values = self.read(accessor, width, |stored| meaning(stored as f32))?.into();
            Ok(self.known[index].get_or_init(|| Numbers { width, values }).clone())
        })
    }

    pub fn indices(&self, index: usize) -> Result<Vec<u32>, String> {
        self.with(index, |accessor| {
            let restart = match accessor.component_type {
                5121 | 5123 | 5125 => u32::MAX >> (32 - 8 * component(accessor.component_type)?.0),
                other => return Err(format!("indices must be unsigned integers, and its `componentType` is {other}")),
            };
            let indices = self.read(accessor, accessor.width(&[1])?, |stored| stored as u32)?;
            if indices.contains(&restart) {
                self.buffers.source.warn(format!(
                    "index {restart} would restart a primitive, which glTF forbids; it is taken as a vertex"
                ));
            }
            Ok(indices)
        })
    }

    pub fn with<R>(&self, index: usize, read: impl FnOnce(&'a Accessor) -> Result<R, String>) -> Result<R, String> {
        read(entry(&self.buffers.root.accessors, "accessors", index)?)
            .map_err(|why| format!("accessors[{index}]: {why}"))
    }

    fn read<T: Copy + Default>(
        &self,
        accessor: &Accessor,
        width: usize,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>, String> {
        let &Accessor { count, component_type, .. } = accessor;
        let stored =
            accessor.buffer_view.map(|view| self.elements(view, accessor.byte_offset, count, width, component_type));
        let stored = stored.transpose()?;
        if stored.is_none() && count > Mesh::MAX_VERTICES {
            return Err(format!(
                "its `count` is {count}, and the limit without a `bufferView` is {}",
                Mesh::MAX_VERTICES
            ));
        }
        self.buffers.source.reserve(count, width * size_of::<T>())?;
        let mut values = Vec::with_capacity(count * width);
        // `for_each` compiles to plain nested loops, which `extend` does not.
        stored.into_iter().flatten().for_each(|stored| values.push(convert(stored)));
        values.resize(count * width, T::default());

        let Some(sparse) = &accessor.sparse else { return Ok(values) };
        let (at, new) = (&sparse.indices, &sparse.values);
        let places = self.elements(at.buffer_view, at.byte_offset, sparse.count, 1, at.component_type)?;
        let mut stored = self.elements(new.buffer_view, new.byte_offset, sparse.count, width, component_type)?;
        for place in places {
            let element = values.chunks_exact_mut(width).nth(place as usize);
            let element =
                element.ok_or_else(|| format!("sparse index {place} is out of range: its `count` is {count}"))?;
            element.iter_mut().zip(stored.by_ref()).for_each(|(value, stored)| *value = convert(stored));
        }
        Ok(values)
    }

    /// Checks that the view holds `count` elements, and returns their components.
    fn elements(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        width: usize,
        code: u32,
    ) -> Result<impl Iterator<Item = f64>, String> {
        let (bytes, (size, _)) = (self.buffers.view(view)?, component(code)?);
        let element = width * size;
        let stride = self.buffers.root.buffer_views[view].byte_stride.filter(|stride| *stride > 0).unwrap_or(element);
        if stride < element {
            return Err(format!(
                "its elements have {element} bytes, and the `byteStride` of bufferViews[{view}] is {stride}"
            ));
        }
        let bytes = bytes.get(offset..).unwrap_or_default();
        let room = bytes.len().checked_sub(element).map_or(0, |rest| rest / stride + 1);
        if count > room {
            return Err(format!("its `count` is {count}, and bufferViews[{view}] has room for {room}"));
        }
        let elements = bytes.chunks(stride).take(count);
        Ok(elements.flat_map(move |bytes| bytes[..element].chunks_exact(size).map(move |bytes| decode(code, bytes))))
    }
}
