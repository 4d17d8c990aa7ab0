//! Importing ground, and the tools that build on it.

use egui::{Modifiers, Pos2};
use orogen::prelude::*;
use orogen::{ParticleSystem, PropInstance};
use orogen_editor::{Command, Desk, Editor, Place, Pointer, Tool};

use crate::hands::{Hands, Unseen, opened};
use crate::{Project, find, object};

impl Unseen {
    fn on_ground(&self, x: f32, z: f32) -> Pos2 {
        self.on_screen(vec3(x, self.height(x, z), z))
    }

    fn height(&self, x: f32, z: f32) -> f32 {
        self.document().world().height_at(x, z).unwrap()
    }

    fn terrain(&self) -> Terrain {
        self.document().world().each::<Terrain>().next().unwrap().1.clone()
    }

    fn click_ground(&mut self, x: f32, z: f32) {
        self.click_at(self.on_ground(x, z));
    }
}

/// Opens the editor with the whole terrain in view.
fn overlooking() -> (Project, Unseen) {
    let (project, mut user) = opened();
    user.click("land");
    user.key("f");
    (project, user)
}

#[test]
fn an_import_is_cropped_copied_and_put_in_the_old_terrains_place_with_its_origin_where_it_was_clicked() {
    let (project, mut user) = opened();
    // 70 m cells, which rise by 2 m a column and 3 m a row.
    let rows =
        (0..101).map(|row| Vec::from_iter((0..101).map(|column| (500 + 2 * column + 3 * row).to_string())).join(" "));
    let header = "ncols 101\nnrows 101\nxllcorner 0\nyllcorner 0\ncellsize 70\n";
    project.write("../survey/slope.asc", &(header.to_owned() + &Vec::from_iter(rows).join("\n")));
    user.drop_file(project.0.path().join("survey/slope.asc"));
    assert!(project.path("slope.asc").exists());
    user.ask("slope.asc", "Add to the scene");
    let map = user.find("Map");
    let at = |x: f32, y: f32| map.lerp_inside(egui::vec2(x, y));
    user.drag(&[at(0.205, 0.405), at(0.4, 0.6), at(0.595, 0.795)]);
    user.find("text 41 × 41 samples");
    user.click_at(at(0.25, 0.75));
    user.choose(&["Refine to", "off", "Replace the terrain"]);
    assert_eq!(user.document().world().each::<Terrain>().count(), 1);
    assert!((user.height(0.0, 0.0) - (500.0 + 2.0 * 30.0 + 3.0 * 70.0)).abs() < 0.1, "{}", user.height(0.0, 0.0));
    assert!((user.position("gate").y - user.height(-4.0, 0.0)).abs() < 8.0);

    user.click("Raise");
    user.slide("Radius", "3");
    user.find("text too small for this terrain's 70 m cells");
    user.click("Refine the terrain");
    let before = user.height(0.0, 0.0);
    user.click_ground(0.0, 0.0);
    assert!(user.height(0.0, 0.0) > before && !user.has("Enlarge it"));
    user.key("ctrl+s");
    assert!(project.read("main.json").contains("terrain/slope-part.flt"));
}

#[test]
fn a_terrain_shows_its_standard_layers_and_keeps_them_when_it_gets_another() {
    let (_project, mut user) = overlooking();
    let standard = user.terrain().layers_in_use().len();
    user.choose(&["Fold Layers", "Fold 8"]);
    assert!(user.terrain().layers.is_empty() && !user.document().is_modified());
    user.choose(&["Terrain tab", "Paint", "Add a layer", "Gravel", "Sand", "Raise", "Paint"]);
    user.click_ground(0.0, 0.0);
    let layers = user.terrain().layers;
    assert_eq!(layers.len(), standard + 1);
    assert_eq!(Vec::from_iter(layers.iter().filter(|it| it.map.is_some()).map(|it| &it.name)), ["sand"]);
}

#[test]
fn a_photograph_that_misses_a_slot_makes_no_terrain() {
    let (project, mut user) = opened();
    image::RgbImage::new(8, 8).save(project.path("bark.jpg")).unwrap();
    user.click("sun");
    let below = user.find("Add component").center() + egui::vec2(0.0, 60.0);
    user.drag_to("bark.jpg", below);
    user.find("text drop it on a field that takes an image");
    assert!(!user.document().is_modified());
    user.enter("Intensity", "2");
    assert!(user.widgets().iter().all(|(name, _)| !name.contains("drop it on")), "the status bar moves on");
}

