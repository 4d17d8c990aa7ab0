//! Textures: an image, and how it is sampled.

use glam::{Affine2, Vec2};
use orogen_core::{AnyHandle, Asset, Handle, Reflect, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Image, require};

/// An image and how to sample it. Where a texture is expected, an image's path gives one with the
/// defaults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Texture {
    /// The pixels. Give this or `size`.
    pub image: Option<Handle<Image>>,
    /// The width and height of a texture for a camera to draw into, up to 8,192 each.
    pub size: Option<[u32; 2]>,
    /// Whether an image of bytes is sRGB when it is used as colour. Normal, metallic-roughness and
    /// occlusion maps never are. Default: true.
    pub srgb: bool,
    /// How the texture is filtered. Default: `linear`.
    pub filter: Filter,
    /// Whether smaller copies are used at a distance, so that it doesn't shimmer. Default: true.
    pub mipmaps: bool,
    /// The most samples taken along a slanted surface, from 1 to 16. It needs `linear` filtering
    /// and mipmaps. The software driver treats 8 or less as 1. Default: 8.
    #[schemars(range(min = 1, max = 16))]
    pub anisotropy: Option<u16>,
    /// What lies beyond the edges, along u and along v. Default: `repeat` for both.
    pub address: [Address; 2],
    /// 0 for the mesh's `uvs`, 1 for its `uvs2`. Default: 0.
    #[schemars(range(max = 1))]
    pub uv_set: u8,
    /// Applied to the coordinates, after the material's own.
    pub uv: UvTransform,
}

impl Default for Texture {
    fn default() -> Self {
        Self {
            image: None,
            size: None,
            srgb: true,
            filter: Filter::Linear,
            mipmaps: true,
            anisotropy: None,
            address: [Address::Repeat; 2],
            uv_set: 0,
            uv: UvTransform::default(),
        }
    }
}

impl Texture {
    /// An image with the default sampling.
    pub fn new(image: impl Into<Handle<Image>>) -> Self {
        Self { image: Some(image.into()), ..Self::default() }
    }

    /// A texture for a camera to draw into: see [`Camera::target`](crate::Camera::target).
    pub fn target(width: u32, height: u32) -> Self {
        Self { size: Some([width, height]), address: [Address::Clamp; 2], ..Self::default() }
    }
}

impl Asset for Texture {
    const KIND: &'static str = "texture";
    const READ: Option<orogen_core::Reader<Self>> = Some(|file, assets, _| Ok(Self::new(assets.load_file(file)?)));

    fn parts(&self) -> Vec<AnyHandle> {
        self.image.iter().map(|image| image.clone().into()).collect()
    }

    fn memory_size(&self) -> Option<usize> {
        Some(size_of::<Self>())
    }

    fn check(&self) -> Result<(), String> {
        require(
            self.image.is_some() != self.size.is_some(),
            "give either `image`, or `size` for a camera to draw into",
        )?;
        require(
            self.size.iter().flatten().all(|side| (1..=8192).contains(side)),
            "each side of `size` must be 1 to 8192",
        )
    }
}

impl From<Image> for Texture {
    fn from(image: Image) -> Self {
        Self::new(image)
    }
}

/// How a texture is sampled between texel centres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    /// A blend of the neighbours.
    Linear,
    /// The nearest pixel: hard squares.
    Nearest,
}

/// What a texture shows outside 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Address {
    /// It tiles.
    Repeat,
    /// It tiles, with every other tile mirrored.
    Mirror,
    /// Its edge texels are extended.
    Clamp,
}

/// A change to texture coordinates: scale, then rotation, then offset, as in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct UvTransform {
    /// How many times the texture repeats along u and v. Default: 1.
    #[schemars(with = "[f32; 2]")]
    pub scale: Vec2,
    /// Degrees that the coordinates turn counter-clockwise about the top left. Default: 0.
    pub rotation: f32,
    /// Default: 0.
    #[schemars(with = "[f32; 2]")]
    pub offset: Vec2,
}

impl Default for UvTransform {
    fn default() -> Self {
        Self::tiled(1.0, 1.0)
    }
}

impl UvTransform {
    /// Repeats the texture this many times along u and v.
    pub fn tiled(u: f32, v: f32) -> Self {
        Self { scale: Vec2::new(u, v), rotation: 0.0, offset: Vec2::ZERO }
    }

    /// The change as a matrix.
    pub fn matrix(&self) -> Affine2 {
        // v points down, so counter-clockwise on the image is a negative angle.
        Affine2::from_scale_angle_translation(self.scale, -self.rotation.to_radians(), self.offset)
    }
}
