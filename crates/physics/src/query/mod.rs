//! Raycasts, shape casts, overlaps and picking.
//!
//! Every query has two phases. The broad phase (`space`) finds the convex [`Piece`]s of colliders and terrain in the
//! query's way. The narrow phase (`probe`) tests a ray or a volume against each piece, with GJK and conservative
//! advancement. Characters and CCD use the same code.

mod filter;
mod mesh;
mod obstacles;
mod probe;
mod recent;
mod scenery;
mod screen;
mod space;
mod swept_box;
mod volume;

use glam::{DVec3, Vec2, Vec3};
use orogen_core::{Error, GameObject, SolidRay, World};

pub(crate) use filter::HIDDEN_FROM_QUERIES;
pub use filter::{Ignoring, QueryFilter};
pub(crate) use mesh::{encloses, mesh_crossings};
pub(crate) use obstacles::{Collide, Contact, MOST_DEFLECTIONS, MOST_LEVERAGE, Obstacles, Pusher, SourceFilter};
pub(crate) use probe::{Convex, Piece, Probe, Separation, point_cloud};
pub(crate) use recent::RecentColliders;
pub use scenery::{Scenery, SceneryShapes};
pub use screen::ScreenRay;
pub(crate) use space::{Space, Visitor, visit_collider};
pub(crate) use swept_box::SweptBox;
pub use volume::Volume;

use crate::is_near;
use crate::land::Land;
use crate::sim::{Kind, Source};

/// The result of a raycast or a shape cast.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The body or character that was hit or, if it has none, the collider or terrain.
    pub object: GameObject,
    /// The object that has the collider: `object`, or one of its descendants.
    pub collider: GameObject,
    /// If a terrain's scatter was hit, the index of that kind in the terrain's `scatter`.
    pub scatter: Option<usize>,
    /// The point on the surface, in world space.
    pub point: Vec3,
    /// The surface's unit normal, on the side that was hit.
    pub normal: Vec3,
    /// The distance along the direction, in metres.
    pub distance: f32,
}

impl Hit {
    /// `offset` is the hit point relative to `from`, where the query started.
    fn new(source: Source, from: DVec3, offset: Vec3, normal: Vec3, distance: f32) -> Self {
        Self {
            object: source.body,
            collider: source.collider,
            scatter: source.scatter.map(usize::from),
            point: (from + offset.as_dvec3()).as_vec3(),
            normal,
            distance,
        }
    }
}

