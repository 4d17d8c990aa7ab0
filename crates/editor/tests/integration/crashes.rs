//! An editor that is killed while it saves.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use orogen::prelude::*;
use orogen_editor::{Brush, BrushAction, Document};

use crate::{Project, Running, as_child, child, find, object, setup};

/// Each save has the ground at another height, and says which in the lever's position.
fn save_for_ever(mut document: Document) -> Result {
    let lever = find(&document, "lever");
    for round in 0.. {
        for action in [BrushAction::Raise, BrushAction::Paint(["rock", "sand"][round % 2].into())] {
            document.apply_brush(
                &Brush { action, radius: 10.0, strength: 0.3, is_inverted: false },
                Vec2::ZERO,
                0.1,
            )?;
        }
        document.edit("Note", |world| {
            let note = vec3(world.layers_at(0.0, 0.0)[0].1, world.height_at(0.0, 0.0).unwrap(), 1.0);
            Ok(world.object_mut(lever).map(|lever| lever.at(note).id()))
        })?;
        println!("\nsaving");
        document.save()?;
    }
    Ok(())
}

#[test]
fn a_kill_during_a_save_leaves_the_old_scene_or_the_new_one_with_its_own_terrain() {
    if let Some(scene) = as_child() {
        return save_for_ever(Document::open(scene, setup).unwrap()).unwrap();
    }
    let project = Project::with_scene();
    let name = "crashes::a_kill_during_a_save_leaves_the_old_scene_or_the_new_one_with_its_own_terrain";
    for attempt in 0..16 {
        let mut editor = Running(child(name, &project.path("main.json")).stdout(Stdio::piped()).spawn().unwrap());
        let mut saves =
            BufReader::new(editor.0.stdout.take().unwrap()).lines().filter(|line| line.as_deref().unwrap() == "saving");
        // One save is timed only to spread the kills over the next.
        saves.next().unwrap().unwrap();
        let began = std::time::Instant::now();
        saves.next().unwrap().unwrap();
        std::thread::sleep(began.elapsed().min(Duration::from_secs(1)) * attempt / 16);
        drop(editor);

        let document = project.open();
        let world = document.world();
        let found = vec3(world.layers_at(0.0, 0.0)[0].1, world.height_at(0.0, 0.0).unwrap(), 1.0);
        assert_eq!(found, object(&document, "lever").position());
    }
}
