//! A real window on a virtual X server, driven by real key and mouse events.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::scripts::scripted;
use crate::{Folder, SCENE, outcome};

/// Ends a process with the test, however that goes.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}

/// Looks again and again until something holds. The deadline only ends a test that has already failed.
#[track_caller]
pub fn wait_for<T: std::fmt::Debug>(
    folder: &Folder,
    what: &str,
    look: impl Fn() -> T,
    holds: impl Fn(&T) -> bool,
) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        let seen = look();
        if holds(&seen) {
            return seen;
        }
        assert!(Instant::now() < deadline, "never saw {what}: {seen:?}\n{}", folder.read("log"));
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub struct Desktop {
    pub game: Running,
    pub server: Running,
    display: String,
    pub window: String,
    pub folder: Folder,
}

/// How many pixels of the screen show the scene's background, its quad, and white text.
#[derive(Debug)]
pub struct Seen {
    background: usize,
    pub quad: usize,
    pub text: usize,
}

impl Desktop {
    fn open(scale: &str) -> Self {
        Self::open_in(Folder::new(), scale, "")
    }

    fn open_in(folder: Folder, scale: &str, options: &str) -> Self {
        let mut game = folder.command(&format!("run scene.json --size 160x120 --record input.jsonl {options}"));
        game.env("WINIT_X11_SCALE_FACTOR", scale);
        Self::start(folder, game).focused()
    }

    /// Starts a program on a new server. Its only sound devices are those of the folder's `alsa.conf`.
    pub fn start(folder: Folder, mut game: Command) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24", "-fbdir"])
            .arg(folder.0.path());
        let mut server = Running(
            server
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .expect("Xvfb is needed; scripts/test installs it"),
        );
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());

        game.env("DISPLAY", &display)
            .env("ALSA_CONFIG_PATH", "alsa.conf")
            .stderr(fs::File::create(folder.path("log")).unwrap());
        Self { game: Running(game.spawn().unwrap()), server, display, window: String::new(), folder }
    }

    /// Waits for the scene to show, and gives the window the focus at the top left of the screen.
    pub fn focused(mut self) -> Self {
        self.wait_until("the first frame", |seen| seen.quad > 0);
        self.window = self.xdotool("search --class .");
        self.xdotool(&format!("windowmove {0} 0 0 windowfocus --sync {0}", self.window));
        self
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        outcome(Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display))
            .ok()
            .out
            .trim()
            .to_owned()
    }

    /// The server keeps its screen in a file, which ends with the pixels as blue, green, red and a spare byte.
    fn look(&self) -> Seen {
        let file = fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        let count = |is_it: fn(&[u8]) -> bool| {
            file[file.len() - 640 * 480 * 4..].chunks(4).filter(|pixel| is_it(pixel)).count()
        };
        Seen {
            background: count(|pixel| pixel[0] > 200 && pixel[2] < 100),
            quad: count(|pixel| pixel[2] > 120 && pixel[2] - 30 > pixel[0]),
            text: count(|pixel| pixel[..3].iter().all(|channel| *channel > 200)),
        }
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, holds: impl Fn(&Seen) -> bool) -> Seen {
        wait_for(&self.folder, what, || self.look(), holds)
    }

    pub fn wait_for_input(&self, text: &str) {
        self.wait_until(text, |_| self.folder.read("input.jsonl").contains(text));
    }

    fn quit(&mut self) {
        self.xdotool("key Escape");
        self.wait_for_input("Escape");
        assert!(self.game.0.wait().unwrap().success(), "{}", self.folder.read("log"));
    }
}

fn fills(seen: &Seen, pixels: usize) -> bool {
    (pixels * 97 / 100..=pixels).contains(&(seen.background + seen.quad))
}

