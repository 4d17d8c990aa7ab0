//! What static analysis finds in a script, and what it must leave alone.

use orogen_core::{Problem, World};
use orogen_script::prelude::{ScriptAnalysis, ScriptAnalyzer};

fn analyze(source: &str) -> ScriptAnalysis {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.luau"), source).unwrap();
    let mut world = World::new();
    orogen_scene::register(&mut world);
    let analysis = ScriptAnalyzer::new(&world).unwrap().analyze(&folder.path().join("a.luau"));
    assert_eq!(analysis.errors, []);
    analysis
}

fn messages(problems: &[Problem]) -> Vec<&str> {
    problems.iter().map(|problem| problem.message.as_str()).collect()
}

#[test]
fn unknown_names_are_found_with_their_place_and_the_name_that_was_meant() {
    for (source, expected) in [
        ("wrold.find('x')", "unknown global `wrold`; did you mean `world`?"),
        ("local speed = 1; print(`{sped}`)", "unknown global `sped`; did you mean `speed`?"),
        ("do local hidden = 1 end; print(hidden)", "unknown global `hidden`"),
        ("local function a() later() end; local function later() end", "unknown global `later`"),
        ("total += 1", "unknown global `total`"),
        ("function Missing.start() end", "unknown global `Missing`"),
        ("print(os.clock())", "unknown global `os`"),
        ("collectgarbage()", "unknown global `collectgarbage`"),
        ("local ready; if redy then end", "unknown global `redy`; did you mean `ready`?"),
        ("world.fnd('x')", "`world` has no `fnd`; did you mean `find`?"),
        ("print(time.dleta)", "`time` has no `dleta`; did you mean `delta`?"),
        ("print(math.flor(1))", "`math` has no `flor`; did you mean `floor`?"),
    ] {
        let analysis = analyze(&format!("\u{feff}-- 한글\r\n{source}"));
        assert_eq!(messages(&analysis.unknown_names), [expected]);
        assert_eq!(analysis.unknown_names[0].position.unwrap().0, 2, "{source}");
    }
    assert_eq!(analyze("local a = 1 + nope").unknown_names[0].position, Some((1, 15)));
}

#[test]
fn code_that_runs_is_not_reported() {
    let chain = String::from_iter((0..300).map(|n| format!("elseif count == {n} then print({n})\n")));
    let source = r#"--!strict
        type Pair<T> = { first: T, second: typeof(unseen) }
        export type Own = Script & { speed: number }
        type function same(t) return types.unionof(t, t) end
        const LIMIT = 3
        function helper() return count, helper, _VERSION, _G, LIMIT end
        count, other = 0, 1
        count += other
        shared.anything = shared.other
        environment.fog = {}
        time.scale = time.delta // 1
        local wrold = { find = print }
        wrold.find "world.nope" -- nope()
        for index, value in ipairs({ nope = 1 }) do if index then continue end print(value :: any) end
        repeat local done = true until done
        local Own = {}
        function Own:update(...) self.object.position = vector.zero; print(self.object.light, select(1, ...)) end
        @native local function generic<T>(value: T): T return if value then generic(value) else value end
        print(math.huge, string.format, table.unpack, unpack, utf8.char, bit32.band, buffer.create, coroutine.wrap)
        print(wait, require, snapshot, field.object, color.hex, pcall, typeof, input.pressed, saves.list, 0b1_0)
    "#;
    let analysis = analyze(&format!("{source}\nif count then\n{chain}end"));
    assert_eq!((analysis.unknown_names, analysis.warnings), (vec![], vec![]));
}

#[test]
fn what_may_be_intended_is_only_a_warning() {
    let analysis = analyze(
        "local clock = if os then os.clock else nil
        local hypot = math.hypotenuse or print
        return { start = function(self) self.object.postion = 3 end }",
    );
    assert_eq!(analysis.unknown_names, []);
    let typo = "an object has no `postion`; did you mean `position`?";
    assert_eq!(messages(&analysis.warnings), ["unknown global `os`", "`math` has no `hypotenuse`", typo]);
}

#[test]
fn strings_become_patterns_with_a_star_for_what_is_not_known() {
    for (source, expected) in [
        (r#"print("a" .. n .. (".wav"), `b{n}.ogg`, ("c%02d.png"):format(n))"#, &["a*.wav", "b*.ogg", "c*.png"][..]),
        (r#"local DIR = "sfx"; print(DIR .. "/hit.wav")"#, &["sfx", "sfx/hit.wav"]),
        (r#"local t = { stem = "lv" }; print(t.stem .. n)"#, &["lv*", "lv"]),
        (r#"local path = "step"; path ..= n"#, &["step*", "step"]),
        (r#"print("\u{C18C}\x2ewav", [[소리.wav]], f("x") .. "y")"#, &["소.wav", "소리.wav", "x", "*y"]),
    ] {
        let strings = analyze(source).strings;
        assert_eq!(Vec::from_iter(strings.iter().map(|string| string.pattern.as_str())), expected);
    }
}
