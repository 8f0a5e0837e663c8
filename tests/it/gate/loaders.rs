//! What the manifest, config and spec loaders take and refuse.

use ratchet::yaml::Globs;

use super::project::*;
use crate::support::Folder;

const ENTRY: &str = "invariants:\n  - id: one\n    kind: deterministic\n    active: false\n";

#[test]
fn an_absent_or_empty_manifest_is_an_empty_set() {
    let folder = two_cases();
    assert_eq!(folder.gated("", 0)["invariants"], serde_json::json!([]));
    for text in ["", "# nothing yet\n", "---\n", "invariants: []\n"] {
        assert_eq!(folder.write(MANIFEST, text).gated("", 0)["invariants"], serde_json::json!([]), "{text}");
    }
}

#[track_caller]
fn assert_unloadable(folder: &Folder, manifest: &str, line: usize, parts: &[&str]) {
    let run = folder.write(MANIFEST, manifest).gated("", 1);
    assert_eq!(objectors(&run), "invariants");
    assert_holds(&run["invariantLoadError"], &format!("{MANIFEST}:{line}: "));
    parts.iter().for_each(|part| assert_holds(&run["invariantLoadError"], part));
}

#[test]
fn a_bad_entry_is_refused_with_its_line_its_id_and_the_remedy_even_when_inert() {
    let folder = two_cases();
    for (rest, line, said) in [
        ("", 2, "`check` is missing"),
        ("    chek: {run: ls}", 5, "unknown key; did you mean `check`?"),
        ("    check: {run: ls}\n    timeot: 1s", 6, "did you mean `timeout`?"),
        ("    check: {run: ls}\n    zzz: 1", 6, "use one of: id, kind, active"),
        ("    check:\n      run: ls\n      pas: x", 7, "`check.pas`: unknown key; did you mean `pass`?"),
        ("    check: {run: ls}\n    active: true", 6, "duplicate key `active`"),
        ("    check:\n      run: ! grep -r TODO .", 6, "would invert a check; put the value in quotes"),
        ("    check:\n      run: true", 6, "expected text, found true; put it in quotes"),
        ("    check:\n      run: [ -f x ]", 6, "expected text, found a list; put it in quotes"),
        ("    check:\n      run: [ -f x ] && ls", 6, "begins with [, put all of it in quotes"),
        ("    check:\n      run: \"$X\" --help", 6, "begins with \", put all of it in quotes"),
        ("    check:\n      run: echo a: b", 6, "in quotes"),
        ("    check:\n      run: ' '", 6, "must not be empty"),
        ("    check: [make, test]", 5, "expected a mapping of `key: value` lines, found a list"),
        ("    check:\n\trun: ls", 6, "tabs"),
        ("    check: {run: ls, pass: 'contains:'}", 5, "empty `contains:`"),
        ("    check: {run: ls, pass: 'regex:('}", 5, "does not compile"),
        ("    check: {run: ls}\n    timeout: 90", 6, "such as 90s or 10m"),
        ("    check: {run: ls}\n    timeout: 0s", 6, "not a time limit"),
        ("    check: {run: ls}\n  - {id: one, kind: monotonic, active: true, measure: m}", 6, "duplicate id"),
    ] {
        assert_unloadable(&folder, &format!("{ENTRY}{rest}\n"), line, &["`one`", said]);
    }
}

#[test]
fn each_kind_needs_its_own_keys() {
    let folder = two_cases();
    for (keys, said) in [
        ("active: true", "`kind` is missing"),
        ("knd: snapshot", "did you mean `kind`?"),
        ("kind: snapshots", "unknown value `snapshots`; did you mean `snapshot`?"),
        ("kind: monotonic, measure: m", "`active` is missing"),
        ("kind: monotonic, measure: m, active: yes", "expected true or false"),
        ("kind: monotonic, active: true", "`measure` is missing"),
        ("kind: monotonic, active: true, measure: m, tolerance: -1", "must not be negative"),
        ("kind: monotonic, active: true, measure: m, direction: sideways", "up, down"),
        ("kind: monotonic, active: true, measure: m, produce: {run: x, exit: []}", "at least one status"),
        ("kind: monotonic, active: true, measure: scenario-count, produce: {run: x}", "another measure has this name"),
        ("kind: snapshot, active: true, golden: g", "`produce` is missing"),
        ("kind: snapshot, active: true, golden: '', produce: {run: x}", "must not be empty"),
        ("kind: snapshot, active: true, golden: g, produce: {run: x}, measure: m", "`measure`: unknown key"),
        ("kind: mutation, active: true, test: t, budget: 0, threshold: 1", "a whole number from 1"),
        ("kind: mutation, active: true, test: t, budget: 1.5, threshold: 1", "a whole number from 1"),
        ("kind: mutation, active: true, test: t, budget: '5', threshold: 1", "remove the quotes"),
        ("kind: mutation, active: true, test: t, budget: 2, threshold: 3", "can never be met"),
    ] {
        assert_unloadable(&folder, &format!("invariants:\n  - {{id: one, {keys}}}\n"), 2, &["`one`", said]);
    }
}

