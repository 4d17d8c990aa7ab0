use std::any::TypeId;

use orogen_core::{Changed, Component, Cursor, GameObject, Time, World};

#[derive(Clone)]
struct Watched;
impl Component for Watched {}

#[derive(Clone)]
struct Other;
impl Component for Other {}

fn read(world: &mut World, cursor: &Cursor) -> Vec<(Option<GameObject>, Changed)> {
    let mut changes = Vec::new();
    world.read_changes(cursor, &mut changes);
    changes.sort_by_key(|change| change.slot);
    changes.iter().map(|change| (change.object, change.what)).collect()
}

#[test]
fn each_reader_gets_one_entry_for_each_changed_object() {
    let mut world = World::new();
    let parent = world.spawn("").id();
    let child = world.spawn("").child_of(parent).id();
    let bystander = world.spawn("").id();
    world.flush();
    let (eager, lazy) = (world.watch(None), world.watch(None));
    assert_eq!(read(&mut world, &eager), [parent, child, bystander].map(|id| (Some(id), Changed::SPAWNED)));
    read(&mut world, &lazy);

    for _ in 0..5 {
        world.object_mut(parent).unwrap().translate([1.0, 0.0, 0.0]);
        world.object_mut(bystander).unwrap().set_position([0.0; 3]);
        assert_eq!(read(&mut world, &eager), [parent, child].map(|id| (Some(id), Changed::TRANSFORM)));
    }
    world.object_mut(child).unwrap().set_active(false);
    assert_eq!(
        read(&mut world, &lazy),
        [(Some(parent), Changed::TRANSFORM), (Some(child), Changed::TRANSFORM | Changed::STATE)]
    );
    assert_eq!(read(&mut world, &lazy), []);
}

#[test]
fn a_reader_hears_only_of_its_components_and_of_reused_slots() {
    let mut world = World::new();
    let old = world.spawn("").with(Watched).with(Other).id();
    let cursor = world.watch(Some(&[TypeId::of::<Watched>()]));
    read(&mut world, &cursor);

    world.get_mut::<Other>(old);
    assert_eq!(read(&mut world, &cursor), []);
    world.get_mut::<Watched>(old);
    assert_eq!(read(&mut world, &cursor), [(Some(old), Changed::COMPONENT)]);

    world.clear();
    let new = world.spawn("").id();
    assert_eq!(read(&mut world, &cursor), [(Some(new), Changed::DESTROYED | Changed::SPAWNED)]);
    assert!(!World::new().is_watched_by(&cursor));
}

#[test]
fn a_frame_recomputes_only_what_moved_and_that_once() {
    let mut world = World::new();
    let roots: Vec<_> = (0..100).map(|_| world.spawn("").id()).collect();
    let children: Vec<_> = roots.iter().map(|&root| world.spawn("").child_of(root).id()).collect();
    world.step(Time::FRAME);
    let before = world.transforms_updated();

    world.step(Time::FRAME);
    assert_eq!(world.transforms_updated(), before);
    for x in 1..10 {
        world.object_mut(children[0]).unwrap().set_local_position([x as f32; 3]);
        world.object_mut(roots[0]).unwrap().set_local_position([x as f32; 3]);
    }
    world.step(Time::FRAME);
    assert_eq!(world.transforms_updated(), before + 2);
}

#[test]
fn a_reader_can_do_without_moves() {
    let (mut world, mut changes) = (World::new(), Vec::new());
    let [moved, renamed] = [(); 2].map(|()| world.spawn("").id());
    let cursor = world.watch(None);
    world.ignore_moves(&cursor);
    world.read_changes(&cursor, &mut changes);
    world.object_mut(moved).unwrap().translate([1.0, 0.0, 0.0]);
    world.object_mut(renamed).unwrap().set_name("new");
    world.read_changes(&cursor, &mut changes);
    assert_eq!(changes.iter().map(|change| change.object).collect::<Vec<_>>(), [Some(renamed)]);
}
