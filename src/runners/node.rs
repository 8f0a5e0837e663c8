//! `node --test`, through a reporter of our own: its JUnit report does not name files.

use std::{fs, io};

use super::adapter::{Adapter, without};
use super::call::{PlainCall, Runner};

impl Runner {
    pub const NODE: Self = Self("node --test");
}

/// A test file that exits with status 0 is a pass to Node, whatever tests it had left to run.
pub const ADAPTER: Adapter = Adapter {
    runner: Runner::NODE,
    starts: &["node"],
    config: &["**/node.config.json"],
    script,
    read: |written| written.own_report(),
    notices_early_exit: false,
};

fn script(call: PlainCall, report: &str) -> io::Result<String> {
    let reporter = format!("{report}.mjs");
    fs::write(&reporter, include_str!("node-reporter.mjs"))?;
    let ours = ["--test-reporter", &reporter, "--test-reporter-destination", report];
    let shown = ["--test-reporter=spec", "--test-reporter-destination=stdout"];
    let call = without(call, &[], &["--test-reporter", "--test-reporter-destination"]);
    // With this set, Node takes itself for the child of another test run, and runs nothing.
    Ok(format!("unset NODE_TEST_CONTEXT; {}", call.script(&[&ours[..], &shown].concat(), &[])))
}
