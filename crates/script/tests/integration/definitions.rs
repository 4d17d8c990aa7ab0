//! The definitions against what a script really finds.

use std::collections::BTreeMap;

use crate::components::Turret;
use crate::*;

/// The names in each block of the definitions, by the block's first line.
fn blocks(text: &str) -> BTreeMap<&str, Vec<&str>> {
    let (mut all, mut head) = (BTreeMap::<_, Vec<_>>::new(), "");
    for line in text.lines().filter(|line| !line.trim().starts_with("--")) {
        match line.strip_prefix('\t') {
            Some(member) => {
                all.entry(head).or_default().extend(member.trim_start_matches("function ").split([':', '(']).next())
            }
            None => head = line,
        }
    }
    all
}

#[test]
fn all_that_is_declared_is_there_and_all_that_is_there_is_declared() {
    const LUAUS_OWN: &str = "_G _VERSION assert bit32 buffer coroutine error getmetatable ipairs math next pairs pcall \
        print rawequal rawget rawlen rawset require select setmetatable string table tonumber tostring type typeof \
        unpack utf8 vector xpcall";
    let mut stage = Stage::new();
    let text = script_definitions(&stage.world).unwrap();
    let declared =
        text.lines().filter_map(|line| line.strip_prefix("declare ")).filter(|rest| !rest.starts_with("extern"));
    let declared = declared.filter_map(|rest| rest.trim_start_matches("function ").split([':', '(']).next());
    let mut globals: Vec<_> = declared.chain(LUAUS_OWN.split(' ')).collect();
    globals.retain(|name| *name != "test");
    globals.sort_unstable();

    let mut body =
        "self.globals = {} for name in _G do table.insert(self.globals, name) end table.sort(self.globals)\n"
            .to_owned();
    for (head, names) in blocks(&text) {
        let owner = match head.split([' ', ':']).collect::<Vec<_>>()[..] {
            ["declare", "extern", "type", "Object", _] => "me",
            ["declare", "extern", "type", "Color", _] => "color.hex('#000000')",
            ["declare", "extern", "type", "Rotation", _] => "me.orientation",
            ["declare", "extern", "type", "Task", _] => "me:after(1, print)",
            ["export", "type", "Animator", ..] => "world.spawn():add('animator')",
            ["export", "type", "RigidBody", ..] => "world.spawn():add('rigid_body')",
            ["export", "type", "CharacterController", ..] => "world.spawn():add('character_controller')",
            ["export", "type", "AudioSource", ..] => "world.spawn():add('audio_source')",
            ["declare", "extern", "type", "Sound", _] => "world.spawn():add('audio_source'):play()",
            ["declare", "extern" | "test", ..] | ["export", ..] => continue,
            ["declare", library, ..] => {
                body += &format!(
                    "for name in {library} do assert(table.find({{ '{}' }}, name), name) end\n",
                    names.join("', '")
                );
                library
            }
            _ => panic!("{head}"),
        };
        for name in names.iter().filter(|name| !name.starts_with("__")) {
            body += &format!("_ = {owner}.{name}\n");
        }
    }
    assert!(body.lines().count() > 150);
    stage.play(json!([]), &body);
    assert_eq!(stage.field("main", "globals"), globals.into());
}

#[test]
fn a_games_own_components_are_declared_with_their_documentation() {
    let mut stage = Stage::new();
    stage.world.register::<Turret>("turret");
    let text = script_definitions(&stage.world).unwrap();
    for expected in [
        "\tturret: Turret\n",
        "\t--- Shots a second.\n\trate: number,\n",
        "\tbarrels: { Barrel },\n",
        "\t[\"end\"]: boolean,\n",
    ] {
        assert!(text.contains(expected), "{expected}");
    }
}