/// Spatial queries against a [`World`]'s colliders, characters, terrain and solid scatter.
///
/// Results are up to date straight after anything is spawned, moved or sculpted. A direction may have any length, and a
/// distance may be infinite. A query with a zero direction finds nothing. A query with a number out of range also finds
/// nothing, and reports the number to [`World::fail`].
pub trait Queries {
    /// Returns a ray's first hit. A ray does not hit a shape that it starts inside.
    fn raycast<'a>(
        &mut self,
        from: Vec3,
        direction: Vec3,
        distance: f32,
        filter: impl Into<Ignoring<'a>>,
    ) -> Option<Hit> {
        self.precise_raycast(from.into(), direction, distance, filter)
    }

    /// Returns a ray's first hit on each collider, terrain and kind of scatter, nearest first.
    fn raycast_all<'a>(
        &mut self,
        from: Vec3,
        direction: Vec3,
        distance: f32,
        filter: impl Into<Ignoring<'a>>,
    ) -> Vec<Hit> {
        self.precise_raycast_all(from.into(), direction, distance, filter)
    }

    /// Sweeps a volume and returns its first hit. An overlap at the start is a hit at distance 0, unless the volume is
    /// moving out of it.
    fn shape_cast<'a>(
        &mut self,
        volume: Volume,
        from: Vec3,
        direction: Vec3,
        distance: f32,
        filter: impl Into<Ignoring<'a>>,
    ) -> Option<Hit> {
        self.precise_shape_cast(volume, from.into(), direction, distance, filter)
    }

    /// Returns the objects that a volume overlaps, each once, as [`Hit::object`] would name them. Terrain and `mesh`
    /// colliders count only where their surface intersects the volume, but a trigger made of a closed mesh counts
    /// inside too.
    fn overlap<'a>(&mut self, volume: Volume, center: Vec3, filter: impl Into<Ignoring<'a>>) -> Vec<GameObject> {
        self.precise_overlap(volume, center.into(), filter)
    }

    /// [`raycast`](Self::raycast) from a double-precision point. Far from the origin, [`Hit::point`] is rounded and
    /// [`Hit::distance`] is exact.
    fn precise_raycast<'a>(
        &mut self,
        from: DVec3,
        direction: Vec3,
        distance: f32,
        filter: impl Into<Ignoring<'a>>,
    ) -> Option<Hit>;

    /// [`raycast_all`](Self::raycast_all) from a double-precision point.
    fn precise_raycast_all<'a>(
        &mut self,
        from: DVec3,
        direction: Vec3,
        distance: f32,
        filter: impl Into<Ignoring<'a>>,
    ) -> Vec<Hit>;

    /// [`shape_cast`](Self::shape_cast) from a double-precision point.
    fn precise_shape_cast<'a>(
        &mut self,
        volume: Volume,
        from: DVec3,
        direction: Vec3,
        distance: f32,
        filter: impl Into<Ignoring<'a>>,
    ) -> Option<Hit>;

    /// [`overlap`](Self::overlap) around a double-precision point.
    fn precise_overlap<'a>(
        &mut self,
        volume: Volume,
        center: DVec3,
        filter: impl Into<Ignoring<'a>>,
    ) -> Vec<GameObject>;

    /// Returns the ray through a point of a screen of `size` pixels, from the topmost camera that draws there. The
    /// point is measured from the top left, as the cursor is.
    fn screen_ray(&self, point: Vec2, size: Vec2) -> Option<ScreenRay>;

    /// Returns the first hit of [`screen_ray`](Self::screen_ray), on the layers that its camera draws.
    fn pick<'a>(&mut self, point: Vec2, size: Vec2, filter: impl Into<Ignoring<'a>>) -> Option<Hit> {
        let (ray, Ignoring { filter, objects }) = (self.screen_ray(point, size)?, filter.into());
        let layers = filter.layers.and(ray.layers);
        self.raycast(ray.from, ray.direction, ray.distance, QueryFilter { layers, ..filter }.ignoring_all(objects))
    }

    /// Picks at the cursor or, while the cursor is locked, at the middle of the screen.
    fn pick_at_cursor<'a>(&mut self, filter: impl Into<Ignoring<'a>>) -> Option<Hit>;
}

/// Reports the first of a query's numbers that is out of range, and returns `None` if there is one.
fn check_query(world: &mut World, volume: Option<Volume>, from: DVec3, direction: Vec3, distance: f32) -> Option<()> {
    let message = match volume.map_or(Ok(()), Volume::check) {
        Err(message) => message,
        Ok(()) if !is_near(from.as_vec3()) => format!("its position must be within ±10,000,000 metres, not {from}"),
        Ok(()) if !direction.is_finite() => format!("its direction must be finite, not {direction}"),
        Ok(()) if distance.is_nan() || distance < 0.0 => format!("its `distance` must be 0 or more, not {distance}"),
        Ok(()) => return Some(()),
    };
    world.fail(Error::new(format!("a physics query: {message}")));
    None
}

