//! Water. Its colour is added to whatever is seen through it, as that is shaded. Its surface is then a blended mirror
//! on top, which reads the opaque picture for refraction and foam.

use bytemuck::Zeroable;
use glam::{Affine3A, DVec2, Mat2, Mat3A, Vec2, Vec3, Vec3Swizzles};
use orogen_core::{Component, Error, Handle, World};
use orogen_scene::{Aabb, Address, Mesh};
use orogen_terrain::{Terrain, Water};

use super::{MeshInstances, RenderOrigin, Resources};
use crate::gpu::Recorder;
use crate::surface::BuiltIn;
use crate::view::View;

/// The most that one camera shows, the nearest first.
pub(crate) const MOST_WATERS: usize = 8;
/// Each line of the grid is this many times farther from its middle than the one before.
const GROWTH: f32 = 3.0;
const LINES: i32 = 13;

gpu_struct! {
    "EngineWater" in crate::surface::whole_source();
    pub(crate) struct WaterRow {
        eye: Vec3,
        density: f32,
        half_size: Vec2,
        turn: Vec2,
        color: Vec3,
        depth: f32,
        ripples: f32,
        padding: [u32; 3],
    }
}

gpu_struct! {
    "WaterSurface" in crate::surface::whole_source();
    struct SurfaceUniform {
        unread: [u32; 4],
        half_size: Vec2,
        focus: Vec2,
        ripples: f32,
        has_mirror: f32,
        cover_count: f32,
        padding: u32,
        noise: [NoiseRow; 4],
        covers: [WaterRow; MOST_WATERS],
    }
}

gpu_struct! {
    "WaterNoise" in crate::surface::whole_source();
    struct NoiseRow {
        to_uv: Mat2,
        eye: Vec2,
        drift: Vec2,
    }
}

impl NoiseRow {
    /// The layers for an eye at this X and Z from the anchor. The texture repeats, so whole repeats are taken out
    /// here in double precision, and the shader sees only small coordinates.
    fn layers(eye: DVec2) -> [Self; 4] {
        let layer = |to_uv: Mat2, drift| Self { to_uv, eye: (to_uv.as_dmat2() * eye).fract_gl().as_vec2(), drift };
        let ripples = |[x, z]: [f32; 2], size: f32| {
            let to_uv = Mat2::from_diagonal(Vec2::new(1.0, 0.55) / size) * Mat2::from_cols_array(&[x, -z, z, x]);
            layer(to_uv, Vec2::X * 0.11 / size.sqrt())
        };
        let gusts = layer(Mat2::IDENTITY / 900.0, Vec2::splat(1.5 / 900.0));
        [ripples([0.96, 0.28], 11.0), ripples([-0.35, 0.94], 17.0), ripples([0.6, -0.8], 83.0), gusts]
    }
}

/// The scene as a level of water reflects it.
pub(crate) struct Mirror {
    /// The height of the water that it is for.
    pub level: f32,
    /// Left for right, which keeps front faces in front. Where there is only sky it is transparent.
    pub picture: wgpu::TextureView,
}

pub(crate) struct Placed {
    water: Water,
    /// With no scale or tilt.
    matrix: Affine3A,
    half_size: Vec2,
    layer: u32,
}

impl Placed {
    fn eye(&self, view: &View) -> Vec3 {
        self.matrix.matrix3.mul_transpose_vec3a((view.eye - Vec3::from(self.matrix.translation)).into()).into()
    }

    /// Its nearest point to the eye, in its own space.
    fn focus(&self, view: &View) -> Vec2 {
        self.eye(view).xz().clamp(-self.half_size, self.half_size)
    }

    fn bounds(&self) -> Aabb {
        let corner = Vec3::new(self.half_size.x, 0.0, self.half_size.y);
        Aabb::new(-corner, corner).transformed(&self.matrix)
    }

    pub fn row(&self, view: &View) -> WaterRow {
        WaterRow {
            eye: self.eye(view),
            density: self.water.clarity.recip(),
            half_size: self.half_size,
            turn: self.matrix.matrix3.x_axis.xz(),
            color: self.water.color.to_vec3(),
            depth: self.water.depth.unwrap_or(2.0 * self.half_size.min_element()),
            ripples: self.water.ripples,
            padding: [0; 3],
        }
    }
}

#[derive(Default)]
pub(crate) struct Waters {
    placed: Vec<Placed>,
    grid: Option<Handle<Mesh>>,
    /// The X and Z in render space that ripples are measured from.
    anchor: DVec2,
}

