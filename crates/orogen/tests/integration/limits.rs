//! The renderer's limits in `docs/limits.md`. At a limit a scene is drawn, and one past it the error names it.

use orogen::prelude::*;
use serde_json::{Map, Value, json};

use crate::stage::game;

fn numbered(count: usize, value: impl Fn(usize) -> Value) -> Map<String, Value> {
    (0..count).map(|number| (format!("n{number}"), value(number))).collect()
}

/// A scene with a cube of the material `n0`.
fn with_materials(materials: Value) -> Value {
    json!({"materials": materials, "objects": [{"components": {"mesh_renderer": {"mesh": "cube", "material": "n0"}}}]})
}

fn with_components(count: usize, components: Value) -> Value {
    json!({"objects": vec![json!({"components": components}); count]})
}

#[test]
fn a_scene_at_a_limit_is_drawn_and_one_past_it_is_refused_by_name() {
    type Scene = fn(usize) -> Value;

    let passes: Scene = |count| {
        let pass = |it| if it + 1 < count { json!({"next_pass": format!("n{}", it + 1)}) } else { json!({}) };
        with_materials(numbered(count, pass).into())
    };
    let textures: Scene = |count| {
        let mut scene = with_materials(json!({"n0": {"textures": numbered(count, |_| json!("blank"))}}));
        scene["textures"] = json!({"blank": {"size": [1, 1]}});
        scene
    };
    let target: Scene = |side| {
        let mut scene = with_components(1, json!({"camera": {"target": "wide"}}));
        scene["textures"] = json!({"wide": {"size": [side, 1]}});
        scene
    };
    let limits: [(usize, Scene); 8] = [
        (8, passes),
        (8, textures),
        (8192, target),
        (16, |count| with_materials(json!({"n0": {"parameters": numbered(count, |_| json!(1))}}))),
        (8, |count| with_components(count, json!({"light": {"shadow_resolution": 512}}))),
        (16, |count| with_components(1, json!({"particles": {"bursts": vec![json!({"count": 1}); count]}}))),
        (8, |count| with_components(1, json!({"particles": {"size_over_life": vec![[0, 1]; count]}}))),
        (1000, |seconds| with_components(1, json!({"particles": {"lifetime": [1, seconds]}}))),
    ];
    let mut game = game();
    for (limit, scene) in limits {
        let mut draw = |count| {
            let mut scene = scene(count);
            scene["version"] = 1.into();
            std::mem::swap(&mut game.world, &mut Game::new().world);
            game.world.add_scene_text(&scene.to_string())?;
            orogen::check_drawable(&game.world)?;
            game.picture(4, 4).map(drop)
        };
        draw(limit).unwrap();
        let error = draw(limit + 1).unwrap_err().to_string();
        assert!(error.contains(&format!(" {limit}")), "{error}");
    }
}
