//! Images and samplers on the GPU.

use std::borrow::Cow;

use glam::{UVec2, UVec3, Vec4};
use half::f16;
use orogen_core::{Asset, AssetId, Handle, Result};
use orogen_scene::{Address, BlockFormat, Blocks, Color, Filter, Image, Pixels, Texture};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureView};

use super::mipmaps;
use crate::gpu::{Gpu, HDR, Recorder};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// Bytes are sRGB.
    Color,
    Data,
    /// Like `Color`, but scaled down if need be, as a sun can exceed the range of a half float.
    Panorama,
    /// A cut-out. Its mipmaps' alpha is the fraction of texels whose alpha is at least `least`; see `cutout.wgsl`.
    Cutout {
        least: u8,
        srgb: bool,
    },
}

impl Role {
    /// `is_color` is false for maps that hold data, and `cutoff` is for a cut-out.
    pub fn of(texture: &Texture, is_color: bool, cutoff: Option<f32>) -> Self {
        match (cutoff, is_color && texture.srgb) {
            (Some(cutoff), srgb) => Self::Cutout { least: (cutoff * 255.0).ceil() as u8, srgb },
            (None, true) => Self::Color,
            (None, false) => Self::Data,
        }
    }

    fn is_srgb(self) -> bool {
        !matches!(self, Self::Data | Self::Cutout { srgb: false, .. })
    }

    fn byte_format(self) -> TextureFormat {
        if self.is_srgb() { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm }
    }
}

/// A texture, and what its texels must be multiplied by.
pub(crate) type ScaledTexture = (TextureView, f32);

/// A texture that a camera draws into.
#[derive(Clone)]
pub(crate) struct CameraTarget {
    whole: TextureView,
    pub levels: Vec<TextureView>,
}

#[derive(Default)]
pub(crate) struct Textures {
    images: FxHashMap<AssetId, Vec<(Role, ScaledTexture)>>,
    /// The images that are being uploaded over several frames, each with the number of rows written so far.
    unfinished: FxHashMap<(AssetId, Role), (TextureView, u32)>,
    canvases: FxHashMap<AssetId, CameraTarget>,
    samplers: FxHashMap<(Filter, bool, u16, [Address; 2]), wgpu::Sampler>,
    bytes: u64,
    uploads: u64,
}

impl Textures {
    /// Returns the number of textures, and their bytes.
    pub fn usage(&self) -> (u64, u64) {
        ((self.images.values().map(Vec::len).sum::<usize>() + self.canvases.len()) as u64, self.bytes)
    }

    pub fn forget(&mut self, id: AssetId) {
        let images = self.images.remove(&id).into_iter().flatten().map(|(_, (view, _))| view);
        self.unfinished.retain(|(image, _), _| *image != id);
        let canvas = self.canvases.remove(&id).map(|canvas| canvas.whole);
        self.bytes -= images.chain(canvas).map(|view| Gpu::bytes_of(&view)).sum::<u64>();
    }

    /// Returns a texture's view and sampler. The last two arguments are passed to [`Role::of`].
    pub fn get(
        &mut self,
        recorder: &mut Recorder,
        handle: &Handle<Texture>,
        is_color: bool,
        cutoff: Option<f32>,
    ) -> Result<(TextureView, wgpu::Sampler)> {
        let texture = handle.get();
        texture.check().map_err(|message| handle.error(message))?;
        let view = match &texture.image {
            Some(image) => self.image(recorder, image, Role::of(&texture, is_color, cutoff))?.0,
            None => self.canvas(&recorder.gpu, handle)?.whole,
        };
        Ok((view, self.sampler(&recorder.gpu, &texture)))
    }

    pub fn canvas(&mut self, gpu: &Gpu, handle: &Handle<Texture>) -> Result<CameraTarget> {
        let texture = handle.get();
        texture.check().map_err(|message| handle.error(message))?;
        let size =
            texture.size.ok_or_else(|| handle.error("a camera's `target` needs a `size` in place of an image"))?;
        let canvas = self.canvases.entry(handle.id()).or_insert_with(|| {
            let whole = with_mipmaps(gpu, size.into(), HDR);
            self.bytes += Gpu::bytes_of(&whole);
            CameraTarget { levels: Gpu::levels(whole.texture()), whole }
        });
        Ok(canvas.clone())
    }

    pub fn image(&mut self, recorder: &mut Recorder, handle: &Handle<Image>, role: Role) -> Result<ScaledTexture> {
        if let Some(copy) = self.copy(handle.id(), role) {
            return Ok(copy.clone());
        }
        let copy = upload(recorder, handle, role)?;
        self.add(&recorder.gpu, handle.id(), role, copy.clone());
        Ok(copy)
    }

