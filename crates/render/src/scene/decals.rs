//! The world's decals, in the order that they are drawn.

use std::ops::Range;

use glam::{Affine3A, Vec3, Vec4};
use orogen_core::{Component, Error, Handle, World};
use orogen_scene::{Decal, Material, Shading};
use rustc_hash::FxHashMap;

use super::{MatrixRow, RenderOrigin, Resources};
use crate::gpu::{Recorder, Resource, bits};
use crate::surface::texture_slots;
use crate::view::View;

gpu_struct! {
    "Decal" in crate::deferred::DECALS.parts.concat();
    pub(crate) struct DecalRow {
        matrix: MatrixRow,
        to_box: [Vec4; 3],
        opacity: f32,
        max_angle: f32,
        material: u32,
        flags: u32,
    }
}

struct Placed {
    /// Transforms a cube from −1 to 1 into render space.
    matrix: Affine3A,
    opacity: f32,
    max_angle: f32,
    order: i32,
    layer: u32,
    look: usize,
}

/// A material, as decals use it.
struct DecalMaterial {
    row: u32,
    flags: u32,
    textures: Vec<(u32, Resource)>,
}

#[derive(Default)]
pub(crate) struct Decals {
    placed: Vec<Placed>,
    looks: Vec<DecalMaterial>,
}

/// Decals that follow each other and have the same textures.
pub(crate) type DecalRun<'a> = (Range<u32>, &'a [(u32, Resource)]);

impl Decals {
    pub fn update(&mut self, recorder: &mut Recorder, resources: &mut Resources, world: &World, origin: RenderOrigin) {
        self.placed.clear();
        self.looks.clear();
        let mut known = FxHashMap::default();
        let plain = resources.plain_material.clone();
        for (id, decal) in world.each::<Decal>() {
            let Some(object) = world.object(id).filter(|object| object.is_active()) else { continue };
            let matrix = origin.matrix(object) * Affine3A::from_scale(decal.size / 2.0);
            if let Err(message) = decal.check() {
                recorder.report(&Error::new(format!("the decal of {}: {message}", object.describe())));
            } else if decal.opacity > 0.0 && matrix.is_finite() && matrix.matrix3.determinant().is_normal() {
                let material = decal.material.as_ref().unwrap_or(&plain);
                let look = *known.entry(material.id()).or_insert_with(|| {
                    self.looks.push(DecalMaterial::new(recorder, resources, material));
                    self.looks.len() - 1
                });
                let (Decal { opacity, max_angle, order, .. }, layer) = (decal, object.layer().index());
                let (opacity, max_angle, order) = (*opacity, max_angle.to_radians(), *order);
                self.placed.push(Placed { matrix, opacity, max_angle, order, layer, look });
            }
        }
        self.placed.sort_by_key(|decal| (decal.order, decal.look));
    }

    /// Returns the decals that are in a view and at least `smallest` pixels wide.
    pub fn in_view(&self, view: &View, smallest: f32) -> (Vec<DecalRow>, Vec<DecalRun<'_>>) {
        let (mut rows, mut runs) = (Vec::new(), Vec::<DecalRun>::new());
        for &Placed { ref matrix, opacity, max_angle, layer, look, .. } in &self.placed {
            let (center, axes) = (Vec3::from(matrix.translation), matrix.matrix3);
            let radius = (axes.x_axis.abs() + axes.y_axis.abs() + axes.z_axis.abs()).length();
            let pixels = 2.0 * radius * view.pixels_per_metre(center.distance(view.eye));
            if view.sees_layer(layer) && view.sees_sphere(center, radius) && pixels >= smallest {
                let (DecalMaterial { row: material, flags, textures }, index) = (&self.looks[look], rows.len() as u32);
                let (to_box, matrix) = (view.rows_into(matrix), MatrixRow::new(matrix));
                rows.push(DecalRow { matrix, to_box, opacity, max_angle, material: *material, flags: *flags });
                match runs.last_mut() {
                    Some((range, last)) if std::ptr::eq(*last, &textures[..]) || *last == textures => range.end += 1,
                    _ => runs.push((index..index + 1, textures)),
                }
            }
        }
        (rows, runs)
    }
}

impl DecalMaterial {
    /// An invalid texture is left out. The material's own passes report the error.
    fn new(recorder: &mut Recorder, resources: &mut Resources, handle: &Handle<Material>) -> Self {
        /// Decals use the maps up to and including the emissive map.
        const MAPS: usize = 5;

        let (row, material) = (resources.passes(recorder, handle)[0].row, handle.get());
        let mut textures = Vec::new();
        for (slot, (texture, map)) in (0..).zip(texture_slots(&material).into_iter().zip(material.maps())).take(MAPS) {
            let found = texture.filter(|_| map.is_some());
            let found = found.and_then(|it| resources.textures.get(recorder, it.texture, it.is_color, None).ok());
            let (view, sampler) = found.unwrap_or_else(|| (resources.white(recorder), recorder.linear.clone()));
            textures.extend_from_slice(bindings![2 * slot => view, 2 * slot + 1 => sampler]);
        }
        Self { row, flags: bits([material.normal_map.is_some(), material.shading == Shading::Unlit]), textures }
    }
}
