//! The player: the program that `orogen export` gives to a game of scripts.

fn main() -> std::process::ExitCode {
    orogen::launch_exported(|_| Ok(()))
}
