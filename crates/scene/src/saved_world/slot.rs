//! A saved world as the value of a slot.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use orogen_core::reflect::Value;
use orogen_core::{Error, MemorySource, Result};
use serde::{Deserialize, Serialize};

use crate::file::InMemory;

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Slot {
    saved_world: u64,
    /// BLAKE3 of the three fields below. A damaged digit would otherwise go unnoticed.
    checksum: String,
    /// The text of a scene file.
    scene: String,
    /// The side files in Base64, by their names in the scene.
    files: BTreeMap<String, String>,
    /// JSON text.
    state: String,
}

pub(super) struct Contents {
    pub scene: String,
    pub side_files: MemorySource,
    pub state: Value,
}

impl Slot {
    pub fn new(InMemory { text, side_files, beside }: InMemory) -> Self {
        let files = side_files.into_iter().map(|(name, bytes)| (name, BASE64_STANDARD.encode(bytes))).collect();
        let slot =
            Self { saved_world: VERSION, checksum: String::new(), scene: text, files, state: beside.to_string() };
        Self { checksum: slot.checksum(), ..slot }
    }

    fn checksum(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for text in
            [&self.scene, &self.state].into_iter().chain(self.files.iter().flat_map(|(name, bytes)| [name, bytes]))
        {
            hasher.update(text.as_bytes()).update(&[0]);
        }
        hasher.finalize().to_string()
    }
}

impl Contents {
    pub fn read(value: serde_json::Value) -> Result<Self> {
        let damaged = |cause: &dyn std::fmt::Display| Error::new(format!("it is damaged: {cause}"));
        match value["saved_world"].as_u64() {
            None => return Err(Error::new("it holds no saved world")),
            Some(VERSION) => {}
            Some(other) => {
                return Err(Error::new(format!("its format is version {other}; update the game to open it")));
            }
        }
        let slot: Slot = serde_json::from_value(value).map_err(|error| damaged(&error))?;
        if slot.checksum != slot.checksum() {
            return Err(damaged(&"its checksum does not match"));
        }
        let side_files = MemorySource::default();
        for (name, text) in slot.files {
            side_files.insert(name, BASE64_STANDARD.decode(text).map_err(|error| damaged(&error))?);
        }
        let state = serde_json::from_str(&slot.state).map_err(|error| damaged(&error))?;
        Ok(Self { scene: slot.scene, side_files, state })
    }
}
