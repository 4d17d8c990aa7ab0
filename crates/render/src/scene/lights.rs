//! The scene's lights. Point and spot lights, here called lamps, are rows of a GPU table.

use std::collections::{BTreeMap, BTreeSet};

use bytemuck::Zeroable;
use glam::{Vec3, Vec4};
use orogen_core::{Component, Error, ObjectRef, World};
use orogen_scene::{Falloff, Light, LightKind};

use super::RenderOrigin;
use crate::gpu::{Gpu, Ids, Recorder, Table, bits};

const NONE: u32 = u32::MAX;
const SUN: u32 = NONE - 1;

gpu_struct! {
    "EngineLamp" in crate::surface::whole_source();
    pub(crate) struct Lamp {
        pub position: Vec3,
        pub range: f32,
        pub color: Vec3,
        pub classic_falloff: u32,
        pub direction: Vec3,
        pub cos_outer: f32,
        pub cone_scale: f32,
        pub shadow_size: u32,
        pub shadow_tiles: [u32; 6],
    }
}

impl Lamp {
    fn new(light: &Light, position: Vec3, direction: Vec3) -> Self {
        let is_spot = light.kind == LightKind::Spot;
        let cos_outer = if is_spot { light.outer_angle.to_radians().cos() } else { -2.0 };
        // glTF's ramp. A point light's cone is wider than all directions.
        let cone_scale =
            if is_spot { (light.inner_angle.to_radians().cos() - cos_outer).max(1e-3).recip() } else { 1.0 };
        Self {
            position,
            range: light.range,
            color: light.color.to_vec3() * light.intensity,
            classic_falloff: (light.falloff == Falloff::Classic).into(),
            direction: if is_spot { direction } else { Vec3::NEG_Z },
            cos_outer,
            cone_scale,
            ..Self::zeroed()
        }
    }

    /// Packs the lamp as `EngineSeenLamp` in `lamp.wgsl`.
    #[inline]
    pub fn seen_from(&self, eye: Vec3, row: u32) -> [u32; 8] {
        let flags = bits([self.classic_falloff == 1, self.cos_outer >= -1.0, self.shadow_size > 0]);
        let reach = (self.position - eye).extend(self.range.powi(-2));
        let mut words: [u32; 8] = bytemuck::cast::<[Vec4; 2], _>([reach, self.color.extend(0.0)]);
        words[7] = row | flags << 29;
        words
    }

    /// The centre and radius of a sphere around the volume that the lamp lights, as in `lamp.wgsl`.
    #[inline]
    pub fn reach(&self) -> (Vec3, f32) {
        if self.cos_outer <= 0.5 {
            return (self.position, self.range);
        }
        let radius = self.range / (2.0 * self.cos_outer);
        (self.position + self.direction * radius, radius)
    }
}

/// A directional light.
#[derive(Clone, Copy)]
pub(crate) struct Sun {
    pub to_light: Vec3,
    /// Lux in each channel.
    pub color: Vec3,
    pub casts_shadows: bool,
    pub shadow_distance: Option<f32>,
    pub shadow_resolution: Option<u32>,
}

pub(crate) struct Lights {
    /// A row that is not in use has a range of 0.
    pub lamps: Table<Lamp>,
    /// The rows of the lamps that cast shadows.
    pub shadowed: BTreeSet<u32>,
    /// By object slot.
    suns: BTreeMap<u32, Sun>,
    /// For each object slot: its lamp's row, `SUN` or `NONE`.
    rows: Vec<u32>,
    ids: Ids,
}

impl Lights {
    pub fn new(gpu: &Gpu) -> Self {
        let (shadowed, suns, rows, ids) = Default::default();
        Self { lamps: Table::new(gpu, "point and spot lights"), shadowed, suns, rows, ids }
    }

    /// The illuminance of the brightest sun's strongest channel, in lux.
    pub fn brightest_sun(&self) -> f32 {
        self.suns.values().map(|sun| sun.color.max_element()).fold(0.0, f32::max)
    }

    pub fn lamp_count(&self) -> usize {
        self.ids.in_use()
    }

    pub fn any_lamp_has_shadows(&self) -> bool {
        !self.shadowed.is_empty()
    }

    /// Brightest first.
    pub fn suns(&self) -> Vec<Sun> {
        let mut suns: Vec<_> = self.suns.values().copied().collect();
        suns.sort_by(|a, b| b.color.element_sum().total_cmp(&a.color.element_sum()));
        suns
    }

    #[inline]
    pub fn has(&self, slot: u32) -> bool {
        self.rows.get(slot as usize).is_some_and(|&row| row != NONE)
    }

    /// The fast path for a lamp that only moved. Returns whether the object is a lamp.
    #[inline]
    fn follow(&mut self, origin: &RenderOrigin, object: ObjectRef) -> bool {
        let Some(&row) = self.rows.get(object.id().slot()).filter(|row| **row < SUN) else { return false };
        let lamp = self.lamps[row as usize];
        let direction = if lamp.cos_outer >= -1.0 { object.forward() } else { lamp.direction };
        self.lamps.set(row, Lamp { position: origin.point(object.precise_position()), direction, ..lamp });
        true
    }

    /// Fetches every lamp's position, after the origin has moved.
    pub fn follow_all(&mut self, world: &World, origin: &RenderOrigin) {
        for object in world.each::<Light>().filter_map(|(id, _)| world.object(id)) {
            self.follow(origin, object);
        }
    }

    #[inline]
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        origin: &RenderOrigin,
        slot: u32,
        object: Option<ObjectRef>,
        only_moved: bool,
    ) {
        let row = self.rows.get(slot as usize).copied().filter(|&row| row < SUN);
        if only_moved && (!self.has(slot) || object.is_some_and(|object| self.follow(origin, object))) {
            return;
        }
        let light =
            object.as_ref().and_then(|object| Some((object, object.get::<Light>()?))).filter(|(object, light)| {
                let report =
                    |message| recorder.report(&Error::new(format!("the light of {}: {message}", object.describe())));
                light.check().map_err(report).is_ok()
            });

        match light.filter(|(_, light)| light.kind == LightKind::Directional) {
            Some((object, light)) => {
                let (to_light, color) = (-object.forward(), light.color.to_vec3() * light.intensity);
                self.suns.insert(
                    slot,
                    Sun {
                        to_light,
                        color,
                        casts_shadows: light.casts_shadows(),
                        shadow_distance: light.shadow_distance,
                        shadow_resolution: light.shadow_resolution,
                    },
                )
            }
            None => self.suns.remove(&slot),
        };
        if light.is_some() || self.has(slot) {
            self.rows.resize(self.rows.len().max(slot as usize + 1), NONE);
            self.rows[slot as usize] = if light.is_some() { SUN } else { NONE };
        }
        match (light.filter(|(_, light)| light.kind != LightKind::Directional), row) {
            (Some((object, light)), _) => {
                let row = row.unwrap_or_else(|| self.ids.take());
                self.rows[slot as usize] = row;
                self.lamps.update(row, Lamp::new(light, origin.point(object.precise_position()), object.forward()));
                if light.casts_shadows() {
                    self.shadowed.insert(row);
                } else {
                    self.shadowed.remove(&row);
                }
            }
            (None, Some(row)) => {
                self.lamps.set(row, Lamp::zeroed());
                self.shadowed.remove(&row);
                self.ids.give_back(row);
            }
            (None, None) => {}
        }
    }
}