#[test]
fn a_road_is_drawn_on_the_ground_and_edited_by_its_points() {
    let (_project, mut user) = overlooking();
    let points = |user: &Unseen| {
        let road = object(user.document(), "road");
        Vec::from_iter(
            road.get::<Spline>()
                .unwrap()
                .points
                .iter()
                .map(|it| (road.position() + *it).round())
                .map(|it| [it.x, it.z]),
        )
    };
    user.choose(&["Create", "Road"]);
    [-40.0, 0.0, 40.0].into_iter().for_each(|x| user.click_ground(x, 30.0));
    user.key("Enter");
    assert_eq!(points(&user), [[-40.0, 30.0], [0.0, 30.0], [40.0, 30.0]]);
    user.click_ground(20.0, 30.0);
    user.drag(&[user.on_ground(20.0, 30.0), user.on_ground(20.0, 40.0), user.on_ground(20.0, 45.0)]);
    user.holding(Modifiers::SHIFT, |user| user.click_ground(0.0, 30.0));
    let found = points(&user);
    assert!(found.len() == 3 && Vec2::from(found[1]).distance(vec2(20.0, 45.0)) < 2.0, "{found:?}");
    assert_eq!(user.steps(), 5);
}

#[test]
fn a_field_is_cleared_and_fenced_with_a_joint_at_each_corner() {
    let (_project, mut user) = overlooking();
    let bushes = |user: &Unseen| user.document().world().scattered_near(vec2(20.0, 30.0), 14.0).len();
    assert!(bushes(&user) > 0);
    user.choose(&["Terrain tab", "Clear"]);
    user.slide("Radius", "30");
    user.drag(&[10.0, 20.0, 30.0].map(|x| user.on_ground(x, 30.0)));
    assert_eq!(bushes(&user), 0);

    user.choose(&["Create", "Fence"]);
    let corners = [[8.0, 20.0], [32.0, 20.0], [32.0, 41.0], [8.0, 41.0]];
    corners.iter().chain(&corners[..1]).for_each(|&[x, z]| user.click_ground(x, z));
    let world = user.document().world();
    let posts = Vec::from_iter(
        world.find_all("front_post").map(|it| world.object(it).unwrap().position()).map(|it| vec2(it.x, it.z)),
    );
    assert_eq!(posts.len(), 2 * (10 + 8));
    assert!(corners.iter().all(|&corner| posts.iter().any(|post| post.distance(corner.into()) < 0.3)), "{posts:?}");
    assert!(posts.iter().all(|post| ((*post - vec2(20.0, 30.5)).abs() - vec2(12.0, 10.5)).max_element().abs() < 0.3));
}

#[test]
fn orbiting_does_not_take_the_camera_under_the_ground() {
    let (_project, mut user) = opened();
    user.click("hut");
    user.key("End");
    user.key("f");
    let view = user.find("Scene view").center() + egui::vec2(0.0, 300.0);
    user.holding(Modifiers::ALT, |user| user.drag(&[0.0, 100.0, 200.0].map(|up| view - egui::vec2(0.0, up))));
    user.click("camera");
    user.choose(&["Edit", "Align with the view"]);
    let eye = user.position("camera");
    assert!((eye.y - user.height(eye.x, eye.z) - 0.5).abs() < 0.01, "{eye}");
}

#[test]
fn the_brush_sets_a_height_and_makes_a_ramp() {
    let (_project, mut user) = overlooking();
    user.choose(&["Terrain tab", "Set height", "Falloff", "flat"]);
    user.enter("Height", "9");
    user.drag(&[user.on_ground(-30.0, 30.0); 30]);
    assert!((user.height(-30.0, 30.0) - 9.0).abs() < 0.01, "{}", user.height(-30.0, 30.0));
    user.click("Ramp");
    user.slide("Radius", "4");
    let foot = user.height(30.0, 30.0);
    user.drag(&[-30.0, 0.0, 30.0].map(|x| user.on_ground(x, 30.0)));
    assert!((user.height(0.0, 30.0) - (9.0 + foot) / 2.0).abs() < 0.05);
}

