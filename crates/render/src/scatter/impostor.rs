//! Impostors: pictures of a scattered thing's colours and normals from all round, which are lit
//! like the thing itself. Far away it is one card.

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Mat3, Quat, UVec2, Vec2, Vec3, Vec4};
use orogen_core::Handle;
use orogen_scene::{Material, Mesh};
use orogen_terrain::ScatterPart;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::{Entry, Extent};
use crate::ViewMode;
use crate::frame::Frame;
use crate::gpu::{FULLSCREEN, Gpu, Recorder, Wgsl};
use crate::passes::begin_color_pass;
use crate::scene::Resources;
use crate::surface::{BuiltIn, Lone, Target};
use crate::view::{Lens, View};

pub(crate) static BAKE: Wgsl = Wgsl { name: "bake impostor", parts: &[FULLSCREEN, include_str!("bake.wgsl")] };
pub(super) const VIEWS: &str = include_str!("views.wgsl");

/// As `views.wgsl` has them.
const PICTURES: UVec2 = UVec2::new(8, 4);
const ROW_ANGLE: f32 = 0.47;
const PICTURE_SIDE: u32 = 128;
/// In smaller mipmaps the pictures would run into each other.
const LEVELS: u32 = 5;
/// A picture's side, over the radius of the sphere around the thing.
const FRAMING: f32 = 2.2;

pub(super) struct Impostor {
    /// Colours and normals.
    textures: [TextureView; 2],
    extent: Extent,
    /// The materials as they were when the pictures were taken.
    materials: Vec<Option<Arc<Material>>>,
    /// What to take them of, until that is done.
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

    /// Has the pictures taken, unless they show this already.
    pub fn depict(&mut self, parts: &[ScatterPart], entries: &[Entry], extent: Extent) {
        let materials: Vec<_> = parts.iter().map(|part| part.material.as_ref().map(Handle::get)).collect();
        if (&materials, extent) != (&self.materials, self.extent) {
            (self.materials, self.extent, self.pending) = (materials, extent, Some(entries.to_vec()));
        }
    }

    /// What draws it in this frame.
    pub fn entry(&self, recorder: &mut Recorder, resources: &mut Resources) -> Option<Entry> {
        static CARD: LazyLock<Handle<Mesh>> = LazyLock::new(|| {
            let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
            let mut card = Mesh::new(corners).with_indices([0, 1, 2, 2, 1, 3]).with_normals([Vec3::Z; 4]);
            card.tangents = vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4];
            card.into()
        });
        let uniform =
            recorder.push(Vec2::new(self.extent.radius, self.extent.half_height) / (FRAMING * self.extent.reach()));
        let textures = [0, 1].map(|slot| (slot, self.textures[slot].clone(), recorder.linear.clone()));
        let pass = resources.built_in(recorder, BuiltIn::Impostor, &textures, &uniform);
        Some(Entry { range: resources.mesh(recorder, &CARD, None)?.range(), pass, pass_index: 0 })
    }
}

/// Takes the pictures that are due: all of one thing's at once, as copies of it before one camera.
pub(crate) fn bake(frame: &mut Frame) {
    let due = frame
        .scene
        .scatters
        .impostors
        .values()
        .filter_map(|impostor| Some((impostor.pending.take()?, impostor.extent, impostor.textures.clone())));
    let all_wireframe = std::mem::take(&mut frame.surfaces.all_wireframe);
    for (entries, extent, textures) in due.collect::<Vec<_>>() {
        let side = FRAMING * extent.reach();
        let copy = |index: u32| {
            let at = UVec2::new(index % PICTURES.x, index / PICTURES.x).as_vec2();
            let turn = Quat::from_rotation_x(at.y * ROW_ANGLE)
                * Quat::from_rotation_y(-at.x / PICTURES.x as f32 * std::f32::consts::TAU);
            let middle = (at + 0.5 - PICTURES.as_vec2() / 2.0) * Vec2::new(side, -side);
            Affine3A::from_rotation_translation(turn, middle.extend(0.0) - turn * Vec3::Y * extent.middle)
        };
        let matrices: Vec<_> = (0..PICTURES.element_product()).map(copy).collect();
        let lones =
            entries.into_iter().map(|Entry { range, pass, .. }| Lone { range, pass, matrices: matrices.clone() });
        let list = frame.surfaces.list_of(frame.recorder, frame.scene, lones.collect());

        let size = PICTURES * PICTURE_SIDE;
        let lens = Lens { half_size: PICTURES.as_vec2() * side / 2.0, orthographic: true, near: -side, far: side };
        for (texture, (mode, entry)) in
            textures.iter().zip([(ViewMode::Albedo, "colors"), (ViewMode::Normal, "normals")])
        {
            let view = View { mode: mode as u32, ..View::new(Vec3::ZERO, Mat3::IDENTITY, lens, size) };
            let (mut pass, measured) = begin_color_pass(frame.recorder, size, Target::Data, None);
            frame.draw(&mut pass, &list, &view, Target::Data);
            drop(pass);
            let levels = Gpu::levels(texture.texture());
            frame.recorder.filter(&BAKE, entry, bindings![0 => measured], &levels[0]);
            frame.recorder.make_mipmaps(&levels);
        }
    }
    frame.surfaces.all_wireframe = all_wireframe;
}
