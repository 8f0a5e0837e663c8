//! The formats of `eval report`, read back by outside readers.

use serde_json::{Value, json};

use super::projects::{MARKUP, hostile, shop};
use super::tools;
use crate::support::Folder;

const FORMATS: [&str; 7] = ["text", "json", "markdown", "html", "junit", "sarif", "stryker"];

fn report(folder: &Folder, format: &str) -> String {
    folder.ratchet(&format!("eval report --format {format}")).exits(0).stdout
}

#[test]
fn every_format_shows_the_stored_run_whatever_happens_later() {
    let folder = hostile();
    let flags: String = FORMATS.iter().map(|format| format!(" --report {format}=../out/new/{format}")).collect();
    let id = folder.ratchet(&format!("eval run --json{flags}")).exits(1).json()["runId"].take();
    folder.sh("rm -r src broken .ratchet/features/odd.feature");
    folder.ratchet("eval run --no-invariants");
    for format in FORMATS {
        let written = folder.read(&format!("../out/new/{format}"));
        assert_eq!(folder.ratchet(&format!("eval report --run {id} --format {format}")).exits(0).stdout, written);
        let ran =
            folder.ratchet(&format!("eval report --run {id} --format {format} --output ../again --check")).exits(1);
        assert_eq!((ran.stdout, folder.read("../again")), (String::new(), written.clone()));
        assert!(!written.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{format}");
    }
}

#[test]
fn a_bad_destination_is_refused_and_a_failed_write_is_no_pass() {
    let folder = shop(&["true"]);
    folder.ratchet("eval run --report htm=x").exits(2).says("did you mean `html`?");
    folder.ratchet("eval run --report html").exits(2).says("FORMAT=PATH");
    folder
        .ratchet("eval run --report html=.gitignore/x --report junit=j.xml")
        .exits(2)
        .says("cannot write .gitignore/x");
    assert!(folder.read("j.xml").contains("failures=\"0\""));
    folder.ratchet("eval report --json --format html").exits(2).says("give one");
}

#[test]
fn junit_has_a_failure_when_nothing_was_checked() {
    let folder = shop(&[]);
    folder.ratchet("eval run").exits(1);
    assert!(report(&folder, "junit").contains("<failure type=\"substance\""));
}

#[test]
fn a_finding_that_is_signed_off_and_an_override_stay_in_every_report() {
    let folder = shop(&["false"]);
    folder.write(".ratchet/config.yaml", "eval: {protect: [guard]}").write("guard", "1").commit().write("guard", "2");
    folder.ratchet("eval run --accept all").exits(1);
    folder.ratchet("eval record --case features/shop#case-0 --verdict pass --evidence looked").exits(0);
    for format in ["text", "markdown", "html", "junit", "sarif"] {
        let report = report(&folder, format);
        for part in ["protected-file-changed", "accepted", "overridden by hand to pass (was fail): looked"] {
            assert!(report.contains(part), "{format} lacks {part}: {report}");
        }
    }
}

#[test]
fn markdown_fits_a_comment_however_much_failed() {
    let folder = shop(&["seq 100000 100400; false"; 80]);
    folder.ratchet("eval run --jobs 1").exits(1);
    let markdown = report(&folder, "markdown");
    assert!(markdown.len() < 65_536 && markdown.contains("more; the HTML report has them all"));
}

#[test]
fn stryker_places_each_mutant_in_its_source() {
    let report: Value = serde_json::from_str(&report(&hostile(), "stryker")).unwrap();
    for (path, status) in [("src/fare.py", "Killed"), ("src/refund.py", "Survived")] {
        let file = &report["files"][path];
        let mutants = file["mutants"].as_array().unwrap();
        assert!(mutants.iter().all(|mutant| mutant["status"] == status), "{file:#}");
        let replaced = |mutant: &Value| {
            let at = |end: &str, key: &str| mutant["location"][end][key].as_u64().unwrap() as usize - 1;
            let line = file["source"].as_str().unwrap().lines().nth(at("start", "line")).unwrap();
            line.get(at("start", "column")..at("end", "column")).unwrap_or_default().to_owned()
        };
        assert!(mutants.iter().map(replaced).any(|text| text == "<" || text == ">"), "{file:#}");
    }
}

#[test]
#[ignore = "needs the schemas and readers of .ci/install-reports"]
fn outside_readers_take_each_format_and_find_markup_as_text() {
    let folder = hostile();
    for format in FORMATS {
        folder.ratchet(&format!("eval report --format {format} --output ../{format}.json")).exits(0);
    }
    for (format, schema) in [
        ("sarif", "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"),
        ("stryker", "node_modules/mutation-testing-report-schema/src/mutation-testing-report-schema.json"),
    ] {
        let (checker, schema) = (tools::word("venv/bin/check-jsonschema"), tools::word(schema));
        folder.sh(&format!("{checker} --regex-variant nonunicode --schemafile {schema} ../{format}.json"));
    }
    let sarif: Value = serde_json::from_str(&folder.read("../sarif.json")).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let finding = results.iter().find(|result| result["ruleId"] == "protected-file-changed").unwrap();
    assert_eq!(finding["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "guard%2C%20100%25.txt");
    assert!(results[0]["message"]["text"].as_str().unwrap().contains(r"\[a\](b) {{0}}"));

    let reader = "import json, junitparser, cmarkgfm, html, re
cases = [case for suite in junitparser.JUnitXml.fromfile('../junit.json') for case in suite]
page = cmarkgfm.github_flavored_markdown_to_html(open('../markdown.json', encoding='utf-8').read())
print(json.dumps({
    'failed': {case.name: case.result[0].text for case in cases if case.is_failure},
    'passed': [case.name for case in cases if case.is_passed],
    'tags': sorted(set(re.findall(r'<([\\w!]+)', page))),
    'cells': [html.unescape(cell) for cell in re.findall(r'<td><code>(.*)</code>', page)],
}))";
    let read = folder.write("../reader.py", reader).try_sh(&format!("{} ../reader.py", tools::word("venv/bin/python")));
    let read = read.exits(0).json();
    assert_eq!(read["passed"], json!(["count", "features/shop#case-0"]));
    for name in [MARKUP, "features/shop#case-1", "features/odd#odd"] {
        assert!(read["failed"][name].as_str().unwrap().contains(MARKUP), "{name}");
    }
    assert!(read["failed"]["features/shop#case-1"].as_str().unwrap().contains("\n::error::forged\n"));
    let ours = ["code", "h2", "h3", "li", "p", "pre", "strong", "table", "tbody", "td", "th", "thead", "tr", "ul"];
    assert_eq!(read["tags"], json!(ours));
    assert!(read["cells"].as_array().unwrap().contains(&json!(MARKUP)));
}
