//! A game ends in order, and the editor keeps its work, whatever ends them. A lost GPU need not end them.

use std::process::Command;

use crate::scripts::scripted;
use crate::window::Desktop;
use crate::{Folder, outcome};

const SAVES_AT_THE_END: &str = "return { on_destroy = function() saves.save('last', 7) print('ended') end }";
const RUN: &str = "run scene.json --size 160x120 --record input.jsonl --name Ending";

/// The program, with a Vulkan loader that loses its first device in this call of a function.
fn losing(folder: &Folder, arguments: &str, function: &str, call: u32) -> Command {
    if !folder.path("loader").exists() {
        folder.write("loader/loader.c", include_str!("lossy_vulkan.c"));
        let real = outcome(Command::new("cc").arg("-print-file-name=libvulkan.so.1")).ok().out;
        let mut compiler = folder.command_of("cc", "-shared -fPIC loader/loader.c -o loader/libvulkan.so.1 -ldl");
        outcome(compiler.arg(format!("-DREAL_LOADER=\"{}\"", real.trim()))).ok();
    }
    let mut command = folder.command(arguments);
    command.env("LD_LIBRARY_PATH", folder.path("loader")).env("WGPU_BACKEND", "vulkan");
    command.env("LOSE_IN", function).env("LOSE_AT", call.to_string()).env("LOSE_DEVICES", "1");
    command
}

impl Desktop {
    fn signal(&self, name: &str) {
        outcome(self.folder.command_of("sh", "-c").arg(format!("kill -s {name} {}", self.game.0.id()))).ok();
    }

    /// Waits for the program to end with this status and no panic, and returns what it said.
    #[track_caller]
    fn ends_with(&mut self, status: i32) -> String {
        let (ended, log) = (self.game.0.wait().unwrap(), self.folder.read("log"));
        assert!(ended.code() == Some(status) && !log.contains("panicked"), "{ended}: {log}");
        log
    }

    #[track_caller]
    fn saves_and_ends_with(&mut self, status: i32) -> String {
        let log = self.ends_with(status);
        assert_eq!(self.folder.read("data/orogen/Ending/saves/last.json").trim(), "7", "{log}");
        assert_eq!(log.matches("ended").count(), 1, "{log}");
        log
    }
}

fn playing() -> Desktop {
    let folder = scripted(SAVES_AT_THE_END);
    let game = folder.command(RUN);
    Desktop::start(folder, game).focused()
}

#[test]
fn a_signal_ends_a_game_in_order() {
    for signal in ["INT", "TERM", "HUP"] {
        let mut desktop = playing();
        desktop.signal(signal);
        desktop.saves_and_ends_with(0);
    }
}

#[test]
fn a_game_ends_in_order_when_its_window_or_the_display_is_taken_away() {
    let mut desktop = playing();
    desktop.xdotool(&format!("windowclose {}", desktop.window));
    desktop.saves_and_ends_with(0);

    let mut desktop = playing();
    desktop.server.0.kill().unwrap();
    assert!(desktop.saves_and_ends_with(1).contains("display server was lost"));
}

#[test]
fn a_window_goes_on_with_a_new_device_wherever_the_first_is_lost() {
    let at_start_up = ["vkCreateDevice", "vkCreateSwapchainKHR", "vkQueueSubmit", "vkCreateGraphicsPipelines"];
    let later = ["vkQueueSubmit", "vkWaitSemaphores", "vkAcquireNextImageKHR", "vkQueuePresentKHR"];
    for (function, call) in at_start_up.map(|it| (it, 1)).into_iter().chain(later.map(|it| (it, 6))) {
        let grows =
            "update = function(self) self.object.scale = vector.one * (if input.held('KeyG') then 2 else 1) end,";
        let folder = scripted(&SAVES_AT_THE_END.replace('{', &format!("{{ {grows}")));
        let game = losing(&folder, RUN, function, call);
        let desktop = Desktop::start(folder, game);
        desktop.wait_until("the loss", |_| desktop.folder.read("log").contains("[device lost]"));
        let mut desktop = desktop.focused();
        let before = desktop.wait_until("the quad", |seen| seen.quad > 0).quad;
        desktop.xdotool("keydown g");
        desktop.wait_until("a new frame with no error on it", |seen| seen.quad > 3 * before && seen.text == 0);
        desktop.xdotool("key Escape");
        assert!(!desktop.saves_and_ends_with(0).contains("error:"), "{function}");
    }
}

