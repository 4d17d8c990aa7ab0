//! What `orogen` shows when given nothing: a generated mountain valley to fly through.

use orogen::prelude::*;
use orogen::{has_display, tell};

const PICTURE: &str = "demo.png";

pub fn run() -> Result {
    let mut game = Game::with(|world| world.add_scene_text(include_str!("demo.json")).map(drop))?;
    if has_display() {
        return crate::show(game, WindowOptions::default());
    }
    game.picture(1280, 720)?.save(PICTURE)?;
    tell(format_args!("There is no display to open a window on, so the demo was drawn to {PICTURE}."));
    Ok(())
}
