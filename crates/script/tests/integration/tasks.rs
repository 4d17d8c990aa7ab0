use crate::*;

#[test]
fn timers_and_waits_come_in_the_frame_that_game_time_says() {
    let mut stage = Stage::new();
    stage.play(
        json!([]),
        "self.log = {}
        local function note(what) return function() table.insert(self.log, `{what}{time.frame + 1}`) end end
        me:after(0.5, note('after'))
        me:after(0.2, note('never')):cancel()
        local task
        task = me:every(0.4, function() note('every')() if time.elapsed > 1 then task:cancel() end end)
        me:run(function(seconds) wait(seconds) note('run')() coroutine.yield() note('yield')() end, 0.1)
        coroutine.wrap(function() wait(0.25) note('wrap')() end)()
        assert(pcall(wait, 1))
        note('wait')()
        time.scale = 0.5
        wait(1)
        note('slow')()",
    );
    stage.run(300).unwrap();
    let log = ["run6", "yield7", "wrap15", "every24", "after30", "every48", "wait60", "every84", "slow180"];
    assert_eq!(stage.field("main", "log"), Vec::from(log).into());
}

#[test]
fn tasks_wait_while_their_object_is_off_and_die_with_it() {
    let mut stage = Stage::new();
    stage.write(
        "bell.luau",
        "return { ring = function(self) self.object:after(0.1, function() self.rung = true end) end }",
    );
    stage.write(
        "shot.luau",
        "return { start = function(self) world.find('bell').script:ring() self.object:destroy() end }",
    );
    stage.play(
        json!([{"id": "lamp"}, scripted("bell", "bell.luau"), scripted("shot", "shot.luau")]),
        "self.ticks = 0 world.find('lamp'):run(function() while true do wait() self.ticks += 1 end end)",
    );
    let lamp = stage.id("lamp");
    for (active, ticks) in [(true, 5), (false, 5), (true, 10)] {
        stage.world.object_mut(lamp).unwrap().set_active(active);
        stage.run(5).unwrap();
        assert_eq!(stage.field("main", "ticks"), ticks.into());
    }
    stage.world.destroy(lamp);
    stage.run(5).unwrap();
    assert_eq!(stage.field("main", "ticks"), 10.into());
    assert_eq!(stage.field("bell", "rung"), true.into(), "the timer is the bell's, not that of the shot that rang it");
}

#[test]
fn errors_in_tasks_and_misplaced_waits_name_their_lines() {
    assert_fails_at(
        Stage::of("return { update = function()\nwait(1)\nend }").run(1),
        "main.luau",
        2,
        "needs a coroutine",
    );
    for (body, expected) in [
        ("wait()\nerror('late')", "late"),
        ("self.object:after(0, function()\nerror('late') end)", "late"),
        ("coroutine.wrap(function() wait()\nself.object.nothing = 1 end)()", "no `nothing`"),
        ("\nwait(0 / 0)", "0 or more"),
    ] {
        assert_fails_at(Stage::of(&starting(body)).run(2), "main.luau", 4, expected);
    }
}
