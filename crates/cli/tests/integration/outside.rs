//! Files outside a project: `export` refuses them however they are reached, and takes them once they are listed.

use std::fs;

use serde_json::{Value, json};

use crate::Folder;
use crate::export::{CHIME, cards, scripted};

const QUAD: &str = "v -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\nvt 0 0\nusemtl wall\nf 1/1 2/1 3/1 4/1\n";
const GRID: &str = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 4\n";

fn with(component: &str, fields: Value) -> Folder {
    Folder::project(json!([{"components": {component: fields}}]))
}

fn with_obj(library: &str) -> Folder {
    let folder = with("model", json!({"file": "hut.obj"}));
    folder.write("game/hut.obj", format!("mtllib {library}\n{QUAD}"));
    folder
}

impl Folder {
    /// The export must refuse each file, naming its user, and write nothing. With the lines that the errors give added
    /// to `project.json`, it must make a game that draws the same once everything else is gone.
    #[track_caller]
    fn is_refused_until_listed(&self, expected: &[(&str, &str)]) -> Vec<String> {
        let told = self.run_without_gpu("export game -o deep/dist").fails(1);
        assert!(!self.path("deep").exists());
        assert_eq!(told.lines().count(), expected.len(), "{told}");
        let mut project = serde_json::from_str(&self.read("game/project.json")).unwrap_or(json!({}));
        let mut listed = Vec::new();
        for (line, (file, user)) in told.lines().zip(expected) {
            let (cause, fix) = line.split_once("project.json: ").unwrap();
            let (refused, users) = cause.split_once(": is outside the project, and ").unwrap();
            assert!(refused.ends_with(file) && users.contains(user), "{told}");
            let fix: Value = serde_json::from_str(&format!("{{{fix}}}")).unwrap();
            assert_eq!(fix, json!({"outside": [format!("../{file}")]}));
            listed.push(fix["outside"][0].clone());
        }
        project["outside"] = listed.into();
        self.write("game/project.json", project.to_string());
        self.works_alone()
    }

    #[track_caller]
    fn works_alone(&self) -> Vec<String> {
        let before = self.run("render game --frames 2 --size 16x9 -o before.png").ok().errors;
        let files = self.export();
        assert!(!self.read("unpacked/project.json").contains("outside"));
        for name in orogen::files::names_in(&self.path("")).iter().filter(|name| *name != "moved") {
            fs::remove_dir_all(self.path(name)).ok();
        }
        let after = self.play("--frames 2 --size 16x9 -o after.png").ok().errors;
        assert_eq!(after.matches("warning").count(), before.matches("warning").count(), "{after}");
        assert!(fs::read(self.path("before.png")).unwrap() == fs::read(self.path("after.png")).unwrap());
        files
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(self.path(target), self.path(name)).unwrap();
    }
}

#[test]
fn a_models_library_and_its_textures() {
    // The sibling folder's name starts with the project's.
    let folder = with_obj("..\\game-private\\Note.txt");
    folder.write("game-private/note.txt", "newmtl wall\nKe 1 1 1\nmap_Ke ../art/wall.png\n");
    folder.write("game-private/other.txt", "private");
    folder.paint("art/wall.png", [0, 255, 0]);
    let files = folder.is_refused_until_listed(&[("art/wall.png", "hut.obj"), ("game-private/note.txt", "hut.obj")]);
    assert!(files.iter().all(|file| !file.contains("other") && !file.contains("private")), "{files:?}");
}

