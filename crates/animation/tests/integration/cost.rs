//! What a frame costs, and that threads do not change its result.

use std::alloc::{GlobalAlloc, Layout, System};
use std::any::TypeId;
use std::cell::Cell;

use orogen_core::Changed;

use crate::*;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it only passes each call on.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Actors that blend, travel and have events, a layer and a sword, each from its own start.
fn crowd(count: usize) -> Stage {
    let points = json!([{"clip": "walk", "at": [0]}, {"clip": "run", "at": [1]}]);
    let animator = json!({
        "play": "move",
        "parameters": {"speed": 0.3},
        "states": {"move": {"blend": ["speed"], "points": points}},
        "events": [{"clip": "walk", "time": 0.5, "name": "step"}],
        "layers": [{"play": "wave", "mask": ["spine"], "weight": 0.5}],
        "root_motion": {"node": "hips"},
    });
    let mut stage = Stage::empty(figure());
    stage
        .load(animator, &[json!({"id": "hand", "parent": "actor", "node": "hand"}), json!({"parent": "hand"})])
        .unwrap();
    for index in 1..count {
        stage.world.clone_object(stage.actor).unwrap().get_mut::<Animator>().unwrap().start = index as f32 * 0.618;
    }
    stage
}

fn on_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let allocations = on_threads(1, || {
        let mut stage = crowd(100);
        let mut second = || {
            for frame in 0..20 {
                stage.animator().set("speed", 0.1 + frame as f32 / 40.0).unwrap();
                stage.run(0.05);
            }
            ALLOCATIONS.get()
        };
        let warm = second();
        second() - warm
    });
    assert_eq!(allocations, 0);
}

#[test]
fn one_thread_and_several_give_the_same_bits() {
    let outcome = |threads| {
        on_threads(threads, || {
            let mut stage = crowd(200);
            let hash = stage.run(2.0).world.state_hash().unwrap();
            (hash, stage.world.each::<Deformed>().map(|(_, bent)| bent.joints.clone()).collect::<Vec<_>>())
        })
    };
    assert!(outcome(1) == outcome(3));
}

#[test]
fn the_state_hash_sees_the_clock_and_the_triggers() {
    let mut stage = Stage::written(json!({"play": "wave", "parameters": {"go": "trigger"}}));
    let mut hashes = vec![stage.world.state_hash().unwrap(), stage.run(0.05).world.state_hash().unwrap()];
    stage.animator().trigger("go").unwrap();
    hashes.push(stage.run(0.0).world.state_hash().unwrap());
    assert!(hashes[0] != hashes[1] && hashes[1] != hashes[2]);
}

#[test]
fn the_journal_hears_of_a_mesh_only_while_its_pose_changes() {
    let mut stage = Stage::new(Animator::new("wave").once());
    let (cursor, mut changes) = (stage.world.watch(Some(&[TypeId::of::<Deformed>()])), Vec::new());
    stage.world.read_changes(&cursor, &mut changes);
    let body = stage.object("body").id();
    stage.run(1.5).world.read_changes(&cursor, &mut changes);
    assert!(changes.iter().map(|change| (change.object, change.what)).eq([(Some(body), Changed::COMPONENT)]));
    stage.animator().set_weight("smile", 0.0);
    stage.run(0.5).world.read_changes(&cursor, &mut changes);
    assert_eq!(changes, []);
}
