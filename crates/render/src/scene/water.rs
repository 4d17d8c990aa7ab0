//! Water. Anything seen through water is tinted while it is shaded. The water's surface is then blended on top as a
//! reflection, and reads the opaque colour and depth for refraction and foam.

use std::collections::BTreeMap;

use bytemuck::Zeroable;
use glam::{Affine3A, DVec2, Mat2, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};
use orogen_core::{Component, Error, Handle, World};
use orogen_scene::{Aabb, Address, Mesh};
use orogen_terrain::{Water, WaterBody, Wave, Waves};

use super::{MeshInstances, RenderOrigin, Resources};
use crate::gpu::Recorder;
use crate::surface::BuiltIn;
use crate::view::View;

/// The maximum number of waters for one camera. The nearest are kept.
pub(crate) const MOST_WATERS: usize = 8;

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
        surge: f32,
        padding: [u32; 2],
    }
}

gpu_struct! {
    "WaterSurface" in crate::surface::whole_source();
    struct SurfaceUniform {
        unread: [u32; 4],
        to_mirror: Mat4,
        half_size: Vec2,
        focus: Vec2,
        wave_height: f32,
        has_mirror: f32,
        cover_count: f32,
        wave_length: f32,
        grid_stride: f32,
        padding: [u32; 3],
        own: WaterRow,
        waves: [Vec4; Waves::COUNT],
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
    /// Returns the noise layers for an eye at this X and Z from the anchor. Whole repeats of the texture are removed
    /// here in double precision, so the shader sees only small coordinates.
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

/// A planar reflection of the scene in a water level.
pub(crate) struct Mirror {
    /// The height of the reflecting plane.
    pub level: f32,
    /// The reflection, flipped horizontally to preserve the triangles' winding. It is transparent where there is only
    /// sky.
    pub picture: wgpu::TextureView,
    /// The camera's matrix when the reflection was drawn, which may be a few frames ago.
    pub to_clip: Mat4,
}

pub(crate) struct Placed {
    water: Water,
    /// The water's position and heading, without scale or tilt.
    matrix: Affine3A,
    half_size: Vec2,
    depth: f32,
    waves: Option<Waves>,
    /// The game time.
    seconds: f64,
    layer: u32,
}

impl Placed {
    fn eye(&self, view: &View) -> Vec3 {
        self.matrix.matrix3.mul_transpose_vec3a((view.eye - Vec3::from(self.matrix.translation)).into()).into()
    }

    /// The water's nearest point to the eye, in its local space.
    fn focus(&self, view: &View) -> Vec2 {
        self.eye(view).xz().clamp(-self.half_size, self.half_size)
    }

    fn bounds(&self) -> Aabb {
        let corner = Vec3::new(self.half_size.x, self.waves.map_or(0.0, |it| it.extremes()[1]), self.half_size.y);
        Aabb::new(-corner, corner).transformed(&self.matrix)
    }

    /// Whether the eye is under water. An eye whose near plane may poke out of the waves counts as above water.
    fn is_above_eye(&self, view: &View) -> bool {
        let eye = self.eye(view).as_dvec3();
        eye.y < self.waves.map_or(0.0, |waves| waves.at(eye.xz(), self.seconds).0 - f64::from(view.near.min(0.2)))
    }

    /// The water as the lighting sees it, which is flat. With waves, its level is the wave extreme farther from the
    /// eye, and the surface shader adds the colour of the water in between.
    pub fn row(&self, view: &View) -> WaterRow {
        let is_above = self.is_above_eye(view);
        let level = self.waves.map_or(0.0, |waves| waves.extremes()[usize::from(is_above)]);
        WaterRow {
            eye: self.eye(view) - Vec3::Y * level,
            density: self.water.clarity.recip(),
            half_size: self.half_size,
            turn: self.matrix.matrix3.x_axis.xz(),
            color: self.water.color.to_vec3(),
            depth: self.depth + level,
            ripples: self.water.ripples,
            surge: if is_above { 0.0 } else { self.water.wave_height },
            padding: [0; 2],
        }
    }
}

#[derive(Default)]
pub(crate) struct Waters {
    placed: Vec<Placed>,
    /// The surface meshes, keyed by the wave grid's stride, or by `None` for flat water.
    grids: BTreeMap<Option<u32>, Handle<Mesh>>,
    /// The X and Z in render space that ripples are measured from.
    anchor: DVec2,
}

impl Waters {
    /// There are few, so they are simply read again each frame.
    pub fn update(&mut self, recorder: &mut Recorder, world: &World, origin: RenderOrigin) {
        self.anchor = origin.anchor().xz();
        self.placed.clear();
        for body @ WaterBody { object, water, center, rotation, half_size } in WaterBody::all(world) {
            let matrix = Affine3A::from_rotation_translation(rotation, origin.point(center));
            if let Err(message) = water.check() {
                recorder.report(&Error::new(format!("the water of {}: {message}", object.describe())));
            } else if matrix.is_finite() {
                let (depth, waves, seconds) = (body.depth(), Waves::of(water), world.time.elapsed());
                let layer = object.layer().index();
                self.placed.push(Placed { water: water.clone(), matrix, half_size, depth, waves, seconds, layer });
            }
        }
    }

    pub fn in_view(&self, view: &View) -> Vec<&Placed> {
        let is_in_view = |water: &&Placed| {
            let is_around_eye = water.focus(view) == water.eye(view).xz() && water.is_above_eye(view);
            view.sees_layer(water.layer) && (is_around_eye || view.sees(&water.bounds()))
        };
        let mut seen: Vec<_> = self.placed.iter().filter(is_in_view).collect();
        seen.sort_by(|a, b| a.bounds().distance_to(view.eye).total_cmp(&b.bounds().distance_to(view.eye)));
        seen.truncate(MOST_WATERS);
        seen
    }

    /// The height of the nearest water in view that mirrors the scene, and its distance, if the camera looks down on it.
    pub fn mirror_level(&self, camera: &View) -> Option<(f32, f32)> {
        let mirrors = self.in_view(camera).into_iter().filter(|water| water.water.mirrors_scene);
        mirrors
            .map(|water| (water.matrix.translation.y, water.bounds().distance_to(camera.eye)))
            .find(|(level, _)| *level < camera.eye.y && !camera.is_orthographic())
    }

    /// The surfaces in a view, the farthest first. The grid of waves keeps one line in `stride`.
    pub fn surfaces(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        view: &View,
        mirror: Option<&Mirror>,
        stride: u32,
    ) -> Vec<MeshInstances> {
        for stride in self.placed.iter().map(|water| water.waves.map(|_| stride)) {
            self.grids.entry(stride).or_insert_with(|| grid(stride).into());
        }
        let seen = self.in_view(view);
        let surface = |(index, water): (usize, &&Placed)| {
            let grid = self.grids.get(&water.waves.map(|_| stride))?;
            let (range, focus, own) =
                (resources.mesh(recorder, grid, None)?.range(), water.focus(view), water.row(view));
            let train = |wave: Wave| {
                wave.number.extend(wave.amplitude).extend(wave.phase(focus.as_dvec2(), water.seconds)).as_vec4()
            };
            let mirror =
                mirror.filter(|mirror| water.water.mirrors_scene && mirror.level == water.matrix.translation.y);
            // Where two waters at one level overlap, only the nearer reflects.
            let is_level_with =
                |other: &&&Placed| (other.matrix.translation.y - water.matrix.translation.y).abs() < 0.01;
            let mut covers = seen[..index].iter().filter(is_level_with).map(|other| other.row(view));
            let cover_count = covers.clone().count() as f32;
            let covers = std::array::from_fn(|_| covers.next().unwrap_or(WaterRow::zeroed()));
            let uniform = recorder.push(SurfaceUniform {
                unread: [0; 4],
                to_mirror: mirror.map_or(view.to_clip, |mirror| mirror.to_clip),
                half_size: water.half_size,
                focus,
                wave_height: water.water.wave_height,
                has_mirror: mirror.is_some().into(),
                cover_count,
                wave_length: water.waves.map_or(1.0, |waves| waves.length),
                grid_stride: stride as f32,
                padding: [0; 3],
                own: WaterRow { eye: own.eye - Vec3::new(focus.x, 0.0, focus.y), ..own },
                waves: water.waves.map(|waves| waves.trains.map(train)).unwrap_or_default(),
                noise: NoiseRow::layers(view.eye.xz().as_dvec2() - self.anchor),
                covers,
            });
            let mut textures =
                vec![(1, resources.grain(recorder), resources.sampler(&recorder.gpu, Address::Repeat, 4))];
            textures.extend(mirror.map(|mirror| (0, mirror.picture.clone(), recorder.linear.clone())));
            let bindings = resources.built_in_bindings(recorder, &textures, &uniform);
            let surface = if water.waves.is_some() { BuiltIn::Waves } else { BuiltIn::Water };
            let pass = resources.built_in(recorder, surface, &bindings);
            Some(MeshInstances { range, pass, matrices: vec![water.matrix] })
        };
        seen.iter().enumerate().rev().filter_map(surface).collect()
    }
}

/// Builds the surface grid. Small cells near the eye keep the shoreline exact, where one huge triangle's depth would be
/// imprecise. The wave grid is in units of the wavelength, and `vertex` in `water.wgsl` relies on how its cells grow.
fn grid(wave_stride: Option<u32>) -> Mesh {
    let (fine, coarse) = wave_stride.map_or(((0..1).step_by(1), 0..13), |it| ((0..160).step_by(it as usize), 4..13));
    let (fine, coarse) = (fine.map(|index| (1.03f32.powi(index) - 1.0) / 3.0), coarse.map(|power| 3f32.powi(power)));
    let outwards = Vec::from_iter(fine.chain(coarse));
    let lines = Vec::from_iter(outwards[1..].iter().rev().map(|line| -line).chain(outwards.iter().copied()));
    let positions = lines.iter().flat_map(|&z| lines.iter().map(move |&x| [x, 0.0, z]));
    let side = lines.len() as u32;
    let mut cells = Vec::from_iter((0..side * (side - 1)).filter(|first| first % side != side - 1));
    // Order cells from the centre outwards, so that a wave's depth keeps the waves behind it from being blended in too.
    cells.sort_by_key(|first| [first % side, first / side].map(|it| (2 * it).abs_diff(side - 2)).iter().sum::<u32>());
    let indices = cells.into_iter().flat_map(|first| [0, side, 1, 1, side, side + 1].map(|corner| first + corner));
    Mesh::new(positions).with_indices(indices).with_normals(vec![Vec3::Y; side.pow(2) as usize])
}
