//! Turns a world's spline components into curves, and into each terrain's earthworks.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use orogen_core::{Component, Error, GameObject, World};

use super::course::{Course, Lake};
use super::curve::check_length;
use super::earthworks::{Earthworks, FREEBOARD, Piece, Shape, Stretch};
use super::pools::Pool;
use super::{Curve, Foundation, Repeater, River, Road, Spline};
use crate::component::active_terrains;
use crate::ground::sculpted_height;
use crate::paged::GroundKey;
use crate::rect::{extent_of, overlap};
use crate::{Revision, Terrain, Water};

/// The most pieces in a [`Stretch`].
const STRETCH: usize = 16;

/// An active object with a spline.
#[derive(Clone, PartialEq)]
pub(super) struct Line {
    pub id: GameObject,
    pub matrix: DAffine3,
    spline: Spline,
    /// The result of [`sculpting_under`] for the spline.
    sculpting: Vec<f32>,
    pub road: Option<Road>,
    pub river: Option<River>,
    pub repeat: Option<Repeater>,
}

/// All that a [`Plan`] depends on.
#[derive(Default)]
pub(super) struct Inputs {
    lines: Vec<Line>,
    foundations: Vec<(GameObject, DAffine3, Foundation)>,
    terrains: Vec<(GameObject, DAffine3, GroundKey)>,
    edits: Vec<Option<Revision>>,
    lakes: Vec<Lake>,
    pools: Vec<Pool>,
    strays: Vec<(GameObject, &'static str)>,
}

/// The components that need a spline and have none.
pub(super) fn strays(world: &World) -> impl Iterator<Item = (GameObject, &'static str)> {
    let roads = world.each::<Road>().map(|(id, _)| (id, "road"));
    let rivers = world.each::<River>().map(|(id, _)| (id, "river"));
    let repeaters = world.each::<Repeater>().map(|(id, _)| (id, "repeater"));
    roads.chain(rivers).chain(repeaters).filter(|(id, _)| world.get::<Spline>(*id).is_none())
}

/// Returns the active waters. If `are_needed` is false, it returns nothing and does no work.
fn waters(world: &World, are_needed: bool) -> impl Iterator<Item = (GameObject, DAffine3, &Water)> {
    are_needed.then(|| active(world)).into_iter().flatten()
}

fn active<T: Component>(world: &World) -> impl Iterator<Item = (GameObject, DAffine3, &T)> {
    world.each::<T>().filter_map(|(id, component)| {
        let matrix = world.object(id).filter(|object| object.is_active())?.precise_matrix();
        matrix.inverse().is_finite().then_some((id, matrix, component))
    })
}

fn terrains(world: &World) -> impl Iterator<Item = (GameObject, DAffine3, GroundKey)> {
    active_terrains(world).map(|(id, terrain, matrix)| (id, matrix, terrain.ground_key()))
}

fn edits(world: &World) -> impl Iterator<Item = Option<Revision>> {
    active_terrains(world).map(|(_, terrain, _)| terrain.edits.as_ref().map(|edits| edits.get().revision()))
}

/// Returns the metres by which each terrain's stored edits raise each point of a spline that lies on the ground.
fn sculpting_under(world: &World, spline: &Spline, matrix: DAffine3) -> Vec<f32> {
    let under = |(_, terrain, to_world): (_, &Terrain, DAffine3)| {
        let (surface, to_local) = (terrain.surface(), to_world.inverse() * matrix);
        spline.points.iter().map(move |point| surface.sculpting_at(to_local.transform_point3(point.as_dvec3()).xz()))
    };
    active_terrains(world).filter(|_| spline.on_ground).flat_map(under).collect()
}

fn lakes(world: &World) -> impl Iterator<Item = Lake> {
    let has_rivers = world.find_with::<River>().is_some();
    let everywhere = |level: f64| Lake { to_local: DAffine3::IDENTITY, half_size: DVec2::INFINITY, level };
    let waters = waters(world, has_rivers).map(move |(_, matrix, water)| match water.size {
        Some(size) => {
            Lake { to_local: matrix.inverse(), half_size: size.as_dvec2() / 2.0, level: matrix.translation.y }
        }
        None => everywhere(matrix.translation.y),
    });
    let seas = active_terrains(world)
        .filter(move |_| has_rivers)
        .filter_map(|(_, terrain, matrix)| Some((terrain.sea_level()?, matrix)));
    waters.chain(seas.map(move |(level, matrix)| everywhere(matrix.transform_point3(DVec3::Y * f64::from(level)).y)))
}

impl Inputs {
    pub fn read(world: &World) -> Self {
        let line = |(id, matrix, spline): (_, _, &Spline)| {
            let (road, river, repeat) = (world.get(id).cloned(), world.get(id).cloned(), world.get(id).cloned());
            let sculpting = sculpting_under(world, spline, matrix);
            Line { id, matrix, spline: spline.clone(), sculpting, road, river, repeat }
        };
        Self {
            lines: active(world).map(line).collect(),
            foundations: active::<Foundation>(world).map(|(id, matrix, it)| (id, matrix, it.clone())).collect(),
            terrains: terrains(world).collect(),
            edits: edits(world).collect(),
            lakes: lakes(world).collect(),
            pools: pools(world).collect(),
            strays: strays(world).collect(),
        }
    }

