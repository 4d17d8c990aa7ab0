//! Random edits, all undone and all redone.

use std::path::PathBuf;

use orogen::prelude::*;
use orogen_editor::{Brush, BrushAction, Document, PaintedObjects, Target, Template};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::Project;

/// The stems and extensions of the project's files.
const FILES: [(&str, &str); 4] = [("hut", "obj"), ("post", "json"), ("mover", "luau"), ("hills", "png")];

/// Returns the current path of one of `FILES`.
fn somewhere(document: &Document, stem: &str, extension: &str) -> PathBuf {
    let all = orogen::Project::files_below(document.path().parent().unwrap(), 100).into_iter();
    let mut alike = all.filter(|file| file.extension().is_some_and(|it| it == extension));
    alike.find(|file| file.file_name().unwrap().to_string_lossy().starts_with(stem)).unwrap_or(stem.into())
}

/// Makes one edit. Some edits fail, as a user's do: a cycle, a part of a model taken out, a value out of range.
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
        11 => document.place(&somewhere(document, FILES[b % 4].0, FILES[b % 4].1), point, one).map(drop),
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
        23 => document.align_to_slope(),
        24 => document.fit_to_meshes(&selected, ["collider", "foundation"][b % 2]),
        25 => {
            let label = ["Road", "River", "Fence"][b % 3];
            let template = *Template::ALL.iter().find(|it| it.label == label).unwrap();
            document.draw_spline(template, &[point, point + 9.0, Vec3::X * 30.0].map(Into::into)).map(drop)
        }
        26 => document.world().find_with::<Spline>().map_or(Ok(()), |spline| match b % 2 {
            0 => document.move_spline_point(spline, a % 3, point.into()),
            _ => document.insert_spline_point(spline, a % 3, point.into()),
        }),
        27 => {
            let ground = point.with_y(document.world().height_at(point.x, point.z).unwrap_or_default() + 0.5);
            let found = (0..8).find_map(|turn| {
                document.tree_on_ray(ground.into(), euler_degrees([0.0, 45.0 * turn as f32, 0.0]) * Vec3::Z, 30.0)
            });
            found.map_or(Ok(()), |it| {
                if b % 2 == 0 { document.remove_tree(&it) } else { document.detach_tree(&it).map(drop) }
            })
        }
        28 => document.scatter_model(&somewhere(document, "hut", "obj")).map(drop),
        29 | 30 => {
            let Some(instance) = document.world().find_with::<PrefabInstance>() else { return Ok(()) };
            let part = document.world().object(instance).and_then(|it| it.descendants().last());
            document
                .edit("Move", |world| Ok(part.and_then(|it| world.object_mut(it)).map(|mut it| it.translate(point))))?;
            let all = document.overrides(instance);
            if kind == 29 {
                document.revert_overrides(instance, &all)
            } else {
                document.apply_overrides(instance, &all)
            }
        }
        31..=33 => {
            let (stem, extension) = FILES[b % FILES.len()];
            let to = format!("{}{stem} {serial}.{extension}", ["", "art/", "art/산/"][a % 3]);
            document.move_file(&somewhere(document, stem, extension), to.as_ref())
        }
        34 => document.delete_file(&somewhere(document, FILES[b % FILES.len()].0, FILES[b % FILES.len()].1)),
        35 => document.move_file(["art", "work"][b % 2].as_ref(), ["work", "art"][b % 2].as_ref()),
        36 => document.create_folder("art".as_ref()),
        _ => {
            let actions = [
                BrushAction::Raise,
                BrushAction::Smooth,
                BrushAction::Flatten(2.0),
                BrushAction::Paint("rock".into()),
                BrushAction::Holes,
                BrushAction::Scatter(0),
                BrushAction::Ramp([point, Vec3::ONE]),
                BrushAction::Noise,
                BrushAction::Erode,
                BrushAction::Clear,
                BrushAction::Objects(PaintedObjects {
                    name: "bush".into(),
                    components: json!({"prop": {"kind": "bush"}}),
                    spacing: 4.0,
                    follows_slope: true,
                }),
            ];
            let (action, is_inverted) = (actions[b % actions.len()].clone(), a.is_multiple_of(3));
            let brush = Brush { action, radius: 9.0, strength: 0.8, is_inverted, ..Brush::default() };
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
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(8), failure_persistence: None, max_shrink_iters: 100, ..Default::default() })]

    #[test]
    fn undoing_every_edit_gives_the_first_file_and_redoing_them_the_last(edits in prop::collection::vec((0..43u8, 0..1000usize, 0..1000usize, -20.0..50.0f32), 1..40)) {
        let project = Project::with_scene();
        let (first, mut document) = (project.contents(), project.open());
        // The number of file moves that can be undone is limited.
        let mut moves = 0..8;
        for (serial, step) in edits.into_iter().filter(|it| !matches!(it.0, 31..=33 | 35) || moves.next().is_some()).enumerate() {
            drop(edit(&mut document, step, serial));
            prop_assert_eq!(document.missing_files(), [""; 0].map(PathBuf::from), "after {:?}", step);
        }
        while document.redo() {}
        let last = files(&project, &mut document);
        prop_assert_eq!(project.open().world().saved_objects().len(), document.world().saved_objects().len());

        for _ in 0..2 {
            while document.undo() {}
            prop_assert_eq!(project.saved(&mut document), String::from_utf8_lossy(&first["main.json"]));
            let now = project.contents();
            prop_assert_eq!(first.iter().find(|(name, bytes)| now.get(*name) != Some(bytes)).map(|it| it.0), None);
            while document.redo() {}
            let again = files(&project, &mut document);
            prop_assert_eq!(&again.0, &last.0);
            prop_assert!(again.1 == last.1);
            prop_assert_eq!(project.open().missing_files(), [""; 0].map(PathBuf::from));
        }
    }
}
