//! An editor that is killed while it saves.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use orogen::prelude::*;
use orogen_editor::{Brush, BrushAction, Document, Target, Template};

use crate::{Project, Running, as_child, child, find, object, setup};

fn state_of_ground(world: &World) -> Vec3 {
    vec3(world.layers_at(0.0, -5.0)[0].1, world.height_at(0.0, 0.0).unwrap(), 1.0)
}

/// Saves repeatedly. Each save has the ground at another height, which it records in the lever's position.
fn save_for_ever(mut document: Document) -> Result {
    let lever = find(&document, "lever");
    for round in 0.. {
        let ramp = BrushAction::Ramp([vec3(-9.0, round as f32 % 5.0, 0.0), vec3(9.0, 2.0, 0.0)]);
        let paint = BrushAction::Paint(["rock", "sand"][round % 2].into());
        let road = *Template::ALL.iter().find(|it| it.label == "Road").unwrap();
        document.selection.set(document.world().find("road"));
        document.delete()?;
        document.draw_spline(road, &[vec3(-20.0, 0.0, 4.0), vec3(20.0, 0.0, round as f32 % 5.0)].map(Into::into))?;
        for action in [ramp, BrushAction::Raise, BrushAction::Noise, BrushAction::Erode, paint, BrushAction::Scatter(0)]
        {
            document.apply_brush(
                &Brush { action, radius: 10.0, strength: 0.3, ..Brush::default() },
                Vec2::ZERO,
                0.1,
            )?;
        }
        document.edit("Note", |world| {
            let note = state_of_ground(world);
            Ok(world.object_mut(lever).map(|lever| lever.at(note).id()))
        })?;
        println!("\nsaving");
        document.save()?;
    }
    Ok(())
}

/// Repeatedly runs a test in a child process, and kills the child between two of its `saving` lines.
fn kill_often(test: &str, project: &Project, check: impl Fn(&mut Document)) {
    for attempt in 0..16 {
        let mut editor = Running(child(test, &project.path("main.json")).stdout(Stdio::piped()).spawn().unwrap());
        let mut saves =
            BufReader::new(editor.0.stdout.take().unwrap()).lines().filter(|line| line.as_deref().unwrap() == "saving");
        // Time one save, only to spread the kills over the duration of the next.
        saves.next().unwrap().unwrap();
        let began = std::time::Instant::now();
        saves.next().unwrap().unwrap();
        std::thread::sleep(began.elapsed().min(Duration::from_secs(1)) * attempt / 16);
        drop(editor);
        check(&mut project.open());
    }
}

#[test]
fn a_kill_during_a_save_leaves_the_old_scene_or_the_new_one_with_its_own_terrain() {
    if let Some(scene) = as_child() {
        return save_for_ever(Document::open(scene, setup).unwrap()).unwrap();
    }
    let name = "crashes::a_kill_during_a_save_leaves_the_old_scene_or_the_new_one_with_its_own_terrain";
    kill_often(name, &Project::with_scene(), |document| {
        assert_eq!(state_of_ground(document.world()), object(document, "lever").position());
    });
}

/// Moves each file that the scene uses, and applies an override to the prefab, round after round.
fn move_for_ever(mut document: Document) -> Result {
    for round in 0.. {
        println!("\nsaving");
        for (name, component, key) in
            [("hut", "model", "file"), ("post", "prefab", "file"), ("land", "terrain", "heightmap")]
        {
            let fields = document.fields(&Target::Component(find(&document, name), component.into()))?;
            let from = Path::new(fields[key].as_str().unwrap());
            let to =
                Path::new(&format!("{} {round}/{name}", std::process::id())).with_extension(from.extension().unwrap());
            document.move_file(from, &to)?;
        }
        let (post, bulb) = (find(&document, "post"), find(&document, "bulb"));
        document.edit("Move", |world| Ok(world.object_mut(bulb).map(|mut it| it.translate(Vec3::Y))))?;
        document.apply_overrides(post, &document.overrides(post))?;
        document.save()?;
    }
    Ok(())
}

#[test]
fn a_kill_while_files_are_moved_leaves_no_reference_dangling() {
    if let Some(scene) = as_child() {
        return move_for_ever(Document::open(scene, setup).unwrap()).unwrap();
    }
    let project = Project::with_scene();
    project.write(
        "levels/other.json",
        &project.read("main.json").replace("\"h", "\"../h").replace("\"post.", "\"../post.").replace("../heig", "heig"),
    );
    kill_often("crashes::a_kill_while_files_are_moved_leaves_no_reference_dangling", &project, |document| {
        for scene in ["main.json", "levels/other.json"] {
            let (game, warnings) = project.play(scene).unwrap();
            assert!(warnings.iter().all(|it| it.contains("lens_flare")), "{warnings:?}");
            assert_eq!(game.world.object_count(), document.world().object_count());
        }
    });
}
