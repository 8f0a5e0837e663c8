//! Web cases, with a stand-in for `npx` and with Playwright itself.

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::reports::tools;
use crate::support::Folder;

/// A project with a case for each binding, named by its position.
fn site(bindings: &[Value]) -> Folder {
    let folder = Folder::new();
    let scenarios: String = (0..bindings.len()).map(|n| format!("  Scenario: {n}\n    Then it works\n")).collect();
    folder.write(".ratchet/features/site.feature", format!("Feature: Site\n{scenarios}"));
    let specs: Value =
        bindings.iter().enumerate().map(|(n, bound)| (format!("features/site#{n}"), bound.clone())).collect();
    folder.write(".ratchet/evals/specs/site.yaml", format!("{specs:#}"));
    folder.write(".ratchet/evals/fixtures/site/my page.spec.js", "");
    folder
}

fn web(start: &str, readiness: Value, spec: &str) -> Value {
    json!({"kind": "web", "fixture": "site", "start": start, "readiness": readiness, "spec": spec, "timeout": "3m"})
}

/// An app that notes its child's id, does `then`, and stays.
fn app(then: &str, timeout_ms: u64) -> Value {
    let start = format!(r#"sleep 600 & echo $! >> "$TMPDIR/pids"; {then}; wait"#);
    web(&start, json!({"command": "test -e up", "timeoutMs": timeout_ms}), "my page.spec.js")
}

fn run_with_npx(folder: &Folder, npx: &str, status: i32) -> Value {
    folder.write("bin/npx", format!("#!/usr/bin/env bash\n{npx}\n"));
    folder.try_sh(r#"chmod +x bin/npx; PATH=$PWD/bin:$PATH "$RATCHET" eval run --json"#).exits(status).json()["cases"]
        .take()
}

fn assert_nothing_is_left(folder: &Folder) {
    let pids = folder.read("../tmp/pids");
    assert!(!pids.is_empty());
    for pid in pids.lines() {
        let state = folder.try_sh(&format!("ps -o stat= -p {pid}")).stdout;
        assert!(state.trim().is_empty() || state.trim().starts_with('Z'), "process {pid} is {state}");
    }
}

fn reason(case: &Value) -> &str {
    case["reason"].as_str().unwrap()
}

#[test]
fn an_app_that_never_starts_fails_its_case_only_and_leaves_no_process() {
    let folder = site(&[app("echo stuck", 1500), app("echo no database >&2; exit 4", 60_000), app("touch up", 60_000)]);
    let cases = run_with_npx(&folder, r#"printf '%s\n' "$@" > "$TMPDIR/call""#, 1);
    assert_eq!([0, 1, 2].map(|n| &cases[n]["verdict"]), ["fail", "fail", "pass"]);
    assert!(reason(&cases[0]).contains("not ready within 1.5s") && reason(&cases[1]).contains("exited 4 before"));
    assert_eq!(folder.read(cases[1]["artifacts"]["appLog"].as_str().unwrap()), "no database\n");
    assert_eq!(cases[2]["rubric"][0], "Playwright spec 'my page.spec.js' exits zero");
    assert!(folder.read("../tmp/call").starts_with("--no-install\nplaywright\ntest\nmy page.spec.js\n--trace"));
    assert_nothing_is_left(&folder);
}

#[test]
fn an_app_may_print_more_than_a_pipe_holds_or_go_into_the_background() {
    let mut detached = app("touch up; exit 0", 60_000);
    detached["spec"] = "a.spec.js --project=x; touch $TMPDIR/ran".into();
    let folder = site(&[app("seq 200000; touch up", 60_000), detached]);
    run_with_npx(&folder, "true", 0);
    assert!(!folder.tmp().join("ran").exists());
    assert_nothing_is_left(&folder);
}

#[test]
fn a_spec_that_runs_no_test_and_a_missing_playwright_do_not_pass() {
    let folder = site(&[app("touch up", 60_000)]);
    let skipped = r#"echo '{"stats": {"expected": 0, "skipped": 1}}' > "$PLAYWRIGHT_JSON_OUTPUT_NAME""#;
    assert!(reason(&run_with_npx(&folder, skipped, 1)[0]).contains("ran no test"));
    let cases = run_with_npx(&folder, "echo 'npm error npx canceled due to missing packages' >&2; exit 1", 1);
    assert!(cases[0]["verdict"] == "unjudged" && reason(&cases[0]).contains("install @playwright/test"));
}

const SERVER: &str = "require('fs').appendFileSync(process.env.TMPDIR + '/pids', process.pid + '\\n');
require('http').createServer((_, reply) => reply.setHeader('content-type', 'text/html').end('<h1>Open</h1>'))
  .listen(process.argv[2], '127.0.0.1');";

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

#[test]
#[ignore = "needs Node, Playwright and Chromium"]
fn playwright_passes_one_case_and_fails_another_with_a_screenshot() {
    let port = free_port();
    let ready = json!({"url": format!("http://localhost:{port}/"), "timeoutMs": 60_000});
    let folder = site(
        &["Open", "Shut"].map(|word| web(&format!("node app.js {port}"), ready.clone(), &format!("{word}.spec.js"))),
    );
    std::os::unix::fs::symlink(tools::path("node_modules"), folder.path("node_modules")).unwrap();
    folder.write(".ratchet/evals/fixtures/site/app.js", SERVER);
    for word in ["Open", "Shut"] {
        let spec = format!(
            "const {{ test, expect }} = require('@playwright/test');
            test.use({{ launchOptions: {{ executablePath: '{}' }} }});
            test.describe('the door', () => test('is {word}', async ({{ page }}) => {{
              await page.goto('http://localhost:{port}/');
              expect(await page.textContent('h1')).toBe('{word}');
            }}));",
            tools::CHROMIUM
        );
        folder.write(&format!(".ratchet/evals/fixtures/site/{word}.spec.js"), spec);
    }
    let cases = folder.ratchet("eval run --json").exits(1).json()["cases"].take();
    assert_eq!([&cases[0]["verdict"], &cases[1]["verdict"]], ["pass", "fail"], "{cases:#}");
    assert!(reason(&cases[1]).contains("Expected: \"Shut\""), "{cases:#}");
    for (kind, magic) in [("screenshot", &b"\x89PNG"[..]), ("trace", b"PK")] {
        assert!(std::fs::read(folder.path(cases[1]["artifacts"][kind].as_str().unwrap())).unwrap().starts_with(magic));
    }
    assert_nothing_is_left(&folder);
}

#[test]
#[ignore = "needs Node"]
fn a_server_that_was_there_before_the_app_is_not_taken_for_it() {
    let port = free_port();
    let mut binding = web("sleep 600", json!({"url": format!("http://127.0.0.1:{port}/"), "timeoutMs": 60_000}), "x");
    binding["setup"] =
        format!("node app.js {port} >/dev/null 2>&1 & until (: </dev/tcp/127.0.0.1/{port}); do sleep 0.1; done").into();
    let folder = site(&[binding]);
    let cases = run_with_npx(folder.write(".ratchet/evals/fixtures/site/app.js", SERVER), "true", 1);
    assert!(reason(&cases[0]).contains("before the app was started"), "{cases:#}");
    assert_nothing_is_left(&folder);
}

#[test]
fn a_failure_shows_the_output_of_the_side_that_failed() {
    let folder = site(&[app("echo app; touch up", 60_000)]);
    let error = r#"{"suites": [{"specs": [{"tests": [{"results": [{"error": {"message": "no door"}}]}]}]}]}"#;
    let npx = format!(r#"echo '{error}' > "$PLAYWRIGHT_JSON_OUTPUT_NAME"; echo spec; echo 'npm error' >&2; exit 1"#);
    let case = &run_with_npx(&folder, &npx, 1)[0];
    assert!(case["verdict"] == "fail" && reason(case).contains("no door"), "{case:#}");
    let stored = |folder: &Folder| {
        let run: Value = serde_json::from_str(&folder.sh("cat .ratchet/evals/runs/*.json")).unwrap();
        run["verdicts"]["features/site#0"]["output"].as_str().unwrap().to_owned()
    };
    assert!(stored(&folder).contains("spec"));
    let folder = site(&[app("echo app; touch up; until [ -e down ]; do sleep 0.05; done; exit 3", 60_000)]);
    run_with_npx(&folder, "echo spec; touch down; sleep 1; exit 1", 1);
    assert!(stored(&folder).contains("app"));
}

#[test]
fn a_passing_case_has_no_artifacts_and_a_url_needs_node() {
    let by_url = web("sleep 600", json!({"url": "http://127.0.0.1:1/", "timeoutMs": 1000}), "x");
    let folder = site(&[app("touch up", 60_000), by_url]);
    folder.write("bin/node", "#!/bin/sh\nexit 127\n").sh("chmod +x bin/node");
    let cases = run_with_npx(&folder, "test ! -L node_modules", 1);
    assert_eq!((&cases[0]["verdict"], cases[0].get("artifacts")), (&json!("pass"), None));
    assert!(cases[1]["verdict"] == "unjudged" && reason(&cases[1]).contains("need `node`"), "{cases:#}");
}

#[test]
fn playwright_gets_the_specs_flags_the_fixtures_config_the_projects_packages_and_no_old_report() {
    let mut flagged = app("touch up", 60_000);
    flagged["spec"] = "a.spec.js --project=x".into();
    let folder = site(&[flagged]);
    let npx = r#"{ echo "$5"; ls playwright.config.*; ls ../node_modules; } >"$TMPDIR/seen"; true"#;
    run_with_npx(&folder, npx, 0);
    assert_eq!(folder.read("../tmp/seen"), "--project=x\nplaywright.config.cjs\n");

    folder.write("node_modules/lent", "").write(".ratchet/evals/fixtures/site/playwright.config.ts", "");
    run_with_npx(&folder, npx, 0);
    assert_eq!(folder.read("../tmp/seen"), "--project=x\nplaywright.config.ts\nlent\n");

    run_with_npx(&folder, r#"basename "$PLAYWRIGHT_JSON_OUTPUT_NAME" >"$TMPDIR/seen""#, 0);
    let report = format!(".ratchet/evals/fixtures/site/{}", folder.read("../tmp/seen").trim());
    run_with_npx(folder.write(&report, r#"{"stats": {"expected": 0, "skipped": 1}}"#), "true", 0);
}
