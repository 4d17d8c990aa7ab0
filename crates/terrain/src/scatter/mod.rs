//! Scatter: trees, rocks and grass that are placed on a terrain by rules.
//!
//! They are instances, not objects. Nothing is stored for them: a [`Placer`] computes their positions on demand, by
//! jittered grid sampling. The renderer fetches them in [`Plot`]s, which thin out with distance.

mod model;
mod nearby;
mod placer;
mod plots;

use glam::{DAffine3, Quat};
use orogen_core::{Handle, Reflect};
use orogen_scene::{Material, Mesh, Model};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use model::parts_of;
pub use nearby::Scattered;
pub(crate) use nearby::near;
pub use placer::{Instance, Placer, Sources};
pub use plots::{Plot, PlotTree};

use crate::layers::check_limits;
use crate::{Mask, Prop, TerrainLayer};

/// One kind of thing that is scattered over a terrain. The same terrain and rules always give the
/// same instances, and changing the ground in one place changes only those there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Scatter {
    /// A name for your own use, to identify what queries find.
    pub name: String,
    /// A generated model. Give this, `model` or `parts`.
    pub prop: Option<Prop>,
    /// A glTF, OBJ or FBX file, which is drawn in its rest pose. Its own levels of detail are used.
    pub model: Option<Handle<Model>>,
    /// The meshes of one instance, such as a trunk and leaves, standing on their origin. Up to 8.
    pub parts: Vec<ScatterPart>,
    /// Simpler versions of `parts`, the finest first. Up to 4.
    pub lods: Vec<ScatterLod>,
    /// Below this size in pixels an instance is drawn as an impostor, a flat image; 0 for never. Default: 80, or half
    /// the last of `lods`; but 0 if that has 16 triangles or fewer, or a part glows, is unlit or is metal.
    #[schemars(range(min = 0))]
    pub impostor_below: Option<f32>,
    /// The draw distance, in metres. Instances thin out from 60% of it. Default: where they are 1.5 pixels in size, or
    /// what suits the `prop`.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub distance: Option<f32>,
    /// Whether the instances cast shadows. Default: true, but for the `grass` and `flowers` props.
    pub cast_shadows: Option<bool>,

    /// Instances per square metre where all rules hold, up to 1,000. Default: 0.01.
    #[schemars(range(min = 0, max = 1000))]
    pub density: f32,
    /// The random seed, which decides where the instances stand. Default: its index in the terrain's list.
    pub seed: Option<u32>,
    /// The lowest height of an instance, in metres in the terrain's local space.
    pub min_height: Option<f32>,
    /// The greatest height of an instance, in metres in the terrain's local space.
    pub max_height: Option<f32>,
    /// Instances thin out over this many metres below `max_height`, as at a tree line. Default: 0.
    #[schemars(range(min = 0))]
    pub height_fade: f32,
    /// The gentlest slope under an instance, in degrees from level.
    #[schemars(range(min = 0, max = 90))]
    pub min_slope: Option<f32>,
    /// The steepest slope under an instance, in degrees from level.
    #[schemars(range(min = 0, max = 90))]
    pub max_slope: Option<f32>,
    /// Roughly the fraction of the ground that the instances cover, in patches of all sizes. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub patches: f32,
    /// The names of the layers that the instances stand on. The layers' share multiplies the density. Default: any.
    #[schemars(extend("x-names" = "terrain layer"))]
    pub layers: Vec<String>,
    /// Multiplies the density: a grey image, or a channel such as `splat.png#g`.
    pub mask: Option<Handle<Mask>>,
    /// The instances to leave out, by their X and Z in the terrain's local space, up to 10,000. Default: none.
    pub removed: Vec<[f32; 2]>,

    /// The smallest and the largest scale of an instance. Default: 0.7 and 1.3.
    pub scale: [f32; 2],
    /// How far instances tilt with the ground, from 0 for upright to 1 for perpendicular to it. Default: 0, or what
    /// suits the `prop`.
    #[schemars(range(min = 0, max = 1))]
    pub align: Option<f32>,
    /// How much the instances' colours differ, from 0 to 1. Default: 0, or what suits the `prop`.
    #[schemars(range(min = 0, max = 1))]
    pub variation: Option<f32>,
    /// How much instances take the colour of the layer that they stand on, from 0 to 1. Default: 0, or 0.6 for `grass`.
    #[schemars(range(min = 0, max = 1))]
    pub ground_color: Option<f32>,
    /// How far instances lean in the terrain's `wind`, as a fraction of their height for each metre a second. Default:
    /// 0, or what suits the `prop`.
    #[schemars(range(min = 0, max = 1))]
    pub sway: Option<f32>,
    /// The collider of an instance at a scale of 1, which bodies and queries hit. Default: none, or the `prop`'s trunk
    /// or bulk.
    pub collider: Option<Solid>,
    /// Set to `false` for no collider, not even the `prop`'s. Default: true.
    pub solid: bool,
}

