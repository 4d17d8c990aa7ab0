//! A point of view: a camera's, a cascade's or a lamp's.

use bytemuck::Zeroable;
use glam::{Affine3A, Mat3, Mat4, UVec2, Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};
use orogen_scene::{Aabb, Camera};
use orogen_terrain::Viewer;

/// A range of heights or depths that cuts nothing off.
pub(crate) const EVERYWHERE: Vec2 = Vec2::new(f32::MIN, f32::MAX);

pub(crate) const VIEW: &str = include_str!("view.wgsl");

gpu_struct! {
    "EngineView" in VIEW;
    #[derive(PartialEq)]
    pub(crate) struct View {
        pub to_clip: Mat4,
        pub planes: [Vec4; 6],
        pub eye: Vec3,
        pub layers: u32,
        pub right: Vec3,
        pub half_width: f32,
        pub up: Vec3,
        pub half_height: f32,
        pub forward: Vec3,
        pub orthographic: u32,
        pub size: Vec2,
        pub depth_curve: Vec2,
        pub time: f32,
        pub exposure: f32,
        pub mode: u32,
        pub casters_only: u32,
        pub origin: Vec3,
        pub near: f32,
        pub from_clip: Mat4,
        pub to_previous_clip: Mat4,
        pub jitter: Vec2,
        pub heights: Vec2,
        pub delta_time: f32,
        pub mip_bias: f32,
        pub noise: f32,
        pub padding: u32,
    }
}

/// A view's projection: the shape of its frustum.
#[derive(Clone, Copy)]
pub(crate) struct Lens {
    /// Half the width and height one metre ahead, or at any distance if it is orthographic.
    pub half_size: Vec2,
    pub orthographic: bool,
    pub near: f32,
    /// May be infinite in perspective.
    pub far: f32,
}

impl Lens {
    /// `reach` is how far ahead the scene extends. An orthographic camera without a `far` derives its far plane from
    /// it.
    pub fn of_camera(camera: &Camera, size: UVec2, reach: f32) -> Self {
        let half_height = camera.orthographic.map_or((camera.fov.to_radians() / 2.0).tan(), |height| height / 2.0);
        // Round up to a power of two, so that depth values do not shift with every move of the camera.
        let beyond_scene = camera.near + (2.0 * (reach - camera.near).max(100.0)).log2().ceil().exp2();
        Self {
            half_size: Vec2::new(size.x as f32 / size.y as f32, 1.0) * half_height,
            orthographic: camera.orthographic.is_some(),
            near: camera.near,
            far: camera.far.unwrap_or(if camera.orthographic.is_some() { beyond_scene } else { f32::INFINITY }),
        }
    }
}

/// A plane that everything is inside.
const OPEN: Vec4 = Vec4::W;

/// The inverse of a matrix, as the `mat3x4f` that a shader multiplies a point by from the left.
pub(crate) fn inverse_rows(matrix: &Affine3A) -> [Vec4; 3] {
    let inverse = Mat4::from(matrix.inverse());
    [0, 1, 2].map(|row| inverse.row(row))
}

impl View {
    /// `axes` are right, up and back. Depth is reversed: 1 at the near plane and 0 at the far one.
    pub fn new(eye: Vec3, axes: Mat3, lens: Lens, size: UVec2) -> Self {
        let (right, up, forward) = (axes.x_axis, axes.y_axis, -axes.z_axis);
        let Lens { half_size, orthographic, near, far } = lens;
        let (x, y) = ((right / half_size.x).extend(0.0), (up / half_size.y).extend(0.0));
        let (depth_curve, z, w);
        if orthographic {
            depth_curve = Vec2::new(-1.0, far) / (far - near);
            (z, w) = ((forward * depth_curve.x).extend(depth_curve.y), Vec4::W);
        } else {
            let bend = near / (far - near);
            depth_curve = Vec2::new(near * (1.0 + bend), -bend);
            (z, w) = ((forward * depth_curve.y).extend(depth_curve.x), forward.extend(0.0));
        }
        let mut view = Self {
            heights: EVERYWHERE,
            eye,
            right,
            up,
            forward,
            half_width: half_size.x,
            half_height: half_size.y,
            orthographic: orthographic.into(),
            size: size.as_vec2(),
            depth_curve,
            near,
            layers: u32::MAX,
            exposure: 1.0,
            ..Self::zeroed()
        };
        view.set_matrix([x, y, z, w]);
        view
    }

