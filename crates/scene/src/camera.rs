//! Cameras and their image settings.

use orogen_core::{Component, Handle, LayerMask, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Image, PostEffect, Rect, Texture, require};

/// Draws the world as seen along its object's −Z. The object's scale is ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Camera {
    /// The vertical field of view in degrees, below 180. Default: 60.
    #[schemars(extend("exclusiveMinimum" = 0), range(max = 179.9))]
    #[schemars(extend("x-when" = {"orthographic": false}))]
    pub fov: f32,
    /// The height of the view in metres, which makes it orthographic. Default: none.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub orthographic: Option<f32>,
    /// Nothing nearer than this many metres is drawn. Default: 0.1.
    pub near: f32,
    /// Nothing farther than this many metres is drawn. Default: no limit.
    pub far: Option<f32>,
    /// The layers that it draws. Default: all.
    pub layers: LayerMask,
    /// The part of the render target that the camera fills. Default: all of it.
    pub viewport: Rect,
    /// Cameras draw in rising order, and in hierarchy order where that is equal. Default: 0.
    pub order: i32,
    /// Draws no background, so what earlier cameras drew shows through. Default: false.
    pub overlay: bool,
    /// A texture with a `size` to draw into, in place of the window. Default: none.
    pub target: Option<Handle<Texture>>,
    /// Multiplies all light before tone mapping. Default: 1.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub exposure: f32,
    /// Whether the exposure adapts to the image's brightness, as an eye does. `exposure` multiplies the result.
    /// Default: true under the sky, and false for a colour or a panorama.
    pub auto_exposure: Option<bool>,
    /// How light is fitted to the screen's range. Default: `natural`.
    pub tone_mapping: ToneMapping,
    /// Colour grading. Default: no change.
    pub grading: Grading,
    /// Blurs what is out of focus. Default: none.
    pub depth_of_field: Option<DepthOfField>,
    /// The fraction of a frame over which motion is blurred; 0 is off. It needs `taa`. Default: 0.
    #[schemars(range(min = 0, max = 1))]
    pub motion_blur: f32,
    /// Whether the sun's shadows soften with the distance from what casts them, and small things get contact shadows.
    /// It needs `taa`. Default: true.
    pub soft_shadows: bool,
    /// How much of the light that is brighter than white spreads as a glow; 0 is off. Default: 0.15.
    #[schemars(range(min = 0, max = 1))]
    pub bloom: f32,
    /// How strongly creases are shaded from ambient and sky light; 0 is off. Default: 1.
    #[schemars(range(min = 0, max = 4))]
    pub ambient_occlusion: f32,
    /// How far apart, in metres, surfaces can be and still occlude each other. Default: 1.
    #[schemars(extend("exclusiveMinimum" = 0))]
    #[schemars(extend("x-when" = {"ambient_occlusion": true}))]
    pub ambient_occlusion_radius: f32,
    /// How edges and lines are smoothed. Default: `taa`.
    pub antialiasing: Antialiasing,
    /// The fraction of the viewport's width and height at which the scene is drawn, from 0.5 to 1. With `taa` the image
    /// regains detail over several frames. Otherwise it is stretched. Default: 1.
    #[schemars(range(min = 0.5, max = 1))]
    pub render_scale: f32,
    /// Up to 16 shaders that are applied to the camera's image, in order. Default: none.
    pub post_effects: Vec<PostEffect>,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            fov: 60.0,
            orthographic: None,
            near: 0.1,
            far: None,
            layers: LayerMask::ALL,
            viewport: Rect::FULL,
            order: 0,
            overlay: false,
            target: None,
            exposure: 1.0,
            auto_exposure: None,
            tone_mapping: ToneMapping::Natural,
            grading: Grading::default(),
            depth_of_field: None,
            motion_blur: 0.0,
            soft_shadows: true,
            bloom: 0.15,
            ambient_occlusion: 1.0,
            ambient_occlusion_radius: 1.0,
            antialiasing: Antialiasing::Taa,
            render_scale: 1.0,
            post_effects: Vec::new(),
        }
    }
}

impl Camera {
    /// A perspective camera with this vertical field of view in degrees.
    pub fn perspective(fov: f32) -> Self {
        Self { fov, ..Self::default() }
    }

    /// An orthographic camera whose view is this many metres high.
    pub fn orthographic(height: f32) -> Self {
        Self { orthographic: Some(height), ..Self::default() }
    }
}

