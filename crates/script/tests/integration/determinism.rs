use crate::*;

/// Visits objects in the order of a table that has them as keys, and draws a random number for each.
const SHUFFLE: &str = "local Main = {}
function Main:start()
    self.all = {}
    for i = 1, 50 do self.all[world.spawn(`n{i}`)] = { i } end
end
function Main:update()
    for object in self.all do object.position += vector.create(math.random(), 0, 0) end
end
return Main";

fn hash_after(script: &str, frames: usize) -> u64 {
    let mut stage = Stage::of(script);
    stage.run(frames).unwrap();
    stage.world.state_hash().unwrap()
}

#[test]
fn random_numbers_and_tables_of_objects_repeat() {
    // Each lives on, so that the next has other addresses.
    let mut stages: Vec<_> = (0..3).map(|_| Stage::of(SHUFFLE)).collect();
    let hashes: Vec<_> =
        stages.iter_mut().map(|stage| stage.run(5).and_then(|()| stage.world.state_hash()).unwrap()).collect();
    assert_eq!(hashes, [hashes[0]; 3]);
    assert!(stages[0].world.take_warnings().is_empty());
    assert_ne!(hashes[0], hash_after(&format!("math.randomseed(7) {SHUFFLE}"), 5));
}

#[test]
fn what_scripts_hold_is_in_the_hash() {
    for body in [
        "self.hidden = X",
        "self.a = { b = { { c = X } } } self.a.ring = self.a",
        "self[self.object] = `{X}`",
        "self.tint = color.rgb(X, 0, 0)",
        "shared.score = X",
        "Main.total = X",
        "global = X",
        "wait(X)",
    ] {
        let [one, again, two] = ["1", "1", "2"].map(|number| hash_after(&starting(&body.replace('X', number)), 1));
        assert!(one == again && one != two, "{body}");
    }
}

#[test]
fn tables_as_keys_are_warned_of() {
    let mut stage = Stage::of(&starting("self.seen = { [self] = true }"));
    stage.run(0).and_then(|()| stage.world.state_hash()).unwrap();
    assert!(stage.world.take_warnings()[0].message.contains("differs between runs"));
}
