"""Times `mutant-lost` for a one-test edit, against the suite's own time, and prints a Markdown table.

Usage: lost.py RATCHET WORK_FOLDER [SUBJECT ...]

Each edit puts a statement that does nothing into one test. The check's time is that of `eval run`, less that of the
same run without the integrity contributor. The suite's time is that of its command after the same edit.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import time
from pathlib import Path

from subjects import SUBJECTS, Shelf, Subject, commit, run

ROUNDS = 3
# Where a language keeps its tests, what opens the body of one, and the statement to add.
EDITS = {
    "Rust": (["src/**/*.rs", "tests/*.rs"], r"#\[test\]\s*fn \$?\w+\(\) \{", " let _ = {};"),
    "Python": (["test_*.py", "tests/test_*.py"], r"(?m)^( *)def test_\w+\(.*:$", "\n\\1    _ = {}"),
    "JavaScript": (["test/*.js", "spec/*.js"], r"(?m)^\s*(?:\w+\.)?(?:test|it)\(.*\) *\{$", " void {};"),
}
# The CI job around the benchmark must not choose the base.
for name in [name for name in os.environ if name.startswith(("GITHUB_", "GITLAB_", "CI", "RATCHET_"))]:
    del os.environ[name]


def adopt(project: Path, test: str) -> None:
    """Commits a manifest with one suite."""
    entry = {"id": "tests", "kind": "suite", "active": True, "test": test, "timeout": "3m"}
    (project / ".ratchet/evals").mkdir(parents=True)
    (project / ".ratchet/evals/invariants.yaml").write_text(json.dumps({"invariants": [entry]}))
    commit(project)


def timed(argv: list[str], project: Path) -> tuple[float, str]:
    started = time.perf_counter()
    ran = subprocess.run(argv, cwd=project, capture_output=True, text=True, check=False)
    if ran.returncode != 0:
        raise SystemExit(f"{argv} failed in {project}:\n{ran.stdout}{ran.stderr}")
    return time.perf_counter() - started, ran.stdout


class Editor:
    def __init__(self, binary: Path, subject: Subject, project: Path) -> None:
        self.binary, self.subject, self.project = binary, subject, project
        globs, opening, self.statement = EDITS[subject.language]
        files = sorted(path for glob in globs for path in project.glob(glob))
        self.tests = [(path, found) for path in files for found in re.finditer(opening, path.read_text())]
        self.edits = 0

    def measure(self, share: float) -> tuple[float, float, int]:
        """The suite's time, the check's, and the faults tried, for a new edit of the test at `share` of the list."""
        path, opening = self.tests[int(len(self.tests) * share)]
        self.edits += 1
        run(["git", "checkout", "-q", "."], self.project)
        text, added = opening.string, opening.expand(self.statement.format(self.edits))
        path.write_text(text[: opening.end()] + added + text[opening.end() :])
        suite, _ = timed(["bash", "-c", self.subject.test], self.project)
        without, _ = timed([str(self.binary), "eval", "run", "--gate", "invariants"], self.project)
        whole, report = timed([str(self.binary), "eval", "run", "--json"], self.project)
        tried = re.search(r"tried (\d+) of", " ".join(json.loads(report)["integrity"]["notes"]))
        if not tried:
            raise SystemExit(f"no fault was tried in {self.project}:\n{report}")
        return suite, whole - without, int(tried[1])


def row(editor: Editor) -> str:
    timed(["bash", "-c", editor.subject.test], editor.project)
    cold = editor.measure(0.5)
    again = [editor.measure(0.5) for _ in range(ROUNDS)]
    others = [editor.measure((turn + 0.1) / ROUNDS) for turn in range(ROUNDS)]
    cells = [editor.subject.name, f"{statistics.median(suite for suite, _, _ in again):.2f} s"]
    for rounds in ([cold], others, again):
        suite, check, tried = (statistics.median(column) for column in zip(*rounds))
        cells.append(f"{check / suite:.1f}x ({check:.2f} s, {tried:.0f} faults)")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratchet", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("subjects", nargs="*", help="default: all")
    arguments = parser.parse_args()
    shelf = Shelf(arguments.work)
    print("| Subject | Suite | Cold | Warm, another test edited | Warm, the same test edited again |")
    print("|---|---|---|---|---|")
    for subject in SUBJECTS:
        if subject.name in (arguments.subjects or [subject.name]):
            project = shelf.copy(subject, "lost")
            adopt(project, subject.test)
            print(row(Editor(arguments.ratchet.resolve(), subject, project)), flush=True)


if __name__ == "__main__":
    main()
