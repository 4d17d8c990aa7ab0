//! A project's tests in Luau: finding and checking them. They are not part of the game.

use std::path::{Path, PathBuf};

use orogen_core::files;

use super::Project;
use super::listing::Finder;
use super::survey::Survey;

pub(super) fn is_test(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.to_string_lossy().to_ascii_lowercase().ends_with(".test.luau"))
}

impl Project {
    /// The name of the folder that holds a project's tests.
    pub const TESTS: &str = "tests";

    /// Returns the project's `tests/**/*.test.luau` files, sorted.
    pub fn test_files(&self) -> Vec<PathBuf> {
        let Ok(root) = files::canonical(&self.folder) else { return Vec::new() };
        let found = Finder::new(&root, usize::MAX).find(&root, &format!("{}/*.test.luau", Self::TESTS));
        let mut all: Vec<_> = found.into_iter().map(|(written, _)| self.folder.join(written)).collect();
        all.sort();
        all
    }
}

impl Survey {
    pub(super) fn is_among_tests(&self, file: &Path) -> bool {
        file.starts_with(self.root.join(Project::TESTS))
    }

    /// Adds the problems of the tests, and of the modules beside them.
    #[cfg(feature = "script")]
    pub(super) fn check_tests(&mut self) -> orogen_core::Result {
        let mut found = self.finder.find(&self.root, &format!("{}/*.luau", Project::TESTS));
        found.retain(|(_, file)| !self.files.contains_key(file));
        if !found.is_empty() {
            let analyzer = orogen_script::prelude::ScriptAnalyzer::for_tests(&self.loader.game()?.world)?;
            for (_, file) in found {
                let analysis = analyzer.analyze(&file);
                self.problems.extend(analysis.errors);
                self.unknown_names.extend(analysis.unknown_names);
                analysis.warnings.iter().for_each(|warning| self.warn(warning));
            }
        }
        Ok(())
    }
}
