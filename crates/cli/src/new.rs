//! `orogen new`: a project that is ready to play.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use orogen::json::to_canonical_text;
use orogen::{Game, Project, Result, files, scene_schema, script_definitions, tell};
use serde_json::{Value, json};

use crate::engine::Engine;
use crate::valleys;

#[derive(Args)]
pub struct Options {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Make a cargo project, with a gameplay test
    #[arg(long)]
    rust: bool,
    /// The game to start from
    #[arg(long, value_enum, default_value = "basic", conflicts_with = "rust")]
    template: Template,
    /// Where cargo gets the engine: a checkout's folder, a git URL or a version [default: where this program came from]
    #[arg(long, value_name = "SOURCE", requires = "rust")]
    engine: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Template {
    /// A character on a landscape, with a pause menu
    Basic,
    /// A small action RPG with two levels
    Rpg,
}

/// Includes a template with LF line endings, whichever endings the checkout that built this program had.
macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../templates/", $name)).replace("\r\n", "\n")
    };
}

pub fn run(options: &Options) -> Result {
    let Options { folder, rust, template, engine } = options;
    let (mut contents, heightmaps) = match template {
        _ if *rust => (rust_files(&Engine::find(engine.as_deref())?), Vec::new()),
        Template::Basic => (script_files(), Vec::new()),
        Template::Rpg => (rpg_files(), vec![("valley.r32", valleys::lake_valley()), ("summit.r32", valleys::summit())]),
    };
    contents.extend(completion_files()?);
    files::fill_new_folder(folder, |draft| {
        let project = Project { folder: folder.clone(), ..Project::default() }.with_defaults()?;
        let texts = contents.into_iter().chain([(Project::FILE, project.to_text())]);
        texts.map(|(name, text)| (name, text.into_bytes())).chain(heightmaps).try_for_each(|(name, bytes)| {
            files::make_room_for(&draft.join(name))?;
            files::write_atomic(&draft.join(name), &bytes)
        })
    })?;
    let next = match rust {
        true => {
            "  cargo run                    play it\n  cargo test                   test it\n  cargo edit                   build its level"
        }
        false => {
            "  orogen run .                 play it, and see changes to scripts/hero.luau as you save them\n  orogen edit                  build its level"
        }
    };
    tell(format_args!(
        "Made {}. In that folder:\n{next}\n  orogen export . -o dist      make a folder to give away",
        folder.display()
    ));
    Ok(())
}

type Files = Vec<(&'static str, String)>;

fn script_files() -> Files {
    vec![
        (Project::SCENE, template!("main.json")),
        ("scripts/hero.luau", template!("hero.luau")),
        ("scripts/pause.luau", template!("pause.luau")),
        ("scripts/options.luau", template!("options.luau")),
        ("prefabs/options.json", template!("options.json")),
        ("tests/hero.test.luau", template!("hero.test.luau")),
    ]
}

fn rpg_files() -> Files {
    macro_rules! files {
        ($($name:literal),*) => { [$(($name, include_str!(concat!("../templates/rpg/", $name)).replace("\r\n", "\n"))),*] };
    }

    let own = files!(
        "main.json",
        "scenes/ruins.json",
        "prefabs/bandit.json",
        "prefabs/boat.json",
        "prefabs/cart.json",
        "prefabs/house.json",
        "prefabs/item.json",
        "scripts/bandit.luau",
        "scripts/camp.luau",
        "scripts/entrance.luau",
        "scripts/fighter.luau",
        "scripts/gate.luau",
        "scripts/hero.luau",
        "scripts/hud.luau",
        "scripts/item.luau",
        "scripts/ride.luau",
        "scripts/talker.luau",
        "tests/quest.test.luau"
    );
    let menus = script_files().into_iter().filter(|(name, _)| name.contains("pause") || name.contains("options"));
    own.into_iter().chain(menus).collect()
}

fn rust_files(engine: &Engine) -> Files {
    let mut scene: Value = serde_json::from_str(&template!("main.json")).unwrap_or_default();
    // The options menu is written in Luau.
    let is_options = |object: &Value| object["name"] == "options" || object["id"] == "options_menu";
    scene["objects"].as_array_mut().into_iter().for_each(|objects| objects.retain(|object| !is_options(object)));
    // Each script has a component of the same name.
    for object in scene["objects"].as_array_mut().into_iter().flatten() {
        let name = object["id"].as_str().unwrap_or_default().to_owned();
        if let Some(components) = object["components"].as_object_mut()
            && components.shift_remove("script").is_some()
        {
            components.insert(name, json!({}));
        }
    }
    let mut all = vec![
        (Project::SCENE, to_canonical_text(&scene)),
        ("Cargo.toml", manifest(&template!("manifest.toml"), engine)),
        ("src/lib.rs", template!("lib.rs")),
        ("src/main.rs", template!("main.rs")),
        ("src/bin/edit.rs", template!("edit.rs")),
        ("tests/gameplay.rs", template!("gameplay.rs")),
        (".cargo/config.toml", "[alias]\nedit = \"run --bin edit --features editor\"\n".into()),
        (".gitignore", "/target\n/dist\n*.actual.png\n*.diff.png\n".into()),
    ];
    // The lock file has the versions that the engine is tested with. Cargo drops those that the game does not need.
    if let Engine::Checkout(folder) = engine {
        all.extend(files::read_text(&folder.join("Cargo.lock")).map(|lock| ("Cargo.lock", lock)));
    }
    all
}

fn manifest(template: &str, engine: &Engine) -> String {
    let (game, editor) = (engine.source_of("orogen"), engine.source_of("editor"));
    template.replace("# ENGINE", &format!("orogen = {{ {game} }}\norogen-editor = {{ {editor}, optional = true }}"))
}

/// Returns the files that give code completion in Visual Studio Code with the luau-lsp extension. Other editors use the
/// same definitions and schema.
fn completion_files() -> Result<Files> {
    const DEFINITIONS: &str = ".vscode/orogen.d.luau";
    const SCHEMA: &str = ".vscode/scene.schema.json";

    let settings = json!({
        "luau-lsp.platform.type": "standard",
        "luau-lsp.sourcemap.enabled": false,
        "luau-lsp.types.definitionFiles": {"@orogen": DEFINITIONS},
        "json.schemas": [{"fileMatch": ["/main.json", "/scenes/*.json", "/prefabs/*.json"], "url": format!("./{SCHEMA}")}],
    });
    let game = Game::new();
    Ok(vec![
        (DEFINITIONS, script_definitions(&game.world)?),
        (SCHEMA, to_canonical_text(&scene_schema(&game.world))),
        (".vscode/settings.json", to_canonical_text(&settings)),
        (".vscode/extensions.json", to_canonical_text(&json!({"recommendations": ["JohnnyMorganz.luau-lsp"]}))),
    ])
}

#[cfg(test)]
mod tests {
    use super::{Engine, manifest};

    #[test]
    fn the_manifest_is_whole_whatever_the_templates_line_ends() {
        let (template, engine) = (template!("manifest.toml"), Engine::Version("0.1".into()));
        let [unix, windows] = [template.clone(), template.replace('\n', "\r\n")].map(|it| manifest(&it, &engine));
        assert!(unix.starts_with("[package]") && unix.contains("\norogen = { version = \"0.1\" }\n"));
        assert!(windows.lines().eq(unix.lines()));
    }
}