#[test]
fn a_key_moves_the_camera_a_resize_is_survived_and_the_recording_replays() {
    let mut desktop = Desktop::open("1");
    let start = desktop.wait_until("the whole window", |seen| fills(seen, 160 * 120));

    desktop.xdotool("keydown s");
    desktop.wait_until("the quad recede", |seen| seen.quad < start.quad * 3 / 4);
    desktop.xdotool("keyup s");
    desktop.wait_for_input(r#""key":"KeyS","down":false"#);

    let [large, ..] = [(400, 300), (1, 1), (333, 201)].map(|(width, height)| {
        desktop.xdotool(&format!("windowsize {} {width} {height}", desktop.window));
        desktop.wait_until("the new size", |seen| fills(seen, width * height))
    });
    // A window that has shrunk shows a part of its last frame until the next is drawn.
    let solid = desktop.wait_until("a smaller quad", |seen| fills(seen, 333 * 201) && seen.quad < large.quad * 3 / 5);
    desktop.xdotool("key F2");
    desktop.wait_until("wireframe", |seen| seen.quad < solid.quad / 2 && seen.text > 0);
    desktop.xdotool("key F2");
    let solid = desktop
        .wait_until("solid again", |seen| seen.quad > solid.quad / 2 && seen.text == 0 && fills(seen, 333 * 201));
    desktop.xdotool("key F3");
    desktop.wait_until("the counters", |seen| seen.text > 1000);
    desktop.xdotool("key F3 mousemove 100 100 mousedown 3");
    desktop.wait_for_input(r#""button":"Right","down":true"#);
    desktop.xdotool("mousemove_relative 40 0");
    desktop.wait_for_input(r#""motion":[40"#);
    desktop.xdotool("mouseup 3 click 4");
    desktop.wait_for_input("wheel");
    desktop.quit();

    let frames = desktop.folder.read("input.jsonl").matches("delta").count();
    let camera = &desktop.folder.run(&format!("sim scene.json --frames {frames} --input input.jsonl")).json()["objects"]
        ["camera"];
    // The quad's size on the screen tells how far away the real camera was.
    let distance = 201.0 / (solid.quad as f64).sqrt() / (2.0 * 22.5f64.to_radians().tan());
    assert!((camera["position"][2].as_f64().unwrap() / distance - 1.0).abs() < 0.04, "{camera} against {distance}");
    assert!(camera["rotation"][1].as_f64().unwrap() < -0.03, "the mouse turned it to the right: {camera}");
}

const LOOKS_AROUND: &str = "return {
    start = function(self) input.cursor_locked, self.turned = true, 0 end,
    update = function(self)
        self.turned += input.motion.x
        if input.pressed('KeyT') then print(`turned {self.turned}`) end
        if input.pressed('MouseLeft') then print('fired') end
        if input.pressed('Escape') and not input.held('KeyQ') then input.consume('pause') end
    end,
    on_destroy = function() print('ended') end,
}";

impl Desktop {
    /// Waits until the game has taken in all the input so far, and has run a frame after that.
    fn settle(&self) {
        let count = |text: &str| self.folder.read("input.jsonl").matches(text).count();
        let marks = count("KeyM");
        self.xdotool("key m");
        self.wait_until("the mark", |_| count("KeyM") == marks + 2);
        let frames = count("delta");
        self.wait_until("another frame", |_| count("delta") > frames + 1);
    }

    /// Moves the mouse far to the right, and returns whether the cursor stayed in the window.
    fn holds_cursor(&self) -> bool {
        self.settle();
        let at = self.xdotool("mousemove_relative 300 0 getmouselocation");
        at.split([':', ' ']).nth(1).unwrap().parse::<u32>().unwrap() < 160
    }
}

#[test]
fn a_locked_cursors_motion_arrives_once_and_a_consumed_escape_does_not_quit() {
    let mut desktop = Desktop::open_in(scripted(LOOKS_AROUND), "1", "");
    assert!(desktop.holds_cursor());
    desktop.xdotool("mousemove_relative 7 0 mousemove_relative 7 0 mousemove_relative 7 0 mousedown 3");
    desktop.xdotool("mousemove_relative 10 1 mouseup 3 key t key Escape");
    desktop.settle();
    assert!(desktop.folder.read("log").contains("turned 331"), "{}", desktop.folder.read("log"));
    desktop.xdotool("keydown q");
    desktop.quit();
}

#[test]
fn in_an_exported_game_escape_frees_the_cursor_and_a_click_takes_it_back() {
    let folder = scripted(LOOKS_AROUND);
    folder.write("project/main.json", folder.read("scene.json"));
    folder.write("project/quad.luau", LOOKS_AROUND);
    folder.write("project/project.json", r#"{"title": "Hill Walk 2"}"#);
    folder.run("export project -o dist").ok();
    let game = folder.command_of(folder.path("dist/game"), "--size 160x120 --record input.jsonl");
    let desktop = Desktop::start(folder, game).focused();
    assert_eq!(desktop.xdotool("search --class ^hill-walk-2$"), desktop.window);
    assert!(desktop.holds_cursor());

    // It has no console, which would take these keys.
    desktop.xdotool("key F1 x");
    desktop.wait_for_input(r#""key":"KeyX","down":true"#);

    // With Q held, the script does not consume it.
    desktop.xdotool("keydown q key Escape");
    assert!(!desktop.holds_cursor());
    desktop.xdotool("mousemove 50 50 click 1");
    assert!(desktop.holds_cursor());
    desktop.xdotool("key t click 1");
    desktop.settle();
    let log = desktop.folder.read("log");
    assert!(log.contains("turned 600") && log.matches("fired").count() == 1 && !log.contains("ended"), "{log}");
}

#[test]
fn a_high_dpi_window_reloads_its_scene_and_shows_a_broken_edit() {
    let mut desktop = Desktop::open("2");
    let start = desktop.wait_until("twice the pixels each way", |seen| fills(seen, 320 * 240));

    desktop.folder.write("scene.json", SCENE.replace("\"fov\"", "\"fvo\""));
    desktop.wait_until("the error over the old scene", |seen| seen.text > 500);
    assert!(desktop.folder.read("log").contains("did you mean `fov`?"));
    desktop.folder.write("scene.json", SCENE.replace("\"fov\": 45", "\"fov\": 90"));
    desktop.wait_until("the new scene and no error", |seen| seen.text == 0 && (1..start.quad / 4).contains(&seen.quad));
    desktop.quit();
}

#[test]
fn with_no_sound_device_a_window_says_so_once() {
    let mut desktop = Desktop::open_in(crate::sound::noisy_folder(), "1", "");
    desktop.wait_for_input(r#""frame":20"#);
    desktop.quit();
    let log = desktop.folder.read("log");
    assert!(log.matches("no sound device").count() == 1 && !log.contains("ALSA"), "{log}");
}

#[test]
fn a_window_plays_its_scene_on_the_default_device() {
    use std::io::Read;

    let folder = crate::sound::noisy_folder();
    // A pipe holds the mixer back as a real device does; a plain file would grow as fast as the CPU can mix.
    outcome(Command::new("mkfifo").arg(folder.path("heard.raw"))).ok();
    folder.write("alsa.conf", crate::sound::INTO_A_FILE);
    let mut pipe = fs::File::options().read(true).write(true).open(folder.path("heard.raw")).unwrap();
    let _kept_open = pipe.try_clone().unwrap();
    let desktop = Desktop::open_in(folder, "1", "");
    let reader = std::thread::spawn(move || {
        let mut bytes = vec![0; 8 * 4800];
        let mut blocks = std::iter::repeat_with(|| {
            pipe.read_exact(&mut bytes).unwrap();
            let samples = bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample).abs());
            [0, 1].map(|side| samples.clone().skip(side).step_by(2).fold(0.0, f32::max))
        });
        blocks.find(|peaks| peaks[0] > 0.0).and_then(|_| blocks.next()).unwrap()
    });
    desktop.wait_until("any sound", |_| reader.is_finished());
    let [left, right] = reader.join().unwrap();
    // The source is 4 m to the left: half its level, panned as far as it goes.
    let expected = [1.9f32, 0.1].map(|power| 0.25 * power.sqrt());
    assert!((left - expected[0]).abs() < 0.01 && (right - expected[1]).abs() < 0.01, "{left}, {right}");
    assert!(!desktop.folder.read("log").contains("sound device"));
}

#[test]
fn clicks_in_a_window_that_is_resized_replay_without_one() {
    let (folder, slot) = (Folder::new(), "data/orogen/Clicks/saves/one.json");
    let scene = |on: bool| {
        let toggles = [("a", "top_left"), ("b", "bottom_right")].map(|(id, anchor)| {
            let rect = format!(r#"{{"anchor": "{anchor}", "offset": [0, 0], "width": 240, "height": 180}}"#);
            format!(r#"{{"id": "{id}", "components": {{"hud_toggle": {{"on": {on}}}, "hud_rect": {rect}}}}},"#)
        });
        let still = SCENE.replace("[0, 90, 0]", "[0, 0, 0]");
        still.replace(r#""objects": ["#, &format!(r#""objects": [{}"#, toggles.concat()))
    };
    folder.write("scene.json", scene(false));
    folder.write("clicked.json", scene(true));
    fs::create_dir_all(folder.path(slot).parent().unwrap()).unwrap();
    folder.write(slot, "42");

    let mut desktop = Desktop::open_in(folder, "1", "--name Clicks");
    let click = |x: u32, y: u32, count: usize| {
        desktop.xdotool(&format!("mousemove {x} {y} click 1"));
        let releases = || desktop.folder.read("input.jsonl").matches(r#""button":"Left","down":false"#).count();
        desktop.wait_until("the click", |_| releases() == count);
    };
    // Neither would hit on a screen of 1280 × 720.
    click(150, 110, 1);
    desktop.xdotool(&format!("windowsize {} 300 480", desktop.window));
    desktop.wait_for_input(r#""screen":[300,480]"#);
    click(290, 470, 2);
    click(290, 470, 3);
    click(150, 110, 4);
    desktop.quit();

    let (folder, recording) = (&desktop.folder, desktop.folder.read("input.jsonl"));
    assert!(recording.starts_with(r#"{"frame":0,"saves":{"one":"42"}}"#), "{recording:.200}");
    let hash = |arguments: &str| folder.run_without_gpu(&format!("sim {arguments}")).json()["hash"].clone();
    let replayed = format!("scene.json --frames {} --input input.jsonl", recording.matches("delta").count());
    assert_eq!(hash(&replayed), hash("clicked.json --frames 0"));
    assert_ne!(hash(&replayed), hash("scene.json --frames 0"));
}

#[test]
fn typing_in_a_window_replays_without_one() {
    let folder = Folder::new();
    let input = r#"{"id": "name", "components": {"hud_text_input": {"editing": true}}},"#;
    folder.write("scene.json", SCENE.replace(r#""objects": ["#, &format!(r#""objects": [{input}"#)));
    let mut desktop = Desktop::open_in(folder, "1", "");
    desktop.xdotool("type wrong");
    desktop.xdotool("key ctrl+a H i x BackSpace exclam Return");
    desktop.wait_for_input(r#""key":"Enter","down":false"#);
    desktop.quit();

    let folder = &desktop.folder;
    let mut game = orogen::testing::Harness::open(folder.path("scene.json"));
    game.play_input(folder.path("input.jsonl")).unwrap();
    game.frames(folder.read("input.jsonl").matches("delta").count() as _);
    let typed = game.world.get::<orogen::HudTextInput>(game.find("name")).unwrap();
    assert_eq!((&*typed.text, typed.editing), ("Hi!", false));
}

#[test]
fn a_recorded_run_of_scripts_and_physics_replays_to_its_hash() {
    let script = "local Quad = { presses = 0 }
        function Quad:start()
            world.spawn('floor', { position = vector.create(0, -9, 0), components = { collider = { size = vector.create(99, 1, 99) } } })
            self.object:every(0.1, function() self.object:rotate(vector.create(0, 0, math.random(30))) end)
        end
        function Quad:update(dt)
            self.wander = (self.wander or 0) + dt * input.cursor.x
            if input.pressed('jump') then
                self.presses += 1
                world.spawn('box', { components = { collider = {}, rigid_body = { velocity = vector.create(math.random(), -30, 0) } } })
                self.object:after(0.5, function() print(`landed {self.presses}`) end)
            end
        end
        return Quad";
    let mut desktop = Desktop::open_in(scripted(script), "1", "");
    for presses in 1..=3 {
        desktop.xdotool(&format!("mousemove {} 50 key space", 30 * presses));
        desktop.wait_until("the box land", |_| desktop.folder.read("log").contains(&format!("landed {presses}")));
    }
    desktop.quit();

    let log = desktop.folder.read("log");
    let words: Vec<_> = log.lines().find(|line| line.starts_with("Recorded")).unwrap().split([' ', '.']).collect();
    let (frames, hash) = (words[1], words[words.len() - 2]);
    let replay = |input: &str| desktop.folder.run(&format!("sim scene.json --frames {frames} {input}")).json();
    assert_eq!(replay("--input input.jsonl")["hash"], hash);
    assert_ne!(replay("")["hash"], hash);
}

#[test]
fn a_window_outlives_an_endless_loop_and_runs_the_script_once_it_is_mended() {
    let folder = scripted("return { update = function()\nwhile input.pressed('jump') do pcall(error) end end }");
    let mut desktop = Desktop::open_in(folder, "1", "");
    let start = desktop.wait_until("the whole window", |seen| fills(seen, 160 * 120));
    desktop.xdotool("key space");
    desktop.wait_until("the error over the scene", |seen| seen.text > 100);
    desktop.xdotool("key space key x");
    desktop.wait_for_input("KeyX");
    assert_eq!(desktop.folder.read("log").matches("quad.luau:2:").count(), 1);
    desktop.folder.write("quad.luau", "return { update = function(self) self.object.scale = vector.one * 2 end }");
    desktop.wait_until("a larger quad and no error", |seen| seen.text == 0 && seen.quad > 3 * start.quad);
    desktop.quit();
}

#[test]
fn the_console_changes_the_running_game_and_keeps_its_keys_from_it() {
    let mut desktop = Desktop::open("1");
    desktop.xdotool("key F1");
    desktop.wait_until("the console", |seen| seen.text > 50);
    desktop.xdotool("type world.object_count*70");
    desktop.xdotool("key BackSpace Return Up Home minus Return Escape");
    let has = |text| desktop.folder.read("log").contains(text);
    desktop.wait_until("the answers", |seen| has("> world.object_count*7\n35\n") && has("\n-35\n") && seen.text == 0);
    assert!(!desktop.folder.read("input.jsonl").contains(r#""down":true"#));
    desktop.xdotool("key F1");
    desktop.xdotool("type --args 1 world.quit() key Return");
    assert!(desktop.game.0.wait().unwrap().success());
}
