//! Finding the images of an FBX or an MTL.

use std::path::{Path, PathBuf};

use glam::{Affine2, Vec2, Vec3Swizzles};
use orogen_core::{Handle, Result};
use orogen_scene::{Address, Image, Texture, UvTransform};
use rustc_hash::FxHashMap;
use ufbx::{MaterialMap, Scene, WrapMode};

use super::matrix;
use crate::Source;

pub(super) struct Textures<'a> {
    source: &'a Source<'a>,
    scene: &'a Scene,
    /// The folders in which image names are resolved.
    folders: Vec<PathBuf>,
    embedded: FxHashMap<&'a [u8], Result<Handle<Image>, String>>,
    made: Vec<Handle<Texture>>,
    /// Why images could not be read, since this list was last emptied.
    pub failures: Vec<String>,
}

/// An option of an MTL's map, or a property of an FBX's texture.
pub(super) fn option(texture: &ufbx::Texture, name: &str) -> Option<Vec2> {
    texture.element.props.find_prop(name).map(|prop| Vec2::new(prop.value_vec4.x as f32, prop.value_vec4.y as f32))
}

impl<'a> Textures<'a> {
    pub fn new(source: &'a Source<'a>, scene: &'a Scene, mut folders: Vec<PathBuf>) -> Self {
        folders.push(source.folder().to_owned());
        Self { source, scene, folders, embedded: FxHashMap::default(), made: Vec::new(), failures: Vec::new() }
    }

    /// `None` if the map has no image, or one that cannot be read.
    pub fn get(&mut self, map: &'a MaterialMap) -> Option<Handle<Texture>> {
        // A layered or procedural texture is represented by its first image.
        let texture = map.texture.as_ref()?.file_textures.first()?;
        let image = self.image(texture)?.map_err(|cause| self.failures.push(cause)).ok()?;

        let placed = matrix(&texture.texture_to_uv);
        let placed = Affine2::from_cols(placed.x_axis.xy(), placed.y_axis.xy(), placed.translation.xy());
        // An MTL may give only the first number.
        let scale =
            option(texture, "s").map_or(Vec2::ONE, |scale| Vec2::select(scale.cmpeq(Vec2::ZERO), Vec2::ONE, scale));
        let options = Affine2::from_scale_angle_translation(scale, 0.0, option(texture, "o").unwrap_or_default());
        let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
        let (scale, angle, offset) = (flip * options * placed * flip).to_scale_angle_translation();

        let is_clamped = texture.element.props.find_prop("clamp").is_some_and(|clamp| clamp.value_int != 0);
        let is_second = |mesh: &ufbx::Mesh| mesh.uv_sets.iter().position(|set| *set.name == *texture.uv_set) == Some(1);
        let made = Texture {
            address: [texture.wrap_u, texture.wrap_v]
                .map(|wrap| if is_clamped || wrap == WrapMode::Clamp { Address::Clamp } else { Address::Repeat }),
            uv_set: (!texture.uv_set.is_empty() && self.scene.meshes.iter().any(|mesh| is_second(mesh))).into(),
            uv: UvTransform { scale, rotation: -angle.to_degrees(), offset },
            ..Texture::new(image)
        };
        let known = self.made.iter().find(|known| *known.get() == made).cloned();
        Some(known.unwrap_or_else(|| self.made.push_mut(made.into()).clone()))
    }

    /// The image, or why it cannot be read. `None` if the texture names none.
    fn image(&mut self, texture: &'a ufbx::Texture) -> Option<Result<Handle<Image>, String>> {
        let names = [&texture.relative_filename, &texture.absolute_filename].map(|name| name.trim().trim_matches('"'));
        let name = names.into_iter().find(|name| !name.is_empty())?;
        let content: &'a [u8] = &texture.content;
        if !content.is_empty() {
            let decode = || Image::decode(content, Path::new(name)).map(Handle::new).map_err(|error| error.to_string());
            return Some(self.embedded.entry(content).or_insert_with(decode).clone());
        }
        let file = self.find(names, name).map_err(|error| format!("{error}; put it beside the model"));
        Some(file.and_then(|file| {
            self.source.assets.load_file_with(&file, Image::AS_STORED).map_err(|error| {
                // Repairing a damaged image reloads the model.
                self.source.depends_on(&file);
                error.to_string()
            })
        }))
    }

    /// Finds an image's file. Models often hold paths from the artist's machine, so this also searches the folders
    /// where exporters and asset sites put images.
    fn find(&self, written: [&str; 2], name: &str) -> Result<PathBuf> {
        let base = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let media = format!("{}.fbm", self.source.file.file_stem().unwrap_or_default().to_string_lossy());
        let usual = [".", &media, "textures", "../textures"].map(|folder| format!("{folder}/{base}"));
        let names = written.into_iter().filter(|name| !name.is_empty()).chain(usual.iter().map(String::as_str));
        let files = self.source.file.source();
        let mut found =
            names.flat_map(|name| self.folders.iter().filter_map(move |folder| files.resolve(folder, name).ok()));
        found.find(|file| files.is_file(file)).map_or_else(|| files.resolve(&self.folders[0], name), Ok)
    }
}
