//! An editor in a real window on a virtual X server, driven by real mouse and key events.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};

use egui::{Pos2, Rect, pos2};
use orogen_editor::Editor;
use winit::platform::x11::EventLoopBuilderExtX11;

use crate::hands::{Hands, Widgets, widgets_in};
use crate::{Project, Running, child, options_in};

const SIZE: [usize; 2] = [1280, 800];

/// An Xvfb process, and the name of its display.
pub struct Server(#[expect(dead_code, reason = "dropping it ends the server")] Running, String);

impl Server {
    pub fn start(project: &Project) -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x800x24", "-fbdir"]);
        server.arg(project.0.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Running(server.spawn().expect("Xvfb is needed; scripts/test installs it"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(server, format!(":{number}"))
    }
}

pub fn be_the_editor(folder: &Path) {
    let context = egui::Context::default();
    context.enable_accesskit();
    context.add_plugin(Informer(false));
    let event_loop = winit::event_loop::EventLoop::builder().with_any_thread(true).build().unwrap();
    Editor::open(folder.join("valley/main.json"), options_in(folder)).unwrap().run_with(context, event_loop).unwrap();
}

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

pub struct Desktop<'a> {
    editor: Running,
    frames: Lines<BufReader<ChildStdout>>,
    display: &'a str,
    project: &'a Project,
}

impl<'a> Desktop<'a> {
    /// Runs `test` again in a child process, which must call [`be_the_editor`].
    pub fn open(test: &str, project: &'a Project, Server(_, display): &'a Server) -> Self {
        let mut command = child(test, project.0.path());
        let programs = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
        command
            .env("DISPLAY", display)
            .env("PATH", programs)
            .env("OROGEN_PLAYERS", project.0.path().join("players"))
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("XDG_CURRENT_DESKTOP")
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

    /// Runs xdotool, and then presses Pause as a marker. Events arrive in order, so the frame that sees the marker has
    /// seen all earlier events.
    pub fn act(&mut self, arguments: &[&str]) -> Widgets {
        if !arguments.is_empty() {
            self.xdotool(arguments);
        }
        self.xdotool(&["key", "Pause"]);
        std::iter::repeat_with(|| self.frame()).find(|(is_marked, _)| *is_marked).unwrap().1
    }

    /// Takes a screenshot. Xvfb keeps its screen in a file, which ends with the pixels as blue, green, red and a spare
    /// byte.
    pub fn look(&mut self, step: &str) -> image::RgbImage {
        self.point_at(pos2(900.0, 790.0));
        // If the screenshot is kept, allow time for the terrain and the lighting to settle.
        let frames = if std::env::var_os("OROGEN_SCREENSHOTS").is_some() { 12 } else { 3 };
        (0..frames).for_each(|_| _ = self.widgets());
        let file = fs::read(self.project.0.path().join("Xvfb_screen0")).unwrap();
        let pixels =
            file[file.len() - 4 * SIZE[0] * SIZE[1]..].chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0]]);
        let picture = image::RgbImage::from_raw(SIZE[0] as u32, SIZE[1] as u32, pixels.collect()).unwrap();
        std::env::var_os("OROGEN_SCREENSHOTS")
            .inspect(|folder| picture.save(Path::new(folder).join(format!("{step}.png"))).unwrap());
        picture
    }

    pub fn quit(mut self) {
        self.xdotool(&["key", "ctrl+q"]);
        self.frames.by_ref().for_each(drop);
        assert!(self.editor.0.wait().unwrap().success());
    }
}

impl Hands for Desktop<'_> {
    const PATIENCE: u64 = 120;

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

    fn right_click(&mut self) {
        self.act(&["click", "3"]);
    }

    fn key(&mut self, keys: &str) {
        self.act(&["key", keys]);
    }

    fn write(&mut self, text: &str) {
        self.act(&["type", "--", text]);
    }
}

pub fn count(picture: &image::RgbImage, area: Rect, is_it: fn([u8; 3]) -> bool) -> usize {
    picture
        .enumerate_pixels()
        .filter(|(x, y, pixel)| area.contains(pos2(*x as f32, *y as f32)) && is_it(pixel.0))
        .count()
}
