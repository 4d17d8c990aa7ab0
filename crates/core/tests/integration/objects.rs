use orogen_core::{Component, GameObject, Layer, LayerMask, Reflect, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
struct Health(u32);
impl Component for Health {}

#[test]
fn a_stale_id_never_finds_the_slots_next_object() {
    let mut world = World::new();
    let old = world.spawn("old").with(Health(1)).id();
    world.destroy(old);
    world.flush();
    let new = world.spawn("new").with(Health(2)).id();

    assert_eq!(old.slot(), new.slot());
    assert!(world.object(old).is_none() && world.get::<Health>(old).is_none() && world.clone_object(old).is_err());
    world.destroy(old);
    world.destroy(GameObject::NONE);
    world.flush();
    assert_eq!(world.get(new), Some(&Health(2)));
}

#[test]
fn objects_are_found_by_name_and_component_until_destroyed() {
    let mut world = World::new();
    let [first, second] = [1, 2].map(|health| world.spawn("orc").with(Health(health)).id());
    let axe = world.spawn("axe").child_of(first).id();
    assert_eq!(world.find_all("orc").collect::<Vec<_>>(), [first, second]);
    assert_eq!(world.object(first).unwrap().find("axe"), Some(axe));

    world.destroy(first);
    assert_eq!((world.find("orc"), world.find("axe"), world.find_with::<Health>()), (Some(second), None, Some(second)));
    assert_eq!(world.object(axe).unwrap().name(), "axe", "destruction is deferred");

    world.object_mut(second).unwrap().set_name("chief");
    world.flush();
    assert_eq!((world.find("orc"), world.find("chief"), world.object_count()), (None, Some(second), 1));
}

#[test]
fn activity_and_layer_pass_down_the_hierarchy() {
    let mut world = World::new();
    let [props, ui] = ["props", "ui"].map(|name| world.layers.define(name).unwrap());
    let root = world.spawn("root").id();
    let child = world.spawn("child").child_of(root).id();
    let own = world.spawn("own").child_of(child).on_layer(ui).id();

    let mut object = world.object_mut(root).unwrap();
    object.set_layer(props);
    object.set_active(false);
    let state = |world: &World, id| {
        world.object(id).map(|object| (object.is_active(), object.is_active_self(), object.layer())).unwrap()
    };
    assert_eq!([state(&world, child), state(&world, own)], [(false, true, props), (false, true, ui)]);

    world.object_mut(child).unwrap().set_parent(None).unwrap();
    assert_eq!([state(&world, child), state(&world, own)], [(true, true, Layer::DEFAULT), (true, true, ui)]);
}

#[test]
fn there_are_32_layers() {
    let mut world = World::new();
    let mask: LayerMask = (1..32).map(|index| world.layers.define(&format!("layer {index}")).unwrap()).collect();
    assert_eq!(mask.with(Layer::DEFAULT), LayerMask::ALL);
    assert!(world.layers.define("one more").unwrap_err().to_string().contains("the limit is 32"));
}

#[test]
fn a_clone_has_the_whole_tree_and_points_into_its_own() {
    #[derive(Clone, Serialize, Deserialize, JsonSchema, Reflect)]
    struct Aims {
        at: Vec<GameObject>,
    }
    impl Component for Aims {}

    let mut world = World::new();
    world.register::<Aims>("aims");
    let outsider = world.spawn("outsider").id();
    let tank = world.spawn("tank").child_of(outsider).at([1.0, 2.0, 3.0]).with(Health(9)).id();
    let turret = world.spawn("turret").child_of(tank).at([0.0, 1.0, 0.0]).id();
    world.object_mut(tank).unwrap().add(Aims { at: vec![turret, outsider] });

    let copy = world.clone_object(tank).unwrap().id();
    let new_turret = world.object(copy).unwrap().find("turret").unwrap();
    assert_ne!(new_turret, turret);
    assert_eq!(world.object(copy).unwrap().parent(), Some(outsider));
    assert_eq!(world.object(new_turret).unwrap().position(), [1.0, 3.0, 3.0].into());
    assert_eq!(world.get::<Aims>(copy).unwrap().at, [new_turret, outsider]);
    assert_eq!(world.get::<Aims>(tank).unwrap().at, [turret, outsider]);

    world.get_mut::<Health>(copy).unwrap().0 = 1;
    assert_eq!(world.get(tank), Some(&Health(9)));
}

#[test]
fn a_parallel_query_does_what_a_loop_would() {
    let mut world = World::new();
    let objects: Vec<_> = (0..10_000).map(|index| world.spawn("").with(Health(index)).id()).collect();
    let child = world.spawn("").child_of(objects[7]).id();
    world.object_mut(objects[3]).unwrap().set_active(false);

    world.par_each(|health: &mut Health, transform| {
        transform.position.x = health.0 as f32;
        health.0 += 1;
    });
    for (index, &id) in (0..).zip(&objects) {
        let expected = if index == 3 { (0.0, 3) } else { (index as f32, index + 1) };
        assert_eq!((world.object(id).unwrap().position().x, world.get::<Health>(id).unwrap().0), expected);
    }
    assert_eq!(world.object(child).unwrap().position().x, 7.0);
}
