//! Ground queries and terrain editing. The functions take a point in the world, and use its X and Z.

use mlua::BorrowedStr;
use orogen_core::Object;
use orogen_scene::prefab::StreamedScene;
use orogen_terrain::{Curve, Ground, GroundHit, LatLon, Paint, Scattered, Sculpt, Splines, Stroke, WaterHit};

use super::{Api, Owner};
use crate::direct::Reply;
use crate::field::{FieldValue, record};
use crate::values::{Amount, Precise, Real, V3};

/// The largest radius of `scattered_near`, in metres. Beyond it, the grass alone would be millions of tables.
const MAX_SEARCH: f32 = 200.0;

fn hit(GroundHit { point, normal }: GroundHit) -> Reply {
    Reply::Record(vec![(c"point", Reply::Vector(point)), (c"normal", Reply::Vector(normal))])
}

fn water(WaterHit { object, height, normal, velocity }: WaterHit) -> FieldValue {
    let (normal, velocity) = (("normal", normal.into()), ("velocity", velocity.into()));
    record([("object", object.into()), ("height", height.into()), normal, velocity])
}

fn scattered(Scattered { terrain, kind, prop, position, rotation, scale, .. }: Scattered) -> FieldValue {
    let kind = FieldValue::place(Some(kind));
    let prop = ("prop", serde_json::json!(prop).as_str().into());
    let (position, rotation) =
        (("position", position.into()), ("rotation", orogen_core::to_euler_degrees(rotation).into()));
    record([("terrain", terrain.into()), ("kind", kind), prop, position, rotation, ("scale", scale.into())])
}

