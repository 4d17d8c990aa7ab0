//! Post effects: users' shaders that process a camera's whole image.

use std::collections::BTreeMap;

use orogen_core::{Handle, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::material::check_inputs;
use crate::{Parameter, Shader, Texture, require};

/// A shader that processes a camera's image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct PostEffect {
    /// A WGSL file that defines `fn effect(uv: vec2f) -> vec3f`. Without one, the effect does nothing.
    pub shader: Option<Handle<Shader>>,
    /// Up to 16 values that the shader reads as `parameters.NAME`.
    pub parameters: BTreeMap<String, Parameter>,
    /// Up to 8 textures that the shader reads as `sample_NAME(uv)`.
    pub textures: BTreeMap<String, Handle<Texture>>,
    /// Whether the effect runs on linear light, before bloom and tone mapping, instead of on the finished colours.
    /// Default: false.
    pub before_tone_mapping: bool,
    /// Whether it runs. Default: true.
    pub enabled: bool,
}

impl Default for PostEffect {
    fn default() -> Self {
        let (shader, parameters, textures) = Default::default();
        Self { shader, parameters, textures, before_tone_mapping: false, enabled: true }
    }
}

impl PostEffect {
    /// The most effects on one camera.
    pub const MAX: usize = 16;
    /// The most textures of one effect.
    pub const MAX_TEXTURES: usize = 8;

    /// An effect that runs after tone mapping.
    pub fn new(shader: impl Into<Handle<Shader>>) -> Self {
        Self { shader: Some(shader.into()), ..Self::default() }
    }

    /// The same effect with a value for `parameters.NAME`.
    pub fn with_parameter(mut self, name: &str, value: impl Into<Parameter>) -> Self {
        self.parameters.insert(name.into(), value.into());
        self
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        require(self.textures.len() <= Self::MAX_TEXTURES, "it has more than 8 textures")?;
        check_inputs(&self.parameters, &self.textures)
    }
}
