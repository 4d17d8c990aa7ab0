//! `orogen test`.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use orogen::testing::ScriptTests;
use orogen::{Error, Result, capture_told, files, tell};

#[derive(Args)]
pub struct Options {
    /// A project's folder
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Run only the tests that have this text in `FILE::NAME`
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Write the results to this file as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The seconds of game time after which a test fails, unless it calls `test.time_limit`
    #[arg(long, value_name = "SECONDS", default_value_t = 60.0, value_parser = seconds)]
    time_limit: f64,
    /// Store the pictures of `test.picture` instead of comparing them
    #[arg(long)]
    bless: bool,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it: &f64| *it > 0.0 && it.is_finite()).ok_or("expected a number of seconds above 0")
}

/// The result of one test.
struct Case {
    /// The test's file, relative to the tests' folder.
    file: String,
    name: String,
    seconds: f64,
    outcome: Result,
    /// What the game and the test printed.
    told: Vec<String>,
}

pub fn run(options: &Options) -> Result {
    let mut tests = ScriptTests::open(&options.folder, |_| Ok(()))?;
    tests.time_limit = options.time_limit;
    tests.bless |= options.bless;
    let mut cases = Vec::new();
    let outcome = run_cases(&tests, options.filter.as_deref().unwrap_or_default(), &mut cases);
    // Write the report even if no test ran, so that an earlier run's report is not mistaken for this one's.
    if let Some(file) = &options.junit {
        files::make_room_for(file)?;
        files::write_atomic(file, junit(&cases).as_bytes())?;
    }
    outcome?;
    let failed = failures(&cases);
    crate::print(format_args!("{} passed, {failed} failed", cases.len() - failed))?;
    if failed == 0 { Ok(()) } else { Err(Error::new(format!("{failed} of {} tests failed", cases.len()))) }
}

fn run_cases(tests: &ScriptTests, filter: &str, cases: &mut Vec<Case>) -> Result {
    for case in tests.cases(filter)? {
        let began = Instant::now();
        let (outcome, told) = capture_told(|| tests.run(&case));
        let seconds = began.elapsed().as_secs_f64();
        told.iter().for_each(tell);
        crate::print(format_args!("{:<6} {case}", if outcome.is_ok() { "ok" } else { "FAILED" }))?;
        outcome.as_ref().err().iter().flat_map(|error| error.problems()).for_each(orogen::tell_error);
        cases.push(Case { file: case.file, name: case.name, seconds, outcome, told });
    }
    Ok(())
}

fn failures(cases: &[Case]) -> usize {
    cases.iter().filter(|case| case.outcome.is_err()).count()
}

/// Escapes text for XML, replacing the control characters that XML cannot hold.
fn escaped(text: &str) -> String {
    let is_unfit = |it: char| (it < ' ' && !"\t\n\r".contains(it)) || matches!(it, '\u{fffe}' | '\u{ffff}');
    html_escape::encode_double_quoted_attribute(&text.replace(is_unfit, "\u{fffd}")).into_owned()
}

fn junit(cases: &[Case]) -> String {
    let totals = |cases: &[Case]| {
        let seconds = cases.iter().fold(0.0, |sum, case| sum + case.seconds);
        format!(r#"tests="{}" failures="{}" errors="0" time="{seconds:.3}""#, cases.len(), failures(cases))
    };
    let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", totals(cases));
    for suite in cases.chunk_by(|a, b| a.file == b.file) {
        let file = escaped(&suite[0].file);
        _ = writeln!(xml, r#"  <testsuite name="{file}" {}>"#, totals(suite));
        for Case { name, seconds, outcome, told, .. } in suite {
            _ = writeln!(xml, r#"    <testcase classname="{file}" name="{}" time="{seconds:.3}">"#, escaped(name));
            if let Err(error) = outcome {
                let text = escaped(&error.to_string());
                let message = text.lines().next().unwrap_or_default();
                _ = writeln!(xml, r#"      <failure message="{message}">{text}</failure>"#);
            }
            if !told.is_empty() {
                _ = writeln!(xml, "      <system-out>{}</system-out>", escaped(&told.join("\n")));
            }
            xml += "    </testcase>\n";
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}
