//! The release profile of a program that players download.
//!
//! Most of the engine's code reads rare formats or runs once, so it is optimised for size. Only the crates in which a
//! frame or a load spends its time are optimised for speed. Link-time optimisation then drops what no game can reach.

use std::process::Command;

use super::Target;

/// Luau's interpreter and the maths functions.
const HOTTEST: [&str; 2] = ["libm", "mlua-sys"];
/// The rest of a frame.
const HOT: [&str; 7] =
    ["orogen-animation", "orogen-core", "orogen-physics", "orogen-render", "orogen-script", "parry3d", "rapier3d"];
/// Loading, and the smaller parts of a frame.
const WARM: [&str; 12] = [
    "blake3",
    "fdeflate",
    "kira",
    "miniz_oxide",
    "mlua",
    "naga",
    "orogen-hud",
    "orogen-scene",
    "orogen-terrain",
    "wgpu",
    "wgpu-core",
    "wgpu-hal",
];

/// Adds the profile to a cargo command.
pub fn make_small(cargo: &mut Command, target: Target) {
    let mut set = |setting: String| _ = cargo.arg("--config").arg(format!("profile.release.{setting}"));
    ["opt-level='z'", "lto=true", "codegen-units=1"].map(String::from).into_iter().for_each(&mut set);
    let mut set_level =
        |crates: &[&str], level| crates.iter().for_each(|name| set(format!("package.{name}.opt-level={level}")));
    set_level(&HOTTEST, "3");
    if target == Target::Web {
        set_level(&HOT, "'s'");
        set_level(&["orogen-terrain"], "'s'");
    } else {
        // The program's own level is that of link-time optimisation.
        set_level(&["orogen-cli"], "3");
        set_level(&HOT, "3");
        set_level(&WARM, "'s'");
    }
}
