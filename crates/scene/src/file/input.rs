//! A scene's `input`: the name of a file of actions, or the table itself.

use std::sync::LazyLock;

use orogen_core::json::{Kind, Node, Shape};
use orogen_core::{Actions, Asset, Handle, Origin, Result};
use schemars::SchemaGenerator;
use serde_json::{Value, json};

/// The shape of an `input` that names a file, which is used to find the path in it.
pub(crate) static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<Handle<Actions>>);

pub(crate) fn read(node: &Node) -> Option<Handle<Actions>> {
    match node.kind() {
        Kind::String => node.read(&Shape::default()),
        Kind::Object => node.read_checked(&Shape::of::<Actions>(), Actions::check).map(Handle::new),
        other => {
            node.report(format!("expected a file's name or a table of actions, found {other}"));
            None
        }
    }
}

pub(super) fn write(actions: &Handle<Actions>) -> Result<Value> {
    match actions.origin() {
        Origin::Code => Shape::of::<Actions>().write(&*actions.get()),
        _ => Shape::default().write(actions),
    }
}

pub(super) fn schema(generator: &mut SchemaGenerator) -> Value {
    json!({
        "anyOf": [generator.subschema_for::<Handle<Actions>>(), generator.subschema_for::<Actions>()],
        "description": "Input actions: the name of a file of them, or the table itself."
    })
}
