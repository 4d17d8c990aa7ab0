//! A heightmap's values, in the type that its file has them in.

/// Row by row. Integers stay integers: at the largest size, floats would take another 512 MB.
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

    /// To the nearest value that the type has.
    #[inline]
    pub fn set(&mut self, index: usize, value: f32) {
        match self {
            Self::Unsigned(values) => values[index] = value.round() as u16,
            Self::Signed(values) => values[index] = value.round() as i16,
            Self::Floats(values) => values[index] = value,
        }
    }

    /// Makes the last row the first.
    pub fn flip_rows(&mut self, width: usize) {
        fn flip<T>(values: &mut [T], width: usize) {
            values.reverse();
            values.chunks_mut(width).for_each(<[T]>::reverse);
        }
        match self {
            Self::Unsigned(values) => flip(values, width),
            Self::Signed(values) => flip(values, width),
            Self::Floats(values) => flip(values, width),
        }
    }
}
