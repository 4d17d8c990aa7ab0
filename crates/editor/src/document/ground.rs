//! Terrain brushes.

use glam::{DVec3, Quat, Vec2, Vec3, Vec3Swizzles};
use orogen::{BrushFalloff, BrushShape, GameObject, Ground, Handle, Mask, Paint, Result, Sculpt, Stroke, World};
use serde_json::Value;

use super::Document;
use super::fields::existing;

/// What a [`Brush`] does.
#[derive(Clone, Debug, PartialEq)]
pub enum BrushAction {
    /// Raises the ground; inverted, it lowers it.
    Raise,
    /// Evens out bumps.
    Smooth,
    /// Levels the ground at this height.
    Flatten(f32),
    /// Makes an even slope between two world positions, regardless of where the brush is.
    Ramp([Vec3; 2]),
    /// Adds bumps; inverted, it subtracts the same bumps.
    Noise,
    /// Cuts gullies, and lets steep ground slide.
    Erode,
    /// Paints the layer of this name; inverted, it erases all paint.
    Paint(String),
    /// Cuts holes; inverted, it fills them.
    Holes,
    /// Paints the terrain's `scatter` entry with this index; inverted, it erases that entry's instances.
    Scatter(usize),
    /// Erases every tree, bush and rock of the scatter, and leaves the low plants.
    Clear,
    /// Places objects on the ground; inverted, it deletes the objects it placed.
    Objects(PaintedObjects),
}

/// The objects that a brush paints. They are grouped under a parent that is named after them.
#[derive(Clone, Debug, PartialEq)]
pub struct PaintedObjects {
    /// The name of each object.
    pub name: String,
    /// Each object's components, as written in a scene file.
    pub components: Value,
    /// The minimum distance between two objects, in metres.
    pub spacing: f32,
    /// Whether the objects tilt to match the slope.
    pub follows_slope: bool,
}

/// A round brush for terrains.
#[derive(Clone, Debug, PartialEq)]
pub struct Brush {
    /// What the brush does.
    pub action: BrushAction,
    /// The radius, in metres.
    pub radius: f32,
    /// The strength, from 0 to 1.
    pub strength: f32,
    /// Whether the action is inverted.
    pub is_inverted: bool,
    /// How the strength fades towards the rim.
    pub falloff: BrushFalloff,
    /// An image that multiplies the strength.
    pub stamp: Option<Handle<Mask>>,
    /// The rotation of the stamp, in degrees.
    pub angle: f32,
}

impl Default for Brush {
    fn default() -> Self {
        let (action, falloff) = (BrushAction::Raise, BrushFalloff::Smooth);
        Self { action, radius: 15.0, strength: 0.5, is_inverted: false, falloff, stamp: None, angle: 0.0 }
    }
}

