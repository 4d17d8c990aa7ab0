//! The number of threads makes no difference.

use crate::*;

/// The state hash after a crowd has walked through heaps of falling crates and balls, and how far it got.
fn busy_hillside() -> (u64, f32) {
    let mut world = world();
    land(&mut world, 129, 1.0, hills);
    let spot = |number: u32, gap: f32| Vec3::new((number % 20) as f32 - 10.0, 0.0, (number / 20) as f32 - 10.0) * gap;
    for number in 0..400 {
        let at = spot(number, 1.1).with_y(5.0 + (number % 7) as f32);
        _ = if number % 3 == 0 { ball(&mut world, at, 0.4) } else { cube(&mut world, at) };
    }
    let walk = |number: u32| {
        let at = spot(number, 1.5) + Vec3::X * 12.0;
        let walker = character(&mut world, at.with_y(hills(at.x, at.z) + 0.2));
        controller(&mut world, walker).walk(Vec3::new(-3.0, 0.0, (number % 5) as f32 - 2.0));
        (walker, at.x)
    };
    let crowd: Vec<_> = (0..200).map(walk).collect();
    run(&mut world, 150);
    let walked: f32 = crowd.iter().map(|&(walker, from)| from - position(&world, walker).x).sum();
    (world.state_hash().unwrap(), walked / 200.0)
}

#[test]
fn a_crowd_and_heaps_of_bodies_repeat_on_any_number_of_threads() {
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(busy_hillside);
    let one = on(1);
    assert!(one.1 > 2.0, "the crowd walked {} m", one.1);
    assert_eq!([on(2), on(5)], [one; 2]);
}
