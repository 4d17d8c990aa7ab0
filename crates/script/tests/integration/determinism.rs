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

/// Keeps a changing crowd of keys of every kind in a heap that is large enough to be collected in many steps, and
/// folds the order of each loop over them into `self.order`.
const CHURN: &str = "local Main = { order = 0 }
local makers = {
    function() return {} end,
    function(n) return function() return n end end,
    function() return coroutine.create(print) end,
    function(n) return color.rgb(n, 0, 0) end,
    function(n) return buffer.create(n % 2000) end,
}
function Main:start()
    self._keys, self._ballast, self._count = { [self] = 0, [print] = 1, [type] = 2, [math.sin] = 3, [world.find] = 4 }, {}, 4
    for i = 1, 30000 do self._ballast[i] = { i } end
end
function Main:update()
    for _ = 1, 300 do
        self._count += 1
        self._keys[makers[self._count % 5 + 1](self._count)] = self._count
        for _ = 1, 10 do self._ballast[math.random(30000)] = { tostring(math.random()) } end
    end
    pcall(function() return self.missing.field end)
    pcall(scenes.add, 'gone.json')
    for key, number in self._keys do
        self.order = (self.order * 31 + number) % 1000000007
        if math.random(4) == 1 then self._keys[key] = nil end
    end
end
return Main";

fn order_of_keys(folder: &str, pause: std::time::Duration) -> FieldValue {
    let (mut stage, file) = (Stage::new(), format!("{folder}/main.luau"));
    stage.write(&file, CHURN);
    stage.load(json!([scripted("main", &file)])).unwrap();
    for _ in 0..60 {
        stage.run(1).unwrap();
        // Luau's own collector would be paced differently by this.
        std::thread::sleep(pause);
    }
    stage.field("main", "order")
}

#[test]
fn keys_of_every_kind_are_walked_in_the_same_order_in_every_process_thread_and_folder() {
    const NAME: &str =
        "determinism::keys_of_every_kind_are_walked_in_the_same_order_in_every_process_thread_and_folder";
    const CHILD: &str = "OROGEN_TEST_CHILD";

    let order = order_of_keys(".", Default::default());
    if std::env::var_os(CHILD).is_some() {
        return println!("\norder {order:?}");
    }
    assert_ne!(order, 0.into());
    std::thread::scope(|scope| {
        let others = [("a", 0), ("a/much/deeper/folder/with/a/longer/name", 3)]
            .map(|(folder, pause)| scope.spawn(move || order_of_keys(folder, std::time::Duration::from_millis(pause))));
        others.into_iter().for_each(|other| assert_eq!(other.join().unwrap(), order));
    });
    for _ in 0..4 {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let output = child.args([NAME, "--exact", "--nocapture"]).env(CHILD, "1").output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains(&format!("order {order:?}\n")), "{output:?}");
    }
}

#[test]
fn garbage_is_collected_long_before_the_memory_limit() {
    let mut stage = Stage::of(&starting(
        "for i = 1, 200000 do local _ = { i, `{i}` } end
        for i = 1, 100 do local _ = buffer.create(1e6) end",
    ));
    stage.world.script_limits().memory = 8 << 20;
    stage.run(0).unwrap();
}
