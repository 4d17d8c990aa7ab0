//! A real window under a headless Wayland compositor.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::outcome;
use crate::scripts::scripted;
use crate::window::{Running, wait_for};

#[test]
fn a_window_on_another_workspace_keeps_running_and_can_be_closed() {
    const NOBODY: u32 = 65534;

    let (folder, runtime) =
        (scripted("return { on_destroy = function() print('ended') end }"), tempfile::tempdir().unwrap());
    let (config, socket) = (runtime.path().join("config"), runtime.path().join("ipc"));
    fs::write(&config, "xwayland disable\noutput * resolution 160x120\n").unwrap();
    let mut sway = Command::new("sway");
    sway.arg("--config").arg(&config).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").stderr(Stdio::null());
    sway.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman"), ("WLR_LIBINPUT_NO_DEVICES", "1")]);
    sway.env("XDG_RUNTIME_DIR", runtime.path()).env("SWAYSOCK", &socket).current_dir(runtime.path());
    // sway does not run as root, which containers often are.
    if config.metadata().unwrap().uid() == 0 {
        chown(runtime.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        sway.uid(NOBODY).gid(NOBODY);
    }
    let _sway = Running(sway.spawn().expect("sway is needed; scripts/test installs it"));
    let display = runtime.path().join("wayland-1");
    wait_for(&folder, "the compositor", || socket.exists() && display.exists(), |&is_up| is_up);
    let tell_sway = |command: &str| outcome(Command::new("swaymsg").arg(command).env("SWAYSOCK", &socket)).ok();

    let mut game = folder.command("run scene.json --record input.jsonl --trace trace.json");
    game.env("WAYLAND_DISPLAY", &display).env("ALSA_CONFIG_PATH", "none");
    let mut game = Running(game.stderr(fs::File::create(folder.path("log")).unwrap()).spawn().unwrap());
    let run = || folder.read("input.jsonl").matches("delta").count();
    let drawn = || folder.read("trace.json").matches(r#""submit""#).count();
    let thirty_more = |what: &str, count: &dyn Fn() -> usize| {
        let before = count();
        wait_for(&folder, what, count, |&now| now >= before + 30);
    };

    thirty_more("frames drawn", &drawn);
    tell_sway("workspace 2");
    thirty_more("the window hide", &run);
    let before = drawn();
    thirty_more("frames run while hidden", &run);
    assert_eq!(drawn(), before);
    tell_sway("workspace 1");
    thirty_more("frames drawn again", &drawn);
    tell_sway("workspace 2");
    thirty_more("the window hide again", &run);
    tell_sway("[app_id=^orogen$] kill");
    assert!(game.0.wait().unwrap().success() && folder.read("log").contains("ended"), "{}", folder.read("log"));
}
