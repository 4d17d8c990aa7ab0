//! A frame that was read back, and writing it to a file.

use std::io::Cursor;
use std::path::Path;

use glam::{Vec3, Vec4};
use image::codecs::openexr::OpenExrEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use orogen_core::{Error, Result, files};
use orogen_scene::Color;

use crate::gpu::{Gpu, HDR};
use crate::settings::ViewMode;

/// A frame that was read back from the GPU.
#[derive(Clone, PartialEq)]
pub struct Picture {
    width: u32,
    height: u32,
    pixels: Vec<Vec3>,
    view: ViewMode,
}

impl Picture {
    pub(crate) fn new(width: u32, height: u32, pixels: Vec<Vec4>, view: ViewMode) -> Self {
        Self { width, height, pixels: pixels.into_iter().map(Vec4::truncate).collect(), view }
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Every pixel, row by row from the top left: linear colour, or the raw values of an albedo, normal or depth view.
    pub fn pixels(&self) -> &[Vec3] {
        &self.pixels
    }

    /// The pixel in a column and row.
    ///
    /// # Panics
    /// Outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> Vec3 {
        assert!(
            x < self.width && y < self.height,
            "({x}, {y}) is outside a picture of {} × {}",
            self.width,
            self.height
        );
        self.pixels[(y * self.width + x) as usize]
    }

    /// Every pixel as a `.png` holds it. Colour is sRGB, a normal is mapped from ±1 to the whole
    /// range, and depth goes from white at the nearest to dark at the farthest.
    pub fn to_bytes(&self) -> Vec<[u8; 3]> {
        let depths = || self.pixels.iter().map(|pixel| pixel.x).filter(|depth| *depth != 0.0);
        let (nearest, farthest) = (depths().fold(f32::MAX, f32::min), depths().fold(f32::MIN, f32::max));
        let plain = |value: Vec3| (value * 255.0).round().to_array().map(|channel| channel as u8);
        let encode = |&pixel: &Vec3| match self.view {
            ViewMode::Normal | ViewMode::Depth if pixel == Vec3::ZERO => [0; 3],
            ViewMode::Normal => plain(pixel * 0.5 + 0.5),
            ViewMode::Depth => plain(1.0 - 0.85 * (pixel - nearest) / (farthest - nearest).max(1e-9)),
            _ => {
                let [r, g, b, _] = Color::from(pixel).to_srgb_bytes();
                [r, g, b]
            }
        };
        self.pixels.iter().map(encode).collect()
    }

    /// Writes a `.png` of [`to_bytes`](Self::to_bytes), or an `.exr` of [`pixels`](Self::pixels) as
    /// 32-bit floats. The write is atomic.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        files::write_atomic(path.as_ref(), &self.encode(path.as_ref())?)
    }

    /// The bytes that [`save`](Self::save) would write to `path`.
    pub fn encode(&self, path: &Path) -> Result<Vec<u8>> {
        let (mut bytes, width, height) = (Cursor::new(Vec::new()), self.width, self.height);
        if self.pixels.len() != width as usize * height as usize {
            return Err(Error::in_file(path, "the GPU did not return the whole picture"));
        }
        let written = match files::extension(path).as_str() {
            "png" => PngEncoder::new(&mut bytes).write_image(
                self.to_bytes().as_flattened(),
                width,
                height,
                ExtendedColorType::Rgb8,
            ),
            "exr" => OpenExrEncoder::new(&mut bytes).write_image(
                bytemuck::cast_slice(&self.pixels),
                width,
                height,
                ExtendedColorType::Rgb32F,
            ),
            _ => return Err(Error::in_file(path, "a picture's name must end in .png or .exr")),
        };
        written.map_err(|error| Error::in_file(path, error))?;
        Ok(bytes.into_inner())
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "a {:?} picture of {} × {}", self.view, self.width, self.height)
    }
}

/// Reads back a texture of 16-bit or 32-bit floats. It is copied in bands of rows, as a buffer's size is limited.
pub(crate) async fn read_back(gpu: &Gpu, texture: &wgpu::Texture) -> Vec<Vec4> {
    let (width, height, is_half) = (texture.width(), texture.height(), texture.format() == HDR);
    let row_bytes = width * if is_half { 8 } else { 16 };
    let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let band = ((32 << 20) / stride).min(height);
    let buffer = gpu.buffer("picture", (band * stride).into(), wgpu::BufferUsages::MAP_READ);

    let mut pixels = Vec::with_capacity((width * height) as usize);
    for top in (0..height).step_by(band as usize) {
        let rows = band.min(height - top);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: top, z: 0 }, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout: wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() },
            },
            wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
        );
        let (done, mapping) = futures_channel::oneshot::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| _ = done.send(()));
        gpu.wait_for(Some(gpu.queue.submit([encoder.finish()])));
        // Only a browser has to await the mapping. Elsewhere `wait_for` has finished, and a lost device might never
        // answer.
        if !Gpu::CAN_WAIT {
            mapping.await.ok();
        }
        let Ok(bytes) = buffer.get_mapped_range(..) else { break };
        for row in bytes.chunks(stride as usize).take(rows as usize).map(|row| &row[..row_bytes as usize]) {
            if is_half {
                pixels.extend(
                    bytemuck::cast_slice::<u8, [half::f16; 4]>(row)
                        .iter()
                        .map(|pixel| Vec4::from(pixel.map(f32::from))),
                );
            } else {
                pixels.extend(bytemuck::cast_slice::<u8, [f32; 4]>(row).iter().map(|pixel| Vec4::from(*pixel)));
            }
        }
        drop(bytes);
        buffer.unmap();
    }
    pixels
}
