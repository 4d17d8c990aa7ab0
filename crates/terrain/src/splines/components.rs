//! The components that shape the ground, or put things along a spline.

use glam::{Vec2, Vec3};
use orogen_core::{Component, Handle, Reflect};
use orogen_scene::prefab::Prefab;
use orogen_scene::{Color, Material, Mesh, Model, require};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

fn check_banks(bank_angle: f32, clearance: f32) -> Result<(), String> {
    require((5.0..=85.0).contains(&bank_angle), "`bank_angle` must be from 5 to 85 degrees")?;
    require((0.0..=50.0).contains(&clearance), "`clearance` must be from 0 to 50 metres")
}

/// A road along its object's `spline`, which gives its height. It cuts and fills the terrain, and clears the scatter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Road {
    /// The width, in metres. Default: 5.
    #[schemars(range(min = 0.1, max = 200))]
    pub width: f32,
    /// The slope of its cuttings and embankments, in degrees from level. Default: 38.
    #[schemars(range(min = 5, max = 85))]
    pub bank_angle: f32,
    /// Metres beside the road that are also cleared of trees and rocks. Default: 2.
    #[schemars(range(min = 0, max = 50))]
    pub clearance: f32,
    /// The terrain's layer to paint it with, or an empty name for none. Default: `road`, which is gravel unless the
    /// terrain has its own.
    #[schemars(extend("x-names" = "terrain layer"))]
    pub layer: String,
    /// A material to pave the road with. The texture spans the road's width, and repeats at the same scale along it.
    pub material: Option<Handle<Material>>,
}

impl Default for Road {
    fn default() -> Self {
        Self { width: 5.0, bank_angle: 38.0, clearance: 2.0, layer: Self::LAYER.into(), material: None }
    }
}

impl Road {
    pub(crate) const LAYER: &str = "road";

    /// A gravel road that is `width` metres wide.
    pub fn new(width: f32) -> Self {
        Self { width, ..Self::default() }
    }
}

impl Component for Road {
    fn check(&self) -> Result<(), String> {
        require((0.1..=200.0).contains(&self.width), "`width` must be from 0.1 to 200 metres")?;
        check_banks(self.bank_angle, self.clearance)
    }
}

/// A river along its object's `spline`, which gives the height of its water. It carves its bed, and flows from the
/// higher end to the lower.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct River {
    /// The width, in metres. Default: 8.
    #[schemars(range(min = 0.1, max = 1000))]
    pub width: f32,
    /// The depth in the middle, in metres. Default: 1.2.
    #[schemars(range(min = 0.05, max = 100))]
    pub depth: f32,
    /// The speed in metres a second where the river is nearly level. It is faster where it falls. Default: 1.
    #[schemars(range(min = 0, max = 20))]
    pub speed: f32,
    /// The water's colour where it is too deep to see the bed. Default: a dark blue-green.
    pub color: Color,
    /// The metres of water that let 1/e of the light through. Default: 2.5.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub clarity: f32,
    /// The slope of its banks, in degrees from level. Default: 32.
    #[schemars(range(min = 5, max = 85))]
    pub bank_angle: f32,
    /// Metres beside the river that are also cleared of trees and rocks. Default: 1.
    #[schemars(range(min = 0, max = 50))]
    pub clearance: f32,
    /// The terrain's layer to paint its bed with, or an empty name for none. Default: `riverbed`, which is pebbles
    /// unless the terrain has its own.
    #[schemars(extend("x-names" = "terrain layer"))]
    pub layer: String,
}

impl Default for River {
    fn default() -> Self {
        let (color, layer) = (Color::rgb(0.012, 0.05, 0.055), Self::LAYER.into());
        Self { width: 8.0, depth: 1.2, speed: 1.0, color, clarity: 2.5, bank_angle: 32.0, clearance: 1.0, layer }
    }
}

impl River {
    pub(crate) const LAYER: &str = "riverbed";

    /// A river that is `width` metres wide.
    pub fn new(width: f32) -> Self {
        Self { width, ..Self::default() }
    }
}

impl Component for River {
    fn check(&self) -> Result<(), String> {
        require((0.1..=1000.0).contains(&self.width), "`width` must be from 0.1 to 1,000 metres")?;
        require((0.05..=100.0).contains(&self.depth), "`depth` must be from 0.05 to 100 metres")?;
        require((0.0..=20.0).contains(&self.speed), "`speed` must be from 0 to 20 metres a second")?;
        require((1e-4..=1e9).contains(&self.clarity), "`clarity` must be from 0.0001 to 1e9 metres")?;
        check_banks(self.bank_angle, self.clearance)
    }
}