    /// The objects on which nothing can be built, each with the reason.
    pub fn unfinished(&self) -> Vec<(GameObject, String)> {
        let strays =
            self.strays.iter().map(|(id, name)| (*id, format!("its `{name}` has no `spline` to follow; add one")));
        let short = self.lines.iter().filter(|line| line.spline.points.len() == 1);
        strays.chain(short.map(|line| (line.id, "its `spline` has one point, and a curve needs two".into()))).collect()
    }

    /// Whether the inputs still match the world. This copies nothing, as it runs twice in every frame.
    pub fn hold_in(&mut self, world: &World) -> bool {
        let now = active::<Spline>(world)
            .map(|(id, matrix, it)| (id, matrix, it, world.get(id), world.get(id), world.get(id)));
        let known = self
            .lines
            .iter()
            .map(|it| (it.id, it.matrix, &it.spline, it.road.as_ref(), it.river.as_ref(), it.repeat.as_ref()));
        now.eq(known)
            && active(world).eq(self.foundations.iter().map(|(id, matrix, it)| (*id, *matrix, it)))
            && terrains(world).eq(self.terrains.iter().copied())
            && lakes(world).eq(self.lakes.iter().copied())
            && pools(world).eq(self.pools.iter().copied())
            && strays(world).eq(self.strays.iter().copied())
            && self.sculpting_holds_in(world)
    }

    /// Whether no brush has moved the ground under a spline's point. Strokes elsewhere leave the plan as it is.
    fn sculpting_holds_in(&mut self, world: &World) -> bool {
        edits(world).eq(self.edits.iter().copied()) || {
            self.edits = edits(world).collect();
            self.lines.iter().all(|line| line.sculpting == sculpting_under(world, &line.spline, line.matrix))
        }
    }
}

/// A spline's curve, and its course if it is a river.
pub(super) struct Path {
    pub line: Line,
    pub curve: Curve,
    pub course: Option<Course>,
    /// The road's bounding rectangle, in world X and Z.
    extent: [DVec2; 2],
}

impl Path {
    pub fn is_near(&self, other: &Self) -> bool {
        overlap(self.extent, other.extent)
    }
}

#[derive(Default)]
pub(super) struct Plan {
    /// A path stays the same `Arc` for as long as nothing that it depends on changes.
    pub paths: BTreeMap<GameObject, Arc<Path>>,
    /// The earthworks of each terrain that has any, with the terrain's world matrix.
    earthworks: BTreeMap<GameObject, (DAffine3, Arc<Earthworks>)>,
    /// The terrains and lakes that the paths were made with.
    setting: (Vec<(GameObject, DAffine3, GroundKey)>, Vec<Lake>),
    /// The widest of the terrains' road shoulders, in world space.
    pub shoulder: f64,
}

impl Plan {
    pub fn curve(&self, object: GameObject) -> Option<&Curve> {
        self.paths.get(&object).map(|path| path.course.as_ref().map_or(&path.curve, |course| &course.curve))
    }

    pub fn course(&self, object: GameObject) -> Option<&Course> {
        self.paths.get(&object)?.course.as_ref()
    }

    pub fn earthworks(&self, terrain: GameObject) -> Option<&Arc<Earthworks>> {
        self.earthworks.get(&terrain).map(|(_, earthworks)| earthworks)
    }

    /// The world's Y of the surface of the roads at a point.
    pub fn road_height(&self, point: DVec3) -> Option<f64> {
        self.earthworks.values().find_map(|(matrix, earthworks)| {
            let local = matrix.inverse().transform_point3(point);
            Some(matrix.transform_point3(local.with_y(earthworks.road_height(local.xz())?)).y)
        })
    }

