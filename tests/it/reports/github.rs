//! What ratchet prints in a GitHub Actions job.

use super::projects::{hostile, shop};
use crate::support::{Folder, Ran};

fn on_github(folder: Folder) -> Folder {
    let summary = folder.tmp().join("summary");
    folder
        .env("GITHUB_ACTIONS", "true")
        .env("RATCHET_BASE", "HEAD")
        .env("GITHUB_STEP_SUMMARY", summary.to_str().unwrap())
}

/// The lines that the runner would obey.
fn commands(ran: &Ran) -> Vec<&str> {
    let lines = ran.stdout.split(['\n', '\r']).chain(ran.stderr.split(['\n', '\r']));
    lines.filter(|line| line.trim_start().starts_with("::") || line.contains("##[")).collect()
}

#[test]
fn a_red_run_annotates_and_adds_to_the_summary_with_no_flag() {
    let folder = on_github(shop(&["true", "echo '50% off'; false"]));
    folder.sh("mkdir 'a,b'; mv .ratchet 'a,b'");
    folder.commit().write("../tmp/summary", "earlier step");
    let ran = folder.ratchet("-C a,b eval run").exits(1);
    let [command] = commands(&ran)[..] else { panic!("{ran:?}") };
    let start = "::error file=a%2Cb/.ratchet/features/shop.feature,line=4,title=case features/shop#case-1%3A failed::";
    assert!(command.starts_with(start) && command.contains("50%25 off%0A"), "{command}");
    assert!(folder.read("../tmp/summary").starts_with("earlier step\n## ❌ ratchet: FAIL"));
    let as_json = folder.ratchet("-C a,b eval run --json").exits(1);
    assert_eq!((commands(&as_json), &as_json.json()["overall"]), (vec![command], &"fail".into()));
}

#[test]
fn no_more_annotations_are_made_than_github_shows() {
    let folder = on_github(shop(&["false"; 14]));
    let ran = folder.commit().ratchet("eval run").exits(1).says("::error title=ratchet::5 more");
    assert_eq!(commands(&ran).len(), 10);
}

#[test]
fn output_is_never_a_workflow_command() {
    let folder = on_github(hostile());
    for run in ["eval run", "eval run --json"] {
        let ran = folder.ratchet(run).exits(1).says("forged");
        let is_ours = |line: &&str| {
            (line.starts_with("::error file=") || line.starts_with("::error title=ratchet::")) && !line.contains("##[")
        };
        assert!(commands(&ran).iter().all(is_ours), "{:#?}", commands(&ran));
    }
    let formats = ["text", "json", "markdown", "html", "junit", "sarif", "stryker"];
    let reports = formats.map(|format| format!("eval report --format {format}"));
    for command in reports.iter().map(String::as_str).chain(["eval set", "eval set --json", "eval golden"]) {
        assert_eq!(commands(&folder.ratchet(command).exits(0)), [""; 0], "{command}");
    }
    folder.write(".ratchet/config.yaml", "eval: {'##[error]x': 1}");
    assert_eq!(commands(&folder.ratchet("eval run").exits(2).says("[error]x")), [""; 0]);
}

#[test]
fn elsewhere_there_are_no_annotations() {
    shop(&["false"]).ratchet("eval run").exits(1).never_says("::error");
}