#[test]
fn a_gltfs_buffer_and_image_by_uri_and_absolute_path() {
    let folder = with("model", json!({"file": "models/a.gltf"}));
    let corners = [-1f32, -1.0, 1.0, 1.0, -1.0, 1.0, 0.0, 1.0, 1.0];
    folder.write("far/a b.bin", corners.map(f32::to_le_bytes).concat());
    folder.paint("far/a.png", [0, 255, 0]);
    let model = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "buffers": [{"uri": format!("file://{}", folder.path("far/a%20b.bin").display()), "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "images": [{"uri": folder.path("far/a.png")}], "textures": [{"source": 0}],
        "materials": [{"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    });
    folder.write("game/models/a.gltf", model.to_string());
    folder.is_refused_until_listed(&[("far/a b.bin", "models/a.gltf"), ("far/a.png", "models/a.gltf")]);
}

#[test]
fn a_prefab_with_its_script_and_what_that_loads() {
    let folder = with("prefab", json!({"file": "../kit/door.json"}));
    folder.write("kit/door.json", r#"{"version": 1, "objects": [{"components": {"script": {"file": "door.luau"}}}]}"#);
    let script =
        r#"return { start = function() assert(require("./lib/rules") == 7); audio.play("../kit/creak.wav") end }"#;
    folder.write("kit/door.luau", script);
    folder.write("kit/lib/rules.luau", "return 7");
    folder.write("kit/creak.wav", CHIME);
    folder.is_refused_until_listed(&[
        ("kit/creak.wav", "/kit/door.luau (used by"),
        ("kit/door.json", "main.json"),
        ("kit/door.luau", "/kit/door.json (used by game/main.json)"),
        ("kit/lib/rules.luau", "/kit/door.luau (used by"),
    ]);
}

#[test]
fn strings_in_scripts_fields_and_rust_and_patterns_in_include() {
    let start = r#"for n = 1, 1 do audio.play("../far/Step" .. n .. ".wav") end
        assert(require("../../far/rules") == 7)
        audio.play(self.next)
        scenes.add("../far/level")
        print("../far/unmeant")"#;
    let folder = scripted(start, json!({"next": "../far/field.wav"}));
    for name in ["step1", "field", "rust", "spare"] {
        folder.write(&format!("far/{name}.wav"), CHIME);
    }
    folder.write("far/rules.luau", "return 7");
    folder.write("far/lore.txt", "once");
    ["level", "unmeant"].iter().for_each(|name| folder.write(&format!("far/{name}.json"), cards(&[]).to_string()));
    folder.write("game/src/lib.rs", r#"const SOUND: &str = "../far/rust.wav";"#);
    folder.write("game/project.json", r#"{"include": ["../far/*.txt"]}"#);
    folder.is_refused_until_listed(&[
        ("far/field.wav", "main.json"),
        ("far/level.json", "scripts/game.luau"),
        ("far/lore.txt", "project.json"),
        ("far/rules.luau", "scripts/game.luau"),
        ("far/rust.wav", "src/lib.rs"),
        ("far/step1.wav", "scripts/game.luau"),
    ]);
    folder.unpack("moved/game.pack");
    assert!(orogen::files::resolve(&folder.path("unpacked"), "../far/rust.wav").unwrap().is_file());
}

#[test]
#[cfg(unix)]
fn links_to_files_folders_and_sidecars() {
    let objects = json!([
        {"components": {"model": {"file": "hut.obj"}}},
        {"components": {"script": {"file": "door.luau"}}},
        {"position": [0, -50, 0], "components": {"terrain": {"heightmap": "land.asc"}}},
    ]);
    let folder = Folder::project(objects);
    folder.write("game/hut.obj", format!("mtllib linked/hut.mtl\n{QUAD}"));
    folder.write("far/deep/hut.mtl", "newmtl wall\nKe 1 1 1\nmap_Ke ../wall.png\n");
    folder.paint("far/wall.png", [0, 255, 0]);
    folder.write("far/door.luau", "assert(require('./rules') == 7); return {}");
    folder.write("far/rules.luau", "return 7");
    folder.write("game/land.asc", GRID);
    let utm = r#"PROJCS["WGS 84 / UTM zone 31N",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",3],PARAMETER["scale_factor",0.9996],UNIT["metre",1]]"#;
    folder.write("far/zone.txt", utm);
    for (name, target) in [("linked", "deep"), ("door.luau", "door.luau"), ("land.prj", "zone.txt")] {
        folder.link(&format!("game/{name}"), &format!("far/{target}"));
    }
    let files = folder.is_refused_until_listed(&[
        ("far/deep/hut.mtl", "hut.obj"),
        ("far/door.luau", "main.json"),
        ("far/rules.luau", "/far/door.luau"),
        ("far/wall.png", "hut.mtl (used by game/hut.obj"),
        ("far/zone.txt", "land.asc"),
    ]);
    assert!(files.contains(&"land.prj".into()));
}

#[test]
#[cfg(unix)]
fn listing_a_folder_allows_neither_its_namesakes_nor_where_its_links_lead() {
    let folder = Folder::new();
    folder.write("game/main.json", cards(&["../art/a.png", "../art2/b.png", "../art/c.png"]).to_string());
    ["art/a.png", "art2/b.png", "private/c.png"].iter().for_each(|name| folder.paint(name, [9; 3]));
    folder.link("art/c.png", "private/c.png");
    folder.write("game/project.json", r#"{"outside": ["..\\Art\\"]}"#);
    let told = folder.run_without_gpu("export game -o dist").fails(1);
    assert!(told.contains(r#""outside": ["..\\Art\\", "../art2/b.png"]"#), "{told}");
    assert!(told.contains("private/c.png: is outside") && told.lines().count() == 2, "{told}");
}

#[test]
fn paths_that_lead_back_into_the_project_need_no_listing_and_show_no_folder_of_the_developers() {
    let folder = with_obj("../game/hut.mtl");
    folder.write("game/hut.mtl", "newmtl wall\nKd 0 1 0\n");
    folder.paint("game/a.png", [255, 0, 0]);
    let mut scene: Value = serde_json::from_str(&folder.read("game/main.json")).unwrap();
    scene["materials"]["clay"]["color_map"] = json!(folder.path("game/a.png"));
    scene["$schema"] = json!(folder.path("schema.json"));
    folder.write("game/main.json", scene.to_string());
    folder.works_alone();
    let name = folder.0.path().file_name().unwrap().to_str().unwrap();
    for file in folder.unpack("moved/game.pack") {
        assert!(!folder.read(&format!("unpacked/{file}")).contains(name), "{file}");
    }
}

#[test]
fn a_model_cannot_take_a_hidden_file_along() {
    let folder = with_obj(".env");
    folder.write("game/.env", "KEY=1");
    let told = folder.run_without_gpu("export game -o dist").fails(1);
    assert!(told.contains("game/.env: is a hidden file, and game/hut.obj") && told.contains(r#""include": [".env"]"#));
    folder.write("game/project.json", r#"{"include": [".env"]}"#);
    assert_eq!(folder.export(), [".env", "hut.obj"]);
}
