//! Each limit, just under and just over, and names that try to leave their folders.

use ratchet::source::Source;
use ratchet::yaml::Document;
use serde_json::json;

use super::project::*;
use crate::support::Folder;

const MIB: usize = 1 << 20;

#[test]
fn a_file_may_have_16_mib() {
    let folder = two_cases();
    assert!(Source::new("f", &vec![b' '; 16 * MIB]).is_ok());
    for path in [FEATURE, SPEC, CONFIG] {
        let original = std::fs::read(folder.path(path)).unwrap_or_default();
        folder.write(path, vec![b' '; 16 * MIB + 1]).ratchet("eval set").exits(2).says(path).says("limit of 16 MiB");
        folder.write(path, original);
    }
}

#[test]
fn yaml_may_be_128_deep() {
    let folder = two_cases();
    let nested = |depth: usize| format!("other: {}{}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    folder.write(CONFIG, nested(128)).ratchet("eval set").exits(0);
    for text in [nested(129), nested(1_000_000), "a: &a [*a]".to_owned(), "- ".repeat(10_000)] {
        folder.write(CONFIG, text).ratchet("eval set").exits(2).says("limit of 128 levels");
    }
    folder.write(CONFIG, format!("other: '{}'", "[".repeat(10_000))).ratchet("eval set").exits(0);
}

#[test]
fn yaml_may_expand_to_2_million_nodes() {
    // The mapping, a list of 999 items, a list of 1,998 such lists, and a list of the rest.
    let with_nodes = |total: usize| {
        let list = |item: &str, length| vec![item; length].join(",");
        let rest = total - (1 + 1000 + 1 + 1998 * 1000 + 1);
        let text = format!("a: &a [{}]\nb: [{}]\nc: [{}]", list("~", 999), list("*a", 1998), list("~", rest));
        Document::parse(&Source::new("f", text.as_bytes()).unwrap()).map(drop).map_err(|error| error.message)
    };
    assert_eq!(with_nodes(2_000_000), Ok(()));
    assert!(with_nodes(2_000_001).unwrap_err().contains("limit of 2 million nodes"));
}

#[test]
fn an_alias_bomb_is_refused_in_little_memory() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(","));
    let folder = two_cases();
    folder.write(CONFIG, format!("a0: &a0 [x]\n{}", (1..12).map(level).collect::<String>()));
    folder.try_sh("ulimit -d 400000; $RATCHET eval set").exits(2).says("use fewer aliases");
}

#[test]
fn the_first_and_last_512_kib_of_output_are_kept() {
    let folder = Folder::new();
    let stdout = |size: usize| {
        let script = format!("printf A; head -c {} /dev/zero; printf Z", size - 2);
        let request = ratchet::process::Request::new(&script, &folder.root(), &folder.root(), std::time::Duration::MAX);
        ratchet::process::run(&request).unwrap().stdout
    };
    assert_eq!(stdout(MIB).len(), MIB);
    assert_eq!(stdout(MIB + 1).replace('\0', ""), "A\n[1 bytes left out]\nZ");
}

#[test]
fn a_fixture_name_stays_inside_its_folder() {
    let named = |name: &str| {
        with_bindings(&[("a", json!({"kind": "deterministic", "fixture": name, "check": {"run": "ls x"}}))])
    };
    for name in ["..", "../specs", "box/../..", "/etc", ".", ""] {
        named(name).ratchet("eval run").exits(2).says("must name a folder inside");
    }
    named("box/in ner..é/").write(&format!("{FIXTURE}/in ner..é/x"), "").gated("", 0);
}

