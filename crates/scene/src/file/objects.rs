//! Reading the `objects` list.

use std::collections::BTreeMap;

use orogen_core::json::{Node, Shape};
use orogen_core::links::Links;
use orogen_core::progress::Task;
use orogen_core::{ComponentType, GameObject, PreciseTransform, Problem, Registry, World, euler_degrees, suggest};

use super::position::position_from_decimals;
use super::reader::SceneReader;
use super::{AsWritten, OBJECT_SHAPE, WrittenObject, nodes, prefabs};
use crate::model::ModelPart;
use crate::prefab::Prefab;
use crate::salvage::{Part, UnreadParts};
use crate::{FileId, SceneId};

/// The objects of a file that is being loaded. Objects may name each other in any order, so all
/// are spawned before any gets its parent and components.
pub(super) struct NewObjects {
    /// `None` for a prefab.
    scene: Option<SceneId>,
    /// Each object with its parent's id, in the order of the list.
    objects: Vec<(GameObject, Option<String>)>,
    /// The first use of each unknown component type.
    unknown: BTreeMap<String, Problem>,
    /// Warnings about nodes and overrides that have no target.
    untargeted: Vec<Problem>,
}

fn components_of<'a>(object: &'a Node<'a>) -> Option<Node<'a>> {
    object.field("components").filter(|components| components.text() != "null")
}

impl NewObjects {
    const MOST_WARNINGS: usize = 100;

    pub fn new(scene: Option<SceneId>) -> Self {
        Self { scene, objects: Vec::new(), unknown: BTreeMap::new(), untargeted: Vec::new() }
    }

    pub fn spawn(&mut self, world: &mut World, list: &Node, reader: &SceneReader) {
        for (index, node) in list.items().enumerate() {
            // A faulty object keeps its id, or every mention of it would be reported too.
            let written = node.read::<WrittenObject>(&OBJECT_SHAPE).unwrap_or_else(|| {
                let id = node.field("id").and_then(|id| serde_json::from_str(id.text()).ok());
                WrittenObject { id, ..WrittenObject::default() }
            });
            let WrittenObject {
                id, name, parent, node: key, active, layer, position, rotation, look_at, scale, ..
            } = written;
            if rotation.is_some() && look_at.is_some() {
                node.report_at("look_at", "give either `rotation` or `look_at`, not both");
            }
            let position = position_from_decimals(position);
            let transform = PreciseTransform { position, rotation: euler_degrees(rotation.unwrap_or_default()), scale };
            let mut object = world.spawn(name.as_ref().or(id.as_ref()).map_or("", String::as_str));
            object.set_precise_local(transform);
            object.set_active(active);
            object.set_layer(layer);
            if let Some(id) = &id
                && reader.resolver.objects.borrow_mut().insert(id.clone(), object.id()).is_some()
            {
                node.report_at("id", format!("duplicate id `{id:.80}`; each object needs its own"));
            }
            let has_layer = key.is_some() && node.field("layer").is_some();
            object.add(AsWritten {
                transform: object.precise_local(),
                rotation,
                look_at,
                has_layer,
                ..AsWritten::default()
            });
            if let Some(key) = key {
                nodes::mark_as_node(&mut object, key, &node);
            }
            if let Some(unread) = reader.lenient.as_ref().and_then(|lenient| lenient.of_objects.get(&index)) {
                object.add(unread.clone());
            }
            object.add(FileId { scene: self.scene, id });
            self.objects.push((object.id(), parent));
        }
    }

