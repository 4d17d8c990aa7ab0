//! An artist builds a village on real ground, in a real window. `docs/editor.md` tells the same story.

use std::path::Path;

use egui::{Pos2, vec2};
use orogen::prelude::*;

use crate::desktop::{Desktop, Server, be_the_editor};
use crate::hands::Hands;
use crate::{Project, as_child};

const TEST: &str = "village::a_mountain_village_is_built_played_and_exported";

impl Desktop<'_> {
    /// Converts offsets from the middle of the viewport, in egui points, to positions.
    fn spots<const N: usize>(&mut self, spots: [(i16, i16); N]) -> [Pos2; N] {
        let middle = self.find("Scene view").center();
        spots.map(|(x, y)| middle + vec2(x.into(), y.into()))
    }

    fn draw<const N: usize>(&mut self, kind: &str, spots: [(i16, i16); N]) {
        self.choose(&["Create", kind]);
        self.spots(spots).into_iter().for_each(|at| self.click_at(at));
    }

    fn name_file(&mut self, field: &str, name: &str) {
        self.find(field);
        self.write(name);
        self.key("Return");
    }
}

fn import(user: &mut Desktop) {
    let file = Path::new(&std::env::var_os("OROGEN_TEST_DATA").unwrap()).join("heightmaps/N42E001.hgt");
    user.choose(&["Terrain tab", "Import…"]);
    user.name_file("File name", file.to_str().unwrap());
    let map = user.find("Map");
    user.look("village-01-map");
    user.drag(&[(0.06, 0.33), (0.1, 0.4), (0.2, 0.44)].map(|(x, y)| map.lerp_inside(vec2(x, y))));
    let map = user.find("Map");
    user.click_at(map.lerp_inside(vec2(0.49, 0.5)));
    user.look("village-02-valley");
    user.click("Import");
    user.find("Raise");
    user.look("village-03-ground");
}

fn build(user: &mut Desktop) {
    user.draw("Road", [(-70, 255), (-40, 130), (10, 40), (15, -10), (-20, -60), (-10, -130)]);
    user.key("Return");
    user.draw("River", [(-260, -130), (-170, -60), (-190, -10), (-270, 50), (-290, 150), (-360, 250)]);
    user.key("Return");
    user.choose(&["Terrain tab", "Clear"]);
    user.slide("Radius", "35");
    let stroke =
        user.spots([(-60, 10), (-110, 100), (-60, 220), (90, 220), (260, 200), (200, 110), (60, 100), (80, 20)]);
    user.drag(&stroke);
    user.choose(&["river", "Spline tool", "Inspector tab"]);
    user.look("village-04-road");

    let [first, others @ ..] = user.spots([(45, 150), (-130, 150), (85, 65), (-75, 65), (75, 10), (-45, 10)]);
    user.drag_to("house.obj", first);
    for component in ["collider", "foundation"] {
        user.click("Add component");
        user.name_file("Search components", component);
    }
    user.choose(&["Edit", "Make a prefab…"]);
    user.name_file("File name", "cottage");
    for (at, degrees) in others.into_iter().zip(["100", "-50", "95", "-30", "60"]) {
        user.drag_to("cottage.json", at);
        user.enter("Rotation Y", degrees);
    }
    user.look("village-05-houses");

    user.choose(&["Open the prefab", "house"]);
    user.key("f");
    user.choose(&["Create", "Light", "Lamp"]);
    for (field, value) in [("Position X", "0"), ("Position Y", "2.6"), ("Position Z", "4.8"), ("Intensity", "6")] {
        user.enter(field, value);
    }
    user.look("village-06-prefab");
    user.choose(&["Back to main.json", "Save"]);

    user.draw("Fence", [(130, 235), (140, 125), (290, 120), (335, 220), (130, 235)]);
    user.look("village-07-fence");
    user.ask("fir.obj", "Paint as scatter");
    user.slide("Radius", "20");
    let stroke = user.spots([(200, 40), (260, 35), (320, 20), (250, 5), (180, 0)]);
    user.drag(&stroke);
    user.look("village-08-wood");
}

