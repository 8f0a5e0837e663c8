//! Vitest, whose JSON report has Jest's form.

use std::io;

use super::adapter::{Adapter, without};
use super::call::{PlainCall, Runner};
use super::jest;

impl Runner {
    pub const VITEST: Self = Self("vitest");
}

pub const ADAPTER: Adapter = Adapter {
    runner: Runner::VITEST,
    starts: &["vitest"],
    config: &["**/vitest.{config,setup,workspace}.*", "**/vite.config.*"],
    script,
    read: jest::read,
    notices_early_exit: true,
};

fn script(call: PlainCall, report: &str) -> io::Result<String> {
    let call = without(call, &["--run"], &["--reporter", "--outputFile", "--outputFile.json"]);
    Ok(call.script(&[], &["--run", "--reporter=default", "--reporter=json", &format!("--outputFile.json={report}")]))
}