#[test]
fn a_run_id_stays_inside_its_folder() {
    let folder = two_cases();
    folder.gated("", 0);
    folder.sh(&format!("cp {RUNS}/*.json .ratchet/evals/out.json"));
    folder.ratchet("eval report --run ../out").exits(2).says("no stored run");
    folder.write(BASELINE, r#"{"runId": "../out"}"#).ratchet("eval run").exits(2).says("points to the run");
}

#[test]
fn paths_may_hold_spaces_and_accents() {
    let folder = Folder::new();
    let write = |path: &str, text: &str| folder.write(&format!("mon été/{path}"), text);
    write(".ratchet/features/à la carte.feature", "Feature:\nScenario: s\n");
    write(SPEC, "features/à la carte#s: {kind: deterministic, check: {run: cat 'déjà vu'}}");
    write(MANIFEST, "invariants: [{id: ../é, kind: snapshot, active: true, golden: déjà vu, produce: {run: echo é}}]");
    let script = "mkdir 'é tmp'; export TMPDIR=\"$PWD/é tmp\"; cd 'mon été'; $RATCHET eval golden ../é
        $RATCHET eval run --path 'à la carte.feature'; $RATCHET eval run; $RATCHET eval baseline; rmdir \"$TMPDIR\"";
    assert!(folder.sh(script).contains("1 pass (of 1)"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_feature_whose_name_is_not_text_is_not_passed_over() {
    let folder = two_cases();
    folder.sh(&format!(r"cp {FEATURE} .ratchet/features/caf$'\351'.feature"));
    folder.ratchet("eval run").exits(2).says("name is not UTF-8");
}

#[test]
fn a_baseline_that_could_not_be_read_back_is_not_written() {
    let folder = with_invariant("kind: metric, data: p.csv, require: {accuracy: 0}");
    let with_label = |length: usize| folder.write("p.csv", format!("truth,prediction\n{},a\n", "x".repeat(length)));
    let before = with_label(1).promoted().read(BASELINE);
    with_label(16 * MIB - before.len() + 2).ratchet("eval run");
    folder.ratchet("eval baseline --force").exits(2).says("limit of 16 MiB");
    assert_eq!(folder.read(BASELINE), before);
}

#[test]
fn a_jury_may_have_100_votes() {
    let folder = two_cases();
    folder.write(CONFIG, "eval: {jury: {votes: 100}}").ratchet("eval set").exits(0);
    folder.edit(CONFIG, "100", "101").ratchet("eval set").exits(2).says("config.yaml:1").says("limit of 100 votes");
}

#[test]
fn a_producer_may_print_64_mib() {
    let folder = with_invariant("kind: snapshot, golden: g, produce: {run: head -c 67108864 /dev/zero}");
    folder.write("g", vec![0; 64 * MIB]).gated("", 0);
}

#[test]
fn of_a_very_long_snapshot_the_first_difference_is_shown_in_little_memory() {
    let folder = with_invariant("kind: snapshot, golden: g, produce: {run: seq 2000000}");
    let ran = folder.try_sh("seq 2000000 | sed 's/^1500$/x/' > g; ulimit -d 150000; $RATCHET eval run");
    ran.exits(1).says("@@ -1500 +1500 @@").says("-x\n").says("+1500\n");
}

#[test]
fn a_background_may_be_handed_down_64_mib() {
    let folder = two_cases();
    let feature = |scenarios: usize| {
        let headings: String = (0..scenarios).map(|number| format!("Scenario: s{number}\n")).collect();
        format!("Feature: F\nBackground:\nGiven {}\n{headings}", "x".repeat(MIB - 200))
    };
    let count =
        |scenarios| ratchet::cases::cases_of(&Source::new("f", feature(scenarios).as_bytes()).unwrap()).unwrap();
    assert_eq!(count(64).len(), 64);
    folder.write(FEATURE, feature(65)).ratchet("eval set").exits(2).says(":68:").says("limit of 64 MiB");
    let many = format!("Feature: F\nBackground:\n{}{}", "Given a\n".repeat(20_000), "Scenario: s\n".repeat(20_000));
    folder.write(FEATURE, many).try_sh("ulimit -d 400000; $RATCHET eval set").exits(2).says("limit of 64 MiB");
}

#[test]
fn a_deeply_nested_junit_report_is_refused_in_little_memory() {
    let folder = with_invariant("kind: suite, test: cp report $RATCHET_JUNIT");
    let nested = |depth| "<testsuite name='s'><testcase name='t'/>".repeat(depth) + &"</testsuite>".repeat(depth);
    folder.write("report", nested(1000)).gated("", 0);
    folder.write("report", nested(20_000));
    folder.try_sh("ulimit -d 400000; $RATCHET eval run").exits(1).says("limit of 64 MiB");
}

#[test]
fn a_pipe_in_a_files_place_is_refused_without_waiting() {
    let folder = two_cases();
    folder.try_sh(&format!("rm -f {CONFIG}; mkfifo {CONFIG}; $RATCHET eval run")).exits(2).says("is a pipe");
}

#[test]
fn yaml_may_expand_to_256_mib_of_text() {
    let with_copies = |copies: usize| {
        let text = format!("a: &a {}\nb: [{}~]", "x".repeat(4 * MIB), "*a,".repeat(copies - 1));
        Document::parse(&Source::new("f", text.as_bytes()).unwrap()).map(drop).map_err(|error| error.message)
    };
    assert_eq!(with_copies(64), Ok(()));
    assert!(with_copies(65).unwrap_err().contains("256 MiB"));
}