impl Waters {
    /// There are few, so they are simply read again each frame.
    pub fn update(&mut self, recorder: &mut Recorder, world: &World, origin: RenderOrigin) {
        self.anchor = origin.anchor().xz();
        self.placed.clear();
        let sea = Water::default();
        let seas = world.each::<Terrain>().filter_map(|(id, terrain)| Some((id, &sea, terrain.sea_level()?)));
        for (id, water, level) in world.each::<Water>().map(|(id, water)| (id, water, 0.0)).chain(seas) {
            let Some(object) = world.object(id).filter(|object| object.is_active()) else { continue };
            let matrix = origin.matrix(object) * Affine3A::from_translation(Vec3::Y * level);
            let Affine3A { matrix3: axes, translation } = matrix;
            if let Err(message) = water.check() {
                recorder.report(&Error::new(format!("the water of {}: {message}", object.describe())));
            } else if matrix.is_finite() {
                let scale = Vec2::new(axes.x_axis.length(), axes.z_axis.length());
                self.placed.push(Placed {
                    water: water.clone(),
                    matrix: Affine3A { matrix3: Mat3A::from_rotation_y(-axes.x_axis.xz().to_angle()), translation },
                    half_size: water.size.map_or(Vec2::MAX, |size| size * scale / 2.0).min(Vec2::splat(1e9)),
                    layer: object.layer().index(),
                });
            }
        }
    }

    pub fn in_view(&self, view: &View) -> Vec<&Placed> {
        let is_in_view = |water: &&Placed| {
            let is_around_eye = water.focus(view) == water.eye(view).xz() && water.eye(view).y < 0.0;
            view.sees_layer(water.layer) && (is_around_eye || view.sees(&water.bounds()))
        };
        let mut seen: Vec<_> = self.placed.iter().filter(is_in_view).collect();
        seen.sort_by(|a, b| a.bounds().distance_to(view.eye).total_cmp(&b.bounds().distance_to(view.eye)));
        seen.truncate(MOST_WATERS);
        seen
    }

    /// The height of the nearest water in view that mirrors the scene, if the camera looks down on it.
    pub fn mirror_level(&self, camera: &View) -> Option<f32> {
        let mirrors = self.in_view(camera).into_iter().filter(|water| water.water.mirrors_scene);
        mirrors.map(|water| water.matrix.translation.y).find(|level| *level < camera.eye.y && !camera.is_orthographic())
    }

    /// The surfaces in a view, the farthest first.
    pub fn surfaces(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        view: &View,
        mirror: Option<&Mirror>,
    ) -> Vec<MeshInstances> {
        let Some(grid) = (!self.placed.is_empty()).then(|| self.grid.get_or_insert_with(|| grid().into())) else {
            return Vec::new();
        };
        let Some(range) = resources.mesh(recorder, grid, None).map(|mesh| mesh.range()) else { return Vec::new() };
        let seen = self.in_view(view);
        let surface = |(index, water): (usize, &&Placed)| {
            let mirror =
                mirror.filter(|mirror| water.water.mirrors_scene && mirror.level == water.matrix.translation.y);
            // Where two overlap, only the nearer one reflects.
            let is_level_with =
                |other: &&&Placed| (other.matrix.translation.y - water.matrix.translation.y).abs() < 0.01;
            let mut covers = seen[..index].iter().filter(is_level_with).map(|other| other.row(view));
            let cover_count = covers.clone().count() as f32;
            let covers = std::array::from_fn(|_| covers.next().unwrap_or(WaterRow::zeroed()));
            let uniform = recorder.push(SurfaceUniform {
                unread: [0; 4],
                half_size: water.half_size,
                focus: water.focus(view),
                ripples: water.water.ripples,
                has_mirror: mirror.is_some().into(),
                cover_count,
                padding: 0,
                noise: NoiseRow::layers(view.eye.xz().as_dvec2() - self.anchor),
                covers,
            });
            let mut textures =
                vec![(1, resources.grain(recorder), resources.sampler(&recorder.gpu, Address::Repeat, 4))];
            textures.extend(mirror.map(|mirror| (0, mirror.picture.clone(), recorder.linear.clone())));
            let bindings = resources.built_in_bindings(recorder, &textures, &uniform);
            MeshInstances {
                range,
                pass: resources.built_in(recorder, BuiltIn::Water, &bindings),
                matrices: vec![water.matrix],
            }
        };
        seen.iter().enumerate().rev().map(surface).collect()
    }
}

/// Small cells near the eye keep the shoreline exact, where one huge triangle's depth would not be.
fn grid() -> Mesh {
    let line = |index: i32| index.signum() as f32 * GROWTH.powi(index.abs() - 1);
    let positions = (-LINES..=LINES).flat_map(|row| (-LINES..=LINES).map(move |column| [line(column), 0.0, line(row)]));
    let side = 2 * LINES as u32 + 1;
    let cells = (0..side * (side - 1)).filter(|first| first % side != side - 1);
    let indices = cells.flat_map(|first| [0, side, 1, 1, side, side + 1].map(|corner| first + corner));
    Mesh::new(positions).with_indices(indices).with_normals(vec![Vec3::Y; side.pow(2) as usize])
}
