//! Overrides, and editing a prefab in place.

use orogen::prelude::*;

use crate::hands::{Hands, Unseen, opened};
use crate::object;

/// Opens a scene with two posts, and selects the first one's bulb.
fn two_posts() -> (crate::Project, Unseen) {
    let (project, mut user) = opened();
    user.click("post");
    user.key("ctrl+d");
    user.enter("Position X", "-9");
    let bulb = object(user.document(), "post").descendants().last();
    user.editor.document_mut().selection.set(bulb);
    (project, user)
}

fn intensities(world: &World) -> Vec<f32> {
    let bulbs = world.objects().filter(|it| it.name() == "bulb");
    let mut all = Vec::from_iter(bulbs.map(|it| (-it.position().x as i32, it.get::<Light>().unwrap().intensity)));
    all.sort_by_key(|it| it.0);
    all.into_iter().map(|it| it.1).collect()
}

#[test]
fn an_override_is_reverted_or_applied_from_its_label_and_applying_is_undone() {
    let (project, mut user) = two_posts();
    let (first, usual) = (project.read("post.json"), Light::default().intensity);
    user.enter("Intensity", "7");
    user.enter("Range", "33");
    assert_eq!(intensities(user.document().world()), [7.0, usual]);
    user.ask("text Range", "Revert to the prefab's");
    user.ask("text Intensity", "Apply to the prefab");
    assert_eq!(intensities(user.document().world()), [7.0, 7.0]);
    assert!(user.document().overrides(object(user.document(), "post").id()).is_empty());
    assert_eq!(
        project.json("post.json")["objects"][1]["components"]["light"],
        serde_json::json!({"kind": "point", "intensity": 7})
    );

    user.key("ctrl+z");
    assert_eq!((intensities(user.document().world()), project.read("post.json")), (vec![7.0, usual], first));
}

#[test]
fn apply_all_takes_a_pose_a_component_and_an_added_object_to_the_prefab() {
    let (project, mut user) = two_posts();
    user.enter("Position Y", "2");
    user.choose(&["Add component", "Audio source"]);
    let pole = user.find("pole").center();
    user.drag_to("camera", pole);
    user.choose(&["post", "Apply all"]);
    user.key("ctrl+s");
    let (game, _) = project.play("main.json").unwrap();
    let bulbs =
        game.world.objects().filter(|it| it.name() == "bulb" && it.has::<AudioSource>() && it.position().y == 9.0);
    assert_eq!((bulbs.count(), game.world.each::<Camera>().count()), (2, 2));
    assert!(!project.read("main.json").contains("bulb"), "no override is left");
}

#[test]
fn a_prefab_opens_where_it_stands_and_going_back_keeps_the_view_and_shows_the_change() {
    let (project, mut user) = two_posts();
    user.click("post");
    user.key("f");
    let (gate, foot) = (user.position("gate"), user.on_screen(user.position("post")));
    let seen = user.on_screen(gate);
    user.click("Open the prefab");
    // The bar of open scenes takes a little of the viewport.
    assert!(user.on_screen(Vec3::ZERO).distance(foot) < 30.0 && user.position("gate") == gate - vec3(9.0, 7.0, 9.0));
    assert!(!user.has("gate"), "the backdrop is not listed");
    user.choose(&["Fold pole", "bulb"]);
    user.enter("Intensity", "11");
    user.choose(&["Back to main.json", "Save"]);
    assert_eq!((user.on_screen(gate), intensities(user.document().world())), (seen, vec![11.0, 11.0]));
    assert_eq!(project.json("post.json")["objects"].as_array().unwrap().len(), 2);
}