/// Runs a query against the up-to-date world. `question` receives `point` converted to simulation space.
fn ask<R>(world: &mut World, point: DVec3, ignored: &[GameObject], question: impl FnOnce(&Space, DVec3) -> R) -> R {
    crate::sim::with(world, |world, mut simulation| {
        simulation.iter_mut().for_each(|simulation| simulation.index_recent_colliders());
        let (simulation, world) = (simulation.as_deref(), &*world);
        let origin = simulation.map_or(DVec3::ZERO, |simulation| simulation.origin);
        let mut lands = Land::all(world, origin);
        // A world nearly always has one terrain or none, which needs no list.
        match (lands.next(), lands.next()) {
            (Some(first), Some(second)) => {
                let lands: Vec<_> = [first, second].into_iter().chain(lands).collect();
                question(&Space { world, simulation, lands: &lands, ignored }, point - origin)
            }
            (only, _) => question(&Space { world, simulation, lands: only.as_slice(), ignored }, point - origin),
        }
    })
}

impl Queries for World {
    fn precise_raycast<'a>(
        &mut self,
        from: DVec3,
        direction: Vec3,
        distance: f32,
        filter: impl Into<Ignoring<'a>>,
    ) -> Option<Hit> {
        check_query(self, None, from, direction, distance)?;
        let Ignoring { filter, objects } = filter.into();
        ask(self, from, objects, |space, start| {
            let (reach, mut nearest) = (SweptBox::along(start, direction, distance, Vec3::ZERO)?, None);
            space.cast_ray(&reach, filter, &mut |source, distance, normal| {
                reach.limit.set(distance);
                nearest = Some(Hit::new(source, from, reach.direction * distance, normal, distance));
            });
            nearest
        })
    }

    fn precise_raycast_all<'a>(
        &mut self,
        from: DVec3,
        direction: Vec3,
        distance: f32,
        filter: impl Into<Ignoring<'a>>,
    ) -> Vec<Hit> {
        let (Some(()), mut hits) = (check_query(self, None, from, direction, distance), Vec::new()) else {
            return Vec::new();
        };
        let Ignoring { filter, objects } = filter.into();
        ask(self, from, objects, |space, start| {
            let Some(reach) = SweptBox::along(start, direction, distance, Vec3::ZERO) else { return };
            space.cast_ray(&reach, filter, &mut |source, distance, normal| {
                hits.push(Hit::new(source, from, reach.direction * distance, normal, distance));
            });
        });
        hits.sort_by(|a, b| {
            (a.collider, a.scatter).cmp(&(b.collider, b.scatter)).then(a.distance.total_cmp(&b.distance))
        });
        hits.dedup_by_key(|hit| (hit.collider, hit.scatter));
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }

    fn precise_shape_cast<'a>(
        &mut self,
        volume: Volume,
        from: DVec3,
        direction: Vec3,
        distance: f32,
        filter: impl Into<Ignoring<'a>>,
    ) -> Option<Hit> {
        check_query(self, Some(volume), from, direction, distance)?;
        let probe = Probe::of(volume);
        let Ignoring { filter, objects } = filter.into();
        ask(self, from, objects, |space, start| {
            let (reach, mut nearest) = (SweptBox::along(start, direction, distance, probe.half_size())?, None::<Hit>);
            space.visit(&reach, filter, &mut |piece: Piece| {
                if let Some((distance, met)) = probe.sweep(Vec3::ZERO, reach.direction, reach.limit.get(), &piece) {
                    reach.limit.set(distance);
                    let hit = Hit::new(piece.source, from, met.point, met.normal, distance);
                    nearest = nearest.filter(|hit| hit.distance <= distance).or(Some(hit));
                }
                true
            });
            nearest
        })
    }

    fn precise_overlap<'a>(
        &mut self,
        volume: Volume,
        center: DVec3,
        filter: impl Into<Ignoring<'a>>,
    ) -> Vec<GameObject> {
        let Some(()) = check_query(self, Some(volume), center, Vec3::ZERO, 0.0) else { return Vec::new() };
        let (probe, Ignoring { filter, objects }, mut found) = (Probe::of(volume), filter.into(), Vec::new());
        ask(self, center, objects, |space, center| {
            let Some(reach) = SweptBox::around(center, probe.half_size()) else { return };
            space.visit(&reach, filter, &mut |piece: Piece| {
                let overlaps = probe.overlaps(&piece);
                found.extend(overlaps.then_some(piece.source.body));
                !overlaps
            });
            found.extend(space.triggers_around(&reach, filter));
        });
        found.sort_unstable();
        found.dedup();
        found
    }

    fn screen_ray(&self, point: Vec2, size: Vec2) -> Option<ScreenRay> {
        ScreenRay::through(self, point, size)
    }

    fn pick_at_cursor<'a>(&mut self, filter: impl Into<Ignoring<'a>>) -> Option<Hit> {
        let size = self.input.screen().as_vec2();
        self.pick(if self.input.cursor_locked() { 0.5 * size } else { self.input.cursor() }, size, filter)
    }
}

