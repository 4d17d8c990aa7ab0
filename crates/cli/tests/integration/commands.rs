use std::f32::consts::{FRAC_1_SQRT_2, PI};

use serde_json::{Value, json};

use crate::{Folder, SCENE};

#[track_caller]
fn assert_numbers(found: &Value, expected: &[f32]) {
    let found: Vec<f32> = serde_json::from_value(found.clone()).unwrap();
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4),
        "{found:?} against {expected:?}"
    );
}

fn write_heightmap(folder: &Folder) {
    image::ImageBuffer::from_fn(40, 24, |column, row| image::Luma([(1000 + column * 900 + row * 7) as u16]))
        .save(folder.path("Hills.PNG"))
        .unwrap();
}

#[test]
fn sim_prints_world_poses_and_a_hash_with_no_gpu() {
    let folder = Folder::new();
    let state = folder.run_without_gpu("sim scene.json --frames 60").json();
    assert_eq!((&state["frames"], state["objects"].as_object().unwrap().len()), (&json!(60), 4));
    assert_numbers(&state["objects"]["rider"]["position"], &[0.0, 50.0, -2.0]);
    assert_numbers(&state["objects"]["rider"]["rotation"], &[0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2]);
    assert_numbers(&state["objects"]["rider"]["scale"], &[1.0; 3]);
    assert_eq!(folder.run("sim scene.json --frames 60").json(), state);
    assert_ne!(folder.run("sim scene.json --frames 61").json()["hash"], state["hash"]);
}

#[test]
fn an_input_file_drives_the_game_however_it_was_saved() {
    let folder = Folder::new();
    let lines = ["{\"frame\": 10, \"key\": \"KeyW\", \"down\": true}", "{\"frame\": 40, \"focus\": false}"];
    for text in [lines.join("\n"), format!("\u{feff}{}\r\n\r\n{}\r\n", lines[1], lines[0])] {
        folder.write("keys.jsonl", text);
        let state = folder.run("sim scene.json --frames 60 --input keys.jsonl").json();
        assert_numbers(&state["objects"]["camera"]["position"], &[0.0, 0.0, 3.0 - 0.5 * 30.0 / 60.0]);
    }
    folder.write(
        "keys.jsonl",
        format!("{}\n{}\n{{\"frame\": 3, \"key\": \"KeyA\"}}\n{{", lines[1], lines[0].replace("KeyW", "keyw")),
    );
    let outcome = folder.run("sim scene.json --frames 1 --input keys.jsonl");
    let expected = [
        "keys.jsonl:2:22: key: unknown value `keyw`; did you mean `KeyW`?",
        "keys.jsonl:3:1: `down` goes with",
        "keys.jsonl:4:1: invalid JSON",
    ];
    assert!(
        outcome.status == Some(1) && expected.iter().all(|message| outcome.errors.contains(message)),
        "{}",
        outcome.errors
    );
}

#[test]
fn render_writes_each_view_as_float_exr() {
    let folder = Folder::new();
    let lit = [0.8, 0.4, 0.2].map(|channel| channel * (3.0 * FRAC_1_SQRT_2 / PI + 0.02));
    let views = [
        ("lit", lit, [0.0, 0.0, 1.0]),
        ("albedo", [0.8, 0.4, 0.2], [0.0; 3]),
        ("normal", [0.0, 0.0, 1.0], [0.0; 3]),
        ("depth", [3.0; 3], [0.0; 3]),
    ];
    for (view, on_quad, beside) in views {
        let outcome = folder.run(&format!("render scene.json -o out.EXR --size 48x32 --view {view}")).ok();
        assert_eq!((outcome.out.as_str(), outcome.errors.as_str()), ("", ""));
        let image::DynamicImage::ImageRgb32F(picture) = image::open(folder.path("out.EXR")).unwrap() else {
            panic!("not RGB floats")
        };
        assert_eq!((picture.dimensions(), picture[(0, 0)].0), ((48, 32), beside));
        assert!(
            picture[(26, 14)].0.iter().zip(on_quad).all(|(a, b)| (a - b).abs() < 1e-3),
            "{view}: {:?}",
            picture[(26, 14)]
        );
    }
}

#[test]
fn a_bare_heightmap_is_framed_under_a_sky_and_described() {
    let folder = Folder::new();
    write_heightmap(&folder);
    folder.run("render hills.png -o out.png --size 96x54 --cell-size 2,3 --height-range -5,20").ok();
    let picture = image::open(folder.path("out.png")).unwrap().into_rgb8();
    let ([r, g, b], corner) = (picture[(30, 32)].0, picture[(0, 0)].0);
    assert!(g > r && g > b && corner[2] > corner[0], "{:?}, {corner:?}", [r, g, b]);

    let expected = json!({"kind": "heightmap", "width": 40, "height": 24, "min": 1000, "max": 36261, "voids": 0, "cell_size": null, "at": [1914, 36261]});
    assert_eq!(folder.run_without_gpu("info Hills.PNG --json --at 1,2 --at 39,23").json(), expected);
    assert!(folder.run("info Hills.PNG").ok().out.contains("40 × 24 samples"));
    assert_eq!(folder.run("info scene.json --json").json()["components"]["mesh_renderer"], 1);
}