/// Levels the terrain at its object's height, and clears the scatter, as under a building.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Foundation {
    /// Metres along X and Z, centred on its object. It follows the object's scale and its turn about Y. Default: 10 by
    /// 10.
    #[schemars(with = "[f32; 2]")]
    pub size: Vec2,
    /// Metres from its object's origin up to the ground, before the object's scale. Default: 0.
    pub height: f32,
    /// The slope of the banks around it, in degrees from level. Default: 30.
    #[schemars(range(min = 5, max = 85))]
    pub bank_angle: f32,
    /// Metres around the foundation that are also cleared of trees and rocks. Default: 3.
    #[schemars(range(min = 0, max = 50))]
    pub clearance: f32,
    /// The terrain's layer to paint it with. Default: none.
    #[schemars(extend("x-names" = "terrain layer"))]
    pub layer: String,
}

impl Default for Foundation {
    fn default() -> Self {
        Self { size: Vec2::splat(10.0), height: 0.0, bank_angle: 30.0, clearance: 3.0, layer: String::new() }
    }
}

impl Foundation {
    /// The longest side, in metres in world space.
    pub(super) const WIDEST: f32 = 5000.0;

    /// A foundation of `size` metres along X and Z.
    pub fn new(size: impl Into<Vec2>) -> Self {
        Self { size: size.into(), ..Self::default() }
    }
}

impl Component for Foundation {
    fn check(&self) -> Result<(), String> {
        require(
            self.size.to_array().iter().all(|side| (1e-3..=Self::WIDEST).contains(side)),
            "`size` must be from 0.001 to 5,000 metres",
        )?;
        require(self.height.abs() <= 1e6, "`height` must be within ±1,000,000 metres")?;
        check_banks(self.bank_angle, self.clearance)
    }
}

/// Puts copies of something along its object's `spline`, such as a fence, a wall or a row of lamps. Each copy's −Z
/// points along the curve. The copies are children of the object, and are rebuilt when the curve changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Repeater {
    /// A scene file. Give this, `model` or `mesh`.
    pub prefab: Option<Handle<Prefab>>,
    /// A glTF, OBJ or FBX file.
    pub model: Option<Handle<Model>>,
    /// A name from `meshes`, or a built-in one.
    pub mesh: Option<Handle<Mesh>>,
    /// The material of the `mesh`.
    pub material: Option<Handle<Material>>,
    /// Roughly the metres from one copy to the next. The copies are spread evenly from end to end. Default: 4.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub spacing: f32,
    /// Whether each copy spans the gap to the next, like a fence panel. It should be `spacing` long and centred on its
    /// origin, and is stretched and tilted to fit. Default: false.
    pub joined: bool,
    /// Metres to the right of the curve, and above the ground. Default: 0.
    #[schemars(with = "[f32; 2]")]
    pub offset: Vec2,
    /// Degrees by which each copy is turned about Y. Default: 0.
    pub turn: f32,
    /// The scale of each copy. Default: 1.
    #[schemars(with = "[f32; 3]")]
    pub scale: Vec3,
    /// Whether the copies stand on the terrain, where there is any. Otherwise they are at the curve's height. Default:
    /// true.
    pub on_ground: bool,
}

impl Default for Repeater {
    fn default() -> Self {
        let (prefab, model, mesh, material) = Default::default();
        Self {
            prefab,
            model,
            mesh,
            material,
            spacing: 4.0,
            joined: false,
            offset: Vec2::ZERO,
            turn: 0.0,
            scale: Vec3::ONE,
            on_ground: true,
        }
    }
}

impl Repeater {
    /// The most objects that one repeater may create.
    pub const MAX_OBJECTS: usize = 200_000;
}

impl Component for Repeater {
    fn check(&self) -> Result<(), String> {
        let given = [self.prefab.is_some(), self.model.is_some(), self.mesh.is_some()];
        require(
            given.iter().filter(|is_given| **is_given).count() <= 1,
            "give only one of `prefab`, `model` and `mesh`",
        )?;
        require((0.01..=1e6).contains(&self.spacing), "`spacing` must be from 0.01 to 1,000,000 metres")?;
        let numbers = [self.offset.x, self.offset.y, self.turn].into_iter().chain(self.scale.to_array());
        require(
            numbers.into_iter().all(|number| number.abs() <= 1e6),
            "`offset`, `turn` and `scale` must be within ±1,000,000",
        )
    }
}
