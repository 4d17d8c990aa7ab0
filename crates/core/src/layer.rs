//! The 32 named layers.

use std::sync::Arc;

use crate::{Error, Result, suggest};

/// One of a world's 32 layers, from [`Layers::define`]. Saved as its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layer(u8);

impl Layer {
    /// The layer named `default`, which always exists.
    pub const DEFAULT: Self = Self(0);

    /// The layer's index, from 0 to 31.
    #[inline]
    pub fn index(self) -> u32 {
        self.0.into()
    }
}

/// A set of layers. Saved as a list of names, or `"all"`, which is the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayerMask(u32);

impl LayerMask {
    /// Every layer, including those that are defined later.
    pub const ALL: Self = Self(u32::MAX);
    /// No layer.
    pub const NONE: Self = Self(0);

    /// This set and `layer`.
    pub fn with(self, layer: Layer) -> Self {
        Self(self.0 | 1 << layer.0)
    }

    /// This set less `layer`.
    pub fn without(self, layer: Layer) -> Self {
        Self(self.0 & !(1 << layer.0))
    }

    /// The layers that are in both sets.
    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Whether `layer` is in the set.
    pub fn contains(self, layer: Layer) -> bool {
        self.0 >> layer.0 & 1 == 1
    }

    /// The set as a bit mask. Bit *i* is the layer whose [`Layer::index`] is *i*.
    pub fn bits(self) -> u32 {
        self.0
    }

    pub(crate) fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The layers in the set.
    pub fn layers(self) -> impl Iterator<Item = Layer> {
        (0..32).map(Layer).filter(move |&layer| self.contains(layer))
    }
}

impl Default for LayerMask {
    fn default() -> Self {
        Self::ALL
    }
}

impl From<Layer> for LayerMask {
    fn from(layer: Layer) -> Self {
        Self::NONE.with(layer)
    }
}

impl FromIterator<Layer> for LayerMask {
    fn from_iter<I: IntoIterator<Item = Layer>>(layers: I) -> Self {
        layers.into_iter().fold(Self::NONE, Self::with)
    }
}

/// The names of a world's layers.
#[derive(Clone, Debug)]
pub struct Layers {
    names: Arc<[Option<String>; 32]>,
    permanent: LayerMask,
}

impl Default for Layers {
    fn default() -> Self {
        let names = std::array::from_fn(|index| (index == 0).then(|| "default".to_owned()));
        Self { names: Arc::new(names), permanent: Layer::DEFAULT.into() }
    }
}

impl Layers {
    /// Returns the layer with this name, creating it if needed. It lasts as long as the world.
    pub fn define(&mut self, name: &str) -> Result<Layer> {
        let layer = self.define_for_scene(name)?;
        self.permanent = self.permanent.with(layer);
        Ok(layer)
    }

    /// Like [`define`](Self::define), but the layer lasts only until
    /// [`forget_scene_layers`](Self::forget_scene_layers).
    pub fn define_for_scene(&mut self, name: &str) -> Result<Layer> {
        if let Some(layer) = self.find(name) {
            return Ok(layer);
        }
        let Some(free) = self.names.iter().position(Option::is_none) else {
            return Err(Error::new(format!("no room for layer `{name}`: the limit is 32, `default` included")));
        };
        Arc::make_mut(&mut self.names)[free] = Some(name.to_owned());
        Ok(Layer(free as u8))
    }

    /// Frees the layers that only scene files asked for.
    pub fn forget_scene_layers(&mut self) {
        for layer in LayerMask(!self.permanent.0).layers() {
            Arc::make_mut(&mut self.names)[layer.0 as usize] = None;
        }
    }

    pub(crate) fn find(&self, name: &str) -> Option<Layer> {
        self.iter().find(|(_, known)| *known == name).map(|(layer, _)| layer)
    }

    /// The layer with this name.
    pub fn get(&self, name: &str) -> Result<Layer> {
        self.find(name).ok_or_else(|| {
            let hint = suggest(name, self.iter().map(|(_, name)| name));
            Error::new(format!("layer `{name}` is not in the scene's `layers`{hint}"))
        })
    }

    /// The name of a layer that is defined.
    pub fn name(&self, layer: Layer) -> Option<&str> {
        self.names[layer.0 as usize].as_deref()
    }

    /// The defined layers and their names.
    pub fn iter(&self) -> impl Iterator<Item = (Layer, &str)> {
        LayerMask::ALL.layers().filter_map(|layer| Some((layer, self.name(layer)?)))
    }
}
