//! Beacons as a game of its own, which `orogen export crates/demo` makes for any target.

fn main() -> std::process::ExitCode {
    orogen::launch(orogen_demo::prepare)
}