#[test]
fn a_model_is_painted_as_scatter_or_as_objects_and_one_of_its_copies_is_moved() {
    let (_project, mut user) = overlooking();
    let huts = |user: &Unseen| user.document().world().each::<ModelInstance>().count();
    user.ask("hut.obj", "Paint as objects");
    user.drag(&[-40.0, -30.0, -20.0].map(|x| user.on_ground(x, 30.0)));
    let painted = Vec::from_iter(object(user.document(), "painted hut").children());
    let places = Vec::from_iter(painted.iter().map(|it| user.document().world().object(*it).unwrap().position()));
    assert!(places.len() > 3 && places.iter().all(|it| (it.y - 1.0 - user.height(it.x, it.z)).abs() < 0.01));
    assert!(places.iter().all(|a| places.iter().all(|b| a == b || a.distance(*b) >= 4.0)));
    assert_eq!(user.steps(), 1);

    user.ask("hut.obj", "Paint as scatter");
    user.drag(&[20.0, 30.0, 40.0, 30.0, 20.0].map(|x| user.on_ground(x, 30.0)));
    let kind = user.terrain().scatter.pop().unwrap();
    assert!(kind.model.is_some() && kind.mask.is_some() && huts(&user) == 1);

    let above = |user: &Unseen, at: Vec3| user.document().tree_on_ray(at.with_y(50.0).into(), Vec3::NEG_Y, 60.0);
    let tree = (0..100)
        .filter_map(|it| above(&user, vec3(20.0 + (it % 10 * 2) as f32, 0.0, 20.0 + (it / 10 * 2) as f32)))
        .find(|it| it.size.x > 2.0)
        .unwrap();
    user.editor.document_mut().detach_tree(&tree).unwrap();
    assert!(above(&user, tree.position.as_vec3()) != Some(tree) && huts(&user) == 2);
}

#[test]
fn the_tree_tool_drags_one_bush_out_of_the_scatter() {
    let (_project, mut user) = opened();
    let across = |z: u8| {
        user.document().tree_on_ray(
            [-30.0, f64::from(user.height(-30.0, z.into())) + 0.5, z.into()].into(),
            Vec3::X,
            20.0,
        )
    };
    let bush = (0..50).find_map(across).unwrap().position.as_vec3();
    user.click("lever");
    user.editor
        .document_mut()
        .edit("Move", |world| Ok(world.object_mut(world.find("lever").unwrap()).map(|it| it.at(bush).id())))
        .unwrap();
    user.key("f");
    user.key("y");
    let by = user.on_ground(bush.x + 1.0, bush.z) - user.on_screen(bush);
    let grip = user.on_screen(bush + Vec3::Y * 0.3);
    user.drag(&[grip, grip + by / 2.0, grip + by]);
    let (moved, _) = user.document().world().each::<PropInstance>().next().unwrap();
    let at = user.document().world().object(moved).unwrap().position();
    assert!(at.distance(bush + Vec3::X) < 0.4, "{at} from {bush}");
    assert_eq!((user.terrain().scatter[0].removed.len(), user.steps()), (1, 2));
}

#[test]
fn a_new_collider_fits_its_mesh_and_an_object_leans_with_the_slope() {
    let (_project, mut user) = opened();
    user.choose(&["hut", "Add component", "Collider"]);
    let collider = object(user.document(), "hut").get::<Collider>().cloned().unwrap();
    assert_eq!((collider.size, collider.center), (vec3(4.8, 4.05, 5.8), vec3(0.0, 1.025, 0.0)));
    user.choose(&["Edit", "Align to the slope"]);
    let normal = user.document().world().ground_at(0.0, -9.0).unwrap().normal;
    assert!(normal != Vec3::Y && object(user.document(), "hut").up().distance(normal) < 1e-4);
}

#[test]
fn a_corner_snaps_to_a_corner_and_what_is_locked_or_hidden_is_out_of_reach() {
    let (_project, mut user) = opened();
    user.click("gate");
    user.holding(Modifiers::COMMAND, |user| user.click("lever"));
    user.key("f");
    user.choose(&["lever", "Vertex"]);
    let [from, to] = [vec3(3.5, 7.5, 0.5), vec3(-3.5, 7.5, 0.5)].map(|it| user.on_screen(it));
    user.drag(&[from, from.lerp(to, 0.5), to]);
    assert_eq!(user.position("lever"), vec3(-3.0, 7.0, 0.0));

    for key in ["l", "h"] {
        user.click("lever");
        user.key(key);
        user.click("sun");
        user.click_at(user.on_screen(vec3(-2.9, 7.0, 0.5)));
        assert_ne!(user.selected(), ["lever"], "{key}");
        user.click("lever");
        user.key(key);
    }
    assert_eq!(user.steps(), 1);
}

