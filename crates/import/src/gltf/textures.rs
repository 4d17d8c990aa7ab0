//! glTF's images, samplers and textures.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use orogen_core::{Handle, Result};
use orogen_scene::{Address, Filter, Image, Texture, UvTransform};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::buffers::{Buffers, Located, locate};
use super::gather;
use super::schema::{self, Map, Root, entry};

pub(super) struct Textures<'a> {
    root: &'a Root,
    /// Each image that a material uses, or why it could not be read.
    images: BTreeMap<usize, Result<Handle<Image>, String>>,
    /// Textures are deduplicated, because materials with the same texture handles are drawn together.
    made: FxHashMap<(usize, u8, [u32; 5]), Handle<Texture>>,
}

impl schema::Texture {
    fn image(&self) -> Option<usize> {
        // Prefer the plain image. It is the original of the compressed one, and here takes no more memory.
        self.source.or(self.extensions.webp.source).or(self.extensions.basis.source).or(self.extensions.dds.source)
    }
}

impl<'a> Textures<'a> {
    /// Decodes the images that the materials use, on all cores.
    pub fn new(buffers: &Buffers<'a>) -> Result<Self> {
        let (source, root) = (buffers.source, buffers.root);
        let maps = root.materials.iter().flat_map(schema::Material::maps);
        let used: BTreeSet<_> = maps.filter_map(|map| root.textures.get(map.index)?.image()).collect();
        // A bad buffer view is a fault of the model, and an error. A bad URI only loses that image.
        let locate = |image: &schema::Image| match &image.uri {
            Some(uri) => Ok(locate(source.file, uri)),
            None => buffers.view(image.buffer_view).map(|bytes| Ok(Located::Bytes(bytes.into()))),
        };
        let found = used
            .into_iter()
            .filter_map(|index| Some((index, locate(root.images.get(index)?).map(|located| (index, located)))));
        let found = gather(source, "images", found)?;
        let file_of = |(index, located): &(usize, Result<Located, String>)| match located {
            Ok(Located::File(file)) => Some((*index, file.clone())),
            _ => None,
        };
        let files: Vec<_> = found.iter().filter_map(file_of).collect();
        let assets = source.assets;
        let decode = |located| match located {
            Located::File(file) => assets.load_file_with(&file, Image::AS_STORED).map_err(|error| error.to_string()),
            Located::Bytes(bytes) => Image::decode(&bytes, Path::new(""))
                .map(Handle::new)
                .map_err(|error| error.problems()[0].message.clone()),
        };
        let images: BTreeMap<_, _> =
            found.into_par_iter().map(|(index, located)| (index, located.and_then(decode))).collect();
        // Repairing a damaged image reloads the model.
        files.iter().filter(|(index, _)| images[index].is_err()).for_each(|(_, file)| source.depends_on(file));
        Ok(Self { root, images, made: FxHashMap::default() })
    }

    /// Why the image of a map could not be read, if it could not.
    pub fn failure(&self, map: &Map) -> Option<String> {
        let image = self.root.textures.get(map.index)?.image()?;
        self.images.get(&image)?.as_ref().err().map(|cause| format!("images[{image}]: {cause}"))
    }

    /// Returns the texture for a material's map. `uv_sets` are the two glTF sets that the material's meshes use.
    pub fn get(&mut self, map: Option<&Map>, uv_sets: [usize; 2]) -> Result<Option<Handle<Texture>>, String> {
        let Some(map) = map else { return Ok(None) };
        let texture = entry(&self.root.textures, "textures", map.index)?;
        let Some(image) = texture.image() else { return Ok(None) };
        entry(&self.root.images, "images", image)?;
        let Ok(image) = &self.images[&image] else { return Ok(None) };
        let sampler = texture.sampler.map(|index| entry(&self.root.samplers, "samplers", index)).transpose()?;
        let sampler = sampler.cloned().unwrap_or_default();

        let schema::MapTransform { offset, rotation, scale, .. } = map.extensions.transform;
        let uv_set = u8::from(map.uv_set() == uv_sets[1]);
        let key = (map.index, uv_set, [offset[0], offset[1], rotation, scale[0], scale[1]].map(f32::to_bits));
        let make = || Texture {
            filter: if sampler.mag_filter == 9728 { Filter::Nearest } else { Filter::Linear },
            mipmaps: !matches!(sampler.min_filter, 9728 | 9729),
            address: [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
                33071 => Address::Clamp,
                33648 => Address::Mirror,
                _ => Address::Repeat,
            }),
            uv_set,
            uv: UvTransform { scale: scale.into(), rotation: rotation.to_degrees(), offset: offset.into() },
            ..Texture::new(image)
        };
        Ok(Some(self.made.entry(key).or_insert_with(|| make().into()).clone()))
    }
}