    /// Uploads as much of an image as the frame's budget allows, and returns whether [`image`](Self::image) has nothing
    /// left to upload. Uncompressed 8-bit images are uploaded in bands of rows, and others all at once.
    pub fn stage(&mut self, recorder: &mut Recorder, handle: &Handle<Image>, role: Role) -> bool {
        let (id, image, room) = (handle.id(), handle.get(), recorder.upload_room());
        if self.copy(id, role).is_some() || image.check().is_err() {
            return true;
        } else if room == 0 {
            return false;
        }
        let size = UVec2::new(image.width, image.height);
        let can_be_split = !mipmaps::is_small(size) && size.max_element() <= Gpu::MAX_TEXTURE_SIDE;
        let (Pixels::Bytes(pixels), true) = (&image.pixels, can_be_split) else {
            return self.image(recorder, handle, role).is_ok();
        };
        let new = || (with_mipmaps(&recorder.gpu, size, role.byte_format()), 0);
        let (view, top) = self.unfinished.remove(&(id, role)).unwrap_or_else(new);
        let rows = room.div_ceil(4 * u64::from(size.x)).min((size.y - top).into()) as u32;
        let band = &pixels[(top * size.x) as usize..][..(rows * size.x) as usize];
        recorder.write_texels(&view, UVec3::new(0, top, 0), size.with_y(rows), band);
        if top + rows < size.y {
            self.unfinished.insert((id, role), (view, top + rows));
            return false;
        }
        make_mipmaps(recorder, &view, role);
        self.add(&recorder.gpu, id, role, (view, 1.0));
        true
    }

    fn copy(&self, id: AssetId, role: Role) -> Option<&ScaledTexture> {
        self.images.get(&id)?.iter().find(|(known, _)| *known == role).map(|(_, copy)| copy)
    }

    fn add(&mut self, gpu: &Gpu, id: AssetId, role: Role, copy: ScaledTexture) {
        /// Limits the copies of one image. An animated alpha cutoff would otherwise leave a copy for each value.
        const MOST_COPIES: usize = 6;
        const UPLOADS_PER_SUBMISSION: u64 = 128;

        self.unfinished.remove(&(id, role));
        self.bytes += Gpu::bytes_of(&copy.0);
        let copies = self.images.entry(id).or_default();
        copies.reserve_exact(1);
        copies.insert(0, (role, copy));
        self.bytes -=
            copies.drain(copies.len().min(MOST_COPIES)..).map(|(_, (view, _))| Gpu::bytes_of(&view)).sum::<u64>();
        // Submit regularly. Each write holds a staging buffer until it is submitted, and for a small image that costs
        // more memory than the image.
        self.uploads += 1;
        if self.uploads.is_multiple_of(UPLOADS_PER_SUBMISSION) {
            gpu.queue.submit([]);
        }
    }

    pub fn sampler(&mut self, gpu: &Gpu, texture: &Texture) -> wgpu::Sampler {
        const DEFAULT_ANISOTROPY: u16 = 8;

        let Texture { filter, mipmaps, address, .. } = *texture;
        let asked = texture.anisotropy.unwrap_or(DEFAULT_ANISOTROPY);
        // The software driver's anisotropic filter frays the edges of a magnified texture, and can take minutes over one
        // triangle that is seen edge on.
        let is_wanted = !gpu.is_software() || asked > DEFAULT_ANISOTROPY;
        let anisotropy = if is_wanted && filter == Filter::Linear && mipmaps { asked.clamp(1, 16) } else { 1 };
        let make = || {
            let [address_mode_u, address_mode_v] = address.map(|address| match address {
                Address::Repeat => wgpu::AddressMode::Repeat,
                Address::Mirror => wgpu::AddressMode::MirrorRepeat,
                Address::Clamp => wgpu::AddressMode::ClampToEdge,
            });
            let filter = if filter == Filter::Linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: filter,
                min_filter: filter,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                lod_max_clamp: if mipmaps { 32.0 } else { 0.0 },
                anisotropy_clamp: anisotropy,
                ..Default::default()
            })
        };
        self.samplers.entry((filter, mipmaps, anisotropy, address)).or_insert_with(make).clone()
    }
}

