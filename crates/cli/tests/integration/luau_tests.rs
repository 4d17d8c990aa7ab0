//! `orogen test`.

use serde_json::json;

use crate::Folder;
use crate::export::scripted;

fn with_tests(start: &str, tests: &str) -> Folder {
    let folder = scripted(start, json!({}));
    folder.write("game/tests/all.test.luau", format!("return {{\n{tests}\n}}"));
    folder
}

#[test]
fn a_new_project_passes_its_own_test_until_it_is_broken() {
    let folder = Folder::new();
    folder.run_without_gpu("new walk").ok();
    let out = folder.run_without_gpu("test walk").ok().out;
    assert_eq!(out, "ok     hero.test.luau::the_hero_jumps_and_lands\n1 passed, 0 failed\n");
    folder.write("walk/scripts/hero.luau", folder.read("walk/scripts/hero.luau").replace("= 5.5", "= 0"));
    assert!(folder.run_without_gpu("test walk").fails(1).contains("the hero did not jump"));
}

#[test]
fn each_test_has_a_fresh_game_and_outlives_its_objects() {
    let test = "function()
        assert(shared.starts == 1 and not saves.exists('slot') and require('./helper')() == 'function')
        saves.save('slot', 1)
        for _, root in world.roots() do root:destroy() end
        wait(0.5)
        assert(time.frame == 30, tostring(time.frame))
        scenes.switch('other')
        test.wait_until(function() return world.find('there') end, 1)
    end";
    let start = "shared.starts = (shared.starts or 0) + 1 assert(test == nil)";
    let folder = with_tests(start, &format!("second = {test},\nfirst = {test}"));
    folder.write("game/tests/helper.luau", "return function() return type(test.press) end");
    folder.write("game/other.json", r#"{"version": 1, "objects": [{"name": "there"}]}"#);
    let out = folder.run_without_gpu("test game").ok().out;
    assert_eq!(out, "ok     all.test.luau::second\nok     all.test.luau::first\n2 passed, 0 failed\n");
    assert!(folder.files_in("data").is_empty());
}

#[test]
fn a_test_works_the_keys_and_the_mouse_as_a_player_would() {
    let folder = with_tests(
        "",
        "plays = function()
            local seen, me = { held = 0, presses = 0, wheel = 0 }, world.spawn('watcher')
            me:every(0, function()
                seen.held += if input.held('KeyE') then 1 else 0
                seen.presses += if input.pressed('jump') then 1 else 0
                seen.wheel += input.wheel.y
            end)
            test.press('jump') test.press('Space') test.hold('KeyE') wait(0.5) test.release('KeyE') test.scroll(-3)
            assert(seen.held == 30 and seen.presses == 2 and seen.wheel == -3)
            local toggle = world.spawn('hints', { components = { hud_toggle = { label = 'Hints' } } })
            test.click('hints')
            assert(toggle.hud_toggle.on)
            test.move_cursor(vector.create(900, 700))
            assert(input.cursor == vector.create(900, 700))
            toggle.hud_toggle.enabled = false
            assert(select(2, pcall(test.click, toggle)):find('it is disabled'))
            assert(select(2, pcall(test.press, 'jmup')):find('jump'))
        end",
    );
    folder.run_without_gpu("test game").ok();
}

#[test]
fn failures_name_their_line_and_are_in_the_junit_report() {
    let folder = with_tests(
        "self.object:every(0, function() assert(not shared.is_broken, 'a <broken> script') end)",
        "stuck = function() repeat wait() until false end,
        paused = function() time.scale = 0 wait(1) end,
        impatient = function() test.wait_until(function() return false end, 2, 'no door') end,
        breaks = function() shared.is_broken = true wait(1) end,
        quits = function() world.quit() wait(1) end,
        just_in_time = function() print('\\1 & so on') wait(60) end,
        too_long = function() wait(61) end,
        long = function() test.time_limit(62) wait(61) end,",
    );
    let outcome = folder.run_without_gpu("test game --junit out/report.xml");
    assert!(outcome.out.ends_with("ok     all.test.luau::long\n2 passed, 6 failed\n"), "{}", outcome.out);
    let errors = outcome.fails(1);
    for expected in [
        "all.test.luau:2: the test is still waiting after its time limit of 60 s\n",
        "all.test.luau:3: the test is still waiting after its time limit of 60 s, and the game is paused",
        "all.test.luau:4: no door (after 2 s)",
        "a <broken> script",
        "all.test.luau:6: the game quit",
    ] {
        assert!(errors.contains(expected), "{expected}: {errors}");
    }
    let report = folder.read("out/report.xml");
    let report = roxmltree::Document::parse(&report).unwrap();
    assert_eq!(["tests", "failures"].map(|it| report.root_element().attribute(it).unwrap()), ["8", "6"]);
    let mut failures = report.descendants().filter(|it| it.has_tag_name("failure"));
    assert!(failures.nth(3).unwrap().text().unwrap().contains("a <broken> script"));

    assert!(folder.run("test game --filter too_ --time-limit 70").ok().out.ends_with("1 passed, 0 failed\n"));
    assert!(folder.run("test game --filter nothing").fails(1).contains("no test has `nothing`"));
    folder.run("test game --time-limit 0").fails(2);
}

#[test]
fn having_no_tests_is_a_failure() {
    let folder = scripted("", json!({}));
    assert!(folder.run("test game").fails(1).contains("there are no tests"));
    for (text, expected) in [
        ("return {}", "has no tests"),
        ("local x = 1", "returns nil"),
        ("return { a = 1 }", "must be a function"),
        ("return {", "deep/it.test.luau:1"),
    ] {
        folder.write("game/tests/deep/it.test.luau", text);
        let errors = folder.run("test game").fails(1).replace('\\', "/");
        assert!(errors.contains(expected), "{errors}");
    }
}

#[test]
fn a_picture_is_stored_only_when_blessed_and_then_compared() {
    let test =
        |color: &str| format!("looks = function() environment.background = '{color}' test.picture('sky', 32, 18) end");
    let folder = with_tests("", &test("#2040ff"));
    assert!(folder.run("test game").fails(1).contains("--bless"));
    folder.run("test game --bless").ok();
    folder.run("test game").ok();
    assert_eq!(folder.files_in("game/tests"), ["all.test.luau", "sky.png"]);
    folder.write("game/tests/all.test.luau", format!("return {{ {} }}", test("#ff4020")));
    assert!(folder.run("test game").fails(1).contains("sky.diff.png"));
}

#[test]
fn tests_are_checked_and_not_exported() {
    let folder =
        with_tests("assert(test == nil) shared.name = tostring(1) .. '.luau'", "a = function() test.prses('jump') end");
    let errors = folder.run("check game").fails(1);
    assert!(errors.contains("`test` has no `prses`") && errors.contains("unknown global `test`"), "{errors}");
    folder.write("game/tests/helper.luau", "return 1");
    assert_eq!(folder.export(), ["scripts/game.luau"]);
    folder.play("--frames 2").ok();
}

#[test]
fn a_test_waits_for_signals_tasks_and_real_time() {
    let folder = with_tests(
        "self.object:after(0.5, function() world.emit('opened', 7) end)",
        "listens = function()
            local heard
            world.on('opened', function(count) wait(0.1) heard = count end)
            assert(wait_for('opened') == 7 and heard == nil)
            wait(world.spawn():after(0.2, function() end))
            assert(heard == 7)
            coroutine.wrap(function() wait(0.1) heard = 8 end)()
            wait(0.2)
            assert(heard == 8)
            time.scale = 0
            wait_real(0.5)
        end",
    );
    folder.run_without_gpu("test game").ok();
}

#[test]
fn a_test_restores_a_world_with_mixed_tables_and_a_follower_whose_target_is_gone() {
    let start = "local Bag = { __index = { weight = function(bag) return bag.gold * 2 end } }
        shared.bag = setmetatable({ gold = 1, timer = self.object:after(99, print), items = {} }, Bag)
        shared.bag.itself = shared.bag";
    let test = "restores = function()
        local orc = world.spawn('orc')
        world.spawn('bar', { components = { hud_bar = {}, hud_rect = { follow = orc } } })
        orc:destroy()
        shared.bag.gold, shared.bag.items = 50, { 'rope' }
        wait()
        saves.save_world('slot')
        shared.bag.gold, shared.bag.stolen = 0, true
        saves.restore_world('slot')
        wait()
        local bag = shared.bag
        assert(bag:weight() == 100 and bag.items[1] == 'rope' and not bag.stolen and bag.timer and bag.itself == bag)
        assert(not pcall(test.click, world.find('bar')), 'the bar shows')
    end";
    with_tests(start, test).run_without_gpu("test game").ok();
}