#[test]
fn elevation_data_is_described_in_its_own_values_with_its_options() {
    let folder = Folder::new();
    folder.write("a.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ndx 30\ndy 20\n1.25 -9999\n3 400.5\n");
    let outcome = folder.run("info a.asc --json --at 0,0 --at 1,0");
    assert!(outcome.errors.contains("warning: a.asc: voids were filled"), "{}", outcome.errors);
    let expected = json!({"kind": "heightmap", "width": 2, "height": 2, "min": 1.25, "max": 400.5, "voids": 1, "cell_size": [30.0, 20.0], "at": [1.25, null]});
    assert_eq!(outcome.json(), expected);

    folder.write("a.dat", [0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 1, 0]);
    assert_eq!(folder.run("info a.dat --json --encoding u16be --samples 3x2 --at 2,1").json()["at"], json!([256]));
}

#[test]
fn generate_follows_its_seed_prints_the_range_and_overwrites_nothing() {
    let folder = Folder::new();
    let make = |name: &str, seed: u32| folder.run_without_gpu(&format!("generate -o {name} --side 65 --seed {seed}"));
    let bytes = |name: &str| std::fs::read(folder.path(name)).unwrap();
    for (name, seed) in [("a.png", 1), ("b.png", 1), ("c.png", 2)] {
        make(name, seed).ok();
    }
    assert!(make("a.png", 2).status == Some(1) && bytes("a.png") == bytes("b.png") && bytes("a.png") != bytes("c.png"));

    let (printed, info) = (make("a.exr", 1).ok().out.clone(), folder.run("info a.exr --json").json());
    let [low, high] = ["min", "max"].map(|key| info[key].as_f64().unwrap());
    assert!(info["width"] == 65 && printed.contains(&format!("--height-range {low:.1},{high:.1}")), "{printed}");
}

#[test]
fn fmt_is_stable_and_keeps_the_meaning_and_unknown_components() {
    let folder = Folder::new();
    folder.write("scene.json", SCENE.replace("\"position\": [2, 0, 0]", "\"components\": {\"saddle\": {\"size\": 4}}"));
    let before = folder.run("sim scene.json --frames 9").json();
    assert!(folder.run_without_gpu("fmt scene.json").ok().errors.contains("warning: scene.json:9:"));
    let once = folder.read("scene.json");
    folder.run("fmt scene.json").ok();
    assert!(folder.read("scene.json") == once && once.contains("\"saddle\": {\n"));
    assert_eq!(folder.run("sim scene.json --frames 9").json(), before);
}

#[test]
fn the_schema_describes_the_components() {
    let schema = Folder::new().run_without_gpu("schema").json();
    assert_eq!(schema["required"], json!(["version", "objects"]));
    let components = schema["$defs"]["Object"]["properties"]["components"]["properties"].as_object().unwrap();
    let game = orogen::Game::new();
    assert!(components.keys().eq(game.world.registry().components().map(|kind| kind.name())));
    for name in "camera light mesh_renderer model spin fly_camera particles prefab terrain water animator".split(' ') {
        assert!(components.contains_key(name), "{name}");
    }
    assert_eq!(schema["$defs"]["HudPanel"]["properties"]["padding"]["default"], 20.0);
    assert_eq!(schema["$defs"]["Camera"]["properties"]["near"]["default"], 0.1);
}

