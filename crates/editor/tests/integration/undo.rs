//! Random edits, all undone and all redone.

use orogen::prelude::*;
use orogen_editor::{Brush, BrushAction, Document, Target, Template};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::Project;

/// Some fail, as a user's do: a cycle, a part of a model taken out, a value out of range.
fn edit(document: &mut Document, (kind, a, b, x): (u8, usize, usize, f32), serial: usize) -> Result {
    let objects: Vec<_> = document.world().objects().filter_map(orogen_scene::editing::saved_owner).collect();
    let pick = |number: usize| objects.get(number % objects.len().max(1)).copied();
    let (one, other, point) = (pick(a), pick(b), vec3(x, 0.0, a as f32 % 50.0));
    document.selection.set(one.into_iter().chain(other.filter(|_| b.is_multiple_of(3))));
    let selected = document.selection.objects().to_vec();
    let mut change = |label, change: &dyn Fn(&mut Object)| {
        document
            .edit(label, |world| Ok(one.and_then(|one| world.object_mut(one)).map(|mut it| change(&mut it))))
            .map(drop)
    };
    match kind {
        0 => change("Move", &|it| it.translate(point)),
        1 => change("Turn", &|it| it.rotate(euler_degrees([x, 2.0 * x, 0.0]))),
        2 => change("Rename", &|it| it.set_name(["gate", "나무", ""][b % 3])),
        3 => change("Switch", &|it| it.set_active(!it.is_active_self())),
        4 => document.edit("Layer", |world| {
            let layer = world.layers.define_for_scene(["props", "far", "near"][b % 3])?;
            one.and_then(|one| world.object_mut(one)).into_iter().for_each(|mut it| it.set_layer(layer));
            Ok(())
        }),
        5 => document.delete(),
        6 => document.duplicate(),
        7 => document.paste(&document.copy()),
        8 => document.reparent(pick(b / 7), None),
        9 => document.reparent(other.and_then(|it| document.world().object(it)?.parent()), other),
        10 => document.create(Template::ALL[b % Template::ALL.len()], point).map(drop),
        11 => document.place(["hut.obj", "post.json", "mover.luau", "hills.png"][b % 4].as_ref(), point, one).map(drop),
        12 => document.add_component(
            &selected,
            "door",
            &json!({"delay": x, "switch": other.map(|it| it.to_bits().to_string())}),
        ),
        13 => document.remove_component(&selected, ["mesh_renderer", "model", "prefab", "light", "door"][b % 5]),
        14 => one.map_or(Ok(()), |one| {
            document.set_fields(&Target::Component(one, "light".into()), &json!({"intensity": x}))
        }),
        15 => {
            document.set_fields(&Target::Definition("materials".into(), "clay".into()), &json!({"roughness": x / 40.0}))
        }
        16 => document.set_fields(&Target::Environment, &json!({"fog": {"height": x}})),
        17 => document.define("materials", "clay", &json!({"metallic": 1})).map(drop),
        18 if b.is_multiple_of(2) => document.rename_definition("materials", "clay", "brick").map(drop),
        18 => document.undefine("materials", "clay"),
        19 => document.unpack(),
        20 => one.map_or(Ok(()), |one| {
            document.make_prefab(one, &document.path().with_file_name(format!("{serial}.json"))).map(drop)
        }),
        21 => document.drop_to_ground(),
        22 => Ok(_ = document.undo()),
        _ => {
            let actions = [
                BrushAction::Raise,
                BrushAction::Smooth,
                BrushAction::Flatten(2.0),
                BrushAction::Paint("rock".into()),
                BrushAction::Holes,
                BrushAction::Scatter(0),
            ];
            let brush =
                Brush { action: actions[b % 6].clone(), radius: 9.0, strength: 0.8, is_inverted: a.is_multiple_of(2) };
            document.hold(true);
            let stroke = (0..3).try_for_each(|dab| document.apply_brush(&brush, vec2(x + 5.0 * dab as f32, 0.0), 0.1));
            document.hold(false);
            stroke
        }
    }
}

/// The scene's text, and the bytes of each side file that it names.
fn files(project: &Project, document: &mut Document) -> (String, Vec<Vec<u8>>) {
    let text = project.saved(document);
    let sides = text
        .split('"')
        .filter(|word| word.starts_with("main.assets/"))
        .map(|name| std::fs::read(project.path(name)).unwrap());
    (text.clone(), sides.collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(8), failure_persistence: None, max_shrink_iters: 100, ..Default::default() })]

    #[test]
    fn undoing_every_edit_gives_the_first_file_and_redoing_them_the_last(edits in prop::collection::vec((0..26u8, 0..1000usize, 0..1000usize, -20.0..50.0f32), 1..40)) {
        let project = Project::with_scene();
        let (first, heights, mut document) = (project.read("main.json"), std::fs::read(project.path("hills.png")).unwrap(), project.open());
        for (serial, step) in edits.into_iter().enumerate() {
            drop(edit(&mut document, step, serial));
        }
        while document.redo() {}
        let last = files(&project, &mut document);
        prop_assert_eq!(project.open().world().object_count(), document.world().object_count());

        for _ in 0..2 {
            while document.undo() {}
            prop_assert_eq!(&project.saved(&mut document), &first);
            while document.redo() {}
            let again = files(&project, &mut document);
            prop_assert_eq!(&again.0, &last.0);
            prop_assert!(again.1 == last.1);
        }
        prop_assert!(std::fs::read(project.path("hills.png")).unwrap() == heights);
    }
}
