//! Checkpoints, against plain descriptions of the world taken on the way.

use glam::Vec3;
use orogen_core::{Checkpoint, Component, World};
use proptest::prelude::*;

#[derive(Clone, Debug)]
struct Mark(usize);

impl Component for Mark {}

fn describe(world: &World) -> Vec<String> {
    let one = |it: orogen_core::ObjectRef| {
        let state = (it.is_active(), it.is_active_self(), it.layer(), it.get::<Mark>().map(|mark| mark.0));
        format!("{:?}", (it.id(), it.name(), it.parent(), it.position(), state, world.find_all(it.name()).count()))
    };
    world.objects().map(one).chain([world.object_count().to_string()]).collect()
}

fn change(world: &mut World, (kind, a, b): (u8, usize, usize)) {
    let objects: Vec<_> = world.objects().map(|object| object.id()).collect();
    let pick = |number: usize| objects.get(number % (objects.len() + 1)).copied();
    let layer = world.layers.define("far").ok().filter(|_| b.is_multiple_of(2));
    let Some(mut object) = pick(a).and_then(|id| world.object_mut(id)).filter(|_| kind > 2) else {
        return world.spawn(["a", "b"][a % 2]).at(Vec3::X).set_parent_keep_local(pick(b)).unwrap();
    };
    match kind {
        3 => object.destroy(),
        4 | 5 => drop(object.set_parent_keep_local(pick(b))),
        6 => object.move_before(pick(b)),
        7 => object.translate(Vec3::Y),
        8 => object.set_active(!object.is_active_self()),
        9 => object.set_layer(layer),
        10 => object.set_name("c"),
        11 => drop(object.remove::<Mark>()),
        _ => object.add(Mark(b)),
    }
    // The slots of the destroyed are used again within a step.
    world.flush();
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn every_state_comes_back_and_no_id_is_ever_given_twice(
        steps in prop::collection::vec((prop::collection::vec((0..13u8, 0..99usize, 0..99usize), 0..8), 0..4usize), 1..20),
    ) {
        let mut world = World::new();
        let mut checkpoint = Checkpoint::of(&mut world);
        let (mut done, mut ever) = (Vec::new(), std::collections::BTreeSet::new());
        for (changes, undos) in steps {
            let (before, old) = (describe(&world), Vec::from_iter(world.objects().map(|it| it.id())));
            changes.into_iter().for_each(|step| change(&mut world, step));
            prop_assert!(world.objects().all(|it| old.contains(&it.id()) || ever.insert(it.id())));
            done.push((before, checkpoint.advance(&mut world), describe(&world)));

            let count = done.len();
            for (before, delta, _) in done.iter_mut().rev() {
                checkpoint.flip(&mut world, delta);
                prop_assert_eq!(&describe(&world), before);
            }
            done.truncate(count - undos / 3);
            for (_, delta, after) in &mut done {
                change(&mut world, (undos as u8 * 2, 1, 2));
                checkpoint.flip(&mut world, delta);
                prop_assert_eq!(&describe(&world), after);
            }
        }
    }
}
