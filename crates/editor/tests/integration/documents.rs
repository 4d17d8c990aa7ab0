//! Editing and saving a scene, with no panels.

use std::fs;

use orogen::prelude::*;
use orogen_editor::{Brush, BrushAction, Document, Target, Template};
use serde_json::json;

use crate::{Door, Project, find, object, setup};

fn lines_changed(before: &str, after: &str) -> usize {
    let [before, after] = [before, after].map(|text| text.lines().collect::<Vec<_>>());
    let start = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
    let end = before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    before.len().max(after.len()) - start - end
}

fn select(document: &mut Document, names: &[&str]) {
    let objects: Vec<_> = names.iter().map(|name| find(document, name)).collect();
    document.selection.set(objects);
}

fn brush(action: BrushAction) -> Brush {
    Brush { action, radius: 10.0, strength: 1.0, ..Brush::default() }
}

#[test]
fn one_changed_value_changes_one_line_and_unknown_components_stay() {
    let project = Project::with_scene();
    let (first, mut document) = (project.read("main.json"), project.open());
    let light = Target::Component(find(&document, "sun"), "light".into());
    let mut fields = document.fields(&light).unwrap();
    fields["intensity"] = 4.5.into();
    document.set_fields(&light, &fields).unwrap();
    assert!(document.is_modified());
    let second = project.saved(&mut document);
    assert_eq!(lines_changed(&first, &second), 1);
    assert!(second.contains("lens_flare") && second.contains("400") && !document.is_modified());
}

#[test]
fn writing_back_the_fields_that_were_read_changes_nothing_in_the_file() {
    let project = Project::with_scene();
    let mut document = project.open();
    Template::ALL.iter().for_each(|template| _ = document.create(*template, Vec3::ZERO).unwrap());
    document.apply_brush(&brush(BrushAction::Paint("rock".into())), Vec2::ZERO, 0.1).unwrap();
    document.add_terrain("made", Vec3::X * 200.0, &json!({"generate": {"side": 33}})).unwrap();
    let (before, world) = (project.saved(&mut document), document.world());
    let kinds = |object: orogen::ObjectRef| {
        Vec::from_iter(world.registry().components().filter(|it| it.is_on(object)).map(|it| it.name().to_owned()))
    };
    let all: Vec<_> = world
        .objects()
        .flat_map(|it| kinds(it).into_iter().map(move |name| Target::Component(it.id(), name)))
        .collect();
    for target in all.into_iter().chain([Target::Environment, Target::Definition("materials".into(), "clay".into())]) {
        document.set_fields(&target, &document.fields(&target).unwrap()).unwrap();
    }
    assert_eq!(project.saved(&mut document), before);
}

#[test]
fn a_refused_edit_leaves_no_trace() {
    let project = Project::with_scene();
    let (first, mut document) = (project.read("main.json"), project.open());
    let (gate, walls, hinge) = (find(&document, "gate"), find(&document, "walls"), find(&document, "hinge"));
    let clay = Target::Definition("materials".into(), "clay".into());
    select(&mut document, &["lever", "gate"]);
    let mut refusals = vec![
        (document.reparent(Some(hinge), None), "cycle"),
        (document.set_fields(&Target::Component(gate, "door".into()), &json!({"delay": 61})), "at most 60"),
        (document.remove_component(&[gate, walls], "mesh_renderer"), "unpack the model"),
        (document.set_fields(&clay, &json!({"next_pass": "clay"})), "cycle"),
        (document.place("main.json".as_ref(), Vec3::ZERO, None).map(drop), "itself"),
        (document.make_prefab(gate, &project.path("post.json")).map(drop), "already"),
    ];
    select(&mut document, &["bulb"]);
    refusals.push((document.reparent(None, None), "unpack"));
    for (outcome, expected) in refusals {
        assert!(
            outcome.as_ref().is_err_and(|error| error.to_string().contains(expected)),
            "{outcome:?} against {expected}"
        );
    }
    assert!(!document.is_modified() && !document.undo());
    assert_eq!(project.saved(&mut document), first);
}

