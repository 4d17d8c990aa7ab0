//! `print`, the console, the profile and the debugger's effect on limits.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use orogen_core::{capture_told, profile};

use crate::*;

fn printed(code: &str) -> String {
    let (outcome, lines) = capture_told(|| Stage::of(&starting(code)).run(0));
    outcome.unwrap();
    lines.join("\n")
}

#[test]
fn print_shows_tables_in_order_and_within_limits() {
    let mixed = "{ 1, 'two', zebra = true, apple = { x = vector.one }, [10] = 0, ['a b'] = math.sin }";
    assert_eq!(
        printed(&format!("print('plain', nil, {mixed}, {{}})")),
        "plain\tnil\t{ 1, \"two\", [10] = 0, [\"a b\"] = <function sin>, apple = { x = (1, 1, 1) }, zebra = true }\t{}"
    );
    assert_eq!(
        printed("local a, b = {}, { 1 } a.me, a.x, a.y = a, b, b print(a)"),
        "{ me = <cycle>, x = { 1 }, y = { 1 } }"
    );
    assert_eq!(printed("print({ { { { { { 1 } } } } } })"), "{ { { { { {...} } } } } }");
    assert!(printed("print(table.create(50000, 7))").ends_with("7, 7, ... 49900 more }"));
    assert_eq!(printed("print({ setmetatable({}, { __tostring = function() return 'mine' end }) })"), "{ mine }");
    assert!(printed("print({ world.spawn('door') })").contains("door"));
    assert!(printed("print(self.object:add('light', { intensity = 7 }))").contains("intensity = 7"));
    assert_eq!(
        printed("print({ a = ('x'):rep(99), b = 1 })"),
        format!("{{\n    a = \"{}\",\n    b = 1,\n}}", "x".repeat(99))
    );
    let wide = printed("local t = 0 for _ = 1, 5 do t = table.create(100, t) end print(t)");
    assert!(wide.len() < 20_000, "{}", wide.len());
}

#[test]
fn the_console_evaluates_keeps_its_globals_and_survives_errors() {
    let mut stage = Stage::of("return { count = 0, update = function(self) self.count += 1 end }");
    stage.write("rules.luau", "return { most = 9 }");
    stage.run(3).unwrap();
    stage.world.script_limits().steps = 10_000;
    let mut evaluate = |code| stage.world.evaluate_luau(code).unwrap_or_else(|error| format!("error: {error}"));
    assert_eq!(evaluate("it = world.find_id('main').script"), "");
    assert_eq!(evaluate("it.count, 'a', require('rules')"), "3\t\"a\"\t{ most = 9 }");
    assert_eq!(evaluate("error('no')"), "error: no");
    assert!(evaluate("1 +").starts_with("error:") && evaluate("while true do end").contains("endless loop"));
    assert_eq!(evaluate("it.count = 10"), "");
    stage.run(1).unwrap();
    assert_eq!(stage.field("main", "count"), 11.0.into());
}

#[test]
fn the_profile_has_one_span_for_each_file_and_changes_nothing() {
    let run = |is_on| {
        let mut stage = Stage::new();
        stage.write(
            "a.luau",
            "return { update = function(self) shared.log = `{shared.log}a` self.object:find('none') end }",
        );
        stage.write(
            "b.luau",
            "return { update = function(self) shared.log = `{shared.log}b` world.find_id('c'):send('poke') end }",
        );
        stage.write("c.luau", "return { poke = function() shared.log ..= 'c' end }");
        let objects = "aabaaabbab".chars().enumerate().map(|(at, it)| scripted(&at.to_string(), &format!("{it}.luau")));
        stage.load(objects.chain([scripted("c", "c.luau")]).collect()).unwrap();
        stage.run(1).unwrap();
        profile::set_enabled(is_on);
        stage.run(1).unwrap();
        (profile::take(), stage.world.evaluate_luau("shared.log").unwrap())
    };
    let ((none, plain), (spans, profiled)) = (run(false), run(true));
    assert!(none.is_empty() && plain == profiled);
    let files: Vec<_> = spans.iter().filter(|span| span.name.ends_with(".luau")).collect();
    assert_eq!(Vec::from_iter(files.iter().map(|span| span.name)), ["a.luau", "b.luau", "c.luau"]);
    let (start, end) = (files[0].start, files[2].start + files[2].duration);
    assert!(spans.iter().any(|it| it.name == "scripts" && it.start <= start && end <= it.start + it.duration));
}

#[test]
fn time_spent_stopped_counts_against_no_limit() {
    let mut stage = Stage::new();
    stage.write("main.luau", starting("for turn = 1, 5 do\nfor _ = 1, 100 do end\nend"));
    let stops = Arc::new(AtomicUsize::new(0));
    let counted = stops.clone();
    let debugger = ScriptDebugger::new(move |_, inspector| {
        let turn = inspector.evaluate(Some(0), "for _ = 1, 900 do end return turn").unwrap().value;
        assert_eq!(turn, (counted.fetch_add(1, Ordering::Relaxed) + 1).to_string());
        std::thread::sleep(Duration::from_millis(300));
        ResumeMode::Continue
    });
    assert_eq!(debugger.set_breakpoints(&stage.path("main.luau"), &[(4, None)]), [Ok(4)]);
    stage.world.attach_debugger(&debugger).unwrap();
    *stage.world.script_limits() = ScriptLimits { steps: 1000, time: Duration::from_millis(200), ..Default::default() };
    stage.load(json!([scripted("main", "main.luau")])).unwrap();
    stage.run(1).unwrap();
    assert_eq!(stops.load(Ordering::Relaxed), 5);
}

#[test]
fn a_stop_at_a_limit_shows_the_callers_locals_and_none_that_are_lost() {
    let mut stage = Stage::new();
    stage.write(
        "main.luau",
        starting("local kept = 5\nlocal function spin() local lost = 1 while true do end end\nspin()"),
    );
    let (sender, seen) = std::sync::mpsc::channel();
    let debugger = ScriptDebugger::new(move |reason, inspector| {
        let values =
            [(0, "lost"), (1, "kept")].map(|(frame, name)| inspector.evaluate(Some(frame), name).unwrap().value);
        sender.send((matches!(reason, StopReason::Error(_)), values)).unwrap();
        ResumeMode::Continue
    });
    stage.world.attach_debugger(&debugger).unwrap();
    stage.world.script_limits().steps = 1000;
    stage.load(json!([scripted("main", "main.luau")])).unwrap();
    assert_says(stage.run(1), "endless loop");
    assert_eq!(Vec::from_iter(seen.try_iter()), [(true, ["nil".to_owned(), "5".to_owned()])]);
}
