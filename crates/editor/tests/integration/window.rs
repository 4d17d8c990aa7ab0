//! A new user's first level, in a real window on a virtual X server.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};

use egui::{Pos2, Rect, pos2, vec2};
use orogen::prelude::{Game, Ground, Light, Quat, Script, Terrain};
use orogen_editor::Editor;
use winit::platform::x11::EventLoopBuilderExtX11;

use crate::hands::{Hands, Widgets, widgets_in};
use crate::{Project, Running, as_child, child, object, options_in};

const TEST: &str = "window::a_level_is_built_played_saved_and_reopened";
const SIZE: [usize; 2] = [1280, 800];

/// Prints each frame's widgets, and whether a press of Pause came before it.
struct Informer(bool);

impl egui::Plugin for Informer {
    fn debug_name(&self) -> &'static str {
        "informer"
    }

    fn input_hook(&mut self, _: &egui::Context, input: &mut egui::RawInput) {
        self.0 = input
            .events
            .iter()
            .any(|event| matches!(event, egui::Event::Key { key: egui::Key::Pause, pressed: true, .. }));
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        let widgets: Vec<_> =
            widgets_in(output).into_iter().map(|(name, it)| (name, [it.min.x, it.min.y, it.max.x, it.max.y])).collect();
        println!("\n{}", serde_json::json!([self.0, widgets]));
    }
}

struct Desktop<'a> {
    editor: Running,
    frames: Lines<BufReader<ChildStdout>>,
    display: &'a str,
    project: &'a Project,
}

impl<'a> Desktop<'a> {
    fn open(project: &'a Project, display: &'a str) -> Self {
        let mut command = child(TEST, project.0.path());
        command
            .env("DISPLAY", display)
            .env_remove("WAYLAND_DISPLAY")
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env("ALSA_CONFIG_PATH", "none");
        let mut editor = Running(command.stdout(Stdio::piped()).spawn().unwrap());
        let frames = BufReader::new(editor.0.stdout.take().unwrap()).lines();
        let mut desktop = Self { editor, frames, display, project };
        desktop.frame();
        desktop.xdotool(&["search", "--sync", "--name", "Orogen", "windowmove", "0", "0", "windowfocus", "--sync"]);
        desktop
    }

    fn frame(&mut self) -> (bool, Widgets) {
        let parsed =
            self.frames.find_map(|line| serde_json::from_str::<(bool, Vec<(String, [f32; 4])>)>(&line.unwrap()).ok());
        let (is_marked, widgets) = parsed.expect("the editor has ended");
        (
            is_marked,
            widgets
                .into_iter()
                .map(|(name, [a, b, c, d])| (name, Rect::from_min_max(pos2(a, b), pos2(c, d))))
                .collect(),
        )
    }

    fn xdotool(&self, arguments: &[&str]) {
        assert!(Command::new("xdotool").args(arguments).env("DISPLAY", self.display).status().unwrap().success());
    }

    /// Events arrive in order, so the frame that has the mark has had all before it.
    fn act(&mut self, arguments: &[&str]) -> Widgets {
        if !arguments.is_empty() {
            self.xdotool(arguments);
        }
        self.xdotool(&["key", "Pause"]);
        std::iter::repeat_with(|| self.frame()).find(|(is_marked, _)| *is_marked).unwrap().1
    }

    /// The server keeps its screen in a file, which ends with the pixels as blue, green, red and a spare byte.
    fn look(&mut self, step: &str) -> image::RgbImage {
        (0..3).for_each(|_| _ = self.widgets());
        let file = fs::read(self.project.0.path().join("Xvfb_screen0")).unwrap();
        let pixels =
            file[file.len() - 4 * SIZE[0] * SIZE[1]..].chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0]]);
        let picture = image::RgbImage::from_raw(SIZE[0] as u32, SIZE[1] as u32, pixels.collect()).unwrap();
        std::env::var_os("OROGEN_SCREENSHOTS")
            .inspect(|folder| picture.save(Path::new(folder).join(format!("{step}.png"))).unwrap());
        picture
    }

    fn quit(mut self) {
        self.xdotool(&["key", "ctrl+q"]);
        self.frames.by_ref().for_each(drop);
        assert!(self.editor.0.wait().unwrap().success());
    }
}

impl Hands for Desktop<'_> {
    fn widgets(&mut self) -> Widgets {
        self.act(&[])
    }

    fn point_at(&mut self, at: Pos2) {
        self.act(&["mousemove", &format!("{:.0}", at.x), &format!("{:.0}", at.y)]);
    }

    fn button(&mut self, is_down: bool) {
        self.act(&[if is_down { "mousedown" } else { "mouseup" }, "1"]);
    }

    /// On a slow machine, a press that lasted a frame would be too long for a click.
    fn click_at(&mut self, at: Pos2) {
        self.point_at(at);
        self.act(&["click", "1"]);
    }

    fn key(&mut self, keys: &str) {
        self.act(&["key", keys]);
    }

    fn write(&mut self, text: &str) {
        self.act(&["type", text]);
    }
}

