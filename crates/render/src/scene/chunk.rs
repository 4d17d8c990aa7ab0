//! The rows of an object on the GPU, and the chunk that holds up to 128 objects' rows.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec3A, Vec4};
use orogen_scene::Aabb;

use super::Groups;

/// `ObjectMatrix` in `view.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct MatrixRow(pub [Vec4; 3]);

impl MatrixRow {
    #[inline]
    pub fn new(matrix: &Affine3A) -> Self {
        let Affine3A { matrix3: axes, translation } = matrix;
        Self([axes.x_axis.extend(translation.x), axes.y_axis.extend(translation.y), axes.z_axis.extend(translation.z)])
    }

    #[inline]
    pub fn affine(&self) -> Affine3A {
        let [x, y, z] = self.0.map(Vec3A::from_vec4);
        Affine3A::from_cols(x, y, z, self.origin().into())
    }

    #[inline]
    pub(super) fn origin(&self) -> Vec3 {
        self.0.map(|column| column.w).into()
    }
}

/// An entry of `instances` in `cull.wgsl`.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct Instance(u32);

impl Instance {
    pub(super) const EMPTY: Self = Self(u32::MAX);

    pub fn new(group: u32, layer: u32, casts_shadows: bool) -> Self {
        Self(group | layer << 26 | u32::from(casts_shadows) << 31)
    }

    pub fn group(self) -> u32 {
        self.0 & ((1 << 26) - 1)
    }

    pub fn layer(self) -> u32 {
        self.0 >> 26 & 31
    }

    pub fn casts_shadows(self) -> bool {
        self.0 >> 31 == 1
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Chunk {
    /// One bit for each row in use.
    pub used: u128,
    pub settled: bool,
    pub stale: bool,
    /// The rows that `Chunks::follow` is to fetch.
    pub moved: u128,
    pub bounds: Aabb,
    /// Whether every member satisfies `PassState::is_plain`.
    is_plain: bool,
}

impl Chunk {
    /// Recomputes the chunk's bounds. Both slices start at the chunk's first row.
    pub fn fit(&mut self, groups: &Groups, matrices: &[MatrixRow], instances: &[Instance]) {
        let bounds = |member: usize| groups.bounds(instances[member].group()).transformed(&matrices[member].affine());
        self.bounds = members(self.used).map(bounds).filter(|bounds| bounds.half_size().is_finite()).collect();
        self.is_plain = members(self.used).all(|member| groups.is_plain(instances[member].group()));
    }

    /// `Box` in `cull.wgsl`; an empty one has a negative size.
    pub fn row(&self) -> [Vec4; 2] {
        if self.bounds.is_empty() {
            return [Vec4::ZERO, Vec4::NEG_ONE];
        }
        // Pad the box for rounding. Members are tested relative to the eye, which is more precise.
        let slack = self.bounds.min.abs().max(self.bounds.max.abs()) * 1e-6;
        let plain_members = if self.is_plain { self.used.count_ones() as f32 } else { 0.0 };
        [self.bounds.center().extend(plain_members), (self.bounds.half_size() + slack).extend(0.0)]
    }
}

/// Iterates over the indices of the set bits.
#[inline]
pub(super) fn members(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
