//! The core as a game uses it.

mod actions;
mod assets;
mod background;
mod behaviours;
mod cache;
mod derived;
mod files;
mod hierarchy;
mod input_and_time;
mod journal;
mod objects;
mod packs;
mod precision;
mod rebinding;
mod reflect;
mod saves;
mod schedule;
mod sources;
mod undo;
mod whole_numbers;

/// Property tests are seeded, so a failure repeats.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
