//! Runs a test command, and gets a result for each test.

use std::io;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::reports::Stamps;
use crate::manifest::Suite;
use crate::process::{Output, Request, Shell};
use crate::record::suite::{TestResult, TestStatus};
use crate::runners::call::PlainCall;
use crate::runners::{ReportError, Written, adapter_of};
use crate::sandbox::Scratch;
use crate::text;

pub fn how_to_report() -> String {
    format!(
        "Make `test` one plain call of {}. Any other command must write JUnit XML to $RATCHET_JUNIT, or to the files \
         that `junit:` names.",
        crate::runners::names()
    )
}

/// How much of a runner's stdout is read for results.
const STDOUT_LIMIT: usize = 512 << 20;
const MESSAGE_LINES: usize = 12;

pub struct Ran {
    pub output: Output,
    pub tests: Result<Vec<TestResult>, ReportError>,
}

impl Ran {
    pub fn failures(&self) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().flatten().filter(|test| test.status == TestStatus::Failed)
    }

    /// The command and its report agree that all is well.
    pub fn is_green(&self) -> bool {
        self.output.succeeded() && self.tests.is_ok() && self.failures().next().is_none()
    }

    /// No test failed, and the runner says that it is a coverage floor which was missed.
    pub fn lacks_only_coverage(&self) -> bool {
        static MISSED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?i)coverage.*(not reached|not met|does not meet|fail-under)").unwrap());
        let is_said = MISSED.is_match(&self.output.stdout) || MISSED.is_match(&self.output.stderr);
        is_said && !self.output.ending.is_no_answer() && self.tests.is_ok() && self.failures().next().is_none()
    }

    /// The first failures with their messages, or else the end of the output.
    pub fn explanation(&self) -> String {
        Some(explain(self.failures())).filter(|said| !said.is_empty()).unwrap_or_else(|| self.output.tail())
    }
}

/// The first few of `failures`, each with its message.
pub fn explain<'a>(failures: impl Iterator<Item = &'a TestResult>) -> String {
    let explained = |test: &TestResult| format!("{}\n  {}", test.title(), test.message.replace('\n', "\n  "));
    failures.take(5).map(|test| explained(test).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

/// None where the user has chosen JUnit.
fn plain_call(suite: &Suite, root: &Path) -> Option<PlainCall> {
    let call = PlainCall::parse(&suite.test, root).filter(|_| suite.junit.is_none())?;
    (!call.script(&[], &[]).contains("RATCHET_JUNIT")).then_some(call)
}

/// Whether ratchet gets a result for each test with no help from the command.
pub fn is_plain_call(suite: &Suite, root: &Path) -> bool {
    plain_call(suite, root).is_some()
}

/// Whether a run shows by itself that the code under test ended it early with status 0.
pub fn notices_early_exit(suite: &Suite, root: &Path) -> bool {
    plain_call(suite, root).is_none_or(|call| adapter_of(call.runner).notices_early_exit)
}

/// `request` says where and for how long to run: in the project, or in a copy. Its script is replaced.
pub fn run(suite: &Suite, mut request: Request, shell: &dyn Shell, scratch: &Scratch) -> io::Result<Ran> {
    let report = scratch.folder()?.join("report.xml");
    let root = request.dir.canonicalize()?;
    let call = plain_call(suite, &root);
    let adapter = call.as_ref().map(|call| adapter_of(call.runner));
    request = match call.zip(adapter) {
        Some((call, adapter)) => Request { script: (adapter.script)(call, &report.to_string_lossy())?, ..request },
        None => Request { script: suite.test.to_string(), ..request }.env("RATCHET_JUNIT", &report),
    };
    let before = Stamps::take(&root, suite.junit.as_ref());
    let (mut stdout, mut fits) = (Vec::new(), true);
    let output = shell.run(&request, &mut |bytes| {
        if adapter.is_some() && fits {
            fits = stdout.len() + bytes.len() <= STDOUT_LIMIT && stdout.try_reserve(bytes.len()).is_ok();
            stdout.extend_from_slice(if fits { bytes } else { &[] });
        }
    })?;
    let mut tests = match adapter {
        _ if !fits => Err(ReportError::Unreadable("the output is over 512 MiB, or the free memory".to_owned())),
        Some(adapter) => {
            (adapter.read)(&Written { stdout: &text::printable(&String::from_utf8_lossy(&stdout)), report: &report })
        }
        None => before.read_new(&Stamps::take(&root, suite.junit.as_ref()), &report, &root, output.succeeded()),
    };
    let root = format!("{}/", root.display());
    tests.iter_mut().flatten().for_each(|test| tidy(test, &root));
    Ok(Ran { output, tests })
}

/// Makes a result the same in every copy of the project, and short enough to store.
fn tidy(test: &mut TestResult, root: &str) {
    for field in [&mut test.suite, &mut test.name, &mut test.message].into_iter().chain(&mut test.file) {
        if field.contains(root) {
            *field = field.replace(&format!("file://{root}"), "").replace(root, "");
        }
    }
    if !test.message.is_empty() {
        let message = text::printable(&test.message);
        let is_noise = |line: &str| line.trim().is_empty() || line.contains("node_modules/") || line.contains("(node:");
        let lines = message.lines().filter(|line| !is_noise(line)).take(MESSAGE_LINES);
        test.message = lines.map(|line| text::head(line, 300)).collect::<Vec<_>>().join("\n");
    }
}
