//! The editor, with the game's own components: `cargo edit`.

fn main() -> orogen::Result {
    orogen_editor::edit(concat!(env!("CARGO_MANIFEST_DIR"), "/main.json"), game::setup)
}
