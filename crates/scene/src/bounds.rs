//! Axis-aligned boxes.

use glam::{Affine3A, Vec3, Vec3A};

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3A,
    /// The highest corner.
    pub max: Vec3A,
}

impl Aabb {
    /// The box that holds nothing, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    /// The box between its lowest and highest corners.
    #[inline]
    pub fn new(min: impl Into<Vec3A>, max: impl Into<Vec3A>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The smallest box around some points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().map(|point| Self::new(point, point)).collect()
    }

    /// Whether it holds nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// Its middle.
    #[inline]
    pub fn center(&self) -> Vec3A {
        self.min * 0.5 + self.max * 0.5
    }

    /// Half its size along each axis.
    #[inline]
    pub fn half_size(&self) -> Vec3A {
        self.max * 0.5 - self.min * 0.5
    }

    /// The smallest box around both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Larger by `margin` on every side.
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The smallest box around this one after `matrix` has moved it.
    #[inline]
    pub fn transformed(&self, matrix: &Affine3A) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let (center, half) = (matrix.transform_point3a(self.center()), matrix.matrix3.abs() * self.half_size());
        Self { min: center - half, max: center + half }
    }

    /// How far a point is from the nearest part of the box; 0 inside it.
    #[inline]
    pub fn distance_to(&self, point: impl Into<Vec3A>) -> f32 {
        let point = point.into();
        (self.min - point).max(point - self.max).max(Vec3A::ZERO).length()
    }

    /// Its eight corners. Bits 0, 1 and 2 of the index choose the high side of X, Y and Z.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            Vec3A::select(glam::BVec3A::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min).into()
        })
    }
}

/// Returns the length of a matrix's longest axis. Without shear, this is its largest scale factor.
#[inline]
pub fn stretch(matrix: &Affine3A) -> f32 {
    [0, 1, 2].map(|axis| matrix.matrix3.col(axis).length()).into_iter().fold(0.0, f32::max)
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// The union of the boxes.
impl FromIterator<Aabb> for Aabb {
    fn from_iter<I: IntoIterator<Item = Aabb>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}