    /// Sets the rows of the matrix, and the planes that follow from them.
    pub fn set_matrix(&mut self, [x, y, z, w]: [Vec4; 4]) {
        self.to_clip = Mat4::from_cols(x, y, z, w).transpose();
        let unit = |plane: Vec4| Some(plane / plane.xyz().length()).filter(|plane| plane.is_finite()).unwrap_or(OPEN);
        self.planes = [w + x, w - x, w + y, w - y, w - z, z].map(unit);
    }

    /// Returns the view shifted by `jitter` pixels, with the matrices that passes need to read its depth. The culling
    /// planes are unchanged, as no sample leaves its pixel.
    pub fn jittered(&self, jitter: Vec2) -> Self {
        let shift = (jitter * Vec2::new(2.0, -2.0) / self.size).extend(0.0);
        let to_clip = Mat4::from_translation(shift) * self.to_clip;
        let to_previous_clip = if self.to_previous_clip == Mat4::ZERO { self.to_clip } else { self.to_previous_clip };
        Self { to_clip, to_previous_clip, from_clip: to_clip.as_dmat4().inverse().as_mat4(), jitter, ..*self }
    }

    /// Disables culling by the near and far planes. Unless `keep_sides` is set, also disables the side planes.
    pub fn open_planes(&mut self, keep_sides: bool) {
        self.planes[if keep_sides { 4 } else { 0 }..].fill(OPEN);
    }

    /// The eye's height in the world.
    pub fn altitude(&self) -> f32 {
        self.origin.y + self.eye.y
    }

    pub fn is_orthographic(&self) -> bool {
        self.orthographic != 0
    }

    /// Whether a box in render space may intersect the frustum. `is_in_view` in `cull.wgsl` is the same test.
    #[inline]
    pub fn sees(&self, bounds: &Aabb) -> bool {
        let (center, half) = (bounds.center() - Vec3A::from(self.eye), bounds.half_size());
        let reaches = |plane: &Vec4| {
            let normal = Vec3A::from_vec4(*plane);
            normal.dot(center) + normal.abs().dot(half) + plane.w >= 0.0
        };
        !bounds.is_empty() && self.planes.iter().all(reaches)
    }

    #[inline]
    pub fn sees_sphere(&self, center: Vec3, radius: f32) -> bool {
        self.planes.iter().all(|plane| plane.dot((center - self.eye).extend(1.0)) >= -radius)
    }

    /// The [rows](inverse_rows) that transform an eye-relative point into the local space of `matrix`.
    pub fn rows_into(&self, matrix: &Affine3A) -> [Vec4; 3] {
        inverse_rows(&(Affine3A::from_translation(-self.eye) * *matrix))
    }

    pub fn sees_layer(&self, layer: u32) -> bool {
        self.layers >> layer & 1 == 1
    }

    /// Metres along the forward axis.
    #[inline]
    pub fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.eye).dot(self.forward)
    }

    /// The pixels that one metre covers at a distance.
    pub fn pixels_per_metre(&self, distance: f32) -> f32 {
        self.size.y / (2.0 * self.half_height * if self.is_orthographic() { 1.0 } else { distance })
    }

    /// The size of a pixel one metre ahead, for LOD selection. A view under 720 pixels high gets the detail of 720:
    /// that costs little, and keeps thumbnails and tests true to the data.
    pub fn detail_pixel(&self, detail: f32) -> f32 {
        2.0 * self.half_height / (self.size.y.max(720.0) * detail)
    }

    /// The geometric error that a mesh LOD may have: in metres per metre of distance, or in metres for an orthographic
    /// view. It amounts to half a pixel, or half a texel of a shadow map.
    pub fn lod_error(&self, mesh_detail: f32) -> f32 {
        if self.casters_only == 1 {
            0.5 / (self.pixels_per_metre(1.0) * mesh_detail)
        } else {
            0.5 * self.detail_pixel(mesh_detail)
        }
    }

    /// How finely terrain should be drawn for this view, whose eye is at `eye` in the terrain's space.
    pub fn terrain_viewer(&self, eye: Vec3, detail: f32) -> Viewer {
        // The cell angle has a lower limit. Otherwise a narrow lens would make the ground under the camera ever more
        // costly.
        let pixel = self.detail_pixel(detail);
        if self.is_orthographic() {
            Viewer::Orthographic { cell_size: 1.9 * pixel }
        } else {
            Viewer::Perspective { eye, cell_angle: (6.0 * pixel).max(2e-4) }
        }
    }
}
