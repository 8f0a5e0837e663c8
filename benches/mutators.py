"""Runs ratchet and each of its peers on a project, and reads what became of the mutants."""

import json
import os
import subprocess
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from subjects import Subject, commit

JOBS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class Result:
    seconds: float
    outcomes: dict[str, str] = field(default_factory=dict)
    """By mutant: killed, timeout, survived or unviable."""
    edits: dict[tuple[str, int, int, str], str] = field(default_factory=dict)
    """The same outcomes by file, line, column and replacement, where the tool gives them."""

    @property
    def decided(self) -> int:
        return sum(outcome != "unviable" for outcome in self.outcomes.values())

    @property
    def counts(self) -> str:
        counts = Counter(self.outcomes.values())
        return " / ".join(str(counts[outcome]) for outcome in ("killed", "timeout", "survived", "unviable"))


def timed(argv: list[str], project: Path, statuses: tuple[int, ...]) -> tuple[float, str]:
    started = time.perf_counter()
    # A backtrace for each failed test would slow a peer down.
    environment = {**os.environ, "RUST_BACKTRACE": "0"}
    ended = subprocess.run(argv, cwd=project, env=environment, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    if ended.returncode not in statuses:
        raise SystemExit(f"{argv} exited {ended.returncode} in {project}\n{ended.stdout[-3000:]}{ended.stderr[-3000:]}")
    return seconds, ended.stdout


def declare(subject: Subject, project: Path, **keys: object) -> None:
    include = [subject.code if "." in subject.code else f"{subject.code}/**"]
    entry = {"id": "mutants", "kind": "mutation", "active": True, "test": subject.test, "threshold": 1}
    (project / ".ratchet/evals").mkdir(parents=True)
    manifest = {"invariants": [{**entry, "include": include, **keys}]}
    (project / ".ratchet/evals/invariants.yaml").write_text(json.dumps(manifest))
    commit(project)


def ratchet(binary: Path, project: Path) -> Result:
    seconds, printed = timed([str(binary), "eval", "run", "--json"], project, (0, 1))
    outcome = json.loads(printed)["invariants"][0]
    if outcome["status"] == "unevaluable":
        raise SystemExit(f"{project}: {outcome['evidence']}\n{outcome.get('detail', '')}")
    result = Result(seconds)
    for mutant in outcome.get("artifacts", []):
        result.outcomes[mutant["id"]] = mutant["outcome"]
        result.edits[mutant["path"], mutant["line"], mutant["column"], mutant["replacement"].strip()] = mutant[
            "outcome"
        ]
    return result


def cargo_mutants(project: Path, *flags: str) -> Result:
    seconds, _ = timed(["cargo", "mutants", f"-j{JOBS}", *flags], project, (0, 2, 3))
    names = {"CaughtMutant": "killed", "Timeout": "timeout", "MissedMutant": "survived", "Unviable": "unviable"}
    result = Result(seconds)
    for number, entry in enumerate(json.loads((project / "mutants.out/outcomes.json").read_text())["outcomes"]):
        if entry["summary"] in names:
            mutant, outcome = entry["scenario"]["Mutant"], names[entry["summary"]]
            start = mutant["span"]["start"]
            whole_body = mutant["genre"] == "FnValue"
            replacement = (
                f"return {mutant['replacement']};".replace(" ();", ";") if whole_body else mutant["replacement"]
            )
            result.outcomes[str(number)] = outcome
            result.edits[mutant["file"], start["line"], start["column"], replacement] = outcome
    return result


def mutmut(subject: Subject, project: Path) -> Result:
    tests = [path.name for path in project.glob("test*")]
    lines = ["[mutmut]", f"source_paths={subject.code}", "also_copy=", *(f"    {name}" for name in tests)]
    with (project / "setup.cfg").open("a") as settings:
        settings.write("\n" + "\n".join(lines) + "\n")
    result = Result(timed(["mutmut", "run", f"--max-children={JOBS}"], project, (0,))[0])
    names = {
        "killed": "killed",
        "segfault": "killed",
        "timeout": "timeout",
        "survived": "survived",
        "no tests": "survived",
    }
    for line in timed(["mutmut", "results", "--all=true"], project, (0,))[1].splitlines():
        mutant, _, status = line.strip().rpartition(": ")
        result.outcomes[mutant] = names.get(status, "unviable")
    return result


def stryker(subject: Subject, project: Path, runner: str) -> Result:
    settings = {
        "testRunner": runner,
        "mutate": [subject.code if "." in subject.code else f"{subject.code}/**/*.js"],
        "concurrency": JOBS,
        "reporters": ["json"],
        "mochaOptions": {"spec": ["spec/*.js"]},
        "tap": {"testFiles": ["test/*.js"]},
    }
    (project / "stryker.config.json").write_text(json.dumps(settings))
    result = Result(timed(["stryker", "run"], project, (0,))[0])
    names = {"Killed": "killed", "Timeout": "timeout", "Survived": "survived", "NoCoverage": "survived"}
    for file in json.loads((project / "reports/mutation/mutation.json").read_text())["files"].values():
        result.outcomes.update({mutant["id"]: names.get(mutant["status"], "unviable") for mutant in file["mutants"]})
    return result
