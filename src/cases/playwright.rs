//! Calls Playwright on one spec, and reads its JSON report.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;

use crate::process::{self, Output, Request, quote};

const REPORT: &str = ".ratchet-web-report.json";
/// Playwright has no flag for screenshots, so a fixture with no config of its own is given this one.
const CONFIG: &str = "module.exports = { use: { screenshot: 'only-on-failure' } };\n";

pub struct Played {
    pub output: Output,
    /// Null if Playwright wrote none.
    report: Value,
    dir: PathBuf,
}

pub fn command(spec: &str, dir: &Path) -> String {
    // Projects for the TypeScript tool may have Playwright's flags after the file.
    let words = shlex::split(spec).filter(|words| !words.is_empty() && !dir.join(spec).exists());
    let words: Vec<String> = words.unwrap_or(vec![spec.to_owned()]).iter().map(|word| quote(word)).collect();
    format!("npx --no-install playwright test {} --trace=retain-on-failure --reporter=list,json", words.join(" "))
}

pub fn play(request: Request) -> io::Result<Played> {
    let (dir, report) = (request.dir.clone(), request.dir.join(REPORT));
    let has_config = |ending| dir.join(format!("playwright.config.{ending}")).exists();
    if !["ts", "js", "mts", "mjs", "cts", "cjs"].into_iter().any(has_config) {
        fs::write(dir.join("playwright.config.cjs"), CONFIG)?;
    }
    // The fixture may hold the report of an earlier run.
    fs::write(&report, "")?;
    let output = process::run(&request.env("PLAYWRIGHT_JSON_OUTPUT_NAME", &report))?;
    let report = serde_json::from_slice(&fs::read(report).unwrap_or_default()).unwrap_or_default();
    Ok(Played { output, report, dir })
}

impl Played {
    /// Whether npx gave up before Playwright began.
    pub fn never_began(&self) -> bool {
        let npm_complains = self.output.stderr.to_lowercase().contains("npm err");
        self.report.is_null() && !self.output.succeeded() && (npm_complains || self.output.stderr.contains("npx: "))
    }

    /// Playwright exits 0 when every test is skipped.
    pub fn ran_no_test(&self) -> bool {
        let stats = &self.report["stats"];
        stats.is_object() && ["expected", "flaky", "unexpected"].iter().all(|key| stats[key].as_u64().unwrap_or(0) == 0)
    }

    pub fn first_error(&self) -> Option<&str> {
        let errors = results(&self.report).into_iter().map(|result| &result["error"]);
        errors.chain(items(&self.report, "errors")).find_map(|error| error["message"].as_str())
    }

    /// The first attachment called `name`.
    pub fn attachment(&self, name: &str) -> Option<PathBuf> {
        let all = results(&self.report).into_iter().flat_map(|result| items(result, "attachments"));
        all.filter(|file| file["name"] == name).find_map(|file| Some(self.dir.join(file["path"].as_str()?)))
    }
}

fn items<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

fn results(suite: &Value) -> Vec<&Value> {
    let tests = items(suite, "specs").iter().flat_map(|spec| items(spec, "tests"));
    tests.flat_map(|test| items(test, "results")).chain(items(suite, "suites").iter().flat_map(results)).collect()
}
