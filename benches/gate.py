"""Times the gate beside the least that each job could cost, and prints a Markdown table.

Usage: python3 benches/gate.py RATCHET WORK_FOLDER [--rounds N]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

CASES = 2000
CASES_PER_FEATURE = 20
FIXTURE_FILES = 50
FIXTURE = ".ratchet/evals/fixtures/app"
READS = "test -f src/file-0.txt"
WRITES = "echo edit >> src/file-0.txt; echo new > output.txt"


@dataclass(frozen=True)
class Command:
    """A whole process, which must exit 0."""

    label: str
    argv: list[str]
    folder: Path
    stdin: Path = Path(os.devnull)

    def seconds(self) -> float:
        with self.stdin.open("rb") as stdin:
            started = time.perf_counter()
            subprocess.run(self.argv, cwd=self.folder, stdin=stdin, stdout=subprocess.DEVNULL, check=True)
            return time.perf_counter() - started


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def make_project(root: Path, ratchet: str, cases: int, check: str) -> Path:
    """Writes a project whose cases all run `check` in one fixture, with a baseline and a stored run."""
    for number in range(FIXTURE_FILES):
        write(root / FIXTURE / f"src/file-{number}.txt", f"line {number}\n" * 100)
    for feature in range(cases // CASES_PER_FEATURE):
        scenarios, bindings = [f"Feature: Area {feature}\n"], []
        for number in range(CASES_PER_FEATURE):
            scenarios.append(
                f"  Scenario: Case {number}\n    Given the app\n    When {feature}.{number} runs\n    Then it holds\n"
            )
            bindings.append(
                f"features/area-{feature}#case-{number}:\n"
                f"  kind: deterministic\n  fixture: app\n  check:\n    run: {check}\n"
            )
        write(root / f".ratchet/features/area-{feature}.feature", "\n".join(scenarios))
        write(root / f".ratchet/evals/specs/area-{feature}.yaml", "".join(bindings))
    # Its own repository, so that the result does not depend on one around the work folder.
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    for step in ("run", "baseline"):
        Command(step, [ratchet, "eval", step], root).seconds()
    return root


def bare_shells(project: Path, check: str, jobs: int) -> Command:
    """The shells of a project's cases, all in one folder, with no isolation."""
    folder = shutil.copytree(project / FIXTURE, project.with_suffix(".bare"))
    scripts = write(project.with_suffix(".scripts"), f"{check}\0" * CASES)
    return Command("`xargs -P`, no copies", ["xargs", "-0", "-n1", f"-P{jobs}", "bash", "-c"], folder, scripts)


def compare(ours: Command, beside: Command, rounds: int) -> None:
    """Prints one row. The two take turns to go first, so that a change in load falls on both."""
    times: dict[str, list[float]] = {ours.label: [], beside.label: []}
    for turn in range(rounds):
        for command in (ours, beside) if turn % 2 else (beside, ours):
            times[command.label].append(command.seconds())
    ratio = statistics.median(a / b for a, b in zip(times[ours.label], times[beside.label], strict=True))
    own, other = (f"{statistics.median(times[command.label]) * 1000:,.1f} ms" for command in (ours, beside))
    print(f"| {ours.label} | {own} | {beside.label} | {other} | {ratio:.2f}x |", flush=True)


def measure(ratchet: str, work: Path, rounds: int) -> None:
    jobs = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    small = make_project(work / "reads", ratchet, CASES, READS)
    writing = make_project(work / "writes", ratchet, CASES, WRITES)
    large = make_project(work / "large", ratchet, 10 * CASES, READS)
    print("| Job | Median | Beside | Median | Ratio |\n|---|---|---|---|---|")
    for verb, project, check in (("read", small, READS), ("write", writing, WRITES)):
        label = f"`eval run`, {CASES:,} cases that {verb}"
        ours = Command(label, [ratchet, "eval", "run", f"--jobs={jobs}"], project)
        compare(ours, bare_shells(project, check, jobs), rounds)
    nothing = Command("`true`", ["true"], work)
    compare(Command("`--version`", [ratchet, "--version"], work), nothing, 10 * rounds)
    for name in ("set", "set --json", "report", "report --json"):
        argv = [ratchet, "eval", *name.split()]
        usual = Command(f"`eval {name}`, {CASES:,} cases", argv, small)
        compare(Command(f"`eval {name}`, {10 * CASES:,} cases", argv, large), usual, 2 * rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratchet", type=Path, help="the binary")
    parser.add_argument("work", type=Path, help="where the projects are written, and removed afterwards")
    parser.add_argument("--rounds", type=int, default=5, help="how often the slowest jobs are timed")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.work) as work:
        measure(str(arguments.ratchet.resolve()), Path(work).resolve(), arguments.rounds)


if __name__ == "__main__":
    main()
