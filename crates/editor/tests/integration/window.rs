//! A new user's first level, in a real window.

use std::fs;

use egui::vec2;
use orogen::prelude::{Game, Ground, Light, Quat, Script, Terrain};

use crate::desktop::{Desktop, Server, be_the_editor, count};
use crate::hands::Hands;
use crate::{Project, as_child, object};

const TEST: &str = "window::a_level_is_built_played_saved_and_reopened";

#[test]
fn a_level_is_built_played_saved_and_reopened() {
    if let Some(folder) = as_child() {
        return be_the_editor(&folder);
    }
    let project = Project::new();
    let heights = fs::read(project.path("hills.png")).unwrap();
    let server = Server::start(&project);
    let (is_green, is_outline) = (
        |[r, g, b]: [u8; 3]| g > r && g.saturating_sub(b) > 25,
        |[r, g, b]: [u8; 3]| r > 250 && (150..175).contains(&g) && b < 70,
    );

    let mut user = Desktop::open(TEST, &project, &server);
    let view = user.find("Scene view");
    let at = |x: f32, y: f32| view.center() + vec2(x, y);
    assert!(count(&user.look("1-empty"), view, is_green) < 1000);

    user.click("Terrain tab");
    user.click("Import…");
    user.find("File name");
    user.write("hills.png");
    user.look("2-import");
    user.key("Return");
    user.click("Import");
    user.click("Raise");
    assert!(count(&user.look("3-terrain"), view, is_green) > 20_000);

    user.key("bracketright");
    user.key("bracketright");
    user.drag(&[at(-150.0, 0.0), at(-140.0, -5.0), at(-130.0, -10.0), at(-115.0, -15.0), at(-100.0, -20.0)]);
    user.look("4-sculpt");
    user.click("Paint");
    user.click("Sand");
    user.key("bracketleft");
    user.key("bracketleft");
    user.drag(&[at(-90.0, 120.0), at(-70.0, 90.0), at(-40.0, 60.0), at(-10.0, 35.0), at(0.0, 10.0), at(0.0, 5.0)]);
    user.click("Scatter");
    user.click("Add a kind to paint");
    user.click("Pine");
    user.drag(&[at(20.0, -60.0), at(60.0, -50.0), at(100.0, -40.0), at(140.0, -20.0), at(170.0, 0.0), at(160.0, 20.0)]);
    user.look("5-paint");

    user.drag_to("hut.obj", at(0.0, 0.0));
    user.find("Remove Model");
    user.key("f");
    assert!(count(&user.look("6-model"), view, is_outline) > 500);
    user.click("Create");
    user.click("Light");
    user.click("Lamp");
    user.enter("Intensity", "55");
    user.look("7-lamp");

    user.click("hut");
    user.click("Add component");
    user.click("New script…");
    user.find("File name");
    user.key("Return");
    user.enter("Turn speed", "45");
    user.click("camera");
    user.key("ctrl+shift+f");
    user.click("hut");
    user.look("8-script");

    user.click("Play");
    user.find("text hut has started");
    user.look("9-play");
    user.click("Stop");
    user.key("ctrl+s");
    user.find("text Saved ");
    user.quit();

    let mut user = Desktop::open(TEST, &project, &server);
    user.click("lamp");
    user.click("Statistics tab");
    assert!(count(&user.look("10-reopened"), view, is_green) > 20_000 && !user.has("Recover"));
    user.quit();

    let document = project.open();
    let (world, hut) = (document.world(), object(&document, "hut"));
    assert_eq!(object(&document, "lamp").get::<Light>().unwrap().intensity, 55.0);
    assert_eq!((hut.rotation(), hut.get::<Script>().unwrap().field("turn_speed")), (Quat::IDENTITY, Some(45.into())));
    assert!((world.height_at(hut.position().x, hut.position().z).unwrap() + 1.0 - hut.position().y).abs() < 0.01);
    let plain = orogen::TerrainOptions { refine: None, ..Default::default() };
    let (imported, terrain) = (
        Game::open_after(project.path("hills.png"), plain, |_| Ok(())).unwrap(),
        object(&document, "hills").get::<Terrain>().unwrap().clone(),
    );
    let points = || (-60..60).flat_map(|x| (-60..60).map(move |z| [x as f32, z as f32]));
    let raised = points()
        .filter(|&[x, z]| world.height_at(x, z).unwrap() > imported.world.height_at(x, z).unwrap() + 0.01)
        .count();
    assert!((50..3000).contains(&raised), "{raised}");
    assert!(terrain.layers.iter().any(|layer| layer.name == "sand" && layer.map.is_some()));
    assert!(terrain.scatter.last().unwrap().mask.is_some() && fs::read(project.path("hills.png")).unwrap() == heights);
}