#[test]
fn a_click_passes_through_hidden_ground_but_not_through_locked_ground() {
    let project = Project::new();
    project.write("main.json", &crate::SCENE.replace("[4, 7, 0]", "[4, -1, 0]"));
    let mut user = Unseen::open(&project);
    for (key, reached) in [("l", &[][..]), ("h", &["lever"])] {
        user.click("land");
        user.key(key);
        user.click_at(user.on_screen(vec3(4.0, -1.0, 0.0)));
        assert_eq!(user.selected(), reached, "{key}");
    }
}

#[test]
fn previews_change_nothing_and_curves_graphs_and_the_hud_are_edited_by_dragging() {
    let (project, mut user) = opened();
    user.choose(&["Create", "Effect", "Sparks"]);
    let saved = project.saved(user.editor.document_mut());
    (0..5).for_each(|_| user.send([]));
    assert!(!user.document().is_modified() && project.saved(user.editor.document_mut()) == saved);
    let keys = |user: &Unseen| object(user.document(), "sparks").get::<ParticleSystem>().unwrap().color_over_life.len();
    let (before, gradient) = (keys(&user), user.find("Color over life editor"));
    user.click_at(gradient.lerp_inside(egui::vec2(0.87, 0.3)));
    assert_eq!(keys(&user), before + 1);

    user.choose(&["Create", "Villager", "Animator tab"]);
    let run = user.find("run state").center();
    user.drag_to("walk state", run);
    user.enter("speed > 0.1, !tired", "speed > 3");
    user.click("run state");
    user.key("ctrl+s");
    let animator =
        project.json("main.json")["objects"].as_array().unwrap().last().unwrap()["components"]["animator"].clone();
    assert_eq!(
        animator,
        serde_json::json!({"play": "walk", "parameters": {"speed": 0}, "transitions": [{"from": "walk", "to": "run", "when": ["speed > 3"]}]})
    );

    user.choose(&["Create", "HUD element", "Panel"]);
    let area = |user: &Unseen| user.document().world().hud_area(find(user.document(), "panel")).unwrap();
    let (before, middle) = (area(&user), user.find("Scene view").center());
    user.drag(&[middle, middle - egui::vec2(50.0, 50.0), middle - egui::vec2(90.0, 400.0)]);
    user.click("Anchor to the nearest edge");
    assert!((area(&user).corner - before.corner).distance(vec2(-90.0, -400.0)) < 2.0);
    user.key("ctrl+s");
    assert!(project.read("main.json").contains(r#""anchor": "top"#));
}

#[test]
fn the_inspector_edits_the_running_game_and_not_the_scene() {
    let (_project, mut user) = opened();
    user.choose(&["Play", "lever"]);
    user.enter("Position X", "12");
    assert_eq!(user.position("lever").x, 12.0);
    user.click("Stop");
    assert!(user.position("lever").x == 4.0 && !user.document().is_modified());
}

#[test]
fn a_game_adds_its_own_panel_tool_and_command() {
    struct Marker;

    impl Tool for Marker {
        fn press(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result<bool> {
            let Some(point) = pointer.ground(desk.world()) else { return Ok(false) };
            desk.document_mut().edit("Mark", |world| Ok(world.spawn("mark").at_precise(point).id())).map(|_| true)
        }
    }

    let project = Project::with_scene();
    let mut user = Unseen::of(Editor::open(project.path("main.json"), project.options()).unwrap().with(|extensions| {
        extensions.add_tool("Marker", Some(egui::Key::M), Marker);
        extensions.add_panel("Marks", Place::Bottom, |ui: &mut egui::Ui, desk: &mut Desk| {
            ui.label(format!("{} marks", desk.world().find_all("mark").count()));
        });
        extensions.add_commands([Command::new("Level", "Take it back", |desk| Ok(_ = desk.document_mut().undo()))]);
    }));
    user.choose(&["Marks tab", "Marker tool"]);
    user.click_ground(0.0, 5.0);
    user.click_ground(5.0, 5.0);
    user.find("text 2 marks");
    user.choose(&["Level", "Take it back"]);
    assert!(user.position("mark").distance(vec3(0.0, user.height(0.0, 5.0), 5.0)) < 0.1);
    user.find("text 1 marks");
}
