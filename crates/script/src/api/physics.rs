//! Forces, queries and characters.

use glam::{Quat, Vec3};
use mlua::{BorrowedStr, FromLua, Lua, Table, Value};
use orogen_core::{GameObject, LayerMask, Object, World};
use orogen_physics::prelude::*;
use smallvec::SmallVec;

use super::owner::OBJECT;
use super::{Api, Owner, options_of, part, raising_failures};
use crate::direct::{Argument, Raw, Reply};
use crate::fault::Outcome;
use crate::values::{Id, Real, Turn, V3, ids};

/// The default `distance` of a query.
const FAR: f32 = f32::INFINITY;

fn hit(Hit { object, collider, scatter, point, normal, distance }: Hit) -> Reply {
    Reply::Record(vec![
        (c"object", Reply::Object(object)),
        (c"collider", Reply::Object(collider)),
        (c"scatter", scatter.map_or(Reply::Nil, |index| Reply::Number(index as f64 + 1.0))),
        (c"point", Reply::Vector(point)),
        (c"normal", Reply::Vector(normal)),
        (c"distance", Reply::Number(distance.into())),
    ])
}

/// A `QueryOptions`.
#[derive(Default)]
struct Options {
    distance: Option<Real>,
    layers: Option<Vec<String>>,
    triggers: bool,
    ignore: SmallVec<[GameObject; 2]>,
}

impl FromLua for Options {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let keys = ["distance", "layers", "triggers", "ignore"];
        let [distance, layers, triggers, ignore] = options_of(&Table::from_lua(value, lua)?, keys)?;
        Ok(Self {
            distance: if distance == Value::Number(f64::INFINITY) { None } else { FromLua::from_lua(distance, lua)? },
            layers: FromLua::from_lua(layers, lua)?,
            triggers: FromLua::from_lua(triggers, lua)?,
            ignore: match ignore {
                Value::Table(_) => Vec::from_lua(ignore, lua)?.into_iter().map(|Id(object)| object).collect(),
                _ => Option::from_lua(ignore, lua)?.into_iter().map(|Id(object)| object).collect(),
            },
        })
    }
}

impl Argument for Options {
    const IS_DIRECT: bool = true;

    fn read(raw: Raw) -> Option<Self> {
        let (Raw::Table(table), mut options) = (raw, Self::default()) else { return None };
        table.try_for_each(|key, value| match key {
            Raw::Text("distance") => Argument::read(value).map(|distance| options.distance = distance),
            Raw::Text("triggers") => Argument::read(value).map(|triggers| options.triggers = triggers),
            Raw::Text("ignore") => Argument::read(value).map(|Id(object)| options.ignore.push(object)),
            _ => None,
        })?;
        Some(options)
    }
}

/// Returns a query's distance and filter.
fn query<'a>(world: &World, options: &'a Option<Options>) -> Outcome<(f32, Ignoring<'a>)> {
    let Some(Options { distance, layers, triggers, ignore }) = options else {
        return Ok((FAR, QueryFilter::SOLID.into()));
    };
    let layers = layers.as_ref().map(|names| names.iter().map(|name| world.layers.get(name)).collect()).transpose()?;
    let filter = QueryFilter { layers: layers.unwrap_or(LayerMask::ALL), triggers: *triggers, ..QueryFilter::SOLID };
    Ok((distance.map_or(FAR, |distance| distance.0), filter.ignoring_all(ignore)))
}

fn volume(shape: &Table) -> Outcome<Volume> {
    options_of(shape, ["radius", "height", "size", "rotation"])?;
    let rotation = shape.raw_get::<Option<Turn>>("rotation")?.map_or(Quat::IDENTITY, |turn| turn.0);
    match (shape.raw_get("radius")?, shape.raw_get("height")?, shape.raw_get("size")?) {
        (Some(Real(radius)), None, None) => Ok(Volume::Sphere(radius)),
        (Some(Real(radius)), Some(Real(height)), None) => Ok(Volume::Capsule { radius, height, rotation }),
        (None, None, Some(V3(size))) => Ok(Volume::Box(size, rotation)),
        _ => Err("a shape has a `radius`, a `radius` and a `height`, or a `size`".into()),
    }
}

type Push = fn(&mut World, GameObject, Vec3);
type PushAt = fn(&mut World, GameObject, Vec3, Vec3);

fn pushing(push: Push, push_at: PushAt) -> impl Fn(&mut Object, (V3, Option<V3>)) -> Outcome {
    move |me, (V3(amount), point)| {
        let object = me.id();
        raising_failures(me.world, |world| match point {
            Some(V3(point)) => push_at(world, object, amount, point),
            None => push(world, object, amount),
        })
    }
}

fn turning(turn: Push) -> impl Fn(&mut Object, V3) -> Outcome {
    move |me, V3(amount)| {
        let object = me.id();
        raising_failures(me.world, |world| turn(world, object, amount))
    }
}

