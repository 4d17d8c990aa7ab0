//! Exporting the project and running its tests. The `orogen` program does both, and a dialog shows what it prints.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command as Program, Stdio};
use std::sync::mpsc::{Receiver, channel};

use orogen::{Error, Result, files, tell};

use super::file::save_all;
use crate::desk::Desk;
use crate::extensions::{Command, Extensions};
use crate::project::free_name;
use crate::theme;
use crate::widgets::{buttons, colored, modal};

pub(super) fn register(extensions: &mut Extensions) {
    let targets = [("For Linux", "linux"), ("For Windows", "windows"), ("For macOS", "macos"), ("For the web", "web")];
    let offered = targets.into_iter().filter(|(_, target)| *target != "macos" || cfg!(target_os = "macos"));
    let exports = offered.map(|(label, target)| {
        Command::new("File/Export", label, move |desk| save_all(desk, |desk| export(desk, target)))
    });
    extensions.add_commands(exports.chain([Command::new("File", "Run the tests", |desk| save_all(desk, test))]));
}

/// Returns a command that runs `orogen`: the current executable if it has that name, or else the one on `PATH`.
fn orogen(arguments: &[&str]) -> Program {
    let own = std::env::current_exe().ok().filter(|program| program.file_stem().is_some_and(|name| name == "orogen"));
    let mut program = Program::new(own.map_or(OsString::from("orogen"), PathBuf::into_os_string));
    program.args(arguments);
    program
}

fn export(desk: &mut Desk, target: &'static str) -> Result {
    let output = files::relative(&free_name(&desk.root().join("dist"), target), desk.root());
    run(desk, "Export", orogen(&["export", ".", "--target", target, "-o", &output]), Some(target))
}

fn test(desk: &mut Desk) -> Result {
    let mut cargo = Program::new("cargo");
    cargo.arg("test");
    run(desk, "Tests", if desk.root().join("Cargo.toml").is_file() { cargo } else { orogen(&["test"]) }, None)
}

/// A child process. It is killed when the dialog that shows its output closes.
struct Running {
    child: Child,
    printed: Receiver<String>,
}

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}

impl Running {
    fn start(mut program: Program, context: egui::Context) -> std::io::Result<Self> {
        let ((output, input), (sender, printed)) = (std::io::pipe()?, channel());
        let child = program.stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input).spawn()?;
        std::thread::spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(std::io::Result::ok) {
                drop(sender.send(String::from_utf8_lossy(&line).trim_end().to_owned()));
                context.request_repaint();
            }
        });
        Ok(Self { child, printed })
    }
}

/// Runs `program` and shows its output in a dialog. For an export, `target` is the platform, so that the dialog can
/// offer to build a missing player.
fn run(desk: &mut Desk, title: &'static str, mut program: Program, target: Option<&'static str>) -> Result {
    const BUILD: &str = "Build the player";

    let name = program.current_dir(desk.root()).get_program().display().to_string();
    let started = Running::start(program, desk.context.clone());
    let mut running =
        started.map_err(|error| Error::new(format!("cannot start `{name}`: {error}; put it on your path")))?;
    let mut lines = Vec::new();
    desk.open_dialog(move |context, desk| {
        lines.extend(running.printed.try_iter());
        let status = running.child.try_wait().ok().flatten();
        let lacks_player =
            target.filter(|_| lines.iter().any(|line| line.starts_with("error") && line.contains("build-player")));
        let answer = modal(context, title, |ui| {
            ui.set_width(640.0);
            egui::Frame::new().fill(theme::BAR).corner_radius(3).inner_margin(6).show(ui, |ui| {
                let area = egui::ScrollArea::vertical()
                    .auto_shrink([false, true])
                    .max_height(300.0)
                    .min_scrolled_height(300.0);
                let last = &lines[lines.len().saturating_sub(500)..];
                area.stick_to_bottom(true)
                    .show(ui, |ui| last.iter().for_each(|it| _ = ui.label(colored(ui, it).monospace())));
            });
            match status {
                None => ui.spinner(),
                Some(status) if status.success() => ui.label("Done."),
                Some(_) => ui.colored_label(ui.visuals().error_fg_color, "It failed."),
            };
            buttons(
                ui,
                if status.is_none() {
                    &["Cancel"]
                } else if lacks_player.is_some() {
                    &[BUILD, "Close"]
                } else {
                    &["Close"]
                },
            )
        });
        if answer.is_some() {
            lines.iter().for_each(tell);
        }
        match lacks_player.filter(|_| answer == Some(BUILD)) {
            Some(target) => run(desk, "Building the player", orogen(&["build-player", target]), None).map(|()| false),
            None => Ok(answer.is_none()),
        }
    });
    Ok(())
}
