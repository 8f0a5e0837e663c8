//! What a suite invariant found.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TestStatus {
    #[default]
    Passed,
    /// Passed when it was run again.
    Flaky,
    Failed,
    Skipped,
    /// Marked so that its failure does not count, as by xfail or todo.
    ExpectedToFail,
}

impl TestStatus {
    /// Whether the test ran, and could have failed the suite.
    pub fn counts(self) -> bool {
        !matches!(self, Self::Skipped | Self::ExpectedToFail)
    }
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestResult {
    /// What holds the test: its file, class, package or binary.
    pub suite: String,
    /// Empty for a result that stands for all of `suite`, such as a file that did not load.
    pub name: String,
    pub status: TestStatus,
    /// From the project root, where the runner says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

impl TestResult {
    pub fn new(suite: &str, name: &str, status: TestStatus) -> Self {
        Self { suite: suite.to_owned(), name: name.to_owned(), status, ..Self::default() }
    }

    /// The same from run to run. Several tests may share one.
    pub fn key(&self) -> (&str, &str) {
        (&self.suite, &self.name)
    }

    pub fn is_doctest(&self) -> bool {
        self.suite.ends_with(" doctests")
    }

    pub fn is_load_error(&self) -> bool {
        self.name.is_empty() && self.status == TestStatus::Failed
    }

    pub fn title(&self) -> String {
        let between = if self.suite.is_empty() || self.name.is_empty() { "" } else { " > " };
        format!("{}{between}{}", self.suite, self.name)
    }
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SuiteResults {
    /// How many tests passed at the first try.
    pub passed: usize,
    /// Each of the other tests.
    pub others: Vec<TestResult>,
    /// Every test. Too many to store with each run.
    #[serde(skip)]
    pub tests: Vec<TestResult>,
}

impl SuiteResults {
    pub fn of(tests: Vec<TestResult>) -> Self {
        let others: Vec<_> = tests.iter().filter(|test| test.status != TestStatus::Passed).cloned().collect();
        Self { passed: tests.len() - others.len(), others, tests }
    }
}