pub(super) fn bind(api: &mut Api) {
    api.declare("GroundHit", "point: vector, normal: vector");
    api.declare(
        "Scattered",
        "terrain: Object, kind: number, prop: string?, position: vector, rotation: vector, scale: number",
    );
    api.declare("WaterHit", "object: Object, height: number, normal: vector, velocity: vector");
    api.of(Owner::Library("ground"));
    api.function(
        "height_at(point: vector): number?",
        "The height of the ground above or below a point.",
        |world, V3(at)| Ok(world.height_at(at.x, at.z)),
    );
    api.function(
        "precise_height_at(x: number, z: number): number?",
        "The same, for the numbers of `precise_position`.",
        |world, (Precise(x), Precise(z))| Ok(world.precise_height_at(x, z)),
    );
    api.function("normal_at(point: vector): vector?", "Its normal there.", |world, V3(at)| {
        Ok(world.normal_at(at.x, at.z).map(V3))
    });
    api.function("layer_at(point: vector): string?", "The layer with the largest share there.", |world, V3(at)| {
        Ok(world.layer_at(at.x, at.z))
    });
    api.function(
        "raycast(from: vector, direction: vector): GroundHit?",
        "Where a ray first meets the ground.",
        |world, (V3(from), V3(direction))| Ok(world.raycast_ground(from, direction).map(hit)),
    );
    api.function(
        "water_at(point: vector): WaterHit?",
        "The surface of the lake, sea or river above or below a point, with its waves and flow.",
        |world, V3(at)| Ok(world.water_at(at.as_dvec3()).map(water)),
    );
    let about = "The trees, rocks and grass within up to 200 m. `kind` is a place in the terrain's `scatter`.";
    api.function(
        "scattered_near(point: vector, radius: number): { Scattered }",
        about,
        |world, (at, Amount(radius)): (V3, _)| {
            if radius > MAX_SEARCH {
                return Err(format!("the radius is at most {MAX_SEARCH} m, not {radius}").into());
            }
            Ok(world.scattered_near(at.on_map(), radius).into_iter().map(scattered).collect::<Vec<_>>())
        },
    );

    let about = "The latitude and longitude of a point, or nothing if no terrain says where it lies.";
    api.function("lat_lon_at(point: vector): (number?, number?)", about, |world, V3(at)| {
        Ok(world.lat_lon_at(at.as_dvec3()).map(|it| (it.latitude, it.longitude)).unzip())
    });
    let about = "The point on the ground at a latitude and longitude.";
    api.function(
        "point_at(latitude: number, longitude: number): vector?",
        about,
        |world, (Precise(latitude), Precise(longitude))| {
            Ok(world.point_at(LatLon { latitude, longitude }).map(|point| V3(point.as_vec3())))
        },
    );

    let about = "Raises the ground under a round brush, or for negative metres lowers it.";
    api.function(
        "raise(point: vector, radius: number, metres: number)",
        about,
        |world, (at, Real(radius), Real(metres)): (V3, _, _)| {
            Ok(world.sculpt(at.on_map(), radius, Stroke::Raise(metres))?)
        },
    );
    let about = "Smooths it, by a strength from 0 to 1.";
    api.function(
        "smooth(point: vector, radius: number, strength: number)",
        about,
        |world, (at, Real(radius), Real(strength)): (V3, _, _)| {
            Ok(world.sculpt(at.on_map(), radius, Stroke::Smooth(strength))?)
        },
    );
    let about = "Moves it that share of the way to the point's height.";
    api.function(
        "flatten(point: vector, radius: number, strength: number)",
        about,
        |world, (at, Real(radius), Real(strength)): (V3, _, _)| {
            Ok(world.sculpt(at.on_map(), radius, Stroke::Flatten { height: at.0.y, strength })?)
        },
    );
    let head = "ramp(from: vector, to: vector, radius: number, strength: number)";
    let about = "Moves the ground between two points towards an even slope from one to the other.";
    api.function(head, about, |world, (V3(from), V3(to), Real(radius), Real(strength))| {
        let stroke = Stroke::Ramp { ends: [from, to], strength };
        Ok(Stroke::dabs([from, to], radius).try_for_each(|center| world.sculpt(center, radius, stroke))?)
    });
    let head = "roughen(point: vector, radius: number, metres: number, size: number)";
    let about = "Adds bumps that are about so high and so wide.";
    api.function(head, about, |world, (at, Real(radius), Real(metres), Real(size)): (V3, _, _, _)| {
        Ok(world.sculpt(at.on_map(), radius, Stroke::Noise { metres, size })?)
    });
    let head = "erode(point: vector, radius: number, strength: number)";
    api.function(
        head,
        "Cuts gullies, and lets steep ground slide.",
        |world, (at, Real(radius), Real(strength)): (V3, _, _)| {
            Ok(world.sculpt(at.on_map(), radius, Stroke::Erode(strength))?)
        },
    );
    let (head, about) = (
        "paint(point: vector, radius: number, layer: string?, strength: number)",
        "Paints a layer, or for nil erases paint.",
    );
    api.function(head, about, |world, (at, Real(radius), layer, Real(strength)): (V3, _, Option<BorrowedStr>, _)| {
        Ok(match layer {
            Some(layer) => world.paint(at.on_map(), radius, &layer, strength),
            None => world.erase_paint(at.on_map(), radius, strength),
        }?)
    });
    api.function(
        "cut_hole(point: vector, radius: number)",
        "Takes the cells under the brush out.",
        |world, (at, Real(radius)): (V3, _)| Ok(world.cut_hole(at.on_map(), radius)?),
    );
    api.function(
        "fill_hole(point: vector, radius: number)",
        "Puts them back.",
        |world, (at, Real(radius)): (V3, _)| Ok(world.fill_hole(at.on_map(), radius)?),
    );
    bind_splines(api);
}

fn curve<'a>(me: &'a Object) -> orogen_core::Result<&'a Curve> {
    let message = "its spline has no curve yet; that is made for an active object at the end of the frame";
    me.world.curve(me.id()).ok_or_else(|| orogen_core::Error::new(message))
}

fn bind_splines(api: &mut Api) {
    api.of(Owner::Component("spline"));
    api.method("length(): number", "The metres of its curve.", |me, ()| Ok(curve(me)?.length()));
    api.method(
        "point_at(metres: number): vector",
        "The point in the world so far from its start.",
        |me, Precise(metres)| Ok(V3(curve(me)?.point_at(metres).as_vec3())),
    );
    api.method("direction_at(metres: number): vector", "The way that it runs there.", |me, Precise(metres)| {
        Ok(V3(curve(me)?.direction_at(metres)))
    });
    api.method(
        "distance_along(point: vector): number",
        "The metres from its start to its nearest point.",
        |me, V3(point)| Ok(curve(me)?.distance_along(point.as_dvec3())),
    );

    api.of(Owner::Component("streamed_scene"));
    api.method("is_loaded(): boolean", "Whether all of its objects are there.", |me, ()| {
        Ok(StreamedScene::is_loaded(me.world, me.id()))
    });
}