/// Uploads an image into a new texture.
pub(super) fn upload(recorder: &mut Recorder, handle: &Handle<Image>, role: Role) -> Result<ScaledTexture> {
    let image = handle.get();
    image.check().map_err(|message| handle.error(message))?;
    let (srgb, mut scale) = (role.is_srgb(), 1.0);
    // A cut-out cannot stay compressed, because it needs coverage mipmaps.
    let can_stay_packed = matches!(role, Role::Color | Role::Data)
        && image.width.max(image.height) <= Gpu::MAX_TEXTURE_SIDE
        && recorder.gpu.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC);
    if let Pixels::Blocks(blocks) = &image.pixels
        && can_stay_packed
    {
        return Ok((upload_blocks(recorder, UVec2::new(image.width, image.height), blocks, srgb), 1.0));
    }
    let image = image.unpacked();
    let image = fitted(&image, srgb);
    let size = UVec2::new(image.width, image.height);
    let view = match &image.pixels {
        Pixels::Blocks(_) => unreachable!("it was unpacked"),
        Pixels::Bytes(pixels) if mipmaps::is_small(size) && !matches!(role, Role::Cutout { .. }) => {
            let (chain, count) = (mipmaps::mip_chain(size, pixels, srgb), size.max_element().ilog2() + 1);
            return Ok((upload_levels(recorder, size, role.byte_format(), count, chain.as_flattened()), 1.0));
        }
        Pixels::Bytes(pixels) => {
            let view = with_mipmaps(&recorder.gpu, size, role.byte_format());
            recorder.write_texels(&view, UVec3::ZERO, size, pixels);
            view
        }
        Pixels::Floats(pixels) => {
            if role == Role::Panorama {
                let peak =
                    pixels.as_flattened().iter().copied().filter(|channel| channel.is_finite()).fold(0.0, f32::max);
                scale = (peak / 65000.0).clamp(1.0, 1024.0);
            }
            // One pixel that is infinite or not a number would spread through every mip level.
            let halve = |channel: f32| {
                f16::from_f32(if channel.is_nan() { 0.0 } else { (channel / scale).clamp(0.0, 65000.0) })
            };
            let view = with_mipmaps(&recorder.gpu, size, HDR);
            recorder.write_texels(
                &view,
                UVec3::ZERO,
                size,
                &pixels.par_iter().map(|pixel| pixel.map(halve)).collect::<Vec<_>>(),
            );
            view
        }
    };
    make_mipmaps(recorder, &view, role);
    Ok((view, scale))
}

fn make_mipmaps(recorder: &mut Recorder, view: &TextureView, role: Role) {
    let levels = Gpu::levels(view.texture());
    match role {
        Role::Cutout { least, .. } => recorder.make_cutout_mipmaps(&levels, (f32::from(least) - 0.5).max(0.0) / 255.0),
        _ => recorder.make_mipmaps(&levels),
    }
}

fn upload_blocks(recorder: &mut Recorder, size: UVec2, blocks: &Blocks, srgb: bool) -> TextureView {
    let format = match blocks.format {
        BlockFormat::Bc1 => TextureFormat::Bc1RgbaUnorm,
        BlockFormat::Bc2 => TextureFormat::Bc2RgbaUnorm,
        BlockFormat::Bc3 => TextureFormat::Bc3RgbaUnorm,
        BlockFormat::Bc5 => TextureFormat::Bc5RgUnorm,
        BlockFormat::Bc7 => TextureFormat::Bc7RgbaUnorm,
    };
    let format = if srgb { format.add_srgb_suffix() } else { format };
    upload_levels(recorder, size, format, blocks.levels.len() as u32, &blocks.levels.concat())
}

/// A new texture whose mip levels are all in `bytes`, largest first.
fn upload_levels(recorder: &mut Recorder, size: UVec2, format: TextureFormat, count: u32, bytes: &[u8]) -> TextureView {
    let plain = Gpu::describe("texture", size.extend(1), format, wgpu::TextureUsages::COPY_DST);
    let descriptor = wgpu::TextureDescriptor { mip_level_count: count, ..plain };
    recorder.stats.upload_bytes += bytes.len() as u64;
    let Gpu { device, queue, .. } = &recorder.gpu;
    device.create_texture_with_data(queue, &descriptor, Default::default(), bytes).create_view(&Default::default())
}

fn with_mipmaps(gpu: &Gpu, size: UVec2, format: TextureFormat) -> TextureView {
    gpu.with_mipmaps("texture", size.extend(1), format).create_view(&Default::default())
}

/// The image, at half its size if it is larger than a texture can be.
fn fitted(image: &Image, srgb: bool) -> Cow<'_, Image> {
    let Image { width, height, .. } = *image;
    if width.max(height) <= Gpu::MAX_TEXTURE_SIDE {
        return Cow::Borrowed(image);
    }
    let levels: [f32; 256] = std::array::from_fn(|byte| Color::from_srgb_bytes([byte as u8; 4]).r);
    let read = |x: u32, y: u32| {
        let index = (y.min(height - 1) * width + x.min(width - 1)) as usize;
        match &image.pixels {
            Pixels::Blocks(_) => unreachable!("it was unpacked"),
            Pixels::Floats(pixels) => Vec4::from(pixels[index]),
            Pixels::Bytes(pixels) => {
                let plain = Vec4::from(pixels[index].map(f32::from)) / 255.0;
                if srgb {
                    Vec4::from(pixels[index].map(|byte| levels[usize::from(byte)])).with_w(plain.w)
                } else {
                    plain
                }
            }
        }
    };
    let mean = |x: u32, y: u32| ((0..4).map(|i| read(2 * x + i % 2, 2 * y + i / 2)).sum::<Vec4>() / 4.0).to_array();
    let (width, height) = (width.div_ceil(2), height.div_ceil(2));
    Cow::Owned(match image.pixels {
        Pixels::Floats(_) => Image::hdr_from_fn(width, height, |x, y| mean(x, y).into()),
        _ if srgb => Image::from_fn(width, height, |x, y| mean(x, y).into()),
        _ => Image::from_bytes_fn(width, height, |x, y| mean(x, y).map(|channel| (channel * 255.0).round() as u8)),
    })
}
