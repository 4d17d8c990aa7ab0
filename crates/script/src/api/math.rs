//! Colours and rotations. Vectors are Luau's own.

use glam::{Quat, Vec3};
use orogen_core::{euler_degrees, look_rotation, to_euler_degrees};
use orogen_scene::Color;

use super::{Api, Owner};
use crate::values::{Real, Tint, Turn, V3};

pub(super) fn bind(api: &mut Api) {
    api.types.push(
        "--- A colour, `\"#rrggbb\"`, or a vector of linear light.\nexport type Tint = Color | string | vector".into(),
    );
    api.of(Owner::Library("color"));
    let about = "A colour in linear light.";
    api.pure(
        "rgb(r: number, g: number, b: number, a: number?): Color",
        about,
        |(Real(r), Real(g), Real(b), a): (_, _, _, Option<Real>)| {
            Ok(Tint(Color::rgb(r, g, b).with_alpha(a.map_or(1.0, |a| a.0))))
        },
    );
    api.pure("hex(text: string): Color", "A colour from `\"#rrggbb\"` or `\"#rrggbbaa\"` in sRGB.", |color: Tint| {
        Ok(color)
    });
    let about = "A colour from a hue in degrees, and a saturation and a value from 0 to 1.";
    api.pure("hsv(hue: number, saturation: number, value: number): Color", about, |(Real(h), Real(s), Real(v))| {
        Ok(Tint(Color::hsv(h, s, v)))
    });

    api.of(Owner::Class("Color"));
    api.pure("r: number", "Red, in linear light.", |Tint(color)| Ok(color.r));
    api.pure("g: number", "Green, in linear light.", |Tint(color)| Ok(color.g));
    api.pure("b: number", "Blue, in linear light.", |Tint(color)| Ok(color.b));
    api.pure("a: number", "Opacity, from 0 to 1.", |Tint(color)| Ok(color.a));
    api.pure("with_alpha(a: number): Color", "The same with another opacity.", |(Tint(color), Real(a))| {
        Ok(Tint(color.with_alpha(a)))
    });
    api.pure(
        "lerp(to: Tint, share: number): Color",
        "The colour a share of the way to another.",
        |(Tint(from), Tint(to), Real(share))| Ok(Tint(from.to_vec4().lerp(to.to_vec4(), share).to_array().into())),
    );

    api.of(Owner::Library("rotation"));
    api.pure(
        "degrees(x: number, y: number, z: number): Rotation",
        "Degrees about X, Y and Z, as in a scene file.",
        |(Real(x), Real(y), Real(z))| Ok(Turn(euler_degrees([x, y, z]))),
    );
    api.pure("about(axis: vector, degrees: number): Rotation", "A turn about an axis.", |(V3(axis), Real(degrees))| {
        Ok(Turn(Quat::from_axis_angle(axis.try_normalize().ok_or("the axis has no length")?, degrees.to_radians())))
    });
    api.pure(
        "looking(direction: vector): Rotation",
        "The one that aims -Z along a direction, with +Y up.",
        |V3(direction)| Ok(Turn(look_rotation(direction).unwrap_or_default())),
    );

    api.of(Owner::Class("Rotation"));
    api.pure("degrees: vector", "Its degrees about X, Y and Z.", |Turn(turn)| Ok(V3(to_euler_degrees(turn))));
    api.pure("forward: vector", "Where it takes -Z.", |Turn(turn)| Ok(V3(turn * Vec3::NEG_Z)));
    api.pure("inverse(): Rotation", "The one that undoes it.", |Turn(turn)| Ok(Turn(turn.inverse())));
    api.pure(
        "slerp(to: Rotation, share: number): Rotation",
        "The one a share of the shortest way to another.",
        |(Turn(from), Turn(to), Real(share))| Ok(Turn(from.slerp(to, share).normalize())),
    );
    api.pure("angle_to(other: Rotation): number", "The degrees between the two.", |(Turn(from), Turn(to))| {
        Ok(from.angle_between(to).to_degrees())
    });
}
