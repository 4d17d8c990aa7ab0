//! `orogen debug`, spoken to as an editor would.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::Folder;

const SCRIPT: &str = "local Game, limit = { count = 0 }, 3
local function double(number)
    local twice = number * 2
    return twice
end
function Game:update()
    local bag = { coins = { 5, 7 }, owner = self.object }

    self.count += 1
    local result = double(self.count)
    print('result', result)
    if self.count == limit then
        bag.missing.field = 1
    end
end
function Game:start()
    local before = time.frame
    wait(0.5)
    shared.waited = time.frame - before
end
return Game
";

fn project(script: &str) -> Folder {
    let folder = Folder::project(json!([{"name": "hero", "components": {"script": {"file": "game.luau"}}}]));
    folder.write("game/game.luau", script);
    folder
}

struct Editor {
    adapter: Child,
    to: Box<dyn Write>,
    from: Receiver<Value>,
    /// Those that have arrived and not been waited for.
    events: Vec<Value>,
    count: u64,
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.adapter.kill().and_then(|()| self.adapter.wait()));
    }
}

impl Editor {
    fn on_pipes(folder: &Folder) -> Self {
        let mut adapter = folder.command("debug").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (from, to) = (adapter.stdout.take().unwrap(), adapter.stdin.take().unwrap());
        Self::new(adapter, from, to)
    }

    fn new(adapter: Child, from: impl Read + Send + 'static, to: impl Write + 'static) -> Self {
        let (mut from, (sender, receiver)) = (BufReader::new(from), channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while from.read_line(&mut header).unwrap_or(0) > 0 {
                let mut body =
                    vec![0; 2 + header.strip_prefix("Content-Length: ").unwrap().trim().parse::<usize>().unwrap()];
                from.read_exact(&mut body).unwrap();
                drop(sender.send(serde_json::from_slice(&body).unwrap()));
                header.clear();
            }
        });
        let mut editor = Self { adapter, to: Box::new(to), from: receiver, events: Vec::new(), count: 0 };
        assert_eq!(editor.ask("initialize", json!({"adapterID": "orogen"}))["supportsConfigurationDoneRequest"], true);
        editor.event("initialized");
        editor
    }

    /// The deadline only ends a test that has already failed.
    #[track_caller]
    fn next(&self) -> Value {
        self.from.recv_timeout(Duration::from_secs(120)).unwrap_or_else(|error| panic!("{error}: {:?}", self.events))
    }

    #[track_caller]
    fn request(&mut self, command: &str, arguments: Value) -> Value {
        self.count += 1;
        let text =
            json!({"seq": self.count, "type": "request", "command": command, "arguments": arguments}).to_string();
        write!(self.to, "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
        loop {
            match self.next() {
                response if response["request_seq"] == self.count => return response,
                event => self.events.push(event),
            }
        }
    }

    #[track_caller]
    fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let response = self.request(command, arguments);
        assert_eq!(response["success"], true, "{response}");
        response["body"].clone()
    }

    #[track_caller]
    fn event(&mut self, name: &str) -> Value {
        loop {
            if let Some(place) = self.events.iter().position(|event| event["event"] == name) {
                return self.events.remove(place)["body"].clone();
            }
            assert!(self.events.iter().all(|event| event["event"] != "terminated"), "{:?}", self.events);
            self.events.push(self.next());
        }
    }

    fn break_at(&mut self, folder: &Folder, file: &str, breakpoints: Value) -> Value {
        let source = json!({"path": folder.path("game").join(file)});
        self.ask("setBreakpoints", json!({"source": source, "breakpoints": breakpoints}))["breakpoints"].clone()
    }

    fn launch(&mut self, arguments: Value) {
        self.ask("launch", arguments);
        self.ask("configurationDone", Value::Null);
    }

    /// Waits for a stop, and gives its reason and its stack.
    #[track_caller]
    fn stop(&mut self) -> String {
        let reason = self.event("stopped")["reason"].as_str().unwrap().to_owned();
        let stack = self.ask("stackTrace", json!({"threadId": 1}));
        let frames = stack["stackFrames"].as_array().unwrap().iter();
        frames.fold(reason, |text, it| format!("{text} {}:{}", it["name"].as_str().unwrap(), it["line"]))
    }

    #[track_caller]
    fn go(&mut self, command: &str) -> String {
        self.ask(command, json!({"threadId": 1}));
        self.stop()
    }

    fn parts(&mut self, of: &Value) -> BTreeMap<String, Value> {
        let all = self.ask("variables", json!({"variablesReference": of["variablesReference"]}))["variables"].clone();
        all.as_array().unwrap().iter().map(|it| (it["name"].as_str().unwrap().to_owned(), it.clone())).collect()
    }

    fn scope(&mut self, frame: usize, place: usize) -> BTreeMap<String, Value> {
        let scopes = self.ask("scopes", json!({"frameId": frame}));
        self.parts(&scopes["scopes"][place])
    }

    #[track_caller]
    fn evaluate(&mut self, frame: Option<usize>, expression: &str) -> Value {
        self.ask("evaluate", json!({"frameId": frame, "expression": expression}))["result"].clone()
    }

    fn disconnect(mut self) {
        self.ask("disconnect", json!({}));
        assert!(self.adapter.wait().unwrap().success());
    }
}

