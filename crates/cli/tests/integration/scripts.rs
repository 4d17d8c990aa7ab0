use crate::{Folder, SCENE};

/// The usual scene, with this script on its quad.
pub fn scripted(script: &str) -> Folder {
    let folder = Folder::new();
    let quad = r#"{"components": {"mesh_renderer""#;
    folder.write(
        "scene.json",
        SCENE.replace(quad, r#"{"id": "quad", "components": {"script": {"file": "quad.luau"}, "mesh_renderer""#),
    );
    folder.write("quad.luau", script);
    folder
}

#[test]
fn sim_runs_scripts_and_what_they_print_stays_out_of_its_json() {
    let folder = scripted(
        "print('loaded')
        return { fixed_update = function(self)
            if input.pressed('Space') then
                self.object.position += vector.create(0, 1, 0)
                print('hop', self.object)
            end
        end }",
    );
    folder.write("input.jsonl", r#"{"frame": 10, "key": "Space", "down": true}"#);
    let outcome = folder.run_without_gpu("sim scene.json --frames 30 --input input.jsonl");
    assert_eq!(outcome.errors, "loaded\nhop\tobject `quad`\n");
    assert_eq!(outcome.json()["objects"]["quad"]["position"][1], 1.0);
}

#[test]
fn a_failed_script_is_status_1_with_its_file_and_line() {
    for (command, script, expected) in [
        ("sim scene.json --frames 1", "return { on_destroy = function()\nerror('no') end }", "quad.luau:2:"),
        ("check scene.json", "local a = {}\nreturn a a", "quad.luau:2:"),
        (
            "sim scene.json --frames 0",
            "return { start = function()\nerror('no') end }",
            "quad.luau:2: object `quad`: no",
        ),
        (
            "sim scene.json --frames 9",
            "return { update = function()\nwhile true do pcall(error) end end }",
            "quad.luau:2:",
        ),
    ] {
        let outcome = scripted(script).run_without_gpu(command);
        assert!(
            outcome.status == Some(1) && outcome.out.is_empty() && outcome.errors.contains(expected),
            "{}",
            outcome.errors
        );
    }
}

#[test]
fn definitions_declare_the_api() {
    assert!(Folder::new().run("definitions").ok().out.contains("\ndeclare input: {\n"));
}

#[test]
fn a_script_changes_post_effects_and_the_quality_as_the_manual_shows() {
    let page = include_str!("../../../../docs/post-effects.md");
    let block = |language: &str| page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let folder = scripted(&format!(
        "return {{ start = function()
            {}
            print(effect.enabled, effect.parameters.tint, graphics.quality)
            graphics.quality = 'ultra'
            graphics.cut()
            print(graphics.quality, pcall(function() graphics.quality = 'best' end))
        end }}",
        block("lua")
    ));
    let effects = r#""fov": 45, "post_effects": [{"shader": "vignette.wgsl", "parameters": {"tint": [1, 1, 1]}}]"#;
    folder.write("scene.json", folder.read("scene.json").replace(r#""fov": 45"#, effects));
    folder.write("vignette.wgsl", block("wgsl"));
    let said = folder.run("render scene.json -o a.png --size 8x8 --frames 1 --quality medium").ok().errors;
    assert!(said.contains("false\t1, 0.5, 0.5\tmedium\nultra\tfalse") && said.contains("`low`"), "{said}");
}