impl Component for Camera {
    fn check(&self) -> Result<(), String> {
        let positive = |value: f32| value.is_finite() && value > 0.0;
        require(self.fov > 0.0 && self.fov < 180.0, "`fov` must be between 0 and 180 degrees")?;
        require(self.orthographic.is_none_or(positive), "`orthographic` must be more than 0")?;
        require(positive(self.exposure), "`exposure` must be more than 0")?;
        let near_is_sound = if self.orthographic.is_some() { self.near.is_finite() } else { positive(self.near) };
        require(near_is_sound, "`near` must be more than 0 in perspective")?;
        require(self.far.is_none_or(|far| positive(far - self.near)), "`far` must be more than `near`")?;
        require((0.5..=1.0).contains(&self.render_scale), "`render_scale` must be from 0.5 to 1")?;
        require((0.0..=1.0).contains(&self.motion_blur), "`motion_blur` must be from 0 to 1")?;
        let is_sharp = |it: DepthOfField| positive(it.distance) && (0.0..=0.1).contains(&it.blur);
        require(
            self.depth_of_field.is_none_or(is_sharp),
            "`depth_of_field` needs a `distance` above 0, and a `blur` from 0 to 0.1",
        )?;
        self.grading.check()?;
        require(self.post_effects.len() <= PostEffect::MAX, "it has more than 16 `post_effects`")?;
        for (index, effect) in self.post_effects.iter().enumerate() {
            effect.check().map_err(|message| format!("`post_effects[{index}]`: {message}"))?;
        }
        self.viewport.check("viewport")
    }
}

/// Colour grading. The numeric settings apply to linear light, and the lookup table applies after tone mapping.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Grading {
    /// Multiplies each colour's distance from middle grey, in stops. Default: 1.
    #[schemars(range(min = 0.1, max = 4))]
    pub contrast: f32,
    /// Multiplies the saturation; 0 gives greyscale. Default: 1.
    #[schemars(range(min = 0, max = 4))]
    pub saturation: f32,
    /// White balance, from −1 for cool to 1 for warm. Default: 0.
    #[schemars(range(min = -1, max = 1))]
    pub temperature: f32,
    /// White balance, from −1 for green to 1 for magenta. Default: 0.
    #[schemars(range(min = -1, max = 1))]
    pub tint: f32,
    /// A lookup table for sRGB colours: a `.cube` file, or an image of N slices of N × N pixels in a row. Default: none.
    pub lut: Option<Handle<Image>>,
}

impl Default for Grading {
    fn default() -> Self {
        Self { contrast: 1.0, saturation: 1.0, temperature: 0.0, tint: 0.0, lut: None }
    }
}

impl Grading {
    fn check(&self) -> Result<(), String> {
        require((0.1..=4.0).contains(&self.contrast), "`grading.contrast` must be from 0.1 to 4")?;
        require((0.0..=4.0).contains(&self.saturation), "`grading.saturation` must be from 0 to 4")?;
        let is_balanced = [self.temperature, self.tint].iter().all(|it| it.abs() <= 1.0);
        require(is_balanced, "`grading.temperature` and `grading.tint` must be from -1 to 1")?;
        let is_strip = |image: &Image| image.height > 1 && image.height.checked_pow(2) == Some(image.width);
        require(
            self.lut.as_ref().is_none_or(|lut| is_strip(&lut.get())),
            "`grading.lut` must be a .cube file, or an image of N slices of N × N pixels in a row, such as 1024 × 32",
        )
    }
}

/// A lens that is sharp at one distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct DepthOfField {
    /// The focus distance in metres. Default: 5.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub distance: f32,
    /// The width of a very distant point's blur, as a fraction of the image's height. Default: 0.01.
    #[schemars(range(min = 0, max = 0.1))]
    pub blur: f32,
}

impl Default for DepthOfField {
    fn default() -> Self {
        Self { distance: 5.0, blur: 0.01 }
    }
}

/// How a camera smooths edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Antialiasing {
    /// No antialiasing.
    None,
    /// Fast approximate antialiasing: a cheap filter over the finished image.
    Fxaa,
    /// Multisampling with four samples a pixel. Every surface then uses forward shading, which is slower.
    Msaa,
    /// Temporal antialiasing: each frame samples another point in the pixel, and the frames are averaged.
    Taa,
}

/// How light is fitted to the screen's range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum ToneMapping {
    /// Each channel is cut off at 1.
    None,
    /// Shadows and middle tones stay as they are. Highlights roll off slowly, keep their hue, and fade to white.
    Natural,
    /// Khronos PBR Neutral: true base colours, with only the highlights compressed.
    Neutral,
    /// AgX: filmic, with bright colours fading to white.
    Agx,
}