/// A world global that lists the objects that low plants bend away from, each with its radius in metres. Physics fills
/// it with its characters.
#[derive(Default)]
pub struct Treads(pub Vec<(orogen_core::GameObject, f32)>);

/// One mesh of a scattered thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct ScatterPart {
    /// A name from `meshes`, or a built-in one.
    pub mesh: Handle<Mesh>,
    /// A name from `materials`, or a material file. Parts are not sorted, so use `mask` rather than
    /// `alpha` blending. Default: plain white.
    #[serde(default)]
    pub material: Option<Handle<Material>>,
}

impl ScatterPart {
    /// Creates a part from a mesh and a material, each given as a value or a handle.
    pub fn new(mesh: impl Into<Handle<Mesh>>, material: impl Into<Handle<Material>>) -> Self {
        Self { mesh: mesh.into(), material: Some(material.into()) }
    }
}

/// A coarser level of detail of a scattered thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct ScatterLod {
    /// This level is used where an instance's longest side is fewer pixels than this.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub below: f32,
    /// The meshes of this level, up to 8.
    pub parts: Vec<ScatterPart>,
}

/// The shape of a scattered thing's collider, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Solid {
    /// Upright, from the origin to `height`.
    Capsule {
        /// Half the capsule's width.
        radius: f32,
        /// The height, including the caps.
        height: f32,
    },
    /// Around the origin.
    Sphere {
        /// Half the sphere's width.
        radius: f32,
    },
    /// Standing on the origin.
    Box {
        /// The size along X, Y and Z.
        size: [f32; 3],
    },
}

impl Default for Scatter {
    fn default() -> Self {
        Self {
            name: String::new(),
            prop: None,
            model: None,
            parts: Vec::new(),
            lods: Vec::new(),
            impostor_below: None,
            distance: None,
            cast_shadows: None,
            density: 0.01,
            seed: None,
            min_height: None,
            max_height: None,
            height_fade: 0.0,
            min_slope: None,
            max_slope: None,
            patches: 1.0,
            layers: Vec::new(),
            mask: None,
            removed: Vec::new(),
            scale: [0.7, 1.3],
            align: None,
            variation: None,
            ground_color: None,
            sway: None,
            collider: None,
            solid: true,
        }
    }
}

impl Scatter {
    /// The most kinds of scatter on one terrain.
    pub const MAX: usize = 64;
    /// The most parts in each LOD.
    pub const MAX_PARTS: usize = 8;
    /// The most entries in `lods`.
    pub const MAX_LODS: usize = 4;

    /// Returns the effective seed, given the scatter's index in its terrain's list.
    pub fn seed_at(&self, index: usize) -> u32 {
        self.seed.unwrap_or(index as u32)
    }

    /// Scatters a generated model, with `density` instances per square metre.
    pub fn of_prop(prop: Prop, density: f32) -> Self {
        Self { prop: Some(prop), density, ..Self::default() }
    }

    /// Scatters a model from a file, with `density` instances per square metre.
    pub fn of_model(model: impl Into<Handle<Model>>, density: f32) -> Self {
        Self { model: Some(model.into()), density, ..Self::default() }
    }

    /// Scatters your own meshes, with `density` instances per square metre.
    pub fn of_parts(parts: impl IntoIterator<Item = ScatterPart>, density: f32) -> Self {
        Self { parts: parts.into_iter().collect(), density, ..Self::default() }
    }

