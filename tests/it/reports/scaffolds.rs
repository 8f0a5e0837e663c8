//! CI jobs, the pre-commit hook, schemas, completions and the man page.

use serde_json::Value;

use super::projects::{MANIFEST, SPECS, hostile, shop};
use super::tools;
use crate::support::{Folder, repository};

fn yaml(folder: &Folder, path: &str) -> Value {
    serde_yaml::from_str(&folder.read(path)).unwrap()
}

/// A project in a folder of its repository, whose change needs sign-off.
fn guarded(system: &str) -> Folder {
    let folder = shop(&["true"]);
    folder.write(MANIFEST, "invariants: []").write(".ratchet/config.yaml", "eval: {protect: [guard]}");
    folder.sh("mkdir app; mv .ratchet app; git init -qb main; echo 1 > app/guard");
    folder.ratchet(&format!("init app --ci {system}")).exits(0).says("RATCHET_SOURCE");
    folder.commit().write("app/guard", "2");
    folder
}

#[test]
fn the_github_job_runs_the_gate_and_takes_sign_off_only_from_someone_who_can_push() {
    let folder = guarded("github");
    let workflow = yaml(&folder, ".github/workflows/ratchet-app.yml");
    let steps = workflow["jobs"]["gate"]["steps"].as_array().unwrap();
    assert_eq!(steps[0]["with"]["fetch-depth"], 0);
    let step = |name: &str| steps.iter().find(|step| step["name"] == name).unwrap();
    assert_eq!(step("Run the gate")["working-directory"], "app");
    let script = |name| step(name)["run"].as_str().unwrap();
    folder.sh(r#"mkdir -p "$TMPDIR/.local/ratchet/bin"; ln -s "$RATCHET" "$TMPDIR/.local/ratchet/bin/ratchet""#);
    for (permission, status) in [("read", 1), ("write", 0)] {
        let sign_off = format!(
            "gh() {{ echo {permission}; }}; GITHUB_OUTPUT=$TMPDIR/out; : > $GITHUB_OUTPUT\n{}",
            script("Sign off")
        );
        let gate = format!(
            "export HOME=$TMPDIR RATCHET_ACCEPT=$(cut -d= -f2 $GITHUB_OUTPUT); cd app\n{}",
            script("Run the gate")
        );
        folder.try_sh(&format!("{sign_off}\n{gate}")).exits(status).says("protected-file-changed");
    }
    assert!(folder.read("app/.ratchet/evals/runs/report/index.html").contains("Signed off"));
}

#[test]
fn the_gitlab_job_installs_once_runs_the_gate_and_takes_the_manual_jobs_sign_off() {
    let folder = guarded("gitlab");
    assert_eq!(yaml(&folder, ".gitlab-ci.yml")["include"][0]["local"], ".gitlab/ratchet-app.yml");
    let jobs = yaml(&folder, ".gitlab/ratchet-app.yml");
    let (gate, sign_off) = (&jobs["ratchet-app"], &jobs["ratchet-app-sign-off"]);
    assert_eq!([&gate["variables"]["GIT_DEPTH"], &sign_off["rules"][0]["when"]], ["0", "manual"]);
    let script = |job: &Value| job["script"][0].as_str().unwrap().to_owned();
    let job = format!("RATCHET_FOLDER={}\n{}", gate["variables"]["RATCHET_FOLDER"], script(gate));
    folder.try_sh(&job).exits(1).says("set the CI variable RATCHET_SOURCE");
    let cargo = r#"RATCHET_SOURCE=x; cargo() { mkdir -p "$4/bin"; ln -s "$RATCHET" "$4/bin/ratchet"; }"#;
    folder.try_sh(&format!("{cargo}\n{job}")).exits(1).says("protected-file-changed");
    folder.try_sh(&format!("{}; . ./sign-off.env\n{job}", script(sign_off))).exits(0);
    assert!(folder.read(gate["artifacts"]["reports"]["junit"].as_str().unwrap()).contains("failures=\"0\""));
}

#[test]
fn a_pipeline_that_is_there_is_kept() {
    let folder = Folder::new();
    folder.write(".gitlab-ci.yml", "mine").write(".github/workflows/ratchet.yml", "mine");
    folder.ratchet("init --ci gitlab").exits(0).says("Add `- local: .gitlab/ratchet.yml` under `include:`");
    folder.ratchet("init --ci github").exits(0);
    assert_eq!([folder.read(".gitlab-ci.yml"), folder.read(".github/workflows/ratchet.yml")], ["mine", "mine"]);
}

#[test]
#[ignore = "needs actionlint and check-jsonschema"]
fn the_jobs_and_the_manuals_sharded_workflow_pass_their_linters() {
    let folder = guarded("github");
    ["init --ci github", "init --ci gitlab"].iter().for_each(|init| drop(folder.ratchet(init).exits(0)));
    let manual = std::fs::read_to_string(repository("docs/ci.md")).unwrap();
    let sharded = manual.split("```yaml\n").find(|block| block.starts_with("name:")).unwrap().split("```").next();
    folder.write(".github/workflows/sharded.yml", sharded.unwrap());
    folder
        .sh(&format!("{} .github/workflows/{{ratchet,ratchet-app,sharded}}.yml", tools::word("conda/bin/actionlint")));
    let checker = tools::word("venv/bin/check-jsonschema");
    folder.sh(&format!("{checker} --builtin-schema gitlab-ci --regex-variant nonunicode .gitlab-ci.yml .gitlab/*.yml"));
}

#[test]
#[ignore = "needs pre-commit"]
fn pre_commit_stops_a_commit_that_only_deletes() {
    let folder = shop(&["test -e price"]);
    folder.write("../hooks/.pre-commit-hooks.yaml", std::fs::read(repository(".pre-commit-hooks.yaml")).unwrap());
    let rev = folder.sh("cd ../hooks; git init -q; git add -A; git commit -qm hooks; git rev-parse HEAD");
    let hooks = folder.root().with_file_name("hooks");
    let config = format!("repos: [{{repo: {hooks:?}, rev: {:?}, hooks: [{{id: ratchet-system}}]}}]", rev.trim());
    folder.write(".pre-commit-config.yaml", config).write("price", "1").commit();
    let setting = r#"export PRE_COMMIT_HOME=$TMPDIR/pre-commit PATH=$(dirname "$RATCHET"):$PATH"#;
    folder
        .sh(&format!("{setting}; {} install; git commit -q --allow-empty -m fine", tools::word("venv/bin/pre-commit")));
    folder.try_sh(&format!("{setting}; git rm -q price; git commit -m gone")).exits(1).says("features/shop#case-0");
}

#[test]
fn the_checked_in_schemas_are_current() {
    for name in ["manifest", "config", "specs", "run", "baseline"] {
        let checked_in = std::fs::read_to_string(repository(&format!("schemas/{name}.json"))).unwrap();
        let current = Folder::new().ratchet(&format!("schema {name}")).exits(0).stdout;
        assert!(current == checked_in, "run `cargo run -q -- schema {name} > schemas/{name}.json`");
    }
}

#[test]
fn the_schemas_have_every_kind_that_a_run_can_hold() {
    let [run, manifest, specs] =
        ["run", "manifest", "specs"].map(|name| Folder::new().ratchet(&format!("schema {name}")).json());
    let entry = &manifest["properties"]["invariants"]["items"];
    assert_eq!(entry["properties"]["kind"]["enum"], run["definitions"]["InvariantKind"]["enum"]);
    assert_eq!(
        specs["definitions"]["binding"]["properties"]["kind"]["enum"],
        run["definitions"]["BindingKind"]["enum"]
    );
}

#[test]
fn scaffolded_files_point_editors_to_schemas_in_the_project() {
    let folder = Folder::new();
    (0..2).for_each(|_| drop(folder.ratchet("init").exits(0)));
    for (file, title) in [(MANIFEST, "ratchet manifest"), (".ratchet/config.yaml", "ratchet config")] {
        let content = folder.read(file);
        assert_eq!(content.matches("$schema").count(), 1);
        let link = content.lines().next().unwrap().strip_prefix("# yaml-language-server: $schema=").unwrap();
        assert!(std::fs::read_to_string(folder.path(file).with_file_name(link)).unwrap().contains(title));
    }
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_schemas_take_real_files_and_name_a_wrong_key() {
    let folder = hostile();
    folder.sh(r#"mkdir new; "$RATCHET" init new"#);
    let check = |name: &str, files: &str| {
        let (checker, schema) = (tools::word("venv/bin/check-jsonschema"), repository(&format!("schemas/{name}.json")));
        folder.try_sh(&format!("{checker} --schemafile {schema:?} {files}"))
    };
    check("manifest", &format!("{MANIFEST} new/{MANIFEST}")).exits(0);
    check("config", ".ratchet/config.yaml new/.ratchet/config.yaml").exits(0);
    check("specs", ".ratchet/evals/specs/*").exits(0);
    check("run", ".ratchet/evals/runs/*.json").exits(0);
    check("baseline", ".ratchet/evals/baseline.json").exits(0);
    folder.edit(MANIFEST, "budget", "budgett").edit(SPECS, "\"run\"", "\"runs\"");
    check("manifest", MANIFEST).exits(1).says("'budgett' was unexpected");
    check("specs", SPECS).exits(1).says("'runs' was unexpected");
}

#[test]
fn completions_complete_and_the_man_page_has_every_command() {
    let folder = Folder::new();
    let complete = r#""$RATCHET" completions bash > c; . ./c; COMP_WORDS=(ratchet eval me); COMP_CWORD=2
        _ratchet ratchet me eval; echo "${COMPREPLY[@]}""#;
    assert_eq!(folder.sh(complete), "merge\n");
    folder.ratchet("completions zsh").exits(0).says("#compdef ratchet");
    folder.ratchet("completions fish").exits(0).says("-l shard");
    let page = folder.ratchet("man").exits(0).says(".TH ratchet 1").says(r"\-\-shard");
    page.says(".SH \"ratchet eval merge\"").says(".SH \"ratchet hook stop\"");
}