#[test]
fn undoing_a_deletion_brings_back_the_same_object_and_what_pointed_at_it() {
    let project = Project::with_scene();
    let mut document = project.open();
    let lever = find(&document, "lever");
    select(&mut document, &["lever", "roof"]);
    document.delete().unwrap();
    assert!(!document.world().exists(lever) && !object(&document, "roof").is_active());
    assert!(!project.saved(&mut document).contains("lever"));
    document.undo();
    assert_eq!(
        (object(&document, "gate").get::<Door>().unwrap().switch, document.selection.objects()[0]),
        (lever, lever)
    );
    assert!(document.world().exists(lever));
}

#[test]
fn copies_point_at_each_other_and_in_another_scene_at_nothing_else() {
    let project = Project::with_scene();
    let mut document = project.open();
    select(&mut document, &["gate"]);
    let alone = document.copy();
    select(&mut document, &["gate", "lever"]);
    let pair = document.copy();
    document.duplicate().unwrap();
    let &[lever, gate] = document.selection.objects() else { panic!() };
    assert_eq!(document.world().get::<Door>(gate).unwrap().switch, lever);
    document.paste(&alone).unwrap();
    assert_eq!(document.world().get::<Door>(document.selection.objects()[0]).unwrap().switch, find(&document, "lever"));

    project.write("other.json", r#"{"version": 1, "layers": ["sky"], "objects": [{}, {}, {}, {}, {}]}"#);
    let mut other = Document::open(project.path("other.json"), setup).unwrap();
    other.paste(&alone).unwrap();
    assert!(!other.world().exists(object(&other, "gate").get::<Door>().unwrap().switch));
    other.paste(&pair).unwrap();
    other.save().unwrap();
    let other = Document::open(project.path("other.json"), setup).unwrap();
    let lever = object(&other, "lever");
    assert_eq!(other.world().layers.name(lever.layer()), Some("props"));
    assert_eq!(lever.get::<MeshRenderer>().unwrap().material.as_ref().unwrap().get().color, Color::hex(0xcc6633));
}

#[test]
fn a_new_prefab_takes_its_objects_place_and_their_references() {
    let project = Project::with_scene();
    let mut document = project.open();
    for name in ["gate", "lever"] {
        document.make_prefab(find(&document, name), &project.path(&format!("prefabs/{name}.json"))).unwrap();
    }
    assert!(
        project.saved(&mut document).contains("prefabs/gate.json")
            && project.read("prefabs/lever.json").contains("#cc6633")
    );
    let document = project.open();
    let (gate, door) = document.world().each::<Door>().next().unwrap();
    let [gate, lever] = [gate, door.switch].map(|id| document.world().object(id).unwrap());
    assert_eq!([gate.position(), lever.position()], [vec3(-4.0, 7.0, 0.0), vec3(4.0, 7.0, 0.0)]);
    assert!(lever.has::<MeshRenderer>() && gate.find("hinge").is_some());
}

#[test]
fn a_stroke_is_one_step_and_is_saved_beside_the_scene() {
    let project = Project::with_scene();
    let mut document = project.open();
    let (height, bushes) = (
        |it: &Document| it.world().height_at(0.0, 0.0).unwrap(),
        |it: &Document| it.world().scattered_near(Vec2::X * 30.0, 15.0).len(),
    );
    let (low, wild) = (height(&document), bushes(&document));
    for saves in 1..=3 {
        document.hold(true);
        (0..5).for_each(|_| document.apply_brush(&brush(BrushAction::Raise), Vec2::ZERO, 0.02).unwrap());
        document.hold(false);
        document.save().unwrap();
        // A radius of 10 m at full strength is 10 m a second.
        assert!((height(&project.open()) - low - saves as f32).abs() < 1e-3);
    }
    assert_eq!(fs::read_dir(project.path("main.assets")).unwrap().count(), 1, "the earlier saves' heightmaps are gone");

    let eraser = Brush { radius: 40.0, is_inverted: true, ..brush(BrushAction::Scatter(0)) };
    (0..4).for_each(|_| document.apply_brush(&eraser, Vec2::X * 30.0, 1.0).unwrap());
    assert!(wild > 0 && bushes(&document) == 0);
    (0..4).for_each(|_| {
        document.apply_brush(&Brush { is_inverted: false, ..eraser.clone() }, Vec2::X * 30.0, 1.0).unwrap()
    });
    assert_eq!(bushes(&document), wild);
    assert_eq!(std::iter::from_fn(|| document.undo().then_some(())).count(), 3 + 8);
    assert_eq!(height(&document), low);
}

#[test]
fn side_files_do_not_pile_up_over_many_runs() {
    let project = Project::with_scene();
    fs::create_dir(project.path("main.assets")).unwrap();
    project.write("main.assets/notes.txt", "mine");
    for _ in 0..4 {
        let mut document = project.open();
        document.apply_brush(&brush(BrushAction::Raise), Vec2::ZERO, 0.1).unwrap();
        document.save().unwrap();
    }
    project.open().save().unwrap();
    assert_eq!(fs::read_dir(project.path("main.assets")).unwrap().count(), 2, "the notes and the last heightmap");
}

#[test]
fn a_side_file_that_another_scene_names_is_kept() {
    let project = Project::with_scene();
    let mut document = project.open();
    for _ in 0..2 {
        fs::copy(project.path("main.json"), project.path("backup.json")).unwrap();
        document.apply_brush(&brush(BrushAction::Raise), Vec2::ZERO, 0.1).unwrap();
        document.save().unwrap();
    }
    assert!(project.read("backup.json").contains("main.assets"));
    Document::open(project.path("backup.json"), setup).unwrap();
}

#[test]
fn a_model_stands_on_the_ground_and_undo_outlasts_its_reloading() {
    let project = Project::with_scene();
    let mut document = project.open();
    let ground = vec3(20.0, document.world().height_at(20.0, 0.0).unwrap(), 0.0);
    let hut = document.place("HUT.obj".as_ref(), ground, None).unwrap();
    assert!(document.world().object(hut).unwrap().position().distance(ground + Vec3::Y) < 0.002);

    let count = document.world().object_count();
    project.write("hut.obj", &format!("{}o door\nf 1 2 3\n", crate::HUT));
    document.world().assets.reload(&project.path("hut.obj").canonicalize().unwrap()).unwrap();
    document.create(Template::ALL[0], Vec3::ZERO).unwrap();
    for (goes_back, objects) in [(true, count + 2), (true, count - 2), (false, count + 2), (false, count + 3)] {
        assert!(if goes_back { document.undo() } else { document.redo() });
        assert_eq!(document.world().object_count(), objects);
    }
}

#[test]
fn strokes_on_refined_ground_and_changes_to_a_spline_are_undone_and_redone() {
    let project = Project::with_scene();
    let ground = json!({"terrain": {"generate": {"side": 33}, "cell_size": [30, 30], "refine": {}}});
    let path = json!({"spline": {"points": [[-20, 1, 0], [20, 1, 0]], "on_ground": true}, "road": {}, "repeater": {"mesh": "cube"}});
    let scene = json!({"version": 1, "objects": [{"components": ground}, {"id": "path", "components": path}]});
    std::fs::write(project.path("main.json"), scene.to_string()).unwrap();
    let mut document = project.open();
    let look = |document: &mut Document| {
        let world = document.world();
        (
            [0.0, 35.0, 80.0].map(|x| world.height_at(x, 0.0).unwrap()),
            world.each::<MeshRenderer>().count(),
            world.object_count(),
        )
    };

    let mut states = vec![look(&mut document)];
    assert!(!document.is_modified() && states[0].1 == 11);
    for _ in 0..2 {
        document.apply_brush(&brush(BrushAction::Raise), vec2(80.0, 0.0), 0.5).unwrap();
        states.push(look(&mut document));
    }
    let spline = Target::Component(find(&document, "path"), "spline".into());
    document.set_fields(&spline, &json!({"points": [[-20, 1, 0], [40, 3, 0]], "on_ground": true})).unwrap();
    states.push(look(&mut document));
    document.selection.set([find(&document, "path")]);
    document.delete().unwrap();
    states.push(look(&mut document));
    assert!(states.windows(2).all(|pair| pair[0] != pair[1]), "{states:?}");

    for expected in states.iter().rev().skip(1) {
        document.undo();
        assert_eq!(look(&mut document), *expected);
    }
    assert!(!document.is_modified());
    for expected in &states[1..] {
        document.redo();
        assert_eq!(look(&mut document), *expected);
    }
}
