//! Where the engine's source is, for the commands that have cargo build it.

use std::path::{Path, PathBuf};
use std::process::Command;

use orogen::{Error, Result, files};
use serde_json::json;

/// Where cargo gets the engine.
pub enum Engine {
    Checkout(PathBuf),
    Git { url: String, commit: Option<String> },
    Version(String),
}

impl Engine {
    /// The source that the user gave, or else the one that this program came from.
    pub fn find(given: Option<&str>) -> Result<Self> {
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

    /// Reads the git source from `.crates.toml`, in which `cargo install` records where each program came from.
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

    /// Returns the TOML fields of a dependency on the crate in this folder of `crates`. A JSON string is valid TOML
    /// too.
    pub fn source_of(&self, folder: &str) -> String {
        match self {
            Self::Checkout(root) => format!("path = {}", json!(root.join("crates").join(folder).to_string_lossy())),
            Self::Git { url, commit: None } => format!("git = {}", json!(url)),
            Self::Git { url, commit: Some(commit) } => format!("git = {}, rev = {}", json!(url), json!(commit)),
            Self::Version(version) => format!("version = {}", json!(version)),
        }
    }

    /// Adds the arguments that make a `cargo install` take the `orogen-cli` crate from this source.
    pub fn choose_for_install(&self, cargo: &mut Command) {
        match self {
            Self::Checkout(root) => cargo.arg("--path").arg(root.join("crates").join("cli")),
            Self::Git { url, commit } => {
                cargo.args(["orogen-cli", "--git", url]).args(commit.iter().flat_map(|it| ["--rev", it]))
            }
            Self::Version(version) => cargo.arg(format!("orogen-cli@={version}")),
        };
    }
}
