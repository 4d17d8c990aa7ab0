//! Plays the demo to its ending in a real window, with key and mouse events from xdotool, and records the playthrough
//! that the tests replay.
//!
//! It needs an empty folder for saved games:
//! `XDG_DATA_HOME=$(mktemp -d) xvfb-run cargo run --release --example record`

use std::process::Command;

use orogen::GraphicsChoices;
use orogen::prelude::*;
use orogen_demo::{Advice, advice, setup};

#[derive(Clone, Default)]
struct Hands {
    held: [bool; 5],
    frames_at_end: u32,
}

impl Hands {
    /// X11's names for the keys of [`Advice`].
    const KEYS: [&str; 5] = ["w", "Shift_L", "a", "d", "e"];

    /// Returns the xdotool commands for this frame.
    fn commands(&mut self, world: &mut World) -> Vec<String> {
        if world.find("result").is_some() {
            self.frames_at_end += 1;
        } else if world.find("new").is_some() && world.time.frame_count() % 8 == 3 {
            return vec!["search --name Beacons windowfocus key Return".into()];
        }
        if self.frames_at_end > 4 {
            world.quit();
        }
        // A slow frame covers more than a metre, so this looks further ahead than the benchmark's pilot.
        let Advice { turn, keys } = advice(world, 5.0).unwrap_or(Advice { turn: 0.0, keys: [(Key::KeyW, false); 5] });
        let mut commands = vec![format!("mousemove_relative -- {:.0} 0", 0.5 * turn / Advice::DEGREES_PER_PIXEL)];
        for ((held, (_, is_down)), name) in self.held.iter_mut().zip(keys).zip(Self::KEYS) {
            if std::mem::replace(held, is_down) != is_down {
                commands.push(format!("{} {name}", if is_down { "keydown" } else { "keyup" }));
            }
        }
        commands
    }
}

impl Behaviour for Hands {
    fn update(&mut self, me: &mut Object) {
        for command in self.commands(me.world) {
            Command::new("xdotool").args(command.split(' ')).status().expect("xdotool is installed");
        }
    }
}

fn main() -> Result {
    let mut game = Game::new();
    game.use_player_saves()?;
    setup(&mut game.world)?;
    game.world.spawn("hands").with(Hands::default()).with(KeepAcrossScenes);
    game.run_with(WindowOptions {
        title: "Beacons".into(),
        size: [320, 180],
        overrides: GraphicsChoices { quality: Some(Quality::Low), ..GraphicsChoices::default() },
        record: Some(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/playthrough.jsonl").into()),
        ..WindowOptions::default()
    })
}
