//! The game. `cargo run -- --help` lists its options.

fn main() -> std::process::ExitCode {
    orogen::launch(game::setup)
}
