//! The release profile of a program that players download.
//!
//! Most of the engine's code reads rare formats or runs once, so it gets `opt-level = "z"`, the smallest. The crates in
//! which a frame or a load spends its time get more. Link-time optimisation then drops what no game can reach.

use std::process::Command;

use super::Target;

/// Luau's interpreter and the maths functions, which get `opt-level = 3`.
const INTERPRETER: [&str; 2] = ["libm", "mlua-sys"];
/// The physics crates, which get `opt-level = 3` on a desktop and `"s"` in the browser.
const SOLVER: [&str; 2] = ["parry3d", "rapier3d"];
/// The other crates that run in every frame, which get `"s"`. At 3, the serde code that they instantiate grows by
/// several megabytes.
const FRAME: [&str; 6] =
    ["orogen-animation", "orogen-core", "orogen-physics", "orogen-render", "orogen-script", "orogen-terrain"];
/// The crates that get `"s"` only on a desktop, where size matters less.
const LESS_HOT: [&str; 9] = [
    "blake3",
    "fdeflate",
    "kira",
    "miniz_oxide",
    "orogen-hud",
    "orogen-navigation",
    "rerecast",
    "wgpu-core",
    "wgpu-hal",
];

/// Adds the profile to a cargo command.
pub fn make_small(cargo: &mut Command, target: Target) {
    let mut set = |setting: String| _ = cargo.arg("--config").arg(format!("profile.release.{setting}"));
    ["opt-level='z'", "lto=true", "codegen-units=1"].map(String::from).into_iter().for_each(&mut set);
    let mut set_level =
        |crates: &[&str], level| crates.iter().for_each(|name| set(format!("package.{name}.opt-level={level}")));
    set_level(&INTERPRETER, "3");
    set_level(&FRAME, "'s'");
    if target == Target::Web {
        set_level(&SOLVER, "'s'");
    } else {
        set_level(&SOLVER, "3");
        set_level(&LESS_HOT, "'s'");
    }
}
