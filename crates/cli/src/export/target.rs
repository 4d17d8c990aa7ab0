//! The systems that a game can be exported for.

use std::path::Path;

use orogen::{Error, Result, files};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Linux,
    MacOs,
    Windows,
    Web,
}

impl Target {
    pub const ALL: [(&str, Self); 4] =
        [("linux", Self::Linux), ("windows", Self::Windows), ("web", Self::Web), ("macos", Self::MacOs)];

    /// The system that this program runs on.
    pub const HOST: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// Returns the target's name on the command line.
    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(_, target)| *target == self).map_or("", |(name, _)| name)
    }

    /// The files of a player, by their names in an export. The first is the program.
    pub fn player_files(self) -> &'static [&'static str] {
        match self {
            Self::Linux | Self::MacOs => &["game"],
            Self::Windows => &["game.exe"],
            Self::Web => &["game_bg.wasm", "game.js"],
        }
    }

    /// Writes a program that cargo built for this target into a folder, as its [`player_files`](Self::player_files).
    pub fn install(self, program: &Path, folder: &Path) -> Result {
        match self {
            Self::Web => super::web::bind(program, folder),
            _ => files::copy(program, &folder.join(self.player_files()[0])),
        }
    }

    /// Returns the Rust target triple, or `None` if a plain `cargo build` on this system builds for the target.
    pub fn triple(self) -> Result<Option<&'static str>> {
        match self {
            Self::Web => Ok(Some("wasm32-unknown-unknown")),
            Self::Windows if cfg!(target_env = "msvc") => Ok(Some("x86_64-pc-windows-msvc")),
            Self::Windows => Ok(Some("x86_64-pc-windows-gnu")),
            _ if self == Self::HOST => Ok(None),
            _ => Err(Error::new(format!(
                "a program for {0} can be built only on {0}. A game of scripts can use that system's player from a \
                 release archive",
                self.name()
            ))),
        }
    }
}
