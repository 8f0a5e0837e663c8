//! Mocha, through a reporter of our own: before version 9.1 its JSON goes only to stdout, among what tests print.

use std::{fs, io};

use super::adapter::{Adapter, without};
use super::call::{PlainCall, Runner};

impl Runner {
    pub const MOCHA: Self = Self("mocha");
}

pub const ADAPTER: Adapter = Adapter {
    runner: Runner::MOCHA,
    starts: &["mocha"],
    config: &["**/.mocharc*"],
    script,
    read: |written| written.own_report(),
    notices_early_exit: true,
};

fn script(call: PlainCall, report: &str) -> io::Result<String> {
    let reporter = format!("{report}.cjs");
    fs::write(&reporter, include_str!("mocha-reporter.cjs"))?;
    Ok(without(call, &[], &["--reporter", "-R"]).script(&["--reporter", &reporter], &[]))
}