    /// Rebuilds the plan. Invalid components are left out, and their errors are returned.
    pub fn update(&mut self, world: &World, inputs: &Inputs) -> Vec<Error> {
        let mut errors = Vec::new();
        let mut is_sound = |id: GameObject, name: &str, outcome: Result<(), String>| {
            let object = world.object(id).map(|object| object.describe()).unwrap_or_default();
            outcome.map_err(|message| errors.push(Error::new(format!("the {name} of {object}: {message}")))).is_ok()
        };

        let setting = (inputs.terrains.clone(), inputs.lakes.clone());
        let mut before = std::mem::take(&mut self.paths);
        before.retain(|_, _| self.setting == setting);
        self.setting = setting;
        for line in &inputs.lines {
            let path = before.remove(&line.id).filter(|path| path.line == *line).or_else(|| {
                let checks = [
                    ("spline", line.spline.check()),
                    ("road", line.road.as_ref().map_or(Ok(()), Road::check)),
                    ("river", line.river.as_ref().map_or(Ok(()), River::check)),
                    ("repeater", line.repeat.as_ref().map_or(Ok(()), Repeater::check)),
                ];
                checks.into_iter().all(|(name, outcome)| is_sound(line.id, name, outcome)).then_some(())?;
                let points = line.points(world);
                is_sound(line.id, "spline", check_length(&points, line.spline.closed)).then_some(())?;
                let curve = Curve::through(&points, &line.spline);
                let course = line.river.as_ref().map(|_| Course::new(curve.clone(), &inputs.lakes));
                let [low, high] = extent_of(curve.points.iter().map(|point| point.xz()));
                let margin = line.road.as_ref().map_or(0.0, |road| f64::from(road.width));
                Some(Arc::new(Path { line: line.clone(), curve, course, extent: [low - margin, high + margin] }))
            });
            self.paths.extend(path.map(|path| (line.id, path)));
        }
        let foundations: Vec<_> =
            inputs.foundations.iter().filter(|(id, _, it)| is_sound(*id, "foundation", it.check())).collect();

        (self.earthworks, self.shoulder) = Default::default();
        for (id, terrain, matrix) in active_terrains(world) {
            let site = TerrainSpace::new(terrain, matrix);
            let mut stretches: Vec<_> = self.paths.values().flat_map(|path| site.stretches(path)).collect();
            stretches.extend(foundations.iter().filter_map(|(_, matrix, it)| site.foundation(matrix, it)));
            let pools: Vec<_> =
                inputs.pools.iter().filter(|_| terrain.refine.is_some()).map(|pool| pool.seen_from(matrix)).collect();
            if !(stretches.is_empty() && pools.is_empty()) {
                self.shoulder = self.shoulder.max(site.shoulder * site.scale.x);
                let earthworks = Earthworks::new(stretches, pools, site.shoulder);
                is_sound(id, "terrain", check_layers(terrain, &earthworks));
                self.earthworks.insert(id, (matrix, Arc::new(earthworks)));
            }
        }
        errors
    }
}

fn check_layers(terrain: &Terrain, earthworks: &Earthworks) -> Result<(), String> {
    let layers = terrain.layers_in_use();
    let names = || layers.iter().map(|layer| layer.name.as_str()).chain([Road::LAYER, River::LAYER]);
    let unknown = earthworks.layers().iter().find(|name| names().all(|known| known != *name));
    unknown.filter(|_| terrain.material.is_none()).map_or(Ok(()), |name| {
        let hint = orogen_core::suggest(name, names());
        Err(format!("a road, river or foundation paints it with `{name:.80}`, but it has no layer of that name{hint}"))
    })
}

impl Line {
    /// Its spline's points in the world.
    fn points(&self, world: &World) -> Vec<DVec3> {
        let place = |point: DVec3| {
            let in_world = self.matrix.transform_point3(point);
            let ground = self.spline.on_ground.then(|| sculpted_height(world, in_world)).flatten();
            ground.map_or(in_world, |ground| in_world.with_y(ground + point.y * self.matrix.y_axis.length()))
        };
        self.spline.points.iter().map(|point| place(point.as_dvec3())).collect()
    }
}

/// A terrain's transform and extent, for converting pieces to its local space.
struct TerrainSpace {
    to_local: DAffine3,
    /// The terrain's horizontal and vertical scale.
    scale: DVec2,
    shoulder: f64,
    /// The terrain's corners, in its local X and Z.
    extent: [DVec2; 2],
}

impl TerrainSpace {
    fn new(terrain: &Terrain, matrix: DAffine3) -> Self {
        let surface = terrain.surface();
        let scale = DVec2::new((matrix.x_axis.length() * matrix.z_axis.length()).sqrt(), matrix.y_axis.length());
        let extent = [surface.origin.xz(), surface.origin.xz() + (surface.size() - 1).as_dvec2() * surface.step.xz()];
        Self { to_local: matrix.inverse(), scale, shoulder: surface.step.xz().length().clamp(0.5, 100.0), extent }
    }