    /// Restricts the scatter to the layers with these names.
    pub fn on<'a>(self, layers: impl IntoIterator<Item = &'a str>) -> Self {
        Self { layers: layers.into_iter().map(str::to_owned).collect(), ..self }
    }

    /// Returns a copy in which `prop` is replaced by the prop's parts, and unset fields have the prop's defaults.
    pub fn expanded(&self) -> Self {
        let Some(model) = self.prop.map(Prop::model) else {
            return Self { collider: self.collider.filter(|_| self.solid), ..self.clone() };
        };
        Self {
            prop: None,
            parts: model.parts.clone(),
            lods: model.lods.clone(),
            distance: self.distance.or(model.distance),
            cast_shadows: self.cast_shadows.or(model.cast_shadows),
            align: self.align.or(model.align),
            variation: self.variation.or(model.variation),
            ground_color: self.ground_color.or(model.ground_color),
            sway: self.sway.or(model.sway),
            collider: self.collider.or(model.collider).filter(|_| self.solid),
            ..self.clone()
        }
    }

    /// Returns the LODs, finest first, each with the size in pixels below which it is used.
    pub fn versions(&self) -> impl Iterator<Item = (f32, &[ScatterPart])> {
        [(f32::MAX, &self.parts[..])].into_iter().chain(self.lods.iter().map(|lod| (lod.below, &lod.parts[..])))
    }

    /// `width` is the terrain's longer side in metres.
    pub(crate) fn check(&self, layers: &[TerrainLayer], width: f64) -> Result<(), String> {
        let sizes = match self.collider {
            Some(Solid::Capsule { radius, height }) => [radius, height, 1.0],
            Some(Solid::Sphere { radius }) => [radius; 3],
            Some(Solid::Box { size }) => size,
            None => [1.0; 3],
        };
        let shares = [Some(self.patches), self.align, self.variation, self.ground_color, self.sway];
        let is_size = |size: &f32| (1e-6..=1e9).contains(size);
        let sources = [self.prop.is_some(), self.model.is_some(), !self.parts.is_empty()];
        let rules = [
            (sources.iter().filter(|is_given| **is_given).count() == 1, "give one of `prop`, `model` and `parts`"),
            (
                !self.parts.is_empty() || self.lods.is_empty(),
                "a `prop` or a `model` has its own `lods`; leave them out",
            ),
            (
                self.lods.len() <= Self::MAX_LODS && self.versions().all(|(_, parts)| parts.len() <= Self::MAX_PARTS),
                "it has more than 4 `lods`, or more than 8 `parts` in one",
            ),
            (
                self.versions().is_sorted_by(|a, b| a.0 > b.0 && b.0 > 0.0),
                "each of `lods` must have a smaller `below` than the one before it, and above 0",
            ),
            (self.removed.len() <= 10_000, "it has more than 10,000 points in `removed`; erase areas with a brush"),
            ((0.0..=1000.0).contains(&self.density), "`density` must be from 0 to 1,000"),
            (width * f64::from(self.density).sqrt() < 1e9, "`density` is too high for a terrain this wide"),
            (
                self.scale.iter().all(is_size) && self.scale.is_sorted(),
                "`scale` must be the smallest and then the largest, both above 0",
            ),
            (sizes.iter().chain(&self.distance).all(is_size), "`distance` and the `collider`'s sizes must be above 0"),
            (
                [self.height_fade, self.impostor_below.unwrap_or(0.0)].iter().all(|value| (0.0..=1e9).contains(value)),
                "`height_fade` and `impostor_below` must be finite and not negative",
            ),
            (
                shares.iter().flatten().all(|share| (0.0..=1.0).contains(share)),
                "`patches`, `align`, `variation`, `ground_color` and `sway` must be from 0 to 1",
            ),
        ];
        if let Some((_, message)) = rules.into_iter().find(|(holds, _)| !holds) {
            return Err(message.into());
        }
        let names = || layers.iter().map(|layer| layer.name.as_str());
        if let Some(name) = self.layers.iter().find(|name| names().all(|known| known != *name)) {
            return Err(format!("the terrain has no layer named `{name:.80}`{}", orogen_core::suggest(name, names())));
        }
        check_limits([self.min_height, self.max_height], [self.min_slope, self.max_slope])
    }
}

/// The rotation that a terrain with this matrix gives to what stands on it.
pub fn upright_turn(to_world: &DAffine3) -> Quat {
    let up = to_world.matrix3.y_axis.normalize();
    let right = to_world.matrix3.x_axis.reject_from_normalized(up).normalize();
    glam::DQuat::from_rotation_axes(right, up, right.cross(up)).as_quat()
}