fn count(picture: &image::RgbImage, area: Rect, is_it: fn([u8; 3]) -> bool) -> usize {
    picture
        .enumerate_pixels()
        .filter(|(x, y, pixel)| area.contains(pos2(*x as f32, *y as f32)) && is_it(pixel.0))
        .count()
}

#[test]
fn a_level_is_built_played_saved_and_reopened() {
    if let Some(folder) = as_child() {
        let context = egui::Context::default();
        context.enable_accesskit();
        context.add_plugin(Informer(false));
        let event_loop = winit::event_loop::EventLoop::builder().with_any_thread(true).build().unwrap();
        return Editor::open(folder.join("valley/main.json"), options_in(&folder))
            .unwrap()
            .run_with(context, event_loop)
            .unwrap();
    }
    let project = Project::new();
    let heights = fs::read(project.path("hills.png")).unwrap();
    let mut server = Command::new("Xvfb");
    server
        .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x800x24", "-fbdir"])
        .arg(project.0.path());
    let mut server = Running(
        server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is needed; scripts/test installs it"),
    );
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let (is_green, is_outline) = (
        |[r, g, b]: [u8; 3]| g > r && g.saturating_sub(b) > 25,
        |[r, g, b]: [u8; 3]| r > 250 && (150..175).contains(&g) && b < 70,
    );

    let mut user = Desktop::open(&project, &display);
    let view = user.find("Scene view");
    let at = |x: f32, y: f32| view.center() + vec2(x, y);
    assert!(count(&user.look("1-empty"), view, is_green) < 1000);

    user.click("Terrain tab");
    user.click("Import…");
    user.find("File name");
    user.write("hills.png");
    user.look("2-import");
    user.key("Return");
    user.click("Raise");
    assert!(count(&user.look("3-terrain"), view, is_green) > 20_000);

    user.key("bracketright");
    user.key("bracketright");
    user.drag(&[at(-150.0, 0.0), at(-140.0, -5.0), at(-130.0, -10.0), at(-115.0, -15.0), at(-100.0, -20.0)]);
    user.look("4-sculpt");
    user.click("Paint");
    user.click("Sand");
    user.key("bracketleft");
    user.key("bracketleft");
    user.drag(&[at(-90.0, 120.0), at(-70.0, 90.0), at(-40.0, 60.0), at(-10.0, 35.0), at(0.0, 10.0), at(0.0, 5.0)]);
    user.click("Scatter");
    user.click("Add a kind to paint");
    user.click("Pine");
    user.drag(&[at(20.0, -60.0), at(60.0, -50.0), at(100.0, -40.0), at(140.0, -20.0), at(170.0, 0.0), at(160.0, 20.0)]);
    user.look("5-paint");

    user.drag_to("hut.obj", at(0.0, 0.0));
    user.find("Remove Model");
    user.key("f");
    assert!(count(&user.look("6-model"), view, is_outline) > 500);
    user.click("Create");
    user.click("Lamp");
    user.enter("Intensity", "55");
    user.look("7-lamp");

    user.click("hut");
    user.click("Add component");
    user.click("New script…");
    user.find("File name");
    user.key("Return");
    user.enter("Turn speed", "45");
    user.click("camera");
    user.key("ctrl+shift+f");
    user.click("hut");
    user.look("8-script");

    user.click("Play");
    user.find("text hut has started");
    user.look("9-play");
    user.click("Stop");
    user.key("ctrl+s");
    user.find("text Saved ");
    user.quit();

    let mut user = Desktop::open(&project, &display);
    user.click("lamp");
    user.click("Statistics tab");
    assert!(count(&user.look("10-reopened"), view, is_green) > 20_000 && !user.has("Recover"));
    user.quit();

    let document = project.open();
    let (world, hut) = (document.world(), object(&document, "hut"));
    assert_eq!(object(&document, "lamp").get::<Light>().unwrap().intensity, 55.0);
    assert_eq!((hut.rotation(), hut.get::<Script>().unwrap().field("turn_speed")), (Quat::IDENTITY, Some(45.into())));
    assert!((world.height_at(hut.position().x, hut.position().z).unwrap() + 1.0 - hut.position().y).abs() < 0.01);
    let plain = orogen::TerrainOptions { refine: None, ..Default::default() };
    let (imported, terrain) = (
        Game::open_after(project.path("hills.png"), plain, |_| Ok(())).unwrap(),
        object(&document, "hills").get::<Terrain>().unwrap().clone(),
    );
    let points = || (-60..60).flat_map(|x| (-60..60).map(move |z| [x as f32, z as f32]));
    let raised = points()
        .filter(|&[x, z]| world.height_at(x, z).unwrap() > imported.world.height_at(x, z).unwrap() + 0.01)
        .count();
    assert!((50..3000).contains(&raised), "{raised}");
    assert!(terrain.layers.iter().any(|layer| layer.name == "sand" && layer.map.is_some()));
    assert!(terrain.scatter[0].mask.is_some() && fs::read(project.path("hills.png")).unwrap() == heights);
}