#[test]
fn a_manifest_of_another_shape_is_never_an_empty_set() {
    let folder = two_cases();
    for (text, line, said) in [
        ("invariants:\n", 1, "write `[]`"),
        ("- id: a\n", 1, "expected a mapping"),
        ("Invariants: []\n", 1, "did you mean `invariants`?"),
        ("invariants: []\ninvariants: []\n", 2, "duplicate key"),
        ("---\ninvariants: []\n---\ninvariants: []\n", 3, "one YAML document"),
        ("invariants:\n  - {kind: monotonic, active: true, measure: m}\n", 2, "invariant 1: `id` is missing"),
        ("invariants: []\n<<<<<<< HEAD\n", 2, "merge conflict"),
    ] {
        assert_unloadable(&folder, text, line, &[said]);
    }
}

#[test]
fn a_manifest_that_is_misplaced_or_unreadable_fails_the_gate() {
    for (make, said) in [
        ("touch .ratchet/evals/invariants.yml", "invariants.yml: ratchet does not read this file"),
        ("touch .ratchet/invariants.yaml", "rename it to .ratchet/evals/invariants.yaml"),
        ("ln -s nowhere .ratchet/evals/invariants.yaml", "cannot be read"),
        ("mkdir .ratchet/evals/invariants.yaml", "cannot be read"),
    ] {
        let folder = two_cases();
        folder.sh(make);
        folder.ratchet("eval run").exits(1).says(said);
    }
}

#[test]
fn anchors_and_merge_keys_work() {
    let folder = Folder::new();
    folder.manifest(&[
        "&first {id: a, kind: deterministic, active: true, check: {run: 'true'}}",
        "{<<: *first, id: b}",
        "{id: c, check: {run: 'false'}, <<: [*first]}",
    ]);
    assert_eq!(each(&folder.gated("", 1)["invariants"], "status"), "pass pass fail");
}

#[test]
fn a_bad_config_stops_the_run() {
    let folder = two_cases();
    for (text, said) in [
        ("evals:\n  jobs: 1", ":1: `evals`: unknown key; did you mean `eval`?"),
        ("eval:\n  job: 1", ":2: `eval.job`: unknown key; did you mean `jobs`?"),
        ("eval:\n  jobs: 0", ":2: `eval.jobs`: expected a whole number from 1"),
        ("eval:\n  gate:\n    invariant: false", "did you mean `invariants`?"),
        ("eval:\n  gate:\n    invariants: no", ":3: `eval.gate.invariants`: expected true or false"),
        ("eval:\n  gate:\n    substance: false", ":3: `eval.gate.substance`: this contributor cannot be switched off"),
        ("eval:\n  skip: features/*", "expected a list"),
        ("eval:\n  skip: ['']", "must not be empty"),
        ("eval:\n  jury: {quorum: most}", "majority, unanimous"),
        ("eval:\n  jury: {panel: {families: []}}", "at least one"),
        ("eval:\n  agent: clod", "write claude, codex, gemini, cursor or {command: ...}"),
        ("eval:\n  protect: ['a/[']", ":2: `eval.protect`"),
        ("eval: [", "config.yaml:2"),
    ] {
        folder.write(CONFIG, format!("{text}\n")).ratchet("eval run").exits(2).says(CONFIG).says(said);
    }
    folder.ratchet("eval set").exits(2);
    assert!(!folder.path(RUNS).exists());
}

#[test]
fn the_config_leaves_other_tools_keys_alone_and_may_end_in_yml() {
    let folder = two_cases();
    let config =
        "schema: ratchet\nbatch: {agent: x}\neval:\n  judge: auto\n  skip: ['*#a']\n  jury: {panel: {families: [x]}}\n";
    folder.write(".ratchet/config.yml", config);
    assert_eq!(each(&folder.gated("", 0)["cases"], "verdict"), "skipped pass");
    assert_eq!(each(&folder.write(CONFIG, "eval:\n").gated("", 0)["cases"], "verdict"), "pass pass");
}

