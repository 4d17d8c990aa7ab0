//! `orogen new`: a project that is ready to play.

use std::path::{Path, PathBuf};

use clap::Args;
use orogen::json::to_canonical_text;
use orogen::{Error, Game, Project, Result, files, scene_schema, script_definitions, tell};
use serde_json::{Value, json};

#[derive(Args)]
pub struct Options {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Make a cargo project, with a gameplay test
    #[arg(long)]
    rust: bool,
    /// Where cargo gets the engine: a checkout's folder, a git URL or a version [default: where this program came from]
    #[arg(long, value_name = "SOURCE", requires = "rust")]
    engine: Option<String>,
}

/// A template has the line ends of the checkout that this program was built in, and a new project always gets LF.
macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../templates/", $name)).replace("\r\n", "\n")
    };
}

pub fn run(options: &Options) -> Result {
    let Options { folder, rust, engine } = options;
    let mut contents = if *rust { rust_files(&Engine::find(engine.as_deref())?) } else { script_files() };
    contents.extend(completion_files()?);
    files::fill_new_folder(folder, |draft| {
        let project = Project { folder: folder.clone(), ..Project::default() }.with_defaults()?;
        contents.into_iter().chain([(Project::FILE, project.to_text())]).try_for_each(|(name, text)| {
            files::make_room_for(&draft.join(name))?;
            files::write_atomic(&draft.join(name), text.as_bytes())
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
    ]
}

fn rust_files(engine: &Engine) -> Files {
    let mut scene: Value = serde_json::from_str(&template!("main.json")).unwrap_or_default();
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
    // The versions that the engine is tested with. Cargo drops those that the game does not need.
    if let Engine::Checkout(folder) = engine {
        all.extend(files::read_text(&folder.join("Cargo.lock")).map(|lock| ("Cargo.lock", lock)));
    }
    all
}

fn manifest(template: &str, engine: &Engine) -> String {
    let (game, editor) = (engine.source_of("orogen"), engine.source_of("editor"));
    template.replace("# ENGINE", &format!("orogen = {{ {game} }}\norogen-editor = {{ {editor}, optional = true }}"))
}

/// For Visual Studio Code with the luau-lsp extension; other editors take the same two files.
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

/// Where cargo gets the engine.
enum Engine {
    Checkout(PathBuf),
    Git { url: String, commit: Option<String> },
    Version(String),
}

impl Engine {
    fn find(given: Option<&str>) -> Result<Self> {
        let checkout = |folder: &Path| {
            files::canonical(folder).ok().filter(|it| it.join("crates/orogen/Cargo.toml").is_file()).map(Self::Checkout)
        };
        let Some(given) = given else {
            let built_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
            let found = Self::installed_from_git().or_else(|| checkout(&built_in));
            return Ok(found.unwrap_or_else(|| Self::Version(env!("CARGO_PKG_VERSION").into())));
        };
        if given.contains("://") {
            Ok(Self::Git { url: given.into(), commit: None })
        } else if given.split('.').all(|number| number.parse::<u32>().is_ok()) {
            Ok(Self::Version(given.into()))
        } else {
            let unknown =
                || Error::new(format!("`--engine {given}` is not a checkout of Orogen, a git URL or a version"));
            checkout(given.as_ref()).ok_or_else(unknown)
        }
    }

    /// `cargo install` notes the source of each program in a file above their folder.
    fn installed_from_git() -> Option<Self> {
        let notes = files::read_text(&std::env::current_exe().ok()?.parent()?.with_file_name(".crates.toml")).ok()?;
        let line = notes.lines().find(|line| line.starts_with("\"orogen-cli "))?;
        let (url, commit) = line.split_once("(git+")?.1.split_once(')')?.0.rsplit_once('#')?;
        let (scheme, rest) = url.split('?').next()?.split_once("://")?;
        // A token in the URL must not end up in a file that will be shared.
        let login = rest.split('/').next()?.rfind('@').filter(|_| scheme.starts_with("http"));
        let url = format!("{scheme}://{}", &rest[login.map_or(0, |at| at + 1)..]);
        Some(Self::Git { url, commit: Some(commit.into()) })
    }

    /// The fields of a dependency on the crate in this folder of `crates`. A JSON string is a TOML string too.
    fn source_of(&self, folder: &str) -> String {
        match self {
            Self::Checkout(root) => format!("path = {}", json!(root.join("crates").join(folder).to_string_lossy())),
            Self::Git { url, commit: None } => format!("git = {}", json!(url)),
            Self::Git { url, commit: Some(commit) } => format!("git = {}, rev = {}", json!(url), json!(commit)),
            Self::Version(version) => format!("version = {}", json!(version)),
        }
    }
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