fn bring_to_life(user: &mut Desktop) {
    user.choose(&["Create", "Effect", "Fire"]);
    let [middle, beside] = user.spots([(0, 0), (25, 225)]);
    user.drag(&[middle, middle.lerp(beside, 0.5), beside]);
    user.key("f");
    user.choose(&["Create", "Villager", "fire", "Scene tab"]);
    user.slide("Hour", "17:20");
    user.slide("Cloud cover", "0.45");
    // Orbit down, and step back.
    let [from, to] = user.spots([(-200, 100), (-200, 88)]);
    user.act(&["keydown", "alt"]);
    user.drag(&[from, from.lerp(to, 0.5), to]);
    user.act(&["keyup", "alt", "mousemove_relative", "200", "0", "click", "--repeat", "3", "5"]);
    user.look("village-09-fire");

    user.click("camera");
    user.key("ctrl+shift+f");
    user.choose(&["villager", "Inspector tab", "Navigation"]);
    user.look("village-10-villager");
    user.choose(&["Navigation", "Play"]);
    user.look("village-11-play");
    user.click("Stop");
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn a_mountain_village_is_built_played_and_exported() {
    if let Some(folder) = as_child() {
        return be_the_editor(&folder);
    }
    let project = Project::with_art();
    // An export only copies the web player's files, so their contents do not matter.
    for name in ["game.js", "game_bg.wasm", "version.txt"] {
        project.write(&format!("../players/web/{name}"), env!("CARGO_PKG_VERSION"));
    }
    let server = Server::start(&project);
    let mut user = Desktop::open(TEST, &project, &server);
    import(&mut user);
    build(&mut user);
    bring_to_life(&mut user);
    user.ask("stone.png", "Rename…");
    user.name_file("New name", "granite");
    user.find("granite.png");
    user.key("ctrl+s");
    user.find("text Saved ");
    user.look("village-12-saved");
    user.quit();

    let mut user = Desktop::open(TEST, &project, &server);
    user.look("village-13-reopened");
    user.choose(&["File", "Export", "For the web"]);
    user.find("text Done.");
    user.look("village-14-exported");
    user.click("Close");
    user.quit();

    assert!(project.path("dist/web/index.html").exists() && project.read("house.mtl").contains("granite.png"));
    let (mut game, warnings) = project.play("main.json").unwrap();
    let world = &game.world;
    assert_eq!((warnings, world.environment().time_of_day.map(f32::round)), (vec![], Some(17.0)));
    assert_eq!(
        [world.each::<Road>().count(), world.each::<River>().count(), world.find_all("lamp").count()],
        [1, 1, 6]
    );
    assert!(world.object(world.find("fence").unwrap()).unwrap().get::<Spline>().unwrap().closed);
    assert!(world.each::<Terrain>().any(|(_, it)| it.scatter.last().unwrap().model.is_some()));
    for house in world.objects().filter(|it| it.has::<ModelInstance>() && it.has::<Collider>()) {
        let floor = house.position();
        for [x, z] in [[-3.0, -4.0], [3.0, -4.0], [3.0, 4.0], [-3.0, 4.0]] {
            let corner = floor + house.rotation() * vec3(x, 0.0, z);
            assert!((world.height_at(corner.x, corner.z).unwrap() - floor.y).abs() < 0.05, "{floor}");
        }
    }

    let (road, villager) = (world.find("road").unwrap(), world.find("villager").unwrap());
    let place = |world: &World| {
        let (curve, at) = (world.curve(road).unwrap(), world.object(villager).unwrap().precise_position());
        (curve.distance_along(at), curve.point_at(curve.distance_along(at)).distance(at))
    };
    let (start, _) = place(world);
    game.run_frames(900).unwrap();
    let (along, beside) = place(&game.world);
    assert!((along - start).abs() > 10.0 && beside < 2.0, "from {start} to {along}, {beside} m beside the road");
}
