//! Projects whose runs have something of everything to report.

use serde_json::{Value, json};

use crate::support::Folder;

pub const MANIFEST: &str = ".ratchet/evals/invariants.yaml";
pub const FEATURE: &str = ".ratchet/features/shop.feature";
pub const SPECS: &str = ".ratchet/evals/specs/shop.yaml";

/// Text that is markup in some format.
pub const MARKUP: &str = "<img src=x onerror=alert(1)> ]]> &amp; \"q\" ``` | [a](b) {0} ##[error]x";

/// A case for each command, with ids `features/shop#case-0` and so on.
pub fn shop(checks: &[&str]) -> Folder {
    let folder = Folder::new();
    let scenarios: String = (0..checks.len()).map(|n| format!("  Scenario: Case {n}\n    Then it works\n")).collect();
    let bind = |(n, run)| (format!("features/shop#case-{n}"), json!({"kind": "deterministic", "check": {"run": run}}));
    let specs: Value = checks.iter().enumerate().map(bind).collect();
    folder.write(FEATURE, format!("Feature: Shop\n{scenarios}")).write(SPECS, format!("{specs:#}"));
    folder.write(".gitignore", ".ratchet/evals/runs/\n");
    folder
}

/// Source with comparisons for the built-in seeder. The "tests" notice any change to the code of `fare`, and none to `refund`.
pub fn add_mutation(folder: &Folder, budget: usize, threshold: usize) {
    let fare = "def fare(age):\n    if age < 12:\n        return 100\n    return 250 + age * 2\n";
    folder.write("src/fare.py", fare).write("tests/fare.txt", fare);
    folder.write("src/refund.py", "def refund(paid):\n    return paid - 1 if paid > 10 else 0  # </td><script>\n");
    let test = "grep -v -e '^ *#' -e '^$' src/fare.py | cmp - tests/fare.txt";
    let entry = format!(
        "{{id: mutants, kind: mutation, active: true, seeder: builtin, test: {test}, budget: {budget}, threshold: {threshold}}}"
    );
    add_invariant(folder, &entry);
}

pub fn add_invariant(folder: &Folder, entry: &str) {
    let before = std::fs::read_to_string(folder.path(MANIFEST)).unwrap_or("invariants:\n".to_owned());
    folder.write(MANIFEST, format!("{before}  - {entry}\n"));
}

/// A project after a green run and a red one, with markup, control bytes and workflow commands wherever a user can
/// put them.
pub fn hostile() -> Folder {
    let agent = json!([{"verdict": "no", "evidence": format!("{MARKUP}\u{1b}]0;\u{0}")}]).to_string();
    let folder = shop(&["true", "cat out.txt; test ! -e broken"]);
    folder.write("reply.json", agent).write("out.txt", "");
    let judged = json!({"kind": "llm-judge", "success": "x", "jury": {"votes": 2}});
    folder.write(".ratchet/config.yaml", "eval: {agent: {command: cat reply.json}, protect: [guard*]}");
    folder.write("guard, 100%.txt", "one\n").write("golden.txt", "");
    add_invariant(&folder, "{id: count, kind: monotonic, active: true, measure: scenario-count}");
    let snapshot = json!({"id": MARKUP, "kind": "snapshot", "active": true, "golden": "golden.txt", "produce": {"run": "cat out.txt"}});
    add_invariant(&folder, &snapshot.to_string());
    folder.commit().ratchet("eval run").exits(1);
    folder.ratchet("eval baseline").exits(0);
    folder.commit().ratchet("eval run").exits(0);

    let output = format!("{MARKUP}\n::error::forged\n  ::stop-commands::x\n\x1b[31mred\x1b[0m \x07\u{ffff}\0 end\n");
    folder.write("out.txt", output).write("broken", "").write("guard, 100%.txt", MARKUP);
    folder.write(
        ".ratchet/features/odd.feature",
        format!("Feature: {MARKUP}\n Scenario: Odd \x01\n  Then {MARKUP}\n Scenario: {MARKUP}\n  Then x\n"),
    );
    folder.write(".ratchet/evals/specs/odd.yaml", json!({"features/odd#odd": judged}).to_string());
    add_mutation(&folder, 40, 1);
    folder.ratchet("eval run").exits(1);
    folder
}

/// A project whose classifier has just got worse than its baseline. One of its two labels is markup.
pub fn scored() -> Folder {
    let folder = Folder::new();
    let predict = |right: usize| {
        let row =
            |truth, prediction, times| format!("{}\n", json!({"truth": truth, "prediction": prediction})).repeat(times);
        let rows = [row("cat", "cat", 100), row(MARKUP, MARKUP, right), row(MARKUP, "cat", 100 - right)];
        folder.write("labels.jsonl", rows.concat()).ratchet("eval run").exits(1);
    };
    folder.write("sizes.csv", "truth,prediction\n1,1\n2,2.1\n");
    add_invariant(&folder, "{id: error, kind: metric, active: true, data: sizes.csv, require: {mae: 1}}");
    add_invariant(
        &folder,
        "{id: quality, kind: metric, active: true, data: labels.jsonl, require: {accuracy: 0.5}, tolerance: 0.01}",
    );
    predict(80);
    folder.ratchet("eval baseline").exits(0);
    predict(70);
    folder
}