    /// Converts a piece to the terrain's local space, or returns `None` if it is off the terrain.
    fn piece(&self, shape: Shape, ends: [DVec3; 2], width: f64, bank_angle: f32, clearance: f32) -> Option<Piece> {
        let (ends, half_width) = (ends.map(|end| self.to_local.transform_point3(end)), width / 2.0 / self.scale.x);
        let bank = f64::from(bank_angle).to_radians().tan() * self.scale.x / self.scale.y;
        let [low, high] = extent_of(ends.map(|end| end.xz()));
        let is_on = overlap([low - half_width, high + half_width], self.extent);
        // On a terrain that is scaled down very far, one piece would cover a country.
        let is_sound =
            half_width.max((high - low).max_element()) <= 2.0 * f64::from(Foundation::WIDEST) && ends[0].y.abs() < 1e9;
        (is_on && is_sound).then_some(Piece {
            shape,
            ends,
            half_width,
            bank,
            clearance: (f64::from(clearance) / self.scale.x).min(100.0),
        })
    }

    fn stretches(&self, Path { line, curve, course, .. }: &Path) -> Vec<Stretch> {
        let mut stretches = Vec::new();
        let mut add = |curve: &Curve, layer: &str, piece: &dyn Fn(usize, [DVec3; 2]) -> Option<Piece>| {
            for span in curve.knots.windows(2).map(|knots| Vec::from_iter(knots[0]..knots[1])) {
                let pieces = |indices: &[usize]| {
                    indices.iter().filter_map(|&at| piece(at, [curve.points[at], curve.points[at + 1]])).collect()
                };
                let all = span.chunks(STRETCH).map(pieces).filter(|pieces: &Vec<_>| !pieces.is_empty());
                stretches.extend(all.map(|pieces| Stretch::new(pieces, layer, self.shoulder)));
            }
        };
        if let Some(Road { width, bank_angle, clearance, layer, .. }) = &line.road {
            add(curve, layer, &|_, ends| self.piece(Shape::Road, ends, (*width).into(), *bank_angle, *clearance));
        }
        if let Some((course, River { width, depth, bank_angle, clearance, layer, .. })) =
            course.as_ref().zip(line.river.as_ref())
        {
            add(&course.curve, layer, &|index, ends| {
                let fall = (index.saturating_sub(8)..=index).map(|piece| course.fall(piece)).fold(0.0, f64::max);
                let (depth, fall) = (f64::from(*depth) / self.scale.y, fall * self.scale.x / self.scale.y);
                let shape = Shape::River { depth, fall, has_banks: course.above_lake[index] > FREEBOARD / 4.0 };
                self.piece(shape, ends, (*width).into(), *bank_angle, *clearance)
            });
        }
        stretches
    }

    fn foundation(&self, matrix: &DAffine3, foundation: &Foundation) -> Option<Stretch> {
        let Foundation { size, height, bank_angle, clearance, layer } = foundation;
        let middle = matrix.transform_point3(DVec3::Y * f64::from(*height));
        let half = matrix.z_axis.with_y(0.0) * f64::from(size.y) / 2.0;
        let width = matrix.x_axis.xz().length() * f64::from(size.x);
        let piece = self.piece(Shape::Foundation, [middle - half, middle + half], width, *bank_angle, *clearance)?;
        Some(Stretch::new(vec![piece], layer, self.shoulder))
    }
}

/// Returns the world's pools, or nothing if no terrain is refined.
pub(super) fn pools(world: &World) -> impl Iterator<Item = Pool> {
    let is_needed = world.each::<Terrain>().any(|(_, terrain)| terrain.refine.is_some());
    waters(world, is_needed).filter_map(|(_, matrix, water)| Pool::of(water, matrix))
}
