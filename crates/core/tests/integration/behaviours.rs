use orogen_core::{Behaviour, GameObject, Object, Time, World};

type Log = Vec<String>;

fn take_log(world: &mut World) -> String {
    std::mem::take(world.global_mut::<Log>()).join(" ")
}

/// Notes each call, and does `action` in `update`.
#[derive(Clone)]
struct Witness(fn(&mut Object));

const IDLE: Witness = Witness(|_| {});

fn note(me: &mut Object, call: &str) {
    let entry = format!("{}.{call}", me.name());
    me.world.global_mut::<Log>().push(entry);
}

impl Behaviour for Witness {
    fn start(&mut self, me: &mut Object) {
        note(me, "start");
    }

    fn fixed_update(&mut self, me: &mut Object) {
        note(me, "fixed");
    }

    fn update(&mut self, me: &mut Object) {
        note(me, "update");
        self.0(me);
    }

    fn late_update(&mut self, me: &mut Object) {
        note(me, "late");
    }

    fn on_destroy(&mut self, me: &mut Object) {
        note(me, "destroy");
    }
}

#[test]
fn a_frame_runs_its_phases_in_order() {
    let mut world = World::new();
    world.spawn("a").with(IDLE);
    world.spawn("b").with(IDLE);
    assert_eq!(take_log(&mut world), "", "start is deferred");
    world.step(2.0 * Time::FRAME);
    assert_eq!(take_log(&mut world), "a.start b.start a.fixed b.fixed a.fixed b.fixed a.update b.update a.late b.late");
    world.clear();
    assert_eq!(take_log(&mut world), "a.destroy b.destroy");
}

#[test]
fn an_inactive_object_starts_when_it_is_first_active() {
    let mut world = World::new();
    let parent = world.spawn("parent").id();
    world.spawn("a").child_of(parent).with(IDLE);
    for (active, expected) in [(false, ""), (true, "a.start a.update a.late"), (false, ""), (true, "a.update a.late")] {
        world.object_mut(parent).unwrap().set_active(active);
        world.step(0.0);
        assert_eq!(take_log(&mut world), expected);
    }
}

#[test]
fn spawning_is_immediate_and_destruction_waits_for_the_end_of_the_phase() {
    let mut world = World::new();
    world.spawn("a").with(Witness(|me| {
        let victim = me.world.find("b").unwrap();
        me.world.destroy(victim);
        me.world.flush();
        assert_eq!(me.world.object(victim).unwrap().name(), "b");
        let born = me.world.spawn("c").with(IDLE).id();
        assert_eq!(me.world.find("c"), Some(born));
    }));
    let victim = world.spawn("b").with(IDLE).id();
    world.spawn("under").child_of(victim).with(IDLE);
    world.start();
    take_log(&mut world);
    world.step(0.0);
    assert_eq!(take_log(&mut world), "a.update b.destroy under.destroy c.start a.late c.late");
}

#[test]
fn a_behaviour_can_destroy_remove_or_replace_itself() {
    let cases: [(Witness, &str); 3] = [
        (Witness(|me| me.destroy()), "a.start a.update a.destroy"),
        (Witness(|me| assert!(me.remove::<Witness>().is_none())), "a.start a.update a.destroy"),
        (Witness(|me| me.add(IDLE)), "a.start a.update a.destroy a.start a.late"),
    ];
    for (witness, expected) in cases {
        let mut world = World::new();
        world.spawn("a").with(witness);
        world.step(0.0);
        assert_eq!(take_log(&mut world), expected);
    }
}

#[test]
fn one_that_never_started_is_not_told_of_its_end() {
    let mut world = World::new();
    world.spawn("a").with(IDLE).destroy();
    world.step(Time::FRAME);
    assert_eq!(take_log(&mut world), "");
}

#[test]
fn a_behaviour_changes_another_of_its_own_type() {
    #[derive(Clone)]
    struct Giver {
        to: GameObject,
        coins: u32,
    }
    impl Behaviour for Giver {
        fn update(&mut self, me: &mut Object) {
            if let Some(other) = me.world.get_mut::<Giver>(self.to) {
                other.coins += std::mem::take(&mut self.coins);
            }
        }
    }

    let mut world = World::new();
    let poor = world.spawn("").with(Giver { to: GameObject::NONE, coins: 1 }).id();
    let rich = world.spawn("").with(Giver { to: poor, coins: 5 }).id();
    world.step(Time::FRAME);
    assert_eq!([poor, rich].map(|id| world.get::<Giver>(id).unwrap().coins), [6, 0]);
}

#[test]
fn on_destroy_still_sees_its_children_and_deferred_work_sees_the_behaviour() {
    #[derive(Clone)]
    struct Hydra;
    impl Behaviour for Hydra {
        fn start(&mut self, me: &mut Object) {
            let id = me.id();
            if me.name() == "first" {
                me.world.defer(move |world| world.clone_object(id).map(|mut copy| copy.set_name("second")));
            }
        }

        fn on_destroy(&mut self, me: &mut Object) {
            note(me, if me.find("head").is_some() { "whole" } else { "headless" });
        }
    }

    let mut world = World::new();
    let hydra = world.spawn("first").with(Hydra).id();
    world.spawn("head").child_of(hydra);
    world.start();
    world.clear();
    assert_eq!(take_log(&mut world), "first.whole second.whole");
}
