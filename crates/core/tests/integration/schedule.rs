//! Stages, systems, the journal's components and keyed lookups.

use std::any::TypeId;

use orogen_core::{Behaviour, Component, Keyed, Object, Stage, World};

#[derive(Default)]
struct Calls(Vec<String>);

fn note(world: &mut World, call: impl ToString) {
    world.global_mut::<Calls>().0.push(call.to_string());
}

#[derive(Clone)]
struct Noting;

impl Behaviour for Noting {
    fn fixed_update(&mut self, me: &mut Object) {
        note(me.world, "fixed_update");
    }

    fn update(&mut self, me: &mut Object) {
        note(me.world, "update");
    }

    fn late_update(&mut self, me: &mut Object) {
        note(me.world, "late_update");
        me.destroy();
    }
}

#[test]
fn stages_run_in_their_order_around_the_behaviours() {
    use Stage::*;
    let mut world = World::new();
    for stage in [Destruction, Sync, LateUpdate, Animation, Update, Physics, FixedUpdate, FixedStart, FrameStart] {
        world.add_system(stage, "note", move |world| note(world, format!("{stage:?}")));
    }
    world.spawn("").with(Noting);
    world.step(2.0 / 60.0);
    let fixed = "FixedStart fixed_update FixedUpdate Physics";
    let expected =
        format!("FrameStart {fixed} {fixed} update Update Animation late_update LateUpdate Destruction Sync");
    assert_eq!(world.global::<Calls>().unwrap().0.join(" "), expected);
}

#[test]
fn a_system_can_be_replaced_and_can_remove_itself() {
    let mut world = World::new();
    assert!(world.add_system(Stage::Update, "first", |world| note(world, "old")));
    world.add_system(Stage::Update, "once", |world| {
        note(world, "once");
        world.remove_system(Stage::Update, "once");
    });
    world.add_system(Stage::Update, "last", |world| note(world, "last"));
    assert!(!world.add_system(Stage::Update, "first", |world| note(world, "new")));
    (0..2).for_each(|_| world.step(0.01));
    assert_eq!(world.global::<Calls>().unwrap().0, ["new", "once", "last", "new", "last"]);
    assert_eq!(Vec::from_iter(world.systems(Stage::Update)), ["first", "last"]);
}

#[derive(Clone)]
struct Tag(String);

impl Component for Tag {}

impl Keyed for Tag {
    fn key(&self) -> Option<&str> {
        Some(&self.0)
    }
}

#[test]
fn the_journal_says_which_component_changed() {
    let (mut world, mut changes) = (World::new(), Vec::new());
    let cursor = world.watch(Some(&[TypeId::of::<Noting>(), TypeId::of::<Tag>()]));
    let object = world.spawn("").with(Noting).with(Tag("a".into())).id();
    world.read_changes(&cursor, &mut changes);
    assert!(cursor.has_changed::<Noting>(&changes[0]) && cursor.has_changed::<Tag>(&changes[0]));
    world.get_mut::<Tag>(object).unwrap().0.push('b');
    world.read_changes(&cursor, &mut changes);
    assert!(!cursor.has_changed::<Noting>(&changes[0]) && cursor.has_changed::<Tag>(&changes[0]));
}

#[test]
fn an_index_finds_what_a_search_does_after_any_change() {
    let (mut world, mut seed, mut objects) = (World::new(), 7u64, Vec::new());
    world.index_keys::<Tag>();
    let mut below = |count: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % count
    };
    for _ in 0..6000 {
        let tag = Tag(below(40).to_string());
        objects.extend((objects.len() < 30).then(|| world.spawn("").with(tag.clone()).id()));
        let chosen = below(objects.len());
        match below(6) {
            0 => world.destroy(objects.swap_remove(chosen)),
            1 => world.object_mut(objects[chosen]).unwrap().add(tag),
            2 => world.get_mut::<Tag>(objects[chosen]).into_iter().for_each(|old| *old = tag.clone()),
            3 => drop(world.object_mut(objects[chosen]).unwrap().remove::<Tag>()),
            4 if below(50) == 0 => world.par_each(|tag: &mut Tag, _| tag.0.truncate(1)),
            _ => world.flush(),
        }
        let key = below(40).to_string();
        let expected = world.each::<Tag>().find(|(_, tag)| tag.0 == key).map(|(object, _)| object);
        assert_eq!(world.find_by_key::<Tag>(&key), expected);

        objects.retain(|object| world.exists(*object));
        objects.extend(objects.is_empty().then(|| world.spawn("").id()));
        let [moved, parent] = [(); 2].map(|()| objects[below(objects.len())]);
        if below(4) == 0 && world.object(parent).is_some_and(|parent| parent.parent().is_none()) && moved != parent {
            world.object_mut(moved).into_iter().for_each(|mut moved| _ = moved.set_parent(Some(parent)));
        }
        let in_order: Vec<_> = world.objects().filter(|object| object.has::<Tag>()).map(|object| object.id()).collect();
        assert_eq!(world.objects_with(TypeId::of::<Tag>()), in_order);
    }
}