#[test]
fn an_editor_sets_a_breakpoint_reads_locals_and_steps() {
    let folder = project(SCRIPT);
    let mut editor = Editor::on_pipes(&folder);
    let placed = editor.break_at(&folder, "game.luau", json!([{"line": 8}, {"line": 99}]));
    assert_eq!((&placed[0]["line"], &placed[1]["verified"]), (&json!(9), &json!(false)));
    editor.launch(json!({"program": "game", "frames": 5}));
    assert_eq!(editor.stop(), "breakpoint update:9");

    let locals = editor.scope(1, 0);
    assert_eq!(Vec::from_iter(locals.keys()), ["bag", "self"]);
    assert_eq!(editor.scope(1, 1)["limit"]["value"], "3");
    let bag = editor.parts(&locals["bag"]);
    assert_eq!(editor.parts(&bag["coins"])["[2]"]["value"], "7");
    assert_eq!(editor.parts(&bag["owner"])["name"]["value"], "\"hero\"");

    assert_eq!(editor.go("next"), "step update:10");
    assert_eq!(editor.go("stepIn"), "step double:3 update:10");
    assert_eq!(editor.go("next"), "step double:4 update:10");
    assert_eq!(editor.scope(1, 0)["twice"]["value"], "2");
    assert_eq!(editor.evaluate(Some(2), "bag.coins[1] + limit, self.count"), "8\t1");
    editor.evaluate(Some(1), "twice = 40 + twice");
    assert_eq!(editor.go("stepOut"), "step update:11");

    assert_eq!(editor.go("continue"), "breakpoint update:9");
    assert_eq!(editor.event("output")["output"], "result\t42\n");
    editor.break_at(&folder, "game.luau", json!([]));
    assert_eq!(editor.go("next"), "step update:10");
    assert_eq!(editor.go("next"), "step update:11");
    assert_eq!(editor.go("continue"), "exception update:13");
    assert_eq!(editor.evaluate(Some(1), "result"), "6");
    editor.ask("continue", json!({"threadId": 1}));
    assert_eq!(editor.event("exited")["exitCode"], 1);
    editor.event("terminated");
    editor.disconnect();
}

#[test]
fn a_step_follows_a_coroutine_across_frames_and_a_condition_picks_its_stop() {
    let folder = project(&SCRIPT.replace("}, 3", "}, -1"));
    let mut editor = Editor::on_pipes(&folder);
    editor.break_at(&folder, "game.luau", json!([{"line": 18}, {"line": 3, "condition": "number == 40"}]));
    editor.launch(json!({"program": "game", "frames": 50, "stopOnEntry": true}));
    assert_eq!(editor.stop(), "entry (unnamed):1");
    assert_eq!(editor.go("continue"), "breakpoint start:18");
    assert_eq!(editor.go("next"), "step start:19");
    assert!(editor.evaluate(Some(1), "time.elapsed >= 0.499") == "true");
    assert_eq!(editor.go("continue"), "breakpoint double:3 update:10");
    assert_eq!(editor.evaluate(Some(2), "self.count"), "40");
    editor.ask("continue", json!({"threadId": 1}));
    assert_eq!(editor.event("exited")["exitCode"], 0);
}