#[test]
fn a_bad_binding_stops_the_run() {
    let folder = two_cases();
    let web = "kind: web\n  start: s\n  spec: p\n  readiness: {timeoutMs: 1";
    for (binding, said) in [
        ("check: {run: ls}", "`kind` is missing"),
        ("kind: deterministic", "`check` is missing"),
        ("kind: deterministic\n  check: {run: ls}\n  fixtures: box", "did you mean `fixture`?"),
        ("kind: deterministic\n  check:\n    run: ! ls", "would invert a check"),
        ("kind: deterministic\n  check:\n    run: @ls", "put all of it in quotes"),
        ("kind: llm-judge\n  success: s\n  agentVotes: 3", "`agentVotes`: unknown key"),
        ("kind: llm-judge\n  success: s\n  jury: {votes: 0}", "a whole number from 1"),
        (&format!("{web}}}"), "exactly one of `url` and `command`"),
        (&format!("{web}, url: u, command: c}}"), "exactly one of `url` and `command`"),
    ] {
        folder.write(SPEC, format!("features/f#a:\n  {binding}\n"));
        folder.ratchet("eval run").exits(2).says(&format!("{SPEC}:")).says("features/f#a").says(said);
    }
    folder.write(SPEC, "binding: {}\n").ratchet("eval set").exits(2).says("did you mean `bindings`?");
}

#[test]
fn bindings_may_be_under_a_key_in_any_yaml_file_of_any_subfolder() {
    let folder = two_cases();
    folder.without_lines(SPEC, "f#b");
    folder.write(".ratchet/evals/specs/deep/B.YML", "bindings:\n  'features/f#b': {kind: llm-judge, success: s}\n");
    folder.write(".ratchet/evals/specs/notes.md", "not: [yaml");
    assert_eq!(each(&folder.ratchet("eval set --json").json()["cases"], "binding"), "deterministic llm-judge");
}

#[test]
fn two_bindings_for_one_case_are_refused() {
    let folder = two_cases();
    folder.write(".ratchet/evals/specs/g.yaml", format!("# again\n{}", folder.read(SPEC)));
    folder.ratchet("eval run").exits(2).says("g.yaml:2: case `features/f#a` is also bound in").says(SPEC);
}

#[test]
fn a_binding_for_no_case_is_a_warning_with_the_nearest_id() {
    let folder = two_cases();
    folder.edit(SPEC, "f#b", "f#bb");
    let warning = format!("{SPEC}:2: no case has the id `features/f#bb`; did you mean `features/f#b`?");
    assert_eq!(folder.gated("", 0)["warnings"], serde_json::json!([warning]));
    folder.ratchet("eval set").exits(0).says(&warning);
    folder.without_lines(FEATURE, " b").ratchet("eval set").says("the nearest, `features/f#a`, is bound already");
}

#[test]
fn a_binding_for_a_change_is_a_warning_only_when_the_change_is_in_scope() {
    let folder = two_cases();
    folder.edit(SPEC, "features/f#b", "changes/c/features/g#b");
    folder.ratchet("eval set").exits(0).never_says("warning");
    folder.ratchet("eval set --changes").exits(0).says("no case has the id `changes/c/features/g#b`");
}

#[test]
fn a_tag_of_any_form_is_refused_and_an_exclamation_mark_in_text_is_not() {
    for check in ["run: !!str true", "run: !!x true", "run: !<tag:yaml.org,2002:str> true", "!x run: 'true'"] {
        let folder = Folder::new();
        folder.write(
            MANIFEST,
            format!("invariants:\n- id: i\n  kind: deterministic\n  active: true\n  check:\n    {check}\n"),
        );
        folder.ratchet("eval run").exits(1).says("invariants.yaml:6: in `i`: YAML tags");
    }
    let texts = "a: '!!str x' # !!\nb: x !!y\n  !z\nc: |\n  ! false\nd: [\"!\", a!]\n";
    two_cases().write(CONFIG, texts).gated("", 0);
}

#[test]
fn a_glob_stops_at_a_slash_and_a_dot_is_everything() {
    let matches = |glob: &str, path: &str| Globs::new([&glob.to_owned().try_into().unwrap()]).matches(path);
    assert!(matches(".", "a/b.rs") && matches("*.rs", "b.rs") && !matches("*.rs", "a/b.rs"));
}

#[test]
fn a_remedy_fits_the_place_and_the_type() {
    let folder = two_cases();
    let error = |rest: &str| {
        let run = folder.write(MANIFEST, format!("{ENTRY}{rest}")).gated("", 1);
        run["invariantLoadError"].as_str().unwrap().lines().next().unwrap().to_owned()
    };
    for (rest, end) in [
        ("    check: {run: ls, zzz: 1}", "use one of: run, pass"),
        ("    check: 1", "expected a mapping of `key: value` lines, found 1"),
        (
            "    check: {run: ls}\n  - {id: b, kind: suite, test: ls, active: [a]}",
            "expected true or false, found a list",
        ),
    ] {
        assert!(error(rest).ends_with(end), "{}", error(rest));
    }
    folder.write(SPEC, "features/f#a:\n  kind: [\n").ratchet("eval set").exits(2).says("in `features/f#a`: ");
}
