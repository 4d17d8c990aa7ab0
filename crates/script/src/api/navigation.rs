//! Agents and path queries.

use mlua::{FromLua, Lua, Value};
use orogen_core::GameObject;
use orogen_navigation::prelude::*;

use super::{Api, Owner, part, raising_failures};
use crate::direct::{Argument, Raw};
use crate::values::{Id, V3, expected, reach};

enum Goal {
    Point(V3),
    Object(Id),
}

impl FromLua for Goal {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        match value {
            Value::Vector(_) => V3::from_lua(value, lua).map(Self::Point),
            _ => {
                Id::from_lua(value.clone(), lua).map(Self::Object).map_err(|_| expected("a point or an object", &value))
            }
        }
    }
}

impl Argument for Goal {
    const IS_DIRECT: bool = true;

    fn read(raw: Raw) -> Option<Self> {
        if let Raw::Object(object) = raw { Some(Self::Object(Id(object))) } else { V3::read(raw).map(Self::Point) }
    }
}

fn points(all: Vec<glam::Vec3>) -> Vec<V3> {
    all.into_iter().map(V3).collect()
}

pub(super) fn bind(api: &mut Api) {
    api.of(Owner::Component("nav_agent"));
    api.method("go_to(goal: vector | Object)", "Sends it to a point, or has it chase an object.", |me, goal| {
        let mut agent = *part::<NavAgent>(me)?;
        match goal {
            Goal::Point(V3(point)) => agent.go_to(point),
            Goal::Object(Id(target)) => agent.chase(reach(me.world, target)?.id()),
        }
        orogen_core::Component::check(&agent)?;
        Ok(*part(me)? = agent)
    });
    api.method("stop()", "Takes its goal away.", |me, ()| Ok(part::<NavAgent>(me)?.stop()));
    api.method("corners(): { vector }", "The next corners of its way.", |me, ()| {
        Ok(points(me.world.corners_ahead(me.id())))
    });
    api.property("link: Object?", "The `nav_link` that it is crossing.", |me| {
        me.world.link_crossed_by(me.id()).map(Id)
    });

    let sized_as = |agent: Option<Id>| agent.map_or(GameObject::NONE, |agent| agent.0);
    api.of(Owner::Library("navigation"));
    let head = "path(from: vector, to: vector, agent: Object?): { vector }?";
    api.function(
        head,
        "The corners of the best way, or nil if there is none.",
        move |world, (V3(from), V3(to), agent)| {
            raising_failures(world, |world| world.find_path(from, to, sized_as(agent)).map(points))
        },
    );
    let about = "The nearest place to stand, if there is one within a few metres.";
    api.function("nearest(point: vector, agent: Object?): vector?", about, move |world, (V3(point), agent)| {
        raising_failures(world, |world| world.nearest_walkable(point, sized_as(agent)).map(V3))
    });
    api.value("show: boolean", "Whether the mesh and the agents' ways are drawn.", |world| world.shows_navigation())
        .set_value(|world, show| Ok(world.show_navigation(show)));
}