#[test]
fn a_game_that_cannot_keep_a_device_ends_in_order() {
    for (variable, expected) in [("LOSE_FOR_GOOD", "cannot be opened again"), ("LOSE_DEVICES", "several times")] {
        let folder = scripted(SAVES_AT_THE_END);
        let mut game = losing(&folder, RUN, "vkQueueSubmit", 2);
        game.env(variable, "99");
        let log = Desktop::start(folder, game).saves_and_ends_with(1);
        assert!(log.contains("error: the GPU was lost") && log.contains(expected), "{log}");
    }
}

#[test]
fn a_device_that_is_lost_as_the_game_ends_changes_nothing() {
    for function in ["vkWaitSemaphores", "vkQueueWaitIdle", "vkDeviceWaitIdle"] {
        let folder = scripted(SAVES_AT_THE_END);
        let mut game = losing(&folder, RUN, function, 1);
        game.env("LOSE_AFTER", "data/orogen/Ending/saves/last.json");
        let mut desktop = Desktop::start(folder, game).focused();
        desktop.xdotool("key Escape");
        assert!(desktop.saves_and_ends_with(0).contains("[device lost]"), "{function}");
    }
}

#[test]
fn without_a_window_a_lost_device_gives_the_same_picture_or_a_clear_error() {
    let folder = scripted(SAVES_AT_THE_END);
    let render = "render scene.json --size 32x24 --frames 3 -o out.png";
    let picture = || std::fs::read(folder.path("out.png")).unwrap();
    folder.run(render).ok();
    let expected = picture();
    let waits = [1, 2].map(|call| ("vkWaitSemaphores", call));
    for (function, call) in
        [("vkQueueSubmit", 1), ("vkQueueSubmit", 2), ("vkAllocateMemory", 1)].into_iter().chain(waits)
    {
        std::fs::remove_file(folder.path("out.png")).unwrap();
        let said = outcome(&mut losing(&folder, render, function, call)).ok().errors;
        assert!(said.contains("[device lost]") && said.contains("ended") && !said.contains("panicked"), "{said}");
        assert!(picture() == expected, "{function} {call}");
    }

    let said = outcome(losing(&folder, render, "vkWaitSemaphores", 1).env("LOSE_FOR_GOOD", "1")).fails(1);
    assert!(said.contains("error: the GPU was lost") && said.contains("ended") && !said.contains("panicked"), "{said}");
    let said = outcome(&mut losing(&folder, "bench cubes --count 8 --size 16x16", "vkQueueSubmit", 5)).fails(1);
    assert!(said.contains("error: the GPU was lost") && !said.contains("panicked"), "{said}");
}

/// Opening a model puts it in a new scene, which is unsaved work.
fn editing(command: impl FnOnce(&Folder) -> Command) -> Desktop {
    let folder = Folder::new();
    folder.write("hut.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let editor = command(&folder);
    let desktop = Desktop::start(folder, editor);
    desktop.wait_until("the panels", |seen| seen.text > 0);
    let titles = || desktop.xdotool("search --sync --class . getwindowname");
    desktop.wait_until("the model", |_| titles().contains("hut.json *"));
    desktop
}

fn has_autosave(desktop: &Desktop) -> bool {
    let files = desktop.folder.files_in("data");
    files
        .iter()
        .any(|it| it.ends_with("autosave.json") && desktop.folder.read(&format!("data/{it}")).contains("hut.obj"))
}

#[test]
fn the_editor_autosaves_when_a_signal_ends_it() {
    let mut desktop = editing(|folder| folder.command("edit hut.obj"));
    desktop.signal("TERM");
    desktop.ends_with(0);
    assert!(has_autosave(&desktop));
}

#[test]
fn the_editor_autosaves_when_its_device_is_lost_and_draws_its_text_on_the_next() {
    let mut desktop = editing(|folder| {
        let mut editor = losing(folder, "edit hut.obj", "vkQueueSubmit", 1);
        editor.env("LOSE_AFTER", "now");
        editor
    });
    desktop.folder.write("now", "");
    desktop.wait_until("the loss", |_| desktop.folder.read("log").contains("opening it again"));
    assert!(has_autosave(&desktop));
    // The server forgets what an unmapped window showed.
    desktop.xdotool("search --class . windowunmap --sync windowmap --sync");
    desktop.wait_until("the panels again", |seen| seen.text > 0);
    desktop.signal("TERM");
    desktop.ends_with(0);
}
