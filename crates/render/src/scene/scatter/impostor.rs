//! Impostors. A distant scattered model is drawn as one card (billboard), textured with its colours and normals as
//! baked from many directions. The card is lit like the model itself.

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Mat3, Quat, UVec2, Vec2, Vec3, Vec4};
use orogen_core::Handle;
use orogen_scene::{Material, Mesh};
use orogen_terrain::ScatterPart;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::{Entry, Extent};
use crate::gpu::{Gpu, Recorder, Resource};
use crate::scene::{MeshInstances, Resources};
use crate::surface::BuiltIn;
use crate::view::{Lens, View};

/// The grid of baked views. It must match `impostor_views.wgsl`.
const PICTURES: UVec2 = UVec2::new(8, 4);
const ROW_ANGLE: f32 = 0.47;
const PICTURE_SIDE: u32 = 128;
/// The number of mip levels. In smaller levels, the baked views would bleed into each other.
const LEVELS: u32 = 5;
/// The side of a baked view, as a multiple of the radius of the model's bounding sphere.
const FRAMING: f32 = 2.2;

pub(crate) struct Impostor {
    /// Colours and normals.
    textures: [TextureView; 2],
    extent: Extent,
    /// The materials as they were at the last bake.
    materials: Vec<Option<Arc<Material>>>,
    /// The entries that are waiting to be baked.
    pending: Option<Vec<Entry>>,
}

impl Impostor {
    pub fn new(gpu: &Gpu) -> Self {
        let textures = [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm].map(|format| {
            let plain = Gpu::describe(
                "impostor",
                (PICTURES * PICTURE_SIDE).extend(1),
                format,
                TextureUsages::RENDER_ATTACHMENT,
            );
            gpu.texture(&wgpu::TextureDescriptor { mip_level_count: LEVELS, ..plain })
        });
        Self { textures, extent: Extent::default(), materials: Vec::new(), pending: None }
    }

    pub fn bytes(&self) -> u64 {
        self.textures.iter().map(Gpu::bytes_of).sum()
    }

    /// Schedules a bake, unless the materials and extent are unchanged since the last one.
    pub fn depict(&mut self, parts: &[ScatterPart], entries: &[Entry], extent: Extent) {
        let materials: Vec<_> = parts.iter().map(|part| part.material.as_ref().map(Handle::get)).collect();
        if (&materials, extent) != (&self.materials, self.extent) {
            (self.materials, self.extent, self.pending) = (materials, extent, Some(entries.to_vec()));
        }
    }

    pub(super) fn take_job(&mut self) -> Option<ImpostorJob> {
        let (entries, extent) = (self.pending.take()?, self.extent);
        let side = FRAMING * extent.reach();
        let copy = |index: u32| {
            let at = UVec2::new(index % PICTURES.x, index / PICTURES.x).as_vec2();
            let turn = Quat::from_rotation_x(at.y * ROW_ANGLE)
                * Quat::from_rotation_y(-at.x / PICTURES.x as f32 * std::f32::consts::TAU);
            let middle = (at + 0.5 - PICTURES.as_vec2() / 2.0) * Vec2::new(side, -side);
            Affine3A::from_rotation_translation(turn, middle.extend(0.0) - turn * Vec3::Y * extent.middle)
        };
        let matrices: Vec<_> = (0..PICTURES.element_product()).map(copy).collect();
        let copies = |Entry { range, pass, .. }| MeshInstances { range, pass, matrices: matrices.clone() };
        let lens = Lens { half_size: PICTURES.as_vec2() * side / 2.0, orthographic: true, near: -side, far: side };
        Some(ImpostorJob {
            instances: entries.into_iter().map(copies).collect(),
            view: View::new(Vec3::ZERO, Mat3::IDENTITY, lens, PICTURES * PICTURE_SIDE),
            textures: self.textures.clone(),
        })
    }

    /// Returns the entry that draws the impostor in this frame, and its bindings.
    pub fn entry(&self, recorder: &mut Recorder, resources: &mut Resources) -> Option<(Entry, Vec<(u32, Resource)>)> {
        static CARD: LazyLock<Handle<Mesh>> = LazyLock::new(|| {
            let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
            let mut card = Mesh::new(corners).with_indices([0, 1, 2, 2, 1, 3]).with_normals([Vec3::Z; 4]);
            card.tangents = vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4];
            card.into()
        });
        let extent = Vec2::new(self.extent.radius, self.extent.half_height) / (FRAMING * self.extent.reach());
        let translucency = self.materials.iter().flatten().map(|it| it.translucency).fold(0.0, f32::max);
        let uniform = recorder.push(extent.extend(translucency).extend(0.0));
        let textures = [0, 1].map(|slot| (slot, self.textures[slot].clone(), recorder.linear.clone()));
        let bindings = resources.built_in_bindings(recorder, &textures, &uniform);
        let pass = resources.built_in(recorder, BuiltIn::Impostor, &bindings);
        Some((Entry { range: resources.mesh(recorder, &CARD, None)?.range(), pass, pass_index: 0 }, bindings))
    }
}

/// A bake of all of an impostor's views at once, as rotated copies of the model in front of one camera.
pub(crate) struct ImpostorJob {
    pub instances: Vec<MeshInstances>,
    pub view: View,
    /// For colours and normals.
    pub textures: [TextureView; 2],
}
