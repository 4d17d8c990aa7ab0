//! Running a project's tests in Luau.

use std::path::{Path, PathBuf};

use super::pictures::check_picture;
use super::{Tolerance, click_point, control_of, set_control, shared_gpu};
use crate::{Error, Game, Project, Result, ScriptTest, Setup, TestDevices, TestStep, files};

const DEVICES: TestDevices =
    TestDevices { set: |world, name, down| set_control(world, control_of(world, name)?, down), click_point };

/// The tests in a project's `tests/**/*.test.luau`, as `orogen test` runs them. A Rust game runs them from `cargo test`,
/// with its own components:
///
/// ```no_run
/// # fn setup(_: &mut orogen::World) -> orogen::Result { Ok(()) }
/// orogen::testing::ScriptTests::open(".", setup)?.run_all()?;
/// # Ok::<(), orogen::Error>(())
/// ```
pub struct ScriptTests {
    project: Project,
    setup: Setup,
    /// The seconds of game time after which a test fails, unless it sets a limit of its own. Default: 60.
    pub time_limit: f64,
    /// Whether `test.picture` stores pictures instead of comparing them. Default: whether `OROGEN_BLESS` is set.
    pub bless: bool,
}

/// One of the [`ScriptTests`]. As text it is `FILE::NAME`.
pub struct TestCase {
    /// Its file, relative to the `tests` folder.
    pub file: String,
    /// Its key in the table that the file returns.
    pub name: String,
    path: PathBuf,
    /// Why the file does not load.
    fault: Option<Error>,
}

impl std::fmt::Display for TestCase {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}::{}", self.file, self.name)
    }
}

impl ScriptTests {
    /// Opens the tests of the project in a folder.
    pub fn open(folder: impl AsRef<Path>, setup: Setup) -> Result<Self> {
        Ok(Self { project: Project::open(folder)?, setup, time_limit: 60.0, bless: super::pictures::is_blessing() })
    }

    fn folder(&self) -> PathBuf {
        files::resolve(&self.project.folder, Project::TESTS)
            .unwrap_or_else(|_| self.project.folder.join(Project::TESTS))
    }

    /// The tests that have `filter` in their `FILE::NAME`, by file and then in the order in which they are written. A
    /// file that does not load is a test that fails, whatever the filter. It is an error if there are none.
    pub fn cases(&self, filter: &str) -> Result<Vec<TestCase>> {
        let (folder, paths, mut cases) = (self.folder(), self.project.test_files(), Vec::new());
        if paths.is_empty() {
            return Err(Error::in_file(&folder, "there are no tests; the name of a test file ends in `.test.luau`"));
        }
        let game = Game::new();
        Project::prepare_assets(&self.project.folder.join(Project::SCENE), &game.world.assets);
        for path in paths {
            let case =
                |name, fault| TestCase { file: files::relative(&path, &folder), name, path: path.clone(), fault };
            match ScriptTest::names(&game.world.assets, &folder, &path, DEVICES) {
                Ok(names) => cases.extend(names.into_iter().map(|name| case(name, None))),
                Err(error) => cases.push(case("(loading)".into(), Some(error))),
            }
        }
        cases.retain(|case| case.fault.is_some() || case.to_string().contains(filter));
        if cases.is_empty() {
            Err(Error::new(format!("no test has `{filter}` in its file or name")))
        } else {
            Ok(cases)
        }
    }

    /// Runs one test in a fresh game, whose saved games are in memory.
    pub fn run(&self, case: &TestCase) -> Result {
        self.run_after(case, |_| Ok(()))
    }

    /// Like [`run`](Self::run). `prepare` is as for [`Game::open_after`].
    pub fn run_after(&self, case: &TestCase, prepare: impl FnOnce(&mut Game) -> Result) -> Result {
        case.fault.clone().map_or(Ok(()), Err)?;
        let mut game = self.project.game(|game| (self.setup)(&mut game.world).and_then(|()| prepare(game)))?;
        game.open_gpu_with(shared_gpu);
        game.run_frames(0)?;
        let mut test =
            ScriptTest::new(&mut game.world, (&self.folder(), &case.path, &case.name), DEVICES, self.time_limit)?;
        loop {
            match test.resume(&mut game.world)? {
                TestStep::Frame if game.world.is_quitting() => {
                    return Err(test.error(&mut game.world, "the game quit while the test was waiting"));
                }
                TestStep::Frame => game.step()?,
                TestStep::Picture { stored, size } => {
                    self.compare(&mut game, &stored, size).map_err(|error| test.error(&mut game.world, error))?;
                }
                // The test's last action may have left an error, or a script that has yet to start.
                TestStep::Passed => return game.run_frames(0).and_then(|()| game.end()),
            }
        }
    }

    fn compare(&self, game: &mut Game, stored: &Path, [width, height]: [u32; 2]) -> Result {
        let tolerance = Tolerance::for_gpu(game.renderer()?.gpu());
        check_picture(&game.picture(width, height)?, stored, tolerance, self.bless, "--bless")
    }

    /// Runs every test, and returns the problems of those that fail.
    pub fn run_all(&self) -> Result {
        let mut problems = Vec::new();
        for case in self.cases("")? {
            for mut problem in self.run(&case).err().iter().flat_map(|error| error.problems().to_vec()) {
                problem.message += &format!("\n    in test {case}");
                problems.push(problem);
            }
        }
        Error::unless_empty(problems)
    }
}
