//! Voids are samples that a survey missed. This module finds them, and fills them from the surrounding ground.

use glam::{UVec2, Vec2};
use rayon::prelude::*;

use crate::rect::CORNERS;
use crate::samples::Samples;

/// One bit for each sample; empty if none is a void.
#[derive(Clone, Default)]
pub(crate) struct Voids {
    bits: Vec<u64>,
    pub count: usize,
}

impl Voids {
    /// Finds the voids among `length` samples, by testing each index.
    pub fn find(length: usize, is_void: impl Fn(usize) -> bool + Sync) -> Self {
        let word = |word: usize| {
            (64 * word..length.min(64 * word + 64)).rev().fold(0, |bits, index| bits << 1 | u64::from(is_void(index)))
        };
        let bits: Vec<u64> = (0..length.div_ceil(64)).into_par_iter().map(word).collect();
        let count = bits.iter().map(|word| word.count_ones() as usize).sum();
        if count == 0 { Self::default() } else { Self { bits, count } }
    }

    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.bits.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    fn indices(&self) -> impl Iterator<Item = usize> {
        let in_word = |(word, &bits): (usize, &u64)| {
            let remaining = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)))
                .take_while(|bits| *bits != 0);
            remaining.map(move |bits| 64 * word + bits.trailing_zeros() as usize)
        };
        self.bits.iter().enumerate().flat_map(in_word)
    }

    /// Fills each void with a smooth surface that stays within the range of the real ground. At least one sample must
    /// be real.
    ///
    /// This solves Laplace's equation by relaxation, from coarse to fine. Relaxation alone needs about as many rounds
    /// as the square of the void's width. Starting from the solution at half the resolution needs only a few.
    pub fn fill(&self, samples: &mut Samples, size: UVec2) {
        const ROUNDS: usize = 24;
        /// Limits the total work: fewer rounds are run if there are very many voids.
        const MOST_VISITS: usize = 100_000_000;

        if self.count == 0 {
            return;
        }
        let place = |index: usize, size: UVec2| UVec2::new(index as u32 % size.x, index as u32 / size.x);
        let index_of = |at: UVec2, size: UVec2| at.min(size - 1).dot(UVec2::new(1, size.x)) as usize;

        let half = (size + 1) / 2;
        let mean_of_real = |index: usize| {
            let real = CORNERS
                .into_iter()
                .map(|corner| index_of(place(index, half) * 2 + corner, size))
                .filter(|&index| !self.contains(index));
            let (sum, count) = real.fold((0.0, 0.0), |(sum, count), index| (sum + samples.get(index), count + 1.0));
            sum / count
        };
        let mut coarse =
            Samples::Floats((0..half.element_product() as usize).into_par_iter().map(mean_of_real).collect());
        Self::find(coarse.len(), |index| coarse.get(index).is_nan()).fill(&mut coarse, half);

        for index in self.indices() {
            let at = ((place(index, size).as_vec2() - 0.5) / 2.0).max(Vec2::ZERO);
            let share = |corner: UVec2| (1.0 - (at.fract() - corner.as_vec2()).abs()).element_product();
            samples.set(
                index,
                CORNERS
                    .into_iter()
                    .map(|corner| share(corner) * coarse.get(index_of(at.as_uvec2() + corner, half)))
                    .sum(),
            );
        }
        for _ in 0..ROUNDS.min(MOST_VISITS / self.count) {
            for index in self.indices() {
                let at = place(index, size);
                let around = [at.saturating_sub(UVec2::X), at + UVec2::X, at.saturating_sub(UVec2::Y), at + UVec2::Y];
                samples.set(index, around.into_iter().map(|at| samples.get(index_of(at, size))).sum::<f32>() / 4.0);
            }
        }
    }
}