impl Document {
    /// Applies a brush at a world X and Z for `seconds`. Use [`hold`](Self::hold) to merge many such dabs into one
    /// stroke.
    pub fn apply_brush(&mut self, brush: &Brush, center: Vec2, seconds: f32) -> Result {
        /// At full strength, the ground moves 1 − e^−RATE of the way to its target in one second.
        const RATE: f32 = 14.0;

        if self.has_backdrop() {
            return Err(orogen::Error::new("the ground belongs to the scene; go back there to brush it"));
        }
        let Brush { ref action, radius, strength, is_inverted, falloff, ref stamp, angle } = *brush;
        let (share, shape) =
            (1.0 - (-RATE * strength * seconds).exp(), BrushShape { radius, falloff, stamp: stamp.clone(), angle });
        let metres = radius * strength * seconds * if is_inverted { -1.0 } else { 1.0 };
        let label = match action {
            BrushAction::Paint(_) => "Paint",
            BrushAction::Holes => "Cut holes",
            BrushAction::Scatter(_) => "Paint scatter",
            BrushAction::Clear => "Clear the ground",
            BrushAction::Objects(objects) => return self.paint_objects(objects, brush, center, share),
            _ => "Sculpt",
        };
        let dabs =
            if let BrushAction::Ramp(ends) = action { Stroke::dabs(*ends, radius).collect() } else { vec![center] };
        let sparse = if *action == BrushAction::Clear { self.sparse_kinds() } else { Vec::new() };
        let dab = |world: &mut World, center: Vec2, shape: BrushShape| match (action, is_inverted) {
            (BrushAction::Raise, _) => world.sculpt(center, shape, Stroke::Raise(metres)),
            // Smooth several times, because one pass reaches only a sample's neighbours.
            (BrushAction::Smooth, _) => {
                (0..4).try_for_each(|_| world.sculpt(center, shape.clone(), Stroke::Smooth((4.0 * share).min(1.0))))
            }
            (&BrushAction::Flatten(height), _) => {
                world.sculpt(center, shape, Stroke::Flatten { height, strength: share })
            }
            (&BrushAction::Ramp(ends), _) => world.sculpt(center, shape, Stroke::Ramp { ends, strength: 1.0 }),
            (BrushAction::Noise, _) => {
                world.sculpt(center, shape, Stroke::Noise { metres: 0.4 * metres, size: radius / 2.0 })
            }
            (BrushAction::Erode, _) => world.sculpt(center, shape, Stroke::Erode((4.0 * share).min(1.0))),
            (BrushAction::Paint(layer), false) => world.paint(center, shape, layer, share),
            (BrushAction::Paint(_), true) => world.erase_paint(center, shape, share),
            (BrushAction::Holes, false) => world.cut_hole(center, shape),
            (BrushAction::Holes, true) => world.fill_hole(center, shape),
            (&BrushAction::Scatter(kind), false) => world.paint_scatter(center, shape, kind, share),
            (&BrushAction::Scatter(kind), true) => world.erase_scatter(center, shape, kind, share),
            (BrushAction::Clear, _) => sparse
                .iter()
                .try_for_each(|&kind| world.erase_scatter(center, shape.clone(), kind, (4.0 * share).min(1.0))),
            (BrushAction::Objects(_), _) => Ok(()),
        };
        self.step(label, |Self { game, history, .. }| {
            dabs.into_iter().try_for_each(|center| {
                let open = history.as_mut().and_then(|history| history.open.as_mut());
                open.into_iter().for_each(|open| open.ground.cover(&game.world, center, radius));
                dab(&mut game.world, center, shape.clone())
            })
        })
    }

    /// `share` is the fraction of the area under the brush to try to fill.
    fn paint_objects(&mut self, painted: &PaintedObjects, brush: &Brush, center: Vec2, share: f32) -> Result {
        const MOST_TRIES: f32 = 64.0;

        let (name, spacing, world) = (format!("painted {}", painted.name), painted.spacing.max(0.05), self.world());
        let mut group = world.find_all(&name).find(|it| world.object(*it).is_some_and(|it| it.parent().is_none()));
        let members = group.and_then(|group| world.object(group));
        let members = members.iter().flat_map(|group| group.children());
        let members = members.filter_map(|it| Some((it, world.object(it)?.position().xz())));
        let mut near: Vec<(GameObject, Vec2)> =
            members.filter(|(_, at)| at.distance(center) < brush.radius + spacing).collect();
        let mut random = fastrand::Rng::with_seed(
            u64::from(center.x.to_bits()) << 32 ^ u64::from(center.y.to_bits()) ^ self.revision,
        );
        self.step("Paint objects", |document| {
            if brush.is_inverted {
                let under = near.iter().filter(|(_, at)| at.distance(center) < brush.radius);
                under.for_each(|(object, _)| document.game.world.destroy(*object));
                return Ok(());
            }
            for _ in 0..(4.0 * share * (brush.radius / spacing).powi(2)).ceil().min(MOST_TRIES) as u32 {
                let off = random.f32().sqrt();
                let at = center + Vec2::from_angle(random.f32() * std::f32::consts::TAU) * off * brush.radius;
                let has_room = random.f64() < brush.falloff.at(off.into())
                    && near.iter().all(|(_, it)| it.distance(at) >= spacing);
                let Some(ground) = document.world().ground_at(at.x, at.y).filter(|_| has_room) else { continue };
                let parent = group.map_or_else(|| document.spawn(&name, DVec3::ZERO, &Value::Null), Ok)?;
                let id = document.stand(&painted.name, ground.point.into(), &painted.components)?;
                let lean =
                    Quat::from_rotation_arc(Vec3::Y, if painted.follows_slope { ground.normal } else { Vec3::Y });
                let mut object = existing(&mut document.game.world, id)?.scaled([random.u8(16..=24) as f32 / 20.0; 3]);
                object.set_rotation(lean * Quat::from_rotation_y(f32::from(random.u16(..360)).to_radians()));
                object.set_parent(parent)?;
                group = Some(parent);
                near.push((id, at));
            }
            Ok(())
        })
    }
}
