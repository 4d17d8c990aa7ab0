//! Where a glTF's bytes are: the GLB container, URIs, buffers and buffer views.

use std::borrow::Cow;
use std::cell::OnceCell;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use orogen_core::{AssetFile, Result};
use percent_encoding::percent_decode_str;

use super::schema::{Root, entry};
use super::{compression, each};
use crate::Source;

/// Splits a `.glb` into its JSON and its binary chunk. Any other file is all JSON.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("it is a Git LFS pointer, not the model; run `git lfs pull`".into());
    } else if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let truncated = |end| format!("it is truncated: it has {} bytes of at least {end}; copy it again", bytes.len());
    let part = |start: usize, length: usize| {
        let end = start.saturating_add(length);
        bytes.get(start..end).ok_or_else(|| truncated(end))
    };
    let word = |at| part(at, 4).map(|word| bytemuck::pod_read_unaligned::<u32>(word).to_le() as usize);
    if word(4)? != 2 {
        return Err(format!("it is a GLB of version {}; export it as glTF 2.0", word(4)?));
    }
    let end = part(0, word(8)?)?.len();
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= end {
        let chunk = part(at + 8, word(at)?)?;
        match part(at + 4, 4)? {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at += 8 + chunk.len();
    }
    Ok((json.ok_or("it is damaged: it has no JSON chunk")?, binary))
}

pub(super) enum Located<'a> {
    Bytes(Cow<'a, [u8]>),
    File(AssetFile),
}

pub(super) fn locate(model: &AssetFile, uri: &str) -> Result<Located<'static>, String> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );

    if let Some((kind, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        let mut bytes: Vec<u8> = percent_decode_str(data).collect();
        if kind.ends_with("base64") {
            bytes.retain(|byte| !byte.is_ascii_whitespace());
            bytes = BASE64.decode(bytes).map_err(|error| format!("its data URI is damaged: {error}"))?;
        }
        return Ok(Located::Bytes(bytes.into()));
    }
    let name = uri.strip_prefix("file://").unwrap_or(uri);
    if name.contains("://") {
        return Err(format!("`{uri:.200}` is not a file; download it, and give its path"));
    }
    // Not every exporter escapes a `%` in a name.
    let found = model.find(&percent_decode_str(name).decode_utf8_lossy());
    found.or_else(|error| model.find(name).or(Err(error.to_string()))).map(Located::File)
}

pub(super) struct Buffers<'a> {
    pub source: &'a Source<'a>,
    pub root: &'a Root,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The decompressed bytes of each compressed view, filled on first use.
    unpacked: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(source: &'a Source<'a>, root: &'a Root, binary: Option<&'a [u8]>) -> Result<Self> {
        let buffers = each(source, ("buffers", &root.buffers), |index, buffer| {
            let is_spare =
                cfg!(feature = "meshopt") && buffer.extensions.meshopt.as_ref().is_some_and(|it| it.fallback);
            let (bytes, name) = match (buffer.uri.as_ref().filter(|_| !is_spare), binary.filter(|_| index == 0)) {
                (Some(uri), _) => match locate(source.file, uri)? {
                    Located::Bytes(bytes) => (bytes, "its data URI".into()),
                    Located::File(file) => {
                        source.depends_on(&file);
                        (file.read().map_err(|error| error.to_string())?.into(), file.display().to_string())
                    }
                },
                (None, Some(binary)) => (binary.into(), "the binary chunk".into()),
                // Only compressed views may refer to it.
                (None, None) => return Ok(Cow::default()),
            };
            let (has, needs) = (bytes.len(), buffer.byte_length);
            if has < needs {
                return Err(format!("{name} is truncated: it has {has} bytes, and `byteLength` is {needs}"));
            }
            source.reserve(has, 1).map(|()| bytes)
        })?;
        Ok(Self { source, root, buffers, unpacked: vec![OnceCell::new(); root.buffer_views.len()] })
    }

    pub fn view(&self, index: usize) -> Result<&[u8], String> {
        let view = entry(&self.root.buffer_views, "bufferViews", index)?;
        let about = |message| format!("bufferViews[{index}]: {message}");
        let Some(packed) = view.extensions.meshopt.as_ref().filter(|_| cfg!(feature = "meshopt")) else {
            return self.range(view.buffer, view.byte_offset, view.byte_length).map_err(about);
        };
        if let Some(bytes) = self.unpacked[index].get() {
            return Ok(bytes);
        }
        let bytes = self.range(packed.buffer, packed.byte_offset, packed.byte_length).map_err(about)?;
        let bytes = compression::meshopt(self.source, packed, bytes).map_err(about)?;
        Ok(self.unpacked[index].get_or_init(|| bytes))
    }

    fn range(&self, index: usize, offset: usize, length: usize) -> Result<&[u8], String> {
        let buffer = entry(&self.buffers, "buffers", index)?;
        buffer.get(offset..offset.saturating_add(length)).ok_or_else(|| match buffer.len() {
            0 => format!("buffers[{index}] has no `uri`, and the file has no binary chunk for it"),
            has => format!("its {length} bytes from {offset} on do not fit in buffers[{index}], which has {has}"),
        })
    }
}
