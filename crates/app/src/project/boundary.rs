//! Decides whether a file may be exported. Every file that an export copies has passed [`Boundary::admit`].

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use orogen_core::{Error, Result, files};
use serde_json::json;

use super::Project;
use super::loading::is_asset;
use super::survey::Survey;

pub(super) struct Boundary<'a> {
    project: &'a Project,
    /// The real paths of the project's folder and of the entries of `outside`.
    allowed: Vec<PathBuf>,
}

impl<'a> Boundary<'a> {
    /// `root` is the project's real path.
    pub fn new(project: &'a Project, root: &Path) -> Self {
        Self { project, allowed: [root.to_owned()].into_iter().chain(project.allowed_outside()).collect() }
    }

    /// Checks one of a survey's files by its real path, so it does not matter how the game reached it.
    pub fn admit(&self, real: &Path, survey: &Survey) -> Result {
        let used = &survey.files[real];
        let (key, listed, fault) = match self.is_hidden(real) {
            None => ("outside", &self.project.outside, "is outside the project"),
            // A model can name any file as its buffer or its material library, even `.env` or `.git/config`.
            Some(true) if !used.is_included && !is_asset(real) && !self.has_hidden_user(real, survey) => {
                ("include", &self.project.include, "is a hidden file")
            }
            Some(_) => return Ok(()),
        };
        let entries = listed.iter().cloned().chain([files::relative(real, &self.allowed[0])]);
        let entries: Vec<_> = entries.map(|entry| json!(entry).to_string()).collect();
        let link = used.paths.iter().find(|path| *path != real);
        let link = link.map_or_else(String::new, |link| format!(" through the link {}", link.display()));
        let message = format!(
            "{fault}, and {} asks for it{link}. To export it, put this line in project.json: \"{key}\": [{}]",
            users_of(real, survey),
            entries.join(", ")
        );
        Err(Error::in_file(real, message))
    }

    /// Whether the path from an allowed folder to the file has a name that starts with a dot. `None` if no allowed
    /// folder contains the file.
    fn is_hidden(&self, real: &Path) -> Option<bool> {
        let inner = self.allowed.iter().filter_map(|folder| real.strip_prefix(folder).ok());
        inner.map(|inner| inner.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))).min()
    }

    /// A model that is kept in a hidden folder may use the files beside it.
    fn has_hidden_user(&self, real: &Path, survey: &Survey) -> bool {
        let user = survey.files[real].user.as_deref();
        user.is_some_and(|user| self.is_hidden(files::folder_of(user)) == Some(true))
    }
}

/// Describes the chain of files that use a file, such as `hut.obj (used by level.json, used by main.json)`.
fn users_of(real: &Path, survey: &Survey) -> String {
    let mut seen = BTreeSet::from([real]);
    let user_of = |file: &Path| survey.files.get(file)?.user.as_deref();
    let chain = std::iter::successors(library_naming(real, survey).or(user_of(real)), |file| user_of(file))
        .take_while(|file| seen.insert(file));
    let names: Vec<_> = chain.map(|file| file.display().to_string()).collect();
    match &names[..] {
        [] => "the game".to_owned(),
        [only] => only.clone(),
        [first, others @ ..] => format!("{first} (used by {})", others.join(", used by ")),
    }
}

/// Finds the `.mtl` file that names a texture. The trace attributes the texture to the OBJ file, but the line that a
/// user would edit is in the material library.
fn library_naming<'s>(texture: &Path, survey: &'s Survey) -> Option<&'s Path> {
    let model = survey.files[texture].user.as_deref().filter(|user| files::extension(user) == "obj")?;
    let name = texture.file_name()?.to_string_lossy().to_lowercase();
    let mut libraries = survey.files.iter().filter(|(file, used)| {
        used.user.as_deref() == Some(model) && files::extension(file) == "mtl" && *file != texture
    });
    let names_it = |file: &Path| files::read_text(file).is_ok_and(|text| text.to_lowercase().contains(&name));
    libraries.find(|(file, _)| names_it(file)).map(|(file, _)| file.as_path())
}
