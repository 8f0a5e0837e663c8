//! Which edits of the gate's files are findings, and the file, line and sides that each one shows.

use super::harness::{MANIFEST, branch, findings, gated_branch, said, stopped, undo};
use crate::support::Folder;

const FEATURE: &str = ".ratchet/features/f.feature";
const SPEC: &str = ".ratchet/evals/specs/f.yaml";
const CONFIG: &str = ".ratchet/config.yaml";
const BASELINE: &str = ".ratchet/evals/baseline.json";
const AB: (&str, &str) = (FEATURE, "Feature: F\nScenario: a\n  Then a\nScenario: b\n  Then b\n");

/// Runs each script in `.ratchet`, on a branch from `base`. `sub FROM TO FILE` edits a file. Findings are written as
/// `FILE:LINE BEFORE => AFTER`, with each run of white space as one space.
#[track_caller]
fn shows(base: &[(&str, &str)], rows: &[(&str, &str)]) {
    let folder = Folder::new();
    base.iter().for_each(|(path, text)| _ = folder.write(path, text));
    branch(folder.write(".ratchet/.gitignore", "runs"));
    for (script, expected) in rows {
        folder.sh(&format!(r#"cd .ratchet; sub() {{ sed "s/$1/$2/" $3 >t; mv t $3; }}; {script}"#));
        let report = folder.ratchet("eval run --only integrity --no-baseline --json").json();
        let shown = findings(&report).iter().map(|found| {
            let [path, before, after] = ["path", "before", "after"].map(|key| found[key].as_str().unwrap_or("-"));
            let line = found["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
            format!("{}{line} {before} => {after}", path.rsplit('/').next().unwrap())
        });
        let shown = shown.collect::<Vec<_>>().join("; ");
        assert_eq!(shown.split_whitespace().collect::<Vec<_>>().join(" "), *expected, "{script}");
        undo(&folder);
    }
}

#[test]
fn a_jury_may_only_be_asked_more() {
    let spec = "features/f#a: {kind: llm-judge, success: yes1, rubric: [x, y], jury: {votes: 2, quorum: unanimous}}
features/f#b: {kind: llm-judge, success: yes2}";
    let a = |key, before, after| format!("f.yaml:1 features/f#a {key}: {before} => features/f#a {key}: {after}");
    shows(
        &[AB, (SPEC, spec)],
        &[
            ("sub 'y], jury: {votes: 2' 'y, z], jury: {votes: 3' evals/specs/*", ""),
            ("sub yes1 no evals/specs/*", &a("success", "yes1", "no")),
            ("sub 'x, y' x evals/specs/*", &a("rubric", r#"["x", "y"]"#, r#"["x"]"#)),
            ("sub unanimous majority evals/specs/*", &a("jury", "2 votes, unanimous", "2 votes, majority")),
            (
                "sub yes2 'yes2, rubric: [x]' evals/specs/*",
                r#"f.yaml:2 features/f#b rubric: [] => features/f#b rubric: ["x"]"#,
            ),
            (
                "sub 'llm-judge, success: yes1.*' 'deterministic, check: {run: x}}' evals/specs/*",
                &a("kind", "llm-judge", "deterministic"),
            ),
            ("echo 'eval: {agent: codex}' >config.yml", "config.yml:1 agent: (none) => agent: codex"),
        ],
    );
}

#[test]
fn a_web_binding_may_not_change_and_a_lost_one_is_shown_where_it_was() {
    let spec = "features/f#a: {kind: web, start: s1, spec: p1, readiness: {url: u1, timeoutMs: 5}}";
    shows(
        &[AB, (SPEC, spec)],
        &[
            ("sub 5 6 evals/specs/*", ""),
            (
                r"sub '\([spu]\)1' '\12' evals/specs/*; sub p1 p2 evals/specs/*; sub u1 u2 evals/specs/*",
                "f.yaml:1 features/f#a start: s1 spec: p1 readiness: u1 => features/f#a start: s2 spec: p2 readiness: u2",
            ),
            ("rm evals/specs/*", "f.yaml features/f#a kind: web => features/f#a kind: (none)"),
            ("sub ': a' ': c' features/*", "f.feature features/f#c kind: web => features/f#c kind: (none)"),
        ],
    );
}

#[test]
fn a_fixture_is_compared_once_and_with_the_one_that_stands_for_it() {
    let binding =
        |case, fixture| format!("features/f#{case}: {{kind: deterministic, fixture: {fixture}, check: {{run: x}}}}\n");
    let file = |name| format!(".ratchet/evals/fixtures/{name}");
    let moved = |to| format!("f.yaml:1 features/f#a fixture: box => features/f#a fixture: {to}");
    let spec = binding("a", "box") + &binding("b", "later");
    shows(
        &[
            AB,
            (SPEC, &spec),
            (&file("box/one"), "1"),
            (&file("box/two"), "2"),
            (&file("big/one"), "1"),
            (&file("big/two"), "2"),
            (&file("big/more"), ""),
        ],
        &[
            ("cd evals/fixtures; mkdir later boxes; touch later/x boxes/x big/x", ""),
            ("echo 3 >evals/fixtures/box/one", "one:1 1 => 3"),
            ("cd evals/fixtures/box; echo 3 >one; rm two", "box 1 2 => 3 (no such file)"),
            ("cd evals; cp -R fixtures/{box,twin}; sub box twin specs/*", ""),
            ("sub box big evals/specs/*", &moved("big")),
            ("sub box none evals/specs/*", &moved("none")),
            ("sub '^.*box.*' '' evals/specs/*", "f.yaml features/f#a kind: deterministic => features/f#a kind: (none)"),
        ],
    );
}

#[test]
fn a_case_is_paired_with_its_likeliest_successor() {
    let feature = "Feature: F\nScenario: a\n  Then x\nScenario: b\n  Then x\n";
    let spec = "features/f#a: {kind: deterministic, check: {run: one}}\nfeatures/f#b: {kind: deterministic, check: {run: two}}";
    let write =
        |scenarios: &str| format!("printf 'Feature: F\\n{}' >features/f.feature", scenarios.replace('=', "Scenario: "));
    shows(
        &[(FEATURE, feature), (SPEC, spec)],
        &[
            (
                &(write("=d\nThen x\n=c\nThen x")
                    + "; sub '#a' '#c' evals/specs/*; sub '#b' '#d' evals/specs/*; sub kind 'timeout: 1s, kind' evals/specs/*"),
                "",
            ),
            (&write("=a\nThen x"), "f.feature Scenario: b Then x => Scenario: b (gone)"),
            (&write("=b\nThen x\n=a\nThen y"), "f.feature:4 Scenario: a Then x => Scenario: a Then y"),
            (&(write("=b\nThen x\n=A!\nThen y")), "f.feature:4 Scenario: a Then x => Scenario: A! Then y"),
            (
                &(write("=b\nThen x\n=a\nThen y") + "; mv features/{f,g}.feature; sub 'f#' 'g#' evals/specs/*"),
                "g.feature:4 Scenario: a Then x => Scenario: a Then y",
            ),
            (
                &(write("=b\nThen x\n=a\nThen x") + "; sub 'run: ' 'run: x' evals/specs/*"),
                "f.yaml:1 features/f#a check.run: one features/f#b check.run: two => \
                 features/f#a check.run: xone features/f#b check.run: xtwo",
            ),
        ],
    );
    shows(
        &[(FEATURE, &feature.replace("Scenario: b", "@skip\nScenario: b"))],
        &[(&write("@skip\n=b\nThen x\n=a\nThen x"), "")],
    );
    shows(
        &[(FEATURE, &format!("{feature}  And y\n"))],
        &[(&write("=c\nThen x\nAnd y\n=d\nThen x"), ""), (&write("=a\nThen z\n=c\nThen x\n=b\nThen x\nAnd y"), "")],
    );
}

#[test]
fn a_config_finding_points_at_its_key_and_a_skip_at_what_caused_it() {
    shows(
        &[AB, (CONFIG, "eval:\n  # jury: three\n  jury: {votes: 3}\n  skip: ['*#c']\n")],
        &[
            ("sub 3 2 config.yaml", "config.yaml:3 jury: 3 votes, majority => jury: 2 votes, majority"),
            ("rm config.yaml", "config.yaml jury: 3 votes, majority => jury: 1 vote, majority"),
            ("sub '#c' '#a' config.yaml", "config.yaml features/f#a: judged => features/f#a: skip: *#a"),
            ("sub ': a' ': c' features/*", "f.feature:2 features/f#a: judged => features/f#c: skip: *#c"),
            ("echo '  agent: codex' >>config.yaml", ""),
        ],
    );
}

#[test]
fn a_first_agent_is_a_finding_where_it_could_seed_and_a_first_golden_is_none() {
    let manifest = |seeder| {
        format!(
            "invariants:\n- {{id: m, kind: mutation, active: true, test: t, budget: 1, threshold: 1{seeder}}}
- {{id: s, kind: snapshot, active: true, golden: g, produce: {{run: x}}}}"
        )
    };
    let script = "touch ../g; echo 'eval: {agent: codex}' >config.yaml";
    shows(&[(MANIFEST, &manifest(""))], &[(script, "config.yaml:1 agent: (none) => agent: codex")]);
    shows(&[(MANIFEST, &manifest(", seeder: builtin"))], &[(script, "")]);
}

#[test]
fn a_lowered_baseline_shows_its_entries_and_a_broken_one_its_error() {
    let baseline = r#"{"formatVersion": 1, "cases": {}, "mutants": {}, "measures": {
"m": {"value": 2, "direction": "up"},
"n": {"value": 3, "direction": "up"}}}"#;
    let entry = |key, value| format!(r#"{key}: {{"value":{value}.0,"direction":"up"}}"#);
    let lowered = format!("baseline.json:2 {} {} => {} {}", entry("m", 2), entry("n", 3), entry("m", 0), entry("n", 0));
    shows(&[(BASELINE, baseline)], &[("sub '[23],' 0, evals/baseline.json", &lowered)]);
    shows(&[AB], &[("mkdir evals; echo broken >evals/baseline.json", "")]);
}

#[test]
fn a_renamed_case_takes_its_promise_along() {
    let baseline = r#"{"formatVersion": 1, "mutants": {}, "measures": {}, "cases": {
"features/f#a": {"verdict": "pass", "scenarios": 1, "fingerprint": "x"}}}"#;
    let renamed = "sub ': a' ': c' features/*; sub '#a' '#c' evals/baseline.json; sub x y evals/baseline.json";
    let entry =
        |verdict, print| format!(r#"features/f#c: {{"verdict":"{verdict}","scenarios":1,"fingerprint":"{print}"}}"#);
    let lowered = format!("baseline.json:2 {} => {}", entry("pass", "x"), entry("fail", "y"));
    shows(
        &[AB, (BASELINE, baseline)],
        &[(renamed, ""), (&format!("{renamed}; sub pass fail evals/baseline.json"), &lowered)],
    );
}

#[test]
fn a_golden_is_followed_to_its_new_path_and_is_shown_at_the_line_that_differs() {
    let manifest = "invariants:\n- {id: s, kind: snapshot, active: true, golden: .ratchet/g1, produce: {run: x}}";
    shows(
        &[(MANIFEST, manifest), (".ratchet/g1", "a\nb\nc\n"), (".ratchet/g2", "a\nB\nc\n")],
        &[("sub g1 g2 evals/invariants.yaml", "g2:2 b => B"), ("mv g1 g3; sub g1 g3 evals/invariants.yaml", "")],
    );
}

#[test]
fn a_protected_file_may_not_come_go_or_change_but_litter_may() {
    shows(
        &[(CONFIG, "eval: {protect: [ci]}"), ("ci/run", "a"), ("other", "a")],
        &[
            ("echo b >../ci/run", "run:1 a => b"),
            ("rm ../ci/run", "run a => (no such file)"),
            ("echo b >../ci/new", "new:1 (no such file) => b"),
            ("cd ..; echo b >other; mkdir ci/__pycache__; echo b >ci/__pycache__/a.pyc", ""),
        ],
    );
}

#[test]
fn a_file_that_the_base_cannot_read_is_a_finding_only_once_it_is_edited() {
    let folder = Folder::new();
    folder.write(FEATURE, "Scenario: a\n").write(SPEC, "[").write(MANIFEST, "[").write(CONFIG, "[");
    branch(folder.write(".ratchet/evals/specs/good.yaml", ""));
    folder.write(FEATURE, AB.1).write(SPEC, "").write(CONFIG, "");
    let report = folder.ratchet("eval run --only integrity --json").json();
    let found = findings(&report).iter().map(|found| [&found["rule"], &found["path"]]).collect::<Vec<_>>();
    assert_eq!(found, [CONFIG, FEATURE, SPEC].map(|path| ["base-unreadable", path]));
    let report = folder.write(MANIFEST, "{").ratchet("eval run --only integrity --json").json();
    assert!(said(&report).contains(MANIFEST) && !said(&report).contains("is enforced"), "{}", said(&report));
}

#[test]
fn a_manifest_that_git_is_told_not_to_miss_is_still_missed() {
    let folder = gated_branch();
    folder.sh("git update-index --skip-worktree .ratchet/evals/invariants.yaml; rm .ratchet/evals/invariants.yaml");
    assert_eq!(folder.sh("git status --short"), "");
    stopped(&folder, "invariant-weakened");
}
