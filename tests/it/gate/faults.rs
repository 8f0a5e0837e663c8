//! A machine that lets ratchet down: kills, crowds, full disks and missing programs.

use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use super::project::*;
use crate::support::{BINARY, Ran};

#[test]
fn a_killed_run_is_red_its_commands_end_and_the_next_run_sweeps_up() {
    let folder =
        with_checks(&[("a", "cd $RATCHET_PROJECT_ROOT; [ -e hang ] || exit 0; sleep 600 & echo $! > pid; wait")]);
    folder.gated("", 0);
    let mut run = folder.write("hang", "").started("eval run");
    let sleeper = folder.pid_in("pid");
    run.kill().unwrap();
    run.wait().unwrap();
    folder.assert_ends(&sleeper);
    folder.ratchet("eval report --check").exits(1).says("interrupted");
    assert_ne!(folder.sh("rm hang; ls $TMPDIR"), "");
    folder.gated("", 0);
    folder.assert_no_scratch();
}

#[test]
fn a_kill_at_any_moment_leaves_whole_records() {
    let folder = two_cases();
    let old = folder.write("break-a", "").write("break-b", "").promoted().read(BASELINE);
    folder.sh("rm break-b");
    let new = folder.promoted().read(BASELINE);
    let id = folder.gated("", 1)["runId"].as_str().unwrap().to_owned();
    let mut random = fastrand::Rng::with_seed(10);
    for command in [&format!("baseline {id}"), &format!("record --run {id} --case features/f#b --verdict pass"), "run"]
    {
        let started = Instant::now();
        folder.write(BASELINE, &old).ratchet(&format!("eval {command}"));
        let whole = started.elapsed().min(Duration::from_millis(200));
        for _ in 0..15 {
            let mut victim = folder.write(BASELINE, &old).started(&format!("eval {command}"));
            std::thread::sleep(whole.mul_f64(random.f64()));
            victim.kill().unwrap();
            victim.wait().unwrap();
            assert!([&old, &new].contains(&&folder.read(BASELINE)));
        }
    }
    let verdicts = each(&folder.ratchet("eval list --json").exits(0).json()["runs"], "overall");
    assert!(verdicts.split(' ').all(|verdict| verdict == "fail"), "{verdicts}");
    folder.write(".ratchet/evals/.ratchet-unfinished-x", "{").promoted();
    assert_eq!(folder.sh("ls -A .ratchet/evals"), "baseline.json\nfixtures\nruns\nspecs\n");
}

#[test]
fn six_runs_at_once_are_all_stored() {
    let folder = with_checks(&[("a", "grep one data && echo two > data"), ("b", "grep one data && rm data")]);
    for run in [(); 6].map(|()| folder.started("eval run")) {
        finished(run).exits(0);
    }
    assert_eq!(each(&folder.ratchet("eval list --json").json()["runs"], "overall"), ["pass"; 6].join(" "));
    folder.assert_no_scratch();
}

#[test]
fn eight_overrides_at_once_are_all_kept() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let folder = with_checks(&names.map(|name| (name, "false")));
    folder.gated("", 1);
    for one in names.map(|name| folder.started(&format!("eval record --case features/f#{name} --verdict pass"))) {
        finished(one).exits(0);
    }
    assert_eq!(folder.ratchet("eval report --json --check").exits(0).json()["scorecard"]["pass"], 8);
}

/// Runs what follows with files cut off at this many KiB, as on a disk that is nearly full.
fn room_for(kibibytes: usize) -> String {
    format!("trap '' XFSZ; ulimit -f {kibibytes};")
}

#[test]
fn a_full_disk_loses_nothing_and_is_never_green() {
    let folder = two_cases();
    folder.manifest(&["{id: i, kind: snapshot, active: true, golden: g, produce: {run: cat api}}"]);
    folder.write("api", "1").write("g", "1").promoted();
    folder.write(".ratchet/features/g.feature", "Feature:\nScenario: new\n").gated("", 0);
    let before = (folder.write("api", "2").tree_listing(), folder.ratchet("eval list").stdout);
    for command in ["run", "baseline", "golden", "record --case features/f#a --verdict unjudged"] {
        folder.try_sh(&format!("{} $RATCHET eval {command}", room_for(0))).exits(2).says("cannot write");
    }
    assert_eq!((folder.tree_listing(), folder.ratchet("eval list").stdout), before);
    folder.write("api", "1").try_sh(&format!("{} $RATCHET eval run", room_for(1))).exits(2).says("cannot write");
    folder.ratchet("eval report --check").exits(1);
    folder.assert_no_scratch();
}

#[test]
fn a_fixture_that_does_not_fit_leaves_its_cases_unjudged() {
    let folder = two_cases();
    folder.write(&format!("{FIXTURE}/large"), vec![0; 100 << 10]);
    folder.try_sh(&format!("{} $RATCHET eval run", room_for(50))).exits(1).says("could not be copied");
    folder.assert_no_scratch();
}

#[test]
fn predictions_that_do_not_fit_are_not_scored_in_part() {
    let rows = "echo truth,prediction; yes a,a | head -n 50000; yes a,b | head -n 50000";
    let folder = with_invariant(&format!("kind: metric, produce: {{run: '{rows}'}}, require: {{accuracy: 0.9}}"));
    folder.try_sh(&format!("{} $RATCHET eval run", room_for(50))).exits(1).says("make room, or set TMPDIR");
    folder.assert_no_scratch();
}

#[test]
fn a_missing_temporary_folder_is_named() {
    two_cases().try_sh("TMPDIR=$PWD/nowhere $RATCHET eval run").exits(2).says("set TMPDIR");
}

#[test]
fn a_read_only_project_can_be_read_and_says_what_it_cannot_write() {
    let folder = two_cases();
    folder.write("p.csv", "truth,prediction\na,a\n").gated("", 0);
    // Root may write anywhere, so it runs the binary as another user, from a place that this user can reach.
    folder.sh("ln $RATCHET ../ratchet 2>/dev/null || cp $RATCHET ../ratchet; chmod -R a+rX,a-w .; chmod a+rx ..");
    let run = |arguments: &str| -> Ran {
        let mut command = folder.command("../ratchet");
        if rustix::process::geteuid().is_root() {
            command.uid(65534).gid(65534);
        }
        command.args(arguments.split(' ')).output().unwrap().into()
    };
    run("eval set").exits(0);
    run("eval report --check").exits(0);
    run("eval run").exits(2).says("cannot write").says(RUNS).says("Permission denied");
    run("eval baseline").exits(2).says("cannot write").says(BASELINE);
    run("metrics evaluate p.csv").exits(0);
    run("metrics store-result x p.csv").exits(2).says("metrics.db");
    folder.sh("chmod -R u+w .");
}

#[test]
fn without_bash_nothing_passes() {
    let folder = two_cases();
    folder.manifest(&["{id: i, kind: deterministic, active: true, check: {run: 'true'}}"]);
    let ran: Ran =
        folder.command(BINARY).args(["eval", "run", "--json"]).env("PATH", "/nowhere").output().unwrap().into();
    let run = ran.exits(1).says("cannot start bash").json();
    assert_eq!(
        [each(&run["cases"], "verdict"), each(&run["invariants"], "status")],
        ["unjudged unjudged", "unevaluable"]
    );
}

#[test]
fn without_git_a_repository_fails_and_a_plain_folder_passes() {
    let folder = two_cases();
    folder.sh("mkdir ../bin; ln -s $(command -v bash) ../bin");
    let run = "PATH=$PWD/../bin $RATCHET eval run";
    folder.sh(run);
    folder.commit().try_sh(run).exits(1).says("is git installed?");
}