    pub fn complete(&mut self, world: &mut World, list: &Node, reader: &SceneReader, registry: &Registry) {
        // Parents are set before any component is added, so that a model can find the objects that override its nodes.
        let has_parents = self.objects.iter().any(|(_, parent)| parent.is_some());
        for (node, (id, parent)) in list.items().zip(&self.objects).take_while(|_| has_parents) {
            let Some(mut object) = world.object_mut(*id) else { continue };
            if let Some(parent) = parent
                && let Err(error) =
                    reader.resolver.object(parent).and_then(|parent| object.set_parent_keep_local(parent))
            {
                let unread = node.field("parent").and_then(|parent| reader.refuse(&parent, error));
                UnreadParts::set_on(&mut object, Part::Field("parent".into()), unread);
            }
        }
        let objects: Vec<_> = self.objects.iter().map(|(object, _)| *object).collect();
        // A prefab reports progress as one task, with a step for each component. A scene's files each report their own
        // progress by name.
        let steps = || list.items().map(|node| components_of(&node).map_or(0, |all| all.fields().len() as u64)).sum();
        let (limit, task) = match self.scene {
            Some(_) => (Prefab::MAX_OBJECTS_IN_SCENE, Task::silent()),
            None => (Prefab::MAX_OBJECTS, Task::new("reading components", steps())),
        };
        prefabs::instantiate(world, (list, &objects), reader, limit, &task);
        for (node, &object) in list.items().zip(&objects) {
            let Some(mut object) = world.object_mut(object) else { continue };
            let components = components_of(&node);
            let components = components.as_ref().map(Node::fields).unwrap_or_default();
            for component in components.into_iter().filter(|component| component.key() != "prefab") {
                if let Some(kind) = registry.component(component.key()) {
                    let unread = task.part(1, || reader.read_part(&component, |node| kind.read(node, &mut object)));
                    if unread.is_some() {
                        UnreadParts::set_on(&mut object, Part::Component(kind.name().to_owned()), unread);
                    }
                } else if let (Some(value), Some(written)) =
                    (component.read(&Shape::default()), object.get_mut::<AsWritten>())
                {
                    written.unknown.push((component.key().to_owned(), value));
                    self.note_unknown(&component, registry);
                }
            }
        }
        for (node, object) in prefabs::mentioning("overrides", list, &objects) {
            prefabs::read_overrides(world, (&node, object), (reader, registry), self);
        }
        if world.each::<ModelPart>().any(|(_, part)| matches!(part, ModelPart::Wanted(..))) {
            self.keep_orphans(world, list, reader);
        }
        self.aim(world);
        for &id in objects.iter().filter(|_| reader.lenient.is_some()) {
            if let Some((mut unread, object)) = world.get::<UnreadParts>(id).cloned().zip(world.object(id)) {
                unread.note_live_fields(object);
                world.add(id, unread);
            }
        }
    }

    /// Handles the entries whose `node` no model or prefab adopted.
    fn keep_orphans(&mut self, world: &mut World, list: &Node, reader: &SceneReader) {
        // If a model or a prefab failed to load, that is the only fault to report.
        let has_failed = list.has_problems();
        for (entry, (id, parent)) in list.items().zip(self.objects.clone()) {
            let Some(mut object) = world.object_mut(id).filter(|_| !has_failed) else { continue };
            if !object.world.object(id).is_some_and(nodes::is_orphan) {
                continue;
            }
            nodes::keep_orphan(&mut object, &entry, parent.and_then(|parent| reader.resolver.object(&parent).ok()));
            let Some((node, fault)) = entry.field("node").zip(world.object(id).and_then(nodes::missing_target)) else {
                continue;
            };
            if !fault.is_error {
                self.note_untargeted(&node, &fault.message);
            } else if reader.lenient.is_none() {
                node.report(fault.message);
            }
        }
    }

    pub fn note_untargeted(&mut self, node: &Node, message: &str) {
        if self.untargeted.len() < Self::MOST_WARNINGS {
            self.untargeted.push(node.problem(&format!("{message} (this is kept, but overrides nothing)")));
        }
    }

    pub fn note_unknown(&mut self, component: &Node, registry: &Registry) {
        let name = component.key();
        if self.unknown.len() < Self::MOST_WARNINGS && !self.unknown.contains_key(name) {
            let hint = suggest(name, registry.components().map(ComponentType::name));
            let hint = if hint.ends_with('?') { hint.as_str() } else { "" };
            let message = format!("unknown component `{name:.80}` is kept but does nothing{hint}");
            self.unknown.insert(name.to_owned(), component.problem(&message));
        }
    }

    /// Applies each `look_at`, parents first: a parent's turn moves its children.
    fn aim(&self, world: &mut World) {
        let roots =
            self.objects.iter().filter_map(|(id, _)| world.object(*id)).filter(|object| object.parent().is_none());
        let ordered: Vec<_> =
            roots.flat_map(|root| [root.id()].into_iter().chain(root.descendants()).collect::<Vec<_>>()).collect();
        for id in ordered {
            let Some(mut object) = world.object_mut(id) else { continue };
            if let Some(target) = object.get::<AsWritten>().and_then(|written| written.look_at) {
                object.look_at_precise(position_from_decimals(target));
                let transform = object.precise_local();
                object.get_mut::<AsWritten>().into_iter().for_each(|written| written.transform = transform);
            }
        }
    }

    pub fn warn(self, world: &mut World) {
        self.unknown.into_values().chain(self.untargeted).for_each(|problem| world.warn(problem));
    }

    pub fn destroy(self, world: &mut World) {
        self.objects.into_iter().for_each(|(object, _)| world.destroy(object));
    }
}