#[test]
fn bad_input_exits_1_and_bad_usage_2_and_neither_touches_a_file() {
    let folder = Folder::new();
    write_heightmap(&folder);
    let heightmap = std::fs::read(folder.path("Hills.PNG")).unwrap();
    let broken = SCENE.replace("\"fov\"", "\"fvo\"").replace("\"quad\"", "\"qaud\"");
    folder.write("cut.png", &heightmap[..heightmap.len() / 2]);
    folder.write("broken.json", &broken);
    folder.write("bad.wgsl", "\nfn surface(oops");
    folder.write("shader.json", r#"{"version": 1, "materials": {"unused": {"shader": "bad.wgsl"}}, "objects": []}"#);
    let cases = [
        ("check broken.json", 1, "broken.json:6:"),
        ("check broken.json", 1, "did you mean `quad`?"),
        ("fmt broken.json", 1, "did you mean `fov`?"),
        ("check shader.json", 1, "bad.wgsl:2:"),
        ("sim missing.json --frames 1", 1, "missing.json: no such file"),
        ("render cut.png -o out.png", 1, "cut.png: the image is truncated"),
        ("render bad.wgsl -o out.png", 1, "not a scene"),
        ("render Hills.PNG -o Hills.PNG", 1, "would overwrite"),
        ("run scene.json --record scene.json", 1, "would overwrite"),
        ("render scene.json -o nowhere/out.png --size 4x4", 1, "its folder does not exist"),
        ("info Hills.PNG --at 40,0", 1, "the last column is 39"),
        ("info Hills.PNG --cell-size 0,1", 1, "`cell_size`"),
        ("info Hills.PNG --height-range 0,inf", 1, "`height_range`"),
        ("fmt Hills.PNG", 1, "only a scene"),
        ("bench cubes --count 4000000000", 1, "limit"),
        ("render scene.json -o out.png --size 100000x100000", 2, "from 1 to 8192"),
        ("render scene.json -o out.bmp", 2, ".png, .exr or .gif"),
        ("render scene.json -o out.png --view x-ray", 2, "wireframe"),
        ("sim scene.json", 2, "--frames"),
        ("frobnicate", 2, "Usage"),
    ];
    for (arguments, status, message) in cases {
        let outcome = folder.run(arguments);
        assert!(
            outcome.status == Some(status) && outcome.errors.contains(message) && outcome.out.is_empty(),
            "{arguments}: {:?} {}",
            outcome.status,
            outcome.errors
        );
    }
    assert!(
        folder.read("broken.json") == broken && folder.read("scene.json") == SCENE && !folder.path("out.png").exists()
    );
    assert_eq!(std::fs::read(folder.path("Hills.PNG")).unwrap(), heightmap);
    assert_eq!(folder.run_without_gpu("check scene.json").ok().out, "scene.json: ok\n");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_driver_or_no_display_the_error_says_what_to_do() {
    let folder = Folder::new();
    let outcome = folder.run_without_gpu("render scene.json -o out.png");
    assert!(
        outcome.status == Some(1) && outcome.errors.contains("apt install libvulkan1 mesa-vulkan-drivers"),
        "{}",
        outcome.errors
    );
    let outcome = folder.run("run scene.json");
    assert!(outcome.status == Some(1) && outcome.errors.contains("there is no display"), "{}", outcome.errors);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_demo_is_drawn_to_a_file() {
    let folder = Folder::new();
    assert!(folder.run("demo --size 320x180").ok().errors.contains("demo.png"));
    let picture = image::open(folder.path("demo.png")).unwrap().into_rgb8();
    let count = |is_it: fn([i32; 3]) -> bool| picture.pixels().filter(|pixel| is_it(pixel.0.map(i32::from))).count();
    let (sky, green) = (count(|[r, _, b]| b > r + 50), count(|[r, g, b]| g > r && g > b + 20));
    let fire = count(|[r, _, b]| r > 230 && b < 170);
    assert!(sky > 1000 && green > 1500 && fire > 50, "{sky}, {green}, {fire}");
}

#[test]
fn each_benchmark_reports_its_counters() {
    let folder = Folder::new();
    let outcome = folder.run("bench --json --count 9 --frames 3 --size 32x18").ok();
    let reports: Vec<Value> = outcome.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let column = |key: &str| reports.iter().map(|report| report[key].clone()).collect::<Value>();
    assert_eq!(
        column("scene"),
        json!([
            "empty",
            "cubes",
            "moving",
            "city",
            "lights",
            "lamps",
            "foxes",
            "terrain",
            "forest",
            "hike",
            "particles",
            "beacons"
        ])
    );
    // What moves: the camera, where it has a path; the cubes of `moving`; the circling cube; the lights.
    assert_eq!(column("transforms_updated").as_array().unwrap()[..11], [0, 1, 10, 1, 11, 2, 0, 1, 1, 1, 0]);
    for key in ["count", "frame_ms", "p99_ms", "cpu_ms", "peak_rss_mb", "upload_bytes"] {
        assert!(reports.iter().all(|report| report[key].as_f64() > Some(0.0)), "{key}");
    }
    assert_eq!((&reports[0]["draws"], &reports[0]["triangles"]), (&json!(1), &json!(24)));
    // The circling cube is within reach of four lamps, and shows in at most three faces of each.
    assert!((4.0..=12.0).contains(&reports[5]["shadow_views_drawn"].as_f64().unwrap()), "{}", reports[5]);

    folder.run("bench empty --frames 1 --size 32x18 -o empty.png").ok();
    assert_eq!(image::image_dimensions(folder.path("empty.png")).unwrap(), (32, 18));
}
