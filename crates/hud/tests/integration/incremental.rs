//! Layout that follows each edit gives what a fresh start does, and touches only what changed.

use orogen_core::{GameObject, World};
use orogen_hud::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{area, edits, painted, step, world};

/// Returns a parent with this component, and its 200 labels.
fn labels(world: &mut World, parent: impl orogen_core::Component) -> (GameObject, Vec<GameObject>) {
    let parent = world.spawn("").with(parent).id();
    let labels =
        (0..200).map(|n| world.spawn("").child_of(parent).with(HudText::new(format!("{n:09}"))).id()).collect();
    area(world, parent);
    (parent, labels)
}

fn placements(world: &mut World, element: GameObject, edit: impl FnOnce(&mut World)) -> u64 {
    let before = world.hud_placements();
    edit(world);
    area(world, element);
    world.hud_placements() - before
}

#[test]
fn one_change_places_a_few_elements_however_many_there_are() {
    let mut world = world();
    let (group, free) = labels(&mut world, HudStyle::default());
    let (_, stacked) = labels(&mut world, HudStack::column());
    for label in [free[7], stacked[7]] {
        let retype = |world: &mut World| world.get_mut::<HudText>(label).unwrap().text = "1".into();
        assert!((1..=4).contains(&placements(&mut world, label, retype)));
    }
    assert!(placements(&mut world, group, |world| world.spawn("").child_of(group).add(HudText::new("new"))) <= 4);
    assert!(placements(&mut world, group, |world| world.destroy(free[9])) <= 4);
    assert_eq!(placements(&mut world, group, |world| world.spawn("").add(HudText::new("root"))), 2);
}

#[test]
fn nothing_is_laid_out_until_a_rectangle_is_needed() {
    let mut world = world();
    let label = world.spawn("").with(HudText::new("1")).id();
    step(&mut world);
    let hash = world.state_hash();
    assert_eq!(world.hud_placements(), 0);
    assert!(world.hud_area(label).unwrap().size.x > 0.0);
    assert_eq!((world.hud_placements(), world.state_hash()), (2, hash));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn edits_give_what_a_fresh_start_does(
        edits in prop::collection::vec(((0..edits::KINDS, 0..999usize, 0..999usize, 0..999usize), 0..3u8), 1..90),
    ) {
        let [mut followed, mut fresh] = [world(), world()];
        for (world, follows) in [(&mut followed, true), (&mut fresh, false)] {
            for &(edit, then) in &edits {
                edits::apply(world, edit);
                match then {
                    0 => {}
                    _ if !follows => world.flush(),
                    1 => world.update_hud(),
                    _ => {
                        world.update_hud();
                        world.hud_at(Default::default());
                    }
                }
            }
            world.flush();
            world.sync();
        }
        for object in fresh.objects() {
            prop_assert_eq!(followed.hud_area(object.id()), fresh.hud_area(object.id()));
        }
        prop_assert_eq!(followed.open_menu(), fresh.open_menu());
        // The focus depends on the order in which controls came, so both are given the same.
        fresh.hud_focus().into_iter().for_each(|control| followed.set_hud_focus(control).unwrap());
        let [a, b] = [&mut followed, &mut fresh].map(|world| painted(world, 320, 180));
        prop_assert!((&a.vertices, &a.indices) == (&b.vertices, &b.indices));
        prop_assert!(a.vertices.iter().all(|corner| corner.position.is_finite()));
    }
}
