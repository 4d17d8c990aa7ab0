//! A heightmap's values, in the type that its file has them in.

use glam::BVec2;

/// The values, row by row. Integers stay integers: at the largest size, floats would take another 512 MB.
#[derive(Clone)]
pub(crate) enum Samples {
    Unsigned(Vec<u16>),
    Signed(Vec<i16>),
    Floats(Vec<f32>),
}

impl Samples {
    pub fn len(&self) -> usize {
        match self {
            Self::Unsigned(values) => values.len(),
            Self::Signed(values) => values.len(),
            Self::Floats(values) => values.len(),
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> f32 {
        match self {
            Self::Unsigned(values) => values[index].into(),
            Self::Signed(values) => values[index].into(),
            Self::Floats(values) => values[index],
        }
    }

    /// Sets a sample, rounding to the nearest value that its type can hold.
    #[inline]
    pub fn set(&mut self, index: usize, value: f32) {
        match self {
            Self::Unsigned(values) => values[index] = value.round() as u16,
            Self::Signed(values) => values[index] = value.round() as i16,
            Self::Floats(values) => values[index] = value,
        }
    }

    /// Reverses the order of the columns if `axes.x`, and of the rows if `axes.y`.
    pub fn reverse(&mut self, width: usize, axes: BVec2) {
        fn reverse<T>(values: &mut [T], width: usize, axes: BVec2) {
            if axes.y {
                values.reverse();
            }
            if axes.x != axes.y {
                values.chunks_mut(width).for_each(<[T]>::reverse);
            }
        }
        match self {
            Self::Unsigned(values) => reverse(values, width, axes),
            Self::Signed(values) => reverse(values, width, axes),
            Self::Floats(values) => reverse(values, width, axes),
        }
    }
}
