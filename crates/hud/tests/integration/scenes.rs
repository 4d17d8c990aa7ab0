//! The HUD in scene files, and what bad values do.

use orogen_core::World;
use orogen_hud::prelude::*;
use orogen_scene::{Color, Scenes};

use crate::{painted, step, world};

const MENU: &str = r##"{"version": 1, "objects": [
  {"id": "menu", "components": {"hud_menu": {"pause": true, "backdrop": "#00000080"}, "hud_panel": {"border": 2},
    "hud_rect": {"anchor": "left", "width": "40%", "height": "fill"}, "hud_style": {"font": "mono"}}},
  {"parent": "menu", "components": {"hud_text": {"text": "Paused\r\nnow", "size": 40, "shadow": [2, 2]}}},
  {"parent": "menu", "components": {"hud_button": {"label": "Resume"}, "hud_rect": {"width": 150}}},
  {"parent": "menu", "components": {"hud_toggle": {"label": "Hints", "on": true}}},
  {"parent": "menu", "components": {"hud_slider": {"label": "Volume", "value": 0.5}}},
  {"parent": "menu", "components": {"hud_bar": {"value": 0.5, "direction": "left"}}}
]}"##;

#[test]
fn a_menu_survives_saving_cloning_and_switching() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), world());
    world.assets.set_root(folder.path());
    let scene = world.add_scene_text(MENU).unwrap();
    let first = painted(&mut world, 320, 180);
    world.save_scene("menu.json").unwrap();
    world.unload_scene(scene);
    step(&mut world);
    assert_eq!((painted(&mut world, 320, 180).indices.len(), world.time.scale()), (0, 1.0));

    world.switch_scene("menu").unwrap();
    assert!(painted(&mut world, 320, 180) == first);
    let original = world.find_id("menu").unwrap();
    world.clone_object(original).unwrap();
    world.destroy(original);
    assert!(painted(&mut world, 320, 180) == first);
}

#[test]
fn a_file_with_a_bad_value_names_the_place_and_the_fix() {
    for (good, bad, said) in [
        ("\"40%\"", "\"40px\"", "hud_rect.width: `40px` is not a length"),
        ("\"40%\"", "\"NaN%\"", "`width` is NaN"),
        ("150", "-1", "at least 0"),
        ("\"left\",", "\"lfet\",", "did you mean `left`?"),
        ("\"size\": 40", "\"size\": 0", "hud_text.size"),
        ("\"value\": 0.5}}", "\"max\": 0}}", "`max` must be above `min`"),
        ("\"mono\"", "\"none.ttf\"", "no such file"),
    ] {
        let error = world().add_scene_text(&MENU.replacen(good, bad, 1)).unwrap_err().to_string();
        assert!(error.contains(said), "{error}");
    }
}

#[test]
fn a_bad_value_in_code_fails_the_frame_and_the_rest_is_drawn() {
    let faults: [fn(&mut World); 6] = [
        |world| world.spawn("it").add(HudText::new("a").sized(f32::NAN)),
        |world| world.spawn("it").add(HudText::new("a".repeat(70_000))),
        |world| world.spawn("it").add(HudRect::default().sized(-1.0, f32::INFINITY)),
        |world| world.spawn("it").add(HudBar::new(f32::NAN, 1.0)),
        |world| world.spawn("it").add(HudPanel::new(Color::grey(f32::NAN))),
        |world| world.spawn("it").add(HudStyle { reference_height: Some(0.0), ..HudStyle::default() }),
    ];
    for fault in faults {
        let mut world = world();
        world.spawn("").add(HudText::new("fine"));
        let alone = painted(&mut world, 160, 90);
        fault(&mut world);
        assert!(painted(&mut world, 160, 90) == alone);
        assert!(world.take_failures().unwrap_err().to_string().contains("of object `it`"));
        step(&mut world);
    }
}

#[test]
fn extreme_sizes_give_finite_triangles() {
    let mut world = world();
    world.add_scene_text(MENU).unwrap();
    let letters: String = ('!'..='~').chain('Α'..='Ρ').chain('А'..='я').collect();
    world.spawn("").with(HudText::new(letters).sized(1000.0)).with(HudRect::default().sized(0.0, 0.0));
    world.spawn("").with(HudBar::new(1.0, 0.0));
    for (width, height) in [(1, 1), (8192, 1), (1, 8192), (8192, 8192)] {
        let painting = painted(&mut world, width, height);
        assert!(painting.vertices.iter().all(|corner| corner.position.is_finite() && corner.color.is_finite()));
        assert!(!painting.indices.is_empty());
    }
}