pub(super) fn bind(api: &mut Api) {
    bodies(api);
    api.declare(
        "Hit",
        "object: Object, collider: Object, scatter: number?, point: vector, normal: vector, distance: number",
    );
    api.declare(
        "QueryOptions",
        "distance: number?, layers: { string }?, triggers: boolean?, ignore: (Object | { Object })?",
    );
    api.declare("Volume", "radius: number?, height: number?, size: vector?, rotation: (vector | Rotation)?");
    api.of(Owner::Library("physics"));
    let head = "raycast(from: vector, direction: vector, options: QueryOptions?): Hit?";
    api.function(head, "What a ray meets first.", |world, (V3(from), V3(direction), options)| {
        let (distance, filter) = query(world, &options)?;
        raising_failures(world, |world| world.raycast(from, direction, distance, filter).map(hit))
    });
    let head = "raycast_all(from: vector, direction: vector, options: QueryOptions?): { Hit }";
    api.function(head, "All that a ray meets, the nearest first.", |world, (V3(from), V3(direction), options)| {
        let (distance, filter) = query(world, &options)?;
        let hits = raising_failures(world, |world| world.raycast_all(from, direction, distance, filter))?;
        Ok(hits.into_iter().map(hit).collect::<Vec<_>>())
    });
    let head = "shape_cast(shape: Volume, from: vector, direction: vector, options: QueryOptions?): Hit?";
    api.function(head, "What a moving shape meets first.", |world, (shape, V3(from), V3(direction), options)| {
        let (distance, filter) = query(world, &options)?;
        let volume = volume(&shape)?;
        raising_failures(world, |world| world.shape_cast(volume, from, direction, distance, filter).map(hit))
    });
    let head = "overlap(shape: Volume, center: vector, options: QueryOptions?): { Object }";
    api.function(head, "All that a shape overlaps.", |world, (shape, V3(center), options)| {
        let (filter, volume) = (query(world, &options)?.1, volume(&shape)?);
        raising_failures(world, |world| ids(world.overlap(volume, center, filter).into_iter()))
    });
    let head = "pick(pixel: vector, options: QueryOptions?): Hit?";
    api.function(head, "What is seen at a pixel, such as `input.cursor`.", |world, (V3(pixel), options)| {
        let (distance, filter) = query(world, &options)?;
        let found = world.pick(pixel.truncate(), world.input.screen().as_vec2(), filter);
        Ok(found.filter(|found| found.distance <= distance).map(hit))
    });
    let head = "screen_ray(pixel: vector): (vector?, vector?)";
    api.function(head, "The start and the direction of the camera's ray through a pixel.", |world, V3(pixel)| {
        let ray = world.screen_ray(pixel.truncate(), world.input.screen().as_vec2());
        Ok(ray.map(|ray| (V3(ray.from), V3(ray.direction))).unzip())
    });
    api.value("gravity: vector", "Metres a second squared.", |world| V3(world.physics_settings().gravity))
        .set_value(|world, V3(gravity)| Ok(world.physics_settings_mut().gravity = gravity));
    api.value("show_colliders: boolean", "Whether colliders are outlined.", World::shows_colliders)
        .set_value(|world, show| Ok(world.show_colliders(show)));
    let head = "set_collide(layer: string, other: string, collide: boolean)";
    api.function(head, "Says whether two layers collide.", |world, (a, b, collide): (BorrowedStr, BorrowedStr, _)| {
        let (a, b) = (world.layers.get(&a)?, world.layers.get(&b)?);
        Ok(world.physics_settings_mut().set_collide(a, b, collide))
    });
}

fn bodies(api: &mut Api) {
    let about = "What touched its collider or body in the last fixed step, or was in its trigger.";
    api.of(OBJECT).method("touching(): { Object }", about, |me, ()| Ok(ids(me.world.touching(me.id()).into_iter())));

    api.of(Owner::Component("rigid_body"));
    let about = "Pushes it for this step, in newtons, at a point in the world or else at its centre.";
    api.method("add_force(force: vector, point: vector?)", about, pushing(World::add_force, World::add_force_at));
    let (head, about) = ("add_impulse(impulse: vector, point: vector?)", "Kicks it, in newton seconds.");
    api.method(head, about, pushing(World::add_impulse, World::add_impulse_at));
    api.method("add_torque(torque: vector)", "Turns it for this step, in newton metres.", turning(World::add_torque));
    let (head, about) = ("add_angular_impulse(impulse: vector)", "Sets it spinning, in newton metre seconds.");
    api.method(head, about, turning(World::add_angular_impulse));
    api.property("sleeping: boolean", "Whether it has come to rest.", |me| me.world.is_sleeping(me.id()));

    api.declare("Footing", "object: Object, point: vector, normal: vector");
    api.of(Owner::Component("character_controller"));
    api.method("walk(velocity: vector)", "Sets the X and Z of its `velocity`.", |me, V3(velocity)| {
        Ok(part::<CharacterController>(me)?.walk(velocity))
    });
    let about = "Leaves the ground at so many metres a second, if it is on it, and says whether it was.";
    api.method("jump(speed: number): boolean", about, |me, Real(speed)| {
        Ok(part::<CharacterController>(me)?.jump(speed))
    });
    api.property("footing: Footing?", "What it stands on.", |me| {
        let Footing { object, point, normal } = me.world.footing(me.id())?;
        let (point, normal) = (Reply::Vector(point), Reply::Vector(normal));
        Some(Reply::Record(vec![(c"object", Reply::Object(object)), (c"point", point), (c"normal", normal)]))
    });
}