/// See [`World::cast_at_solids`].
pub(crate) fn cast_at_solids(world: &mut World, SolidRay { from, by, ignore }: SolidRay) -> Option<(f32, Vec3)> {
    ask(world, from, &ignore, |space, start| {
        let bodies = ignore.map(|object| space.simulation?.body_above(space.world, object));
        let is_wanted = |source: Source| {
            let body = space.simulation.and_then(|it| Some((it, it.body_on(source.body)?)));
            body.is_none_or(|(it, body)| it.bodies[body].kind != Kind::Character && !bodies.contains(&Some(body)))
        };
        let hit = space.first_hit(start, by, by.length(), QueryFilter::SOLID, &is_wanted);
        hit.map(|(distance, _, normal)| (distance, normal))
    })
}

impl Space<'_> {
    /// Returns the distance and the source of a ray's first hit, among the sources that `wanted` accepts.
    pub fn first_solid(
        &self,
        from: DVec3,
        direction: Vec3,
        distance: f32,
        filter: QueryFilter,
        wanted: &dyn Fn(Source) -> bool,
    ) -> Option<(f32, Source)> {
        self.first_hit(from, direction, distance, filter, wanted).map(|(distance, source, _)| (distance, source))
    }

    /// Like `first_solid`, but also returns the normal.
    pub fn first_hit(
        &self,
        from: DVec3,
        direction: Vec3,
        distance: f32,
        filter: QueryFilter,
        wanted: &dyn Fn(Source) -> bool,
    ) -> Option<(f32, Source, Vec3)> {
        let (reach, mut nearest) = (SweptBox::along(from, direction, distance, Vec3::ZERO)?, None);
        self.cast_ray(&reach, filter, &mut |source, distance, normal| {
            if wanted(source) {
                reach.limit.set(distance);
                nearest = Some((distance, source, normal));
            }
        });
        nearest
    }

    /// Calls `found` with the source, distance and normal of every hit within the reach's limit, which `found` may
    /// lower.
    fn cast_ray(&self, reach: &SweptBox, filter: QueryFilter, found: &mut dyn FnMut(Source, f32, Vec3)) {
        let mut report = |source, distance: f32, normal: Vec3| {
            found(source, distance, if normal.dot(reach.direction) > 0.0 { -normal } else { normal });
        };
        // The terrain's own cast is in `f64`, and lets no ray through between two triangles.
        for land in self.lands(filter) {
            let from = land.to_local.transform_point3(reach.origin);
            let direction = land.to_local.transform_vector3(reach.direction.as_dvec3());
            if let Some((along, normal)) = land.surface.cast_up_to(from, direction, reach.limit.get().next_up().into())
            {
                report(
                    land.source(None),
                    along as f32,
                    (land.to_local.matrix3.transpose() * normal).normalize().as_vec3(),
                );
            }
        }
        self.visit_all_but_ground(reach, filter, &mut |piece| {
            piece
                .cast_ray(Vec3::ZERO, reach.direction, reach.limit.get())
                .inspect(|&(along, normal)| report(piece.source, along, normal));
            true
        });
    }
}
