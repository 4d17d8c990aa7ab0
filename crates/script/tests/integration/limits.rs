use std::time::Duration;

use crate::*;

/// A script that runs `body` at line 3 in each `update`, beside one that counts frames, under small limits.
fn runaway(body: &str) -> Stage {
    let mut stage = Stage::new();
    stage.write("main.luau", format!("local Main = {{}}\nfunction Main:update()\n{body}\nend\nreturn Main"));
    stage.write(
        "clock.luau",
        "return { update = function(self) self.frames = (self.frames or 0) + #table.create(1000, 1) / 1000 end }",
    );
    stage
        .load(json!([scripted("a", "main.luau"), scripted("b", "main.luau"), scripted("clock", "clock.luau")]))
        .unwrap();
    let time = Duration::from_secs(3600);
    *stage.world.script_limits() =
        ScriptLimits { steps: 2_000_000, time, memory: 16 << 20, objects_per_frame: 2000, objects: 5000 };
    stage
}

#[track_caller]
fn assert_stopped(mut stage: Stage, expected: &str) -> Stage {
    assert_fails_at(stage.run(10), "main.luau", 3, expected);
    stage.run(10).unwrap();
    assert_eq!(stage.field("clock", "frames"), 20.into(), "the other scripts carry on");
    stage
}

#[test]
fn endless_loops_are_stopped_wherever_they_hide() {
    for body in [
        "while true do end",
        "repeat self.object.position += vector.zero until false",
        "while true do pcall(function() while true do end end) end",
        "while true do pcall(error) end",
        "xpcall(error, function() while true do end end)",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "self.object:run(function() wait() while true do end end)",
        "self.object:after(0, function() while true do end end)",
        "return setmetatable({}, { __index = function() while true do end end }).x",
        "table.sort({ 1, 2, 3 }, function() while true do end end)",
        "string.find(string.rep('a', 100), string.rep('a*', 30) .. 'b')",
        "function self:spin() while true do end end while true do self.object:send('spin') end",
    ] {
        assert_stopped(runaway(body), "endless loop");
    }
}

#[test]
fn a_runaway_is_stopped_on_every_object_at_once() {
    let mut stage = runaway("self.object.name = 'ran' while true do end");
    stage.run(1).unwrap_err();
    assert_eq!(stage.world.find_all("ran").count(), 1);
}

#[test]
fn a_loop_of_slow_steps_is_stopped_by_the_clock() {
    let mut stage = runaway("while true do local _ = string.rep('x', 1000000 + math.random(9)) end");
    (stage.world.script_limits().steps, stage.world.script_limits().time) = (u64::MAX, Duration::from_millis(50));
    assert_stopped(stage, "over 0.05 s");
}

#[test]
fn an_endless_top_level_fails_the_scene() {
    let mut stage = Stage::new();
    stage.write("main.luau", "local Main = {}\nwhile true do pcall(error) end");
    assert_says(stage.load(json!([scripted("main", "main.luau")])), "main.luau:2: the script was stopped");
}

#[test]
fn runaway_memory_is_stopped() {
    for body in [
        "self.all = {} while true do table.insert(self.all, {}) end",
        "local text = 'x' while true do text ..= text end",
        "local _ = table.create(50000000, 0)",
        "hoard = {} while true do pcall(function() table.insert(hoard, buffer.create(10000)) end) end",
        "self.object:run(function() local all = {} while true do all = { all, 1, 2, 3, 4, 5, 6, 7 } end end)",
        "self.all = self.all or {} table.insert(self.all, buffer.create(3000000))",
    ] {
        assert_stopped(runaway(body), "out of memory");
    }
}

#[test]
fn deep_recursion_is_stopped() {
    for body in [
        "local function deeper() return 1 + deeper() end deeper()",
        "local function deeper() string.gsub('a', 'a', deeper) end deeper()",
        "local function deeper() self.object:run(deeper) end deeper()",
        "local function deeper() coroutine.wrap(deeper)() end deeper()",
        "function self:deeper() self.object:send('deeper') end self:deeper()",
        "return setmetatable({}, { __index = function(all, key) return all[key] end }).x",
    ] {
        assert_stopped(runaway(body), "stack overflow");
    }
}

#[test]
fn runaway_spawning_is_stopped_and_taken_back() {
    let stage = assert_stopped(runaway("while true do world.spawn('x') end"), "over 2000 objects in one frame");
    assert_eq!(stage.world.object_count(), 3);
    assert_stopped(runaway("for _ = 1, 900 do world.spawn('x') end"), "a world of 5000 objects");
    assert_stopped(runaway("for _ = 1, 3 do self.object:clone() end"), "in one frame");
    for body in ["self.object:clone()", "scenes.switch('scene')", "self.object:add('script', { file = 'main.luau' })"] {
        assert_fails_at(Stage::of(&starting(body)).run(1), "main.luau", 3, "in a row");
    }
    let mut stage = Stage::of(&starting("while true do self.object:after(1, print) end"));
    assert_fails_at(stage.run(0), "main.luau", 3, "timers");
}

#[test]
fn honest_heavy_work_is_left_alone() {
    let mut stage =
        runaway("local sum = 0 for i = 1, 1500000 do sum += i end for _ = 1, 100 do buffer.create(1000000) end");
    stage.run(2).unwrap();
    Stage::new()
        .play(json!([]), "local all = {} for i = 1, 3000000 do all[i] = i end for _ = 1, 20000 do world.spawn() end");
}

#[test]
fn there_is_no_way_to_files_processes_or_the_clock() {
    let mut stage = Stage::new();
    stage.write("outside.luau", "return 1");
    stage.write("game/fails.luau", std::fs::read(stage.path("fails.luau")).unwrap());
    stage.write("game/notes.txt", "return 1");
    stage.write(
        "game/main.luau",
        starting(
            "local fails = require('./fails')
            assert(not (io or os or debug or package or dofile or loadfile or load or loadstring or getfenv or collectgarbage or gcinfo))
            fails('within the project', function() require('../outside') end)
            fails('within the project', function() require(self.object.name) end)
            fails('no such file', function() require('./notes.txt') end)
            fails('within the project', function() scenes.switch('..\\\\scene') end)
            fails('within the project', function() self.object:add_script('../outside.luau') end)
            fails('within the project', function() self.object:add('model', { file = '../fox.glb' }) end)
            fails('weak', function() setmetatable({}, { __mode = 'k' }) end)
            fails('readonly', function() math.floor = nil end)
            fails('readonly', function() input.pressed = nil end)
            fails('readonly', function() getmetatable(self.object).__index = nil end)",
        ),
    );
    stage.world.assets.set_root(stage.path("game"));
    let (script, outside) = (Script::new(stage.world.assets.load("main.luau").unwrap()), stage.path("outside"));
    stage.world.spawn(&outside.to_string_lossy()).with(script);
    stage.run(0).unwrap();
}

#[test]
fn a_world_has_a_limit_on_its_scripts_however_they_are_added() {
    let mut stage = Stage::of("return {}");
    let file = stage.world.assets.load::<ScriptFile>("main.luau").unwrap();
    let full = (1..Script::MAX_SCRIPTS).fold(Script::new(&file), |all, _| all.and(Script::new(&file)));
    (0..500_000 / Script::MAX_SCRIPTS).for_each(|_| _ = stage.world.spawn("crowd").with(full.clone()));
    assert_says(stage.run(0), "at most 500000 scripts");
}
