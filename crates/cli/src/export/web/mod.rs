//! The files of a game for the browser.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use orogen::{AssetFile, Error, ExportedGame, Project, Result, files};
use serde_json::json;

use super::Target;

pub const PAGE: &str = "index.html";

/// Writes a program that cargo built into `folder`, as the module and the JavaScript that a browser needs.
pub fn bind(program: &Path, folder: &Path) -> Result {
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen
        .input_path(program)
        .out_name("game")
        .typescript(false)
        .remove_name_section(true)
        .remove_producers_section(true);
    let bound = bindgen.web(true).and_then(|bindgen| bindgen.generate(folder));
    bound.map_err(|error| Error::in_file(program, format!("cannot be prepared for the browser: {error:#}")))
}

/// Adds the page and its icon to a folder that has the player and the pack.
pub fn write_page(folder: &Path, game: &ExportedGame) -> Result {
    let icon = folder.join("icon.png");
    super::icon::of(game)?.save(&icon).map_err(|error| Error::in_file(&icon, error))?;
    let script = include_str!("page.js");
    files::write_atomic(&folder.join("page.js"), script.as_bytes())?;

    // The page asks for its files by this version, so a browser never mixes cached ones with those of an update.
    let (mut version, mut sizes) = (DefaultHasher::new(), json!({}));
    script.hash(&mut version);
    for name in Target::Web.player_files().iter().chain([&Project::PACK]) {
        let file = AssetFile::on_disk(folder.join(name));
        // A pack's header has a hash of the rest.
        file.read_part(0..if *name == Project::PACK { 64 } else { u64::MAX })?.hash(&mut version);
        sizes[name] = file.length()?.into();
    }
    let text = page(&game.project.title, &format!("{:016x}", version.finish()), &sizes.to_string());
    files::write_atomic(&folder.join(PAGE), text.as_bytes())
}

fn page(title: &str, version: &str, sizes: &str) -> String {
    let page = include_str!("index.html").replace("{{version}}", version);
    // The title comes last, so that nothing in it is taken for a placeholder.
    page.replace("{{sizes}}", &html_escape::encode_quoted_attribute(sizes))
        .replace("{{title}}", &html_escape::encode_text(title))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_title_stays_text() {
        let page = super::page("</title><script>alert('산')</script> & {{version}}", "1", r#"{"a":1}"#);
        assert!(
            page.contains("<title>&lt;/title&gt;&lt;script&gt;alert('산')&lt;/script&gt; &amp; {{version}}</title>")
        );
        assert_eq!(page.matches("<script").count(), 1);
        assert!(page.contains(r#"data-sizes="{&quot;a&quot;:1}""#));
    }
}