#[test]
fn a_running_game_is_paused_and_survives_bad_requests() {
    let folder = project(
        "return { start = function() wait() while shared.spins do end end, on_destroy = function() print('bye') end }",
    );
    let mut editor = Editor::on_pipes(&folder);
    assert_eq!(editor.request("launch", json!({"program": "nowhere"}))["success"], false);
    editor.launch(json!({"program": "game", "window": false}));
    assert_eq!(editor.evaluate(None, "world.find('hero').name"), "\"hero\"");
    while editor.evaluate(None, "time.frame > 3") == "false" {}
    assert_eq!(editor.go("pause"), "pause");
    for (command, arguments) in [
        ("variables", json!({"variablesReference": 77})),
        ("scopes", json!({"frameId": 1})),
        ("evaluate", json!({"expression": "1 +"})),
        ("evaluate", json!({"expression": "error('no')"})),
        ("evaluate", json!({"expression": "local a = {} while true do a[#a + 1] = buffer.create(1e6) end"})),
        ("stackTrace", json!({"levels": "all"})),
        ("setBreakpoints", json!({})),
        ("disassemble", json!({})),
    ] {
        assert_eq!(editor.request(command, arguments)["success"], false, "{command}");
    }
    editor.evaluate(None, "shared.spins = true world.spawn():add_script('game.luau')");
    editor.break_at(&folder, "game.luau", json!([{"line": 1}]));
    assert_eq!(editor.go("continue"), "breakpoint start:1");
    editor.break_at(&folder, "game.luau", json!([]));
    editor.ask("continue", json!({"threadId": 1}));
    assert!(editor.go("pause").starts_with("pause"));
    editor.evaluate(None, "shared.spins = false");
    editor.ask("terminate", json!({}));
    editor.event("terminated");
    assert_eq!(editor.event("output")["output"], "bye\n");
    editor.disconnect();
}

#[test]
fn a_test_is_debugged_over_a_local_port_that_refuses_other_protocols() {
    let folder = project("return {}");
    folder.write(
        "game/tests/a.test.luau",
        "return { it = function()\nlocal answer = 42\ntest.press('jump')\nwait()\nend }",
    );
    let listen = || {
        let mut adapter = folder.command("debug game --port 0").stderr(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(adapter.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let port: u16 = line.strip_prefix("Waiting for an editor on 127.0.0.1:").unwrap().parse().unwrap();
        (adapter, TcpStream::connect(("127.0.0.1", port)).unwrap())
    };
    let (adapter, stream) = listen();
    let mut editor = Editor::new(adapter, stream.try_clone().unwrap(), stream);
    editor.break_at(&folder, "tests/a.test.luau", json!([{"line": 3}]));
    editor.ask("configurationDone", json!({}));
    editor.ask("attach", json!({"test": ""}));
    assert_eq!(editor.stop(), "breakpoint it:3");
    assert_eq!(editor.go("stepIn"), "step it:4");
    assert_eq!(editor.evaluate(Some(1), "answer, time.frame"), "42\t2");
    editor.disconnect();

    let (adapter, mut stream) = listen();
    stream.write_all(b"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}").unwrap();
    let output = adapter.wait_with_output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("Debug Adapter Protocol"));
}

#[test]
fn an_exported_game_has_no_debugger() {
    let folder = project("return { start = function() assert(test == nil and debug == nil) end }");
    folder.export();
    folder.play("--frames 1").ok();
    ["debug", "--port 0", "test"].into_iter().for_each(|arguments| _ = folder.play(arguments).fails(2));
}
